-- Runs benchmark suites on what `make bench-build` has built. From the top of the checkout:
--
--     CASES=wall,bunny RUNS=3 lua5.4 bench/run.lua raster
package.path = "lua/?.lua;lua/?/init.lua;./?.lua;" .. package.path
package.cpath = (os.getenv "BUILD" or "build") .. "/?.so;" .. package.cpath

local suite = assert(arg[1], "usage: lua5.4 bench/run.lua SUITE [ARGUMENT...]")
if suite == "--misses" then
  return require("bench.measure").print_misses()
end
assert(loadfile("bench/" .. suite .. ".lua"))((table.unpack or unpack)(arg, 2))
