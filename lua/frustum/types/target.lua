---@meta
-- Render targets, and the passes that are drawn on them.

---@class frustum
local F = {}

---The options of `F.target`.
---@class frustum.target_options
---@field width integer in pixels
---@field height integer in pixels
---@field samples? 1|2|4|8 samples a pixel; 1 by default
---@field color? "srgb8"|"rgba8"|"rgba32f"|false how colors are stored, "srgb8" by default; false keeps none
---@field ids? boolean whether to keep the id of the draw that each pixel shows
---@field shading? "pixel"|"sample" whether a shader runs once for each pixel of a triangle, the default, or each sample
---@field filter? "box"|"tent"|"gaussian" how samples become pixels; all but "box", the default, are wider than a pixel

---One mesh, drawn once or as many instances.
---@class frustum.draw
---@field mesh frustum.mesh
---@field name? string shows in errors about this draw
---@field model? frustum.mat4 from the mesh's space to the world
---@field instances? frustum.array|number[]|string column-major model matrices, 16 numbers each, applied before `model`
---@field shader? frustum.shader `F.shaders.unlit` by default
---@field uniforms? table<string, any> values for the shader's uniforms
---@field cull? "none"|"back"|"front" which faces to leave out; the front is counter-clockwise in the picture
---@field blend? "none"|"sorted"|"over"|"add" how the color meets what is there; "sorted" is "over" in order of depth
---@field depth_test? "less"|"less_equal"|false "less" by default; false writes no depth either
---@field depth_write? boolean true by default; a sorted draw writes none
---@field depth_bias? number added to the depth, so positive is farther
---@field slope_bias? number added to the depth, times its steepest change per pixel
---@field clip_planes? frustum.plane[] in world space; each keeps its positive side
---@field id? integer instances count up from it; without one, an opaque draw writes 0 and a blended one nothing
---@field wireframe? boolean draws the edges of triangles as lines
---@field line_width? number in pixels; 1 by default
---@field point_size? number the side of a point's square, in pixels; 1 by default

---Draws in order. Lists may nest.
---@class frustum.draw_list
---@field [integer] frustum.draw|frustum.volume_draw|frustum.draw_list

---Options, then a list of draws.
---@class frustum.pass: frustum.draw_list
---@field camera frustum.projection `projection * view`
---@field clear? number[]|frustum.vec3|frustum.vec4|boolean a color, or true for transparent; also clears depth and ids
---@field clear_depth? boolean clears depth alone
---@field viewport? integer[] x, y, width and height of the part of the target that the camera's picture fills
---@field scissor? integer[] x, y, width and height, outside which nothing changes
---@field clip_planes? frustum.plane[] in world space, for every draw, besides its own
---@field uniforms? table<string, any> defaults for the draws whose shader declares them

---The colors, depth and ids that passes draw on.
---@class frustum.target
local target = {}

---Makes a target, transparent and as far as the far plane.
---@param options frustum.target_options
---@return frustum.target
function F.target(options) end

---Draws a pass to its end. A pass that is refused changes nothing.
---@param pass frustum.pass
function target:render(pass) end

---Makes another target of the same kind, as `F.target` does. Pipelines get their side targets this way.
---@param options frustum.target_options
---@return frustum.target
function target:new_target(options) end

---The size in pixels.
---@return integer width
---@return integer height
function target:size() end

---The options that it was made with, defaults included, in a new table.
---@return frustum.target_options
function target:options() end

---A pixel's depth: 0 at the near plane, 1 at the far plane and the background.
---@param x integer from 0, at the left
---@param y integer from 0, at the top
---@return number depth
function target:depth(x, y) end

---The id of the draw that a pixel shows, or 0. Needs `ids = true`.
---@param x integer from 0, at the left
---@param y integer from 0, at the top
---@return integer id
function target:id(x, y) end

---A live view of the colors. `image:copy()` keeps one frame.
---@return frustum.image
function target:image() end

---A live view of the depth, in the format "r32f".
---@return frustum.image
function target:depth_image() end

---A live view of the ids, in the format "r32u".
---@return frustum.image
function target:id_image() end

---A live view of the distance from the eye, or from a parallel camera's near plane; `math.huge` for the background.
---@return frustum.image
function target:distance_image() end

---A live view of the distance along the view axis, as a depth camera gives; `math.huge` for the background.
---@return frustum.image
function target:z_image() end
