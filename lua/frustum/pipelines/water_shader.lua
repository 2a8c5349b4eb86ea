-- The surface of F.water: ripples bend the rays into a reflected and a refracted picture, and Fresnel's law
-- mixes the two.
local F = require "frustum"
local sl = F.sl

local REFRACTIVE_INDEX = 1.333
local WAVE_COUNT, LONG_WAVES = 8, 3
local STEP = 1.33 -- from each wave's frequency to the next
local GOLDEN_ANGLE = 2.39996
local FARTHEST = 12 -- in wavelengths: things beyond this ripple no more than those at it

---Within 0.06 of the sine of an angle in turns, from two parabolas. Ripples need no better, at half the cost.
local function rough_sine(turns)
  local part = turns - sl.floor(turns + 0.5)
  return part * (8 - 16 * sl.abs(part))
end

---The slope of a sum of waves, each shorter than the last and in another direction.
---@param anchor frustum.symbol a place near the eye, in wavelengths. Its phases are found once, in doubles
---@param place frustum.symbol from the anchor
---@param time frustum.symbol
---@return frustum.symbol
local function ripple_slope(anchor, place, time)
  local footprint = sl.length(sl.fwidth(place))
  local function strength(i) -- a wave fades before it would alias
    return sl.saturate(1.25 - footprint * (2.5 * STEP ^ i))
  end
  local function waves(first, last, at)
    local slope = sl.vec2(0)
    for i = first, last do
      local heading = F.vec2(math.cos(1 + i * GOLDEN_ANGLE), math.sin(1 + i * GOLDEN_ANGLE))
      local wave = heading * STEP ^ i
      local start = (sl.dot(anchor, wave) + (time * math.sqrt(STEP ^ i) * 2 + i * i) / (2 * math.pi)) % 1
      slope = slope + heading * 0.9 ^ i * (rough_sine(start + at.x * wave.x + at.y * wave.y) * strength(i))
    end
    return sl.select(sl.gt(strength(first), 0), slope, 0)
  end
  -- The long waves push the short ones about, which hides the pattern.
  local slope = waves(0, LONG_WAVES - 1, place)
  slope = slope + waves(LONG_WAVES, WAVE_COUNT - 1, place + slope * 0.13)
  return slope * 0.5
end

---What a ray from the surface meets, in a picture that was taken along the unbent rays. The farther a thing is
---from the surface, the more it moves; so it stays joined to its reflection at the waterline.
---@param guesses integer at its distance; a second keeps a near thing from being smeared over a far one
local function follow(v, u, ray, camera, picture, depths, guesses)
  local uv, distance = (v.pixel - u.area.xy) * (1 / u.area.zw) + u.nudge, FARTHEST * u.wavelength
  for _ = 1, guesses do
    local depth = sl.sample_lod(depths, uv, 0).r
    local found = sl.distance(sl.unproject(camera, uv, depth), v.position)
    distance = sl.select(sl.lt(depth, 1), sl.select(sl.lt(found, distance), found, distance), distance)
    uv = sl.clamp(sl.project(camera, v.position + ray * distance) + u.nudge, u.uv_range.xy, u.uv_range.zw)
  end
  return sl.sample_lod(picture, uv, 0)
end

---Schlick's approximation, from the angle on the air's side. Under water, a flat enough ray is all reflected.
local function fresnel(cosine, u)
  local in_air = sl.sqrt(sl.max(1 - (1 - cosine * cosine) * REFRACTIVE_INDEX ^ 2, 0))
  return sl.mix(u.reflectance, 1, (1 - sl.select(sl.gt(u.side, 0), cosine, in_air)) ^ 5)
end

return F.shader {
  uniforms = {
    reflection = "texture",
    reflection_depth = "texture",
    reflection_camera = "projection",
    refraction = "texture",
    refraction_depth = "texture",
    refraction_camera = "projection",
    area = "vec4",
    nudge = "vec2",
    uv_range = "vec4",
    frame = "mat4",
    side = "number", -- 1 from above, -1 from below
    up = "vec3", -- the normal on that side
    anchor = "vec3",
    inverse = "mat4",
    wavelength = "number",
    ripple = "number",
    reflectance = "number",
    glitter = "number",
    time = 0,
    light = { 0, 1, 0 },
    light_color = { 1, 1, 1 },
  },
  fragment = function(v, u)
    local per_length = 1 / u.wavelength
    local anchor = u.inverse:transform_point(u.anchor).xz * per_length
    local place = u.inverse:transform_direction(v.position - u.anchor).xz * per_length
    local slope = ripple_slope(anchor, place, u.time) * u.ripple
    local flat, tilt = u.up, u.frame:transform_direction(sl.vec3(slope.x, 0, slope.y)) * u.side
    local normal, ray = sl.normalize(flat - tilt), sl.normalize(v.position - v.eye)
    local bounced = sl.reflect(ray, normal)
    bounced = bounced - flat * (2 * sl.min(sl.dot(bounced, flat), 0)) -- the next wave sends it up again

    local reflected = follow(v, u, bounced, u.reflection_camera, u.reflection, u.reflection_depth, 2)
    local refracted =
      follow(v, u, ray + tilt * 0.25, u.refraction_camera, u.refraction, u.refraction_depth, 1)
    local share = fresnel(sl.saturate(-sl.dot(ray, normal)), u)
    local alpha = sl.mix(refracted.a, reflected.a, share)
    local color = sl.mix(refracted.rgb, reflected.rgb, share * reflected.a / sl.max(alpha, 1e-6))
    local glint = sl.pow(sl.saturate(sl.dot(bounced, sl.normalize(u.light))), 800)
    glint = sl.select(sl.gt(u.glitter * u.side, 0), glint, 0)
    return sl.vec4(color + u.light_color * (glint * u.glitter), alpha)
  end,
}
