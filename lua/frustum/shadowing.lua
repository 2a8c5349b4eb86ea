-- How a shader reads the map of an `F.shadow`. The map holds up to four tiles, finest first, and a point is looked
-- up in the first that holds it. Small things that no tile would show are in the pages of a second map.
local F = require "frustum"
local sl = require "frustum.shader.library"

local shadowing = { MAX_TILES = 4, GRID = 512 }

local DEPTH_BIAS = 1e-6 -- for rounding; the offset along the normal does the rest
local OUTSIDE = F.vec3(0, 0, -1) -- no stored depth is nearer than this

---Adds the uniforms that `visibility` reads, which a pass gets from `shadow.uniforms`. All are optional.
---@param uniforms table<string, any>
---@return table<string, any> uniforms
function shadowing.declare(uniforms)
  uniforms.shadow_map = "texture?" -- the depth of the opaque casters
  uniforms.shadow_alpha = "texture?" -- the alpha of the translucent casters before those
  uniforms.shadow_first_alpha = "texture?" -- the alpha of the first of them
  uniforms.shadow_first_depth = "texture?" -- its depth
  uniforms.shadow_last_depth = "texture?" -- one minus the depth of the last
  uniforms.shadow_light = F.vec4(0, 1, 0, 1) -- the unit direction to the light, and the softness
  uniforms.shadow_layout = F.vec4(0, 1, 0, 0) -- tiles, then in uv: a tile's side, the part that holds points, a texel
  uniforms.shadow_texels = F.vec4() -- the size of each tile's texel in the world
  for tile = 1, shadowing.MAX_TILES do
    uniforms["shadow_tile" .. tile] = F.mat4() -- to uv and depth, with the tile's center at 0
  end
  uniforms.shadow_pages = "texture?" -- the depth of the casters in the second map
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

---The uv and depth of a fragment, after that step; and the same as a vec3, after the opposite step.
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
  return place.xy, sl.min(place.z, 1) - DEPTH_BIAS, beneath
end

---The same in the second map.
local function find_page(v, u, step)
  local columns, side, inner_side, texel = u.shadow_page_layout:unpack()
  local point = (u.shadow_grid * sl.vec4(v.position, 1)).xyz + u.shadow_grid:transform_direction(step) * texel
  local cell = sl.floor(point.xy)
  local page = sl.sample_lod(u.shadow_directory, (cell + 0.5) / shadowing.GRID, 0).r
  local row = sl.floor((page - 0.5) / columns)
  local middle = sl.vec2(page - 0.5 - row * columns, row + 0.5) * side
  local uv = (middle + (point.xy - cell - 0.5) * inner_side) * u.shadow_layout.w
  return uv, sl.select(sl.gt(page, 0), sl.min(point.z, 1) - DEPTH_BIAS, OUTSIDE.z)
end

local function alpha_at(map, uv)
  return sl.sample_lod(map, uv, 0).a
end

local function first_alpha_at(u, uv, depth)
  return alpha_at(u.shadow_first_alpha, uv) * (1 - sl.sample_compare(u.shadow_first_depth, uv, depth))
end

---The share of the light that reaches a fragment, from 0 to 1. Without a map it is 1, and costs nothing.
---@param v frustum.fragment_inputs
---@param u table<string, frustum.symbol>
---@param taps? integer along a side of the filter: 3 by default
---@return frustum.symbol
function shadowing.visibility(v, u, taps)
  taps = taps or 3
  local step = step_off(v, u)
  local spacing = (u.shadow_light.w - 1) * u.shadow_layout.w / math.max(taps - 1, 1)
  local function filtered(sample, map, uv, depth)
    local sum, middle = 0, (taps + 1) / 2 ---@type any, number
    for row = 1, taps do
      for column = 1, taps do
        sum = sum + sample(map, uv + F.vec2(column - middle, row - middle) * spacing, depth)
      end
    end
    return sum / taps ^ 2
  end
  local uv, depth, beneath = find_tile(v, u, step)

  -- The alpha of all the translucent casters would count a receiver that is one of them, and those behind it. So
  -- it holds only past the last of them, or on an opaque caster. Elsewhere the first one's does.
  local is_behind = 1 - filtered(sl.sample_compare, u.shadow_first_depth, uv, depth)
  local is_past_all = sl.max(
    sl.sample_compare(u.shadow_last_depth, uv, 1 - depth),
    1 - sl.sample_compare(u.shadow_map, beneath.xy, beneath.z + DEPTH_BIAS)
  )
  local of_all = sl.min(filtered(alpha_at, u.shadow_alpha, uv), is_behind)
  local alpha = sl.mix(filtered(first_alpha_at, u, uv, depth), of_all, is_past_all)
  alpha = sl.select(sl.is_given(u.shadow_alpha), alpha, 0)

  local past_pages = filtered(sl.sample_compare, u.shadow_pages, find_page(v, u, step))
  local share = filtered(sl.sample_compare, u.shadow_map, uv, depth) * (1 - alpha)
  return sl.select(
    sl.gt(u.shadow_layout.x, 0),
    sl.select(sl.is_given(u.shadow_pages), share * past_pages, share),
    1
  )
end

return shadowing
