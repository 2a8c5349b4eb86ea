-- Puts the nodes of an optimized graph in order and into blocks: the bodies of loops, and the work that only one
-- side of a `select` needs, which is skipped where that side is not taken.
local Graph = require "frustum.shader.graph"
local backend = require "frustum.shader.backend"
local node = require "frustum.shader.node"

---Nodes in order, and among them the blocks that they skip.
---@class frustum.shader.block
---@field [integer] frustum.shader.node|frustum.shader.block
---@field condition? frustum.shader.node the block is needed where this is true, if `is_true`, or else false
---@field is_true? boolean

-- In instructions, roughly.
-- stylua: ignore
local COSTS = {
  part = 0, input = 0, level = 0, dot = 3, div = 4, sqrt = 4, exp2 = 13, sin = 15, cos = 15, log2 = 19, normalize = 13,
  atan = 24, pow = 35, compare = 40, sample = 60, sample_volume = 60, loop = 1000,
}

-- Skipping splits the arithmetic around it, and a condition that varies must be searched too.
local LEAST_COST_IF_STEADY, LEAST_COST_IF_VARYING = 12, 48

local MAX_SIDE_DEPTH = backend.MAX_NESTING - node.MAX_LOOP_DEPTH - 1 -- `normalize` takes one more

-- A place is where a node may stand: the whole program, a loop's body, or a side within another place.
local function new_place(parent, scope)
  return { parent = parent, scope = scope, depth = parent and parent.depth + 1 or 0, cost = 0, waiting = {} }
end

local function side_of(place, condition, is_true)
  if place.depth >= MAX_SIDE_DEPTH then
    return place
  end
  place[is_true] = place[is_true] or {}
  if not place[is_true][condition] then
    local side = new_place(place, place.scope)
    side.condition, side.is_true = condition, is_true
    place[is_true][condition] = side
  end
  return place[is_true][condition]
end

local function common_place(a, b)
  while a ~= b do
    if a.depth < b.depth then
      b = b.parent
    else
      a = a.parent
    end
  end
  return a
end

-- Each node goes to the innermost place that holds all its uses, but into no loop that it does not depend on.
local function find_places(order, roots, whole)
  local places, bodies = {}, {}
  local function use(n, place)
    if Graph.varies(n) then
      while place.scope ~= n.scope do
        place = place.parent
      end
      places[n] = common_place(places[n] or place, place)
    end
  end
  for _, root in pairs(roots) do
    use(root, whole)
  end
  for i = #order, 1, -1 do
    local n = order[i]
    local place = places[n]
    if n.op == "loop" then
      bodies[n] = new_place(place, n.detail)
    end
    for k, argument in ipairs(n) do
      use(argument, n.op == "select" and k > 1 and side_of(place, n[1], k == 2) or bodies[n] or place)
    end
    while place do
      place.cost, place = place.cost + (COSTS[n.op] or 1), place.parent
    end
  end
  return places, bodies
end

local function is_worth_skipping(side)
  return side.cost >= (Graph.varies(side.condition) and LEAST_COST_IF_VARYING or LEAST_COST_IF_STEADY)
end

local SIDES = { true, false }

-- The nodes of a side wait for the first `select` that needs one of them, so that they make one block.
local function release_sides(place, condition, into)
  for _, is_true in ipairs(SIDES) do
    local side = place[is_true] and place[is_true][condition]
    if side and side.waiting[1] then
      side.waiting.condition, side.waiting.is_true = condition, is_true
      into[#into + 1], side.waiting = side.waiting, {}
    end
  end
end

---@param order frustum.shader.node[] the nodes that vary, each after its arguments
---@param roots table<any, frustum.shader.node>
---@return frustum.shader.block program
---@return table<frustum.shader.node, frustum.shader.block> bodies by the node of their loop
return function(order, roots)
  local whole = new_place()
  local places, bodies = find_places(order, roots, whole)
  for _, n in ipairs(order) do
    local holder = places[n]
    while holder.condition and not is_worth_skipping(holder) do
      holder = holder.parent
    end
    if n.op == "select" then
      release_sides(places[n], n[1], holder.waiting)
    elseif n.op == "loop" then
      bodies[n] = bodies[n].waiting
    end
    table.insert(holder.waiting, n)
  end
  return whole.waiting, bodies
end
