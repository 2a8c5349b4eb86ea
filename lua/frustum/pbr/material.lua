-- The fragment function of F.shaders.pbr, glTF's metallic-roughness material.
local brdf = require "frustum.pbr.brdf"
local illumination = require "frustum.pbr.illumination"
local lighting = require "frustum.lighting"
local sl = require "frustum.shader.library"

---@param v table<string, any>
---@param u table<string, any>
---@param map string
---@return any rgba
---@return any uv
local function sample(v, u, map)
  local uv = lighting.map_uv(v, u, map)
  return sl.sample(u[map], uv), uv
end

---The mesh's own tangent, or else the way that u grows across the triangle. Its w turns the cross product of
---the normal and the tangent towards the top of the map.
---@param v table<string, any>
---@param uv any
---@param normal any
---@return any vec4
local function find_tangent(v, uv, normal)
  local right, down = sl.dx(uv), sl.dy(uv)
  local turn = sl.sign(right.x * down.y - down.x * right.y)
  right, down = right * turn, down * turn
  local along_u = sl.dx(v.position) * down.y - sl.dy(v.position) * right.y
  local along_v = sl.dy(v.position) * right.x - sl.dx(v.position) * down.x
  local side = sl.select(sl.gt(sl.dot(sl.cross(normal, sl.normalize(along_u)), along_v), 0), -1, 1)
  return sl.select(sl.eq(v.tangent.w, 0), sl.vec4(along_u, side), v.tangent)
end

---@param v table<string, any>
---@param u table<string, any>
---@return any normal of unit length, on the side that is seen
local function find_normal(v, u)
  local normal = sl.normalize(v.normal)
  local texel, uv = sample(v, u, "normal_map")
  local bend = (texel.xyz * 2 - 1) * sl.vec3(u.normal_scale, u.normal_scale, 1)
  local frame = find_tangent(v, uv, normal)
  local tangent = sl.normalize(frame.xyz - normal * sl.dot(normal, frame.xyz))
  local bent =
    sl.normalize(tangent * bend.x + sl.cross(normal, tangent) * (frame.w * bend.y) + normal * bend.z)
  return sl.select(sl.is_given(u.normal_map), bent, normal) * v.normal_sign
end

---@param v table<string, any>
---@param u table<string, any>
---@return frustum.pbr.surface
---@return any alpha
local function find_surface(v, u)
  local base = sample(v, u, "map") * v.color * u.color
  local packed, glossy = sample(v, u, "metallic_roughness_map"), sample(v, u, "reflectance_map")
  local roughness = sl.mix(1, u.roughness * packed.g, glossy.a)
  return brdf.surface {
    color = base.rgb,
    metallic = sl.saturate(u.metallic * packed.b),
    roughness = sl.saturate(roughness),
    reflectance = u.reflectance * glossy.rgb,
    strength = u.specular_strength * sample(v, u, "specular_strength_map").a,
    transmission = u.transmission * sample(v, u, "transmission_map").r,
    normal = find_normal(v, u),
    view = sl.normalize(v.eye - v.position),
  },
    sl.max(base.a, u.opaque)
end

---@param v frustum.fragment_inputs
---@param u table<string, frustum.symbol>
---@param visibility? frustum.operand the share of `light` that arrives
---@return frustum.symbol rgba
return function(v, u, visibility)
  local surface, alpha = find_surface(v, u)
  local occlusion = sl.mix(1, sample(v, u, "occlusion_map").r, u.occlusion_strength)
  local light = brdf.direct(surface, sl.normalize(u.light)) * (u.light_color * math.pi) * (visibility or 1)
    + illumination.punctual(surface, u, v.position)
    + illumination.all_around(surface, u) * occlusion
    + (u.emissive + u.map_emissive) * sample(v, u, "emissive_map").rgb
  sl.transmit(sl.select(sl.gt(u.transmission, 0), brdf.transmitted(surface), 0))
  return sl.vec4(light, alpha)
end
