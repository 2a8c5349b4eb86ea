local F = require "frustum"
local fixtures = require "spec.calls.fixtures"
local scans = require "spec.support.scans"

local voxels, points = fixtures.voxels, fixtures.points

return function(folder)
  local cube = { [40] = { "i16", 3, 2, 2, 2 }, [76] = { "f32", 1, 1, 1, 1 } }
  folder:write("a.nii", scans.nifti(cube, "u8", nil, { 0, 9, 20, 50, 90, 140, 200, 255 }))
  folder:shell("gzip a.nii")
  local header, data = scans.analyze()
  folder:write("pair.hdr", header)
  folder:write("pair.img", data)
  folder:write("a.nrrd", scans.nrrd { encoding = "gzip", endian = "big" } .. scans.gzip(folder, data))
  folder:write("two.nii", scans.nifti2 { [504] = { "i32", 1002 } })
  local function volume_method(name, ...)
    return fixtures.method(F.volume(voxels()), name, ...)
  end
  -- stylua: ignore
  return {
    { "volume in pieces", function()
      return F.volume, { size = { 2, 1, 2 }, type = "f32", nan = 3, data = function() return { 1, 0 / 0 } end }
    end },
    { "volume:bytes", function() return volume_method "bytes" end },
    { "volume:labels", function() return volume_method "labels" end },
    { "volume:get", function() return volume_method("get", 0, 0, 0) end },
    { "transfer:points", function() return fixtures.method(F.transfer(points()), "points") end },
    { "load_volume of Analyze", function() return F.load_volume, folder.path .. "/pair.img", { space = "LPS" } end },
    { "load_volume of NRRD", function() return F.load_volume, folder.path .. "/a.nrrd" end },
    { "load_volume of NIfTI-2 labels", function() return F.load_volume, folder.path .. "/two.nii" end },
    { "load_volume, renumbered", function() return F.load_volume, folder.path .. "/a.nrrd", { renumber = true } end },
    { "volume", function() return F.volume, voxels() end },
    { "transfer", function() return F.transfer, points() end },
    { "load_volume", function() return F.load_volume, folder.path .. "/a.nii.gz", { frame = 1 } end },
    { "load_volume of raw", function()
      return F.load_volume, folder.path .. "/a.nii.gz", { size = { 3, 3, 5 }, type = "f64", offset = 0, spacing = { 1,
        2, 1 } }
    end },
  }
end
