local codec = require "frustum.codec"
local options = require "frustum.options"
local picture = require "frustum.formats.picture"

local MAX_FILE_SIZE = 2 ^ 32
local KINDS =
  { format = options.choice("srgb8", "rgba8", "rgba32f", "r32f", "r32u"), scale = options.positive }
local SCALED_FORMAT =
  options.kind('"r32f" or "rgba32f", to go with a scale,', options.choice("r32f", "rgba32f").accepts)

---@class frustum.load_image_options
---@field format? frustum.format "rgba8" takes the bytes as linear, and 32-bit formats keep 16 bits. Default "srgb8".
---@field scale? number What a PNG's samples are divided by. With it, the default format is "r32f".

---Reads a PNG, JPEG or WebP file.
---@param path string
---@param given? frustum.load_image_options
---@return frustum.image?
---@return string? problem
return function(path, given)
  options.check_value("load_image", "path", path, options.path)
  local settings = options.check("load_image", given, KINDS)
  local format = settings.format or settings.scale and "r32f" or "srgb8"
  if settings.scale then
    options.check_value("load_image", "format", format, SCALED_FORMAT)
  end
  local image
  local bytes, problem = codec.read_file(path, MAX_FILE_SIZE)
  if bytes then
    image, problem = picture.decode(bytes, format, settings.scale)
  end
  if not image then
    return nil, path .. ": " .. problem
  end
  return image
end
