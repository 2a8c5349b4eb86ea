-- Small glTF documents that use skins, morphs, animations and compression.
local codec = require "frustum.codec"
local new_document = require "spec.support.gltf"

local samples = {}

local unpack = table.unpack or unpack
local SHAPES = { translation = "VEC3", rotation = "VEC4", scale = "VEC3", weights = "SCALAR" }

-- Adds a channel to the last animation.
function samples.animate(document, node, path, interpolation, times, values)
  document.json.animations = document.json.animations or { {} }
  local animation = document.json.animations[#document.json.animations]
  animation.channels, animation.samplers = animation.channels or {}, animation.samplers or {}
  table.insert(animation.channels, { sampler = #animation.samplers, target = { node = node, path = path } })
  table.insert(animation.samplers, {
    input = document:numbers("f32", "SCALAR", unpack(times)),
    output = document:numbers("f32", SHAPES[path], unpack(values)),
    interpolation = interpolation,
  })
end

-- The triangle, with its first two corners on a root joint and its last on a child at (0, 1, 0), which the
-- animation "bend" turns by a right angle about z in 2 seconds. A morph target moves that corner up by 1.
function samples.rigged()
  local document = new_document()
  local json, attributes, half = document.json, document.primitive.attributes, math.sqrt(0.5)
  json.nodes = { { mesh = 0, skin = 0 }, { children = { 2 } }, { translation = { 0, 1, 0 } } }
  json.scenes[1].nodes = { 0, 1 }
  local binds =
    { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1 }
  json.skins = { { joints = { 1, 2 }, inverseBindMatrices = document:numbers("f32", "MAT4", unpack(binds)) } }
  attributes.JOINTS_0 = document:numbers("u8", "VEC4", 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0)
  attributes.WEIGHTS_0 = document:numbers("f32", "VEC4", 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)
  attributes.NORMAL = document:numbers("f32", "VEC3", 1, 0, 0, 1, 0, 0, 1, 0, 0)
  document.primitive.targets = { { POSITION = document:numbers("f32", "VEC3", 0, 0, 0, 0, 0, 0, 0, 1, 0) } }
  json.animations = { { name = "bend" } }
  samples.animate(document, 2, "rotation", "LINEAR", { 0, 2 }, { 0, 0, 0, 1, 0, 0, half, half })
  samples.animate(document, 0, "weights", "LINEAR", { 0, 2 }, { 0, 1 })
  return document
end

local function decoded(base64)
  return assert(codec.decode_base64(base64, 0))
end

-- `draco_encoder -qp 0 -qt 0` made the first of the unit square, with uvs equal to x and 1 - y; and the second of
-- the points (1, 2, 3) and (4, 5, 6), colored 255, 0, 51.
local DRACO_SQUARE = "RFJBQ08CAgEBAAAABAIBAgAAAR//ARH/AREC/wAAAAAAAQAJAwAAAAEDCQIAAQAA"
  .. "AAAAAAAAAAAAAAAAAIA/AACAPwAAAAAA"
  .. "AAAAAACAPwAAAAAAAIA/AAAAAAAAAAAAAAAAAACAPwAAgD8AAAAAAAAAAAAAAAAAAIA/AACAPw=="
local DRACO_POINTS = "RFJBQ08CAwAAAAACAAAAAQIACQMAAAICAwEBAAEAAIA/AAAAQAAAQEAAAIBAAACg"
  .. "QAAAwEAAAQEACAMBIBMBIAMAyIABgBkAAAAA/wAAAA=="

function samples.draco(as_points)
  local document = new_document()
  local primitive, second = document.primitive, as_points and "COLOR_0" or "TEXCOORD_0"
  primitive.attributes = {
    POSITION = document:accessor("f32", "VEC3", as_points and 2 or 4, {}),
    [second] = as_points and document:accessor("u8", "VEC3", 2, { normalized = true })
      or document:accessor("f32", "VEC2", 4, {}),
  }
  primitive.mode, primitive.indices =
    as_points and 0 or 4, not as_points and document:accessor("u16", "SCALAR", 6, {}) or nil
  local view = document:view(decoded(as_points and DRACO_POINTS or DRACO_SQUARE))
  primitive.extensions =
    { KHR_draco_mesh_compression = { bufferView = view, attributes = { POSITION = 0, [second] = 1 } } }
  document.json.extensionsRequired = { "KHR_draco_mesh_compression" }
  return document
end

-- From meshoptimizer's encoders: the unit square; the normals +z, +z, +x, -y; and the indices 0 1 2 0 2 3.
local MESHOPT = {
  positions = "oAABMwAAAEA/AAEgAAAAAAEMAAAAQAABIAAAAAAAAAEgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADyAAAA8gAAAPI=",
  normals = "oAEPAAAA/v0BAwAAAP0AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAH8A",
  TRIANGLES = "4fAAAHaHVmd4qYZliWiYAWkAAA==",
  INDICES = "0QAEBAYIBAAAAAA=",
}

function samples.meshopt(index_mode)
  local document = new_document()
  local function view(name, count, stride, mode, filter)
    local index = document:view(decoded(MESHOPT[name]))
    local packed = document.json.bufferViews[index + 1]
    packed.count, packed.byteStride, packed.mode, packed.filter = count, stride, mode, filter
    document.json.bufferViews[index + 1] = {
      buffer = 1,
      byteLength = count * stride,
      byteStride = mode == "ATTRIBUTES" and stride or nil,
      extensions = { EXT_meshopt_compression = packed },
    }
    return { bufferView = index, normalized = filter == "OCTAHEDRAL" or nil }
  end
  document.primitive.attributes = {
    POSITION = document:accessor("f32", "VEC3", 4, view("positions", 4, 12, "ATTRIBUTES", "EXPONENTIAL")),
    NORMAL = document:accessor("i8", "VEC3", 4, view("normals", 4, 4, "ATTRIBUTES", "OCTAHEDRAL")),
  }
  index_mode = index_mode or "TRIANGLES"
  document.primitive.indices = document:accessor("u16", "SCALAR", 6, view(index_mode, 6, 2, index_mode))
  document.json.extensionsRequired, document.second_buffer =
    { "EXT_meshopt_compression" }, { byteLength = 48 }
  return document
end

-- The triangle, unlit, with a lossless WebP of one green pixel from libwebp's encoder.
function samples.webp()
  local document = new_document()
  local json = document.json
  json.images = { { bufferView = document:view(decoded "UklGRhwAAABXRUJQVlA4TA8AAAAvAAAAAAfQ/4j+ByKi/wEA") } }
  json.textures = { { extensions = { EXT_texture_webp = { source = 0 } } } }
  json.materials = {
    {
      pbrMetallicRoughness = { baseColorTexture = { index = 0 } },
      extensions = { KHR_materials_unlit = {} },
    },
  }
  document.primitive.material, json.extensionsRequired = 0, { "EXT_texture_webp" }
  document.primitive.attributes.TEXCOORD_0 = document:numbers("f32", "VEC2", 0, 0, 1, 0, 0, 1)
  return document
end

return samples
