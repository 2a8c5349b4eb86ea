-- shader:glsl(). The shader's graph is put in GLSL's terms (forms), joined into vectors (vectors) and written
-- (spelling, statements, stages). This file adds the declarations, for OpenGL's default conventions.
local Stages = require "frustum.glsl.stages"
local backend = require "frustum.shader.backend"
local names = require "frustum.glsl.names"
local options = require "frustum.options"
local spelling = require "frustum.glsl.spelling"
local traced = require "frustum.shader.traced"
local value = require "frustum.shader.value"

local SOURCE, TYPES, join = backend.sources, names.TYPES, Stages.join
local GLSL_TYPES = { number = "float", projection = "mat4", texture = "sampler2D", volume = "sampler3D" }
local SHADER = options.of_type("shader")

---An attribute or a uniform of a shader's GLSL.
---@class frustum.glsl_variable
---@field name string in the GLSL
---@field type string in the GLSL, such as "vec3" or "sampler2D"
---@field source? string its name in the Lua shader; absent for what the pass gives, and for a captured object
---@field default? any its value where a draw gives none
---@field location? integer of an attribute
---@field count? integer 3 for a projection, which is an array of matrices

---A shader in GLSL 3.30.
---@class frustum.glsl
---@field vertex string
---@field fragment string
---@field attributes frustum.glsl_variable[] those that it reads
---@field uniforms frustum.glsl_variable[] those that it reads

local function pass_uniforms()
  return {
    camera = { name = "camera", type = "mat4" },
    model = { name = "model", type = "mat4" },
    normal_matrix = { name = "normal_matrix", type = "mat3" },
    eye = { name = "eye", type = "vec4", first = SOURCE.eye, size = 4 },
    size = { name = "target_size", type = "vec2", first = SOURCE.size, size = 2 },
    front_sign = { name = "front_sign", type = "float", first = SOURCE.front_sign, size = 1 },
  }
end

-- For each source, its uniform, the vector that holds it, and its place in that. Also the textures by number.
local function locate(uniforms)
  local sources, textures = {}, {}
  for _, uniform in ipairs(uniforms) do
    local vector
    for k = 0, (uniform.size or 0) - 1 do
      if uniform.size <= 4 then
        vector = vector or { text = uniform.name, size = uniform.size }
      elseif k % 4 == 0 then
        local matrix = uniform.count and ("%s[%d]"):format(uniform.name, math.floor(k / 16)) or uniform.name
        vector = { text = ("transpose(%s)[%d]"):format(matrix, math.floor(k / 4) % 4), size = 4 }
      end
      sources[uniform.first + k] = { uniform = uniform, vector = vector, lane = k % 4 + 1 }
    end
    if uniform.first and not uniform.size then
      textures[uniform.first] = uniform
    end
  end
  return sources, textures
end

local function list_uniforms(pass, declared)
  local uniforms = { pass.camera, pass.model, pass.normal_matrix, pass.eye, pass.size, pass.front_sign }
  local identifier = names.scope()
  for _, uniform in ipairs(declared) do
    uniforms[#uniforms + 1] = {
      name = "u_" .. identifier(uniform.name or "captured"),
      type = GLSL_TYPES[uniform.type] or uniform.type,
      source = uniform.name,
      default = uniform.default,
      count = uniform.type == "projection" and 3 or nil,
      first = uniform.first,
      size = value.SIZES[uniform.type],
    }
  end
  return uniforms
end

local function declare_uniforms(uniforms, is_used)
  local lines = {}
  for _, uniform in ipairs(uniforms) do
    local count = uniform.count and ("[%d]"):format(uniform.count) or ""
    lines[#lines + 1] = is_used[uniform] and ("uniform %s %s%s;"):format(uniform.type, uniform.name, count)
      or nil
  end
  return lines
end

local function declare_varyings(qualifier, varyings)
  local lines = {}
  for i, field in ipairs(varyings) do
    lines[i] = ("%s %s v_%s;"):format(qualifier, TYPES[field.size], field.id)
  end
  return lines
end

-- OpenGL counts rows upwards, and we count them downwards.
local FROM_RASTERIZER = {
  pixel = "vec2 pixel = vec2(gl_FragCoord.x, target_size.y - gl_FragCoord.y);",
  depth = "float depth = gl_FragCoord.z;",
  front = "float front = float(gl_FrontFacing);",
}

local function fragment_main(code)
  local inputs = {}
  for _, field in ipairs(code.reads) do
    local type, variable = TYPES[field.size], field.variable or ("v_" .. field.id)
    inputs[#inputs + 1] = FROM_RASTERIZER[field.variable]
    inputs[#inputs + 1] = code.sloped[field]
        and ("%s dx_%s = dFdx(%s), dy_%s = -dFdy(%s);"):format(type, field.id, variable, field.id, variable)
      or nil
  end
  local discard = code.discard and ("if (%s) discard;"):format(spelling.drops_first_sample(code.discard))
  local tint = code.tint and ("frag_color.rgb += (%s) / max(frag_color.a, 1e-9);"):format(code.tint)
  return { inputs, code.lines, discard or false, ("frag_color = %s;"):format(code.color), tint or false }
end

local function source_text(declarations, helpers, main)
  return join { "#version 330 core", "", declarations, "", helpers, "void main() {", join(main, "  "), "}", "" }
end

local function describe_attributes(code)
  local attributes, lines = {}, {}
  for i, field in ipairs(code.reads) do
    local attribute =
      { name = "a_" .. field.id, type = TYPES[field.size], source = field.name, location = i - 1 }
    attribute.default = field.default
    attributes[i] = attribute
    lines[i] = ("layout(location = %d) in %s %s;"):format(i - 1, attribute.type, attribute.name)
  end
  return attributes, lines
end

---The options of `shader:glsl`.
---@class frustum.glsl_options
---@field maps? string[] the optional textures and volumes that will be bound, by default all; the rest are left out

local KINDS = { maps = options.table }

-- The numbers of the optional maps that are not among those named, and a name that is no map's, if there is one.
local function find_absent(declared, given)
  local absent, numbers = {}, {}
  for _, uniform in ipairs(declared) do
    if uniform.name and not value.SIZES[uniform.type] then
      numbers[uniform.name], absent[uniform.first] = uniform.first, given and uniform.is_optional or nil
    end
  end
  for _, name in pairs(given or {}) do
    if not numbers[name] then
      return absent, { name }
    end
    absent[numbers[name]] = nil
  end
  return absent
end

---@param shader frustum.shader
---@param given? frustum.glsl_options
---@return frustum.glsl
return function(shader, given)
  options.check_value("glsl", "self", shader, SHADER)
  local absent, unknown = find_absent(traced[shader].uniforms, options.check("glsl", given, KINDS).maps)
  if unknown then
    options.fail("glsl", "maps", "names of the shader's textures and volumes", unknown[1])
  end
  local pass = pass_uniforms()
  local uniforms = list_uniforms(pass, traced[shader].uniforms)
  local sources, textures = locate(uniforms)
  local in_fragment, in_vertex = {}, { [pass.camera] = true, [pass.model] = true }
  local is_used = in_fragment
  local stages = Stages.new(traced[shader], {
    has_quads = true,
    known_sources = { [SOURCE.origin] = 0, [SOURCE.origin + 1] = 0, [SOURCE.origin + 2] = 0 },
    absent_maps = absent,
    find_steady = function(n)
      if n.op == "source" then
        local source = sources[n.detail]
        is_used[source.uniform] = true
        return source.vector, source.lane
      end
    end,
    look_up = function(texture, op, ...)
      is_used[textures[texture]] = true
      return spelling.LOOKUPS[op]:format(textures[texture].name, ...)
    end,
  })
  local fragment = stages:fragment()
  local varyings = Stages.varyings(fragment)
  is_used = in_vertex
  local vertex = stages:vertex(varyings)
  for _, field in ipairs(fragment.reads) do
    in_fragment[pass.size] = in_fragment[pass.size] or field == stages.named.pixel
    in_vertex[pass.normal_matrix] = in_vertex[pass.normal_matrix] or field == stages.named.normal
  end

  local attributes, inputs = describe_attributes(vertex)
  local result = { attributes = attributes, uniforms = {} }
  result.vertex = source_text(
    { declare_uniforms(uniforms, in_vertex), inputs, declare_varyings("out", varyings) },
    stages.helpers.vertex,
    { vertex.lines, "gl_Position = camera * world;" }
  )
  result.fragment = source_text(
    { declare_uniforms(uniforms, in_fragment), declare_varyings("in", varyings), "out vec4 frag_color;" },
    stages.helpers.fragment,
    fragment_main(fragment)
  )
  for _, uniform in ipairs(uniforms) do
    uniform.first, uniform.size = nil, nil
    result.uniforms[#result.uniforms + 1] = (in_vertex[uniform] or in_fragment[uniform]) and uniform or nil
  end
  return result
end
