-- F.scene: objects, backdrops and surfaces. slots.lua keeps the objects, cull.lua lists them, frame.lua draws them.
local F = require "frustum"
local Frame = require "frustum.pipelines.frame"
local Slots = require "frustum.pipelines.slots"
local cull = require "frustum.pipelines.cull"
local kinds = require "frustum.pipelines.kinds"
local object = require "frustum.pipelines.object"
local options = require "frustum.options"
local truncate = require("frustum.tables").truncate

---Objects with bounds, which are culled before each pass, and the mirrors, portals and water among them.
---@class frustum.scene
---@field surfaces frustum.surface[] Its mirrors, portals, water and surfaces of your own. Read only.
---@field package slots frustum.pipelines.Slots
---@field package backdrops table[] the draws of each
---@field package animated table<frustum.pipelines.Object, true>
---@field package frame frustum.pipelines.Frame
---@field package culled table[]
local Scene = { __name = "scene" }
Scene.__index = Scene

local checked, box = {}, F.box()

---@param list any[]
---@param item any
---@return integer?
local function position_in(list, item)
  for i, listed in ipairs(list) do
    if rawequal(listed, item) then
      return i
    end
  end
end

---@param self frustum.scene
---@param item frustum.pipelines.Object
local function measure(self, item)
  self.frame.overhang = math.max(self.frame.overhang, object.measure(item))
  if item.slot > 0 then
    self.slots:update(item)
  end
end

---@param self frustum.scene
local function follow_poses(self)
  for item in pairs(self.animated) do
    if object.count_poses(item) ~= item.pose_count then
      measure(self, item)
    end
  end
end

---@class frustum.object_options
---@field model? frustum.mat4 Where to put it, as `scene:move` would.
---@field bounds? frustum.box_like In its own space, to cull one whose shader moves vertices.
---@field occluder? boolean It hides others when a pass asks for occlusion culling.
---@field backdrop? boolean For a sky: it is never culled, casts no shadow, and does not count in the bounds.

local ADD =
  { model = kinds.affine, bounds = kinds.bounds, occluder = options.boolean, backdrop = options.boolean }
local ADD_SURFACE = { model = kinds.placement }

---Adds a copy of a draw or of a list of draws, as one object. Also takes a mirror, a portal, water or any surface.
---@param draws table
---@param given? frustum.object_options
---@return frustum.object
function Scene:add(draws, given)
  if kinds.surface.accepts(draws) then
    given = options.check("add", given, draws.move and ADD_SURFACE or {})
    if position_in(self.surfaces, draws) then
      options.fail("add", "draws", "surface that is not in this scene yet", draws)
    elseif given.model then
      draws:move(given.model)
    end
    self.surfaces[#self.surfaces + 1] = draws
    return draws
  end
  given = options.check("add", given, ADD)
  local item = object.new(draws, options.forward("add", F.check_draws, draws), given)
  measure(self, item)
  if given.backdrop then
    self.backdrops[#self.backdrops + 1] = item.draws
  else
    self.slots:add(item)
  end
  item.scene, self.animated[item] = self, item.models and true
  return item
end

local place, set_box = object.place, Slots.set_box

---Gives an object a new model matrix. That replaces a single draw's own, and is applied after those of a list.
---@param item frustum.object|frustum.surface
---@param model frustum.mat4
function Scene:move(item, model)
  ---@cast item any
  if type(item) == "table" and item.scene == self then
    if not kinds.affine.accepts(model) then
      options.fail("move", "model", kinds.affine.expected, model)
    elseif item.slot > 0 then
      set_box(self.slots, item, model)
    end
    place(item, model)
  elseif position_in(self.surfaces, item) and item.move then
    options.check_value("move", "model", model, kinds.placement)
    item:move(model)
  else
    options.fail("move", "object", "object in this scene", item)
  end
end

---Reads an object again, after its mesh or its draws have changed.
---@param item frustum.object
function Scene:refit(item)
  ---@cast item any
  if type(item) ~= "table" or item.scene ~= self then
    options.fail("refit", "object", "object in this scene", item)
  end
  options.forward("refit", F.check_draws, item.draws, checked)
  truncate(checked, 0)
  measure(self, item)
end

---Takes an object or a surface out of the scene.
---@param item frustum.object|frustum.surface
function Scene:remove(item)
  ---@cast item any
  if type(item) == "table" and item.scene == self then
    if item.slot > 0 then
      self.slots:remove(item)
    else
      table.remove(self.backdrops, position_in(self.backdrops, item.draws))
    end
    item.scene, self.animated[item] = false, nil
  elseif position_in(self.surfaces, item) then
    table.remove(self.surfaces, position_in(self.surfaces, item))
  else
    options.fail("remove", "object", "object in this scene", item)
  end
end

---The number of objects, not counting backdrops and surfaces.
---@return integer
function Scene:count()
  return self.slots.count
end

---The box around the objects that have bounds, or nil if there are none.
---@param out_min? frustum.vec3
---@param out_max? frustum.vec3
---@return frustum.vec3? min
---@return frustum.vec3? max
function Scene:bounds(out_min, out_max)
  follow_poses(self)
  if not self.slots:bounds(box):is_empty() then
    return box:bounds(out_min, out_max)
  end
end

---@class frustum.cull_options
---@field cull? boolean False keeps everything.
---@field occlusion? frustum.occlusion Also drops what the occluders hide, with this buffer.
---@field uniforms? table<string, any> As for `target:render`; the occluders' shaders may need them.
---@field clip_planes? frustum.plane_like[] As for `target:render`.

local CULL = kinds.with_pass_options({ "uniforms", "clip_planes" }, {
  cull = options.boolean,
  occlusion = kinds.occlusion,
})

---The objects that the camera may see, as lists of draws, with the blended ones last and back to front.
---Without `out` the list is the scene's own, and your next cull overwrites it.
---@param camera frustum.projection
---@param given? frustum.cull_options
---@param out? table
---@return table[][] draws
---@return integer objects
---@return integer triangles
function Scene:cull(camera, given, out)
  options.check_value("cull", "camera", camera, kinds.camera)
  given, out = options.check("cull", given, CULL), out or self.culled
  options.check_value("cull", "out", out, options.table)
  options.forward("cull", kinds.check_pass_options, given)
  follow_poses(self)
  local kept, triangles = options.forward("cull", cull.list, self.slots, camera, given, out, true)
  return out, kept, triangles
end

---The options of `scene:render`.
---@class frustum.scene_pass: frustum.cull_options
---@field camera frustum.projection
---@field clear? number[]|boolean As for `target:render`, and also the background behind mirrors and water.
---@field clear_depth? boolean
---@field viewport? integer[]
---@field scissor? integer[]
---@field recursion? integer How many mirrors, portals and water surfaces deep to look: 4 by default.

local RENDER = kinds.with_pass_options(
  { "clear", "clear_depth", "viewport", "scissor", "uniforms", "clip_planes" },
  {
    camera = options.required(kinds.camera),
    cull = options.boolean,
    occlusion = kinds.occlusion,
    recursion = options.integer(0, 32),
  }
)

---Culls and draws the scene, and what its surfaces show. A frame that is refused changes nothing.
---@param target frustum.target or anything with its methods
---@param pass frustum.scene_pass
---@return frustum.scene_counts counts The scene's own table, which the next call overwrites.
function Scene:render(target, pass)
  options.check_value("render", "target", target, kinds.target)
  options.forward("render", kinds.check_pass_options, options.check("render", pass, RENDER))
  follow_poses(self)
  options.forward("render", Frame.render, self.frame, target, pass)
  return self.frame.counts
end

---Makes an empty scene.
---@return frustum.scene
return function()
  local self = { slots = Slots.new(), backdrops = {}, animated = {}, surfaces = {}, culled = {} }
  self.frame = Frame.new(self.slots, self.backdrops, self.surfaces)
  return setmetatable(self, Scene)
end
