-- Maps glTF's materials onto F.shaders.pbr and F.shaders.unlit.
local F = require "frustum"
local check_use = require("frustum.formats.gltf.extensions").check_use
local texture = require "frustum.formats.gltf.texture"

local material = {}

local NONE, WHITE = {}, { 1, 1, 1 }

---@class frustum.formats.GltfMaterial: frustum.formats.Material
---@field uv_set integer What becomes the mesh's uvs.
---@field second_uv_set? integer What becomes its attribute uv2.
---@field is_mapped? boolean Whether it has any texture.

---@class frustum.formats.MapUse
---@field uniform string
---@field use table
---@field format "srgb8"|"rgba8"
---@field opaque boolean

---glTF 1 leaves materials to shaders, which by custom call their color "diffuse".
---@param gltf frustum.formats.Gltf
---@param item table
---@return table
local function upgrade(gltf, item)
  if gltf.version ~= 1 then
    return item
  end
  local diffuse = (((item.extensions or NONE).KHR_materials_common or item).values or NONE).diffuse or NONE
  local pbr = {
    baseColorFactor = diffuse[3] and { diffuse[1], diffuse[2], diffuse[3], diffuse[4] or 1 },
    baseColorTexture = diffuse.source and { index = diffuse },
    metallicFactor = 0,
  }
  return { pbrMetallicRoughness = pbr, doubleSided = true, stands_for = item }
end

---@param item table
---@return number[]? emissive Unless it is black.
local function emission_of(item)
  local factor = item.emissiveFactor
  local strength = ((item.extensions or NONE).KHR_materials_emissive_strength or NONE).emissiveStrength or 1
  if factor and factor[1] + factor[2] + factor[3] > 0 then
    return { factor[1] * strength, factor[2] * strength, factor[3] * strength }
  end
end

---The textures that count, the base color's first.
---@param item table
---@return frustum.formats.MapUse[]
local function list_maps(item)
  local extensions, pbr, maps = item.extensions or NONE, item.pbrMetallicRoughness or NONE, {}
  local glossy = extensions.KHR_materials_pbrSpecularGlossiness
  ---@param uniform string
  ---@param use? table|false
  ---@param format "srgb8"|"rgba8"
  ---@param has_alpha? boolean
  local function add(uniform, use, format, has_alpha)
    maps[#maps + 1] = use and { uniform = uniform, use = use, format = format, opaque = not has_alpha } or nil
  end
  local has_alpha = (item.alphaMode or "OPAQUE") ~= "OPAQUE"
  add("map", (glossy or NONE).diffuseTexture or not glossy and pbr.baseColorTexture, "srgb8", has_alpha)
  if extensions.KHR_materials_unlit then
    return maps
  end
  add("emissive_map", emission_of(item) and item.emissiveTexture, "srgb8")
  add("normal_map", item.normalTexture, "rgba8")
  if glossy then
    add("reflectance_map", glossy.specularGlossinessTexture, "srgb8", true)
  else
    add("metallic_roughness_map", pbr.metallicRoughnessTexture, "rgba8")
    local specular = extensions.KHR_materials_specular or NONE
    add("reflectance_map", specular.specularColorTexture, "srgb8")
    add("specular_strength_map", specular.specularTexture, "rgba8", true)
  end
  add("occlusion_map", item.occlusionTexture, "rgba8")
  add("transmission_map", (extensions.KHR_materials_transmission or NONE).transmissionTexture, "rgba8")
  return maps
end

---Asks for the material's pictures, so that they are decoded together with those of the others.
---@param gltf frustum.formats.Gltf
---@param item table
function material.request_pictures(gltf, item)
  for _, map in ipairs(list_maps(upgrade(gltf, item))) do
    texture.request(gltf, map.use.index, map.format)
  end
end

---The first map's placement goes into the mesh's uvs, where every shader finds it. The others are relative to it.
---@param gltf frustum.formats.Gltf
---@param item table
---@param made frustum.formats.GltfMaterial
local function add_maps(gltf, item, made)
  local undo
  for i, map in ipairs(list_maps(item)) do
    local set, transform = texture.placement(map.use)
    if i == 1 then
      made.uv_set, made.uv_transform, made.is_mapped = set, transform, true
      undo = (transform or F.mat4()):inverse()
    end
    local uniforms, name = made.uniforms, map.uniform
    local is_placed = true
    if set == made.uv_set and transform == made.uv_transform then
      transform = nil
    elseif set == made.uv_set and undo then
      transform = (transform or F.mat4()) * undo
    elseif set == (made.second_uv_set or set) then
      made.second_uv_set, uniforms[name .. "_uv"] = set, 2
    else
      is_placed = false
      gltf:warn(item, ("its %s was left out, as it reads a third set of uvs"):format(name))
    end
    if is_placed then
      uniforms[name] = texture.load(gltf, map.use.index, map.format, map.opaque)
      uniforms[name .. "_transform"] = transform
    end
  end
end

---What a non-metal reflects when seen head on.
---@param extensions table
---@return number[]?
local function reflectance_of(extensions)
  local specular, ior = extensions.KHR_materials_specular, extensions.KHR_materials_ior
  if not specular and not ior then
    return nil
  end
  ior, specular = math.max((ior or NONE).ior or 1.5, 0), specular or NONE
  local reflectance = {}
  for k, tint in ipairs(specular.specularColorFactor or WHITE) do
    reflectance[k] = math.min(((ior - 1) / (ior + 1)) ^ 2 * tint, 1)
  end
  return reflectance
end

---@param value number
---@return number
local function fraction(value)
  return F.clamp(value, 0, 1)
end

---@param item table
---@return table<string, any>
local function lighting_of(item)
  local extensions, pbr = item.extensions or NONE, item.pbrMetallicRoughness or NONE
  local glossy = extensions.KHR_materials_pbrSpecularGlossiness
  local roughness = fraction(glossy and 1 - (glossy.glossinessFactor or 1) or pbr.roughnessFactor or 1)
  local transmission = (extensions.KHR_materials_transmission or NONE).transmissionFactor or 0
  local strength = (extensions.KHR_materials_specular or NONE).specularFactor
  local gloss = 1 - math.max(0.1, roughness)
  local highlight = 0.5 * gloss * gloss
  return {
    metallic = glossy and 0 or fraction(pbr.metallicFactor or 1),
    roughness = roughness,
    reflectance = glossy and (glossy.specularFactor or { 1, 1, 1 }) or reflectance_of(extensions),
    specular_strength = strength and fraction(strength),
    transmission = transmission > 0 and fraction(transmission) or nil,
    normal_scale = (item.normalTexture or NONE).scale,
    occlusion_strength = (item.occlusionTexture or NONE).strength,
    -- For a program that draws the model with phong.
    specular = { highlight, highlight, highlight },
    shininess = math.max(1, math.min(2 / (1 - gloss) ^ 4 - 2, 512)),
  }
end

---@param gltf frustum.formats.Gltf
---@param item table
---@return frustum.formats.GltfMaterial
local function read(gltf, item)
  item = upgrade(gltf, item)
  local extensions, mode = item.extensions or NONE, item.alphaMode or "OPAQUE"
  local glossy = extensions.KHR_materials_pbrSpecularGlossiness
  local color = (glossy or NONE).diffuseFactor
    or not glossy and (item.pbrMetallicRoughness or NONE).baseColorFactor
  for name in pairs(extensions) do
    check_use(gltf.source, gltf.required, name)
  end
  local is_unlit = extensions.KHR_materials_unlit ~= nil
  local uniforms = is_unlit and {} or lighting_of(item)
  uniforms.color, uniforms.opaque = color or { 1, 1, 1, 1 }, mode == "OPAQUE" or nil
  uniforms.cutoff = mode == "MASK" and (item.alphaCutoff or 0.5) or nil
  local made = {
    shader = is_unlit and "unlit" or "pbr",
    uniforms = uniforms,
    blend = mode == "BLEND" or uniforms.transmission ~= nil,
    cull = not item.doubleSided and "back" or nil,
    uv_set = 0,
  }
  if gltf.json.textures then
    add_maps(gltf, item, made)
  end
  -- Without its map, the factor would light up the whole surface. So would `emissive` in another shader.
  if not is_unlit and (uniforms.emissive_map or not item.emissiveTexture) then
    uniforms[uniforms.emissive_map and "map_emissive" or "emissive"] = emission_of(item)
  end
  return made
end

---For a primitive that names none.
---@param opaque? boolean
---@return frustum.formats.GltfMaterial
local function default_with(opaque)
  local uniforms = { metallic = 1, roughness = 1, opaque = opaque }
  return { shader = "pbr", uniforms = uniforms, is_used = true, cull = "back", uv_set = 0 }
end
local DEFAULT, DEFAULT_OVER_COLORS = default_with(nil), default_with(true)

---@param gltf frustum.formats.Gltf
---@param primitive table
---@return frustum.formats.GltfMaterial
function material.of(gltf, primitive)
  if primitive.material then
    return gltf:once("material", primitive.material, read)
  end
  return primitive.attributes.COLOR_0 and DEFAULT_OVER_COLORS or DEFAULT
end

return material
