require "frustum.busted"
local F = require "frustum"
local stage = require "spec.support.stage"

local RED, GREEN, WHITE = { 1, 0, 0 }, { 0, 1, 0 }, { 1, 1, 1 }
local PLANE = F.plane(0, 0, 1, 0)
local EDGE_PIXELS = 6 -- that a different rounding of the vertices may change

-- One box is before the mirror, one is behind it, and one passes through it.
local BOXES = {
  stage.box({ -1, 0.2, 1.5 }, 0.8, GREEN),
  stage.box({ 0, 1, -2 }, 1, RED),
  stage.box({ 1.1, -0.4, 0.1 }, { 0.6, 0.6, 1.3 }, WHITE),
}

local function mirror_scene(draws, options)
  local scene = stage.scene(draws)
  scene:add(F.mirror(options or { width = 200, height = 200 }))
  return scene
end

local function explicitly_reflected(draws, camera)
  return stage.picture {
    camera = camera,
    stage.moved(draws, F.mat4(), { clip_planes = { PLANE } }),
    stage.moved(draws, F.reflection(PLANE), { clip_planes = { -PLANE } }),
  }
end

describe("a mirror", function()
  local ortho = F.orthographic { left = -3, right = 3, bottom = -2, top = 2, near = 0, far = 30 }
  for name, camera in pairs {
    ["a perspective"] = stage.camera({ 2, 1.3, 5 }, { 0, 0, 0 }),
    ["a reversed, infinite"] = stage.camera({ 2, 1.3, 5 }, { 0, 0, 0 }, { far = math.huge, reversed = true }),
    ["a left-handed"] = stage.camera({ 2, 1.3, 5 }, { 0, 0, 0 }, { left_handed = true, flip_y = true }),
    ["an orthographic"] = ortho * F.look_at({ 3, 2, 6 }, { 0, 0, 0 }),
    ["an almost touching"] = stage.camera({ 4, 0.3, 0.001 }, { 0, 0, 0.2 }),
  } do
    it("equals explicitly reflected geometry for " .. name .. " camera", function()
      local expected = explicitly_reflected(BOXES, camera)
      local actual = stage.picture({ camera = camera }, mirror_scene(BOXES, { width = 40, height = 40 }))
      assert.is_true(stage.count(expected, stage.is_green) > 60)
      assert.is_true(stage.differences(expected, actual) <= 4 * EDGE_PIXELS)
      assert.equal(0, stage.count(actual, stage.is_red))
    end)
  end

  it("gives an oblique camera that covers the same pixels as a clip plane", function()
    local camera, mirror = stage.camera({ 2, 1.3, 5 }, { 0, 0, 0 }), F.mirror()
    local oblique = stage.picture { camera = mirror:camera(camera), BOXES }
    local clipped = stage.moved(BOXES, F.mat4(), { clip_planes = { mirror.plane } })
    assert.is_true(mirror:camera(camera):is_oblique())
    assert.equal(
      0,
      stage.differences(oblique, stage.picture { camera = camera * F.reflection(PLANE), clipped })
    )
    assert.is_true(
      stage.differences(oblique, stage.picture { camera = camera * F.reflection(PLANE), BOXES }) > 50
    )
  end)

  it("reflects the part of a volume that is before it", function()
    local fog = {
      volume = F.volume { size = { 2, 1, 1 }, type = "u8", data = { 0, 255 }, spacing = { 1, 1, 3 } },
      transfer = F.transfer { { 0, 1, 0, 0, 0.3 }, { 255, 0, 1, 0, 1 } },
      model = F.translation { -1, -0.5, -1 },
      step = 0.02,
    }
    for _, eye in ipairs { { 2, 1.3, 5 }, { 4, 0.3, 0.05 } } do
      local camera = stage.camera(eye, { 0, 0, 0 })
      local actual = stage.picture({ camera = camera }, mirror_scene { fog })
      assert.is_true(stage.count(actual, stage.is_green) > 40)
      assert.is_true(stage.differences(explicitly_reflected({ fog }, camera), actual) <= EDGE_PIXELS)
    end
  end)

  it("keeps front faces, lit the same", function()
    local lit = stage.moved({ BOXES[1] }, F.mat4(), { shader = F.shaders.lambert, cull = "back" })
    local camera = stage.camera({ -1, 3, 5 }, { -1, 0, 0 })
    local image = stage.picture({ camera = camera }, mirror_scene(lit))
    local top = stage.color_at(image, camera, { -1, 0.6, 1.5 })
    assert.is_true(top[2] > 0.5)
    assert.same(top, stage.color_at(image, camera, { -1, 0.6, -1.5 }))
  end)

  for name, eye in pairs { on = { 5, 1, 0 }, behind = { 2, 1, -6 } } do
    it("is not there for an eye " .. name .. " its plane", function()
      local camera = stage.camera(eye, { 0, 0, 0 })
      local image = stage.picture({ camera = camera }, mirror_scene(BOXES))
      assert.equal(0, stage.differences(stage.picture { camera = camera, BOXES }, image))
      assert.same({ nil, "the eye is on or behind the opening" }, { F.mirror():camera(camera) })
    end)
  end

  it("gives no camera when it is out of sight, but does when the eye is about to touch it", function()
    local camera = stage.camera({ 0, 0, 5 }, { 0, 0, 0 })
    for _, place in ipairs { { 500, 0, 0 }, { 0, 0, -200 } } do
      local mirror = F.mirror { model = F.translation(place) }
      assert.same({ nil, "the opening is out of sight" }, { mirror:camera(camera) })
    end
    assert.is_true(F.mirror():camera(stage.camera({ 0, 0, 0.01 }, { 0, 0, 0 })):is_oblique())
    assert.is_nil(F.water({ size = 1, model = F.translation { 500, -1, 0 } }):reflection_camera(camera))
  end)

  it("can lie flat on a wall", function()
    local place = F.translation { 30, 7, -11 } * F.rotation({ 1, 2, 3 }, 0.7)
    local wall = stage.moved({ stage.box({ 0, 0, -0.5 }, { 20, 20, 1 }, RED) }, place)
    for _, eye in ipairs { { 0, 0, 1 }, { 1, 0.3, 1 } } do
      local camera = stage.camera(eye, { eye[1] / 2, 0, 0 }) * place:inverse()
      local image =
        stage.picture({ camera = camera }, mirror_scene(wall, { model = place, width = 9, height = 9 }))
      assert.equal(0, stage.count(image, stage.is_red))
    end
  end)

  it("repeats an object between two mirrors, as deep as asked", function()
    local scene = mirror_scene(
      { stage.box({ 1.5, 0, 1 }, 0.3, GREEN) },
      { width = 9, height = 9, color = { 1, 0.5, 1 } }
    )
    scene:add(
      F.mirror { model = F.translation { 0, 0, 2 } * F.rotation({ 0, 1, 0 }, math.pi), width = 9, height = 9 }
    )
    local camera = stage.camera({ 0, 0, 1.9 }, { 0, 0, 0 })
    local image =
      stage.picture({ camera = camera, recursion = 3 }, scene, stage.target { width = 192, height = 128 })
    for z, green in pairs { [-1] = 0.5, [-3] = 0.5, [-5] = 0.25 } do
      assert.is_close({ 0, green, 0, 1 }, stage.color_at(image, camera, { 1.5, 0, z }), 0.01)
    end
    assert.is_close(stage.SKY[3], stage.color_at(image, camera, { 1.5, 0, -7 })[3], 0.01)
  end)

  it("shows the same in a viewport as in a whole target, and writes its id", function()
    local camera = stage.camera({ 2, 1.3, 5 }, { 0, 0, 0 })
    local scene = mirror_scene(BOXES, { width = 4, height = 3, round = true, id = 9 })
    local whole, large =
      stage.picture({ camera = camera }, scene), stage.target { width = 128, height = 80, ids = true }
    stage.picture({ camera = camera, viewport = { 21, 9, stage.WIDTH, stage.HEIGHT } }, scene, large)
    local part = F.image { width = stage.WIDTH, height = stage.HEIGHT }
    for i = 0, stage.WIDTH * stage.HEIGHT - 1 do
      local x, y = i % stage.WIDTH, math.floor(i / stage.WIDTH)
      part:set(x, y, large:image():get(x + 21, y + 9))
    end
    assert.is_true(stage.differences(whole, part) <= EDGE_PIXELS)
    assert.equal(9, large:id(21 + 48, 9 + 30))
  end)
end)
