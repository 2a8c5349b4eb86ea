---@meta
-- Shaders and their symbolic values.

---@class frustum
local F = {}

F.shader = require "frustum.shader"

---The built-in materials.
F.shaders = require "frustum.materials"

---The functions of the shader language.
F.sl = require "frustum.shader.library"

---A compiled shader, for a draw's `shader`.
---@class frustum.shader
local Shader = {}

---Whether its vertex function changes positions, so that a mesh's bounds do not hold.
---@return boolean
function Shader:moves_vertices() end

---The shader in GLSL 3.30, and the attributes and uniforms that it takes.
---@param options? frustum.glsl_options
---@return frustum.glsl
function Shader:glsl(options) end

---Inside a shader: a number, vector, matrix, projection, texture or volume whose value is not yet known. Any one
---to four of the letters `xyzw`, of `rgba` or of `stpq` pick components.
---@class frustum.symbol
---@field [string] frustum.symbol
---@operator add(frustum.operand): frustum.symbol
---@operator sub(frustum.operand): frustum.symbol
---@operator mul(frustum.operand): frustum.symbol
---@operator div(frustum.operand): frustum.symbol
---@operator mod(frustum.operand): frustum.symbol
---@operator pow(frustum.operand): frustum.symbol
---@operator unm: frustum.symbol
local Symbol = {}

---As `sl.dot`.
---@param b frustum.operand
---@return frustum.symbol
function Symbol:dot(b) end

---As `sl.cross`.
---@param b frustum.operand
---@return frustum.symbol
function Symbol:cross(b) end

---As `sl.length`.
---@return frustum.symbol
function Symbol:length() end

---As `sl.normalize`.
---@return frustum.symbol
function Symbol:normalize() end

---As `sl.mix`.
---@param b frustum.operand
---@param t frustum.operand
---@return frustum.symbol
function Symbol:lerp(b, t) end

---For a mat4: the transformed point, divided by w.
---@param point frustum.operand
---@return frustum.symbol
function Symbol:transform_point(point) end

---For a mat4: the transformed direction.
---@param direction frustum.operand
---@return frustum.symbol
function Symbol:transform_direction(direction) end

---For a mat4: the transformed normal, of unit length.
---@param normal frustum.operand
---@return frustum.symbol
function Symbol:transform_normal(normal) end

---For a mat4: its rows as columns.
---@return frustum.symbol
function Symbol:transpose() end

---For a mat4: its inverse, which is not finite if there is none.
---@return frustum.symbol
function Symbol:inverse() end

---The components of a vector.
---@return frustum.symbol ...
function Symbol:unpack() end

---A symbol, or a constant in its place.
---@alias frustum.operand frustum.symbol|number|(number|frustum.symbol)[]|frustum.vec2|frustum.vec3|frustum.vec4

---The mesh's own attributes, in model space.
---@class frustum.vertex_inputs
---@field position frustum.symbol vec3
---@field normal frustum.symbol vec3
---@field uv frustum.symbol vec2; 0 if the mesh has none
---@field color frustum.symbol vec4; 1 if the mesh has none

---What a fragment function knows of its point, and the vertex function's varyings by name.
---@class frustum.fragment_inputs
---@field position frustum.symbol vec3 in world space
---@field normal frustum.symbol vec3 in world space, not yet of unit length
---@field eye frustum.symbol vec3, the eye in world space; for a parallel projection, one unit towards it
---@field uv frustum.symbol vec2
---@field color frustum.symbol vec4
---@field pixel frustum.symbol vec2; the top left pixel's center is (0.5, 0.5)
---@field screen_uv frustum.symbol vec2, `pixel` over the target's size
---@field depth frustum.symbol 0 at the near plane, 1 at the far plane
---@field front frustum.symbol 1 on a front face, 0 on a back face
---@field normal_sign frustum.symbol 1 or -1, which turns `normal` to the side that is seen
---@field [string] frustum.symbol
