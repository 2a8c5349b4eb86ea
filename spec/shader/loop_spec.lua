local F = require "frustum"
require "frustum.busted"
local refuses = require("spec.support.geometry").refuses
local shading = require "spec.support.shading"

local sl = F.sl

-- Checks each pixel of a picture, whose x and y count from 0, against plain Lua.
local function check_pixels(width, height, fragment, expected, uniforms)
  local image = shading.picture(width, height, function(v, u)
    return sl.vec3(fragment(sl.floor(v.pixel.x), sl.floor(v.pixel.y), u))
  end, uniforms)
  for y = 0, height - 1 do
    for x = 0, width - 1 do
      assert.is_close(expected(x, y), (image:get(x, y)), 1e-6 * math.max(1, expected(x, y)))
    end
  end
end

local function refused(message, fragment, uniforms)
  refuses(message, F.shader, { fragment = fragment, uniforms = uniforms })
end

describe("sl.loop", function()
  it("is traced once, counts from 0, and takes all its turns unless it stops", function()
    for turns, sum in pairs { [0] = 0, [1] = 0, [5] = 10, [1000] = 499500 } do
      local calls = 0
      local color = shading.color(function()
        return sl.vec3(sl.loop(turns, { 0 }, function(i, total)
          calls = calls + 1
          return { total + i }
        end))
      end)
      assert.same({ sum, 1 }, { color[1], calls })
    end
  end)

  it("stops each pixel on its own, before the next state", function()
    check_pixels(37, 19, function(x, y)
      local n, steps = sl.loop(40, { 1 + x + 37 * y, 0 }, function(_, n, steps)
        return { sl.select(n % 2, 3 * n + 1, n / 2), steps + 1 }, sl.eq(n, 1)
      end)
      return n + steps / 64
    end, function(x, y)
      local n, steps = 1 + x + 37 * y, 0
      while n ~= 1 and steps < 40 do
        n, steps = n % 2 == 1 and 3 * n + 1 or n / 2, steps + 1
      end
      return n + steps / 64
    end)
  end)

  it("stays stopped when the reason has passed", function()
    check_pixels(20, 1, function(x)
      return sl.loop(30, { 0 }, function(i, count)
        return { count + 1 }, sl.eq(i, x)
      end)
    end, function(x)
      return x
    end)
  end)

  it("changes all of its state at once, which may hold vectors and matrices", function()
    local color = shading.color(function(v)
      local a, b, turned, m = sl.loop(5, { 0, v.front, { 1, 2, 3 }, F.mat4() }, function(_, a, b, turned, m)
        return { b, a + b, turned.yzx, m * F.translation { 1, 0, 0 } }
      end)
      return sl.vec4(a, b, sl.dot(turned, { 100, 10, 1 }), m:transform_point({ 0, 0, 0 }).x)
    end)
    assert.same({ 5, 8, 312, 5 }, color)
  end)

  it("nests, and reads what is outside it", function()
    check_pixels(9, 7, function(x, y, u)
      local outside = x * u.scale
      return sl.loop(8, { 0 }, function(i, sum)
        local inner = sl.loop(8, { sum }, function(j, total)
          return { total + i * j + outside }, sl.ge(j, y + i)
        end)
        return { inner + sl.sqrt(outside) }, sl.ge(i, x)
      end)
    end, function(x, y)
      local sum = 0
      for i = 0, x - 1 do
        for j = 0, math.min(8, y + i) - 1 do
          sum = sum + i * j + x * 3
        end
        sum = sum + math.sqrt(x * 3)
      end
      return sum
    end, { scale = 3 })
  end)

  it("samples textures", function()
    local squares = F.image { width = 8, height = 1, format = "r32f", data = { 0, 1, 4, 9, 16, 25, 36, 49 } }
    check_pixels(40, 9, function(x, y, u)
      return sl.loop(8, { 0 }, function(i, sum)
        return { sum + sl.sample(u.map, { (i + 0.5) / 8, 0 }).r }, sl.gt(i, (sl.floor(x / 4) * 3 + y) % 8)
      end)
    end, function(x, y)
      local n = (math.floor(x / 4) * 3 + y) % 8
      return n * (n + 1) * (2 * n + 1) / 6
    end, { map = F.texture(squares) })
  end)

  it("carries changes per pixel", function()
    local color = shading.color(function(v)
      local x = v.pixel.x + 1.5 -- 2
      local power, slopes = sl.loop(9, { 1, 0 }, function(i, power, slopes)
        return { power * x, slopes + sl.dx(power) }, sl.eq(i, 4)
      end)
      return sl.vec4(power, sl.dx(power), sl.dy(power), slopes)
    end)
    assert.same({ 16, 4 * 8, 0, 0 + 1 + 2 * 2 + 3 * 4 }, color)
  end)

  it("runs in a vertex function", function()
    local shader = F.shader {
      vertex = function(v)
        return {
          sum = sl.loop(3, { 0 }, function(_, sum)
            return { sum + v.normal.z }
          end),
        }
      end,
      fragment = function(v)
        return sl.vec3(v.sum)
      end,
    }
    assert.is_close(6, (shading.render(1, 1, { shader = shader }):get(0, 0)))
  end)

  it("names each mistake", function()
    local function looping(turns, state, body)
      return function(v, u)
        return sl.vec3(sl.loop(turns or u.count, state, function(i, ...)
          return body(v, i, ...)
        end))
      end
    end
    local function same(_, _, x)
      return { x }
    end
    refused("a plain whole number", looping(nil, { 0 }, same), { count = 3 })
    refused("a plain whole number", looping(1.5, { 0 }, same))
    refused("a plain whole number", looping(0 / 0, { 0 }, same))
    refused("a list of the state's first values", looping(3, 0, same))
    refused("'state[1]'", looping(3, { "a" }, same))
    refused("a state of 2 values expected, got 1", looping(3, { 0, 0 }, same))
    -- stylua: ignore start
    refused("a list of the next state", looping(3, { 0 }, function(_, i) return i end))
    refused("number expected as value 1 of the state, got vec2", looping(3, { 0 }, function(v) return { v.uv } end))
    refused("compare with sl.lt", looping(3, { 0 }, function(_, i) return { i }, i == 2 end))
    refused("sl.select", looping(3, { 0 }, function(_, i) return { i }, i < 2 end))
    refused("carry the condition out", looping(3, { 0 }, function(_, i) sl.discard_if(i) end))
    refused("operations", looping(2 ^ 24, { 0 }, function(_, _, x) return { sl.sin(x) } end))
    -- stylua: ignore end
    refused("only as part of the state", function()
      local leaked
      sl.loop(3, { 0 }, function(i, x)
        leaked = i + 1
        return { x }
      end)
      return sl.vec3(leaked)
    end)
    local function nest()
      return { sl.loop(1, { 0 }, nest) }
    end
    refused("nest at most 8 deep", nest)
    refuses("only in a shader's function", sl.loop, 1, { 0 }, same)
  end)
end)

describe("a uniform that is read", function()
  it("must be used, as == on it cannot work", function()
    local function choosing(read)
      return function(_, u)
        return read(u) == 1 and { 1, 0, 0 } or { 0, 1, 0 }
      end
    end
    -- stylua: ignore start
    refused("sl.eq", choosing(function(u) return u.mode end), { mode = 1 })
    refused("uniform 'modes' is read but never used", choosing(function(u) return u.modes.y end), { modes = "vec2" })
    -- stylua: ignore end
    refuses("sl.eq", F.shader, {
      uniforms = { mode = 1 },
      vertex = function(v, u)
        return { position = v.position * u.mode }
      end,
      fragment = choosing(function(u)
        return u.mode
      end),
    })
  end)

  it("may be a result, or part of a value that is dropped", function()
    local uniforms = { color = { 0.25, 0.5, 1 }, alpha = 0.5, unread = 1, map = "texture?" }
    assert.same(
      { 0.25, 0.5, 1, 1 },
      shading.color(function(_, u)
        return u.color
      end, uniforms)
    )
    assert.same(
      { 0.25, 0.5, 1, 1 },
      shading.color(function(v, u)
        return sl.vec4(u.color, u.alpha * sl.sample(u.map, v.uv).a).rgb
      end, uniforms)
    )
  end)
end)
