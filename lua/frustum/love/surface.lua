-- The canvases behind a target. A pass is drawn on up to two layers:
--
-- - `main` has the colors. While nothing blends and there is one sample, they lie in `plain` just as in an image.
--   Otherwise they lie in `weighted`, and `plain` is a copy that is made on demand.
-- - `probe` has the id of the surface at each pixel's first sample, and its depth at the center. LÖVE cannot read
--   depth that has several samples, and would blend and average ids. It exists only where it is needed.
local host = require "frustum.love.host"
local pictures = require "frustum.love.pictures"

local graphics = host.graphics

---In pixels, from the center.
local FIRST_SAMPLE = { { 0, 0 }, { 4 / 16, 4 / 16 }, [4] = { -2 / 16, -6 / 16 }, [8] = { 1 / 16, -3 / 16 } }
local DEPTH_BITS = 24

---@class frustum.love.layer
---@field name "main"|"probe"
---@field canvases table for `setCanvas`
---@field picture? frustum.love.picture its colors or ids
---@field samples integer
---@field shades_samples boolean
---@field offset number[] from a pixel's center to the place that it stands for

---@class frustum.love.surface
---@field width integer
---@field height integer
---@field options frustum.target_options
---@field version integer counts passes
---@field main? frustum.love.layer
---@field probe? frustum.love.layer
---@field plain? frustum.love.picture
---@field weighted? frustum.love.picture
---@field plain_version integer
---@field is_released? boolean
---@field scratch table<string, any> other canvases, by their use
local Surface = {}
Surface.__index = Surface

---@param format string
---@param samples? integer
---@return any canvas
function Surface:new_canvas(format, samples)
  samples = samples or 1
  local settings = { format = format, msaa = samples, readable = samples == 1 or not format:find("^depth") }
  local canvas = host.canvas(self.width, self.height, settings)
  if settings.readable then
    canvas:setFilter("nearest", "nearest")
  end
  return canvas
end

---A canvas of the surface's size, kept for one use.
---@param use string
---@param format string
---@param samples? integer
---@return any canvas
function Surface:scratch_canvas(use, format, samples)
  self.scratch[use] = self.scratch[use] or self:new_canvas(format, samples)
  return self.scratch[use]
end

---@private
---@param name "main"|"probe"
---@param picture? frustum.love.picture
---@param samples integer
---@return frustum.love.layer
function Surface:new_layer(name, picture, samples)
  local layer = { name = name, picture = picture, samples = samples, offset = FIRST_SAMPLE[1] }
  layer.shades_samples = samples > 1 and self.options.shading == "sample"
  layer.canvases = { picture and picture.texture, depthstencil = self:new_canvas("depth32f", samples) }
  host.overwrite(layer.canvases)
  graphics.clear(0, 0, 0, 0, false, 1)
  return layer
end

---@private
function Surface:add_probe()
  local ids = self.options.ids and { texture = self:new_canvas("rgba8"), is_id = true } or nil
  self.probe = self:new_layer("probe", ids, 1)
  self.probe.offset = FIRST_SAMPLE[self.options.samples]
end

---@private
---@return frustum.love.picture
function Surface:weighted_picture()
  if not self.weighted then
    local is_clamped = self.options.color ~= "rgba32f"
    local texture = self:new_canvas(is_clamped and "rgba16" or "rgba32f", self.options.samples)
    self.weighted = { texture = texture, is_weighted = true, is_clamped = is_clamped }
  end
  return self.weighted
end

---@param options frustum.target_options with its defaults filled in
---@return frustum.love.surface
function Surface.new(options)
  local self = { width = options.width, height = options.height, options = options, scratch = {} }
  self.version, self.plain_version = 0, 0
  setmetatable(self, Surface)
  local color = options.color
  if color then
    local is_encoded = color == "srgb8" and not graphics.isGammaCorrect()
    local texture = self:new_canvas(color == "srgb8" and (is_encoded and "rgba8" or "srgba8") or color)
    texture:setFilter(graphics.getDefaultFilter())
    self.plain = { texture = texture, is_encoded = is_encoded, is_clamped = color ~= "rgba32f" }
    self.main =
      self:new_layer("main", options.samples == 1 and self.plain or self:weighted_picture(), options.samples)
  end
  if options.ids or not color then
    self:add_probe()
  end
  return self
end

---The picture that `main` needs for a pass.
---@param blends boolean whether any of the pass's draws do
---@param keeps_colors boolean whether any of those from before will remain
---@return frustum.love.picture
function Surface:picture_for(blends, keeps_colors)
  if blends or self.main.samples > 1 then
    return self:weighted_picture()
  end
  return keeps_colors and self.main.picture or assert(self.plain)
end

---Makes that picture `main`'s.
---@param picture frustum.love.picture
---@param keeps_colors boolean
function Surface:use_picture(picture, keeps_colors)
  local main = assert(self.main)
  if keeps_colors and picture ~= main.picture then
    pictures.copy(main.picture, picture)
  end
  main.picture, main.canvases[1] = picture, picture.texture
end

---The colors as an image holds them.
---@return frustum.love.picture
function Surface:plain_picture()
  if self.main.picture ~= self.plain and self.plain_version ~= self.version then
    pictures.copy(self.main.picture, self.plain)
    self.plain_version = self.version
  end
  return self.plain
end

local TRY_DEPTH = [[
uniform sampler2D found;
uniform float bit;
void effect() {
  gl_FragDepth = texelFetch(found, ivec2(gl_FragCoord.xy), 0).r + bit;
  gl_SampleMask[0] = 1;
  love_PixelColor = vec4(1.0);
}
]]
local KEEP_BIT = [[
uniform sampler2D passed;
uniform float bit;
void effect() {
  love_PixelColor = vec4(texelFetch(passed, ivec2(gl_FragCoord.xy), 0).r > 0.0 ? bit : 0.0);
}
]]
-- From the first sample to the center, by the gentler of the slopes to either side: the other may cross an edge.
local WRITE_DEPTH = [[
uniform sampler2D found;
uniform float bit;
uniform vec2 offset;
float depth_at(int x, int y) {
  return texelFetch(found, clamp(ivec2(gl_FragCoord.xy) + ivec2(x, y), ivec2(0), textureSize(found, 0) - 1), 0).r;
}
void effect() {
  float depth = depth_at(0, 0);
  vec2 before = depth - vec2(depth_at(-1, 0), depth_at(0, -1)), after = vec2(depth_at(1, 0), depth_at(0, 1)) - depth;
  vec2 slope = mix(before, after, lessThan(abs(after), abs(before)));
  gl_FragDepth = depth + bit < 1.0 ? depth - dot(slope, offset) : 1.0;
}
]]

local try_depth, keep_bit, write_depth

local function fill_with(shader, name, canvas, bit)
  graphics.setShader(shader)
  shader:send(name, canvas)
  shader:send("bit", bit)
  host.fill()
end

---Gives a late probe the depth that `main` has by now. Only the depth test can see that, so it is asked for each bit.
---@private
function Surface:recover_depth()
  try_depth, keep_bit = try_depth or host.shader(TRY_DEPTH), keep_bit or host.shader(KEEP_BIT)
  write_depth = write_depth or host.shader(WRITE_DEPTH)
  local found, passed = self:new_canvas("r32f"), self:new_canvas("r8", self.options.samples)
  for place = 1, DEPTH_BITS do
    host.overwrite { passed, depthstencil = self.main.canvases.depthstencil }
    graphics.clear(0, 0, 0, 0, false, false)
    graphics.setDepthMode("lequal", false)
    fill_with(try_depth, "found", found, 2 ^ -place)
    host.overwrite(found)
    graphics.setBlendMode("add", "premultiplied")
    fill_with(keep_bit, "passed", passed, 2 ^ -place)
  end
  host.overwrite(self.probe.canvases)
  graphics.setDepthMode("always", true)
  write_depth:send("offset", self.probe.offset)
  fill_with(write_depth, "found", found, 2 ^ -DEPTH_BITS)
  found:release()
  passed:release()
end

---A texture of each pixel's depth. From this call on it follows every pass.
---@param is_about_to_clear? boolean spares finding what has been drawn so far
---@return any
function Surface:depth_texture(is_about_to_clear)
  if not self.probe and self.options.samples > 1 then
    self:add_probe()
    if self.version > 0 and not is_about_to_clear then
      self:recover_depth()
    end
  end
  return (self.options.samples == 1 and self.main or self.probe).canvases.depthstencil
end

---Frees the GPU's memory at once.
function Surface:release()
  self.is_released = true
  for _, layer in pairs { self.main, self.probe } do
    layer.canvases.depthstencil:release()
  end
  for _, picture in pairs { self.plain, self.weighted, self.probe and self.probe.picture } do
    picture.texture:release()
  end
  for _, canvas in pairs(self.scratch) do
    canvas:release()
  end
end

return Surface
