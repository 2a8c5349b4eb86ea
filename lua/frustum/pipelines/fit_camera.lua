-- F.fit_camera. Each side of a frustum is a plane, and the subject's reach along a plane's normal is one
-- coordinate of its bounds under a shear. So the fit is to the vertices themselves, not to a box around them.
local F = require "frustum"
local fill = require("frustum.tables").fill
local kinds = require "frustum.pipelines.kinds"
local options = require "frustum.options"

local ORIGIN, IDENTITY = F.vec3(0, 0, 0), F.mat4()

---Gives the function that finds the bounds of some points after a matrix.
---@param points frustum.vec3_like[]
---@return fun(matrix: frustum.mat4): frustum.vec3?, frustum.vec3?
local function point_bounds(points)
  return function(matrix)
    local box, moved = F.box(), F.vec3()
    for _, point in ipairs(points) do
      box:merge(matrix:transform_point(point, moved), box)
    end
    if not box:is_empty() then
      return box:bounds()
    end
  end
end

---The same for draws, or a pass.
---@param subject table
---@return fun(matrix: frustum.mat4): frustum.vec3?, frustum.vec3?
local function draw_bounds(subject)
  F.bounds(subject) -- so that errors give places in the user's own lists
  local items, copies = {}, {}
  for i, item in ipairs(subject) do -- without the options of a pass
    items[i] = item
  end
  local draws = F.check_draws(items[1] and items or subject)
  for i, draw in ipairs(draws) do
    copies[i] = fill({}, draw)
  end
  return function(matrix)
    for i, copy in ipairs(copies) do
      copy.model = matrix * (draws[i].model or IDENTITY)
    end
    return F.bounds(copies)
  end
end

---@class frustum.fit_options
---@field aspect? number Width over height: 1 by default.
---@field fov_y? number 30 degrees by default.
---@field orthographic? boolean
---@field from? frustum.vec3_like The direction from the subject to the eye: by default the front, right and above.
---@field up? frustum.vec3_like
---@field margin? number The share of the picture's width or height left free on each side: 0.05 by default.

local OPTIONS = {
  aspect = options.positive,
  fov_y = options.number(0.001, 3.14),
  orthographic = options.boolean,
  from = options.direction,
  up = options.direction,
  margin = options.number(0, 0.49),
}

---A camera that just shows all of a scene, of some draws, of a list of points, or of a box.
---Also gives its projection and its view matrix; or nil and a message if there is nothing to show.
---@param subject frustum.scene|frustum.box|table
---@param given? frustum.fit_options
---@return frustum.projection? camera
---@return frustum.projection|string projection
---@return frustum.mat4? view
return function(subject, given)
  given = options.check("fit_camera", given, OPTIONS)
  local bounds_after
  if kinds.scene.accepts(subject) then
    bounds_after = point_bounds(subject:bounds() and F.box(subject:bounds()):corners() or {})
  elseif kinds.box.accepts(subject) or kinds.bounds.accepts(subject) then
    bounds_after = point_bounds(F.box(subject):corners())
  elseif type(subject) ~= "table" then
    options.fail("fit_camera", "subject", "scene, draws, points or box", subject)
  elseif options.vec3.accepts(subject[1]) then
    options.forward("fit_camera", F.box_of, subject)
    bounds_after = point_bounds(subject)
  else
    bounds_after = options.forward("fit_camera", draw_bounds, subject)
  end

  local turn = F.look_at(ORIGIN, ORIGIN - (given.from or { 0.6, 0.45, 1 }), given.up)
  local min, max = bounds_after(turn)
  if not (min and max and options.finite.accepts((max - min):length())) then
    return nil, "there is nothing of finite size to fit"
  end
  local size = math.max(max == min and 1 or (max - min):length(), 1e-9 * max:length()) -- or rounding would lose it
  local aspect, fov_y, share = given.aspect or 1, given.fov_y or math.rad(30), 1 - 2 * (given.margin or 0.05)

  if given.orthographic then
    local y = math.max(max.y - min.y, (max.x - min.x) / aspect, size / 1000) / 2 / share
    local projection = F.orthographic {
      left = -y * aspect,
      right = y * aspect,
      bottom = -y,
      top = y,
      near = size,
      far = 4 * size,
    }
    local view = F.translation { -(min.x + max.x) / 2, -(min.y + max.y) / 2, -max.z - 2 * size } * turn
    return projection * view, projection, view
  end

  -- Where the eye is when two opposite sides of the frustum both touch: across them, and along z.
  local function touch(x, y, slope)
    local shear = F.mat4({ x, y, slope, 0, x, y, -slope, 0, 0, 0, 1, 0, 0, 0, 0, 1 }, "rows")
    local low, high = bounds_after(shear * turn)
    assert(low and high)
    return (high.x + low.y) / 2, (high.x - low.y) / (2 * slope)
  end
  local slope = math.tan(fov_y / 2) * share
  local x, z_for_width = touch(1, 0, slope * aspect)
  local y, z_for_height = touch(0, 1, slope)
  local z = math.max(z_for_width, z_for_height, max.z + size / 100)
  local projection =
    F.perspective { fov_y = fov_y, aspect = aspect, near = (z - max.z) / 2, far = z - min.z + size }
  local view = F.translation { -x, -y, -z } * turn
  return projection * view, projection, view
end
