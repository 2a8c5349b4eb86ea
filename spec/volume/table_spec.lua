-- A large grid of integers is drawn through a table of its transfer, and one of floats never is.
local F = require "frustum"
local volumes = require "spec.support.volumes"
require "frustum.busted"

local SIDE = 68

local function grid_of(value)
  local rows = {}
  for j = 0, SIDE - 1 do
    local row = {}
    for i = 0, SIDE - 1 do
      row[i + 1] = value(i, j)
    end
    rows[j + 1] = F.array("u8", row):bytes()
  end
  return F.array("u8", table.concat(rows):rep(SIDE))
end

local function picture(data, type, points, options)
  options = options or {}
  local volume = F.volume {
    size = { SIDE, SIDE, SIDE },
    type = type,
    data = data,
    slope = options.slope,
    intercept = options.intercept,
  }
  local camera = volumes.parallel({ 34, 34, 34 }, options.direction or { 3, 2, 1 }, 30)
  return volumes.render(
    6,
    { camera = camera, { volume = volume, transfer = F.transfer(points), lit = options.lit } }
  )
end

local function premultiplied(image)
  local pixels = {}
  for i = 0, 35 do
    pixels[i + 1] = volumes.pixel(image, i % 6, math.floor(i / 6))
  end
  return pixels
end

describe("a transfer's table", function()
  local waves = grid_of(function(i, j)
    return math.floor(128 + 127 * math.sin(i / 5) * math.cos(j / 7))
  end)

  it("gives the picture that integrating the transfer gives", function()
    local curve = {}
    for i = 0, 255 do
      curve[i + 1] = { i, i / 255, math.sin(i / 80) ^ 2, 1 - i / 255, 0.05 * (i / 255) ^ 2 }
    end
    local ramp = { { 60, 1, 0, 0, 0 }, { 130, 0, 1, 0, 0.7 }, { 240, 0, 0, 1, 0.1 } }
    local band = { { 100, 1, 0, 0, 0 }, { 100, 1, 0, 0, 1 }, { 100.01, 0, 1, 0, 1 }, { 100.02, 0, 0, 0, 0 } }
    for _, points in ipairs { curve, ramp, band } do
      for _, options in ipairs { { lit = true }, { slope = -0.9, intercept = 250 } } do
        local expected = premultiplied(picture(waves, "f32", points, options))
        assert.is_close(expected, premultiplied(picture(waves, "u8", points, options)), 3e-3)
      end
    end
  end)

  it("is exact where voxels are alike, and clear at the foot of a ramp", function()
    local halves = grid_of(function(i)
      return i < 34 and 100 or 101
    end)
    local points = { { 0, 1, 1, 1, 1 }, { 100, 1, 1, 1, 0 }, { 200, 1, 1, 1, 1 } }
    local image = picture(halves, "i16", points, { direction = { 0, 0, -1 } })
    assert.equal(0, volumes.pixel(image, 0, 3)[4])
    assert.is_close(1 - math.exp(-0.01 * SIDE), volumes.pixel(image, 5, 3)[4], 1e-5)
  end)
end)
