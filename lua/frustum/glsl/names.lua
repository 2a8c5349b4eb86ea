-- The words of GLSL: types, numbers, and identifiers that stand for users' names.
local names = {}

local MAX_LENGTH = 40
local LARGEST_FLOAT, LEAST_FLOAT = 3.4028235e38, 1e-45

---By their number of components.
names.TYPES = { "float", "vec2", "vec3", "vec4" }

---Makes a function that gives each name an identifier of its own, to put after a prefix such as "u_". Only a
---name's letters and digits reach the source.
---@return fun(name: string): string
function names.scope()
  local is_taken = {}
  return function(name)
    local stem = name:sub(1, MAX_LENGTH):gsub("[^A-Za-z0-9]+", "_"):match("^_?(.-)_?$")
    stem = stem == "" and "unnamed" or stem
    local identifier, count = stem, 1
    while is_taken[identifier] do
      count = count + 1
      identifier = ("%s_%d"):format(stem, count)
    end
    is_taken[identifier] = true
    return identifier
  end
end

---A float literal, whatever the locale's decimal point.
---@param value number
---@return string
function names.number(value)
  if value ~= value then
    return "uintBitsToFloat(0x7FC00000u)"
  elseif math.abs(value) > LARGEST_FLOAT then
    return (value < 0 and "-" or "") .. "uintBitsToFloat(0x7F800000u)"
  elseif math.abs(value) < LEAST_FLOAT then
    return "0.0"
  end
  local text = ("%.9g"):format(value):gsub("[^0-9e+-]+", ".")
  return text:find("[.e]") and text or text .. ".0"
end

---A number or vector of constants.
---@param values number[]
---@return string
function names.constant(values)
  local texts = {}
  for k, value in ipairs(values) do
    texts[k] = names.number(value)
  end
  return #texts == 1 and texts[1] or ("%s(%s)"):format(names.TYPES[#texts], table.concat(texts, ", "))
end

return names
