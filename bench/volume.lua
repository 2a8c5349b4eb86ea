-- Ray marching beside VTK's CPU ray caster and OSPRay, first frames, and the memory that a volume takes.
local F = require "frustum"
local measure = require "bench.measure"
local peers = require "bench.volume.peers"
local scenes = require "bench.volume.scenes"

local WIDTH = scenes.WIDTH
local BOTH, VTK = { "VTK", "OSPRay" }, { "VTK" }

-- To keep the suite short, the slower peer runs only where there is a goal, and neither runs the longest jobs.
-- VTK's CPU ray caster has no isosurfaces.
local CASES = {
  { "ch2", "translucent", peers = BOTH, goal = 10 },
  { "ch2", "dense", peers = BOTH, goal = 10 },
  { "ch2", "dense", lit = true, peers = VTK, goal = 5 },
  { "ch2", "translucent", lit = true },
  { "ch2", "translucent", mode = "max", peers = VTK, goal = 5 },
  { "ch2", "256 points", peers = VTK, goal = 5 },
  { "ch2", "dense", mode = "iso", lit = true },
  { "ch2", "dense", samples = 4 },
  { "ch2", "dense", mode = "iso", lit = true, samples = 4 },
  { "ch2better", "translucent", peers = VTK },
  { "ch2better", "dense", peers = VTK },
  { "512^3", "translucent" },
  { "512^3", "dense", peers = VTK },
  { "512^3", "dense", lit = true },
}

local function name_of(case)
  local words = { case[1], case.mode == "iso" and "iso" or case.mode or case[2] }
  words[#words + 1] = case.lit and "lit" or nil
  words[#words + 1] = case.samples and case.samples .. "x MSAA" or nil
  return table.concat(words, " ")
end

local function prepare(case)
  local job = { voxels = scenes.voxels(case[1]), mode = case.mode, lit = case.lit }
  job.points, job.top = scenes.points(case[2], job.voxels)
  job.volume, job.transfer = F.volume(job.voxels), F.transfer(job.points)
  job.draw =
    { volume = job.volume, transfer = job.transfer, mode = job.mode, lit = job.lit, level = job.top / 4 }
  local target = F.target { width = WIDTH, height = WIDTH, color = "rgba8", samples = case.samples }
  local pass = { camera = select(3, scenes.view(job.volume)), clear = { 0, 0, 0, 1 }, job.draw }
  function job.render()
    return target:render(pass)
  end
  return job
end

-- The mean difference of the color bytes, over a sample of the pixels that either picture covers.
local function difference(ours, theirs)
  local sum, count = 0, 0
  for y = 0, WIDTH - 1, 3 do
    for x = 0, WIDTH - 1, 3 do
      local here, there = 4 * (y * WIDTH + x), 4 * ((WIDTH - 1 - y) * WIDTH + x)
      for channel = 1, 3 do
        local a, b = ours:byte(here + channel), theirs:byte(there + channel)
        sum, count = sum + math.abs(a - b), count + (a + b > 0 and 1 or 0)
      end
    end
  end
  return sum / count
end

local function time_frames(case)
  local job, renders = prepare(case), {}
  local picture = job.render():image():bytes()
  for _, name in ipairs(case.peers or {}) do
    local peer = peers.get(name)
    if peer then
      peer.load(job)
      -- The peers sample the transfer where we integrate it, and VTK lights by rounded normals.
      local levels = difference(picture, peer.picture())
      assert(levels < (case.lit and 10 or 4), ("%s differs by %.1f levels"):format(name, levels))
      renders[name] = peer.render
    end
  end
  measure.compare { name = name_of(case), ours = job.render, peers = renders, goal = case.goal }
end

local function time_first_frames(scan)
  local job = prepare { scan, "dense" }
  measure.compare {
    name = scan .. " dense, new transfer",
    ours = function()
      job.draw.transfer = F.transfer(job.points)
      job.render()
    end,
  }
  measure.compare {
    name = scan .. " dense, new volume",
    ours = function()
      job.draw.volume = F.volume(job.voxels)
      job.render()
    end,
  }
end

-- A volume's buffers are all within its userdata, and drawing adds none.
local function measure_memory(name, options)
  collectgarbage()
  local before = collectgarbage "count"
  local volume = F.volume(options)
  collectgarbage()
  local bytes = (collectgarbage "count" - before) * 1024
  local most = #options.data > 2 ^ 28 and 1.5 or 4
  measure.row {
    name = ("memory of %s, %s"):format(name, tostring(volume)),
    ours = ("%.2fx its %.0f MiB"):format(bytes / #options.data, #options.data / 2 ^ 20),
    goal = ("at most %gx"):format(most),
    met = bytes <= most * #options.data,
  }
end

if not scenes.available() then
  return measure.missing("mricron-data", "install it for the scans that the volume benchmarks draw")
end

measure.heading(("Volumes, %dx%d"):format(WIDTH, WIDTH))
for i, case in ipairs(CASES) do
  local scan = case[1]
  if measure.wanted(name_of(case)) then
    time_frames(case)
  end
  if not CASES[i + 1] or CASES[i + 1][1] ~= scan then
    if measure.wanted(scan .. " dense, new transfer") or measure.wanted(scan .. " dense, new volume") then
      time_first_frames(scan)
    end
    if measure.wanted("memory of " .. scan) then
      measure_memory(scan, scenes.voxels(scan))
    end
  end
end
peers.stop()
if measure.wanted "memory of zeros" then
  measure_memory("zeros", { size = { 1024, 512, 513 }, type = "u8", data = ("\0"):rep(2 ^ 19 * 513) })
end
