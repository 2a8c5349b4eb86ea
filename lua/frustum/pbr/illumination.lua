-- The light that reaches a surface: from the uniform `environment` or the built-in studio, and from `lights`.
local F = require "frustum"
local atlas = require "frustum.pbr.atlas"
local brdf = require "frustum.pbr.brdf"
local sl = require "frustum.shader.library"

local illumination = { MAX_LIGHTS = 256 }

-- The studio is a pale ceiling, a dark floor and some soft lamps. A lamp is a spherical Gaussian, which blurs
-- into another in closed form, so the studio needs no texture. Its mean radiance is about 1.
local FLOOR, CEILING = F.vec3(0.3, 0.29, 0.28), F.vec3(0.8, 0.82, 0.86)
local LAMPS = {
  { axis = F.vec3(-0.6, 0.55, 0.6):normalize(), sharpness = 24, power = F.vec3(0.21, 0.2, 0.18) },
  { axis = F.vec3(0.85, 0.15, 0.5):normalize(), sharpness = 12, power = F.vec3(0.12, 0.13, 0.14) },
  { axis = F.vec3(0.2, 0.6, -0.8):normalize(), sharpness = 16, power = F.vec3(0.14, 0.14, 0.14) },
}
local DIFFUSE_BLUR = 0.47 -- the inverse sharpness of the Gaussian that is most like a cosine lobe

---@param direction any
---@param blur any an inverse sharpness
---@return any rgb
local function studio(direction, blur)
  local horizon = sl.sqrt(2 * blur + 0.01)
  local light = sl.mix(FLOOR, CEILING, sl.smoothstep(-horizon, horizon, direction.y))
  for _, lamp in ipairs(LAMPS) do
    local sharpness = 1 / (blur + 1 / lamp.sharpness)
    light = light + 2 * sharpness * sl.exp(sharpness * (sl.dot(direction, lamp.axis) - 1)) * lamp.power
  end
  return light
end

---The mean radiance over the half of the sky around a normal, weighted by the cosine.
---@param u table<string, any>
---@param normal any
---@return any rgb
local function irradiance(u, normal)
  local given = atlas.sample(u.environment, atlas.IRRADIANCE, atlas.uv_of(normal))
  return sl.select(sl.is_given(u.environment), given, studio(normal, DIFFUSE_BLUR) * u.ambient)
end

---@param u table<string, any>
---@param direction any
---@param roughness any
---@return any rgb
local function radiance(u, direction, roughness)
  local uv, level = atlas.uv_of(direction), roughness * atlas.LAST_LEVEL
  local sharper = sl.min(sl.floor(level), atlas.LAST_LEVEL - 1)
  local given = sl.mix(
    atlas.sample(u.environment, atlas.level(sharper), uv),
    atlas.sample(u.environment, atlas.level(sharper + 1), uv),
    level - sharper
  )
  local blur = sl.min(2 * roughness ^ 4, DIFFUSE_BLUR)
  return sl.select(sl.is_given(u.environment), given, studio(direction, blur) * u.ambient)
end

---What a surface sends to the eye of the light from all around.
---@param surface frustum.pbr.surface
---@param u table<string, any>
---@return any rgb
function illumination.all_around(surface, u)
  local mirrored, scattered = brdf.all_around(surface)
  -- A rough lobe leans from the mirror direction towards the normal.
  local mirror = sl.reflect(-surface.view, surface.normal)
  local middle = sl.normalize(sl.mix(mirror, surface.normal, surface.roughness ^ 4))
  return mirrored * radiance(u, middle, surface.roughness) + scattered * irradiance(u, surface.normal)
end

---What it sends of the uniform `lights`, whose layout is in lights.lua. The falloff is KHR_lights_punctual's.
---@param surface frustum.pbr.surface
---@param u table<string, any>
---@param position any
---@return any rgb
function illumination.punctual(surface, u, position)
  local total = sl.loop(illumination.MAX_LIGHTS, { sl.vec3(0) }, function(row, sum)
    local function texel(column)
      return sl.sample_lod(u.lights, sl.vec2((column + 0.5) / 4, (row + 0.5) / illumination.MAX_LIGHTS), 0).rgb
    end
    local scale, offset, inverse_range = texel(0):unpack()
    local is_distant, axis = sl.lt(inverse_range, 0), texel(2)
    local way = sl.select(is_distant, -axis, texel(1) - position)
    local square = sl.max(sl.dot(way, way), 1e-20)
    way = way / sl.sqrt(square)
    local falloff = sl.select(is_distant, 1, sl.saturate(1 - (square * inverse_range ^ 2) ^ 2) / square)
    local cone = sl.saturate(offset - scale * sl.dot(axis, way))
    local is_past_the_end = sl.both(sl.eq(scale, 0), sl.eq(offset, 0))
    local strength = falloff * cone * cone
    local lit = sum + brdf.direct(surface, way) * texel(3) * strength
    return { sl.select(sl.gt(strength, 0), lit, sum) }, is_past_the_end -- skips what the light does not reach
  end)
  return sl.select(sl.is_given(u.lights), total, 0)
end

return illumination
