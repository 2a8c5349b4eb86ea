-- The whole public API in one table. C supplies the parts; the Lua modules load on first use.
local core = require "frustum.core"

-- Without its compiler, LuaJIT calls the ordinary bindings faster than it does the FFI.
local jit = package.loaded.jit
if jit and jit.status() and (package.loaded.ffi or package.preload.ffi) then
  require "frustum.direct"
end

---@class frustum
local F = {}
for name, value in pairs(core) do
  F[name] = name:sub(1, 1) ~= "_" and value or nil -- those are for the Lua modules alone
end

for name, value in pairs(require "frustum.scalar") do
  F[name] = value
end

-- The module that returns each name.
---@type table<string, string>
local LAZY = {
  -- Geometry
  cascades = "frustum.cascades",

  -- Shaders
  shader = "frustum.shader",
  shaders = "frustum.materials",
  environment = "frustum.pbr.environment",
  lights = "frustum.pbr.lights",
  sl = "frustum.shader.library",

  -- Files
  load_image = "frustum.formats.load_image",
  load_model = "frustum.formats.load_model",

  -- Volumes
  load_volume = "frustum.formats.load_volume",

  -- Pipelines
  shapes = "frustum.shapes",
  fit_camera = "frustum.pipelines.fit_camera",
  scene = "frustum.pipelines.scene",
  mirror = "frustum.pipelines.mirror",
  portal = "frustum.pipelines.portal",
  water = "frustum.pipelines.water",
  shadow = "frustum.pipelines.shadow",
  top_down = "frustum.pipelines.top_down",
}

-- Methods of images that are written in Lua, and loaded on first use too.
local Image = getmetatable(core.image { width = 1, height = 1 }).methods
for _, name in ipairs { "save", "encode" } do
  Image[name] = function(...)
    return require("frustum.formats.picture")[name](...)
  end
end

local function next_element(array, index)
  local value = array[index + 1]
  if value then
    return index + 1, value
  end
end

-- LuaJIT's and Lua 5.1's own ipairs take only tables.
local array_metatable = getmetatable(core.array("u8", 0))
function array_metatable.methods.ipairs(array)
  return next_element, array, 0
end
array_metatable.__ipairs = array_metatable.methods.ipairs

return setmetatable(F, {
  __index = function(_, name)
    if LAZY[name] then
      F[name] = require(LAZY[name])
      return F[name]
    end
  end,
})
