-- A real NIfTI file, from Debian's mricron-data.
local F = require "frustum"
require "frustum.busted"

local HEAD = "/usr/share/mricron/templates/ch2.nii.gz"

describe("load_volume", function()
  it("reads and draws an MRI scan", function()
    local head = assert(F.load_volume(HEAD))
    assert.same({ 181, 217, 181 }, { head.volume:size() })
    assert.is_close({ { -90.5, -125.5, -71.5 }, { 90.5, 91.5, 109.5 } }, { F.bounds { head } })
    local camera =
      F.orthographic { left = -120, right = 120, bottom = -140, top = 100, near = -200, far = 200 }
    local image =
      F.target({ width = 16, height = 16 }):render({ camera = camera, clear = true, head }):image()
    assert.same({ 1, 0 }, { select(4, image:get(8, 8)), (select(4, image:get(3, 2))) })
  end)
end)
