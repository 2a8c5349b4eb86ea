-- Fresh arguments for the calls in this folder.
local F = require "frustum"

-- stylua: ignore start
local function matrix() return F.compose({ 0, 0.1, -0.2 }, F.quat(0, 0.6, 0, 0.8), 1.5) end
local function camera()
  return F.perspective { fov_y = 1, aspect = 1, near = 0.5, far = 50 } * F.look_at({ 1, 2, 4 }, { 0, 0, 0 })
end
local function view() return camera():frustum() end
local function numbers() return { -1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0 } end
local function array() return F.array("f32", numbers()) end
local function polygon() return { { -1, -1, 0 }, { 9, -1, 0 }, F.vec3(0, 1, 0) } end
local function boxes()
  return F.boxes(F.array("f32", { -1, -1, -1, 1, 1, 0, 0, 0, -9, 1, 1, -8 }):bytes():rep(20))
end
local function mesh(primitive)
  return F.mesh { positions = numbers(), indices = { 1, 2, 3, 1, 3, 4 }, primitive = primitive }
end
local function image() return F.image { width = 3, height = 2, data = ("\10\80\200\255\255\0\90\60"):rep(3) } end
local function target() return F.target { width = 19, height = 11, samples = 4, ids = true } end
local function voxels()
  return { size = { 3, 2, 2 }, type = "i16", data = numbers(), spacing = { 1, 0.5, 1 }, slope = 2,
    intercept = 0 }
end
local function points() return { { -1, 1, 0, 0, 0 }, { 1, 0, 1, 1, 3 } } end
local function occlusion() return F.occlusion { width = 20, height = 9 } end
local function method(object, name, ...) return object[name], object, ... end
-- stylua: ignore end

local function draws()
  local uniforms = { map = F.texture(image()), color = { 1, 0.5, 0.2, 0.8 } }
  return {
    { mesh = mesh(), model = matrix(), shader = F.shaders.phong, uniforms = uniforms, cull = "back", id = 3 },
    { mesh = mesh(), instances = matrix():to_table "columns", clip_planes = { F.plane(1, 0, 0, 0.5) } },
    {
      { mesh = mesh(), blend = "over", depth_write = false, depth_test = "less_equal", uniforms = uniforms },
      { mesh = mesh "lines", line_width = 2, depth_bias = 1, slope_bias = 1, wireframe = false },
      { mesh = mesh "points", point_size = 3 },
    },
    {
      volume = F.volume(voxels()),
      transfer = F.transfer(points()),
      model = matrix(),
      step = 0.3,
      lit = true,
    },
    { volume = F.volume(voxels()), mode = "iso", level = 0.5, clip_planes = { { 0, 1, 0, 0 } }, id = 9 },
  }
end

local function pass(list)
  local whole = { camera = camera(), clear = { 0, 0.2, 0, 1 }, uniforms = { time = 1 }, list }
  whole.viewport, whole.scissor = { 1, 0, 17, 11 }, { 0, 1, 19, 9 }
  return whole
end

local function scene(...)
  local made = F.scene()
  local object = made:add({ mesh = mesh() }, { occluder = true })
  for _, more in ipairs { ... } do
    made:add(more)
  end
  return made, object
end

local function drawn()
  return target():render(pass { mesh = mesh(), id = 5 })
end

return {
  matrix = matrix,
  camera = camera,
  view = view,
  numbers = numbers,
  array = array,
  polygon = polygon,
  boxes = boxes,
  mesh = mesh,
  image = image,
  target = target,
  voxels = voxels,
  points = points,
  occlusion = occlusion,
  method = method,
  draws = draws,
  pass = pass,
  scene = scene,
  drawn = drawn,
}
