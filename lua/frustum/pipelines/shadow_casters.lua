-- Sorts draws by the shadow that they cast, and gives the versions of them that a shadow map is drawn with.
local F = require "frustum"

local casters = {}

local BOX = F.shapes.box()
local low, high, scaling = F.vec3(), F.vec3(), F.mat4()

---Gives a function from a draw to its copy with some options changed. Each draw keeps its copy, for no garbage.
---@param changes table<string, any>
---@return fun(draw: table): table
local function copier(changes)
  local copies = setmetatable({}, { __mode = "k" })
  return function(draw)
    local copy = copies[draw] or {}
    for key in next, copy do
      if changes[key] == nil and draw[key] == nil then
        copy[key] = nil
      end
    end
    for key, value in next, draw do
      copy[key] = value
    end
    for key, value in pairs(changes) do
      copy[key] = value
    end
    copies[draw] = copy
    return copy
  end
end

local as_solid = copier { cull = "none", blend = "none", depth_write = true }
local as_alpha = copier { cull = "none", blend = "over", depth_write = false }
local volume_boxes = setmetatable({}, { __mode = "k" })

---A volume has no depth of its own, so its box stands in.
---@param draw table
---@return table
local function box_around(draw)
  local box = volume_boxes[draw] or { mesh = BOX, model = F.mat4() }
  F.bounds(draw, low, high)
  F.scaling(high:sub(low, high), scaling)
  F.translation(low:add(high:mul(0.5, high), low), box.model):mul(scaling, box.model)
  volume_boxes[draw] = box
  return box
end

---@class frustum.pipelines.Casters
---@field opaque table[]
---@field translucent table[] which add up their alpha
---@field fronts table[] the same, to be drawn for their depth

---Whether a draw stops any light. Glows and overlays do not.
---@param draw table
---@return boolean
function casters.casts(draw)
  local blend = draw.blend or "none"
  return blend ~= "add" and draw.depth_test ~= false and (blend ~= "none" or draw.depth_write ~= false)
end

---The version of a draw that casts a full shadow, or nil if it is translucent.
---@param draw table
---@return table?
function casters.solid(draw)
  if draw.volume then
    return (draw.mode == "iso" or draw.mode == "slice") and draw or nil
  elseif (draw.blend or "none") == "none" then
    return (draw.cull or "none") == "none" and draw or as_solid(draw)
  end
end

---Adds a draw that casts to the lists that it belongs in.
---@param lists frustum.pipelines.Casters
---@param draw table
function casters.add(lists, draw)
  local opaque, translucent, solid = lists.opaque, lists.translucent, casters.solid(draw)
  if solid then
    opaque[#opaque + 1] = solid
  else
    translucent[#translucent + 1] = draw.volume and draw or as_alpha(draw)
    lists.fronts[#translucent] = draw.volume and box_around(draw) or as_solid(draw)
  end
end

return casters
