-- Image files: PNG, JPEG and WebP in; PNG, JPEG and NumPy's .npy out.
local F = require "frustum.core"
local codec = require "frustum.codec"
local options = require "frustum.options"

local picture = {}

local DEFAULT_QUALITY = 90
local NPY_ALIGNMENT = 64
local NPY_TYPES = { srgb8 = "|u1", rgba8 = "|u1", rgba32f = "<f4", r32f = "<f4", r32u = "<u4" }

---@param bytes string
---@param format frustum.format
---@param scale? number
---@return frustum.image?, string? problem
function picture.decode(bytes, format, scale)
  local result = codec.decode_pictures({ bytes }, { format }, scale)[1]
  if type(result) == "string" then
    return nil, result
  end
  return result
end

---@param image frustum.image
---@return boolean
local function has_one_channel(image)
  return image:format() == "r32f" or image:format() == "r32u"
end

---@class frustum.formats.ImageWriter
---@field kinds table<string, frustum.options.Kind>
---@field encode fun(image: frustum.image, given: frustum.save_options): string?, string?

local BITS = options.kind("8 or 16", function(bits)
  return bits == 8 or bits == 16
end)

---@type frustum.formats.ImageWriter
local PNG = {
  kinds = { bits = BITS, range = options.any, background = options.color },
  encode = function(image, given)
    if given.range ~= nil or given.background or image:format() ~= "srgb8" then
      image = image:viewable { range = given.range, background = given.background }
    end
    return codec.encode_png(image, 8)
  end,
}

---@type frustum.formats.ImageWriter
local DEEP_PNG = {
  kinds = { bits = BITS, scale = options.positive },
  encode = function(image, given)
    return codec.encode_png(image, 16, given.scale or has_one_channel(image) and 1 or nil)
  end,
}

---@type frustum.formats.ImageWriter
local JPEG = {
  kinds = { quality = options.integer(1, 100), range = options.any, background = options.color },
  encode = function(image, given)
    local opaque = image:viewable { range = given.range, background = given.background or { 0, 0, 0 } }
    return codec.encode_jpeg(opaque, given.quality or DEFAULT_QUALITY)
  end,
}

---Version 1.0 of the format, as numpy.lib.format describes it.
---@type frustum.formats.ImageWriter
local NPY = {
  kinds = {},
  encode = function(image)
    local width, height = image:size()
    local header = ("{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d%s), }"):format(
      NPY_TYPES[image:format()],
      height,
      width,
      has_one_channel(image) and "" or ", 4"
    )
    local magic = "\147NUMPY\1\0"
    header = header .. (" "):rep(-(#magic + 2 + #header + 1) % NPY_ALIGNMENT) .. "\n"
    return magic .. F.array("u16", { #header }):bytes() .. header .. image:bytes()
  end,
}

local WRITERS = { png = PNG, jpg = JPEG, jpeg = JPEG, npy = NPY }

---A name without an ending, such as a device's, gets a PNG.
---@param path string
---@return string
local function ending_of(path)
  return (path:match "%.([^./\\]*)$" or "png"):lower()
end

---@param format string
---@param given any
---@return frustum.formats.ImageWriter
local function writer_for(format, given)
  return format == "png" and type(given) == "table" and given.bits == 16 and DEEP_PNG or WRITERS[format]
end

local IMAGE, FORMAT = options.of_type "image", options.choice("png", "jpeg", "jpg", "npy")
local PATH = options.kind("name that ends in .png, .jpg, .jpeg or .npy", function(path)
  return options.path.accepts(path) and WRITERS[ending_of(path)]
end)

---@param image frustum.image
---@param format "png"|"jpeg"|"jpg"|"npy"
---@param given? frustum.save_options
---@return string?, string? problem
function picture.encode(image, format, given)
  options.check_value("encode", "self", image, IMAGE)
  options.check_value("encode", "format", format, FORMAT)
  local writer = writer_for(format, given)
  return writer.encode(image, options.check("encode", given, writer.kinds))
end

---@param image frustum.image
---@param path string
---@param given? frustum.save_options
---@return true?, string? problem
function picture.save(image, path, given)
  options.check_value("save", "self", image, IMAGE)
  options.check_value("save", "path", path, PATH)
  local writer, saved = writer_for(ending_of(path), given), nil
  local bytes, problem = writer.encode(image, options.check("save", given, writer.kinds))
  if bytes then
    saved, problem = codec.write_file(path, bytes)
  end
  if not saved then
    return nil, path .. ": " .. problem
  end
  return true
end

return picture
