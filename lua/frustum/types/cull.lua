---@meta
-- Clipping, frustums and culling.

---@class frustum
local F = {}

---Tests a point in clip space.
---@param point frustum.vec4_like
---@param depth frustum.depth_convention|frustum.projection
---@return boolean inside
---@return integer outcode left 1, right 2, bottom 4, top 8, near 16, far 32
function F.clip_test(point, depth) end

---The part of a segment that is inside clip space, or nil.
---@param a frustum.vec4_like
---@param b frustum.vec4_like
---@param depth frustum.depth_convention|frustum.projection
---@param out_a? frustum.vec4
---@param out_b? frustum.vec4
---@return frustum.vec4? a
---@return frustum.vec4? b
function F.clip_line(a, b, depth, out_a, out_b) end

---The part of a polygon that is inside clip space.
---@param vertices frustum.vec4_like[] each x, y, z, w, and then any numbers to interpolate
---@param depth frustum.depth_convention|frustum.projection
---@param out? table
---@return frustum.vec4_like[] vertices empty if nothing is left
function F.clip_polygon(vertices, depth, out) end

---The convex region that a camera sees, perhaps through a portal.
---@class frustum.frustum
local Frustum = {}

---Makes the region inside up to 80 planes. Five or six get the names that `planes` lists in order.
---@param planes frustum.plane_like[] facing inwards
---@param out? frustum.frustum
---@return frustum.frustum
function F.frustum(planes, out) end

---One frustum that holds both, such as the views of two eyes: their convex hull, or a little more.
---@param other frustum.frustum
---@param out? frustum.frustum
---@return frustum.frustum
function Frustum:union(other, out) end

---Becomes a copy of another.
---@param other frustum.frustum
---@return frustum.frustum self
function Frustum:set(other) end

---A copy.
---@param out? frustum.frustum
---@return frustum.frustum
function Frustum:copy(out) end

---One plane, facing inwards; nil for an infinite far plane, or for a side after `through`.
---@param name "left"|"right"|"bottom"|"top"|"near"|"far"
---@param out? frustum.plane
---@return frustum.plane?
---@return string? message
function Frustum:plane(name, out) end

---Every plane: left, right, bottom and top or a portal's sides, then near, then far if there is one.
---@param out? frustum.plane[]
---@return frustum.plane[]
function Frustum:planes(out) end

---The vertices, or nil if unbounded. The usual eight run left to right, bottom to top, near to far.
---@param out? frustum.vec3[]
---@return frustum.vec3[]?
---@return string? message
function Frustum:corners(out) end

---The frustum's image under an affine matrix, or nil if that is singular.
---@param matrix frustum.mat4
---@param out? frustum.frustum
---@return frustum.frustum?
---@return string? message
function Frustum:transform(matrix, out) end

---The part of a polygon that is inside.
---@param points frustum.vec3_like[]
---@param out? frustum.vec3[]
---@return frustum.vec3[] points empty if nothing is left
function Frustum:clip_polygon(points, out) end

---What is seen beyond a portal, through it, or nil if nothing is.
---@param polygon frustum.vec3_like[] flat and convex, running either way round
---@param out? frustum.frustum
---@return frustum.frustum?
---@return string? message
function Frustum:through(polygon, out) end

---Whether a point is inside.
---@param point frustum.vec3_like
---@return boolean
function Frustum:contains_point(point) end

---Tests a sphere exactly.
---@param center frustum.vec3_like
---@param radius number
---@param model? frustum.mat4 affine, from the sphere's space
---@return boolean hit
---@return boolean wholly_inside
function Frustum:intersects_sphere(center, radius, model) end

---Tests a box exactly.
---@param min frustum.vec3_like
---@param max frustum.vec3_like
---@param model? frustum.mat4 affine, from the box's space
---@return boolean hit
---@return boolean wholly_inside
---@overload fun(self: frustum.frustum, box: frustum.box_like, model?: frustum.mat4): boolean, boolean
function Frustum:intersects_box(min, max, model) end

---The items that no single plane rejects: in the candidates' order, or ascending for a set, or any for a bvh.
---With two arguments, an array is the `out`: write `cull(set, candidates, nil)` to get a new one.
---@param set frustum.items
---@param candidates? frustum.bulk the only items to try
---@param out? frustum.array u32
---@return frustum.array indices u32; a new one has room for the whole set
---@overload fun(self: frustum.frustum, set: frustum.items, out?: frustum.array): frustum.array
function Frustum:cull(set, candidates, out) end

---What sets and bvhs can be asked. Answers are exact for the items as stored, and leave out those with a NaN.
---@class frustum.items
local Items = {}

---The box around the items in use, or nil if there are none.
---@param out_min? frustum.vec3
---@param out_max? frustum.vec3
---@return frustum.vec3? min
---@return frustum.vec3|string max or the message
function Items:bounds(out_min, out_max) end

---The items that touch a sphere: ascending for a set, in any order for a bvh.
---@param center frustum.vec3_like
---@param radius number
---@param out? frustum.array u32
---@return frustum.array indices u32
function Items:overlapping_sphere(center, radius, out) end

---The items that touch a box: ascending for a set, in any order for a bvh.
---@param min frustum.vec3_like
---@param max frustum.vec3_like
---@param out? frustum.array u32
---@return frustum.array indices u32
---@overload fun(self: frustum.items, box: frustum.box_like, out?: frustum.array): frustum.array
function Items:overlapping_box(min, max, out) end

---The first item that a ray enters, or nil. Of several at one `t`, it is the lowest.
---@param origin frustum.vec3_like
---@param direction frustum.vec3_like
---@param t_min? number skips items entered before this
---@param t_max? number skips items entered after this
---@return integer? index
---@return number? t 0 if the origin is inside
function Items:raycast(origin, direction, t_min, t_max) end

---Every item that a ray enters, nearest first, and then by index.
---@param origin frustum.vec3_like
---@param direction frustum.vec3_like
---@param t_min? number skips items entered before this
---@param t_max? number skips items entered after this
---@param out? frustum.array u32
---@param out_t? frustum.array f64; if it is given, it gets the `t` at which each is entered
---@return frustum.array indices u32
---@return frustum.array? t
function Items:raycast_all(origin, direction, t_min, t_max, out, out_t) end

---A fixed number of spheres, stored as float32 and rounded outwards.
---@class frustum.spheres: frustum.items
---@operator len: integer
local Spheres = {}

---Makes a set of spheres.
---@param data integer|frustum.bulk a count of cleared items, or x, y, z, radius each
---@return frustum.spheres
function F.spheres(data) end

---Changes one sphere, given as below or as four numbers. With a model matrix, it stores the sphere around the image.
---@param index integer
---@param center frustum.vec3_like
---@param radius number
---@param model? frustum.mat4
---@return frustum.spheres self
---@overload fun(self: frustum.spheres, index: integer, ...: number|frustum.mat4): frustum.spheres
function Spheres:set(index, center, radius, model) end

---Takes one item out of use, or with no argument all of them, until it is set again. No cull, query or ray finds it.
---@param index? integer
---@return frustum.spheres self
function Spheres:clear(index) end

---One sphere, as stored, or nil if it is cleared.
---@param index integer
---@return number x
---@return number y
---@return number z
---@return number radius
function Spheres:get(index) end

---Changes every sphere. With model matrices, it stores the sphere around each image.
---@param data frustum.bulk|frustum.vec4 with `models`, one sphere may stand for all
---@param models? frustum.bulk|frustum.mat4 an affine matrix for each, column by column, or one for all
---@return frustum.spheres self
function Spheres:update(data, models) end

---A fixed number of axis-aligned boxes, stored as float32 and rounded outwards.
---@class frustum.boxes: frustum.items
---@operator len: integer
local Boxes = {}

---Makes a set of boxes.
---@param data integer|frustum.bulk a count of cleared items, or min x, y, z and max x, y, z each
---@return frustum.boxes
function F.boxes(data) end

---Changes one box, given as a box, two corners or six numbers. An empty box clears it.
---With a model matrix, it stores the box around the image.
---@param index integer
---@param min frustum.vec3_like
---@param max frustum.vec3_like
---@param model? frustum.mat4
---@return frustum.boxes self
---@overload fun(self: frustum.boxes, index: integer, ...: number|frustum.mat4): frustum.boxes
---@overload fun(self: frustum.boxes, index: integer, box: frustum.box_like, model?: frustum.mat4): frustum.boxes
function Boxes:set(index, min, max, model) end

---Takes one item out of use, or with no argument all of them, until it is set again. No cull, query or ray finds it.
---@param index? integer
---@return frustum.boxes self
function Boxes:clear(index) end

---One box, as stored, or nil if it is cleared.
---@param index integer
---@return number min_x
---@return number min_y
---@return number min_z
---@return number max_x
---@return number max_y
---@return number max_z
function Boxes:get(index) end

---Changes every box. With model matrices, it stores the box around each image.
---@param data frustum.bulk|frustum.box with `models`, one box may stand for all
---@param models? frustum.bulk|frustum.mat4 an affine matrix for each, column by column, or one for all
---@return frustum.boxes self
function Boxes:update(data, models) end

---A bounding volume hierarchy, which follows its set.
---@class frustum.bvh: frustum.items
---@operator len: integer
local Bvh = {}

---Builds a hierarchy over a set.
---@param set frustum.spheres|frustum.boxes
---@return frustum.bvh
function F.bvh(set) end

---Catches up with the set now, rather than at the next query.
---@return frustum.bvh self
function Bvh:refit() end
