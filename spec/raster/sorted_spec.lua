local F = require "frustum"
local drawing = require "spec.support.drawing"
local reference = require "spec.support.reference_raster"
require "frustum.busted"

local sheet, BLACK, WHITE = drawing.sheet, drawing.BLACK, drawing.WHITE
local ONE = { width = 1, height = 1 }

local function glass(depth, color, options)
  return sheet(depth, color, drawing.merge({ blend = "sorted" }, options))
end

local color_of = drawing.color_of

local function assert_like_reference(size, triangles, image, tolerance)
  local expected, compared = reference.sorted(size, triangles, 1e-5), 0
  for i = 0, size.width * size.height - 1 do
    local x, y = i % size.width, math.floor(i / size.width)
    local want, got = { expected(x, y) }, { image:get(x, y) }
    for c = 1, #want do
      local value = c < 4 and got[c] * got[4] or got[c]
      if not (math.abs(value - want[c]) <= tolerance) then -- luacheck: ignore 581
        error(("pixel (%d, %d), channel %d: expected %.7g, got %.7g"):format(x, y, c, want[c], value))
      end
    end
    compared = compared + #want / 4
  end
  assert.is_true(compared > 0.9 * size.width * size.height)
end

-- Triangles that cross each other, in draws of which every fourth is opaque.
local function random_scene(size, count, reach)
  local triangles, pass, batch = drawing.random_triangles(size, count, reach), {}, {}
  for i, triangle in ipairs(triangles) do
    triangle.opaque = #pass % 4 == 3
    triangle.color[4] = triangle.opaque and 1 or math.random()
    for _, corner in ipairs(triangle) do
      corner[3] = math.random(triangle.opaque and 500 or 1, 1023) / 1024
    end
    batch[#batch + 1] = triangle
    if i % 10 == 0 then
      pass[#pass + 1] = { mesh = drawing.mesh(batch), blend = triangle.opaque and "none" or "sorted" }
      batch = {}
    end
  end
  return triangles, pass
end

-- Instances of a sheet whose color runs from red to blue with its depth.
local BY_DEPTH = F.shader {
  uniforms = { alpha = 1 },
  fragment = function(v, u)
    return F.sl.vec4(1 + v.position.z, 0, -v.position.z, u.alpha)
  end,
}

local function pile(count, depth_of, alpha, mesh)
  local matrices, red, through, depths = F.array("f32", 16 * count), 0, 1, {}
  for i = 1, count do
    local at = 16 * (i - 1)
    depths[i] = depth_of(i)
    matrices[at + 1], matrices[at + 6], matrices[at + 11], matrices[at + 16] = 1, 1, 1, 1
    matrices[at + 15] = -depths[i]
  end
  table.sort(depths)
  for _, depth in ipairs(depths) do
    red, through = red + through * alpha * (1 - depth), through * (1 - alpha)
  end
  mesh = mesh or drawing.mesh { { { -1, -1, 0 }, { 500, -1, 0 }, { -1, 500, 0 } } }
  return {
    mesh = mesh,
    instances = matrices,
    blend = "sorted",
    shader = BY_DEPTH,
    uniforms = { alpha = alpha },
  },
    red
end

local function shuffled(i)
  return (i * 7919 % 65521 + 1) / 65536
end

describe("sorted blending", function()
  local threads = F.threads()
  after_each(function()
    F.threads(threads)
  end)

  for _, samples in ipairs(drawing.SAMPLE_COUNTS) do
    it(("agrees with the reference on crossing triangles, with %d samples"):format(samples), function()
      math.randomseed(40 + samples)
      local size = { width = 70, height = 13, samples = samples }
      local triangles, pass = random_scene(size, 120, 90)
      assert_like_reference(size, triangles, drawing.render(size, pass):image(), 2e-5)
      size.shading, size.ids = "sample", false
      assert_like_reference(size, triangles, drawing.render(size, pass):image(), 2e-5)
      size.shading, size.color = "pixel", "rgba8"
      assert_like_reference(size, triangles, drawing.render(size, pass):image(), 0.008)
    end)
  end

  it("orders each sample where whole sheets cross inside a pixel", function()
    local size, triangles = { width = 12, height = 2, samples = 4, ids = false }, {}
    for i, slope in ipairs { 0.4, -0.3, 0.1 } do
      local a, b = { -94.5 - i / 8, -99, 0.5 - slope }, { 105.5 - i / 8, -99, 0.5 + slope }
      triangles[i] = { a, b, { 5.5 - i / 8, 99, 0.5 }, color = { i % 2, i / 3, 0, 0.7 } }
    end
    local image = drawing.render(size, { { mesh = drawing.mesh(triangles), blend = "sorted" } }):image()
    assert_like_reference(size, triangles, image, 2e-5)
  end)

  it("keeps each sample's own color at a faint edge, for an overlay to cover", function()
    local faint = drawing.rectangle(0, 0, 0.5, 1, 0.5, { 1, 1, 1, 0.02 }, { blend = "sorted" })
    local cover = drawing.rectangle(0, 0, 0.5, 1, 0.25, BLACK, { depth_test = false })
    assert.is_close(0.01, color_of({ clear = BLACK, faint }, { samples = 4 })[1])
    assert.is_close(BLACK, color_of({ clear = BLACK, faint, cover }, { samples = 4 }))
  end)

  it("puts the later of two at one depth in front, and is tested like any draw", function()
    local red, blue = glass(0.5, { 1, 0, 0, 0.5 }), glass(0.5, { 0, 0, 1, 0.5 })
    assert.is_close({ 0.25, 0, 0.5, 1 }, color_of { clear = BLACK, red, blue })
    assert.is_close({ 0.5, 0, 0.25, 1 }, color_of { clear = BLACK, blue, red })
    assert.is_close(WHITE, color_of { red, sheet(0.5, WHITE) })
    red.depth_test = "less_equal"
    assert.is_close({ 1, 0.5, 0.5, 1 }, color_of { red, sheet(0.5, WHITE) })
    red.depth_bias = -0.01
    assert.is_close({ 0.5, 0, 0.25, 1 }, color_of { clear = BLACK, red, blue })
  end)

  it("writes no depth, and the id of the nearest fragment that shows", function()
    for _, color in ipairs { "srgb8", false } do
      local target = drawing.render({ width = 1, height = 1, samples = 4, color = color }, {
        glass(0.1, { 1, 1, 1, 0 }, { id = 1 }),
        glass(0.2, { 1, 1, 1, 0.5 }),
        glass(0.3, { 1, 1, 1, 0.5 }, { id = 3 }),
        glass(0.4, { 1, 1, 1, 0.5 }, { id = 4 }),
        sheet(0.75, WHITE, { id = 5 }),
      })
      assert.is_close({ 0.75, 3 }, { target:depth(0, 0), target:id(0, 0) })
    end
  end)

  it("leaves out what its shader discards", function()
    local right_half = F.shader {
      fragment = function(v)
        F.sl.discard_if(F.sl.lt(v.position.x, 1))
        return F.sl.vec4(0, 1, 0, 1)
      end,
    }
    local pass = { glass(0.2, nil, { shader = right_half }), glass(0.5, { 1, 0, 0, 1 }) }
    local image = drawing.render({ width = 2, height = 1 }, pass):image()
    assert.is_close({ drawing.RED, drawing.GREEN }, { { image:get(0, 0) }, { image:get(1, 0) } })
  end)

  it("dims what is added behind it, and lies under the overlays after it", function()
    local glow = sheet(0.5, { 0, 1, 0, 0.5 }, { blend = "add", depth_write = false })
    local color = color_of({ clear = BLACK, glass(0.2, { 1, 0, 0, 0.5 }), glow }, { color = "rgba8" })
    assert.is_close({ 0.5, 0.25, 0, 1 }, color, 0.003)
    local backdrop, label =
      sheet(0.1, WHITE, { depth_test = false }), sheet(0.9, BLACK, { depth_test = false })
    assert.is_close({ 1, 0.5, 0.5, 1 }, color_of { backdrop, glass(0.2, { 1, 0, 0, 0.5 }) })
    assert.is_close(BLACK, color_of { glass(0.2, { 1, 0, 0, 0.5 }), label })
  end)

  it("takes more layers than a tile can hold at once", function()
    local draw, red = pile(150, shuffled, 0.02)
    local size = { width = 66, height = 64, samples = 2 }
    drawing.assert_pixels(size, red, drawing.reader(drawing.render(size, { clear = BLACK, draw }), 1), 1e-5)
  end)

  it("takes more layers than a block can hold at once, in any order", function()
    local size = { width = 2, height = 1, samples = 2 }
    local function back_to_front(i)
      return 1 - i / 32768
    end
    for _, depth_of in ipairs { shuffled, back_to_front } do
      local draw, red = pile(20000, depth_of, 2 ^ -13)
      drawing.assert_pixels(size, red, drawing.reader(drawing.render(size, { clear = BLACK, draw }), 1), 1e-4)
    end
  end)

  it("keeps the order of drawing among more ties than a block can hold", function()
    local pass, red, mesh = { clear = BLACK }, 0, sheet(0.5).mesh
    for i = 1, 20 do
      local color, instances = { i / 20, 0, 0, 2 ^ -12 }, F.mat4():bytes("columns"):rep(1000)
      pass[i] = { mesh = mesh, blend = "sorted", instances = instances, uniforms = { color = color } }
      red = color[1] + (red - color[1]) * (1 - color[4]) ^ 1000
    end
    assert.is_close(red, drawing.render(ONE, pass):image():get(0, 0), 1e-4)
  end)

  it("takes more triangles than a round can hold, with the same bytes on any number of threads", function()
    local specks = {}
    for i = 0, 127 do
      local x, y = i % 64 + (i == 0 and 64 or 0), math.floor(i / 64)
      specks[i + 1] = { { x, y, 0 }, { x + 1.2, y, 0 }, { x, y + 1.2, 0 } }
    end
    local draw, red = pile(4200, shuffled, 2 ^ -11, drawing.mesh(specks))
    local cover, bytes = drawing.rectangle(2, 0, 63, 2, 0, BLACK), {} -- so that most need no shading
    for i, count in ipairs { 1, 3 } do
      F.threads(count)
      local image = drawing
        .render({ width = 65, height = 2, ids = false }, { clear = BLACK, draw, cover })
        :image()
      assert.is_close(
        { 0, red, red, red },
        { image:get(0, 0), image:get(64, 0), image:get(1, 0), (image:get(63, 1)) },
        1e-4
      )
      bytes[i] = image:bytes()
    end
    assert.is_true(bytes[1] == bytes[2])
  end)
end)

describe("a blended draw", function()
  it("leaves ids alone where it is wholly clear", function()
    for _, blend in ipairs { "over", "add" } do
      for _, color in ipairs { "srgb8", false } do
        local target = drawing.render({ width = 2, height = 1, color = color }, {
          sheet(0.75, WHITE, { id = 5 }),
          sheet(0.5, { 1, 1, 1, 0 }, { id = 6, blend = blend }),
          drawing.rectangle(1, 0, 2, 1, 0.25, { 1, 1, 1, 0.1 }, { id = 7, blend = blend }),
        })
        assert.same({ 5, 7 }, { target:id(0, 0), target:id(1, 0) })
      end
    end
  end)
end)
