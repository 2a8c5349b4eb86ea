-- What mirrors and portals share: a flat convex shape that shows the scene as moved by a matrix.
local F = require "frustum"
local eye_distance = require "frustum.pipelines.eye_distance"
local kinds = require "frustum.pipelines.kinds"
local object = require "frustum.pipelines.object"
local options = require "frustum.options"
local sl = F.sl

-- An opening is drawn a little off its plane, and clips a little off it, so that it can lie flat on a wall.
-- These shares of its size and of the eye's distance are more than float32 can move that wall.
local LIFT_BY_SIZE, LIFT_BY_DISTANCE = 2e-6, 1e-4
local XY_PLANE = F.plane(0, 0, 1, 0)
local step, eye = F.vec3(), F.vec4()
local BLACK = { 0, 0, 0, 1 }
local moved ---@type frustum.projection?

local shader = F.shader {
  uniforms = { picture = "texture?", picture_area = "vec4", tint = "vec4" },
  fragment = function(v, u)
    return sl.sample_lod(u.picture, (v.pixel - u.picture_area.xy) / u.picture_area.zw, 0) * u.tint
  end,
}

---A flat convex shape in the xy plane of its model matrix, seen from +z, that shows another view of the scene.
---@class frustum.opening
---@field model frustum.mat4 Where it is. Read only.
---@field plane frustum.plane Its plane, which keeps the side that it is seen from. Read only.
---@field transform frustum.mat4 Takes what it shows to where that appears. Read only.
---@field kept frustum.plane What it shows lies on this plane's kept side. Read only.
---@field package outline frustum.vec3[]
---@field package corners frustum.vec3[]
---@field package tint frustum.vec4
---@field package draw table
---@field package aim fun(self: any) sets `transform` and `kept`
local Opening = {}

---@class frustum.opening_options
---@field model? frustum.mat4 Where it is. It lies in the xy plane, centered on the origin, and faces +z.
---@field width? number 1 by default.
---@field height? number 1 by default.
---@field round? boolean An ellipse in place of a rectangle.
---@field color? number[] Multiplies what it shows.
---@field id? integer For the target's ids.

---@param others table<string, frustum.options.Kind>
---@return table<string, frustum.options.Kind>
local function option_kinds(others)
  others.model, others.width, others.height = kinds.placement, options.positive, options.positive
  others.round, others.color, others.id = options.boolean, options.color, kinds.id
  return others
end

---@param class table
---@param given frustum.opening_options
---@return table
local function new(class, given)
  local width, height = given.width or 1, given.height or 1
  local sides = given.round and 48 or 4
  local outline, corners, positions, indices = {}, {}, {}, {}
  for i = 1, sides do
    local angle = (i - 0.5) * 2 * math.pi / sides
    local x, y = math.cos(angle), math.sin(angle)
    if not given.round then
      x, y = x / math.abs(x), y / math.abs(y)
    end
    outline[i], corners[i] = F.vec3(x * width / 2, y * height / 2, 0), F.vec3()
    positions[3 * i - 2], positions[3 * i - 1], positions[3 * i] = outline[i]:unpack()
    if i > 2 then
      indices[3 * i - 8], indices[3 * i - 7], indices[3 * i - 6] = 1, i - 1, i
    end
  end
  local r, g, b, a = options.unpack(given.color or { 1, 1, 1 })
  local self = { outline = outline, corners = corners, tint = F.vec4(r, g, b, a or 1) }
  self.plane, self.kept = XY_PLANE:copy(), XY_PLANE:copy()
  self.model, self.transform = F.mat4(), F.mat4()
  self.draw = { mesh = F.mesh { positions = positions, indices = indices }, model = F.mat4(), id = given.id }
  self.draw.shader, self.draw.uniforms = shader, { picture_area = F.vec4(), tint = F.vec4() }
  self.draw.slope_bias = -1 / 64 -- what snapping the vertices can cost against that wall
  return setmetatable(self, class)
end

---Puts it somewhere else.
---@param model frustum.mat4
function Opening:move(model)
  options.check_value("move", "model", model, kinds.placement)
  self.model:set(model)
  XY_PLANE:transform(model, self.plane)
  for i, corner in ipairs(self.outline) do
    model:transform_point(corner, self.corners[i])
  end
  self:aim()
end

---The camera that sees what the opening shows, with an oblique near plane: for a renderer of your own.
---Gives nil and a message if the eye is on or behind the opening's plane.
---@param camera frustum.projection
---@param out? frustum.projection
---@return frustum.projection?
---@return string? problem
function Opening:camera(camera, out)
  options.check_value("camera", "camera", camera, kinds.projection)
  if eye_distance(camera, self.plane) <= 0 then
    return nil, "the eye is on or behind the opening"
  end
  moved = camera:mul(self.transform, moved)
  return moved:oblique(self.kept, out)
end

---The near plane cuts a hole in an opening that is about to be walked through. This gives a camera that sees
---the whole opening, and a draw that fills the hole in front of everything else.
---@param self frustum.opening
---@param view frustum.pipelines.View
---@param distance number
---@return frustum.projection? camera
---@return table draw
local function near_cap(self, view, distance)
  local x, y, z = view.camera:eye():unpack()
  local near, origin = assert(view.frustum:plane("near")), F.vec3(x, y, z)
  local ahead, near_distance = near:normal(), -near:distance(origin)
  local closer = F.plane(ahead, origin + ahead * (near_distance * distance / view.frame.reach / 4))
  local draw = object.copy_draws(self.draw, {})[1]
  draw.clip_planes, draw.depth_bias = { F.plane(-ahead, origin + ahead * (near_distance * 1.001)) }, -1
  return view.camera:oblique(closer), draw
end

---@package
---@param view frustum.pipelines.View
function Opening:show(view)
  local distance, close_camera, cap = eye_distance(view.camera, self.plane), nil, nil
  if distance <= 0 then
    return
  elseif view.level == 0 and distance < view.frame.reach then
    close_camera, cap = near_cap(self, view, distance)
  end
  if not view:find_opening(self.corners, 1, close_camera and close_camera:frustum()) then
    return
  end
  view:flush()
  local uniforms, frame, viewport = self.draw.uniforms, view.frame, view.pass.viewport
  local lift = LIFT_BY_SIZE * self.corners[1]:distance(self.corners[#self.corners / 2 + 1])
  if view.camera:eye(eye).w ~= 0 then
    lift = math.min(lift + LIFT_BY_DISTANCE * distance, distance / 2)
  end
  if view:can_look_further() then
    uniforms.picture = view:look_through(self, 1, self.transform, self.kept, lift):texture("image", "nearest")
    uniforms.tint:set(self.tint)
  else
    local r, g, b, a = options.unpack(options.color.accepts(frame.given.clear) and frame.given.clear or BLACK)
    uniforms.picture = nil
    uniforms.tint:set(r, g, b, a or 1):mul(self.tint, uniforms.tint)
  end
  local x, y = viewport and viewport[1] or 0, viewport and viewport[2] or 0
  uniforms.picture_area:set(x, y, frame.format.width, frame.format.height)
  F.translation(self.plane:normal(step):mul(lift, step), self.draw.model):mul(self.model, self.draw.model)
  if close_camera then
    view:draw(cap, close_camera)
  end
  view.waiting = self.draw
end

---Makes the class of mirrors or of portals.
---@param name string
---@return table
local function class(name)
  local methods = { __name = name, move = Opening.move, camera = Opening.camera, show = Opening.show }
  methods.__index = methods
  return methods
end

return { class = class, new = new, option_kinds = option_kinds, XY_PLANE = XY_PLANE }
