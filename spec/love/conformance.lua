-- Compares the LÖVE example's screenshot, named in SCREENSHOT, with our own rendering of its world.
require "frustum.busted"
local F = require "frustum"
local world = require "examples.love.world"
local sl = F.sl

local screenshot = assert(os.getenv("SCREENSHOT"), "run this through `.ci/run love`")
local AGREEMENT = { tolerance = 2, outliers = 0.001 }

local lit = F.shader {
  uniforms = { color = "vec4", light = world.light },
  fragment = function(v, u)
    return sl.vec4(u.color.rgb * (0.55 + 0.45 * sl.dot(sl.normalize(v.normal), u.light)), 1)
  end,
}
local glass = F.shader {
  uniforms = { color = "vec4", map = "texture" },
  fragment = function(v, u)
    return sl.sample(u.map, v.screen_uv) * u.color
  end,
}

-- Culls nothing, and clips with planes where the example has an oblique matrix.
local function render(clip_planes)
  local width, height = assert(F.load_image(screenshot)):size()
  local camera = world.camera(0, width / height)
  local function draw_world(view, planes, last_draw)
    local draws = {}
    for i, object in ipairs(world.objects) do
      local uniforms = { color = object.color }
      draws[i] =
        { mesh = world.box, model = object.model, shader = lit, uniforms = uniforms, clip_planes = planes }
    end
    local target = F.target { width = width, height = height }
    target:render { camera = view, clear = world.sky, draws, last_draw }
    return target:image()
  end
  local reflection = draw_world(camera * F.reflection(world.mirror.plane), clip_planes)
  local uniforms = { color = world.tint, map = F.texture(reflection, { filter = "nearest" }) }
  return draw_world(
    camera,
    nil,
    { mesh = world.box, model = world.mirror.model, shader = glass, uniforms = uniforms }
  )
end

describe("the LÖVE example", function()
  it("would look wrong if nothing cut off what is behind the mirror", function()
    assert.is_not.matches_image(screenshot, render(nil), AGREEMENT)
  end)

  it("looks like our own rendering", function()
    assert.matches_image(screenshot, render { world.mirror.plane }, AGREEMENT)
  end)
end)
