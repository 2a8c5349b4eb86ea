-- The parts of a glTF document that the loader reads. After decoding, each is absent or right, each reference
-- is the item that it names, and nothing else is there. The few fields of glTF 1 that differ are here too.
-- Without a dispensable part, the meshes can still be drawn in their places and base colors.
local codec = require "frustum.codec"
local rules = require "frustum.formats.gltf.rules"

local number, size, text, boolean = rules.number, rules.size, rules.string, rules.boolean
local dispensable = rules.dispensable
local lenient, list, object, one_of, reference =
  rules.lenient, rules.list, rules.object, rules.one_of, rules.reference

local accessor, view, node = reference("accessors"), reference("bufferViews"), reference("nodes")
local attributes, name = rules.map(accessor), lenient(text)
local vec2, vec3, vec4 = list(number, 2), list(number, 3), list(number, 4)
local present = dispensable(object {})

local texture_use = object({
  index = reference("textures"),
  texCoord = size,
  scale = lenient(number),
  strength = lenient(number),
  extensions = object {
    KHR_texture_transform = object { offset = vec2, rotation = number, scale = vec2, texCoord = size },
  },
}, "index")
local extra_map, factor = dispensable(texture_use), dispensable(number)

local version_1_values = lenient(object { diffuse = lenient(reference("textures"), list(number)) })

local material = object {
  pbrMetallicRoughness = object {
    baseColorFactor = vec4,
    baseColorTexture = texture_use,
    metallicFactor = factor,
    roughnessFactor = number,
    metallicRoughnessTexture = extra_map,
  },
  normalTexture = extra_map,
  occlusionTexture = extra_map,
  emissiveFactor = vec3,
  emissiveTexture = extra_map,
  alphaMode = one_of("OPAQUE", "MASK", "BLEND"),
  alphaCutoff = number,
  doubleSided = boolean,
  values = version_1_values,
  extensions = object {
    KHR_materials_common = object { values = version_1_values },
    KHR_materials_emissive_strength = object { emissiveStrength = number },
    KHR_materials_ior = object { ior = factor },
    KHR_materials_pbrSpecularGlossiness = object {
      diffuseFactor = vec4,
      diffuseTexture = texture_use,
      specularFactor = dispensable(vec3),
      glossinessFactor = number,
      specularGlossinessTexture = extra_map,
    },
    KHR_materials_specular = object {
      specularFactor = factor,
      specularTexture = extra_map,
      specularColorFactor = dispensable(vec3),
      specularColorTexture = extra_map,
    },
    KHR_materials_transmission = object { transmissionFactor = factor, transmissionTexture = extra_map },
    KHR_materials_unlit = present,
    -- These are left out, with a warning even if the file does not list them.
    KHR_materials_anisotropy = present,
    KHR_materials_clearcoat = present,
    KHR_materials_diffuse_transmission = present,
    KHR_materials_dispersion = present,
    KHR_materials_iridescence = present,
    KHR_materials_sheen = present,
    KHR_materials_volume = present,
  },
}

local primitive = object({
  attributes = attributes,
  indices = accessor,
  material = reference("materials"),
  mode = one_of(0, 1, 2, 3, 4, 5, 6),
  targets = dispensable(list(rules.map(dispensable(accessor)))),
  extensions = object {
    KHR_draco_mesh_compression = object(
      { bufferView = view, attributes = rules.map(size) },
      "bufferView",
      "attributes"
    ),
  },
}, "attributes")

local sparse = object({
  count = size,
  indices = object(
    { bufferView = view, byteOffset = size, componentType = one_of(5121, 5123, 5125) },
    "bufferView",
    "componentType"
  ),
  values = object({ bufferView = view, byteOffset = size }, "bufferView"),
}, "count", "indices", "values")

local meshopt = object({
  buffer = reference("buffers"),
  byteOffset = size,
  byteLength = size,
  byteStride = size,
  count = size,
  mode = one_of("ATTRIBUTES", "TRIANGLES", "INDICES"),
  filter = one_of("NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"),
}, "buffer", "byteLength", "byteStride", "count", "mode")

local channel =
  object({ sampler = lenient(size), target = object { node = dispensable(node), path = text } }, "target")
local keys = object({ input = accessor, output = accessor, interpolation = text }, "input", "output")
local animation = object {
  name = name,
  channels = dispensable(list(channel)),
  samplers = dispensable(lenient(list(keys))),
}

local light = object({
  type = text,
  color = vec3,
  intensity = number,
  range = number,
  spot = object { innerConeAngle = number, outerConeAngle = number },
}, "type")

local COLLECTIONS = {
  scenes = object { nodes = list(node) },
  nodes = object {
    name = name,
    children = list(node),
    mesh = reference("meshes"),
    meshes = list(reference("meshes")),
    skin = dispensable(reference("skins")),
    camera = dispensable(reference("cameras")),
    weights = dispensable(list(number)),
    matrix = list(number, 16),
    translation = vec3,
    rotation = vec4,
    scale = vec3,
    extensions = object {
      EXT_mesh_gpu_instancing = object({ attributes = attributes }, "attributes"),
      KHR_lights_punctual = dispensable(object({ light = size }, "light")),
      KHR_node_visibility = object { visible = boolean },
    },
  },
  meshes = object(
    { name = name, primitives = list(primitive), weights = dispensable(list(number)) },
    "primitives"
  ),
  accessors = object({
    bufferView = view,
    byteOffset = size,
    byteStride = size,
    componentType = one_of(5120, 5121, 5122, 5123, 5125, 5126),
    normalized = boolean,
    count = size,
    type = one_of("SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"),
    sparse = sparse,
  }, "componentType", "count", "type"),
  bufferViews = object({
    buffer = reference("buffers"),
    byteOffset = size,
    byteLength = size,
    byteStride = size,
    extensions = object { EXT_meshopt_compression = meshopt, KHR_meshopt_compression = meshopt },
  }, "buffer", "byteLength"),
  buffers = object { uri = text, byteLength = size },
  materials = material,
  textures = object {
    source = reference("images"),
    sampler = reference("samplers"),
    extensions = object { EXT_texture_webp = object { source = reference("images") } },
  },
  images = object {
    uri = text,
    bufferView = view,
    extensions = object { KHR_binary_glTF = object { bufferView = view } },
  },
  samplers = object { magFilter = size, minFilter = size, wrapS = size, wrapT = size },
  skins = object { joints = list(node), inverseBindMatrices = accessor },
  animations = animation,
  cameras = object {
    type = dispensable(text),
    perspective = dispensable(object { yfov = number, aspectRatio = number, znear = number, zfar = number }),
    orthographic = dispensable(object { xmag = number, ymag = number, znear = number, zfar = number }),
  },
}

-- There may be very many of these. bind/codec/gltf.c knows the order of the first two.
local RECORDS = {
  accessors = { "count", "type", "componentType", "bufferView", "byteOffset", "normalized", "byteStride" },
  bufferViews = { "buffer", "byteOffset", "byteLength", "byteStride" },
  buffers = { "byteLength" },
}

local version = lenient(text, number)
local FIELDS = {
  asset = lenient(object { version = version, minVersion = version }),
  extensionsUsed = lenient(list(text)),
  extensionsRequired = list(text),
  scene = reference("scenes"),
  extensions = lenient(object { KHR_lights_punctual = dispensable(object { lights = list(light) }) }),
}
for key, each in pairs(COLLECTIONS) do
  FIELDS[key] = rules.collection(key, each, RECORDS[key])
end
local DOCUMENT = object(FIELDS)

local schema = {}

---@param source frustum.formats.Source
---@param json string
---@return table document
function schema.decode(source, json)
  local document, problems = codec.decode_json(json, DOCUMENT)
  document = source:check(document, problems --[[@as string]])
  for _, problem in
    ipairs(problems --[[@as table]])
  do
    source:warn(problem .. ", so that part was left out")
  end
  return document
end

---The names that messages use: for each item that is a table, and by collection and number for the records
---that glTF 1 has keys for.
---@param document table
---@return table
function schema.names(document)
  local names = {}
  for kind in pairs(COLLECTIONS) do
    names[kind] = {}
    local items, into = document[kind] or {}, RECORDS[kind] and names[kind] or names
    for key, item in pairs(RECORDS[kind] and items.numbers or items) do
      into[item] = kind .. (type(key) == "number" and ("[%d]"):format(key - 1) or "." .. key)
    end
  end
  return names
end

return schema
