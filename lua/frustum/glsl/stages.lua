-- A shader's two functions as GLSL statements, for `shader:glsl()` and for the LÖVE target, which each put their
-- own declarations around them. The statements read these variables:
--
--     vertex     a_NAME for each attribute; model, normal_matrix
--     fragment   v_NAME for each varying, and its slopes dx_NAME and dy_NAME; pixel, depth, front
local Graph = require "frustum.shader.graph"
local backend = require "frustum.shader.backend"
local names = require "frustum.glsl.names"
local node = require "frustum.shader.node"
local optimize = require "frustum.shader.optimize"
local spelling = require "frustum.glsl.spelling"
local statements = require "frustum.glsl.statements"
local survey = require "frustum.shader.survey"
local value = require "frustum.shader.value"

local SLOT = backend.slots
local AXES = { "dx_", "dy_" }

---An attribute or a varying.
---@class frustum.glsl.field
---@field name string the user's
---@field id string what follows the prefix in its variables
---@field slot integer
---@field size integer
---@field default? number[] for a mesh that lacks it
---@field is_tangent? boolean
---@field variable? string if the rasterizer gives it

---What differs between the two users.
---@class frustum.glsl.dialect
---@field find_steady frustum.glsl.finder for the nodes that depend on uniforms alone, and at least for sources
---@field look_up fun(texture: integer, op: string, ...: string): string
---@field has_quads boolean whether the GPU's own mip levels are right
---@field absent_maps? table<integer, true> by number, if it is known which are
---@field is_white? boolean whether the mesh has no colors
---@field known_sources table<integer, number> those whose values are fixed
---@field known_front? number if only one side is drawn

---The code of one function.
---@class frustum.glsl.code
---@field lines string[]
---@field reads frustum.glsl.field[] in the order of their slots
---@field sloped table<frustum.glsl.field, true> those of them whose slopes it reads
---@field turns number the most that its loops take in all
---@field color? string the fragment's
---@field discard? frustum.glsl.term a mask of the samples to drop
---@field tint? string see OUTPUT_TINT in csrc/shade/program.h

---@class frustum.glsl.stages
---@field traced frustum.shader.traced
---@field dialect frustum.glsl.dialect
---@field fields frustum.glsl.field[]
---@field named table<string, frustum.glsl.field> the built-in ones
---@field helpers { vertex: string[], fragment: string[] } the functions that each stage calls
---@field private steady table<string, frustum.shader.node>
local Stages = {}
Stages.__index = Stages

local function list_fields(traced)
  local fields, named =
    {
      { name = "position", slot = SLOT.position, size = 3 },
      { name = "normal", slot = SLOT.normal, size = 3, default = { 0, 0, 0 } },
      { name = "uv", slot = SLOT.uv, size = 2, default = { 0, 0 } },
      { name = "color", slot = SLOT.color, size = 4, default = { 1, 1, 1, 1 } },
      { name = "pixel", slot = SLOT.pixel, size = 2, variable = "pixel" },
      { name = "depth", slot = SLOT.depth, size = 1, variable = "depth" },
      { name = "front", slot = SLOT.front, size = 1, variable = "front" },
    }, {}
  local identifier = names.scope()
  for _, field in ipairs(fields) do
    field.id, named[field.name] = identifier(field.name), field
  end
  for name, varying in pairs(traced.varyings) do
    fields[#fields + 1] = { name = name, slot = varying.slot, size = value.SIZES[varying.type] }
  end
  for _, given in ipairs(traced.attributes) do
    local field = { name = given.name, slot = given.slot, size = given.size, default = given.default }
    field.is_tangent = given.name == "tangent" and given.size >= 3
    fields[#fields + 1] = field
  end
  table.sort(fields, function(a, b)
    return a.slot < b.slot
  end)
  for _, field in ipairs(fields) do
    field.id = field.id or identifier(field.name)
  end
  return fields, named
end

---@param traced frustum.shader.traced
---@param dialect frustum.glsl.dialect
---@return frustum.glsl.stages
function Stages.new(traced, dialect)
  local self = { traced = traced, dialect = dialect, steady = {}, helpers = { vertex = {}, fragment = {} } }
  self.fields, self.named = list_fields(traced)
  for source = 0, #traced.uniforms.sources - 1 do
    if dialect.known_sources[source] then -- the optimizer finds this in place of the source
      local n = Graph.new(self.steady):shared("source", {}, source)
      n.op, n.detail, n.rank = "constant", dialect.known_sources[source], Graph.RANK.CONSTANT
    end
  end
  return setmetatable(self, Stages)
end

---@private
---@param outputs table<integer, frustum.shader.node>
---@param is_fragment boolean
---@return table<integer, frustum.shader.node>
function Stages:optimize(outputs, is_fragment)
  local known = { [SLOT.front] = self.dialect.known_front }
  for k = 0, self.dialect.is_white and not (is_fragment and self.traced.vertex[SLOT.color]) and 3 or -1 do
    known[SLOT.color + k] = 1
  end
  return optimize(outputs, {
    uniforms = self.traced.uniforms,
    steady = self.steady,
    is_fragment = is_fragment,
    known_inputs = known,
    absent_maps = self.dialect.absent_maps,
  })
end

---@private
---@param results frustum.glsl.tuple[]
---@param is_fragment boolean
---@return frustum.glsl.code
---@return frustum.glsl.term[]
function Stages:write(results, is_fragment)
  local is_read, sloped, variables = {}, {}, {}
  local function find(n)
    if n.op ~= "input" then
      if Graph.varies(n) then
        return nil
      end
      return self.dialect.find_steady(n)
    end
    local slot, axis, field = math.floor(n.detail / 3), n.detail % 3, self.fields[1]
    for _, other in ipairs(self.fields) do
      field = other.slot <= slot and other or field
    end
    is_read[field], sloped[field] = true, sloped[field] or axis > 0 or nil
    local name = axis == 0 and field.variable or (AXES[axis] or is_fragment and "v_" or "a_") .. field.id
    variables[name] = variables[name] or { text = name, size = field.size }
    return variables[name], slot - field.slot + 1
  end
  local lines, terms, turns = statements(results, {
    find = find,
    look_up = self.dialect.look_up,
    has_quads = self.dialect.has_quads,
    helpers = self.helpers[is_fragment and "fragment" or "vertex"],
  })
  local reads = {}
  for _, field in ipairs(self.fields) do
    reads[#reads + 1] = is_read[field] and field or nil
  end
  return { lines = lines, reads = reads, sloped = sloped, turns = turns }, terms
end

---The fragment function.
---@param is_colorless? boolean whether only its discarding matters
---@return frustum.glsl.code
function Stages:fragment(is_colorless)
  local outputs = self.traced.fragment
  if is_colorless then
    local one = node.constant(1)
    outputs = { [0] = one, one, one, one, [SLOT.discard] = outputs[SLOT.discard] }
  end
  local roots = survey.without_idle_outputs(self:optimize(outputs, true))
  local results, discard, tint =
    { { roots[0], roots[1], roots[2], roots[3] } }, roots[SLOT.discard], roots[SLOT.tint]
  results[#results + 1] = discard and { discard }
  results[#results + 1] = tint and { tint, roots[SLOT.tint + 1], roots[SLOT.tint + 2] }
  local code, terms = self:write(results, true)
  code.color, code.discard, code.tint = terms[1].text, discard and terms[2], tint and terms[#terms].text
  return code
end

---The vertex function, as far as these fields need it.
---@param fields frustum.glsl.field[]
---@return frustum.glsl.code
---@return frustum.glsl.term[] terms for each field, in model space
function Stages:outputs(fields)
  local outputs, results = {}, {}
  for _, field in ipairs(fields) do
    for slot = field.slot, field.slot + field.size - 1 do
      outputs[slot] = self.traced.vertex[slot] or node.new("input", {}, slot)
    end
  end
  local roots = self:optimize(outputs, false)
  for i, field in ipairs(fields) do
    results[i] = {}
    for k = 1, field.size do
      results[i][k] = roots[field.slot + k - 1]
    end
  end
  return self:write(results, false)
end

---The vertex stage: it sets `world` to the position, and the varyings.
---@param varyings frustum.glsl.field[]
---@return frustum.glsl.code
function Stages:vertex(varyings)
  local fields = { self.named.position }
  for _, field in ipairs(varyings) do
    fields[#fields + 1] = field ~= fields[1] and field or nil
  end
  local code, terms = self:outputs(fields)
  local lines = code.lines
  lines[#lines + 1] = ("vec4 world = model * vec4(%s, 1.0);"):format(terms[1].text)
  lines[#lines + 1] = varyings[1] == fields[1] and "v_position = world.xyz;" or nil
  for i = 2, #fields do
    local field, variable = fields[i], "v_" .. fields[i].id
    local text = field == self.named.normal and "normal_matrix * " .. spelling.bound(terms[i], spelling.SIGN)
    lines[#lines + 1] = ("%s = %s;"):format(variable, text or terms[i].text)
    if field.is_tangent then
      lines[#lines + 1] = ("%s.xyz = mat3(model) * %s.xyz;"):format(variable, variable)
      lines[#lines + 1] = field.size == 4
          and ("if (determinant(mat3(model)) < 0.0) %s.w *= -1.0;"):format(variable)
        or nil
    end
  end
  return code
end

---Those of a fragment function's inputs that the vertex stage hands on.
---@param code frustum.glsl.code
---@return frustum.glsl.field[]
function Stages.varyings(code)
  local varyings = {}
  for _, field in ipairs(code.reads) do
    varyings[#varyings + 1] = not field.variable and field or nil
  end
  return varyings
end

---Joins texts, lists of them and nested lists into lines, leaving out any that is false.
---@param parts table
---@param indent? string
---@return string
function Stages.join(parts, indent)
  local lines = {}
  for _, part in ipairs(parts) do
    local text = type(part) == "table" and Stages.join(part, indent) or part and (indent or "") .. part
    lines[#lines + 1] = text and (text ~= "" or part == "") and text or nil
  end
  return table.concat(lines, "\n")
end

return Stages
