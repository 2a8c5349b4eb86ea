-- KHR_draco_mesh_compression: gives a primitive accessors to its decoded data.
local codec = require "frustum.codec"

local NAME = "KHR_draco_mesh_compression"
local TYPES = { "SCALAR", "VEC2", "VEC3", "VEC4" }

---@param gltf frustum.formats.Gltf
---@param view table
---@return frustum.formats.DracoMesh
local function decode(gltf, view)
  local decoded, problem = codec.decode_draco(gltf:view_string(view))
  decoded = gltf:check(decoded, view, problem)
  gltf:credit(#decoded.indices + 12 * decoded.count, view.byteLength)
  return decoded
end

---@param item table The accessor that it replaces.
---@param bytes string
---@param fields table
---@return table
local function stand_in(item, bytes, fields)
  local buffer = { bytes = bytes, start = 0, length = #bytes }
  fields.bufferView = { buffer = buffer, byteLength = #bytes, stands_for = item }
  fields.normalized, fields.stands_for = item.normalized, item
  return fields
end

---Leaves the primitive as it is if Draco is optional and cannot be had.
---@param gltf frustum.formats.Gltf
---@param primitive table
return function(gltf, primitive)
  local packed, positions = primitive.extensions[NAME], primitive.attributes.POSITION
  if not packed or positions.bufferView and not gltf.required[NAME] and not codec.has_library("libdraco") then
    return
  end
  local view = packed.bufferView
  local decoded = gltf:once("draco", view, decode)
  for name, id in pairs(packed.attributes) do
    local attribute, item = decoded[id], primitive.attributes[name]
    gltf:check(attribute, view, "its Draco data has no attribute for " .. name)
    primitive.attributes[name] = item
      and stand_in(item, attribute.values, {
        componentType = attribute.type,
        type = TYPES[attribute.components] or "MAT",
        count = decoded.count,
      })
  end
  if #decoded.indices > 0 then
    local fields = { componentType = "u32", type = "SCALAR", count = math.floor(#decoded.indices / 4) }
    primitive.indices = stand_in(primitive.indices or view, decoded.indices, fields)
    primitive.mode = 4 -- Draco holds a strip as its triangles
  end
  primitive.extensions = nil
end
