-- Writes PNG and JPEG files straight from their specifications, with no compression.
local files = require "spec.support.files"

local pictures = {}

local function xor(a, b)
  local result, bit = 0, 1
  while a > 0 or b > 0 do
    result = result + (a + b) % 2 * bit
    a, b, bit = math.floor(a / 2), math.floor(b / 2), bit * 2
  end
  return result
end

local CRC_STEPS = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do
    crc = xor(math.floor(crc / 2), crc % 2 * 0xEDB88320)
  end
  CRC_STEPS[byte] = crc
end

function pictures.chunk(name, data)
  local crc, covered = 0xFFFFFFFF, name .. data
  for i = 1, #covered do
    crc = xor(CRC_STEPS[xor(crc % 256, covered:byte(i))], math.floor(crc / 256))
  end
  return files.pack_big_endian("u32", #data) .. covered .. files.pack_big_endian("u32", 0xFFFFFFFF - crc)
end

local function zlib(data)
  local low, high = 1, 0
  for i = 1, #data do
    low = (low + data:byte(i)) % 65521
    high = (high + low) % 65521
  end
  return "\120\1\1"
    .. files.pack("u16", #data, 65535 - #data)
    .. data
    .. files.pack_big_endian("u16", high, low)
end

-- `rows` is the filtered data, and `chunks` go before it.
function pictures.png(options)
  local header = files.pack_big_endian("u32", options.width or 2, options.height or 1)
    .. string.char(options.depth, options.type, 0, 0, options.interlaced and 1 or 0)
  return "\137PNG\r\n\26\n"
    .. pictures.chunk("IHDR", header)
    .. (options.chunks or "")
    .. pictures.chunk("IDAT", zlib(options.rows))
    .. pictures.chunk("IEND", "")
end

local function segment(marker, data)
  return string.char(255, marker) .. files.pack_big_endian("u16", #data + 2) .. data
end

local function bits(value, count)
  return count == 0 and "" or bits(math.floor(value / 2), count - 1) .. (value % 2 == 1 and "1" or "0")
end

-- One block of one color, with a level for each component. The header claims `side` pixels, or else 8.
-- A progressive one has the scan of the means alone.
function pictures.jpeg(levels, side, is_progressive)
  local frame, scan, stream = "", "", ""
  for i, level in ipairs(levels) do
    local mean, size = 8 * (level - 128), 0
    while math.abs(mean) >= 2 ^ size do
      size = size + 1
    end
    frame, scan = frame .. string.char(i, 0x11, 0), scan .. string.char(i, 0)
    stream = stream
      .. bits(size, 4)
      .. bits(mean < 0 and mean + 2 ^ size - 1 or mean, size)
      .. (is_progressive and "" or "0")
  end
  local data = (stream .. ("1"):rep(-#stream % 8)):gsub("........", function(byte)
    return byte == "11111111" and "\255\0" or string.char(tonumber(byte, 2))
  end)
  return table.concat {
    "\255\216",
    segment(0xDB, "\0" .. ("\1"):rep(64)),
    segment(
      is_progressive and 0xC2 or 0xC0,
      "\8" .. files.pack_big_endian("u16", side or 8, side or 8) .. string.char(#levels) .. frame
    ),
    segment(0xC4, "\0\0\0\0\12" .. ("\0"):rep(12) .. string.char(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)),
    segment(0xC4, "\16\1" .. ("\0"):rep(16)),
    segment(0xDA, string.char(#levels) .. scan .. (is_progressive and "\0\0\0" or "\0\63\0")),
    data,
    "\255\217",
  }
end

return pictures
