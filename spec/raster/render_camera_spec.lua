-- What the camera decides in a picture: clipping, perspective, winding and the depth that is read back.
require "frustum.busted"
local F = require "frustum"
local drawing = require "spec.support.drawing"

local assert_pixels, reader, uniform = drawing.assert_pixels, drawing.reader, drawing.uniform
local P = drawing.perspective()
local EIGHT, ODD = { width = 8, height = 8 }, { width = 37, height = 29 }

-- Corners are { x, y, distance in front of the eye }.
local FACING = { { -3, -3, 5 }, { 4, -2, 9 }, { 0, 2, 3 } }

local function corner(triangle, i)
  return F.vec3(triangle[i][1], triangle[i][2], -triangle[i][3])
end

-- Where P's ray through a point of the picture meets a triangle's plane: the point, and its corners' weights.
local function cast(size, triangle, x, y)
  local ray = F.vec3(2 * x / size.width - 1, 1 - 2 * y / size.height, -1)
  local a, b, c = corner(triangle, 1), corner(triangle, 2), corner(triangle, 3)
  local u, v, w = ray:dot(b:cross(c)), ray:dot(c:cross(a)), ray:dot(a:cross(b))
  local sum = u + v + w
  return (a * u + b * v + c * w) * (1 / sum), u / sum, v / sum, w / sum
end

-- 1 where P sees the triangle on the kept side of the planes, 0 where not, and nil too near an edge to say.
local function seen(size, triangle, planes)
  local function is_hit(x, y)
    local point, u, v, w = cast(size, triangle, x, y)
    local margin = math.min(u, v, w, -point.z - 1, 100 + point.z)
    for _, plane in ipairs(planes or {}) do
      margin = math.min(margin, plane:distance(point))
    end
    return margin >= 0 and 1 or 0
  end
  return function(x, y)
    local hits = is_hit(x + 0.49, y + 0.49)
      + is_hit(x + 0.51, y + 0.49)
      + is_hit(x + 0.49, y + 0.51)
      + is_hit(x + 0.51, y + 0.51)
    return hits % 4 == 0 and hits / 4 or nil
  end
end

local function random_triangle()
  local triangle = {}
  for i = 1, 3 do
    local reach = ({ 4, 30, 200 })[math.random(3)]
    triangle[i] = { uniform(-reach, reach), uniform(-reach, reach), uniform(-reach / 2, reach) }
  end
  return triangle
end

local function picture(camera, draw)
  return drawing.render(ODD, { camera = camera, draw })
end

before_each(function()
  math.randomseed(2)
end)

describe("clipping", function()
  it("keeps the part of a triangle that is in front of the eye", function()
    local floor = drawing.mesh { { { -1000, -1, 50 }, { 1000, -1, 50 }, { 0, -1, -1000 } } }
    assert_pixels(EIGHT, drawing.within(0, 4, 8, 8), drawing.count(EIGHT, { mesh = floor }, { camera = P }))
  end)

  it("covers the target with a triangle that reaches very far around it", function()
    for _, far in ipairs { 1e4, 1e6, 1e9, 1e15, 1e30 } do
      local huge = drawing.mesh { { { -far, -far }, { far, -far }, { 0, far } } }
      assert_pixels(EIGHT, 1, drawing.count(EIGHT, { mesh = huge }))
      assert_pixels(EIGHT, 0.5, reader(drawing.render(EIGHT, { { mesh = huge } }), "depth"), 1e-6)
    end
  end)

  it("keeps an edge in place when its ends are very far away", function()
    local half = drawing.mesh { { { -1e9, 3 }, { 1e9, 3 }, { 0, 1e9 } } }
    assert_pixels(EIGHT, drawing.within(0, 3, 8, 8), drawing.count(EIGHT, { mesh = half }))
  end)

  it("keeps what lies on the near and far planes, and nothing beyond", function()
    for depth, count in pairs { [0] = 1, [1] = 1, [-0.001] = 0, [1.001] = 0 } do
      assert_pixels(EIGHT, count, drawing.count(EIGHT, drawing.sheet(depth)))
    end
  end)

  it("agrees with ray casting on random triangles and clip planes", function()
    for i = 1, 40 do
      local triangle, planes = random_triangle(), {}
      for j = 1, i % 4 do
        planes[j] = F.plane(uniform(-1, 1), uniform(-1, 1), uniform(-1, 0), uniform(-1, 3))
      end
      local draw = { mesh = drawing.mesh { triangle }, clip_planes = planes }
      assert_pixels(ODD, seen(ODD, triangle, planes), drawing.covered(ODD, draw, { camera = P }))
    end
  end)

  it("takes clip planes in world space", function()
    local draw =
      drawing.sheet(0.5, nil, { model = F.translation { -3, 0, 0 }, clip_planes = { F.plane(1, 0, 0, -2) } })
    assert_pixels(EIGHT, drawing.within(2, 0, 8, 8), drawing.count(EIGHT, draw))
  end)

  it("is watertight across the near plane and far outside the picture", function()
    local size = { width = 67, height = 45, samples = 4 }
    -- The eye is inside a closed box, whose walls come within 2 of it and reach far behind it.
    for _, cells in ipairs { 1, 3, 24 } do
      local walls = {}
      for _, wall in ipairs { { 1, 2, 3 }, { 2, 3, 1 }, { 3, 1, 2 } } do
        for side = -1, 1, 2 do
          for _, triangle in
            ipairs(drawing.tessellation(cells, function(u, v)
              local function step(t)
                return math.floor(t * cells + 0.5) * 2 / cells - 1
              end
              local point = { [wall[1]] = step(u), [wall[2]] = step(v), [wall[3]] = side }
              return { 2 * point[1], 50 * point[2], 40 * point[3] }
            end))
          do
            walls[#walls + 1] = triangle
          end
        end
      end
      local mesh = drawing.mesh(walls)
      for _ = 1, 5 do
        local camera = P * F.rotation({ uniform(-1, 1), uniform(-1, 1), uniform(-1, 1) }, uniform(0, 6))
        assert_pixels(size, 4, drawing.count(size, { mesh = mesh }, { camera = camera }))
      end
    end
  end)

  it("shares out every sample between a clip plane and its opposite", function()
    local size = { width = 67, height = 45, samples = 4 }
    local mesh = drawing.mesh(drawing.tessellation(9, function(u, v)
      return { 40 * u - 20, 40 * v - 20, 4 + 2 * u }
    end))
    for _ = 1, 10 do
      local plane = F.plane(uniform(-1, 1), uniform(-1, 1), uniform(-0.2, 0.2), uniform(-1, 1))
      local kept = drawing.count(size, { mesh = mesh, clip_planes = { plane } }, { camera = P })
      local rest = drawing.count(size, { mesh = mesh, clip_planes = { -plane } }, { camera = P })
      assert_pixels(size, 4, function(x, y)
        return kept(x, y) + rest(x, y)
      end)
    end
  end)

  it("clips lines and points before the divide", function()
    local line = drawing.mesh { { { 0, -1, 50 }, { 0, -1, -50 } } }
    local count = drawing.count(EIGHT, { mesh = line, line_width = 2 }, { camera = P })
    assert_pixels(EIGHT, drawing.within(3, 4, 5, 8), count)
    local points = drawing.mesh {
      { { 1, 1, -5 } },
      { { 0, 0, 0.5 } },
      { { 0, 0, 101 } },
      { { -1, 1, 8 } },
      { { 1, 1, 8 } },
    }
    count = drawing.count(EIGHT, { mesh = points, clip_planes = { F.plane(-1, 0, 0, 0) } }, { camera = P })
    assert_pixels(EIGHT, drawing.within(3, 3, 4, 4), count)
  end)

  it("covers with an oblique camera what a clip plane leaves, up to the original far plane", function()
    local plane = F.plane(0, 0.6, -0.8, -4)
    for _ = 1, 20 do
      local triangle = random_triangle()
      local covered = drawing.covered(
        ODD,
        { mesh = drawing.mesh { triangle } },
        { camera = assert(P:oblique(plane)) }
      )
      assert_pixels(ODD, seen(ODD, triangle, { plane }), covered)
    end
  end)
end)

describe("perspective", function()
  local function assert_interpolated(corners)
    local triangle = {}
    for i, color in ipairs { drawing.RED, drawing.GREEN, drawing.BLUE } do
      triangle[i] = drawing.merge({ color = color }, corners[i])
    end
    local target, is_seen = picture(P, { mesh = drawing.mesh { triangle } }), seen(ODD, triangle)
    local function expect(value, background)
      return function(x, y)
        local hit = is_seen(x, y)
        return hit and (hit == 1 and value(cast(ODD, triangle, x + 0.5, y + 0.5)) or background)
      end
    end
    for channel = 1, 3 do
      assert_pixels(
        ODD,
        expect(function(_, ...)
          return (select(channel, ...))
        end, 0),
        reader(target, channel),
        2e-3
      )
    end
    assert_pixels(
      ODD,
      expect(function(point)
        return (1 + 1 / point.z) * 100 / 99
      end, 1),
      reader(target, "depth"),
      5e-4
    )
    local distances = target:distance_image()
    assert_pixels(
      ODD,
      expect(function(point)
        return 1 / point:length()
      end, 0),
      function(x, y)
        return 1 / distances:get(x, y)
      end,
      5e-4
    )
  end

  it("corrects attributes, and gives depth and distance", function()
    assert_interpolated(FACING)
  end)

  it("does so on a clipped triangle", function()
    assert_interpolated { { -6, -2, -3 }, { 9, -4, 12 }, { -5, 9, 20 } }
  end)

  it("corrects attributes along a line", function()
    local line = drawing.mesh { { { -2, 0, 2, color = drawing.BLACK }, { 10, 0, 10 } } }
    local target = drawing.render(EIGHT, { camera = P, { mesh = line, line_width = 2 } })
    for x = 0, 7 do
      local s = (x + 0.5) / 8
      assert.is_close(s / 10 / (s / 10 + (1 - s) / 2), (target:image():get(x, 4)), 1e-3)
    end
  end)

  it("measures distance from the near plane of a parallel projection", function()
    local camera = F.orthographic { left = 0, right = 8, bottom = 8, top = 0, near = -2, far = 10 }
    local distances =
      drawing.render(EIGHT, { camera = camera, drawing.rectangle(0, 0, 4, 8, 3) }):distance_image()
    assert.is_close(5, (distances:get(0, 0)), 1e-5)
    assert.equal(math.huge, (distances:get(7, 0)))
  end)

  it("tells distant surfaces apart, with an infinite far plane too", function()
    for _, far in ipairs { 1e6, math.huge } do
      local camera = drawing.perspective { near = 0.01, far = far }
      local behind = drawing.rectangle(-2e5, -2e5, 2e5, 2e5, 100010, nil, { id = 1 })
      local before = drawing.rectangle(-2e5, -2e5, 2e5, 2e5, 100000, nil, { id = 2 })
      assert_pixels(
        EIGHT,
        2,
        reader(drawing.render(EIGHT, { camera = camera, behind, before, behind }), "id")
      )
    end
  end)

  it("draws the same far from the origin", function()
    local mesh, away = drawing.mesh { FACING }, F.translation { 1e8, -3e7, 5e6 }
    local covered = drawing.covered(ODD, { mesh = mesh, model = away }, { camera = P * away:inverse() })
    assert_pixels(ODD, seen(ODD, FACING), covered)
  end)

  it("gives the same bytes in every convention", function()
    local draw = { mesh = drawing.mesh { FACING }, shader = F.shaders.phong, cull = "back" }
    local expected = picture(P, draw)
    for i = 1, 7 do
      local depth = i % 2 == 1 and "zero_to_one" or "minus_one_to_one"
      local target =
        picture(drawing.perspective { depth = depth, reversed = i % 4 >= 2, flip_y = i >= 4 }, draw)
      assert.is_true(expected:image():bytes() == target:image():bytes())
      assert.is_true(expected:depth_image():bytes() == target:depth_image():bytes())
    end
  end)
end)

describe("winding", function()
  local front, back = drawing.mesh { FACING }, drawing.mesh { { FACING[1], FACING[3], FACING[2] } }
  local MIRROR = F.scaling { -1, 1, 1 }
  local facing = F.shader {
    fragment = function(v)
      return F.sl.vec4(v.front, 0, 0, 1)
    end,
  }

  local function side_shown(camera, draw)
    local function center(options)
      return picture(camera, drawing.merge(options, draw)):image():get(18, 14)
    end
    local is_front = center { shader = facing }
    assert.equal(is_front, (center { cull = "back" }))
    assert.equal(1 - is_front, (center { cull = "front" }))
    return is_front == 1 and "front" or "back"
  end

  it("takes counter-clockwise for the front", function()
    assert.equal("front", side_shown(P, { mesh = front }))
    assert.equal("back", side_shown(P, { mesh = back }))
  end)

  it("takes clockwise for the front of a left-handed camera", function()
    local away = drawing.mesh { { { -3, -3, -5 }, { 0, 2, -3 }, { 4, -2, -9 } } }
    assert.equal("front", side_shown(drawing.perspective { left_handed = true }, { mesh = away }))
  end)

  it("allows for a mirroring model, instance or view", function()
    assert.equal("front", side_shown(P, { mesh = front, model = MIRROR }))
    assert.equal("front", side_shown(P, { mesh = front, instances = MIRROR:bytes "columns" }))
    assert.equal("front", side_shown(P * MIRROR, { mesh = front }))
    assert.equal("front", side_shown(P * MIRROR, { mesh = front, model = MIRROR }))
    assert.equal("back", side_shown(P, { mesh = back, model = MIRROR }))
  end)

  it("lights a mirrored face the same", function()
    local draw = { mesh = front, shader = F.shaders.lambert, uniforms = { light = { 0, 0.6, 0.8 } } }
    local plain = { picture(P, draw):image():get(18, 14) }
    assert.is_close(plain, { picture(P * MIRROR, draw):image():get(18, 14) }, 1e-4)
    draw.model = MIRROR
    assert.is_close(plain, { picture(P, draw):image():get(18, 14) }, 1e-4)
  end)
end)
