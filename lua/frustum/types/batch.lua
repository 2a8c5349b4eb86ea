---@meta
-- Transforms of many items at once. They work in float32, with matrices by columns, and one item may stand for all.

---@class frustum
local F = {}

---`F.compose` for each item. A rotation of four zeros is none.
---@param translations frustum.bulk|frustum.vec3_like x, y, z each
---@param rotations? frustum.bulk|frustum.quat_like x, y, z, w each
---@param scales? frustum.bulk|frustum.vec3_like|number x, y, z each
---@param out? frustum.array f32
---@return frustum.array matrices
function F.compose_all(translations, rotations, scales, out) end

---`a * b` for each pair of matrices.
---@param a frustum.bulk|frustum.mat4|frustum.projection
---@param b frustum.bulk|frustum.mat4
---@param out? frustum.array f32
---@return frustum.array matrices
function F.mul_all(a, b, out) end

---The world matrices of a hierarchy: each is its parent's times its own local one.
---@param locals frustum.bulk|frustum.mat4
---@param parents frustum.bulk for each, an earlier index or 0
---@param out? frustum.array f32
---@return frustum.array matrices
function F.flatten(locals, parents, out) end

---Moves each point by the weighted sum of its joints' matrices.
---@param points frustum.bulk x, y, z each
---@param joints frustum.bulk 4 each, or 8, 12 and so on, counted from 1
---@param weights frustum.bulk one for each joint, used as they are
---@param matrices frustum.bulk|frustum.mat4 an affine matrix for each joint
---@param out? frustum.array f32
---@return frustum.array
function F.skin(points, joints, weights, matrices, out) end

---The unit normals of a surface that `F.skin` moves, right under any scale.
---@param normals frustum.bulk x, y, z each
---@param joints frustum.bulk 4 each, or 8, 12 and so on, counted from 1
---@param weights frustum.bulk one for each joint, used as they are
---@param matrices frustum.bulk|frustum.mat4 an affine matrix for each joint
---@param out? frustum.array f32
---@return frustum.array
function F.skin_normals(normals, joints, weights, matrices, out) end

---The unit tangents of a surface that `F.skin` moves. Each keeps its w.
---@param tangents frustum.bulk x, y, z, w each
---@param joints frustum.bulk 4 each, or 8, 12 and so on, counted from 1
---@param weights frustum.bulk one for each joint, used as they are
---@param matrices frustum.bulk|frustum.mat4 an affine matrix for each joint
---@param out? frustum.array f32
---@return frustum.array
function F.skin_tangents(tangents, joints, weights, matrices, out) end
