require "frustum.busted"
local F = require "frustum"
local geometry = require "spec.support.geometry"

local refuses, failed = geometry.refuses, geometry.failed
local COUNTING = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16 }
local SHEAR = F.mat4({ 1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 }, "rows")

local function random_matrix(random)
  local values = {}
  for i = 1, 16 do
    values[i] = random.between(-2, 2)
  end
  return F.mat4(values, "rows")
end

describe("mat4", function()
  it("comes and goes in a named layout", function()
    local m = F.mat4(COUNTING, "rows")
    assert.same({ 2, 5 }, { m:get(1, 2), m:get(2, 1) })
    assert.equal(m:transpose(), F.mat4(COUNTING, "columns"))
    assert.same(COUNTING, m:transpose():to_table "columns")
    assert.equal(F.array("f32", COUNTING):bytes(), m:bytes "rows")
    assert.equal(m, F.mat4(m:bytes "columns", "columns"))
    local out = F.mat4()
    assert.is_true(rawequal(out, F.mat4(m, out)))
    assert.same({ m, m }, { out, F.mat4():set(m) })
    refuses([['layout' ("rows" or "columns" expected, got nil)]], F.mat4, COUNTING)
    refuses("16 numbers expected, got 3", F.mat4, { 1, 2, 3 }, "rows")
    refuses("'row'", m.get, m, 0, 1)
  end)

  it("multiplies by the definition, also into an operand", function()
    local random = geometry.random(1)
    local a, b, expected = random_matrix(random), random_matrix(random), {}
    for i = 0, 15 do
      expected[i + 1] = 0
      for k = 1, 4 do
        expected[i + 1] = expected[i + 1] + a:get(math.floor(i / 4) + 1, k) * b:get(k, i % 4 + 1)
      end
    end
    assert.is_close(expected, a * b, 1e-14)
    local left, right = a:copy(), b:copy()
    assert.equal(a * b, left:mul(b, left))
    assert.equal(a * b, a:mul(right, right))
    assert.equal(F.vec4(30, 70, 110, 150), F.mat4(COUNTING, "rows") * { 1, 2, 3, 4 })
    refuses("use transform_point", a.mul, a, F.vec3())
  end)

  it("inverts, and has a determinant that multiplies", function()
    local random = geometry.random(2)
    for _ = 1, 200 do
      local a, b = random_matrix(random), random.affine(1e6)
      assert.is_close(F.mat4(), a * a:inverse(), 1e-9)
      assert.is_close(
        a:determinant() * b:determinant(),
        (a * F.translation(-b:transform_point { 0, 0, 0 }) * b):determinant(),
        1e-6
      )
      assert.equal(F.vec4(0, 0, 0, 1), b:inverse():transpose() * { 0, 0, 0, 1 })
      assert.equal(a:inverse(), a:inverse(a))
    end
    assert.equal(-24, F.scaling({ 2, 3, -4 }):determinant())
  end)

  it("tells singular from small", function()
    for _, scale in ipairs { 1e-200, 1e-30, 1e-6, 1, 1e6, 1e200 } do
      local m = F.compose({ scale, 0, 0 }, F.quat_from_euler(1, 2, 3), scale)
      assert.is_close(F.mat4(), m:inverse() * m, 1e-12)
      local flat = F.mat4({ 0.1, 0.2, 0.3, 0, 0.4, 0.5, 0.6, 0, 0.7, 0.8, 0.9, 0, 0, 0, 0, 1 }, "rows")
      local out = F.mat4()
      failed("singular", (flat * F.scaling(scale)):inverse(out))
      assert.equal(F.mat4(), out)
    end
    failed("singular", F.scaling(0 / 0):inverse())
    local far_camera = geometry.square_lens():matrix() * F.look_at({ 1e8, 2e8, 3e8 }, { 0, 0, 0 })
    assert.is_not_nil(far_camera:inverse())
  end)

  it("transforms points, directions and normals", function()
    local m = F.compose({ 1, 2, 3 }, nil, { 2, 1, -1 })
    assert.equal(F.vec3(3, 3, 2), m:transform_point { 1, 1, 1 })
    assert.equal(F.vec3(2, 1, -1), m:transform_direction { 1, 1, 1 })
    assert.is_close(F.vec3(1, 2, -2) / 3, m:transform_normal { 1, 1, 1 }, 1e-15)
    assert.is_close(F.scaling { 0.5, 1, -1 }, m:normal_matrix(), 1e-15)
    assert.equal(F.vec3(0, 1, 0), F.scaling({ 1, 0, 1 }):transform_normal { 0, 1, 0 })
    assert.is_close({ 0.5, 0.25, 1 }, geometry.square_lens():matrix():transform_point { 50, 25, -100 })
  end)

  it("transforms many points as it does one", function()
    local random, points = geometry.random(3), F.array("f64", 900)
    for i = 1, #points, 3 do
      points:write(i, random.point(9))
    end
    for _, m in ipairs { random.affine(5), random_matrix(random) } do
      local moved, rounded = m:transform_points(points), F.array("f32", points)
      for i = 1, #points, 3 do
        assert.equal(
          m:transform_point { points[i], points[i + 1], points[i + 2] },
          F.vec3(moved[i], moved[i + 1], moved[i + 2])
        )
      end
      assert.equal(
        m:transform_points(rounded:to_table()):bytes(),
        m:transform_points(rounded, rounded):bytes()
      )
    end
    refuses("a multiple of 3 numbers expected, got 4", SHEAR.transform_points, SHEAR, { 1, 2, 3, 4 })
  end)

  it("transforms bounds tightly, under shear too", function()
    local center, radius = (F.translation { 1, 2, 3 } * SHEAR):transform_sphere({ 0, 0, 0 }, 1)
    assert.is_close({ { 1, 2, 3 }, (1 + math.sqrt(5)) / 2 }, { center, radius }, 1e-14)
    local random = geometry.random(4)
    for _ = 1, 50 do
      local m = random.rigid(5) * F.scaling { 2, -3, 0.5 } * random.rigid(5)
      assert.is_close(6, select(2, m:transform_sphere({ 1, 1, 1 }, 2)), 1e-12)
      for _, scale in ipairs { { 1e-200, 1e-200, 0 }, { 1, 1, 1 - 1e-9 }, { 1e200, 1, 1e199 } } do
        local stretched = random.rigid(0) * F.scaling(scale) * random.rigid(0)
        assert.is_close(1, select(2, stretched:transform_sphere({ 0, 0, 0 }, 1)) / scale[1], 1e-14)
      end
      local low, high = F.vec3(1, 1, 1) * math.huge, F.vec3(1, 1, 1) * -math.huge
      for i = 0, 7 do
        local corner = m:transform_point { i % 2, 2 * (math.floor(i / 2) % 2), 3 * math.floor(i / 4) }
        low, high = low:min(corner), high:max(corner)
      end
      assert.is_close({ low, high }, { m:transform_box({ 0, 0, 0 }, { 1, 2, 3 }) }, 1e-12)
    end
  end)

  it("decomposes mirrors and flattened matrices into what composes back", function()
    local random = geometry.random(5)
    for _, scale in ipairs {
      { 2, 3, -4 },
      { -1, -1, -1 },
      { 0, 1, 1 },
      { 2, 0, -1 },
      { 0, 0, 3 },
      { 0, 2, 0 },
      { 0, 0, 0 },
    } do
      for _, turn in ipairs {
        F.quat(),
        F.quat_from_axis_angle({ 0, 0, 1 }, math.pi / 2),
        F.quat(1, 0, 0, 0),
        random.rotation(),
      } do
        local m = F.compose(random.point(5), turn, scale)
        local t, q, s = m:decompose()
        assert.is_close(1, q:length(), 1e-14)
        assert.is_close(m, F.compose(t, q, s), 1e-13)
      end
    end
    failed("shear", SHEAR:decompose())
  end)

  it("looks at a target, even along up", function()
    for _, eye in ipairs {
      F.vec3(0, 5, 0),
      F.vec3(0, -5, 0),
      F.vec3(1e-14, 5, 0),
      F.vec3(3, 0, 4),
      F.vec3(5, 0, 0),
    } do
      for _, up in ipairs { { 0, 1, 0 }, { 2, 0, 0 } } do
        for name, ahead in pairs { look_at = -5, look_at_lh = 5 } do
          local view = F[name](eye, { 0, 0, 0 }, up)
          local turn = view * F.translation(eye)
          assert.is_close({ 0, 0, ahead }, view:transform_point { 0, 0, 0 }, 1e-13)
          assert.is_close(F.mat4(), turn * turn:transpose(), 1e-14)
          assert.is_close(1, view:determinant(), 1e-14)
        end
      end
    end
    assert.is_close(F.mat4(), F.look_at({ 0, 0, 0 }, { 0, 0, -1 }))
    assert.is_close(F.mat4(), F.look_at_lh({ 0, 0, 0 }, { 0, 0, 1 }))
    failed("eye is at the target", F.look_at({ 1, 1, 1 }, { 1, 1, 1 }))
  end)

  it("reflects, and maps NDC to pixels", function()
    assert.is_close({ 1, -1, 3 }, F.reflection(F.plane(0, 2, 0, -4)):transform_point { 1, 5, 3 })
    assert.equal(F.vec3(0, 0, 0.3), F.viewport(640, 480):transform_point { -1, 1, 0.3 })
    assert.equal(F.vec3(640, 480, 0.3), F.viewport(640, 480):transform_point { 1, -1, 0.3 })
  end)
end)

describe("planes", function()
  it("are normalized however they are made", function()
    local expected = { 0, 0.6, 0.8, -2 }
    assert.is_close(expected, F.plane(0, 3, 4, -10))
    assert.is_close(expected, F.plane({ 0, 6, 8 }, { 9, 2, 1 }))
    assert.is_close(expected, F.plane_from_points({ 0, 2, 1 }, { 1, 2, 1 }, { 0, 6, -2 }))
    assert.is_close({ 0, -0.6, -0.8, 2 }, -F.plane(expected))
    assert.is_close(3, F.plane(expected):distance { 7, 3, 4 })
    assert.is_close({ 7, 1.2, 1.6 }, F.plane(expected):closest_point { 7, 3, 4 })
    refuses("non-zero", F.plane, 0, 0, 0, 1)
    failed("one line", F.plane_from_points({ 0, 0, 0 }, { 0.1, 0.2, 0.3 }, { 0.3, 0.6, 0.9 }))
  end)

  it("keep their points and their side under any affine matrix", function()
    assert.is_close(F.plane(1, 2, 0, -2), F.plane(1, 1, 0, -1):transform(F.scaling { 2, 1, 1 }), 1e-15)
    local random = geometry.random(6)
    for _ = 1, 50 do
      local normal, point, m = random.point(1), random.point(5), random.affine(5)
      local moved = F.plane(normal, point):transform(m)
      assert.is_close(0, moved:distance(m:transform_point(point + normal:cross(random.point(5)))), 1e-12)
      assert.is_true(moved:distance(m:transform_point(point + normal)) > 0)
    end
    failed("singular", F.plane(1, 0, 0, 0):transform(F.scaling(0)))
  end)
end)
