require "frustum.busted"
local F = require "frustum"
local geometry = require "spec.support.geometry"

local lens, refuses, failed = geometry.square_lens, geometry.refuses, geometry.failed
local HUGE, NAN = math.huge, 0 / 0

local function square(half, z)
  return { { -half, -half, z }, { half, -half, z }, { half, half, z }, { -half, half, z } }
end

describe("frustum", function()
  local view = lens():frustum()

  it("has the same planes and corners in every convention", function()
    local s = math.sqrt(0.5)
    local planes = {
      { s, 0, -s, 0 },
      { -s, 0, -s, 0 },
      { 0, s, -s, 0 },
      { 0, -s, -s, 0 },
      { 0, 0, -1, -1 },
      { 0, 0, 1, 100 },
    }
    local corners = {}
    for i = 0, 7 do
      corners[i + 1] = F.vec3(i % 2 * 2 - 1, math.floor(i / 2) % 2 * 2 - 1, -1) * (i < 4 and 1 or 100)
    end
    for _, conventions in ipairs(geometry.CONVENTIONS) do
      local same = (lens(conventions) * F.scaling { 1, 1, conventions.left_handed and -1 or 1 }):frustum()
      assert.is_close(planes, same:planes(), 1e-12)
      assert.is_close(corners, same:corners(), 1e-12)
      for i, name in ipairs { "left", "right", "bottom", "top", "near", "far" } do
        assert.is_close(planes[i], same:plane(name), 1e-12)
      end
      assert.is_false(same:contains_point { 0, 0, -0.75 })
    end
  end)

  it("lacks a far plane and corners if infinite", function()
    local endless = lens({ far = HUGE }):frustum()
    assert.equal(5, #endless:planes(view:planes()))
    failed("infinity", endless:plane "far")
    failed("unbounded", endless:corners())
    failed("singular", (lens() * F.scaling(0)):frustum())
  end)

  it("has the vertices that brute force finds, and moves them with it", function()
    local random = geometry.random(1)
    for _ = 1, 200 do
      local any, m = random.frustum(), random.affine(9)
      local corners = any:corners()
      assert.is_true(corners ~= nil or any:plane "far" == nil)
      if corners then
        assert.equal(#geometry.vertices(geometry.planes(any)), #corners)
        for i, corner in ipairs(any:transform(m):corners()) do
          assert.is_close(m:transform_point(corners[i]), corner, 1e-7)
          assert.is_close(0, geometry.least_distance(geometry.planes(any), corners[i]:unpack()), 1e-9)
        end
      end
    end
    assert.equal(6, #lens():oblique(F.plane(0, -1, 0, -1)):frustum():corners())
  end)

  it("counts touching as inside", function()
    for _, point in ipairs { { 0, 0, -1 }, { 0, 0, -100 }, { 7, 0, -7 }, { -100, 100, -100 } } do
      assert.is_true(view:contains_point(point))
    end
    assert.is_false(view:contains_point { 0, 0, -100 - 1e-9 })
    assert.same({ true, false }, { view:intersects_sphere({ 0, 0, -103 }, 3) })
    assert.same({ true, true }, { view:intersects_sphere({ 0, 0, -97 }, 3) })
    assert.same({ true, false }, { view:intersects_sphere({ 103, 0, -104 }, 5) })
    assert.same({ true, false }, { view:intersects_box({ 100, 100, -200 }, { 300, 300, -100 }) })
    assert.same({ true, true }, { view:intersects_box({ -1, -1, -100 }, { 1, 1, -1 }) })
  end)

  it("measures true distances, also far from the origin", function()
    assert.is_true((view:intersects_sphere({ 11.2, 0, -10 }, 1)))
    assert.is_false((view:intersects_sphere({ 11.5, 0, -10 }, 1)))
    local far_away = (lens() * F.translation { -1e8, 0, 0 }):frustum()
    assert.is_true(far_away:contains_point { 1e8 + 9.5, 0, -10 })
    assert.is_false(far_away:contains_point { 1e8 + 10.5, 0, -10 })
  end)

  it("is exact for big, flat and endless boxes", function()
    assert.is_false((view:intersects_box({ 101, -1, -200 }, { 300, 1, -50 })))
    assert.is_true((view:intersects_box({ -500, -1, -11 }, { 500, 1, -10 })))
    assert.is_false((view:intersects_box({ 101, -HUGE, -HUGE }, { HUGE, HUGE, HUGE })))
    assert.is_true((view:intersects_box({ -HUGE, -99, -HUGE }, { HUGE, -99, HUGE })))
    assert.is_false((view:intersects_box({ -1e30, -101, -1e30 }, { 1e30, -101, 1e30 })))
    assert.same({ true, false }, { view:intersects_sphere({ 0, 0, 9 }, HUGE) })
  end)

  it("follows a sphere that is sheared or flattened", function()
    local shear = F.mat4({ 1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 }, "rows")
    local longest = F.vec3((1 + math.sqrt(5)) / 2, 1, 0):normalize()
    local function hit_from(distance)
      return (lens { near = 5 } * F.look_at(longest * (distance - 5), longest * 9))
        :frustum()
        :intersects_sphere({ 0, 0, 0 }, 1, shear)
    end
    assert.same({ true, false }, { (hit_from(1.617)), (hit_from(1.619)) })
    assert.is_true((view:intersects_sphere({ 0, 0, 0 }, 5, F.compose({ 0, 0, -99 }, nil, { 1, 1, 0 }))))
    assert.is_false((view:intersects_sphere({ 0, 0, 0 }, 5, F.compose({ 0, 0, -101 }, nil, { 1, 1, 0 }))))
  end)

  it("agrees with brute force on spheres and boxes under any model", function()
    local random, missed_by_planes = geometry.random(2), 0
    for i = 1, 1500 do
      local any, model = random.frustum(), i % 3 > 0 and random.affine(5) or nil
      local planes, center, half =
        geometry.planes(any, model), random.point(15), random.point(5) + { 5, 5, 5 }
      local distance = geometry.distance_to_region(planes, center)
      local clearance = geometry.least_distance(planes, center:unpack())
      assert(any:intersects_sphere(center, distance + 1e-6, model))
      if distance > 0 then
        assert(not any:intersects_sphere(center, math.max(distance - 1e-6, 0), model))
      else
        assert(select(2, any:intersects_sphere(center, clearance * 0.999, model)))
        assert(not select(2, any:intersects_sphere(center, clearance * 1.001, model)))
      end

      local min, max = center - half, center + half
      local hit = geometry.box_meets_region(planes, min, max)
      assert(hit == any:intersects_box(min, max, model), "case " .. i)
      if not hit and geometry.least_reach(planes, min.x, min.y, min.z, max:unpack()) >= 0 then
        missed_by_planes = missed_by_planes + 1
      end
    end
    assert.is_true(missed_by_planes > 30)
  end)

  it("agrees with brute force on a lattice, where faces, edges and corners touch", function()
    local random, box = geometry.random(4), { left = -4, right = 4, bottom = -4, top = 4, near = 1, far = 6 }
    local views = {
      lens({ far = 6 }):frustum(),
      lens({ far = HUGE }):frustum(),
      lens({ far = 6 }):oblique(F.plane(0, 1, -1, -2)):frustum(),
      F.orthographic(box):frustum(),
      F.orthographic(box):oblique(F.plane(1, 1, -1, -2)):frustum(),
    }
    for i = 1, 1000 do
      local any, min =
        views[i % #views + 1],
        F.vec3(random.integer(16) - 10, random.integer(16) - 10, 1 - random.integer(11))
      local max, planes =
        min + { random.integer(6) - 1, random.integer(6) - 1, random.integer(6) - 1 }, geometry.planes(any)
      assert(geometry.box_meets_region(planes, min, max) == any:intersects_box(min, max), "box " .. i)
      local radius = random.integer(5) - 1
      assert(
        (geometry.distance_to_region(planes, min) < radius + 1e-7) == any:intersects_sphere(min, radius),
        "sphere " .. i
      )
    end
  end)

  it("gives the same answers in a world that is tiny, vast or far away", function()
    local random = geometry.random(5)
    for _, world in ipairs { { 1e-9, 0 }, { 1e12, 0 }, { 1, 1e9 } } do
      for _ = 1, 500 do
        local any, model = random.frustum(), random.affine(5)
        local place = F.compose(random.point(world[2]), nil, world[1])
        local moved, center, half = any:transform(place), random.point(12), random.point(4) + { 4, 4, 4 }
        local min, max = center - half, center + half
        assert(any:intersects_box(min, max) == moved:intersects_box(place:transform_box(min, max)))
        assert(any:intersects_box(min, max, model) == moved:intersects_box(min, max, place * model))
        assert(
          any:intersects_sphere(center, half.x)
            == moved:intersects_sphere(place:transform_sphere(center, half.x))
        )
        assert(
          any:intersects_sphere(center, half.x, model)
            == moved:intersects_sphere(center, half.x, place * model)
        )
      end
    end
  end)

  it("takes NaN bounds to be anywhere", function()
    assert.same({ true, false }, { view:intersects_sphere({ NAN, 0, 50 }, 1) })
    assert.same({ true, false }, { view:intersects_sphere({ 0, 0, -50 }, NAN) })
    assert.same({ true, false }, { view:intersects_box({ 0, 0, 50 }, { 1, NAN, 51 }) })
    assert.same(
      { true, false },
      { view:intersects_box({ 0, 0, 50 }, { 1, 1, 51 }, F.translation { NAN, 0, 0 }) }
    )
    assert.is_false(view:contains_point { NAN, 0, -50 })
  end)

  it("refuses shapes that are inside out, and projective models", function()
    refuses("'radius'", view.intersects_sphere, view, { 0, 0, 0 }, -1)
    refuses("got y from 2", view.intersects_box, view, { 0, 2, 0 }, { 1, 1, 1 })
    refuses("'model' (affine", view.intersects_sphere, view, { 0, 0, 0 }, 1, lens():matrix())
  end)
end)

describe("a view through a portal", function()
  local view = lens():frustum()

  local function is_seen_through(portal, eye, point)
    local toward_eye = F.vec3(eye.x, eye.y, eye.z) - point * eye.w
    for i = 3, #portal do
      local t = F.ray_triangle(point, toward_eye, portal[1], portal[i - 1], portal[i])
      if t and t * eye.w <= 1 then
        return true
      end
    end
    return false
  end

  it("holds the points whose line to the eye passes through every portal", function()
    local random, seen = geometry.random(3), 0
    for _ = 1, 300 do
      local camera = random.camera()
      local first, second = random.portal(camera), random.portal(camera)
      local once = camera:frustum():through(first)
      local twice = once and once:through(second)
      for _ = 1, 30 do
        local point = random.ahead(camera, random.between(-0.2, 1.2), random.between(-0.2, 1.2), -1, 20)
        local expected = camera:frustum():contains_point(point)
          and is_seen_through(first, camera:eye(), point)
        assert(expected == (once ~= nil and once:contains_point(point)))
        if twice then
          assert(twice:contains_point(point) == (expected and is_seen_through(second, camera:eye(), point)))
        end
        seen = seen + (expected and 1 or 0)
      end
    end
    assert.is_true(seen > 300)
  end)

  it("is nil for a portal out of sight", function()
    failed("nothing", view:through(square(1, 5)))
    failed("nothing", view:through(square(1, -101)))
    failed("nothing", view:through { { 9, 0, -5 }, { 11, 0, -5 }, { 9, 1, -5 } })
    failed("nothing", view:through { { 0, -1, -5 }, { 0, 1, -5 }, { 0, 0, -9 } })
    failed("nothing", view:through { { 0, 0, -5 }, { 1, 1, -5 }, { 2, 2, -5 } })
    failed("nothing", view:through(square(1, -9)):through(square(1, -5)))
  end)

  it("lets the eye walk through a doorway", function()
    for _, z in ipairs { -1, -0.5, -1e-9, 0 } do
      local beyond = view:through(square(2, z))
      assert.is_true(beyond:contains_point { 40, 0, -50 })
      assert.is_false(beyond:contains_point { 0, 0, -0.9 })
    end
  end)

  it("gathers no planes down a long corridor", function()
    for _, corridor in ipairs {
      lens():frustum(),
      F.orthographic({ left = -5, right = 5, bottom = -5, top = 5, near = 0, far = 100 }):frustum(),
    } do
      for z = 2, 99 do
        corridor:through(square(1, -z), corridor)
      end
      assert.same({ 6, 8 }, { #corridor:planes(), #corridor:corners() })
      assert.is_close({ 0, 0, -1, -99 }, corridor:plane "near")
    end
  end)

  it("refuses a polygon that is bent or dented", function()
    refuses("not flat", view.through, view, { { 0, 0, -5 }, { 1, 0, -5 }, { 1, 1, -6 }, { 0, 1, -5 } })
    refuses("not convex", view.through, view, { { 0, 0, -5 }, { 2, 1, -5 }, { 4, 0, -5 }, { 2, 4, -5 } })
    refuses("3 to 64 points expected, got 2", view.through, view, { { 0, 0, -5 }, { 1, 0, -5 } })
  end)
end)
