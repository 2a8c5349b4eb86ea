-- Seeded random functions of numbers, which run both as shaders and in plain Lua. Their loops and choices nest and
-- share values, and the values live long, so that registers run out.
local F = require "frustum"

local sl = F.sl
local unpack = rawget(table, "unpack") or rawget(_G, "unpack") -- the second is LuaJIT's

local random_functions = {}

local TABLE = { 5, 0, 31, 8, 2, 17, 63, 1 }
local MAP = F.texture(F.image { width = #TABLE, height = 1, format = "r32f", data = TABLE })

-- The two languages that a function can be given.

random_functions.SHADER = setmetatable({}, { __index = sl })

function random_functions.SHADER.look_up(x)
  return sl.sample_lod(MAP, sl.vec2((x + 0.5) / #TABLE, 0.5), 0).r
end

local LUA = { min = math.min, max = math.max, abs = math.abs }
random_functions.LUA = LUA

function LUA.look_up(x)
  return TABLE[x % #TABLE + 1]
end

function LUA.lt(a, b)
  return a < b and 1 or 0
end

function LUA.select(condition, a, b)
  return condition ~= 0 and a or b
end

function LUA.loop(turns, state, body)
  for i = 0, turns - 1 do
    local following, stop = body(i, unpack(state))
    if stop and stop ~= 0 then
      break
    end
    state = following
  end
  return unpack(state)
end

-- Each op takes the language, then three numbers.

-- Whole numbers stay exact, so these give the same in floats as in Lua.
-- stylua: ignore
random_functions.EXACT = {
  function(_, a, b) return (a + b) % 64 end,
  function(_, a, b, c) return (a * b + c) % 32 end,
  function(_, a, b, c) return (c - a * b) % 64 end,
  function(_, a, b) return (a * b - a) % 16 end,
  function(l, a, b) return l.max(a, l.min(b, 9)) end,
  function(l, a, b) return l.abs(a - b) end,
  function(l, a, b, c) return l.select(l.lt(a, b), c, a) end,
  function(l, a, b, c) return l.select(a % 2, b, c) end,
  function(l, a, b) return l.select(l.lt(a, math.huge), b, a / (b - b)) end,
  function(l, a) return l.look_up(a) end,
}

-- These round, and overflow, and give NaN.
-- stylua: ignore
random_functions.WILD = {
  function(_, a, b, c) return a * b - c end,
  function(_, a, b) return a / b end,
  function(_, a, b, c) return sl.clamp(a, b, c) end,
  function(_, a, b) return sl.sin(a) * sl.cos(b) end,
  function(_, a, b) return sl.atan(a, b - 9) + sl.exp2(a) end,
  function(_, a, b) return sl.log2(a) + sl.sqrt(b) end,
  function(_, a, b, c) return sl.normalize(sl.vec3(a, b, c) * 1e20).y + sl.pow(a, b) end,
  function(_, a, b, c) return sl.eq(a, b) * c + sl.step(b, c) end,
  function(_, a, b) return sl.select(sl.lt(sl.abs(a), 1e30), a, sl.floor(b)) end,
  function(l, a) return l.look_up(a) end,
}

local new_block

-- Each of these gives a step, which computes values from earlier ones, and how many it gives.

local function new_op(ops, earlier)
  local op, a, b, c = ops[math.random(#ops)], earlier(), earlier(), earlier()
  return function(language, values)
    return op(language, values[a], values[b], values[c])
  end, 1
end

local function new_choice(ops, earlier, count, depth)
  local a, b, compares, results = earlier(), earlier(), math.random(2) == 1, math.random(3)
  local sides = { new_block(ops, count, depth + 1, results), new_block(ops, count, depth + 1, results) }
  return function(language, values)
    local condition = compares and language.lt(values[a], values[b]) or values[a]
    local chosen, otherwise = sides[1](language, values), sides[2](language, values)
    for k = 1, results do
      chosen[k] = language.select(condition, chosen[k], otherwise[k])
    end
    return unpack(chosen)
  end,
    results
end

local function new_loop(ops, earlier, count, depth)
  local turns, size, can_stop, firsts = math.random(0, 4), math.random(4), math.random(4) > 1, {}
  for k = 1, size do
    firsts[k] = earlier()
  end
  local body = new_block(ops, count + 1 + size, depth + 1, size + 1)
  return function(language, values)
    local state = {}
    for k, first in ipairs(firsts) do
      state[k] = values[first]
    end
    return language.loop(turns, state, function(...)
      local nexts = body(language, values, ...)
      local stop = table.remove(nexts)
      return nexts, can_stop and language.lt(stop, 2) or nil
    end)
  end,
    size
end

local function append(values, ...)
  for _, value in ipairs { ... } do
    values[#values + 1] = value
  end
  return values
end

-- Gives a function from the language and `count` values to a list of `result_count` values.
function new_block(ops, count, depth, result_count)
  local steps, results, reach = {}, {}, math.random(3, 60)
  local function earlier()
    return math.random(math.max(1, count - reach), count)
  end
  for k = 1, math.random(0, depth == 0 and 70 or 12) do
    local kind = depth < 4 and ({ new_choice, new_loop })[math.random(12 + 6 * depth)] or new_op
    local step, added = kind(ops, earlier, count, depth)
    steps[k], count = step, count + added
  end
  for k = 1, result_count do
    results[k] = math.random(2) == 1 and math.max(1, count + 1 - k) or earlier()
  end
  return function(language, outer, ...)
    local values, chosen = append({ unpack(outer) }, ...), {}
    for _, step in ipairs(steps) do
      append(values, step(language, values))
    end
    for k, result in ipairs(results) do
      chosen[k] = values[result]
    end
    return chosen
  end
end

-- Gives a function from the language and a list of five numbers to a number.
function random_functions.new(seed, ops)
  math.randomseed(seed)
  local block = new_block(ops, 5, 0, math.random(40))
  return function(language, inputs)
    local results, sum = block(language, inputs), 0
    for k = #results, 1, -1 do
      sum = sum + results[k]
    end
    return sum
  end
end

return random_functions
