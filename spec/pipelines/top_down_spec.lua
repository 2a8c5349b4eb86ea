local F = require "frustum"
local stage = require "spec.support.stage"

local AHEAD, BEHIND = { 0, 0, -6 }, { 0, 0, 6 }

describe("top_down", function()
  local scene = stage.scene { stage.box(AHEAD, 2, { 1, 0, 0 }), stage.box(BEHIND, 2, { 1, 0, 0 }) }

  for _, far in ipairs { 20, math.huge } do
    it("grays what is culled, and tints a frustum that ends at " .. far, function()
      local target = stage.target()
      local camera = stage.camera({ 0, 0, 0 }, AHEAD, { far = far })
      local map = F.top_down(target, scene, { camera = camera, clear = { 0, 0, 0, 1 } })
      local function color_at(point)
        return stage.color_at(target:image(), map, point)
      end
      assert.is_true(color_at(AHEAD)[1] > 0.9 and color_at(AHEAD)[3] < 0.1)
      assert.is_true(color_at(BEHIND)[3] > color_at(BEHIND)[1])
      assert.is_true(color_at({ 2.5, 0, -6 })[1] > 0)
      assert.same({ 0, 0, 0, 1 }, color_at { 4, 0, -2 })
      assert.is_true(select(2, map:project(AHEAD, 1, 1)) < 0.5) -- -z is at the top
    end)
  end

  it("grays nothing with culling off, and stays in its viewport", function()
    local target, area = stage.target(), { 48, 0, 48, 64 }
    local camera = stage.camera({ 0, 0, 0 }, AHEAD)
    target:render { camera = camera, clear = { 0, 1, 0, 1 } }
    local x, y = F.top_down(target, scene, { camera = camera, cull = false, viewport = area })
      :project(BEHIND, 48, 64)
    assert.is_true(stage.is_red(target:image():get(48 + math.floor(x), math.floor(y))))
    assert.equal(48 * 64, stage.count(target:image(), stage.is_green))
  end)
end)
