local F = require "frustum"
local files = require "spec.support.files"
local scans = require "spec.support.scans"
require "frustum.busted"

local SIDE, PIXELS, NAN = 24, 32, 0 / 0

describe("a scan's default transfer", function()
  local folder = files.folder_for_block()

  local function load(type, value, fields)
    math.randomseed(1)
    return assert(F.load_volume(folder:write("scan.nii", scans.cube(SIDE, type, value, fields))))
  end

  -- Seen along x, with y to the right.
  local function picture(scan)
    local half, middle = SIDE / 2, (SIDE - 1) / 2
    local camera = F.orthographic {
      left = -half,
      right = half,
      bottom = -half,
      top = half,
      near = -SIDE,
      far = SIDE,
    } * F.look_at({ middle + 1, middle, middle }, { middle, middle, middle }, { 0, 0, 1 })
    local target = F.target { width = PIXELS, height = PIXELS, color = "rgba32f" }
    return target:render({ camera = camera, clear = true, scan }):image()
  end

  -- The blur of the voxels, or their steps, may widen a ball by up to a voxel.
  local function assert_shows_balls(scan, count, radius)
    local share = select(4, picture(scan):resize(1, 1):get(0, 0))
    local seen = math.sqrt(4 * share / count / math.pi)
    assert.is_close(radius + 0.5 / SIDE, seen, 1.5 / SIDE)
  end

  local function noise(size)
    return size * (math.random() + math.random() + math.random() - 1.5) * 2
  end

  local function length(x, y, z)
    return math.sqrt(x * x + y * y + z * z)
  end

  local function ct(padding, grain, offset)
    return function(x, y, z)
      local r = length(x, y, z)
      local value = (r < 0.4 and 40 or r < 0.5 and 900 or -1000) + math.floor(noise(grain)) + (offset or 0)
      return padding and x * x + y * y > 1 and padding or value
    end
  end

  local function two_balls(left, right, background, grain)
    return function(x, y, z)
      local is_inside = length(x, math.abs(y) - 0.5, z) < 0.35
      return (is_inside and (y < 0 and left or right) or background) + (grain and noise(grain) or 0)
    end
  end

  it("shows the subject of a CT, whatever its padding", function()
    for _, padding in ipairs { false, -1024, -2048, -3024, -32768, 0, 32767, NAN, 3e38, -math.huge } do
      assert_shows_balls(load("f32", ct(padding, 0)), 1, 0.5)
      assert_shows_balls(load("f32", ct(padding, 12)), 1, 0.5)
    end
    assert_shows_balls(load("u16", ct(0, 0, 1024)), 1, 0.5)
    assert_shows_balls(load("u16", ct(0, 12, 3024)), 1, 0.5)
  end)

  it("finds padding that has two values, or a stray voxel in a corner", function()
    for _, grain in ipairs { 0, 12 } do
      local padded = ct(-2000, grain)
      local scan = load("i16", function(x, y, z)
        return z > 0.8 and -3024 or padded(x, y, z)
      end)
      assert_shows_balls(scan, 1, 0.5)
      for _, value in ipairs { padded, ct(0, grain, 2000) } do
        scan = load("i16", function(x, y, z)
          return x + y + z < -2.8 and 30000 or value(x, y, z)
        end)
        assert_shows_balls(scan, 1, 0.5)
      end
    end
  end)

  it("shows a CT with a narrow field of view, or with both padding and NaN", function()
    local value = ct(-3024, 12)
    local scan = load("f32", function(x, y, z)
      return x * x + y * y > 0.45 and 0 or value(x, y, z)
    end)
    assert_shows_balls(scan, 1, 0.5)
    scan = load("f32", function(x, y, z)
      return z > 0.8 and NAN or value(x, y, z)
    end)
    assert_shows_balls(scan, 1, 0.5)
  end)

  it("shows a map that is negative everywhere, and fades to 0", function()
    local scan = load("f32", function(x, y, z)
      return -5 / (1 + math.exp(30 * (length(x, y, z) - 0.5)))
    end)
    assert_shows_balls(scan, 1, 0.5)
  end)

  it("finds labels that are numbered in the order of their places", function()
    local scan = load("u8", function(x, y, z)
      return length(0, y, z) < 0.8 and math.floor(5 * (x + 1)) + 1 or 0
    end)
    assert.equal("nearest", scan.filter)
  end)

  it("finds labels on a background of -1 or 255, and beside a stray voxel", function()
    for _, case in ipairs { { 0, 90, -1 }, { 0, 90, 255 }, { 1, 90, 0, -5 } } do
      local value = two_balls(case[1], case[2], case[3])
      local scan = load("i16", function(x, y, z)
        return x + y + z < -2.8 and case[4] or value(x, y, z)
      end)
      assert.equal("nearest", scan.filter)
      assert_shows_balls(scan, 2, 0.35)
    end
  end)

  it("shows a subject that is darker than its background", function()
    assert_shows_balls(load("f32", two_balls(40.5, 60.5, 200, 0)), 2, 0.35)
    assert_shows_balls(load("f32", two_balls(40, 60, 200, 4)), 2, 0.35)
  end)

  it("shows a subject that reaches the faces of the box", function()
    for _, background in ipairs { -1000, 0 } do
      local scan = load("f32", function(x, y, z)
        local r = length(0, y, z)
        return background + (r < 0.5 and (r < 0.2 and x < 0 and 1900 or 1040) + noise(10) or 0)
      end)
      assert_shows_balls(scan, 1, 0.5)
    end
  end)

  it("is not moved by stray voxels", function()
    for _, stray in ipairs { 30000, -30000, 0, 1e30, math.huge } do
      for _, grain in ipairs { 0, 3 } do
        local count, value = 0, two_balls(100, 130, 10, grain)
        local scan = load("f32", function(x, y, z)
          count = count + 1
          return (count == 1 or count == 7000) and stray or value(x, y, z)
        end)
        assert_shows_balls(scan, 2, 0.35)
      end
    end
  end)

  it("takes NaN as background", function()
    for _, case in ipairs { { 100, 100 }, { 100, 120, 5 }, { 0, 0 }, { -4, 6, 0.3 }, { -0.5, -0.5 } } do
      assert_shows_balls(load("f32", two_balls(case[1], case[2], NAN, case[3])), 2, 0.35)
    end
    assert_shows_balls(load("f32", two_balls(100, 100, math.huge)), 2, 0.35)
  end)

  it("shows a dim part beside a bright one, and a small subject in noise", function()
    assert_shows_balls(load("f32", two_balls(100, 1000, 0, 4)), 2, 0.35)
    local scan = load("f32", function(x, y, z)
      return 50 + noise(10) + (length(x, y, z) < 0.2 and 110 or 0)
    end)
    assert_shows_balls(scan, 1, 0.2)
  end)

  it("shows both signs of a signed map, on nothing", function()
    for _, case in ipairs { { -5, 5 }, { -3, 10 }, { -0.5, 10 }, { -0.01, 0.004 }, { -6, 6, 0.5 } } do
      local scan = load("f32", two_balls(case[1], case[2], 0, case[3]))
      assert_shows_balls(scan, 2, 0.35)
      local image = picture(scan)
      local cool, warm = { image:get(PIXELS / 4, PIXELS / 2) }, { image:get(PIXELS * 3 / 4, PIXELS / 2) }
      assert.is_true(cool[3] > 2 * cool[1] and warm[1] > 2 * warm[3])
    end
    assert_shows_balls(load("f32", two_balls(-0.5, 10, 0), { [68] = { "i16", 3 } }), 2, 0.35)
    assert_shows_balls(load("f32", two_balls(6, 6, 0, 0.5)), 2, 0.35)
  end)

  it("does not take the ringing around a resampled subject for a negative side", function()
    local scan = load("f32", function(x, y, z)
      local r = length(x, y, z)
      return r < 0.5 and 100.5 or r < 0.65 and -8 or 0
    end)
    assert_shows_balls(scan, 1, 0.5)
  end)

  it("hides the noise of a signed map that is 0 outside a mask", function()
    local value = two_balls(-6, 6, 0, 0.5)
    local scan = load("f32", function(x, y, z)
      return length(x, y, z) < 0.95 and value(x, y, z) or 0
    end)
    assert_shows_balls(scan, 2, 0.35)
  end)

  it("gives each label a color of its own, with or without the header's intent", function()
    for _, case in ipairs { { "u8", 1, 40 }, { "i32", 1002, 14175 }, { "f32", 1, 2 }, { "i16", -1, 3, 1002 } } do
      local scan = load(case[1], two_balls(case[2], case[3], 0), { [68] = { "i16", case[4] or 0 } })
      assert.equal("nearest", scan.filter)
      assert_shows_balls(scan, 2, 0.35)
      local image, colors = picture(scan), {}
      for side = 1, 2 do
        colors[side] = F.vec4(scan.transfer:sample(case[side + 1]))
        colors[side].w = 1
        assert.is_close(colors[side], { image:get(PIXELS * (2 * side - 1) / 4, PIXELS / 2) }, 1e-3)
      end
      assert.is_true((colors[1] - colors[2]):length() > 0.3)
    end
  end)

  it("finds labels that were scaled to fill their type, so that none is quite whole", function()
    local slope = 40 / 65535
    for _, intent in ipairs { 0, 1002 } do
      local fields = { [68] = { "i16", intent }, [112] = { "f32", slope, 32768.1 * slope } }
      local scan = load("i16", two_balls(1638 - 32768, 32767, -32768), fields)
      assert_shows_balls(scan, 2, 0.35)
      scan.mode, scan.plane = "slice", F.plane({ 1, 0, 0 }, { SIDE / 2, 0, 0 })
      assert_shows_balls(scan, 2, 0.35)
    end
  end)

  it("refuses labels that a float would round, and renumbers them if asked", function()
    for _, case in ipairs {
      { "u32", 614454278, 614454277, 1002 },
      { "i32", 2 ^ 24 + 1, 7 },
      { "f64", 2 ^ 40 + 1, 7 },
    } do
      local bytes =
        scans.cube(SIDE, case[1], two_balls(case[2], case[3], 0), { [68] = { "i16", case[4] or 0 } })
      for _, contents in ipairs { bytes, scans.gzip(folder, bytes) } do
        local path = folder:write("atlas.nii", contents)
        assert.matches("above 2^24 would be rounded", select(2, F.load_volume(path)), 1, true)
        local scan = assert(F.load_volume(path, { renumber = true }))
        assert.same({ case[3], case[2] }, scan.labels)
        assert.same(
          { 0, 2, 1 },
          { scan.volume:get(0, 0, 0), scan.volume:get(12, 6, 12), scan.volume:get(12, 18, 12) }
        )
        assert_shows_balls(scan, 2, 0.35)
      end
    end
    assert.same({ 0, 7, 2 ^ 30 }, load("u32", two_balls(7, 2 ^ 30, 0)).volume:labels())
  end)

  it("shows a chosen label only where it is", function()
    local scan = load("u8", two_balls(37, 100, 0))
    scan.transfer = F.transfer { { 36, 1, 0, 0, 0 }, { 37, 1, 0, 0, 9 }, { 38, 1, 0, 0, 0 } }
    assert_shows_balls(scan, 1, 0.35)
  end)

  it("shows every label, even if there are more than a transfer has points", function()
    local count = 0
    local scan = load("u16", function(x)
      count = count + 1
      return x > 0 and count or 0
    end, { [68] = { "i16", 1002 } })
    for label = 0, SIDE ^ 3, 100 do
      assert.equal(label > 0, select(4, scan.transfer:sample(label)) > 0)
    end
  end)

  it("does not take smooth whole numbers for labels", function()
    for _, top in ipairs { 12, 255 } do
      local scan = load("u8", function(x, y, z)
        return math.floor(top * math.max(0, math.min(1, 1.5 - 2 * length(x, y, z))))
      end)
      assert.is_nil(scan.filter)
    end
  end)

  it("exists for any values, display range and intent", function()
    local values = { 0, 0, 1, 2, -1, -1000, -3024, 40, 0.5, 1e-30, 9e36, -9e36, NAN }
    math.randomseed(3)
    for _ = 1, 60 do
      local function any()
        return values[math.random(#values)]
      end
      local shells, speckle = { any(), any(), any(), any() }, math.random() ^ 4
      local bytes = scans.cube(math.random(6), "f32", function(x, y, z)
        return math.random() < speckle and any() or shells[math.min(math.floor(2.5 * length(x, y, z)) + 1, 4)]
      end, {
        [68] = { "i16", ({ 0, 0, 3, 1002 })[math.random(4)] },
        [112] = { "f32", math.random(-1, 1) / 100 },
        [124] = { "f32", any(), any() },
      })
      assert.is_true(#assert(F.load_volume(folder:write("any.nii", bytes))).transfer:points() > 0)
    end
  end)

  it("follows the header's display range, unless that holds none of the data", function()
    local value = two_balls(100, 200, 0, 2)
    local scan = load("f32", value, { [124] = { "f32", 220, 150 } })
    assert_shows_balls(scan, 1, 0.31)
    local points = scan.transfer:points()
    assert.same({ 150, 220 }, { points[1][1], points[#points][1] })
    assert_shows_balls(load("f32", value, { [124] = { "f32", 9000, 5000 } }), 2, 0.35)
    assert_shows_balls(load("f32", value, { [124] = { "f32", 255, 0 } }), 2, 0.35)
  end)
end)
