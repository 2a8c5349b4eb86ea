-- Rebuilds traced expressions as an optimized graph, for one stage of one variant of a shader.
local Graph = require "frustum.shader.graph"
local SLOPES = require "frustum.shader.slopes"
local backend = require "frustum.shader.backend"
local errors = require "frustum.shader.errors"
local node = require "frustum.shader.node"

local unpack = rawget(table, "unpack") or rawget(_G, "unpack") -- the second is LuaJIT's
local SLOT, VARYING = backend.slots, Graph.RANK.VARYING
local MAX_OPERATIONS = node.MAX_OPERATIONS

---@class frustum.shader.setting
---@field uniforms frustum.shader.uniforms
---@field steady table<string, frustum.shader.node> see Graph.new
---@field is_fragment boolean
---@field is_white boolean whether the color input is known to be 1
---@field lacks_textures boolean whether every optional texture is known to be absent

-- An input's detail is 3 * slot + 0, 1 or 2, for its value, dx and dy.
local function input(graph, slot, axis)
  return graph:shared("input", {}, 3 * slot + axis)
end

local function leaf(graph, traced, setting)
  local op, detail = traced.op, traced.detail
  if op == "captured" then
    op = detail.type ~= "projection" and "texture" or "source"
    detail = setting.uniforms:capture(detail.object, detail.type) + detail.offset
  elseif traced.owner and traced.owner ~= setting.uniforms then
    errors.raise("a shader cannot use the inputs or uniforms of another shader")
  elseif op == "input" then
    local is_color = detail >= SLOT.color and detail < SLOT.varying
    return is_color and setting.is_white and graph:constant(1) or input(graph, detail, 0)
  elseif op == "texture" and setting.lacks_textures and setting.uniforms.optional_textures[detail] then
    return graph:constant(1)
  end
  return graph:shared(op, {}, detail)
end

-- What comes of a map that is known to be absent, whose leaf is then a constant.
local OF_ABSENT_MAP = { level = 1, sample = 1, compare = 1, part = 1, sample_volume = 0, size = 0 }

local function rebuild(graph, traced, arguments, setting)
  local op = traced.op
  if op == "turn" or op == "state" then
    return Graph.of_loop(op, arguments, traced.detail)
  elseif #arguments == 0 then
    return leaf(graph, traced, setting)
  elseif OF_ABSENT_MAP[op] and arguments[1].op == "constant" then
    return graph:constant(OF_ABSENT_MAP[op])
  elseif op == "part" or op == "size" then
    return graph:shared(op, arguments, traced.detail)
  end
  return graph:make(op, unpack(arguments))
end

-- The slopes of a loop's variables are further variables. Also gives, for each axis, the slopes of its parts.
local function rebuild_loop(graph, traced, built, slopes)
  local count, variables, nexts, places = (#traced - 1) / 2, {}, {}, { {}, {} }
  for k = 1, count do
    variables[k], nexts[k] = built[traced[1 + k]], built[traced[1 + k].next]
  end
  for axis = 1, 2 do
    for k = 1, count do
      local state = traced[1 + k]
      if slopes[axis][state] then
        table.insert(variables, slopes[axis][state])
        table.insert(nexts, slopes[axis][state.next] or graph:constant(0))
        places[axis][k] = #variables
      end
    end
  end
  local arguments = { built[traced[1]] }
  for k = 1, 2 * #variables do
    arguments[1 + k] = variables[k] or nexts[k - #variables]
  end
  local loop, parts = Graph.of_loop("loop", arguments, traced.detail), { {}, {} }
  for axis = 1, 2 do
    for k = 1, count do
      parts[axis][k] = places[axis][k] and graph:shared("part", { loop }, places[axis][k])
    end
  end
  return loop, parts[1], parts[2]
end

local function slope_of(graph, traced, built, arguments, slopes, axis)
  if built.rank ~= VARYING then
    return nil
  elseif traced.op == "state" then
    return Graph.of_loop("state", slopes, traced.detail)
  elseif traced.op ~= "input" then
    return SLOPES[traced.op] and SLOPES[traced.op](graph, built, arguments, slopes)
  elseif traced.detail == SLOT.pixel + axis - 1 then
    return graph:constant(1)
  end
  return (traced.detail < SLOT.pixel or traced.detail == SLOT.depth) and input(graph, traced.detail, axis)
end

local function needing_slopes(order)
  local needs, waiting = {}, {}
  local function need(n)
    if not needs[n] then
      needs[n], waiting[#waiting + 1] = true, n
    end
  end
  for _, traced in ipairs(order) do
    if traced.op == "slope" then
      need(traced[1])
    end
  end
  for _, traced in ipairs(waiting) do
    if traced.op == "state" then
      need(traced[1])
      need(traced.next)
    elseif traced.op == "part" and traced[1].op == "loop" then
      need(traced[1][1 + traced.detail])
    elseif SLOPES[traced.op] then
      for _, argument in ipairs(traced) do
        need(argument)
      end
    end
  end
  return needs
end

local function look_up(traced, results, fallback)
  local list = {}
  for i, argument in ipairs(traced) do
    list[i] = results[argument] or fallback
  end
  return list
end

---A node's slopes are built right after it, so that neither is kept waiting in a row.
---@param outputs table<integer, frustum.shader.node>
---@param setting frustum.shader.setting
---@return table<integer, frustum.shader.node>
return function(outputs, setting)
  local graph, order = Graph.new(setting.steady), node.in_order(outputs)
  if #order > MAX_OPERATIONS then
    errors.raise("a shader's function has at most %d scalar operations, got %d", MAX_OPERATIONS, #order)
  end
  local needs_slopes = setting.is_fragment and needing_slopes(order) or {}
  local built, slopes, zero = {}, { {}, {} }, graph:constant(0)
  for _, traced in ipairs(order) do
    if traced.op == "slope" then
      built[traced] = slopes[traced.detail][traced[1]] or zero
    elseif traced.op == "loop" then
      built[traced], slopes[1][traced], slopes[2][traced] = rebuild_loop(graph, traced, built, slopes)
    else
      built[traced] = rebuild(graph, traced, look_up(traced, built), setting)
    end
    for axis = 1, needs_slopes[traced] and 2 or 0 do
      local known = look_up(traced, slopes[axis], zero)
      slopes[axis][traced] = slope_of(graph, traced, built[traced], look_up(traced, built), known, axis)
    end
  end
  local results = {}
  for slot, traced in pairs(outputs) do
    results[slot] = built[traced]
  end
  return results
end
