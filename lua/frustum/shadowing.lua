-- How a shader reads the map of an `F.shadow`. The map holds up to four tiles, finest first, and a point is looked
-- up in the first that holds it. Small things that no tile would show are in the pages of a second map.
local F = require "frustum"
local sl = require "frustum.shader.library"

local shadowing = { MAX_TILES = 4, GRID = 512 }

---The uniforms for the maps of the tiles.
shadowing.TILES = {
  depth = "shadow_map", -- of the opaque casters
  alpha = "shadow_alpha", -- of the translucent casters before those
  first_alpha = "shadow_first_alpha", -- of the first of them
  first_depth = "shadow_first_depth",
  last_depth = "shadow_last_depth", -- one minus that of the last
}

---The same for the pages.
---@type table<string, string>
shadowing.PAGES = {}
for key in pairs(shadowing.TILES) do
  shadowing.PAGES[key] = "shadow_page_" .. key
end
shadowing.PAGES.end_depth = "shadow_page_end_depth" -- of the opaque casters, with those that stayed in the tiles

local DEPTH_BIAS = 1e-6 -- for rounding; the offset along the normal does the rest
local OUTSIDE = F.vec3(0, 0, -1) -- no stored depth is nearer than this

---Adds the uniforms that `visibility` reads, which a pass gets from `shadow.uniforms`. All are optional.
---@param uniforms table<string, any>
---@return table<string, any> uniforms
function shadowing.declare(uniforms)
  for key, name in pairs(shadowing.PAGES) do
    uniforms[name], uniforms[shadowing.TILES[key] or name] = "texture?", "texture?"
  end
  uniforms.shadow_light = F.vec4(0, 1, 0, 1) -- the unit direction to the light, and the softness
  uniforms.shadow_layout = F.vec4(0, 1, 0, 0) -- tiles, then in uv: a tile's side, the part that holds points, a texel
  uniforms.shadow_texels = F.vec4() -- the size of each tile's texel in the world
  for tile = 1, shadowing.MAX_TILES do
    uniforms["shadow_tile" .. tile] = F.mat4() -- to uv and depth, with the tile's center at 0
  end
  uniforms.shadow_directory = "texture?" -- the number of each cell's page, or 0
  uniforms.shadow_grid = F.mat4() -- to cells and depth
  uniforms.shadow_page_layout = F.vec4(1, 1, 1, 0) -- columns, a page's texels, those in its cell, a texel's size
  return uniforms
end

---A step off a fragment's surface, in texels, that keeps a slope from shading itself.
local function step_off(v, u)
  local normal = sl.normalize(v.normal) * v.normal_sign
  local slant = sl.length(sl.cross(normal, u.shadow_light.xyz))
  return normal * ((u.shadow_light.w + 1) * 0.75 * (slant + 0.1))
end

---The uv and depth of a fragment as a vec3, after that step and after the opposite one.
local function find_tile(v, u, step)
  local count, side, inner_side = u.shadow_layout:unpack()
  local texels = { u.shadow_texels:unpack() }
  local place, beneath = OUTSIDE, OUTSIDE ---@type any, any
  for tile = shadowing.MAX_TILES, 1, -1 do
    local matrix = u["shadow_tile" .. tile]
    local offset = matrix:transform_direction(step) * texels[tile]
    local point = (matrix * sl.vec4(v.position, 1)).xyz + offset
    local is_inside = sl.both(
      sl.le(sl.max(sl.abs(point.x), sl.abs(point.y)), inner_side / 2),
      sl.either(sl.le(sl.abs(point.z), 0.5), sl.eq(count, tile)) -- the last tile takes any depth
    )
    local center = sl.vec3(F.vec2((tile - 1) % 2 + 0.5, math.floor((tile - 1) / 2) + 0.5) * side, 0.5)
    place = sl.select(sl.ge(count, tile), sl.select(is_inside, point + center, place), OUTSIDE)
    beneath =
      sl.select(sl.ge(count, tile), sl.select(is_inside, point + center - 2 * offset, beneath), OUTSIDE)
  end
  return place, beneath
end

---The same in the second map.
local function find_page(v, u, step)
  local columns, side, inner_side, texel = u.shadow_page_layout:unpack()
  local offset = u.shadow_grid:transform_direction(step) * texel
  local point = (u.shadow_grid * sl.vec4(v.position, 1)).xyz + offset
  local cell = sl.floor(point.xy)
  local page = sl.sample_lod(u.shadow_directory, (cell + 0.5) / shadowing.GRID, 0).r
  local row = sl.floor((page - 0.5) / columns)
  local middle = sl.vec2(page - 0.5 - row * columns, row + 0.5) * side
  local uv = (middle + (point.xy - cell - 0.5) * inner_side) * u.shadow_layout.w
  local place = sl.vec3(uv, sl.select(sl.gt(page, 0), point.z, OUTSIDE.z))
  return place, place - 2 * sl.vec3(offset.xy * (inner_side * u.shadow_layout.w), offset.z)
end

---The mean of `sample` over the filter's taps around `uv`.
local function filtered(u, taps, uv, sample)
  local spacing = (u.shadow_light.w - 1) * u.shadow_layout.w / math.max(taps - 1, 1)
  local sum, middle = 0, (taps + 1) / 2 ---@type any, number
  for row = 1, taps do
    for column = 1, taps do
      sum = sum + sample(uv + F.vec2(column - middle, row - middle) * spacing)
    end
  end
  return sum / taps ^ 2
end

-- The alpha of all the translucent casters would count a receiver that is one of them, and those behind it. So
-- it holds only past the last of them, or on an opaque caster. Elsewhere the first one's does.
local function alpha_before(u, names, taps, uv, depth, beneath)
  local function is_behind_first(tap)
    return 1 - sl.sample_compare(u[names.first_depth], tap, depth)
  end
  local is_behind = filtered(u, taps, uv, is_behind_first)
  local of_all = filtered(u, taps, uv, function(tap)
    return sl.sample_lod(u[names.alpha], tap, 0).a
  end)
  local of_first = filtered(u, taps, uv, function(tap)
    return sl.sample_lod(u[names.first_alpha], tap, 0).a * is_behind_first(tap)
  end)
  local is_past_all = sl.max(
    sl.sample_compare(u[names.last_depth], uv, 1 - depth),
    1 - sl.sample_compare(u[names.end_depth or names.depth], beneath.xy, beneath.z + DEPTH_BIAS)
  )
  local alpha = sl.mix(sl.select(sl.lt(is_past_all, 1), of_first, 0), sl.min(of_all, is_behind), is_past_all)
  return sl.select(sl.gt(is_behind, 0), alpha, 0)
end

---The share of the light that passes one set of maps. Each `select` skips lookups that could change nothing.
local function share_past(u, names, taps, place, beneath)
  local uv, depth = place.xy, sl.min(place.z, 1) - DEPTH_BIAS
  local alpha = sl.select(sl.is_given(u[names.alpha]), alpha_before(u, names, taps, uv, depth, beneath), 0)
  local share = filtered(u, taps, uv, function(tap)
    return sl.sample_compare(u[names.depth], tap, depth)
  end)
  share = sl.select(sl.gt(place.z, OUTSIDE.z), share * (1 - alpha), 1)
  return sl.select(sl.is_given(u[names.depth]), share, 1)
end

---The share of the light that reaches a fragment, from 0 to 1. Without a map it is 1, and costs nothing.
---@param v frustum.fragment_inputs
---@param u table<string, frustum.symbol>
---@param taps? integer along a side of the filter: 3 by default
---@return frustum.symbol
function shadowing.visibility(v, u, taps)
  taps = taps or 3
  local step = step_off(v, u)
  local share = share_past(u, shadowing.TILES, taps, find_tile(v, u, step))
    * share_past(u, shadowing.PAGES, taps, find_page(v, u, step))
  return sl.select(sl.gt(u.shadow_layout.x, 0), share, 1)
end

return shadowing
