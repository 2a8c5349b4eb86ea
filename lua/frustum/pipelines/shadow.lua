-- F.shadow: the depth of the scene as a distant light sees it. shadow_tiles.lua chooses what the map covers,
-- shadow_casters.lua what is drawn in it, and shadow_pages.lua takes what is too small. shadow_maps.lua draws it,
-- and frustum.shadowing reads it.
local F = require "frustum"
local Maps = require "frustum.pipelines.shadow_maps"
local Pages = require "frustum.pipelines.shadow_pages"
local casters = require "frustum.pipelines.shadow_casters"
local kinds = require "frustum.pipelines.kinds"
local lighting = require "frustum.lighting"
local options = require "frustum.options"
local shadowing = require "frustum.shadowing"
local tiles = require "frustum.pipelines.shadow_tiles"
local truncate = require("frustum.tables").truncate

local ORIGIN = F.vec3(0, 0, 0)
local DECLARED = shadowing.declare {}
local TILE_NAMES = { "shadow_tile1", "shadow_tile2", "shadow_tile3", "shadow_tile4" }
local UNIT_VIEW = { left = -1, right = 1, bottom = -1, top = 1, near = -1, far = 1 }
local UNIT_CAMERA, EVERYTHING = F.orthographic(UNIT_VIEW), { cull = false }

-- A tile's depths reach this many of its sides beyond its region, so its precision depends on nothing else.
local DEPTH_REACH = 64
local MAX_ASPECT = 8

---A filtered shadow map for a distant light.
---@class frustum.shadow
---@field uniforms table<string, any> For the lit pass: `light` and the map. Any that you add reach the casters too.
---@field shader frustum.shader `F.shaders.phong`, in shadow.
---@field target frustum.target The map. Read only.
---@field package like? frustum.target
---@field package size integer
---@field package softness integer
---@field package maps frustum.pipelines.Maps
---@field package texels number[]
---@field package pages? frustum.pipelines.Pages
local Shadow = { __name = "shadow" }
Shadow.__index = Shadow

local MATERIAL = {
  uniforms = options.table,
  fragment = options.of_type("function"),
  vertex = options.any,
  attributes = options.any,
}

---Like `F.shader`, but `fragment` gets a third argument: the share of the light that arrives, from 0 to 1.
---The uniforms of `F.shaders.phong` are declared already, and its lighting is the default `fragment`.
---@param given? { uniforms?: table<string, any>, attributes?: table, fragment?: function, vertex?: function }
---@return frustum.shader
function Shadow:material(given)
  given = options.check("material", given, MATERIAL)
  local fragment, taps = given.fragment or lighting.phong, self.softness
  return F.shader {
    uniforms = shadowing.declare(lighting.uniforms("phong", given.uniforms)),
    attributes = given.attributes,
    vertex = given.vertex,
    fragment = function(v, u)
      return fragment(v, u, shadowing.visibility(v, u, taps))
    end,
  }
end

-- What one call works with. Nothing here outlasts it.
local turn, scaling, whole, covered = F.mat4(), F.mat4(), F.box(), F.box()
local low, high, size_of_box = F.vec3(), F.vec3(), F.vec3()
local regions = { F.box(), F.box(), F.box(), F.box() }
local view, viewport, culled, cascading = {}, {}, {}, {}
local draws, is_opaque = {}, {}

-- A tile is drawn in two slabs: its own depths, and all that is nearer to the light, flattened to depth 0.
local own, nearer = Maps.new_slab(), Maps.new_slab()
local slabs = { own, nearer }
nearer.clip_planes = { F.plane(0, 0, 1, 0) }

---Fills `draws` and `is_opaque` with the casters of a scene that a camera keeps, or else with all of them.
---@param source any a scene, or draws
---@param camera? frustum.projection
local function list_draws(source, camera)
  local count = 0
  local lists = kinds.scene.accepts(source)
    and source:cull(camera or UNIT_CAMERA, not camera and EVERYTHING or nil, culled)
  for i = 1, lists and #lists or 1 do
    local list = lists and lists[i] or F.check_draws(source, culled)
    for k = 1, #list do
      local caster, opaque = casters.of(list[k])
      local parts = caster and caster.instances and not camera and casters.scatter(caster)
      for part = 1, parts and #parts or caster and 1 or 0 do
        count = count + 1
        draws[count], is_opaque[count] = parts and parts[part] or caster, opaque
      end
    end
  end
  truncate(draws, count)
  truncate(culled, 0)
end

---@param slab frustum.pipelines.Slab
---@param scene? frustum.scene nil if `draws` holds them all already
---@param tile integer
---@param homes? integer[] the last tile for each of `draws`
local function fill_slab(slab, scene, tile, homes)
  if scene then
    list_draws(scene, slab.camera)
  end
  for i = 1, #draws do
    -- A finer tile or a page has all of this draw's shadow, and a coarse copy would spill out around it.
    if not homes or homes[i] >= tile then
      slab:add(draws[i], is_opaque[i])
    end
  end
end

---Moves the draws that their tiles would blur away to the second map, if they are much sharper there.
---@param self frustum.shadow
---@param homes integer[]
---@param side integer of a tile
---@return boolean has_pages
local function draw_pages(self, homes, side)
  local texel, lost, boxes = 0, nil, nil
  for _ = 1, 2 do -- first to learn how sharp pages can be, then with the draws that gain by that
    lost, boxes = tiles.lost_draws(draws, regions, side, 2 * texel)
    if not lost[1] then
      return false
    end
    self.pages = self.pages or Pages.new(Maps.new(self.size, self.like))
    texel = self.pages:lay_out(lost, boxes, self.softness + 1)
    if texel == math.huge then
      return false
    end
  end
  for _, i in ipairs(lost) do
    homes[i] = 0
  end
  self.pages:note_others(is_opaque, homes, boxes)
  self.pages:render(draws, is_opaque, turn, self.uniforms)
  return true
end

---Fills `regions`, from the finest.
---@return integer count
---@return integer[]? homes
local function choose_regions(self, source, given)
  local is_scene, count, homes = kinds.scene.accepts(source), 1, nil
  local is_bounded = (is_scene and source.bounds or F.bounds)(source, low, high)
    and low:distance(high) < math.huge
  whole:set(is_bounded and low or ORIGIN, is_bounded and high or ORIGIN)
  cascading.casters = covered:set(whole:bounds(low, high))
  whole:transform(turn, whole)
  if given.camera then
    -- Mirrors show what lies outside the view, so they keep a tile for everything.
    local keeps_last = given.bounds ~= nil or is_scene and source.surfaces[1] ~= nil
    cascading.camera, cascading.light = given.camera, self.uniforms.light
    cascading.count = shadowing.MAX_TILES - (keeps_last and 1 or 0)
    cascading.size = math.max(math.floor(self.size / 2) - 2 * (self.softness + 1), 16)
    local last = given.bounds and F.box(given.bounds, regions[4]):transform(turn, regions[4]) or whole
    count = tiles.around_view(cascading, turn, last, regions)
    if keeps_last and regions[count] ~= last then
      count = count + 1
      regions[count]:set(last:bounds(low, high))
    end
  elseif given.bounds then
    F.box(given.bounds, regions[1]):transform(turn, regions[1])
  else
    list_draws(source)
    count, homes = tiles.around_draws(draws, turn, whole, regions)
  end
  return count, homes
end

---Sets `view` to a region with room for the filter around it, and the uniforms that find a point in it.
---@return number near
---@return number far
local function frame_region(self, tile, region, side, is_open)
  local x, y, z = region:center(low):unpack()
  local width, height, depth = region:size(size_of_box):unpack()
  local longest = math.max(width, height)
  if longest <= 1e-9 * (math.abs(x) + math.abs(y)) then -- nothing, or a point
    longest = 1 + 1e-9 * (math.abs(x) + math.abs(y))
  end
  local room = side / math.max(side - 2 * (self.softness + 1), side / 2)
  width, height = math.max(width, longest / MAX_ASPECT) * room, math.max(height, longest / MAX_ASPECT) * room
  view.left, view.right, view.bottom, view.top = x - width / 2, x + width / 2, y - height / 2, y + height / 2
  local near = -z - depth / 2 - DEPTH_REACH * longest
  local far = -z + depth / 2 + (is_open and DEPTH_REACH or 1) * longest

  local matrix, share = self.uniforms[TILE_NAMES[tile]], side / self.size
  F.scaling(high:set(share / width, -share / height, 1 / (near - far)), scaling)
  scaling:mul(F.translation(low:set(-x, -y, (near + far) / 2), matrix), matrix):mul(turn, matrix)
  self.texels[tile] = longest * room / side
  return near, far
end

---@param self frustum.shadow
---@param source frustum.scene|table
---@param given frustum.shadow_pass
---@return boolean? has_pages
local function draw_tiles(self, source, given)
  local uniforms = self.uniforms
  F.look_at(ORIGIN, ORIGIN:sub(uniforms.light, low), nil, turn)
  local count, homes = choose_regions(self, source, given)
  local side = count == 1 and self.size or math.floor(self.size / 2)
  local has_pages = homes and draw_pages(self, homes, side)
  local x, y, z = low:set(uniforms.light):normalize(low):unpack()
  local is_limited = (given.camera or given.bounds) ~= nil
  local scene = is_limited and kinds.scene.accepts(source) and source or nil
  if is_limited and not scene then -- only a scene culls, so one list serves every slab
    list_draws(source, UNIT_CAMERA)
  end
  local top = select(6, whole:unpack())
  self.maps:begin(uniforms)
  for tile = 1, count do
    viewport[1], viewport[2] = (tile - 1) % 2 * side, math.floor((tile - 1) / 2) * side
    viewport[3], viewport[4] = side, side
    local near, far = frame_region(self, tile, regions[tile], side, not is_limited)
    own:clear()
    nearer:clear()
    own:aim(view, turn, near, far)
    fill_slab(own, scene, tile, homes)
    if top > -near then
      local start = -top - (far - near)
      nearer:aim(view, turn, start, near)
      fill_slab(nearer, scene, tile, homes)
      nearer:aim(view, turn, start, near + (near - start) * 1e7)
      nearer.clip_planes[1]:set(x, y, z, near)
    end
    self.maps:draw(viewport, slabs)
  end
  local inner_side = math.max(side - (self.softness + 1), side * 3 / 4)
  uniforms.shadow_light:set(x, y, z, self.softness)
  uniforms.shadow_layout:set(count, side / self.size, inner_side / self.size, 1 / self.size)
  uniforms.shadow_texels:set(self.texels)
  return has_pages
end

---@param uniforms table<string, any>
local function drop_maps(uniforms)
  for name, default in pairs(DECLARED) do
    if default == "texture?" then
      uniforms[name] = nil
    end
  end
end

---@class frustum.shadow_pass
---@field camera? frustum.projection The view to shade: shadows are then sharpest near its eye, in a world of any size.
---@field bounds? frustum.box_like What to shade; outside it is lit.

local RENDER = { bounds = kinds.bounds, camera = kinds.camera }

---Renders the map from a scene or from draws. By default it covers all that they can shade.
---@param source frustum.scene|table
---@param given? frustum.shadow_pass
function Shadow:render(source, given)
  options.check_value("render", "casters", source, options.table)
  options.check_value("render", "light", self.uniforms.light, options.direction)
  given = options.check("render", given, RENDER)
  -- No shader may sample a map while it is drawn. After an error, there are no shadows.
  local uniforms = self.uniforms
  drop_maps(uniforms)
  uniforms.shadow_layout:set(0, 1, 0, 0)
  if options.forward("render", draw_tiles, self, source, given) then
    self.pages.maps:hand_over(uniforms, shadowing.PAGES)
    uniforms.shadow_directory = self.pages.numbers
  end
  self.maps:hand_over(uniforms, shadowing.TILES)
  own:clear()
  nearer:clear()
  truncate(draws, 0)
end

---@class frustum.shadow_options
---@field light frustum.vec3_like The direction to the light. Change it later as `uniforms.light`.
---@field size? integer The side of the map in texels: 2048 by default.
---@field softness? integer The width of a shadow's edge in texels, up to 6: 3 by default.
---@field target? frustum.target The map is a target of this one's kind, such as a GPU's.

local OPTIONS = {
  light = options.required(options.direction),
  size = options.integer(16, 16384),
  softness = options.integer(1, 6),
  target = kinds.target,
}

local phong = {} -- by softness

---Makes a shadow map for a distant light.
---@param given frustum.shadow_options
---@return frustum.shadow
return function(given)
  given = options.check("shadow", given, OPTIONS)
  local self = { size = given.size or 2048, softness = given.softness or 3, like = given.target }
  setmetatable(self, Shadow).maps = Maps.new(self.size, self.like)
  self.target, self.texels = self.maps.target, { 0, 0, 0, 0 }
  self.uniforms = shadowing.declare { light = F.vec3():set(given.light) }
  drop_maps(self.uniforms)
  self.maps:hand_over(self.uniforms, shadowing.TILES)
  phong[self.softness] = phong[self.softness] or self:material()
  self.shader = phong[self.softness]
  return self
end
