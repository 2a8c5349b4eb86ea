require "frustum.busted"
local F = require "frustum"
local stage = require "spec.support.stage"

local RED, GREEN, DEEP = { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 0.5 }
local SURFACE = F.plane(0, 1, 0, 0)
local ABOVE, BELOW = stage.box({ -1, 1, 0 }, 1, GREEN), stage.box({ 1, -1, 0 }, 1, RED)

local function picture(camera, options, draws)
  options.ripple, options.color = options.ripple or 0, DEEP
  local scene = stage.scene(draws or { ABOVE, BELOW })
  scene:add(F.water(options))
  return stage.picture({ camera = camera }, scene, stage.target { color = "rgba32f" })
end

local function mix(a, b, share)
  return F.vec4(a[1], a[2], a[3], 1):lerp(F.vec4(b[1], b[2], b[3], 1), share)
end

describe("water", function()
  it("reflects what is above it and nothing that is under it", function()
    local camera = stage.camera({ 0, 2, 6 }, { 0, 0, 0 })
    local through = stage.box({ 2.5, 0, 0 }, { 0.5, 2, 0.5 }, { 1, 1, 1 })
    local scene = stage.scene { ABOVE, BELOW, through }
    scene:add(F.water { reflectance = 1, ripple = 0 })
    local expected = stage.picture {
      camera = camera,
      stage.moved({ ABOVE, through }, F.mat4(), { clip_planes = { SURFACE } }),
      stage.moved({ ABOVE, through }, F.reflection(SURFACE), { clip_planes = { -SURFACE } }),
    }
    assert.is_true(stage.differences(expected, stage.picture({ camera = camera }, scene)) <= 6)
    assert.equal(0, stage.count(picture(camera, { reflectance = 1, ripple = 0.3 }), stage.is_red))
  end)

  it("dims what is under it by Beer's law, and mixes in the sky by Fresnel's", function()
    local floor = { stage.box({ 0, -2.5, 0 }, { 90, 1, 90 }, RED) }
    for _, eye in ipairs { F.vec3(0, 5, 0.01), F.vec3(0, 2, 4) } do
      local camera, cosine = stage.camera(eye, { 0, 0, 0 }), eye:normalize().y
      local seen = mix(DEEP, RED, math.exp(-2 / cosine / 3))
      local expected = mix({ seen:unpack() }, stage.SKY, 0.02 + 0.98 * (1 - cosine) ^ 5)
      assert.is_close(
        expected,
        stage.color_at(picture(camera, { clarity = 3 }, floor), camera, { 0, 0, 0 }),
        0.01
      )
    end
  end)

  it("dims blended things and volumes as it dims opaque ones", function()
    local cell = F.volume { size = { 1, 1, 1 }, type = "u8", data = { 0 } }
    local smoke = { volume = cell, transfer = F.transfer { { 0, 1, 0, 0, 1e4 } }, step = 1e-3 }
    for _, depth in ipairs { 4, 26 * 4 } do
      local box = stage.box({ 0, -depth - 0.5, 0 }, 1, RED)
      smoke.model = F.translation { -0.5, -depth - 1, -0.5 }
      for _, eye in ipairs { { 0, 3, 0.001 }, { 0, -1, 0.001 } } do
        local camera = stage.camera(eye, { 0, -depth, 0 }, { fov_y = 1 / depth, far = 500 })
        local expected = { picture(camera, {}, { box }):get(48, 32) }
        assert.is_true(expected[1] < 0.5)
        for _, draws in ipairs { stage.moved({ box }, F.mat4(), { blend = "over" }), { smoke } } do
          assert.is_close(expected, { picture(camera, {}, draws):get(48, 32) }, 0.01)
        end
        local glow = stage.moved({ box }, F.mat4(), { blend = "add", cull = "back" })
        assert.near(expected[1], picture(camera, {}, glow):get(48, 32), 0.01)
      end
    end
  end)

  it("ripples the same far from its center, whatever its size and wherever the origin is", function()
    local function at(x, size, ripple)
      local camera = stage.camera({ x, 0.3, 1 }, { x, 0, 0 })
      local options =
        { size = size, reflectance = 1, ripple = ripple, model = F.translation { x - 3e6, 0, 0 } }
      options.color = DEEP
      local scene = stage.scene { stage.box({ x, 1, -1 }, { 0.2, 2, 0.2 }, GREEN), F.water(options) }
      return stage.picture({ camera = camera }, scene)
    end
    assert.is_true(stage.differences(at(0, 7e6, 0.05), at(0, 7e6, 0)) > 40)
    assert.is_true(stage.differences(at(0, 7e6, 0.05), at(3e6, 1e7, 0.05)) <= 6)
  end)

  it("shows the air from below, through a window outside which it is a mirror", function()
    local up = stage.camera({ -1, -2, 0.01 }, { -1, 0, 0 })
    local expected = mix(DEEP, { mix(GREEN, DEEP, 0.02):unpack() }, math.exp(-1.9 / 4))
    assert.is_close(expected, stage.color_at(picture(up, {}), up, { -1, 0, 0 }), 0.01)

    local along = stage.camera({ 0, -1, 6 }, { 0, 0, 0 })
    local image = picture(along, { clarity = 1e6 })
    assert.is_close({ 1, 0, 0, 1 }, stage.color_at(image, along, { 1, 1, 0 }), 0.01)
    assert.equal(0, stage.count(image, stage.is_green))
  end)

  for _, height in ipairs { 0, 1e-9, -1e-9, 1e-4, -1e-4 } do
    it("shows air above and water below to an eye at height " .. height, function()
      local place = F.translation { 3, 20, -7 } * F.rotation({ 1, 1, 0 }, 0.8)
      for _, model in ipairs { F.mat4(), place } do
        local camera = stage.camera({ 0, height, 5 }, { 0, height, 0 }) * model:inverse()
        local image = picture(camera, { model = model, ripple = 0.04 }, stage.moved({ ABOVE, BELOW }, model))
        local function color_at(point)
          return stage.color_at(image, camera, model:transform_point(point))
        end
        local way = F.vec3(1, -1, -4.5):length() * (1 - 0.1 / 4.5)
        assert.is_close({ 0, 1, 0, 1 }, color_at { -1, 1, 0.5 }, 1e-3)
        assert.is_close(stage.SKY, color_at { 1, 1, 0.5 }, 1e-3)
        assert.is_close(mix(DEEP, RED, math.exp(-way / 4)), color_at { 1, -1, 0.5 }, 0.01)
        assert.is_close(mix(DEEP, DEEP, 0), color_at { -1, -1, 0.5 }, 0.01)
      end
    end)
  end

  it("mirrors the sky up to the horizon with MSAA, also in a mirror", function()
    local camera = stage.camera({ 0, 1, 0 }, { 0, 1, -1 }, { far = math.huge })
    local scene = stage.scene { F.water { reflectance = 1, ripple = 0, color = RED } }
    scene:add(F.mirror { model = F.translation { 0, 0, -3 }, width = 2, height = 4 })
    local image = stage.picture({ camera = camera }, scene, stage.target { samples = 4 })
    for y = 30, 45 do
      assert.is_close(stage.SKY, { image:get(10, y) }, 0.005)
      assert.is_close(stage.SKY, { image:get(48, y) }, 0.005)
    end
  end)

  it("keeps its place and its horizon at a lower resolution", function()
    local camera, wall =
      stage.camera({ 0, 2, 6 }, { 0, 0, 0 }), stage.box({ 0, 0, -60 }, { 400, 400, 1 }, GREEN)
    local pillar = stage.box({ 2, 0, 0 }, { 4, 6, 0.1 }, RED)
    local image = picture(camera, { reflectance = 1, resolution = 0.5 }, { wall, pillar })
    assert.is_close({ 1, 0, 0, 1 }, stage.color_at(image, camera, { 0.3, -1, 0 }), 0.01)
    assert.is_close({ 0, 1, 0, 1 }, stage.color_at(image, camera, { -0.3, -1, 0 }), 0.01)
    for y = 0, 63 do
      assert.is_close({ 0, 1, 0, 1 }, { image:get(10, y) }, 0.15)
    end
  end)

  it("ripples with time", function()
    local scene, camera =
      stage.scene { ABOVE, F.water { reflectance = 1 } }, stage.camera({ 0, 2, 6 }, { 0, 0, 0 })
    local function at(time)
      return stage.picture({ camera = camera, uniforms = { time = time } }, scene)
    end
    assert.equal(0, stage.differences(at(1), at(1)))
    assert.is_true(stage.differences(at(1), at(2)) > 20)
  end)

  it("gives oblique cameras for either side, and none from the surface", function()
    local water = F.water { level = 2 }
    for _, side in ipairs { 1, -1 } do
      local camera = stage.camera({ 0, 2 + side, 5 }, { 0, 2, 0 })
      local reflection, refraction = water:reflection_camera(camera), water:refraction_camera(camera)
      assert.is_close({ 0, side, 0, -2 * side }, reflection:frustum():plane("near"))
      assert.is_close({ 0, -side, 0, 2 * side }, refraction:frustum():plane("near"))
      assert.is_close({ 0, 2 - side, 5, 1 }, reflection:eye())
    end
    local camera, problem = water:reflection_camera(stage.camera({ 0, 2, 5 }, { 0, 0, 0 }))
    assert.is_nil(camera)
    assert.is_string(problem)
  end)
end)
