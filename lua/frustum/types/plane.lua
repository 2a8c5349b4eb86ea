---@meta
-- Planes, rays and segments against simple shapes, and nearest points.

---@class frustum
local F = {}

---A plane, or its coefficients a, b, c, d.
---@alias frustum.plane_like frustum.plane|frustum.vec4_like

---Keeps the side where ax + by + cz + d >= 0. Its normal always has length 1.
---@class frustum.plane
---@field a number Read only.
---@field b number Read only.
---@field c number Read only.
---@field d number Read only.
---@operator unm: frustum.plane
local Plane = {}

---Makes a plane from its coefficients, or from a normal and a point.
---@param a number
---@param b number
---@param c number
---@param d number
---@param out? frustum.plane
---@return frustum.plane
---@overload fun(normal: frustum.vec3_like, point: frustum.vec3_like, out?: frustum.plane): frustum.plane
---@overload fun(other: frustum.plane_like, out?: frustum.plane): frustum.plane
function F.plane(a, b, c, d, out) end

---The plane that keeps the side from which the points run counter-clockwise, or nil if they are in line.
---@param p frustum.vec3_like
---@param q frustum.vec3_like
---@param r frustum.vec3_like
---@param out? frustum.plane
---@return frustum.plane?
---@return string? message
function F.plane_from_points(p, q, r, out) end

---Changes the plane, taking what `F.plane` takes.
---@param a number
---@param b number
---@param c number
---@param d number
---@return frustum.plane self
---@overload fun(self: frustum.plane, normal: frustum.vec3_like, point: frustum.vec3_like): frustum.plane
---@overload fun(self: frustum.plane, other: frustum.plane_like): frustum.plane
function Plane:set(a, b, c, d) end

---A copy.
---@param out? frustum.plane
---@return frustum.plane
function Plane:copy(out) end

---The coefficients.
---@return number a
---@return number b
---@return number c
---@return number d
function Plane:unpack() end

---The unit normal, which points to the kept side.
---@param out? frustum.vec3
---@return frustum.vec3
function Plane:normal(out) end

---A point's distance, negative on the discarded side.
---@param point frustum.vec3_like
---@return number
function Plane:distance(point) end

---The point of the plane that is nearest to another.
---@param point frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3
function Plane:closest_point(point, out) end

---The plane's image, or nil if the matrix is singular.
---@param matrix frustum.mat4
---@param out? frustum.plane
---@return frustum.plane?
---@return string? message
function Plane:transform(matrix, out) end

---`-self`: the same plane, keeping the other side.
---@param out? frustum.plane
---@return frustum.plane
function Plane:neg(out) end

---Whether each coefficient is within a tolerance of `b`'s.
---@param b frustum.plane_like
---@param tolerance? number 1e-6 by default
---@return boolean
function Plane:is_close(b, tolerance) end

---Where a ray enters and leaves a box, in lengths of `direction`, or nil.
---@param origin frustum.vec3_like
---@param direction frustum.vec3_like
---@param min frustum.vec3_like
---@param max frustum.vec3_like
---@return number? t_enter 0 from inside
---@return number? t_exit
---@overload fun(origin: frustum.vec3_like, direction: frustum.vec3_like, box: frustum.box_like): number?, number?
function F.ray_box(origin, direction, min, max) end

---Where a ray enters and leaves a sphere, or nil.
---@param origin frustum.vec3_like
---@param direction frustum.vec3_like
---@param center frustum.vec3_like
---@param radius number
---@return number? t_enter 0 from inside
---@return number? t_exit
function F.ray_sphere(origin, direction, center, radius) end

---Where a ray meets a plane from either side, or nil.
---@param origin frustum.vec3_like
---@param direction frustum.vec3_like
---@param plane frustum.plane_like
---@return number? t
function F.ray_plane(origin, direction, plane) end

---Where a ray meets a triangle from either side, or nil. No ray slips through a shared edge.
---@param origin frustum.vec3_like
---@param direction frustum.vec3_like
---@param a frustum.vec3_like
---@param b frustum.vec3_like
---@param c frustum.vec3_like
---@return number? t
---@return number? u the weight of a
---@return number? v the weight of b
---@return number? w the weight of c
function F.ray_triangle(origin, direction, a, b, c) end

---Where a segment enters and leaves a box, from 0 at its start to 1 at its end, or nil.
---@param from frustum.vec3_like
---@param to frustum.vec3_like
---@param min frustum.vec3_like
---@param max frustum.vec3_like
---@return number? t_enter
---@return number? t_exit
---@overload fun(from: frustum.vec3_like, to: frustum.vec3_like, box: frustum.box_like): number?, number?
function F.segment_box(from, to, min, max) end

---Where a segment enters and leaves a sphere, or nil.
---@param from frustum.vec3_like
---@param to frustum.vec3_like
---@param center frustum.vec3_like
---@param radius number
---@return number? t_enter
---@return number? t_exit
function F.segment_sphere(from, to, center, radius) end

---Where a segment meets a plane, or nil.
---@param from frustum.vec3_like
---@param to frustum.vec3_like
---@param plane frustum.plane_like
---@return number? t
function F.segment_plane(from, to, plane) end

---Where a segment meets a triangle, or nil.
---@param from frustum.vec3_like
---@param to frustum.vec3_like
---@param a frustum.vec3_like
---@param b frustum.vec3_like
---@param c frustum.vec3_like
---@return number? t
---@return number? u the weight of a
---@return number? v the weight of b
---@return number? w the weight of c
function F.segment_triangle(from, to, a, b, c) end

---The point of the segment from a to b that is nearest to another.
---@param point frustum.vec3_like
---@param a frustum.vec3_like
---@param b frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3
---@return number t 0 at a and 1 at b
function F.closest_point_on_segment(point, a, b, out) end

---The point of the endless line through a and b that is nearest to another.
---@param point frustum.vec3_like
---@param a frustum.vec3_like
---@param b frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3
---@return number t 0 at a and 1 at b
function F.closest_point_on_line(point, a, b, out) end

---The point of a triangle that is nearest to another.
---@param point frustum.vec3_like
---@param a frustum.vec3_like
---@param b frustum.vec3_like
---@param c frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3
function F.closest_point_on_triangle(point, a, b, c, out) end

---The nearest points of the segments from a to b and from c to d.
---@param a frustum.vec3_like
---@param b frustum.vec3_like
---@param c frustum.vec3_like
---@param d frustum.vec3_like
---@param out_p? frustum.vec3
---@param out_q? frustum.vec3
---@return frustum.vec3 p on the first
---@return frustum.vec3 q on the second
---@return number s 0 at a and 1 at b
---@return number t 0 at c and 1 at d
function F.closest_points_on_segments(a, b, c, d, out_p, out_q) end

---The nearest points of the endless lines through a and b and through c and d.
---@param a frustum.vec3_like
---@param b frustum.vec3_like
---@param c frustum.vec3_like
---@param d frustum.vec3_like
---@param out_p? frustum.vec3
---@param out_q? frustum.vec3
---@return frustum.vec3 p on the first
---@return frustum.vec3 q on the second
---@return number s 0 at a and 1 at b
---@return number t 0 at c and 1 at d
function F.closest_points_on_lines(a, b, c, d, out_p, out_q) end

---The weights of a, b and c at p, all >= 0 inside, or nil if the triangle has no area.
---@param a frustum.vec2_like
---@param b frustum.vec2_like
---@param c frustum.vec2_like
---@param p frustum.vec2_like
---@return number? u
---@return number|string v or the message
---@return number? w
function F.barycentric(a, b, c, p) end
