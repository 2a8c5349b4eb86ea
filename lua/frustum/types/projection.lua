---@meta
-- Projections.

---@class frustum
local F = {}

F.cascades = require "frustum.cascades"

---The range of z / w in clip space.
---@alias frustum.depth_convention "minus_one_to_one"|"zero_to_one"

---How a projection's matrix maps to clip space.
---@class frustum.conventions
---@field depth? frustum.depth_convention "minus_one_to_one" by default; `F.projection` requires it
---@field reversed? boolean the near plane has the highest depth
---@field flip_y? boolean y points down in clip space
---@field left_handed? boolean the eye looks down +z

---A perspective's view volume: either `fov_y` and `aspect`, or its four sides on the near plane.
---@class frustum.perspective_options: frustum.conventions
---@field near number above 0
---@field far number above `near`; may be math.huge
---@field fov_y? number in radians
---@field aspect? number width over height
---@field left? number
---@field right? number
---@field bottom? number
---@field top? number

---An orthographic view volume. `bottom` may be above `top`, and `near` may be negative.
---@class frustum.orthographic_options: frustum.conventions
---@field left number
---@field right number
---@field bottom number
---@field top number
---@field near number
---@field far number above `near`

---A map to clip space that knows its conventions. Times a view matrix, it is a camera in world space.
---@class frustum.projection
---@operator mul(frustum.mat4): frustum.projection
---@operator mul(frustum.vec4): frustum.vec4
local Projection = {}

---Makes a perspective projection.
---@param options frustum.perspective_options
---@param out? frustum.projection
---@return frustum.projection
function F.perspective(options, out) end

---Makes an orthographic projection.
---@param options frustum.orthographic_options
---@param out? frustum.projection
---@return frustum.projection
function F.orthographic(options, out) end

---A calibrated camera, in pixels. The first pixel's center is at (0, 0), as in OpenCV.
---@class frustum.pinhole_options: frustum.conventions
---@field fx number
---@field fy number
---@field cx number
---@field cy number
---@field width number
---@field height number
---@field near number above 0
---@field far number above `near`; may be math.huge

---Makes the projection of OpenCV's camera, whose space has x right, y down and z forward.
---@param options frustum.pinhole_options
---@param out? frustum.projection
---@return frustum.projection
function F.pinhole(options, out) end

---Wraps a matrix that is in the given conventions, or gives nil if it is singular.
---@param matrix frustum.mat4
---@param options frustum.conventions
---@param out? frustum.projection
---@return frustum.projection?
---@return string? message
function F.projection(matrix, options, out) end

---Becomes a copy of another.
---@param other frustum.projection
---@return frustum.projection self
function Projection:set(other) end

---A copy.
---@param out? frustum.projection
---@return frustum.projection
function Projection:copy(out) end

---The matrix in the projection's conventions, for a GPU.
---@param out? frustum.mat4
---@return frustum.mat4
function Projection:matrix(out) end

---The conventions, as `F.projection` takes them.
---@param out? table
---@return frustum.conventions
function Projection:conventions(out) end

---`self * b`: the projection from a matrix's source space, or a vec4's clip coordinates.
---@param b frustum.mat4
---@param out? frustum.projection
---@return frustum.projection
---@overload fun(self: frustum.projection, b: frustum.vec4_like, out?: frustum.vec4): frustum.vec4
function Projection:mul(b, out) end

---The projection whose near plane is `plane`; nil unless that discards the eye and keeps part of the view.
---@param plane frustum.plane_like
---@param out? frustum.projection
---@return frustum.projection?
---@return string? message
function Projection:oblique(plane, out) end

---The projection that shows just the rectangle x, y, w, h of a picture of that width and height.
---@param x number
---@param y number
---@param w number
---@param h number
---@param width number
---@param height number
---@param out? frustum.projection
---@return frustum.projection
function Projection:crop(x, y, w, h, width, height, out) end

---The distances of the near and far planes along the view's axis, before any oblique plane.
---@return number near
---@return number far may be math.huge
function Projection:range() end

---The same view between two other distances along its axis. They replace an oblique plane too.
---@param near number
---@param far number above `near`; may be math.huge for a perspective
---@param out? frustum.projection
---@return frustum.projection
function Projection:slice(near, far, out) end

---The depth at the original far plane along an NDC ray: 1, or less if oblique.
---@param nx number
---@param ny number up, even with flip_y
---@return number
function Projection:depth_span(nx, ny) end

---Whether the matrices multiplied on have a negative determinant.
---@return boolean
function Projection:is_mirrored() end

---Whether the near plane was replaced by `oblique`.
---@return boolean
function Projection:is_oblique() end

---The eye with w = 1 or, for a parallel projection, the unit direction towards it with w = 0.
---@param out? frustum.vec4
---@return frustum.vec4
function Projection:eye(out) end

---A point's pixel coordinates and depth, or nil if it is at or behind the eye.
---@param point frustum.vec3_like
---@param width number
---@param height number
---@return number? x
---@return number|string y or the message
---@return number? depth
function Projection:project(point, width, height) end

---The point with those pixel coordinates and that depth, or nil if the ray never reaches that depth.
---@param x number
---@param y number
---@param depth number
---@param width number
---@param height number
---@param out? frustum.vec3
---@return frustum.vec3?
---@return string? message
function Projection:unproject(x, y, depth, width, height, out) end

---The ray through pixel coordinates, or nil and a message if the projection is singular.
---@param x number
---@param y number
---@param width number
---@param height number
---@param out_origin? frustum.vec3
---@param out_direction? frustum.vec3
---@return frustum.vec3 origin on the original near plane
---@return frustum.vec3 direction of length 1
function Projection:ray(x, y, width, height, out_origin, out_direction) end

---The region in view. An oblique projection's ends at the original far plane.
---@param out? frustum.frustum
---@return frustum.frustum view nil if the projection is singular
---@return string? message
function Projection:frustum(out) end

---Orders items from near to far, by their centers' distances along the view's axis. Ties keep their order, and
---cleared items and those with a NaN come last.
---@param set frustum.items
---@param indices? frustum.bulk by default, every item in use
---@param out? frustum.array u32; may be `indices`
---@return frustum.array indices u32
function Projection:sort(set, indices, out) end

---How many pixels high each item looks: the diameter of its sphere, or its box's diagonal, at its center's distance.
---It is math.huge for one that reaches the eye's plane, and 0 for one that is behind it or cleared.
---@param set frustum.items
---@param indices frustum.bulk? nil for every item
---@param height number of the picture
---@param out? frustum.array f32
---@return frustum.array sizes f32, one for each index
function Projection:screen_sizes(set, indices, height, out) end
