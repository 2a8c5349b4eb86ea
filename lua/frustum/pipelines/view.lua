-- One look at a scene: the camera's own, or one through a mirror, a portal or water. Each surface renders what
-- lies beyond it into an inner view, and is then drawn with that picture. Views nest depth first, so all those
-- at one level share their targets.
local F = require "frustum"
local eye_distance = require "frustum.pipelines.eye_distance"
local kinds = require "frustum.pipelines.kinds"

---A mirror, a portal or water.
---@alias frustum.pipelines.Surface any with a method `show`, which adds its draws to a view

---What a call to `scene:render` drew.
---@class frustum.scene_counts
---@field kept integer Objects that the camera's own cull kept.
---@field views integer The camera's own view and those through mirrors, portals and water.
---@field triangles integer Of the objects kept, in all views.

---What all the views of a scene share.
---@class frustum.pipelines.Frame
---@field scene frustum.scene
---@field surfaces frustum.pipelines.Surface[]
---@field backdrops frustum.pipelines.Object[]
---@field given frustum.scene_pass
---@field format table the options for inner targets
---@field reach? number from the eye to the farthest corner of the near plane; 0 for a parallel projection
---@field counts? frustum.scene_counts
---@field views table two for each level, and their `format`
---@field spares? table<table, true> such lists, for each format in use
---@field volumes integer among the objects and the surfaces
---@field overhang number the most pixels by which points and lines reach beyond their boxes

---@class frustum.pipelines.View
---@field frame frustum.pipelines.Frame
---@field level integer 0 for the camera's own
---@field through? frustum.pipelines.Surface
---@field kept? frustum.plane the side of that surface which it shows
---@field target frustum.target
---@field textures table<string, frustum.texture>
---@field camera frustum.projection
---@field cropped frustum.projection the camera, narrowed to the rectangle
---@field frustum? frustum.frustum of `cropped`
---@field near? frustum.plane where an inner view starts
---@field clip_planes frustum.plane[] the user's, and `near` while it stands in for an oblique projection
---@field rectangle integer[] the pixels that matter, from the viewport's corner
---@field opening integer[] those of the surface being drawn
---@field pass table
---@field waiting? table the last surface's draw, which can share a pass with the objects
---@field extras table[] drawn with the objects
---@field culling frustum.scene_cull_options
local View = {}
View.__index = View

local NOTHING = {}
local target_options = setmetatable({}, { __mode = "k" }) -- asking again would make garbage
local FRUSTUM_PLANES = 6
local MAX_VOLUMES = 1024 -- in a pass
local MAX_VIEWS = 1000 -- surfaces that see each other multiply the views at every level
local clipped, spare_points = {}, {}
local ANY_CAMERA = F.orthographic { left = -1, right = 1, bottom = -1, top = 1, near = -1, far = 1 }
local point, direction, origin, eye = F.vec3(), F.vec3(), F.vec3(), F.vec4()

---@param frame table a Frame, of which `render_frame` fills in the rest
---@param level? integer
---@return frustum.pipelines.View
function View.new(frame, level)
  local self = { frame = frame, level = level or 0 }
  self.camera, self.cropped = ANY_CAMERA:copy(), ANY_CAMERA:copy()
  self.rectangle, self.opening, self.pass, self.extras, self.culling = {}, {}, {}, {}, {}
  self.clip_planes = {}
  return setmetatable(self, View)
end

---Sets `opening` to the pixels that a convex polygon may touch, and gives it; nil if there are none.
---@param corners frustum.vec3[]
---@param margin number in pixels
---@param frustum? frustum.frustum
---@return integer[]?
function View:find_opening(corners, margin, frustum)
  local format, within, opening = self.frame.format, self.rectangle, self.opening
  local left, top, right, bottom = math.huge, math.huge, -math.huge, -math.huge
  for i = 1, #corners + FRUSTUM_PLANES do -- clipping shortens the list, and would then make new points
    spare_points[i] = spare_points[i] or F.vec3()
    clipped[i] = spare_points[i]
  end
  for _, corner in ipairs((frustum or self.frustum):clip_polygon(corners, clipped)) do
    local x, y = self.camera:project(corner, format.width, format.height)
    if not x then -- rounding has put it at the eye
      left, top, right, bottom = -math.huge, -math.huge, math.huge, math.huge
      break
    end
    ---@cast y number
    left, right, top, bottom = math.min(left, x), math.max(right, x), math.min(top, y), math.max(bottom, y)
  end
  left, right = math.max(left - margin, within[1]), math.min(right + margin, within[1] + within[3])
  top, bottom = math.max(top - margin, within[2]), math.min(bottom + margin, within[2] + within[4])
  if left < right and top < bottom then
    opening[1], opening[2] = math.floor(left), math.floor(top)
    opening[3], opening[4] = math.ceil(right) - opening[1], math.ceil(bottom) - opening[2]
    return opening
  end
end

---Whether surfaces in this view show what is beyond them.
---@return boolean
function View:can_look_further()
  local frame = self.frame
  local is_affordable = self.level == 0 or frame.counts.views < MAX_VIEWS
  return is_affordable and self.level < (frame.given.recursion or 4) and frame.format.color ~= false
end

---Renders draws, after the surface that is waiting.
---@param draws? table
---@param camera? frustum.projection
function View:draw(draws, camera)
  local pass = self.pass
  pass.camera, pass.clip_planes = camera or self.camera, self.clip_planes
  pass[1], pass[2] = self.waiting or NOTHING, draws
  self.target:render(pass)
  pass.clear, pass.clear_depth, self.waiting = nil, nil, nil
end

---Renders the waiting surface, before its pictures or its uniforms are overwritten.
function View:flush()
  if self.waiting then
    self:draw()
  end
end

---Renders `opening` as seen with `transform` applied to the world, keeping one side of a plane.
---@param surface frustum.pipelines.Surface
---@param slot 1|2 which of the next level's two targets to use
---@param transform frustum.mat4
---@param plane frustum.plane
---@param lift number how much more of that side to discard
---@return frustum.pipelines.View
function View:look_through(surface, slot, transform, plane, lift)
  local frame, index = self.frame, 2 * self.level + slot
  local inner = frame.views[index]
  if not inner then
    inner = View.new(frame, self.level + 1)
    inner.target, inner.textures, inner.near = F.target(frame.format), {}, plane:copy()
    frame.views[index] = inner
  end
  inner.through, inner.kept, inner.rectangle = surface, plane, self.opening
  inner.pass.clear, inner.pass.scissor = frame.given.clear or true, self.opening
  self.camera:mul(transform, inner.camera)
  local a, b, c, d = plane:unpack()
  local near = inner.near:set(a, b, c, d - lift)
  -- An oblique projection's depth precision vanishes as the eye nears the plane. A clip plane's does not.
  local is_oblique = -eye_distance(inner.camera, near) > frame.reach
    and inner.camera:oblique(near, inner.camera)
  inner:render(not is_oblique and near or nil)
  return inner
end

---An inner view's color or depth, as a texture.
---@param image "image"|"depth_image"
---@param filter "nearest"|"bilinear"
---@return frustum.texture
function View:texture(image, filter)
  local key = image == "image" and filter or image
  self.textures[key] = self.textures[key] or F.texture(self.target[image](self.target), { filter = filter })
  return self.textures[key]
end

---@param clip_plane? frustum.plane
---@return integer kept
function View:render(clip_plane)
  local frame, r, extras, planes = self.frame, self.rectangle, self.extras, self.clip_planes
  local given, format, pad = frame.given, frame.format, frame.overhang
  self.camera:crop(
    r[1] - pad,
    r[2] - pad,
    r[3] + 2 * pad,
    r[4] + 2 * pad,
    format.width,
    format.height,
    self.cropped
  )
  self.frustum = self.cropped:frustum(self.frustum)
  self.pass.uniforms, self.waiting = given.uniforms, nil
  for i = 1, math.max(#planes, #(given.clip_planes or NOTHING)) do
    planes[i] = given.clip_planes and given.clip_planes[i]
  end
  planes[#planes + 1] = clip_plane
  if not kinds.camera.accepts(self.cropped) then -- the matrices on the way here have overflowed or vanished
    self:draw()
    return 0
  end
  for i = #extras, 1, -1 do
    extras[i] = nil
  end
  for i, backdrop in ipairs(frame.backdrops) do
    extras[i] = backdrop.draws
  end
  for _, surface in ipairs(frame.surfaces) do
    surface:show(self)
  end
  for _, surface in ipairs(frame.surfaces) do
    if surface.fill then
      surface:fill(self)
    end
  end
  local culling = self.culling
  culling.cull, culling.occlusion = given.cull, given.occlusion
  culling.uniforms, culling.clip_planes = given.uniforms, planes
  culling.all_blended = frame.volumes > 0 and frame.volumes <= MAX_VOLUMES
  local draws, kept, triangles = frame.scene:cull(self.cropped, culling)
  extras[#extras + 1] = draws
  self:draw(extras)
  frame.counts.views, frame.counts.triangles = frame.counts.views + 1, frame.counts.triangles + triangles
  return kept
end

---@return number
function View:near_reach()
  local x, y, z, w = self.camera:eye(eye):unpack()
  local reach = 0
  for corner = 0, w == 0 and -1 or 3 do
    self.camera:ray(corner % 2, math.floor(corner / 2), 1, 1, point, direction)
    reach = math.max(reach, point:distance(origin:set(x, y, z)))
  end
  return reach
end

---The inner views for pictures like the target's. Those for other targets are kept until memory is collected, so
---that a split screen does not make new ones all the time.
---@param frame frustum.pipelines.Frame
---@param target frustum.target
---@param width integer
---@param height integer
---@return table
local function inner_views(frame, target, width, height)
  target_options[target] = target_options[target] or target:options()
  local own = target_options[target]
  frame.spares = frame.spares or setmetatable({}, { __mode = "k" })
  for views in pairs(frame.spares) do
    local format = views.format
    local is_alike = format.samples == own.samples
      and format.color == own.color
      and format.shading == own.shading
    if is_alike and format.width == width and format.height == height then
      return views
    end
  end
  local format =
    { width = width, height = height, samples = own.samples, color = own.color, shading = own.shading }
  local views = { format = format }
  frame.spares[views] = true
  return views
end

---Renders the camera's own view.
---@param target frustum.target
---@param given frustum.scene_pass
---@return frustum.scene_counts
function View:render_frame(target, given)
  local frame, pass, r = self.frame, self.pass, self.rectangle
  local width, height = target:size()
  if given.viewport then
    width, height = given.viewport[3], given.viewport[4]
  end
  frame.views = inner_views(frame, target, width, height)
  frame.format = frame.views.format
  self.target, r[1], r[2], r[3], r[4] = target, 0, 0, width, height
  self.camera:set(given.camera)
  pass.clear, pass.clear_depth = given.clear or nil, given.clear_depth
  pass.viewport, pass.scissor = given.viewport, given.scissor
  frame.given, frame.reach, frame.counts = given, self:near_reach(), frame.counts or {}
  frame.counts.views, frame.counts.triangles = 0, 0
  frame.counts.kept = self:render()
  return frame.counts
end

return View
