-- The textures of a glTF file. Color and data are told apart by where a material uses them.
local F = require "frustum"
local codec = require "frustum.codec"
local schema = require "frustum.formats.gltf.schema"

local texture = {}

local WRAPS = { [33071] = "clamp", [33648] = "mirror" }
local MAGNIFIERS = { [9728] = "nearest", [9729] = "linear" }
local WITHOUT_MIPMAPS = { [9728] = "nearest", [9729] = "bilinear" }

---@param gltf frustum.formats.Gltf
---@param view integer
---@param format "srgb8"|"rgba8"
---@param name string
---@return frustum.formats.Picture
local function request_view(gltf, view, format, name)
  return gltf.source:request_picture(name, format, gltf:view_string(view))
end

-- `gltf:name` would name every node and mesh as well, though the file has no fault.
local function name_images(_, images)
  return schema.names { images = images }
end

---@param gltf frustum.formats.Gltf
---@param image table
---@param format "srgb8"|"rgba8"
---@return frustum.formats.Picture
local function request_image(gltf, image, format)
  local name = gltf:once("image names", gltf.json.images, name_images)[image]
  local source, view = gltf.source, ((image.extensions or {}).KHR_binary_glTF or image).bufferView
  if view then
    return gltf:once(format .. " view", view, request_view, format, name)
  elseif not image.uri then
    return source:request_picture(name, format, nil, "it has no uri")
  end
  local bytes, problem = gltf.inline_data(image.uri)
  if bytes or problem then
    return source:request_picture(name, format, bytes, problem)
  end
  return source:request_picture_file(gltf:file_name(image.uri), format)
end

---Asks for a texture's picture, which is decoded with all the others when the first is needed.
---@param gltf frustum.formats.Gltf
---@param item table
---@param format "srgb8"|"rgba8"
---@return frustum.formats.Picture?
function texture.request(gltf, item, format)
  local webp = ((item.extensions or {}).EXT_texture_webp or {}).source
  local image = codec.has_library("libwebp") and webp or item.source or webp
  if not image then
    gltf:warn(item, "it was left out, as it has no PNG, JPEG or WebP source")
  end
  return image and gltf:once(format, image, request_image, format)
end

---@param _ frustum.formats.Gltf
---@param image any
---@param options table
---@return frustum.texture
local function new_texture(_, image, options)
  return F.texture(image, options)
end

---@param gltf frustum.formats.Gltf
---@param item table
---@param format "srgb8"|"rgba8"
---@param opaque boolean
---@return frustum.texture?
function texture.load(gltf, item, format, opaque)
  local picture = texture.request(gltf, item, format)
  local image, sampler = picture and gltf.source:image_of(picture), item.sampler or {}
  local options = {
    filter = WITHOUT_MIPMAPS[sampler.minFilter] or "anisotropic",
    mag_filter = MAGNIFIERS[sampler.magFilter] or "linear",
    wrap = { WRAPS[sampler.wrapS] or "repeat", WRAPS[sampler.wrapT] or "repeat" },
    opaque = opaque,
  }
  local key = options.filter .. options.mag_filter .. table.concat(options.wrap) .. tostring(opaque)
  return image and gltf:once(key, image, new_texture, options)
end

---The uv set that a material's use of a texture reads, and its KHR_texture_transform.
---@param use table
---@return integer set
---@return frustum.mat4? transform
function texture.placement(use)
  local transform = use.extensions and use.extensions.KHR_texture_transform
  if not transform then
    return use.texCoord or 0
  end
  local offset, scale = transform.offset or { 0, 0 }, transform.scale or { 1, 1 }
  local turn = F.rotation({ 0, 0, 1 }, -(transform.rotation or 0))
  return transform.texCoord or use.texCoord or 0,
    F.translation { offset[1], offset[2], 0 } * turn * F.scaling { scale[1], scale[2], 1 }
end

return texture
