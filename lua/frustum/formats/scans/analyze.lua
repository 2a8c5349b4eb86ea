-- What an Analyze 7.5 header leaves to convention. These are SPM's, which nibabel follows too.
local F = require "frustum"
local codec = require "frustum.codec"
local voxels = require "frustum.formats.scans.voxels"

local analyze = {}

local MATRIX_SIZE = 16 * 8
local MAX_MAT_SIZE = 2 ^ 24 -- unzipped

-- What stands right before a 4 x 4 matrix of doubles in a MATLAB file of level 4, or an uncompressed one of level 5.
-- `mat` is meant as it is, and `M` with x flipped.
local MATRIX_MARKS = {
  { "\4\0\0\0mat\0", 1 },
  { "\1\0\3\0mat\0\9\0\0\0\128\0\0\0", 1 },
  { "\2\0\0\0M\0", -1 },
  { "\1\0\1\0M\0\0\0\9\0\0\0\128\0\0\0", -1 },
}

---The matrix that SPM keeps in a .mat file beside the pair.
---@param source frustum.formats.Source
---@param stem string
---@return frustum.mat4?
local function matrix_beside(source, stem)
  local bytes = voxels.read_partner(source, stem, ".mat") or ""
  if voxels.is_gzip(bytes) then
    bytes = source:check(codec.gunzip(bytes, MAX_MAT_SIZE))
  end
  for _, mark in ipairs(MATRIX_MARKS) do
    local _, offset = bytes:find(mark[1], 1, true)
    if offset and offset + MATRIX_SIZE <= #bytes then
      local numbers = F.array("f64", bytes, { offset = offset, count = 16 }):to_table()
      numbers[4], numbers[8], numbers[12], numbers[16] = 0, 0, 0, 1
      return F.scaling { mark[2], 1, 1 } * F.mat4(numbers, "columns") * F.translation { 1, 1, 1 }
    end
  end
  source:check(
    not bytes:find "^MATLAB",
    ("its orientation, in %s.mat, cannot be read: save that with -v4"):format(stem)
  )
end

---@param read frustum.formats.ReadField
---@param layout frustum.formats.VoxelLayout
---@return frustum.mat4
local function matrix_from_origin(read, layout)
  local origin, size, spacing = read "originator", layout.size, layout.spacing
  local is_set = origin[1] ~= 0 or origin[2] ~= 0 or origin[3] ~= 0
  for axis = 1, 3 do
    is_set = is_set and origin[axis] > -size[axis] and origin[axis] < 2 * size[axis]
  end
  local shift = {}
  for axis = 1, 3 do
    shift[axis] = 1 - (is_set and origin[axis] or (size[axis] + 1) / 2) -- MATLAB counts from 1
  end
  return F.scaling { -spacing[1], spacing[2], spacing[3] } * F.translation(shift)
end

---Adds the orientation, and the scale that maps glmin and glmax to cal_min and cal_max if there is no other.
---@param source frustum.formats.Source
---@param read frustum.formats.ReadField
---@param stem string
---@param layout frustum.formats.VoxelLayout
function analyze.complete(source, read, stem, layout)
  layout.to_world = matrix_beside(source, stem) or matrix_from_origin(read, layout)
  local stored, range = read "gl", layout.display_range
  if not layout.slope and range and stored[1] ~= stored[2] then
    layout.slope = (range[2] - range[1]) / (stored[1] - stored[2])
    layout.intercept = range[1] - layout.slope * stored[2]
  end
end

return analyze
