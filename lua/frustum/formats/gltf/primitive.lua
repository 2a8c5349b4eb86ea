-- Reads glTF primitives as parts.
local F = require "frustum"
local accessor = require "frustum.formats.gltf.accessor"
local codec = require "frustum.codec"
local geometry = require "frustum.formats.geometry"
local unpack_draco = require "frustum.formats.gltf.draco"

local primitives = {}

-- By mode: the primitive, its corners, and how the file runs them together.
local MODES = {
  [0] = { "points", 1 },
  { "lines", 2 },
  { "lines", 2, "line loop" },
  { "lines", 2, "line strip" },
  { nil, 3 },
  { nil, 3, "triangle strip" },
  { nil, 3, "triangle fan" },
}

local VEC2, VEC3, VEC4 = accessor.VEC2, accessor.VEC3, accessor.VEC4
local COLOR = accessor.shape("VEC3 or VEC4", 4, 1, true)

---@param gltf frustum.formats.Gltf
---@param item frustum.formats.Accessor
---@param shape frustum.formats.Shape
---@return frustum.array
local function read_shared(gltf, item, shape)
  return F.array("u32", accessor.floats(gltf, item, shape))
end

---An accessor's elements, for each of the primitive's vertices or for those in `sources`.
---@param gltf frustum.formats.Gltf
---@param item frustum.formats.Accessor
---@param shape frustum.formats.Shape
---@param count integer Of the primitive's vertices.
---@param sources? string
---@return string
function primitives.read_attribute(gltf, item, shape, count, sources)
  if not sources then
    return accessor.floats(gltf, item, shape, count)
  end
  gltf:check(accessor.describe(gltf, item) == count, item, "its count is not that of the positions")
  gltf:spend(item, #sources / 4 * shape.width)
  return geometry.gather(gltf:once(shape, item, read_shared, shape), sources, shape.width)
end
local read_attribute = primitives.read_attribute

---@param set? integer
---@return string?
function primitives.uv_name(set)
  return set == 0 and "TEXCOORD_0" or set and ("TEXCOORD_%.0f"):format(set)
end

---@param gltf frustum.formats.Gltf
---@param mesh table
---@param primitive table
---@param count integer
---@return string? indices
local function read_indices(gltf, mesh, primitive, count)
  local mode = MODES[primitive.mode or 4]
  local indices = primitive.indices and accessor.indices(gltf, primitive.indices, count)
  if not indices and (mode[3] or count % mode[2] ~= 0) then
    gltf:spend(mesh, count)
    indices = codec.count_up(count)
  end
  if mode[3] then
    indices = geometry.unroll(mode[3], indices)
  end
  local excess = indices and #indices % (4 * mode[2]) or 0
  if excess > 0 then
    gltf:warn(mesh, "an incomplete primitive was left out")
    indices = indices:sub(1, -1 - excess)
  end
  return indices
end

---@param gltf frustum.formats.Gltf
---@param mesh table
---@param attributes table<string, frustum.formats.Accessor>
---@param part frustum.formats.Part
---@param used frustum.formats.GltfMaterial
local function add_texture_attributes(gltf, mesh, attributes, part, used)
  local count, sources = accessor.describe(gltf, attributes.POSITION), part.sources
  local second = used.second_uv_set and attributes[primitives.uv_name(used.second_uv_set)]
  if not part.uvs or used.second_uv_set and not second then
    gltf:warn(mesh, "it lacks the uvs that a texture reads")
  end
  if part.uvs and used.uv_transform then
    part.uvs = geometry.transform_uvs(part.uvs, used.uv_transform)
  end
  part.second_uvs = second and read_attribute(gltf, second, VEC2, count, sources)
  if attributes.TANGENT and used.uniforms.normal_map then
    part.tangents = read_attribute(gltf, attributes.TANGENT, VEC4, count, sources)
  end
end

---Gives nil if there is nothing to draw. The part lasts until the next is read.
---@param gltf frustum.formats.Gltf
---@param mesh table
---@param primitive table
---@param used frustum.formats.GltfMaterial
---@return frustum.formats.Part?
function primitives.read(gltf, mesh, primitive, used)
  local attributes = primitive.attributes
  if not attributes.POSITION then
    return nil
  elseif primitive.extensions then
    unpack_draco(gltf, primitive)
  end
  local positions, colors = attributes.POSITION, attributes.COLOR_0 or attributes.COLOR
  if gltf.unread and not accessor.has_data(gltf, positions) then
    gltf:refuse(positions, "it has no data")
  end
  local count, sources = accessor.describe(gltf, positions), nil
  local indices = read_indices(gltf, mesh, primitive, count)
  if count == 0 or indices == "" then
    return nil
  elseif indices and #indices / 4 < count / 2 then -- the primitives share their vertices, and each keeps its own
    indices, sources = codec.weld_corners(indices)
  end
  local normals, uvs = attributes.NORMAL, attributes[primitives.uv_name(used.uv_set)]
  local part = gltf.part
  part.primitive, part.indices, part.sources = MODES[primitive.mode or 4][1], indices, sources
  part.positions = read_attribute(gltf, positions, VEC3, count, sources)
  part.normals = normals and read_attribute(gltf, normals, VEC3, count, sources)
  part.uvs = uvs and read_attribute(gltf, uvs, VEC2, count, sources)
  part.colors = colors and read_attribute(gltf, colors, COLOR, count, sources)
  part.material, part.tangents, part.second_uvs, part.smoothing = used, nil, nil, nil
  if used.is_mapped then
    add_texture_attributes(gltf, mesh, attributes, part, used)
  end
  geometry.prepare(gltf.source, part)
  return part
end

return primitives
