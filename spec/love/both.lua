-- Draws the same thing on a CPU target and on a GPU target, and compares the pictures.
local F = require "frustum"
local gpu = require "frustum.love"

local both = {}

local VIEW = F.look_at({ 1.1, 0.9, 2.3 }, { 0, 0, 0 })

both.WIDTH, both.HEIGHT = 64, 48
both.LENS = F.perspective { fov_y = 0.8, aspect = both.WIDTH / both.HEIGHT, near = 0.5, far = 20 }
both.CAMERA = both.LENS * VIEW
both.PARALLEL = F.orthographic { left = -1.3, right = 1.3, bottom = -1, top = 1, near = 0, far = 5 } * VIEW
both.SKY = { 0.1, 0.2, 0.3, 1 }

local function level(value)
  value = math.min(math.max(value, 0), 1)
  return 255 * (value <= 0.0031308 and value * 12.92 or 1.055 * value ^ (1 / 2.4) - 0.055)
end

-- In 8-bit levels of sRGB. Colors count by their alpha.
local function color_difference(expected, actual, x, y)
  local r, g, b, a = expected:get(x, y)
  local r2, g2, b2, a2 = actual:get(x, y)
  a, a2 = math.min(a, 1), math.min(a2, 1)
  local red, green = math.abs(level(r) * a - level(r2) * a2), math.abs(level(g) * a - level(g2) * a2)
  return math.max(red, green, math.abs(level(b) * a - level(b2) * a2), 255 * math.abs(a - a2))
end

-- Relative, for numbers above 1.
function both.number_difference(expected, actual, x, y)
  local wanted, got, worst = { expected:get(x, y) }, { actual:get(x, y) }, 0
  for k = 1, 4 do
    local difference = math.abs(wanted[k] - got[k]) / math.max(math.abs(wanted[k]), 1)
    worst = difference == difference and math.max(worst, difference) or math.huge
  end
  return worst
end

local function is_blank(image)
  local bytes = image:bytes()
  local pixel = bytes:sub(1, image:format() == "rgba32f" and 16 or 4)
  return bytes == pixel:rep(#bytes / #pixel)
end

local function unused_name()
  for count = 1, math.huge do
    local file = io.open(("out/love-%d-cpu.png"):format(count))
    if not file then
      return "out/love-" .. count
    end
    file:close()
  end
end

-- Fails unless all but `outliers` of the pixels are within `tolerance`. A picture of one color fails too, unless
-- `may_be_blank`. The two pictures of a failure are saved.
function both.assert_alike(expected, actual, limits)
  limits = limits or {}
  local tolerance, difference = limits.tolerance or 2.5, limits.difference or color_difference
  local width, height = expected:size()
  assert(limits.may_be_blank or not is_blank(expected), "the CPU's picture is blank")
  assert(
    expected:format() == actual:format() and actual:size() == width and select(2, actual:size()) == height
  )
  local count, worst = 0, 0
  for y = 0, height - 1 do
    for x = 0, width - 1 do
      local off = difference(expected, actual, x, y)
      count, worst = count + (off <= tolerance and 0 or 1), math.max(worst, off)
    end
  end
  if count > (limits.outliers or 0.002) * width * height then
    local name = unused_name()
    expected:save(name .. "-cpu.png")
    actual:save(name .. "-gpu.png")
    local problem = "%d of %d pixels are off by more than %g, the worst by %g: see %s-*.png"
    error(problem:format(count, width * height, tolerance, worst, name), 2)
  end
end

-- A CPU target and a GPU target.
function both.targets(options)
  local all = { width = both.WIDTH, height = both.HEIGHT }
  for name, value in pairs(options or {}) do
    all[name] = value
  end
  return F.target(all), gpu.target(all)
end

-- Calls `draw` with each target, or renders it if it is a pass. Gives the targets.
function both.agree(draw, options, limits)
  local cpu_target, gpu_target = both.targets(options)
  if type(draw) == "table" then
    draw.camera, draw.clear = draw.camera or both.CAMERA, draw.clear or both.SKY
  end
  for _, target in ipairs { cpu_target, gpu_target } do
    if type(draw) == "table" then
      target:render(draw)
    else
      draw(target)
    end
  end
  both.assert_alike(cpu_target:image(), gpu_target:image(), limits)
  return cpu_target, gpu_target
end

-- A smooth pattern whose sides meet, so that it can repeat. Alpha is 1 unless it `is_translucent`.
function both.image(format, is_translucent, side)
  side = side or 16
  local image = F.image { width = side, height = side, format = format }
  for y = 0, side - 1 do
    for x = 0, side - 1 do
      local across, down = math.sin(2 * math.pi * x / side), math.cos(2 * math.pi * y / side)
      local alpha = is_translucent and 0.6 - 0.4 * across or 1
      image:set(x, y, 0.5 + 0.4 * across, 0.5 + 0.4 * down, 0.5 + 0.4 * across * down, alpha)
    end
  end
  return image
end

-- Values from 0 at the corners to about 200 in the middle, and the matrix that centers them on the origin.
function both.ball(type)
  local side, data = 12, {}
  for i = 0, side ^ 3 - 1 do
    local x, y, z = i % side, math.floor(i / side) % side, math.floor(i / side ^ 2)
    local distance = F.vec3(x + 0.5, y + 0.5, z + 0.5):distance { side * 0.45, side * 0.5, side * 0.55 }
      / side
    data[i + 1] = math.floor(math.max(200 - 260 * distance + 15 * math.sin(x + 2 * y), 0))
  end
  local volume = F.volume { size = { side, side, side }, type = type or "u8", data = data }
  return volume, F.scaling(1.2 / side) * F.translation { -side / 2, -side / 2, -side / 2 }
end

return both
