-- Reads the header of a NIfTI-1 file, as nifti1.h defines it.
local F = require "frustum"

local nifti = { HEADER_SIZE = 348 }

local NIFTI_2_HEADER_SIZE = 540
local FIRST_DATA_OFFSET = 352

local TYPES = {
  [2] = "u8",
  [4] = "i16",
  [8] = "i32",
  [16] = "f32",
  [64] = "f64",
  [256] = "i8",
  [512] = "u16",
  [768] = "u32",
  [1024] = "i64",
  [1280] = "u64",
}
local OTHER_TYPES = { [1] = "bits", [32] = "complex", [128] = "RGB", [1792] = "complex", [2304] = "RGBA" }

---Where a file's voxels are, and what they mean.
---@class frustum.formats.VoxelLayout
---@field size integer[]
---@field type string
---@field offset integer
---@field frames integer
---@field spacing? frustum.vec3|number[]
---@field big_endian? boolean
---@field slope? number
---@field intercept? number
---@field model? frustum.mat4
---@field is_pair? boolean The voxels are in an .img file.

---@alias frustum.formats.ReadNumbers fun(type: string, offset: integer, count: integer): number[]

---@param value number
---@return boolean
local function is_finite(value)
  return value - value == 0
end

---The matrix from voxel indices to the scanner's space, by the best of the three methods that the file has.
---@param read frustum.formats.ReadNumbers
---@param spacing number[]
---@return frustum.mat4?
local function orientation(read, spacing)
  local codes = read("i16", 252, 2)
  if codes[2] > 0 then
    local rows = read("f32", 280, 12)
    rows[13], rows[14], rows[15], rows[16] = 0, 0, 0, 1
    local sform = F.mat4(rows, "rows")
    if sform:inverse() then
      return sform
    end
  end
  if codes[1] > 0 then
    local q = read("f32", 256, 6)
    if not is_finite(q[1] + q[2] + q[3] + q[4] + q[5] + q[6]) then
      return nil
    end
    -- Rounding leaves a little of the real part over in a half turn.
    local square = 1 - q[1] ^ 2 - q[2] ^ 2 - q[3] ^ 2
    local rotation = F.quat(q[1], q[2], q[3], square < 1e-7 and 0 or math.sqrt(square))
    local handedness = read("f32", 76, 1)[1] < 0 and -1 or 1
    return F.compose({ q[4], q[5], q[6] }, rotation, { spacing[1], spacing[2], handedness * spacing[3] })
  end
  return codes[2] <= 0 and F.scaling(spacing) or nil
end

---@param source frustum.formats.Source
---@param header string
---@return frustum.formats.ReadNumbers, boolean big_endian
local function open(source, header)
  if #header < nifti.HEADER_SIZE then
    source:refuse(
      ("truncated at offset %d: a NIfTI header has 348 bytes. A raw file needs size and type"):format(#header)
    )
  end
  local big_endian = header:byte(1) == 0 -- the high byte of the header's size
  ---@type frustum.formats.ReadNumbers
  local function read(type, offset, count)
    return F.array(type, header, { offset = offset, count = count, big_endian = big_endian }):to_table()
  end
  local size = read("i32", 0, 1)[1]
  source:check(size ~= NIFTI_2_HEADER_SIZE, "NIfTI-2 is not supported")
  source:check(
    size == nifti.HEADER_SIZE,
    "not NIfTI: the header size at offset 0 is not 348. A raw file needs size and type"
  )
  return read, big_endian
end

---@param source frustum.formats.Source
---@param read frustum.formats.ReadNumbers
---@return integer[] size, number[] spacing, integer frames
local function read_shape(source, read)
  local dim, pixdim = read("i16", 40, 8), read("f32", 76, 8)
  source:check(
    dim[1] >= 1 and dim[1] <= 7,
    ("dim[0] at offset 40 is %d, not 1 to 7 dimensions"):format(dim[1])
  )
  local size, spacing, frames = { 1, 1, 1 }, { 1, 1, 1 }, 1.0
  for i = 1, dim[1] do
    local count, side = dim[i + 1], math.abs(pixdim[i + 1])
    if count < (i <= 3 and 1 or 0) then
      source:refuse(("dim[%d] at offset %d is %d, not a positive size"):format(i, 40 + 2 * i, count))
    elseif i > 3 then
      frames = frames * math.max(count, 1)
    elseif not (side == 0 or side >= 1e-15 and side <= 1e15) then
      source:refuse(("pixdim[%d] at offset %d is no usable spacing"):format(i, 76 + 4 * i))
    else
      size[i], spacing[i] = count, side > 0 and side or 1
    end
  end
  return size, spacing, frames
end

---@param source frustum.formats.Source
---@param header string
---@return frustum.formats.VoxelLayout
function nifti.read_header(source, header)
  local read, big_endian = open(source, header)
  local magic = header:sub(345, 348)
  source:check(
    magic == "n+1\0" or magic == "ni1\0",
    'not NIfTI-1: the magic at offset 344 is not "n+1" or "ni1"'
  )
  local size, spacing, frames = read_shape(source, read)

  local code = read("i16", 70, 1)[1]
  if not TYPES[code] then
    source:refuse(
      ("datatype %d (%s) at offset 70 is not supported"):format(code, OTHER_TYPES[code] or "unknown")
    )
  end
  local offset, is_pair = read("f32", 108, 1)[1], magic == "ni1\0"
  source:check(offset >= 0 and offset < 2 ^ 31, "vox_offset at offset 108 is out of range")
  local scale = read("f32", 112, 2)
  local is_scaled = is_finite(scale[1]) and scale[1] ~= 0

  local to_world =
    source:check(orientation(read, spacing), "the orientation (sform or qform) is singular or not finite")
  -- Indices name the voxels' centers, and the box starts at a corner.
  local to_indices = F.translation { -0.5, -0.5, -0.5 }
    * F.scaling { 1 / spacing[1], 1 / spacing[2], 1 / spacing[3] }
  return {
    size = size,
    spacing = spacing,
    frames = frames,
    type = TYPES[code],
    big_endian = big_endian,
    offset = math.max(math.floor(offset), is_pair and 0 or FIRST_DATA_OFFSET),
    is_pair = is_pair,
    slope = is_scaled and scale[1] or nil,
    intercept = is_scaled and is_finite(scale[2]) and scale[2] or nil,
    model = to_world * to_indices,
  }
end

return nifti
