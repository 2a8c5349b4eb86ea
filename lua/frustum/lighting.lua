-- The parts that the built-in materials are made of, for shaders that extend them.
local core = require "frustum.core"
local sl = require "frustum.shader.library"

local lighting = {}

local PBR_MAPS = {
  "map",
  "metallic_roughness_map",
  "reflectance_map",
  "specular_strength_map",
  "transmission_map",
  "normal_map",
  "occlusion_map",
  "emissive_map",
}

---The named attributes that `lighting.pbr` reads, with their defaults. A tangent whose w is 0 is absent.
---@type table<string, number[]>
lighting.pbr_attributes = { tangent = { 0, 0, 0, 0 }, uv2 = { 0, 0 } }

---@param uniforms table<string, any>
local function add_pbr_uniforms(uniforms)
  uniforms.metallic, uniforms.roughness, uniforms.transmission = 0, 0.5, 0
  uniforms.reflectance, uniforms.map_emissive = { 0.04, 0.04, 0.04 }, { 0, 0, 0 }
  uniforms.normal_scale, uniforms.occlusion_strength, uniforms.specular_strength = 1, 1, 1
  uniforms.light_color, uniforms.ambient = { 0.5, 0.5, 0.5 }, { 0.55, 0.55, 0.55 }
  uniforms.environment, uniforms.lights = "texture?", "texture?"
  for _, map in ipairs(PBR_MAPS) do
    uniforms[map], uniforms[map .. "_uv"], uniforms[map .. "_transform"] = "texture?", 1, core.mat4()
  end
end

---The uniforms of a model, with their defaults, and any others.
---@param model "unlit"|"lambert"|"phong"|"pbr"
---@param others? table<string, any>
---@return table<string, any>
function lighting.uniforms(model, others)
  local uniforms = { color = { 1, 1, 1, 1 }, map = "texture?", opaque = false }
  if model ~= "unlit" then
    uniforms.light = { 0.4, 0.75, 0.55 }
    uniforms.light_color = { 0.8, 0.8, 0.8 }
    uniforms.ambient = { 0.2, 0.2, 0.2 }
    uniforms.emissive = { 0, 0, 0 }
  end
  if model == "phong" or model == "pbr" then
    uniforms.specular = { 0.25, 0.25, 0.25 }
    uniforms.shininess = 32
  end
  if model == "pbr" then
    add_pbr_uniforms(uniforms)
  end
  for name, default in pairs(others or {}) do
    uniforms[name] = default
  end
  return uniforms
end

---The unit normal on the side that is seen.
---@param v frustum.fragment_inputs
---@return frustum.symbol
function lighting.normal(v)
  return sl.normalize(v.normal) * v.normal_sign
end

---The uniform `color` times the vertex color times the texture `map`.
---@param v frustum.fragment_inputs
---@param u table<string, frustum.symbol>
---@return frustum.symbol rgba
function lighting.unlit(v, u)
  local surface = sl.sample(u.map, v.uv) * v.color * u.color
  return sl.vec4(surface.rgb, sl.max(surface.a, u.opaque))
end

-- The ambient light is a little stronger from the light's side, so that shapes still show in the shade.
local function diffuse(v, u, visibility)
  local facing = sl.dot(lighting.normal(v), sl.normalize(u.light))
  local direct = sl.max(facing, 0) * (visibility or 1)
  local surface = lighting.unlit(v, u)
  local light = u.ambient * (0.7 + 0.3 * facing) + u.light_color * direct
  return surface.rgb * light + u.emissive, surface.a, direct
end

---Diffuse light.
---@param v frustum.fragment_inputs
---@param u table<string, frustum.symbol>
---@param visibility? frustum.operand the share of the direct light that arrives
---@return frustum.symbol rgba
function lighting.lambert(v, u, visibility)
  local rgb, alpha = diffuse(v, u, visibility)
  return sl.vec4(rgb, alpha)
end

---Diffuse light and a Blinn-Phong highlight, which fades out towards the shade.
---@param v frustum.fragment_inputs
---@param u table<string, frustum.symbol>
---@param visibility? frustum.operand the share of the direct light that arrives
---@return frustum.symbol rgba
function lighting.phong(v, u, visibility)
  local rgb, alpha, direct = diffuse(v, u, visibility)
  local halfway = sl.normalize(sl.normalize(v.eye - v.position) + sl.normalize(u.light))
  local highlight = sl.pow(sl.max(sl.dot(lighting.normal(v), halfway), 0), u.shininess) * direct
  return sl.vec4(rgb + u.specular * u.light_color * highlight, alpha)
end

---Where one of pbr's maps is read, given its uv set and its transform.
---@param v table<string, any>
---@param u table<string, any>
---@param map string
---@return frustum.symbol vec2
function lighting.map_uv(v, u, map)
  local chosen = sl.select(sl.eq(u[map .. "_uv"], 2), v.uv2, v.uv)
  return (u[map .. "_transform"] * sl.vec4(chosen, 0, 1)).xy
end

---glTF's metallic-roughness model. The shader must declare `lighting.pbr_attributes`.
---@param v frustum.fragment_inputs
---@param u table<string, frustum.symbol>
---@param visibility? frustum.operand the share of `light` that arrives
---@return frustum.symbol rgba
function lighting.pbr(v, u, visibility)
  return require "frustum.pbr.material"(v, u, visibility)
end

return lighting
