-- The named attributes of a mesh that a shader reads. Their sizes come from its declarations, else from a mesh
-- that is being drawn, else from a guess.
local backend = require "frustum.shader.backend"
local errors = require "frustum.shader.errors"
local value = require "frustum.shader.value"

local SLOT = backend.slots
local MAX_GUESSES = 256

---@class frustum.shader.attribute
---@field name string
---@field size integer
---@field slot integer
---@field default? number[]

---Those that one trace has read, in that order.
---@class frustum.shader.attributes
---@field [integer] frustum.shader.attribute
local attributes = {}

---@alias frustum.shader.attribute_finder fun(name: any): frustum.shader.attribute?

---@param name any
---@param given any a default, or the name of a type
---@return integer size
---@return number[]? default
local function declaration(name, given)
  local size = type(given) == "string" and value.SIZES[given]
  if size and size <= 4 then
    return size
  end
  local symbol, default = type(given) ~= "string" and value.lift(given), {}
  for k, part in ipairs(symbol and #symbol.nodes <= 4 and symbol.nodes or {}) do
    default[k] = part.op == "constant" and part.detail or nil
  end
  if type(name) ~= "string" or not symbol or #default ~= #symbol.nodes then
    local expected = 'a default, or "number", "vec2", "vec3" or "vec4"'
    errors.bad_argument("attributes." .. tostring(name), "shader", expected, given)
  end
  return #default, default
end

---Gives an empty list, and a function that finds an attribute by name and adds it to the list.
---@param declared table<string, any>
---@param size_of fun(name: string): integer? for those that are not declared
---@return frustum.shader.attributes
---@return frustum.shader.attribute_finder
function attributes.new(declared, size_of)
  for name, given in pairs(declared) do
    declaration(name, given)
  end
  local list, by_name = {}, {}
  return list,
    function(name)
      if by_name[name] or type(name) ~= "string" or not name:find "^[%a_][%w_]*$" then
        return by_name[name]
      end
      local size, default
      if declared[name] == nil then
        size = size_of(name)
      else
        size, default = declaration(name, declared[name])
      end
      if size then
        local slot = (list[1] and list[#list].slot or SLOT.pixel) - size
        if #list == backend.MAX_ATTRIBUTES or slot < SLOT.varying then
          local most = SLOT.pixel - SLOT.varying
          errors.raise("a shader reads at most %d attributes, of %d numbers", backend.MAX_ATTRIBUTES, most)
        end
        by_name[name] = { name = name, size = size, slot = slot, default = default }
        list[#list + 1] = by_name[name]
      end
      return by_name[name]
    end
end

-- Guesses the sizes in turn, from `first` to `last`, as an odometer counts: the attribute that was read last is the
-- likeliest cause of a type error. Gives what `build` gives, or else nil and the first error.
local function try_sizes(build, first, last)
  local sizes, names, first_problem = {}, {}, nil
  for _ = 1, MAX_GUESSES do
    local count = 0
    local ok, result = pcall(build, function(name)
      count = count + 1
      names[count], sizes[count] = name, sizes[count] or first
      return sizes[count]
    end)
    if ok then
      return result
    end
    if not first_problem then
      local hint = " (taking v.%s for a number of the mesh's; `attributes` can declare its type)"
      first_problem = count > 0 and type(result) == "string" and result .. hint:format(names[count]) or result
    end
    while count > 0 and sizes[count] == last do
      sizes[count], count = nil, count - 1
    end
    if count == 0 then
      error(first_problem, 0) -- no sizes are left to try
    end
    sizes[count] = sizes[count] + (first < last and 1 or -1)
  end
  return nil, first_problem
end

---Calls `build` until it succeeds. With many attributes there are too many sizes to try, so those near the smallest
---come first, and then those near the largest, on which every swizzle works.
---@generic T
---@param build fun(size_of: fun(name: string): integer): T
---@return T
function attributes.guess(build)
  local result, problem = try_sizes(build, 1, 4)
  return result or try_sizes(build, 4, 1) or error(problem, 0)
end

return attributes
