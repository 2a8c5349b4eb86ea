-- Draws the pictures of docs/tutorial.md: one triangle at each stage of its way to the pixels.
local F = require "frustum"

local WIDTH = math.floor((tonumber(os.getenv "WIDTH") or 800) * 0.6)
local HEIGHT = math.floor(WIDTH * 0.75)
local PAPER, INK, GRID = F.srgb "#fbfaf7", F.srgb "#4a5568", F.srgb "#c5cad3"
local ORANGE, PALE, DARK = F.srgb "#f08a24", F.srgb "#fbdcb8", F.srgb "#9c4a00"
local AXES = { F.srgb "#d64545", F.srgb "#3c9d4e", F.srgb "#3b6fd4" }

-- The tutorial's own numbers.
local triangle = { F.vec3(-1.5, -0.8, 0), F.vec3(3, -0.4, 0), F.vec3(0, 1, 0) }
local model = F.translation { 0.5, 0.2, -1 } * F.rotation({ 0, 1, 0 }, 0.1)
local view = F.look_at({ -0.5, 1, 2 }, { 0, 0.2, -1 })
local lens = F.perspective { fov_y = math.rad(45), aspect = 4 / 3, near = 1.5, far = 5.5 }
local COLUMNS, ROWS = 16, 12
local SAMPLES = { { 6, 2 }, { 14, 6 }, { 2, 10 }, { 10, 14 } } -- in sixteenths of a pixel

local function map(list, change)
  local changed = {}
  for i, item in ipairs(list) do
    changed[i] = change(item)
  end
  return changed
end

local function moved(points, matrix)
  return map(points, function(point)
    return matrix:transform_point(point)
  end)
end

local function draw(primitive, points, color, size)
  local positions = F.array("f32", 3 * #points)
  for i, point in ipairs(points) do
    positions:write(3 * i - 2, F.vec3():set(point))
  end
  size = math.max(1, (size or 1.5) * WIDTH / 480)
  local mesh = F.mesh { positions = positions, primitive = primitive }
  return {
    mesh = mesh,
    uniforms = { color = color },
    line_width = size,
    point_size = size,
    depth_test = false,
  }
end

local function polygon(corners, fill, outline)
  local fan, edges = {}, {}
  for i, corner in ipairs(corners) do
    local following = corners[i % #corners + 1]
    fan[3 * i - 2], fan[3 * i - 1], fan[3 * i] = corners[1], corner, following
    edges[2 * i - 1], edges[2 * i] = corner, following
  end
  return { fill and draw("triangles", fan, fill) or {}, draw("lines", edges, outline) }
end

local function axes(length)
  return map({ 1, 2, 3 }, function(k)
    local tip = { 0, 0, 0 }
    tip[k] = length
    return draw("lines", { { 0, 0, 0 }, tip }, AXES[k], 2.5)
  end)
end

-- The twelve edges of the cube from -1 to 1, after `place` has moved each corner.
local function cube(place)
  local ends = {}
  for edge = 0, 11 do
    for side = -1, 1, 2 do
      local corner, axis = {}, math.floor(edge / 4)
      corner[axis + 1], corner[(axis + 1) % 3 + 1] = side, edge % 2 * 2 - 1
      corner[(axis + 2) % 3 + 1] = edge % 4 < 2 and -1 or 1
      ends[#ends + 1] = place(F.vec3():set(corner))
    end
  end
  return draw("lines", ends, INK)
end

local function frustum_of(camera)
  local from_cube = assert(camera:matrix():inverse())
  return cube(function(corner)
    return from_cube:transform_point(corner)
  end)
end

local function save(name, draws, camera)
  camera = camera or F.fit_camera(draws, { aspect = WIDTH / HEIGHT, from = { 0.2, 0.75, 1 }, fov_y = 0.4 })
  local target = F.target { width = WIDTH, height = HEIGHT, samples = 8 }
  assert(
    target:render({ camera = camera, clear = PAPER, draws }):image():save("out/tutorial-" .. name .. ".png")
  )
end

local in_world = moved(triangle, model)
local in_view = moved(in_world, view)
save("model", { polygon(triangle, ORANGE, DARK), axes(1) })
save("world", { axes(1), polygon(in_world, ORANGE, DARK), frustum_of(lens * view) })
save("view", { polygon(in_view, ORANGE, DARK), frustum_of(lens), axes(1) })

-- Clip space has four axes. The pictures leave out z, and show w running away from the eye.
local function without_z(point)
  return F.vec3(point.x, point.y, -point.w)
end
local in_clip = map(in_view, function(point)
  return lens * F.vec4(point.x, point.y, point.z, 1)
end)
local clipped = F.clip_polygon(in_clip, lens)
local pyramid = cube(function(corner)
  local w = corner.z < 0 and 1.5 or 5.5
  return F.vec3(corner.x * w, corner.y * w, -w)
end)
local whole = map(in_clip, without_z)
save("clip", { polygon(whole, ORANGE, DARK), pyramid })
save("clipping", { polygon(whole, PALE, PALE), polygon(map(clipped, without_z), ORANGE, DARK), pyramid })

local divided = map(clipped, function(point)
  return F.vec3(point.x, point.y, point.z) / point.w
end)
local depth_away = F.scaling { 1, 1, -1 }
save("divide", { polygon(moved(divided, depth_away), ORANGE, DARK), cube(F.vec3().copy) })

local on_screen = moved(divided, F.viewport(COLUMNS, ROWS))
local screen =
  F.orthographic { left = -0.4, right = COLUMNS + 0.4, top = -0.3, bottom = ROWS + 0.3, near = -2, far = 2 }
local grid = {}
for x = 0, COLUMNS do
  grid[#grid + 1] = draw("lines", { { x, 0, 0 }, { x, ROWS, 0 } }, GRID, 1)
end
for y = 0, ROWS do
  grid[#grid + 1] = draw("lines", { { 0, y, 0 }, { COLUMNS, y, 0 } }, GRID, 1)
end
save("viewport", { polygon(on_screen, ORANGE, DARK), grid }, screen)

-- The last two pictures enlarge what the rasterizer really draws.
local function enlarged(samples, dot)
  local target = F.target { width = COLUMNS, height = ROWS, samples = #samples }
  local shown = draw("triangles", in_world, ORANGE)
  local image, squares, dots = target:render({ camera = lens * view, clear = PAPER, shown }):image(), {}, {}
  for pixel = 0, COLUMNS * ROWS - 1 do
    local x, y = pixel % COLUMNS, math.floor(pixel / COLUMNS)
    local color = { image:get(x, y) }
    local corners = { { x, y, 0 }, { x + 1, y, 0 }, { x + 1, y + 1, 0 }, { x, y + 1, 0 } }
    squares[pixel + 1] = polygon(corners, color, color)
    for _, sample in ipairs(samples) do
      dots[#dots + 1] = { x + sample[1] / 16, y + sample[2] / 16, 0 }
    end
  end
  return { squares, grid, draw("points", dots, INK, dot), polygon(on_screen, nil, DARK) }
end
save("coverage", enlarged({ { 8, 8 } }, 3.5), screen)
save("samples", enlarged(SAMPLES, 2.2), screen)
print "out/tutorial-*.png"
