-- One object of a scene: copies of its draws, which move together, and the box around them.
local F = require "frustum"
local tables = require "frustum.tables"

---What `scene:add` gives, for `scene:move` and `scene:remove`.
---@class frustum.object
---@field draws table[] The scene's copies of its draws. Change any option but `model`, then refit.
---@field model frustum.mat4 Where it is. Read only.

---@class frustum.pipelines.Object: frustum.object
---@field scene frustum.scene|false
---@field slot integer 0 for a backdrop
---@field group integer of slots
---@field box frustum.box|false in its own space; false if it cannot be culled
---@field bounds? frustum.box as given by the user
---@field bases? frustum.mat4[] the draws' own matrices; absent if the only draw shares `model`
---@field models? frustum.model[] the animated models among its draws
---@field posed? table[] if there are any, the user's draws, whose matrices follow the poses
---@field pose_count? integer of those models together, when it was measured
---@field opaque table[]
---@field blended table[]|false volumes too
---@field triangles integer
---@field is_occluder? boolean
---@field is_late? boolean whether its blended draws take no part in sorting, and so must follow all others
---@field shows_through? boolean whether it may be seen where its box is hidden

local object = {}

local IDENTITY, NO_DRAWS = F.mat4(), {}

---@param self frustum.pipelines.Object
---@param model frustum.mat4
function object.place(self, model)
  self.model:set(model)
  local bases = self.bases
  if bases then
    for i, draw in ipairs(self.draws) do
      model:mul(bases[i], draw.model)
    end
  end
end

---@param draw table
---@return boolean
local function is_blended(draw)
  return draw.volume ~= nil or (draw.blend or "none") ~= "none"
end

---The draws that are blended, or those that are not; false if there are none.
---@param draws table[]
---@param blended boolean
---@param spare table[]|false
---@return table[]|false
local function select_draws(draws, blended, spare)
  local list, count = spare ~= draws and spare ~= NO_DRAWS and spare, 0
  for _, draw in ipairs(draws) do
    if is_blended(draw) == blended then
      list, count = list or {}, count + 1
      list[count] = draw
    end
  end
  tables.truncate(list or NO_DRAWS, count)
  return count > 0 and list
end

---@param draw table
---@return integer
local function triangle_count(draw)
  local count = draw.instances and tables.matrix_count(draw.instances) or 1
  return draw.mesh and count * draw.mesh:triangle_count() or 0
end

---How many pixels a draw's points or lines may reach beyond its box.
---@param draw table
---@return number
local function overhang_of(draw)
  local primitive = draw.mesh and draw.mesh:primitive()
  return primitive == "points" and (draw.point_size or 1)
    or (primitive == "lines" or draw.wireframe) and (draw.line_width or 1)
    or 0
end

local low, high, measured, kept_model = F.vec3(), F.vec3(), F.box(), F.mat4()
local last_box = F.box() -- objects of one shape share it, which keeps a large scene in the processor's cache

---The box in the object's own space. It leaves the draws there, to be placed again.
---@param self frustum.pipelines.Object
---@return frustum.box|false
local function find_box(self)
  kept_model:set(self.model)
  object.place(self, IDENTITY)
  local is_bounded = F.bounds(self.draws, low, high) and low:distance(high) < math.huge
  self.model:set(kept_model)
  if not is_bounded then
    return false
  elseif self.posed then -- a new box for each pose would be garbage
    return (self.box or F.box()):set(low, high)
  elseif measured:set(low, high) ~= last_box then
    last_box = measured:copy()
  end
  return last_box
end

---@param self frustum.pipelines.Object
---@return integer
function object.count_poses(self)
  local count = 0
  for _, model in ipairs(self.models or NO_DRAWS) do
    count = count + model.pose_count
  end
  return count
end

---@param list table a draw or a list of draws, which has been checked
---@param models? frustum.model[]
---@return frustum.model[]? models with those that it is or holds, and that are animated
local function find_models(list, models)
  if list.pose_count and list.animations[1] then
    models = models or {}
    models[#models + 1] = list
  end
  for _, item in ipairs(list) do
    models = find_models(item, models)
  end
  return models
end

---Reads the draws again, which have been checked.
---@param self frustum.pipelines.Object
---@return number overhang in pixels
function object.measure(self)
  local triangles, overhang, is_biased, is_late, moves_vertices = 0, 0, false, false, false
  for i, draw in ipairs(self.draws) do
    if self.posed then
      self.bases[i]:set(self.posed[i].model or IDENTITY)
    end
    draw.blend = draw.blend == "over" and "sorted" or draw.blend
    if draw.blend == "add" and draw.depth_write == nil then
      draw.depth_write = false
    end
    triangles, overhang = triangles + triangle_count(draw), math.max(overhang, overhang_of(draw))
    local is_overlay = draw.depth_test == false
    is_biased = is_biased or is_overlay or (draw.depth_bias or 0) ~= 0 or (draw.slope_bias or 0) ~= 0
    is_late = is_late or is_overlay and is_blended(draw) or draw.blend == "add"
    moves_vertices = moves_vertices or draw.shader ~= nil and draw.shader:moves_vertices()
  end
  self.pose_count = self.models and object.count_poses(self)
  self.box = self.bounds or not moves_vertices and find_box(self)
  object.place(self, self.model)
  self.blended = select_draws(self.draws, true, self.blended)
  self.opaque = self.blended and select_draws(self.draws, false, self.opaque)
    or self.blended and NO_DRAWS
    or self.draws
  self.triangles, self.is_late, self.shows_through =
    triangles, is_late or nil, is_biased or overhang > 0 or nil
  return overhang
end

---@param source table a draw or a list of draws, as the user gave it
---@param draws table[] from `F.check_draws`
---@param given frustum.object_options
---@return frustum.pipelines.Object
function object.new(source, draws, given)
  local is_single = draws[1] == source and (source.model or IDENTITY):is_affine()
  local model = (given.model or is_single and source.model or IDENTITY):copy()
  local self = { model = model, draws = {}, opaque = NO_DRAWS, blended = false, triangles = 0 }
  self.scene, self.slot, self.group, self.box = false, 0, 0, false
  self.bounds, self.is_occluder = given.bounds and F.box(given.bounds), given.occluder
  self.bases, self.models = not is_single and {} or nil, find_models(source)
  self.posed = self.models and draws
  for i, draw in ipairs(draws) do
    local copy = tables.fill({}, draw)
    if self.bases then
      self.bases[i] = (copy.model or IDENTITY):copy()
    end
    copy.model = is_single and model or F.mat4()
    self.draws[i] = copy
  end
  return self
end

return object
