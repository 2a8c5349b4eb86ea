-- Orders things from far to near, with no garbage: a radix sort on the bits of their distances, which keeps ties
-- in order.
local bit = require "bit"
local ffi = require("frustum.love.host").ffi

local sort = {}

local FEW = 48 -- below which inserting is quicker than counting
local capacity = 0
local distances, keys, order, spare ---@type any, any, any, any
local starts = ffi.new("uint32_t[256]")

---Gives the array to fill with distances, from index 0.
---@param count integer
---@return any
function sort.begin(count)
  if count > capacity or not distances then
    capacity = 2 * count
    distances, order, spare =
      ffi.new("float[?]", capacity), ffi.new("int[?]", capacity), ffi.new("int[?]", capacity)
    keys = ffi.cast("int32_t *", distances)
  end
  return distances
end

local function insert_each(count)
  for i = 0, count - 1 do
    local at = i
    while at > 0 and distances[order[at - 1]] < distances[i] do
      order[at], at = order[at - 1], at - 1
    end
    order[at] = i
  end
end

-- As unsigned integers, the results fall as the floats rise.
local function descending(float_bits)
  return float_bits < 0 and float_bits or bit.bxor(float_bits, 0x7FFFFFFF)
end

local function sort_by_byte(count, shift)
  ffi.fill(starts, ffi.sizeof(starts))
  for i = 0, count - 1 do
    local byte = bit.band(bit.rshift(keys[i], shift), 255)
    starts[byte] = starts[byte] + 1
  end
  local sum = 0
  for byte = 0, 255 do
    starts[byte], sum = sum, sum + starts[byte]
  end
  for i = 0, count - 1 do
    local byte = bit.band(bit.rshift(keys[order[i]], shift), 255)
    spare[starts[byte]], starts[byte] = order[i], starts[byte] + 1
  end
  order, spare = spare, order
end

---The indices of the distances, farthest first. They are good until the next sort.
---@param count integer
---@return any
function sort.finish(count)
  if count < FEW then
    insert_each(count)
    return order
  end
  for i = 0, count - 1 do
    order[i], keys[i] = i, descending(keys[i])
  end
  for shift = 0, 24, 8 do
    sort_by_byte(count, shift)
  end
  return order
end

return sort
