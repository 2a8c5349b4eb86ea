---@meta
-- Images.

---@class frustum
local F = {}

---How pixels are stored: four sRGB or linear bytes, four floats, one float, or one unsigned integer.
---@alias frustum.format "srgb8"|"rgba8"|"rgba32f"|"r32f"|"r32u"

---What an image is made of.
---@class frustum.image_options
---@field width integer from 1 to 16384
---@field height integer from 1 to 16384
---@field format? frustum.format "srgb8" by default
---@field data? frustum.array|number[]|string the values as stored, top row first; by default all 0

---Makes an image.
---@param options frustum.image_options
---@return frustum.image
function F.image(options) end

---The linear color of "#rrggbb", "#rrggbbaa", "#rgb" or "#rgba".
---@param color string
---@param out? frustum.vec4
---@return frustum.vec4 rgba
function F.srgb(color, out) end

---Rows of pixels with straight alpha. Pixel (0, 0) is at the top left.
---@class frustum.image
local Image = {}

---The size in pixels.
---@return integer width
---@return integer height
function Image:size() end

---How the pixels are stored.
---@return frustum.format
function Image:format() end

---The address of the pixels, for LuaJIT's FFI to read. It holds for as long as the image lives.
---@return lightuserdata
function Image:pointer() end

---A number that grows whenever the pixels change, to tell when a copy of them is stale.
---@return integer
function Image:version() end

---A pixel's linear color. An image with one channel reads as an opaque gray.
---@param x integer
---@param y integer
---@return number r
---@return number g
---@return number b
---@return number a
function Image:get(x, y) end

---Sets a pixel to a linear color. An image with one channel takes only `r`.
---@param x integer
---@param y integer
---@param r number
---@param g? number
---@param b? number
---@param a? number 1 by default
function Image:set(x, y, r, g, b, a) end

---The pixels as stored, top row first.
---@return string
function Image:bytes() end

---A copy, which no longer follows a target.
---@param out? frustum.image of the same size and format
---@return frustum.image
function Image:copy(out) end

---The image under a Gaussian blur, in linear light and weighted by alpha.
---@param sigma number in pixels, from 0 to 16384
---@param out? frustum.image of the same size and format
---@return frustum.image
function Image:blur(sigma, out) end

---The image at another size: averaged over each new pixel's area if smaller, interpolated if larger.
---@param width integer
---@param height integer
---@param out? frustum.image of that size and the same format
---@return frustum.image
function Image:resize(width, height, out) end

---What goes into a file. Each format takes only the options that mean something to it.
---@class frustum.save_options: frustum.viewable_options
---@field bits? 8|16 Of a PNG's samples. Default 8.
---@field scale? number With 16 bits: what the values are multiplied by. Default 1 for an image of one channel.
---@field quality? integer Of a JPEG, from 1 to 100. Default 90.

---How an image's values become what a viewer shows.
---@class frustum.viewable_options
---@field range? number[]|"fit" The values for black and white; "fit" spans those of a depth or distance image.
---@field background? frustum.vec3|frustum.vec4|number[] An opaque color behind the image; black for a JPEG.

---An "srgb8" copy as a viewer should show it: depth and distance are gray, and each id has a color.
---@param options? frustum.viewable_options
---@return frustum.image
function Image:viewable(options) end

---The bytes of the file that `save` would write. It fails only if a value does not fit in 16 bits.
---@param format "png"|"jpeg"|"jpg"|"npy"
---@param options? frustum.save_options
---@return string? bytes
---@return string? problem
function Image:encode(format, options) end

---Writes a .png, .jpg or .npy file. On failure it gives the reason, and an existing file stays as it was.
---@param path string
---@param options? frustum.save_options
---@return true? saved
---@return string? problem
function Image:save(path, options) end
