-- A shader's uniforms: their types, their defaults, and their places among the sources and the textures.
local backend = require "frustum.shader.backend"
local errors = require "frustum.shader.errors"
local trace = require "frustum.shader.trace"
local value = require "frustum.shader.value"

---@class frustum.shader.uniform
---@field name? string absent for an object that the function captured
---@field type string
---@field first integer its first source, or its texture's number
---@field default? any
---@field is_optional? boolean

---@class frustum.shader.uniforms
---@field [integer] frustum.shader.uniform
---@field sources number[] the first values of the sources
---@field texture_count integer
---@field has_optional_maps? boolean
---@field private places table<any, integer> of captured objects
local Uniforms = {}
Uniforms.__index = Uniforms

local EXPECTED =
  'a default, or "number", "vec2", "vec3", "vec4", "mat4", "projection", "texture", "texture?", "volume" or "volume?"'

---@private
---@param count integer
---@return integer first
function Uniforms:add_sources(count)
  local first = #self.sources
  if first + count > backend.MAX_UNIFORM_VALUES then
    errors.raise("a shader's uniforms and constants hold at most %d numbers", backend.MAX_UNIFORM_VALUES)
  end
  for i = 1, count do
    self.sources[first + i] = 0
  end
  return first
end

---@private
---@param uniform table all but its `first`
---@return integer first
function Uniforms:add(uniform)
  if #self == backend.MAX_UNIFORMS then
    errors.raise("a shader has at most %d uniforms", backend.MAX_UNIFORMS)
  elseif not value.IS_MAP[uniform.type] then
    uniform.first = self:add_sources(value.SIZES[uniform.type])
  elseif self.texture_count == backend.MAX_MAPS then
    errors.raise("a shader has at most %d textures and volumes", backend.MAX_MAPS)
  else
    uniform.first, self.texture_count = self.texture_count, self.texture_count + 1
    self.has_optional_maps = self.has_optional_maps or uniform.is_optional
  end
  self[#self + 1] = uniform
  return uniform.first
end

---The place of a texture, volume or projection that a function captured: it is a uniform that no draw can set.
---@param object userdata
---@param type string
---@return integer first
function Uniforms:capture(object, type)
  self.places[object] = self.places[object] or self:add({ type = type, default = Uniforms.snapshot(object) })
  return self.places[object]
end

---The place of a flag that the library needs. It is false unless the shader has declared it otherwise.
---@param name string
---@return integer first
function Uniforms:imply(name)
  for _, uniform in ipairs(self) do
    if uniform.name == name and uniform.type == "number" then
      return uniform.first
    end
  end
  return self:add { name = name, type = "number", default = false }
end

---What a default is now, whatever its owner does with it later.
---@param default any
---@return any
function Uniforms.snapshot(default)
  if errors.type_name(default) == "table" then
    local copy = {}
    for key, part in pairs(default) do
      copy[key] = part
    end
    return copy
  end
  local name = errors.type_name(default)
  return type(default) == "userdata" and (value.SIZES[name] or name == "plane") and default:copy() or default
end

local function declaration(name, given)
  if type(given) == "string" and (value.SIZES[given] or value.IS_MAP[given:match("^(.-)%??$")]) then
    return { name = name, type = given:match("%w+"), is_optional = given:sub(-1) == "?" }
  end
  local symbol = value.lift(type(given) == "boolean" and 0 or given)
  if not symbol or rawequal(symbol, given) then
    errors.bad_argument("uniforms." .. name, "shader", EXPECTED, given)
  end
  return { name = name, type = assert(symbol).type, default = given }
end

---@param declared table<string, any>
---@return frustum.shader.uniforms
function Uniforms.new(declared)
  local self = setmetatable({ sources = {}, texture_count = 0, places = {} }, Uniforms)
  self:add_sources(backend.sources.count)
  local names = trace.sorted_names(declared, function(key)
    errors.bad_argument("uniforms", "shader", "a name for each key", key)
  end)
  for _, name in ipairs(names) do
    self:add(declaration(name, declared[name]))
  end
  return self
end

return Uniforms
