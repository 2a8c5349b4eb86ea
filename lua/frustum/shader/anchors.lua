-- Keeps shaders exact far from the origin. The rasterizer gives positions from a point near the eye, so a
-- position is a small varying term plus a large steady one, its anchor. Sums and products carry the two along,
-- and when another large term is added, such as a lamp's place or a matrix's translation, it goes to the anchor.
-- That is worked out once for each draw, in doubles.
local unpack = require("frustum.tables").unpack

local anchors = {}

---A node's value as `near * scale + anchor`, where only `near` varies.
---@class frustum.shader.split
---@field near frustum.shader.node
---@field scale frustum.shader.node
---@field anchor frustum.shader.node

---@type table<string, fun(g: frustum.shader.graph, ...: frustum.shader.node): frustum.shader.split?, boolean?>
local SPLITS = {}

local function split_of(g, n)
  return n.split or { near = n, scale = g:constant(1), anchor = g:constant(0) }
end

function SPLITS.anchored(g, near, anchor)
  return { near = near, scale = g:constant(1), anchor = anchor }, true
end

-- Also tells whether large terms meet.
local function sum(g, op, a, b)
  if not g.varies(b) then
    return { near = a.split.near, scale = a.split.scale, anchor = g:make(op, a.split.anchor, b) }, true
  elseif not g.varies(a) then
    local scale = g:make(op, 0, b.split.scale)
    return { near = b.split.near, scale = scale, anchor = g:make(op, a, b.split.anchor) }, true
  end
  local x, y = split_of(g, a), split_of(g, b)
  local near, scale = x.near, g:make(op, x.scale, y.scale)
  if x.near ~= y.near then
    near, scale = g:make(op, g:make("mul", x.near, x.scale), g:make("mul", y.near, y.scale)), g:constant(1)
  end
  return { near = near, scale = scale, anchor = g:make(op, x.anchor, y.anchor) },
    x == a.split and y == b.split
end

function SPLITS.add(g, a, b)
  return sum(g, "add", a, b)
end

function SPLITS.sub(g, a, b)
  return sum(g, "sub", a, b)
end

-- Of two operands that commute, the steadier is the second.
function SPLITS.mul(g, a, b)
  local x = not g.varies(b) and a.split
  return x and { near = x.near, scale = g:make("mul", x.scale, b), anchor = g:make("mul", x.anchor, b) }
    or nil
end

function SPLITS.dot(g, ...)
  local x, nears, scales, anchor = { ... }, {}, {}, g:constant(0)
  for k = 1, 3 do
    local point, factor = x[k], x[k + 3]
    if g.varies(factor) then
      point, factor = factor, point
    end
    if g.varies(factor) or not g.varies(point) then
      return nil
    end
    local split = split_of(g, point)
    nears[k], scales[k] = split.near, g:make("mul", split.scale, factor)
    anchor = g:make("add", anchor, g:make("mul", split.anchor, factor))
  end
  local near = g:make("dot", nears[1], nears[2], nears[3], scales[1], scales[2], scales[3])
  return { near = near, scale = g:constant(1), anchor = anchor }
end

---The split of an op's result, if it has one.
---@param graph frustum.shader.graph
---@param op string
---@param arguments frustum.shader.node[]
---@return frustum.shader.split?
---@return frustum.shader.node? better the result, where it is more exact when made from the split
function anchors.split(graph, op, arguments)
  local has_anchor = op == "anchored" and graph.varies(arguments[1])
  for k = 1, SPLITS[op] and #arguments or 0 do
    has_anchor = has_anchor or arguments[k].split ~= nil
  end
  if not has_anchor then
    return nil
  end
  local split, is_better = SPLITS[op](graph, unpack(arguments))
  if split and is_better then
    return split, graph:make("add", graph:make("mul", split.near, split.scale), split.anchor)
  end
  return split
end

return anchors
