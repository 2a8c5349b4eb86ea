-- blend = "add" sums straight colors and alphas, which none of LÖVE 11's blend modes does. So a run of such draws
-- sums into two canvases of its own, and those are then added to the picture.
local host = require "frustum.love.host"
local pictures = require "frustum.love.pictures"

local graphics = host.graphics

local adding = {}

local ADD = [[
uniform sampler2D before, colors, alphas;
void effect() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  vec4 sum = vec4(texelFetch(colors, at, 0).rgb, texelFetch(alphas, at, 0).r);
  if (sum == vec4(0.0)) discard;
  vec4 color = texelFetch(before, at, 0) + sum;
%s}
]]

local shaders, canvases, before = {}, {}, {}

local function formats(surface)
  if surface.weighted.is_clamped then
    return "rgba16", "r16"
  end
  return "rgba32f", "r32f"
end

local function shader_for(picture)
  local found = host.branch(shaders, pictures.form(picture))
  found.shader = found.shader or host.shader(ADD:format(pictures.output(picture)))
  return found.shader
end

---Makes the sums the canvases that are drawn on, and empties them.
---@param surface frustum.love.surface
---@param area integer[] the scissor
function adding.begin(surface, area)
  local main, color_format, alpha_format = assert(surface.main), formats(surface)
  canvases[1] = surface:scratch_canvas("color sums", color_format, main.samples)
  canvases[2] = surface:scratch_canvas("alpha sums", alpha_format, main.samples)
  canvases.depthstencil = main.canvases.depthstencil
  host.draw_on(canvases)
  graphics.setScissor(area[1], area[2], area[3], area[4])
  graphics.clear(0, 0, 0, 0, false, false)
  graphics.setBlendMode("add", "premultiplied")
end

---Adds the sums to the picture, and goes back to drawing on that.
---@param surface frustum.love.surface
---@param area integer[] the scissor
function adding.finish(surface, area)
  local main = assert(surface.main)
  before.texture = surface:scratch_canvas("before adding", (formats(surface)))
  pictures.copy(main.picture, before)
  host.overwrite(main.canvases)
  graphics.setScissor(area[1], area[2], area[3], area[4])
  local shader = shader_for(main.picture)
  shader:send("before", before.texture)
  shader:send("colors", canvases[1])
  shader:send("alphas", canvases[2])
  graphics.setShader(shader)
  host.fill()
  before.texture, canvases[1], canvases[2], canvases.depthstencil = nil, nil, nil, nil
end

return adding
