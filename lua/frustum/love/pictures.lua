-- How colors lie in a texture, and copies from one form to another.
--
-- An image has straight alpha, and bytes in sRGB. A GPU blends, resolves and filters rightly only in linear light
-- weighted by alpha. And LÖVE decodes sRGB in hardware only in a game that is gamma-correct.
local host = require "frustum.love.host"
local branch = require("frustum.tables").branch

local graphics = host.graphics

local pictures = {}

---A texture, and the form of its colors.
---@class frustum.love.picture
---@field texture any
---@field is_encoded? boolean shaders see its sRGB bytes as they are
---@field is_weighted? boolean by alpha
---@field is_clamped? boolean to 0..1
---@field is_opaque? boolean its alpha is taken as 1
---@field has_no_alpha? boolean all its pixels are known to be opaque
---@field is_id? boolean its four bytes are one integer

local DECODE = [[
  color.rgb = mix(color.rgb / 12.92, pow((color.rgb + 0.055) / 1.055, vec3(2.4)),
                  greaterThan(color.rgb, vec3(0.04045)));
]]
local ENCODE = [[
  color.rgb = mix(color.rgb * 12.92, 1.055 * pow(color.rgb, vec3(1.0 / 2.4)) - 0.055,
                  greaterThan(color.rgb, vec3(0.0031308)));
]]
local UNWEIGH =
  "  color = vec4(color.rgb / (color.a == 0.0 ? 1.0 : color.a), abs(color.a) < 2e-20 ? 0.0 : color.a);\n"
local ID_TO_NUMBER = "  color = vec4(dot(round(color * 255.0), vec4(1.0, 256.0, 65536.0, 16777216.0)));\n"

-- In floats, a wholly transparent color survives under an alpha too small to matter.
local LEAST_ALPHA = 1e-20
local WEIGH = "  color.a = color.a == 0.0 ? 1e-20 : color.a;\n  color.rgb *= color.a;\n"

---The statements that make `color`, as it lies in a picture, linear and straight.
---@param picture frustum.love.picture
---@return string
function pictures.loading(picture)
  return picture.is_encoded and DECODE
    or picture.is_weighted and UNWEIGH
    or picture.is_id and ID_TO_NUMBER
    or ""
end

local function storing(picture)
  return (picture.is_clamped and "  color = clamp(color, 0.0, 1.0);\n" or "")
    .. (picture.is_opaque and "  color.a = 1.0;\n" or "")
    .. (picture.is_encoded and ENCODE or picture.is_weighted and WEIGH or "")
end

---A number that two pictures share if their forms are the same.
---@param picture? frustum.love.picture
---@return integer
function pictures.form(picture)
  if not picture then
    return -1
  end
  return (picture.is_encoded and 1 or picture.is_weighted and 2 or picture.is_id and 3 or 0)
    + (picture.is_clamped and 4 or 0)
    + (picture.is_opaque and 8 or 0)
end

local ID_BYTES = "  love_PixelColor = vec4((uvec4(id) >> uvec4(0, 8, 16, 24)) & 255u) / 255.0;\n"

---The statements that end a fragment shader, which has worked out `color` and, for ids, `id`.
---@param picture? frustum.love.picture
---@return string
function pictures.output(picture)
  if not picture or picture.is_id then
    return picture and ID_BYTES or ""
  end
  return storing(picture) .. "  love_PixelColor = color;\n"
end

local COPY = [[
uniform sampler2D source;
void effect() {
  vec4 color = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
%s%s}
]]

local copiers = {}

---Copies a picture into another of the same size.
---@param from frustum.love.picture
---@param to frustum.love.picture
function pictures.copy(from, to)
  local copier = branch(branch(copiers, pictures.form(from)), pictures.form(to))
  copier.shader = copier.shader or host.shader(COPY:format(pictures.loading(from), pictures.output(to)))
  host.overwrite(to.texture)
  graphics.setShader(copier.shader)
  copier.shader:send("source", from.texture)
  host.fill()
end

local function encode(value)
  return value <= 0.0031308 and value * 12.92 or 1.055 * value ^ (1 / 2.4) - 0.055
end

local function stored_channel(picture, value, alpha)
  value = picture.is_clamped and math.min(math.max(value, 0), 1) or value
  value = picture.is_weighted and value * alpha or value
  return (picture.is_encoded or graphics.isGammaCorrect()) and encode(value) or value -- such a game's clear decodes
end

---Clears the current canvas, which is this picture's, and its depth.
---@param picture frustum.love.picture
---@param r number
---@param g number
---@param b number
---@param a number
function pictures.clear(picture, r, g, b, a)
  a = picture.is_clamped and math.min(math.max(a, 0), 1) or a
  a = picture.is_weighted and a == 0 and LEAST_ALPHA or a
  graphics.clear(
    stored_channel(picture, r, a),
    stored_channel(picture, g, a),
    stored_channel(picture, b, a),
    a,
    false,
    1
  )
end

return pictures
