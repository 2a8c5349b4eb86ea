require "frustum.busted"
local F = require "frustum"
local geometry = require "spec.support.geometry"

local refuses = geometry.refuses

describe("vectors", function()
  it("have components by name and by position", function()
    local v = F.vec4(1, 2, 3, 4)
    assert.same({ 1, 2, 3, 4 }, { v.x, v.y, v.z, v.w })
    assert.same({ 1, 2, 3, 4, 4 }, { v[1], v[2], v[3], v[4], #v })
    assert.is_nil(F.vec2(1, 2).z)
    v.y, v[4] = 7, 8
    assert.same({ 1, 7, 3, 8 }, { v:unpack() })
    assert.equal(F.vec4(5, 6, 7, 1), v:set({ 5, 6, 7 }, 1))
    assert.equal(F.vec3(0, 0, 0), F.vec3())
  end)

  it("do arithmetic with vectors, tables and factors", function()
    local v = F.vec3(1, 2, 3)
    assert.equal(F.vec3(2, 4, 7), v + { 1, 2, 4 })
    assert.equal(F.vec3(0, -1, -2), { x = 1, y = 1, z = 1 } - v)
    assert.equal(F.vec3(2, 8, 18), 2 * v * v)
    assert.equal(F.vec3(0.5, 1, 1.5), v / 2)
    assert.equal(F.vec3(6, 3, 2), 6 / v)
    assert.equal(F.vec3(-1, -2, -3), -v)
    assert.equal(F.vec3(1, 2, 3), v)
    assert.equal(5, (F.vec2(6, 8) / F.vec2(2, 2)):length())
  end)

  it("have products, lengths and blends", function()
    local v = F.vec3(2, 3, 6)
    assert.same({ 7, 26, 6 }, { v:length(), v:dot { 1, 2, 3 }, v:distance { 2, 3, 0 } })
    assert.equal(F.vec3(0, 0, 1), F.vec3(1, 0, 0):cross { 0, 1, 0 })
    assert.equal(-2, F.vec2(1, 2):cross { 3, 4 })
    assert.equal(F.vec3(3, 3, 4.5), v:lerp({ 6, 3, 0 }, 0.25))
    assert.equal(F.vec3(2, 3, 4), v:min { 4, 4, 4 })
    assert.equal(F.vec3(4, 4, 6), v:max { 4, 4, 4 })
  end)

  it("normalize at any scale", function()
    for _, scale in ipairs { 1e-200, 1, 1e200 } do
      assert.is_close({ 0.6, 0.8, 0 }, (F.vec3(3, 4, 0) * scale):normalize(), 1e-15)
    end
    assert.equal(F.vec3(), F.vec3():normalize())
  end)

  it("write to an out that is also an input", function()
    local a = F.vec3(1, 2, 3)
    assert.is_true(rawequal(a, a:cross({ 4, 5, 6 }, a)))
    assert.equal(F.vec3(-3, 6, -3), a)
  end)

  it("print and compare", function()
    assert.equal("vec3(1, -0.5, inf)", tostring(F.vec3(1, -0.5, math.huge)))
    assert.is_false(F.vec3(1, 2, 0) == F.vec2(1, 2))
    assert.is_false(F.vec4(0, 0, 0, 1) == F.quat())
  end)

  it("let a table with its own operator answer", function()
    local symbol = setmetatable({}, {
      __mul = function(a)
        return a
      end,
    })
    assert.equal(F.vec2(1, 2), F.vec2(1, 2) * symbol)
    assert.equal(F.mat4(), F.mat4() * symbol)
  end)

  it("name what is wrong", function()
    local v = F.vec3()
    refuses("'z' (number expected, got nil)", F.vec3, 1, 2)
    refuses("vec3 expected, got vec4", v.dot, v, F.vec4())
    refuses("vec3 expected, got a table of 2 numbers", v.dot, v, { 1, 2 })
    refuses("vec3 expected, got a table of 5 numbers", v.dot, v, { 1, 2, 3, 4, 5 })
    refuses("'out' (vec3 expected, got vec2)", v.add, v, v, F.vec2())
    refuses("x, y or z expected", function()
      v.w = 1
    end)
    refuses("'self'", v.length, io.stdout)
  end)
end)

describe("quaternions", function()
  local ORDERS = { "xyz", "xzy", "yxz", "yzx", "zxy", "zyx" }
  local AXES = { x = { 1, 0, 0 }, y = { 0, 1, 0 }, z = { 0, 0, 1 } }

  local function same_turn(a, b)
    assert.is_close(F.rotation(a), F.rotation(b), 1e-12)
  end

  it("turn as Rodrigues' formula says, and multiply as their matrices do", function()
    local random = geometry.random(1)
    for _ = 1, 100 do
      local axis, angle, v = random.point(1):normalize(), random.between(-7, 7), random.point(5)
      local q, other = F.quat_from_axis_angle(axis * 3, angle), random.rotation()
      local expected = v * math.cos(angle)
        + axis:cross(v) * math.sin(angle)
        + axis * axis:dot(v) * (1 - math.cos(angle))
      assert.is_close(expected, q * v, 1e-12)
      assert.is_close(expected, (q * 5) * v, 1e-12)
      assert.is_close(expected, F.rotation(axis, angle):transform_point(v), 1e-12)
      assert.is_close(F.rotation(q) * F.rotation(other), F.rotation(q * other), 1e-12)
      assert.is_close(F.quat(), (q * 2) * (q * 2):inverse(), 1e-12)
      assert.is_close(q:inverse(), q:conjugate(), 1e-12)
      same_turn(q, F.quat_from_axis_angle(q:to_axis_angle()))
      same_turn(q, F.quat_from_matrix(F.compose(v, q, { 2, 3, 4 })))
    end
  end)

  it("go to and from Euler angles in every order, in gimbal lock too", function()
    local random = geometry.random(2)
    for _, order in ipairs(ORDERS) do
      for _, middle in ipairs { 0.3, -1.2, math.pi / 2, -math.pi / 2, math.pi / 2 - 1e-9 } do
        local angles, product = random.point(3), F.mat4()
        angles[order:sub(2, 2)] = middle
        for axis in order:gmatch "." do
          product = product * F.rotation(AXES[axis], angles[axis])
        end
        local q = F.quat_from_euler(angles.x, angles.y, angles.z, order)
        local x, y, z = q:to_euler(order)
        assert.is_close(product, F.rotation(q), 1e-12)
        same_turn(q, F.quat_from_euler(x, y, z, order))
        assert.is_true(math.abs(middle) > 1.5 or angles:distance { x, y, z } < 1e-12)
      end
    end
    assert.equal(F.quat_from_euler(1, 2, 3, "yxz"), F.quat_from_euler(1, 2, 3))
  end)

  it("turn one direction into another, even its opposite", function()
    local random = geometry.random(3)
    for _ = 1, 50 do
      local from = random.point(1)
      for _, to in ipairs { random.point(1), from * 2, from * -3, -from + random.point(1e-9) } do
        assert.is_close(to:normalize(), F.quat_between(from, to) * from:normalize(), 1e-12)
      end
    end
    same_turn(F.quat_from_axis_angle(AXES.z, math.pi / 2), F.quat_between(AXES.x, AXES.y))
  end)

  it("slerp the short way at constant speed", function()
    local function turn(angle)
      return F.quat_from_axis_angle({ 1, 2, 3 }, angle)
    end
    same_turn(turn(1), turn(0.5):slerp(turn(2.5), 0.25))
    same_turn(turn(1), turn(0.5):slerp(-turn(2.5), 0.25))
    same_turn(turn(-0.5), turn(0):slerp(turn(2 * math.pi - 1), 0.5))
    same_turn(turn(1), turn(1):slerp(-turn(1), 0.5))
    same_turn(turn(1 + 1e-9), turn(1):slerp(-turn(1 + 2e-9), 0.5))
  end)

  it("refuse what is no rotation", function()
    refuses("'axis' (non-zero vec3 expected, got vec3(0, 0, 0))", F.quat_from_axis_angle, { 0, 0, 0 }, 1)
    refuses("non-zero quat expected", F.rotation, F.quat(0, 0, 0, 0))
    geometry.failed("no inverse", F.quat(0, 0, 0, 0):inverse())
  end)
end)
