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

---Makes a vec2, or copies one. With no arguments it is zero.
---@param x number
---@param y number
---@param out? frustum.vec2
---@return frustum.vec2
---@overload fun(other?: frustum.vec2_like, out?: frustum.vec2): frustum.vec2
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

---A vec3, or a table of its components by position or by name.
---@alias frustum.vec3_like frustum.vec3|number[]|{ x: number, y: number, z: number }

---Three doubles: a point or a direction.
---@class frustum.vec3
---@field x number
---@field y number
---@field z number
---@field [integer] number
---@operator add(frustum.vec3_like): frustum.vec3
---@operator sub(frustum.vec3_like): frustum.vec3
---@operator mul(frustum.vec3_like|number): frustum.vec3
---@operator div(frustum.vec3_like|number): frustum.vec3
---@operator unm: frustum.vec3
---@operator len: integer
local Vec3 = {}

---Makes a vec3, or copies one. With no arguments it is zero.
---@param x number
---@param y number
---@param z number
---@param out? frustum.vec3
---@return frustum.vec3
---@overload fun(other?: frustum.vec3_like, out?: frustum.vec3): frustum.vec3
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

---A vec4, or a table of its components by position or by name.
---@alias frustum.vec4_like frustum.vec4|number[]|{ x: number, y: number, z: number, w: number }

---Four doubles: a homogeneous point or a color.
---@class frustum.vec4
---@field x number
---@field y number
---@field z number
---@field w number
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
