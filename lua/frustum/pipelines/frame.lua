-- One call of `scene:render`, and the side targets that its views draw into.
local F = require "frustum"
local View = require "frustum.pipelines.view"
local options = require "frustum.options"

---What a call to `scene:render` drew.
---@class frustum.scene_counts
---@field kept integer Objects that the camera's own cull kept.
---@field views integer The camera's own view and those through mirrors, portals and water.
---@field triangles integer Of the objects kept, in all views.
---@field recursion? integer Only if the one asked for would have taken more than 1,024 views: the one used.

---What all the views of a scene share.
---@class frustum.pipelines.Frame
---@field slots frustum.pipelines.Slots
---@field backdrops table[]
---@field surfaces frustum.surface[]
---@field overhang number the most pixels by which points and lines reach beyond their boxes
---@field views frustum.view[] by level, from 1: they nest depth first, so one serves a whole level
---@field pictures table<frustum.picture, integer> numbered; weak, so that those of other sizes and targets go in time
---@field pictures_made integer
---@field recent frustum.picture[] holds those of the last frame
---@field counts frustum.scene_counts
---@field background frustum.vec4
---@field given frustum.scene_pass
---@field target frustum.target
---@field recursion integer
---@field is_rehearsal boolean whether passes are only checked
---@field is_too_deep boolean whether a view was left out for their number
local Frame = {}
Frame.__index = Frame

local MAX_VIEWS = 1024 -- surfaces that see each other multiply the views at every level
local formats = setmetatable({}, { __mode = "k" }) -- each target's options: asking again would make garbage

---What a view through a surface saw. It lasts until another surface looks.
---@class frustum.picture
---@field camera frustum.projection The camera for which `sl.project` gives its uv.
---@field area frustum.vec4 Where it lies, as x, y, width and height: its uv is `(v.pixel - area.xy) / area.zw`.
---@field uv_range frustum.vec4 The least u and v that were drawn, and the greatest.
---@field package target frustum.target
---@field package textures table<string, frustum.texture>
---@field package format table
---@field package kind table
---@field package holder frustum.view|false
---@field package is_recent? boolean
local Picture = {}
Picture.__index = Picture

---Its colors.
---@param filter? "nearest"|"bilinear"|"trilinear" "nearest" by default
---@return frustum.texture
function Picture:texture(filter)
  filter = filter or "nearest"
  self.textures[filter] = self.textures[filter] or F.texture(self.target:image(), { filter = filter })
  return self.textures[filter]
end

---Its depths, for `sl.unproject`.
---@return frustum.texture
function Picture:depth_texture()
  self.textures.depth = self.textures.depth or F.texture(self.target:depth_image(), { filter = "nearest" })
  return self.textures.depth
end

---@param target frustum.target
---@return frustum.target_options
local function format_of(target)
  formats[target] = formats[target] or target:options()
  return formats[target]
end

---A picture like the frame's target, which is the view's until it releases it.
---@param view frustum.view
---@param width integer
---@param height integer
---@return frustum.picture
---@return frustum.target
function Frame:take_picture(view, width, height)
  local target, found = self.target, nil
  local own, kind = format_of(target), getmetatable(target) or target
  local oldest = math.huge -- so that each frame gives a view the same picture, which has what the view needs
  for picture, number in pairs(self.pictures) do
    local format = picture.format
    local is_alike = format.samples == own.samples
      and format.color == own.color
      and format.shading == own.shading
      and format.width == width
      and format.height == height
    if is_alike and picture.kind == kind and not picture.holder and number < oldest then
      found, oldest = picture, number
    end
  end
  if not found then
    local format =
      { width = width, height = height, samples = own.samples, color = own.color, shading = own.shading }
    found =
      { format = format, kind = kind, textures = {}, holder = false, area = F.vec4(), uv_range = F.vec4() }
    found.camera = self.given.camera:copy()
    found.target = target.new_target and target:new_target(format) or F.target(format)
    self.pictures_made = self.pictures_made + 1
    self.pictures[setmetatable(found, Picture)] = self.pictures_made
  end
  if not found.is_recent then
    self.recent[#self.recent + 1] = found
  end
  found.holder, found.is_recent = view, true
  return found, found.target
end

---@param view? frustum.view every view by default
function Frame:release_pictures(view)
  for picture in pairs(self.pictures) do
    picture.holder = view ~= nil and picture.holder ~= view and picture.holder
  end
end

---The view that a surface in another may look into, or nil if that would be too deep.
---@param outer frustum.view
---@return frustum.view?
function Frame:view_within(outer)
  local level = outer.level + 1
  if level > self.recursion or format_of(self.target).color == false then
    return nil
  elseif level > 1 and self.counts.views >= MAX_VIEWS then
    self.is_too_deep = true
    return nil
  end
  self.views[level + 1] = self.views[level + 1] or View.new(self, level)
  return self.views[level + 1]
end

---@param self frustum.pipelines.Frame
---@param recursion integer
---@param is_rehearsal boolean
---@return boolean is_complete
local function run(self, recursion, is_rehearsal)
  self.recursion, self.is_rehearsal, self.is_too_deep = recursion, is_rehearsal, false
  self.counts.views, self.counts.triangles = 0, 0
  self:release_pictures()
  self.counts.kept = View.render_own(self.views[1], self.target, self.given)
  return not self.is_too_deep
end

---Several surfaces take several passes on the target. So a rehearsal first finds any mistake, and how deep to look.
---@param target frustum.target
---@param given frustum.scene_pass
function Frame:render(target, given)
  local r, g, b, a = 0, 0, 0, 1
  if given.clear and given.clear ~= true then
    r, g, b, a = options.unpack(given.clear)
  end
  self.target, self.given = target, given
  self.background:set(r, g, b, a or 1)
  local wanted = given.recursion or 4
  local recursion = wanted
  if #self.surfaces > 1 and not run(self, wanted, true) then
    recursion = 1
    while run(self, recursion + 1, true) do
      recursion = recursion + 1
    end
  end
  for i = #self.recent, 1, -1 do
    self.recent[i].is_recent, self.recent[i] = false, nil
  end
  local is_complete = run(self, recursion, false)
  self.counts.recursion = (recursion < wanted or not is_complete) and recursion or nil
end

---@param slots frustum.pipelines.Slots
---@param backdrops table[]
---@param surfaces frustum.surface[]
---@return frustum.pipelines.Frame
function Frame.new(slots, backdrops, surfaces)
  local self = { slots = slots, backdrops = backdrops, surfaces = surfaces, overhang = 0, counts = {} }
  self.pictures, self.recent, self.background = setmetatable({}, { __mode = "k" }), {}, F.vec4()
  self.views, self.pictures_made = { View.new(self, 0) }, 0
  return setmetatable(self, Frame)
end

return Frame
