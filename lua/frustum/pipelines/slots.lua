-- A scene's objects in the order of adding, with their boxes in one `F.boxes`, so that a single call culls them.
local F = require "frustum"

local EVERYWHERE = F.vec3(0 / 0, 0 / 0, 0 / 0) -- a cull keeps NaN bounds
local GROUP_SIZE = 256 -- moving an object makes only its group be measured again
local LEAST_CAPACITY = 64

---@class frustum.pipelines.Slots
---@field length integer of the slots that have been used; a removed object leaves a gap
---@field count integer of objects
---@field objects (frustum.pipelines.Object|false)[] by slot, like the next three: a cull need not touch objects
---@field opaque (table[]|false)[]
---@field blended (table[]|false)[]
---@field triangles integer[]
---@field boxes frustum.boxes in world space
---@field indices frustum.array room for a cull's answer
---@field group_boxes frustum.box[] in doubles, unlike `boxes`
---@field is_stale boolean[] by group
---@field scratch frustum.pipelines.CullScratch
local Slots = {}
Slots.__index = Slots

---Gives an object's slot the box that it has with a model matrix.
---@param item frustum.pipelines.Object
---@param model frustum.mat4
function Slots:set_box(item, model)
  if item.box then
    self.boxes:set(item.slot, item.box, model)
  else
    self:exempt(item)
  end
  self.is_stale[item.group] = true
end

---Makes every cull keep an object, until its box is set again.
---@param item frustum.pipelines.Object
function Slots:exempt(item)
  self.boxes:set(item.slot, EVERYWHERE, EVERYWHERE)
end

---Takes note of a change to an object.
---@param item frustum.pipelines.Object
function Slots:update(item)
  local slot = item.slot
  self.objects[slot], self.opaque[slot] = item, item.opaque
  self.blended[slot], self.triangles[slot] = item.blended, item.triangles
  self:set_box(item, item.model)
end

---@param self frustum.pipelines.Slots
---@param item frustum.pipelines.Object
local function append(self, item)
  self.length, self.count = self.length + 1, self.count + 1
  item.slot, item.group = self.length, math.ceil(self.length / GROUP_SIZE)
  self:update(item)
end

---Closes the gaps, and makes room for as many objects again. Whatever may run out of memory comes first.
---@param self frustum.pipelines.Slots
local function rebuild(self)
  local capacity, old = math.max(LEAST_CAPACITY, 2 * self.count), self.objects
  local objects, opaque, blended, triangles, group_boxes, is_stale = {}, {}, {}, {}, {}, {}
  for slot = 1, capacity do
    objects[slot], opaque[slot], blended[slot], triangles[slot] = false, false, false, 0
  end
  for group = 1, math.ceil(capacity / GROUP_SIZE) do
    group_boxes[group], is_stale[group] = F.box(), false
  end
  self.boxes, self.indices = F.boxes(capacity), F.array("u32", capacity)
  self.objects, self.opaque, self.blended, self.triangles = objects, opaque, blended, triangles
  self.group_boxes, self.is_stale, self.length, self.count = group_boxes, is_stale, 0, 0
  for _, item in ipairs(old) do
    if item then
      append(self, item)
    end
  end
end

---@param item frustum.pipelines.Object
function Slots:add(item)
  if self.length == #self.objects then
    rebuild(self)
  end
  append(self, item)
end

---@param item frustum.pipelines.Object
function Slots:remove(item)
  local slot = item.slot
  self.objects[slot], self.opaque[slot], self.blended[slot] = false, false, false
  self.boxes:clear(slot)
  self.count, self.is_stale[item.group] = self.count - 1, true
end

local placed = F.box()

---The box around the objects that have one.
---@param out frustum.box
---@return frustum.box
function Slots:bounds(out)
  out:set()
  for group, box in ipairs(self.group_boxes) do
    if self.is_stale[group] then
      box:set()
      for slot = (group - 1) * GROUP_SIZE + 1, math.min(group * GROUP_SIZE, self.length) do
        local item = self.objects[slot]
        if item and item.box then
          box:merge(item.box:transform(item.model, placed), box)
        end
      end
      self.is_stale[group] = false
    end
    out:merge(box, out)
  end
  return out
end

---@return frustum.pipelines.Slots
function Slots.new()
  local self = setmetatable({ count = 0, objects = {}, scratch = { pass = {}, items = {} } }, Slots)
  rebuild(self)
  return self
end

return Slots
