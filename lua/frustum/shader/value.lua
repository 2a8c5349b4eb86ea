-- Symbolic values: what a shader's function computes with. Their operators record nodes.
local errors = require "frustum.shader.errors"
local matrix = require "frustum.shader.matrix"
local node = require "frustum.shader.node"

local value = {}

---A number or vector has a node for each component. A mat4 has 16, row by row, and a projection three such
---matrices. A texture or a volume has one leaf.
---@class frustum.shader.symbol
---@field type string
---@field nodes frustum.shader.node[]

local Symbol = { __name = "shader value" }
local VECTOR_TYPES = { "number", "vec2", "vec3", "vec4" }
value.VECTOR_TYPES = VECTOR_TYPES

---How many numbers each type holds.
---@type table<string, integer>
value.SIZES = { number = 1, vec2 = 2, vec3 = 3, vec4 = 4, mat4 = 16, projection = 48 }

---The types that are sampled.
value.IS_MAP = { texture = true, volume = true }

---The methods of symbolic values, which the library adds.
---@type table<string, function>
value.methods = {}

---@param nodes frustum.shader.node[]
---@param type? string by default, the number or vector of that size
---@return any symbol
function value.new(nodes, type)
  return setmetatable({ type = type or VECTOR_TYPES[#nodes], nodes = nodes }, Symbol)
end

local function constants(numbers)
  local nodes = {}
  for i, number in ipairs(numbers) do
    nodes[i] = node.constant(number)
  end
  return nodes
end

-- Every symbol that a shader computes with passes through here.
local function as_operand(symbol)
  local nodes = symbol.nodes
  for k = 1, #nodes do
    local n = nodes[k]
    if n.scope and n.scope.is_closed then
      errors.raise("a value from the body of sl.loop can leave it only as part of the state")
    end
    n.is_operand = true
  end
  return symbol
end

-- The nodes of one of the module's vectors, or of a table of numbers and symbolic numbers.
local function vector_nodes(x)
  local parts, nodes = {}, {}
  if type(x) == "table" then
    parts = x[1] ~= nil and x or { x.x, x.y, x.z, x.w }
  elseif errors.type_name(x):find("^vec%d$") or errors.type_name(x) == "plane" then
    parts = { x:unpack() }
  end
  for i = 1, #parts <= 4 and #parts or 0 do
    local part = parts[i]
    nodes[i] = type(part) == "number" and node.constant(part)
      or getmetatable(part) == Symbol and part.type == "number" and as_operand(part).nodes[1]
    if not nodes[i] then
      return nil
    end
  end
  return #nodes >= 2 and nodes or nil
end

---The symbol for a symbol or a constant, or nil for anything else.
---@param x any
---@return frustum.shader.symbol?
function value.lift(x)
  if getmetatable(x) == Symbol then
    return as_operand(x)
  elseif type(x) == "number" then
    return value.new({ node.constant(x) })
  elseif type(x) == "userdata" then
    local name = errors.type_name(x)
    if name == "mat4" then
      return value.new(constants(x:to_table("rows")), name)
    elseif value.IS_MAP[name] or name == "projection" then
      local nodes = {}
      for i = 1, value.SIZES[name] or 1 do
        nodes[i] = node.new("captured", {}, { object = x, type = name, offset = i - 1 })
      end
      return value.new(nodes, name)
    end
  end
  local nodes = vector_nodes(x)
  return nodes and value.new(nodes)
end

---The nodes of a value of the given type or, by default, of any number or vector; otherwise nil.
---@param x any
---@param type? string
---@return frustum.shader.node[]?
function value.nodes(x, type)
  local symbol = value.lift(x)
  return symbol and symbol.type == (type or VECTOR_TYPES[#symbol.nodes]) and symbol.nodes or nil
end

---The same, for an argument that must be right.
---@param x any
---@param index integer|string
---@param fn string
---@param type? string
---@return frustum.shader.node[]
function value.check(x, index, fn, type)
  return value.nodes(x, type) or errors.bad_argument(index, fn, type or "number or vector", x) --[[@as table]]
end

---Checks `count` arguments, which are vectors of one size or numbers. Numbers are repeated to that size.
---@param fn string
---@param count integer
---@param ... any
---@return frustum.shader.node[][] arguments
---@return integer size
function value.check_alike(fn, count, ...)
  local arguments, size = { ... }, 1
  for i = 1, count do
    local nodes = value.check(arguments[i], i, fn)
    if size > 1 and #nodes > 1 and #nodes ~= size then
      errors.bad_argument(i, fn, VECTOR_TYPES[size] .. " or number", value.new(nodes))
    end
    arguments[i], size = nodes, math.max(size, #nodes)
  end
  if arguments[count + 1] ~= nil then
    errors.bad_argument(count + 1, fn, "nothing", arguments[count + 1])
  end
  for i = 1, count do
    local number = #arguments[i] < size and arguments[i][1]
    arguments[i] = number and { number, number, size > 2 and number or nil, size > 3 and number or nil }
      or arguments[i]
  end
  return arguments, size
end

---The function that applies an op to each component.
---@param op string
---@param count 1|2|3 of arguments
---@param fn? string its name in errors
---@return function
function value.componentwise(op, count, fn)
  return function(...)
    local arguments, size = value.check_alike(fn or op, count, ...)
    local nodes, a, b, c = {}, arguments[1], arguments[2], arguments[3]
    for k = 1, size do
      nodes[k] = node.new(op, { a[k], b and b[k], c and c[k] })
    end
    return value.new(nodes)
  end
end

local multiply = value.componentwise("mul", 2, "*")

function Symbol.__mul(a, b)
  local left = value.lift(a)
  if not left or #left.nodes < 16 then
    return multiply(a, b)
  end
  local right = value.nodes(b, "mat4")
  if right then
    local product = left.type == "mat4" and matrix.product or matrix.projection_product
    return value.new(product(left.nodes, right), left.type)
  end
  return value.new(matrix.transform(left.nodes, value.check(b, 2, "*", "vec4")))
end

Symbol.__add = value.componentwise("add", 2, "+")
Symbol.__sub = value.componentwise("sub", 2, "-")
Symbol.__div = value.componentwise("div", 2, "/")
Symbol.__pow = value.componentwise("pow", 2, "^")

local floor = value.componentwise("floor", 1)

function Symbol.__unm(a)
  return multiply(a, -1)
end

function Symbol.__idiv(a, b)
  return floor(a / b)
end

function Symbol.__mod(a, b)
  return Symbol.__sub(a, floor(a / b) * b)
end

local function refuse_branch()
  errors.raise("%s", errors.NO_BRANCHES)
end
Symbol.__lt, Symbol.__le, Symbol.__eq = refuse_branch, refuse_branch, refuse_branch

local SWIZZLE_SETS = { "xyzw", "rgba", "stpq" }

local function swizzle(nodes, key)
  if #nodes > 4 or type(key) ~= "string" or #key > 4 then
    return nil
  end
  local letters
  for _, set in ipairs(SWIZZLE_SETS) do
    letters = key:find("^[" .. set .. "]+$") and set or letters
  end
  local chosen = {}
  for i = 1, letters and #key or 0 do
    chosen[i] = nodes[letters:find(key:sub(i, i), 1, true)]
    if not chosen[i] then
      return nil
    end
  end
  return letters and value.new(chosen)
end

function Symbol:__index(key)
  return value.methods[key]
    or not value.IS_MAP[self.type] and swizzle(self.nodes, key)
    or errors.raise("a %s has no field '%s'", self.type, tostring(key))
end

function Symbol:__newindex()
  errors.raise("a shader's %s cannot be changed: make a new one, as in sl.vec4(color.rgb, 1)", self.type)
end

function Symbol:__tostring()
  return "symbolic " .. self.type
end

return value
