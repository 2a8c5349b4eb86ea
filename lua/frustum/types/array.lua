---@meta
-- Arrays of packed numbers.

---@class frustum
local F = {}

---The type of an array's elements. The 64-bit integers take values below 2^53.
---@alias frustum.number_type "f32"|"f64"|"i8"|"u8"|"i16"|"u16"|"i32"|"u32"|"i64"|"u64"

---Many numbers: an array, a flat table, or a string of packed little-endian values.
---@alias frustum.bulk frustum.array|number[]|string

---A vector of any size.
---@alias frustum.vector frustum.vec2|frustum.vec3|frustum.vec4

---Any single value that is made of numbers.
---@alias frustum.value frustum.vector|frustum.quat|frustum.plane|frustum.box|frustum.mat4|frustum.projection

---Where records of numbers lie in a string, and how to read them.
---@class frustum.array_options
---@field from? frustum.number_type their type in the string; by default the array's
---@field offset? integer bytes before the first record; 0 by default
---@field components? integer numbers in a record; 1 by default
---@field stride? integer bytes from one record to the next; by default they are packed
---@field count? integer of records; by default all that the string holds
---@field big_endian? boolean
---@field normalized? boolean scales integers to 0..1, or to -1..1 if they are signed

---Packed numbers of one type, counted from 1. An integer type refuses a value that it cannot hold.
---@class frustum.array
---@field [integer] number
---@operator len: integer
local Array = {}

---Makes an array of that many zeros, or with a copy of the data.
---@param type frustum.number_type
---@param data integer|frustum.bulk
---@param options? frustum.array_options for a string
---@return frustum.array
function F.array(type, data, options) end

---Overwrites elements, from `index` on, with the numbers of a value or of bulk data.
---@param index integer
---@param value number|table|frustum.bulk|frustum.value
---@param layout? frustum.layout for a matrix
---@return frustum.array self
function Array:write(index, value, layout) end

---The reverse of `write`: fills in a vector, quat, box or matrix from the elements at `index` on.
---@generic T
---@param index integer
---@param value T
---@param layout? frustum.layout for a matrix
---@return T value
function Array:read(index, value, layout) end

---Loops over the elements on any Lua, where the `ipairs` of LuaJIT and Lua 5.1 takes only tables.
---@return fun(array: frustum.array, index: integer): integer, number
---@return frustum.array
---@return integer
function Array:ipairs() end

---Replaces the elements and the length, within the capacity.
---@param data frustum.bulk
---@return frustum.array self
function Array:update(data) end

---The chosen items of `stride` elements each, such as the matrices of the visible objects.
---@param indices frustum.bulk counted from 1
---@param stride? integer 1 by default
---@param out? frustum.array
---@return frustum.array
function Array:gather(indices, stride, out) end

---The elements whose keys lie in a range, in order, such as the visible objects of one level of detail.
---@param keys frustum.bulk one for each element
---@param low number the least key to keep
---@param high? number keys must be below it, unless it is math.huge, the default
---@param out? frustum.array
---@return frustum.array
function Array:select(keys, low, high, out) end

---`self + other * factor`, in float32. Pass `self` as `out` to change it.
---@param other frustum.bulk|frustum.value|number as many numbers, or one item of up to 16 that stands for all
---@param factor? number 1 by default
---@param out? frustum.array f32
---@return frustum.array
function Array:add_scaled(other, factor, out) end

---The elements.
---@param out? number[]
---@return number[]
function Array:to_table(out) end

---The elements, packed.
---@return string
function Array:bytes() end

---The first element's address, which holds for as long as the array lives.
---@return lightuserdata
function Array:pointer() end

---The type of the elements.
---@return frustum.number_type
function Array:type() end

---The length that it was made with, and the most that it can have.
---@return integer
function Array:capacity() end
