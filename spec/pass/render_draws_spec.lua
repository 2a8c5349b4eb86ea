-- The options of a pass and its draws, and the order in which they take effect.
require "frustum.busted"
local F = require "frustum"
local drawing = require "spec.support.drawing"
local reference = require "spec.support.reference_raster"

local sl = F.sl
local assert_pixels, reader, sheet, within =
  drawing.assert_pixels, drawing.reader, drawing.sheet, drawing.within
local RED, GREEN, BLUE, BLACK = drawing.RED, drawing.GREEN, drawing.BLUE, drawing.BLACK

local function offsets(list)
  local bytes = {}
  for i, offset in ipairs(list) do
    bytes[i] = F.translation(offset):bytes "columns"
  end
  return table.concat(bytes)
end

local right_half = F.shader {
  uniforms = { color = F.vec4(1, 1, 1, 1) },
  fragment = function(v, u)
    sl.discard_if(sl.lt(v.pixel.x, 35))
    return u.color
  end,
}

for _, samples in ipairs { 1, 4 } do
  describe(("draws with %d samples"):format(samples), function()
    local size = { width = 70, height = 21, samples = samples }

    local function render(pass)
      return drawing.render(size, pass)
    end

    -- The color, depth and id of a pixel on the right.
    local function outcome(pass)
      local target = render(pass)
      return { { target:image():get(66, 9) }, target:depth(66, 9), target:id(66, 9) }
    end

    it("show the nearest, in any order", function()
      local near, far = sheet(0.25, RED, { id = 1 }), sheet(0.5, GREEN, { id = 2 })
      assert.is_close({ RED, 0.25, 1 }, outcome { near, far })
      assert.is_close({ RED, 0.25, 1 }, outcome { far, near })
    end)

    it("give a tie to the first, or to the last under less_equal", function()
      for test, winner in pairs { less = 1, less_equal = 3 } do
        local colors, draws, triangles = { RED, GREEN, BLUE }, {}, {}
        for i, color in ipairs(colors) do
          draws[i] = sheet(0.5, color, { id = i, depth_test = test })
          triangles[i] = { { 0, 0 }, { 0, 99 }, { 999, 0 }, color = color }
        end
        assert.is_close({ colors[winner], 0.5, winner }, outcome(draws))
        assert.is_close(
          { colors[winner], 0.5, 0 },
          outcome { { mesh = drawing.mesh(triangles), depth_test = test } }
        )
        local stack = offsets { { 0, 0, 0 }, { 0, 0, 0 }, { 0, 0, 0 } }
        assert.equal(
          winner,
          outcome({ sheet(0.5, RED, { instances = stack, id = 1, depth_test = test }) })[3]
        )
      end
    end)

    it("meet their own depth exactly when drawn again", function()
      math.randomseed(3)
      local mesh = drawing.mesh(drawing.tessellation(12, function(u, v)
        return { 60 * u ^ 3 - 25, 40 * v - 20, 3 + 5 * u + v }
      end))
      local target, camera = F.target(drawing.merge({ ids = true }, size)), drawing.perspective()
      target:render { camera = camera, clear = true, { mesh = mesh, id = 1 } }
      target:render { camera = camera, { mesh = mesh, id = 2, blend = "over", depth_test = "less_equal" } }
      target:render { camera = camera, { mesh = mesh, id = 3 } }
      assert_pixels(size, 2, reader(target, "id"))
    end)

    it("neither test nor write depth under depth_test = false", function()
      assert.is_close(
        { GREEN, 0.25, 0 },
        outcome { sheet(0.25, RED), sheet(0.5, GREEN, { depth_test = false }) }
      )
      assert.is_close(
        { RED, 0.5, 0 },
        outcome { sheet(0.25, GREEN, { depth_test = false }), sheet(0.5, RED) }
      )
    end)

    it("test depth and keep it under depth_write = false", function()
      local ghost = sheet(0.25, GREEN, { depth_write = false })
      assert.is_close({ GREEN, 0.5, 0 }, outcome { sheet(0.5, RED), ghost })
      assert.is_close({ RED, 0.5, 0 }, outcome { ghost, sheet(0.5, RED) })
      assert.is_close({ RED, 0.125, 0 }, outcome { sheet(0.125, RED), ghost })
    end)

    it("add depth_bias and slope_bias, within 0..1", function()
      assert.is_close(0.625, outcome({ sheet(0.5, RED, { depth_bias = 0.125 }) })[2])
      assert.is_close(0, outcome({ sheet(0.5, RED, { depth_bias = -0.75 }) })[2])
      assert.is_close(GREEN, outcome({ sheet(0.5, RED), sheet(0.5, GREEN, { depth_bias = -1e-4 }) })[1])
      local ramp = drawing.mesh { { { 0, 0, 0 }, { 0, 400, 0 }, { 100, 0, 0.5 } } }
      local biased = outcome({ { mesh = ramp, slope_bias = 2 } })[2]
      assert.is_close(2 * 0.005, biased - outcome({ { mesh = ramp } })[2], 1e-5)
    end)

    it("blend over, in order, with straight alpha", function()
      local red = sheet(0.5, { 1, 0, 0, 0.5 }, { blend = "over", depth_write = false })
      local green = sheet(0.75, { 0, 1, 0, 0.25 }, { blend = "over", depth_write = false })
      assert.is_close({ 0.375, 0.25, 0.375, 1 }, outcome({ clear = BLUE, red, green })[1])
      assert.is_close({ 0.5, 0.125, 0.375, 1 }, outcome({ clear = BLUE, green, red })[1])
      assert.is_close({ 0.6, 0.4, 0, 0.625 }, outcome({ red, green })[1])
      assert.is_close({ 0.5, 0, 0.5, 1 }, outcome({ sheet(0.9, BLUE), red })[1])
      assert.is_close(BLUE, outcome({ red, sheet(0.9, BLUE) })[1])
      assert.is_close(BLUE, outcome({ sheet(0.1, BLUE), red })[1])
    end)

    it("add rgb times alpha, and alpha", function()
      local red = sheet(0.5, { 1, 0, 0, 0.5 }, { blend = "add", depth_test = false })
      local green = sheet(0.5, { 0, 1, 0, 0.25 }, { blend = "add", depth_test = false })
      assert.is_close({ 0.5, 0.25, 0, 0.75 }, outcome({ red, green })[1])
      assert.is_close({ 0.5, 0.25, 1, 1.75 }, outcome({ clear = BLUE, red, green })[1])
    end)

    it("blend thousands of triangles in the order of their indices", function()
      math.randomseed(4)
      local triangles, expected = drawing.random_triangles(size, 3000, 5), {}
      for _, triangle in ipairs(triangles) do
        triangle.color[4] = 0.5
        reference.cover(size, triangle, function(x, y, sample)
          local at = (y * size.width + x) * samples + sample
          expected[at] = ((expected[at] or 0) + triangle.color[1]) / 2
        end)
      end
      local target =
        render { clear = BLACK, { mesh = drawing.mesh(triangles), blend = "over", depth_test = false } }
      assert_pixels(size, function(x, y)
        local sum = 0
        for sample = 1, samples do
          sum = sum + (expected[(y * size.width + x) * samples + sample] or 0)
        end
        return sum / samples
      end, reader(target, 1), 1e-4)
    end)

    it("write nothing where the shader discards", function()
      local cut, behind = sheet(0.25, RED, { shader = right_half, id = 1 }), sheet(0.5, GREEN, { id = 0 })
      for _, pass in ipairs { { cut, behind }, { behind, cut } } do
        local target = render(pass)
        assert_pixels(size, within(35, 0, 70, 21), reader(target, 1))
        assert_pixels(size, within(35, 0, 70, 21), reader(target, "id"))
        assert.is_close({ 0.5, 0.25 }, { target:depth(34, 3), target:depth(35, 3) })
      end
      local depth_only = drawing.render(drawing.merge({ color = false, ids = false }, size), { cut })
      assert.is_close({ 1, 0.25 }, { depth_only:depth(34, 3), depth_only:depth(35, 3) })
    end)

    it("count the ids of instances up from id", function()
      local instances = offsets { { 0, 0, 0 }, { 500, 0, 0 }, { 10, 0, 0 }, { 20, 0, 0 } }
      local target =
        render { drawing.rectangle(0, 0, 10, 21, 0.5, RED, { instances = instances, id = 4294967290 }) }
      local ids = { target:id(5, 5), target:id(15, 5), target:id(25, 5), target:id(35, 5) }
      assert.same({ 4294967290, 4294967292, 4294967293, 0 }, ids)
    end)

    it("take instances as a table, an array or a string, and none at all", function()
      local numbers = F.translation({ 10, 0, 0 }):to_table "columns"
      for _, instances in ipairs { numbers, F.array("f32", numbers), F.array("f32", numbers):bytes() } do
        local draw = drawing.rectangle(0, 0, 5, 5, 0.5, nil, { instances = instances })
        assert_pixels(size, within(10, 0, 15, 5, samples), drawing.covered(size, draw))
      end
      assert_pixels(size, 0, drawing.covered(size, sheet(0.5, nil, { instances = {} })))
    end)

    it("run nested lists in order", function()
      local function over(color)
        return sheet(0.5, color, { depth_test = false })
      end
      assert.is_close(GREEN, outcome({ { over(RED), {}, { { over(BLUE) } } }, over(GREEN) })[1])
      assert.is_close(BLUE, outcome({ over(GREEN), { over(RED), { over(BLUE) } } })[1])
    end)

    it("take the pass's uniforms as defaults", function()
      local uniforms = { color = GREEN, light = { 0, 1, 0 } }
      assert.is_close(GREEN, outcome({ uniforms = uniforms, sheet(0.5) })[1])
      assert.is_close(RED, outcome({ uniforms = uniforms, sheet(0.5, RED) })[1])
      assert.is_close(GREEN, outcome({ uniforms = uniforms, sheet(0.5, RED), sheet(0.25) })[1])
    end)

    it("fit the viewport, and stay inside it", function()
      local left_half = drawing.rectangle(-50, -50, 35, 50)
      for _, case in ipairs {
        { { 10, 3, 40, 9 }, within(10, 3, 30, 12, samples) },
        { { -30, -5, 140, 15 }, within(0, 0, 40, 10, samples) },
      } do
        assert_pixels(size, case[2], drawing.covered(size, left_half, { viewport = case[1] }))
      end
    end)

    it("stay inside the scissor, as does the clear", function()
      local target, camera = render { sheet(0.25, RED, { id = 1 }) }, drawing.pixel_camera(size)
      target:render {
        camera = camera,
        scissor = { 3, 2, 62, 7 },
        clear = GREEN,
        drawing.rectangle(0, 0, 30, 30, 0.5, BLUE),
      }
      assert_pixels(size, within(3, 2, 30, 9), reader(target, 3))
      assert_pixels(size, within(30, 2, 65, 9), reader(target, 2))
      assert.is_close(
        { 0.25, 1, 1, 0 },
        { target:depth(65, 2), target:id(65, 2), target:depth(64, 2), target:id(64, 2) }
      )
      assert_pixels(size, 0, drawing.covered(size, sheet(0.5), { scissor = { 3, 2, 0, 7 } }))
      assert_pixels(
        size,
        within(60, 0, 70, 4, samples),
        drawing.covered(size, sheet(0.5), { scissor = { 60, -5, 99, 9 } })
      )
    end)

    it("keep what is there without a clear, and the colors under clear_depth", function()
      local target, camera = render { sheet(0.25, RED, { id = 1 }) }, drawing.pixel_camera(size)
      target:render { camera = camera, sheet(0.5, GREEN) }
      assert_pixels(size, 1, reader(target, 1))
      target:render { camera = camera, clear_depth = true, drawing.rectangle(0, 0, 30, 30, 0.5, GREEN) }
      assert_pixels(size, within(30, 0, 70, 21), reader(target, 1))
      assert.is_close({ 0.5, 1 }, { target:depth(29, 0), target:depth(30, 0) })
      target:render { camera = camera, clear = true }
      assert.is_close(
        { { 0, 0, 0, 0 }, 1, 0 },
        { { target:image():get(66, 9) }, target:depth(9, 9), target:id(66, 9) }
      )
    end)

    it("give the same picture in one pass as in one pass each", function()
      math.randomseed(5)
      local draws = {}
      for i = 1, 36 do
        local color = { math.random(), math.random(), math.random(), i % 3 == 0 and 0.5 or 1 }
        draws[i] =
          { mesh = drawing.mesh(drawing.random_triangles(size, 9, 60)), uniforms = { color = color }, id = i }
        draws[i].model, draws[i].blend = F.translation { 0, 0, i / 1000 }, i % 3 == 0 and "over" or "none"
        draws[i].shader, draws[i].depth_write = i % 5 == 0 and right_half or nil, i % 4 ~= 0
      end
      local together, apart = render(draws), render {}
      for _, draw in ipairs(draws) do
        apart:render { camera = drawing.pixel_camera(size), draw }
      end
      assert.is_close(apart:image(), together:image(), 1e-5)
      assert.is_true(apart:depth_image():bytes() == together:depth_image():bytes())
      assert.is_true(apart:id_image():bytes() == together:id_image():bytes())
    end)

    it("follow an updated mesh, and a vertex function beyond the mesh's bounds", function()
      local draw = drawing.rectangle(500, 0, 510, 21)
      local moved = F.shader {
        vertex = function(v)
          return { position = v.position - sl.vec3(500, 0, 0) }
        end,
        fragment = function(v)
          return v.color
        end,
      }
      assert_pixels(
        size,
        within(0, 0, 10, 21, samples),
        drawing.covered(size, { mesh = draw.mesh, shader = moved })
      )
      draw.mesh:update { positions = drawing.rectangle(5, 0, 9, 21).mesh:positions() }
      assert_pixels(size, within(5, 0, 9, 21, samples), drawing.covered(size, draw))
    end)
  end)
end

describe("depth", function()
  it("is linear across the picture, and decides where triangles cross", function()
    math.randomseed(6)
    local size = { width = 131, height = 67 }
    local triangles = drawing.random_triangles(size, 200, 90)
    for _, triangle in ipairs(triangles) do
      triangle[1][3], triangle[2][3], triangle[3][3] = math.random(), math.random(), math.random()
    end
    local nearest = reference.nearest(size, triangles)
    for _, color in ipairs { "rgba8", false } do
      local target = drawing.render(
        { width = 131, height = 67, color = color, ids = false },
        { { mesh = drawing.mesh(triangles) } }
      )
      assert_pixels(size, function(x, y)
        return (select(2, nearest(x, y)))
      end, reader(target, "depth"), 2e-5)
    end
  end)
end)
