-- F.water: a surface that reflects and refracts, over a body that is a volume of one voxel. The body dims each
-- ray by the length that it travels under water, wherever the eye is.
local F = require "frustum"
local eye_distance = require "frustum.pipelines.eye_distance"
local kinds = require "frustum.pipelines.kinds"
local options = require "frustum.options"
local shader = require "frustum.pipelines.water_shader"

local IDENTITY = F.mat4()
local MARGIN, MAX_MARGIN = 0.04, 128 -- how far outside the surface ripples may look: of the height, and in pixels
local SHARP_HEIGHT = 540 -- ripples hide finer detail than a picture of this many rows has
local start, next_start, direction, clip, matrix = F.vec3(), F.vec3(), F.vec3(), F.vec4(), F.mat4()
local moved ---@type frustum.projection?
local frustum ---@type frustum.frustum?

---A square of water with y up, seen rightly from above, from below and from on the surface.
---@class frustum.water: frustum.surface
---@field model frustum.mat4 Where it is. Read only.
---@field plane frustum.plane Its surface, which keeps the air. Read only.
---@field transform frustum.mat4 The reflection in that plane. Read only.
---@field package inverse frustum.mat4
---@field package body_top frustum.plane[]
---@field package resolution? number
---@field package under frustum.plane
---@field package level number
---@field package size number
---@field package depth number
---@field package corners frustum.vec3[]
---@field package surface table
---@field package body table
---@field package still table
local Water = { __name = "water" }
Water.__index = Water

---Puts it somewhere else, or tilts it for a world where y is not up.
---@param model frustum.mat4
function Water:move(model)
  options.check_value("move", "model", model, kinds.placement)
  local level, half = self.level, self.size / 2
  self.model:set(model):inverse(self.inverse)
  self.plane:set(0, 1, 0, -level):transform(model, self.plane):neg(self.under)
  F.reflection(self.plane, self.transform)
  for i, corner in ipairs(self.corners) do
    model:transform_point(corner:set(i <= 2 and half or -half, level, i % 3 == 1 and half or -half), corner)
  end
  model:mul(F.translation { 0, level, 0 }, self.surface.model)
  model:mul(F.translation { -half, level - self.depth, -half }, self.body.model)
  model:mul(F.scaling(1 / model:transform_direction({ 1, 0, 0 }):length()), self.surface.uniforms.frame)
end

---@param self frustum.water
---@param camera frustum.projection
---@return frustum.plane eye_side
---@return frustum.plane other_side
local function sides(self, camera)
  if eye_distance(camera, self.plane) >= 0 then
    return self.plane, self.under
  end
  return self.under, self.plane
end

---@param self frustum.water
---@param camera frustum.projection
---@return boolean
local function is_in_sight(self, camera)
  frustum = camera:frustum(frustum)
  return frustum:through(self.corners, frustum) ~= nil
end

---The camera that sees the eye's side of the surface reflected, with an oblique near plane: for a renderer of
---your own. Gives nil and a message if the surface is out of sight or edge on.
---@param camera frustum.projection
---@param out? frustum.projection
---@return frustum.projection?
---@return string? problem
function Water:reflection_camera(camera, out)
  options.check_value("reflection_camera", "camera", camera, kinds.camera)
  if not is_in_sight(self, camera) then
    return nil, "the water is out of sight"
  end
  moved = camera:mul(self.transform, moved)
  return moved:oblique(sides(self, camera), out)
end

---The same for what lies beyond the surface.
---@param camera frustum.projection
---@param out? frustum.projection
---@return frustum.projection?
---@return string? problem
function Water:refraction_camera(camera, out)
  options.check_value("refraction_camera", "camera", camera, kinds.camera)
  if not is_in_sight(self, camera) then
    return nil, "the water is out of sight"
  end
  return camera:oblique(select(2, sides(self, camera)), out)
end

---A pixel's samples take their depths from the surface but share one ray, which at a grazing angle would run on
---through much water. So from above, the body starts a pixel lower. A pixel's size grows with w, linearly.
---@param self frustum.water
---@param view frustum.view
---@return frustum.plane[]? clip_planes
local function lowered_top(self, view)
  local camera = view.camera
  local height = eye_distance(camera, self.plane)
  if height <= 0 then
    return nil
  end
  camera:ray(0, 0, view.width, view.height, start, direction)
  camera:ray(0.5, 0.5, view.width, view.height, next_start, direction)
  local drop = math.min(start:distance(next_start), camera:eye(clip).w == 0 and math.huge or height)
  drop = drop / camera:mul(clip:set(start.x, start.y, start.z, 1), clip).w
  local m, a, b, c, d = camera:matrix(matrix), self.under:unpack()
  self.body_top[1]:set(
    a - drop * m:get(4, 1),
    b - drop * m:get(4, 2),
    c - drop * m:get(4, 3),
    d - drop * m:get(4, 4)
  )
  return self.body_top
end

---Whether the surface hides all of the body from the camera's own view, as it does when the eye is well over it.
---@param self frustum.water
---@param view frustum.view
---@return boolean
local function is_covered(self, view)
  local x, _, z, w = self.inverse:mul(view.camera:eye(clip), clip):unpack()
  return view.level == 0
    and w ~= 0
    and math.max(math.abs(x), math.abs(z)) < self.size / 2
    and eye_distance(view.camera, self.plane) > view.near_reach
end

---Adds the body to a view's draws, once the views within it, which use the same draw, are done.
---@param view frustum.view
function Water:fill(view)
  local is_inner = view.through == self
  if
    not (is_inner and view.kept:normal(start):dot(self.plane:normal(direction)) > 0 or is_covered(self, view))
  then
    self.body.clip_planes = not is_inner and lowered_top(self, view) or nil
    view:draw(self.body)
  end
end

---Both pictures end at the waterline and at the horizon, and large texels would blend in what lies past that edge.
---So they are read a little farther down, in the sense of the water.
---@param view frustum.view
---@param ahead frustum.vec3
---@param up frustum.vec3
---@param pixels number
---@param u table the surface's uniforms, with the anchor in the middle of the picture
local function set_nudge(view, ahead, up, pixels, u)
  local below = u.anchor:sub(up:mul(view.near_reach > 0 and view.near_reach / 1000 or 1, start), start)
  local x, y = view.camera:project(below, view.width, view.height)
  x, y = x and x - view.width / 2 or 0, x and y - view.height / 2 or 0
  local scale = pixels
    * math.sqrt(math.max(1 - up:dot(ahead) ^ 2, 0))
    / math.max(math.sqrt(x * x + y * y), 1e-30)
  u.nudge:set(x * scale / u.area.z, y * scale / u.area.w)
end

---Looks at both sides and draws the surface, as a scene asks of each surface.
---@param view frustum.view
function Water:show(view)
  local is_seen = view.through ~= self
    and eye_distance(view.camera, self.plane) ~= 0
    and view:sees(self.corners, math.min(MARGIN * view.height, MAX_MARGIN))
  if not is_seen then
    return
  end
  local eye_side, other_side = sides(self, view.camera)
  local u = self.surface.uniforms
  local shrink = self.resolution and 1 / self.resolution
    or u.ripple > 0 and math.min(math.max(view.height / SHARP_HEIGHT, 1), 2)
    or 1
  local reflected = view:look(self.transform, eye_side, shrink)
  local refracted = view:look(IDENTITY, other_side, shrink)
  if not (reflected and refracted) then
    return view:draw(self.still)
  end
  u.reflection, u.refraction = reflected:texture("bilinear"), refracted:texture("bilinear")
  u.reflection_depth, u.refraction_depth = reflected:depth_texture(), refracted:depth_texture()
  u.reflection_camera, u.refraction_camera = reflected.camera, refracted.camera
  u.side, u.area, u.uv_range = eye_side == self.plane and 1 or -1, refracted.area, refracted.uv_range
  view.camera:ray(0.5, 0.5, 1, 1, u.anchor, direction)
  set_nudge(view, direction, eye_side:normal(u.up), shrink - 1, u)
  view:draw(self.surface)
end

---@class frustum.water_options
---@field level? number The height of the surface: 0 by default.
---@field size? number The side of the square, which is centered on the y axis: 1000 by default.
---@field depth? number Of the body: `size` by default.
---@field model? frustum.mat4 Moves all that.
---@field color? number[] What deep water looks like.
---@field clarity? number The distance under water at which 37% of a thing's light is left: 4 by default.
---@field reflectance? number The share reflected when looking straight down: 0.02 by default, as in nature.
---@field ripple? number The slope of the ripples, which move with the pass's uniform `time`: 0.04 by default.
---@field wavelength? number Of the longest ripple: 1 by default.
---@field glitter? number The strength of glints from the pass's `light` and `light_color`: 0 by default.
---@field resolution? number Of the reflected and refracted pictures, as a share of the view's. By default 1, but
---with ripples it falls to 0.5 as the view grows from 540 rows to 1080.
---@field id? integer For the target's ids.

local OPTIONS = {
  level = options.finite,
  size = options.positive,
  depth = options.positive,
  model = kinds.placement,
  color = options.color,
  clarity = options.positive,
  reflectance = options.number(0, 1),
  ripple = options.number(0, 1),
  wavelength = options.positive,
  glitter = options.non_negative,
  resolution = options.number(0.01, 1),
  id = kinds.id,
}

---Makes water, to add to a scene.
---@param given? frustum.water_options
---@return frustum.water
return function(given)
  given = options.check("water", given, OPTIONS)
  local size = given.size or 1000
  local depth = given.depth or size
  local r, g, b = options.unpack(given.color or { 0.01, 0.09, 0.12 })
  local self = setmetatable({ level = given.level or 0, size = size, depth = depth }, Water)
  self.resolution = given.resolution
  self.model, self.inverse, self.transform = F.mat4(), F.mat4(), F.mat4()
  self.body_top = { F.plane(0, 1, 0, 0) }
  self.plane, self.under = F.plane(0, 1, 0, 0), F.plane(0, 1, 0, 0)
  self.corners = { F.vec3(), F.vec3(), F.vec3(), F.vec3() }
  local mesh, model = F.shapes.plane { width = size, depth = size }, F.mat4()
  self.still = { mesh = mesh, model = model, id = given.id, uniforms = { color = { r, g, b, 1 } } }
  self.surface = { mesh = mesh, model = model, id = given.id, shader = shader }
  self.surface.uniforms = {
    anchor = F.vec3(),
    nudge = F.vec2(),
    up = F.vec3(),
    inverse = self.inverse,
    frame = F.mat4(),
    reflectance = given.reflectance or 0.02,
    ripple = given.ripple or 0.04,
    wavelength = given.wavelength or 1,
    glitter = given.glitter or 0,
  }
  self.body = {
    volume = F.volume { size = { 1, 1, 1 }, type = "u8", data = { 0 }, spacing = { size, depth, size } },
    transfer = F.transfer { { 0, r, g, b, 1 / (given.clarity or 4) } },
    model = F.mat4(),
    step = 2 * size + depth, -- one step is exact, as the water is the same throughout
  }
  self:move(given.model or self.model)
  return self
end
