-- F.cascades: the cameras of a cascaded shadow map. Each looks along the light at the sphere around one slice of
-- the view. A sphere keeps its size as the eye turns, and its center moves by whole texels, so no edge shimmers.
local core = require "frustum.core"
local options = require "frustum.options"
local truncate = require("frustum.tables").truncate

local ORIGIN = core.vec3()
local DEFAULT_COUNT, DEFAULT_SIZE, DEFAULT_SPLIT, DEFAULT_MARGIN = 4, 2048, 0.75, 4
local RADIUS_STEPS = 64 -- to each doubling

-- Reused, so that a call with `out` makes no garbage.
local slice, turn, casters =
  core.perspective { fov_y = 1, aspect = 1, near = 1, far = 2 }, core.mat4(), core.box()
local near_center, far_center, center = core.vec3(), core.vec3(), core.vec3()
local homogeneous, corners = core.vec4(), {}
for i = 1, 8 do
  corners[i] = core.vec3()
end

---Rounding noise must not change a radius. The steps avoid round numbers, on which real radii often fall.
---@param radius number
---@return number
local function steady(radius)
  local step = math.ceil(math.log(radius) / math.log(2) * RADIUS_STEPS - 0.3819)
  return 2 ^ ((step + 0.3819) / RADIUS_STEPS)
end

---Puts the corners of a slice of the view in `corners`, the near ones first.
---@param camera frustum.projection
---@param near number
---@param far number
---@return boolean found false if the camera is singular
local function find_corners(camera, near, far)
  camera:slice(near, far, slice)
  for i = 0, 7 do
    if not slice:unproject(i % 2, math.floor(i / 2) % 2, math.floor(i / 4), 1, 1, corners[i + 1]) then
      return false
    end
  end
  return true
end

---Puts the center of a sphere around `corners` in `center`: the point on their axis as far from both ends' corners.
---@return number radius
local function enclose_corners()
  corners[1]:lerp(corners[4], 0.5, near_center)
  corners[5]:lerp(corners[8], 0.5, far_center)
  local length = near_center:distance(far_center)
  local near_reach, far_reach = near_center:distance(corners[1]), far_center:distance(corners[5])
  near_center:lerp(far_center, math.min(0.5 + (far_reach ^ 2 - near_reach ^ 2) / (2 * length ^ 2), 1), center)
  local radius = 0
  for i = 1, 8 do
    radius = math.max(radius, center:distance(corners[i]))
  end
  return steady(radius)
end

---How far an endless view has anything to shade. A change would resize every map, so this does not depend on where
---the eye looks, nor on where it stands among the casters. Beyond them it goes up in doublings.
---@param camera frustum.projection
---@param least number
---@return number
local function reach_of_casters(camera, least)
  local eye, reach = center:set(camera:eye(homogeneous)), casters:size(far_center):length()
  for _, corner in ipairs(casters:corners(corners)) do
    reach = math.max(reach, eye:distance(corner))
  end
  local view_units = far_center:set(camera:matrix(turn):row(4, homogeneous)):length()
  return 2 ^ math.ceil(math.log(math.max(reach * view_units, least)) / math.log(2))
end

---A blend of even steps and of even ratios. Only the first suits a parallel view, whose `near` may be negative.
---@param near number
---@param far number
---@param share number
---@param split number
---@return number
local function boundary(near, far, share, split)
  local even = near + (far - near) * share
  return split > 0 and even + (near * (far / near) ^ share - even) * split or even
end

---@class frustum.cascade
---@field camera frustum.projection An orthographic camera, in the conventions of the view's.
---@field near number Where its slice of the view starts, as a distance along the view's axis.
---@field far number Where that ends, and the next starts.
---@field texel number The side of a texel, in world units.

---@class frustum.cascades_options
---@field camera frustum.projection The view to shade.
---@field light frustum.vec3_like The direction to the light.
---@field count? integer How many, up to 16: 4 by default.
---@field size? integer The side of each map in texels: 2048 by default.
---@field casters? frustum.box_like All that casts a shadow. By default, all within the view's width of a slice.
---@field near? number Where the first starts: by default at the camera's near plane.
---@field far? number Where the last ends: by default at the camera's far plane or, if there is none, past the casters.
---@field split? number From 0, for slices of even depth, to 1, for depths in even ratios: 0.75 by default.
---@field margin? number Texels to spare around each slice, for a filter: 4 by default.

local OPTIONS = {
  camera = options.required(options.of_type("projection")),
  light = options.required(options.direction),
  count = options.integer(1, 16),
  size = options.integer(16, 65536),
  casters = options.kind("box, or finite { min, max }", function(value)
    return core._to_box(value, casters) and (casters:is_empty() or casters:size(center):length() < math.huge)
  end),
  near = options.finite,
  far = options.finite,
  split = options.number(0, 1),
  margin = options.non_negative,
}

local volume = {}

---Splits a view into slices, and gives each the camera of a shadow map that does not shimmer as the eye moves.
---@param given frustum.cascades_options
---@param out? frustum.cascade[] an earlier result, whose tables and cameras are reused
---@return frustum.cascade[]? cascades from near to far, or nil if the camera is singular
---@return string? message
return function(given, out)
  given = options.check("cascades", given, OPTIONS)
  if out ~= nil then
    options.check_value("cascades", "out", out, options.table)
  end
  local camera, count, size = given.camera, given.count or DEFAULT_COUNT, given.size or DEFAULT_SIZE
  local is_parallel, has_casters =
    camera:eye(homogeneous).w == 0, given.casters ~= nil and not casters:is_empty()
  local near, far = camera:range()
  if not (near < far and camera:ray(0.5, 0.5, 1, 1, center, far_center)) then
    return nil, "the projection is singular"
  end
  near, far = given.near or near, given.far or far
  if near <= 0 and not is_parallel then
    options.fail("cascades", "near", "positive number", near)
  elseif far == math.huge and not has_casters then
    options.fail("cascades", "far", "with an endless view and no casters, a number", nil)
  elseif far <= near then
    options.fail("cascades", "far", "number greater than near", far)
  end
  far = far < math.huge and far or reach_of_casters(camera, 2 * near)
  if not find_corners(camera, near, far) then
    return nil, "the projection is singular"
  end
  local depth = 2 * enclose_corners()

  -- The light's space, in which the light shines down -z, or down +z if the camera is left-handed.
  camera:conventions(volume)
  local ahead = volume.left_handed and 1 or -1
  local look_at = volume.left_handed and core.look_at_lh or core.look_at
  look_at(ORIGIN, ORIGIN:sub(given.light, center):normalize(center), nil, turn)
  local first_caster
  if has_casters then
    local _, _, low, _, _, high = casters:transform(turn, casters):unpack()
    first_caster = math.min(ahead * low, ahead * high)
  end

  -- Snapping moves a slice by up to half a texel.
  local spare = math.min((given.margin or DEFAULT_MARGIN) + 0.5, size / 4)
  local split = is_parallel and 0 or given.split or DEFAULT_SPLIT
  out = out or {}
  for i = 1, count do
    local cascade = type(out[i]) == "table" and out[i] or {}
    cascade.near = i == 1 and near or out[i - 1].far
    cascade.far = i == count and far or boundary(near, far, i / count, split)
    find_corners(camera, cascade.near, cascade.far)
    local texel = 2 * enclose_corners() / (size - 2 * spare)
    local half, x, y, z = texel * size / 2, turn:transform_point(center, center):unpack()
    x, y = math.floor(x / texel + 0.5) * texel, math.floor(y / texel + 0.5) * texel
    z = math.floor(ahead * z / texel + 0.5) * texel
    volume.left, volume.right, volume.bottom, volume.top = x - half, x + half, y - half, y + half
    volume.near, volume.far = math.min(z - half, (first_caster or z - half - depth) - texel), z + half
    cascade.camera = core.orthographic(volume, cascade.camera)
    cascade.camera:mul(turn, cascade.camera)
    cascade.texel, out[i] = texel, cascade
  end
  truncate(out, count)
  return out
end
