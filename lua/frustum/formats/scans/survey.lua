-- Finds what a scan shows, from a few thousand voxels: whether it holds labels, and which values are background.
-- The background is what lies on the faces of the box.
local survey = {}

local PROBES, FACE_PROBES = 3000, 1200
local MOST_PROBES = 200000 -- for a subject that is hard to find
local ENOUGH_HITS, FEWEST_HITS = 300, 20

local BRIGHT_SHARE = 0.995 -- of the subject lies below what is taken as its top
local NOISE_WIDTHS = 7 -- median deviations that noise stays within, which are 4.7 standard ones
local MASKED_NOISE_WIDTHS = 5.5 -- 3.7 standard deviations, a usual threshold for a statistic
local RINGING_REACH = 3 -- voxels

local LOWEST_AIR, HIGHEST_AIR = -1100, -900 -- in Hounsfield units

---@param value number
---@return boolean
local function is_air(value)
  return value > LOWEST_AIR and value < HIGHEST_AIR
end

---In a CT, whatever lies below air is padding, however many values it has and wherever it is.
---@param value number
---@return boolean
local function is_from_air_up(value)
  return value > LOWEST_AIR
end

---@param sorted number[]
---@param share number
---@return number
local function quantile(sorted, share)
  return sorted[math.floor(share * (#sorted - 1) + 1.5)]
end

---@param values number[]
---@param keeps fun(value: number): any
---@return number[]
local function those(values, keeps)
  local kept = {}
  for _, value in ipairs(values) do
    kept[#kept + 1] = keeps(value) and value or nil
  end
  return kept
end

---@param sorted number[]
---@return number
local function median_deviation(sorted)
  local middle, deviations = quantile(sorted, 0.5), {}
  for i, value in ipairs(sorted) do
    deviations[i] = math.abs(value - middle)
  end
  table.sort(deviations)
  return quantile(deviations, 0.5)
end

---Otsu's method: the split that leaves the least variance within its two classes.
---@param sorted number[]
---@param top number Higher values count as this.
---@return number? threshold, number explained the share of the variance that lies between the classes
local function split(sorted, top)
  local count, sum, squares, least = #sorted, 0, 0, sorted[1]
  for _, value in ipairs(sorted) do
    value = math.min(value, top) - least
    sum, squares = sum + value, squares + value * value
  end
  local best, threshold, below = 0, nil, 0
  for i = 1, count - 1 do
    below = below + math.min(sorted[i], top) - least
    if sorted[i] < math.min(sorted[i + 1], top) then
      local low, high = below / i, (sum - below) / (count - i)
      local between = i * (count - i) / count * (high - low) ^ 2
      if between > best then
        best, threshold = between, least + (low + high) / 2
      end
    end
  end
  return threshold, threshold and best / (squares - sum * sum / count) or 0
end

---Voxels of a volume, at places that are spread evenly and line up with no grid.
---@class frustum.formats.Probes
---@field volume frustum.volume
---@field size integer[]
---@field most integer
---@field inside number[] Sorted, and without stray voxels.
---@field faces number[] Sorted.
---@field noise number The median deviation of the faces, once they hold only data.
---@field masked_noise? number See `find_masked_noise`.
local Probes = {}
Probes.__index = Probes

---@param i integer
---@return integer x, integer y, integer z
function Probes:place(i)
  local size, floor = self.size, math.floor
  return floor(i * 0.8191725134 % 1 * size[1]),
    floor(i * 0.6710436067 % 1 * size[2]),
    floor(i * 0.5497004779 % 1 * size[3])
end

---@param place integer
---@param size integer
---@return integer
local function beside(place, size)
  return place + 1 < size and place + 1 or math.max(place - 1, 0)
end

---@param axis integer
---@param x integer
---@param y integer
---@param z integer
---@return number
function Probes:neighbor(axis, x, y, z)
  local size = self.size[axis]
  return self.volume:get(
    axis == 1 and beside(x, size) or x,
    axis == 2 and beside(y, size) or y,
    axis == 3 and beside(z, size) or z
  )
end

---The median of a voxel and two neighbors, which a stray one does not move.
---@param i integer
---@return number
function Probes:steady_value(i)
  local x, y, z = self:place(i)
  local a, b, c =
    self.volume:get(x, y, z), self:neighbor(i % 3 + 1, x, y, z), self:neighbor((i + 1) % 3 + 1, x, y, z)
  return math.max(math.min(a, b), math.min(math.max(a, b), c))
end

---The numbers of the first few hundred places whose value is outside a range.
---@param low number
---@param high number
---@return integer[]
function Probes:outside(low, high)
  local hits, volume = {}, self.volume
  local least, most = volume:range()
  for i = 1, (least < low or most > high) and self.most or 0 do
    local value = volume:get(self:place(i))
    hits[#hits + 1] = (value < low or value > high) and i or nil
    if #hits == ENOUGH_HITS then
      break
    end
  end
  return hits
end

---Forgets the values that are no data.
---@param is_data fun(value: number): boolean
function Probes:keep(is_data)
  local faces = those(self.faces, is_data)
  self.inside = those(self.inside, is_data)
  self.faces = #faces > 0 and faces or { quantile(self.inside, 0.1) }
end

---The value of most of the box's corners, if any.
---@return number?
function Probes:corner_value()
  local last, counts = { self.size[1] - 1, self.size[2] - 1, self.size[3] - 1 }, {}
  for i = 0, 7 do
    local value =
      self.volume:get(i % 2 * last[1], math.floor(i / 2) % 2 * last[2], math.floor(i / 4) * last[3])
    counts[value] = (counts[value] or 0) + 1
    if counts[value] == 4 then
      return value
    end
  end
end

---Whether most of the negative values lie away from positive ones, unlike the ringing of a resampled scan.
---@param floor number What lies nearer to 0 is neither.
---@return boolean
function Probes:has_negative_region(floor)
  local hits, near = self:outside(-floor, math.huge), 0
  for _, i in ipairs(hits) do
    local is_near = false
    for axis = 1, 3 do
      local at = { self:place(i) }
      for place = math.max(at[axis] - RINGING_REACH, 0), math.min(at[axis] + RINGING_REACH, self.size[axis] - 1) do
        at[axis] = place
        is_near = is_near or self.volume:get(at[1], at[2], at[3]) > floor
      end
    end
    near = near + (is_near and 1 or 0)
  end
  return 2 * near < #hits
end

---@param volume frustum.volume
---@return frustum.formats.Probes
local function probe(volume)
  local size, axes = { volume:size() }, {}
  local most = math.min(MOST_PROBES, 4 * size[1] * size[2] * size[3])
  local probes = setmetatable({ volume = volume, size = size, most = most, inside = {}, faces = {} }, Probes)
  for i = 1, math.min(PROBES, most) do
    probes.inside[i] = probes:steady_value(i)
  end
  for axis = 1, 3 do -- a thin slab is all face, so only its rim counts
    axes[#axes + 1] = 8 * size[axis] > math.max(size[1], size[2], size[3]) and axis or nil
  end
  for i = 1, math.min(FACE_PROBES, most) do
    local at, axis = { probes:place(i) }, axes[math.floor(i / 2) % #axes + 1]
    at[axis] = i % 2 * (size[axis] - 1)
    probes.faces[i] = volume:get(at[1], at[2], at[3])
  end
  table.sort(probes.inside)
  table.sort(probes.faces)
  return probes
end

---How far a label may lie from its whole number. nibabel scales floats to fill the integer type that it saves.
---@param volume frustum.volume
---@return number
function survey.label_error(volume)
  local slope, intercept = volume:scale()
  local step = math.abs(slope) + 1e-6 * math.abs(intercept)
  return step < 0.1 and step or 0
end

---The label that stands for nothing. Some tools write -1 or 255 for that, and count the others from 0.
---@param probes frustum.formats.Probes
---@return number
local function find_unlabeled(probes)
  local low, high = probes.volume:range()
  local level = quantile(probes.faces, 0.1)
  return (level == -1 and level == low or level == 255 and level == high) and level or 0
end

---Labels are whole numbers from 0 up, and each fills solid regions. In a scan, few neighbors are equal, or else
---they change by one level at a time, down to the background.
---@param probes frustum.formats.Probes
---@param unlabeled number
---@return boolean
local function holds_labels(probes, unlabeled)
  local background = unlabeled == 0 and quantile(probes.faces, 0.1) or unlabeled
  local tolerance = survey.label_error(probes.volume)
  local function is_whole(value)
    return math.abs(value - math.floor(value + 0.5)) <= tolerance
  end
  if math.abs(background - unlabeled) > tolerance then
    return false
  end
  local seen, solid, changes, small_changes = {}, {}, { inner = 0, outer = 0 }, { inner = 0, outer = 0 }
  for _, i in ipairs(probes:outside(background, background)) do
    local x, y, z = probes:place(i)
    local value = probes.volume:get(x, y, z)
    if not is_whole(value) or value < 0 then
      return false
    end
    for axis = 1, 3 do
      local other = probes:neighbor(axis, x, y, z)
      if probes.size[axis] > 1 then
        seen[value], solid[value] = (seen[value] or 0) + 1, (solid[value] or 0) + (other == value and 1 or 0)
        if other ~= value then
          local border = other == background and "outer" or "inner"
          changes[border] = changes[border] + 1
          small_changes[border] = small_changes[border] + (math.abs(other - value) < 1.5 and 1 or 0)
        end
      end
    end
  end
  local labels, solid_labels = 0, 0
  for value, count in pairs(seen) do
    labels, solid_labels = labels + 1, solid_labels + (2 * solid[value] >= count and 1 or 0)
  end
  local is_smooth = labels > 8
    and small_changes.inner > 0.8 * changes.inner
    and 2 * small_changes.outer >= changes.outer
  return labels > 0 and solid_labels > 0.6 * labels and not is_smooth
end

---@param probes frustum.formats.Probes
---@return boolean
local function is_ct(probes)
  return #those(probes.inside, is_air) > 0.1 * #those(probes.inside, is_from_air_up)
end

---The one value that a scanner wrote outside its field of view. It fills the box's corners, and between it and
---the subject lies the real background.
---@param probes frustum.formats.Probes
---@return number?
local function find_padding(probes)
  local corner = probes:corner_value()
  if not corner then
    return nil
  end
  local function is_data(value)
    return value ~= corner
  end
  local rest, faces = those(probes.inside, is_data), those(probes.faces, is_data)
  if #rest == 0 or #faces > 0.9 * #probes.faces then
    return nil
  end
  local threshold, explained = split(rest, quantile(rest, BRIGHT_SHARE))
  if not threshold then
    return nil
  end
  local function is_dark(value)
    return value <= threshold
  end
  local dark, dark_faces = those(rest, is_dark), those(faces, is_dark)
  local level = quantile(dark, 0.5)
  local is_apart = math.abs(corner - level) > NOISE_WIDTHS * median_deviation(dark)
  -- Other than by air, a narrow field of view cannot be told from a rod on a plain background.
  local is_in_view = #faces > (is_air(level) and 0.02 or 0.18) * #probes.faces and #dark_faces > 0.4 * #faces
  if is_air(level) then
    return is_apart and (corner < level or is_in_view) and corner or nil
  end
  local is_beyond = corner < level or corner > rest[#rest]
  return is_apart and is_in_view and is_beyond and explained > 0.8 and not is_air(corner) and corner or nil
end

---Values count from the background outward, so those of a negative side are negated.
---@class frustum.formats.Levels
---@field background number The top of it, with its noise.
---@field foot number Where the subject starts to show.
---@field threshold number Where the subject is half solid.
---@field bright number Little of the subject is above it.
---@field is_certain boolean It stands out from the noise.

---@param values number[]
---@param sign 1|-1
---@param least number
---@return number[]
local function mirrored(values, sign, least)
  local result = {}
  for i = 1, #values do
    result[i] = math.max(sign * values[sign > 0 and i or #values + 1 - i], least)
  end
  return result
end

---The values of the places that lie above `floor` on one side.
---@param probes frustum.formats.Probes
---@param sign 1|-1
---@param floor number
---@param padding? number
---@return number[]
local function subject_above(probes, sign, floor, padding)
  local values = {}
  for _, i in ipairs(probes:outside(sign > 0 and -math.huge or -floor, sign > 0 and floor or math.huge)) do
    local value = probes:steady_value(i)
    values[#values + 1] = sign * value > floor and value ~= padding and sign * value or nil
  end
  table.sort(values)
  return values
end

---@param probes frustum.formats.Probes
---@param sign 1|-1
---@param least number
---@param top number
---@param padding? number
---@return frustum.formats.Levels
local function find_levels(probes, sign, least, top, padding)
  local inside, faces = mirrored(probes.inside, sign, least), mirrored(probes.faces, sign, least)
  local background = quantile(faces, 0.3) -- the subject may touch the faces too
  local noise_top = quantile(faces, 0.5) + NOISE_WIDTHS * probes.noise
  noise_top = math.max(noise_top, probes.masked_noise or noise_top)
  local subject = subject_above(probes, sign, noise_top, padding)
  local is_certain = #subject >= FEWEST_HITS
  local low, high = probes.volume:range()
  local bright = quantile(is_certain and subject or inside, BRIGHT_SHARE)
  if bright <= inside[1] then
    bright = sign > 0 and high or -low
  end
  bright = top > background and math.min(bright, top) or bright

  local threshold = split(inside, bright) or (inside[1] + bright) / 2
  -- A very bright part can draw the split above the rest of the subject.
  local darker, explained = split(
    those(inside, function(value)
      return value < threshold
    end),
    threshold
  )
  if darker and explained > 0.9 and darker > noise_top and darker > quantile(faces, 0.85) then
    threshold = darker
  end
  if is_certain and threshold < noise_top and noise_top < bright and quantile(faces, 0.9) < noise_top then
    threshold = noise_top
  end
  background = background < threshold and background or inside[1]
  return {
    background = is_certain and noise_top or background,
    foot = threshold - (threshold - background) / 4,
    threshold = threshold,
    bright = bright,
    is_certain = is_certain,
  }
end

---Whether it has values well below a background of about 0.
---@param probes frustum.formats.Probes
---@param is_statistic boolean
---@param padding? number
---@return boolean
local function is_signed(probes, is_statistic, padding)
  local low, high = probes.volume:range()
  if low >= 0 then
    return false
  end
  local level, noise = quantile(probes.faces, 0.5), probes.noise
  local reach = high > 0 and math.min(-low, high) or -low
  if is_statistic or math.abs(level) > math.max(noise, 0.02 * reach) then
    return is_statistic
  end
  local negative, positive =
    subject_above(probes, -1, NOISE_WIDTHS * noise, padding), subject_above(probes, 1, NOISE_WIDTHS * noise)
  if #negative == 0 or #positive == 0 then
    return #negative > 0
  end
  local ratio = quantile(negative, 0.95) / quantile(positive, 0.95)
  return ratio > 0.15 or ratio > 0.01 and probes:has_negative_region(NOISE_WIDTHS * noise)
end

---The top of the noise in a signed map that is 0 outside a mask, so that the faces show none. Noise is where
---neighbors often differ in sign.
---@param probes frustum.formats.Probes
---@return number?
local function find_masked_noise(probes)
  local sizes, sign_changes = {}, 0
  for k, i in ipairs(probes:outside(0, 0)) do
    local value = probes.volume:get(probes:place(i))
    sizes[k] = math.abs(value)
    sign_changes = sign_changes + (value * probes:neighbor(i % 3 + 1, probes:place(i)) < 0 and 1 or 0)
  end
  table.sort(sizes)
  local is_noise = sign_changes > 0.05 * #sizes and quantile(sizes, 0.1) < 0.4 * quantile(sizes, 0.5)
  return is_noise and MASKED_NOISE_WIDTHS * quantile(sizes, 0.5) or nil
end

---What a scan shows.
---@class frustum.formats.Findings
---@field unlabeled? number Only for a label map: the value of its background.
---@field positive? frustum.formats.Levels
---@field negative? frustum.formats.Levels For a signed map, or a subject that is darker than its background.
---@field padding? number
---@field is_signed? boolean

---The header's display range bounds the colors, and hides what is below it.
---@param levels frustum.formats.Levels
---@param from number
---@param to number
local function follow_display_range(levels, from, to)
  if from > levels.background and from < levels.bright then
    levels.foot, levels.threshold = from, from + (math.min(to, levels.bright) - from) / 8
  end
  if to > levels.threshold and to < 2 * levels.bright - levels.background then
    levels.bright = to
  end
end

---@param volume frustum.volume
---@param layout frustum.formats.VoxelLayout
---@return frustum.formats.Findings
function survey.examine(volume, layout)
  local probes = probe(volume)
  if layout.intent == "labels" then
    return { unlabeled = find_unlabeled(probes) }
  end
  if not layout.intent and is_ct(probes) then
    probes:keep(is_from_air_up)
  end
  local padding = not layout.intent and find_padding(probes) or nil
  local _, high = volume:range()
  local unlabeled = padding and 0 or find_unlabeled(probes)
  -- A CT that is stored from 0 up has air all around, and values a thousand above that.
  if not layout.intent and not (padding and high > 900) and holds_labels(probes, unlabeled) then
    return { unlabeled = unlabeled }
  end
  if padding then
    probes:keep(function(value)
      return value ~= padding
    end)
  end

  probes.noise = median_deviation(probes.faces)
  local range = layout.display_range or { -math.huge, math.huge }
  local has_signs = is_signed(probes, layout.intent == "statistic", padding)
  probes.masked_noise = has_signs and find_masked_noise(probes) or nil
  local function levels_of(sign, from, to)
    local levels = find_levels(probes, sign, has_signs and 0 or -math.huge, to, padding)
    follow_display_range(levels, from, to)
    return levels
  end
  local positive = levels_of(1, range[1], range[2])
  if not has_signs then
    local darker = not (positive.is_certain or padding) and levels_of(-1, -range[2], -range[1])
    return darker and darker.is_certain and { negative = darker }
      or { padding = padding, positive = positive }
  end
  -- A range that is all positive is meant for both signs.
  local negative = range[1] < 0 and levels_of(-1, -range[2], -range[1]) or levels_of(-1, range[1], range[2])
  local has_noise = probes.masked_noise or probes.noise > 0
  local function stands_out(side, other)
    return side.is_certain or not (has_noise and other.is_certain)
  end
  return {
    padding = padding,
    is_signed = true,
    positive = high > 0 and stands_out(positive, negative) and positive or nil,
    negative = stands_out(negative, positive) and negative or nil,
  }
end

---What NaN should become so that it lies with the background, given a volume in which it is the lowest value.
---@param volume frustum.volume
---@param layout frustum.formats.VoxelLayout
---@return number
function survey.value_for_nan(volume, layout)
  local low, high = volume:range()
  if low < 0 and high > 0 and not layout.intent then
    local probes = probe(volume)
    local data = those(probes.inside, function(value)
      return value > low
    end)
    -- A scan has its own background at its low end, as a CT has air. A signed map has none.
    local near_low = #those(data, function(value)
      return value < 0.75 * low
    end)
    if is_air(low) or is_ct(probes) or low < -900 and near_low > 0.25 * #data then
      return low
    end
  end
  return low == 0 and high == 0 and -1 or 0
end

return survey
