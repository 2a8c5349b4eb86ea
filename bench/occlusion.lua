-- Occlusion culling: a level beside our own depth pass, other occluders beside llvmpipe's, and the share of a city's
-- hidden buildings that it removes.
local F = require "frustum"
local Process = require "bench.raster.process"
local level = require "bench.raster.level"
local measure = require "bench.measure"
local parts = require "bench.raster.parts"
local scenes = require "bench.raster.scenes"

local WIDTH, HEIGHT = 1920, 1080
local SPEED_GOAL, SHARE_GOAL = 9, 0.95
-- A building counts as hidden if a picture so many times as wide and high does not show it. The goal was set for 8.
local FINENESSES, GOAL_FINENESS = { 1, 8, 16 }, 8
local HEADINGS = 8

local function time_level(width, height)
  local name = ("level at %dx%d"):format(width, height)
  if not measure.wanted(name) then
    return
  end
  local set, passes, in_view, kept_count = level.boxes_near(level.mesh(), 20000), {}, 0, 0
  local occlusion, kept = F.occlusion { width = width, height = height }, F.array("u32", #set)
  local target = F.target { width = width, height = height, color = false }
  for i = 1, HEADINGS do
    passes[i] =
      { camera = level.camera(i, width / height), clear = true, { mesh = level.mesh(), cull = "back" } }
    in_view = in_view + #passes[i].camera:frustum():cull(set)
    kept_count = kept_count + #occlusion:render(passes[i]):cull(set)
  end
  local function frames()
    for _, pass in ipairs(passes) do
      occlusion:render(pass):cull(set, nil, kept)
    end
  end
  local function depth_passes()
    for _, pass in ipairs(passes) do
      target:render(pass)
    end
  end
  local peers = { ["our depth pass alone"] = depth_passes }
  measure.compare { name = name .. ", draw and test", ours = frames, peers = peers, count = HEADINGS }
  measure.row { name = name .. ", kept", ours = ("%.1f%% of those in view"):format(100 * kept_count / in_view) }
end

local threads = F.threads()
F.threads(1)
measure.heading "Occlusion in a level, 20,000 boxes, one thread"
time_level(1280, 720)
time_level(512, 288)
F.threads(threads)

if not io.open(parts.BUNNY) then
  return measure.missing("scene of the bunny", "install glmark2-data")
end

local function occluders_of(name)
  local pass = scenes[name](WIDTH / HEIGHT)
  pass.clear = nil
  return pass
end

-- A point just before what a pixel shows must be kept, and nearly all those far behind it dropped.
local function check_depth(occlusion, pass)
  local target, before, behind = F.target { width = WIDTH, height = HEIGHT, color = false }, {}, {}
  target:render(pass)
  for y = 3, HEIGHT - 1, 7 do
    for x = 3, WIDTH - 1, 7 do
      local depth = target:depth(x, y)
      for list, at in pairs(depth < 1 and { [before] = depth - 1e-5, [behind] = 1 - 1e-5 } or {}) do
        parts.append(list, pass.camera:unproject(x + 0.5, y + 0.5, at, WIDTH, HEIGHT):unpack())
        parts.append(list, 0)
      end
    end
  end
  assert(#occlusion:cull(F.spheres(before)) == #before / 4, "a visible point was dropped")
  assert(#occlusion:cull(F.spheres(behind)) < 0.05 * #behind / 4, "the occluders hide too little")
end

local llvmpipes

local function peers_for(name)
  if not llvmpipes then
    llvmpipes = {}
    for version, prefix in pairs(Process.find_mesas()) do
      llvmpipes[version] = Process.start("llvmpipe", F.threads(), prefix)
    end
  end
  local peers = {}
  for version, worker in pairs(llvmpipes) do
    worker:ask("load " .. name .. " depth")
    assert(worker:ask "difference" <= 0.001, name .. ": the depth differs from " .. version)
    peers[version] = measure.self_timed(function()
      return worker:ask "time 1"
    end)
  end
  return peers
end

measure.heading(("Occluders, %dx%d, %d threads"):format(WIDTH, HEIGHT, F.threads()))
for _, name in ipairs { "bunny", "crowd", "city" } do
  if measure.wanted("draw " .. name) then
    local occlusion, pass = F.occlusion { width = WIDTH, height = HEIGHT }, occluders_of(name)
    local function render()
      occlusion:render(pass)
    end
    render()
    check_depth(occlusion, pass)
    measure.compare { name = "draw " .. name, ours = render, peers = peers_for(name), goal = SPEED_GOAL }
  end
end
for _, worker in pairs(llvmpipes or {}) do
  worker:stop()
end

local city, buildings = occluders_of "city", scenes.buildings()
local set, kept = F.boxes(#buildings), F.array("u32", #buildings)
for i, model in ipairs(buildings) do
  set:set(i, model:transform_point { -1, -1, -1 }, model:transform_point { 1, 1, 1 })
end
local in_view = city.camera:frustum():cull(set)

local function visible_buildings(fineness)
  local target = F.target { width = WIDTH, height = HEIGHT, color = false, ids = true }
  local pass, is_seen, seen, ids = occluders_of "city", { [0] = true }, {}, {}
  local sky = target:id_image():bytes()
  pass.clear, pass[1].id = true, 1
  for tile = 0, fineness * fineness - 1 do
    local x, y = tile % fineness * WIDTH, math.floor(tile / fineness) * HEIGHT
    pass.viewport = { -x, -y, fineness * WIDTH, fineness * HEIGHT }
    target:render(pass)
    local bytes = target:id_image():bytes()
    for i = 1, bytes == sky and 0 or #F.array("u32", bytes):to_table(ids) do
      if not is_seen[ids[i]] then
        is_seen[ids[i]], seen[#seen + 1] = true, ids[i]
      end
    end
  end
  return seen
end

measure.heading(("Occlusion culling of the city's %d buildings in view"):format(#in_view))
local seen_at = {}
for _, width in ipairs { 2 * WIDTH, WIDTH, WIDTH / 2, WIDTH / 4 } do
  local occlusion = F.occlusion { width = width, height = width * HEIGHT / WIDTH }
  local size = ("%dx%d"):format(occlusion:size())
  local function frame()
    occlusion:render(city)
    occlusion:cull(set, in_view, kept)
  end
  frame()
  for _, fineness in ipairs(width == WIDTH and FINENESSES or { GOAL_FINENESS }) do
    local name = ("hidden ones removed at %s, judged %dx as fine as %d"):format(size, fineness, WIDTH)
    if measure.wanted(name) then
      local seen = seen_at[fineness] or visible_buildings(fineness)
      seen_at[fineness] = seen
      assert(#occlusion:cull(set, seen) == #seen, "a visible building was dropped")
      local share = (#in_view - #kept) / (#in_view - #seen)
      measure.row {
        name = name,
        ours = ("%.1f%% of %d"):format(100 * share, #in_view - #seen),
        goal = width == WIDTH and fineness == GOAL_FINENESS and ("%.0f%%"):format(100 * SHARE_GOAL) or nil,
        met = share >= SHARE_GOAL,
      }
    end
  end
  measure.compare { name = "draw and cull at " .. size, ours = frame }
  if width == WIDTH and measure.wanted "garbage of a repeated frame" then
    measure.garbage_row("garbage of a repeated frame", measure.garbage(frame))
  end
end
