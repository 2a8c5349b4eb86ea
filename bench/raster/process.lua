-- A renderer in a process of its own. Two builds of Mesa cannot share one, and each fixes its thread count at start.
local measure = require "bench.measure"
local quoted = require("spec.support.process").quote

local Process = {}
Process.__index = Process

--- The shell command that runs this interpreter with these arguments.
local function lua_command(...)
  local words = { arg[-1], ... }
  for i, word in ipairs(words) do
    words[i] = quoted(word)
  end
  return table.concat(words, " ")
end

--- Runs a shell command that answers each line of its input with a line, and ends on "stop".
function Process.open(command)
  local pipe = os.tmpname()
  os.remove(pipe)
  assert(measure.succeeds("mkfifo " .. quoted(pipe)))
  local answers = assert(io.popen(command .. " <" .. quoted(pipe)))
  local requests = assert(io.open(pipe, "w"))
  os.remove(pipe)
  return setmetatable({ requests = requests, answers = answers }, Process)
end

--- Starts bench/raster/worker.lua for a side, "frustum" or "llvmpipe". `prefix` holds a Mesa other than the system's.
function Process.start(side, threads, prefix)
  -- With no threads of its own, llvmpipe does everything on the caller's.
  local environment = ("FRUSTUM_THREADS=%d LP_NUM_THREADS=%d"):format(threads, threads > 1 and threads or 0)
  if prefix then
    environment = ("%s LD_LIBRARY_PATH=%s __EGL_VENDOR_LIBRARY_FILENAMES=%s"):format(
      environment,
      quoted(prefix .. "/lib"),
      quoted(prefix .. "/share/glvnd/egl_vendor.d/50_mesa.json")
    )
  end
  return Process.open(environment .. " " .. lua_command("bench/run.lua", "raster/worker", side))
end

function Process:send(request)
  self.requests:write(request, "\n"):flush()
end

function Process:receive()
  local answer = assert(self.answers:read(), "the worker has failed")
  return tonumber(answer) or answer
end

function Process:ask(request)
  self:send(request)
  return self:receive()
end

-- Later workers inherit the pipe, so closing it would not end this one.
function Process:stop()
  self:send "stop"
  self.requests:close()
  self.answers:close()
end

--- Each Mesa's prefix by its name; false stands for the system's.
function Process.find_mesas()
  local found, prefix = {}, os.getenv "MESA_PREFIX"
  if not measure.peer("llvmpipe", "install libegl-dev, libgl-dev and libopengl-dev") then
    return found
  end
  if not prefix then
    measure.missing(
      "conda-forge Mesa",
      "run `micromamba create -c conda-forge -p DIR mesalib` and set MESA_PREFIX=DIR"
    )
  end
  for _, place in ipairs { false, prefix } do
    local worker = Process.start("llvmpipe", 1, place)
    local version = worker:ask "version"
    worker:stop()
    if version == "none" then
      measure.missing(
        "llvmpipe in " .. (place or "the system"),
        "install libegl-mesa0 and libgl1-mesa-dri, or mesalib"
      )
    else
      found[version] = place
    end
  end
  return found
end

return Process
