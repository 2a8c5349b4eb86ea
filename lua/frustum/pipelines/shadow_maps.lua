-- Draws the maps that frustum.shadowing describes: one for the opaque casters, and three more targets once there
-- are translucent ones. A shadow has one such set for its tiles, and may have another for its pages.
local F = require "frustum"
local casters = require "frustum.pipelines.shadow_casters"
local tables = require "frustum.tables"

local FLIP_Z = F.scaling { 1, 1, -1 }
local UNIT_CAMERA = F.orthographic { left = -1, right = 1, bottom = -1, top = 1, near = -1, far = 1 }

-- Sets the alpha to 0, and leaves the depth.
local WIPE = {
  mesh = F.mesh { positions = { -1, -1, 0, 3, -1, 0, -1, 3, 0 } },
  uniforms = { color = { 0, 0, 0, 0 }, opaque = false },
  depth_test = false,
}

---The casters in a range of depths, and the cameras that see them from the light's side and from the other.
---@class frustum.pipelines.Slab
---@field camera frustum.projection
---@field backward frustum.projection
---@field clip_planes? frustum.plane[]
---@field lists table<string, table[]> `others` cast no shadow here, but hide the translucent casters behind them
local Slab = {}
Slab.__index = Slab

function Slab:clear()
  for _, list in pairs(self.lists) do
    tables.truncate(list, 0)
  end
end

---@param caster table
---@param is_opaque boolean
function Slab:add(caster, is_opaque)
  if is_opaque then
    local opaque = self.lists.opaque
    opaque[#opaque + 1] = caster
  else
    casters.add_translucent(self.lists, caster)
  end
end

local flipped = F.mat4()

---@param view table the sides, as `F.orthographic` takes them
---@param turn frustum.mat4 into the light's space
---@param near number
---@param far number
function Slab:aim(view, turn, near, far)
  view.near, view.far = -far, -near
  F.orthographic(view, self.backward):mul(FLIP_Z:mul(turn, flipped), self.backward)
  view.near, view.far = near, far
  F.orthographic(view, self.camera):mul(turn, self.camera)
end

---@class frustum.pipelines.Maps
---@field target frustum.target of the opaque casters
---@field package size integer
---@field package like? frustum.target
---@field package textures table<string, frustum.texture> by their keys in `shadowing.PAGES`
---@field package uniforms table<string, any> for the casters
---@field package alpha? table<string, frustum.target>
---@field package has_translucent? boolean since `begin`
local Maps = {}
Maps.__index = Maps

---@param self frustum.pipelines.Maps
---@param color "rgba8"|false
---@return frustum.target
local function new_target(self, color)
  local format, like = { width = self.size, height = self.size, color = color }, self.like
  return like and like.new_target and like:new_target(format) or F.target(format)
end

---@param image frustum.image
---@return frustum.texture
local function texture_of(image)
  return F.texture(image, { filter = "bilinear" })
end

---@param self frustum.pipelines.Maps
local function add_alpha_maps(self)
  local all, first, last = new_target(self, "rgba8"), new_target(self, "rgba8"), new_target(self, false)
  local textures = self.textures
  textures.alpha, textures.first_alpha = texture_of(all:image()), texture_of(first:image())
  textures.first_depth, textures.last_depth = texture_of(first:depth_image()), texture_of(last:depth_image())
  textures.end_depth = texture_of(all:depth_image())
  self.alpha = { all = all, first = first, last = last }
end

local pass = {}

local function render(target, camera, clear, clip_planes, draws)
  pass.camera, pass.clear, pass.clip_planes, pass[1] = camera, clear, clip_planes, draws
  target:render(pass)
end

local function draw_list(target, slabs, list, clear)
  for i, slab in ipairs(slabs) do
    if slab.lists[list][1] or clear and i == 1 then
      render(target, slab.camera, i == 1 and clear or nil, slab.clip_planes, slab.lists[list])
    end
  end
end

---@param self frustum.pipelines.Maps
---@param slabs frustum.pipelines.Slab[]
local function draw_translucent(self, slabs)
  if not self.alpha then
    add_alpha_maps(self)
  end
  local alpha, own = assert(self.alpha), slabs[1]
  if not self.has_translucent then -- no point of the other viewports is then behind anything
    self.has_translucent, pass.scissor = true, nil
    render(alpha.first, nil, true)
    pass.scissor = pass.viewport
  end
  draw_list(alpha.first, slabs, "volumes")
  draw_list(alpha.first, slabs, "boxes")
  draw_list(alpha.first, slabs, "sheets")
  render(alpha.last, own.backward, true, nil, own.lists.boxes)
  render(alpha.last, own.backward, nil, nil, own.lists.sheets)
  draw_list(alpha.all, slabs, "opaque", true)
  draw_list(alpha.all, slabs, "others")
  render(alpha.all, UNIT_CAMERA, nil, nil, WIPE)
  draw_list(alpha.all, slabs, "translucent")
end

---Forgets what was drawn.
---@param uniforms table<string, any> for the casters
function Maps:begin(uniforms)
  self.has_translucent = false
  tables.replace(self.uniforms, uniforms).is_shadow_caster = true
end

---Draws one tile or page.
---@param viewport integer[]
---@param slabs frustum.pipelines.Slab[] its own, and any that are flattened before it
function Maps:draw(viewport, slabs)
  pass.viewport, pass.scissor, pass.uniforms = viewport, viewport, self.uniforms
  draw_list(self.target, slabs, "opaque", true)
  for _, slab in ipairs(slabs) do
    if slab.lists.translucent[1] then
      draw_translucent(self, slabs)
      break
    end
  end
  pass.uniforms = nil
end

---Sets the uniforms for the maps that were drawn.
---@param uniforms table<string, any>
---@param names table<string, string> `shadowing.TILES` or `shadowing.PAGES`
function Maps:hand_over(uniforms, names)
  for key, name in pairs(names) do
    uniforms[name] = (key == "depth" or self.has_translucent) and self.textures[key] or nil
  end
end

---@return frustum.pipelines.Slab
function Maps.new_slab()
  local lists = { opaque = {}, others = {}, translucent = {}, volumes = {}, boxes = {}, sheets = {} }
  return setmetatable({ camera = UNIT_CAMERA:copy(), backward = UNIT_CAMERA:copy(), lists = lists }, Slab)
end

---@param size integer
---@param like? frustum.target whose kind the targets are of
---@return frustum.pipelines.Maps
function Maps.new(size, like)
  local self = setmetatable({ size = size, like = like, uniforms = {} }, Maps)
  self.target = new_target(self, false)
  self.textures = { depth = texture_of(self.target:depth_image()) }
  return self
end

return Maps
