-- One scene that takes every path through the rasterizer, for comparing runs byte by byte.
local F = require "frustum"
local drawing = require "spec.support.drawing"

local uniform = drawing.uniform

local function scattered(count, corners, reach)
  local primitives = {}
  for i = 1, count do
    local x, y, z = uniform(-9, 9), uniform(-9, 9), uniform(0, 12)
    primitives[i] = { color = { math.random(), math.random(), math.random(), uniform(0.3, 1) } }
    for corner = 1, corners do
      primitives[i][corner] =
        { x + uniform(-reach, reach), y + uniform(-reach, reach), z + uniform(-reach, reach) }
    end
  end
  return drawing.mesh(primitives)
end

local function new_pass()
  math.randomseed(8)
  local instances = {}
  for i = 1, 12 do
    instances[i] = F.rotation({ 0.1, 0.2, 1 }, i):bytes "columns"
  end
  return {
    camera = drawing.perspective { aspect = 1.5 } * F.rotation({ 1, 2, 3 }, 0.2),
    clear = { 0.1, 0.2, 0.3, 0.5 },
    {
      mesh = scattered(2000, 3, 0.1),
      instances = table.concat(instances),
      shader = F.shaders.phong,
      id = 100,
    },
    {
      mesh = scattered(30, 3, 4),
      clip_planes = { F.plane(1, 1, 0, 2) },
      slope_bias = 1,
      cull = "back",
      id = 1,
    },
    { mesh = scattered(200, 3, 1), shader = F.shaders.lambert_cutout, id = 2 },
    { mesh = scattered(200, 2, 2), line_width = 1.5, id = 3 },
    { mesh = scattered(200, 1, 0), point_size = 3, id = 4 },
    { mesh = scattered(50, 3, 1), wireframe = true, id = 5 },
    { mesh = scattered(300, 3, 1), blend = "over", depth_write = false, id = 6 },
    { mesh = scattered(200, 3, 1), blend = "sorted" },
    { mesh = scattered(50, 3, 1), blend = "sorted", shader = F.shaders.pbr, uniforms = { transmission = 1 } },
  }
end

local pass = new_pass()

-- Returns the bytes that no shader's arithmetic touches (depth and ids), and those of the colors.
return function()
  local exact, shaded = {}, {}
  for i, options in ipairs {
    { color = "srgb8" },
    { samples = 4 },
    { samples = 8, color = "rgba8", filter = "tent" },
  } do
    local target = drawing.render(drawing.merge({ width = 301, height = 203 }, options), pass)
    exact[i], shaded[i] = target:depth_image():bytes() .. target:id_image():bytes(), target:image():bytes()
  end
  return table.concat(exact), table.concat(shaded)
end
