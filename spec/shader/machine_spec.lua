-- Machine code against the interpreter, and the skipping of work against plain Lua, on seeded random shaders.
local F = require "frustum"
require "frustum.busted"
local random_functions = require "spec.support.random_functions"
local shading = require "spec.support.shading"

local sl = F.sl
local WIDTH, HEIGHT = 53, 4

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

-- With `columns` of 16, whole vectors agree on their choices, and so skip work.
local function shader_of(fn, columns)
  return F.shader {
    uniforms = { a = 3, b = 0 },
    fragment = function(v, u)
      local inputs = { sl.abs(5), u.a * 1, u.b * 1, sl.floor(v.pixel.x / columns), sl.floor(v.pixel.y) }
      return sl.vec3(fn(random_functions.SHADER, inputs))
    end,
  }
end

local function picture(shader)
  return shading.render(WIDTH, HEIGHT, { shader = shader })
end

describe("a random shader", function()
  it("gives what plain Lua does", function()
    for seed = 1, 20 do
      local fn, columns = random_functions.new(seed, random_functions.EXACT), seed % 2 == 0 and 16 or 1
      local shader = shader_of(fn, columns)
      local image = picture(shader)
      assert.equal(image:bytes(), picture(interpreted(shader)):bytes())
      for at = 0, WIDTH * HEIGHT - 1, 7 do
        local x, y = at % WIDTH, math.floor(at / WIDTH)
        local expected, got =
          fn(random_functions.LUA, { 5, 3, 0, math.floor(x / columns), y }), image:get(x, y)
        assert(got == expected, ("seed %d at %d, %d: %s, not %s"):format(seed, x, y, got, expected))
      end
    end
  end)

  it("gives the same when it is interpreted, with infinities and NaN too", function()
    for seed = 1, 20 do
      local shader = shader_of(random_functions.new(seed, random_functions.WILD), seed % 2 == 0 and 16 or 1)
      local image, other = picture(shader), picture(interpreted(shader))
      for at = 0, WIDTH * HEIGHT - 1 do
        local x, y = at % WIDTH, math.floor(at / WIDTH)
        local a, b = image:get(x, y), other:get(x, y)
        assert(a == b or a ~= a and b ~= b, ("seed %d at %d, %d: %s, not %s"):format(seed, x, y, a, b))
      end
    end
  end)
end)

describe("a side of sl.select", function()
  it("is computed if it is chosen by a uniform too small for a float", function()
    local function long(x)
      for _ = 1, 20 do
        x = sl.abs(x) + 1
      end
      return x
    end
    local color = shading.color(function(v, u)
      return sl.vec3(sl.select(u.tiny, long(v.uv.x), -long(v.uv.y)))
    end, { tiny = 1e-50 })
    assert.equal(20.5, color[1])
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
