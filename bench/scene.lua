-- Frames of each pipeline. Then F.scene with 100,000 objects, beside the single calls that it replaces.
local F = require "frustum"
local measure = require "bench.measure"

measure.heading "Pipelines"
local target, shadow = F.target { width = 1920, height = 1080 }, F.shadow { light = { 1, 2, 1 } }
local pass = { clear = true, uniforms = shadow.uniforms }
pass.camera = F.perspective { fov_y = 1, aspect = 16 / 9, near = 0.1, far = 400 }
  * F.look_at({ 0, 3, 8 }, { 0, 0, 0 })
local plain_pass = { clear = true, camera = pass.camera }
local ring = F.shapes.torus()
local function rings(shader, surface)
  local scene = F.scene()
  for i = 0, 99 do
    scene:add {
      mesh = ring,
      model = F.translation { i % 10 - 4.5, 0.1, math.floor(i / 10) - 4.5 },
      shader = shader,
    }
  end
  if surface then
    scene:add(surface)
  end
  return scene
end

local plain = rings(F.shaders.phong)
local function rings_alone()
  plain:render(target, plain_pass)
end

for _, case in ipairs {
  { "shadows", shadows = {} },
  { "shadows in cascades", shadows = { camera = pass.camera } },
  { "a mirror", surface = F.mirror { model = F.translation { 0, 0, -6 }, width = 12, height = 8 } },
  { "water", surface = F.water(), goal = 1 / 4 },
  { "water at full resolution", surface = F.water { resolution = 1 } },
} do
  local scene = rings(case.shadows and shadow.shader or F.shaders.phong, case.surface)
  local function frame()
    if case.shadows then
      shadow:render(scene, case.shadows)
    end
    scene:render(target, case.shadows and pass or plain_pass)
  end
  measure.compare {
    name = "scene: 100 rings at 1080p with " .. case[1],
    ours = frame,
    peers = { ["the rings alone"] = rings_alone },
    goal = case.goal,
    check = case.surface and function()
      rings_alone()
      local without = target:image():bytes()
      frame()
      assert(target:image():bytes() ~= without, "the surface is not in the picture")
    end,
  }
end

local COUNT = 100000
local MOVE, CULL = "scene: move 100 k objects", "scene: cull 100 k objects to a draw list"
if not (measure.wanted(MOVE) or measure.wanted(CULL)) then
  return
end

math.randomseed(1)
local scene, mesh, models, objects, draws = F.scene(), F.shapes.box(), {}, {}, {}
local min, max = mesh:bounds()
for i = 1, COUNT do
  models[i] = F.translation { math.random(-500, 500), math.random(-50, 50), math.random(-500, 500) }
end
for i = 1, COUNT do
  draws[i] = { mesh = mesh, model = models[i] }
  objects[i] = scene:add(draws[i])
end
local camera = F.perspective { fov_y = 1, aspect = 16 / 9, near = 0.1, far = 400 }

local function test_each()
  local view, kept = camera:frustum(), {}
  for i = 1, COUNT do
    if view:intersects_box(min, max, models[i]) then
      kept[#kept + 1] = draws[i]
    end
  end
  return kept
end

measure.compare {
  name = MOVE,
  count = COUNT,
  per = "object",
  ours = function()
    for i = 1, COUNT do
      scene:move(objects[i], models[i])
    end
  end,
}
measure.compare {
  name = CULL,
  ours = function()
    return scene:cull(camera)
  end,
  peers = { ["a test for each"] = test_each },
  check = function()
    local exact, kept = #test_each(), #scene:cull(camera)
    assert(kept >= exact and kept < 1.01 * exact, "the culls differ")
  end,
}
