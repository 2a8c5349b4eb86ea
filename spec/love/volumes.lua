local F = require "frustum"
local both = require "spec.love.both"
local sl = F.sl

local agree = both.agree
local BALL, MODEL = both.ball()
local FIRE =
  F.transfer { { 40, 0.2, 0.1, 1, 0 }, { 110, 1, 0.2, 0, 0.3 }, { 110, 0, 1, 0, 0.1 }, { 190, 1, 1, 0.4, 2 } }
local POST = { mesh = F.shapes.box(), model = F.scaling { 0.3, 2, 0.3 }, shader = F.shaders.lambert }
local CLOSE, EDGES = { tolerance = 4, outliers = 0.005 }, { tolerance = 6, outliers = 0.02 }

local function ball(draw)
  draw.volume, draw.model, draw.transfer = draw.volume or BALL, draw.model or MODEL, draw.transfer or FIRE
  return draw
end

describe("a volume on the GPU", function()
  for _, filter in ipairs { "linear", "nearest" } do
    for _, style in ipairs {
      { mode = "composite" },
      { mode = "composite", lit = true },
      { mode = "max" },
      { mode = "iso", level = 100.5, lit = true },
      { mode = "slice", plane = F.plane(0.3, 0.2, 1, -0.2) },
    } do
      it(
        ("looks the same in mode %s, %s%s"):format(style.mode, filter, style.lit and " and lit" or ""),
        function()
          style.filter, style.clip_planes = filter, { F.plane(0, -1, 0, 0.25) }
          agree({ ball(style), POST }, nil, style.lit and EDGES or CLOSE)
        end
      )
    end
  end

  it("looks the same in each type, and under a slope and an intercept", function()
    for _, type in ipairs { "u16", "i16", "f32" } do
      local given = { size = { 12, 12, 12 }, type = type, data = both.ball(type):bytes() }
      given.slope, given.intercept, given.spacing = -1, 200, { 1, 0.5, 1.2 }
      agree({ ball { volume = F.volume(given) } }, nil, CLOSE)
    end
  end)

  it("looks the same from inside, in a parallel view, and through an oblique plane", function()
    for _, camera in ipairs {
      F.perspective { fov_y = 1.5, aspect = 1, near = 0.1, far = 0.7 }
        * F.look_at({ 0.1, 0.1, 0.4 }, { 0, 0, 0 }),
      F.orthographic { left = -1, right = 1, bottom = -0.8, top = 0.7, near = -5, far = 5 },
      both.CAMERA:oblique(F.plane(0, 0, -1, 0.1)),
    } do
      agree({ camera = camera, viewport = { 5, -3, 50, 44 }, ball {} }, nil, CLOSE)
    end
  end)

  for _, style in ipairs {
    { transfer = F.transfer { { 0, 1, 0.3, 0.1, 0.1 } } },
    { mode = "max" },
    { mode = "iso", level = 100.5 },
  } do
    it("stops at the depth of an earlier pass's samples, in mode " .. (style.mode or "composite"), function()
      agree(function(target)
        target:render { camera = both.CAMERA, clear = both.SKY, POST }
        target:render { camera = both.CAMERA, ball(style) }
      end, { samples = 4 }, EDGES)
    end)
  end

  it("mixes with those that it overlaps, and dims the sorted surfaces inside", function()
    local mist = F.transfer { { 0, 0, 0.4, 1, 0.08 } }
    local other = ball { model = F.translation { 0.4, 0, 0.2 } * MODEL, transfer = mist }
    local function pane(z, blend)
      local draw = {
        mesh = F.shapes.plane(),
        blend = blend,
        depth_write = false,
        uniforms = { color = { 1, 0, 1, 0.5 } },
      }
      draw.model = F.translation { 0, 0, z } * F.rotation({ 1, 0, 0 }, math.pi / 2)
      return draw
    end
    agree({ pane(0.1, "sorted"), ball {}, other, pane(-0.2, "sorted") }, nil, CLOSE)
    agree({ ball {}, pane(0, "add") }, nil, CLOSE)
    agree({ ball {}, pane(-0.8, "over"), pane(0, "over") }, nil, CLOSE)
  end)

  it("is tinted by the glass inside it", function()
    local pane = { mesh = F.shapes.plane(), model = F.rotation({ 1, 0, 0 }, math.pi / 2), blend = "sorted" }
    pane.shader, pane.uniforms = F.shaders.pbr, { color = { 0.2, 1, 0.6 }, transmission = 1 }
    agree({ ball {}, pane }, nil, CLOSE)
  end)

  it("mixes its maximum with those that it overlaps", function()
    local function brightest(x, z, ...)
      local transfer = F.transfer { { 40, 0, 0, 0, 0 }, { 200, ... } }
      return ball { mode = "max", model = F.translation { x, 0, z } * MODEL, transfer = transfer }
    end
    local draws =
      { brightest(0, 0, 1, 0, 0, 1), brightest(-0.8, -2, 0, 0, 1, 1), brightest(0.3, 0.2, 0, 1, 0, 1) }
    agree({ draws, POST }, nil, CLOSE)
  end)

  it("is drawn from far to near among many", function()
    local pass = {}
    for i = 1, 9 do
      local model = F.translation { 0, 0, (i * 4 % 9 - 4) * 0.3 } * F.scaling(0.25) * MODEL
      pass[i] = ball { model = model, transfer = F.transfer { { 0, i % 2, i % 3 / 2, 0.5, 0.05 } } }
    end
    agree(pass, nil, CLOSE)
  end)

  it("is sampled by a shader's loop", function()
    local shader = F.shader {
      uniforms = { scan = "volume", other = "volume?" },
      fragment = function(v, u)
        local total = sl.loop(12, { 0 }, function(i, sum)
          return { sum + sl.sample(u.scan, sl.vec3(v.uv, (i + 0.5) / sl.size(u.scan).z)) }, sl.gt(sum, 1200)
        end)
        return sl.vec3(
          total / 1500,
          sl.sample(u.other, v.position),
          sl.is_given(u.scan) - sl.is_given(u.other)
        )
      end,
    }
    agree({ { mesh = F.shapes.box(), shader = shader, uniforms = { scan = BALL } } }, nil, CLOSE)
  end)
end)
