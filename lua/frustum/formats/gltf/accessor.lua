-- Reads the numbers of glTF accessors, into strings of float32 or uint32.
local codec = require "frustum.codec"

local accessor = {}

local SIZES = { i8 = 1, u8 = 1, i16 = 2, u16 = 2, i32 = 4, u32 = 4, f32 = 4, i64 = 8, u64 = 8, f64 = 8 }
local COMPONENTS = { SCALAR = 1, VEC2 = 2, VEC3 = 3, VEC4 = 4, MAT4 = 16 }
local MAX_STRIDE = 65535

---Where some elements lie.
---@param gltf frustum.formats.Gltf
---@param item table The accessor.
---@param place table It, or a part of it that has a bufferView.
---@param size integer Of an element.
---@param count integer
---@return string bytes
---@return integer offset
---@return integer stride
local function locate(gltf, item, place, size, count)
  local view = place.bufferView
  local bytes, start = gltf:view_bytes(view)
  local offset, stride = place.byteOffset or 0, place == item and (view.byteStride or item.byteStride) or 0
  if stride == 0 then
    stride = size
  elseif stride < size or stride > MAX_STRIDE then
    gltf:refuse(item, "its stride is shorter than an element, or absurdly long")
  end
  if offset + (count > 0 and (count - 1) * stride + size or 0) > view.byteLength then
    gltf:refuse(
      item,
      ("%.0f elements from offset %.0f do not fit in %s"):format(count, offset, gltf:name(view))
    )
  end
  return bytes, start + offset, stride
end

---@param gltf frustum.formats.Gltf
---@param item table
---@param place table
---@param count integer
---@param limit integer
---@return string?, string? problem
local function read_indices(gltf, item, place, count, limit)
  local type = place.componentType or item.componentType
  local bytes, offset, stride = locate(gltf, item, place, SIZES[type], count)
  gltf:spend(item, count)
  return codec.read_indices(bytes, offset, stride, count, type, limit)
end

---@param gltf frustum.formats.Gltf
---@param item table
---@param values string
---@param changes string
---@param width integer
---@return string
local function apply_sparse(gltf, item, values, changes, width)
  local places = read_indices(gltf, item, item.sparse.indices, item.sparse.count, item.count)
  return codec.replace_elements(
    values,
    gltf:check(places, item, "a sparse index is out of range"),
    changes,
    4 * width
  )
end

---How to read an accessor.
---@class frustum.formats.Shape
---@field types table<string, true> Those that it may have.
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
  local types = {}
  for type in expected:gmatch("%u[%u%d]+") do
    types[type] = true
  end
  return { types = types, expected = expected, width = width, fill = fill or 0, normalized = normalized }
end

---@param gltf frustum.formats.Gltf
---@param item table
---@param place table
---@param count integer
---@param shape frustum.formats.Shape
---@return string
local function read_floats(gltf, item, place, count, shape)
  local type, components, width = item.componentType, COMPONENTS[item.type], shape.width
  if not place.bufferView then
    gltf:spend(item, count * width)
    return codec.read_floats(("\0"):rep(components), 0, 0, count, "u8", components, false, width, shape.fill)
  end
  local bytes, offset, stride = locate(gltf, item, place, SIZES[type] * components, count)
  gltf:spend(item, count * width)
  if type == "f32" and stride == 4 * width and components == width then
    return bytes:sub(offset + 1, offset + count * stride)
  end
  local normalized = shape.normalized or item.normalized
  return codec.read_floats(bytes, offset, stride, count, type, components, normalized, width, shape.fill)
end

---@param gltf frustum.formats.Gltf
---@param item table
---@param shape frustum.formats.Shape
---@return string
function accessor.floats(gltf, item, shape)
  if not shape.types[item.type] then
    gltf:refuse(item, shape.expected .. " expected, got " .. item.type)
  end
  local values, sparse = read_floats(gltf, item, item, item.count, shape), item.sparse
  if sparse then
    return apply_sparse(
      gltf,
      item,
      values,
      read_floats(gltf, item, sparse.values, sparse.count, shape),
      shape.width
    )
  end
  return values
end

---The same, for numbers that go into matrices.
---@param gltf frustum.formats.Gltf
---@param item table
---@param shape frustum.formats.Shape
---@return string
function accessor.finite_floats(gltf, item, shape)
  local values = accessor.floats(gltf, item, shape)
  gltf:check(codec.are_finite(values), item, "it holds a number that is not finite")
  return values
end

---Counting from 1, and in range.
---@param gltf frustum.formats.Gltf
---@param item table
---@param vertex_count integer
---@return string
function accessor.indices(gltf, item, vertex_count)
  if item.type ~= "SCALAR" then
    gltf:refuse(item, "SCALAR expected, got " .. item.type)
  end
  local indices, problem
  if item.bufferView then
    indices, problem = read_indices(gltf, item, item, item.count, vertex_count)
  else
    gltf:spend(item, item.count)
    indices, problem = codec.read_indices("\0", 0, 0, item.count, "u8", vertex_count)
  end
  indices = gltf:check(indices, item, problem)
  if item.sparse then
    local changes, wrong = read_indices(gltf, item, item.sparse.values, item.sparse.count, vertex_count)
    return apply_sparse(gltf, item, indices, gltf:check(changes, item, wrong), 1)
  end
  return indices
end

return accessor
