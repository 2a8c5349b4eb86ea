-- How a surface scatters light, after appendix B of the glTF 2.0 specification.
local sl = require "frustum.shader.library"

local brdf = {}

local LEAST_ALPHA = 0.002 -- a perfect mirror would show a point of light in no pixel at all

---Each field is a symbol.
---@class frustum.pbr.surface
---@field color any
---@field metallic any
---@field roughness any
---@field reflectance any of the part that is not metal, seen head on
---@field strength any scales all that this part reflects, as in KHR_materials_specular
---@field transmission any
---@field normal any of unit length
---@field view any the unit vector towards the eye
---@field facing? any the cosine between those two
---@field head_on? any the reflectance of metal and the rest together
---@field grazing? any the same, seen edge on

---Completes a surface.
---@param surface frustum.pbr.surface
---@return frustum.pbr.surface
function brdf.surface(surface)
  surface.facing = sl.clamp(sl.abs(sl.dot(surface.normal, surface.view)), 1e-4, 1)
  surface.reflectance = surface.reflectance * surface.strength
  surface.head_on = sl.mix(surface.reflectance, surface.color, surface.metallic)
  surface.grazing = sl.mix(surface.strength, 1, surface.metallic)
  return surface
end

local function schlick(head_on, grazing, cosine)
  local rest = 1 - cosine
  local square = rest * rest
  return head_on + (grazing - head_on) * (square * square * rest)
end

-- The light that enters the part that is not metal, given the share that its surface reflects.
local function entering(surface, reflected)
  return surface.color * ((1 - surface.metallic) * (1 - sl.max(reflected.r, reflected.g, reflected.b)))
end

---The radiance towards the eye for each unit of illuminance from a direction.
---@param surface frustum.pbr.surface
---@param light any the unit vector towards the light
---@return any rgb
function brdf.direct(surface, light)
  local halfway, alpha = sl.normalize(light + surface.view), sl.max(surface.roughness ^ 2, LEAST_ALPHA)
  local square, facing, lit = alpha * alpha, surface.facing, sl.max(sl.dot(surface.normal, light), 0)
  -- GGX. The sine comes from a cross product, as 1 - cos² has no digits left in a sharp highlight.
  local sine, cosine = sl.cross(surface.normal, halfway), sl.dot(surface.normal, halfway)
  local spread = sl.max(sl.dot(sine, sine) + square * cosine * cosine, LEAST_ALPHA ^ 2)
  local masking = lit * sl.sqrt(square + (1 - square) * facing * facing)
    + facing * sl.sqrt(square + (1 - square) * lit * lit)
  local specular = square / (2 * spread * spread * masking)
  local incidence = sl.saturate(sl.dot(surface.view, halfway))
  local diffuse = entering(surface, schlick(surface.reflectance, surface.strength, incidence))
  local fresnel = schlick(surface.head_on, surface.grazing, incidence)
  return (diffuse * (1 - surface.transmission) + fresnel * specular) * (lit / math.pi)
end

---The shares of light from all around that reach the eye. Light that scatters more than once is added back, after
---Fdez-Agüera, "A multiple-scattering microfacet model for real-time image-based lighting", so white stays white.
---@param surface frustum.pbr.surface
---@return any mirrored of the light around the mirror direction
---@return any scattered of the light around the normal
function brdf.all_around(surface)
  -- Karis's fit to the integral of the specular lobe, in "Physically based shading on mobile".
  local fit = surface.roughness * sl.vec4(-1, -0.0275, -0.572, 0.022) + sl.vec4(1, 0.0425, 1.04, -0.04)
  local edge = 1.04 * (sl.min(fit.x * fit.x, sl.exp2(-9.28 * surface.facing)) * fit.x + fit.y)
  local whole = fit.z + fit.w
  local bias = sl.clamp(fit.w + edge, 0, whole)
  local function reflected(head_on, grazing)
    local once = head_on * (whole - bias) + grazing * bias
    local mean_lost = (head_on + (grazing - head_on) / 21) * (1 - whole)
    return once, once * mean_lost / (1 - mean_lost)
  end
  local once, again = reflected(surface.reflectance, surface.strength)
  local metal_once, metal_again = reflected(surface.color, 1)
  local diffuse = entering(surface, once + again) * (1 - surface.transmission)
  return sl.mix(once, metal_once, surface.metallic), sl.mix(again, metal_again, surface.metallic) + diffuse
end

---The share of the light from straight behind that passes through.
---@param surface frustum.pbr.surface
---@return any rgb
function brdf.transmitted(surface)
  local reflected = schlick(surface.reflectance, surface.strength, surface.facing)
  return entering(surface, reflected) * surface.transmission
end

return brdf
