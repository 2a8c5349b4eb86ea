-- Sorts draws by the shadow that they cast, and gives the versions of them that a shadow map is drawn with.
local F = require "frustum"
local fill = require("frustum.pipelines.tables").fill

local casters = {}

local BOX, CLEAR = F.shapes.box(), { color = { 0, 0, 0, 0 }, opaque = false }
local low, high, scaling = F.vec3(), F.vec3(), F.mat4()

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
      for key in next, copy do
        copy[key] = nil
      end
      copies[draw] = fill(fill(copy, draw), changes)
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
