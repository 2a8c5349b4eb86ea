require "frustum.busted"
local F = require "frustum"
local garbage_of = require "spec.support.garbage_of"
local geometry = require "spec.support.geometry"
local process = require "spec.support.process"

local lens, refuses, sorted = geometry.square_lens, geometry.refuses, geometry.sorted
local HUGE, NAN = math.huge, 0 / 0
local SHAPES = { "spheres", "boxes" }

local function scatter(random, shape, count, center)
  local data = {}
  for _ = 1, count do
    local point, size = random.point(20) + (center or { 0, 0, 0 }), random.between(0, 1.2) ^ 4
    local item = shape == "spheres" and { point.x, point.y, point.z, size }
      or { point.x, point.y, point.z, (point + { size, 2 * size, size }):unpack() }
    for _, number in ipairs(item) do
      data[#data + 1] = number
    end
  end
  return data
end

local function brute_force(view, set)
  local planes, kept = geometry.planes(view), {}
  for i = 1, #set do
    kept[#kept + 1] = geometry.least_reach(planes, set:get(i)) >= 0 and i or nil
  end
  return kept
end

local function first_hit(set, origin, direction, t_min)
  local best, best_t = nil, HUGE
  for i = 1, #set do
    local a, b, c, d, e, f = set:get(i)
    local t
    if e then
      t = F.ray_box(origin, direction, { a, b, c }, { d, e, f })
    else
      t = F.ray_sphere(origin, direction, { a, b, c }, d)
    end
    if t and t >= t_min and t < best_t then
      best, best_t = i, t
    end
  end
  return { best, best and best_t }
end

describe("culling", function()
  it("keeps exactly what no single plane rejects, from a set or a bvh of any size", function()
    local random = geometry.random(1)
    for _, shape in ipairs(SHAPES) do
      for _, count in ipairs { 0, 1, 15, 16, 17, 255, 256, 257, 1000, 4097 } do
        local data = scatter(random, shape, count)
        for _, set in ipairs { F[shape](data), F[shape](F.array("f32", data):bytes()) } do
          local bvh = F.bvh(set)
          for _ = 1, 4 do
            local view = random.frustum()
            local expected = table.concat(brute_force(view, set), " ")
            assert.equal(expected, table.concat(view:cull(set):to_table(), " "))
            assert.equal(expected, table.concat(sorted(view:cull(bvh)), " "))
          end
        end
      end
    end
  end)

  it("drops nothing that barely touches, however far from the origin", function()
    local random = geometry.random(2)
    for exponent = 0, 12 do
      local camera = random.camera() * F.translation(random.point(10 ^ exponent))
      local view, spheres, boxes = camera:frustum(), F.spheres(300), F.boxes(300)
      for i = 1, 300 do
        local inside = random.ahead(camera, 1e-3, random.between(0.1, 0.9), 1, 5)
        local point = exponent < 9 and view:plane("left"):closest_point(inside) or inside
        spheres:set(i, point, 1e-15 * 10 ^ exponent)
        boxes:set(i, point, point:max(inside):min(point + F.vec3(1, 1, 1) * 1e-15 * 10 ^ exponent))
      end
      for _, set in ipairs { spheres, boxes, F.bvh(spheres), F.bvh(boxes) } do
        assert.equal(300, #view:cull(set))
      end
    end
  end)

  it("stays exact on the stored floats far from the origin", function()
    local random, center = geometry.random(3), F.vec3(3e6, -1e6, 2e6)
    for _, shape in ipairs(SHAPES) do
      local view, set =
        random.frustum():transform(F.translation(center)), F[shape](scatter(random, shape, 2000, center))
      assert.same(brute_force(view, set), view:cull(set):to_table())
      assert.same(brute_force(view, set), sorted(view:cull(F.bvh(set))))
    end
  end)

  it("keeps NaN bounds and judges endless and vast ones", function()
    local cases = {
      spheres = {
        kept = {
          { NAN, 0, 50, 1 },
          { 0, 0, 50, NAN },
          { 0, 0, 50, HUGE },
          { 3e38, 3e38, -3e38, HUGE },
          { 0, 0, 1e38, 2e38 },
        },
        dropped = { { 0, 0, 3e38, 1e38 }, { 0, 0, 50, 1 } },
      },
      boxes = {
        kept = {
          { 0, 0, 50, 1, NAN, 51 },
          { NAN, 0, 50, 1, 1, 51 },
          { -HUGE, -5, -HUGE, HUGE, -5, HUGE },
          { -3e38, -3e38, -3e38, 3e38, 3e38, 3e38 },
        },
        dropped = { { -HUGE, -HUGE, 5, HUGE, HUGE, HUGE }, { 0, 0, 50, 1, 1, 51 } },
      },
    }
    local view = lens():frustum()
    for shape, items in pairs(cases) do
      local size, expected = #items.kept[1], {}
      local data = F.array("f32", 600 * size)
      for i = 1, 600 do
        local list = i % 41 == 0 and items.kept or items.dropped
        data:write((i - 1) * size + 1, list[i % #list + 1])
        expected[#expected + 1] = list == items.kept and i or nil
      end
      for _, set in ipairs { F[shape](data), F[shape](data:to_table()) } do
        assert.same(expected, view:cull(set):to_table())
        assert.same(expected, sorted(view:cull(F.bvh(set))))
      end
    end
    assert.is_nil(F.bvh(F.boxes { NAN, -1, -1, 1, 1, 1 }):raycast({ 0, 0, 5 }, { 0, 0, -1 }))
  end)

  it("needs room in out only for what is visible", function()
    local view, set, out = lens():frustum(), F.spheres(100), F.array("u32", 2)
    set:set(40, 0, 0, -9, 1):set(99, { 0, 0, 0 }, 1, F.translation { 0, 0, -9 })
    for _, culled in ipairs { set, F.bvh(set) } do
      assert.same({ 40, 99 }, sorted(view:cull(culled, out)))
      set:set(1, 0, 0, -9, 1)
      refuses("room for 3 elements", view.cull, view, culled, out)
      assert.same({ 40, 99 }, sorted(out))
      set:set(1, 0, 0, 9, 1)
    end
    assert.equal(100, view:cull(set):capacity())
  end)

  it("gives one answer on every thread count and instruction set", function()
    local source = [[
      local F, geometry = require "frustum", require "spec.support.geometry"
      local random, tile, data = geometry.random(4), {}, F.array("f32", 4 * 401 * 1000)
      for i = 1, 4 * 401 do tile[i] = i % 4 == 0 and random.between(0, 2) or random.between(-20, 20) end
      tile = F.array("f32", tile)
      for copy = 0, 999 do data:write(copy * #tile + 1, tile) end
      local view = random.camera():frustum()
      local once, all = view:cull(F.spheres(tile)), view:cull(F.spheres(data))
      assert(#once > 0 and #all == 1000 * #once and #view:cull(F.bvh(F.spheres(tile))) == #once)
      for i = 0, #all - 1 do assert(all[i + 1] == once[i % #once + 1] + 401 * math.floor(i / #once)) end
      local tiles = F.spheres(data:bytes():sub(1, 50 * 4 * #tile))
      print(table.concat(view:cull(F.bvh(tiles)):to_table(), " "))
      print(table.concat(once:to_table(), " "), ("%.17g"):format(random.affine(9):inverse():get(2, 3)))
    ]]
    local expected, ok = process.run(source, { FRUSTUM_THREADS = 1 })
    assert(ok, expected)
    for _, cpu in ipairs(F.cpu() == "neon" and { "neon" } or { "sse2", "avx2", "avx512" }) do
      assert.equal(expected, (process.run(source, { FRUSTUM_THREADS = 3, FRUSTUM_CPU = cpu })))
    end
  end)
end)

describe("a set", function()
  it("rounds outwards", function()
    local low, _, _, high = F.boxes({ 0.1, 0, 0, 0.7, 0, 0 }):get(1)
    assert.is_true(low <= 0.1 and low > 0.1 - 1e-8 and high >= 0.7 and high < 0.7 + 1e-7)
    assert.same({ 1e8, 0, 0, 3.5 }, { F.spheres({ 1e8 + 3, 0, 0, 0.5 }):get(1) })
  end)

  it("stores the bounds of a moved shape", function()
    local model = F.compose({ 10, 0, 0 }, nil, { -2, 1, 1 })
    assert.same({ 8, 0, 0, 10, 1, 1 }, { F.boxes(1):set(1, { 0, 0, 0 }, { 1, 1, 1 }, model):get(1) })
    assert.same({ 8, 0, 0, 6 }, { F.spheres(1):set(1, 1, 0, 0, 3, model):get(1) })
  end)

  it("holds the images of many shapes, or of one, under their own matrices", function()
    local random, count = geometry.random(7), 100
    local matrices, models = {}, F.array("f64", 16 * count)
    for i = 1, count do
      matrices[i] = random.affine(50)
      models:write(16 * i - 15, matrices[i], "columns")
    end
    for _, shape in ipairs(SHAPES) do
      for _, items in ipairs { count, 1 } do
        local data = scatter(random, shape, items)
        local set, size = F[shape](count):update(data, models), #data / items
        for i, m in ipairs(matrices) do
          local at = (i - 1) % items * size
          local point, a, b, c, d, e, f = { data[at + 1], data[at + 2], data[at + 3] }, set:get(i)
          if shape == "spheres" then
            local center, radius = m:transform_sphere(point, data[at + 4])
            assert.is_close({ center, radius }, { { a, b, c }, d }, 1e-4)
            assert.is_true(center:distance { a, b, c } + radius <= d)
          else
            local min, max = m:transform_box(point, { data[at + 4], data[at + 5], data[at + 6] })
            assert.is_close({ min, max }, { { a, b, c }, { d, e, f } }, 1e-4)
            assert.is_true(min == min:max { a, b, c } and max == max:min { d, e, f })
          end
        end
      end
    end
  end)

  it("is untouched by a bad update", function()
    local set, data = F.spheres(40), F.array("f32", 160)
    data[1], data[80] = 5, -1
    refuses("at item 20", set.update, set, data)
    refuses("at item 20", set.update, set, data:to_table())
    refuses("160 numbers expected, got 4", set.update, set, { 1, 2, 3, 4 })
    local models = F.array("f32", F.translation({ 1, 2, 3 }):bytes("columns"):rep(40))
    refuses("at item 20", set.update, set, data, models)
    refuses("'models' (640 numbers expected, got 160)", set.update, set, { 0, 0, 0, 1 }, data)
    models:write(16 * 39 + 1, F.translation { 1, 2, 3 }, "rows")
    refuses("expected at item 40", set.update, set, { 0, 0, 0, 1 }, models)
    refuses("integer from 1 to 40 expected, got 41", set.set, set, 41, 0, 0, 0, 1)
    refuses("at item 1, got y from 2", F.boxes, { 0, 2, 0, 1, 1, 1 })
    refuses("a multiple of 6 numbers", F.boxes, { 1, 2, 3, 4 })
    assert.same({}, { set:get(1) })
  end)
end)

describe("a bvh", function()
  it("follows its set through small changes, updates and its own re-sorting", function()
    local random = geometry.random(5)
    for _, shape in ipairs(SHAPES) do
      local set = F[shape](700)
      local bvh = F.bvh(set)
      for frame = 1, 400 do
        if frame % 150 == 2 then
          set:update(scatter(random, shape, #set))
        end
        for _ = 1, frame % 23 do
          local point = random.point(20)
          set:set(random.integer(#set), point, shape == "spheres" and 1 or point + { 1, 1, 1 })
        end
        local view = random.camera():frustum()
        assert(table.concat(view:cull(set):to_table(), " ") == table.concat(sorted(view:cull(bvh)), " "))
      end
    end
  end)

  it("holds every item once, whatever their order and however many coincide", function()
    local count, view = 3000, lens({ far = HUGE }):frustum()
    local places = {
      function()
        return 7
      end,
      function(i)
        return i % 3
      end,
      function(i)
        return i
      end,
      function(i)
        return math.abs(i - count / 2)
      end,
      function(i)
        return 1.02 ^ -i
      end,
    }
    for _, place in ipairs(places) do
      local set = F.spheres(count)
      for i = 1, count do
        set:set(i, place(i), 0, -count - 5, 1)
      end
      local all = view:cull(set):to_table()
      assert.equal(count, #all)
      assert.equal(table.concat(all, " "), table.concat(sorted(view:cull(F.bvh(set))), " "))
    end
  end)

  it("keeps its set alive", function()
    local bvh = F.bvh(F.spheres { 0, 0, -9, 1 })
    collectgarbage()
    assert.equal("bvh(1)", tostring(bvh))
    assert.same({ 1, 8 }, { bvh:refit():raycast({ 0, 0, 0 }, { 0, 0, -1 }) })
  end)

  it("casts rays as brute force does", function()
    local random, hits = geometry.random(6), 0
    for _, shape in ipairs(SHAPES) do
      for _, center in ipairs { F.vec3(), F.vec3(3e6, -1e6, 2e6) } do
        local set = F[shape](scatter(random, shape, 600, center))
        local bvh = F.bvh(set)
        for i = 1, 60 do
          local origin, t_min = center + random.point(25), i % 3 == 0 and random.between(0, 0.5) or 0
          local x, y, z = set:get(random.integer(#set))
          origin = i % 4 == 0 and F.vec3(x, y, origin.z) or origin
          local direction = F.vec3(x, y, z) - origin
          local expected = first_hit(set, origin, direction, t_min)
          assert.same(expected, { bvh:raycast(origin, direction, t_min) })
          hits = hits + (expected[1] and 1 or 0)
        end
      end
    end
    assert.is_true(hits > 200)
  end)

  it("steps through what a ray meets, the lowest index first", function()
    local set = F.boxes(50)
    for i = 1, 50 do
      set:set(i, { 0, 0, i % 5 }, { 1, 1, i % 5 + 2 })
    end
    local bvh, origin, ahead = F.bvh(set), { 0, 0.5, 0.5 }, { 0, 0, 1 }
    assert.same({ 5, 0 }, { bvh:raycast(origin, ahead) })
    assert.same({ 1, 0.5 }, { bvh:raycast(origin, ahead, 1e-9) })
    assert.same({ 2, 1.5 }, { bvh:raycast(origin, ahead, 0.6, 1.5) })
    assert.is_nil(bvh:raycast(origin, ahead, 0.6, 1.4))
  end)
end)

describe("a frame of an engine", function()
  it("makes no garbage", function()
    local count, options = 500, { fov_y = 1, aspect = 2, near = 0.1, far = 50 }
    local boxes, models = F.boxes(count), F.array("f32", 16 * count)
    local bvh, visible, gathered = F.bvh(boxes), F.array("u32", count), F.array("f32", 16 * count)
    local camera, view, m, q, a, b = lens(), lens():frustum(), F.mat4(), F.quat(), F.vec3(), F.vec3()
    local water, min, max, planes, corners, clipped =
      F.plane(0, -1, 0, 0), { -1, -1, -1 }, { x = 1, y = 1, z = 1 }, {}, {}, {}
    local door, cube = { { -9, -9, 5 }, { 9, -9, 5 }, { 0, 9, 5 } }, { -1, -1, -1, 1, 1, 1 }
    local function frame()
      for i = 1, count do
        F.compose(a:set(i % 20, -2, -i / 20), F.quat_from_euler(i, 0, 0, nil, q), 0.5, m)
        models:write(16 * i - 15, m, "columns")
        boxes:set(i, min, max, m)
      end
      boxes:update(cube, models)
      F.perspective(options, camera):mul(F.look_at(a:set(0, 2, 9), b:set(0, 0, 0), nil, m), camera)
      camera:oblique(water, camera):frustum(view):through(door, view):cull(bvh, visible)
      models:gather(visible, 16, gathered):pointer()
      bvh:raycast(camera:ray(5, 9, 10, 10, a, b))
      view:planes(planes)
      view:corners(corners)
      view:clip_polygon(door, clipped)
      m:inverse(m):decompose(a, q, b)
    end
    assert.equal(0, garbage_of(frame))
    assert.is_true(#visible > 0)
  end)
end)
