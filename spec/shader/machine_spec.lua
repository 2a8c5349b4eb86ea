-- Machine code against the interpreter, and the skipping of work against plain Lua, on seeded random shaders.
local F = require "frustum"
require "frustum.busted"
local shading = require "spec.support.shading"

local sl = F.sl
local WIDTH, HEIGHT = 21, 9

-- A shader without its machine code is interpreted.
local function interpreted(shader)
  local kept, count = (debug.getuservalue or debug.getfenv)(shader), 0
  for _, value in pairs(kept) do
    if type(value) == "userdata" and getmetatable(value).__name == "shader variant" then
      getmetatable(value).__gc(value)
      count = count + 1
    end
  end
  assert(count > 0)
  return shader
end

-- Whole numbers stay exact, so these give the same in floats as in Lua. Each takes the language, then numbers.
-- stylua: ignore
local EXACT = {
  function(_, a, b) return (a + b) % 64 end,
  function(_, a, b, c) return (a * b + c) % 32 end,
  function(_, a, b, c) return (c - a * b) % 64 end,
  function(_, a, b) return (a * b - a) % 16 end,
  function(l, a, b) return l.max(a, l.min(b, 9)) end,
  function(l, a, b) return l.abs(a - b) end,
  function(l, a, b, c) return l.select(l.lt(a, b), c, a) end,
  function(l, a, b, c) return l.select(a % 2, b, c) end,
  function(l, a, b, c)
    local long = b
    for k = 1, 12 do long = (long * 3 + c + k) % 64 end
    return l.select(l.lt(a, 8), long, c)
  end,
  function(l, a, b, c)
    local x, y = l.loop(5, { a, b }, function(i, x, y) return { y, (x + y * c + i) % 32 }, l.lt(y, 4) end)
    return x + y
  end,
}

-- stylua: ignore
local ROUNDED = {
  function(_, a, b) return sl.sin(a) * sl.cos(b) end,
  function(_, a, b) return sl.atan(a, b - 9) + sl.exp2(a / 8) end,
  function(_, a, b) return sl.log2(sl.abs(a) + 1) / (sl.sqrt(sl.abs(b)) + 1) end,
  function(_, a, b, c) return sl.normalize(sl.vec3(a, b, c)).y + sl.pow(sl.abs(a), sl.fract(b)) end,
  function(_, a, b, c) return sl.eq(a, b) * c + sl.step(b, c) end,
}

local PLAIN_LUA = { min = math.min, max = math.max, abs = math.abs }

function PLAIN_LUA.lt(a, b)
  return a < b and 1 or 0
end

function PLAIN_LUA.select(condition, a, b)
  return condition ~= 0 and a or b
end

function PLAIN_LUA.loop(turns, state, body)
  for i = 0, turns - 1 do
    local following, stop = body(i, state[1], state[2])
    if stop ~= 0 then
      break
    end
    state = following
  end
  return state[1], state[2]
end

-- Gives a function of the language and four numbers. Its values live long, so that registers run out.
local function random_function(seed, kinds)
  math.randomseed(seed)
  local steps, reach = {}, math.random(4, 60)
  for k = 1, math.random(5, 70) do
    local function earlier()
      return math.random(math.max(1, k + 4 - reach), k + 4)
    end
    steps[k] = { kinds[math.random(#kinds)], earlier(), earlier(), earlier() }
  end
  return function(language, ...)
    local values = { language == sl and sl.abs(5) or 5, ... }
    for k, step in ipairs(steps) do
      values[k + 5] = step[1](language, values[step[2]], values[step[3]], values[step[4]])
    end
    local sum = 0
    for k = #values, math.max(1, #values - reach), -2 do
      sum = sum + values[k]
    end
    return sum
  end
end

local function shader_of(fn)
  return F.shader {
    uniforms = { a = 3, b = 12 },
    fragment = function(v, u)
      return sl.vec3(fn(sl, u.a * 1, u.b * 1, sl.floor(v.pixel.x), sl.floor(v.pixel.y)))
    end,
  }
end

local function picture(shader)
  return shading.render(WIDTH, HEIGHT, { shader = shader })
end

describe("a random shader", function()
  it("gives what plain Lua does", function()
    for seed = 1, 15 do
      local fn = random_function(seed, EXACT)
      local shader = shader_of(fn)
      local image = picture(shader)
      assert.equal(image:bytes(), picture(interpreted(shader)):bytes())
      for at = 0, WIDTH * HEIGHT - 1 do
        local x, y = at % WIDTH, math.floor(at / WIDTH)
        local expected, got = fn(PLAIN_LUA, 3, 12, x, y), image:get(x, y)
        assert(got == expected, ("seed %d at %d, %d: %s, not %s"):format(seed, x, y, got, expected))
      end
    end
  end)

  it("gives the same bits when it is interpreted", function()
    local kinds = { EXACT[2], EXACT[3], EXACT[4], EXACT[5], EXACT[7] }
    for _, kind in ipairs(ROUNDED) do
      kinds[#kinds + 1] = kind
    end
    for seed = 1, 15 do
      local shader = shader_of(random_function(seed, kinds))
      assert.equal(picture(shader):bytes(), picture(interpreted(shader)):bytes())
    end
  end)
end)

describe("machine code", function()
  local maps = io.open "/proc/self/maps"
  if maps then
    maps:close()
    local function anonymous_executable_bytes()
      local bytes = 0
      for line in io.lines "/proc/self/maps" do
        local from, to, modes = line:match "^(%x+)%-(%x+) (..x.) %x+ %S+ 0%s*$"
        bytes = bytes + (modes == "r-xp" and tonumber(to, 16) - tonumber(from, 16) or 0)
      end
      return bytes
    end

    it("goes back to the system with its shader", function()
      collectgarbage()
      local before = anonymous_executable_bytes()
      for _ = 1, 200 do
        F.shader {
          fragment = function(v)
            return v.position * 2
          end,
        }
      end
      collectgarbage()
      collectgarbage()
      assert.is_true(anonymous_executable_bytes() - before < 100 * 4096) -- LuaJIT's own traces are in there too
    end)
  end
end)
