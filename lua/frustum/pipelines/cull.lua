-- From a scene's slots and a camera to a list of draws.
local F = require "frustum"
local truncate = require("frustum.tables").truncate

local cull = {}

local frustum ---@type frustum.frustum?
local eye, center = F.vec4(), F.vec3()

---@param slots frustum.pipelines.Slots
---@param camera frustum.projection
---@param given frustum.cull_options
---@param scratch frustum.pipelines.CullScratch
local function drop_occluded(slots, camera, given, scratch)
  local pass, exempt, indices, occluder_count, exempt_count = scratch.pass, scratch.items, slots.indices, 0, 0
  for i = 1, #indices do
    local item = slots.objects[indices[i]] --[[@as frustum.pipelines.Object]]
    if item.is_occluder then
      occluder_count = occluder_count + 1
      pass[occluder_count] = item.opaque
    end
    if item.shows_through then
      exempt_count = exempt_count + 1
      exempt[exempt_count] = item
    end
  end
  truncate(pass, occluder_count)
  pass.camera, pass.uniforms, pass.clip_planes = camera, given.uniforms, given.clip_planes
  given.occlusion:render(pass)
  for i = 1, exempt_count do
    slots:exempt(exempt[i])
  end
  given.occlusion:cull(slots.boxes, indices, indices)
  for i = 1, exempt_count do
    slots:set_box(exempt[i], exempt[i].model)
  end
end

local function is_farther(a, b)
  return a.distance > b.distance or a.distance == b.distance and a.slot < b.slot
end

---@param items (frustum.pipelines.Object|{ distance: number })[]
---@param camera frustum.projection
local function sort_back_to_front(items, camera)
  local x, y, z, w = camera:eye(eye):unpack()
  for _, item in ipairs(items) do
    local middle = item.box and item.box:center(center) or center:set(0, 0, 0)
    local cx, cy, cz = item.model:transform_point(middle, center):unpack()
    local distance = w == 0 and -(x * cx + y * cy + z * cz) or (x - cx) ^ 2 + (y - cy) ^ 2 + (z - cz) ^ 2
    item.distance = distance == distance and distance or 0
  end
  table.sort(items, is_farther)
end

---@class frustum.pipelines.CullScratch
---@field pass table for the occluders
---@field items frustum.pipelines.Object[]

---Fills `out` with lists of draws, in the order of adding.
---@param slots frustum.pipelines.Slots
---@param camera frustum.projection
---@param given frustum.cull_options
---@param out table[]
---@param by_distance? boolean blended draws go last and back to front, for a renderer that cannot sort
---@return integer objects
---@return integer triangles
function cull.list(slots, camera, given, out, by_distance)
  local indices, scratch = nil, slots.scratch
  if given.cull ~= false then
    frustum = camera:frustum(frustum)
    indices = frustum:cull(slots.boxes, slots.indices)
    if given.occlusion then
      drop_occluded(slots, camera, given, scratch)
    end
  end
  local opaque, blended, triangle_counts, late = slots.opaque, slots.blended, slots.triangles, scratch.items
  local kept, length, late_count, triangles = 0, 0, 0, 0
  for i = 1, indices and #indices or slots.length do
    local slot = indices and indices[i] or i
    if opaque[slot] then
      kept, length, triangles = kept + 1, length + 1, triangles + triangle_counts[slot]
      out[length] = opaque[slot]
      if blended[slot] and (by_distance or slots.objects[slot].is_late) then
        late_count = late_count + 1
        late[late_count] = slots.objects[slot]
      elseif blended[slot] then
        length = length + 1
        out[length] = blended[slot]
      end
    end
  end
  truncate(late, late_count)
  if by_distance then
    sort_back_to_front(late, camera)
  end
  for i = 1, late_count do
    out[length + i] = late[i].blended
  end
  truncate(out, length + late_count)
  return kept, triangles
end

return cull
