-- F.shader. A shader's functions are traced (trace, library, loop, value) and checked (survey). Each variant is then
-- optimized (optimize, graph, slopes) and compiled (compile, schedule, instructions, expand, rows), and C runs it.
local Uniforms = require "frustum.shader.uniforms"
local attributes = require "frustum.shader.attributes"
local backend = require "frustum.shader.backend"
local compile = require "frustum.shader.compile"
local options = require "frustum.options"
local survey = require "frustum.shader.survey"
local trace = require "frustum.shader.trace"
local traced = require "frustum.shader.traced"
require "frustum.shader.library" -- for the methods of symbolic values

---What a shader is made of.
---@class frustum.shader_options
---@field fragment fun(v: frustum.fragment_inputs, u: table<string, frustum.symbol>): frustum.operand gives RGB or RGBA
---@field vertex? fun(v: frustum.vertex_inputs, u: table<string, frustum.symbol>): table<string, frustum.operand> gives
---new attributes, in model space, and varyings
---@field uniforms? table<string, any> a default for each, or the name of its type
---@field attributes? table<string, any> the same for a mesh's named attributes, which need no declaring

local KINDS = {
  fragment = options.required(options.of_type("function")),
  vertex = options.of_type("function"),
  uniforms = options.table,
  attributes = options.table,
}

local function copy(map)
  local copied = {}
  for key, value in pairs(map or {}) do
    copied[key] = Uniforms.snapshot(value)
  end
  return copied
end

---Makes a shader, by running its functions once on symbolic values.
---@param definition frustum.shader_options
---@return frustum.shader
return function(definition)
  definition = options.check("shader", definition, KINDS)
  local fragment_function, vertex_function = definition.fragment, definition.vertex
  local declared_uniforms, declared_attributes = copy(definition.uniforms), copy(definition.attributes)
  local function build(size_of)
    local uniforms = Uniforms.new(declared_uniforms)
    local named, find = attributes.new(declared_attributes, size_of)
    local fragment, vertex, varyings = trace.functions(fragment_function, vertex_function, uniforms, find)
    local function retrace(sizes)
      return build(function(name)
        return sizes[name]
      end)
    end
    local function compile_variant(absent_maps, known_inputs)
      return compile(fragment, vertex, uniforms, absent_maps, known_inputs)
    end
    local traits = survey.traits(fragment, vertex, uniforms)
    local shader = backend.new(compile_variant, traits, uniforms.sources, uniforms, named, retrace)
    if not uniforms.has_optional_maps then
      backend.add_bare_variant(shader) -- most likely the only one
    end
    traced[shader] =
      { fragment = fragment, vertex = vertex, uniforms = uniforms, varyings = varyings, attributes = named }
    return shader
  end
  return attributes.guess(build)
end
