-- Reads the numbers of glTF accessors, into strings of float32 or uint32.
local codec = require "frustum.codec"

local accessor = {}

local SLOTS = 7
local TYPES = { [5120] = "i8", [5121] = "u8", [5122] = "i16", [5123] = "u16", [5125] = "u32", [5126] = "f32" }
local SIZES = { i8 = 1, u8 = 1, i16 = 2, u16 = 2, i32 = 4, u32 = 4, f32 = 4, i64 = 8, u64 = 8, f64 = 8 }
local FORMS = { "SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4" }
local COMPONENTS = { 1, 2, 3, 4, 4, 9, 16 }
local MAX_STRIDE = 65535

---Packed elements that take the place of an accessor. It is its own entry in the accessors' table.
---@class frustum.formats.Decoded
---@field stands_for frustum.formats.Item
---@field count integer
---@field form integer Its components, from 1 to 4.
---@field type frustum.number_type
---@field bytes string
---@field normalized? integer

---The number of an accessor, or a frustum.formats.Decoded.
---@alias frustum.formats.Accessor any

---@param gltf frustum.formats.Gltf
---@param item frustum.formats.Accessor
---@return integer count
---@return integer form Its place in FORMS.
---@return frustum.number_type type
---@return integer? view
---@return integer? offset
---@return integer? normalized 1 for true.
---@return integer? stride Which glTF 1 keeps here.
local function describe(gltf, item)
  if type(item) == "table" then
    return item.count, item.form, item.type, nil, nil, item.normalized
  end
  local count, form, code, view, offset, normalized, stride =
    codec.record(gltf.json.accessors.records, SLOTS, item)
  return count, form, TYPES[code], view, offset, normalized, stride
end
accessor.describe = describe

---Where some elements lie. Without a view, they are zeros.
---@param gltf frustum.formats.Gltf
---@param item frustum.formats.Accessor
---@param view? integer
---@param offset? integer
---@param stride? integer If the view has none.
---@param size integer Of an element.
---@param count integer
---@return string bytes
---@return integer offset
---@return integer stride
local function locate(gltf, item, view, offset, stride, size, count)
  if type(item) == "table" then
    return item.bytes, 0, size
  elseif not view then
    return ("\0"):rep(size), 0, 0
  end
  local bytes, start, length, view_stride = gltf:view_bytes(view)
  offset, stride = offset or 0, view_stride or stride or 0
  if stride == 0 then
    stride = size
  elseif stride < size or stride > MAX_STRIDE then
    gltf:refuse(item, "its stride is shorter than an element, or absurdly long")
  end
  if offset + (count > 0 and (count - 1) * stride + size or 0) > length then
    local problem = "%.0f elements from offset %.0f do not fit in %s"
    gltf:refuse(item, problem:format(count, offset, gltf:name(view, "bufferViews")))
  end
  return bytes, start + offset, stride
end

---@param gltf frustum.formats.Gltf
---@param item frustum.formats.Accessor
---@return table?
local function sparse_of(gltf, item)
  local more = gltf.json.accessors[item]
  return more and more.sparse
end

---Whether the accessor has any data of its own.
---@param gltf frustum.formats.Gltf
---@param item frustum.formats.Accessor
---@return boolean
function accessor.has_data(gltf, item)
  return type(item) == "table" or (select(4, describe(gltf, item)) or sparse_of(gltf, item)) ~= nil
end

---@param gltf frustum.formats.Gltf
---@param item frustum.formats.Accessor
---@param values string
---@param changes string
---@param width integer
---@return string
local function apply_sparse(gltf, item, values, changes, width)
  local sparse = assert(sparse_of(gltf, item))
  local place, type = sparse.indices, TYPES[sparse.indices.componentType]
  local bytes, offset, stride =
    locate(gltf, item, place.bufferView, place.byteOffset, nil, SIZES[type], sparse.count)
  local places = codec.read_indices(bytes, offset, stride, sparse.count, type, (describe(gltf, item)))
  return codec.replace_elements(
    values,
    gltf:check(places, item, "a sparse index is out of range"),
    changes,
    4 * width
  )
end

---Most accessors of a mesh are packed, in the same buffer as the last. A file may have a great many.
---@param gltf frustum.formats.Gltf
---@param item frustum.formats.Accessor
---@param width integer 0 for indices.
---@param vertex_count integer
---@return string?
local function read_plain(gltf, item, width, vertex_count)
  local buffer, json = gltf.last_buffer, gltf.json
  if not buffer or json.accessors[item] then
    return nil
  end
  local values = codec.read_plain(
    json.accessors.records,
    json.bufferViews.records,
    buffer.number,
    buffer.bytes,
    buffer.start,
    buffer.length,
    item,
    width,
    vertex_count,
    json.bufferViews
  )
  if values then
    gltf:spend(item, #values / 4)
  end
  return values
end

---How to read an accessor.
---@class frustum.formats.Shape
---@field forms table<integer, boolean> Those that it may have.
---@field expected string
---@field width integer The floats to make of each element.
---@field fill number For the components that it lacks.
---@field normalized? boolean Integers are fractions, whatever the accessor says.

---@param expected string Such as "VEC3 or VEC4".
---@param width integer
---@param fill? number
---@param normalized? boolean
---@return frustum.formats.Shape
function accessor.shape(expected, width, fill, normalized)
  local forms = {}
  for form, name in ipairs(FORMS) do
    forms[form] = expected:find(name) ~= nil
  end
  return { forms = forms, expected = expected, width = width, fill = fill or 0, normalized = normalized }
end

accessor.VEC2, accessor.VEC3 = accessor.shape("VEC2", 2), accessor.shape("VEC3", 3)
accessor.VEC4, accessor.UNIT_VEC4 = accessor.shape("VEC4", 4), accessor.shape("VEC4", 4, 0, true)

---@param gltf frustum.formats.Gltf
---@param item frustum.formats.Accessor
---@param shape frustum.formats.Shape
---@param vertex_count? integer The count that it must have.
---@return string
function accessor.floats(gltf, item, shape, vertex_count)
  local plain = vertex_count
    and shape.forms[shape.width]
    and read_plain(gltf, item, shape.width, vertex_count)
  if plain then
    return plain
  end
  local count, form, type, view, offset, normalized, stride = describe(gltf, item)
  if not shape.forms[form] then
    gltf:refuse(item, shape.expected .. " expected, got " .. FORMS[form])
  elseif count ~= (vertex_count or count) then
    gltf:refuse(item, "its count is not that of the positions")
  end
  local components, width, is_fraction = COMPONENTS[form], shape.width, shape.normalized or normalized == 1
  local size = SIZES[type] * components
  local bytes
  bytes, offset, stride = locate(gltf, item, view, offset, stride, size, count)
  gltf:spend(item, count * width)
  local values = type == "f32"
      and components == width
      and stride == size
      and bytes:sub(offset + 1, offset + count * size)
    or codec.read_floats(bytes, offset, stride, count, type, components, is_fraction, width, shape.fill)
  local sparse = sparse_of(gltf, item)
  if not sparse then
    return values
  end
  bytes, offset, stride =
    locate(gltf, item, sparse.values.bufferView, sparse.values.byteOffset, nil, size, sparse.count)
  gltf:credit(view and 0 or count * size, sparse.count * size)
  gltf:spend(item, sparse.count * width)
  local changes =
    codec.read_floats(bytes, offset, stride, sparse.count, type, components, is_fraction, width, shape.fill)
  return apply_sparse(gltf, item, values, changes, width)
end

---The same, for numbers that go into matrices.
---@param gltf frustum.formats.Gltf
---@param item frustum.formats.Accessor
---@param shape frustum.formats.Shape
---@return string
function accessor.finite_floats(gltf, item, shape)
  local values = accessor.floats(gltf, item, shape)
  gltf:check(codec.are_finite(values), item, "it holds a number that is not finite")
  return values
end

---Counting from 1, and in range.
---@param gltf frustum.formats.Gltf
---@param item frustum.formats.Accessor
---@param vertex_count integer
---@return string
function accessor.indices(gltf, item, vertex_count)
  local plain = read_plain(gltf, item, 0, vertex_count)
  if plain then
    return plain
  end
  local count, form, type, view, offset, _, stride = describe(gltf, item)
  if form ~= 1 then
    gltf:refuse(item, "SCALAR expected, got " .. FORMS[form])
  end
  local bytes
  bytes, offset, stride = locate(gltf, item, view, offset, stride, SIZES[type], count)
  gltf:spend(item, count)
  local indices, problem = codec.read_indices(bytes, offset, stride, count, type, vertex_count)
  local sparse = sparse_of(gltf, item)
  indices = gltf:check(indices, item, problem)
  if not sparse then
    return indices
  end
  bytes, offset, stride =
    locate(gltf, item, sparse.values.bufferView, sparse.values.byteOffset, nil, SIZES[type], sparse.count)
  gltf:spend(item, sparse.count)
  local changes, wrong = codec.read_indices(bytes, offset, stride, sparse.count, type, vertex_count)
  return apply_sparse(gltf, item, indices, gltf:check(changes, item, wrong), 1)
end

return accessor
