-- Saving PNG beside libdeflate, and loading it beside libpng.
local F = require "frustum"
local cases = require "bench.raster.cases"
local measure = require "bench.measure"

local SCENES = { "wall textured", "city textured", "crowd textured 4x", "bunny lit" }
local OURS, THEIRS = os.tmpname(), os.tmpname()

local libdeflate = measure.peer("libdeflate", "install libdeflate-dev")
local libpng = measure.peer("libpng", "install libpng-dev")
if not (libdeflate and libpng) then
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
  assert(libpng.load(OURS, true) == pixels and libpng.load(THEIRS, true) == pixels)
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

-- The file is libpng's, with the mix of filters that textures have.
local function time_loading(scene, image)
  libpng.save(THEIRS, image:bytes(), image:size())
  measure.compare {
    name = "load " .. scene,
    ours = function()
      F.load_image(THEIRS)
    end,
    peers = {
      libpng = function()
        libpng.load(THEIRS)
      end,
    },
    check = function()
      assert(F.load_image(THEIRS):bytes() == image:bytes())
    end,
  }
end

measure.heading "PNG files, 1920x1080"
for _, scene in ipairs(SCENES) do
  local saves, loads = measure.wanted("save " .. scene), measure.wanted("load " .. scene)
  if saves or loads then
    local frame = cases[scene].build()[1]
    local image = frame.target:render(frame.pass):image():viewable { background = { 0, 0, 0 } }
    if saves then
      time_saving(scene, image)
    end
    if loads then
      time_loading(scene, image)
    end
  end
end
os.remove(OURS)
os.remove(THEIRS)
