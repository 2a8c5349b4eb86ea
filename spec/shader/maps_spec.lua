-- Volumes as uniforms, the sizes of maps, and cutouts.
local F = require "frustum"
require "frustum.busted"
local refuses = require("spec.support.geometry").refuses
local shading = require "spec.support.shading"

local sl = F.sl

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

describe("a shader's variants", function()
  it("suit each draw of one pass, whatever it lacks and shares", function()
    local shader = F.shader {
      uniforms = { a = "texture?", b = "texture?" },
      attributes = { heat = 8 },
      fragment = function(v, u)
        local from_b = sl.select(sl.is_given(u.b), sl.sample(u.b, v.uv).r, 7)
        return sl.vec4(sl.sample(u.a, v.uv).r, from_b, v.heat, v.color.r)
      end,
    }
    local map = F.texture(F.image { width = 1, height = 1, format = "r32f", data = { 3 } })
    local positions = { -1, -1, 0, 1, -1, 0, 0, 3, 0 }
    local meshes = {
      F.mesh { positions = positions },
      F.mesh { positions = positions, colors = F.array("f32", 12) },
      F.mesh { positions = positions, attributes = { heat = { size = 1, data = { 5, 5, 5 } } } },
    }
    local pass, expected = { camera = shading.CAMERA, clear = true }, {}
    for _, uniforms in ipairs { {}, { a = map }, { b = map }, { a = map, b = map } } do
      for k, mesh in ipairs(meshes) do
        local model = F.translation { (#pass + 0.5) / 6 - 1, 0, 0 } * F.scaling { 1 / 12, 1, 1 }
        pass[#pass + 1] = { mesh = mesh, shader = shader, uniforms = uniforms, model = model }
        expected[#pass] =
          { uniforms.a and 3 or 1, uniforms.b and 3 or 7, k == 3 and 5 or 8, k == 2 and 0 or 1 }
      end
    end
    local target = F.target { width = 12, height = 1, color = "rgba32f" }
    target:render(pass)
    for x, color in ipairs(expected) do
      assert.is_close(color, { target:image():get(x - 1, 0) })
    end
  end)
end)

describe("sl.cutout", function()
  local function striped(solid_of_16, high, low)
    local image = F.image { width = 256, height = 2, format = "rgba8" }
    for at = 0, 511 do
      image:set(at % 256, math.floor(at / 256), 0, 1, 0, at % 16 < solid_of_16 and high or low)
    end
    return F.texture(image)
  end

  local function coverage(uniforms, size, samples)
    local target = F.target { width = size, height = 32, samples = samples, color = "rgba32f" }
    local draw = { mesh = shading.quad(), shader = F.shaders.unlit_cutout, uniforms = uniforms }
    target:render { camera = shading.CAMERA, clear = true, draw }
    return select(4, target:image():resize(1, 1):get(0, 0))
  end

  it("covers as much when it is small as when it is large", function()
    for _, solid in ipairs { 1, 4, 12 } do
      local uniforms = { map = striped(solid, 1, 0) }
      for _, size in ipairs { 256, 100, 50, 20, 16, 4 } do
        assert.is_close(solid / 16, coverage(uniforms, size, 4), 0.025)
        assert.is_close(solid / 16, coverage(uniforms, size, 1), 0.04)
      end
    end
  end)

  it("never drops what is above the cutoff, nor draws what is below it", function()
    assert.is_close(1, coverage({ map = striped(8, 1, 0.6) }, 20, 4))
    assert.is_close(0, coverage({ map = striped(8, 0.4, 0) }, 20, 4))
    assert.is_close(0, coverage({ map = striped(8, 1, 0), color = { 1, 1, 1, 0.4 } }, 20, 4))
    assert.is_close(0.5, coverage({ map = striped(8, 0.4, 0), cutoff = 0.2 }, 20, 4), 0.025)
    assert.is_close(1, coverage({}, 20, 4))
  end)
end)
