-- Two ways to blend that LÖVE 11 lacks: "add" sums straight colors and alphas, and "tint" has an alpha for each
-- channel. A run of such draws goes to canvases of its own, which are then applied to the picture.
local host = require "frustum.love.host"
local pictures = require "frustum.love.pictures"
local truncate = require("frustum.tables").truncate
local branch = require("frustum.tables").branch

local graphics = host.graphics

local blending = {}

---@class frustum.love.way
---@field canvases { use: string, channels: string }[]
---@field output string ends a draw's fragment shader. Each canvas is blended by the alpha that it is given
---@field apply string changes the picture's `color` by the canvases, each named by its use

---@type table<string, frustum.love.way>
blending.WAYS = {
  add = {
    canvases = { { use = "sums", channels = "rgba" }, { use = "alphas", channels = "r" } },
    output = "love_Canvases[0] = vec4(color.rgb * color.a, 0.0);\nlove_Canvases[1] = vec4(color.aaa, 0.0);",
    apply = [[
  vec4 sum = vec4(here(sums).rgb, here(alphas).r);
  if (sum == vec4(0.0)) discard;
  color += sum;
]],
  },
  tint = {
    canvases = {
      { use = "red", channels = "rg" },
      { use = "green", channels = "rg" },
      { use = "blue", channels = "rg" },
      { use = "alphas", channels = "r" },
    },
    output = [[
vec3 light = color.rgb * color.a, hidden = color.a - tint;
love_Canvases[0] = vec4(light.r, hidden.rrr);
love_Canvases[1] = vec4(light.g, hidden.ggg);
love_Canvases[2] = vec4(light.b, hidden.bbb);
love_Canvases[3] = color.aaaa;]],
    apply = [[
  if (here(alphas).r == 0.0) discard;
  vec3 light = vec3(here(red).r, here(green).r, here(blue).r);
  vec3 hidden = vec3(here(red).g, here(green).g, here(blue).g);
  vec3 on_white = light + (1.0 - hidden) * (color.rgb * color.a + 1.0 - color.a);
  float clear = (1.0 - here(alphas).r) * (1.0 - color.a);
  color = vec4((on_white - clear) / (1.0 - clear), 1.0 - clear);
]],
  },
}

local APPLY = [[
uniform sampler2D before, %s;
vec4 here(sampler2D canvas) {
  return texelFetch(canvas, ivec2(gl_FragCoord.xy), 0);
}
void effect() {
  vec4 color = here(before);
%s%s}
]]

local shaders, canvases, before = {}, {}, {}

local function format_of(surface, channels)
  return channels .. (surface.weighted.is_clamped and "16" or "32f")
end

local function shader_for(way, picture)
  local found = branch(branch(shaders, way), pictures.form(picture))
  if not found.shader then
    local names = {}
    for i, canvas in ipairs(way.canvases) do
      names[i] = canvas.use
    end
    found.shader = host.shader(APPLY:format(table.concat(names, ", "), way.apply, pictures.output(picture)))
  end
  return found.shader
end

---Makes a run's canvases those that are drawn on, and empties them.
---@param way frustum.love.way
---@param surface frustum.love.surface
---@param area integer[] the scissor
function blending.begin(way, surface, area)
  local main = assert(surface.main)
  for i, canvas in ipairs(way.canvases) do
    canvases[i] = surface:scratch_canvas(canvas.use, format_of(surface, canvas.channels), main.samples)
  end
  canvases.depthstencil = main.canvases.depthstencil
  host.draw_on(canvases)
  graphics.setScissor(area[1], area[2], area[3], area[4])
  graphics.clear(0, 0, 0, 0, false, false)
  graphics.setBlendMode("alpha", "premultiplied")
end

---Applies the run to the picture, and goes back to drawing on that.
---@param way frustum.love.way
---@param surface frustum.love.surface
---@param area integer[] the scissor
function blending.finish(way, surface, area)
  local main = assert(surface.main)
  before.texture = surface:scratch_canvas("before a run", format_of(surface, "rgba"))
  pictures.copy(main.picture, before)
  host.overwrite(main.canvases)
  graphics.setScissor(area[1], area[2], area[3], area[4])
  local shader = shader_for(way, main.picture)
  shader:send("before", before.texture)
  for i, canvas in ipairs(way.canvases) do
    shader:send(canvas.use, canvases[i])
  end
  graphics.setShader(shader)
  host.fill()
  before.texture, canvases.depthstencil = nil, nil
  truncate(canvases, 0)
end

return blending
