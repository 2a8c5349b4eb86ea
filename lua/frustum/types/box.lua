---@meta
-- Boxes.

---@class frustum
local F = {}

---A box, or the list { min, max }.
---@alias frustum.box_like frustum.box|frustum.vec3_like[]

---A box with faces along the axes, in doubles. Touching counts as overlapping. It may be empty.
---@class frustum.box
---@field min frustum.vec3 Reading gives a copy, so assign a whole vector to change it.
---@field max frustum.vec3 The same.
local Box = {}

---Makes a box from two corners, or copies one. With no arguments it is empty.
---@param min frustum.vec3_like
---@param max frustum.vec3_like
---@param out? frustum.box
---@return frustum.box
---@overload fun(other?: frustum.box_like, out?: frustum.box): frustum.box
function F.box(min, max, out) end

---The smallest box around points. It leaves out those with a NaN.
---@param points frustum.vec3_like[]|frustum.bulk
---@param out? frustum.box
---@return frustum.box
function F.box_of(points, out) end

---Changes both corners. With no arguments it becomes empty.
---@param min frustum.vec3_like
---@param max frustum.vec3_like
---@return frustum.box self
---@overload fun(self: frustum.box, other?: frustum.box_like): frustum.box
function Box:set(min, max) end

---A copy.
---@param out? frustum.box
---@return frustum.box
function Box:copy(out) end

---The six numbers.
---@return number min_x
---@return number min_y
---@return number min_z
---@return number max_x
---@return number max_y
---@return number max_z
function Box:unpack() end

---`min` and `max`, with no garbage if both have an `out`.
---@param out_min? frustum.vec3
---@param out_max? frustum.vec3
---@return frustum.vec3 min
---@return frustum.vec3 max
function Box:bounds(out_min, out_max) end

---The eight corners, with x changing fastest; none if it is empty.
---@param out? frustum.vec3[]
---@return frustum.vec3[]
function Box:corners(out) end

---Whether it holds no point.
---@return boolean
function Box:is_empty() end

---The smallest box around this and another, or a point.
---@param other frustum.box_like|frustum.vec3_like
---@param out? frustum.box
---@return frustum.box
function Box:merge(other, out) end

---The part that is in both, perhaps empty.
---@param other frustum.box_like
---@param out? frustum.box
---@return frustum.box
function Box:intersection(other, out) end

---The box, moved.
---@param offset frustum.vec3_like
---@param out? frustum.box
---@return frustum.box
---@overload fun(self: frustum.box, x: number, y: number, z: number, out?: frustum.box): frustum.box
function Box:translate(offset, out) end

---The box with each face moved outwards, or inwards by a negative margin.
---@param margin number|frustum.vec3_like
---@param out? frustum.box
---@return frustum.box
function Box:expand(margin, out) end

---Whether the two share a point. With a model matrix, the other box may be turned, and the test is still exact.
---@param other frustum.box_like
---@param model? frustum.mat4 affine, from the other's space
---@return boolean
function Box:overlaps(other, model) end

---Whether each coordinate is within a tolerance of `b`'s.
---@param b frustum.box_like
---@param tolerance? number 1e-6 by default
---@return boolean
function Box:is_close(b, tolerance) end

---Whether it shares a point with a sphere.
---@param center frustum.vec3_like
---@param radius number
---@return boolean
function Box:overlaps_sphere(center, radius) end

---Whether it holds all of another box, or a point.
---@param other frustum.box_like|frustum.vec3_like
---@return boolean
function Box:contains(other) end

---The center; zero if it is empty.
---@param out? frustum.vec3
---@return frustum.vec3
function Box:center(out) end

---The lengths of its sides; zero if it is empty.
---@param out? frustum.vec3
---@return frustum.vec3
function Box:size(out) end

---The point of the box that is nearest to another, or nil if it is empty.
---@param point frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3?
---@return string? message
function Box:closest_point(point, out) end

---The distance to a point: 0 if that is inside.
---@param point frustum.vec3_like
---@return number
function Box:distance(point) end

---The smallest box around its image under an affine matrix.
---@param matrix frustum.mat4
---@param out? frustum.box
---@return frustum.box
function Box:transform(matrix, out) end
