---@meta

---@class frustum
local F = {}

---A grid of values that fills the box from the origin to size * spacing, with the values at the cells' centers.
---@class frustum.volume
local Volume = {}

---Color and extinction as piecewise linear functions of a volume's value.
---@class frustum.transfer
local Transfer = {}

---@class frustum.volume_options
---@field size frustum.vec3|integer[] Voxels along x, y and z.
---@field type "u8"|"u16"|"i16"|"f32"
---@field data frustum.bulk|fun(): frustum.bulk x varies fastest. A function is called for one piece after another.
---@field nan? number What NaN and floats beyond 1e37 become. Default: the lowest or the nearest value.
---@field skip? integer Numbers in `data` before the voxels, such as a header. Default 0.
---@field spacing? frustum.vec3|number[] A voxel's sides. Default { 1, 1, 1 }.
---@field slope? number A value is the stored number * slope + intercept. Default 1.
---@field intercept? number Default 0.

---A draw of a volume, for `render`.
---@class frustum.volume_draw
---@field volume frustum.volume
---@field transfer? frustum.transfer Only an isosurface can do without, and is then white.
---@field model? frustum.mat4
---@field mode? "composite"|"max"|"iso"|"slice" Default "composite".
---@field level? number The value of an isosurface.
---@field plane? frustum.plane Where a slice lies, in world space.
---@field filter? "linear"|"nearest" "nearest", for labels, gives only values that are in a voxel. Default "linear".
---@field step? number The longest step of compositing, in the box's units. Default: a voxel's shortest side.
---@field lit? boolean Shades by the gradient, under a light at the eye.
---@field clip_planes? frustum.plane[] In world space.
---@field id? integer What an isosurface or a slice writes to the target's ids.
---@field name? string Errors give it.

---Makes a volume from a copy of the data.
---@param options frustum.volume_options
---@return frustum.volume
function F.volume(options) end

---The count of voxels along each axis.
---@return integer nx, integer ny, integer nz
function Volume:size() end

---The sides of a voxel.
---@param out? frustum.vec3
---@return frustum.vec3
function Volume:spacing(out) end

---The corners of the box: the origin, and size * spacing.
---@param out_min? frustum.vec3
---@param out_max? frustum.vec3
---@return frustum.vec3 min, frustum.vec3 max
function Volume:bounds(out_min, out_max) end

---The lowest and the highest value.
---@return number low, number high
function Volume:range() end

---The type of the stored numbers.
---@return "u8"|"u16"|"i16"|"f32"
function Volume:type() end

---A value is the stored number * slope + intercept.
---@return number slope, number intercept
function Volume:scale() end

---The stored numbers, little-endian, with x varying fastest.
---@return string
function Volume:bytes() end

---How many voxels were NaN, or beyond 1e37, in the data.
---@return integer
function Volume:nan_count() end

---The different values that the voxels have, in ascending order. It fails if there are more than 4,096.
---@return number[]? values
---@return string? problem
function Volume:labels() end

---The value of a voxel. The first is (0, 0, 0).
---@param x integer
---@param y integer
---@param z integer
---@return number
function Volume:get(x, y, z) end

---The trilinear value at coordinates that run from 0 to 1 over the box, and are clamped.
---@param u number
---@param v number
---@param w number
---@return number
---@overload fun(self: frustum.volume, coordinates: frustum.vec3|number[]): number
function Volume:sample(u, v, w) end

---Makes a transfer function from points `{ value, r, g, b, extinction }` in ascending order of value.
---@param points number[][] Two at one value make a jump.
---@return frustum.transfer
function F.transfer(points) end

---The color and extinction at a value. Beyond the first and last points they stay the same.
---@param value number
---@return number r, number g, number b, number extinction
function Transfer:sample(value) end

---The points that it was made from, as a new list of `{ value, r, g, b, extinction }`.
---@return number[][]
function Transfer:points() end

F.load_volume = require "frustum.formats.load_volume"
