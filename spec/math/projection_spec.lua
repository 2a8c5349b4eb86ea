require "frustum.busted"
local F = require "frustum"
local geometry = require "spec.support.geometry"

local lens, merge, refuses, failed = geometry.square_lens, geometry.merge, geometry.refuses, geometry.failed
local TILTED = F.plane(0, 0.6, -0.8, -4)
local BOX = { left = -10, right = 10, bottom = -10, top = 10, near = 1, far = 100 }

-- Where a view-space point lies across the picture and in depth, each from 0 to 1, by similar triangles.
local function shares(kind, o, point)
  local distance = o.left_handed and point.z or -point.z
  local scale = kind == "perspective" and o.near / distance or 1
  local depth = kind == "perspective" and (1 - scale) / (1 - o.near / o.far)
    or (distance - o.near) / (o.far - o.near)
  return (point.x * scale - o.left) / (o.right - o.left),
    (point.y * scale - o.bottom) / (o.top - o.bottom),
    depth
end

local function ndc_depth(conventions, depth)
  depth = conventions.reversed and 1 - depth or depth
  return conventions.depth == "zero_to_one" and depth or 2 * depth - 1
end

-- Runs a check on the plane TILTED in every convention, with the world mirrored for a left-handed eye.
local function in_every_convention(check)
  for _, conventions in ipairs(geometry.CONVENTIONS) do
    local view = F.scaling { 1, 1, conventions.left_handed and -1 or 1 }
    check(lens(conventions) * view, F.orthographic(merge(BOX, conventions)) * view, conventions)
  end
end

describe("projection", function()
  it("matches similar triangles in every convention, made or wrapped", function()
    local random = geometry.random(1)
    for _ = 1, 300 do
      local kind, options = random.lens()
      local view, seen = random.affine(5), random.point(6)
      seen.z = random.between(0.3, 40) * (options.left_handed and 1 or -1)
      local made, point = F[kind](options) * view, view:inverse():transform_point(seen)
      local x, y, depth = shares(kind, options, seen)
      for _, camera in ipairs { made, F.projection(made:matrix(), made:conventions()) } do
        local ndc = { 2 * x - 1, (2 * y - 1) * (options.flip_y and -1 or 1), ndc_depth(options, depth) }
        assert.is_close(ndc, camera:matrix():transform_point(point), 1e-9)
        assert.equal(camera:matrix() * F.vec4(point, 1), camera * F.vec4(point, 1))
        assert.is_close({ 64 * x, 48 * (1 - y), depth }, { camera:project(point, 64, 48) }, 1e-8)
        assert.is_close(point, camera:unproject(64 * x, 48 * (1 - y), depth, 64, 48), 1e-8)
        assert.equal(
          math.min(x, y, depth) >= 0 and math.max(x, y, depth) <= 1,
          camera:frustum():contains_point(point)
        )

        local origin, direction = camera:ray(64 * x, 48 * (1 - y), 64, 48)
        assert.is_close(0, select(3, camera:project(origin, 1, 1)), 1e-9)
        assert.is_close(point, origin + direction * origin:distance(point) * (depth > 0 and 1 or -1), 1e-8)
      end
      assert.equal(view:determinant() < 0, made:is_mirrored())
    end
  end)

  it("takes a field of view", function()
    local top = 2 * math.tan(0.5)
    assert.is_close(
      F.perspective { left = -1.5 * top, right = 1.5 * top, bottom = -top, top = top, near = 2, far = 9 },
      F.perspective { fov_y = 1, aspect = 1.5, near = 2, far = 9 },
      1e-14
    )
  end)

  it("allows an upside-down orthographic volume that starts behind the eye", function()
    local screen = F.orthographic { left = 0, right = 640, bottom = 480, top = 0, near = -1, far = 1 }
    assert.is_close({ 10, 20, 0.5 }, { screen:project({ 10, 20, 0 }, 640, 480) })
    assert.is_close({ { 10, 20, 1 }, { 0, 0, -1 } }, { screen:ray(10, 20, 640, 480) })
    assert.is_true(screen:frustum():contains_point { 10, 20, 0.5 })
  end)

  it("handles a reversed, infinite or vast far plane", function()
    for _, far in ipairs { math.huge, 1e31, 1e300 } do
      local camera = lens { far = far, reversed = true, depth = "zero_to_one" }
      assert.is_close({ 0, 0, -1, -1 }, camera:frustum():plane "near", 1e-15)
      assert.is_true(camera:frustum():contains_point { 0, 0, -1e30 })
      assert.is_close({ { 1, 0, -1 }, F.vec3(1, 0, -1):normalize() }, { camera:ray(2, 1, 2, 2) }, 1e-15)
    end
    assert.is_close(1, lens({ far = 1e30 }):frustum():plane("far"):distance { 0, 0, 0 } / 1e30, 1e-14)
    failed("infinity", lens({ far = math.huge }):unproject(1, 1, 1, 2, 2))
    local turned = lens({ far = math.huge }):matrix() * geometry.random(2).rigid(50)
    failed("infinity", F.projection(turned, { depth = "minus_one_to_one" }):frustum():plane "far")
  end)

  it("projects nothing at or behind the eye", function()
    assert.is_nil((lens():project({ 1, 1, 5 }, 8, 8)))
    assert.is_nil((lens():project({ 1, 1, 0 }, 8, 8)))
  end)

  it("finds its eye", function()
    local view = F.look_at({ 3, 4, 12 }, { 0, 0, 0 })
    assert.is_close({ 3, 4, 12, 1 }, (lens() * view):oblique(F.plane(0, 0, -1, 0)):eye(), 1e-13)
    assert.is_close({ 3 / 13, 4 / 13, 12 / 13, 0 }, (F.orthographic(BOX) * view):eye(), 1e-15)
  end)

  it("crops to a rectangle of pixels", function()
    local x, y, depth = lens():project({ 1, 2, -7 }, 640, 480)
    assert.is_close(
      { x - 300, y - 100, depth },
      { lens():crop(300, 100, 80, 90, 640, 480):project({ 1, 2, -7 }, 80, 90) },
      1e-12
    )
  end)

  it("stays mirrored at any scale, until it is mirrored again", function()
    local mirrored = lens() * F.scaling(-1e-150)
    assert.is_true(mirrored:is_mirrored())
    assert.is_false((mirrored * F.reflection(TILTED)):is_mirrored())
  end)

  it("names a bad option", function()
    refuses(
      "'fov_y' (radians between 0 and pi expected, got 60)",
      F.perspective,
      { fov_y = 60, aspect = 1, near = 1, far = 2 }
    )
    refuses("positive finite number expected, got 0", lens, { near = 0 })
    refuses("greater than near expected, got 1", lens, { far = 1 })
    refuses('got string "fov"', lens, { fov = 1 })
    refuses("got both", lens, { left = 1 })
    refuses("'far'", F.orthographic, merge(BOX, { far = math.huge }))
    refuses("'right'", F.orthographic, merge(BOX, { right = -10 }))
    refuses("'depth'", F.projection, F.mat4(), {})
    failed("singular", F.projection(F.scaling(0), { depth = "zero_to_one" }))
  end)
end)

describe("oblique projection", function()
  it("gives the known depths in every convention", function()
    in_every_convention(function(perspective, orthographic, conventions)
      local function check(camera, point, depth)
        assert.is_close(depth, select(3, camera:project(point, 8, 8)), 1e-14)
        assert.is_close(ndc_depth(conventions, depth), camera:matrix():transform_point(point).z, 1e-14)
      end
      for camera, depth in pairs {
        [perspective:oblique(TILTED)] = 5 / 17,
        [orthographic:oblique(TILTED)] = 2 / 41,
      } do
        check(camera, { 0, 0, -5 }, 0)
        check(camera, { 0, 0, -10 }, depth)
        assert.same({ false, 16 }, { F.clip_test(camera * { 0, 0, -4.9, 1 }, camera) })
      end
      check(perspective:oblique(TILTED), { 0, 100, -100 }, 1)
    end)
  end)

  it("keeps the picture and the rays, and just holds the original frustum", function()
    local random, made = geometry.random(3), 0
    for _ = 1, 300 do
      local camera = random.camera() * random.affine(5)
      local point = random.ahead(camera, random.between(0, 1), random.between(0, 1), 0.5, 2)
      local plane = F.plane(random.point(1), point)
      local oblique = camera:oblique(plane) or camera:oblique(-plane)
      if oblique then
        made = made + 1
        local x, y = camera:project(point, 9, 9)
        assert.is_close({ x, y, 0 }, { oblique:project(point, 9, 9) }, 1e-9)
        assert.is_close({ camera:ray(1, 2, 9, 9) }, { oblique:ray(1, 2, 9, 9) }, 0)
        local deepest = 0
        for corner = 0, 3 do
          local nx, ny = corner % 2 * 2 - 1, math.floor(corner / 2) * 2 - 1
          local far = random.ahead(camera, (1 + nx) / 2, (1 - ny) / 2, 1e12, 1e12)
          far = camera:frustum():plane "far" and camera:unproject(1 + nx, 1 - ny, 1, 2, 2) or far
          assert.is_close(select(3, oblique:project(far, 1, 1)), oblique:depth_span(nx, ny), 1e-7)
          deepest = math.max(deepest, oblique:depth_span(nx, ny))
        end
        assert.is_close(1, deepest, 1e-9)
      end
    end
    assert.is_true(made > 280)
    assert.equal(1, lens():depth_span(0.3, -1))
  end)

  it("fails for an eye on or beyond the plane, wherever both are moved", function()
    local random = geometry.random(4)
    for i = 1, 200 do
      local place = i == 1 and F.mat4() or random.rigid(10 ^ random.between(-3, 8))
      local camera, out = lens { near = 10 ^ random.between(-3, 0) } * place:inverse(), lens()
      failed("eye", camera:oblique(F.plane(0, 1, 0, 0):transform(place), out))
      failed("eye", camera:oblique(F.plane(0, 1, 0, 1):transform(place), out))
      failed("nothing", camera:oblique(F.plane(0, 0, -1, -101):transform(place), out))
      failed("nothing", camera:oblique(F.plane(0, 0, -1, -100):transform(place), out))
      failed("nothing", camera:oblique(F.plane(0, 0, 1, -1):transform(place), out))
      assert.equal(lens(), out)
      assert.is_not_nil(camera:oblique(F.plane(0, 1, 0, -0.01):transform(place)))
    end
    failed("eye", F.orthographic(BOX):oblique(F.plane(0, 1, 0, -1)))
  end)

  it("has no point at a depth that its ray never reaches", function()
    -- Down this ray, the depth tends to 0.35 / 1.36.
    local camera = lens():oblique(TILTED)
    assert.is_close({ 4, 7, 0.25 }, { camera:project(camera:unproject(4, 7, 0.25, 8, 8), 8, 8) }, 1e-12)
    failed("beyond", camera:unproject(4, 7, 0.26, 8, 8))
  end)

  it("replaces an earlier plane", function()
    assert.equal(lens():oblique(TILTED), lens():oblique(F.plane(1, 0, -1, -9)):oblique(TILTED))
  end)

  it("culls with the original far plane", function()
    in_every_convention(function(perspective)
      local camera = perspective:oblique(TILTED)
      assert.is_false(camera:frustum():contains_point { 0, 0, -1e6 })
      assert.is_close(TILTED, camera:frustum():plane "near", 1e-14)
      assert.is_close({ 0, 0, 1, 100 }, camera:frustum():plane "far", 1e-12)
      assert.is_true(
        F.projection(camera:matrix(), camera:conventions()):frustum():contains_point { 0, 0, -1e6 }
      )
    end)
  end)
end)
