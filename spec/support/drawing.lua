-- Shorthand for the rasterizer's specs. A triangle is three corners { x, y, depth }, in pixels.
local F = require "frustum"
local geometry = require "spec.support.geometry"

local drawing = {}

drawing.SAMPLE_COUNTS = { 1, 2, 4, 8 }
drawing.BLACK, drawing.WHITE = { 0, 0, 0, 1 }, { 1, 1, 1, 1 }
drawing.RED, drawing.GREEN, drawing.BLUE = { 1, 0, 0, 1 }, { 0, 1, 0, 1 }, { 0, 0, 1, 1 }

function drawing.uniform(low, high)
  return low + (high - low) * math.random()
end

function drawing.merge(into, from)
  for key, value in pairs(from or {}) do
    into[key] = value
  end
  return into
end

drawing.perspective = geometry.square_lens

-- Takes (x, y, -depth) to that pixel and depth.
function drawing.pixel_camera(size)
  return F.orthographic { left = 0, right = size.width, bottom = size.height, top = 0, near = 0, far = 1 }
end

-- Mesh data for a list of triangles, lines or points. Each may have a `color`.
function drawing.mesh_data(primitives)
  local positions, colors = {}, {}
  for _, corners in ipairs(primitives) do
    for _, corner in ipairs(corners) do
      local at = #positions
      positions[at + 1], positions[at + 2], positions[at + 3] = corner[1], corner[2], -(corner[3] or 0.5)
      for _, channel in ipairs(corner.color or corners.color or drawing.WHITE) do
        colors[#colors + 1] = channel
      end
    end
  end
  return {
    positions = positions,
    colors = colors,
    primitive = ({ "points", "lines", "triangles" })[#primitives[1]],
  }
end

function drawing.mesh(primitives)
  return F.mesh(drawing.mesh_data(primitives))
end

-- A draw of a rectangle that faces the pixel camera.
function drawing.rectangle(x0, y0, x1, y1, depth, color, options)
  local a, b, c, d = { x0, y0, depth }, { x0, y1, depth }, { x1, y1, depth }, { x1, y0, depth }
  local mesh = drawing.mesh { { a, b, c }, { a, c, d } }
  return drawing.merge({ mesh = mesh, uniforms = color and { color = color } }, options)
end

-- A draw that covers any target of the specs.
function drawing.sheet(depth, color, options)
  return drawing.rectangle(-1, -1, 2000, 2000, depth, color, options)
end

-- Renders a pass on a new float target with ids. By default it has the pixel camera and clears to transparent.
function drawing.render(options, pass)
  local target = F.target(drawing.merge({ color = "rgba32f", ids = true }, options))
  target:render(drawing.merge({ camera = drawing.pixel_camera(options), clear = true }, pass))
  return target
end

-- Returns count(x, y): how often the draw hits the pixel's samples, all added up.
function drawing.count(size, draw, pass)
  local STEP = 1 / 1024
  local adding =
    drawing.merge({ blend = "add", depth_test = false, uniforms = { color = { 1, 1, 1, STEP } } }, draw)
  local image = drawing.render(size, drawing.merge({ adding }, pass)):image()
  return function(x, y)
    return math.floor(select(4, image:get(x, y)) / STEP * (size.samples or 1) + 0.5)
  end
end

-- Returns count(x, y): how many of the pixel's samples an opaque draw covers.
function drawing.covered(size, draw, pass)
  local image = drawing.render(size, drawing.merge({ draw }, pass)):image()
  return function(x, y)
    return math.floor(select(4, image:get(x, y)) * (size.samples or 1) + 0.5)
  end
end

-- Raises at the first pixel where actual(x, y) is not expected(x, y). That may be a constant, and nil skips a pixel.
function drawing.assert_pixels(size, expected, actual, tolerance)
  local compared = 0
  for y = 0, size.height - 1 do
    for x = 0, size.width - 1 do
      local want = expected
      if type(expected) == "function" then
        want = expected(x, y)
      end
      if want then
        local got = actual(x, y)
        compared = compared + 1
        local is_close = got == want or math.abs(got - want) <= (tolerance or 0)
        if not is_close then
          error(("pixel (%d, %d): expected %.9g, got %.9g"):format(x, y, want, got), 2)
        end
      end
    end
  end
  assert(compared > 0, "no pixel was compared")
end

-- Returns read(x, y) for a target's "id" or "depth", or a color channel from 1 to 4.
function drawing.reader(target, what)
  local image = type(what) == "number" and target:image()
  return function(x, y)
    return image and (select(what, image:get(x, y))) or target[what](target, x, y)
  end
end

-- Returns the function that is `value` within a range of pixels, the high ends left out, and 0 elsewhere.
function drawing.within(x0, y0, x1, y1, value)
  return function(x, y)
    return x >= x0 and x < x1 and y >= y0 and y < y1 and (value or 1) or 0
  end
end

-- Triangles of all sizes up to `reach`, each at a depth of its own. Their corners lie on grids of 1/256 to 1/2 pixel,
-- so that many edges run through samples.
function drawing.random_triangles(size, count, reach)
  local triangles = {}
  for i = 1, count do
    local x, y = drawing.uniform(0, size.width), drawing.uniform(0, size.height)
    local radius, grid = reach ^ drawing.uniform(-0.2, 1), ({ 2, 8, 16, 256 })[math.random(4)]
    local function near(center)
      return math.floor((center + drawing.uniform(-radius, radius)) * grid) / grid
    end
    local depth = (i * 7919 % 65521 + 1) / 65536
    triangles[i] = { color = { math.random(), math.random(), math.random(), 1 } }
    for corner = 1, 3 do
      triangles[i][corner] = { near(x), near(y), depth }
    end
  end
  return triangles
end

-- A sheet of cells * cells quads, cut into triangles at random. place(u, v) gives the corner at u, v in 0..1.
function drawing.tessellation(cells, place)
  local corners, triangles = {}, {}
  for row = 0, cells do
    corners[row] = {}
    for column = 0, cells do
      local u, v = (column + drawing.uniform(-0.2, 0.2)) / cells, (row + drawing.uniform(-0.2, 0.2)) / cells
      corners[row][column] = place(u, v)
    end
  end
  for row = 1, cells do
    for column = 1, cells do
      local a, b = corners[row - 1][column - 1], corners[row][column - 1]
      local c, d = corners[row][column], corners[row - 1][column]
      if math.random(2) == 1 then
        a, b, c, d = b, c, d, a
      end
      triangles[#triangles + 1] = { a, b, c }
      triangles[#triangles + 1] = { a, c, d }
    end
  end
  return triangles
end

function drawing.color_of(pass, options)
  return { drawing.render(drawing.merge({ width = 1, height = 1 }, options), pass):image():get(0, 0) }
end

return drawing
