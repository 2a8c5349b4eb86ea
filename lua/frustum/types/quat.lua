---@meta
-- Quaternions.

---@class frustum
local F = {}

---A quat, or a table of its components by position or by name.
---@alias frustum.quat_like frustum.quat|number[]|{ x: number, y: number, z: number, w: number }

---A rotation, with `w` as its scalar part. It is normalized wherever it is used as one.
---@class frustum.quat
---@field x number
---@field y number
---@field z number
---@field w number
---@field [integer] number
---@operator add(frustum.quat_like): frustum.quat
---@operator sub(frustum.quat_like): frustum.quat
---@operator mul(frustum.quat|number): frustum.quat
---@operator mul(frustum.vec3): frustum.vec3
---@operator unm: frustum.quat
---@operator len: integer
local Quat = {}

---Makes a quat, or copies one. With no arguments it is the identity.
---@param x number
---@param y number
---@param z number
---@param w number
---@param out? frustum.quat
---@return frustum.quat
---@overload fun(other?: frustum.quat_like, out?: frustum.quat): frustum.quat
function F.quat(x, y, z, w, out) end

---Changes every component.
---@param x number
---@param y number
---@param z number
---@param w number
---@return frustum.quat self
---@overload fun(self: frustum.quat, other: frustum.quat_like): frustum.quat
function Quat:set(x, y, z, w) end

---The components.
---@return number x
---@return number y
---@return number z
---@return number w
function Quat:unpack() end

---A copy.
---@param out? frustum.quat
---@return frustum.quat
function Quat:copy(out) end

---`self + b`.
---@param b frustum.quat_like
---@param out? frustum.quat
---@return frustum.quat
function Quat:add(b, out) end

---`self - b`.
---@param b frustum.quat_like
---@param out? frustum.quat
---@return frustum.quat
function Quat:sub(b, out) end

---`-self`.
---@param out? frustum.quat
---@return frustum.quat
function Quat:neg(out) end

---The dot product.
---@param b frustum.quat_like
---@return number
function Quat:dot(b) end

---The length.
---@return number
function Quat:length() end

---The same, scaled to length 1. Zero stays zero.
---@param out? frustum.quat
---@return frustum.quat
function Quat:normalize(out) end

---The point on the straight line that is `self` at 0 and `b` at 1.
---@param b frustum.quat_like
---@param t number
---@param out? frustum.quat
---@return frustum.quat
function Quat:lerp(b, t, out) end

---`self * b`: the turn `b` followed by this one, or the vector `b` turned.
---@param b frustum.quat_like|number
---@param out? frustum.quat
---@return frustum.quat
---@overload fun(self: frustum.quat, b: frustum.vec3, out?: frustum.vec3): frustum.vec3
function Quat:mul(b, out) end

---The conjugate, which for a unit quat is the opposite turn.
---@param out? frustum.quat
---@return frustum.quat
function Quat:conjugate(out) end

---The inverse, or nil for zero.
---@param out? frustum.quat
---@return frustum.quat?
---@return string? message
function Quat:inverse(out) end

---The rotation a share `t` of the short way to `b`, at constant speed.
---@param b frustum.quat_like
---@param t number
---@param out? frustum.quat
---@return frustum.quat
function Quat:slerp(b, t, out) end

---`self + b * factor`.
---@param b frustum.quat_like
---@param factor number
---@param out? frustum.quat
---@return frustum.quat
function Quat:add_scaled(b, factor, out) end

---The square of the length.
---@return number
function Quat:length_squared() end

---Whether each component is within a tolerance of `b`'s, or of `-b`'s, which is the same rotation.
---@param b frustum.quat_like
---@param tolerance? number 1e-6 by default
---@return boolean
function Quat:is_close(b, tolerance) end

---Whether no component is infinite or NaN.
---@return boolean
function Quat:is_finite() end

---The angle of the shortest turn to `b`, from 0 to pi.
---@param b frustum.quat_like
---@return number
function Quat:angle(b) end

---The rotation a step of so many radians nearer to `b`, or `b` if that is within the step.
---@param b frustum.quat_like
---@param step number
---@param out? frustum.quat
---@return frustum.quat
function Quat:rotate_towards(b, step, out) end

---The turn about the same axis by a multiple of the angle.
---@param exponent number
---@param out? frustum.quat
---@return frustum.quat
function Quat:pow(exponent, out) end

---Where it turns -z, the way that a camera looks.
---@param out? frustum.vec3
---@return frustum.vec3
function Quat:direction(out) end

---The unit axis and the angle.
---@param out? frustum.vec3
---@return frustum.vec3 axis
---@return number angle from 0 to pi
function Quat:to_axis_angle(out) end

---The angles about x, y and z that `F.quat_from_euler` would take.
---@param order? frustum.euler_order
---@return number x
---@return number y
---@return number z
function Quat:to_euler(order) end

---The product of three turns, read from left to right. The default, "yxz", is yaw * pitch * roll.
---@alias frustum.euler_order "yxz"|"xyz"|"xzy"|"yzx"|"zxy"|"zyx"

---The rotation made of turns about x, y and z.
---@param x number
---@param y number
---@param z number
---@param order? frustum.euler_order
---@param out? frustum.quat
---@return frustum.quat
function F.quat_from_euler(x, y, z, order, out) end

---A turn that is counter-clockwise seen from the axis's tip.
---@param axis frustum.vec3_like
---@param angle number
---@param out? frustum.quat
---@return frustum.quat
---@overload fun(angle: number, axis: frustum.vec3_like, out?: frustum.quat): frustum.quat
function F.quat_from_axis_angle(axis, angle, out) end

---The rotation that `matrix:decompose()` gives.
---@param matrix frustum.mat4
---@param out? frustum.quat
---@return frustum.quat?
---@return string? message
function F.quat_from_matrix(matrix, out) end

---The shortest turn from one direction to another.
---@param from frustum.vec3_like
---@param to frustum.vec3_like
---@param out? frustum.quat
---@return frustum.quat
function F.quat_between(from, to, out) end

---The rotation that turns -z to a direction, with +y as near to `up` as it can be.
---@param direction frustum.vec3_like
---@param up? frustum.vec3_like +y by default
---@param out? frustum.quat
---@return frustum.quat
function F.quat_from_direction(direction, up, out) end
