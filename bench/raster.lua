-- The rasterizer beside llvmpipe: the system's Mesa, and also the one under MESA_PREFIX. The faster counts.
local F = require "frustum"
local Process = require "bench.raster.process"
local cases = require "bench.raster.cases"
local measure = require "bench.measure"
local parts = require "bench.raster.parts"
local scenes = require "bench.raster.scenes"

local THREADS = F.threads()
local IS_WIDEST = F.cpu() == "avx512"
local MEAN_GOAL, CELL_GOAL = IS_WIDEST and 10 or 7, IS_WIDEST and 4 or 3
local SCALING_GOAL, MEMORY_GOAL = 1.7, 128
local GROUPS = {
  {
    name = "cells",
    title = ("Rasterizer, 1920x1080, %d threads, %s"):format(THREADS, F.cpu()),
    goal = CELL_GOAL,
  },
  { name = "arithmetic", title = "Arithmetic in shaders", goal = IS_WIDEST and 2 or 1.5 },
  { name = "workloads", title = "Rasterizer: other workloads", goal = 2 },
  { name = "features", title = "Rasterizer: features", goal = 1 },
  { name = "untuned", title = "Rasterizer: off the tuned path", goal = 1 },
}

if not io.open(parts.BUNNY) then
  return measure.missing("scene of the bunny", "install glmark2-data")
end

local workers = {}

local function start(side, threads, prefix)
  workers[#workers + 1] = Process.start(side, threads, prefix)
  return workers[#workers]
end

local mesas, running = Process.find_mesas(), {}

local function peer_for(name, threads)
  local key = name .. " on " .. threads
  running[key] = running[key] or start("llvmpipe", threads, mesas[name])
  return running[key]
end

local function compare(case, goal)
  local threads, peers = case.threads or THREADS, {}
  for name in pairs(mesas) do
    local peer = peer_for(name, threads)
    if peer:ask("load " .. case.name) == "ready" then
      local share = peer:ask "difference"
      assert(
        share <= case.allowed,
        ("%s: %.3f%% of pixels differ from %s"):format(case.name, 100 * share, name)
      )
      peers[name] = measure.self_timed(function()
        return peer:ask "time 1"
      end)
    end
  end
  local frame = case.build()
  local function render()
    cases.render(frame)
  end
  F.threads(threads)
  local ratio = measure.compare { name = case.name, ours = render, peers = peers, goal = goal }
  F.threads(THREADS)
  return ratio
end

local function mean_row(name, ratios, goal)
  local mean = measure.geometric_mean(ratios)
  measure.row { name = name, ratio = mean, goal = goal .. "x", met = mean >= goal }
end

for _, group in ipairs(GROUPS) do
  measure.heading(group.title)
  local ratios = {}
  for _, case in ipairs(cases) do
    if case.group == group.name and measure.wanted(case.name) then
      ratios[#ratios + 1] = compare(case, case.goal or group.goal)
    end
  end
  if group.name == "cells" and #ratios > 1 then
    mean_row(("Geometric mean of %d"):format(#ratios), ratios, MEAN_GOAL)
  end
end

local function two_at_once(side, prefix)
  local pair = { start(side, THREADS, prefix), start(side, THREADS, prefix) }
  for _, worker in ipairs(pair) do
    worker:ask "load bunny textured"
  end
  return measure.self_timed(function()
    pair[1]:send "time 8"
    pair[2]:send "time 8"
    return math.max(pair[1]:receive(), pair[2]:receive())
  end)
end

if measure.wanted "two processes at once" then
  local peers = {}
  for name, prefix in pairs(mesas) do
    peers[name] = two_at_once("llvmpipe", prefix)
  end
  measure.compare { name = "two processes at once", ours = two_at_once "frustum", peers = peers, goal = 1 }
end

for _, worker in ipairs(workers) do
  worker:stop()
end

measure.heading "Sorted transparency"

-- Sorting gets the layers out of order. "over" has them from back to front.
for _, options in ipairs {
  { color = "srgb8" },
  { color = "srgb8", samples = 4 },
  { color = "rgba8" },
  { color = "rgba8", is_flat = true },
} do
  local name = ("8 sorted layers, %s, %s, %dx"):format(
    options.is_flat and "flat" or "textured",
    options.color,
    options.samples or 1
  )
  local function side(blend, order)
    local target = F.target { width = 1920, height = 1080, color = options.color, samples = options.samples }
    local layers = scenes.blended_layers(16 / 9)
    local pass = { camera = layers.camera, clear = layers.clear }
    for i, layer in ipairs(order) do
      pass[i] = layers[layer]
      pass[i].blend = blend
      if options.is_flat then
        pass[i].shader, pass[i].uniforms.map = nil, nil
      end
    end
    return function()
      return target:render(pass):image()
    end
  end
  if measure.wanted(name) then
    local sorted, over = side("sorted", { 5, 8, 1, 3, 7, 2, 6, 4 }), side("over", { 1, 2, 3, 4, 5, 6, 7, 8 })
    local function check() -- "over" rounds to bytes after each layer
      local ours, theirs = sorted():bytes(), over():bytes()
      for at = 1, #ours, 1009 do
        assert(math.abs(ours:byte(at) - theirs:byte(at)) <= 3, name .. ": the pictures differ")
      end
    end
    measure.compare { name = name, ours = sorted, peers = { ['"over"'] = over }, check = check, goal = 0.67 }
  end
end

measure.heading "Rasterizer: threads, memory and growth"

local function timed_on(threads, frame)
  return measure.self_timed(function()
    F.threads(threads)
    cases.render(frame) -- starts the threads
    local begin = F.clock()
    cases.render(frame)
    return F.clock() - begin
  end)
end

if measure.wanted "two threads over one" then
  local ratios = {}
  for _, case in ipairs(cases) do
    if case.group == "cells" then
      local frame = case.build()
      local seconds = measure.times({ timed_on(1, frame), timed_on(2, frame) }, 0.4)
      ratios[#ratios + 1] = seconds[1] / seconds[2]
    end
  end
  F.threads(THREADS)
  mean_row("two threads over one: geometric mean of 16", ratios, SCALING_GOAL)
end

for _, name in ipairs { "crowd lit", "crowd textured 4x", "ten crowds" } do
  if measure.wanted("memory: " .. name) then
    local worker = Process.start("frustum", THREADS)
    worker:ask("load " .. name)
    local used = worker:ask "memory"
    worker:stop()
    measure.row {
      name = "memory: " .. name,
      ours = ("%.0f MiB"):format(used),
      goal = MEMORY_GOAL .. " MiB",
      met = used <= MEMORY_GOAL,
    }
  end
end

if measure.wanted "growth: ten crowds" then
  local seconds = measure.times {
    timed_on(THREADS, cases["crowd lit"].build()),
    timed_on(THREADS, cases["ten crowds"].build()),
  }
  local growth = seconds[2] / seconds[1]
  measure.row {
    name = "growth: ten crowds",
    ours = measure.duration(seconds[2]),
    peer = measure.duration(seconds[1]) .. " (one crowd)",
    ratio = growth,
    goal = "at most 10x",
    met = growth <= 10,
  }
end

if measure.wanted "garbage of a repeated pass" then
  local bytes = 0
  for _, name in ipairs {
    "city textured 4x",
    "city as 10000 draws",
    "render to texture",
    "mesh updated every frame",
  } do
    local frame = cases[name].build()
    bytes = bytes + measure.garbage(function()
      cases.render(frame)
    end)
  end
  measure.garbage_row("garbage of a repeated pass", bytes)
end
