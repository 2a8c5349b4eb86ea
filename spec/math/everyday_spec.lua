-- The calls that people bring from cpml, LÖVR and three.js.
local F = require "frustum"
local geometry = require "spec.support.geometry"

local refuses, PI = geometry.refuses, math.pi
local X, Y, Z = F.vec3(1, 0, 0), F.vec3(0, 1, 0), F.vec3(0, 0, 1)

local function assert_close(expected, actual, tolerance)
  assert(
    actual:is_close(expected, tolerance or 1e-12),
    ("expected %s, got %s"):format(tostring(expected), tostring(actual))
  )
end

local function reading(value, key)
  return function()
    return value[key]
  end
end

describe("a number", function()
  it("is clamped, blended, mapped and wrapped", function()
    assert.same({ 1, 2, 3 }, { F.clamp(0, 1, 3), F.clamp(2, 1, 3), F.clamp(9, 1, 3) })
    assert.same({ 0.1, 4, 0.7 }, { F.lerp(0.1, 0.7, 0), F.lerp(2, 3, 2), F.lerp(0.1, 0.7, 1) })
    refuses("bad argument 't' to 'lerp' (number expected, got nil)", F.lerp, 1, 2)
    assert.equal(75, F.remap(1, 0, 4, 100, 0))
    assert.same(
      { 0, 0.15625, 1, 1 },
      { F.smoothstep(0, 4, -1), F.smoothstep(0, 4, 1), F.smoothstep(0, 4, 9), F.smoothstep(2, 2, 2) }
    )
    assert.same({ -170, -180, 0 }, { F.wrap(190, -180, 180), F.wrap(180, -180, 180), F.wrap(-1e-20, 0, 1) })
    refuses("bad argument 'high' to 'wrap' (number greater than low expected, got 2)", F.wrap, 1, 2, 2)
  end)
end)

describe("a field", function()
  it("may be several components", function()
    local v = F.vec4(1, 2, 3, 4)
    assert.same({ F.vec3(1, 2, 3), F.vec2(4, 1), F.vec4(3, 3, 2, 1) }, { v.xyz, v.wx, v.zzyx })
    v.zx = v.xz
    assert.equal(F.vec4(3, 2, 1, 4), v)
    refuses("x, y or z expected", reading(X, "xw"))
  end)

  it("may be a plane's coefficient", function()
    local plane = F.plane(0, 3, 4, 10)
    assert.same({ 0, 0.6, 0.8, 2, 2 }, { plane.a, plane.b, plane.c, plane.d, plane[4] })
  end)

  it("that a value does not have is an error", function()
    local camera = geometry.square_lens()
    refuses("use get(row, column)", reading(F.mat4(), 13))
    refuses("field or method of a box expected, got 1", reading(F.box(), 1))
    for _, value in ipairs { X, F.quat(), F.mat4(), F.plane(0, 1, 0, 0), F.box(), camera, camera:frustum() } do
      refuses('expected, got string "len"', reading(value, "len"))
      refuses("everyday_spec.lua:", reading(value, "len"))
      assert.is_nil(value.__probe)
    end
  end)
end)

describe("a vector", function()
  it("is made from a longer one, or from a shorter one and a number", function()
    assert.equal(F.vec3(1, 2, 3), F.vec3(F.vec4(1, 2, 3, 4)))
    assert.equal(F.vec2(1, 2), F.vec2():set(F.vec3(1, 2, 3)))
    assert.equal(F.vec3(1, 2, 3), F.vec3({ 1, 2 }, 3))
    assert.equal(F.vec3(2, 2, 2), F.vec3(2))
    refuses("vec4, or vec3 and a number, expected", F.vec4, X)
  end)

  it("measures angles, even tiny ones", function()
    assert.near(PI / 4, X:angle { 5, 5, 0 }, 1e-15)
    assert.near(1e-12, X:angle { 1, 1e-12, 0 }, 1e-24)
    assert.near(PI, X:angle(-X), 1e-15)
    assert.near(-PI / 2, X:signed_angle({ 0, 7, 1 }, Y), 1e-15)
    assert.near(-PI / 2, F.vec2(0, 2):signed_angle { 3, 0 }, 1e-15)
    assert_close({ 3, 4 }, F.vec2_from_polar(F.vec2(3, 4):to_polar()))
  end)

  it("projects, reflects and turns", function()
    local v = F.vec3(1, -2, 3)
    assert.same(
      { F.vec3(0, -2, 0), F.vec3(1, 0, 3), F.vec3(1, 2, 3) },
      { v:project(Y * 5), v:project_on_plane(Y), v:reflect(Y * 2) }
    )
    assert.equal(v, v:reflect(F.vec3()))
    assert_close({ 0.6, -0.8 }, F.vec2(0.8, -0.6):refract({ 0, 2 }, 0.75))
    assert.equal(F.vec2(), F.vec2(0.8, -0.6):refract({ 0, 1 }, 1.5))
    assert_close({ 2, 1, 3 }, v:rotate(Z, PI / 2))
    assert_close({ 2, 1, 3 }, v:rotate(F.quat_from_axis_angle(PI / 2, Z)))
    assert_close(F.vec2(3, 5):perpendicular(), F.vec2(3, 5):rotate(PI / 2))
    assert.near(0, v:perpendicular():dot(v), 1e-15)
  end)

  it("rounds, clamps and steps", function()
    local v = F.vec3(-1.5, 0.4, 2.5)
    assert.same(
      { F.vec3(-2, 0, 2), F.vec3(-1, 1, 3), F.vec3(-2, 0, 3), F.vec3(1.5, 0.4, 2.5) },
      { v:floor(), v:ceil(), v:round(), v:abs() }
    )
    assert.equal(F.vec3(0, 0.4, 2), v:clamp(0, { 1, 1, 2 }))
    assert_close({ 0.6, 0.8 }, F.vec2(3, 4):clamp_length(1))
    assert.equal(v, v:clamp_length(9))
    assert.same(
      { F.vec3(3, 0, 0), v, F.vec3(1, 2, 0) },
      { X:move_towards(X * 9, 2), X:move_towards(v, 9), X:add_scaled(Y, 2) }
    )
    assert.same({ 25, 2 }, { F.vec2(3, 4):length_squared(), X:distance_squared(Y) })
  end)

  it("is close to another within a tolerance", function()
    assert.is_true(X:is_close { 1, 1e-7, 0 } and not X:is_close { 1, 1e-5, 0 } and X:is_close(Y, 1))
    assert.is_true(F.quat():is_close { 0, 0, 0, -1 } and not X:is_close(-X))
    assert.is_true(X:is_finite() and not (X / 0):is_finite() and not (X / 0):is_close(X / 0))
    assert.is_true(F.plane(0, 1, 0, 2):is_close { 0, 2, 0, 4 } and F.box(X, X):is_close(X, X + Y * 1e-9))
  end)
end)

describe("a quat", function()
  it("looks in a direction, as a camera would", function()
    local random = geometry.random(1)
    for case = 1, 20 do
      local direction, up = case == 1 and Y or random.point(3), case > 2 and random.point(1) or nil
      local turn = F.quat_from_direction(direction, up)
      assert_close(direction:normalize(), turn:direction())
      assert_close(F.look_at(F.vec3(), direction, up):inverse(), F.rotation(turn))
    end
  end)

  it("measures, multiplies and limits a turn", function()
    local function about_y(angle)
      return F.quat_from_axis_angle(Y, angle)
    end
    assert.near(0.5, about_y(1):angle(-about_y(1.5)), 1e-14)
    assert_close(about_y(-2.5), about_y(1):pow(-2.5))
    assert_close(about_y(1.2), about_y(1):rotate_towards(about_y(2), 0.2))
    assert_close(about_y(2), about_y(1):rotate_towards(about_y(2), 5))
  end)

  it(
    "is the nearest rotation to a matrix that was rounded or has drifted, but not to a sheared one",
    function()
      local random = geometry.random(2)
      for _ = 1, 20 do
        local turn = random.rotation()
        local numbers = F.rotation(turn):to_table "rows"
        for i, number in ipairs(numbers) do
          numbers[i] = math.floor(number * 1e4 + 0.5) / 1e4
        end
        assert_close(turn, F.quat_from_matrix(F.mat4(numbers, "rows")), 1e-4)
        -- A symmetric stretch is what the nearest rotation leaves over.
        assert_close(
          turn,
          F.quat_from_matrix(F.rotation(turn) * F.mat4():set(1, 2, 5e-4):set(2, 1, 5e-4)),
          1e-9
        )
        geometry.failed("shear", F.quat_from_matrix(F.rotation(turn) * F.mat4():set(1, 2, 0.01)))
      end
      local step = random.rotation()
      local product, factor = F.compose_all(F.vec3()), F.compose_all(F.vec3(), step)
      for _ = 1, 1000 do
        F.mul_all(product, factor, product)
      end
      assert_close(step:pow(1000), F.quat_from_matrix(F.mat4(product, "columns")), 1e-3)
    end
  )
end)

describe("a matrix", function()
  local turn = F.quat_from_axis_angle(Z, 1)

  it("is made from numbers, and from an angle and an axis in either order", function()
    assert.equal(F.scaling { 1, 2, 3 }, F.scaling(1, 2, 3))
    assert.equal(F.translation { 1, 2, 3 }, F.translation(1, 2, 3, F.mat4()))
    assert.equal(F.rotation(Z, 1), F.rotation(1, Z))
    assert.equal(F.rotation(Z, 1), F.rotation(1, 0, 0, 1))
    refuses("'z' (number expected, got nil)", F.scaling, 1, 2)
    refuses("vec3 or three numbers expected", F.translation, 1)
    refuses("'axis'", F.rotation, 1)
  end)

  it("translates, rotates and scales in its own space", function()
    local expected, m = F.compose({ 1, 2, 3 }, turn, { 4, 5, 6 }), F.mat4()
    assert_close(expected, m:translate(1, 2, 3):rotate(1, Z):scale(4, 5, 6))
    assert.equal(F.mat4(), m)
    assert.equal(m, m:translate(F.vec3(1, 2, 3), m):rotate(turn, m):scale({ 2, 2.5, 3 }, m):scale(2, m))
    assert_close(expected, m)
  end)

  it("gives and takes its position, columns and elements", function()
    local m = F.mat4():set_position(1, 2, 3):set_column(1, { 4, 5, 6 }):set(4, 2, 7)
    assert.same({ 4, 5, 6, 0, 0, 1, 0, 7, 0, 0, 1, 0, 1, 2, 3, 1 }, { m:unpack "columns" })
    assert.same(
      { F.vec3(1, 2, 3), F.vec4(0, 1, 0, 7), F.vec4(4, 0, 0, 1) },
      { m:position(), m:column(2), m:row(1) }
    )
    assert.is_true(not m:is_affine() and m:set_column(2, { 0, 1, 0, 0 }):is_affine())
    refuses("'column'", m.set, m, 1, 5, 0)
  end)
end)

describe("an array", function()
  it("reads back what it wrote", function()
    local array, matrix = F.array("f64", 20), F.compose({ 1, 2, 3 }, F.quat_from_euler(1, 2, 3), 2)
    for _, layout in ipairs { "rows", "columns" } do
      assert.equal(matrix, array:write(5, matrix, layout):read(5, F.mat4(), layout))
    end
    assert.equal(F.vec3(1, 2, 3), array:read(17, F.vec3()))
    assert.equal(F.box(X, X + Y), array:write(1, F.box(X, X + Y)):read(1, F.box()))
    refuses("integer from 1 to 18", array.read, array, 19, F.vec3())
    refuses("'layout'", array.read, array, 1, F.mat4())
  end)

  it("can be looped over", function()
    local seen = {}
    for i, value in F.array("u32", { 7, 0, 9 }):ipairs() do
      seen[i] = value
    end
    assert.same({ 7, 0, 9 }, seen)
  end)
end)

describe("a segment", function()
  it("hits only what lies between its ends", function()
    local from, to, triangle = F.vec3(0, 0, 4), F.vec3(0, 0, -4), { { -1, -1, 0 }, { 1, -1, 0 }, { 0, 1, 0 } }
    assert.same({ 0.25, 0.75 }, { F.segment_sphere(from, to, F.vec3(), 2) })
    assert.same({ 0.375, 1 }, { F.segment_box(from, to, { -1, -1, -9 }, { 1, 1, 1 }) })
    assert.equal(0.5, F.segment_plane(from, to, { 0, 0, 1, 0 }))
    assert.same(
      { 0.5, 0.25, 0.25, 0.5 },
      { F.segment_triangle(from, to, triangle[1], triangle[2], triangle[3]) }
    )
    assert.is_nil(F.segment_sphere(from, Z * 3, F.vec3(), 2) or F.segment_box(from, Z * 2, -X - Y, X + Y + Z))
    assert.is_nil(
      F.segment_plane(from, Z, { 0, 0, 1, 0 })
        or F.segment_triangle(from, Z, triangle[1], triangle[2], triangle[3])
    )
    assert.same({ 0, 0 }, { F.segment_sphere(Z, Z, F.vec3(), 2) })
    assert.is_nil(F.segment_sphere(to, to, F.vec3(), 2))
  end)
end)

-- A point is the nearest of a convex shape if no corner lies on the far side of it.
local function assert_nearest(found, point, ...)
  for _, corner in ipairs { ... } do
    assert((point - found):dot(corner - found) <= 1e-9)
  end
end

describe("the nearest point", function()
  it("of a segment or a triangle has no corner beyond it", function()
    local random = geometry.random(3)
    for case = 1, 200 do
      local a, p = random.point(2), random.point(3)
      local b = case % 10 == 0 and a or random.point(2)
      local c = case % 7 == 0 and a:lerp(b, 2) or random.point(2)
      local found, t = F.closest_point_on_segment(p, a, b)
      assert(t >= 0 and t <= 1 and found:is_close(a:lerp(b, t)))
      assert_nearest(found, p, a, b)
      assert.near(0, (p - F.closest_point_on_line(p, a, b)):dot(b - a), 1e-12)
      found = F.closest_point_on_triangle(p, a, b, c)
      assert_nearest(found, p, a, b, c)
      local areas = (a - found):cross(b - found):length()
        + (b - found):cross(c - found):length()
        + (c - found):cross(a - found):length()
      assert.near((b - a):cross(c - a):length(), areas, 1e-9)
    end
  end)

  it("of two segments or lines is nearest to the other's", function()
    local random = geometry.random(4)
    for case = 1, 200 do
      local a, b, c = random.point(2), random.point(2), random.point(2)
      local d = case % 5 == 0 and c:add_scaled(b - a, case % 3 - 1) or random.point(2)
      local p, q, s, t = F.closest_points_on_segments(a, b, c, d)
      assert(
        s >= 0 and s <= 1 and t >= 0 and t <= 1 and p:is_close(a:lerp(b, s)) and q:is_close(c:lerp(d, t))
      )
      assert_nearest(p, q, a, b)
      assert_nearest(q, p, c, d)
      p, q = F.closest_points_on_lines(a, b, c, d)
      assert.near(0, math.abs((p - q):dot(b - a)) + math.abs((p - q):dot(d - c)), 1e-9)
    end
  end)
end)

describe("a turned box", function()
  it("overlaps another only if it truly does", function()
    local cube = F.box({ -1, -1, -1 }, { 1, 1, 1 })
    local beside = F.translation(1.8, 1.8, 0):rotate(Z, PI / 4)
    assert.is_true(cube:overlaps(cube:transform(beside)) and not cube:overlaps(cube, beside))
    assert.is_true(cube:overlaps(cube, F.translation(1.7, 1.7, 0):rotate(Z, PI / 4)))
  end)
end)
