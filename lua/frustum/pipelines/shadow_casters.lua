-- Sorts draws by the shadow that they cast, and gives the versions of them that a shadow map is drawn with.
local F = require "frustum"
local tables = require "frustum.tables"
local fill = tables.fill

local casters = {}

local BOX, CLEAR = F.shapes.box(), { color = { 0, 0, 0, 0 }, opaque = false }
local low, high, scaling = F.vec3(), F.vec3(), F.mat4()

local MOST_SCATTERED = 4000 -- instances; a map has no room to show more than these any better
local SCATTERED_SHARE = 1 / 64 -- of the way across them all, which one instance is smaller than

---Gives a function from a draw to its copy with some options changed. Each draw keeps its copy, for no garbage.
---@param changes table<string, any>
---@return fun(draw: table): table
local function copier(changes)
  local copies, key_counts = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "k" })
  return function(draw)
    local copy, count, is_same = copies[draw] or {}, 0, true
    for key, value in next, draw do
      if changes[key] == nil then
        count, is_same = count + 1, is_same and rawequal(copy[key], value)
      end
    end
    if not (is_same and key_counts[draw] == count) then
      copies[draw] = fill(tables.replace(copy, draw), changes)
      key_counts[draw] = count
    end
    return copy
  end
end

local as_solid = copier { cull = "none", blend = "none", depth_write = true }
local as_alpha = copier { cull = "none", blend = "over", depth_write = false }
local volume_boxes = setmetatable({}, { __mode = "k" })

---A volume has no depth of its own, so its box stands in, and leaves the alpha as it is.
---@param draw table
---@return table
local function box_around(draw)
  local box = volume_boxes[draw] or { mesh = BOX, model = F.mat4(), uniforms = CLEAR, blend = "over" }
  F.bounds(draw, low, high)
  F.scaling(high:sub(low, high), scaling)
  F.translation(low:add(high:mul(0.5, high), low), box.model):mul(scaling, box.model)
  volume_boxes[draw] = box
  return box
end

---The version of a draw that casts its shadow, or nil if it stops no light, as glows and overlays do not.
---@param draw table
---@return table? caster
---@return boolean? is_opaque
function casters.of(draw)
  local blend = draw.blend or "none"
  if draw.volume then
    return draw, draw.mode == "iso" or draw.mode == "slice"
  elseif blend == "add" or draw.depth_test == false then
    return nil
  elseif blend ~= "none" then
    return as_alpha(draw), false
  elseif draw.depth_write ~= false then
    return (draw.cull or "none") == "none" and draw or as_solid(draw), true
  end
end

local scattered = setmetatable({}, { __mode = "k" })

---@param draw table
---@return number
local function diagonal_of(draw)
  return F.bounds(draw, low, high) and low:distance(high) or 0
end

---A draw for each of a caster's instances, if they are small and far apart, so that a map can go where they are.
---@param caster table with `instances`
---@return table[]?
function casters.scatter(caster)
  local instances = caster.instances
  local count = tables.matrix_count(instances)
  if count < 2 or count > MOST_SCATTERED then
    return nil
  end
  local parts = scattered[caster]
  if not parts or parts.matrices:capacity() < 16 * count then
    parts = { matrices = F.array("f32", 16 * count) }
    scattered[caster] = parts
  end
  parts.matrices:update(instances)
  for i = 1, count do
    local part = parts[i] or { model = F.mat4() }
    local model = parts.matrices:read(16 * i - 15, part.model, "columns")
    parts[i] = tables.replace(part, caster)
    part.instances, part.model = nil, caster.model and caster.model:mul(model, model) or model
    if i == 1 and diagonal_of(part) > SCATTERED_SHARE * diagonal_of(caster) then
      return nil
    end
  end
  tables.truncate(parts, count)
  return parts
end

---Adds a translucent caster to the lists that its maps are drawn from.
---@param lists table<string, table[]>
---@param caster table
function casters.add_translucent(lists, caster)
  table.insert(lists.translucent, caster)
  if caster.volume then
    table.insert(lists.volumes, caster)
    table.insert(lists.boxes, box_around(caster))
  else
    table.insert(lists.sheets, as_solid(caster))
  end
end

return casters
