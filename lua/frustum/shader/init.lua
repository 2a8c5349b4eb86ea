-- F.shader. A shader's functions are traced (trace, library, value), optimized (optimize, graph, slopes) and
-- compiled (compile, instructions); C then checks the result, and runs it.
local Uniforms = require "frustum.shader.uniforms"
local backend = require "frustum.shader.backend"
local compile = require "frustum.shader.compile"
local options = require "frustum.options"
local trace = require "frustum.shader.trace"
require "frustum.shader.library" -- for the methods of symbolic values

---What a shader is made of.
---@class frustum.shader_options
---@field fragment fun(v: frustum.fragment_inputs, u: table<string, frustum.symbol>): frustum.operand gives RGB or RGBA
---@field vertex? fun(v: frustum.vertex_inputs, u: table<string, frustum.symbol>): table<string, frustum.operand> gives
---new attributes, in model space, and varyings
---@field uniforms? table<string, any> a default for each, or the name of its type

local KINDS = {
  fragment = options.required(options.of_type("function")),
  vertex = options.of_type("function"),
  uniforms = options.table,
}

---Makes a shader, by running its functions once on symbolic values.
---@param definition frustum.shader_options
---@return frustum.shader
return function(definition)
  definition = options.check("shader", definition, KINDS)
  local uniforms = Uniforms.new(definition.uniforms or {})
  local fragment, vertex = trace.functions(definition.fragment, definition.vertex, uniforms)
  return backend.load(compile(fragment, vertex, uniforms), uniforms.sources, uniforms)
end
