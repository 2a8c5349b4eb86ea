-- A draw's uniforms. As on the CPU, whatever depends on them alone is worked out once for the draw, in doubles:
-- here by a Lua function that is generated from the shader's graph. The GPU gets only its results.
local F = require "frustum"
local SIZES = require("frustum.shader.value").SIZES
local backend = require "frustum.shader.backend"
local node = require "frustum.shader.node"
local options = require "frustum.options"
local view = require "frustum.love.view"

local SOURCE = backend.sources

local uniforms = {}

-- In these, $1 is the first operand and $0 the result. The parts of a vector are in the cells after its own.
local STATEMENTS = {
  normalize = [[local k = max($1 * $1 + $2 * $2 + $3 * $3, 1e-300) ^ -0.5
    t[$0 + 1], t[$0 + 2], t[$0 + 3] = $1 * k, $2 * k, $3 * k]],
}
for op, expression in pairs {
  add = "$1 + $2",
  sub = "$1 - $2",
  mul = "$1 * $2",
  div = "$1 / $2",
  pow = "$1 ^ $2",
  min = "min($1, $2)",
  max = "max($1, $2)",
  lt = "$1 < $2 and 1 or 0",
  le = "$1 <= $2 and 1 or 0",
  eq = "$1 == $2 and 1 or 0",
  select = "$1 ~= 0 and $2 or $3",
  dot = "$1 * $4 + $2 * $5 + $3 * $6",
  abs = "math.abs($1)",
  floor = "math.floor($1)",
  sqrt = "math.sqrt($1)",
  exp2 = "2 ^ $1",
  log2 = "math.log($1, 2)",
  sin = "math.sin($1)",
  cos = "math.cos($1)",
  atan = "math.atan2($1, $2)",
} do
  STATEMENTS[op] = "t[$0] = " .. expression
end

---Compiles the function that stores nodes' values in an array, given the sources.
---@param nodes frustum.shader.node[] none of them varies
---@param first integer the place of the first in the array
---@return fun(sources: number[], sizes: integer[], out: any) `sizes` has three numbers for each texture
function uniforms.evaluator(nodes, first)
  local lines, cells, cell_of, text_of = {}, {}, {}, {}
  for _, n in ipairs(node.in_order(nodes)) do
    local cell = n.op == "part" and cell_of[n[1]] + n.detail or #cells + 1
    for k = 0, n.op == "part" and -1 or n.op == "normalize" and 3 or 0 do
      cells[cell + k] = n.op == "constant" and n.detail or 0
    end
    cell_of[n], text_of[n] =
      cell, n.op == "source" and ("s[%d]"):format(n.detail + 1) or ("t[%d]"):format(cell)
    if n.op == "size" then
      text_of[n] = ("sizes[%d]"):format(3 * n[1].detail + n.detail)
    elseif #n > 0 and n.op ~= "part" then
      local statement = STATEMENTS[n.op]:gsub("%$(%d)", function(digit)
        return digit == "0" and cell or text_of[n[tonumber(digit)]]
      end)
      lines[#lines + 1] = "do " .. statement .. " end"
    end
  end
  for k, n in ipairs(nodes) do
    lines[#lines + 1] = ("out[%d] = %s"):format(first + k - 1, text_of[n])
  end
  local source = "local t, min, max = ..., math.min, math.max\nreturn function(s, sizes, out)\n%s\nend"
  return assert(load(source:format(table.concat(lines, "\n")), "=frustum.love.uniforms"))(cells)
end

---Those of a shader's uniforms whose numbers the nodes depend on.
---@param declared frustum.shader.uniforms
---@param nodes frustum.shader.node[]
---@return frustum.shader.uniform[]
function uniforms.needed(declared, nodes)
  local is_read, needed = {}, {}
  for _, n in ipairs(node.in_order(nodes)) do
    if n.op == "source" then
      is_read[n.detail] = true
    end
  end
  for _, uniform in ipairs(declared) do
    for k = 0, (SIZES[uniform.type] or 0) - 1 do
      if is_read[uniform.first + k] then
        needed[#needed + 1] = uniform
        break
      end
    end
  end
  return needed
end

---The value that a draw gives a uniform.
---@param uniform frustum.shader.uniform
---@param own table the draw's uniforms
---@param shared table the pass's
---@return any
function uniforms.value(uniform, own, shared)
  local name = uniform.name
  if name == nil then
    return uniform.default
  end
  local value = rawget(own, name)
  if value == nil then
    value = rawget(shared, name)
  end
  if value == nil then
    return uniform.default
  end
  return value
end

local numbers, matrix, to_texture = {}, F.mat4(), F.mat4()
local ZERO = F.mat4({ 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 }, "rows")

local function read_matrix(value, sources, first)
  value:to_table("rows", numbers)
  for k = 1, 16 do
    sources[first + k] = numbers[k]
  end
end

-- To clip space, to uv and depth, and back from those.
local function read_projection(value, sources, first)
  read_matrix(value:matrix(matrix), sources, first)
  view.to_texture(value, numbers)
  read_matrix(to_texture:set(numbers, "rows"), sources, first + 16)
  read_matrix(to_texture:inverse(matrix) or ZERO, sources, first + 32)
end

---By a uniform's type: stores a value that has been checked after `sources[first]`.
---@type table<string, fun(value: any, sources: number[], first: integer)>
local READERS = { mat4 = read_matrix, projection = read_projection }

function READERS.number(value, sources, first)
  sources[first + 1] = value == true and 1 or value or 0
end

function READERS.vec2(value, sources, first)
  sources[first + 1], sources[first + 2] = options.unpack(value)
end

function READERS.vec3(value, sources, first)
  sources[first + 1], sources[first + 2], sources[first + 3] = options.unpack(value)
end

function READERS.vec4(value, sources, first)
  local x, y, z, w = options.unpack(value)
  sources[first + 1], sources[first + 2], sources[first + 3], sources[first + 4] = x, y, z, w or 1
end

local MOST_FIXED = 52 -- a bit each, in a double

---The uniforms that a program can take for constants, where a draw leaves them at their defaults.
---@param declared frustum.shader.uniforms
---@return frustum.shader.uniform[]
function uniforms.fixable(declared)
  local fixable = {}
  for _, uniform in ipairs(declared) do
    if SIZES[uniform.type] and uniform.name and uniform.default ~= nil and #fixable < MOST_FIXED then
      fixable[#fixable + 1] = uniform
    end
  end
  return fixable
end

---A bit for each of those that is left at its default.
---@param fixable frustum.shader.uniform[]
---@param own table
---@param shared table
---@return number
function uniforms.fixed_bits(fixable, own, shared)
  local bits = 0
  for i = #fixable, 1, -1 do
    local name = fixable[i].name
    bits = 2 * bits + (rawget(own, name) == nil and rawget(shared, name) == nil and 1 or 0)
  end
  return bits
end

---The sources that those bits fix, counted from 0.
---@param fixable frustum.shader.uniform[]
---@param bits number
---@return table<integer, number>
function uniforms.fixed_sources(fixable, bits)
  local sources = {}
  for i, uniform in ipairs(fixable) do
    if math.floor(bits / 2 ^ (i - 1)) % 2 == 1 then
      READERS[uniform.type](uniform.default, sources, uniform.first - 1)
    end
  end
  return sources
end

---Fills in the sources of a shader's graph for one draw, counted from 1.
---@param declared frustum.shader.uniform[] those that are needed
---@param own table
---@param shared table
---@param front_sign number
---@param sources number[]
function uniforms.gather(declared, own, shared, front_sign, sources)
  READERS.vec4(view.eye, sources, SOURCE.eye)
  READERS.vec3(view.origin, sources, SOURCE.origin)
  sources[SOURCE.size + 1], sources[SOURCE.size + 2] = view.width, view.height
  sources[SOURCE.front_sign + 1] = front_sign
  for i = 1, #declared do
    local uniform = declared[i]
    READERS[uniform.type](uniforms.value(uniform, own, shared), sources, uniform.first)
  end
end

return uniforms
