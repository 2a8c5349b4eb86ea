-- The thumbnail example beside f3d, each as a whole process that writes a 512x512 PNG. MODELS may list other files.
local F = require "frustum"
local measure = require "bench.measure"
local quote = require("spec.support.process").quote

local ASSIMP = "/usr/share/assimp/models/"
local MODELS = os.getenv "MODELS"
  or table.concat({
    "/usr/share/glmark2/models/bunny.obj",
    ASSIMP .. "STL/Spider_binary.stl",
    ASSIMP .. "glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb",
    ASSIMP .. "glTF2/BoxTextured-glTF/BoxTextured.gltf",
  }, " ")

if not measure.succeeds "command -v f3d xvfb-run >/dev/null" then
  return measure.missing("f3d", "apt-get install f3d xvfb xauth assimp-testmodels")
elseif not os.getenv "DISPLAY" then
  -- f3d needs a display. One is started for all the runs, so its start is not timed.
  os.exit(measure.succeeds("xvfb-run --auto-servernum " .. quote(arg[-1]) .. " bench/run.lua thumbnail"))
end

local picture = os.tmpname()
local png = picture .. ".png"
local function job(command)
  return function()
    os.remove(png)
    assert(measure.succeeds(command .. " >/dev/null 2>&1"), command)
  end
end

measure.heading "A thumbnail, as a whole process"
local lua = ("LUA_PATH=%s LUA_CPATH=%s %s"):format(quote(package.path), quote(package.cpath), quote(arg[-1]))
for path in MODELS:gmatch "%S+" do
  local ours = job(("%s examples/thumbnail.lua %s --out %s"):format(lua, quote(path), quote(png)))
  local f3d = job(("f3d %s --resolution 512,512 --output %s"):format(quote(path), quote(png)))
  local function check()
    for _, side in ipairs { ours, f3d } do
      side()
      assert(assert(F.load_image(png)):size() == 512)
    end
  end
  measure.compare { name = path:match "[^/]*$", ours = ours, peers = { f3d = f3d }, check = check, goal = 3 }
end
os.remove(png)
os.remove(picture)
