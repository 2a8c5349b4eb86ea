-- Maps glTF's materials onto the built-in ones: the base color, its texture and the alpha mode carry over.
local F = require "frustum"
local accessor = require "frustum.formats.gltf.accessor"

local WRAPS = { [33071] = "clamp", [33648] = "mirror" }
local NEAREST, LINEAR = 9728, 9729

---@param gltf frustum.formats.Gltf
---@param view table
---@param name string
---@return frustum.image?
local function decode_view(gltf, view, name)
  local bytes, offset = gltf:view_bytes(view)
  accessor.spend(gltf, view, view.byteLength)
  return gltf.source:decode_image(name, bytes:sub(offset + 1, offset + view.byteLength))
end

---@param gltf frustum.formats.Gltf
---@param image table
---@return frustum.image?
local function load_image(gltf, image)
  local name, view = gltf.names[image], ((image.extensions or {}).KHR_binary_glTF or image).bufferView
  if view then
    return gltf:once("image in view", view, decode_view, name)
  elseif not image.uri then
    return gltf.source:decode_image(name, nil, "it has no uri")
  end
  local bytes, problem = gltf.inline_data(image.uri)
  if bytes or problem then
    return gltf.source:decode_image(name, bytes, problem)
  end
  return gltf.source:load_image(gltf:file_name(image.uri))
end

---@param _ frustum.formats.Gltf
---@param image any
---@param options table
---@return frustum.texture
local function new_texture(_, image, options)
  return F.texture(image, options)
end

---@param gltf frustum.formats.Gltf
---@param texture table
---@param opaque boolean
---@return frustum.texture?
local function load_texture(gltf, texture, opaque)
  if not texture.source then
    gltf.source:warn("a texture was left out: it has no PNG or JPEG source")
  end
  local image, sampler =
    texture.source and gltf:once("image", texture.source, load_image), texture.sampler or {}
  local has_mipmaps = sampler.minFilter ~= NEAREST and sampler.minFilter ~= LINEAR
  local filter = sampler.magFilter == NEAREST and "nearest" or has_mipmaps and "trilinear" or "bilinear"
  local wrap = { WRAPS[sampler.wrapS] or "repeat", WRAPS[sampler.wrapT] or "repeat" }
  local key = filter .. table.concat(wrap) .. tostring(opaque)
  return image and gltf:once(key, image, new_texture, { filter = filter, wrap = wrap, opaque = opaque })
    or nil
end

---@param transform table A KHR_texture_transform.
---@return number[]
local function uv_matrix(transform)
  local offset, scale, angle =
    transform.offset or { 0, 0 }, transform.scale or { 1, 1 }, transform.rotation or 0
  local cos, sin = math.cos(angle), math.sin(angle)
  return { cos * scale[1], sin * scale[2], offset[1], -sin * scale[1], cos * scale[2], offset[2] }
end

---glTF 1 leaves materials to shaders, which by custom call their color "diffuse".
---@param item table
---@return table
local function upgrade(item)
  local diffuse = (((item.extensions or {}).KHR_materials_common or item).values or {}).diffuse or {}
  local pbr = { baseColorFactor = diffuse[1] and diffuse, baseColorTexture = diffuse.index and diffuse }
  return { pbrMetallicRoughness = pbr, doubleSided = true }
end

---@param item table
---@param roughness number
---@return table<string, any>
local function lighting(item, roughness)
  local gloss = 1 - math.max(0.1, math.min(roughness, 1))
  local specular = 0.5 * gloss * gloss
  local values = {
    specular = { specular, specular, specular },
    shininess = math.max(1, math.min(2 / (1 - gloss) ^ 4 - 2, 512)),
  }
  -- With a texture that is not read, the factor would light up the whole surface.
  local emissive = not item.emissiveTexture and item.emissiveFactor
  local strength = ((item.extensions or {}).KHR_materials_emissive_strength or {}).emissiveStrength or 1
  values.emissive = emissive and { emissive[1] * strength, emissive[2] * strength, emissive[3] * strength }
    or nil
  return values
end

---@param gltf frustum.formats.Gltf
---@param item table
---@return frustum.formats.Material
return function(gltf, item)
  item = gltf.version == 1 and upgrade(item) or item
  local extensions, pbr = item.extensions or {}, item.pbrMetallicRoughness or {}
  local color, use, roughness = pbr.baseColorFactor, pbr.baseColorTexture, pbr.roughnessFactor or 1
  local glossy = extensions.KHR_materials_pbrSpecularGlossiness
  if glossy then
    color, use, roughness = glossy.diffuseFactor, glossy.diffuseTexture, 1 - (glossy.glossinessFactor or 1)
  end
  -- Scans and painted models are often black, with all their color in what they emit.
  local only_emits = item.emissiveTexture and color and color[1] + color[2] + color[3] == 0
  if only_emits then
    local emitted = item.emissiveFactor or { 0, 0, 0 }
    color, use = { emitted[1], emitted[2], emitted[3], color[4] }, item.emissiveTexture
  end
  local transform = use and (use.extensions or {}).KHR_texture_transform
  local mode = item.alphaMode or "OPAQUE"
  return {
    uniforms = {
      color = color or { 1, 1, 1, 1 },
      map = use and load_texture(gltf, use.index, mode == "OPAQUE"),
      opaque = mode == "OPAQUE" or nil,
      cutoff = mode == "MASK" and (item.alphaCutoff or 0.5) or nil,
    },
    lighting = lighting(item, roughness),
    unlit = only_emits or extensions.KHR_materials_unlit ~= nil,
    blend = mode == "BLEND",
    cull = not item.doubleSided and "back" or nil,
    uv_set = transform and transform.texCoord or use and use.texCoord,
    uv_transform = transform and uv_matrix(transform),
  }
end
