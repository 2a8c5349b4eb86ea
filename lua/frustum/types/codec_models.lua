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
---@return string?, string? problem
function codec.utf8_from_utf16(text) end

---The same under every locale.
---@param word string
---@return number?
function codec.scan_number(word) end

---The list holds the parts.
---@class frustum.formats.ScannedObj
---@field [integer] frustum.formats.Part
---@field libraries string[] What follows each "mtllib".
---@field warning? string
---@field has_curves? boolean
---@field is_translucent? boolean Whether any vertex color is.

---Reads an OBJ file.
---@param text string
---@return frustum.formats.ScannedObj?, string? problem
function codec.scan_obj(text) end

---A material's statements, by their keywords in lower case: colors, numbers, and the text of maps.
---@alias frustum.formats.MtlDefinition table<string, any>

---Reads the materials of an MTL file, by name.
---@param text string
---@return table<string, frustum.formats.MtlDefinition>
function codec.scan_mtl(text) end

---Reads a text STL file, with a part for each name.
---@param text string
---@return frustum.formats.Part[]?, string? problem
function codec.scan_stl(text) end

---Makes a part with float32 positions, which are relative to its `origin` if they are far away.
---@param positions string Float64.
---@param indices string The vertices in use, or empty for all.
---@return frustum.formats.Part
function codec.place_positions(positions, indices) end

---As in codec/records.h, with the fields in the list part.
---@class frustum.formats.Records
---@field [integer] table `type`, `length_type`, `column`, `slot`, `scale` and `bias`.
---@field count integer
---@field encoding? string "text", "big", or the default "little".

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
---@return string linear
---@return boolean is_translucent
function codec.linearize_colors(colors) end

---Applies a matrix of two rows of three.
---@param uvs string
---@param ... number
---@return string
function codec.transform_uvs(uvs, ...) end

---Adds a number to each index.
---@param indices string
---@param offset integer
---@return string
function codec.offset_indices(indices, offset) end

---The indices from 1 to `count`.
---@param count integer
---@return string
function codec.count_up(count) end

---The texels with one channel of the mask as their alpha: "m" is its alpha, and "l" its luminance.
---@param texels string
---@param mask string
---@param channel string "r", "g", "b", "m" or "l".
---@return string texels
---@return "opaque"|"cutout"|"blended" coverage
function codec.mask_texels(texels, mask, channel) end

---Whether an optional library was found when the module was built.
---@param name string "libdraco", "libmeshoptimizer" or "libwebp".
---@return boolean
function codec.has_library(name) end

---Reads JSON under a schema.
---@param text string
---@param schema frustum.formats.Rule
---@return table? document
---@return string|string[] problems Why there is none, or what was wrong with each value that it does without.
function codec.decode_json(text, schema) end

---The slots of one of a collection's records, with nil for each that is absent.
---@param records string
---@param width integer The slots in each.
---@param number integer
---@return any ...
function codec.record(records, width, number) end

---Makes `width` float32 of each element of an accessor.
---@param bytes string
---@param offset integer
---@param stride integer
---@param count integer
---@param type frustum.number_type
---@param components integer
---@param normalized? boolean
---@param width integer
---@param fill number For the components that it lacks.
---@return string
function codec.read_floats(bytes, offset, stride, count, type, components, normalized, width, fill) end

---Makes indices that count from 1 of those of an accessor.
---@param bytes string
---@param offset integer
---@param stride integer
---@param count integer
---@param type frustum.number_type
---@param vertex_count integer
---@return string?, string? problem
function codec.read_indices(bytes, offset, stride, count, type, vertex_count) end

---Reads an accessor of packed floats or indices in one step, or gives nil if it is any other kind, or wrong.
---@param accessors string Their records.
---@param views string Likewise.
---@param buffer integer The number of a buffer,
---@param bytes string which lies in this string,
---@param start integer at this offset,
---@param length integer and is this long.
---@param accessor integer
---@param width integer The floats in an element, or 0 for indices.
---@param vertex_count integer
---@param extended table The views that have more than a record, by number.
---@return string?
function codec.read_plain(
  accessors,
  views,
  buffer,
  bytes,
  start,
  length,
  accessor,
  width,
  vertex_count,
  extended
)
end

---A copy in which the elements at some places are changed.
---@param elements string
---@param places string
---@param changes string
---@param size integer Of an element.
---@return string
function codec.replace_elements(elements, places, changes, size) end

---Whether every float32 is finite.
---@param numbers string
---@return boolean
function codec.are_finite(numbers) end

---Turns sets of joints and weights, each set after the last, into what F.skin takes.
---@param joints string Float32.
---@param weights string
---@param set_count integer
---@param joint_count integer
---@return string? joints
---@return string weights Or the problem.
function codec.bind_joints(joints, weights, set_count, joint_count) end

---Decodes a buffer view of EXT_meshopt_compression.
---@param bytes string
---@param count integer
---@param stride integer
---@param mode string
---@param filter? string
---@return string?, string? problem
function codec.decode_meshopt(bytes, count, stride, mode, filter) end

---The attributes are under their ids.
---@class frustum.formats.DracoMesh
---@field [integer] { type: frustum.number_type, components: integer, values: string }
---@field count integer Of vertices.
---@field indices string Counting from 0; empty for a point cloud.

---Decodes a Draco mesh or point cloud.
---@param bytes string
---@return frustum.formats.DracoMesh?, string? problem
function codec.decode_draco(bytes) end
