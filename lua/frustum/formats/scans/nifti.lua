-- Reads the header of a NIfTI-1 or NIfTI-2 file, as nifti1.h and nifti2.h define them, or of their ancestor
-- Analyze 7.5.
local F = require "frustum"
local analyze = require "frustum.formats.scans.analyze"

local nifti = { HEADER_SIZE = 540 }

-- Each field's offset, type and count.
-- stylua: ignore
local NIFTI_1 = {
  size = 348, magic_at = 344, single_magic = "n+1\0", pair_magic = "ni1\0",
  dim = { 40, "i16", 8 }, intent_code = { 68, "i16", 1 }, datatype = { 70, "i16", 1 }, pixdim = { 76, "f32", 8 },
  vox_offset = { 108, "f32", 1 }, scl = { 112, "f32", 2 }, cal = { 124, "f32", 2 }, form_codes = { 252, "i16", 2 },
  quatern = { 256, "f32", 6 }, srow = { 280, "f32", 12 },
  gl = { 140, "i32", 2 }, originator = { 253, "i16", 3 }, -- only Analyze uses these
}
-- stylua: ignore
local NIFTI_2 = {
  size = 540, magic_at = 4, single_magic = "n+2\0", pair_magic = "ni2\0",
  dim = { 16, "i64", 8 }, intent_code = { 504, "i32", 1 }, datatype = { 12, "i16", 1 }, pixdim = { 104, "f64", 8 },
  vox_offset = { 168, "i64", 1 }, scl = { 176, "f64", 2 }, cal = { 192, "f64", 2 }, form_codes = { 344, "i32", 2 },
  quatern = { 352, "f64", 6 }, srow = { 400, "f64", 12 },
}
local BYTE_ORDERS = { false, true } -- whether big-endian
local VERSIONS = { [NIFTI_1.size] = NIFTI_1, [NIFTI_2.size] = NIFTI_2 }
local EXTENSION_FLAG_SIZE = 4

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

---Gives a field's numbers, and the offset of each.
---@alias frustum.formats.ReadField fun(name: string): number[], fun(index: integer): integer

---@param value number
---@return boolean
local function is_finite(value)
  return value - value == 0
end

---@param header string
---@return table? version, boolean? big_endian
local function version_of(header)
  for _, big_endian in ipairs(BYTE_ORDERS) do
    local version = #header >= 4
      and VERSIONS[F.array("i32", header, { count = 1, big_endian = big_endian })[1]]
    if version then
      return version, big_endian
    end
  end
end

---@param header string
---@return boolean
function nifti.recognizes(header)
  return version_of(header) ~= nil
end

---The matrix from voxel indices to the scanner's space, by the best of the three methods that the file has.
---@param read frustum.formats.ReadField
---@param spacing number[]
---@return frustum.mat4?
local function orientation(read, spacing)
  local codes = read "form_codes"
  if codes[2] > 0 then
    local rows = read "srow"
    rows[13], rows[14], rows[15], rows[16] = 0, 0, 0, 1
    local sform = F.mat4(rows, "rows")
    if sform:inverse() then
      return sform
    end
  end
  if codes[1] > 0 then
    local q = read "quatern"
    -- Rounding leaves a little of the real part over in a half turn.
    local square = 1 - q[1] ^ 2 - q[2] ^ 2 - q[3] ^ 2
    if not is_finite(square + q[4] + q[5] + q[6]) then
      return nil
    end
    local rotation = F.quat(q[1], q[2], q[3], square < 1e-7 and 0 or math.sqrt(square))
    local handedness = read("pixdim")[1] < 0 and -1 or 1
    return F.compose({ q[4], q[5], q[6] }, rotation, { spacing[1], spacing[2], handedness * spacing[3] })
  end
  return codes[2] <= 0 and F.scaling(spacing) or nil
end

---@param source frustum.formats.Source
---@param read frustum.formats.ReadField
---@return number[] size, number[] spacing, number frames
local function read_shape(source, read)
  local dim, dim_at = read "dim"
  local pixdim, pixdim_at = read "pixdim"
  source:check(
    dim[1] >= 1 and dim[1] <= 7,
    ("dim[0] at offset %d is %.0f, not 1 to 7 dimensions"):format(dim_at(0), dim[1])
  )
  local size, spacing, frames = { 1, 1, 1 }, { 1, 1, 1 }, 1.0
  for i = 1, math.floor(dim[1]) do
    local count, side = dim[i + 1], math.abs(pixdim[i + 1])
    if count < (i <= 3 and 1 or 0) then
      source:refuse(("dim[%d] at offset %d is %.0f, not a positive size"):format(i, dim_at(i), count))
    elseif i > 3 then
      frames = frames * math.max(count, 1)
    elseif not (side == 0 or side >= 1e-15 and side <= 1e15) then
      source:refuse(("pixdim[%d] at offset %d is no usable spacing"):format(i, pixdim_at(i)))
    else
      size[i], spacing[i] = count, side > 0 and side or 1
    end
  end
  return size, spacing, frames
end

---@param source frustum.formats.Source
---@param read frustum.formats.ReadField
---@param least_offset integer
---@return frustum.formats.VoxelLayout
local function read_storage(source, read, least_offset)
  local size, spacing, frames = read_shape(source, read)
  local code, code_at = read "datatype"
  source:check(
    TYPES[code[1]],
    ("datatype %d (%s) at offset %d is not supported"):format(
      code[1],
      OTHER_TYPES[code[1]] or "unknown",
      code_at(0)
    )
  )
  local offset, offset_at = read "vox_offset"
  source:check(
    offset[1] >= 0 and offset[1] < 2 ^ 33,
    ("vox_offset at offset %d is out of range"):format(offset_at(0))
  )
  local scale, cal = read "scl", read "cal"
  local is_scaled = is_finite(scale[1]) and scale[1] ~= 0
  return {
    size = size,
    spacing = spacing,
    frames = frames,
    type = TYPES[code[1]],
    offset = math.max(math.floor(offset[1]), least_offset),
    slope = is_scaled and scale[1] or nil,
    intercept = is_scaled and is_finite(scale[2]) and scale[2] or nil,
    display_range = is_finite(cal[1] - cal[2]) and cal[2] < cal[1] and { cal[2], cal[1] } or nil,
  }
end

---@param source frustum.formats.Source
---@param code integer
---@return "labels"|"statistic"|nil
local function intent_of(source, code)
  source:check(
    code < 3000 or code > 3099,
    "it is CIFTI, which holds no grid: convert it with wb_command -cifti-separate"
  )
  return (code == 1002 or code == 1003) and "labels" or code >= 2 and code <= 24 and "statistic" or nil
end

---@param source frustum.formats.Source
---@param header string One that it recognizes.
---@param stem? string The name of a pair of files, without its ending.
---@return frustum.formats.VoxelLayout, boolean is_pair
function nifti.read_header(source, header, stem)
  local version, big_endian = assert(version_of(header))
  source:check(
    #header >= version.size,
    ("truncated at offset %d: its header has %d bytes"):format(#header, version.size)
  )
  ---@type frustum.formats.ReadField
  local function read(name)
    local offset, type, count = version[name][1], version[name][2], version[name][3]
    local reading = { from = type, offset = offset, count = count, big_endian = big_endian }
    return F.array(type == "i64" and "f64" or type, header, reading):to_table(),
      function(index)
        return offset + index * math.floor(tonumber(type:sub(2)) / 8)
      end
  end

  local magic = header:sub(version.magic_at + 1, version.magic_at + 4)
  local is_single = magic == version.single_magic
  local is_analyze = not is_single and magic ~= version.pair_magic
  source:check(
    not is_analyze or stem and version == NIFTI_1,
    ("not NIfTI: the magic at offset %d is wrong. An Analyze header needs a name that ends in .hdr"):format(
      version.magic_at
    )
  )
  source:check(
    version == NIFTI_1 or header:sub(9, 12) == "\r\n\26\n" or header:sub(9, 12) == "\0\0\0\0",
    "its line ends were changed, as by a transfer in text mode"
  )
  local layout = read_storage(source, read, is_single and version.size + EXTENSION_FLAG_SIZE or 0)
  layout.big_endian, layout.space = big_endian, "RAS"
  if is_analyze then
    analyze.complete(source, read, stem --[[@as string]], layout)
  else
    layout.intent = intent_of(source, read("intent_code")[1])
    layout.to_world = source:check(
      orientation(read, layout.spacing),
      "the orientation (sform or qform) is singular or not finite"
    )
  end
  return layout, not is_single
end

return nifti
