-- Writes the statements that compute some numbers and vectors. A short value with one use stands in its place,
-- and any other gets a variable.
local names = require "frustum.glsl.names"
local spelling = require "frustum.glsl.spelling"
local vectors = require "frustum.glsl.vectors"
local unpack = require("frustum.tables").unpack

local ATOM, SIGN, TYPES = spelling.ATOM, spelling.SIGN, names.TYPES
local LONGEST_IN_PLACE = 56
local OUTSIDE = {} -- the scope of what is in no loop

---What the code is written for.
---@class frustum.glsl.surroundings
---@field find frustum.glsl.finder
---@field look_up fun(texture: integer, op: string, ...: string): string a lookup's text
---@field has_quads boolean
---@field helpers string[] gains the functions that the code calls

---@class frustum.glsl.writer
---@field surroundings frustum.glsl.surroundings
---@field places table<frustum.shader.node, frustum.glsl.place>
---@field blocks table<table, string[]> the lines of each scope
---@field counters table<table, table> of the loops
---@field states table<frustum.shader.node, table> their variables
---@field turns table<table, number> the most that the loops within each scope take, with the tests that end them
---@field count integer of variables
local Writer = {}
Writer.__index = Writer

---@param prefix string
---@return string
function Writer:new_name(prefix)
  self.count = self.count + 1
  return prefix .. self.count
end

---@param scope? table
---@return string[]
function Writer:block(scope)
  scope = scope or OUTSIDE
  self.blocks[scope] = self.blocks[scope] or {}
  return self.blocks[scope]
end

---The variable of a loop's state or turn.
---@param n frustum.shader.node
---@return any
function Writer:loop_variable(n)
  if n.op == "state" then
    self.states[n] = self.states[n] or { text = self:new_name("state"), size = 1 }
    return self.states[n]
  elseif n.op == "turn" then
    return self:counter(n.detail)
  end
end

---@param loop table
---@return any
function Writer:counter(loop)
  if not self.counters[loop] then
    local name = self:new_name("i")
    self.counters[loop] = { name = name, text = "float(" .. name .. ")", size = 1 }
  end
  return self.counters[loop]
end

---Splits a tuple into constants, and swizzles of one value each. A node that fills it counts once.
---@param tuple frustum.glsl.tuple
---@return { value?: any, lanes: string, number?: number }[]
function Writer:runs(tuple)
  local runs, is_uniform = {}, true
  for _, n in ipairs(tuple) do
    is_uniform = is_uniform and n == tuple[1]
  end
  for k = 1, is_uniform and 1 or #tuple do
    local place, last = self.places[tuple[k]], runs[#runs]
    if not place then
      runs[#runs + 1] = { number = tuple[k].detail }
    elseif place.value.op == "loop" then
      runs[#runs + 1] = { value = place.value, state = place.value.node[1 + place.lane] }
    elseif last and last.value == place.value and place.value.size > 1 then
      last.lanes = last.lanes .. ("xyzw"):sub(place.lane, place.lane)
    else
      runs[#runs + 1] = { value = place.value, lanes = ("xyzw"):sub(place.lane, place.lane) }
    end
  end
  return runs
end

---@param run any
---@return frustum.glsl.term
function Writer:term_of_run(run)
  local value = run.state and self:loop_variable(run.state) or run.value
  if not value then
    return { text = names.number(run.number), size = 1, binding = run.number < 0 and SIGN or ATOM }
  end
  local whole = { text = value.text, size = value.size, binding = value.binding or ATOM, truth = value.truth }
  if run.state or run.lanes == ("xyzw"):sub(1, value.size) then
    return whole
  end
  return { text = spelling.bound(whole, ATOM) .. "." .. run.lanes, size = #run.lanes, binding = ATOM }
end

---@param tuple frustum.glsl.tuple
---@return frustum.glsl.term
function Writer:term(tuple)
  local runs, texts = self:runs(tuple), {}
  if #runs == 1 then
    return self:term_of_run(runs[1])
  end
  for i, run in ipairs(runs) do
    texts[i] = self:term_of_run(run).text
  end
  return { text = ("%s(%s)"):format(TYPES[#tuple], table.concat(texts, ", ")), size = #tuple, binding = ATOM }
end

-- The scope in which a value's operand is read.
local function scope_of_use(value, index)
  local is_in_body = value.op == "loop" and (index == 1 or index > (#value.operands + 1) / 2)
  return is_in_body and value.node.detail or value.node and value.node.scope
end

---The values that the results need, each after its operands, with their uses counted. Graphs can be too deep
---to recurse in.
---@param results frustum.glsl.tuple[]
---@return any[]
function Writer:order(results)
  local order, stack = {}, { { operands = results } }
  while #stack > 0 do
    local value = stack[#stack]
    if not value.waiting then
      value.waiting = {}
      for i = #value.operands, 1, -1 do
        local runs = self:runs(value.operands[i])
        for k = #runs, 1, -1 do
          local used = runs[k].value
          if used and used.op then
            used.uses = (used.uses or 0) + (used.node.scope == scope_of_use(value, i) and 1 or 2)
            value.waiting[#value.waiting + 1] = used
          end
        end
      end
    end
    local operand = table.remove(value.waiting)
    if not operand then
      order[#order + 1], stack[#stack] = value.op and value, nil
    elseif not operand.waiting then
      stack[#stack + 1] = operand
    end
  end
  return order
end

---@param value any
---@param terms frustum.glsl.term[]
function Writer:write_loop(value, terms)
  local loop, count = value.node.detail, (#terms - 1) / 2
  local lines, body, variables = self:block(value.node.scope), self:block(loop), {}
  if terms[1].text ~= "0.0" then
    body[#body + 1] = ("if (%s) break;"):format(spelling.truth(terms[1]))
  end
  local updates = {}
  for k = 1, count do
    variables[k], updates[k] = self:loop_variable(value.node[1 + k]).text, terms[1 + count + k].text
    lines[#lines + 1] = ("float %s = %s;"):format(variables[k], terms[1 + k].text)
    if updates[k]:find("state") and k > 1 then -- it may read one that is about to change
      local name = self:new_name("next")
      body[#body + 1], updates[k] = ("float %s = %s;"):format(name, updates[k]), name
    end
  end
  for k = 1, count do
    body[#body + 1] = ("%s = %s;"):format(variables[k], updates[k])
  end
  local i, scope = self:counter(loop).name, value.node.scope or OUTSIDE
  self.turns[scope] = (self.turns[scope] or 0) + 1 + loop.turns * (1.0 + (self.turns[loop] or 0))
  lines[#lines + 1] = ("for (int %s = 0; %s < %d; %s++) {"):format(i, i, loop.turns, i)
  for _, line in ipairs(body) do
    lines[#lines + 1] = "  " .. line
  end
  lines[#lines + 1] = "}"
end

---@param value any
function Writer:write(value)
  local terms, texts = {}, {}
  for i, tuple in ipairs(value.operands) do
    terms[i] = self:term(tuple)
    texts[i] = spelling.widened(terms[i], #tuple)
  end
  if value.op == "loop" then
    return self:write_loop(value, terms)
  elseif value.texture then
    value.text = self.surroundings.look_up(value.texture, value.op, unpack(texts))
  else
    value.text, value.binding, value.truth = spelling.OPS[value.op](value.size, unpack(terms))
  end
  spelling.add_helpers(self.surroundings.helpers, value.op, value.size)
  if value.uses > 1 or value.texture or #value.text > LONGEST_IN_PLACE then
    local name = self:new_name("t")
    table.insert(self:block(value.node.scope), ("%s %s = %s;"):format(TYPES[value.size], name, value.text))
    value.text, value.binding, value.truth = name, ATOM, nil
  end
end

---@param results frustum.glsl.tuple[]
---@param surroundings frustum.glsl.surroundings
---@return string[] lines
---@return frustum.glsl.term[] terms one for each result, of its full size
---@return number turns the most that its loops take in all
return function(results, surroundings)
  local self = { surroundings = surroundings, blocks = {}, counters = {}, states = {}, turns = {}, count = 0 }
  setmetatable(self, Writer)
  self.places = vectors(results, function(n)
    local variable = self:loop_variable(n)
    if variable then
      return variable
    end
    return surroundings.find(n)
  end, surroundings.has_quads)
  for _, value in ipairs(self:order(results)) do
    self:write(value)
  end
  local terms = {}
  for i, tuple in ipairs(results) do
    local term = self:term(tuple)
    terms[i] = term.size == #tuple and term
      or { text = spelling.widened(term, #tuple), size = #tuple, binding = ATOM }
  end
  return self:block(), terms, self.turns[OUTSIDE] or 0
end
