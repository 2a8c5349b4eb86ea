-- What mirrors and portals share: a flat convex shape that shows the scene as moved by a matrix.
local F = require "frustum"
local eye_distance = require "frustum.pipelines.eye_distance"
local fill = require("frustum.tables").fill
local kinds = require "frustum.pipelines.kinds"
local options = require "frustum.options"
local sl = F.sl

-- An opening is drawn a little off its plane, and clips a little off it, so that it can lie flat on a wall.
-- These shares of its size and of the eye's distance are more than float32 can move that wall.
local LIFT_BY_SIZE, LIFT_BY_DISTANCE = 2e-6, 1e-4
local XY_PLANE, VEC3 = F.plane(0, 0, 1, 0), options.of_type("vec3")
local step, eye, beyond = F.vec3(), F.vec4(), XY_PLANE:copy()
local origin, cut = F.vec3(), XY_PLANE:copy()
local frustum ---@type frustum.frustum?
local moved ---@type frustum.projection?

local shader = F.shader {
  uniforms = { picture = "texture?", picture_area = F.vec4(0, 0, 1, 1), tint = "vec4" },
  fragment = function(v, u)
    return sl.sample_lod(u.picture, (v.pixel - u.picture_area.xy) / u.picture_area.zw, 0) * u.tint
  end,
}

---A flat convex shape in the xy plane of its model matrix, seen from +z, that shows another view of the scene.
---@class frustum.opening: frustum.surface
---@field model frustum.mat4 Where it is. Read only.
---@field plane frustum.plane Its plane, which keeps the side that it is seen from. Read only.
---@field transform frustum.mat4 Takes what it shows to where that appears. Read only.
---@field kept frustum.plane What it shows lies on this plane's kept side. Read only.
---@field package shape frustum.vec3[]
---@field package corners frustum.vec3[] that shape in the world
---@field package tint frustum.vec4
---@field package draw table
---@field package cap table
---@field package close_camera? frustum.projection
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
  local shape, corners, positions, indices = {}, {}, {}, {}
  for i = 1, sides do
    local angle = (i - 0.5) * 2 * math.pi / sides
    local x, y = math.cos(angle), math.sin(angle)
    if not given.round then
      x, y = x / math.abs(x), y / math.abs(y)
    end
    shape[i], corners[i] = F.vec3(x * width / 2, y * height / 2, 0), F.vec3()
    positions[3 * i - 2], positions[3 * i - 1], positions[3 * i] = shape[i]:unpack()
    if i > 2 then
      indices[3 * i - 8], indices[3 * i - 7], indices[3 * i - 6] = 1, i - 1, i
    end
  end
  local r, g, b, a = options.unpack(given.color or { 1, 1, 1 })
  local self = { shape = shape, corners = corners, tint = F.vec4(r, g, b, a or 1) }
  self.plane, self.kept = XY_PLANE:copy(), XY_PLANE:copy()
  self.model, self.transform = F.mat4(), F.mat4()
  self.draw = { mesh = F.mesh { positions = positions, indices = indices }, model = F.mat4(), id = given.id }
  self.draw.shader, self.draw.uniforms = shader, { tint = F.vec4() }
  self.draw.slope_bias = -1 / 64 -- what snapping the vertices can cost against that wall
  self.cap = fill({ clip_planes = { XY_PLANE:copy() }, depth_bias = -1 }, self.draw)
  return setmetatable(self, class)
end

---Puts it somewhere else.
---@param model frustum.mat4
function Opening:move(model)
  options.check_value("move", "model", model, kinds.placement)
  self.model:set(model)
  XY_PLANE:transform(model, self.plane)
  for i, corner in ipairs(self.shape) do
    model:transform_point(corner, self.corners[i])
  end
  self:aim()
end

---Its corners in the world, counter-clockwise from the front, as `frustum:through` takes them.
---@param out? frustum.vec3[]
---@return frustum.vec3[]
function Opening:outline(out)
  out = out or {}
  options.check_value("outline", "out", out, options.table)
  for i = 1, math.max(#out, #self.corners) do
    out[i] = self.corners[i] and self.corners[i]:copy(VEC3.accepts(out[i]) and out[i] or nil)
  end
  return out
end

---The camera that sees what the opening shows, with an oblique near plane: for a renderer of your own.
---Gives nil and a message if the opening is out of sight, or the eye is on or behind its plane.
---@param camera frustum.projection
---@param out? frustum.projection
---@return frustum.projection?
---@return string? problem
function Opening:camera(camera, out)
  options.check_value("camera", "camera", camera, kinds.camera)
  frustum = camera:frustum(frustum)
  if eye_distance(camera, self.plane) <= 0 then
    return nil, "the eye is on or behind the opening"
  elseif not frustum:through(self.corners, frustum) then
    return nil, "the opening is out of sight"
  end
  moved = camera:mul(self.transform, moved)
  return moved:oblique(self.kept, out)
end

---The near plane cuts a hole in an opening that is about to be walked through. This gives a camera that sees
---the whole opening, and readies the draw that fills the hole in front of everything else.
---@param self frustum.opening
---@param view frustum.view
---@param distance number
---@return frustum.projection?
local function aim_cap(self, view, distance)
  frustum = view.camera:frustum(frustum)
  local x, y, z = view.camera:eye(eye):unpack()
  local a, b, c, d = assert(frustum:plane("near", cut)):unpack()
  local near_distance = -cut:distance(origin:set(x, y, z))
  self.cap.clip_planes[1]:set(-a, -b, -c, near_distance * 0.001 - d)
  cut:set(a, b, c, d + near_distance * (1 - distance / view.near_reach / 4))
  self.close_camera = self.close_camera or view.camera:copy()
  return (view.camera:oblique(cut, self.close_camera))
end

---Looks through it and draws it, as a scene asks of each surface.
---@param view frustum.view
function Opening:show(view)
  local distance = eye_distance(view.camera, self.plane)
  local is_close = view.level == 0 and distance > 0 and distance < view.near_reach
  local close_camera = is_close and aim_cap(self, view, distance) or nil
  if distance <= 0 or not view:sees(self.corners, 1, close_camera) then
    return
  end
  local lift = LIFT_BY_SIZE * self.corners[1]:distance(self.corners[#self.corners / 2 + 1])
  if view.camera:eye(eye).w ~= 0 then
    lift = math.min(lift + LIFT_BY_DISTANCE * distance, distance / 2)
  end
  local a, b, c, d = self.kept:unpack()
  local picture, uniforms = view:look(self.transform, beyond:set(a, b, c, d - lift)), self.draw.uniforms
  uniforms.picture, uniforms.picture_area = picture and picture:texture(), picture and picture.area
  self.tint:mul(picture and 1 or view.background, uniforms.tint)
  F.translation(self.plane:normal(step):mul(lift, step), self.draw.model):mul(self.model, self.draw.model)
  view:draw(self.draw)
  if close_camera then
    view:draw(self.cap, close_camera)
  end
end

---Makes the class of mirrors or of portals.
---@param name string
---@return table
local function class(name)
  local methods = { __name = name, move = Opening.move, camera = Opening.camera, show = Opening.show }
  methods.outline, methods.__index = Opening.outline, methods
  return methods
end

return { class = class, new = new, option_kinds = option_kinds, XY_PLANE = XY_PLANE }
