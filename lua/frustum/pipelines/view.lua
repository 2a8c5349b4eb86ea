-- One look at a scene: the camera's own, or one through a surface. Each surface renders what lies beyond it into
-- an inner view, and is then drawn with that picture.
local F = require "frustum"
local cull = require "frustum.pipelines.cull"
local eye_distance = require "frustum.pipelines.eye_distance"
local kinds = require "frustum.pipelines.kinds"
local options = require "frustum.options"
local truncate = require("frustum.tables").truncate

---A mirror, a portal, water, or any table of your own with these methods.
---@class frustum.surface
---@field show fun(self: any, view: frustum.view) Called for each view, to look beyond it and to draw it.
---@field fill? fun(self: any, view: frustum.view) Called once all have looked, to add translucent draws.
---@field move? fun(self: any, model: frustum.mat4) For `scene:move`.

---What a surface is shown in. Its fields are read only.
---@class frustum.view
---@field camera frustum.projection
---@field width integer Of the camera's whole picture, in pixels.
---@field height integer
---@field level integer 0 for the scene's own camera, and one more for each surface that it looks through.
---@field through? frustum.surface The last of those.
---@field kept? frustum.plane What the view shows lies on this plane's kept side.
---@field background frustum.vec4 The pass's `clear` color, or black.
---@field near_reach number From the eye to the farthest corner of the near plane; 0 for a parallel projection.
---@field package frame frustum.pipelines.Frame
---@field package target frustum.target
---@field package area integer[] what the target covers: left, top, right and bottom in the camera's picture
---@field package wanted integer[] the part of that which matters
---@field package seen integer[] the part that the current surface needs
---@field package margin number by which that may reach beyond `wanted`
---@field package cropped frustum.projection the camera, narrowed to `wanted`
---@field package frustum? frustum.frustum of `cropped`
---@field package near frustum.plane the table for `kept`
---@field package pass table
---@field package waiting table[] draws that can share a pass with the objects, unless another surface looks first
---@field package others table[] draws with a camera of their own, each followed by that
---@field package backdrops table[] those that it has yet to draw
---@field package objects table[]
---@field package culling frustum.cull_options
---@field package surface? frustum.surface the one being shown
---@field package looker? frustum.surface the one whose pictures it holds
local View = {}
View.__index = View

local NOTHING, NO_PIXELS = {}, { 0, 0, 0, 0 }
local SHRINK = options.number(1, 16384)
local FRUSTUM_PLANES, MAX_CLIP_PLANES = 6, 8
local ANY_CAMERA = F.orthographic { left = -1, right = 1, bottom = -1, top = 1, near = -1, far = 1 }
local clipped, spare_points, checked = {}, {}, {}
local point, direction, origin, eye = F.vec3(), F.vec3(), F.vec3(), F.vec4()
local spare_frustum ---@type frustum.frustum?
local max, min = math.max, math.min

---@param frame frustum.pipelines.Frame
---@param level integer
---@return frustum.view
local function new(frame, level)
  local self = { frame = frame, level = level, background = frame.background, near = F.plane(0, 0, 1, 0) }
  self.camera, self.cropped = ANY_CAMERA:copy(), ANY_CAMERA:copy()
  self.area, self.wanted, self.seen, self.waiting, self.others, self.objects = {}, {}, {}, {}, {}, {}
  self.pass = { viewport = {}, scissor = {}, clip_planes = {} }
  self.culling = { clip_planes = self.pass.clip_planes }
  return setmetatable(self, View)
end

---Sets a rectangle to whole pixels around the given one, within a view's picture.
local function set_pixels(rectangle, view, left, top, right, bottom)
  rectangle[1], rectangle[2] = max(math.floor(left), 0), max(math.floor(top), 0)
  rectangle[3], rectangle[4] = min(math.ceil(right), view.width), min(math.ceil(bottom), view.height)
end

local function set_four(list, a, b, c, d)
  list[1], list[2], list[3], list[4] = a, b, c, d
end

---Whether a convex polygon is in sight. If so, `look` then renders only the pixels that it covers.
---@param corners frustum.vec3_like[] in world space
---@param margin? number pixels to add on each side: 1 by default
---@param camera? frustum.projection whose frustum to clip it to, if not the view's
---@return boolean
function View:sees(corners, margin, camera)
  options.check_value("sees", "corners", corners, options.table)
  options.check_value("sees", "margin", margin or 1, options.non_negative)
  local left, top, right, bottom = math.huge, math.huge, -math.huge, -math.huge
  for i = 1, #corners + FRUSTUM_PLANES do -- clipping shortens the list, and would then make new points
    spare_points[i] = spare_points[i] or F.vec3()
    clipped[i] = spare_points[i]
  end
  spare_frustum = camera and camera:frustum(spare_frustum) or spare_frustum
  for _, corner in ipairs((camera and spare_frustum or self.frustum):clip_polygon(corners, clipped)) do
    local x, y = self.camera:project(corner, self.width, self.height)
    if not x then -- rounding has put it at the eye
      left, top, right, bottom = -math.huge, -math.huge, math.huge, math.huge
      break
    end
    ---@cast y number
    left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
  end
  local wanted = self.wanted
  left, top, right, bottom =
    max(left, wanted[1]), max(top, wanted[2]), min(right, wanted[3]), min(bottom, wanted[4])
  if left > right or top > bottom then
    return false
  end
  margin = margin or 1
  self.margin = margin
  set_pixels(self.seen, self, left - margin, top - margin, right + margin, bottom + margin)
  return self.seen[1] < self.seen[3] and self.seen[2] < self.seen[4]
end

---Adds a draw or a list of draws to the view. Set its uniforms after looking, as inner views show the surface too.
---@param draws table
---@param camera? frustum.projection to draw it with, if not the view's
function View:draw(draws, camera)
  if camera then
    self.others[#self.others + 1], self.others[#self.others + 2] = draws, camera
  else
    self.waiting[#self.waiting + 1] = draws
  end
end

---@param self frustum.view
local function run_pass(self, camera, ...)
  local pass = self.pass
  pass.camera, pass[1], pass[2], pass[3] = camera, ...
  if self.frame.is_rehearsal and self.level > 0 then
    truncate(F.check_pass(pass, checked), 0)
  else
    self.target:render(pass)
  end
  pass.clear, pass.clear_depth = nil, nil
end

---Renders the backdrops if it has not yet, since they may paint over all else; the draws that are waiting; and a list.
---@param self frustum.view
---@param objects? table[]
local function flush(self, objects)
  run_pass(self, self.camera, self.backdrops, self.waiting, objects)
  self.backdrops = NOTHING
  for i = 1, #self.others, 2 do
    run_pass(self, self.others[i + 1], self.others[i])
  end
  truncate(self.waiting, 0)
  truncate(self.others, 0)
end

---@param self frustum.view
---@param clip_plane? frustum.plane
---@return integer kept
local function render(self, clip_plane)
  local frame, planes, culling = self.frame, self.pass.clip_planes, self.culling
  local given, pad, left, top, right, bottom = frame.given, frame.overhang, options.unpack(self.wanted)
  for i = 1, MAX_CLIP_PLANES do
    planes[i] = (given.clip_planes or NOTHING)[i]
  end
  planes[#planes + 1] = clip_plane
  self.pass.uniforms, self.looker, self.backdrops = given.uniforms, nil, NOTHING
  truncate(self.waiting, 0) -- after an error
  truncate(self.others, 0)
  frame.counts.views = frame.counts.views + 1

  local width, height = right - left + 2 * pad, bottom - top + 2 * pad
  local cropped = left < right
    and top < bottom
    and self.camera:crop(left - pad, top - pad, width, height, self.width, self.height, self.cropped)
  if not kinds.camera.accepts(cropped) then -- it has no pixels, or the matrices on the way here have overflowed
    flush(self)
    return 0
  end
  self.frustum, self.backdrops = self.cropped:frustum(self.frustum), frame.backdrops
  for _, surface in ipairs(frame.surfaces) do
    self.surface, self.margin = surface, 0
    set_four(self.seen, left, top, right, bottom)
    surface:show(self)
  end
  for _, surface in ipairs(frame.surfaces) do
    if surface.fill then
      surface:fill(self)
    end
  end
  culling.cull, culling.uniforms = given.cull, given.uniforms
  culling.occlusion = not frame.is_rehearsal and given.occlusion or nil
  local kept, triangles = cull.list(frame.slots, self.cropped, culling, self.objects)
  flush(self, self.objects)
  frame:release_pictures(self)
  frame.counts.triangles = frame.counts.triangles + triangles
  return kept
end

---Gives an inner view its size, and a picture that covers what the outer view's surface needs.
---@param inner frustum.view
---@param outer frustum.view
---@param shrink number
---@return frustum.picture?
local function lay_out(inner, outer, shrink)
  inner.width, inner.height = math.ceil(outer.width / shrink), math.ceil(outer.height / shrink)
  local sx, sy, margin = inner.width / outer.width, inner.height / outer.height, outer.margin
  local left, top, right, bottom = options.unpack(outer.seen)
  set_pixels(inner.wanted, inner, left * sx, top * sy, right * sx, bottom * sy)
  left, top, right, bottom = options.unpack(outer.area)
  set_pixels(
    inner.area,
    inner,
    (left - margin) * sx,
    (top - margin) * sy,
    (right + margin) * sx,
    (bottom + margin) * sy
  )

  local x, y, width, height =
    inner.area[1], inner.area[2], inner.area[3] - inner.area[1], inner.area[4] - inner.area[2]
  left, top, right, bottom = options.unpack(inner.wanted)
  set_four(inner.pass.viewport, -x, -y, inner.width, inner.height)
  set_four(inner.pass.scissor, left - x, top - y, right - left, bottom - top)
  if not outer.frame.is_rehearsal then
    local viewport, picture, target = outer.pass.viewport, outer.frame:take_picture(outer, width, height)
    inner.camera:crop(x, y, width, height, inner.width, inner.height, picture.camera)
    picture.area:set(viewport[1] + x / sx, viewport[2] + y / sy, width / sx, height / sy)
    picture.uv_range:set(
      (left - x + 0.5) / width,
      (top - y + 0.5) / height,
      (right - x - 0.5) / width,
      (bottom - y - 0.5) / height
    )
    inner.target = target
    return picture
  end
end

---Renders the scene as moved by a matrix. Gives nil if there is to be no picture, as when that would be too deep.
---@param transform frustum.mat4 takes what is shown to where it appears
---@param plane? frustum.plane what is shown lies on its kept side, and the eye does not
---@param shrink? number how many times smaller the picture is than the view's: 1 by default
---@return frustum.picture?
function View:look(transform, plane, shrink)
  options.check_value("look", "transform", transform, kinds.mat4)
  options.check_value("look", "shrink", shrink or 1, SHRINK)
  local frame = self.frame
  local inner = frame:view_within(self)
  if not inner then
    return nil
  elseif self.waiting[1] or self.others[1] then -- inner views would change their uniforms
    flush(self)
  end
  if self.looker ~= self.surface then
    frame:release_pictures(self)
  end
  plane = plane and inner.near:set(plane)
  self.looker, inner.through, inner.kept, inner.near_reach =
    self.surface, self.surface, plane, self.near_reach
  inner.pass.clear = frame.given.clear or true
  local camera, clip_plane = self.camera:mul(transform, inner.camera), plane
  -- An oblique projection's depth precision vanishes as the eye nears the plane. A clip plane's does not.
  local has_room = #(frame.given.clip_planes or NOTHING) < MAX_CLIP_PLANES
  if plane and (-eye_distance(camera, plane) > self.near_reach or not has_room) then
    clip_plane = not camera:oblique(plane, camera) and has_room and clip_plane or nil
  end
  local picture = lay_out(inner, self, shrink or 1)
  render(inner, clip_plane)
  inner.target = nil -- so that it can be collected
  return picture
end

---@param camera frustum.projection
---@return number
local function near_reach(camera)
  local x, y, z, w = camera:eye(eye):unpack()
  local reach = 0
  for corner = 0, w == 0 and -1 or 3 do
    camera:ray(corner % 2, math.floor(corner / 2), 1, 1, point, direction)
    reach = max(reach, point:distance(origin:set(x, y, z)))
  end
  return reach
end

---Renders the camera's own view.
---@param self frustum.view
---@param target frustum.target
---@param given frustum.scene_pass
---@return integer kept
local function render_own(self, target, given)
  local pass, width, height = self.pass, target:size()
  local x, y, left, top, scissor_width, scissor_height = 0, 0, 0, 0, width, height
  self.width, self.height = width, height
  if given.viewport then
    x, y, self.width, self.height = options.unpack(given.viewport)
  end
  if given.scissor then
    left, top, scissor_width, scissor_height = options.unpack(given.scissor)
  end
  set_four(pass.viewport, x, y, self.width, self.height)
  set_pixels(self.area, self, -x, -y, width - x, height - y)
  local right, bottom = min(left + scissor_width, width), min(top + scissor_height, height)
  set_pixels(self.wanted, self, max(left, 0) - x, max(top, 0) - y, right - x, bottom - y)
  pass.scissor = self.frame.is_rehearsal and NO_PIXELS or given.scissor
  pass.clear, pass.clear_depth = given.clear, given.clear_depth
  self.target, self.near_reach = target, near_reach(self.camera:set(given.camera))
  return render(self)
end

return { new = new, render_own = render_own }
