-- A second shadow map, for small things that are scattered too widely for the tiles of the first. A grid lies
-- across the light, and only the cells that hold such a thing get a page of this map. A directory, with a texel
-- for each cell, gives its page's number.
local F = require "frustum"
local GRID = require("frustum.shadowing").GRID
local Maps = require "frustum.pipelines.shadow_maps"
local truncate = require("frustum.tables").truncate

local MARGIN = 1 / 8 -- of a cell: how far the filter may spread a shadow
local CELL_IN_DRAWS = 3 -- a cell's side. Smaller ones would waste more on borders, and larger ones on empty space

---@class frustum.pipelines.Pages
---@field directory frustum.image
---@field numbers frustum.texture of the directory
---@field maps frustum.pipelines.Maps
---@field cells integer[] by page, as y * GRID + x
---@field places integer[][] of the draws, by page
---@field others? frustum.boxes of the opaque draws that have no pages, by their places
---@field found? frustum.array room for a query of those
---@field side integer of a page, in texels
---@field columns integer
---@field border integer
---@field cell number its side in the world
---@field region frustum.box that the grid covers, in the light's space
local Pages = {}
Pages.__index = Pages

local low, high, scaling = F.vec3(), F.vec3(), F.mat4()
local view, viewport, slabs = {}, {}, { Maps.new_slab() }

---@param self frustum.pipelines.Pages
local function clear(self)
  for page, cell in ipairs(self.cells) do
    self.directory:set(cell % GRID, math.floor(cell / GRID), 0, 0, 0)
    truncate(self.places[page], 0)
  end
  truncate(self.cells, 0)
end

---@param self frustum.pipelines.Pages
---@param place integer
---@param box frustum.box
local function add(self, place, box)
  local left, _, _, _, top = self.region:unpack()
  local x0, y0, _, x1, y1 = box:unpack()
  for y = math.floor((top - y1) / self.cell - MARGIN), math.floor((top - y0) / self.cell + MARGIN) do
    for x = math.floor((x0 - left) / self.cell - MARGIN), math.floor((x1 - left) / self.cell + MARGIN) do
      local page = math.floor((self.directory:get(x, y)))
      if page == 0 then
        page = #self.cells + 1
        self.places[page] = self.places[page] or {}
        self.cells[page] = y * GRID + x
        self.directory:set(x, y, page, page, page)
      end
      table.insert(self.places[page], place)
    end
  end
end

---Gives pages to some draws.
---@param chosen integer[] their places among all the draws
---@param boxes frustum.box[] in the light's space
---@param border integer texels for the filter around each page
---@return number texel its size in the world; infinite if the map has too little room
function Pages:lay_out(chosen, boxes, border)
  clear(self)
  local region, area = self.region:set(), 0
  for _, i in ipairs(chosen) do
    local width, height = boxes[i]:size(low):unpack()
    region, area = region:merge(boxes[i], region), area + math.max(width, height) ^ 2
  end
  local width, height = region:size(low):unpack()
  self.cell = math.max(CELL_IN_DRAWS * math.sqrt(area / #chosen), math.max(width, height) / (GRID - 4))
  if self.cell <= 1e-9 * region:center(low):length() then -- a point
    return math.huge
  end
  region:expand(1.5 * self.cell, region) -- the outermost cells stay empty, and stand for all beyond them
  local least_side = math.ceil(border / (2 * MARGIN)) + 2 * border
  local most_pages = math.floor(self.maps.target:size() / least_side) ^ 2
  for _, i in ipairs(chosen) do
    add(self, i, boxes[i])
    if #self.cells > most_pages then
      return math.huge
    end
  end
  self.columns, self.border = math.ceil(math.sqrt(#self.cells)), border
  self.side = math.floor(self.maps.target:size() / self.columns)
  return self.cell / (self.side - 2 * border)
end

---Notes the opaque draws that stay in the tiles: a translucent caster behind one of them must not shade it.
---@param is_opaque boolean[]
---@param homes integer[] 0 for the draws that have pages
---@param boxes frustum.box[]
function Pages:note_others(is_opaque, homes, boxes)
  if not self.others or #self.others < #boxes then
    self.others, self.found = F.boxes(2 * #boxes), F.array("u32", 2 * #boxes)
  end
  self.others:clear()
  for i, box in ipairs(boxes) do
    if is_opaque[i] and homes[i] > 0 then
      self.others:set(i, box)
    end
  end
end

---Draws the pages, and sets the uniforms that find a point in them.
---@param draws table[]
---@param is_opaque boolean[]
---@param turn frustum.mat4 into the light's space
---@param uniforms table<string, any>
function Pages:render(draws, is_opaque, turn, uniforms)
  local cell, side, inner = self.cell, self.side, self.side - 2 * self.border
  local left, _, back, _, top, front = self.region:unpack()
  local rim, slab = self.border * cell / inner, slabs[1]
  self.maps:begin(uniforms)
  for page, number in ipairs(self.cells) do
    view.left, view.top = left + number % GRID * cell - rim, top - math.floor(number / GRID) * cell + rim
    view.right, view.bottom = view.left + cell + 2 * rim, view.top - cell - 2 * rim
    slab:aim(view, turn, -front, -back)
    slab:clear()
    for _, place in ipairs(self.places[page]) do
      slab:add(draws[place], is_opaque[place])
    end
    if slab.lists.translucent[1] then
      low:set(view.left, view.bottom, back)
      local found = self.others:overlapping_box(low, high:set(view.right, view.top, front), self.found)
      for i = 1, #found do
        slab.lists.others[i] = draws[found[i]]
      end
    end
    viewport[1], viewport[2] = (page - 1) % self.columns * side, math.floor((page - 1) / self.columns) * side
    viewport[3], viewport[4] = side, side
    self.maps:draw(viewport, slabs)
  end
  slab:clear()
  local matrix = uniforms.shadow_grid
  F.scaling(high:set(1 / cell, -1 / cell, 1 / (back - front)), scaling)
  scaling:mul(F.translation(low:set(-left, -top, -front), matrix), matrix):mul(turn, matrix)
  uniforms.shadow_page_layout:set(self.columns, side, inner, cell / inner)
end

---@param maps frustum.pipelines.Maps
---@return frustum.pipelines.Pages
function Pages.new(maps)
  local self = { maps = maps, cells = {}, places = {}, region = F.box() }
  self.directory = F.image { width = GRID, height = GRID, format = "r32f" }
  self.numbers = F.texture(self.directory, { filter = "nearest", wrap = "clamp" })
  return setmetatable(self, Pages)
end

return Pages
