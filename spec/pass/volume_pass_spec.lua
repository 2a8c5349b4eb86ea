local F = require "frustum"
local garbage_of = require "spec.support.garbage_of"
local volumes = require "spec.support.volumes"
require "frustum.busted"

local block, fog, parallel, pixel, render =
  volumes.block, volumes.fog, volumes.parallel, volumes.pixel, volumes.render
local P = F.perspective { fov_y = math.pi / 2, aspect = 1, near = 1, far = 100 }

-- Sees the box from 0 to 4 from above, with a pixel for each unit in a target of 4.
local ABOVE = parallel({ 2, 2, 2 }, { 0, 0, -1 }, 2)

-- A rectangle from x0 to x1, whose height runs from z0 to z1.
local function sheet(x0, x1, z0, z1, color)
  local mesh =
    F.mesh { positions = { x0, -9, z0, x1, -9, z1, x1, 9, z1, x0, 9, z0 }, indices = { 1, 2, 3, 1, 3, 4 } }
  return { mesh = mesh, uniforms = { color = color } }
end

local function cloud(model)
  local transfer = F.transfer { { 0, 1, 0, 0, 1 }, { 5, 0, 1, 0, 0.2 }, { 8, 0, 0, 1, 0 } }
  return {
    volume = volumes.distances(16),
    transfer = transfer,
    model = model * F.translation { -8, -8, -8 },
    lit = true,
  }
end

describe("a volume among meshes", function()
  it("stops at an opaque mesh, wherever that is in the list", function()
    local smoke, floor =
      { volume = block(4, 4, 4), transfer = fog(0.5, 0, 1, 0) }, sheet(-9, 9, 1, 1, { 1, 0, 0 })
    local through = math.exp(-1.5)
    for _, draws in ipairs { { smoke, floor }, { floor, smoke } } do
      for color, tolerance in pairs { rgba32f = 3e-4, rgba8 = 0.003, srgb8 = 0.005 } do
        local image, target = render(4, { camera = ABOVE, draws }, { color = color })
        assert.is_close({ through, 1 - through, 0, 1 }, pixel(image, 1, 2), tolerance)
        assert.is_close(101 / 200, target:depth(1, 2))
      end
    end
  end)

  it("stops at the depth of an earlier pass, in perspective", function()
    local _, target = render(1, { camera = P, sheet(-9, 9, -2.5, -2.5, { 0, 0, 0 }) })
    target:render {
      camera = P,
      { volume = block(6, 6, 6), transfer = fog(1), model = F.translation { -3, -3, -3 } },
    }
    assert.is_close(1 - math.exp(-1.5), pixel(target:image(), 0, 0)[1], 3e-4)
  end)

  it("stops each sample at its own depth", function()
    local smoke = { volume = block(4, 4, 4), transfer = fog(0.5) }
    local COLUMNS = { [2] = { 12, 4 }, [4] = { 6, 14, 2, 10 }, [8] = { 9, 7, 13, 5, 3, 1, 11, 15 } }
    for samples, columns in pairs(COLUMNS) do
      for _, shading in ipairs { "pixel", "sample" } do
        local pass = { camera = ABOVE, clear = { 0, 0, 0, 1 }, smoke, sheet(0, 1.5, 2, 3.5, { 0, 0, 0 }) }
        local image = render(4, pass, { samples = samples, shading = shading })
        for x = 0, 3 do
          local expected = 0
          for _, column in ipairs(columns) do
            local place = x + column / 16
            expected = expected + (1 - math.exp(-0.5 * (place < 1.5 and 2 - place or 4))) / samples
          end
          assert.is_close(expected, pixel(image, x, 1)[1], 4e-4)
        end
      end
    end
  end)

  it("gives each sample its own maximum", function()
    local volume =
      F.volume { size = { 1, 1, 4 }, type = "u8", data = { 100, 20, 20, 20 }, spacing = { 4, 4, 1 } }
    local draw =
      { volume = volume, transfer = F.transfer { { 0, 0, 0, 0, 1 }, { 100, 1, 1, 1, 1 } }, mode = "max" }
    local image = render(4, { camera = ABOVE, draw, sheet(0, 1.5, 2, 2, { 0, 0, 0 }) }, { samples = 4 })
    assert.is_close(
      { 0.2, 0.6, 1 },
      { pixel(image, 0, 0)[1], pixel(image, 1, 0)[1], pixel(image, 2, 0)[1] },
      1e-4
    )
  end)

  it("has smooth edges under MSAA", function()
    local image = render(
      4,
      { camera = ABOVE, { volume = block(1.5, 4, 4), transfer = fog(100) } },
      { samples = 4 }
    )
    assert.is_close({ 1, 0.5, 0 }, { pixel(image, 0, 1)[4], pixel(image, 1, 1)[4], pixel(image, 2, 1)[4] })
  end)

  it("lies under the blended draws that come after the last opaque one", function()
    local glass = sheet(-9, 9, 5, 5, { 1, 0, 0, 0.5 })
    glass.blend = "over"
    local image =
      render(4, { camera = ABOVE, glass, { volume = block(4, 4, 4), transfer = fog(100, 0, 1, 0) } })
    assert.is_close({ 0.5, 0.5, 0, 1 }, pixel(image, 2, 2))
  end)

  it("lies over a blended draw that is behind its box", function()
    local behind, before = sheet(-9, 9, -1, 0, { 1, 0, 0, 0.5 }), sheet(-9, 9, 5, 5, { 0, 0, 1, 0.5 })
    behind.blend, before.blend = "over", "over"
    local smoke = { volume = block(4, 4, 4), transfer = fog(math.log(2) / 4, 0, 1, 0) }
    for _, draws in ipairs { { smoke, behind, before }, { behind, before, smoke } } do
      assert.is_close({ 0.125, 0.25, 0.5, 0.875 }, pixel(render(4, { camera = ABOVE, draws }), 2, 2), 3e-4)
    end
  end)

  it("lies behind a volume that it touches, though its center is nearer", function()
    local wall =
      { volume = block(60, 2, 1), transfer = fog(100, 0, 1, 0), model = F.translation { -30, -1, -6 } }
    local puff =
      { volume = block(2, 2, 1), transfer = fog(100, 1, 0, 0), model = F.translation { 3, -1, -5 } }
    local camera = P * F.look_at({ 0, 0, 0 }, { 4, 0, -4.5 })
    for _, draws in ipairs { { wall, puff }, { puff, wall } } do
      assert.is_close({ 1, 0, 0, 1 }, pixel(render(1, { camera = camera, draws }), 0, 0))
    end
  end)

  it("is met in the right order among 27 of uneven sizes, from any side or within", function()
    local CUTS, draws, boxes = { 0, 0.5, 7, 8 }, {}, {}
    for n = 0, 26 do
      local i, j, k = n % 3 + 1, math.floor(n / 3) % 3 + 1, math.floor(n / 9) + 1
      local low, high = F.vec3(CUTS[i], CUTS[j], CUTS[k]), F.vec3(CUTS[i + 1], CUTS[j + 1], CUTS[k + 1])
      boxes[n + 1] = { low, high, red = n * 0.37 % 1 }
      draws[n + 1] = {
        volume = block((high - low):unpack()),
        transfer = fog(0.6, n * 0.37 % 1),
        model = F.translation(low),
      }
    end
    local function red_along(origin, direction)
      local red, first = 0, F.ray_box(origin, direction, { 0, 0, 0 }, { 8, 8, 8 })
      for _, box in ipairs(boxes) do
        local enter, exit = F.ray_box(origin, direction, box[1], box[2])
        red = red
          + (enter and box.red * (math.exp(0.6 * (first - enter)) - math.exp(0.6 * (first - exit))) or 0)
      end
      return red
    end
    for _, eye in ipairs { { 9, 9.5, 10 }, { -2, 0.6, 6.9 }, { 0.7, 6.8, -1 }, { 6.5, 1, 6.8 } } do
      local camera = P * F.look_at(eye, { 4, 4, 4 })
      local image = render(12, { camera = camera, draws })
      for i = 0, 143 do
        local x, y = i % 12, math.floor(i / 12)
        assert.is_close(red_along(camera:ray(x + 0.5, y + 0.5, 12, 12)), pixel(image, x, y)[1], 2e-3)
      end
    end
  end)

  it("lies behind a nearer volume, in either order", function()
    local volume = block(2, 2, 2)
    local near = { volume = volume, transfer = fog(0.5, 1, 0, 0), model = F.translation { -1, -1, -4 } }
    local far = { volume = volume, transfer = fog(100, 0, 1, 0), model = F.translation { -1, -1, -8 } }
    for _, camera in ipairs { P, parallel({ 0, 0, 0 }, { 0, 0, -1 }, 1) } do
      for _, draws in ipairs { { near, far }, { far, near } } do
        assert.is_close(
          { 1 - math.exp(-1), math.exp(-1), 0, 1 },
          pixel(render(1, { camera = camera, draws }), 0, 0),
          3e-4
        )
      end
    end
  end)
end)

describe("an isosurface", function()
  local ball =
    { volume = volumes.distances(32), transfer = fog(0, 1, 0.5, 0), mode = "iso", level = 10, id = 7 }
  local camera = parallel({ 16, 16, 16 }, { 1, -2, -3 }, 12)

  it("writes the color, depth and id of a sphere", function()
    local image, target = render(24, { camera = camera, ball }, { ids = true })
    local depths = F.target { width = 24, height = 24, color = false }:render { camera = camera, ball }
    for y = 0, 23 do
      for x = 0, 23 do
        local square = (x - 11.5) ^ 2 + (y - 11.5) ^ 2
        if square < 80 then
          assert.is_close(100 - math.sqrt(100 - square), 200 * target:depth(x, y), 0.06)
          assert.same({ { 1, 0.5, 0, 1 }, 7 }, { pixel(image, x, y), target:id(x, y) })
        elseif square > 100 then
          assert.same({ 0, 1, 0 }, { pixel(image, x, y)[4], target:depth(x, y), target:id(x, y) })
        end
        assert.equal(target:depth(x, y), depths:depth(x, y))
      end
    end
  end)

  it("shows its inside where it is cut open", function()
    local open = {
      volume = ball.volume,
      mode = "iso",
      level = 10,
      clip_planes = { F.plane({ 1, -2, -3 }, { 16, 16, 16 }) },
    }
    assert.is_close(110, 200 * select(2, render(1, { camera = camera, open })):depth(0, 0), 0.06)
  end)

  it("hides behind a mesh, and stops the rays of another volume", function()
    local from_above = parallel({ 16, 5, 16 }, { 0, 0, -1 }, 1)
    local slope = {
      volume = F.volume { size = { 1, 1, 2 }, type = "f32", data = { 0, 1 }, spacing = { 32, 32, 16 } },
      transfer = fog(0, 0, 0, 0),
      mode = "iso",
      level = 0.25,
    }
    local smoke = { volume = block(32, 32, 32), transfer = fog(0.05) }
    assert.is_close(1 - math.exp(-1), pixel(render(1, { camera = from_above, smoke, slope }), 0, 0)[1], 3e-4)
    assert.same(
      { 0, 0, 1, 1 },
      pixel(render(1, { camera = from_above, slope, sheet(0, 32, 13, 13, { 0, 0, 1 }) }), 0, 0)
    )
  end)

  it("covers its true area under MSAA", function()
    local image, area, partial = render(24, { camera = camera, ball }, { samples = 8 }), 0, 0
    for i = 0, 575 do
      local alpha = pixel(image, i % 24, math.floor(i / 24))[4]
      area, partial = area + alpha, partial + (alpha % 1 > 0 and 1 or 0)
    end
    assert.is_close(math.pi * 100, area, 2.5)
    assert.is_close(47, partial, 3) -- pixels with samples on both sides of the true circle
  end)
end)

describe("a volume's pass", function()
  local function expect_alike(first, second, size, tolerance, dx, dy)
    local worst, total = 0, 0
    for i = 0, size * size - 1 do
      local x, y = i % size, math.floor(i / size)
      local a, b = pixel(first, x, y), pixel(second, x + (dx or 0), y + (dy or 0))
      for c = 1, 4 do
        worst = math.max(worst, math.abs(a[c] - b[c]))
      end
      total = total + a[4]
    end
    assert.is_true(total > size)
    assert.is_close(0, worst, tolerance)
  end
  local place = F.translation { 1, -1, -12 } * F.rotation({ 1, 2, 3 }, 1)

  it("shows in a mirror the reflection of what is in front of the glass", function()
    local glass = F.plane(0, 1, 0, 3)
    local reflected = cloud(F.reflection(glass) * place)
    reflected.clip_planes = { -glass }
    local mirror = assert((P * F.reflection(glass)):oblique(glass))
    expect_alike(
      render(32, { camera = mirror, cloud(place) }),
      render(32, { camera = P, reflected }),
      32,
      1e-3
    )
  end)

  it("is cut by the pass's planes as by its own", function()
    local plane, cut = F.plane(1, 1, 0, 0), cloud(place)
    cut.clip_planes = { plane }
    expect_alike(
      render(32, { camera = P, cut }),
      render(32, { camera = P, clip_planes = { plane }, cloud(place) }),
      32,
      0
    )
  end)

  it("follows the viewport, and keeps within it and the scissor", function()
    local draw = cloud(place)
    local moved = render(100, { camera = P, viewport = { 50, 41, 33, 33 }, draw })
    expect_alike(render(33, { camera = P, draw }), moved, 33, 1e-3, 50, 41)
    local haze = { volume = block(6, 6, 6), transfer = fog(1), model = F.translation { -3, -3, -3 } }
    local image = render(10, { camera = P, viewport = { -2, 1, 9, 20 }, scissor = { 3, 0, 7, 6 }, haze })
    for i = 0, 99 do
      local x, y = i % 10, math.floor(i / 10)
      assert.equal(x >= 3 and x < 7 and y >= 1 and y < 6, pixel(image, x, y)[4] > 0)
    end
  end)

  it("gives the same bytes on any number of threads, and makes no garbage", function()
    local pass = { camera = P, clear = true, cloud(place), sheet(-9, 0, -14, -9, { 1, 1, 0 }) }
    local target, threads, bytes = F.target { width = 150, height = 130, samples = 4 }, F.threads(), {}
    finally(function()
      F.threads(threads)
    end)
    for i, count in ipairs { 1, 3 } do
      F.threads(count)
      bytes[i] = target:render(pass):image():bytes()
    end
    assert.is_true(bytes[1] == bytes[2])
    assert.equal(0, garbage_of(target.render, target, pass))
  end)

  it("is refused whole, with the name of the bad option", function()
    local target = F.target { width = 1, height = 1 }:render { clear = { 1, 0, 0, 1 } }
    for message, changes in pairs {
      ["'volume'"] = { volume = 1 },
      ["'transfer'"] = { transfer = {} },
      ["'step'"] = { step = 0 },
      ["'mode'"] = { mode = "min" },
      ["'level'"] = { mode = "iso" },
      ["'lit'"] = { lit = 1 },
      ["'model'"] = { model = P },
      ["'clip_planes'"] = { clip_planes = { 1 } },
      ['got string "blend"'] = { blend = "over" },
      ['got string "mesh"'] = { mesh = sheet(0, 1, 0, 0).mesh },
    } do
      changes.volume, changes.transfer = changes.volume or block(1, 1, 1), changes.transfer or fog(1)
      assert.error_matches(function()
        target:render { camera = P, clear = true, changes }
      end, message, 1, true)
      assert.same({ 1, 0, 0, 1 }, pixel(target:image(), 0, 0))
    end
  end)
end)
