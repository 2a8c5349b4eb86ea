local F = require "frustum"
local volumes = require "spec.support.volumes"
require "frustum.busted"

local block, fog, parallel, pixel, render =
  volumes.block, volumes.fog, volumes.parallel, volumes.pixel, volumes.render
local P = F.perspective { fov_y = math.pi / 2, aspect = 1, near = 1, far = 100 }

-- The premultiplied color along the camera's middle ray.
local function cast(camera, draw)
  return pixel(render(1, { camera = camera, draw }), 0, 0)
end

local function opacity(depth)
  return 1 - math.exp(-depth)
end

local function random_source(seed)
  return function(low, high)
    seed = seed * 16807 % 2147483647
    return low + (high - low) * seed / 2147483647
  end
end

describe("compositing", function()
  it("has an opacity that depends on neither step, grid nor model", function()
    for _, volume in ipairs { block(1, 2, 1), F.volume { size = { 1, 2, 1 }, type = "u8", data = "\1\1" } } do
      for _, step in ipairs { 1e-300, 0.01, 0.3, 1, 7, 1e300 } do
        local draw = { volume = volume, transfer = fog(1), step = step }
        assert.is_close(opacity(1), cast(parallel({ 0.5, 1, 0.5 }, { 1, 0, 0 }, 1), draw)[4], 2e-4)
        assert.is_close(opacity(2), cast(parallel({ 0.5, 1, 0.5 }, { 0, -1, 0 }, 1), draw)[4], 2e-4)
        draw.model = F.scaling { -5, 3, 0.1 }
        assert.is_close(opacity(1), cast(parallel({ -2, 1, 0.05 }, { 1, 0, 0 }, 1), draw)[4], 2e-4)
      end
    end
  end)

  it("counts a slab that is thinner than a step", function()
    local draw = { volume = block(1, 1, 0.1), transfer = fog(1), step = 1 }
    assert.is_close(opacity(0.1), cast(parallel({ 0.5, 0.5, 0 }, { 0, 0, -1 }, 1), draw)[4], 1e-5)
  end)

  it("shows no stairs in a wedge", function()
    local draw =
      { volume = block(4, 4, 4), transfer = fog(0.5), step = 1, clip_planes = { F.plane(1, 0, -1, 0) } }
    local image = render(32, { camera = parallel({ 2, 2, 2 }, { 0, 0, -1 }, 2), draw })
    for x = 0, 31 do
      assert.is_close(opacity(0.5 * (x + 0.5) / 8), pixel(image, x, 9)[4], 2e-4)
    end
  end)

  it("starts at the near plane and ends at the far plane, in every convention", function()
    local draw = { volume = block(6, 6, 6), transfer = fog(1), model = F.translation { -3, -3, -3 } }
    assert.is_close(opacity(2), cast(P, draw)[4], 2e-4)
    for far, length in pairs { [2.5] = 1.5, [math.huge] = 2 } do
      for _, flag in ipairs { false, true } do
        local camera = F.perspective {
          fov_y = 1,
          aspect = 1,
          near = 1,
          far = far,
          depth = "zero_to_one",
          reversed = flag,
          flip_y = flag,
          left_handed = flag,
        }
        assert.is_close(opacity(length), cast(camera, draw)[4], 2e-4)
      end
    end
  end)

  it("counts a ray along a face as inside", function()
    local draw = { volume = block(1, 1, 1), transfer = fog(1) }
    assert.is_close(opacity(1), cast(parallel({ 0, 0.5, 0.5 }, { 0, 0, -1 }, 1), draw)[4], 2e-4)
  end)

  it("is as exact far from the origin", function()
    local draw = { volume = block(6, 6, 6), transfer = fog(1), model = F.translation { 1e9 - 3, -3, -3 } }
    assert.is_close(opacity(2), cast(P * F.translation { -1e9, 0, 0 }, draw)[4], 2e-4)
  end)

  it("puts the nearer color in front, even within one step", function()
    local volume = F.volume { size = { 2, 1, 1 }, type = "f32", data = { 0, 1 } }
    local transfer = F.transfer {
      { 0.1, 0, 0, 0, 0 },
      { 0.1, 1, 0, 0, 5 },
      { 0.3, 1, 0, 0, 5 },
      { 0.3, 0, 0, 1, 10 },
      { 0.4, 0, 0, 1, 10 },
      { 0.4, 0, 0, 0, 0 },
    }
    local draw, front = { volume = volume, transfer = transfer }, opacity(1)
    local back = (1 - front) * front
    assert.is_close(
      { front, 0, back, front + back },
      cast(parallel({ 1, 0.5, 0.5 }, { 1, 0, 0 }, 1), draw),
      5e-4
    )
    assert.is_close(
      { back, 0, front, front + back },
      cast(parallel({ 1, 0.5, 0.5 }, { -1, 0, 0 }, 1), draw),
      5e-4
    )
  end)

  it("shows no rings in a shell that is far thinner than a step", function()
    local transfer = F.transfer { { 11.95, 1, 1, 1, 0 }, { 12, 1, 1, 1, 8 }, { 12.05, 1, 1, 1, 0 } }
    local volume = volumes.make({ 32, 32, 70 }, function(i, j, k) -- long enough to get whole steps
      return math.sqrt((i - 15.5) ^ 2 + (j - 15.5) ^ 2 + (k - 15.5) ^ 2)
    end)
    local image = render(
      40,
      { camera = parallel({ 16, 16, 16 }, { 1, 2, 3 }, 7), { volume = volume, transfer = transfer } }
    )
    for y = 0, 39 do
      for x = 0, 39 do
        local sine_squared = ((x - 19.5) ^ 2 + (y - 19.5) ^ 2) * (7 / 20 / 12) ^ 2
        assert.is_close(opacity(2 * 0.4 / math.sqrt(1 - sine_squared)), pixel(image, x, y)[4], 0.015)
      end
    end
  end)

  it("leaves voxels at the foot of a steep ramp clear", function()
    local volume = F.volume { size = { 3, 2, 1 }, type = "u8", data = { 100, 100, 200, 100, 100, 200 } }
    local transfer = F.transfer { { 100, 1, 1, 1, 0 }, { 100.001, 1, 1, 1, 50 } }
    assert.equal(
      0,
      cast(parallel({ 0.7, 1, 0.5 }, { 0, 1, 0 }, 1), { volume = volume, transfer = transfer })[4]
    )
  end)

  it("lets nothing through an opaque volume", function()
    for _, extinction in ipairs { 20, 1e9, 1e300 } do
      local draw = { volume = block(1, 1, 1), transfer = fog(extinction, 0, 0.5, 0) }
      local image =
        render(1, { camera = parallel({ 0.5, 0.5, 0.5 }, { 1, 1, 1 }, 1), clear = { 1, 1, 1, 1 }, draw })
      assert.is_close({ 0, 0.5, 0, 1 }, pixel(image, 0, 0))
    end
  end)

  it("draws nothing under a model that is singular or NaN", function()
    for _, model in ipairs {
      F.scaling { 1, 0, 1 },
      F.translation { 1, 1, 1 } * F.mat4(F.array("f64", ("\255"):rep(128)), "rows"),
    } do
      assert.same({ 0, 0, 0, 0 }, cast(P, { volume = block(9, 9, 9), transfer = fog(1), model = model }))
    end
  end)
end)

describe("beside the reference, on random volumes", function()
  local RANGES = { u8 = { 0, 255 }, u16 = { 0, 65535 }, i16 = { -32768, 32767 }, f32 = { -1e-9, 3e-9 } }

  local function random_draw(random, type, point_count, filled)
    local low, high = RANGES[type][1], RANGES[type][2]
    local size = { math.floor(random(1, 30)), math.floor(random(9, 30)), math.floor(random(9, 30)) }
    local volume = volumes.make(size, function()
      local value = random(0, 1) < filled and random(low, high) or low
      return type == "f32" and value or math.floor(value)
    end, { type = type, spacing = { random(0.5, 2), random(0.5, 2), random(0.5, 2) } })
    local points, phase = {}, random(0, 6)
    for i = 1, point_count do
      local x = (i - 1) / (point_count - 1)
      points[i] = {
        low + x * (high - low),
        x,
        math.sin(5 * x + phase) ^ 2,
        1 - x,
        x * (1.2 + math.sin(9 * x + phase)) * 0.1 / filled ^ 0.5,
      }
    end
    local _, extent = volume:bounds()
    local turn = F.rotation({ random(-1, 1), random(-1, 1), 1 }, random(0, 6))
    local model = F.translation { 0, 0, -random(0.5, 2.5) }
      * turn
      * F.scaling { -0.1, 0.12, 0.08 }
      * F.translation(extent * -0.5)
    return { volume = volume, transfer = F.transfer(points), model = model }
  end

  local function worst_difference(draw, size, steps)
    local image, worst, total = render(size, { camera = P, draw }), 0, 0
    for y = 0, size - 1 do
      for x = 0, size - 1 do
        local expected, actual = volumes.reference(draw, P, x, y, size, steps or 400), pixel(image, x, y)
        for c = 1, 4 do
          worst = math.max(worst, math.abs(expected[c] - actual[c]))
        end
        total = total + expected[4]
      end
    end
    assert.is_true(total > 0.1)
    return worst
  end

  for seed, type in ipairs { "u8", "u16", "i16", "f32" } do
    it("composites " .. type .. ", and skips nothing that shows", function()
      local random = random_source(seed * 7919)
      for _, case in ipairs { { 5, 1 }, { 200, 1 }, { 3, 0.004 } } do
        local draw = random_draw(random, type, case[1], case[2])
        draw.step = 0.05
        assert.is_close(0, worst_difference(draw, 11), 0.004)
      end
    end)

    it("finds the maximum of " .. type, function()
      local draw = random_draw(random_source(seed * 99991), type, 2, 0.05)
      draw.mode = "max"
      draw.transfer = F.transfer { { RANGES[type][1], 0, 0, 1, 1 }, { RANGES[type][2], 1, 0.5, 0, 1 } }
      assert.is_close(0, worst_difference(draw, 9, 3000), 0.005)
    end)

    it("finds the first crossing in " .. type, function()
      local draw, hits = random_draw(random_source(seed * 104729), type, 2, 0.1), 0
      draw.mode, draw.level = "iso", 0.7 * RANGES[type][1] + 0.3 * RANGES[type][2]
      local _, target = render(9, { camera = P, draw })
      for i = 0, 80 do
        local x, y, starts_below, crossing = i % 9, math.floor(i / 9), nil, nil
        volumes.follow(draw, P, x, y, 9, 3000, function(value, _, place)
          crossing = starts_below == (value >= draw.level) and place()
          starts_below = value < draw.level
          return crossing
        end)
        assert.equal(not crossing, target:depth(x, y) == 1)
        if crossing then
          assert.is_close(crossing, P:unproject(x + 0.5, y + 0.5, target:depth(x, y), 9, 9), 0.002)
          hits = hits + 1
        end
      end
      assert.is_true(hits > 3)
    end)
  end

  it("is close at the default step, though every voxel is noise", function()
    assert.is_close(0, worst_difference(random_draw(random_source(99991), "u8", 4, 1), 12), 0.015)
  end)
end)

describe("skipping empty space", function()
  it("changes no pixel", function()
    local random = random_source(31337)
    local volume = volumes.make({ 70, 45, 50 }, function(i, j)
      return (i > 20 and j < 30 and random(0, 1) < 0.001) and 255 or 0
    end, { type = "u8" })
    for _, direction in ipairs { { 1, 0, 0 }, { 0, 0, -1 }, { 1, 1, 1 }, { -3, 0.01, 1 }, { 2, -5, -1 } } do
      local function picture(haze)
        local transfer = F.transfer { { 0, 1, 0, 0, haze }, { 255, 0, 1, 0, 0.9 } }
        return (
          render(
            60,
            { camera = parallel({ 35, 22, 25 }, direction, 30), { volume = volume, transfer = transfer } }
          )
        )
      end
      local skipped, whole, total = picture(0), picture(1e-12), 0
      local worst = 0
      for i = 0, 3599 do
        local x, y = i % 60, math.floor(i / 60)
        local a, b = pixel(skipped, x, y), pixel(whole, x, y)
        worst, total = math.max(worst, math.abs(a[1] - b[1]), math.abs(a[4] - b[4])), total + a[4]
      end
      assert.is_true(total > 5)
      assert.is_close(0, worst, 1e-5)
    end
  end)

  it("follows a change of transfer or level", function()
    local volume, camera = volumes.distances(24), parallel({ 12, 12, 12 }, { 0, 0, -1 }, 1)
    for _, radius in ipairs { 3, 10, 3 } do
      local ball = F.transfer { { radius, 1, 1, 1, 0.1 }, { radius, 1, 1, 1, 0 } }
      local depth = 0.2 * math.sqrt(radius ^ 2 - 0.5)
      assert.is_close(opacity(depth), cast(camera, { volume = volume, transfer = ball })[4], 0.002)
      assert.equal(1, cast(camera, { volume = volume, mode = "iso", level = 14 - radius })[4])
    end
  end)
end)

describe("the maximum", function()
  local volume = volumes.make({ 9, 9, 9 }, function(i, j, k)
    return i == 4 and j == 4 and (k == 2 and 200 or k == 7 and 100) or 0
  end, { type = "u8" })
  local function seen(x, last_extinction, first_blue)
    local transfer = F.transfer { { 0, 0, 0, first_blue or 1, 0 }, { 250, 1, 0, 0, last_extinction } }
    return cast(
      parallel({ x, 4.5, 4.5 }, { 0, 0, -1 }, 1),
      { volume = volume, transfer = transfer, mode = "max" }
    )
  end

  it("is the opaque color of a single voxel", function()
    assert.is_close({ 0.8, 0, 0.2, 1 }, seen(4.5, 0.01), 1e-4)
  end)

  it("is clear where the transfer is black and clear, unless it is clear everywhere", function()
    assert.same({ 0, 0, 0, 0 }, seen(1, 1, 0))
    assert.same({ 0, 0, 1, 1 }, seen(1, 1))
    assert.same({ 0, 0, 0, 1 }, seen(1, 0, 0))
    assert.same({ 0, 0, 0, 0 }, seen(-1, 0))
  end)
end)

describe("a wall that is one voxel thick", function()
  local wall = volumes.make({ 70, 8, 20 }, function(_, _, k)
    return k == 9 and 255 or 0
  end, { type = "u8" })

  it("has no holes as an isosurface, and is evenly bright as a maximum", function()
    local camera, gray =
      parallel({ 35, 4, 9.5 }, { 1, 0.1, -2 }, 2), F.transfer { { 0, 0, 0, 0, 1 }, { 255, 1, 1, 1, 1 } }
    for _, mode in ipairs { "iso", "max" } do
      local image = render(
        16,
        { camera = camera, { volume = wall, transfer = gray, mode = mode, level = 254.99, step = 3 } }
      )
      for i = 0, 255 do
        assert.is_close({ 1, 1, 1, 1 }, pixel(image, i % 16, math.floor(i / 16)), 1e-4)
      end
    end
  end)
end)

describe("lighting", function()
  local volume = volumes.make({ 12, 12, 12 }, function(i, _, k)
    return i + k
  end, { spacing = { 1, 1, 4 } })
  local sheet = F.transfer { { 11, 1, 1, 1, 0 }, { 11.01, 1, 1, 1, 1e4 }, { 11.02, 1, 1, 1, 0 } }

  local function expect(normal, model)
    local center = { model:transform_point({ 6, 6, 24 }):unpack() }
    for _, direction in ipairs { { 4, 0, 1 }, { -4, 0, -1 }, { 1, 0, 1 }, { 0, 0, 1 }, { 1, 3, 0 } } do
      local cosine =
        math.abs(normal:normalize():dot(F.vec3(direction[1], direction[2], direction[3]):normalize()))
      for _, mode in ipairs { "iso", "composite" } do
        local draw = { volume = volume, transfer = sheet, model = model, mode = mode, level = 11, lit = true }
        assert.is_close(0.2 + 0.8 * cosine, cast(parallel(center, direction, 1), draw)[1], 1e-3)
      end
    end
  end

  it("follows the gradient under uneven spacing", function()
    expect(F.vec3(4, 0, 1), F.mat4())
  end)

  it("follows it under a model that stretches and mirrors", function()
    expect(F.vec3(-2, 0, 1), F.scaling { -2, 1, 1 })
  end)

  it("shows the flat face of a cut, whatever the gradient behind it", function()
    local cut = F.plane({ 0, -3, -4 }, { 6, 6, 24 })
    local draw = { volume = volume, transfer = fog(50), lit = true, clip_planes = { cut } }
    assert.is_close(0.2 + 0.8 * 0.8, cast(parallel({ 6, 6, 24 }, { 0, 0, -1 }, 1), draw)[1], 1e-3)
  end)

  it("leaves an even fog as it is", function()
    local draw = { volume = block(1, 1, 1), transfer = fog(1), lit = true }
    assert.is_close(opacity(1), cast(parallel({ 0.5, 0.5, 0.5 }, { 1, 0, 0 }, 1), draw)[1], 2e-4)
  end)
end)
