local F = require "frustum"
local drawing = require "spec.support.drawing"
local process = require "spec.support.process"
local render_scene = require "spec.support.busy_scene"

describe("rendering", function()
  local threads = F.threads()

  after_each(function()
    F.threads(threads)
  end)

  it("gives the same bytes for any thread count", function()
    F.threads(1)
    local exact, shaded = render_scene()
    for _, count in ipairs { 2, 3, 8 } do
      F.threads(count)
      local other_exact, other_shaded = render_scene()
      assert.is_true(exact == other_exact and shaded == other_shaded, count .. " threads")
    end
  end)

  it("gives the same depth and ids on each instruction set", function()
    local exact, path, tried = render_scene(), os.tmpname(), 0
    finally(function()
      os.remove(path)
    end)
    local script = ([[
      local file = assert(io.open(%q, "wb"))
      file:write((require "spec.support.busy_scene"()))
      file:close()]]):format(path)
    for _, set in ipairs { "sse2", "avx2", "avx512", "neon" } do
      local output, ok = process.run(script, { FRUSTUM_CPU = set })
      if ok then
        local file = assert(io.open(path, "rb"))
        local bytes = file:read "*a"
        file:close()
        assert.is_true(exact == bytes, set)
        tried = tried + 1
      else
        assert.matches("bad FRUSTUM_CPU", output)
      end
    end
    assert.is_true(tried > 0)
  end)

  -- One pass skips hidden rows of blocks, and a small one opens only part of a tile.
  for _, samples in ipairs(drawing.SAMPLE_COUNTS) do
    it(("gives the same bytes in one pass as in many, with %d samples"):format(samples), function()
      math.randomseed(samples)
      local size =
        { width = 200, height = 150, samples = samples, color = samples == 2 and "rgba32f" or "srgb8" }
      local draws = {}
      for i, triangle in ipairs(drawing.random_triangles(size, 300, 1000)) do
        for _, corner in ipairs(triangle) do
          corner[3] = corner[3] * drawing.uniform(0.8, 1)
        end
        triangle.color[4] = 0.5
        draws[i] = { mesh = drawing.mesh { triangle }, id = i, blend = i % 5 == 0 and "over" or "none" }
      end
      local function bytes(target)
        return target:image():bytes() .. target:depth_image():bytes() .. target:id_image():bytes()
      end
      local pieced = drawing.render(size)
      bytes(pieced)
      for _, draw in ipairs(draws) do
        pieced:render { camera = drawing.pixel_camera(size), draw }
      end
      assert.is_true(bytes(pieced) == bytes(drawing.render(size, draws)))
      local plain =
        drawing.render(drawing.merge(drawing.merge({}, size), { color = false, ids = false }), draws)
      assert.is_true(plain:depth_image():bytes() == pieced:depth_image():bytes())
    end)
  end

  it("keeps the order through a pass of millions of visible triangles #large", function()
    local size, layers = { width = 250, height = 200 }, 40
    local cells, instances = {}, {}
    for i = 0, size.width * size.height - 1 do
      local x, y = i % size.width, math.floor(i / size.width)
      cells[i + 1] = { { x, y }, { x + 0.5, y + 1 }, { x + 1, y }, color = drawing.WHITE }
    end
    for i = 1, layers do
      instances[i] = F.mat4():bytes "columns"
    end
    local draw = { mesh = drawing.mesh(cells), instances = table.concat(instances), id = 1 }
    drawing.assert_pixels(size, layers, drawing.count(size, draw))
    for test, winner in pairs { less = 1, less_equal = layers } do
      draw.depth_test = test
      drawing.assert_pixels(size, winner, drawing.reader(drawing.render(size, { draw }), "id"))
    end
  end)
end)
