-- Puts a pass's draws in the order of drawing, and readies each. The stages are those of csrc/pass/pass.c, but the
-- order of depth is that of whole draws. The lists and their items are used again, so that no pass makes garbage.
local F = require "frustum"
local mesh_draws = require "frustum.love.mesh_draws"
local sort = require "frustum.love.sort"
local truncate = require("frustum.tables").truncate
local volume_draws = require "frustum.love.volume_draws"

---@class frustum.love.plan
---@field steps any[] each is a mesh's item, which has a `draw`, or a group of volumes
---@field medium? frustum.love.group the one that holds all the composite volumes, if one does
---@field blends boolean whether any draw does
---@field reads_depth boolean
local plan = { steps = {} }

local items, groups, item_count, group_count = {}, {}, 0, 0
local volumes, composites, maxima, unsorted = {}, {}, {}, {}

---Lets go of all that the last pass drew.
function plan.clear()
  for i = 1, item_count do
    local item = items[i]
    for number = 0, item.shading and #item.shading.textures - 1 or -1 do
      item.textures[number] = false
    end
    item.draw, item.shading, item.instances = nil, nil, nil
    item.layouts.main, item.layouts.probe, item.programs.main, item.programs.probe =
      false, false, false, false
  end
  for i = 1, group_count do
    truncate(groups[i], 0)
  end
  truncate(plan.steps, 0)
  truncate(volumes, 0)
  truncate(composites, 0)
  truncate(maxima, 0)
  truncate(unsorted, 0)
  item_count, group_count, plan.medium, plan.blends, plan.reads_depth = 0, 0, nil, false, false
end

local function new_item(draw)
  local item = items[item_count + 1] or { model = {}, ahead = {}, textures = {}, programs = {}, layouts = {} }
  items[item_count + 1], item_count, item.draw = item, item_count + 1, draw
  return item
end

local function new_group(draw, list)
  local group = groups[group_count + 1] or volume_draws.new_group()
  groups[group_count + 1], group_count = group, group_count + 1
  group[1], list[#list + 1] = draw, group
  return group
end

local boxes, leaders, group_of = {}, {}, {}

local function measure(draw, index)
  local box = boxes[index] or { min = F.vec3(), max = F.vec3() }
  volume_draws.bounds(draw, box.min, box.max)
  box[1], box[2], box[3] = box.min:unpack()
  box[4], box[5], box[6] = box.max:unpack()
  boxes[index] = box
end

local function do_overlap(a, b)
  for axis = 1, 3 do
    local margin = volume_draws.TOUCHING * (a[axis + 3] - a[axis])
    if a[axis] + margin >= b[axis + 3] or a[axis + 3] - margin <= b[axis] then
      return false
    end
  end
  return true
end

local function leader_of(index)
  while leaders[index] ~= index do
    index = leaders[index]
  end
  return index
end

-- Makes a group of each set of volumes that overlap, or one of them all. Gives the first group.
local function group_volumes(draws, is_one_group)
  for i = 1, #draws do
    leaders[i] = i
    if not is_one_group then
      measure(draws[i], i)
    end
    for k = 1, i - 1 do
      if is_one_group or do_overlap(boxes[i], boxes[k]) then
        local a, b = leader_of(i), leader_of(k)
        leaders[math.max(a, b)] = math.min(a, b)
      end
    end
  end
  for i = 1, #draws do
    if leader_of(i) == i then
      group_of[i] = new_group(draws[i], unsorted)
    else
      table.insert(group_of[leader_of(i)], draws[i])
    end
  end
  return draws[1] and group_of[1]
end

local BEFORE_ALL, BEFORE_MESHES = math.huge, 3e38

-- Meshes go over the medium, as their own shaders dim them.
local function add_in_depth_order(has_meshes)
  local distances, medium = sort.begin(#unsorted), has_meshes and plan.medium
  for i = 1, #unsorted do
    local step = unsorted[i]
    distances[i - 1] = step == medium and BEFORE_MESHES
      or medium and step.mode == "max" and step.distance > medium.distance and BEFORE_ALL
      or step.distance
  end
  local order = sort.finish(#unsorted)
  for i = 0, #unsorted - 1 do
    table.insert(plan.steps, unsorted[order[i] + 1])
  end
end

local function can_be_sorted(draw)
  return mesh_draws.is_sorted(draw)
    or draw.blend == "add" and draw.depth_test ~= false and draw.depth_write == false
end

local function lies_behind_volumes(draw)
  local is_behind = volumes[1] and not draw.instances and draw.depth_test ~= false
  is_behind = is_behind and not (draw.shader and draw.shader:moves_vertices())
  for i = 1, is_behind and #volumes or 0 do
    is_behind = is_behind and volume_draws.hides(volumes[i], draw)
  end
  return is_behind
end

-- The place of the last draw that does not lie over all that is sorted, or 0 if nothing is.
local function find_sorted_end(draws)
  local last, last_backdrop, sorts = 0, 0, false
  for i = 1, #draws do
    local draw = draws[i]
    if draw.volume then
      volumes[#volumes + 1], sorts, last = draw, true, math.max(last, last_backdrop)
    elseif mesh_draws.is_sorted(draw) then
      sorts, last = true, i
    elseif not mesh_draws.blends(draw) then
      last_backdrop, last = i, draw.depth_test ~= false and i or last
    end
  end
  while sorts and last < #draws do
    local draw = draws[last + 1]
    if not (draw.volume or can_be_sorted(draw) or lies_behind_volumes(draw)) then
      break
    end
    last = last + 1
  end
  return sorts and last or 0
end

local sorted_end

local function add_meshes(draws, first, last, pass, surface, buffers)
  for i = first, last do
    local draw = draws[i]
    local item = draw.mesh and new_item(draw)
    if item and mesh_draws.prepare(item, pass, surface, buffers) then
      item.is_layered = i <= sorted_end and can_be_sorted(draw)
      table.insert(item.is_layered and unsorted or plan.steps, item)
      plan.blends = plan.blends or mesh_draws.blends(draw)
    end
  end
end

local function add_volumes(has_colors)
  for i = 1, #volumes do
    local draw = volumes[i]
    local is_solid = volume_draws.is_solid(draw)
    if is_solid and volume_draws.is_surface(draw) then
      new_group(draw, plan.steps)
    elseif is_solid and has_colors then
      plan.blends, plan.reads_depth = true, true
      table.insert(draw.mode == "max" and maxima or composites, draw)
    end
  end
  group_volumes(maxima, false)
  local is_one_medium = #composites <= volume_draws.MOST_MIXED -- in which their order is exact
  local first = group_volumes(composites, is_one_medium)
  plan.medium = is_one_medium and first or nil
  for i = 1, group_count do
    volume_draws.prepare(groups[i])
  end
end

---@param draws table[] a pass's, checked and flat
---@param pass frustum.pass
---@param surface frustum.love.surface
---@param buffers table the target's for instances
function plan.make(draws, pass, surface, buffers)
  plan.clear()
  buffers.used = 0
  sorted_end = find_sorted_end(draws)
  add_meshes(draws, 1, sorted_end, pass, surface, buffers)
  local has_sorted_meshes = #unsorted > 0
  add_volumes(surface.main ~= nil)
  add_in_depth_order(has_sorted_meshes)
  add_meshes(draws, sorted_end + 1, #draws, pass, surface, buffers)
end

return plan
