require "frustum.busted"
local F = require "frustum"
local stage = require "spec.support.stage"

-- The least share of the picture left free at any side, after checking every vertex's depth.
local function least_margin(camera, draw)
  local points, least = draw.model:transform_points(draw.mesh:positions()), math.huge
  for i = 1, #points, 3 do
    local x, y, depth = camera:project({ points[i], points[i + 1], points[i + 2] }, 1, 1)
    assert.is_true(depth > 0 and depth < 1)
    least = math.min(least, x, 1 - x, y, 1 - y)
  end
  return least
end

describe("fit_camera", function()
  local cone = F.shapes.cylinder { top_radius = 0, height = 3, segments = 8 }

  it("leaves just the margin, at any scale and from any side", function()
    for _, scale in ipairs { 1e-6, 1, 1e6 } do
      local draw =
        { mesh = cone, model = F.scaling(scale) * F.translation { 5, -2, 9 } * F.rotation({ 1, 2, 3 }, 1) }
      for _, options in ipairs {
        { margin = 0.05 },
        { margin = 0.2, aspect = 0.4, fov_y = 1.5, from = { 0, 1, 0 } },
        { margin = 0, aspect = 3, from = { -1, -1, 0 }, up = { 0, 0, 1 } },
        { margin = 0.1, aspect = 2, orthographic = true },
      } do
        local camera, projection, view = F.fit_camera({ draw }, options)
        assert.near(options.margin, least_margin(camera, draw), 1e-4)
        assert.equal(projection * view, camera)
      end
    end
  end)

  it("takes a scene, a box or a single point", function()
    local box = stage.box({ 1, 2, 3 }, 2)
    assert.near(0.05, least_margin(F.fit_camera(stage.scene { box }), box), 1e-4)
    assert.near(0.05, least_margin(F.fit_camera { { 0, 1, 2 }, { 2, 3, 4 } }, box), 1e-4)
    assert.is_true(F.fit_camera({ { 1, 2, 3 }, { 1, 2, 3 } }):frustum():contains_point { 1, 2, 3 })
  end)

  it("takes a point so far away that a unit is lost in rounding", function()
    assert.is_close(0.5, (F.fit_camera({ { 1e20, 0, 0 } }):project({ 1e20, 0, 0 }, 1, 1)), 0.01)
  end)

  it("frames all of a list of points, such as a frustum's corners", function()
    local corners, positions = stage.camera({ 1, 2, 3 }, { 0, 0, 0 }):frustum():corners(), {}
    for i, corner in ipairs(corners) do
      positions[3 * i - 2], positions[3 * i - 1], positions[3 * i] = corner:unpack()
    end
    local points = { mesh = F.mesh { positions = positions, primitive = "points" }, model = F.mat4() }
    assert.near(0.05, least_margin(F.fit_camera(corners), points), 1e-4)
    assert.equal(F.fit_camera(points), F.fit_camera { clear = true, points })
    assert.equal(F.fit_camera { { 0, 0, 0 }, { 1, 2, 3 } }, F.fit_camera(F.box({ 0, 0, 0 }, { 1, 2, 3 })))
  end)

  it("fails for nothing, and raises for what is no subject", function()
    assert.same({ nil, "there is nothing of finite size to fit" }, { F.fit_camera {} })
    assert.error_matches(function()
      F.fit_camera(cone)
    end, "bad argument 'subject' to 'fit_camera'", 1, true)
  end)
end)
