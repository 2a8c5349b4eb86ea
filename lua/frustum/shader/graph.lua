-- Builds optimized expressions: constants are folded, identities dropped and equal nodes shared. Each node is
-- ranked by how often it changes, which is how work that depends only on uniforms gets hoisted.
local anchors = require "frustum.shader.anchors"
local backend = require "frustum.shader.backend"
local node = require "frustum.shader.node"
local unpack = require("frustum.tables").unpack

---@class frustum.shader.graph
---@field private steady table<string|number, frustum.shader.node> shared by all of a shader's programs
---@field private varying table<string, frustum.shader.node>
local Graph = {}
Graph.__index = Graph

local CONSTANT, SOURCE, UNIFORM, VARYING = 1, 2, 3, 4
Graph.RANK = { CONSTANT = CONSTANT, SOURCE = SOURCE, UNIFORM = UNIFORM, VARYING = VARYING }

-- The setup program has no lookups and no loops, so those count as varying whatever they take.
-- stylua: ignore
local OWN_RANK = {
  source = SOURCE, texture = SOURCE, input = VARYING,
  level = VARYING, sample = VARYING, compare = VARYING, sample_volume = VARYING,
}
local COMMUTES = { add = true, mul = true, min = true, max = true, eq = true }
local MAX_MULTIPLIED_POWER = 4

---@param steady table<string|number, frustum.shader.node>
---@return frustum.shader.graph
function Graph.new(steady)
  return setmetatable({ steady = steady, varying = {} }, Graph)
end

---The one node with this op, arguments and detail.
---@param op string
---@param arguments frustum.shader.node[]
---@param detail? number
---@return frustum.shader.node
function Graph:shared(op, arguments, detail)
  local key, rank = detail and ("%s %.17g"):format(op, detail) or op, OWN_RANK[op] or UNIFORM
  for k = 1, #arguments do
    local argument = arguments[k]
    key, rank = key .. " " .. argument.id, argument.rank > rank and argument.rank or rank
  end
  local known = rank == VARYING and self.varying or self.steady
  known[key] = known[key] or node.new(op, arguments, detail, rank)
  return known[key]
end

---A node of a loop, which equals no other.
---@param op "turn"|"state"|"loop"
---@param arguments frustum.shader.node[]
---@param loop frustum.shader.loop
---@return frustum.shader.node
function Graph.of_loop(op, arguments, loop)
  return node.new(op, arguments, loop, VARYING)
end

---@param number number
---@return frustum.shader.node
function Graph:constant(number)
  local key = number == number and number or "nan"
  self.steady[key] = self.steady[key] or node.new("constant", {}, number + 0.0, CONSTANT)
  return self.steady[key]
end

---@param n frustum.shader.node
---@return boolean
function Graph.varies(n)
  return n.rank == VARYING
end

local function number_of(n)
  return n.rank == CONSTANT and n.detail
end

-- Gives nothing for an op that the setup program does not have.
local function fold(op, a, b)
  local comparison = backend.ops["if_" .. op]
  local code = comparison or backend.ops[op]
  return code and backend.evaluate(code, a.detail, b and b.detail or 0, 1, 0)
end

-- Each rule gives a simpler node, or nothing. Of two operands that commute, a constant is the second.
---@type table<string, fun(graph: frustum.shader.graph, ...: frustum.shader.node): frustum.shader.node|false|nil>
local RULES = {}

function RULES.add(_, a, b)
  return number_of(b) == 0 and a
end
RULES.sub = RULES.add

function RULES.anchored(graph, near, anchor)
  return graph:make("add", near, anchor)
end

function RULES.mul(_, a, b)
  return number_of(b) == 1 and a or number_of(b) == 0 and b
end

-- Only a power of two has an exact reciprocal.
function RULES.div(graph, a, b)
  local divisor = number_of(b)
  local exponent = divisor and backend.evaluate(backend.ops.log2, math.abs(divisor))
  return exponent and exponent % 1 == 0 and math.abs(exponent) < 100 and graph:make("mul", a, 1 / divisor)
end

function RULES.pow(graph, base, exponent)
  local power = number_of(exponent)
  if power == 0 or power == 1 then
    return power == 1 and base or graph:constant(1)
  elseif power == 0.5 then
    return graph:make("sqrt", base)
  elseif power and power > 0 and power <= MAX_MULTIPLIED_POWER and power % 1 == 0 then
    local root = graph:make("pow", base, math.floor(power / 2))
    return graph:make("mul", graph:make("mul", root, root), power % 2 == 1 and base or 1)
  end
end

-- A steady condition becomes 1 or 0 while it is a double, as a tiny one would turn false as a float.
function RULES.select(graph, condition, a, b)
  if a == b or condition.rank == CONSTANT then
    return condition.detail ~= 0 and a or b
  end
  local is_comparison = backend.ops["if_" .. condition.op]
  return condition.rank ~= VARYING
    and not is_comparison
    and graph:make("select", graph:make("eq", condition, 0), b, a)
end

-- The fused op takes a whole vector of one rank on each side, and the steadier side second.
function RULES.dot(graph, ...)
  local x = { ... }
  local is_mixed = false
  for k = 1, 6 do
    local is_like_first = (x[k].rank == VARYING) == (x[k <= 3 and 1 or 4].rank == VARYING)
    is_mixed = is_mixed or not is_like_first or number_of(x[k]) == 0
  end
  if is_mixed or x[1].rank == CONSTANT and x[4].rank == CONSTANT then
    local sum = graph:constant(0)
    for k = 1, 3 do
      sum = graph:make("add", sum, graph:make("mul", x[k], x[k + 3]))
    end
    return sum
  end
  return x[1].rank < x[4].rank and graph:shared("dot", { x[4], x[5], x[6], x[1], x[2], x[3] })
end

function RULES.level(graph, _, du_dx, dv_dx, du_dy, dv_dy)
  return number_of(du_dx) == 0 and du_dx == dv_dx and du_dx == du_dy and du_dx == dv_dy and graph:constant(0)
end

---@param op string
---@param ... frustum.shader.node|number
---@return frustum.shader.node
function Graph:make(op, ...)
  local arguments, is_constant = { ... }, true
  for i = 1, #arguments do
    local argument = arguments[i]
    arguments[i] = type(argument) == "number" and self:constant(argument) or argument
    is_constant = is_constant and arguments[i].rank == CONSTANT
  end
  local a, b = arguments[1], arguments[2]
  local folded = is_constant and fold(op, a, b)
  if folded then
    return self:constant(folded)
  elseif COMMUTES[op] and (a.rank < b.rank or a.rank == b.rank and a.id > b.id) then
    arguments = { b, a }
  end
  ---@cast arguments frustum.shader.node[]
  local split, better = anchors.split(self, op, arguments)
  local result = better or RULES[op] and RULES[op](self, unpack(arguments)) or self:shared(op, arguments)
  if split and result.rank == VARYING and result ~= split.near then
    result.split = result.split or split
  end
  return result
end

return Graph
