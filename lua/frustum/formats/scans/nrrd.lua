-- Reads the header of a NRRD file, as Teem's "Definition of NRRD File Format" gives it.
local F = require "frustum"

local nrrd = {}

local MAX_HEADER_SIZE, MAX_FIELD_SIZE = 2 ^ 24, 4096
local MAX_AXES = 16
local CONVERT = "convert it with Teem's unu"

-- By their names without spaces.
local TYPES = {}
for type, names in pairs {
  i8 = "signedchar int8 int8_t",
  u8 = "uchar unsignedchar uint8 uint8_t",
  i16 = "short shortint signedshort signedshortint int16 int16_t",
  u16 = "ushort unsignedshort unsignedshortint uint16 uint16_t",
  i32 = "int signedint int32 int32_t",
  u32 = "uint unsignedint uint32 uint32_t",
  i64 = "longlong longlongint signedlonglong signedlonglongint int64 int64_t",
  u64 = "ulonglong unsignedlonglong unsignedlonglongint uint64 uint64_t",
  f32 = "float",
  f64 = "double",
} do
  for name in names:gmatch "%S+" do
    TYPES[name] = type
  end
end

local ENCODINGS = { raw = "raw", gz = "gzip", gzip = "gzip", txt = "text", text = "text", ascii = "text" }
local SPACES = {
  ras = "RAS",
  ["right-anterior-superior"] = "RAS",
  las = "LAS",
  ["left-anterior-superior"] = "LAS",
  lps = "LPS",
  ["left-posterior-superior"] = "LPS",
}
local SPATIAL_KINDS = { domain = true, space = true, ["???"] = true, none = true }

-- The fields that the format has. Any other is a mistake that could move or change the data unnoticed.
local IS_FIELD = {}
for name in
  ([[dimension type blocksize encoding endian content min max oldmin oldmax datafile lineskip byteskip number
  sampleunits sizes spacings thicknesses axismins axismaxs centers centerings labels units kinds space
  spacedimension spaceunits spaceorigin spacedirections measurementframe]]):gmatch "%S+"
do
  IS_FIELD[name] = true
end

---@class frustum.formats.NrrdHeader
---@field source frustum.formats.Source
---@field texts table<string, string> By the fields' names, without spaces.
---@field dimension integer
local Header = {}
Header.__index = Header

---@param text string
---@return string
local function trim(text)
  return text:find "%S" and text:match "^%s*(.*%S)" or ""
end

---@param source frustum.formats.Source
---@param bytes string
---@return frustum.formats.NrrdHeader, integer length
local function split_header(source, bytes)
  local texts, length, number = {}, 0, 0
  while length < #bytes and not (texts.datafile or ""):find "^LIST" do
    local finish = bytes:find("\n", length + 1, true) or #bytes
    source:check(finish <= MAX_HEADER_SIZE, "its header is over the limit of 16 MiB")
    local line = bytes:sub(length + 1, finish)
    length, number = finish, number + 1
    if number == 1 then
      source:check(
        line:find "NRRD00[%d.]+%s*$",
        "its first line must hold only NRRD000X, and end in LF or CRLF"
      )
    elseif not line:find "%S" then
      break
    elseif not line:find "^%s*#" then
      local name, text = line:match "^([^:]*):(.*)"
      local key = name and name:lower():gsub("%s", "")
      if IS_FIELD[key] and not text:find "^=" then
        source:check(not texts[key], ('line %d gives "%s" again'):format(number, trim(name)))
        texts[key] = trim(text)
      elseif not line:find(":=", 1, true) then
        source:refuse(
          ('line %d is no NRRD field: "%s"'):format(number, (trim(line:sub(1, 40)):gsub("[^ -~]", "?")))
        )
      end
    end
  end
  return setmetatable({ source = source, texts = texts }, Header), length
end

---@param name string
---@return string?
function Header:text(name)
  local text = self.texts[name:gsub(" ", "")]
  self.source:check(
    #(text or "") <= MAX_FIELD_SIZE,
    ('its "%s" is over the limit of 4096 bytes'):format(name)
  )
  return text
end

---@param ok any
---@param name string
---@param expected string
function Header:check(ok, name, expected)
  if not ok then
    local text = self:text(name)
    self.source:refuse(
      text and ('"%s: %s" is not %s'):format(name, text:sub(1, 80), expected)
        or ('its header lacks "%s"'):format(name)
    )
  end
end

---One for each axis, or none if the field is absent.
---@param name string
---@return string[]
function Header:words(name)
  local words, text = {}, self:text(name)
  for word in (text or ""):lower():gmatch "%S+" do
    words[#words + 1] = word
  end
  self:check(not text or #words == self.dimension, name, "one item for each axis")
  return words
end

---@param word string
---@return number?
local function finite_number(word)
  local number = tonumber(word)
  return number and number - number == 0 and number + 0.0 or nil
end

---"nan" stands for an unknown number, which is left out.
---@param name string
---@return table<integer, number>
function Header:numbers(name)
  local numbers = {}
  for axis, word in ipairs(self:words(name)) do
    numbers[axis] = finite_number(word)
    self:check(numbers[axis] or word:find "nan", name, "numbers")
  end
  return numbers
end

---@param name string
---@param low integer
---@param high number
---@param default? integer
---@return integer
function Header:integer(name, low, high, default)
  local text = self:text(name)
  local number = text and finite_number(text) or not text and default
  self:check(
    number and number % 1 == 0 and number >= low and number <= high,
    name,
    ("an integer from %d to %.0f"):format(low, high)
  )
  return math.floor(number --[[@as number]])
end

---Each is three numbers, or false for "none". A 2D space gets a z of 0, and a time is left out.
---@param name string
---@param count integer
---@return (number[]|false)[]?
function Header:vectors(name, count)
  local text, vectors = self:text(name), {}
  if not text then
    return nil
  end
  for word in text:lower():gsub("%s", ""):gsub("none", " none "):gsub("%)", ") "):gmatch "%S+" do
    local vector = {}
    for number in (word:match "^%((.*)%)$" or ""):gsub("$", ",", 1):gmatch "([^,]*)," do
      vector[#vector + 1] = finite_number(number) or false
      self:check(vector[#vector] or word == "none" or number:find "nan", name, "vectors of numbers")
    end
    local is_known = vector[1] and vector[2] and vector[3] ~= false
    self:check(#vector <= 4 and (is_known or not vector[1]), name, "vectors of 2 to 4 numbers")
    vectors[#vectors + 1] = is_known and { vector[1], vector[2], vector[3] or 0 } or false
  end
  self:check(#vectors == count, name, count == 1 and "one vector" or "one vector for each axis")
  return vectors
end

---Which axes run through space. The others number the frames.
---@param header frustum.formats.NrrdHeader
---@param directions? (number[]|false)[]
---@return integer[]
local function spatial_axes(header, directions)
  local axes, kinds = {}, header:words "kinds"
  for axis = 1, header.dimension do
    local kind = kinds[axis] or "domain"
    header:check(
      not kind:find "color" and not kind:find "^rgba?$",
      "kinds",
      "a grid of single values: " .. CONVERT
    )
    if #axes < 3 and (directions and directions[axis] or not directions and SPATIAL_KINDS[kind]) then
      axes[#axes + 1] = axis
    end
  end
  header.source:check(#axes > 0, "none of its axes runs through space")
  header.source:check(
    axes[#axes] - axes[1] < #axes,
    "its frames lie between its spatial axes: " .. CONVERT .. " permute"
  )
  return axes
end

---For a file with no space, where each axis has at most a spacing and two ends.
---@param header frustum.formats.NrrdHeader
---@param axes integer[]
---@param sizes number[]
---@return frustum.vec3[] columns, frustum.vec3 origin
local function aligned_frame(header, axes, sizes)
  local spacings, mins, maxs =
    header:numbers "spacings", header:numbers "axis mins", header:numbers "axis maxs"
  local centers = header:words(header:text "centers" and "centers" or "centerings")
  local columns, origin = {}, { 0, 0, 0 }
  for i, axis in ipairs(axes) do
    local is_node = centers[axis] == "node"
    local gaps = math.max(sizes[axis] - (is_node and 1 or 0), 1)
    local spacing = spacings[axis] or mins[axis] and maxs[axis] and (maxs[axis] - mins[axis]) / gaps or 1
    columns[i] = F.vec3(i == 1 and spacing or 0, i == 2 and spacing or 0, i == 3 and spacing or 0)
    origin[i] = mins[axis] and mins[axis] + (is_node and 0 or spacing / 2) or 0
  end
  return columns, F.vec3(origin[1], origin[2], origin[3])
end

---@param header frustum.formats.NrrdHeader
---@param layout frustum.formats.VoxelLayout
local function read_geometry(header, layout)
  local sizes, directions = header:numbers "sizes", header:vectors("space directions", header.dimension)
  local axes = spatial_axes(header, directions)
  for axis = 1, header.dimension do
    header:check(sizes[axis] and sizes[axis] >= 1 and sizes[axis] % 1 == 0, "sizes", "positive integers")
    if axis >= axes[1] and axis <= axes[#axes] then
      layout.size[axis - axes[1] + 1] = sizes[axis]
    else
      layout.frames = layout.frames * sizes[axis]
      layout.interleaved = axis < axes[1] and layout.frames or layout.interleaved
    end
  end

  local columns, origin = aligned_frame(header, axes, sizes)
  for i, axis in ipairs(axes) do
    local direction = directions and directions[axis]
    if direction then
      columns[i]:set(direction[1], direction[2], direction[3])
    end
  end
  local given_origin = (header:vectors("space origin", 1) or {})[1]
  if given_origin then
    origin:set(given_origin[1], given_origin[2], given_origin[3])
  end
  -- A line or a slice gets a thickness of 1.
  columns[2] = columns[2] or columns[1].y == 0 and F.vec3(0, 1, 0) or F.vec3(1, 0, 0)
  columns[3] = columns[3] or columns[1]:cross(columns[2]) / columns[1]:cross(columns[2]):length()
  local numbers = {}
  for i, column in ipairs { columns[1], columns[2], columns[3], origin } do
    numbers[4 * i - 3], numbers[4 * i - 2], numbers[4 * i - 1] = column:unpack()
    numbers[4 * i] = i == 4 and 1 or 0
  end
  layout.spacing = { columns[1]:length(), columns[2]:length(), columns[3]:length() }
  layout.to_world = F.mat4(numbers, "columns")
end

---The rest of a file, from `offset` and less the lines to skip, and with text turned into packed numbers.
---@param header frustum.formats.NrrdHeader
---@param layout frustum.formats.VoxelLayout
---@param bytes string
---@param offset integer
---@return string
local function locate_voxels(header, layout, bytes, offset)
  local source, encoding = header.source, ENCODINGS[(header:text "encoding" or ""):lower()]
  header:check(encoding, "encoding", "raw, gzip or text: " .. CONVERT .. " save")
  for _ = 1, header:integer("line skip", 0, 2 ^ 31, 0) do
    offset = source:check(bytes:find("\n", offset + 1, true), "its data has fewer lines than it says to skip")
  end
  local skip = header:integer("byte skip", encoding == "raw" and -1 or 0, 2 ^ 33, 0)
  local count = layout.size[1] * layout.size[2] * layout.size[3] * layout.frames
  if encoding == "text" then
    local numbers = {}
    for word in bytes:sub(offset + skip + 1):gmatch "[^%s,]+" do
      local lower = word:lower()
      numbers[#numbers + 1] = tonumber(word)
        or lower:find "^[+-]?nan" and 0 / 0
        or lower:find "^[+-]?inf" and (lower:find "^%-" and -math.huge or math.huge)
        or source:refuse(("value %d of its text is not a number"):format(#numbers + 1))
    end
    source:check(
      #numbers == count,
      ("its text has %d values, and its sizes need %.0f"):format(#numbers, count)
    )
    layout.type = "f64"
    return F.array("f64", numbers):bytes()
  end
  local number_size, endian = tonumber(layout.type:sub(2)) / 8, (header:text "endian" or ""):lower()
  header:check(number_size == 1 or endian == "little" or endian == "big", "endian", "little or big")
  layout.big_endian = endian == "big"
  layout.is_gzip = encoding == "gzip"
  if layout.is_gzip then
    layout.offset = skip
    return offset > 0 and bytes:sub(offset + 1) or bytes
  end
  layout.offset = skip < 0 and math.max(#bytes - count * number_size, offset) or offset + skip
  return bytes
end

---@param bytes string
---@return boolean
function nrrd.recognizes(bytes)
  return bytes:find "^NRRD" ~= nil or bytes:find "^\239\187\191NRRD" ~= nil
end

---@param source frustum.formats.Source
---@param bytes string
---@return frustum.formats.VoxelLayout, string data
function nrrd.read(source, bytes)
  local header, length = split_header(source, bytes)
  local type = TYPES[(header:text "type" or ""):lower():gsub("%s", "")]
  header:check(type, "type", "a type of number")
  header.dimension = header:integer("dimension", 1, MAX_AXES)
  ---@type frustum.formats.VoxelLayout
  local layout = { type = type, size = { 1, 1, 1 }, frames = 1, offset = 0, spacing = { 1, 1, 1 } }
  layout.space = SPACES[(header:text "space" or ""):lower():gsub("%-?time$", ""):gsub("^(...)t$", "%1")]
  read_geometry(header, layout)

  local name = header:text "data file"
  if name then
    header:check(
      not name:find "^LIST" and not name:find "%%%d*d%S*%s+%-?%d+%s",
      "data file",
      "a single file: " .. CONVERT .. " save"
    )
    local path, problem = source:find(name)
    local data
    if path then
      data, problem = source:read(path)
    end
    bytes, length = source:check(data, ("its voxels, in %s: %s"):format(name, tostring(problem))), 0
  end
  return layout, locate_voxels(header, layout, bytes, length)
end

return nrrd
