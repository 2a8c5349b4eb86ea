-- sl.loop. Its body is traced once, on nodes that stand for the state in any turn.
local errors = require "frustum.shader.errors"
local node = require "frustum.shader.node"
local trace = require "frustum.shader.trace"
local value = require "frustum.shader.value"
local unpack = require("frustum.tables").unpack

local MAX_TURNS = 2 ^ 24 -- a float counts no further

---What the nodes of one loop share, as their `detail`.
---@class frustum.shader.loop
---@field turns integer
---@field all_turns? number times those of the outer loops
---@field outer? frustum.shader.loop
---@field depth integer 1 if there is no outer loop
---@field is_closed? boolean its body has returned

local function check_turns(turns)
  if type(turns) ~= "number" or not (turns >= 0 and turns <= MAX_TURNS and turns % 1 == 0) then
    local problem = "bad argument #1 to 'loop' (a plain whole number from 0 to %d expected, got %s%s)"
    local hint = type(turns) == "table" and "; give the most turns, and stop on sl.ge(i, count)" or ""
    errors.raise(problem, MAX_TURNS, type(turns) == "number" and turns or errors.type_name(turns), hint)
  end
  return math.floor(turns)
end

local function is_list(x)
  return errors.type_name(x) == "table" and (x[1] ~= nil or next(x) == nil)
end

local function new_state(loop, initial, k)
  local symbol = value.lift(initial)
  if not symbol or not value.SIZES[symbol.type] then
    errors.bad_argument(("state[%d]"):format(k), "loop", "number, vector or matrix", initial)
  end
  local nodes = {}
  for i, part in ipairs(assert(symbol).nodes) do
    nodes[i] = node.new("state", { part }, loop)
  end
  return value.new(nodes, assert(symbol).type)
end

local function check_next(body, states, nexts)
  local function refuse(format, ...)
    error(errors.definition(body) .. "bad result from the body of 'loop' (" .. format:format(...) .. ")", 0)
  end
  if not is_list(nexts) then
    refuse("a list of the next state expected, got %s", errors.type_name(nexts))
  elseif #nexts ~= #states then
    refuse("a state of %d values expected, got %d", #states, #nexts)
  end
  for k, state in ipairs(states) do
    local nodes = value.nodes(nexts[k], state.type) --[[@as table]]
      or refuse("%s expected as value %d of the state, got %s", state.type, k, errors.type_name(nexts[k]))
    for i, variable in ipairs(state.nodes) do
      variable.next = nodes[i]
    end
  end
end

local function check_stop(body, stop)
  local nodes = value.nodes(stop == nil and 0 or stop, "number")
  if not nodes then
    local hint = type(stop) == "boolean" and "; compare with sl.lt, sl.eq and the like" or ""
    local problem = "bad result from the body of 'loop' (a truth value expected after the state, got %s%s)"
    error(errors.definition(body) .. problem:format(errors.type_name(stop), hint), 0)
  end
  return nodes[1]
end

-- The loop's node takes whether to stop, each variable, and then each one's next value.
local function close(loop, states, stop)
  local arguments, results = { stop }, {}
  for _, state in ipairs(states) do
    for _, variable in ipairs(state.nodes) do
      arguments[#arguments + 1] = variable
    end
  end
  for k = 2, #arguments do
    arguments[#arguments + 1] = arguments[k].next
  end
  local whole, count = node.new("loop", arguments, loop), 0
  for k, state in ipairs(states) do
    local nodes = {}
    for i in ipairs(state.nodes) do
      count = count + 1
      nodes[i] = node.new("part", { whole }, count)
    end
    results[k] = value.new(nodes, state.type)
  end
  return unpack(results)
end

---@param turns integer
---@param initial frustum.operand[]
---@param body function
---@return any ...
return function(turns, initial, body)
  local stage = trace.stage("loop")
  local outer = stage.loop
  local loop = { turns = check_turns(turns), outer = outer, depth = outer and outer.depth + 1 or 1 }
  loop.all_turns = loop.turns * (outer and outer.all_turns or 1.0)
  if loop.all_turns > MAX_TURNS then
    errors.raise(
      "with the loops around it, a loop takes at most %d turns, got %.0f",
      MAX_TURNS,
      loop.all_turns
    )
  elseif not is_list(initial) then
    errors.bad_argument(2, "loop", "a list of the state's first values", initial)
  elseif type(body) ~= "function" then
    errors.bad_argument(3, "loop", "function", body)
  elseif loop.depth > node.MAX_LOOP_DEPTH then
    errors.raise("loops nest at most %d deep", node.MAX_LOOP_DEPTH)
  end
  local states = {}
  for k = 1, #initial do
    states[k] = new_state(loop, initial[k], k)
  end
  stage.loop = loop
  local ok, nexts, stop = errors.try(body, value.new { node.new("turn", {}, loop) }, unpack(states))
  stage.loop = outer
  if not ok then
    error(nexts, 0)
  end
  check_next(body, states, nexts)
  stop = check_stop(body, stop)
  loop.is_closed = true
  return close(loop, states, stop)
end
