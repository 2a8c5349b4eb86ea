-- Renders training data for a list of camera poses: color, depth, normals and a mask for each named object.
--
--     out/data_set.json           the camera, the poses and the masks' names
--     out/data_set-N-color.png    and the same as .jpg
--     out/data_set-N-z.npy        meters along the view axis; infinite for the background
--     out/data_set-N-z.png        the same in millimeters, in 16 bits; 0 for the background
--     out/data_set-N-normals.npy  x, y, z in the camera's space, and 1 where there is a surface
--     out/data_set-N-masks.png    each object's id, in 16 bits
local F = require "frustum"
local sl = F.sl

local WIDTH = tonumber(os.getenv "WIDTH") or 640
local HEIGHT = math.floor(WIDTH * 3 / 4)
local PREFIX = arg[1] or "out/data_set"

-- As a calibration with OpenCV gives it.
local LENS = {
  fx = 0.95 * WIDTH,
  fy = 0.96 * WIDTH,
  cx = 0.51 * WIDTH,
  cy = 0.47 * HEIGHT,
  width = WIDTH,
  height = HEIGHT,
  near = 0.1,
  far = 20,
}

-- From the world to a camera with x right, y down and z forward.
local function pose(eye, aim)
  return F.scaling { 1, -1, -1 } * F.look_at(eye, aim)
end
local POSES = {
  pose({ 0.4, 1.9, 3.6 }, { 0, 0.3, 0 }),
  pose({ 2.3, 1.5, 2.7 }, { 0, 0.3, 0 }),
  pose({ -2.8, 2.4, 1.6 }, { 0.1, 0.2, 0 }),
}

local OBJECTS = {
  { "table", F.shapes.box(), F.translation { 0, -0.05, 0 } * F.scaling { 4, 0.1, 3 }, "#b9a58a" },
  {
    "crate",
    F.shapes.box(),
    F.translation { -0.8, 0.4, 0 } * F.rotation({ 0, 1, 0 }, 0.5) * F.scaling(0.8),
    "#c8552d",
  },
  { "ball", F.shapes.sphere { radius = 0.45 }, F.translation { 0.7, 0.45, -0.3 }, "#2f7fd0" },
  { "ring", F.shapes.torus(), F.translation { 0.3, 0.14, 0.8 } * F.scaling(0.4), "#e3b93a" },
}

local normals = F.shader {
  uniforms = { pose = F.mat4() },
  fragment = function(v, u)
    return sl.vec4(sl.normalize((u.pose * sl.vec4(v.normal, 0)).xyz), 1)
  end,
}

local colored, measured, names = {}, {}, {}
for id, object in ipairs(OBJECTS) do
  local name, mesh, model, color = object[1], object[2], object[3], F.srgb(object[4])
  colored[id] =
    { name = name, mesh = mesh, model = model, shader = F.shaders.phong, uniforms = { color = color } }
  measured[id] = { name = name, mesh = mesh, model = model, shader = normals, id = id }
  names[id] = ('"%s": %d'):format(name, id)
end

-- Only color is antialiased: a mix of two objects' normals or depths would belong to neither.
local photo = F.target { width = WIDTH, height = HEIGHT, samples = 4 }
local sensor = F.target { width = WIDTH, height = HEIGHT, color = "rgba32f", ids = true }
local matrices = {}
for i, world_to_camera in ipairs(POSES) do
  local camera, name = F.pinhole(LENS) * world_to_camera, ("%s-%d-"):format(PREFIX, i)
  photo:render { camera = camera, clear = F.srgb "#dfe6ee", colored }
  sensor:render { camera = camera, clear = true, uniforms = { pose = world_to_camera }, measured }
  assert(photo:image():save(name .. "color.png"))
  assert(photo:image():save(name .. "color.jpg"))
  assert(sensor:z_image():save(name .. "z.npy"))
  assert(sensor:z_image():save(name .. "z.png", { bits = 16, scale = 1000 }))
  assert(sensor:image():save(name .. "normals.npy"))
  assert(sensor:id_image():save(name .. "masks.png", { bits = 16 }))

  local numbers = world_to_camera:to_table "rows"
  for k, number in ipairs(numbers) do
    numbers[k] = ("%.17g"):format(number)
  end
  matrices[i] = "[" .. table.concat(numbers, ", ") .. "]"
end

local file = assert(io.open(PREFIX .. ".json", "w"))
file:write(
  ('{\n"K": [%.17g, 0, %.17g, 0, %.17g, %.17g, 0, 0, 1],\n'):format(LENS.fx, LENS.cx, LENS.fy, LENS.cy)
)
file:write('"masks": {', table.concat(names, ", "), "},\n")
file:write('"world_to_camera": [\n', table.concat(matrices, ",\n"), "\n]\n}\n")
assert(file:close())
print(("%d views of %dx%d are in %s*"):format(#POSES, WIDTH, HEIGHT, PREFIX))
