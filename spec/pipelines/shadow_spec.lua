require "frustum.busted"
local F = require "frustum"
local geometry = require "spec.support.geometry"
local stage = require "spec.support.stage"

local CAMERA = stage.camera({ 0, 9, 0.01 }, { 0, 0, 0 })

-- Shows the share of the light that arrives.
local function picture(shadow, draws, options, camera)
  local shader = shadow:material {
    fragment = function(_, u, lit)
      return F.sl.vec4(lit, lit, lit, u.color.a)
    end,
  }
  local scene = F.scene()
  for _, draw in ipairs(stage.moved(draws, F.mat4())) do
    draw.shader = draw.mesh and shader
    scene:add(draw)
  end
  shadow:render(scene, options)
  return stage.picture(
    { camera = camera or CAMERA, uniforms = shadow.uniforms },
    scene,
    stage.target { color = "rgba32f" }
  )
end

local FLOOR, SLAB = stage.box({ 0, -0.5, 0 }, { 16, 1, 16 }), stage.box({ 3, 3, 0 }, { 2, 0.01, 2 })

describe("a shadow", function()
  it("falls where the light's rays say, and follows the light", function()
    local shadow = F.shadow { light = { 1, 1, 0 }, size = 512 }
    local image = picture(shadow, { FLOOR, SLAB })
    for x, lit in pairs { [-1.3] = 1, [-0.7] = 0, [0.7] = 0, [1.3] = 1 } do
      assert.is_close(lit, stage.color_at(image, CAMERA, { x, 0, 0 })[1])
    end
    shadow.uniforms.light = { 2, 1, 0 }
    assert.is_close(0, stage.color_at(picture(shadow, { FLOOR, SLAB }), CAMERA, { -3, 0, 0 })[1])
  end)

  it("has an edge that widens with the softness", function()
    local function partly_lit(softness)
      local shadow = F.shadow { light = { 1, 1, 0 }, size = 128, softness = softness }
      return stage.count(picture(shadow, { FLOOR, SLAB }), function(lit)
        return lit > 0.01 and lit < 0.99
      end)
    end
    assert.is_true(partly_lit(1) > 0 and partly_lit(5) > 3 * partly_lit(1))
  end)

  it("never falls on the surface that casts it, at any slant", function()
    for _, light in ipairs { { 0, 1, 0 }, { 1, 1, 1 }, { 5, 1, 2 }, { 30, 1, -7 } } do
      for _, softness in ipairs { 1, 6 } do
        local image = picture(F.shadow { light = light, size = 128, softness = softness }, { FLOOR })
        assert.equal(
          0,
          stage.count(image, function(lit)
            return lit < 0.999
          end)
        )
      end
    end
  end)

  it("comes from casters outside the bounds that it covers", function()
    local bounds = { { -0.5, -0.1, -0.5 }, { 0.5, 0.1, 0.5 } }
    local image = picture(F.shadow { light = { 1, 1, 0 }, size = 64 }, { FLOOR, SLAB }, { bounds = bounds })
    assert.is_close(0, stage.color_at(image, CAMERA, { 0, 0, 0 })[1])
    assert.is_close(1, stage.color_at(image, CAMERA, { 0, 0, 3 })[1])
  end)

  local LIGHT = { 1, 1, 0 } -- so that a thing at 3, 3, 0 shades the origin
  local BALL = F.shapes.sphere { segments = 12 }
  local BOX = stage.box({ 3, 3, 0 }, { 2, 0.5, 2 })

  -- The light at points of the ground, with a shadow's default options.
  local function light_at(draws, points, options, camera)
    camera = camera or CAMERA
    local image, lit = picture(F.shadow { light = LIGHT, size = 512 }, draws, options, camera), {}
    for i, point in ipairs(points or { { 0, 0, 0 }, { 0, 0, 0.8 }, { 0, 0, 1.2 } }) do
      lit[i] = stage.color_at(image, camera, point)[1]
    end
    return lit
  end

  local function ground(side)
    return { mesh = F.shapes.plane { width = side, depth = side }, model = F.mat4() }
  end

  -- It faces down, away from the light.
  local function ceiling(options)
    return stage.moved({ ground(2) }, F.translation { 3, 3, 0 } * F.rotation({ 1, 0, 0 }, math.pi), options)[1]
  end

  it("is cast by both sides of a face", function()
    assert.is_close({ 0, 0, 1 }, light_at { FLOOR, ceiling { cull = "back" } })
  end)

  it("follows every change to a caster's options", function()
    local shadow, draw = F.shadow { light = LIGHT, size = 64 }, ceiling { cull = "back" }
    local floor = stage.moved({ FLOOR }, F.mat4(), { shader = shadow.shader })
    local function is_shaded()
      shadow:render { draw }
      local image = stage.picture { camera = CAMERA, uniforms = shadow.uniforms, floor }
      return stage.color_at(image, CAMERA, { 0, 0, 0 })[1] < 0.3
    end
    assert.is_true(is_shaded())
    draw.clip_planes = { F.plane(0, 1, 0, -9) }
    assert.is_false(is_shaded())
    draw.clip_planes, draw.blend = nil, "none"
    assert.is_true(is_shaded())
    local first = draw.model
    draw.model = first:copy()
    first:set(F.translation { 0, 0, 9 })
    assert.is_true(is_shaded())
  end)

  it("is as dense as a translucent caster's alpha, and is not cast upwards or by glows", function()
    local function pane(alpha, blend, height)
      local draw = ceiling { blend = blend, cull = "back", uniforms = { color = { 1, 0, 0, alpha } } }
      draw.model = F.translation { height or 0, height or 0, 0 } * draw.model
      return draw
    end
    assert.is_close({ 0.7, 0.7, 1 }, light_at { FLOOR, pane(0.3, "over") }, 0.01)
    assert.is_close({ 0.35, 0.35, 1 }, light_at { FLOOR, pane(0.3, "sorted"), pane(0.5, "over", 1e5) }, 0.01)
    assert.is_close({ 0.7, 0.7, 1 }, light_at { ground(16), pane(0.3, "over"), pane(0.5, "over", -5) }, 0.01)
    assert.is_close({ 1, 1, 1 }, light_at { FLOOR, pane(1, "add") })
    local veil = stage.moved({ ground(16) }, F.mat4(), { blend = "over" })[1]
    assert.is_close({ 0, 0, 1 }, light_at { veil, BOX })
  end)

  it("falls on a translucent thing without counting that thing's own alpha, or what lies below it", function()
    local cell = F.volume { size = { 1, 1, 1 }, type = "u8", data = { 0 }, spacing = { 4, 0.5, 2 } }
    local cloud =
      { volume = cell, transfer = F.transfer { { 0, 1, 1, 1, 1 } }, model = F.translation { 5, 7, -1 } }
    local function sheet(draw, height, alpha)
      local options = { blend = "sorted", uniforms = { color = { 1, 1, 1, alpha } } }
      return stage.moved({ draw }, F.translation { 0, height, 0 }, options)[1]
    end
    local veil, below = sheet(ground(16), 0, 1), sheet(ground(16), -2, 0.5)
    local through = math.exp(-0.5 * math.sqrt(2))
    assert.is_close({ 0.7, 0.7, 1 }, light_at { veil, below, sheet(ceiling(), 0, 0.3) }, 0.01)
    assert.is_close({ 1, 1, 1 }, light_at { veil, sheet(ceiling(), 0, 0) }, 0.01)
    assert.is_close({ through, through, 1 }, light_at { veil, cloud }, 0.01)
    -- An opaque receiver counts every layer above it, though others lie below.
    local two = { ground(16), below, cloud, sheet(ceiling(), 0, 0.3) }
    assert.is_close({ 0.7 * through, 0.7 * through, 1 }, light_at(two), 0.01)
  end)

  it("is cast by a volume, by Beer's law", function()
    local cell = F.volume { size = { 1, 1, 1 }, type = "u8", data = { 0 }, spacing = { 4, 0.5, 2 } }
    local cloud =
      { volume = cell, transfer = F.transfer { { 0, 1, 1, 1, 1 } }, model = F.translation { 5, 7, -1 } }
    local through = math.exp(-0.5 * math.sqrt(2))
    assert.is_close({ through, through, 1 }, light_at { FLOOR, cloud }, 0.01)
  end)

  for _, side in ipairs { 200, 1000, 1e6 } do
    it("is as sharp on a ground " .. side .. " wide, with things far apart", function()
      local slab = stage.box({ 0, -0.5, 0 }, { side, 1, side })
      local far = stage.box({ side / 3, 3, -side / 4 }, 1)
      for _, draws in ipairs { { ground(side), BOX }, { slab, far, BOX } } do
        assert.is_close({ 0, 0, 1 }, light_at(draws))
      end
    end)
  end

  it("is as sharp with small things scattered all over a large ground", function()
    local random = geometry.random(7)
    for case, count in ipairs { 3, 10, 40 } do
      local place = F.translation { (case - 1) * 1e6, 0, 0 }
      local draws, spots = { ground(1000) }, {}
      for i = 0, count do
        spots[i] = F.vec3(random.between(-480, 480), 0, random.between(-480, 480))
        draws[i + 2] = stage.box(spots[i] + F.vec3(3, 3, 0), { 2, 0.5, 2 })
      end
      draws = stage.moved(draws, place, { cull = "back" })
      for i = 0, 3 do
        local spot = place:transform_point(spots[i])
        local points = { spot, spot + F.vec3(0, 0, 0.5), spot + F.vec3(0, 0, 1.5), spot + F.vec3(3, 3.25, 0) }
        assert.is_close({ 0, 0, 1, 1 }, light_at(draws, points, nil, CAMERA * F.translation(-spot)))
      end
    end
  end)

  it("is as sharp and as dense when those things are translucent", function()
    local random, draws, spot = geometry.random(9), { ground(1000) }, nil
    for i = 1, 40 do
      spot = F.vec3(random.between(-480, 480), 0, random.between(-480, 480))
      local awning = ceiling { blend = "sorted", uniforms = { color = { 1, 1, 1, 0.3 } } }
      draws[2 * i] = stage.moved({ awning }, F.translation(spot))[1]
      draws[2 * i + 1] = stage.box(spot + F.vec3(1, 1, 1), { 1, 0.1, 1.2 }) -- half under the awning
    end
    local points = {}
    for i, point in ipairs { { 0, 0, -0.5 }, { 0, 0, -1.5 }, { 0, 0, 1 }, { 1, 1.05, 0.65 }, { 1, 1.05, 1.35 } } do
      points[i] = spot + F.vec3(point)
    end
    assert.is_close({ 0.7, 1, 0, 0.7, 1 }, light_at(draws, points, nil, CAMERA * F.translation(-spot)), 0.02)
  end)

  it("takes nothing from those of them that lie under the ground", function()
    local random, draws, spot = geometry.random(9), { ground(1000) }, nil
    for _ = 1, 40 do
      spot = F.vec3(random.between(-480, 480), 0, random.between(-480, 480))
      for height, alpha in pairs { [3] = 0.3, [2] = 0.5, [-1] = 0.9 } do
        local model = F.translation(spot + F.vec3(LIGHT) * (height / LIGHT[2]))
        local uniforms = { color = { 1, 1, 1, alpha } }
        draws[#draws + 1] = { mesh = ground(2).mesh, model = model, blend = "sorted", uniforms = uniforms }
      end
    end
    local below_them = stage.camera(spot + F.vec3(0, 1.5, 0.01), spot)
    assert.is_close({ 0.7 * 0.5 }, light_at(draws, { spot }, nil, below_them), 0.01)
  end)

  it("of glass is as dense as the mean of what its channels stop, whatever light it adds", function()
    local glass = F.shader {
      fragment = function()
        F.sl.transmit { 1, 0.8, 0 }
        return { 0.9, 0.9, 0.9, 0.5 }
      end,
    }
    local shadow, catcher = F.shadow { light = LIGHT, size = 512 }, ground(10)
    shadow:render { catcher, ceiling { blend = "sorted", shader = glass } }
    catcher.shader = shadow:material {
      fragment = function(_, _, lit)
        return F.sl.vec3(lit)
      end,
    }
    local pass = { camera = CAMERA, uniforms = shadow.uniforms, catcher }
    local target = stage.target { color = "rgba32f" }
    target:render(pass)
    assert.near(0.5 + 0.5 * 0.6, stage.color_at(target:image(), CAMERA, { 0, 0, 0 })[1], 0.01)
    assert.is_nil(shadow.uniforms.is_shadow_caster)
  end)

  it("is as sharp when those things are instances of one draw", function()
    local random, numbers, spot = geometry.random(8), F.array("f32", 16 * 50), nil
    for i = 1, 50 do
      spot = F.vec3(random.between(-480, 480), 0, random.between(-480, 480))
      numbers:write(16 * i - 15, F.compose(spot, nil, { 2, 0.5, 2 }), "columns")
    end
    local points = { spot, spot + F.vec3(0, 0, 0.5), spot + F.vec3(0, 0, 1.5), spot + F.vec3(3, 3.25, 0) }
    local draws =
      { ground(1000), { mesh = F.shapes.box(), model = F.translation { 3, 3, 0 }, cull = "back" } }
    for _, instances in ipairs { numbers, numbers:to_table(), numbers:bytes() } do
      draws[2].instances = instances
      assert.is_close({ 0, 0, 1, 1 }, light_at(draws, points, nil, CAMERA * F.translation(-spot)))
    end
  end)

  it("is sharp for a camera that looks down from afar", function()
    local parallel = F.orthographic { left = -6, right = 6, bottom = -4, top = 4, near = -5000, far = 5000 }
    local narrow = F.perspective { fov_y = 0.03, aspect = 1.5, near = 0.1, far = math.huge }
    for _, projection in ipairs { parallel, narrow } do
      local camera = projection * F.look_at({ 0, 200, 150 }, { 0, 0, 0 })
      local points = { { 0, 0, 0 }, { 0, 0, 0.5 }, { 0, 0, 1.6 } }
      assert.is_close({ 0, 0, 1 }, light_at({ ground(1e4), BOX }, points, { camera = camera }, camera))
    end
  end)

  it("is as sharp on a large ground that is made of many parts", function()
    local draws, part = { BOX }, ground(50)
    for i = 0, 399 do
      draws[#draws + 1] =
        { mesh = part.mesh, model = F.translation { i % 20 * 50 - 480, 0, math.floor(i / 20) * 50 - 480 } }
    end
    assert.is_close({ 0, 0, 1 }, light_at(draws))
  end)

  it("falls where it should, and nowhere else, for any light, scale and crowd", function()
    local random = geometry.random(4)
    for case = 1, 24 do
      local scale, light = 10 ^ random.between(-3, 4), random.point(1)
      light.y = random.between(0.3, 1)
      local ball = { mesh = BALL, model = F.translation(light * (12 / light.y)) * F.scaling(1 / light.y) }
      local draws = { ground(10 ^ random.between(2, 6)), ball }
      for i = 1, case == 1 and 5000 or case % 3 do
        draws[#draws + 1] = stage.box({ 20 + i % 70 / 9, 1, i / 500 }, 0.1)
      end
      local camera = CAMERA * F.scaling(1 / scale)
      local shadow = F.shadow { light = light, size = 512, softness = case % 6 + 1 }
      local options = { camera = case % 2 == 0 and camera or nil }
      local image = picture(shadow, stage.moved(draws, F.scaling(scale)), options, camera)
      assert.is_close(0, (image:get(48, 32)), 0.02)
      for x = 0, 95, 5 do
        assert.is_close(1, (image:get(x, x < 10 and 32 or 63)), 0.001)
      end
    end
  end)

  it("is the same far from the origin", function()
    local far = F.translation { 3e6, 1e6, -2e6 }
    for _, follows in ipairs { false, true } do
      local function at(place)
        local camera = CAMERA * place:inverse()
        local draws = stage.moved({ ground(1000), BOX }, place)
        return picture(
          F.shadow { light = LIGHT, size = 512 },
          draws,
          { camera = follows and camera or nil },
          camera
        )
      end
      assert.is_close(at(F.mat4()), at(far), follows and 0.3 or 0.02) -- cascades snap to another grid there
    end
  end)

  it("does not change for a distant object, but is cast by one", function()
    local low = stage.box({ 0.05, 0.05, 0 }, { 2, 0.01, 2 })
    local camera = stage.camera({ 0, 0.03, 0.001 }, { 0, 0, 0 }, { near = 0.001 })
    for _, options in ipairs { { bounds = { { -4, -1, -4 }, { 4, 1, 4 } } }, {}, { camera = CAMERA } } do
      for _, place in ipairs { { 2e5, 0, 0 }, { 2e5, 2e5, 3 }, { -2e5, -2e5, 0 } } do
        assert.is_close({ 0, 0, 1 }, light_at({ FLOOR, BOX, stage.box(place, 1) }, nil, options))
      end
      assert.is_close({ 0 }, light_at({ FLOOR, stage.box({ 2e5, 2e5, 0 }, 1) }, { { 0, 0, 0 } }, options))
    end
    local tight = { bounds = F.box({ -1, -0.1, -1 }, { 1, 0.1, 1 }) }
    assert.is_close(
      { 0 },
      light_at({ FLOOR, low, stage.box({ 2e5, 2e5, 3 }, 1) }, { { 0, 0, 0 } }, tight, camera)
    )
  end)

  it("follows a camera through a world that is full of things, at any scale", function()
    for _, scale in ipairs { 1e-3, 1, 1e4 } do
      local draws, place = { ground(4000), BOX, stage.box({ 30, 30, -400 }, { 40, 1, 40 }) }, F.scaling(scale)
      for i = 1, 100 do
        draws[#draws + 1] = stage.box({ 1900 * math.sin(i), 1, 1900 * math.cos(i * 1.3) }, 1)
      end
      for _, far in ipairs { 1000, math.huge } do
        local camera = stage.camera(
          F.vec3(0, 4, 6) * scale,
          { 0, 0, -3 * scale },
          { near = scale / 10, far = far * scale }
        )
        local points = { { 0, 0, 0 }, { 0, 0, 1.6 * scale }, { -2 * scale, 0, 0 } }
        assert.is_close({ 0, 1, 1 }, light_at(stage.moved(draws, place), points, { camera = camera }, camera))
      end
    end
  end)

  it("keeps its edges still as the camera moves", function()
    local draws, first = { ground(4000), BOX }, nil
    for step = 0, 2 do
      local moved = stage.camera({ 0.013 * step, 9, 0.01 }, { 0.02 * step, 0, 0 })
      local image = picture(F.shadow { light = LIGHT, size = 256 }, draws, { camera = moved })
      first = first or image
      assert.is_close(first, image, 1e-3)
    end
  end)

  it("takes casters that use its uniforms, and no casters", function()
    local shadow = F.shadow { light = { 1, 1, 0 }, size = 256 }
    local draws = stage.moved(
      { FLOOR, SLAB },
      F.mat4(),
      { shader = shadow.shader, uniforms = shadow.uniforms }
    )
    local function brightness(casters)
      shadow:render(casters)
      return stage.color_at(stage.picture { camera = CAMERA, draws }, CAMERA, { 0, 0, 0 })[1]
    end
    local facing = math.sqrt(0.5)
    local ambient = 0.2 * (0.7 + 0.3 * facing)
    assert.is_close(ambient, brightness(draws), 0.01)
    assert.is_close(ambient + 0.8 * facing, brightness {}, 0.03)
  end)

  it("leaves phong as it is where the light arrives", function()
    local shadow = F.shadow { light = { 1, 2, 0 }, size = 64 }
    shadow:render { FLOOR }
    local function lit_by(shader)
      return stage.picture {
        camera = CAMERA,
        uniforms = shadow.uniforms,
        stage.moved({ FLOOR }, F.mat4(), { shader = shader }),
      }
    end
    assert.equal(0, stage.differences(lit_by(F.shaders.phong), lit_by(shadow.shader)))
  end)
end)
