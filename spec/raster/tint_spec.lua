local F = require "frustum"
local drawing = require "spec.support.drawing"
require "frustum.busted"

local GLASS = F.shader {
  uniforms = { color = { 0, 0, 0, 1 }, share = "vec3" },
  fragment = function(_, u)
    F.sl.transmit(u.share)
    return u.color
  end,
}

local function pane(depth, share, color, blend)
  local uniforms = { share = share, color = color }
  return drawing.sheet(
    depth,
    nil,
    { shader = GLASS, uniforms = uniforms, blend = blend or "sorted", depth_write = false }
  )
end

local color_of = drawing.color_of

local function random_rgb()
  return { math.random(), math.random(), math.random() }
end

describe("sl.transmit", function()
  it("follows its formula through any stack, sorted or laid over in order", function()
    math.randomseed(13)
    for case = 1, 60 do
      local expected, sorted, ordered = random_rgb(), {}, {}
      sorted.clear = { expected[1], expected[2], expected[3], 1 }
      ordered.clear = sorted.clear
      for layer = 1, 6 do
        local depth, share, color = 1 - layer / 8, random_rgb(), random_rgb()
        color[4] = math.min(2 * math.random(), 1)
        local is_plain = math.random(3) == 1
        for c = 1, 3 do
          local covered = color[c] + (is_plain and 0 or share[c] * expected[c])
          expected[c] = color[4] * covered + (1 - color[4]) * expected[c]
        end
        for blend, list in pairs { sorted = sorted, over = ordered } do
          local draw = is_plain and drawing.sheet(depth, color, { blend = blend })
            or pane(depth, share, color, blend)
          table.insert(list, blend == "sorted" and math.random(layer) or layer, draw)
        end
      end
      expected[4] = 1
      local options = { samples = drawing.SAMPLE_COUNTS[case % 4 + 1] }
      assert.is_close(expected, color_of(sorted, options), 1e-5)
      assert.is_close(expected, color_of(ordered, options), 1e-5)
    end
  end)

  it("gives a transparent picture the color that is right on a white page", function()
    for _, blend in ipairs { "sorted", "over" } do
      local r, g, b, a = drawing
        .render({ width = 1, height = 1 }, { pane(0.5, { 0.9, 0.6, 0.4 }, nil, blend) })
        :image()
        :get(0, 0)
      assert.near(0.6, a, 1e-6)
      assert.is_close({ 0.9, 0.6, 0.4 }, { r * a + 1 - a, g * a + 1 - a, b * a + 1 - a }, 1e-6)
    end
  end)

  it("takes an alpha above 1 as 1", function()
    local glass = pane(0.5, { 1, 0.5, 0.5 }, { 0.1, 0.1, 0.1, 2 })
    assert.is_close({ 0.6, 0.35, 0.35, 1 }, color_of { clear = { 0.5, 0.5, 0.5, 1 }, glass }, 1e-6)
  end)

  it("tints a glow behind the glass, and not one before it", function()
    local function glow(depth)
      return drawing.sheet(depth, { 0.2, 0.2, 0.2, 1 }, { blend = "add", depth_write = false })
    end
    local color = color_of { clear = drawing.BLACK, glow(0.8), pane(0.5, { 1, 0.5, 0 }), glow(0.2) }
    assert.is_close({ 0.4, 0.3, 0.2 }, { color[1], color[2], color[3] }, 1e-6)
  end)

  it("takes more layers than a block can hold at once", function()
    local count, draw = 20000, pane(0.5, { 1, 1 - 2 ^ -14, 1 - 2 ^ -13 })
    draw.instances = F.array("f32", 16 * count)
    for i = 1, count do
      draw.instances:write(16 * i - 15, F.translation { 0, 0, (i * 7919 % count) / count / 4 }, "columns")
    end
    local expected = { 1, (1 - 2 ^ -14) ^ count, (1 - 2 ^ -13) ^ count, 1 }
    assert.is_close(expected, color_of { clear = drawing.WHITE, draw }, 2e-3)
  end)

  it("is an error where it cannot work", function()
    local function misuse(problem, fragment)
      assert.error_matches(function()
        F.shader { fragment = fragment }
      end, problem, 1, true)
    end
    misuse("vec3 expected, got vec2", function(v)
      F.sl.transmit(v.uv)
    end)
    misuse("carry the share out in the state", function()
      F.sl.loop(2, {}, F.sl.transmit)
    end)
  end)
end)
