local F = require "frustum"
local fixtures = require "spec.calls.fixtures"

local voxels, points = fixtures.voxels, fixtures.points

return function(folder)
  folder:write("a.nii", require("spec.support.files").nifti())
  folder:shell("gzip a.nii")
  -- stylua: ignore
  return {
    { "volume", function() return F.volume, voxels() end },
    { "transfer", function() return F.transfer, points() end },
    { "load_volume", function() return F.load_volume, folder.path .. "/a.nii.gz", { frame = 1 } end },
    { "load_volume of raw", function()
      return F.load_volume, folder.path .. "/a.nii.gz", { size = { 3, 3, 5 }, type = "f64", offset = 0, spacing = { 1,
        2, 1 } }
    end },
  }
end
