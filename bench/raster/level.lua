-- A generated game level as one mesh, y up: a block of rooms with doors, pillars, curtains and statues. Like a real
-- one, it has a few large triangles that hide much, and many small ones that hide little.
local F = require "frustum"
local parts = require "bench.raster.parts"

local level = {}

local ROOMS, SIDE, HEIGHT = 6, 10, 5

-- The eye is in the middle of a room, and turns by eighths.
function level.camera(heading, aspect)
  local eye, angle = F.vec3(2.5 * SIDE, 1.7, 2.5 * SIDE), (heading + 0.2) * math.pi / 4
  return parts.camera(eye, eye + { math.cos(angle), 0, math.sin(angle) }, aspect, 0.2, 200)
end

-- A sheet of quads, whose corners place(u, v) gives for u and v from 0 to 1.
local function add_sheet(positions, columns, rows, place)
  for i = 0, columns * rows - 1 do
    local u, v = i % columns, math.floor(i / columns)
    for _, corner in ipairs { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 0 }, { 1, 1 }, { 0, 1 } } do
      parts.append(positions, place((u + corner[1]) / columns, (v + corner[2]) / rows))
    end
  end
end

local function add_shape(positions, shape, model)
  for _, number in ipairs(model:transform_points(shape:positions():gather(shape:indices(), 3)):to_table()) do
    positions[#positions + 1] = number
  end
end

-- One of a room's four walls, on the model's x axis: panels around a door, welded to each other and to the floor.
local function add_wall(positions, model, has_door)
  for panel = 0, 9 do
    local left, bottom = panel % 5 * SIDE / 5 - SIDE / 2, math.floor(panel / 5) * HEIGHT / 2
    if panel ~= 2 or not has_door then
      add_sheet(positions, 1, 1, function(u, v)
        return model:transform_point({ left + u * SIDE / 5, bottom + v * HEIGHT / 2, -SIDE / 2 }):unpack()
      end)
    end
  end
end

local function add_curtain(positions, model)
  for side = -1, 1, 2 do
    add_sheet(positions, 48, 12, function(u, v)
      local x = side * (u - 0.5) * 4
      return model
        :transform_point({ x, 0.1 + 4 * v, 0.2 * math.sin(12 * x + v) + 0.01 * side - 2.5 })
        :unpack()
    end)
  end
end

local mesh

function level.mesh()
  if mesh then
    return mesh
  end
  local random, positions = parts.random(7), {}
  local pillar, statue = F.shapes.cylinder { segments = 16 }, F.shapes.torus { segments = 40 }
  local turns = { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } } -- exact, so that corners coincide
  for room = 0, ROOMS * ROOMS - 1 do
    local column, row = room % ROOMS, math.floor(room / ROOMS)
    local x, z = (column + 0.5) * SIDE, (row + 0.5) * SIDE
    for up = 0, 1 do
      add_sheet(positions, 5, 5, function(u, v)
        return x + (u - 0.5) * SIDE, up * HEIGHT, z + (2 * up - 1) * (v - 0.5) * SIDE
      end)
    end
    for _, turn in ipairs(turns) do
      local cos, sin = turn[1], turn[2]
      local model = F.mat4({ cos, 0, sin, x, 0, 1, 0, 0, -sin, 0, cos, z, 0, 0, 0, 1 }, "rows")
      add_wall(
        positions,
        model,
        math.min(column - sin, row - cos) >= 0 and math.max(column - sin, row - cos) < ROOMS
      )
      add_shape(
        positions,
        pillar,
        model * F.compose({ 3, HEIGHT / 2, 3 }, F.quat(), { 0.7, HEIGHT + 0.1, 0.7 })
      )
      add_shape(positions, statue, model * F.translation { random(-4, -2), random(0.5, 3), -4 })
      if random(0, 1) < 0.25 then
        add_curtain(positions, model)
      end
    end
  end
  mesh = F.mesh { positions = positions }
  return mesh
end

--- Boxes with sides of 0.1 to 0.3, scattered near a mesh's vertices.
function level.boxes_near(near, count)
  local random, set, positions = parts.random(8), F.boxes(count), near:positions()
  for i = 1, count do
    local at, min, max = 3 * math.floor(random(0, #positions / 3)), {}, {}
    for k = 1, 3 do
      min[k] = positions[at + k] + random(-0.6, 0.4)
      max[k] = min[k] + random(0.1, 0.3)
    end
    set:set(i, min, max)
  end
  return set
end

return level
