require "frustum.busted"
local F = require "frustum"
local geometry = require "spec.support.geometry"

local lens = geometry.square_lens

local function area(points)
  local sum = 0
  for i, a in ipairs(points) do
    local b = points[i % #points + 1]
    sum = sum + a[1] * b[2] - a[2] * b[1]
  end
  return sum / 2
end

describe("clipping", function()
  it("gives each side its bit in every convention", function()
    local outside =
      { { -11, 0, -10 }, { 11, 0, -10 }, { 0, -11, -10 }, { 0, 11, -10 }, { 0, 0, -0.75 }, { 0, 0, -101 } }
    for _, conventions in ipairs(geometry.CONVENTIONS) do
      local camera = lens(conventions) * F.scaling { 1, 1, conventions.left_handed and -1 or 1 }
      for side, point in ipairs(outside) do
        assert.same({ false, 2 ^ (side - 1) }, { F.clip_test(camera * F.vec4(point, 1), camera) })
      end
      assert.same({ true, 0 }, { F.clip_test(camera * { 10, -10, -10, 1 }, camera) })
    end
  end)

  it("needs the depth convention, and puts NaN outside", function()
    assert.is_true((F.clip_test({ 0, 0, -0.5, 1 }, "minus_one_to_one")))
    assert.is_false((F.clip_test({ 0, 0, -0.5, 1 }, "zero_to_one")))
    assert.same({ false, 63 }, { F.clip_test({ 0 / 0, 0, 0, 1 }, "zero_to_one") })
    assert.is_nil(F.clip_line({ 0 / 0, 0, 0, 1 }, { 0, 0, 0, 1 }, "zero_to_one"))
    geometry.refuses("'depth'", F.clip_test, { 0, 0, 0, 1 })
  end)

  it("cuts a line that passes behind the eye", function()
    local camera = lens()
    local a, b = F.clip_line(camera * { 0.5, 0, 5, 1 }, camera * { 0.5, 0, -500, 1 }, camera)
    assert.is_close({ camera * { 0.5, 0, -1, 1 }, camera * { 0.5, 0, -100, 1 } }, { a, b }, 1e-12)
    assert.is_nil(F.clip_line({ -3, 0, 0, 1 }, { 0, 3, 0, 1 }, camera))
  end)

  it("keeps just the inside of random triangles, with their attributes", function()
    local random, kept = geometry.random(1), 0
    for _ = 1, 300 do
      local camera, corners, vertices = random.camera(), {}, {}
      for i = 1, 3 do
        corners[i] = random.point(15)
        local v = camera * F.vec4(corners[i], 1)
        vertices[i] = { v.x, v.y, v.z, v.w, corners[i]:unpack() }
      end
      local clipped, in_world = F.clip_polygon(vertices, camera), camera:frustum():clip_polygon(corners)
      local planes = geometry.planes(camera:frustum())
      assert.equal(#in_world, #clipped)
      for i, v in ipairs(clipped) do
        assert.is_true((F.clip_test({ v[1], v[2], v[3], v[4] }, camera)))
        assert.is_close({ v[1], v[2], v[3], v[4] }, camera * { v[5], v[6], v[7], 1 }, 1e-10)
        assert.is_close(in_world[i], { v[5], v[6], v[7] }, 1e-9)
      end

      -- The same polygon, as the vertices of the frustum cut down to the triangle.
      local face = F.plane_from_points(corners[1], corners[2], corners[3])
      planes[#planes + 1], planes[#planes + 2] = { face:unpack() }, { (-face):unpack() }
      for i = 1, 3 do
        planes[#planes + 1] =
          { F.plane(face:normal():cross(corners[i % 3 + 1] - corners[i]), corners[i]):unpack() }
      end
      assert.equal(2 * #clipped, #geometry.vertices(planes))
      kept = kept + (#clipped > 0 and 1 or 0)
    end
    assert.is_true(kept > 50)
  end)

  it("gives neighbors the very same point on a shared edge", function()
    local a, b = { 0.1, 0.2, 0.3, 1 }, { 3.7, 0.9, 0.1, 1.3 }
    local function crossing(vertices)
      for _, v in ipairs(F.clip_polygon(vertices, "zero_to_one")) do
        if v[1] > 1 and math.abs((v[1] - a[1]) / 3.6 - (v[2] - a[2]) / 0.7) < 1e-9 then
          return v
        end
      end
    end
    assert.same(assert(crossing { a, b, { 0, 0.9, 0.5, 1 } }), crossing { b, a, { 0, -0.9, 0.5, 1 } })
  end)

  it("takes a large concave polygon, and its own input as out", function()
    local comb = {}
    for i = 0, 2000 do
      comb[i + 1] = { 1 - i / 1000, i % 2 * 2, 0, 1 }
    end
    table.insert(comb, { -1, -1, 0, 1 })
    table.insert(comb, { 1, -1, 0, 1 })
    assert.is_true(rawequal(comb, F.clip_polygon(comb, "zero_to_one", comb)))
    assert.is_close(3.5, area(comb), 1e-9)
    assert.same({}, F.clip_polygon({ { 2, 0, 0, 1 }, { 3, 0, 0, 1 }, { 2, 1, 0, 1 } }, "zero_to_one", comb))
  end)

  it("gives vec4s for vec4s, and refuses uneven vertices", function()
    local triangle = { F.vec4(0, 0, 0, 1), F.vec4(1, 0, 0, 1), F.vec4(0, 1, 0, 1) }
    assert.same(triangle, F.clip_polygon(triangle, "zero_to_one"))
    geometry.refuses(
      "5 numbers expected at item 2",
      F.clip_polygon,
      { { 0, 0, 0, 1, 1 }, { 0, 0, 0, 1 } },
      "zero_to_one"
    )
  end)
end)
