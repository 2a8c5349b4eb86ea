-- An engine's frame in bulk calls, beside the same frame object by object, and then each bulk call by itself.
local F = require "frustum"
local measure = require "bench.measure"

local COUNT, STEP = 100000, 1 / 60
local CUBE = F.box({ -1, -1, -1 }, { 1, 1, 1 })

local camera = F.perspective { fov_y = math.rad(60), aspect = 16 / 9, near = 0.5, far = 1000 }
  * F.look_at({ 0, 20, 0 }, { 100, 0, 30 })
local view = camera:frustum()

local function random_numbers(count, low, high)
  local array = F.array("f32", count)
  for i = 1, count do
    array[i] = low + (high - low) * math.random()
  end
  return array
end

math.randomseed(1)
local start, velocities = random_numbers(3 * COUNT, -1000, 1000), random_numbers(3 * COUNT, -1, 1)
local rotations, scales = random_numbers(4 * COUNT, -1, 1), random_numbers(3 * COUNT, 0.5, 3)

local function buffers()
  return F.array("f32", 16 * COUNT), F.boxes(COUNT), F.array("u32", COUNT), F.array("f32", 16 * COUNT)
end

local function in_bulk()
  local positions, models, boxes, visible, drawn = F.array("f32", start), buffers()
  return function()
    positions:add_scaled(velocities, STEP, positions)
    boxes:update(CUBE, F.compose_all(positions, rotations, scales, models))
    camera:sort(boxes, view:cull(boxes, visible), visible)
    return models:gather(visible, 16, drawn)
  end
end

-- It uses `out` everywhere, and the bulk calls for bounds, culling and gathering.
local function object_by_object()
  local objects, order, distances, matrix, models, boxes, visible, drawn = {}, {}, {}, F.mat4(), buffers()
  local ahead = view:plane "near"
  for i = 1, COUNT do
    objects[i] = {
      position = start:read(3 * i - 2, F.vec3()),
      velocity = velocities:read(3 * i - 2, F.vec3()),
      rotation = rotations:read(4 * i - 3, F.quat()),
      scale = scales:read(3 * i - 2, F.vec3()),
    }
  end
  local function is_nearer(a, b)
    return distances[a] < distances[b]
  end
  return function()
    for i, object in ipairs(objects) do
      local position = object.position:add_scaled(object.velocity, STEP, object.position)
      models:write(16 * i - 15, F.compose(position, object.rotation, object.scale, matrix), "columns")
    end
    for _, i in ipairs(view:cull(boxes:update(CUBE, models), visible):to_table(order)) do
      distances[i] = ahead:distance(objects[i].position)
    end
    table.sort(order, is_nearer)
    return models:gather(order, 16, drawn)
  end
end

local NAME = "move, compose, bound, cull, sort and gather 100,000 objects"
measure.heading "An engine's frame"
if measure.wanted(NAME) then
  local ours, theirs = in_bulk(), object_by_object()
  measure.compare {
    name = NAME,
    ours = ours,
    peers = { ["our single calls"] = theirs },
    goal = 10,
    check = function()
      local a, b, ahead = ours(), theirs(), view:plane "near"
      assert(#a == #b and #a > 16 * COUNT / 20, "the frames see different objects")
      for i = 13, #a, 16 do
        assert(math.abs(ahead:distance(a:read(i, F.vec3())) - ahead:distance(b:read(i, F.vec3()))) < 1e-3)
      end
    end,
  }
  measure.garbage_row("garbage of that frame in bulk calls", measure.garbage(ours))
end

local models, boxes, visible, out = buffers()
boxes:update(CUBE, F.compose_all(start, rotations, scales, models))
view:cull(boxes, visible)
local spheres, indices, parents, joints =
  F.spheres(COUNT), F.array("u32", COUNT), F.array("u32", COUNT), F.array("u32", 4 * COUNT)
for i = 1, COUNT do
  parents[i] = i % 20 == 1 and 0 or i - math.random(math.min((i - 1) % 20, 3))
  joints:write(4 * i - 3, { math.random(64), math.random(64), math.random(64), math.random(64) })
end
local weights, bones = random_numbers(4 * COUNT, 0, 0.5), F.array("f32", models:bytes():sub(1, 64 * 64))
local ball, sizes = F.vec4(0, 0, 0, 2), camera:screen_sizes(boxes, visible, 1080)

measure.heading "Bulk calls on 100,000 objects"
-- stylua: ignore
for _, case in ipairs {
  { "add_scaled", COUNT, function() start:add_scaled(velocities, STEP, out) end },
  { "compose_all", COUNT, function() F.compose_all(start, rotations, scales, out) end },
  { "mul_all", COUNT, function() F.mul_all(camera, models, out) end },
  { "flatten", COUNT, function() F.flatten(models, parents, out) end },
  { "skin", COUNT, function() F.skin(start, joints, weights, bones, out) end },
  { "skin_normals", COUNT, function() F.skin_normals(velocities, joints, weights, bones, out) end },
  { "boxes:update by matrices", COUNT, function() boxes:update(CUBE, models) end },
  { "spheres:update by matrices", COUNT, function() spheres:update(ball, models) end },
  { "cull the visible ones again", #visible, function() view:cull(boxes, visible, indices) end },
  { "sort the visible ones", #visible, function() camera:sort(boxes, visible, indices) end },
  { "screen_sizes of the visible ones", #visible, function() camera:screen_sizes(boxes, visible, 1080, out) end },
  { "select among the visible ones", #visible, function() visible:select(sizes, 5, 20, indices) end },
  { "gather the visible ones", #visible, function() models:gather(visible, 16, out) end },
} do
  measure.compare { name = case[1], count = case[2], per = "object", ours = case[3] }
end
