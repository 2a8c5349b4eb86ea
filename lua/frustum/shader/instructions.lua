-- Chooses the interpreter's ops for an optimized graph, and the rows that they work in.
local backend = require "frustum.shader.backend"
local errors = require "frustum.shader.errors"
local node = require "frustum.shader.node"

local instructions = {}

---A value is named by its node, or by any other table if it has none.
---@class frustum.shader.instruction
---@field code integer
---@field letters string[] of the op's signature, after its outputs
---@field outputs table[]
---@field operands table[] one for each letter

---The forms of each op, those with the most uniform operands first.
---@type table<string, { code: integer, output_count: integer, letters: string[], uniform_count: integer }[]>
local FORMS = {}
for code, op in ipairs(backend.ops) do
  local outputs, rest = op.signature:match("^(o*)(.*)")
  local form = { code = code, output_count = #outputs, letters = {}, uniform_count = #rest:gsub("[^u]", "") }
  for letter in rest:gmatch(".") do
    table.insert(form.letters, letter)
  end
  FORMS[op.name] = FORMS[op.name] or {}
  table.insert(FORMS[op.name], form)
  table.sort(FORMS[op.name], function(a, b)
    return a.uniform_count > b.uniform_count or a.uniform_count == b.uniform_count and a.code < b.code
  end)
end

---@class frustum.shader.listing
---@field [integer] frustum.shader.instruction
---@field is_uniform fun(n: table): boolean whether a node is read from the uniforms, and not from a row

local function choose_form(listing, op, operands)
  for _, form in ipairs(FORMS[op]) do
    local fits = true
    for i, letter in ipairs(form.letters) do
      fits = fits and (letter ~= "u" or listing.is_uniform(operands[i]))
    end
    if fits then
      return form
    end
  end
end

---Adds an op, after copying into rows those uniform operands for which it has no form.
---@param listing frustum.shader.listing
---@param op string
---@param outputs table[] gaps are filled with values that nothing reads
---@param operands table[]
function instructions.add(listing, op, outputs, operands)
  local form, placed = choose_form(listing, op, operands), {}
  for i, letter in ipairs(form.letters) do
    placed[i] = letter == "r" and instructions.in_row(listing, operands[i]) or operands[i]
  end
  for k = 1, form.output_count do
    outputs[k] = outputs[k] or {}
  end
  listing[#listing + 1] = { code = form.code, letters = form.letters, outputs = outputs, operands = placed }
end

---@param listing frustum.shader.listing
---@param n table
---@return table value
function instructions.in_row(listing, n)
  if not listing.is_uniform(n) then
    return n
  end
  local copy = {}
  instructions.add(listing, "copy", { copy }, { n })
  return copy
end

-- Gives the op that does the work of `n` and of one argument, that argument, and the op's operands.
local function fuse(n, is_private, is_uniform)
  local a, b = n[1], n[2]
  if n.op == "sample" and n[4].op == "level" then
    return "sample_sloped", n[4], { a, b, n[3], n[4][2], n[4][3], n[4][4], n[4][5] }
  elseif n.op == "add" and a.op == "mul" and is_private(a) and not (b.op == "mul" and is_private(b)) then
    return "mul_add", a, { a[1], a[2], b }
  elseif (n.op == "add" or n.op == "sub") and b.op == "mul" and is_private(b) then
    return n.op == "add" and "mul_add" or "mul_from", b, { b[1], b[2], a }
  elseif n.op == "max" and a.op == "dot" and is_private(a) and is_uniform(b) then
    return "dot_max", a, { a[1], a[2], a[3], a[4], a[5], a[6], b }
  elseif n.op == "add" and a.op == "dot" and is_private(a) and is_uniform(b) then
    return "dot_add", a, { a[1], a[2], a[3], a[4], a[5], a[6], b }
  elseif n.op == "min" and a.op == "max" and is_private(a) and is_uniform(a[2]) and is_uniform(b) then
    return "clamp", a, { a[1], a[2], b }
  end
end

local function count_uses(order, roots)
  local uses = {}
  for _, root in pairs(roots) do
    uses[root] = math.huge
  end
  for _, n in ipairs(order) do
    for _, argument in ipairs(n) do
      uses[argument] = (uses[argument] or 0) + 1
    end
  end
  return uses
end

---The ops that compute `roots`.
---@param roots table<any, frustum.shader.node>
---@param is_uniform fun(n: table): boolean
---@param on_ready? fun(listing: frustum.shader.listing, n: frustum.shader.node) called as each is computed
---@return frustum.shader.listing
---@return frustum.shader.node[] inputs
function instructions.choose(roots, is_uniform, on_ready)
  local order = node.in_order(roots, is_uniform)
  local uses = count_uses(order, roots)
  local function is_private(n)
    return uses[n] == 1 and not is_uniform(n)
  end
  local fused, is_absorbed, parts, inputs = {}, {}, {}, {}
  for _, n in ipairs(order) do
    local op, absorbed, operands = fuse(n, is_private, is_uniform)
    if op and not fused[absorbed] then
      fused[n], is_absorbed[absorbed] = { op = op, operands = operands }, true
    elseif n.op == "part" then
      parts[n[1]] = parts[n[1]] or {}
      parts[n[1]][n.detail] = n
    elseif n.op == "input" then
      inputs[#inputs + 1] = n
    end
  end
  local listing = { is_uniform = is_uniform }
  for _, n in ipairs(order) do
    if FORMS[n.op] and not is_absorbed[n] then
      local chosen = fused[n] or { op = n.op, operands = n }
      instructions.add(listing, chosen.op, parts[n] or { n }, chosen.operands)
    end
    if on_ready then
      on_ready(listing, n)
    end
  end
  return listing, inputs
end

---Gives each value a row. A row is reused as soon as its value is dead, to keep the rows few and in the cache.
---@param listing frustum.shader.listing
---@param inputs table[] live from the start
---@param outputs table<any, table> live to the end
---@return table<table, integer> rows
function instructions.allocate(listing, inputs, outputs)
  local last_use = {}
  for at, instruction in ipairs(listing) do
    for _, operand in ipairs(instruction.operands) do
      last_use[operand] = at
    end
  end
  for _, output in pairs(outputs) do
    last_use[output] = math.huge
  end

  local rows, free, row_count, is_released = {}, {}, 0, {}
  local function take(values)
    for _, value in ipairs(values) do
      rows[value] = table.remove(free) or row_count
      row_count = math.max(row_count, rows[value] + 1)
    end
  end
  local function release(values, at)
    for _, value in ipairs(values) do
      if rows[value] and not is_released[value] and (last_use[value] or at) == at then
        free[#free + 1], is_released[value] = rows[value], true
      end
    end
  end
  take(inputs)
  for at, instruction in ipairs(listing) do
    release(instruction.operands, at)
    take(instruction.outputs)
    release(instruction.outputs, at)
  end
  if row_count > backend.MAX_ROWS then
    errors.raise(
      "a shader holds at most %d numbers at once, but this one needs %d",
      backend.MAX_ROWS,
      row_count
    )
  end
  return rows
end

return instructions
