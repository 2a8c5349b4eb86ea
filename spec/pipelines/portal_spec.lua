require "frustum.busted"
local F = require "frustum"
local stage = require "spec.support.stage"

local EXIT = F.translation { 50, 3, -20 } * F.rotation({ 0, 1, 0.2 }, 2)
local TO_EXIT = EXIT * F.rotation({ 0, 1, 0 }, math.pi)
local BEYOND =
  { stage.box({ 0.4, 0.2, -3 }, 0.9, { 0, 1, 0 }), stage.box({ -0.7, -0.3, -2 }, 0.5, { 1, 1, 1 }) }

-- A red wall stands behind the entrance, and a red box behind the exit. Neither may show in the portal.
local function portal_scene(size)
  local scene = stage.scene(stage.moved(BEYOND, TO_EXIT))
  scene:add(stage.moved({ stage.box({ 0, 0, 0.7 }, 0.5, { 1, 0, 0 }) }, TO_EXIT))
  scene:add(stage.box({ 0, 0, -0.6 }, { 30, 30, 0.1 }, { 1, 0, 0 }))
  return scene, scene:add(F.portal { exit = EXIT, width = size, height = size })
end

describe("a portal", function()
  for _, distance in ipairs { 2, 0.11, 0.05, 1e-4 } do
    it("shows what is beyond its exit, from " .. distance .. " away", function()
      local camera = stage.camera({ 0.1, 0.05, distance }, { 0.5, 0, -3 })
      local expected = stage.picture { camera = camera, BEYOND }
      assert.is_true(stage.count(expected, stage.is_green) > 60)
      assert.is_true(stage.differences(expected, stage.picture({ camera = camera }, (portal_scene(8)))) <= 6)
    end)
  end

  it("shows it only within the opening", function()
    local camera = stage.camera({ 0, 0, 4 }, { 0, 0, 0 })
    local red = stage.count(stage.picture({ camera = camera }, (portal_scene(1))), stage.is_red)
    local side = stage.HEIGHT / (2 * 4 * math.tan(0.5))
    assert.near(side ^ 2, stage.WIDTH * stage.HEIGHT - red, 2 * side)
  end)

  it("culls to the opening, and renders nothing for one out of sight", function()
    local scene, target = portal_scene(0.1), stage.target()
    local counts = scene:render(target, { camera = stage.camera({ -1, 0, 1 }, { 0, 0, 0 }, { far = 10 }) })
    assert.same({ kept = 1, views = 2, triangles = 12 }, counts)
    assert.equal(1, scene:render(target, { camera = stage.camera({ 0, 0, 1 }, { 9, 0, 1 }) }).views)
  end)

  it("recurses when it can see itself", function()
    local scene = stage.scene { stage.box({ 1, 0, 1 }, 0.4, { 0, 1, 0 }) }
    scene:add(
      F.portal { exit = F.translation { 0, 0, 3 } * F.rotation({ 0, 1, 0 }, math.pi), width = 4, height = 4 }
    )
    local camera, copies = stage.camera({ 0, 0, 2.9 }, { 0, 0, 0 }), {}
    for level = 0, 3 do
      copies[level + 1] = stage.box({ 1, 0, 1 - 3 * level }, 0.4, { 0, 1, 0 })
    end
    local image = stage.picture({ camera = camera, recursion = 3 }, scene)
    assert.is_true(stage.differences(stage.picture { camera = camera, copies }, image) <= 2)
  end)

  it("gives its matrices, and follows both ends", function()
    local scene, portal = portal_scene(1)
    scene:move(portal, F.translation { 1, 0, 0 })
    portal:move_exit(F.translation { 0, 5, 0 })
    assert.is_close({ 1, 0, -2 }, portal.transform:transform_point { 0, 5, 2 })
    local outline = { { 1.5, 0.5, 0 }, { 0.5, 0.5, 0 }, { 0.5, -0.5, 0 }, { 1.5, -0.5, 0 } }
    assert.is_close(outline, portal:outline { 1, 2, 3, 4, 5 })
    local near = portal:camera(stage.camera({ 1, 0, 3 }, { 1, 0, 0 })):frustum():plane("near")
    assert.is_close({ 0, 0, 1, 0 }, near, 1e-3)
  end)

  it("names what is misused", function()
    assert.error_matches(function()
      F.portal { exit = F.scaling(0) }
    end, "bad argument 'exit' to 'portal' (invertible mat4 expected, got mat4)", 1, true)
  end)
end)
