---@meta
-- Vectors.

---@class frustum
local F = {}

---A vec2, or a table of its components by position or by name.
---@alias frustum.vec2_like frustum.vec2|number[]|{ x: number, y: number }

---Two doubles.
---@class frustum.vec2
---@field x number
---@field y number
---@field [integer] number
---@operator add(frustum.vec2_like): frustum.vec2
---@operator sub(frustum.vec2_like): frustum.vec2
---@operator mul(frustum.vec2_like|number): frustum.vec2
---@operator div(frustum.vec2_like|number): frustum.vec2
---@operator unm: frustum.vec2
---@operator len: integer
local Vec2 = {}

---Makes a vec2, or copies one or the start of a longer vector. With no arguments it is zero.
---@param x number
---@param y number
---@param out? frustum.vec2
---@return frustum.vec2
---@overload fun(other?: frustum.vec2_like|frustum.vec3|frustum.vec4, out?: frustum.vec2): frustum.vec2
---@overload fun(all: number): frustum.vec2
function F.vec2(x, y, out) end

---Changes every component.
---@param x number
---@param y number
---@return frustum.vec2 self
---@overload fun(self: frustum.vec2, other: frustum.vec2_like): frustum.vec2
function Vec2:set(x, y) end

---The components.
---@return number x
---@return number y
function Vec2:unpack() end

---A copy.
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:copy(out) end

---`self + b`.
---@param b frustum.vec2_like
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:add(b, out) end

---`self - b`.
---@param b frustum.vec2_like
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:sub(b, out) end

---`-self`.
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:neg(out) end

---The dot product.
---@param b frustum.vec2_like
---@return number
function Vec2:dot(b) end

---The length.
---@return number
function Vec2:length() end

---The same, scaled to length 1. Zero stays zero.
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:normalize(out) end

---The point on the straight line that is `self` at 0 and `b` at 1.
---@param b frustum.vec2_like
---@param t number
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:lerp(b, t, out) end

---`self * b`, component by component.
---@param b frustum.vec2_like|number
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:mul(b, out) end

---`self / b`, component by component.
---@param b frustum.vec2_like|number
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:div(b, out) end

---The lesser of each pair of components.
---@param b frustum.vec2_like
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:min(b, out) end

---The greater of each pair of components.
---@param b frustum.vec2_like
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:max(b, out) end

---The distance to another point.
---@param b frustum.vec2_like
---@return number
function Vec2:distance(b) end

---The signed area of the parallelogram, positive if `b` is counter-clockwise of `self` with y up.
---@param b frustum.vec2_like
---@return number
function Vec2:cross(b) end

---`self + b * factor`.
---@param b frustum.vec2_like
---@param factor number
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:add_scaled(b, factor, out) end

---The square of the length.
---@return number
function Vec2:length_squared() end

---Whether each component is within a tolerance of `b`'s.
---@param b frustum.vec2_like
---@param tolerance? number 1e-6 by default
---@return boolean
function Vec2:is_close(b, tolerance) end

---Whether no component is infinite or NaN.
---@return boolean
function Vec2:is_finite() end

---The square of the distance to another point.
---@param b frustum.vec2_like
---@return number
function Vec2:distance_squared(b) end

---The angle between the two, from 0 to pi.
---@param b frustum.vec2_like
---@return number
function Vec2:angle(b) end

---The part that lies along `b`, which may have any length.
---@param b frustum.vec2_like
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:project(b, out) end

---The part that is at right angles to the normal `b`.
---@param b frustum.vec2_like
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:project_on_plane(b, out) end

---The direction after a bounce off a surface whose normal, of any length, is `b`.
---@param b frustum.vec2_like
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:reflect(b, out) end

---The direction after it crosses a surface whose normal `b` faces it; zero if it is wholly reflected.
---@param b frustum.vec2_like
---@param ratio number the refractive index that it leaves over the one that it enters
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:refract(b, ratio, out) end

---The point a step nearer to `b`, or `b` if that is within the step.
---@param b frustum.vec2_like
---@param step number
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:move_towards(b, step, out) end

---Each component, kept within bounds.
---@param low frustum.vec2_like|number
---@param high frustum.vec2_like|number
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:clamp(low, high, out) end

---The same, shortened if it is too long.
---@param longest number
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:clamp_length(longest, out) end

---The size of each component.
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:abs(out) end

---Each component, rounded down.
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:floor(out) end

---Each component, rounded up.
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:ceil(out) end

---Each component, rounded to the nearest integer. Halves go away from zero.
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:round(out) end

---The counter-clockwise turn to `b`, with y up, from -pi to pi.
---@param b frustum.vec2_like
---@return number
function Vec2:signed_angle(b) end

---The same, turned counter-clockwise, with y up.
---@param angle number
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:rotate(angle, out) end

---The same, turned a quarter turn counter-clockwise, with y up.
---@param out? frustum.vec2
---@return frustum.vec2
function Vec2:perpendicular(out) end

---The length, and the angle from +x towards +y.
---@return number length
---@return number angle
function Vec2:to_polar() end

---The vec2 with that length, at that angle from +x towards +y.
---@param length number
---@param angle number
---@param out? frustum.vec2
---@return frustum.vec2
function F.vec2_from_polar(length, angle, out) end

---A vec3, or a table of its components by position or by name.
---@alias frustum.vec3_like frustum.vec3|number[]|{ x: number, y: number, z: number }

---Three doubles: a point or a direction.
---@class frustum.vec3
---@field x number
---@field y number
---@field z number
---@field xy frustum.vec2 Any two to four letters read or write those components.
---@field xz frustum.vec2 A copy, as each of them is.
---@field [integer] number
---@operator add(frustum.vec3_like): frustum.vec3
---@operator sub(frustum.vec3_like): frustum.vec3
---@operator mul(frustum.vec3_like|number): frustum.vec3
---@operator div(frustum.vec3_like|number): frustum.vec3
---@operator unm: frustum.vec3
---@operator len: integer
local Vec3 = {}

---Makes a vec3, or copies one or the start of a vec4. With no arguments it is zero.
---@param x number
---@param y number
---@param z number
---@param out? frustum.vec3
---@return frustum.vec3
---@overload fun(xy: frustum.vec2_like, z: number, out?: frustum.vec3): frustum.vec3
---@overload fun(other?: frustum.vec3_like|frustum.vec4, out?: frustum.vec3): frustum.vec3
---@overload fun(all: number): frustum.vec3
function F.vec3(x, y, z, out) end

---Changes every component.
---@param x number
---@param y number
---@param z number
---@return frustum.vec3 self
---@overload fun(self: frustum.vec3, other: frustum.vec3_like): frustum.vec3
function Vec3:set(x, y, z) end

---The components.
---@return number x
---@return number y
---@return number z
function Vec3:unpack() end

---A copy.
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:copy(out) end

---`self + b`.
---@param b frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:add(b, out) end

---`self - b`.
---@param b frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:sub(b, out) end

---`-self`.
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:neg(out) end

---The dot product.
---@param b frustum.vec3_like
---@return number
function Vec3:dot(b) end

---The length.
---@return number
function Vec3:length() end

---The same, scaled to length 1. Zero stays zero.
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:normalize(out) end

---The point on the straight line that is `self` at 0 and `b` at 1.
---@param b frustum.vec3_like
---@param t number
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:lerp(b, t, out) end

---`self * b`, component by component.
---@param b frustum.vec3_like|number
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:mul(b, out) end

---`self / b`, component by component.
---@param b frustum.vec3_like|number
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:div(b, out) end

---The lesser of each pair of components.
---@param b frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:min(b, out) end

---The greater of each pair of components.
---@param b frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:max(b, out) end

---The distance to another point.
---@param b frustum.vec3_like
---@return number
function Vec3:distance(b) end

---The cross product.
---@param b frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:cross(b, out) end

---`self + b * factor`.
---@param b frustum.vec3_like
---@param factor number
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:add_scaled(b, factor, out) end

---The square of the length.
---@return number
function Vec3:length_squared() end

---Whether each component is within a tolerance of `b`'s.
---@param b frustum.vec3_like
---@param tolerance? number 1e-6 by default
---@return boolean
function Vec3:is_close(b, tolerance) end

---Whether no component is infinite or NaN.
---@return boolean
function Vec3:is_finite() end

---The square of the distance to another point.
---@param b frustum.vec3_like
---@return number
function Vec3:distance_squared(b) end

---The angle between the two, from 0 to pi.
---@param b frustum.vec3_like
---@return number
function Vec3:angle(b) end

---The part that lies along `b`, which may have any length.
---@param b frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:project(b, out) end

---The part that is at right angles to the normal `b`.
---@param b frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:project_on_plane(b, out) end

---The direction after a bounce off a surface whose normal, of any length, is `b`.
---@param b frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:reflect(b, out) end

---The direction after it crosses a surface whose normal `b` faces it; zero if it is wholly reflected.
---@param b frustum.vec3_like
---@param ratio number the refractive index that it leaves over the one that it enters
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:refract(b, ratio, out) end

---The point a step nearer to `b`, or `b` if that is within the step.
---@param b frustum.vec3_like
---@param step number
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:move_towards(b, step, out) end

---Each component, kept within bounds.
---@param low frustum.vec3_like|number
---@param high frustum.vec3_like|number
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:clamp(low, high, out) end

---The same, shortened if it is too long.
---@param longest number
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:clamp_length(longest, out) end

---The size of each component.
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:abs(out) end

---Each component, rounded down.
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:floor(out) end

---Each component, rounded up.
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:ceil(out) end

---Each component, rounded to the nearest integer. Halves go away from zero.
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:round(out) end

---The counter-clockwise turn to `b`, from -pi to pi, seen from the tip of an axis.
---@param b frustum.vec3_like
---@param axis frustum.vec3_like
---@return number
function Vec3:signed_angle(b, axis) end

---The same, turned by what `F.rotation` takes.
---@param axis frustum.vec3_like
---@param angle number
---@param out? frustum.vec3
---@return frustum.vec3
---@overload fun(self: frustum.vec3, rotation: frustum.quat_like, out?: frustum.vec3): frustum.vec3
---@overload fun(self: frustum.vec3, angle: number, axis: frustum.vec3_like, out?: frustum.vec3): frustum.vec3
function Vec3:rotate(axis, angle, out) end

---Some unit vector at right angles to this one, which is not zero.
---@param out? frustum.vec3
---@return frustum.vec3
function Vec3:perpendicular(out) end

---A vec4, or a table of its components by position or by name.
---@alias frustum.vec4_like frustum.vec4|number[]|{ x: number, y: number, z: number, w: number }

---Four doubles: a homogeneous point or a color.
---@class frustum.vec4
---@field x number
---@field y number
---@field z number
---@field w number
---@field xyz frustum.vec3 Any two to four letters read or write those components.
---@field xy frustum.vec2 A copy, as each of them is.
---@field [integer] number
---@operator add(frustum.vec4_like): frustum.vec4
---@operator sub(frustum.vec4_like): frustum.vec4
---@operator mul(frustum.vec4_like|number): frustum.vec4
---@operator div(frustum.vec4_like|number): frustum.vec4
---@operator unm: frustum.vec4
---@operator len: integer
local Vec4 = {}

---Makes a vec4, or copies one. With no arguments it is zero.
---@param x number
---@param y number
---@param z number
---@param w number
---@param out? frustum.vec4
---@return frustum.vec4
---@overload fun(other?: frustum.vec4_like, out?: frustum.vec4): frustum.vec4
---@overload fun(xyz: frustum.vec3_like, w: number, out?: frustum.vec4): frustum.vec4
---@overload fun(all: number): frustum.vec4
function F.vec4(x, y, z, w, out) end

---Changes every component.
---@param x number
---@param y number
---@param z number
---@param w number
---@return frustum.vec4 self
---@overload fun(self: frustum.vec4, other: frustum.vec4_like): frustum.vec4
function Vec4:set(x, y, z, w) end

---The components.
---@return number x
---@return number y
---@return number z
---@return number w
function Vec4:unpack() end

---A copy.
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:copy(out) end

---`self + b`.
---@param b frustum.vec4_like
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:add(b, out) end

---`self - b`.
---@param b frustum.vec4_like
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:sub(b, out) end

---`-self`.
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:neg(out) end

---The dot product.
---@param b frustum.vec4_like
---@return number
function Vec4:dot(b) end

---The length.
---@return number
function Vec4:length() end

---The same, scaled to length 1. Zero stays zero.
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:normalize(out) end

---The point on the straight line that is `self` at 0 and `b` at 1.
---@param b frustum.vec4_like
---@param t number
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:lerp(b, t, out) end

---`self * b`, component by component.
---@param b frustum.vec4_like|number
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:mul(b, out) end

---`self / b`, component by component.
---@param b frustum.vec4_like|number
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:div(b, out) end

---The lesser of each pair of components.
---@param b frustum.vec4_like
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:min(b, out) end

---The greater of each pair of components.
---@param b frustum.vec4_like
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:max(b, out) end

---The distance to another point.
---@param b frustum.vec4_like
---@return number
function Vec4:distance(b) end

---`self + b * factor`.
---@param b frustum.vec4_like
---@param factor number
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:add_scaled(b, factor, out) end

---The square of the length.
---@return number
function Vec4:length_squared() end

---Whether each component is within a tolerance of `b`'s.
---@param b frustum.vec4_like
---@param tolerance? number 1e-6 by default
---@return boolean
function Vec4:is_close(b, tolerance) end

---Whether no component is infinite or NaN.
---@return boolean
function Vec4:is_finite() end

---The square of the distance to another point.
---@param b frustum.vec4_like
---@return number
function Vec4:distance_squared(b) end

---The angle between the two, from 0 to pi.
---@param b frustum.vec4_like
---@return number
function Vec4:angle(b) end

---The part that lies along `b`, which may have any length.
---@param b frustum.vec4_like
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:project(b, out) end

---The part that is at right angles to the normal `b`.
---@param b frustum.vec4_like
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:project_on_plane(b, out) end

---The direction after a bounce off a surface whose normal, of any length, is `b`.
---@param b frustum.vec4_like
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:reflect(b, out) end

---The direction after it crosses a surface whose normal `b` faces it; zero if it is wholly reflected.
---@param b frustum.vec4_like
---@param ratio number the refractive index that it leaves over the one that it enters
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:refract(b, ratio, out) end

---The point a step nearer to `b`, or `b` if that is within the step.
---@param b frustum.vec4_like
---@param step number
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:move_towards(b, step, out) end

---Each component, kept within bounds.
---@param low frustum.vec4_like|number
---@param high frustum.vec4_like|number
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:clamp(low, high, out) end

---The same, shortened if it is too long.
---@param longest number
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:clamp_length(longest, out) end

---The size of each component.
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:abs(out) end

---Each component, rounded down.
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:floor(out) end

---Each component, rounded up.
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:ceil(out) end

---Each component, rounded to the nearest integer. Halves go away from zero.
---@param out? frustum.vec4
---@return frustum.vec4
function Vec4:round(out) end
