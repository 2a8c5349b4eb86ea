-- Where an environment's maps lie in its one texture. Each is equirectangular, with a texel on each pole and on
-- both sides of the seam, so that bilinear filtering never leaves it. Level k is blurred for a roughness of
-- k / LAST_LEVEL. The levels stand side by side, each half as wide as the last; the irradiance is below level 1.
local sl = require "frustum.shader.library"

local atlas = { LAST_LEVEL = 5 }

local SPAN = 512 -- texels from seam to seam in level 0

atlas.WIDTH, atlas.HEIGHT = 2 * SPAN, SPAN / 2 + 1

---@class frustum.pbr.region
---@field x any
---@field y any
---@field span any one less than its width, and twice one less than its height

---@type frustum.pbr.region
atlas.IRRADIANCE = { x = SPAN + 1, y = SPAN / 4 + 1, span = 64 }

---@param level any a whole number, plain or symbolic
---@return frustum.pbr.region
function atlas.level(level)
  local span = SPAN * 2 ^ -level
  return { x = 2 * (SPAN - span) + level, y = 0, span = span }
end

---A unit vector's place in an equirectangular picture: y is up, and the middle is towards +x.
---@param direction any
---@return any uv
function atlas.uv_of(direction)
  local u = sl.atan(direction.z, direction.x) / (2 * math.pi) + 0.5
  return sl.vec2(u, sl.atan(sl.length(direction.xz), direction.y) / math.pi)
end

---@param texture any
---@param region frustum.pbr.region
---@param uv any
---@return any rgb
function atlas.sample(texture, region, uv)
  local texel = sl.vec2(region.x, region.y) + uv * sl.vec2(region.span, region.span / 2) + 0.5
  return sl.sample_lod(texture, texel * sl.vec2(1 / atlas.WIDTH, 1 / atlas.HEIGHT), 0).rgb
end

return atlas
