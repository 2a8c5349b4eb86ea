-- What the compiler needs of C: csrc/bind/shader.c.

---@class frustum.shader.backend
---@field MAX_ATTRIBUTES integer
---@field MAX_ROWS integer
---@field MAX_MAPS integer
---@field MAX_NESTING integer
---@field MAX_WORK integer
---@field MAX_UNIFORMS integer
---@field MAX_UNIFORM_VALUES integer
---@field slots table<string, integer> of csrc/shade/program.h
---@field sources table<string, integer> where the pass's constants are
---@field ops table<string, integer> of csrc/shade/ops.h, as are the next two
---@field steps table<string, integer>
---@field operands table<string, integer>
---@field evaluate fun(op: integer, ...: number): number
---@field new fun(compile: function, traits: table, sources: number[], uniforms: table[], ...): frustum.shader
---@field add_bare_variant fun(shader: frustum.shader) the one for a draw that lacks all that it may
---@field form_for fun(shader: frustum.shader, mesh: frustum.mesh): frustum.shader for the sizes of its attributes
---@field tolerate fun(names: table<string, boolean>) the uniforms that any draw may hold
---@field call_from_c fun(fn: function): function
local backend = require("frustum.core")._shader_backend()

return backend
