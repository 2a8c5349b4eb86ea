-- Media and sorted surfaces in one depth order, against the integral in closed form.
local F = require "frustum"
local volumes = require "spec.support.volumes"
local reference = require "spec.support.reference_raster"
require "frustum.busted"

local fog, pixel, render = volumes.fog, volumes.pixel, volumes.render
local LENS = F.perspective { fov_y = 1, aspect = 1, near = 0.5, far = 100 }
local ABOVE = volumes.parallel({ 2, 2, 2 }, { 0, 0, -1 }, 2)

-- Under a transfer of one color it is as uniform as a block, but has to be marched.
local function speckled(x, y, z)
  return F.volume { size = { 2, 1, 1 }, type = "u8", data = { 1, 2 }, spacing = { x / 2, y, z } }
end

local KINDS = { uniform = volumes.block, marched = speckled }

local function sheet(z, color, blend)
  local mesh = F.mesh { positions = { -99, -99, z, 99, -99, z, 0, 99, z } }
  return { mesh = mesh, uniforms = { color = color }, blend = blend }
end

-- Along a ray, `spans` are { enter, exit, extinction, r, g, b }, and `surfaces` are { t, r, g, b, a }.
local function integrate(spans, surfaces)
  local events, sums, through, last = {}, { 0, 0, 0 }, 1, 0
  for _, span in ipairs(spans) do
    events[#events + 1], events[#events + 2] = { span[1], 0, 0, 0, 0 }, { span[2], 0, 0, 0, 0 }
  end
  for _, surface in ipairs(surfaces) do
    events[#events + 1] = surface
  end
  table.sort(events, function(a, b)
    return a[1] < b[1]
  end)
  for _, event in ipairs(events) do
    local middle, extinction, weighted = (last + event[1]) / 2, 1e-300, { 0, 0, 0 }
    for _, span in ipairs(spans) do
      local own = span[1] < middle and middle < span[2] and span[3] or 0
      extinction = extinction + own
      for c = 1, 3 do
        weighted[c] = weighted[c] + own * span[3 + c]
      end
    end
    local kept = math.exp(-extinction * (event[1] - last))
    for c = 1, 3 do
      sums[c] = sums[c] + through * ((1 - kept) * weighted[c] / extinction + kept * event[5] * event[1 + c])
    end
    through, last = through * kept * (1 - event[5]), event[1]
  end
  return sums
end

-- Returns a pass of boxes and level sheets, and along(origin, direction) --> color.
local function random_scene(make)
  local pass, boxes, sheets = { clear = { 0, 0, 0, 1 } }, {}, {}
  local function random(low, high)
    return low + (high - low) * math.random()
  end
  for i = 1, 4 do
    local size, color =
      F.vec3(random(2, 5), random(2, 5), random(2, 5)), { random(0, 1), random(0, 1), i / 4 }
    local model = F.rotation({ random(-1, 1), 1, random(-1, 1) }, i)
      * F.scaling(random(0.7, 1.3))
      * F.translation(size * -0.4)
    boxes[i] = { size = size, inverse = model:inverse(), color = color, extinction = random(0.05, 0.4) }
    sheets[i] = { z = i == 4 and -1.5 or random(-1.4, 2), random(0, 1), 1, 0, i == 4 and 1 or random(0, 0.6) }
    local transfer = fog(boxes[i].extinction, color[1], color[2], color[3])
    pass[#pass + 1] = { volume = make(i)(size:unpack()), transfer = transfer, model = model }
    pass[#pass + 1] = sheet(sheets[i].z, { sheets[i][1], 1, 0, sheets[i][4] }, i < 4 and "sorted" or nil)
  end
  return pass,
    function(origin, direction)
      local spans, surfaces = {}, {}
      for i, box in ipairs(boxes) do
        local way = box.inverse:transform_direction(direction)
        local enter, exit = F.ray_box(box.inverse:transform_point(origin), way, { 0, 0, 0 }, box.size)
        local color, s = box.color, sheets[i]
        spans[#spans + 1] = enter
          and { enter, exit, box.extinction * way:length(), color[1], color[2], color[3] }
        local t = (s.z - origin.z) / direction.z
        surfaces[#surfaces + 1] = t > 0 and { t, s[1], s[2], s[3], s[4] } or nil
      end
      return integrate(spans, surfaces)
    end
end

describe("media", function()
  for kind, box in pairs(KINDS) do
    it(("mix in one box, whatever their order, when %s"):format(kind), function()
      local volume, alpha = box(4, 4, 4), 1 - math.exp(-1.6)
      local red, blue =
        { volume = volume, transfer = fog(0.3, 1, 0, 0) }, { volume = volume, transfer = fog(0.1, 0, 0, 1) }
      for _, draws in ipairs { { red, blue }, { blue, red } } do
        assert.is_close(
          { 0.75 * alpha, 0, 0.25 * alpha, alpha },
          pixel(render(4, { camera = ABOVE, draws }), 1, 2),
          1e-4
        )
      end
      red.transfer, blue.transfer = fog(300, 1, 0, 0), fog(100, 0, 0, 1)
      assert.is_close({ 0.75, 0, 0.25, 1 }, pixel(render(4, { camera = ABOVE, red, blue }), 1, 2), 1e-4)
    end)

    it(("dim a surface inside by what lies before it alone, when %s"):format(kind), function()
      local smoke, through = { volume = box(4, 4, 4), transfer = fog(0.5, 0, 1, 0) }, math.exp(-0.5)
      local pass = { camera = ABOVE, clear = { 0, 0, 0, 1 }, sheet(3, { 1, 0, 0, 0.5 }, "sorted"), smoke }
      local green = 1 - through + through * 0.5 * (1 - math.exp(-1.5))
      for _, samples in ipairs { 1, 4 } do
        assert.is_close(
          { through / 2, green, 0, 1 },
          pixel(render(4, pass, { samples = samples }), 1, 2),
          3e-4
        )
      end
      pass[1].blend, pass[1].depth_write = "add", false
      local image = render(4, pass, { color = "rgba8" })
      assert.is_close({ through / 2, 1 - math.exp(-2), 0, 1 }, pixel(image, 1, 2), 0.003)
    end)
  end

  for seed, name in ipairs { "uniform", "marched", "both" } do
    it(("agree with the closed form on random boxes and sheets: %s"):format(name), function()
      math.randomseed(seed)
      local pass, along = random_scene(function(i)
        return KINDS[name] or (i % 2 == 0 and speckled or volumes.block)
      end)
      local views = {
        { LENS * F.look_at({ 1, 2, 7 }, { 0, 0, 0 }), {} },
        { LENS * F.look_at({ 0.2, 0.1, 1.2 }, { 0, 0, 0 }), { samples = 2, shading = "sample" } },
        { volumes.parallel({ 0, 0, 0 }, { 0.1, 0.2, -1 }, 3), {} },
      }
      for _, view in ipairs(views) do
        pass.camera = view[1]
        local image, positions = render(9, pass, view[2]), reference.POSITIONS[view[2].samples or 1]
        for i = 0, 80 do
          local x, y, expected = i % 9, math.floor(i / 9), { 0, 0, 0, 1 }
          for _, position in ipairs(positions) do
            local color = along(pass.camera:ray(x + position[1] / 16, y + position[2] / 16, 9, 9))
            for c = 1, 3 do
              expected[c] = expected[c] + color[c] / #positions
            end
          end
          assert.is_close(expected, pixel(image, x, y), 1e-3)
        end
      end
    end)
  end

  it("each skip their own clear space in a grid that they share", function()
    local data = {}
    for i = 0, 63 do
      data[i + 1] = i < 32 and 0 or 100
    end
    local volume = F.volume { size = { 1, 1, 64 }, type = "u8", data = data, spacing = { 4, 4, 1 / 16 } }
    local top = { volume = volume, transfer = F.transfer { { 50, 1, 0, 0, 0 }, { 50, 1, 0, 0, 0.5 } } }
    local bottom = { volume = volume, transfer = F.transfer { { 50, 0, 0, 1, 1 }, { 50, 0, 0, 1, 0 } } }
    local expected = { 1 - math.exp(-1), 0, math.exp(-1) * (1 - math.exp(-2)), 1 }
    for _, draws in ipairs { { top, bottom }, { bottom, top } } do
      assert.is_close(
        expected,
        pixel(render(4, { camera = ABOVE, clear = { 0, 0, 0, 1 }, draws }), 1, 1),
        1e-3
      )
    end
  end)

  it("look the same uniform as marched, with any camera and clip planes", function()
    local view, glass = F.look_at({ 5, 6, 9 }, { 2, 2, 2 }), F.plane({ 0.1, 0.2, -1 }, { 2, 2, 3 })
    local cameras = {
      F.perspective { fov_y = 0.6, aspect = 1, near = 8, far = 9.5 } * view,
      F.perspective { fov_y = 0.6, aspect = 1, near = 1, far = math.huge, flip_y = true } * view,
      assert((LENS * view):oblique(glass)),
      assert(volumes.parallel({ 2, 2, 2 }, { 0.3, 0.1, -1 }, 3):oblique(glass)),
      LENS * view * F.reflection(F.plane(1, 0, 0, -2.5)) * F.scaling(1.5),
    }
    for _, camera in ipairs(cameras) do
      local images, total = {}, 0
      for kind, box in pairs(KINDS) do
        local draw = { volume = box(4, 4, 4), transfer = fog(0.4), clip_planes = { F.plane(1, 1, 0, -1.3) } }
        images[kind] = render(9, { camera = camera, clip_planes = { F.plane(-1, 0, 0, 3.7) }, draw })
      end
      for i = 0, 80 do
        local expected = pixel(images.marched, i % 9, math.floor(i / 9))
        assert.is_close(expected, pixel(images.uniform, i % 9, math.floor(i / 9)), 5e-4)
        total = total + expected[4]
      end
      assert.is_true(total > 3)
    end
  end)

  it("are exact in a uniform box of any width", function()
    local sea =
      { volume = volumes.block(2e7, 2e7, 50), transfer = fog(0.5), model = F.translation { -1e7, -1e7, -50 } }
    local camera = LENS * F.look_at({ 3, 0, 2 }, { 0, 0, 0 })
    local image =
      render(1, { camera = camera, viewport = { -500, -500, 1001, 1001 }, sea, sheet(-1, { 0, 0, 0 }) })
    assert.is_close(1 - math.exp(-0.5 * math.sqrt(13) / 2), pixel(image, 0, 0)[1], 1e-4)
  end)

  it("meet a mesh under MSAA at the same place with an oblique camera", function()
    local camera = LENS * F.look_at({ 2, 2, 9 }, { 2, 2, 0 })
    local half = { mesh = F.mesh { positions = { 2, -3, 1, 2, 7, 1, -5, 2, 1 } } }
    local pass = { { volume = speckled(4, 4, 4), transfer = fog(0.3, 1, 0, 0) }, half, camera = camera }
    local plain = render(9, pass, { samples = 4 })
    pass.camera = assert(camera:oblique(F.plane({ 0.5, 0.4, -1 }, { 2, 2, 8 })))
    local oblique = render(9, pass, { samples = 4 })
    for y = 3, 5 do
      assert.is_close(pixel(plain, 4, y), pixel(oblique, 4, y), 1e-3)
    end
  end)

  it("mix the maximum projections that overlap, in any order, and hide one that lies behind", function()
    local function brightest(z, ...)
      local model = F.translation { 0, 0, z }
      return { volume = volumes.block(4, 4, 2), model = model, transfer = fog(1, ...), mode = "max" }
    end
    for z, joins_blue in pairs { [2] = 0, [1] = 1 } do -- blue only touches red, so green must link them
      local red, green, blue = brightest(2, 0.8, 0.1, 0), brightest(z, 0.2, 0.6, 0), brightest(0, 0, 0, 1)
      for _, draws in ipairs { { red, green, blue }, { blue, green, red } } do
        assert.is_close({ 0.8, 0.6, joins_blue, 1 }, pixel(render(4, { camera = ABOVE, draws }), 1, 1), 1e-6)
      end
    end
  end)

  it("are tinted by the glass before them, and not by the glass behind", function()
    local filter = F.shader {
      fragment = function()
        F.sl.transmit { 1, 0.5, 0 }
        return { 0, 0, 0 }
      end,
    }
    local pane = { mesh = sheet(3).mesh, shader = filter, blend = "sorted" }
    local before, after = 1 - math.exp(-0.5), math.exp(-0.5) * (1 - math.exp(-1.5))
    for _, kind in pairs(KINDS) do
      local pass = {
        camera = ABOVE,
        clear = { 0, 0, 0, 1 },
        { volume = kind(4, 4, 4), transfer = fog(0.5, 1, 1, 1) },
        pane,
      }
      assert.is_close({ before + after, before + after / 2, before, 1 }, pixel(render(4, pass), 1, 1), 1e-4)
    end
  end)

  it("show a maximum projection behind what lies in it, and in front of the rest", function()
    local brightest = { volume = volumes.block(4, 4, 4), transfer = fog(1, 0, 1, 0), mode = "max" }
    local inside, behind = sheet(2, { 1, 0, 0, 0.5 }, "sorted"), sheet(-1, { 0, 0, 1, 0.5 }, "sorted")
    assert.is_close({ 0.5, 0.5, 0, 1 }, pixel(render(4, { camera = ABOVE, inside, brightest, behind }), 1, 1))
  end)
end)
