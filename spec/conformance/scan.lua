-- Scans beside nibabel and VTK, with the real ones of Debian's mricron-data and python3-nibabel.
local F = require "frustum"
local files = require "spec.support.files"
local json = require "dkjson"
local process = require "spec.support.process"
local scans = require "spec.support.scans"
require "frustum.busted"

local HEAD = "/usr/share/mricron/templates/ch2.nii.gz"

describe("load_volume", function()
  local folder = files.folder_for_block()
  local found

  setup(function()
    local output, ok =
      process.shell("/usr/bin/python3 spec/conformance/scan.py " .. process.quote(folder.path))
    assert(ok, output)
    found = assert(json.decode(folder:read "findings.json"))
  end)

  local function assert_agrees(list, least_count)
    assert.is_true(#list >= least_count)
    for _, file in ipairs(list) do
      local scan = assert(F.load_volume(file.path, { frame = file.frames }))
      assert.same({ file.path, file.frames, file.size }, { file.path, scan.frames, { scan.volume:size() } })
      for _, voxel in ipairs(file.voxels) do
        local x, y, z = voxel.at[1], voxel.at[2], voxel.at[3]
        assert.is_close(voxel.value, scan.volume:get(x, y, z), 1e-6 * math.max(math.abs(voxel.value), 1))
        assert.is_close(voxel.position, scans.position(scan, x, y, z), 1e-4)
      end
    end
  end

  it("agrees with nibabel on real scans", function()
    assert_agrees(found.real, 18)
  end)

  it("agrees with nibabel on the NIfTI-1, NIfTI-2 and Analyze files that it writes", function()
    assert_agrees(found.nibabel, 7)
  end)

  it("agrees with VTK on NRRD files", function()
    assert_agrees(found.vtk, 5)
  end)

  it("tells atlases from scans without their intent, and shows every label", function()
    for _, file in ipairs(found.real) do
      if file.path:find "mricron" then
        local bytes = process.shell("gzip -dc " .. process.quote(file.path))
        local is_atlas = bytes:sub(69, 70) == files.pack("i16", 1002)
        local scan =
          assert(F.load_volume(folder:write("bare.nii", bytes:sub(1, 68) .. "\0\0" .. bytes:sub(71))))
        assert.same({ file.path, is_atlas }, { file.path, scan.filter == "nearest" })
        for _, value in ipairs(is_atlas and scan.volume:labels() or { 0 }) do
          assert.equal(value > 0, select(4, scan.transfer:sample(value)) > 0)
        end
      end
    end
  end)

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
