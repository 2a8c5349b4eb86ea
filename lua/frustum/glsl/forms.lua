-- What each node of a shader's graph is in GLSL: an op, and its operands as numbers and vectors.
local Graph = require "frustum.shader.graph"
local unpack = require("frustum.tables").unpack

---The nodes of one number or vector.
---@alias frustum.glsl.tuple frustum.shader.node[]

---@class frustum.glsl.form
---@field op string
---@field operands frustum.glsl.tuple[]
---@field size? integer of the result; absent if the op works on each component of vectors of any size
---@field texture? integer

local function each(...)
  local tuples = {}
  for i, n in ipairs { ... } do
    tuples[i] = { n }
  end
  return tuples
end

local function range(n, first, last)
  return { unpack(n, first, last) }
end

local function is_constant(n)
  return n.op == "constant"
end

local SMOOTH = { input = true, add = true, sub = true, mul = true, div = true, dot = true }
local MAX_SMOOTH_DEPTH = 6

-- Whether differences between neighboring pixels give the slopes that the chain rule does.
local function is_smooth(n, depth)
  if not Graph.varies(n) then
    return true
  elseif not SMOOTH[n.op] or depth > MAX_SMOOTH_DEPTH then
    return false
  end
  for _, argument in ipairs(n) do
    if not is_smooth(argument, depth + 1) then
      return false
    end
  end
  return true
end

-- Each gives an op, operands and size, or nothing if the node is no special case.
local FORMS = {}

function FORMS.mul(n)
  if is_constant(n[2]) and n[2].detail == -1 then
    return "negate", each(n[1])
  end
end

function FORMS.sub(n)
  if n[2].op == "floor" and n[2][1] == n[1] then
    return "fract", each(n[1])
  end
end

-- GLSL's clamp is undefined if its bounds cross.
function FORMS.min(n)
  local low, high = n[1].op == "max" and n[1][2], n[2]
  if low and is_constant(low) and is_constant(high) and low.detail <= high.detail then
    return "clamp", each(n[1][1], low, high)
  end
end

function FORMS.dot(n)
  return "dot", { range(n, 1, 3), range(n, 4, 6) }, 1
end

function FORMS.normalize(n)
  return "normalize", { range(n, 1, 3) }, 3
end

function FORMS.sample(n, has_quads)
  local uv, level = range(n, 2, 3), n[4]
  if level.op ~= "level" then
    return "sample_level", { uv, { level } }, 4
  elseif has_quads and is_smooth(n[2], 0) and is_smooth(n[3], 0) then
    return "sample", { uv }, 4
  end
  return "sample_slopes", { uv, range(level, 2, 3), range(level, 4, 5) }, 4
end

function FORMS.compare(n)
  return "compare", { range(n, 2, 3), { n[4] } }, 1
end

function FORMS.sample_volume(n)
  return "sample_volume", { range(n, 2, 4) }, 1
end

function FORMS.size(n)
  return "size_" .. ("xyz"):sub(n.detail, n.detail), {}, 1
end

-- The operands are the condition to stop, the states' first values, and their next ones.
function FORMS.loop(n)
  local operands = each(unpack(n))
  for k = 2, (#n + 1) / 2 do
    operands[k] = { n[k][1] }
  end
  return "loop", operands, 1
end

---@param n frustum.shader.node
---@param has_quads boolean whether a lookup may take its slopes from the pixels around
---@return frustum.glsl.form
return function(n, has_quads)
  local op, operands, size
  if FORMS[n.op] then
    op, operands, size = FORMS[n.op](n, has_quads)
  end
  local texture = n[1] and n[1].op == "texture" and n[1].detail or nil
  return { op = op or n.op, operands = operands or each(unpack(n)), size = size, texture = texture }
end
