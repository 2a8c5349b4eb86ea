-- Turns an optimized graph into a list of instructions and steps. csrc/shade/ops.h says what they do.
local Graph = require "frustum.shader.graph"
local backend = require "frustum.shader.backend"
local expand = require "frustum.shader.expand"
local node = require "frustum.shader.node"
local schedule = require "frustum.shader.schedule"
local unpack = require("frustum.tables").unpack

local RANK = Graph.RANK

---A constant, or the node of a uniform or an input, or a table that stands for a result.
---@alias frustum.shader.operand number|table
---@alias frustum.shader.emitter fun(op: string, ...: frustum.shader.operand): table

---@class frustum.shader.entry
---@field [integer] frustum.shader.operand
---@field op? string of an instruction
---@field step? string or the kind of a step, or "end" after the steps within one
---@field results table[]
---@field detail? integer a lookup's map, a loop's turns, or the value that is kept
---@field axis? integer of a size
---@field ends_for? table[] at a loop's end: the values that it has taken from outside
---@field is_needed? boolean even if nothing later in the list reads its result

---@class frustum.shader.listing
---@field [integer] frustum.shader.entry
---@field op frustum.shader.emitter
---@field graph frustum.shader.graph for the steady parts of what varies
---@field given_rank integer nodes up to this rank are operands as they are
---@field values table<frustum.shader.node, any> an operand, or a list of them for a node with parts
---@field uses table<frustum.shader.node, number>
---@field bodies table<frustum.shader.node, frustum.shader.block>
---@field turns table<frustum.shader.loop, frustum.shader.node> the counter of each loop that reads it
---@field going? table in a loop: 1 where it has not stopped
local Listing = {}
Listing.__index = Listing

local function new_listing(graph, given_rank, order, roots)
  local self = setmetatable({ graph = graph, given_rank = given_rank, values = {}, uses = {} }, Listing)
  function self.op(op, ...)
    local result = {}
    self[#self + 1] = { op = op, results = { result }, ... }
    return result
  end
  for _, n in ipairs(order) do
    for _, argument in ipairs(n) do
      self.uses[argument] = (self.uses[argument] or 0) + 1
    end
  end
  for _, root in pairs(roots) do
    self.uses[root] = math.huge
  end
  return self
end

---@param n frustum.shader.node
---@return any operand
function Listing:operand(n)
  if n.rank == RANK.CONSTANT then
    return n.detail
  end
  return self.values[n] or n
end

---@param n frustum.shader.node
---@return table operand
function Listing:in_row(n)
  return n.rank <= self.given_rank and self.op("copy", self:operand(n)) or self:operand(n)
end

-- Starts a step that holds others.
function Listing:open(step, condition, turns)
  self[#self + 1] = { step = step, results = {}, detail = turns, condition }
end

function Listing:close()
  self[#self + 1] = { step = "end", results = {} }
end

-- Makes the last instruction overwrite an earlier result.
function Listing:assign(variable)
  self[#self].results[1], self[#self].is_needed = variable, true
end

local COMPARISONS = { lt = "if_lt", le = "if_le", eq = "if_eq" }

function Listing:select(condition, a, b)
  if COMPARISONS[condition.op] and condition.rank > self.given_rank then
    return self.op(COMPARISONS[condition.op], self:operand(condition[1]), self:operand(condition[2]), a, b)
  end
  return self.op("if_eq", self:operand(condition), 0, b, a)
end

-- Each takes the listing, a node and its operands, and gives the node's value. Other nodes are one instruction.
-- What is fused into a later instruction is listed anyway, and dropped when nothing reads it.
local COMMON, ON_ROWS, IN_SETUP = {}, {}, {}

for name, op in pairs(COMPARISONS) do
  COMMON[name] = function(self, _, a, b)
    return self.op(op, a, b, 1, 0)
  end
end

function COMMON.select(self, n, _, a, b)
  return self:select(n[1], a, b)
end

function COMMON.part(_, n, whole)
  return whole[n.detail]
end

function COMMON.dot(self, _, ...)
  return expand.dot(self.op, ...)
end

-- Multiplies and adds in one instruction, if nothing else needs the product.
function Listing:fuse(op, n, product, addend)
  if
    product.op == "mul"
    and product.rank == n.rank
    and self.uses[product] == 1
    and product.scope == n.scope
  then
    return self.op(op, self:operand(product[1]), self:operand(product[2]), addend)
  end
end

function COMMON.add(self, n, a, b)
  return self:fuse("mul_add", n, n[2], a) or self:fuse("mul_add", n, n[1], b) or self.op("add", a, b)
end

function COMMON.sub(self, n, a, b)
  return self:fuse("mul_from", n, n[2], a) or self:fuse("mul_sub", n, n[1], b) or self.op("sub", a, b)
end

function IN_SETUP.normalize(self, _, x, y, z)
  local op = self.op
  local square = expand.dot(op, x, y, z, x, y, z)
  local scale = op("if_eq", square, 0, 0, op("div", 1, op("sqrt", square)))
  return { op("mul", x, scale), op("mul", y, scale), op("mul", z, scale) }
end

function IN_SETUP.size(self, n)
  local size = self.op("size")
  self[#self].detail, self[#self].axis = n[1].detail, n.detail - 1
  return size
end

for _, name in ipairs { "abs", "exp2", "log2", "sin", "cos", "atan" } do
  ON_ROWS[name] = function(self, _, ...)
    return expand[name](self.op, ...)
  end
end

local function is_never_negative(n)
  local bound = n[2] and n[2].rank == RANK.CONSTANT and n[2].detail >= 0
  return n.op == "abs" or bound and (n.op == "max" or n.op == "min" and is_never_negative(n[1]))
end

local MAX_SQUARED_POWER = 128

function ON_ROWS.pow(self, n, x, y)
  local op = self.op
  if type(y) == "number" and y % 1 == 0 and y >= 2 and y <= MAX_SQUARED_POWER then
    return expand.whole_power(op, x, y)
  elseif is_never_negative(n[1]) then
    return expand.pow_of_size(op, x, y)
  end
  local power = expand.pow_of_size(op, expand.abs(op, x), y)
  local sign -- of a negative number's power
  if Graph.varies(n[2]) then
    local half = op("mul", y, 0.5)
    sign = op("if_eq", op("floor", y), y, op("if_eq", op("floor", half), half, 1, -1), 0 / 0)
  else
    sign = self:operand(self.graph:make("pow", -1, n[2]))
  end
  return op("mul", power, op("if_lt", x, 0, sign, 1))
end

-- Whether a value is made of unit vectors and normals alone, and so does not grow with the scene.
local function is_moderate(n, depth)
  if n.op == "add" or n.op == "sub" or n.op == "mul" then
    return depth > 0 and is_moderate(n[1], depth - 1) and is_moderate(n[2], depth - 1)
  elseif n.op == "input" then
    local slot = math.floor(n.detail / 3)
    return slot >= backend.slots.normal and slot < backend.slots.uv
  end
  return n.op == "part" and n[1].op == "normalize" or n.op == "constant" and math.abs(n.detail) < 2 ^ 10
end

function ON_ROWS.normalize(self, n, x, y, z)
  local op = self.op
  local scale, is_extreme = expand.inverse_length(op, x, y, z)
  if not (is_moderate(n[1], 3) and is_moderate(n[2], 3) and is_moderate(n[3], 3)) then
    self:open("when", is_extreme)
    expand.any_inverse_length(op, x, y, z)
    self:assign(scale)
    self:close()
  end
  return { op("mul", x, scale), op("mul", y, scale), op("mul", z, scale) }
end

function Listing:look_up(step, result_count, map, coordinates)
  local entry = { step = step, results = {}, detail = map.detail }
  for k, coordinate in ipairs(coordinates) do
    entry[k] = self:in_row(coordinate)
  end
  for k = 1, result_count do
    entry.results[k] = {}
  end
  self[#self + 1] = entry
  return entry.results
end

function ON_ROWS.sample(self, n)
  local level = n[4]
  if level.op == "level" then
    return self:look_up("sample", 4, n[1], { n[2], n[3], unpack(level, 2) })
  end
  return self:look_up("sample_level", 4, n[1], { unpack(n, 2) })
end

for _, name in ipairs { "compare", "sample_volume" } do
  ON_ROWS[name] = function(self, n)
    return self:look_up(name, 1, n[1], { unpack(n, 2) })[1]
  end
end

-- These have no instruction of their own.
for _, name in ipairs { "input", "level", "state", "turn" } do
  ON_ROWS[name] = function(self, n)
    return self.values[n] or n
  end
end

-- A lane that has stopped keeps its state. All the variables change at once, so one may take another's value.
function Listing:advance(stop, variables, nexts)
  local can_stop, is_variable = self:operand(stop) ~= 0, {}
  if can_stop then
    self:select(stop, 0, self.going)
    self:assign(self.going)
  end
  for _, variable in ipairs(variables) do
    is_variable[variable] = true
  end
  for k, value in ipairs(nexts) do
    nexts[k] = type(value) == "table" and is_variable[value] and self.op("copy", value) or value
  end
  for k, variable in ipairs(variables) do
    if can_stop then
      self.op("if_eq", self.going, 0, variable, nexts[k])
    else
      self.op("copy", nexts[k])
    end
    self:assign(variable)
  end
end

function ON_ROWS.loop(self, n)
  local count, body, variables, nexts, turn = (#n - 1) / 2, self.bodies[n], {}, {}, nil
  for k = 1, count do
    variables[k] = self.op("copy", self:operand(n[1 + k][1]))
    self.values[n[1 + k]] = variables[k]
  end
  if self.turns[n.detail] then
    turn = self.op("copy", 0)
    self.values[self.turns[n.detail]] = turn
  end
  local outer_going = self.going
  self.going = self.op("copy", outer_going or 1)
  self:open("loop", self.going, n.detail.turns)
  self:add_block(body)
  for k = 1, count do
    nexts[k] = self:operand(n[1 + count + k])
  end
  self:advance(n[1], variables, nexts)
  if turn then
    self.op("add", turn, 1)
    self:assign(turn)
  end
  self:close()
  self.going = outer_going
  return variables
end

function Listing:add_node(n, special)
  local operands = {}
  for k, argument in ipairs(n) do
    operands[k] = self:operand(argument)
  end
  local rule = special[n.op] or COMMON[n.op]
  self.values[n] = rule and rule(self, n, unpack(operands, 1, math.min(#n, 6)))
    or self.op(n.op, unpack(operands))
end

function Listing:add_block(block)
  for _, member in ipairs(block) do
    local condition = member.condition
    if condition then
      local test = self:operand(condition)
      if not member.is_true then
        test = Graph.varies(condition) and self:select(condition, 0, 1)
          or self:operand(self.graph:make("eq", condition, 0))
      end
      self:open("when", test)
      self:add_block(member)
      self:close()
    else
      self:add_node(member, ON_ROWS)
    end
  end
end

local instructions = {}

local function order_above(rank, roots)
  return node.in_order(roots, function(n)
    return n.rank > rank and n or nil
  end)
end

---The program that computes `roots` for each vertex or fragment.
---@param roots table<integer, frustum.shader.node> by slot
---@param graph frustum.shader.graph
---@return frustum.shader.entry[]
---@return table<integer, table> outputs by slot
---@return frustum.shader.node[] inputs
function instructions.on_rows(roots, graph)
  local order, inputs, outputs, in_row = order_above(RANK.UNIFORM, roots), {}, {}, {}
  local listing = new_listing(graph, RANK.UNIFORM, order, roots)
  listing.turns = {}
  for _, n in ipairs(order) do
    if n.op == "input" then
      inputs[#inputs + 1] = n
    elseif n.op == "turn" then
      listing.turns[n.detail] = n
    end
  end
  local program
  program, listing.bodies = schedule(order, roots)
  listing:add_block(program)
  for slot = 0, backend.slots.pixel - 1 do
    local root = roots[slot]
    if root then
      in_row[root] = in_row[root] or listing:in_row(root)
      outputs[slot] = in_row[root]
    end
  end
  return listing, outputs, inputs
end

---The program that computes, once for each draw, the values that the others read.
---@param kept frustum.shader.node[] in the order of the bindings
---@param graph frustum.shader.graph
---@return frustum.shader.entry[]
function instructions.of_setup(kept, graph)
  local order, place_of = order_above(RANK.SOURCE, kept), {}
  local listing = new_listing(graph, RANK.SOURCE, order, kept)
  local function keep(n)
    listing[#listing + 1] =
      { op = "keep", results = {}, detail = place_of[n], is_needed = true, listing:operand(n) }
  end
  for place, n in ipairs(kept) do
    place_of[n] = place - 1
    if n.rank <= RANK.SOURCE then
      keep(n)
    end
  end
  for _, n in ipairs(order) do
    listing:add_node(n, IN_SETUP)
    if place_of[n] then
      keep(n) -- at once, to free its row
    end
  end
  return listing
end

return instructions
