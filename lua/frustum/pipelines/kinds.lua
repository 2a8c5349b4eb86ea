-- The kinds of argument that several pipelines take. Draws and the options of a pass are for C to check.
local F = require "frustum"
local options = require "frustum.options"

local kinds = {}

for _, name in ipairs { "mat4", "projection", "occlusion", "scene", "box" } do
  kinds[name] = options.of_type(name)
end

---@param value any
---@param ... string
---@return boolean
local function has_methods(value, ...)
  local has_all = type(value) == "table" or options.type_of(value) == "target"
  for i = 1, select("#", ...) do
    has_all = has_all and type(value[select(i, ...)]) == "function"
  end
  return has_all
end

kinds.target = options.kind("target", function(value)
  return has_methods(value, "render", "size", "options")
end)

kinds.surface = options.kind("surface", function(value)
  return type(value) == "table" and has_methods(value, "show")
end)

kinds.affine = options.kind("affine mat4", function(value)
  return kinds.mat4.accepts(value) and value:is_affine()
end)

local spare_point, spare_matrix = F.vec3(), F.mat4()
local spare_frustum ---@type frustum.frustum?

kinds.placement = options.kind("invertible mat4", function(value)
  return kinds.affine.accepts(value) and value:inverse(spare_matrix)
end)

kinds.camera = options.kind("invertible projection", function(value)
  local frustum = kinds.projection.accepts(value) and value:frustum(spare_frustum)
  spare_frustum = frustum or spare_frustum
  return frustum
    and value:ray(0, 0, 1, 1, spare_point, spare_point)
    and value:ray(0.5, 0.5, 1, 1, spare_point, spare_point)
end)

kinds.id = options.integer(0, 2 ^ 32 - 1)

kinds.bounds = options.kind("finite, non-empty box or { min, max }", function(value)
  if kinds.box.accepts(value) then
    return not value:is_empty() and value:size(spare_point):length() < math.huge
  elseif
    type(value) == "table"
    and #value == 2
    and options.vec3.accepts(value[1])
    and options.vec3.accepts(value[2])
  then
    local x0, y0, z0 = options.unpack(value[1])
    local x1, y1, z1 = options.unpack(value[2])
    return x0 <= x1 and y0 <= y1 and z0 <= z1
  end
end)

---Adds options that `check_pass_options` checks.
---@param names string[]
---@param others table<string, frustum.options.Kind>
---@return table<string, frustum.options.Kind>
function kinds.with_pass_options(names, others)
  for _, name in ipairs(names) do
    others[name] = options.any
  end
  return others
end

local pass, no_draws = {}, {}

---Raises what `target:render` would for those of a table's options that a pass has too.
---@param given table
function kinds.check_pass_options(given)
  pass.clear, pass.clear_depth, pass.uniforms = given.clear, given.clear_depth, given.uniforms
  pass.viewport, pass.scissor, pass.clip_planes = given.viewport, given.scissor, given.clip_planes
  F.check_pass(pass, no_draws)
  pass.uniforms = nil -- which may hold large textures
end

return kinds
