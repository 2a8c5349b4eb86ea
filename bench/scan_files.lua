-- Loading scans beside nibabel. Ours also makes the volume ready to draw, and finds its default transfer.
local F = require "frustum"
local Process = require "bench.raster.process"
local measure = require "bench.measure"

local TEMPLATES = "/usr/share/mricron/templates/"
local PYTHON = os.getenv "NIBABEL_PYTHON" or "/usr/bin/python3" -- Debian's modules are for Debian's Python
local CASES =
  { { "ch2better.nii.gz", goal = 2 }, { "ch2.nii.gz" }, { "aal.nii.gz" }, { "inia19-NeuroMaps.nii.gz" } }

if not io.open(TEMPLATES .. "ch2.nii.gz") then
  return measure.missing("mricron-data", "install it for the scans that are loaded")
elseif not measure.succeeds(PYTHON .. " -c 'import nibabel' 2>/dev/null") then
  return measure.missing("nibabel", "install python3-nibabel")
end

local function sum_of_voxels(volume)
  local numbers, sum = F.array(volume:type(), volume:bytes()), 0
  for i = 1, #numbers do
    sum = sum + numbers[i]
  end
  return sum
end

measure.heading "Scan files"
local nibabel = Process.open(PYTHON .. " bench/peers/nibabel_load.py")
for _, case in ipairs(CASES) do
  local path = TEMPLATES .. case[1]
  measure.compare {
    name = "load " .. case[1],
    ours = measure.self_timed(function()
      collectgarbage() -- the peer frees its last result outside the time too
      local start = F.clock()
      assert(F.load_volume(path))
      return F.clock() - start
    end),
    peers = {
      nibabel = measure.self_timed(function()
        return nibabel:ask("time " .. path)
      end),
    },
    goal = case.goal,
    check = function()
      assert(sum_of_voxels(assert(F.load_volume(path)).volume) == nibabel:ask("checksum " .. path))
    end,
  }
end
nibabel:stop()
