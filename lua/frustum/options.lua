-- Checks the arguments and options of the parts written in Lua. Errors have the same form as those from C:
--
--     bad argument 'radius' to 'sphere' (positive finite number expected, got -1)
--
-- They point at whoever called the function that calls `check`, `check_value`, `fail` or `forward`.
local options = {}

local MAX_QUOTED_LENGTH = 40

---What an argument or option may be.
---@class frustum.options.Kind
---@field expected string the words for it in a message
---@field accepts fun(value: any): any true for a value of this kind
---@field is_required? boolean

---The name of one of the module's types, such as "mat4", or else Lua's name for the value's type.
---@param value any
---@return string
function options.type_of(value)
  local metatable = getmetatable(value)
  local name = type(metatable) == "table" and rawget(metatable, "__name")
  return type(name) == "string" and (name:gsub("^frustum%.", "")) or type(value)
end

---@param value any
---@return string
local function describe(value)
  if type(value) == "number" then
    return value ~= value and "nan" or tostring(value)
  elseif type(value) == "boolean" then
    return "boolean " .. tostring(value)
  elseif type(value) == "string" and #value <= MAX_QUOTED_LENGTH then
    return 'string "' .. value .. '"'
  end
  return options.type_of(value)
end

---@param words string[]
---@return string
local function list_words(words)
  local last = '"' .. tostring(words[#words]) .. '"'
  return #words == 1 and last or '"' .. table.concat(words, '", "', 1, #words - 1) .. '" or ' .. last
end

---@param func string
---@param name string
---@param expected string
---@param value any
---@return string
local function message(func, name, expected, value)
  return ("bad argument '%s' to '%s' (%s expected, got %s)"):format(name, func, expected, describe(value))
end

---Raises the error for an argument of the function `func` that is not what was expected.
---@param func string
---@param name string
---@param expected string
---@param value any
function options.fail(func, name, expected, value)
  error(message(func, name, expected, value), 3)
end

---Raises unless the argument is of the kind.
---@param func string
---@param name string
---@param value any
---@param kind frustum.options.Kind
function options.check_value(func, name, value, kind)
  if not kind.accepts(value) then
    error(message(func, name, kind.expected, value), 3)
  end
end

---Calls what checks the arguments of `func` on its behalf, and raises any refusal as that function's own.
---@param func string
---@param callee function
---@param ... any
---@return any, any, any
function options.forward(func, callee, ...)
  local ok, first, second, third = pcall(callee, ...)
  if ok then
    return first, second, third
  end
  local where, name, rest = tostring(first):match("^(.-)bad argument '(.-)'[^(]* (%(.*)$")
  if where == "" or where and where:find("frustum[/\\][%w_/\\]+%.lua:%d+: $") then
    error(("bad argument '%s' to '%s' %s"):format(name, func, rest), 3)
  end
  error(first, 0)
end

local NONE = {}

---Raises unless every key is known, every value is of its kind, and every required one is there.
---Makes no garbage. Gives the table back, or an empty one, not to be written to, for nil.
---@generic T: table
---@param func string
---@param given T?
---@param kinds table<string, frustum.options.Kind>
---@return T
function options.check(func, given, kinds)
  if given == nil then
    given = NONE
  elseif type(given) ~= "table" then
    error(message(func, "options", "table", given), 3)
  end
  for key in pairs(given) do
    if not kinds[key] then
      local known = {}
      for name in pairs(kinds) do
        known[#known + 1] = name
      end
      table.sort(known)
      error(message(func, "options", "unknown option: " .. list_words(known), key), 3)
    end
  end
  for name, kind in pairs(kinds) do
    local value = given[name]
    if (value ~= nil or kind.is_required) and not kind.accepts(value) then
      error(message(func, name, kind.expected, value), 3)
    end
  end
  return given
end

---@param expected string
---@param accepts fun(value: any): any
---@return frustum.options.Kind
function options.kind(expected, accepts)
  return { expected = expected, accepts = accepts }
end

---@param kind frustum.options.Kind
---@return frustum.options.Kind
function options.required(kind)
  return { expected = kind.expected, accepts = kind.accepts, is_required = true }
end

---A Lua type, or one of the module's, by the name that `type_of` gives.
---@param name string
---@return frustum.options.Kind
function options.of_type(name)
  local known_metatable -- spares later checks the string matching
  return options.kind(name, function(value)
    if known_metatable and getmetatable(value) == known_metatable then
      return true
    elseif options.type_of(value) == name then
      known_metatable = getmetatable(value)
      return true
    end
  end)
end

---@param ... string
---@return frustum.options.Kind
function options.choice(...)
  local is_choice = {}
  for _, word in ipairs { ... } do
    is_choice[word] = true
  end
  return options.kind(list_words { ... }, function(value)
    return is_choice[value]
  end)
end

---@param value any
---@return boolean
local function is_finite(value)
  return type(value) == "number" and value - value == 0
end

---@param low number
---@param high number
---@return frustum.options.Kind
function options.number(low, high)
  return options.kind(("number from %s to %s"):format(low, high), function(value)
    return is_finite(value) and value >= low and value <= high
  end)
end

---@param low integer
---@param high integer
---@return frustum.options.Kind
function options.integer(low, high)
  return options.kind(("integer from %.0f to %.0f"):format(low, high), function(value)
    return is_finite(value) and value >= low and value <= high and value % 1 == 0
  end)
end

---The components of `F.vec3(1, 2, 3)`, `{ 1, 2, 3 }` or `{ x = 1, y = 2, z = 3 }`, and a fourth if there is one.
---@param vector any
---@return any x, any y, any z, any w
function options.unpack(vector)
  if type(vector) == "userdata" then
    return vector:unpack()
  elseif vector[1] ~= nil then
    return vector[1], vector[2], vector[3], vector[4]
  end
  return vector.x, vector.y, vector.z, vector.w
end

local vec3, vec4 = options.of_type("vec3"), options.of_type("vec4")

---@param value any
---@return integer count of its finite components; 0 unless it has three or four, and no others
local function vector_size(value)
  if not (type(value) == "table" or vec3.accepts(value) or vec4.accepts(value)) then
    return 0
  end
  local x, y, z, w = options.unpack(value)
  if not (is_finite(x) and is_finite(y) and is_finite(z)) then
    return 0
  end
  return w == nil and 3 or is_finite(w) and 4 or 0
end

options.any = options.kind("value", function(value) -- for what is handed on to a call that checks it
  return value ~= nil
end)
options.boolean = options.of_type("boolean")
options.string = options.of_type("string")
options.path = options.kind("file name", function(value)
  return type(value) == "string" and not value:find("\0", 1, true)
end)
options.table = options.kind("table", function(value)
  return type(value) == "table"
end)
options.finite = options.kind("finite number", is_finite)
options.positive = options.kind("positive finite number", function(value)
  return is_finite(value) and value > 0
end)
options.non_negative = options.kind("finite number of at least 0", function(value)
  return is_finite(value) and value >= 0
end)
options.vec3 = options.kind("3 finite numbers", function(value)
  return vector_size(value) == 3
end)
options.direction = options.kind("nonzero vector of 3 finite numbers", function(value)
  if vector_size(value) == 3 then
    local x, y, z = options.unpack(value)
    return x ~= 0 or y ~= 0 or z ~= 0
  end
end)
options.color = options.kind("3 or 4 finite numbers", function(value)
  return vector_size(value) > 0
end)

return options
