-- Every bulk transform, against the single calls in doubles.
local F = require "frustum"
local geometry = require "spec.support.geometry"

local refuses = geometry.refuses
local COUNTS = { 0, 1, 3, 16, 37 }

local function list(count, make)
  local items = {}
  for i = 1, count do
    items[i] = make(i)
  end
  return items
end

local function pack(items, size)
  local array = F.array("f32", #items * size)
  for i, item in ipairs(items) do
    array:write(size * (i - 1) + 1, item, "columns")
  end
  return array
end

local function assert_items(expected, size, array)
  local wanted = pack(expected, size)
  assert.equal("f32", array:type())
  assert.equal(#wanted, #array)
  for i = 1, #wanted do
    local difference = math.abs(wanted[i] - array[i])
    assert(difference <= 3e-5 * (1 + math.abs(wanted[i])), ("element %d is off by %g"):format(i, difference))
  end
end

local function tile(array, times)
  return F.array(array:type(), array:bytes():rep(times))
end

describe("compose_all", function()
  it("agrees with compose, also for rotations that are not of unit length", function()
    local random = geometry.random(1)
    for _, count in ipairs(COUNTS) do
      local t = list(count, function()
        return random.point(50)
      end)
      local r = list(count, function()
        return random.rotation() * random.between(0.1, 3)
      end)
      local s = list(count, function()
        return random.point(3)
      end)
      local expected = list(count, function(i)
        return F.compose(t[i], r[i], s[i])
      end)
      assert_items(expected, 16, F.compose_all(pack(t, 3), pack(r, 4), pack(s, 3)))
      assert_items(
        expected,
        16,
        F.compose_all(pack(t, 3):to_table(), pack(r, 4):bytes(), F.array("f64", pack(s, 3)))
      )
    end
  end)

  it("lets one item, in any form, stand for all", function()
    local turn, places = F.quat_from_euler(1, 2, 3), { 1, 2, 3, 4, 5, 6 }
    local expected = { F.compose({ 1, 2, 3 }, turn, 2), F.compose({ 4, 5, 6 }, turn, 2) }
    assert_items(expected, 16, F.compose_all(places, turn, 2))
    assert_items(expected, 16, F.compose_all(places, { turn:unpack() }, F.vec3(2, 2, 2)))
    assert_items(expected, 16, F.compose_all(places, pack({ turn }, 4), { x = 2, y = 2, z = 2 }))
    assert_items({ F.translation { 1, 2, 3 } }, 16, F.compose_all { 1, 2, 3 })
    assert_items({ F.mat4(), F.mat4() }, 16, F.compose_all(F.vec3(), F.array("f32", 8)))
  end)

  it("may write over an input, and leaves `out` alone when it refuses", function()
    local out = F.array("f32", 32):update { 1, 2, 3, 4, 5, 6 }
    refuses(
      "1 item or 2 expected, as in 'translations', got 3",
      F.compose_all,
      out,
      F.array("f32", 12),
      1,
      out
    )
    refuses("'rotations'", F.compose_all, out, F.vec3(), 1, out)
    refuses("a multiple of 3", F.compose_all, { 1, 2 })
    refuses("room for 48", F.compose_all, F.array("f32", 9), nil, nil, out)
    assert.same({ 1, 2, 3, 4, 5, 6 }, out:to_table())
    assert.equal(out, F.compose_all(out, nil, nil, out))
    assert_items({ F.translation { 1, 2, 3 }, F.translation { 4, 5, 6 } }, 16, out)
  end)
end)

describe("mul_all", function()
  it("agrees with mul, with one matrix on either side, and in place", function()
    local random = geometry.random(2)
    local camera, model = random.camera(), random.affine(3)
    for _, count in ipairs(COUNTS) do
      local a = list(count, function()
        return random.camera():matrix()
      end)
      local b = list(count, function()
        return random.affine(3)
      end)
      local products = list(count, function(i)
        return a[i] * b[i]
      end)
      local left, right = pack(a, 16), pack(b, 16)
      assert_items(
        list(count, function(i)
          return camera * b[i]
        end),
        16,
        F.mul_all(camera, right)
      )
      assert_items(
        list(count, function(i)
          return a[i] * model
        end),
        16,
        F.mul_all(left, model)
      )
      assert_items(products, 16, F.mul_all(left, right, left))
      assert_items(products, 16, F.mul_all(pack(a, 16), right, right))
    end
    local one = F.array("f32", 32):update(model:to_table "columns")
    assert_items({ model * model, model }, 16, F.mul_all(one, pack({ model, F.mat4() }, 16), one))
  end)
end)

describe("flatten", function()
  it("multiplies each matrix by its ancestors'", function()
    local random = geometry.random(3)
    for _, count in ipairs(COUNTS) do
      local locals, worlds = list(count, function()
        return random.rigid(2)
      end), {}
      local parents = list(count, function(i)
        return random.integer(i) - 1
      end)
      for i = 1, count do
        worlds[i] = (worlds[parents[i]] or F.mat4()) * locals[i]
      end
      local packed = pack(locals, 16)
      assert_items(worlds, 16, F.flatten(packed, parents))
      assert_items(worlds, 16, F.flatten(packed, F.array("f32", parents)))
      assert_items(worlds, 16, F.flatten(packed, F.array("u32", parents), packed))
    end
  end)

  it("refuses a parent that is not earlier", function()
    local locals, parents = F.array("f32", 16 * 40), F.array("u32", 40)
    for _, bad in ipairs { 20, 21, 2 ^ 31, 2 ^ 32 - 1 } do
      parents[20] = bad
      refuses("0 or an earlier index expected at element 20", F.flatten, locals, parents)
    end
    refuses("element 1", F.flatten, F.mat4(), { 1 })
    refuses("'parents'", F.flatten, F.mat4(), { -1 })
  end)
end)

describe("add_scaled", function()
  it("adds as many numbers, or one item to each", function()
    local values = F.array(
      "f32",
      list(60, function(i)
        return i
      end)
    )
    assert.same(
      list(60, function(i)
        return 1.5 * i
      end),
      values:add_scaled(values, 0.5):to_table()
    )
    assert.same(
      list(60, function(i)
        return i + 2 * (i % 3)
      end),
      values:add_scaled(F.vec3(1, 2, 0), 2):to_table()
    )
    assert.equal(60, values[60])
    assert.equal(values, values:add_scaled(1, -1, values))
    assert.equal(59, values[60])
    refuses("60 numbers expected", values.add_scaled, values, F.array("f32", 7), 1)
    refuses("60 numbers expected", values.add_scaled, values, {}, 1)
  end)
end)

describe("skin", function()
  it("moves points, normals and tangents by the blended matrix", function()
    local random = geometry.random(4)
    local bones = list(7, function()
      return random.affine(2)
    end)
    for case, count in ipairs { 0, 1, 5, 16, 37 } do
      local group, joints, weights = case % 2 == 0 and 4 or 8, {}, {}
      local blends = list(count, function(i)
        local sum = F.array("f32", 16)
        for k = group * (i - 1) + 1, group * i do
          joints[k], weights[k] = random.integer(7), k % group == 1 and 0.9 or random.between(0, 0.02)
          sum:add_scaled(bones[joints[k]], weights[k], sum)
        end
        return F.mat4(sum:write(16, 1), "columns")
      end)
      local v = list(count, function()
        return random.point(2)
      end)
      local function check(skin, size, expected)
        local vectors = pack(
          list(count, function(i)
            return size == 4 and F.vec4(v[i], -1) or v[i]
          end),
          size
        )
        assert_items(list(count, expected), size, skin(vectors, joints, weights, pack(bones, 16), vectors))
      end
      check(F.skin, 3, function(i)
        return blends[i]:transform_point(v[i])
      end)
      check(F.skin_normals, 3, function(i)
        return blends[i]:transform_normal(v[i])
      end)
      check(F.skin_tangents, 4, function(i)
        return F.vec4(blends[i]:transform_direction(v[i]):normalize(), -1)
      end)
    end
  end)

  it("keeps a zero normal, and normals under a tiny scale", function()
    local normals = F.skin_normals({ 0, 0, 0, 0, 1, 0 }, { 1, 1, 1, 1 }, { 1, 0, 0, 0 }, F.scaling(1e-12))
    assert_items({ F.vec3(), F.vec3(0, 1, 0) }, 3, normals)
  end)

  it("refuses a joint that has no matrix", function()
    for _, joint in ipairs { 0, 2 } do
      refuses(
        "integer from 1 to 1 expected at element 2",
        F.skin,
        { 0, 0, 0 },
        { 1, joint, 1, 1 },
        { 1, 0, 0, 0 },
        F.mat4()
      )
    end
  end)
end)

describe("a large batch", function()
  it("gives on any number of threads what its parts give", function()
    local random, threads = geometry.random(5), F.threads()
    local points = pack(
      list(7, function()
        return random.point(9)
      end),
      3
    )
    local matrices = pack(
      list(7, function()
        return random.affine(2)
      end),
      16
    )
    local joints, weights =
      F.array(
        "u32",
        list(28, function()
          return random.integer(7)
        end)
      ), F.array("f32", 28):add_scaled(0.25)
    local parents, shape = F.array("u32", 7 * 3000), { 0, 1, 2, 1, 4, 4, 6 }
    for i = 0, #parents - 1 do
      parents[i + 1] = i % 7 == 0 and 0 or i - i % 7 + shape[i % 7 + 1]
    end
    finally(function()
      F.threads(threads)
    end)
    F.threads(3)
    local function check(times, small, large)
      assert(small:bytes():rep(times) == large:bytes())
    end
    check(
      3000,
      F.compose_all(points, nil, points),
      F.compose_all(tile(points, 3000), nil, tile(points, 3000))
    )
    check(3000, F.mul_all(matrices, matrices), F.mul_all(tile(matrices, 3000), tile(matrices, 3000)))
    check(3000, F.flatten(matrices, shape), F.flatten(tile(matrices, 3000), parents))
    check(10001, F.scaling(3):transform_points(points), F.scaling(3):transform_points(tile(points, 10001)))
    check(20001, points:add_scaled({ 1, 2, 3 }, 0.1), tile(points, 20001):add_scaled({ 1, 2, 3 }, 0.1))
    check(
      2000,
      F.skin(points, joints, weights, matrices),
      F.skin(tile(points, 2000), tile(joints, 2000), tile(weights, 2000), matrices)
    )
  end)
end)
