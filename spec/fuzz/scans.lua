-- libFuzzer target: NIfTI, Analyze, NRRD and gzip, and the default transfer.
local F = require "frustum"
local serve = require "spec.fuzz.serve"

local target = F.target { width = 8, height = 8 }
local camera = F.perspective { fov_y = 1, aspect = 1, near = 0.1, far = 100 } * F.translation { 0, 0, -9 }

return function(bytes)
  serve(bytes)
  local path = #bytes % 2 == 0 and "input.hdr" or "input.img"
  local scan, problem = F.load_volume(
    path,
    { allow_outside = true, frame = #bytes % 3 == 0 and 2 or 1, renumber = #bytes % 5 == 0 }
  )
  if scan then
    F.bounds { scan }
    target:render { camera = camera, clear = true, scan }
  else
    assert(problem:find "^input%.%a+: .", "a refusal without its reason")
  end
end
