-- The filters that depend on how uv changes from pixel to pixel.
local F = require "frustum"
require "frustum.busted"
local refuses = require("spec.support.geometry").refuses
local shading = require "spec.support.shading"

local sl = F.sl

local SLOPED = F.shader {
  uniforms = { map = "texture", at = "vec2", dx = "vec2", dy = "vec2" },
  fragment = function(v, u)
    return sl.sample(u.map, u.at + u.dx * (v.pixel.x - 0.5) + u.dy * (v.pixel.y - 0.5))
  end,
}

-- The red of one pixel. Its place and its steps in x and y are in texels.
local function look_up(texture, at, dx, dy)
  local size = texture:image():size()
  local uniforms = { map = texture }
  for name, texels in pairs { at = at, dx = dx, dy = dy } do
    uniforms[name] = { texels[1] / size, texels[2] / size }
  end
  return (shading.render(1, 1, { shader = SLOPED, uniforms = uniforms }):get(0, 0))
end

local function pattern(size, format, is_white)
  local image = F.image { width = size, height = size, format = format }
  for y = 0, size - 1 do
    for x = 0, size - 1 do
      local gray = is_white(x, y) and 1 or 0
      image:set(x, y, gray, gray, gray, 1)
    end
  end
  return image
end

describe("an anisotropic texture", function()
  for _, format in ipairs { "srgb8", "rgba32f" } do
    it("averages along a pixel's length, and not across it: " .. format, function()
      local line = pattern(64, format, function(x)
        return x >= 30 and x < 34
      end)
      local map = F.texture(line, { filter = "anisotropic" })
      assert.is_close(1, look_up(map, { 32, 9 }, { 1, 0 }, { 0, 16 }), 1e-3)
      assert.is_close(0, look_up(map, { 27, 9 }, { 1, 0 }, { 0, 16 }), 1e-3)
      assert.is_close(4 / 16, look_up(map, { 32, 9 }, { 0, 1 }, { 16, 0 }), 1e-3)
      assert.is_close(4 / 64, look_up(map, { 11, 9 }, { 64, 0 }, { 0, 1 }), 1e-3)
      -- On a screen that is turned by 45 degrees, both steps are long.
      assert.is_close(1, look_up(map, { 32, 9 }, { 0.7, 11 }, { -0.7, 11 }), 1e-3)
      assert.is_true(look_up(F.texture(line), { 32, 9 }, { 1, 0 }, { 0, 16 }) < 0.3)
    end)
  end

  it("follows a diagonal", function()
    local band = pattern(64, "rgba8", function(x, y)
      return math.abs(x - y) <= 3
    end)
    local map = F.texture(band, { filter = "anisotropic" })
    assert.is_close(1, look_up(map, { 32, 32 }, { 10, 10 }, { 0.7, -0.7 }), 1e-3)
    assert.is_close(7 / 20, look_up(map, { 32, 32 }, { 10, -10 }, { 0.7, 0.7 }), 0.02)
  end)

  it("is trilinear where pixels are round", function()
    local image = pattern(32, "rgba8", function(x, y)
      return (x * x + 3 * y) % 7 < 3
    end)
    local anisotropic, trilinear = F.texture(image, { filter = "anisotropic" }), F.texture(image)
    for _, step in ipairs { 0, 0.3, 1, 2.5, 9 } do
      local dx, dy = { 0.6 * step, 0.8 * step }, { -0.8 * step, 0.6 * step }
      assert.is_close(
        look_up(trilinear, { 7.3, 5.1 }, dx, dy),
        look_up(anisotropic, { 7.3, 5.1 }, dx, dy),
        1e-3
      )
    end
  end)

  it("takes any slopes", function()
    local map = F.texture(pattern(5, "rgba8", math.max), { filter = "anisotropic" })
    for _, odd in ipairs { 0 / 0, math.huge, 3e38, 1e18, 1e-30 } do
      assert.is_close(1, look_up(map, { 1, 1 }, { odd, 1 }, { 0, -odd }))
    end
  end)
end)

describe("mag_filter", function()
  local checks = pattern(4, "rgba8", function(x, y)
    return (x + y) % 2 == 0
  end)
  local function near_and_far(options)
    local map = F.texture(checks, options)
    local function at_step(step)
      return look_up(map, { 3.75, 3.5 }, { step, 0 }, { 0, step })
    end
    return { at_step(0.1), at_step(4) }
  end

  it("is chosen apart from the filter for shrinking", function()
    assert.is_close({ 1, 0.5 }, near_and_far { filter = "trilinear", mag_filter = "nearest" })
    assert.is_close({ 1, 0.5 }, near_and_far { filter = "anisotropic", mag_filter = "nearest" })
    assert.is_close({ 1, 0.75 }, near_and_far { filter = "bilinear", mag_filter = "nearest" })
    assert.is_close({ 0.75, 1 }, near_and_far { filter = "nearest", mag_filter = "linear" })
    assert.is_close({ 0.75, 0.5 }, near_and_far {})
  end)

  it("is among a texture's options", function()
    local options =
      { filter = "anisotropic", mag_filter = "nearest", wrap = { "clamp", "mirror" }, opaque = true }
    assert.same(options, F.texture(checks, options):options())
    assert.equal("nearest", F.texture(checks, { filter = "nearest" }):options().mag_filter)
    refuses(
      "ids cannot",
      F.texture,
      F.image { width = 1, height = 1, format = "r32u" },
      { mag_filter = "linear" }
    )
  end)
end)
