-- KHR_draco_mesh_compression: replaces a primitive's accessors with its decoded data.
local accessor = require "frustum.formats.gltf.accessor"
local codec = require "frustum.codec"

local NAME = "KHR_draco_mesh_compression"

---@param gltf frustum.formats.Gltf
---@param view integer
---@param item frustum.formats.Item
---@return frustum.formats.DracoMesh
local function decode(gltf, view, item)
  local bytes = gltf:view_string(view)
  local decoded, problem = codec.decode_draco(bytes)
  decoded = gltf:check(decoded, item, problem)
  gltf:credit(#decoded.indices + 12 * decoded.count, #bytes)
  return decoded
end

---@param gltf frustum.formats.Gltf
---@param decoded frustum.formats.Decoded
---@return frustum.formats.Decoded
local function as_accessor(gltf, decoded)
  gltf.json.accessors[decoded] = decoded
  return decoded
end

---Leaves the primitive as it is if Draco is optional and cannot be had.
---@param gltf frustum.formats.Gltf
---@param primitive table
return function(gltf, primitive)
  local packed, attributes = primitive.extensions[NAME], primitive.attributes
  local is_optional = not gltf.required[NAME] and accessor.has_data(gltf, attributes.POSITION)
  if not packed or is_optional and not codec.has_library("libdraco") then
    return
  end
  local item = { stands_for = packed.bufferView, kind = "bufferViews" }
  local decoded = gltf:once("draco", packed.bufferView, decode, item)
  for name, id in pairs(packed.attributes) do
    local attribute = decoded[id]
    if not attribute or attribute.components < 1 or attribute.components > 4 then
      gltf:refuse(item, "its Draco data has no attribute for " .. name)
    end
    attributes[name] = attributes[name]
      and as_accessor(gltf, {
        stands_for = attributes[name],
        count = decoded.count,
        form = attribute.components,
        type = attribute.type,
        bytes = attribute.values,
        normalized = select(6, accessor.describe(gltf, attributes[name])),
      })
  end
  if #decoded.indices > 0 then
    local count = math.floor(#decoded.indices / 4)
    primitive.indices =
      as_accessor(gltf, { stands_for = item, count = count, form = 1, type = "u32", bytes = decoded.indices })
    primitive.mode = 4 -- Draco holds a strip as its triangles
  end
  primitive.extensions = nil
end
