local F = require "frustum"
local geometry = require "spec.support.geometry"

local refuses = geometry.refuses

describe("a box", function()
  local box = F.box({ 1, 2, 3 }, { 3, 6, 9 })

  it("is a value with two corners", function()
    assert.equal(F.vec3(1, 2, 3), box.min)
    assert.equal(F.vec3(2, 4, 6), box:center())
    assert.equal(F.vec3(2, 4, 6), box:size())
    assert.equal("box(vec3(1, 2, 3), vec3(3, 6, 9))", tostring(box))
    assert.equal(box, F.box { box:bounds() })
    assert.same({ 1, 2, 3, 3, 6, 9 }, F.array("f32", 6):write(1, box):to_table())
    local built = F.box()
    built.min = box.min
    assert.is_true(built:is_empty())
    built.max = { 3, 6, 9 }
    assert.equal(box, built)
    refuses("no less than min", F.box, { 0, 0, 0 }, { 1, -1, 1 })
    refuses("no less than min", F.box, { { 0, 0, 0 }, { 1, -1, 1 } })
    refuses("box or vec3 expected", box.merge, box, 5)
  end)

  it("is the box around points, in any form", function()
    assert.equal(box, F.box_of(box:corners()))
    assert.equal(box, F.box_of { 3, 2, 9, 0 / 0, 99, 99, 1, 6, 3 })
    assert.equal(box, F.box_of(F.array("f32", { 3, 2, 9, 1, 6, 3 })))
    assert.equal(F.box(), F.box_of {})
  end)

  it("merges, meets and holds others, and touching counts", function()
    assert.equal(F.box({ 0, 2, 3 }, { 3, 7, 9 }), box:merge { 0, 7, 5 })
    assert.equal(F.box({ 0, 0, 0 }, { 3, 6, 9 }), box:merge(F.box({ 0, 0, 0 }, { 1, 1, 1 })))
    assert.equal(F.box({ 3, 2, 3 }, { 3, 4, 4 }), box:intersection({ 3, 0, 0 }, { 4, 4, 4 }))
    assert.equal(F.box({ 0, 1, 2 }, { 4, 7, 10 }), box:expand(1))
    assert.equal(box:transform(F.translation(1, 2, 3)), box:translate(1, 2, 3))
    assert.is_true(box:expand(-1.5):is_empty())
    assert.is_true(box:overlaps({ 3, 0, 0 }, { 4, 4, 4 }) and not box:overlaps({ 3.1, 0, 0 }, { 4, 4, 4 }))
    assert.is_true(box:contains(box) and box:contains(box.max) and not box:contains(box:expand(0.1)))
    assert.is_false(box:contains { 0 / 0, 4, 6 })
    assert.equal(F.vec3(3, 6, 5), box:closest_point { 6, 10, 5 })
    assert.equal(5, box:distance { 6, 10, 5 })
    assert.is_true(box:overlaps_sphere({ 6, 10, 5 }, 5) and not box:overlaps_sphere({ 6, 10, 5 }, 4.9))
  end)

  it("transforms to the box around its corners' images", function()
    local random = geometry.random(1)
    for _ = 1, 20 do
      local matrix, corners = random.affine(5), box:corners()
      for _, corner in ipairs(corners) do
        matrix:transform_point(corner, corner)
      end
      local expected, actual = F.box_of(corners), box:transform(matrix)
      assert.near(0, expected.min:distance(actual.min) + expected.max:distance(actual.max), 1e-12)
    end
  end)

  it("holds nothing when it is empty", function()
    local empty, view = F.box(), geometry.square_lens():frustum()
    assert.equal(box, empty:merge(box))
    assert.equal(box, box:merge(empty))
    assert.equal(empty, empty:transform(F.rotation({ 1, 1, 0 }, 1)):expand(5))
    assert.equal(F.vec3(), empty:size())
    assert.is_false(empty:overlaps(F.box():merge(F.vec3()):expand(math.huge)) or empty:contains { 0, 0, 0 })
    assert.is_false(view:intersects_box(empty))
    assert.is_nil(F.ray_box({ 0, 0, 0 }, { 1, 1, 1 }, empty))
    assert.is_nil(F.ray_box({ 0, 0, 0 }, { 1, 0, 0 }, empty))
    assert.is_nil(F.boxes({ 0, 0, 0, 1, 1, 1 }):set(1, empty, F.mat4()):get(1))
  end)

  it("stands for min and max", function()
    local view, back = geometry.square_lens():frustum(), F.translation { 0, 0, -50 }
    assert.same({ true, true }, { view:intersects_box(box, back) })
    assert.same({ 1, 3 }, { F.ray_box({ 0, 4, 4 }, { 1, 0, 0 }, box) })
    assert.same({ 1, 2, -47, 3, 6, -41 }, { F.boxes(1):set(1, box, back):get(1) })
    local min, max = F.vec3(), F.vec3()
    back:transform_box(box, min, max)
    assert.equal(box:transform(back), F.box(min, max))
  end)
end)
