---@meta
-- Matrices.

---@class frustum
local F = {}

---Whether 16 numbers run row by row or column by column.
---@alias frustum.layout "rows"|"columns"

---A 4x4 matrix of doubles, which acts on column vectors.
---@class frustum.mat4
---@operator mul(frustum.mat4): frustum.mat4
---@operator mul(frustum.vec4): frustum.vec4
local Mat4 = {}

---Makes a matrix from 16 numbers, or copies one. With no arguments it is the identity.
---@param values frustum.bulk
---@param layout frustum.layout
---@param out? frustum.mat4
---@return frustum.mat4
---@overload fun(other?: frustum.mat4, out?: frustum.mat4): frustum.mat4
function F.mat4(values, layout, out) end

---The matrix that moves points.
---@param offset frustum.vec3_like
---@param out? frustum.mat4
---@return frustum.mat4
---@overload fun(x: number, y: number, z: number, out?: frustum.mat4): frustum.mat4
function F.translation(offset, out) end

---The matrix that scales, by axis or evenly.
---@param scale frustum.vec3_like|number
---@param out? frustum.mat4
---@return frustum.mat4
---@overload fun(x: number, y: number, z: number, out?: frustum.mat4): frustum.mat4
function F.scaling(scale, out) end

---The matrix that turns about an axis, or by a quat.
---@param axis frustum.vec3_like
---@param angle number
---@param out? frustum.mat4
---@return frustum.mat4
---@overload fun(rotation: frustum.quat_like, out?: frustum.mat4): frustum.mat4
---@overload fun(angle: number, axis: frustum.vec3_like, out?: frustum.mat4): frustum.mat4
---@overload fun(angle: number, x: number, y: number, z: number, out?: frustum.mat4): frustum.mat4
function F.rotation(axis, angle, out) end

---The matrix that scales, then turns, then moves.
---@param translation frustum.vec3_like
---@param rotation? frustum.quat_like
---@param scale? frustum.vec3_like|number
---@param out? frustum.mat4
---@return frustum.mat4
function F.compose(translation, rotation, scale, out) end

---The matrix that mirrors in a plane.
---@param plane frustum.plane_like
---@param out? frustum.mat4
---@return frustum.mat4
function F.reflection(plane, out) end

---The view matrix that looks down -z at a target. Looking along `up` is fine.
---@param eye frustum.vec3_like
---@param target frustum.vec3_like
---@param up? frustum.vec3_like +y by default
---@param out? frustum.mat4
---@return frustum.mat4 view nil if the eye is at the target
---@return string? message
function F.look_at(eye, target, up, out) end

---The left-handed view matrix, which looks down +z.
---@param eye frustum.vec3_like
---@param target frustum.vec3_like
---@param up? frustum.vec3_like +y by default
---@param out? frustum.mat4
---@return frustum.mat4 view nil if the eye is at the target
---@return string? message
function F.look_at_lh(eye, target, up, out) end

---The matrix from NDC, y up, to pixels, y down. It leaves z alone.
---@param width number
---@param height number
---@param out? frustum.mat4
---@return frustum.mat4
function F.viewport(width, height, out) end

---Changes every element, or one.
---@param values frustum.bulk
---@param layout frustum.layout
---@return frustum.mat4 self
---@overload fun(self: frustum.mat4, other: frustum.mat4): frustum.mat4
---@overload fun(self: frustum.mat4, row: integer, column: integer, value: number): frustum.mat4
function Mat4:set(values, layout) end

---A copy.
---@param out? frustum.mat4
---@return frustum.mat4
function Mat4:copy(out) end

---One element. Rows and columns count from 1.
---@param row integer
---@param column integer
---@return number
function Mat4:get(row, column) end

---One row.
---@param row integer
---@param out? frustum.vec4
---@return frustum.vec4
function Mat4:row(row, out) end

---One column. The first three are where the axes go.
---@param column integer
---@param out? frustum.vec4
---@return frustum.vec4
function Mat4:column(column, out) end

---Changes one column. A vec3 leaves its last element alone.
---@param column integer
---@param value frustum.vec4_like|frustum.vec3_like
---@return frustum.mat4 self
function Mat4:set_column(column, value) end

---Where the origin goes: the top of the last column.
---@param out? frustum.vec3
---@return frustum.vec3
function Mat4:position(out) end

---Changes where the origin goes.
---@param position frustum.vec3_like
---@return frustum.mat4 self
---@overload fun(self: frustum.mat4, x: number, y: number, z: number): frustum.mat4
function Mat4:set_position(position) end

---`self * F.translation(offset)`: a move along its own axes.
---@param offset frustum.vec3_like
---@param out? frustum.mat4
---@return frustum.mat4
---@overload fun(self: frustum.mat4, x: number, y: number, z: number, out?: frustum.mat4): frustum.mat4
function Mat4:translate(offset, out) end

---`self * F.rotation(axis, angle)`: a turn about its own origin.
---@param axis frustum.vec3_like
---@param angle number
---@param out? frustum.mat4
---@return frustum.mat4
---@overload fun(self: frustum.mat4, rotation: frustum.quat_like, out?: frustum.mat4): frustum.mat4
---@overload fun(self: frustum.mat4, angle: number, axis: frustum.vec3_like, out?: frustum.mat4): frustum.mat4
---@overload fun(self: frustum.mat4, angle: number, x: number, y: number, z: number, out?: frustum.mat4): frustum.mat4
function Mat4:rotate(axis, angle, out) end

---`self * F.scaling(scale)`: a stretch along its own axes.
---@param scale frustum.vec3_like|number
---@param out? frustum.mat4
---@return frustum.mat4
---@overload fun(self: frustum.mat4, x: number, y: number, z: number, out?: frustum.mat4): frustum.mat4
function Mat4:scale(scale, out) end

---Whether it can be a model matrix: its last row is 0, 0, 0, 1 to within 1e-6, or it is not finite.
---@return boolean
function Mat4:is_affine() end

---Whether each element is within a tolerance of `b`'s.
---@param b frustum.mat4
---@param tolerance? number 1e-6 by default
---@return boolean
function Mat4:is_close(b, tolerance) end

---The 16 elements, as separate results.
---@param layout frustum.layout
---@return number ...
function Mat4:unpack(layout) end

---The 16 elements.
---@param layout frustum.layout
---@param out? number[]
---@return number[]
function Mat4:to_table(layout, out) end

---The 16 elements as packed float32.
---@param layout frustum.layout
---@return string
function Mat4:bytes(layout) end

---`self * b`. A vec4 is not divided by w.
---@param b frustum.mat4
---@param out? frustum.mat4
---@return frustum.mat4
---@overload fun(self: frustum.mat4, b: frustum.vec4_like, out?: frustum.vec4): frustum.vec4
function Mat4:mul(b, out) end

---The inverse, or nil if the matrix is singular to within rounding, at whatever scale.
---@param out? frustum.mat4
---@return frustum.mat4?
---@return string? message
function Mat4:inverse(out) end

---The transpose.
---@param out? frustum.mat4
---@return frustum.mat4
function Mat4:transpose(out) end

---The determinant.
---@return number
function Mat4:determinant() end

---The inverse transpose of the upper 3x3, for a GPU's normals, or nil if that is singular.
---@param out? frustum.mat4
---@return frustum.mat4?
---@return string? message
function Mat4:normal_matrix(out) end

---The parts that `F.compose` takes, or nil under shear or perspective. A mirror gives one negative scale.
---Axes that rounding has bent by up to 0.002 radians give the nearest rotation.
---@param out_translation? frustum.vec3
---@param out_rotation? frustum.quat
---@param out_scale? frustum.vec3
---@return frustum.vec3? translation
---@return frustum.quat|string rotation or the message
---@return frustum.vec3? scale
function Mat4:decompose(out_translation, out_rotation, out_scale) end

---A point's image, divided by w.
---@param point frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3
function Mat4:transform_point(point, out) end

---A direction's image, with no translation and not normalized.
---@param direction frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3
function Mat4:transform_direction(direction, out) end

---The unit normal of a surface's image, on the same side of it.
---@param normal frustum.vec3_like
---@param out? frustum.vec3
---@return frustum.vec3
function Mat4:transform_normal(normal, out) end

---The images of many points, divided by w.
---@param points frustum.bulk x, y, z each
---@param out? frustum.array f32 or f64
---@return frustum.array points f32, or f64 if the points or `out` are
function Mat4:transform_points(points, out) end

---The smallest axis-aligned box around a box's image under this affine matrix.
---@param min frustum.vec3_like
---@param max frustum.vec3_like
---@param out_min? frustum.vec3
---@param out_max? frustum.vec3
---@return frustum.vec3 min
---@return frustum.vec3 max
---@overload fun(self: frustum.mat4, box: frustum.box_like, ...: frustum.vec3): frustum.vec3, frustum.vec3
function Mat4:transform_box(min, max, out_min, out_max) end

---The smallest sphere around a sphere's image under this affine matrix.
---@param center frustum.vec3_like
---@param radius number
---@param out? frustum.vec3
---@return frustum.vec3 center
---@return number radius
function Mat4:transform_sphere(center, radius, out) end
