-- VTK and OSPRay behind one interface: load(job), `render` for measure.compare, and picture(), which gives linear
-- RGBA bytes over black, bottom row first.
local F = require "frustum"
local Process = require "bench.raster.process"
local json = require "dkjson"
local measure = require "bench.measure"
-- First, or the codec would load the system's C++ library, which is too old for OSPRay.
local module = measure.peer("ospray", "set OSPRAY_PREFIX to an environment with conda-forge's ospray")
local scenes = require "bench.volume.scenes"

-- Debian's modules are for Debian's Python.
local PYTHON = os.getenv "VTK_PYTHON" or "/usr/bin/python3"

local function describe(job)
  local eye, forward = scenes.view(job.volume)
  return {
    size = job.voxels.size,
    spacing = job.voxels.spacing,
    bits = tonumber(job.voxels.type:sub(2)),
    width = scenes.WIDTH,
    degrees = scenes.DEGREES,
    eye = { eye:unpack() },
    forward = { forward:unpack() },
    up = { 0, 0, 1 },
  }
end

local function start_vtk()
  if
    not measure.succeeds(PYTHON .. " -c 'import vtkmodules' 2>/dev/null && command -v xvfb-run >/dev/null")
  then
    return measure.missing("VTK", "install python3-vtk9 and xvfb")
  end
  local process =
    Process.open("xvfb-run -a -s '-screen 0 1280x1280x24' " .. PYTHON .. " bench/peers/vtk_volume.py")
  local vtk, path = {}, os.tmpname()

  function vtk.load(job)
    local message = describe(job)
    message.path, message.threads, message.mode, message.lit =
      path, F.threads(), job.mode or "composite", job.lit or false
    -- It takes opacity for one step, which is not linear in the extinction, so it gets a point for each level.
    message.points = {}
    for level = 0, 255 do
      local value = level * (job.top + 1) / 256
      local r, g, b, extinction = job.transfer:sample(value)
      local alpha = 1 - math.exp(-extinction * math.min(table.unpack(message.spacing)))
      alpha = job.mode == "max" and math.ceil(math.max(r, g, b, alpha)) or alpha
      message.points[level + 1] = { value, r, g, b, alpha }
    end
    assert(assert(io.open(path, "wb")):write(job.voxels.data)):close()
    process:ask("load " .. json.encode(message))
  end

  vtk.render = measure.self_timed(function()
    return process:ask "render"
  end)

  function vtk.picture()
    process:ask "render"
    process:ask("save " .. path)
    local file = assert(io.open(path, "rb"))
    local bytes = file:read "a"
    file:close()
    return bytes
  end

  function vtk.stop()
    process:stop()
    os.remove(path)
  end
  return vtk
end

local function start_ospray()
  if not module then
    return nil
  end
  module.start(F.threads())
  local ospray = {}

  function ospray.load(job)
    local scene, colors, extinctions = describe(job), {}, {}
    for value = 0, job.top do
      local i = 3 * value
      colors[i + 1], colors[i + 2], colors[i + 3], extinctions[value + 1] = job.transfer:sample(value)
    end
    scene.data, scene.top, scene.entries = job.voxels.data, job.top, #extinctions
    scene.color, scene.opacity = F.array("f32", colors):bytes(), F.array("f32", extinctions):bytes()
    module.load(scene)
  end

  ospray.render = measure.self_timed(function()
    local start = F.clock()
    module.render()
    return F.clock() - start
  end)

  function ospray.picture()
    module.render()
    return module.picture()
  end
  return ospray
end

local STARTERS = { VTK = start_vtk, OSPRay = start_ospray }
local peers, started = {}, {}

--- The peer of that name, or false if it is not installed.
function peers.get(name)
  if started[name] == nil then
    started[name] = STARTERS[name]() or false
  end
  return started[name]
end

function peers.stop()
  if started.VTK then
    started.VTK.stop()
  end
end

return peers
