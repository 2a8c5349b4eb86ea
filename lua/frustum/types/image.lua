---@meta
-- Images and textures.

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

---What a texture shows outside 0..1.
---@alias frustum.wrap "repeat"|"clamp"|"mirror"

---How a texture is sampled.
---@class frustum.texture_options
---@field filter? "nearest"|"bilinear"|"trilinear" "trilinear" by default, but "nearest" for "r32f" and "r32u"
---@field wrap? frustum.wrap|frustum.wrap[] one, or one each for u and v; "repeat" by default, but "clamp" for a target
---@field opaque? boolean takes alpha as 1, so that transparent pixels keep their color

---Makes a texture, which follows changes to its image.
---@param image frustum.image
---@param options? frustum.texture_options
---@return frustum.texture
function F.texture(image, options) end

---An image as shaders sample it. uv (0, 0) is its top left.
---@class frustum.texture
local Texture = {}

---The image that it follows.
---@return frustum.image
function Texture:image() end
