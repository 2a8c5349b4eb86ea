---@meta

---@class frustum.formats.Codec
local codec = {}

---Reads from `offset` on.
---@param text string
---@param offset integer
---@return string?, string? problem
function codec.decode_base64(text, offset) end

---Takes text that starts with a byte order mark.
---@param text string
---@return string
function codec.utf8_from_utf16(text) end

---The same under every locale.
---@param word string
---@return number?
function codec.scan_number(word) end

---The fields of `Obj` in codec/obj.h, absent if empty. The list holds its runs: statements, or these tables.
---@class frustum.formats.ScannedObj
---@field [integer] string|{ kind: "f"|"l"|"p", has_normals: boolean, corner_end: integer, face_end: integer }
---@field positions? string
---@field colors? string
---@field uvs string
---@field normals string
---@field position_indices string
---@field uv_indices? string
---@field normal_indices string
---@field face_sizes string
---@field warning? string

---Scans an OBJ file.
---@param text string
---@return frustum.formats.ScannedObj?, string? problem
function codec.scan_obj(text) end

---Gives nine float64 for each triangle of a text STL file.
---@param text string
---@return string?, string? problem
function codec.scan_stl(text) end

---As in codec/records.h, with the fields in the list part.
---@class frustum.formats.Records
---@field [integer] table `type`, `length_type`, `column`, `slot`, `scale` and `bias`.
---@field count integer
---@field encoding? string "text", "big", or the default "little".
---@field padding? integer

---`type`, `width`, `fill`, `lowest` and `count`, as in codec/records.h. Reading sets `values` and `sizes`.
---@alias frustum.formats.Column table

---Fills the columns, and gives the offset after the last record.
---@param bytes string
---@param offset integer
---@param records frustum.formats.Records
---@param columns frustum.formats.Column[]
---@return integer?, string? problem
function codec.read_records(bytes, offset, records, columns) end

---Cuts polygons into triangles.
---@param positions string Float64.
---@param corners string
---@param sizes string
---@return string?, string? problem
function codec.triangulate(positions, corners, sizes) end

---Makes one vertex of the corners that agree in up to three streams, and gives each vertex's value in each.
---@param ... string
---@return string indices, string ...
function codec.weld_corners(...) end

---The vertices whose normals have no direction.
---@param normals string
---@return string
function codec.find_zero_normals(normals) end

---From float32 sRGB with alpha, which runs to 1 or to 255.
---@param colors string
---@return string
function codec.linearize_colors(colors) end
