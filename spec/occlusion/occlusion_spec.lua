local F = require "frustum"
local drawing = require "spec.support.drawing"
local garbage_of = require "spec.support.garbage_of"
local geometry = require "spec.support.geometry"
local occluders = require "spec.support.occluders"
local process = require "spec.support.process"

local SIZE = { width = 64, height = 48 }
local PIXELS = drawing.pixel_camera(SIZE)
local refuses = geometry.refuses

local function rendered(pass, size)
  local occlusion = F.occlusion(size or SIZE)
  occlusion:render(drawing.merge({ camera = PIXELS }, pass))
  return occlusion
end

-- Whether the pass keeps a box that the pixel camera sees there, from that depth on.
local function keeps(pass, x0, y0, x1, y1, depth)
  return #rendered(pass):cull(F.boxes { x0, y0, -depth - 0.01, x1, y1, -depth }) == 1
end

local function hides_all(draw)
  return not keeps({ draw }, 1, 1, 63, 47, 0.9)
end

describe("occlusion culling", function()
  it("drops what is behind a wall, and keeps what is before, beside or partly behind it", function()
    local wall = { drawing.rectangle(10, 10, 40, 30, 0.5) }
    assert.is_false(keeps(wall, 11.5, 11.5, 38.5, 28.5, 0.51))
    assert.is_true(keeps(wall, 20, 20, 22, 22, 0.49))
    assert.is_true(keeps(wall, 20, 20, 22, 22, 0.5))
    assert.is_true(keeps(wall, 45, 20, 50, 22, 0.9))
    assert.is_true(keeps(wall, 30, 20, 40.001, 22, 0.9))
  end)

  it("drops what is a third of a pixel from showing, in a small buffer", function()
    assert.is_false(keeps({ drawing.rectangle(10.1, 10.1, 39.9, 29.9, 0.5) }, 10.4, 10.4, 39.6, 29.6, 0.51))
  end)

  it("hides up to the borders of a large buffer of odd size, and no farther", function()
    local size, corner = { width = 1201, height = 903 }, F.boxes { 60, 40, -0.9, 70, 60, -0.8 }
    assert.equal(0, #rendered({ drawing.sheet(0.5) }, size):cull(corner))
    assert.equal(1, #rendered({ drawing.rectangle(-1, -1, 63.999, 60, 0.5) }, size):cull(corner))
    assert.equal(1, #rendered({ drawing.rectangle(-1, -1, 70, 47.999, 0.5) }, size):cull(corner))
  end)

  it("keeps all before the first render, and forgets each render at the next", function()
    local occlusion, set = F.occlusion(SIZE), F.spheres { 20, 20, -0.8, 0.1, -50, 20, -0.8, 0.1 }
    assert.same({ 64, 48 }, { occlusion:size() })
    assert.same({ 1, 2 }, occlusion:cull(set):to_table())
    occlusion:render { camera = PIXELS, drawing.sheet(0.5) }
    assert.same({}, occlusion:cull(set):to_table())
    occlusion:render { camera = PIXELS }
    assert.same({ 1 }, occlusion:cull(set):to_table())
  end)

  it("sees through a gap far narrower than a pixel, between draws or within a mesh", function()
    for _, gap in ipairs { 0.5, 0.01, 0.0001 } do
      for _, x in ipairs { 20, 20.3, 20.5, 23.999 } do
        local apart = { drawing.rectangle(-5, -5, x, 60, 0.5), drawing.rectangle(x + gap, -5, 70, 60, 0.5) }
        local slit = drawing.mesh {
          { { x, -5 }, { x, 100 }, { -200, 20 } },
          { { x + gap, -5 }, { 300, 20 }, { x, 100 } },
        }
        for _, pass in ipairs { apart, { { mesh = slit } } } do
          assert.is_true(keeps(pass, 10, 10, 30, 12, 0.9))
          assert.is_false(keeps(pass, 26, 10, 40, 12, 0.9))
        end
      end
    end
  end)

  it("sees through a pinhole in a wall", function()
    local a, b, c = { 30.2, 20.2 }, { 30.21, 20.2 }, { 30.2, 20.21 }
    local p, q, r = { -100, -100 }, { 400, -100 }, { -100, 400 }
    local ring = drawing.mesh { { p, q, a }, { a, q, b }, { q, r, b }, { b, r, c }, { r, p, c }, { c, p, a } }
    assert.is_true(keeps({ { mesh = ring } }, 5, 5, 60, 40, 0.9))
    assert.is_false(keeps({ { mesh = ring } }, 5, 5, 29, 40, 0.9))
  end)

  it("leaves no crack between unshared vertices, tiny triangles, or mixed windings", function()
    local function place(u, v)
      return { 80 * u - 8, 60 * v - 6, 0.4 + 0.2 * u }
    end
    local random = geometry.random(2)
    assert.is_true(hides_all { mesh = occluders.sheet(3, place) })
    assert.is_true(hides_all { mesh = occluders.sheet(120, place) })
    assert.is_true(hides_all {
      mesh = occluders.sheet(20, place, nil, function()
        return random.integer(2) == 1
      end),
    })
  end)

  it("leaves no crack between the blocks of one mesh, or at a T-junction", function()
    local block, positions = F.shapes.box(), {}
    local corners = block:positions():gather(block:indices(), 3)
    for i = 0, 8 do
      for _, value in
        ipairs(F.translation({ i % 3 - 1, math.floor(i / 3) - 1, -3 }):transform_points(corners):to_table())
      do
        positions[#positions + 1] = value
      end
    end
    local blocks = { mesh = F.mesh { positions = positions }, model = F.rotation({ 1, 2, 3 }, 0.1) }
    assert.equal(0, #rendered({ blocks, camera = geometry.square_lens() }):cull(F.spheres { 0, 0, -20, 6 }))
    local top, middle, bottom, right = { 30.5, -99 }, { 30.5, 20.25 }, { 30.5, 150 }, { 300, 20.25 }
    assert.is_true(hides_all {
      mesh = drawing.mesh {
        { top, bottom, { -200, 20 } },
        { top, right, middle },
        { middle, right, bottom },
      },
    })
  end)

  it("hides behind a dense ball, a floor that passes under the eye, and the walls of a room", function()
    local camera, size = geometry.square_lens(), { width = 128, height = 128 }
    local function kept(draw, spheres)
      return rendered({ draw, camera = camera }, size):cull(F.spheres(spheres)):to_table()
    end
    -- Seen from 10 away, a ball of radius 4 hides one of radius 8 at twice the distance.
    local ball =
      { mesh = F.shapes.sphere { radius = 4, segments = 200 }, model = F.translation { 0, 0, -10 } }
    assert.same({ 2 }, kept(ball, { 0, 0, -20, 7.4, 0, 0, -20, 8.01 }))
    local floor = { mesh = F.shapes.plane { width = 1e4, depth = 1e4 }, model = F.translation { 0, -2, 0 } }
    assert.same({ 2 }, kept(floor, { 0, -5, -10, 1, 0, -2.9, -10, 1 }))
    local room = { mesh = F.shapes.box(), model = F.scaling(20) }
    assert.same({ 2 }, kept(room, { 3, 0, -15, 4, 3, 0, -13, 4 }))
    assert.same({ 1, 2 }, kept(drawing.merge(room, { cull = "back" }), { 3, 0, -15, 4, 3, 0, -13, 4 }))
  end)

  it("hides a valley behind the near hill of one terrain", function()
    local hills = occluders.sheet(60, function(u, v)
      return { 200 * u - 100, -2 - (2 + 6 * v) * math.cos(6 * math.pi * v), 90 * v }
    end)
    local occlusion = rendered(
      { { mesh = hills }, camera = geometry.square_lens() },
      { width = 256, height = 256 }
    )
    assert.same({ 2 }, occlusion:cull(F.spheres { 0, -2, -30, 1, 0, 0, -5, 1 }):to_table())
  end)

  it("leaves no crack at the folds of a curtain, from any side", function()
    local curtain = occluders.sheet(48, function(u, v)
      return { 12 * u - 6, 8 * v - 4, 0.5 * math.sin(50 * u + 3 * v) }
    end)
    for angle = -1, 1, 0.25 do
      local model = F.translation { 0, 0, -10 } * F.rotation({ 0, 1, 0 }, angle)
      for _, cull in ipairs { "none", "back", "front" } do
        local pass = { { mesh = curtain, model = model, cull = cull }, camera = geometry.square_lens() }
        local is_clear = cull == "front" -- every ray meets a front face, and only those through a fold a back face
        assert.equal(is_clear and 1 or 0, #rendered(pass):cull(F.spheres { 0, 0, -30, 5 }), angle)
      end
    end
  end)

  it("hides with the near parts of one piece what lies before its far parts", function()
    local profile = { { -2, 1 }, { -2, 5 }, { 0, 5 }, { 0, 6 }, { -2, 6 }, { -2, 40 }, { 30, 40 } }
    for _, cells in ipairs { 6, 60 } do
      local floor_and_walls = occluders.sheet(cells, function(u, v)
        local at = math.min(math.floor(6 * v), 5)
        local from, to, share = profile[at + 1], profile[at + 2], 6 * v - at
        return { 80 * u - 40, from[1] + (to[1] - from[1]) * share, from[2] + (to[2] - from[2]) * share }
      end)
      local occlusion = rendered { { mesh = floor_and_walls }, camera = geometry.square_lens() }
      local set = F.spheres { 0, -1, -20, 0.5, 0, 1, -20, 0.5, 0, 0, -50, 9 }
      assert.same({ 2 }, occlusion:cull(set):to_table(), cells)
    end
  end)

  it("still hides behind a piece whose outline is too long to draw at once", function()
    local positions = { -99, -99, -0.5, 999, -99, -0.5, -99, 999, -0.5 }
    for i = 1, 1800 do
      for _, number in ipairs { -99, -99, -0.5, 64, 10 + i / 50, -0.6, 64, 10.01 + i / 50, -0.6 } do
        positions[#positions + 1] = number
      end
    end
    local fan = { mesh = F.mesh { positions = positions } }
    assert.is_false(keeps({ fan }, 1, 1, 63, 47, 0.9))
    assert.is_true(keeps({ fan }, 1, 1, 63, 47, 0.4))
  end)

  it("drops cleared items, even among the candidates and before the first render", function()
    for _, set in ipairs {
      F.spheres(2):set(2, { 9, 9, -0.1 }, 0.01),
      F.boxes(2):set(2, { 9, 9, -0.2 }, { 10, 10, -0.1 }),
    } do
      assert.same({ 2 }, F.occlusion(SIZE):cull(set, { 1, 2 }):to_table())
      assert.same({ 2 }, rendered({}):cull(set, { 1, 2 }):to_table())
    end
  end)

  it("counts only opaque triangles that write their own depth", function()
    local cut_out = F.shader {
      fragment = function(v)
        F.sl.discard_if(F.sl.lt(v.pixel.x, 30))
        return F.sl.vec4(1, 1, 1, 1)
      end,
    }
    local moved = F.shader {
      vertex = function(v)
        return { position = v.position * 0.5 }
      end,
      fragment = function()
        return F.sl.vec4(1, 1, 1, 1)
      end,
    }
    assert.is_true(hides_all(drawing.sheet(0.5, drawing.RED, { shader = F.shaders.phong, id = 3 })))
    for _, options in ipairs {
      { blend = "over" },
      { depth_write = false },
      { depth_test = false },
      { depth_bias = 0.45 },
      { wireframe = true },
      { shader = cut_out },
      { shader = moved },
      { cull = "front" },
      { clip_planes = { F.plane(1, 0, 0, -30) } },
    } do
      assert.is_false(hides_all(drawing.sheet(0.5, nil, options)), (next(options)))
    end
    assert.is_true(keeps({ drawing.sheet(0.5), clip_planes = { F.plane(1, 0, 0, -30) } }, 5, 5, 9, 9, 0.9))
  end)

  it("follows a mesh that is updated", function()
    local wall, positions = drawing.sheet(0.5), drawing.sheet(0.95).mesh:positions()
    assert.is_true(hides_all(wall))
    wall.mesh:update { positions = positions }
    assert.is_false(hides_all(wall))
  end)

  it("follows a mesh that tears, heals, loses a vertex or gets other indices", function()
    local wall = drawing.rectangle(-5, -5, 70, 60, 0.5)
    local whole, torn, broken = wall.mesh:positions(), wall.mesh:positions(), wall.mesh:positions()
    torn[10], broken[4] = -4.9, 0 / 0
    for _, positions in ipairs { whole, torn, whole, broken, whole } do
      wall.mesh:update { positions = positions }
      assert.equal(positions == whole, hides_all(wall))
    end
    local indexed = { mesh = F.mesh { positions = whole, indices = { 1, 2, 3, 4, 5, 6 } } }
    assert.is_true(hides_all(indexed))
    indexed.mesh:update { indices = { 1, 2, 3, 1, 2, 3 } }
    assert.is_false(hides_all(indexed))
  end)

  it("never lets an occluder hide its own bounds", function()
    local random, cube, set = geometry.random(7), F.shapes.box(), F.boxes(1)
    for _ = 1, 100 do
      local center, size = random.point(10 ^ random.between(0, 5)), { 40, 40, random.between(0, 1) ^ 8 }
      local model = F.compose(center, F.quat(), size)
      local camera = geometry.square_lens() * F.translation(-center - { 0, 0, random.between(2, 15) })
      set:set(1, { -0.5, -0.5, -0.5 }, { 0.5, 0.5, 0.5 }, model)
      assert.equal(
        1,
        #rendered({ { mesh = cube, instances = model:bytes "columns" }, camera = camera }):cull(set)
      )
    end
  end)

  it("draws every instance, however many", function()
    local matrices = F.translation({ 0, 0, -0.45 }):bytes("columns"):rep(40000) .. F.mat4():bytes "columns"
    assert.is_true(hides_all(drawing.sheet(0.5, nil, { instances = matrices })))
  end)

  it("draws a mesh whose other triangles have no area", function()
    local sheet = F.array("f32", { -99, -99, -0.5, 999, -99, -0.5, -99, 999, -0.5 }):bytes()
    assert.is_true(hides_all { mesh = F.mesh { positions = sheet .. ("\0"):rep(36 * 100000) } })
  end)

  it("keeps NaN and endless bounds, and lets nothing that is not finite hide anything", function()
    local nan, huge = 0 / 0, math.huge
    local occlusion = rendered { drawing.sheet(0.5) }
    assert.equal(
      2,
      #occlusion:cull(F.boxes { nan, 5, -0.9, 9, 9, -0.8, -huge, -huge, -huge, huge, huge, huge })
    )
    assert.equal(2, #occlusion:cull(F.spheres { 9, 9, -0.9, nan, 9, 9, -0.9, huge }))
    for _, bad in ipairs { nan, huge } do
      assert.is_false(hides_all { mesh = drawing.mesh { { { -99, -99 }, { bad, -99 }, { -99, 999 } } } })
      assert.is_false(hides_all(drawing.sheet(0.5, nil, { instances = F.array("f32", 16):write(1, bad) })))
    end
  end)

  it("is as sharp a thousand kilometers from the origin", function()
    local camera = geometry.square_lens() * F.translation { -1e6, 0, -1e6 }
    local wall = { mesh = F.shapes.box(), model = F.compose({ 1e6, 0, 1e6 - 10 }, F.quat(), { 10, 10, 1 }) }
    local set = F.spheres { 1e6, 0, 1e6 - 20, 6, 1e6 + 10, 0, 1e6 - 20, 1, 1e6, 0, 1e6 - 9.5, 0.01 }
    assert.same({ 2, 3 }, rendered({ wall, camera = camera }):cull(set):to_table())
  end)

  it("never drops a point that a finer picture shows, with any camera", function()
    local random = geometry.random(3)
    for scene = 1, 120 do
      local pass, width, height = occluders.random_pass(random), random.integer(23), random.integer(13)
      local probes, seen = occluders.visible_probes(pass, 4 * width, 4 * height, 5) -- it is kept that fine
      local kept = rendered(pass, { width = width, height = height }):cull(probes, seen)
      assert.equal(#seen, #kept, "scene " .. scene)
    end
  end)

  it("never drops a box or a sphere that a finer picture shows", function()
    local random, dropped, count = geometry.random(4), 0, 200
    local fine = F.target { width = 600, height = 480, color = false, ids = true }
    local cube, ball = F.shapes.box(), F.shapes.sphere { radius = 1, segments = 24 }
    for scene = 1, 40 do
      local pass, is_round = occluders.random_pass(random), scene % 2 == 0
      local occlusion = rendered(pass, { width = 200, height = 160 })
      local set = is_round and F.spheres(1) or F.boxes(1)
      for _ = 1, count do
        local center = random.ahead(pass.camera, random.between(0, 1), random.between(0, 1), 0, 12)
        local size = is_round and F.vec3(1, 1, 1) * random.between(0.05, 1.5) or random.point(1) + { 1, 1, 1 }
        if is_round then
          set:set(1, center, size.x)
        else
          set:set(1, center - size / 2, center + size / 2)
        end
        if #occlusion:cull(set) == 0 then
          pass[#pass + 1] =
            { mesh = is_round and ball or cube, model = F.compose(center, F.quat(), size), id = 1 }
          dropped = dropped + 1
        end
      end
      fine:render(drawing.merge(pass, { clear = true }))
      assert.is_nil(fine:id_image():bytes():find("\1", 1, true), "scene " .. scene)
    end
    assert.is_true(dropped > 1000, dropped)
  end)

  it("drops nine tenths of the hidden buildings of a town, and no other", function()
    local random, buildings, set = geometry.random(6), {}, F.boxes(900)
    for i = 1, #set do
      local size = F.vec3(random.between(1.5, 3), random.between(2, 8), random.between(1.5, 3))
      local center = F.vec3(i % 30 * 4, size.y / 2, math.floor(i / 30) * 4)
      set:set(i, center - size / 2, center + size / 2)
      buildings[i] = { mesh = F.shapes.box(), model = F.compose(center, F.quat(), size), id = i }
    end
    buildings.camera = geometry.square_lens { fov_y = 0.8, aspect = 2, far = 300 }
      * F.look_at({ -9, 10, -9 }, { 30, 0, 30 })
    local size, is_seen, seen = { width = 1000, height = 500, color = false, ids = true }, {}, {}
    for _, id in ipairs(F.array("u32", F.target(size):render(buildings):id_image():bytes()):to_table()) do
      if id > 0 and not is_seen[id] then
        is_seen[id], seen[#seen + 1] = true, id
      end
    end
    local occlusion = rendered(buildings, { width = 1000, height = 500 })
    assert.equal(#seen, #occlusion:cull(set, seen))
    local in_view = #buildings.camera:frustum():cull(set)
    assert.is_true(in_view - #occlusion:cull(set) >= 0.9 * (in_view - #seen))
  end)

  it("gives the same answers for any thread count and instruction set", function()
    local threads = F.threads()
    finally(function()
      F.threads(threads)
    end)
    F.threads(1)
    local expected = occluders.answers()
    for _, count in ipairs { 2, 5 } do
      F.threads(count)
      assert.is_true(expected == occluders.answers(), count .. " threads")
    end
    for _, set in ipairs { "sse2", "avx2", "avx512" } do
      local output =
        process.run('io.write(require "spec.support.occluders".answers())', { FRUSTUM_CPU = set })
      assert.is_true(output == expected or output:find "bad FRUSTUM_CPU" ~= nil, set)
    end
  end)
end)

describe("occlusion:cull", function()
  local occlusion = rendered { drawing.rectangle(-5, -5, 30, 60, 0.5) }
  local set = F.spheres { 40, 9, -0.8, 0.1, 9, 9, -0.8, 0.1, 9, 9, -0.2, 0.1, 50, 9, -0.8, 0.1 }

  it("keeps the candidates' order, and may write over them", function()
    assert.same({ 4, 1, 4 }, occlusion:cull(set, { 4, 2, 1, 4 }):to_table())
    assert.same({}, occlusion:cull(set, {}):to_table())
    local indices = F.array("u32", { 3, 2, 1 })
    assert.equal(indices, occlusion:cull(set, indices, indices))
    assert.same({ 3, 1 }, indices:to_table())
    assert.same({ 1, 3, 4 }, occlusion:cull(set, nil, indices):to_table())
  end)

  it("makes no garbage in a repeated frame", function()
    local pass, out = { drawing.sheet(0.5), camera = PIXELS }, F.array("u32", 4)
    local own = rendered(pass)
    local function frame()
      own:render(pass)
      own:cull(set, own:cull(set, nil, out), out)
    end
    assert.equal(0, garbage_of(frame))
  end)

  it("refuses misuse, and changes nothing", function()
    local out = F.array("u32", { 7, 7 })
    refuses("'height'", F.occlusion, { width = 4 })
    refuses("'width'", F.occlusion, { width = 16385, height = 4 })
    refuses("depth", F.occlusion, { width = 4, height = 4, depth = 1 })
    refuses("'camera'", occlusion.render, occlusion, { camera = F.mat4() })
    refuses("'mesh'", occlusion.render, occlusion, { camera = PIXELS, drawing.sheet(0.1), { mesh = 1 } })
    refuses("'set'", occlusion.cull, occlusion, {})
    refuses("from 1 to 4 expected at element 2, got 5", occlusion.cull, occlusion, set, { 1, 5 }, out)
    refuses("'candidates'", occlusion.cull, occlusion, set, { 0 }, out)
    refuses("room for 3", occlusion.cull, occlusion, set, nil, out)
    refuses("u32 array expected", occlusion.cull, occlusion, set, nil, F.array("f32", 4))
    assert.same({ 7, 7 }, out:to_table())
    assert.same({ 1, 3, 4 }, occlusion:cull(set):to_table())
  end)
end)
