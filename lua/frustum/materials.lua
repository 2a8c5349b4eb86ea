-- F.shaders: the built-in materials. Each is an ordinary shader, compiled when it is first used.
local backend = require "frustum.shader.backend"
local lighting = require "frustum.lighting"
local shader = require "frustum.shader"
local shadowing = require "frustum.shadowing"
local sl = require "frustum.shader.library"

---@type table<string, frustum.shader_options>
local DEFINITIONS = {}

for _, model in ipairs({ "unlit", "lambert", "phong", "pbr" }) do
  local function define(fragment, others)
    local uniforms = lighting.uniforms(model, others)
    return {
      uniforms = model == "unlit" and uniforms or shadowing.declare(uniforms),
      attributes = model == "pbr" and lighting.pbr_attributes or nil,
      fragment = fragment,
    }
  end
  local function shade(v, u)
    local visibility = model ~= "unlit"
      and sl.select(sl.is_given(u.shadow_map), shadowing.visibility(v, u), 1)
    return lighting[model](v, u, visibility or nil)
  end
  DEFINITIONS[model] = define(shade)
  DEFINITIONS[model .. "_cutout"] = define(function(v, u)
    local uv = model == "pbr" and lighting.map_uv(v, u, "map") or v.uv
    sl.cutout(u.map, uv, v.color.a * u.color.a, sl.select(u.opaque, 0, u.cutoff))
    return shade(v, u).rgb
  end, { cutoff = 0.5 })
end

-- A program may give a loaded draw another shader and keep its uniforms, so no shader refuses those that
-- loaders add. It still refuses the commonest, which are more likely to be meant for it.
local COMMONEST = { color = true, map = true, light = true, light_color = true, ambient = true }
local tolerated = {}
for name in pairs(lighting.uniforms("pbr", { cutoff = 0.5 })) do
  tolerated[name] = not COMMONEST[name] or nil
end
backend.tolerate(tolerated)

DEFINITIONS.normals = {
  uniforms = lighting.uniforms("unlit"),
  fragment = function(v, u)
    return sl.vec4(sl.normalize(v.normal) * 0.5 + 0.5, 1) * lighting.unlit(v, u)
  end,
}

---Ready-made shaders. All take the uniforms `color`, `map` and `opaque`.
---@class frustum.materials
---@field unlit frustum.shader `color` times the vertex color times the texture `map`
---@field lambert frustum.shader that color in diffuse light: `light`, `light_color`, `ambient`, `emissive`
---@field phong frustum.shader the same with a highlight: `specular`, `shininess`
---@field pbr frustum.shader glTF's metallic-roughness material: `metallic`, `roughness`, maps, `environment`, `lights`
---@field normals frustum.shader the world-space normal as a color
---@field unlit_cutout frustum.shader `unlit`, dropped where alpha is below `cutoff` and opaque elsewhere
---@field lambert_cutout frustum.shader the same for `lambert`
---@field phong_cutout frustum.shader the same for `phong`
---@field pbr_cutout frustum.shader the same for `pbr`
local shaders = {}

return setmetatable(shaders, {
  __index = function(materials, name)
    materials[name] = DEFINITIONS[name] and shader(DEFINITIONS[name])
    return rawget(materials, name)
  end,
  __pairs = function(materials)
    local all = {}
    for name in pairs(DEFINITIONS) do
      all[name] = materials[name]
    end
    return next, all
  end,
})
