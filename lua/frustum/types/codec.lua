---@meta frustum.codec

---The loaders' own C module. Numbers come and go packed in strings, and indices count from 1.
---@class frustum.formats.Codec
local codec = {}

---The absolute path, with every link followed.
---@param path string
---@return string?, string? problem
function codec.resolve_path(path) end

---Reads a regular file of at most `limit` bytes.
---@param path string
---@param limit number
---@return string?, string? problem
function codec.read_file(path, limit) end

---Replaces a file in one step.
---@param path string
---@param contents string
---@return true?, string? problem
function codec.write_file(path, contents) end

---Fails if there are more than `limit` bytes, unless `prefix` asks for just that many.
---@param bytes string
---@param limit number
---@param prefix? boolean
---@return string?, string? problem
function codec.gunzip(bytes, limit, prefix) end

---Gives bytes r, g, b, a; or nil and the problem.
---@param bytes string
---@return string? pixels, integer width, integer height
function codec.decode_png(bytes) end

---Gives bytes r, g, b, a; or nil and the problem.
---@param bytes string
---@return string? pixels, integer width, integer height
function codec.decode_jpeg(bytes) end

---Takes sRGB bytes r, g, b, a.
---@param pixels string
---@param width integer
---@param height integer
---@return string?, string? problem
function codec.encode_png(pixels, width, height) end

---The pixels with the mask's alpha or, if that is all opaque, with its green as alpha.
---@param pixels string
---@param mask string
---@return string
function codec.apply_mask(pixels, mask) end

return codec
