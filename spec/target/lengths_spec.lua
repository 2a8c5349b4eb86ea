-- Depth, distance, z and interpolated positions, against the rays of the camera.
local F = require "frustum"
local drawing = require "spec.support.drawing"
require "frustum.busted"

local SIZE = { width = 24, height = 16 }
local LENS = F.perspective { fov_y = 0.9, aspect = 1.5, near = 0.1, far = math.huge }

local function ground(half)
  local positions = { -half, 0, -half, -half, 0, half, half, 0, half, half, 0, -half }
  return F.mesh {
    positions = positions,
    uvs = { -half, -half, -half, half, half, half, half, -half },
    indices = { 1, 2, 3, 1, 3, 4 },
  }
end

-- Strips across the view, many to a pixel in the distance.
local function ground_of_strips(count)
  local positions = {}
  for i = 1, count do
    local near, far = 6 - 40 * (i - 1) / count, 6 - 40 * i / count
    for _, corner in ipairs {
      { -40, near },
      { 40, near },
      { 40, far },
      { -40, near },
      { 40, far },
      { -40, far },
    } do
      local at = #positions
      positions[at + 1], positions[at + 2], positions[at + 3] = corner[1], 0, corner[2]
    end
  end
  return F.mesh { positions = positions }
end

local function wall(distance)
  return { mesh = F.mesh { positions = { -99, -99, -distance, 99, -99, -distance, 0, 99, -distance } } }
end

-- Where the ray of a pixel's center meets the ground; nothing near the horizon or above it.
local function on_ground(camera, x, y, size)
  local origin, direction = camera:ray(x + 0.5, y + 0.5, size.width, size.height)
  return direction.y < -0.1 and origin - direction * (origin.y / direction.y) or nil
end

local function reader(image)
  return function(x, y)
    return (image:get(x, y))
  end
end

describe("a target's lengths", function()
  local eye, ahead = F.vec3(1, 1.7, 2), F.vec3(0.3, -0.3, -1):normalize()
  local camera = LENS * F.look_at(eye, eye + ahead)

  for _, samples in ipairs(drawing.SAMPLE_COUNTS) do
    it(("are those of each pixel's center on a sloping floor, with %d samples"):format(samples), function()
      local cutout = F.shader {
        fragment = function(v)
          F.sl.discard_if(F.sl.lt(9, v.position.y))
          return F.sl.vec4(1, 1, 1, 1)
        end,
      }
      for _, draw in ipairs {
        { mesh = ground(1e5) },
        { mesh = ground(1e5), shader = cutout },
        { mesh = ground_of_strips(20) },
        { mesh = ground_of_strips(200) },
      } do
        local target = F.target { width = SIZE.width, height = SIZE.height, samples = samples }
        target:render { camera = camera, clear = true, draw }
        local distances, zs = target:distance_image(), target:z_image()
        for i = 0, SIZE.width * SIZE.height - 1 do
          local x, y = i % SIZE.width, math.floor(i / SIZE.width)
          local point = on_ground(camera, x, y, SIZE)
          if point then
            local z = (point - eye):dot(ahead)
            local ratios = {
              distances:get(x, y) / (point - eye):length(),
              zs:get(x, y) / z,
              (1 - target:depth(x, y)) * z / 0.1,
            }
            assert.is_close({ 1, 1, 1 }, ratios, 2e-3)
            assert.is_close(target:depth(x, y), target:depth_image():get(x, y))
          end
        end
        assert.same({ math.huge, math.huge }, { zs:get(0, 0), (distances:get(0, 0)) })
      end
    end)
  end

  it("never lie between a steep sliver and the wall behind it", function()
    math.randomseed(3)
    local size, sliver_count = { width = 16, height = 16, samples = 4 }, 0
    for _ = 1, 20 do
      local x, y, slant = 16 * math.random(), 16 * math.random(), 4 * math.random() - 2
      local sliver = { { x - 99, y - 99 * slant, 0.2 }, { x + 99, y + 99 * slant, 0.2 }, { x, y + 0.3, 0.4 } }
      local target = drawing.render(size, { drawing.sheet(0.5), { mesh = drawing.mesh { sliver }, id = 1 } })
      for i = 0, 255 do
        local column, row = i % 16, math.floor(i / 16)
        if target:id(column, row) == 1 then
          assert.is_close(0.3, target:depth(column, row), 0.1001)
          sliver_count = sliver_count + 1
        end
      end
    end
    assert.is_true(sliver_count > 20)
  end)

  it("measure z from a parallel camera's near plane, and from the eye of an oblique one", function()
    local target, draw = F.target(SIZE), wall(3)
    local zs = target:z_image()
    target:render {
      camera = F.orthographic { left = -1, right = 1, bottom = -1, top = 1, near = 1, far = 5 },
      draw,
    }
    drawing.assert_pixels(SIZE, 2, reader(zs), 1e-5)
    target:render { camera = assert(LENS:oblique(F.plane({ 0.2, 0.1, -1 }, { 0, 0, -1 }))), clear = true, draw }
    drawing.assert_pixels(SIZE, 3, reader(zs), 1e-3)
  end)

  for _, when in ipairs { "before", "after" } do
    it(("follow each pixel's own camera, if asked %s the passes"):format(when), function()
      local size = { width = 100, height = 2, samples = 2 }
      local target = F.target(size)
      local early = when == "before" and target:z_image()
      target:render { camera = LENS, clear = true, wall(50) }
      for x = 0, 99 do -- a nearer speck in each viewport's top pixel
        local lens = F.perspective { fov_y = 1, aspect = 1, near = 1 + x / 100, far = 9 }
        local speck = F.mesh { positions = { -9, 0, -3, 9, 0, -3, 0, 9, -3 } }
        target:render {
          camera = lens * F.translation { 0, 0, -x / 50 },
          viewport = { x, 0, 1, 2 },
          { mesh = speck },
        }
      end
      drawing.assert_pixels(size, function(x, y)
        return y == 0 and 3 + x / 50 or 50
      end, reader(early or target:z_image()), 1e-4)
    end)
  end

  it("tell one camera's depth from the same depth of another, after a clear", function()
    local target = F.target { width = 2, height = 1 }
    for i, far in ipairs { 4, 6, 8 } do
      local flat = F.orthographic { left = -1, right = 1, bottom = -1, top = 1, near = 0, far = far }
      target:render {
        camera = flat,
        clear_depth = true,
        scissor = { 0, 0, i == 1 and 2 or 1, 1 },
        wall(far / 2),
      }
    end
    assert.is_close({ 4, 2 }, { target:distance_image():get(0, 0), (target:distance_image():get(1, 0)) })
  end)

  it("are those of each pixel's center on an isosurface", function()
    local ramp =
      F.volume { size = { 2, 1, 2 }, type = "f32", data = { 0, 1, 1, 2 }, spacing = { 16, 32, 16 } }
    local flat = F.orthographic { left = 14, right = 18, bottom = 14, top = 18, near = -40, far = 0 }
    local size = { width = 4, height = 4, samples = 4 }
    local target = F.target(size):render { camera = flat, { volume = ramp, mode = "iso", level = 1 } }
    drawing.assert_pixels(size, function(x)
      return 40 - (32 - (14.5 + x))
    end, reader(target:z_image()), 1e-3)
  end)
end)

describe("a vast triangle", function()
  local SHOW = F.shader {
    uniforms = { from = F.vec3() },
    fragment = function(v, u)
      return F.sl.vec4(v.position.x - u.from.x, v.position.z - u.from.z, v.uv.x, v.uv.y)
    end,
  }
  local size = { width = 1200, height = 800, color = "rgba32f" }
  local scissor = { 500, 600, 16, 16 }

  local function assert_placed(eye, draw, has_uvs)
    local camera = LENS * F.look_at(eye, eye + F.vec3(0.3, -0.3, -1))
    draw.shader, draw.uniforms = SHOW, { from = eye }
    local target = F.target { width = 16, height = 16, color = size.color }
    local image = target
      :render({ camera = camera, viewport = { -scissor[1], -scissor[2], size.width, size.height }, draw })
      :image()
    for i = 0, 255, 17 do
      local x, y = i % 16, math.floor(i / 16)
      local point = on_ground(camera, x + scissor[1], y + scissor[2], size)
      local pixel = (point - on_ground(camera, x + scissor[1] + 1, y + scissor[2], size)):length()
      local dx, dz, u, v = image:get(x, y)
      assert.is_close({ point.x - eye.x, point.z - eye.z }, { dx, dz }, 0.02 * pixel)
      if has_uvs then
        assert.is_close({ point.x, point.z }, { u, v }, 0.02 * pixel)
      end
    end
  end

  it("has its positions and attributes right to a small part of a pixel", function()
    for _, half in ipairs { 5e4, 1e6, 1e8 } do
      assert_placed(F.vec3(1, 1.7, 2), { mesh = ground(half) }, true)
      assert_placed(F.vec3(0.6 * half, 1.7, 2), { mesh = ground(1), model = F.scaling(half) })
    end
  end)

  it("does so too where it needs no clipping", function()
    local corners = { { 3e5, -1e6 }, { -3, 0.5 }, { 4, 1 } }
    for turn = 0, 2 do
      local positions, uvs = {}, {}
      for i = 1, 3 do
        local corner = corners[(i + turn) % 3 + 1]
        positions[3 * i - 2], positions[3 * i - 1], positions[3 * i] = corner[1], 0, corner[2]
        uvs[2 * i - 1], uvs[2 * i] = corner[1], corner[2]
      end
      assert_placed(F.vec3(1, 1.7, 2), { mesh = F.mesh { positions = positions, uvs = uvs } }, true)
    end
  end)
end)
