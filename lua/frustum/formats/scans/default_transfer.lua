-- The transfer that a loaded scan starts with, which hides its background and shows its subject as a solid.
local F = require "frustum"
local survey = require "frustum.formats.scans.survey"

local MAX_POINTS, MAX_VALUE = 4096, 1e37
local GOLDEN_RATIO = (1 + math.sqrt(5)) / 2

-- The colors at the foot of the ramp, at the threshold and at the top.
local TISSUE = { { 0.35, 0.12, 0.07 }, { 0.7, 0.42, 0.3 }, { 1, 0.95, 0.85 } }
local WARM = { { 0.4, 0.01, 0 }, { 0.9, 0.08, 0.01 }, { 1, 0.85, 0.1 } }
local COOL = { { 0, 0.02, 0.4 }, { 0.02, 0.12, 0.9 }, { 0.2, 0.85, 1 } }

---Neighboring ranks get hues that are far apart, and three shades in turn.
---@param rank integer
---@return number r, number g, number b
local function label_color(rank)
  local hue, shade = (rank - 1) * GOLDEN_RATIO % 1, (rank - 1) % 3
  local low, high = shade == 1 and 0.2 or 0.03, shade == 2 and 0.55 or 0.95
  local function channel(turn)
    local level = F.clamp(math.abs((hue + turn) % 1 * 6 - 3) - 1, 0, 1)
    return low + (high - low) * level ^ 2
  end
  return channel(0), channel(2 / 3), channel(1 / 3)
end

---@param volume frustum.volume
---@param unlabeled number
---@return number[][]
local function label_points(volume, unlabeled)
  local labels = volume:labels()
  if not labels then -- too many for a point each, so some get the colors between two points
    local low, high = volume:range()
    labels = { math.min(low, 0), 0, 1 }
    for i = 1, MAX_POINTS - 3 do
      labels[i + 3] = 1 + math.max(high - 1, 0) * i / (MAX_POINTS - 3)
    end
  end
  local points, rank, opaque = {}, 0, 6 / math.min(volume:spacing():unpack())
  -- A scaled 0 is only near 0, and the marcher rounds it again, so it gets a clear range.
  local tolerance, has_background = #labels < MAX_POINTS and survey.label_error(volume) or 0, false
  for _, label in ipairs(labels) do
    if math.abs(label - unlabeled) > tolerance then
      rank = rank + 1
      local r, g, b = label_color(rank)
      points[#points + 1] = { label, r, g, b, opaque }
    elseif not has_background then
      has_background = true
      points[#points + 1] = { unlabeled - tolerance, 0, 0, 0, 0 }
      points[#points + 1] = tolerance > 0 and { unlabeled + tolerance, 0, 0, 0, 0 } or nil
    end
  end
  return points
end

---The points of one side, from the background outward.
---@param levels? frustum.formats.Levels
---@param sign 1|-1
---@param colors number[][]
---@param solid number
---@return number[][]
local function ramp(levels, sign, colors, solid)
  if not levels then
    return {}
  end
  local foot = math.min(levels.foot, levels.threshold)
  local points = { { sign * foot, 0, 0, 0, 0 } } -- a maximum projection leaves this out too
  for i, value in ipairs {
    foot,
    levels.threshold,
    math.min(math.max(levels.bright, levels.threshold), MAX_VALUE),
  } do
    points[i + 1] = { sign * value, colors[i][1], colors[i][2], colors[i][3], solid * (i - 1) / 2 }
  end
  return points
end

---Makes one value clear, wherever it lies.
---@param points number[][]
---@param value number
---@return number[][]
local function without_value(points, value)
  local transfer, result, gap = F.transfer(points), {}, 1e-6 * math.max(math.abs(value), 1)
  for _, point in ipairs(points) do
    result[#result + 1] = point[1] < value - gap and point or nil
  end
  local from, to = math.max(value - gap, -MAX_VALUE), math.min(value + gap, MAX_VALUE)
  for _, point in ipairs {
    { from, transfer:sample(from) },
    { from, 0, 0, 0, 0 },
    { to, 0, 0, 0, 0 },
    { to, transfer:sample(to) },
  } do
    result[#result + 1] = point
  end
  for _, point in ipairs(points) do
    result[#result + 1] = point[1] > to and point or nil
  end
  return result
end

---@param volume frustum.volume
---@param findings frustum.formats.Findings
---@return frustum.transfer, "nearest"? filter
return function(volume, findings)
  if findings.unlabeled then
    return F.transfer(label_points(volume, findings.unlabeled)), "nearest"
  end
  local low, high = volume:range()
  local solid = 200 / select(2, volume:bounds()):length()
  local points = ramp(findings.positive, 1, findings.is_signed and WARM or TISSUE, solid)
  for _, point in ipairs(ramp(findings.negative, -1, findings.is_signed and COOL or TISSUE, solid)) do
    table.insert(points, 1, point)
  end
  if low == high and low == 0 or #points == 0 then
    points = { { 0, 0, 0, 0, 0 } }
  end
  -- Between such padding and the background, a linear filter would pass through the subject's values.
  local padding = findings.padding
  if padding and select(4, F.transfer(points):sample(padding)) > 0 then
    return F.transfer(without_value(points, padding)), "nearest"
  end
  return F.transfer(points)
end
