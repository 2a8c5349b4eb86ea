-- Saving PNG beside libdeflate.
local F = require "frustum"
local cases = require "bench.raster.cases"
local measure = require "bench.measure"

local SCENES = { "wall textured", "city textured", "crowd textured 4x", "bunny lit" }
local OURS, THEIRS = os.tmpname(), os.tmpname()

local libdeflate = measure.peer("libdeflate", "install libdeflate-dev")
if not libdeflate then
  return
end

local function size_of(path)
  local file = assert(io.open(path, "rb"))
  local size = file:seek "end"
  file:close()
  return size
end

-- The peer has one thread, however many we have.
local function time_saving(scene, image)
  local pixels, all_threads = image:bytes(), F.threads()
  local function save()
    assert(image:save(OURS))
  end
  local function save_with_libdeflate()
    libdeflate.save(THEIRS, pixels, image:size())
  end
  save()
  save_with_libdeflate()
  assert(F.load_image(OURS):bytes() == pixels and F.load_image(THEIRS):bytes() == pixels)
  for _, threads in ipairs { 1, all_threads > 1 and all_threads or nil } do
    F.threads(threads)
    measure.compare {
      name = ("save %s, on %d thread%s"):format(scene, threads, threads > 1 and "s" or ""),
      ours = save,
      peers = { ["libdeflate level 1, one thread"] = save_with_libdeflate },
      goal = 2,
    }
  end
  local ratio = size_of(OURS) / size_of(THEIRS)
  measure.row {
    name = "file size of " .. scene,
    ours = ("%.0f KiB"):format(size_of(OURS) / 1024),
    peer = ("%.0f KiB (libdeflate level 1)"):format(size_of(THEIRS) / 1024),
    ratio = ratio,
    goal = "at most 1.3x",
    met = ratio <= 1.3,
  }
end

measure.heading "PNG files, 1920x1080"
for _, scene in ipairs(SCENES) do
  if measure.wanted("save " .. scene) then
    local frame = cases[scene].build()[1]
    time_saving(scene, frame.target:render(frame.pass):image():viewable { background = { 0, 0, 0 } })
  end
end
os.remove(OURS)
os.remove(THEIRS)
