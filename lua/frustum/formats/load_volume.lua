local F = require "frustum"
local Source = require "frustum.formats.source"
local codec = require "frustum.codec"
local default_transfer = require "frustum.formats.scans.default_transfer"
local nifti = require "frustum.formats.scans.nifti"
local nrrd = require "frustum.formats.scans.nrrd"
local options = require "frustum.options"
local survey = require "frustum.formats.scans.survey"
local voxels = require "frustum.formats.scans.voxels"

local MAX_SIDE = 65536
local MAX_EXACT_LABEL = 2 ^ 24 -- a float holds every whole number up to here
local DICOM_START = "^" .. ("."):rep(128) .. "DICM"

-- Formats that are not read: a name, a converter, and the first bytes or endings that tell them.
local OTHER_FORMATS = {
  { "DICOM", "dcm2niix", start = DICOM_START, endings = " dcm dicom ima " },
  { "MetaImage", "c3d", start = "^ObjectType", endings = " mha mhd " },
  { "MINC", "mnc2nii", start = "^CDF", endings = " mnc " },
  { "FreeSurfer's MGH", "mri_convert", endings = " mgh mgz " },
  { "AFNI", "3dAFNItoNIFTI", endings = " head brik " },
  { "PAR/REC", "dcm2niix", endings = " par rec " },
  { "VTK", "3D Slicer", start = "^# vtk", endings = " vtk vti " },
  { "TIFF", "3D Slicer", start = "^II%*", endings = " tif tiff " },
}

-- What turns each space's coordinates into those of RAS, and back.
local FLIPS = { RAS = { 1, 1, 1 }, LAS = { -1, 1, 1 }, LPS = { -1, -1, 1 } }

---@param expected string
---@param kind frustum.options.Kind
---@return frustum.options.Kind
local function three_of(expected, kind)
  return options.kind(expected, function(value)
    if options.vec3.accepts(value) then
      local x, y, z = options.unpack(value)
      return kind.accepts(x) and kind.accepts(y) and kind.accepts(z)
    end
  end)
end

local SCAN_KINDS = {
  frame = options.integer(1, 2 ^ 31),
  allow_outside = options.boolean,
  space = options.choice("RAS", "LPS"),
  renumber = options.boolean,
}
local RAW_KINDS = {
  size = options.required(three_of("3 integers from 1 to 65536", options.integer(1, MAX_SIDE))),
  type = options.required(options.choice("u8", "i8", "u16", "i16", "u32", "i32", "f32", "f64")),
  spacing = three_of("3 numbers from 1e-15 to 1e15", options.number(1e-15, 1e15)),
  offset = options.integer(0, 2 ^ 31),
  big_endian = options.boolean,
  renumber = options.boolean,
}

---@param source frustum.formats.Source
---@param start string
local function refuse_unknown(source, start)
  local ending = " " .. (source.path:lower():gsub("%.gz$", ""):match "%.(%w+)$" or "") .. " "
  for _, format in ipairs(OTHER_FORMATS) do
    if format.start and start:find(format.start) or format.endings:find(ending, 1, true) then
      source:refuse(("it is %s, which is not read: convert it to NIfTI with %s"):format(format[1], format[2]))
    end
  end
  source:check(not nrrd.recognizes(start), "it is NRRD inside a gzip file: unzip it first")
  source:check(#start >= 4, ("truncated at offset %d: it has no header"):format(#start))
  source:refuse(
    (ending == " img " and "no .hdr file lies beside it" or "not NIfTI, Analyze or NRRD")
      .. ". A raw file needs size and type"
  )
end

---@param source frustum.formats.Source
---@param bytes string
---@return frustum.formats.VoxelLayout, string data
local function open_scan(source, bytes)
  local stem, ending = source.path:sub(#source.folder + 1):gsub("%.[Gg][Zz]$", ""):match "^(.*)%.(%a+)$"
  ending = ending and ending:lower()
  local pair_header = ending == "img" and voxels.read_partner(source, stem, ".hdr")
  local file = pair_header or bytes
  if nrrd.recognizes(file) then
    return nrrd.read(source, file)
  end
  local header = voxels.is_gzip(file) and source:check(codec.gunzip(file, nifti.HEADER_SIZE, true))
    or file:sub(1, nifti.HEADER_SIZE)
  if not nifti.recognizes(header) or header:find(DICOM_START) then -- which may hold any header before it
    source:check(not pair_header, "the .hdr file beside it is not a NIfTI or Analyze header")
    refuse_unknown(source, header)
  end

  local layout, is_pair = nifti.read_header(source, header, (pair_header or ending == "hdr") and stem or nil)
  local data = file
  if is_pair and pair_header then
    data = bytes
  elseif is_pair then
    source:check(ending == "hdr", "it is the header of a pair, so its name must end in .hdr")
    local found, problem = voxels.read_partner(source, stem, ".img")
    data = source:check(found, ("its voxels, in %s.img: %s"):format(stem, tostring(problem)))
  end
  -- Voxels can look like the start of a gzip file, but then there are exactly as many as the header says.
  local count, number_size = voxels.measure(source, layout)
  layout.is_gzip = voxels.is_gzip(data)
    and not (is_pair and #data == layout.offset + layout.frames * count * number_size)
  return layout, data
end

---@param source frustum.formats.Source
---@param bytes string
---@param given frustum.load_volume_options
---@return frustum.formats.VoxelLayout, string data
local function open_raw(source, bytes, given)
  local x, y, z = options.unpack(given.size)
  local side_x, side_y, side_z = options.unpack(given.spacing or { 1, 1, 1 })
  ---@type frustum.formats.VoxelLayout
  local layout = {
    size = { x, y, z },
    type = given.type,
    spacing = { side_x, side_y, side_z },
    offset = given.offset or 0,
    big_endian = given.big_endian,
    frames = 1,
  }
  local count, number_size = voxels.measure(source, layout)
  local size = count * number_size + layout.offset
  if #bytes ~= size and voxels.is_gzip(bytes) then
    bytes = source:check(codec.gunzip(bytes, size))
  end
  source:check(
    #bytes == size,
    ("%.0f bytes expected for size %d x %d x %d of %s, got %d"):format(size, x, y, z, layout.type, #bytes)
  )
  return layout, bytes
end

---@param source frustum.formats.Source
---@param layout frustum.formats.VoxelLayout
---@param space? "RAS"|"LPS"
---@return frustum.mat4
local function model_of(source, layout, space)
  if not layout.to_world then
    return F.mat4()
  end
  source:check(layout.to_world:inverse(), "its orientation is singular or not finite")
  source:check(not space or layout.space, "its header names no space of the patient to convert from")
  local flip = space and F.scaling(FLIPS[space]) * F.scaling(FLIPS[layout.space]) or F.mat4()
  -- Indices name the voxels' centers, and the box starts at a corner.
  local spacing = layout.spacing
  return flip
    * layout.to_world
    * F.translation { -0.5, -0.5, -0.5 }
    * F.scaling { 1 / spacing[1], 1 / spacing[2], 1 / spacing[3] }
end

---@param source frustum.formats.Source
---@param layout frustum.formats.VoxelLayout
---@param data string
---@param frame integer
---@return frustum.volume, frustum.formats.Findings
local function read_values(source, layout, data, frame)
  local volume = voxels.read(source, layout, data, frame)
  if volume:nan_count() > 0 then
    volume = voxels.read(source, layout, data, frame, survey.value_for_nan(volume, layout))
  end
  local findings, low, high = survey.examine(volume, layout), volume:range()
  local largest = math.max(-low, high)
  local is_stray = layout.type == "f64" and largest >= 2 ^ 53 -- such a double is no label
  if findings.unlabeled and largest >= MAX_EXACT_LABEL and not is_stray then
    source:check(
      voxels.are_exact(source, layout, data, frame),
      "its labels above 2^24 would be rounded: load it with renumber = true"
    )
  end
  return volume, findings
end

---@class frustum.load_volume_options
---@field frame? integer Which of a series to read. Default 1.
---@field space? "RAS"|"LPS" Converts world positions to NIfTI's axes or to DICOM's. Default: the file's own.
---@field renumber? boolean Takes the values as labels, and numbers them from 1.
---@field allow_outside? boolean Lets a header's voxels lie outside its folder tree.
---@field size? frustum.vec3|integer[] With `type`, says that the file is raw.
---@field type? "u8"|"i8"|"u16"|"i16"|"u32"|"i32"|"f32"|"f64" Of a raw file's numbers.
---@field spacing? frustum.vec3|number[] Of a raw file's voxels.
---@field offset? integer Bytes before a raw file's voxels.
---@field big_endian? boolean For a raw file.

---A draw of a volume that came from a file.
---@class frustum.scan: frustum.volume_draw
---@field frames integer How many the file holds.
---@field labels? number[] With `renumber`, the file's number for each label.
---@field space? "RAS"|"LAS"|"LPS" Which way the world's axes point in the patient, if the file says.

---Reads a NIfTI, Analyze, NRRD or raw file, as a draw with its orientation and a transfer that shows its subject.
---@param path string
---@param given? frustum.load_volume_options
---@return frustum.scan?
---@return string? problem
return function(path, given)
  options.check_value("load_volume", "path", path, options.path)
  local is_raw = false
  for key in pairs(RAW_KINDS) do
    is_raw = is_raw or not SCAN_KINDS[key] and type(given) == "table" and given[key] ~= nil
  end
  local settings = options.check("load_volume", given, is_raw and RAW_KINDS or SCAN_KINDS)
  local scan, problem = Source.load(path, { allow_outside = settings.allow_outside }, function(source, bytes)
    local layout, data = (is_raw and open_raw or open_scan)(source, bytes, settings)
    local frame = settings.frame or 1
    source:check(
      frame <= layout.frames,
      ("frame %.0f was asked for, and it has %.0f"):format(frame, layout.frames)
    )
    local volume, findings, labels
    if settings.renumber then
      volume, labels = voxels.read_renumbered(source, layout, data, frame)
      findings = { unlabeled = 0 }
    else
      volume, findings = read_values(source, layout, data, frame)
    end
    local draw = { volume = volume, model = model_of(source, layout, settings.space) }
    draw.transfer, draw.filter = default_transfer(volume, findings)
    -- These are no options of a draw, so they are not among its keys.
    local facts =
      { frames = math.floor(layout.frames), space = settings.space or layout.space, labels = labels }
    return setmetatable(draw, { __index = facts })
  end)
  if problem then
    local may_be_dicom = problem:find "not a regular file$"
    return nil, problem .. (may_be_dicom and ". A folder of DICOM files can be converted with dcm2niix" or "")
  end
  return scan
end
