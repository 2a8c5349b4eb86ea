-- F.lights. Lights reach a shader as the rows of a texture, so that one shader serves for any number of them.
-- A row's four texels hold the cone's scale and offset and the inverse range; the position; the direction;
-- and the color. A directional light's inverse range is -1, and a row of zeros ends the list.
local F = require "frustum"
local options = require "frustum.options"
local MAX_LIGHTS = require("frustum.pbr.illumination").MAX_LIGHTS

---A point light has a position, a directional light a direction, and a spot light both. Units are glTF's.
---@class frustum.light
---@field position? frustum.vec3_like In world space.
---@field direction? frustum.vec3_like The way that it shines.
---@field color? frustum.vec3_like White by default.
---@field intensity? number 1 by default. A white surface that faces pi lux, or pi candela at a distance of 1, shows 1.
---@field range? number Where it has faded to nothing. By default it never has.
---@field inner? number The angle from a spot's axis at which it starts to fade: 0 by default.
---@field outer? number The angle at which it has: pi / 4 by default.
---@field name? string

local LIGHT = {
  position = options.vec3,
  direction = options.direction,
  color = options.color,
  intensity = options.non_negative,
  range = options.positive,
  inner = options.number(0, math.pi),
  outer = options.number(0, math.pi),
  name = options.string,
}
local ORIGIN, WHITE, unit = F.vec3(), F.vec3(1, 1, 1), F.vec3()

---@type table<frustum.texture, frustum.image>
local images = setmetatable({}, { __mode = "k" })

---@param image frustum.image
---@param row integer
---@param light frustum.light
local function write(image, row, light)
  local scale, offset = 0, 1
  if light.position and light.direction then
    local outer = math.cos(light.outer or math.pi / 4)
    scale = 1 / math.max(math.cos(light.inner or 0) - outer, 0.001)
    offset = -outer * scale
  end
  image:set(0, row, scale, offset, light.position and 1 / (light.range or math.huge) or -1)
  image:set(1, row, options.unpack(light.position or ORIGIN))
  image:set(2, row, unit:set(light.direction or WHITE):normalize(unit):unpack())
  local intensity, r, g, b = light.intensity or 1, options.unpack(light.color or WHITE)
  image:set(3, row, r * intensity, g * intensity, b * intensity)
end

---Packs point, spot and directional lights for the uniform `lights` of `F.shaders.pbr`.
---@param lights frustum.light[] at most 256
---@param out? frustum.texture an earlier result, to be written over
---@return frustum.texture
return function(lights, out)
  options.check_value("lights", "lights", lights, options.table)
  if #lights > MAX_LIGHTS then
    options.fail("lights", "lights", ("at most %d lights"):format(MAX_LIGHTS), #lights)
  elseif out ~= nil and not images[out] then
    options.fail("lights", "out", "result of F.lights", out)
  end
  local count = 0
  for _ in pairs(lights) do
    count = count + 1
    local light = lights[count] and options.check("lights", lights[count], LIGHT)
    if not (light and (light.position or light.direction)) then
      options.fail("lights", "lights", "list of tables with a position or a direction", lights[count])
    end
  end
  local image = images[out] or F.image { width = 4, height = MAX_LIGHTS, format = "rgba32f" }
  out = out or F.texture(image, { filter = "nearest", wrap = "clamp" })
  images[out] = image
  for row, light in ipairs(lights) do
    write(image, row - 1, light)
  end
  if count < MAX_LIGHTS then
    image:set(0, count, 0, 0, 0)
  end
  return out
end
