-- Expressions as they are recorded: one node for each scalar operation, numbered in the order of making.
local errors = require "frustum.shader.errors"
local unpack = require("frustum.tables").unpack

local node = { MAX_OPERATIONS = 100000, MAX_LOOP_DEPTH = 8 }

---@class frustum.shader.node
---@field [integer] frustum.shader.node the arguments
---@field op string
---@field id integer
---@field detail? any a leaf's number, the part or axis that an op takes, or its loop
---@field owner? table the trace that a leaf belongs to
---@field scope? frustum.shader.loop the innermost loop that it depends on
---@field next? frustum.shader.node a state's value in the next turn
---@field is_operand? boolean a function or operator has taken it, or it is a result
---@field is_used? boolean by more than logic
---@field is_truth? boolean
---@field split? frustum.shader.split set by the optimizer
---@field rank? integer set by the optimizer: see graph.RANK

local count, last_allowed = 0, math.huge

---Calls a user's function as `errors.try` does, and stops it once it is far past the limit. Only what its
---results depend on counts towards that, which is not known until it returns.
---@param fn function
---@param ... any
---@return boolean ok
---@return any result or error
function node.record(fn, ...)
  local outer = last_allowed
  last_allowed = count + 4 * node.MAX_OPERATIONS
  local ok, result = errors.try(fn, ...)
  last_allowed = outer
  return ok, result
end

-- Sums and products of truth values are logic: they give another, which may be branched on in its turn.
local LOGIC = { add = true, sub = true, mul = true, min = true, max = true }

local function is_logic(n)
  local a, b = n[1], n[2]
  return LOGIC[n.op]
    and (a.is_truth and (b.is_truth or b.op == "constant") or a.op == "constant" and b.is_truth)
end

---Notes that a value is used, and with it the truth values that it is the logic of.
---@param n frustum.shader.node
function node.use(n)
  local waiting = n.is_truth and { n }
  while waiting and #waiting > 0 do
    local truth = table.remove(waiting)
    if not truth.is_used and is_logic(truth) then
      waiting[#waiting + 1], waiting[#waiting + 2] = truth[1], truth[2]
    end
    truth.is_used = true
  end
end

local function scope_of(n)
  if n.op == "state" or n.op == "turn" then
    return n.detail
  elseif n.op == "loop" then
    return n.detail.outer
  end
  local innermost
  for i = 1, #n do
    local scope = n[i].scope
    innermost = scope and not (innermost and innermost.depth > scope.depth) and scope or innermost
  end
  return innermost
end

---@param op string
---@param arguments frustum.shader.node[]
---@param detail? any
---@param rank? integer
---@return frustum.shader.node
function node.new(op, arguments, detail, rank)
  count = count + 1
  if count > last_allowed then
    errors.raise("a shader's function has at most %d scalar operations, got more", node.MAX_OPERATIONS)
  end
  local n = { op = op, id = count, detail = detail, rank = rank, is_operand = false, unpack(arguments) }
  n.is_truth, n.scope = is_logic(n) or nil, scope_of(n)
  for i = 1, n.is_truth and 0 or #n do
    if n[i].is_truth then
      node.use(n[i])
    end
  end
  return n
end

---@param value number
---@return frustum.shader.node
function node.constant(value)
  return node.new("constant", {}, value + 0.0)
end

local function itself(n)
  return n
end

---The roots and all that they depend on, each after its arguments.
---@param roots table<any, frustum.shader.node>
---@param arguments_of? fun(n: frustum.shader.node): frustum.shader.node[]? to follow, or nil to leave it out
---@return frustum.shader.node[]
function node.in_order(roots, arguments_of)
  local waiting, by_id, ids = {}, {}, {}
  for _, root in pairs(roots) do
    waiting[#waiting + 1] = root
  end
  local top = #waiting
  while top > 0 do
    local n = waiting[top]
    top = top - 1
    if not by_id[n.id] then
      local arguments = (arguments_of or itself)(n)
      by_id[n.id], ids[#ids + 1] = n, arguments and n.id
      for _, argument in ipairs(arguments or {}) do
        if not by_id[argument.id] then
          top = top + 1
          waiting[top] = argument
        end
      end
    end
  end
  table.sort(ids)
  for k = 1, #ids do
    ids[k] = by_id[ids[k]]
  end
  return ids
end

return node
