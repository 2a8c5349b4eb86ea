---@meta
-- Occlusion culling: dropping the objects that others hide.

---@class frustum
local F = {}

---The options of `F.occlusion`.
---@class frustum.occlusion_options
---@field width integer in pixels
---@field height integer in pixels

---A pass as `target:render` takes it, with a camera. Only opaque triangles that write their own depth hide anything.
---@class frustum.occluder_pass: frustum.draw_list
---@field camera frustum.projection `projection * view`
---@field clip_planes? frustum.plane[] in world space, for every draw, besides its own
---@field uniforms? table<string, any> defaults for the draws whose shader declares them

---The depth of the occluders, as one camera sees them.
---@class frustum.occlusion
local occlusion = {}

---Makes an occlusion buffer, which hides nothing until it is rendered. A larger one removes more.
---@param options frustum.occlusion_options
---@return frustum.occlusion
function F.occlusion(options) end

---Replaces the camera and the occluders. A pass that is refused changes nothing.
---@param pass frustum.occluder_pass
function occlusion:render(pass) end

---The candidates that may be visible, in their order. It drops those behind the occluders or outside the view.
---@param set frustum.spheres|frustum.boxes
---@param candidates? frustum.bulk indices into the set; all of them by default
---@param out? frustum.array u32; it may be `candidates`
---@return frustum.array indices
function occlusion:cull(set, candidates, out) end

---The size in pixels.
---@return integer width
---@return integer height
function occlusion:size() end
