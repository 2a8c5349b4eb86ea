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

---The state of reading a gzip file piece by piece.
---@return userdata
function codec.begin_gunzip() end

---Fills the array with the next bytes that the file holds, and gives their count, which is less at its end.
---@param state userdata
---@param bytes string The same file each time.
---@param array frustum.array
---@return integer?, string? problem
function codec.gunzip_into(state, bytes, array) end

---The size of an image file, from its header; or nil and the problem.
---@param bytes string
---@return integer? width, integer|string height
function codec.picture_size(bytes) end

---Decodes image files, several at a time on threads. Gives an image or a problem for each.
---@param files string[]
---@param formats frustum.format[] One for each file.
---@param scale? number What the samples are divided by.
---@return (frustum.image|string)[]
function codec.decode_pictures(files, formats, scale) end

---With 8 bits it takes only "srgb8". Without a scale it writes colors.
---@param image frustum.image
---@param bits 8|16
---@param scale? number
---@return string?, string? problem
function codec.encode_png(image, bits, scale) end

---Takes "srgb8", and ignores alpha.
---@param image frustum.image
---@param quality integer
---@return string?, string? problem
function codec.encode_jpeg(image, quality) end

return codec
