-- Compares an image with a golden file, as both look when saved.
local F = require "frustum"
local options = require "frustum.options"

local DEFAULT_TOLERANCE = 2
local KINDS = { tolerance = options.non_negative, outliers = options.number(0, 1), update = options.boolean }
local PNG_PATH = options.kind("name of a PNG file", function(path)
  return type(path) == "string" and path:lower():find("%.png$")
end)
local HOW_TO_UPDATE = "To accept the new picture, run the spec with FRUSTUM_UPDATE_IMAGES=1."

---The options of `assert.matches_image`.
---@class frustum.golden_options
---@field tolerance? number how many 8-bit levels each channel may be off by; 2 by default
---@field outliers? number the share of pixels, from 0 to 1, that may be further off; 0 by default
---@field update? boolean writes the golden file instead of comparing, as FRUSTUM_UPDATE_IMAGES=1 does

-- Going through a file gives every format the same 8-bit form as its golden.
---@param image any
---@return any
local function as_saved(image)
  local reserved = os.tmpname()
  local path = reserved .. ".png"
  local saved, problem = image:save(path)
  if saved then
    saved, problem = F.load_image(path)
  end
  os.remove(path)
  os.remove(reserved)
  return assert(saved, problem)
end

-- Returns the count of pixels past the tolerance, the largest difference, and pixels that show them in red on
-- gray. Colors count by their alpha, as nobody sees those of a transparent pixel.
---@param expected string
---@param actual string
---@param tolerance number
---@return integer, number, string
local function compare_pixels(expected, actual, tolerance)
  local abs, count, worst, marked = math.abs, 0, 0.0, {}
  for at = 1, #expected, 4 do
    local r, g, b, a = expected:byte(at, at + 3)
    local r2, g2, b2, a2 = actual:byte(at, at + 3)
    local color = math.max(abs(r * a - r2 * a2), abs(g * a - g2 * a2), abs(b * a - b2 * a2)) / 255
    local difference = math.max(color, abs(a - a2))
    worst = math.max(worst, difference)
    if difference > tolerance then
      count = count + 1
      marked[#marked + 1] = "\255\0\0\255"
    else
      local gray = math.floor((r + g + b) * a / (6 * 255))
      marked[#marked + 1] = string.char(gray, gray, gray, 255)
    end
  end
  return count, worst, table.concat(marked)
end

---@param image any
---@param path string
---@return string
local function write_evidence(image, path)
  local saved, problem = image:save(path)
  return saved and path or "not written: " .. problem
end

---@param path string the golden PNG
---@param image any
---@param given frustum.golden_options?
---@return string? difference nil if the image matches
return function(path, image, given)
  options.check_value("matches_image", "path", path, PNG_PATH)
  options.check_value("matches_image", "image", image, options.of_type("image"))
  local settings = options.check("matches_image", given, KINDS)
  local tolerance = settings.tolerance or DEFAULT_TOLERANCE
  local actual_path, diff_path = path:sub(1, -5) .. ".actual.png", path:sub(1, -5) .. ".diff.png"
  os.remove(actual_path)
  os.remove(diff_path)
  if settings.update or os.getenv("FRUSTUM_UPDATE_IMAGES") == "1" then
    assert(image:save(path))
    return nil
  end

  local function report(reason)
    local lines = "Expected the image to match %s, but %s\n  actual: %s\n%s"
    return lines:format(path, reason, write_evidence(image, actual_path), HOW_TO_UPDATE)
  end
  local golden, problem = F.load_image(path)
  if not golden then
    -- Raised, not returned, so that `is_not.matches_image` cannot pass for want of a file.
    error(report("that golden image is missing or unreadable: " .. problem), 0)
  end
  local width, height = golden:size()
  local golden_size, size = ("%dx%d"):format(width, height), ("%dx%d"):format(image:size())
  if size ~= golden_size then
    return report(("it is %s and the golden one is %s."):format(size, golden_size))
  end
  local expected, actual = golden:bytes(), as_saved(image):bytes()
  if expected == actual then
    return nil
  end
  local count, worst, marked = compare_pixels(expected, actual, tolerance)
  if count > (settings.outliers or 0) * width * height then
    local picture = F.image { width = width, height = height, format = "srgb8", data = marked }
    local lines = "%d of %d pixels differ by more than %g levels, the worst by %d.\n  difference: %s"
    local written = write_evidence(picture, diff_path)
    return report(lines:format(count, width * height, tolerance, math.ceil(worst), written))
  end
end
