---@meta

---@class frustum
local F = {}

---Numbers for each vertex.
---@class frustum.mesh_attribute
---@field size? 1|2|3|4 How many. An update may leave it out.
---@field data frustum.bulk

---What `mesh:update` can replace. Each is bulk data, as long as what the mesh was made with.
---@class frustum.mesh_changes
---@field positions? frustum.bulk x, y, z for each vertex.
---@field normals? frustum.bulk|"smooth" x, y, z for each vertex, or "smooth" to compute them. Default: flat.
---@field uvs? frustum.bulk u, v for each vertex; (0, 0) is a texture's top left.
---@field colors? frustum.bulk Linear r, g, b, a for each vertex.
---@field attributes? table<string, frustum.mesh_attribute> More data for each vertex, which shaders read as `v.name`.
---@field indices? frustum.bulk A vertex for each corner. Without any, the vertices are taken in order.
---@field index_base? 0|1 What these indices count from. Default 1.

---What a mesh is made from. Only the positions are required.
---@class frustum.mesh_options: frustum.mesh_changes
---@field positions frustum.bulk x, y, z for each vertex.
---@field primitive? "triangles"|"lines"|"points" Default "triangles".
---@field crease? number With smooth normals, edges that bend by more radians stay sharp. Their vertices get copies.

---Vertices, and the triangles, lines or points that they form.
---@class frustum.mesh
local Mesh = {}

---Makes a mesh from copies of the data.
---@param options frustum.mesh_options
---@return frustum.mesh
function F.mesh(options) end

---Replaces attributes or indices, or adds an attribute. The counts stay; on failure so does everything else.
---@param changes frustum.mesh_changes
---@return frustum.mesh self
function Mesh:update(changes) end

---A copy of the positions.
---@param out? frustum.array
---@return frustum.array
function Mesh:positions(out) end

---A copy of the normals, or nil if there are none.
---@param out? frustum.array
---@return frustum.array?
function Mesh:normals(out) end

---A copy of the uvs, or nil if there are none.
---@param out? frustum.array
---@return frustum.array?
function Mesh:uvs(out) end

---A copy of the colors, or nil if there are none.
---@param out? frustum.array
---@return frustum.array?
function Mesh:colors(out) end

---A copy of the indices, which count from 1.
---@param out? frustum.array
---@return frustum.array
function Mesh:indices(out) end

---A copy of an attribute and its size, or nil if there is none.
---@param name string
---@param out? frustum.array
---@return frustum.array?
---@return integer size
function Mesh:attribute(name, out) end

---The size of each named attribute.
---@return table<string, integer>
function Mesh:attributes() end

---A number that grows with each update, which tells when a copy of the mesh is stale.
---@return integer
function Mesh:version() end

---Whether the mesh has an attribute.
---@param attribute "positions"|"normals"|"uvs"|"colors"|string
---@return boolean
function Mesh:has(attribute) end

---What the mesh is made of.
---@return "triangles"|"lines"|"points"
function Mesh:primitive() end

---The number of vertices.
---@return integer
function Mesh:vertex_count() end

---The number of triangles, lines or points.
---@return integer
function Mesh:primitive_count() end

---The number of triangles, which is 0 for lines and points.
---@return integer
function Mesh:triangle_count() end

---The box around the vertices in use, leaving out any with a NaN; nil and a message if there are none.
---@param out_min? frustum.vec3
---@param out_max? frustum.vec3
---@return frustum.vec3 min
---@return frustum.vec3 max
function Mesh:bounds(out_min, out_max) end

---The smallest sphere about the middle of the bounds that holds the mesh; nil and a message if it is empty.
---@param out? frustum.vec3
---@return frustum.vec3 center
---@return number radius
function Mesh:bounding_sphere(out) end

---The nearest triangle that a ray in the mesh's own space hits, from either side; nil for a miss.
---@param origin frustum.vec3_like
---@param direction frustum.vec3_like
---@param t_min? number Ignores nearer hits. Default 0.
---@return number? t In units of the direction's length.
---@return integer triangle
---@return number u The weight of its first corner.
---@return number v
---@return number w
function Mesh:raycast(origin, direction, t_min) end

---The nearest hit of each ray, as `mesh:raycast` finds it. A ray that is not finite, or has no direction, misses.
---@param rays frustum.bulk An origin and a direction, 6 numbers, for each ray.
---@param out_t? frustum.array f32
---@param out_triangles? frustum.array u32
---@return frustum.array t `math.huge` for a miss.
---@return frustum.array triangles 0 for a miss.
function Mesh:raycast_many(rays, out_t, out_triangles) end

---The tightest box around a draw or nested lists of draws, as placed; nil and a message if they hold nothing.
---@param draws table
---@param out_min? frustum.vec3
---@param out_max? frustum.vec3
---@return frustum.vec3 min
---@return frustum.vec3 max
function F.bounds(draws, out_min, out_max) end
