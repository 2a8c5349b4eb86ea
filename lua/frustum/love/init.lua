-- frustum.love: targets that draw the same passes on the GPU, through LÖVE. A pass goes through these files:
--
--     pass, plan                      the order of its draws
--     mesh_draws, volume_draws        one draw, with `view` and `uniforms`
--     program, marcher                their GLSL
--     meshes, instances, textures     what is kept on the GPU
--     surface, pictures, blending     the canvases
local F = require "frustum"
local host = require "frustum.love.host"
local Surface = require "frustum.love.surface"
local draw_pass = require "frustum.love.pass"
local options = require "frustum.options"
local pictures = require "frustum.love.pictures"
local textures = require "frustum.love.textures"
local truncate = require("frustum.tables").truncate
local branch = require("frustum.tables").branch

local ffi = host.ffi

---Targets on the GPU, for LÖVE 11.
---@class frustum.love
local gpu = {}

---A target whose colors and depth are on the GPU.
---@class frustum.love.target
---@field package surface frustum.love.surface
---@field package column frustum.options.Kind a pixel's x
---@field package row frustum.options.Kind a pixel's y
---@field package buffers table for the instances of a pass
---@field package is_shown? boolean whether anyone has its canvas
---@field package readings table<string, table> the images that were last read back
local Target = { __name = "GPU target" }
Target.__index = Target

local SIDE = options.required(options.integer(1, 16384))
local COLORS, SAMPLES =
  options.choice("srgb8", "rgba8", "rgba32f"), { [1] = true, [2] = true, [4] = true, [8] = true }
local OPTIONS = {
  width = SIDE,
  height = SIDE,
  samples = options.kind("1, 2, 4 or 8", function(value)
    return SAMPLES[value]
  end),
  color = options.kind(COLORS.expected .. ", or false", function(value)
    return value == false or COLORS.accepts(value)
  end),
  ids = options.boolean,
  shading = options.choice("pixel", "sample"),
  filter = options.choice("box", "tent", "gaussian"),
}
local DEFAULTS = { samples = 1, color = "srgb8", ids = false, shading = "pixel", filter = "box" }

local function with_defaults(given)
  local all = {}
  for name in pairs(OPTIONS) do
    all[name] = given[name]
    if given[name] == nil then
      all[name] = DEFAULTS[name]
    end
  end
  return all
end

---Makes a target, transparent and as far as the far plane.
---@param given frustum.target_options as for `F.target`, but `filter` can only be "box"
---@return frustum.love.target
function gpu.target(given)
  given = with_defaults(options.check("target", given, OPTIONS))
  host.check()
  if given.filter ~= "box" then
    host.refuse('resolve with the filter "%s", only with "box"', given.filter)
  end
  return setmetatable({
    surface = host.isolated(Surface.new, given),
    column = options.integer(0, given.width - 1),
    row = options.integer(0, given.height - 1),
    buffers = {},
    readings = {},
  }, Target)
end

local LIVE = options.kind("GPU target that has not been released", function(value)
  return getmetatable(value) == Target and not value.surface.is_released
end)
local WITH_COLORS = options.kind("target with colors", function(target)
  return target.surface.main ~= nil
end)
local WITH_IDS = options.kind("target made with ids = true", function(target)
  return target.surface.options.ids
end)

---Makes another target on the GPU. Pipelines get their side targets this way.
---@param given frustum.target_options
---@return frustum.love.target
function Target:new_target(given)
  options.check_value("new_target", "self", self, LIVE)
  return (gpu.target(given))
end

local draws = {}

local function render(self, pass)
  draw_pass(self.surface, pass, draws, self.buffers)
  if self.is_shown then
    self.surface:plain_picture()
  end
end

---Draws a pass. One that is refused changes nothing, and LÖVE's own state stays as it was.
---@param pass frustum.pass
---@return frustum.love.target self
function Target:render(pass)
  options.check_value("render", "self", self, LIVE)
  options.forward("render", F.check_pass, pass, draws)
  host.isolated(render, self, pass)
  truncate(draws, 0)
  return self
end

---The size in pixels.
---@return integer width
---@return integer height
function Target:size()
  options.check_value("size", "self", self, LIVE)
  return self.surface.width, self.surface.height
end

---The options that it was made with, defaults included, in a new table.
---@return frustum.target_options
function Target:options()
  options.check_value("options", "self", self, LIVE)
  return with_defaults(self.surface.options)
end

---The colors as a Canvas with straight alpha, for `love.graphics.draw`. It is always the same, and shows each pass.
---@return any canvas
function Target:canvas()
  options.check_value("canvas", "self", self, LIVE)
  options.check_value("canvas", "self", self, WITH_COLORS)
  local surface = self.surface
  if not self.is_shown then
    host.isolated(surface.plain_picture, surface)
    self.is_shown = true
  end
  return surface.plain.texture
end

local function read_back(surface, part)
  local picture = part == "color" and surface:plain_picture() or part == "id" and surface.probe.picture or nil
  if not picture then
    picture = { texture = surface:scratch_canvas("depth as a color", "r32f") }
    pictures.copy({ texture = surface:depth_texture() }, picture)
  end
  host.draw_on()
  local data = picture.texture:newImageData()
  local bytes = ffi.string(data:getPointer(), data:getSize())
  data:release()
  local format = part == "color" and surface.options.color or part == "id" and "r32u" or "r32f"
  local image = F.image { width = surface.width, height = surface.height, format = format, data = bytes }
  textures.follow(image, surface, part)
  return image
end

-- The same image until the next pass, unless its owner has written to it.
local function latest(self, part)
  local surface, reading = self.surface, branch(self.readings, part)
  if reading.version ~= surface.version or reading.image:version() ~= reading.image_version then
    local image = host.isolated(read_back, surface, part)
    reading.image, reading.version, reading.image_version = image, surface.version, image:version()
  end
  return reading.image
end

---Reads the colors back into an image, which later passes leave as it is.
---A texture of that image follows the target in passes on the GPU.
---@return frustum.image
function Target:image()
  options.check_value("image", "self", self, LIVE)
  options.check_value("image", "self", self, WITH_COLORS)
  return latest(self, "color")
end

---The same for the depth, in the format "r32f".
---@return frustum.image
function Target:depth_image()
  options.check_value("depth_image", "self", self, LIVE)
  return latest(self, "depth")
end

---The same for the ids, in the format "r32u".
---@return frustum.image
function Target:id_image()
  options.check_value("id_image", "self", self, LIVE)
  options.check_value("id_image", "self", self, WITH_IDS)
  return latest(self, "id")
end

---A pixel's depth. The first call after a pass reads all of them back.
---@param x integer from 0, at the left
---@param y integer from 0, at the top
---@return number depth
function Target:depth(x, y)
  options.check_value("depth", "self", self, LIVE)
  options.check_value("depth", "x", x, self.column)
  options.check_value("depth", "y", y, self.row)
  return (latest(self, "depth"):get(x, y))
end

---The id of the draw that a pixel shows, or 0. The first call after a pass reads all of them back.
---@param x integer from 0, at the left
---@param y integer from 0, at the top
---@return integer id
function Target:id(x, y)
  options.check_value("id", "self", self, LIVE)
  options.check_value("id", "self", self, WITH_IDS)
  options.check_value("id", "x", x, self.column)
  options.check_value("id", "y", y, self.row)
  return (latest(self, "id"):get(x, y))
end

local function refusal(name)
  return function()
    host.refuse("give a %s: use depth_image, or a CPU target", name)
  end
end

Target.distance_image, Target.z_image = refusal "distance_image", refusal "z_image"

---Frees its memory on the GPU now, which Lua's collector does not feel. It cannot be used afterwards.
function Target:release()
  options.check_value("release", "self", self, LIVE)
  self.surface:release()
  self.buffers, self.readings = {}, {}
end

return gpu
