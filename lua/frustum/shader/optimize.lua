-- Rebuilds traced expressions as an optimized graph, for one stage of one variant of a shader.
local Graph = require "frustum.shader.graph"
local SLOPES = require "frustum.shader.slopes"
local backend = require "frustum.shader.backend"
local node = require "frustum.shader.node"
local unpack = require("frustum.tables").unpack

local SLOT, VARYING = backend.slots, Graph.RANK.VARYING

---@class frustum.shader.setting
---@field uniforms frustum.shader.uniforms
---@field steady table<string|number, frustum.shader.node> see Graph.new
---@field is_fragment boolean
---@field known_inputs? table<integer, number> by slot
---@field absent_maps? table<integer, boolean> by number; without it, any optional map may be there or not

-- An input's detail is 3 * slot + 0, 1 or 2, for its value, dx and dy.
local function input(graph, slot, axis)
  return graph:shared("input", {}, 3 * slot + axis)
end

local function leaf(graph, traced, setting)
  local op, detail = traced.op, traced.detail
  if op == "constant" then
    return graph:constant(detail)
  elseif op == "captured" then
    op = detail.type ~= "projection" and "texture" or "source"
    detail = setting.uniforms:capture(detail.object, detail.type) + detail.offset
  elseif op == "input" then
    local known = setting.known_inputs and setting.known_inputs[detail]
    return known and graph:constant(known) or input(graph, detail, 0)
  end
  return graph:shared(op, {}, detail)
end

local OF_ABSENT_MAP = { level = 1, sample = 1, compare = 1, sample_volume = 0, size = 0 }

-- The number that a node is known to be from which maps are absent, if any.
local function known_value(n, absent_maps)
  if n.op == "lt" and n[2].op == "size" and n[1].op == "constant" and n[1].detail == 0 then -- sl.is_given
    return absent_maps[n[2][1].detail] and 0 or 1
  end
  return OF_ABSENT_MAP[n.op] and absent_maps[n[1].detail] and OF_ABSENT_MAP[n.op] or nil
end

-- The nodes that a variant needs, and for some of them the number or the earlier node that they come to. What
-- only an absent map would need is never visited, which is most of a large material.
local function prune(outputs, absent_maps)
  local shortcuts, nothing = {}, {}
  local order = node.in_order(outputs, absent_maps and function(n)
    local condition = n.op == "select" and known_value(n[1], absent_maps)
    local shortcut = condition and n[condition ~= 0 and 2 or 3] or known_value(n, absent_maps)
    shortcuts[n] = shortcut
    return condition and { shortcut } or shortcut and nothing or n
  end)
  return order, shortcuts
end

local function rebuild(graph, traced, arguments, setting)
  local op = traced.op
  if op == "turn" or op == "state" then
    return Graph.of_loop(op, arguments, traced.detail)
  elseif #arguments == 0 then
    return leaf(graph, traced, setting)
  elseif op == "part" and arguments[1].op == "constant" then
    return arguments[1] -- of an absent map's color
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
  for i = 1, #traced do
    list[i] = results[traced[i]] or fallback
  end
  return list
end

---A node's slopes are built right after it, so that neither is kept waiting in a row.
---@param outputs table<integer, frustum.shader.node>
---@param setting frustum.shader.setting
---@return table<integer, frustum.shader.node>
return function(outputs, setting)
  local graph = Graph.new(setting.steady)
  local order, shortcuts = prune(outputs, setting.absent_maps)
  local needs_slopes = setting.is_fragment and needing_slopes(order) or {}
  local built, slopes, zero = {}, { {}, {} }, graph:constant(0)
  for _, traced in ipairs(order) do
    local shortcut = shortcuts[traced]
    if type(shortcut) == "number" then
      built[traced] = graph:constant(shortcut)
    elseif shortcut then
      built[traced], slopes[1][traced], slopes[2][traced] =
        built[shortcut], slopes[1][shortcut], slopes[2][shortcut]
    elseif traced.op == "slope" then
      built[traced] = slopes[traced.detail][traced[1]] or zero
    elseif traced.op == "loop" then
      built[traced], slopes[1][traced], slopes[2][traced] = rebuild_loop(graph, traced, built, slopes)
    else
      built[traced] = rebuild(graph, traced, look_up(traced, built), setting)
    end
    for axis = 1, needs_slopes[traced] and not shortcut and 2 or 0 do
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
