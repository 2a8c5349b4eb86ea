-- Volumes as uniforms, the sizes of maps, and cutouts.
local F = require "frustum"
require "frustum.busted"
local shading = require "spec.support.shading"

local sl, refuses = F.sl, shading.refuses

local function random_volume(type)
  local data = {}
  for i = 1, 5 * 4 * 3 do
    data[i] = math.random(0, 200)
  end
  return F.volume { size = { 5, 4, 3 }, type = type, data = data, slope = 0.01, intercept = -1 }
end

describe("a volume in a shader", function()
  local SLICE = F.shader {
    uniforms = { scan = "volume" },
    fragment = function(v, u)
      return sl.vec3(sl.sample(u.scan, sl.vec3(v.uv * 1.4 - 0.2, v.uv.x * v.uv.y)))
    end,
  }

  it("gives what volume:sample gives", function()
    math.randomseed(1)
    for _, type in ipairs { "u8", "u16", "i16", "f32" } do
      local volume = random_volume(type)
      local image = shading.render(19, 7, { shader = SLICE, uniforms = { scan = volume } })
      for at = 0, 19 * 7 - 1 do
        local x, y = at % 19, math.floor(at / 19)
        local u, v = (x + 0.5) / 19, (y + 0.5) / 7
        assert.is_close(volume:sample(u * 1.4 - 0.2, v * 1.4 - 0.2, u * v), (image:get(x, y)), 2e-4)
      end
    end
  end)

  it("may be a default, captured or absent, and be sampled in a loop", function()
    local ramp = F.volume { size = { 1, 1, 4 }, type = "u8", data = { 1, 2, 4, 8 } }
    local function sum(volume)
      return sl.loop(4, { 0 }, function(i, total)
        return { total + sl.sample(volume, { 0.5, 0.5, (i + 0.5) / 4 }) }
      end)
    end
    local color = shading.color(function(_, u)
      return sl.vec3(sum(u.given), sum(ramp), sum(u.absent))
    end, { given = ramp, absent = "volume?" })
    assert.same({ 15, 15, 0, 1 }, color)
  end)

  it("is told from a texture", function()
    local map = F.texture(F.image { width = 1, height = 1 })
    refuses("volume expected", shading.render, 1, 1, { shader = SLICE, uniforms = { scan = map } })
    refuses("volume expected", shading.render, 1, 1, { shader = SLICE })
    refuses("vec3 expected", shading.color, function(v, u)
      return sl.vec3(sl.sample(u.scan, v.uv))
    end, { scan = "volume" })
    refuses("texture expected", shading.color, function(v, u)
      return sl.sample_lod(u.scan, v.uv, 0)
    end, { scan = "volume" })
  end)
end)

describe("sl.size and sl.is_given", function()
  it("tell of each map that a draw has", function()
    local shader = F.shader {
      uniforms = { a = "texture?", b = "texture?", scan = "volume?" },
      fragment = function(_, u)
        return sl.vec4(
          sl.size(u.a),
          sl.dot(sl.size(u.scan), { 100, 10, 1 }),
          sl.select(sl.is_given(u.b), 7, 9)
        )
      end,
    }
    local function color(uniforms)
      return { shading.render(1, 1, { shader = shader, uniforms = uniforms }):get(0, 0) }
    end
    local map = F.texture(F.image { width = 6, height = 2 })
    assert.same({ 0, 0, 0, 9 }, color {})
    assert.same({ 6, 2, 0, 9 }, color { a = map })
    assert.same({ 0, 0, 543, 7 }, color { b = map, scan = random_volume "u8" })
  end)
end)
