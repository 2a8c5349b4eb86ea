-- Turns the bytes of a scan into a volume. They are decompressed and converted a piece at a time, so only the
-- file and the volume are ever whole in memory.
local F = require "frustum"
local codec = require "frustum.codec"

local voxels = {}

local MAX_SIDE, MAX_VOXELS, MAX_BYTES, MAX_VALUE = 65536, 2 ^ 30, 2 ^ 33, 1e37
local MAX_DEFLATE_RATIO = 1032
local MAX_RANK = 65535
local PIECE_SIZE = 2 ^ 19 -- bytes, which stay in the cache

-- The type of volume that holds each type of number.
local HELD_AS = { u8 = "u8", i8 = "i16", u16 = "u16", i16 = "i16" }

---Where a file's voxels are, and what they mean.
---@class frustum.formats.VoxelLayout
---@field size number[]
---@field spacing number[]
---@field type string
---@field offset number Bytes before the voxels, once they are decompressed.
---@field frames number
---@field interleaved? number How many frames have their numbers side by side at each voxel.
---@field is_gzip? boolean
---@field big_endian? boolean
---@field slope? number
---@field intercept? number
---@field to_world? frustum.mat4 From the indices of voxels.
---@field space? "RAS"|"LAS"|"LPS" Which way the world's axes point in the patient.
---@field intent? "labels"|"statistic"
---@field display_range? number[]

---@param bytes string
---@return boolean
function voxels.is_gzip(bytes)
  return bytes:sub(1, 3) == "\31\139\8"
end

---Another file of the same scan, in either case and gzipped or not.
---@param source frustum.formats.Source
---@param stem string
---@param ending string
---@return string?, string? problem
function voxels.read_partner(source, stem, ending)
  local first_problem
  for _, tail in ipairs { ending, ending .. ".gz", ending:upper(), ending:upper() .. ".GZ" } do
    local path, problem = source:find(stem .. tail)
    if path then
      return source:read(path)
    end
    first_problem = first_problem or problem
  end
  return nil, first_problem
end

---@param source frustum.formats.Source
---@param layout frustum.formats.VoxelLayout
---@return number count, number number_size
function voxels.measure(source, layout)
  local x, y, z = layout.size[1], layout.size[2], layout.size[3]
  source:check(
    1.0 * x * y * z <= MAX_VOXELS and math.max(x, y, z) <= MAX_SIDE,
    ("its size, %.0f x %.0f x %.0f, is over the limit of 2^30 voxels, or 65536 a side"):format(x, y, z)
  )
  return 1.0 * x * y * z, tonumber(layout.type:sub(2)) / 8
end

---@param source frustum.formats.Source
---@param length number
---@param finish number
local function check_length(source, length, finish)
  if length < finish then
    source:refuse(("truncated at offset %.0f: its voxels end at %.0f"):format(length, finish))
  end
end

---A gzip file that is read from start to end.
---@class frustum.formats.Unzipper
---@field source frustum.formats.Source
---@field bytes string
---@field state userdata
---@field position number
---@field finish number What it must reach.
---@field buffer? frustum.array
---@field buffer_type? string
local Unzipper = {}
Unzipper.__index = Unzipper

---The next numbers, in an array that the next call uses again.
---@param type frustum.number_type
---@param count number
---@param size number Of all of them.
---@return frustum.array
function Unzipper:read(type, count, size)
  if self.buffer_type ~= type or #self.buffer ~= count then
    self.buffer, self.buffer_type = F.array(type, count), type
  end
  local given = self.source:check(codec.gunzip_into(self.state, self.bytes, self.buffer))
  self.position = self.position + given
  if given < size then
    check_length(self.source, self.position, self.finish)
  end
  return self.buffer
end

---@param size number
function Unzipper:skip(size)
  for left = size, 1, -PIECE_SIZE do
    self:read("u8", math.min(left, PIECE_SIZE), math.min(left, PIECE_SIZE))
  end
end

---@param source frustum.formats.Source
---@param bytes string
---@param start number
---@param finish number
---@return frustum.formats.Unzipper
local function unzip_from(source, bytes, start, finish)
  source:check(voxels.is_gzip(bytes), "its voxels should be gzip data, and are not")
  local stream = setmetatable(
    { source = source, bytes = bytes, state = codec.begin_gunzip(), position = 0, finish = finish },
    Unzipper
  )
  -- A file that is too short for its header's size is refused before any memory is taken for that.
  stream:skip(finish > #bytes * MAX_DEFLATE_RATIO and finish or start)
  return stream
end

---@param source frustum.formats.Source
---@param layout frustum.formats.VoxelLayout
---@param bytes string
---@param frame integer
---@param type frustum.number_type
---@return fun(): frustum.array? next_piece
---@return number? skip Given if `bytes` can be taken as they are, after so many numbers.
local function pieces_of(source, layout, bytes, frame, type)
  local left, number_size = voxels.measure(source, layout)
  local interleaved = layout.interleaved or 1
  local stride, lane = number_size * interleaved, (frame - 1) % interleaved
  local position = layout.offset + math.floor((frame - 1) / interleaved) * left * stride
  local finish = position + left * stride
  source:check(finish <= MAX_BYTES and stride < 2 ^ 30, "the frame lies beyond the limit of 8 GiB")
  local is_ready = type == layout.type and interleaved == 1 and not (layout.big_endian and number_size > 1)
  local stream = layout.is_gzip and unzip_from(source, bytes, position, finish)
  if not stream then
    check_length(source, #bytes, layout.offset + layout.frames * left * number_size)
  end
  local is_whole = is_ready and not stream and #bytes == finish and position % number_size == 0

  local function next_piece()
    if left == 0 then
      return nil
    end
    local count = math.min(left, math.ceil(PIECE_SIZE / stride))
    local size = count * stride
    local piece = stream and stream:read(is_ready and type or "u8", is_ready and count or size, size)
    if not (piece and is_ready) then
      piece = F.array(type, piece and piece:bytes() or bytes, {
        from = layout.type,
        offset = (stream and 0 or position) + lane * number_size,
        stride = stride,
        count = count,
        big_endian = layout.big_endian,
      })
    end
    left, position = left - count, position + size
    if stream and left == 0 then -- reaches the checksum, unless other frames come first
      source:check(codec.gunzip_into(stream.state, bytes, F.array("u8", 256)))
    end
    return piece
  end
  return next_piece, is_whole and position / number_size or nil
end

---Whether a volume holds each of the file's numbers as it is.
---@param source frustum.formats.Source
---@param layout frustum.formats.VoxelLayout
---@param bytes string
---@param frame integer
---@return boolean
function voxels.are_exact(source, layout, bytes, frame)
  for piece in (pieces_of(source, layout, bytes, frame, "f64")) do
    if F.array("f64", F.array("f32", piece)):bytes() ~= piece:bytes() then
      return false
    end
  end
  return true
end

---@param source frustum.formats.Source
---@param layout frustum.formats.VoxelLayout
local function check_spacing(source, layout)
  for _, side in ipairs(layout.spacing) do
    source:check(side >= 1e-15 and side <= 1e15, "a side of its voxels is not from 1e-15 to 1e15")
  end
end

---A volume in which the labels are numbered from 1 in ascending order. 0 stays, and NaN becomes 0.
---@param source frustum.formats.Source
---@param layout frustum.formats.VoxelLayout
---@param bytes string
---@param frame integer
---@return frustum.volume, number[] labels
function voxels.read_renumbered(source, layout, bytes, frame)
  check_spacing(source, layout)
  local labels, ranks = {}, { [0] = 0 }
  for piece in (pieces_of(source, layout, bytes, frame, "f64")) do
    for _, label in ipairs(piece:to_table()) do
      if label == label and not ranks[label] then
        source:check(math.abs(label) < 2 ^ 53, "one of its labels is over the limit of 2^53")
        source:check(#labels < MAX_RANK, "it has more labels than the limit of 65535")
        labels[#labels + 1], ranks[label] = label, #labels + 1
      end
    end
  end
  table.sort(labels)
  for rank, label in ipairs(labels) do
    labels[rank], ranks[label] = label * (layout.slope or 1) + (layout.intercept or 0), rank
  end
  local next_piece = pieces_of(source, layout, bytes, frame, "f64")
  local function next_ranks()
    local numbers = assert(next_piece()):to_table()
    for i = 1, #numbers do
      numbers[i] = ranks[numbers[i]] or 0
    end
    return numbers
  end
  return F.volume { size = layout.size, type = "u16", data = next_ranks, spacing = layout.spacing }, labels
end

---@param source frustum.formats.Source
---@param layout frustum.formats.VoxelLayout
---@param bytes string
---@param frame integer
---@param nan? number What NaN becomes.
---@return frustum.volume
function voxels.read(source, layout, bytes, frame, nan)
  check_spacing(source, layout)
  local beyond = "scl_slope and scl_inter take its values beyond the limit of 1e37"
  source:check(
    math.abs(layout.slope or 1) <= MAX_VALUE and math.abs(layout.intercept or 0) <= MAX_VALUE,
    beyond
  )
  local type = HELD_AS[layout.type] or "f32"
  local next_piece, skip = pieces_of(source, layout, bytes, frame, type)
  local ok, result = pcall(F.volume, {
    size = layout.size,
    type = type,
    data = skip and bytes or next_piece,
    skip = skip,
    spacing = layout.spacing,
    slope = layout.slope,
    intercept = layout.intercept,
    nan = nan,
  })
  if not ok then
    source:check(not tostring(result):find("within 1e37", 1, true), beyond)
    error(result, 0)
  end
  return result
end

return voxels
