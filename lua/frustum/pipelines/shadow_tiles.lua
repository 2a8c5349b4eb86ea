-- Chooses the regions that a shadow map covers. They are boxes in the light's space, where +z points at the light.
local F = require "frustum"
local shadowing = require "frustum.shadowing"

local tiles = {}

local SMALL = 1 / 16 -- a draw under this share of its region's side would like a finer one
local WORTHWHILE = 1 / 4 -- a new region is at most this share, as splitting a map halves each tile's side

local low, high, eye = F.vec3(), F.vec3(), F.vec4()

---@param region frustum.box
---@return number
local function side_of(region)
  local x0, y0, _, x1, y1 = region:unpack()
  return math.max(x1 - x0, y1 - y0, 0)
end
tiles.side_of = side_of

-- For each draw: the box around it, and the number of its region.
local boxes, homes = {}, {}
-- The draws that might leave a region: those in each of its quarters, and all four together.
local groups, counts = { F.box(), F.box(), F.box(), F.box(), F.box() }, {}

---The quarter of a region that a draw's center is in, or nil unless the draw is small.
---@param draw frustum.box
---@param x number of the region's center, twice over
---@param y number
---@param side number
---@return integer?
local function quarter_of(draw, x, y, side)
  local x0, y0, _, x1, y1 = draw:unpack()
  if x1 - x0 < side * SMALL and y1 - y0 < side * SMALL then
    return (x0 + x1 < x and 1 or 2) + (y0 + y1 < y and 0 or 2)
  end
end

---@param region frustum.box
---@return number x, number y, number side
local function measure(region)
  local x0, y0, _, x1, y1 = region:unpack()
  return x0 + x1, y0 + y1, side_of(region)
end

---The group that would gain most by leaving a region, and that gain, in doublings of sharpness for its draws.
---@param regions frustum.box[]
---@param home integer
---@param draw_count integer
---@return number gain
---@return integer? group
local function best_group(regions, home, draw_count)
  local x, y, side = measure(regions[home])
  for i, group in ipairs(groups) do
    counts[i] = 0
    group:set()
  end
  for i = 1, draw_count do
    local quarter = homes[i] == home and quarter_of(boxes[i], x, y, side)
    if quarter then
      counts[quarter] = counts[quarter] + 1
      groups[quarter]:merge(boxes[i], groups[quarter])
    end
  end
  local best_gain, best = 0, nil
  for i, group in ipairs(groups) do
    local share = side_of(group) / side
    local gain = share > 0 and share < WORTHWHILE and counts[i] * math.log(1 / share) or 0
    if i == 5 and gain > 0 or gain > best_gain then -- one tile for all is best, if it is worthwhile
      best_gain, best = gain, i
    end
    groups[5]:merge(group, groups[5])
    counts[5] = counts[5] + counts[i]
  end
  return best_gain, best
end

---Moves a group of a region's draws to a new region, and fits both to their draws.
local function split(regions, home, group, new, draw_count)
  local x, y, side = measure(regions[home])
  regions[home]:set()
  regions[new]:set()
  for i = 1, draw_count do
    if homes[i] == home then
      local quarter = quarter_of(boxes[i], x, y, side)
      homes[i] = (quarter == group or quarter and group == 5) and new or home
      regions[homes[i]]:merge(boxes[i], regions[homes[i]])
    end
  end
end

---Regions around some draws. Draws that are small beside the rest, or far from them, get regions of their own.
---@param draws table[] with no nesting
---@param turn frustum.mat4 into the light's space
---@param regions frustum.box[] filled from the first
---@return integer count
---@return integer[] homes the region of each draw; 0 if that is not known
function tiles.around_draws(draws, turn, regions)
  regions[1]:set()
  for i, draw in ipairs(draws) do
    local is_bounded = F.bounds(draw, low, high) and low:distance(high) < math.huge
    boxes[i], homes[i] = boxes[i] or F.box(), is_bounded and 1 or 0
    if is_bounded then
      local moves = draw.shader and draw.shader:moves_vertices()
      boxes[i]
        :set(low, high)
        :expand(moves and low:distance(high) / 2 or 0, boxes[i])
        :transform(turn, boxes[i])
      regions[1]:merge(boxes[i], regions[1])
    end
  end
  for i = #boxes, #draws + 1, -1 do
    boxes[i], homes[i] = nil, nil
  end

  local count = 1
  while count < shadowing.MAX_TILES do
    local best_gain, best_home, best = 0, nil, nil
    for home = 1, count do
      local gain, group = best_group(regions, home, #draws)
      if gain > best_gain then
        best_gain, best_home, best = gain, home, group
      end
    end
    if not best_home then
      break
    end
    count = count + 1
    split(regions, best_home, best, count, #draws)
  end
  return count, homes
end

local cascades, slice = {}, { count = 1, margin = 0 }

---Regions for the slices of a view, from near to far. They end early with one that `whole` is as good as.
---@param given frustum.cascades_options
---@param turn frustum.mat4
---@param whole frustum.box all that needs a shadow
---@param regions frustum.box[]
---@return integer count
function tiles.around_view(given, turn, whole, regions)
  slice.camera, slice.light, slice.size, slice.casters = given.camera, given.light, given.size, given.casters
  slice.near, slice.far = nil, nil
  local all, is_parallel = assert(F.cascades(slice, cascades))[1], given.camera:eye(eye).w == 0
  local near, far = all.near, all.far
  for i = 1, given.count do
    -- Depths in even ratios, with the first two joined: little stands that close to the near plane.
    slice.near = slice.far or near
    slice.far = is_parallel and near + (far - near) * i / given.count
      or near * (far / near) ^ ((i + 1) / (given.count + 1))
    local camera, region = assert(F.cascades(slice, cascades))[1].camera, regions[i]
    turn:transform_point(assert(camera:unproject(0, 0, 1, 1, 1, low)), low)
    turn:transform_point(assert(camera:unproject(1, 1, 1, 1, 1, high)), high)
    local x0, y0, z, x1, y1 = region:set():merge(low, region):merge(high, region):unpack()
    region:set(low:set(x0, y0, z), high:set(x1, y1, z + x1 - x0))
    if side_of(whole) <= side_of(region) then
      region:set(whole:bounds(low, high))
      return i
    end
  end
  return given.count
end

return tiles
