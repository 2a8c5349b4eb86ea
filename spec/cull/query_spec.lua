-- The queries of sets and bvhs, against the single calls in doubles.
local F = require "frustum"
local geometry = require "spec.support.geometry"

local refuses, sorted = geometry.refuses, geometry.sorted
local SHAPES, NAN = { "spheres", "boxes" }, 0 / 0

-- A fifth of the items are cleared. On a grid, many touch exactly.
local function scatter(random, shape, count, place, on_grid)
  local set = F[shape](count)
  for i = 1, count do
    local center, size = random.point(20), random.between(0, 4)
    if on_grid then
      center, size =
        F.vec3(math.floor(center.x), math.floor(center.y), math.floor(center.z)), math.floor(size)
    end
    center = center + (place or F.vec3())
    if random.integer(5) > 1 then
      set:set(i, center, shape == "spheres" and size or center + F.vec3(size, 2 * size, 1))
    end
  end
  return set
end

-- Calls `visit` with an index, a box and a radius for each item in use. A sphere's box is its center.
local function each_item(set, visit)
  for i = 1, #set do
    local x, y, z, a, b, c = set:get(i)
    if x then
      visit(i, F.box({ x, y, z }, c and { a, b, c } or { x, y, z }), not c and a or nil)
    end
  end
end

local function those(set, accepts)
  local list = {}
  each_item(set, function(i, box, radius)
    list[#list + 1] = accepts(box, radius) and i or nil
  end)
  return list
end

local function each_set(seed, visit)
  local random = geometry.random(seed)
  for case, count in ipairs { 0, 1, 17, 300, 300, 700 } do
    for _, shape in ipairs(SHAPES) do
      local place = case == 5 and F.vec3(1e6, -3e5, 0) or F.vec3()
      visit(scatter(random, shape, count, place, case % 2 == 0), random, place)
    end
  end
end

describe("a cleared item", function()
  local everything = F.frustum {}

  it("is how every item starts, and nothing finds it", function()
    for _, shape in ipairs(SHAPES) do
      local set = F[shape](100)
      local bvh, view =
        F.bvh(set),
        F.orthographic({ left = -9, right = 9, bottom = -9, top = 9, near = -9, far = 9 }):frustum()
      geometry.failed("nothing to bound", set:bounds())
      for _, i in ipairs { 3, 50, 99, 100 } do
        set:set(i, { 0, 0, 0 }, shape == "spheres" and 1 or { 1, 1, 1 })
      end
      assert.is_nil(set:clear(99):get(99))
      for _, items in ipairs { set, bvh, F.bvh(set) } do
        for _, found in ipairs {
          view:cull(items),
          everything:cull(items),
          view:cull(items, { 100, 99, 50, 4, 3 }),
          items:overlapping_sphere({ 0, 0, 0 }, math.huge),
          items:overlapping_box(F.box_of({ 0, 0, 0 }):expand(math.huge)),
          items:raycast_all({ 0, 0, 5 }, { 0, 0, -1 }),
          geometry.square_lens():sort(items),
        } do
          assert.same({ 3, 50, 100 }, sorted(found))
        end
      end
      assert.equal(0, #view:cull(set:clear()) + #view:cull(bvh))
    end
  end)

  it("is left out of a bvh's nodes that are wholly in view", function()
    each_set(1, function(set, random)
      local bvh = F.bvh(set)
      for i = 1, math.min(#set, 3) do
        local view = i == 1 and everything or random.frustum()
        set:clear(random.integer(#set))
        assert.same(view:cull(set):to_table(), sorted(view:cull(bvh)))
      end
    end)
  end)
end)

describe("bounds", function()
  it("is the box around the items in use", function()
    each_set(2, function(set)
      local expected = F.box()
      each_item(set, function(_, box, radius)
        expected:merge(box:expand(radius or 0), expected)
      end)
      local actual = set:bounds() and F.box(set:bounds()) or F.box()
      assert.is_true(actual:contains(expected) and expected:expand(0.13):contains(actual))
    end)
    assert.same({ F.vec3(0, 1, 2), F.vec3(2, 3, 4) }, { F.spheres({ 1, 2, 3, 1, 9, 9, NAN, 1 }):bounds() })
  end)
end)

describe("the overlapping items", function()
  it("are exactly those that the single tests find, touching included", function()
    each_set(3, function(set, random, place)
      local bvh = F.bvh(set)
      for round = 1, 4 do
        local center, reach =
          place + (round < 3 and F.vec3(3, -2, round) or random.point(20)), 2.5 * round * round
        local probe = F.box(center, center + F.vec3(reach, 4, 9))
        local near = those(set, function(box, radius)
          return box:overlaps_sphere(center, reach + (radius or 0))
        end)
        local touching = those(set, function(box, radius)
          return radius and probe:overlaps_sphere(box.min, radius) or probe:overlaps(box)
        end)
        assert.same(near, set:overlapping_sphere(center, reach):to_table())
        assert.same(near, sorted(bvh:overlapping_sphere(center, reach, F.array("u32", #near))))
        assert.same(touching, set:overlapping_box(probe, F.array("u32", #set)):to_table())
        assert.same(touching, sorted(bvh:overlapping_box(probe.min, probe.max)))
      end
    end)
  end)

  it("leave out NaN, and cope with any size", function()
    local set = F.spheres { 0, 0, 0, NAN, 1e30, 0, 0, 1, 0, 0, 0, math.huge, 1e-30, 0, 0, 0 }
    assert.same({ 3 }, set:overlapping_sphere({ 0, 0, 0 }, 0.5e-30):to_table())
    assert.same({ 3, 4 }, set:overlapping_sphere({ 0, 0, 0 }, 1e29):to_table())
    assert.same({ 2, 3, 4 }, set:overlapping_sphere({ 1e300, 0, 0 }, 1e301):to_table())
    assert.equal(0, #set:overlapping_sphere({ NAN, 0, 0 }, 1) + #set:overlapping_box(F.box()))
  end)

  it("may be many, and leave alone an `out` that is too short", function()
    local set, out = F.spheres(F.array("f32", { 0, 0, 0, 1 }):bytes():rep(3000)), F.array("u32", { 7 })
    for _, items in ipairs { set, F.bvh(set) } do
      assert.equal(3000, sorted(items:overlapping_sphere({ 0, 0, 0 }, 1))[3000])
      assert.equal(2999, items:raycast_all({ 0, 0, 0 }, { 1, 0, 0 })[2999])
      refuses("room for 3000", items.overlapping_sphere, items, { 0, 0, 0 }, 1, out)
      refuses("room for 3000", items.raycast_all, items, { 0, 0, 0 }, { 1, 0, 0 }, nil, nil, out)
    end
    assert.same({ 7 }, out:to_table())
  end)
end)

describe("raycast_all", function()
  it("finds each of three boxes that it starts in, and a door flush with its wall", function()
    local bvh = F.bvh(F.boxes {
      -1,
      -1,
      -1,
      1,
      1,
      1,
      -2,
      -2,
      -2,
      2,
      2,
      2,
      -9,
      -9,
      -6,
      9,
      9,
      -5,
      -3,
      -3,
      -3,
      3,
      3,
      3,
      -1,
      -1,
      -5.1,
      1,
      1,
      -5,
    })
    local indices, t = bvh:raycast_all({ 0, 0, 0 }, { 0, 0, -1 }, nil, nil, nil, F.array("f64", 5))
    assert.same({ 1, 2, 4, 3, 5 }, indices:to_table())
    assert.same({ 0, 0, 0, 5, 5 }, t:to_table())
  end)

  it("lists what the single tests hit, nearest first", function()
    each_set(4, function(set, random, place)
      local bvh = F.bvh(set)
      for round = 1, 4 do
        local origin, direction = place + random.point(15), round == 1 and F.vec3(0, 0, 2) or random.point(2)
        local t_min, t_max, times = round == 3 and 2 or nil, round >= 3 and 12 or nil, {}
        local expected = {}
        each_item(set, function(i, box, radius)
          local t = radius and F.ray_sphere(origin, direction, box.min, radius)
            or not radius and F.ray_box(origin, direction, box)
          if t and t >= (t_min or 0) and t <= (t_max or math.huge) then
            expected[#expected + 1], times[i] = i, t
          end
        end)
        table.sort(expected, function(a, b)
          return times[a] < times[b] or (times[a] == times[b] and a < b)
        end)
        for _, items in ipairs { set, bvh } do
          assert.same(expected, items:raycast_all(origin, direction, t_min, t_max):to_table())
          assert.same({ expected[1], times[expected[1]] }, { items:raycast(origin, direction, t_min, t_max) })
        end
      end
    end)
  end)
end)

describe("a cull of candidates", function()
  it("keeps their order, and changes only `out`", function()
    each_set(5, function(set, random, place)
      local view, is_visible, list, expected = random.frustum():transform(F.translation(place)), {}, {}, {}
      for _, index in ipairs(view:cull(set):to_table()) do
        is_visible[index] = true
      end
      for i = 1, #set do
        list[i] = random.integer(#set)
        expected[#expected + 1] = is_visible[list[i]] and list[i] or nil
      end
      local candidates = F.array("u32", list)
      assert.same(expected, view:cull(set, candidates, F.array("u32", #expected)):to_table())
      assert.same(expected, view:cull(F.bvh(set), candidates, nil):to_table())
      assert.same(expected, view:cull(set, list):to_table())
      assert.same(list, candidates:to_table())
      assert.same(expected, view:cull(set, candidates, candidates):to_table())
      refuses("'candidates'", view.cull, view, set, { #set + 1 })
    end)
  end)
end)

describe("a camera", function()
  it("sorts items by their centers' distances along its axis, and keeps the order of ties", function()
    each_set(6, function(set, random, place)
      local kind, options = random.lens()
      local view = random.rigid(9) * F.translation(-place)
      local camera, distances, used = F[kind](options) * view, {}, {}
      each_item(set, function(i, box)
        distances[i] =
          F.array("f32", { view:transform_point(box:center()).z * (options.left_handed and 1 or -1) })[1]
        table.insert(used, 1, i)
      end)
      local indices = F.array("u32", used)
      assert.same(sorted(indices), sorted(camera:sort(set)))
      assert.equal(indices, camera:sort(set, indices, indices))
      assert.same(sorted(F.array("u32", used)), sorted(indices))
      for i = 2, #indices do
        assert(distances[indices[i - 1]] <= distances[indices[i]] + 1e-6 * math.abs(distances[indices[i]]))
      end
    end)
    local row = F.spheres { 0, 0, -5, 1, 0, 0, NAN, 1, 3, 0, -5, 2, 0, 0, 2, 1, 0, 0, -1, 1 }:clear(5)
    assert.same({ 4, 3, 1, 5, 2 }, geometry.square_lens():sort(row, { 5, 3, 2, 1, 4 }):to_table())
  end)

  it("gives each item's height in pixels", function()
    each_set(7, function(set, random, place)
      local kind, options = random.lens()
      local pose = F.translation(place) * random.rigid(9)
      local camera, up = F[kind](options) * pose:inverse(), pose:transform_direction { 0, 1, 0 }
      local sizes = camera:screen_sizes(set, nil, 720)
      each_item(set, function(i, box, radius)
        radius = radius or box:size():length() / 2
        local w = (camera * F.vec4(box:center(), 1)).w
        if kind == "perspective" and w <= radius then
          assert.equal(w < -radius and 0 or math.huge, sizes[i])
        else
          local _, top = camera:project(box:center() + up * radius, 1, 720)
          local _, bottom = camera:project(box:center() - up * radius, 1, 720)
          assert.near(bottom - top, sizes[i], 1e-5 * (1 + bottom - top))
        end
      end)
    end)
  end)

  it("lets `select` split the items into levels of detail", function()
    local set, visible =
      F.spheres { 0, 0, -10, 1, 0, 0, -50, 1, 0, 0, 0, 1, 0, 0, -20, 1 }, F.array("u32", { 4, 3, 2, 1 })
    local sizes = geometry.square_lens():screen_sizes(set, visible, 100)
    assert.same({ 5, math.huge, 2, 10 }, sizes:to_table())
    assert.same({ 3, 1 }, visible:select(sizes, 10):to_table())
    assert.same({ 2 }, visible:select(sizes, 0, 5, F.array("u32", 1)):to_table())
    assert.same({ 4, 2 }, visible:select(sizes, 0, 10, visible):to_table())
    refuses("2 numbers expected", visible.select, visible, sizes, 0)
  end)
end)

describe("an update by matrices", function()
  it("stores to the bit what `set` stores", function()
    local random = geometry.random(8)
    for _, shape in ipairs(SHAPES) do
      local size, count = shape == "spheres" and 4 or 6, 83
      local models, items = F.array("f32", 16 * count), F.array("f32", size * count)
      for i = 1, count do
        local model = i % 3 == 0 and random.affine(1e3)
          or F.compose(random.point(99), random.rotation(), random.point(2))
        models:write(16 * i - 15, i == 5 and F.scaling(0) or i == 7 and F.scaling(NAN) or model, "columns")
        items
          :write(size * (i - 1) + 1, random.point(1))
          :write(size * i - 2, { 1.5, 2, i == 9 and math.huge or 3 })
      end
      for _, data in ipairs {
        items,
        shape == "spheres" and F.vec4(0.1, 0, 0, 0.7) or F.box({ -0.1, 0, 0 }, { 0.7, 1, 2 }),
      } do
        local together, apart = F[shape](count):update(data, models), F[shape](count)
        for i = 1, count do
          local numbers = data == items and items:gather({ i }, size):to_table() or { data:unpack() }
          numbers[size + 1] = F.mat4(models:gather({ i }, 16), "columns")
          apart:set(i, (table.unpack or unpack)(numbers))
          assert.equal(
            F.array("f64", { apart:get(i) }):add_scaled(0):bytes(),
            F.array("f64", { together:get(i) }):add_scaled(0):bytes()
          )
        end
      end
    end
    assert.same({ 1, 2, 3, 1 }, { F.spheres(2):update({ 0, 0, 0, 1 }, F.translation { 1, 2, 3 }):get(2) })
  end)
end)

describe("a large query", function()
  it("sorts a long list, keeping the order of ties", function()
    local random, count, camera = geometry.random(10), 5003, geometry.square_lens()
    local set = F.spheres(count)
    for i = 1, count do
      set:set(i, 0, 0, i % 2 == 0 and -math.floor(random.between(0, 9)) or random.between(-5, 1) ^ 5, 1)
    end
    local once = camera:sort(set)
    local function distance(position)
      return -select(3, set:get(once[position]))
    end
    local expected, run_start, bytes = {}, 1, once:bytes()
    for i = 1, count do
      assert(
        i == count
          or distance(i) < distance(i + 1)
          or (distance(i) == distance(i + 1) and once[i] < once[i + 1])
      )
      if i == count or distance(i) < distance(i + 1) then
        expected[#expected + 1] = bytes:sub(4 * run_start - 3, 4 * i):rep(53)
        run_start = i + 1
      end
    end
    assert(table.concat(expected) == camera:sort(set, once:bytes():rep(53)):bytes())
  end)

  it("gives the same on any number of threads", function()
    local random, threads, count, answers = geometry.random(9), F.threads(), 7 * 10001, {}
    local places, camera = {}, geometry.square_lens()
    for i = 1, 21 do
      places[i] = random.between(-30, 30)
    end
    local models = F.compose_all(F.array("f32", places):bytes():rep(count / 7))
    finally(function()
      F.threads(threads)
    end)
    for run = 1, 2 do
      F.threads(2 * run - 1)
      local set = F.boxes(count):update({ 0, 0, 0, 9, 9, 9 }, models)
      local order = camera:sort(set)
      answers[run] = order:bytes()
        .. camera:screen_sizes(set, order, 99):bytes()
        .. camera:frustum():cull(set, order, order):bytes()
    end
    assert(answers[1] == answers[2])
  end)
end)
