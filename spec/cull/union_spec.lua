local F = require "frustum"
local geometry = require "spec.support.geometry"

describe("F.frustum", function()
  it("holds everything if it has no planes", function()
    assert.is_true(F.frustum({}):contains_point { 1, 2, 3 })
    assert.equal("frustum()", tostring(F.frustum {}))
  end)

  it("makes a camera's frustum again from its planes, eye and all", function()
    local random = geometry.random(1)
    for _ = 1, 40 do
      local camera = random.camera()
      local view, portal = camera:frustum(), random.portal(camera)
      local made = F.frustum(view:planes())
      assert.equal(view, made)
      assert.equal(view:plane "far", made:plane "far")
      assert.same(view:corners(), (made:corners()))
      local expected, actual = view:through(portal), made:through(portal)
      assert.equal(expected and #expected:planes(), actual and #actual:planes())
    end
  end)

  it("takes any convex region", function()
    local above, spheres = F.frustum { { 0, 2, 0, -2 } }, F.spheres { 0, 0, 0, 0.5, 0, 0, 0, 1, 0, 9, 0, 1 }
    assert.same({ 2, 3 }, above:cull(spheres):to_table())
    assert.same({ true, true }, { above:intersects_sphere({ 0, 9, 0 }, 1) })
    geometry.failed("unbounded", above:corners())
    geometry.failed("no names", above:plane "near")
    geometry.refuses("with an eye", above.through, above, { { 0, 5, 0 }, { 1, 5, 0 }, { 0, 5, 1 } })
    assert.equal(
      4,
      #F.frustum({ { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 }, { -1, -1, -1, 1 } }):corners()
    )
    geometry.refuses("at item 2", F.frustum, { { 1, 0, 0, 0 }, { 0, 0, 0, 1 } })
  end)
end)

describe("union", function()
  it("has six named planes for two eyes side by side, and no more room than they need", function()
    for _, far in ipairs { 100, math.huge } do
      local head, lens = F.look_at({ 3, 2, 1 }, { 9, 1, -4 }), geometry.square_lens { far = far }
      local left, right =
        (lens * F.translation { 0.03, 0, 0 } * head):frustum(),
        (lens * F.translation { -0.03, 0, 0 } * head):frustum()
      local both = left:union(right)
      assert.equal(#left:planes(), #both:planes())
      for name, view in pairs { left = left, right = right, top = left, bottom = left, near = left } do
        assert.near(0, F.vec4(view:plane(name):unpack()):distance { both:plane(name):unpack() }, 1e-9)
      end
    end
  end)

  it("has few planes for two eyes that look apart, however far they see", function()
    local lens = geometry.square_lens { near = 0.05, far = 1e5 }
    local left, right =
      lens * F.rotation({ 0, 1, 0 }, -0.17):translate(0.03, 0, 0),
      lens * F.rotation({ 0, 1, 0 }, 0.17):translate(-0.03, 0, 0)
    local both = left:frustum():union(right:frustum())
    assert.is_true(#both:planes() <= 20)
    assert.is_false(both:contains_point { 0, 13, -10 } or both:contains_point { 15, 0, -10 })
  end)

  it("holds both of any two, and lies close around them", function()
    local random = geometry.random(2)
    for _ = 1, 40 do
      local a, b = random.frustum(), random.frustum()
      local planes, hull = geometry.planes(a:union(b)), F.box()
      for _, view in ipairs { a, b } do
        local near = F.frustum {
          { 1, 0, 0, 1e3 },
          { -1, 0, 0, 1e3 },
          { 0, 1, 0, 1e3 },
          { 0, -1, 0, 1e3 },
          { 0, 0, 1, 1e3 },
          { 0, 0, -1, 1e3 },
        }:planes()
        for _, plane in ipairs(view:planes()) do
          near[#near + 1] = plane
        end
        for _, corner in ipairs(F.frustum(near):corners()) do
          assert(geometry.least_distance(planes, corner:unpack()) > -1e-8)
          hull:merge(corner, hull)
        end
      end
      if a:corners() and b:corners() then
        assert.is_true(hull:expand(0.1 * hull:size():length()):contains(F.box_of(a:union(b):corners())))
      end
    end
  end)

  it("is the other one if one is empty", function()
    local view, empty = geometry.square_lens():frustum(), F.frustum { { 1, 0, 0, -1 }, { -1, 0, 0, -1 } }
    assert.equal(view, view:union(empty))
    assert.equal(view, empty:union(view))
    assert.equal(view, view:union(view))
  end)
end)
