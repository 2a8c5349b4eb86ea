local F = require "frustum"
local both = require "spec.love.both"
local sl = F.sl

local agree = both.agree
local FLOOR = F.shapes.plane { width = 3, depth = 3 }
local FILTERED = { outliers = 0.01, tolerance = 5 }

local lookup = F.shader {
  uniforms = { map = "texture" },
  fragment = function(v, u)
    return sl.sample(u.map, v.uv * 2.6 - 0.8)
  end,
}

describe("a texture on the GPU", function()
  for i, format in ipairs { "srgb8", "rgba8", "rgba32f", "r32f" } do
    for k, filter in ipairs { "nearest", "bilinear", "trilinear" } do
      it(("gives the same colors as %s, filtered %s"):format(format, filter), function()
        local wrap = ({ "repeat", "clamp", { "mirror", "repeat" } })[(i + k) % 3 + 1]
        local map =
          F.texture(both.image(format, k ~= i, 32), { filter = filter, wrap = wrap, opaque = i + k == 3 })
        agree({ { mesh = FLOOR, shader = lookup, uniforms = { map = map } } }, nil, FILTERED)
      end)
    end
  end

  it("stays as sharp at a slant when it is anisotropic", function()
    local map = F.texture(both.image("srgb8", false, 64), { filter = "anisotropic" })
    local draw = { mesh = FLOOR, shader = lookup, uniforms = { map = map } }
    local camera = both.LENS * F.look_at({ 0, 0.5, 2 }, { 0, 0, 0 })
    agree({ camera = camera, draw }, nil, { outliers = 0.06, tolerance = 16 })
  end)

  it("is filtered anisotropically in bounded time, where coordinates have a pole", function()
    local pole = F.shader {
      uniforms = { map = F.texture(both.image "srgb8", { filter = "anisotropic" }) },
      fragment = function(v, u)
        return sl.sample(u.map, v.uv / (v.pixel.y - 30.499999))
      end,
    }
    agree({ { mesh = FLOOR, shader = pole } }, nil, { outliers = 0.06, tolerance = 16 })
  end)

  it("takes its level from the chain rule, where coordinates wrap", function()
    local tiles = F.shader {
      uniforms = { map = F.texture(both.image("srgb8", false, 32)) },
      fragment = function(v, u)
        return sl.sample(u.map, sl.fract(v.uv * 3)) * sl.sample_lod(u.map, v.uv, 2.5)
      end,
    }
    agree({ { mesh = FLOOR, shader = tiles } }, nil, FILTERED)
  end)

  it("gives ids as numbers", function()
    local ids = F.texture(F.image { width = 2, height = 2, format = "r32u", data = { 0, 70000, 300, 35000 } })
    local scaled = F.shader {
      fragment = function(v)
        return sl.sample(ids, v.uv).rgb / 70000
      end,
    }
    agree { { mesh = FLOOR, shader = scaled } }
  end)

  for _, samples in ipairs { 1, 4 } do
    it("follows a target's colors and depth, at " .. samples .. "x", function()
      local compared = F.shader {
        uniforms = { map = "texture", soft = "texture", hard = "texture" },
        fragment = function(v, u)
          local share = sl.sample_compare(u.soft, v.uv, 0.8) + sl.sample_compare(u.hard, v.uv, 0.77)
          return sl.sample(u.map, v.uv) * (0.2 + 0.4 * share)
        end,
      }
      agree(function(target)
        local side = target:new_target { width = 32, height = 32, samples = samples }
        local depths = side:depth_image()
        local uniforms = { map = F.texture(side:image(), { filter = "bilinear" }), hard = F.texture(depths) }
        uniforms.soft = F.texture(depths, { filter = "bilinear" })
        for _, mesh in ipairs { F.shapes.sphere(), F.shapes.box() } do
          side:render {
            camera = both.CAMERA,
            clear = { 1, 0, 0, 0.5 },
            { mesh = mesh, shader = F.shaders.normals },
          }
          target:render {
            camera = both.CAMERA,
            clear = true,
            { mesh = FLOOR, shader = compared, uniforms = uniforms },
          }
        end
      end, nil, FILTERED)
    end)
  end
end)
