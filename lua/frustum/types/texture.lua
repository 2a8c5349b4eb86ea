---@meta
-- Textures.

---@class frustum
local F = {}

---What a texture shows outside 0..1.
---@alias frustum.wrap "repeat"|"clamp"|"mirror"

---How a texture is sampled.
---@class frustum.texture_options
---@field filter? "nearest"|"bilinear"|"trilinear"|"anisotropic" by default "trilinear", or "nearest" for one channel
---@field mag_filter? "nearest"|"linear" for texels that are larger than pixels; "linear" unless `filter` is "nearest"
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

---Its options, with the defaults filled in and `wrap` as a list of two.
---@return frustum.texture_options
function Texture:options() end
