---@meta

---@class frustum
local F = {}

F.load_image = require "frustum.formats.load_image"
F.load_model = require "frustum.formats.load_model"

---How an image's values become what a viewer shows.
---@class frustum.viewable_options
---@field range? number[]|"fit" The values for black and white; "fit" spans those of a depth or distance image.

---@class frustum.image
local Image = {}

---An "srgb8" copy as a viewer should show it: depth and distance are gray, and each id has a color.
---@param options? frustum.viewable_options
---@return frustum.image
function Image:viewable(options) end

---The bytes of a file that shows the image.
---@param format "png"
---@param options? frustum.viewable_options
---@return string
function Image:encode(format, options) end

---Writes a PNG file. On failure it gives the reason, and an existing file stays as it was.
---@param path string
---@param options? frustum.viewable_options
---@return true? saved
---@return string? problem
function Image:save(path, options) end
