-- The whole frame of an engine whose renderer is a GPU: 100,000 objects are moved, bounded, culled, sorted, split by
-- detail and handed over, with shadow cascades, a pick and a query. Prints each step's time, and a frame's garbage.
local F = require "frustum"

local COUNT, FRAMES, STEP, WIDTH, HEIGHT = 100000, 60, 1 / 60, 1920, 1080
local CUBE, TARGET = F.box({ -1, -1, -1 }, { 1, 1, 1 }), F.vec3(0, 0, 0)
local LENS = F.perspective { fov_y = math.rad(60), aspect = WIDTH / HEIGHT, near = 0.1, far = 400 }

-- The objects are arrays, one for each property.
local positions, velocities = F.array("f32", 3 * COUNT), F.array("f32", 3 * COUNT)
local rotations, scales = F.array("f32", 4 * COUNT), F.array("f32", 3 * COUNT)
for i = 1, COUNT do
  local x, z = F.vec2_from_polar(3 * math.sqrt(i), 2.4 * i):unpack()
  positions:write(3 * i - 2, { x, math.sin(i), z })
  velocities:write(3 * i - 2, { math.cos(i), 0, math.sin(i) })
  rotations:write(4 * i - 3, F.quat_from_euler(0, i, 0))
  scales:write(3 * i - 2, { 1, 1 + i % 3, 1 })
end

-- Every result has its place before the first frame, and is passed as an `out`.
local models, boxes = F.array("f32", 16 * COUNT), F.boxes(COUNT)
local visible, chosen, sizes = F.array("u32", COUNT), F.array("u32", COUNT), F.array("f32", COUNT)
local camera, view, uniforms = LENS:copy(), LENS:frustum(), F.array("f32", 16)
local eye, direction, min, max, matrix = F.vec3(), F.vec3(), F.vec3(), F.vec3(), F.mat4()
local shadows = { camera = camera, light = F.vec3(1, 3, 2), count = 3, far = 150, casters = F.box() }
local cascades, picked, neighbors = {}, nil, 0

-- A real engine would pass each batch's `instances:pointer()` to its buffer upload.
local details = { { low = 60 }, { low = 15, high = 60 }, { low = 2, high = 15 } } -- in pixels; smaller ones go undrawn
local maps = { {}, {}, {} }
for i = 1, 3 do
  details[i].instances, maps[i].instances = F.array("f32", 16 * COUNT), F.array("f32", 16 * COUNT)
end

local steps = {}
local function step(name, run)
  steps[#steps + 1] = { name = name, run = run, best = math.huge }
end

step("move", function()
  positions:add_scaled(velocities, STEP, positions)
end)

step("compose", function()
  F.compose_all(positions, rotations, scales, models)
end)

step("bound", function()
  boxes:update(CUBE, models)
end)

step("look and cull", function(time)
  LENS:mul(F.look_at(eye:set(60 * math.cos(time), 10, 60 * math.sin(time)), TARGET, nil, matrix), camera)
  uniforms:write(1, camera, "columns")
  camera:frustum(view):cull(boxes, visible)
end)

step("sort", function()
  camera:sort(boxes, visible, visible)
end)

step("choose detail", function()
  camera:screen_sizes(boxes, visible, HEIGHT, sizes)
  for _, detail in ipairs(details) do
    models:gather(visible:select(sizes, detail.low, detail.high, chosen), 16, detail.instances)
  end
end)

step("shadows", function()
  shadows.casters:set(boxes:bounds(min, max))
  for i, cascade in ipairs(F.cascades(shadows, cascades)) do
    models:gather(cascade.camera:frustum(view):cull(boxes, chosen), 16, maps[i].instances)
  end
end)

-- Everything moves in every frame, so a few queries are cheaper on the set than on a bvh that must be refitted.
step("pick and query", function()
  picked = boxes:raycast(camera:ray(WIDTH / 2, HEIGHT / 2, WIDTH, HEIGHT, eye, direction))
  neighbors = picked and #boxes:overlapping_sphere(positions:read(3 * picked - 2, eye), 10, chosen) - 1 or 0
end)

local garbage = math.huge
collectgarbage "stop"
for frame = 1, FRAMES do
  local before = collectgarbage "count"
  for _, this in ipairs(steps) do
    local start = F.clock()
    this.run(frame * STEP)
    this.best = math.min(this.best, F.clock() - start)
  end
  garbage = math.min(garbage, 1024 * (collectgarbage "count" - before)) -- the first frame makes room for the rest
end

for _, this in ipairs(steps) do
  print(("%-15s %7.3f ms"):format(this.name, 1000 * this.best))
end
print(("%d of %d objects are in view."):format(#visible, COUNT))
for i = 1, 3 do
  print(
    ("Detail %d draws %d, and cascade %d draws %d."):format(
      i,
      #details[i].instances / 16,
      i,
      #maps[i].instances / 16
    )
  )
end
print(("Number %s is in the middle, with %d others within 10 of it."):format(tostring(picked), neighbors))
print(("A frame makes %d bytes of garbage."):format(garbage))
