-- How occlusion culling works, with a very coarse buffer. On the left are the occluders. In the middle is the depth
-- that the buffer promises for each pixel. On the right, the balls that it drops show in red through what hides them.
local F = require "frustum"

local WIDTH = tonumber(os.getenv("WIDTH")) or 1600
local GAP = math.ceil(WIDTH / 200)
local SIDE = math.floor((WIDTH - 4 * GAP) / 3)
local NEAR, FAR, DEPTH_STEPS = 6, 16, 7

local camera = F.perspective { fov_y = 0.62, aspect = 1, near = NEAR, far = FAR }
  * F.look_at({ 0, 1.5, 11 }, { 0, 0, 0 })

local HEMS, FOLD_CORNERS = { 0.3, 2.7 }, { -1, 1, 0, 0, 1, 2 }

local function curtain()
  local positions, indices = {}, {}
  for i = 0, 40 do
    for _, y in ipairs(HEMS) do
      local at = #positions
      positions[at + 1] = i / 12 - 0.6 + 0.14 * math.sin(i * math.pi / 2.5)
      positions[at + 2], positions[at + 3] = y + i / 150, 0.3 * math.sin(i * math.pi / 5)
    end
    for _, corner in ipairs(i > 0 and FOLD_CORNERS or {}) do
      indices[#indices + 1] = 2 * i + corner
    end
  end
  return F.mesh { positions = positions, indices = indices }
end

-- The curtain is one piece with folds. The walls are two, with a gap far narrower than a pixel between them.
local box, ball = F.shapes.box(), F.shapes.sphere { radius = 1, segments = 24 }
local occluders = {
  { mesh = curtain() },
  {
    mesh = F.shapes.torus { segments = 20 },
    model = F.compose({ -1.9, 1.4, 1 }, F.quat_from_axis_angle({ 1, 0, 0 }, 1.2), 2),
  },
  { mesh = box, model = F.compose({ -1.305, -1.6, 0 }, F.quat(), { 2.6, 2.2, 0.3 }) },
  { mesh = box, model = F.compose({ 1.305, -1.6, 0 }, F.quat(), { 2.6, 2.2, 0.3 }) },
}
local occlusion = F.occlusion { width = 16, height = 16 }
occlusion:render { camera = camera, occluders }

-- The buffer's depth at a pixel is where a point starts to be dropped. This finds it by halving.
local function buffer_depths()
  local points, kept, depths = F.spheres(SIDE * SIDE), F.array("u32", SIDE * SIDE), {}
  for step = 1, DEPTH_STEPS do
    for i = 1, #points do
      local x, y = (i - 1) % SIDE + 0.5, math.floor((i - 1) / SIDE) + 0.5
      depths[i] = depths[i] or 0
      points:set(i, camera:unproject(x, y, depths[i] + 0.5 ^ step, SIDE, SIDE), 0)
    end
    for _, i in ipairs(occlusion:cull(points, nil, kept):to_table()) do
      depths[i] = depths[i] + 0.5 ^ step
    end
  end
  return depths
end

local target = F.target { width = WIDTH, height = SIDE + 2 * GAP, samples = 4 }
target:render { camera = camera, clear = F.srgb("#0c0e12") }

local function panel(number, draws)
  local viewport = { GAP + (number - 1) * (SIDE + GAP), GAP, SIDE, SIDE }
  target:render { camera = camera, viewport = viewport, scissor = viewport, clear = F.srgb("#1c2430"), draws }
end

local solids, wires = {}, {}
for i, occluder in ipairs(occluders) do
  local mesh, model = occluder.mesh, occluder.model
  solids[i] =
    { mesh = mesh, model = model, shader = F.shaders.phong, uniforms = { color = F.srgb("#d8d0c0") } }
  wires[i] = {
    mesh = mesh,
    model = model,
    wireframe = true,
    depth_bias = -0.004,
    uniforms = { color = F.srgb("#3878c8") },
  }
end
panel(1, { solids, wires })

local centers, colors = {}, {}
for i, depth in ipairs(buffer_depths()) do
  local center = camera:unproject((i - 1) % SIDE + 0.5, math.floor((i - 1) / SIDE) + 0.5, 0.99, SIDE, SIDE)
  local at, gray = #centers, math.min((2.4 * (1 - depth)) ^ 2.2, 1)
  centers[at + 1], centers[at + 2], centers[at + 3] = center:unpack()
  for k = 1, 4 do
    colors[4 * i - 4 + k] = k < 4 and gray or 1
  end
end
panel(2, { { mesh = F.mesh { positions = centers, colors = colors, primitive = "points" } } })

local balls, draws = F.spheres(63), { solids }
for i = 1, #balls do
  local center = F.vec3(((i - 1) % 9 - 4) * 0.82, math.floor((i - 1) / 9) * 0.98 - 3.2, -2)
  balls:set(i, center, 0.2)
  local is_kept = #occlusion:cull(balls, { i }) == 1
  draws[i + 1] = {
    mesh = ball,
    model = F.compose(center, F.quat(), 0.2),
    shader = F.shaders.phong,
    uniforms = { color = F.srgb(is_kept and "#50c060" or "#e04838") },
    cull = "back",
    depth_test = false,
  }
end
panel(3, draws)
print(("%d of %d balls are kept"):format(#occlusion:cull(balls), #balls))
assert(target:image():save("out/occlusion.png"))
