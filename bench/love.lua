-- Passes through frustum.love, beside the same scenes in hand-written LÖVE and GLSL. They run in bench/love.
local measure = require "bench.measure"

local build = os.getenv "BUILD" or "build"
build = rawget(_G, "jit") and build or build .. "/luajit"

if not measure.succeeds "command -v love >/dev/null" then
  return measure.missing("LÖVE", "install the package love")
end
local PATHS = "LUA_PATH='lua/?.lua;lua/?/init.lua;;' LUA_CPATH='%s/?.so;;'"
assert(
  measure.succeeds(PATHS:format(build) .. " SDL_VIDEODRIVER=${SDL_VIDEODRIVER:-offscreen} love bench/love")
)
