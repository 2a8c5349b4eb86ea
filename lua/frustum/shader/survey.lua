-- Checks a shader's traced functions, and finds what holds for all of its variants.
local backend = require "frustum.shader.backend"
local errors = require "frustum.shader.errors"
local node = require "frustum.shader.node"

local SLOT = backend.slots

local survey = {}

---The vertex outputs that are wanted and differ from the mesh's own. Positions and normals are transformed next,
---so each comes whole or not at all.
---@param outputs table<integer, frustum.shader.node>
---@param wanted table<integer, boolean> by slot
---@return table<integer, frustum.shader.node>
function survey.changed_outputs(outputs, wanted)
  local chosen = {}
  for slot, output in pairs(outputs) do
    local first, count = slot, 1
    if slot < SLOT.uv then
      first, count = slot - slot % 3, 3
    end
    local is_wanted, is_changed = false, false
    for other = first, first + count - 1 do
      is_wanted = is_wanted or wanted[other]
      is_changed = is_changed or outputs[other].op ~= "input" or outputs[other].detail ~= other
    end
    chosen[slot] = is_wanted and is_changed and output or nil
  end
  return chosen
end

local function is_zero(n)
  return n ~= nil and n.op == "constant" and n.detail == 0
end

---Drops the discard and the tint from a fragment function's optimized outputs, if they do nothing.
---@param roots table<integer, frustum.shader.node>
---@return table<integer, frustum.shader.node> roots
function survey.without_idle_outputs(roots)
  if is_zero(roots[SLOT.discard]) then
    roots[SLOT.discard] = nil
  end
  if is_zero(roots[SLOT.tint]) and is_zero(roots[SLOT.tint + 1]) and is_zero(roots[SLOT.tint + 2]) then
    roots[SLOT.tint], roots[SLOT.tint + 1], roots[SLOT.tint + 2] = nil, nil, nil
  end
  return roots
end

---@param fragment table<integer, frustum.shader.node>
---@param vertex table<integer, frustum.shader.node>
---@param uniforms frustum.shader.uniforms gains the objects that the functions have captured
---@return { reads_color: boolean, moves_vertices: boolean, discards: boolean }
function survey.traits(fragment, vertex, uniforms)
  local reads_color = false
  for _, outputs in ipairs { fragment, vertex } do
    local order = node.in_order(outputs)
    if #order > node.MAX_OPERATIONS then
      errors.raise(
        "a shader's function has at most %d scalar operations, got %d",
        node.MAX_OPERATIONS,
        #order
      )
    end
    for _, n in ipairs(order) do
      if n.op == "captured" then
        uniforms:capture(n.detail.object, n.detail.type)
      elseif n.owner and n.owner ~= uniforms then
        errors.raise("a shader cannot use the inputs or uniforms of another shader")
      elseif n.op == "input" and n.detail >= SLOT.color and n.detail < SLOT.varying then
        reads_color = true
      end
    end
  end
  return {
    reads_color = reads_color,
    moves_vertices = next(survey.changed_outputs(vertex, { [SLOT.position] = true })) ~= nil,
    discards = fragment[SLOT.discard] ~= nil,
  }
end

return survey
