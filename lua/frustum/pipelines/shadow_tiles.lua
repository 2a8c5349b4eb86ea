-- Chooses the regions that a shadow map covers. They are boxes in the light's space, where +z points at the light.
local F = require "frustum"
local shadowing = require "frustum.shadowing"
local truncate = require("frustum.tables").truncate

local tiles = {}

local SMALL = { 1 / 1024, 1 / 128, 1 / 16 } -- classes of draws that would like a finer region, by their share of it
local SAMPLE_SIZE = 1000
local GOLDEN_RATIO = (1 + math.sqrt(5)) / 2 -- its multiples pick a sample that lines up with no grid
local FEWEST_TEXELS = 12 -- across a draw, for a shadow of its shape
local WORTHWHILE = 1 / 4 -- a new region is at most this share, as splitting a map halves each tile's side

local low, high, eye = F.vec3(), F.vec3(), F.vec4()

---@param region frustum.box
---@return number
local function side_of(region)
  local x0, y0, _, x1, y1 = region:unpack()
  return math.max(x1 - x0, y1 - y0, 0)
end

-- For each draw: the box around it, and the number of its region.
local boxes, homes, measured = {}, {}, 0

-- The groups of draws that might leave a region: by class, those in each of its quarters and those in all four.
local ALL = 5
local groups = {}
for class = 1, #SMALL do
  groups[class] = {}
  for quarter = 1, ALL do
    groups[class][quarter] = { class = class, quarter = quarter, box = F.box(), count = 0 }
  end
end

---A draw's class and its quarter of a region, if it is small.
---@param draw frustum.box
---@param x number of the region's center
---@param y number
---@param side number
---@return integer? class
---@return integer? quarter
local function classify(draw, x, y, side)
  local x0, y0, _, x1, y1 = draw:unpack()
  local share = math.max(x1 - x0, y1 - y0) / side
  for class = 1, #SMALL do
    if share < SMALL[class] then
      return class, (x0 + x1 < 2 * x and 1 or 2) + (y0 + y1 < 2 * y and 0 or 2)
    end
  end
end

local function add_to(group, box, count)
  group.box:merge(box, group.box)
  group.count = group.count + count
end

---The group that would gain most by leaving a region, and that gain: the growth in sharpness, over all its draws.
---@param region frustum.box
---@param home integer
---@return number gain
---@return table? group
local function best_group(region, home)
  local side, x, y = side_of(region), region:center(low):unpack()
  for _, quarters in ipairs(groups) do
    for _, group in ipairs(quarters) do
      group.box:set()
      group.count = 0
    end
  end
  for i = 1, measured do
    if homes[i] == home then
      local class, quarter = classify(boxes[i], x, y, side)
      if class then
        add_to(groups[class][quarter], boxes[i], 1)
      end
    end
  end
  local best_gain, best = 0, nil
  for class, quarters in ipairs(groups) do
    for quarter, group in ipairs(quarters) do
      local share = side_of(group.box) / side
      local gain = share > 0 and share < WORTHWHILE and group.count * math.log(1 / share) or 0
      if gain > best_gain or gain > 0 and quarter == ALL then -- one tile for all of them is best
        best_gain, best = gain, group
      end
      if quarter < ALL then
        add_to(quarters[ALL], group.box, group.count)
      end
      if quarter < ALL and groups[class + 1] then
        add_to(groups[class + 1][quarter], group.box, group.count)
      end
    end
  end
  return best_gain, best
end

---Moves a group of a region's draws to a new region, and fits both to their draws.
local function split(regions, home, group, new)
  local side, x, y = side_of(regions[home]), regions[home]:center(low):unpack()
  regions[home]:set()
  regions[new]:set()
  for i = 1, measured do
    if homes[i] == home then
      local class, quarter = classify(boxes[i], x, y, side)
      local leaves = class and class <= group.class and (group.quarter == ALL or group.quarter == quarter)
      homes[i] = leaves and new or home
      regions[homes[i]]:merge(boxes[i], regions[homes[i]])
    end
  end
end

local numbers, sides, ranks = {}, {}, {}

local function is_finer(a, b)
  return sides[a] < sides[b]
end

local function moves_vertices(draw)
  return draw.shader and draw.shader:moves_vertices()
end

---Fills `boxes` from all the draws or a sample of `count`, and gives them all the first region.
---@return boolean any_moves whether the shader of any moves its vertices
local function measure(draws, count, turn, region)
  local any_moves = false
  for i = 1, count do
    local draw = draws[count == #draws and i or math.floor(i * GOLDEN_RATIO % 1 * #draws) + 1]
    local box, length = boxes[i] or F.box(), F.bounds(draw, low, high) and low:distance(high) or math.huge
    boxes[i], homes[i] = box, length < math.huge and 1 or 0
    if homes[i] == 1 then
      box:set(low, high):transform(turn, box)
      if moves_vertices(draw) then
        any_moves = true
        box:expand(length / 2, box)
      end
      region:merge(box, region)
    else
      box:set()
    end
  end
  for i = #boxes, #draws + 1, -1 do
    boxes[i], homes[i] = nil, nil
  end
  measured = count
  return any_moves
end

---Regions around some draws. Draws that are small beside the rest, or far from them, get regions of their own.
---@param draws table[] with no nesting
---@param turn frustum.mat4 into the light's space
---@param whole frustum.box which holds them all, even those whose shaders move them
---@param regions frustum.box[] filled from the first, and then sorted from the finest
---@return integer count
---@return integer[]? homes the last region that each draw is needed in, if that matters
function tiles.around_draws(draws, turn, whole, regions)
  if #draws > 4 * SAMPLE_SIZE then -- measuring so many would take as long as drawing them
    measure(draws, SAMPLE_SIZE, turn, regions[1]:set(whole:bounds(low, high)))
    if best_group(regions[1], 1) == 0 then
      return 1, nil
    end
  end
  local any_moves = measure(draws, #draws, turn, regions[1]:set())

  local count = 1
  while count < shadowing.MAX_TILES do
    local best_gain, best_home, best = 0, nil, nil
    for home = 1, count do
      local gain, group = best_group(regions[home], home)
      if gain > best_gain then
        best_gain, best_home, best = gain, home, group
      end
    end
    if not best_home then
      break
    end
    count = count + 1
    split(regions, best_home, best, count)
  end

  for i = 1, shadowing.MAX_TILES do
    numbers[regions[i]], sides[regions[i]] = i, i <= count and side_of(regions[i]) or math.huge
  end
  table.sort(regions, is_finer)
  for i = 1, count do
    ranks[numbers[regions[i]]] = i
  end
  for i, draw in ipairs(draws) do
    homes[i] = not (any_moves and moves_vertices(draw)) and ranks[homes[i]] or count
  end
  if any_moves then
    regions[count]:merge(whole, regions[count])
  end
  return count, homes
end

local lost = {}

---Those of the draws from `around_draws` that are too small for their regions to show well.
---@param draws table[]
---@param regions frustum.box[]
---@param side integer of a tile, in texels
---@param least_texel number regions with a smaller texel keep their draws
---@return integer[] places in `draws`
---@return frustum.box[] boxes of all the draws
function tiles.lost_draws(draws, regions, side, least_texel)
  local count = 0
  for i, draw in ipairs(draws) do
    local own, texel = side_of(boxes[i]), side_of(regions[homes[i]]) / side
    local is_blurred = own > 0 and own < FEWEST_TEXELS * texel and texel > least_texel
    if is_blurred and not moves_vertices(draw) then
      count = count + 1
      lost[count] = i
    end
  end
  truncate(lost, count)
  return lost, boxes
end

local cascades, slice = {}, { count = 1, margin = 0 }

---Sets a region to the cascade for `slice`. Gives nil if the camera is too near to singular for that.
---@param region frustum.box
---@param turn frustum.mat4
---@return frustum.cascade?
local function around_slice(region, turn)
  local cascade = F.cascades(slice, cascades) and cascades[1]
  if
    cascade
    and cascade.camera:unproject(0, 0, 1, 1, 1, low)
    and cascade.camera:unproject(1, 1, 1, 1, 1, high)
  then
    region:set():merge(turn:transform_point(low, low), region):merge(turn:transform_point(high, high), region)
    local x0, y0, z, x1, y1 = region:unpack()
    region:set(low:set(x0, y0, z), high:set(x1, y1, z + x1 - x0)) -- a cube that stands on the far plane
    return cascade
  end
end

local ends, sliced = { F.box(), F.box() }, nil

---Narrows a range of shares to those at which a gap, which changes linearly, is not negative.
local function where_open(first, last, gap_at_0, gap_at_1)
  local crossing = gap_at_0 / (gap_at_0 - gap_at_1)
  if gap_at_0 < 0 then
    return gap_at_1 < 0 and math.huge or math.max(first, crossing), last
  end
  return first, gap_at_1 < 0 and math.min(last, crossing) or last
end

---The distances between which a view may meet a box, if that is a thin part of it, as when it looks down on a
---world from afar. They move in steps, so that the regions seldom change their size.
---@param camera frustum.projection
---@param near number
---@param far number
---@param box frustum.box
---@return number? start
---@return number? stop
local function thin_range(camera, near, far, box)
  sliced = camera:slice(near, far, sliced)
  for depth, section in ipairs(ends) do
    section:set()
    for corner = 0, 3 do
      section:merge(
        sliced:unproject(corner % 2, math.floor(corner / 2), depth - 1, 1, 1, low) or low,
        section
      )
    end
  end
  local first, last = 0, 1
  for axis = 1, 3 do
    local least, most = select(axis, box:unpack()), select(axis + 3, box:unpack())
    first, last =
      where_open(first, last, most - select(axis, ends[1]:unpack()), most - select(axis, ends[2]:unpack()))
    first, last = where_open(
      first,
      last,
      select(axis + 3, ends[1]:unpack()) - least,
      select(axis + 3, ends[2]:unpack()) - least
    )
  end
  local step = 2 ^ math.ceil(math.log(math.max(last - first, 1e-6) * (far - near)) / math.log(2)) / 4
  local start = math.max(math.floor((near + (far - near) * first) / step) * step, near)
  local is_parallel = camera:eye(eye).w == 0
  if first <= last and step < (is_parallel and (far - near) / 8 or start) then
    return start, start + 5 * step
  end
end

---Regions for the slices of a view, from near to far. They end early with one that `whole` is as good as.
---@param given frustum.cascades_options
---@param turn frustum.mat4
---@param whole frustum.box all that needs a shadow
---@param regions frustum.box[]
---@return integer count
function tiles.around_view(given, turn, whole, regions)
  slice.camera, slice.light, slice.size, slice.casters = given.camera, given.light, given.size, given.casters
  slice.near, slice.far = nil, nil
  local all, is_parallel = around_slice(regions[1], turn), given.camera:eye(eye).w == 0
  local near, far, count = all and all.near or 1, all and all.far or 2, given.count or 1
  local start, stop
  if all then
    start, stop = thin_range(given.camera, near, far, given.casters --[[@as frustum.box]])
  end
  for i = 1, count do
    slice.near = slice.far or start or near
    if start and i == count then -- for receivers that are not among the casters
      slice.near, slice.far = near, far
    elseif start then
      slice.far = start + (stop - start) * i / (count - 1)
    elseif is_parallel then
      slice.far = near + (far - near) * i / count
    else -- even ratios, with the first two joined: little stands that close to the near plane
      slice.far = near * (far / near) ^ ((i + 1) / (count + 1))
    end
    if not (all and around_slice(regions[i], turn)) or side_of(whole) <= side_of(regions[i]) then
      regions[i]:set(whole:bounds(low, high))
      return i
    end
  end
  return count
end

return tiles
