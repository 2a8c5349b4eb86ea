local F = require "frustum"
local drawing = require "spec.support.drawing"
local reference = require "spec.support.reference_raster"

local assert_pixels, uniform = drawing.assert_pixels, drawing.uniform

local function assert_coverage(size, expected, draw)
  assert_pixels(size, expected, drawing.count(size, draw))
  assert_pixels(size, expected, drawing.covered(size, draw))
end

describe("coverage", function()
  local EIGHT = { width = 8, height = 8 }

  before_each(function()
    math.randomseed(1)
  end)

  it("keeps samples on top and left edges, and not on the others", function()
    assert_coverage(EIGHT, drawing.within(1, 2, 5, 6), { mesh = drawing.rectangle(1.5, 2.5, 5.5, 6.5).mesh })
    local upper = drawing.mesh { { { 0.5, 0.5 }, { 5.5, 0.5 }, { 5.5, 5.5 } } }
    assert_coverage(EIGHT, function(x, y)
      return x >= y and x < 5 and 1 or 0
    end, { mesh = upper })
  end)

  it("snaps vertices to 1/256 pixel, with ties to even", function()
    -- The center, 2.5, is 640/256, which is even.
    for offset, first in pairs { [0.25] = 2, [0.5] = 2, [0.75] = 3, [-0.5] = 2, [1] = 3 } do
      local edge = 2.5 + offset / 256
      assert_coverage(
        EIGHT,
        drawing.within(first, first, 7, 7),
        { mesh = drawing.rectangle(edge, edge, 7, 7).mesh }
      )
      assert_coverage(
        EIGHT,
        drawing.within(0, 0, first, first),
        { mesh = drawing.rectangle(0, 0, edge, edge).mesh }
      )
    end
  end)

  it("draws nothing for a triangle without area", function()
    local flat =
      { { { 0.5, 0.5 }, { 3.5, 3.5 }, { 6.5, 6.5 } }, { { 2.5, 2.5 }, { 2.5, 2.5 }, { 2.5, 2.5 } } }
    assert_coverage(EIGHT, 0, { mesh = drawing.mesh(flat) })
  end)

  it("drops a triangle with a NaN position, and keeps its neighbors", function()
    for axis = 1, 3 do
      local broken, whole = { { 0, 0, 0.5 }, { 0, 8, 0.5 }, { 8, 8, 0.5 } }, { { 0, 0 }, { 8, 8 }, { 8, 0 } }
      broken[2][axis] = 0 / 0
      assert_coverage(EIGHT, reference.count(EIGHT, { whole }), { mesh = drawing.mesh { broken, whole } })
    end
  end)

  for _, samples in ipairs(drawing.SAMPLE_COUNTS) do
    describe(("with %d samples"):format(samples), function()
      it("has each sample in its place", function()
        -- Pixel (x, y) gets a speck around the point (x, y) / 16 within it.
        local size, specks, expected = { width = 16, height = 16, samples = samples }, {}, {}
        for i = 0, 255 do
          local x, y, r = i % 16 * 17 / 16, math.floor(i / 16) * 17 / 16, 1 / 256
          specks[i + 1] = { { x - r, y - r }, { x, y + r }, { x + r, y - r } }
        end
        for _, position in ipairs(reference.POSITIONS[samples]) do
          expected[position[1] + 16 * position[2]] = 1
        end
        assert_coverage(size, function(x, y)
          return expected[x + 16 * y] or 0
        end, { mesh = drawing.mesh(specks) })
      end)

      for _, shape in ipairs { { 1, 1, 20 }, { 3, 70, 100 }, { 131, 67, 300 } } do
        local size = { width = shape[1], height = shape[2], samples = samples }

        it(("hits the reference's samples at %dx%d"):format(size.width, size.height), function()
          local triangles = drawing.random_triangles(size, shape[3], 60)
          assert_pixels(
            size,
            reference.count(size, triangles),
            drawing.count(size, { mesh = drawing.mesh(triangles) })
          )
        end)

        it(("shows the reference's nearest triangles at %dx%d"):format(size.width, size.height), function()
          local triangles = drawing.random_triangles(size, shape[3], 60)
          local nearest = reference.nearest(size, triangles)
          local target = drawing.render(size, { clear = drawing.BLACK, { mesh = drawing.mesh(triangles) } })
          assert_pixels(size, function(x, y)
            local sum = 0
            for sample = 1, samples do
              local triangle = triangles[nearest(x, y, sample)]
              sum = sum + (triangle and triangle.color[1] or 0)
            end
            return sum / samples
          end, drawing.reader(target, 1), 1e-4)
        end)
      end

      it("hits every sample of a tessellation once", function()
        local size = { width = 75, height = 69, samples = samples }
        for _, cells in ipairs { 1, 7, 70 } do
          local sheet = drawing.tessellation(cells, function(u, v)
            return { math.floor((u * 140 - 30) * 8) / 8, math.floor((v * 140 - 30) * 8) / 8 }
          end)
          assert_coverage(size, samples, { mesh = drawing.mesh(sheet) })
        end
      end)

      it("hits every sample once with a fan whose hub is on a sample", function()
        local size, fan = { width = 70, height = 70, samples = samples }, {}
        local hub =
          { 31 + reference.POSITIONS[samples][1][1] / 16, 32 + reference.POSITIONS[samples][1][2] / 16 }
        local function rim(i)
          return {
            hub[1] + 90 * math.cos(i % 64 * math.pi / 32),
            hub[2] + 90 * math.sin(i % 64 * math.pi / 32),
          }
        end
        for i = 1, 64 do
          fan[i] = { hub, rim(i), rim(i + 1) }
        end
        assert_coverage(size, samples, { mesh = drawing.mesh(fan) })
      end)
    end)
  end

  it("matches the reference on triangles much larger than the target", function()
    local size = { width = 64, height = 32, samples = 4 }
    local triangles = drawing.random_triangles(size, 60, 3000)
    assert_pixels(
      size,
      reference.count(size, triangles),
      drawing.count(size, { mesh = drawing.mesh(triangles) })
    )
  end)

  it("matches the reference at the far end of the widest and the tallest target", function()
    for axis, size in ipairs { { width = 16384, height = 2 }, { width = 2, height = 16384 } } do
      local triangles = drawing.random_triangles(size, 100, 8)
      for i = 1, 3 do
        triangles[1][i][axis] = ({ 0.25, 16383.75, 16000 })[i]
        triangles[1][i][3 - axis] = ({ -0.5, 2.25, -1 })[i]
      end
      assert_pixels(
        size,
        reference.count(size, triangles),
        drawing.count(size, { mesh = drawing.mesh(triangles) })
      )
    end
  end)

  describe("of points and lines", function()
    it("makes a point a square", function()
      local point = drawing.mesh { { { 3.5, 4.5 } } }
      assert_coverage(EIGHT, drawing.within(3, 4, 4, 5), { mesh = point })
      assert_coverage(EIGHT, drawing.within(2, 3, 5, 6), { mesh = point, point_size = 3 })
      assert_coverage(EIGHT, drawing.within(2, 3, 4, 5), { mesh = point, point_size = 2 })
    end)

    it("makes a line a rectangle, whichever way it runs", function()
      for _, ends in ipairs { { { 1, 3.5 }, { 6, 3.5 } }, { { 6, 3.5 }, { 1, 3.5 } } } do
        assert_coverage(EIGHT, drawing.within(1, 3, 6, 4), { mesh = drawing.mesh { ends }, cull = "back" })
        assert_coverage(EIGHT, drawing.within(1, 2, 6, 5), { mesh = drawing.mesh { ends }, line_width = 3 })
      end
    end)

    it("covers the samples within half the width of a slanted line", function()
      local size = { width = 50, height = 21 }
      for _ = 1, 20 do
        local a, b = F.vec2(uniform(-9, 59), uniform(-9, 30)), F.vec2(uniform(0, 50), uniform(0, 21))
        local width, length, along = uniform(0.5, 6), (b - a):length(), (b - a):normalize()
        assert_coverage(size, function(x, y)
          local p = F.vec2(x + 0.5, y + 0.5) - a
          local t = p:dot(along)
          local margin = math.min(t, length - t, width / 2 - math.abs(p.x * along.y - p.y * along.x))
          return math.abs(margin) > 0.01 and (margin > 0 and 1 or 0) or nil
        end, { mesh = drawing.mesh { { { a.x, a.y }, { b.x, b.y } } }, line_width = width })
      end
    end)

    it("draws a wireframe as the lines along its edges, and culls it by its faces", function()
      local size, a, b, c = { width = 40, height = 30, samples = 4 }, { 3.25, 2 }, { 9, 27.5 }, { 45, 11 }
      local lines =
        drawing.covered(size, { mesh = drawing.mesh { { a, b }, { b, c }, { c, a } }, line_width = 2 })
      local draw = { mesh = drawing.mesh { { a, b, c } }, wireframe = true, line_width = 2, cull = "back" }
      assert_pixels(size, lines, drawing.covered(size, draw))
      draw.cull = "front"
      assert_coverage(size, 0, draw)
    end)
  end)
end)
