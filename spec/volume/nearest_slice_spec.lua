local F = require "frustum"
local volumes = require "spec.support.volumes"
require "frustum.busted"

local parallel, pixel, render = volumes.parallel, volumes.pixel, volumes.render

-- Labels 0 to 5 in blocks, with much empty space.
local function labels(type)
  return volumes.make({ 21, 13, 17 }, function(i, j, k)
    return i > 9 and k > 3 and (math.floor(i / 2) * 7 + math.floor(j / 3) * 3 + k * k) % 6 * 20 or 0
  end, { type = type, spacing = { 1, 1.5, 0.8 } })
end

local COLORS = F.transfer {
  { 0, 0, 0, 0, 0 },
  { 10, 9, 9, 9, 50 }, -- in no voxel
  { 20, 1, 0, 0, 0.2 },
  { 40, 0, 1, 0, 0.9 },
  { 60, 0, 0, 1, 0 },
  { 80, 0, 0, 0, 0 },
  { 80, 1, 1, 0, 0.1 },
  { 100, 0, 1, 1, 0.05 },
}
local MODEL = F.rotation({ 1, 2, 3 }, 0.4)
local CAMERA = F.perspective { fov_y = 0.35, aspect = 1, near = 1, far = 200 }
  * F.look_at({ -30, 30, 40 }, MODEL:transform_point { 14, 10, 8 })

local function nearest_value(volume, point)
  local place, size = point / volume:spacing(), { volume:size() }
  local function index(axis, position)
    return math.max(0, math.min(size[axis] - 1, math.floor(position)))
  end
  return volume:get(index(1, place.x), index(2, place.y), index(3, place.z))
end

-- The value, length and start of each stretch of a pixel's ray between the faces of voxels.
local function stretches(volume, x, y, size)
  local origin, direction = CAMERA:ray(x + 0.5, y + 0.5, size, size)
  local inverse = MODEL:inverse()
  origin, direction = inverse:transform_point(origin), inverse:transform_direction(direction):normalize()
  local enter, exit = F.ray_box(origin, direction, volume:bounds())
  local cuts, list = { enter, exit }, {}
  for _, axis in ipairs(enter and { "x", "y", "z" } or {}) do
    for face = 1, 21 do
      local t = (face * volume:spacing()[axis] - origin[axis]) / direction[axis]
      cuts[#cuts + 1] = t > enter and t < exit and t or nil
    end
  end
  table.sort(enter and cuts or {})
  for i = 2, enter and #cuts or 0 do
    local value = nearest_value(volume, origin + direction * ((cuts[i - 1] + cuts[i]) / 2))
    list[i - 1] = { value, cuts[i] - cuts[i - 1], MODEL:transform_point(origin + direction * cuts[i - 1]) }
  end
  return list
end

local function for_each_ray(options, check)
  for _, type in ipairs { "u8", "i16", "u16", "f32" } do
    local draw = { volume = labels(type), transfer = COLORS, model = MODEL, filter = "nearest" }
    draw.mode, draw.level = options.mode, options.level
    local image, target = render(9, { camera = CAMERA, draw })
    for i = 0, 80 do
      local x, y = i % 9, math.floor(i / 9)
      check(stretches(draw.volume, x, y, 9), pixel(image, x, y), (target:depth_image():get(x, y)))
    end
  end
end

describe("the nearest filter", function()
  it("composites each voxel as a box of one value", function()
    for_each_ray({}, function(list, seen)
      local color = F.vec4(0, 0, 0, 0)
      for _, stretch in ipairs(list) do
        local r, g, b, extinction = COLORS:sample(stretch[1])
        color = color + F.vec4(r, g, b, 1) * ((1 - color.w) * (1 - math.exp(-extinction * stretch[2])))
      end
      assert.is_close(color, seen, 1.5e-3)
    end)
  end)

  it("mixes with another volume as it composites alone", function()
    local draw = { volume = labels "u8", transfer = COLORS, model = MODEL, filter = "nearest" }
    local faint = { volume = draw.volume, transfer = volumes.fog(1e-7), model = MODEL }
    local alone, mixed = render(9, { camera = CAMERA, draw }), render(9, { camera = CAMERA, draw, faint })
    for i = 0, 80 do
      assert.is_close(pixel(alone, i % 9, math.floor(i / 9)), pixel(mixed, i % 9, math.floor(i / 9)), 0.01)
    end
  end)

  it("lights a label where it is entered, even when another volume overlaps it", function()
    local ball = volumes.make({ 24, 24, 24 }, function(i, j, k)
      return F.vec3(i - 12, j - 11, k - 10):length() < 10 and (i < 12 and 20 or 100) or 0
    end, { type = "u8" })
    local draw = { volume = ball, transfer = COLORS, model = MODEL, filter = "nearest", lit = true }
    local faint = { volume = labels "u8", transfer = volumes.fog(1e-7), model = MODEL }
    local alone, mixed = render(16, { camera = CAMERA, draw }), render(16, { camera = CAMERA, draw, faint })
    for i = 0, 255 do
      assert.is_close(
        pixel(alone, i % 16, math.floor(i / 16)),
        pixel(mixed, i % 16, math.floor(i / 16)),
        0.01
      )
    end
  end)

  it("projects the highest voxel", function()
    for_each_ray({ mode = "max" }, function(list, seen)
      local highest = 0
      for _, stretch in ipairs(list) do
        highest = math.max(highest, stretch[1])
      end
      local r, g, b = COLORS:sample(highest)
      assert.is_close({ r, g, b, highest > 0 and 1 or 0 }, seen, 1e-6)
    end)
  end)

  it("puts an isosurface on the faces of voxels", function()
    for_each_ray({ mode = "iso", level = 50 }, function(list, _, depth)
      local expected = 1
      for i = #list, 2, -1 do
        if (list[i][1] < 50) ~= (list[1][1] < 50) then
          expected = select(3, CAMERA:project(list[i][3], 9, 9))
        end
      end
      assert.is_close(expected, depth, 1e-6)
    end)
  end)

  it("gives each of thousands of labels its own point of the transfer", function()
    local points, data = {}, {}
    for i = 1, 4096 do
      data[i] = i < 4000 and i or i * 1000
      points[i] = { data[i], i % 7 / 7, i / 4096, 0, 99 }
    end
    local volume = F.volume { size = { 64, 64, 1 }, type = "f32", data = data }
    local draw = { volume = volume, transfer = F.transfer(points), filter = "nearest" }
    local image = render(64, { camera = parallel({ 32, 32, 0 }, { 0, 0, -1 }, 32), draw })
    for i = 1, 4096, 13 do
      local seen = pixel(image, (i - 1) % 64, 63 - math.floor((i - 1) / 64))
      assert.is_close({ points[i][2], points[i][3], 0, 1 }, seen, 1e-5)
    end
  end)
end)

describe("a slice", function()
  local PLANE = F.plane({ -1, 0.4, 2 }, MODEL:transform_point { 14, 10, 8.3 })

  it("shows the transfer's color on its plane, and is clear where that has no extinction", function()
    local volume, shown = labels "u8", 0
    local _, extent = volume:bounds()
    for _, filter in ipairs { "linear", "nearest" } do
      local draw = {
        volume = volume,
        transfer = COLORS,
        model = MODEL,
        mode = "slice",
        plane = PLANE,
        filter = filter,
        id = 7,
      }
      local image, target = render(15, { camera = CAMERA, draw }, { ids = true })
      for i = 0, 224 do
        local x, y = i % 15, math.floor(i / 15)
        local origin, direction = CAMERA:ray(x + 0.5, y + 0.5, 15, 15)
        local point = origin + direction * F.ray_plane(origin, direction, PLANE)
        local inside = MODEL:inverse():transform_point(point)
        local value = filter == "linear" and volume:sample(inside / extent) or nearest_value(volume, inside)
        local r, g, b, extinction = COLORS:sample(value)
        local shows = extinction > 0 and F.box(volume:bounds()):contains(inside)
        assert.is_close(shows and { r, g, b, 1 } or { 0, 0, 0, 0 }, pixel(image, x, y), 5e-3)
        assert.is_close(
          shows and select(3, CAMERA:project(point, 15, 15)) or 1,
          (target:depth_image():get(x, y)),
          1e-6
        )
        assert.equal(shows and 7 or 0, (target:id_image():get(x, y)))
        shown = shown + (shows and 1 or 0)
      end
    end
    assert.is_true(shown > 100)
  end)

  it("lies over an earlier one on the same plane, whatever their grids", function()
    local function slice(side, model, transfer)
      model = model * F.translation { -side / 2, -side / 2, -side / 2 }
      return {
        volume = volumes.block(side, side, side),
        model = model,
        transfer = transfer,
        mode = "slice",
        plane = PLANE,
      }
    end
    local red = slice(200, MODEL, volumes.fog(1, 1, 0, 0))
    local blue = slice(3, F.scaling(77), volumes.fog(1, 0, 0, 1))
    for _, samples in ipairs { 1, 4 } do
      local image = render(16, { camera = CAMERA, red, blue }, { samples = samples })
      assert.is_close({ 0, 0, 1, 1 }, pixel(image:resize(1, 1), 0, 0), 1e-5)
    end
  end)

  it("is whole on a face of the box, and nothing when it is seen edge-on", function()
    local draw = { volume = volumes.block(9, 9, 9), transfer = volumes.fog(1), mode = "slice" }
    for _, z in ipairs { 0, 9 } do
      draw.plane = F.plane(0, 0, 1, -z)
      local image = render(8, { camera = parallel({ 4, 4, z }, { 0.3, 0.2, -1 }, 2), draw })
      assert.is_close({ 1, 1, 1, 1 }, pixel(image:resize(1, 1), 0, 0), 1e-5)
    end
    local image = render(3, { camera = parallel({ 4, 4, 9 }, { 1, 0, 0 }, 2), draw })
    assert.same({ 0, 0, 0, 0 }, pixel(image, 1, 1))
  end)

  it("needs a plane", function()
    assert.error_matches(function()
      render(1, { camera = CAMERA, { volume = labels "u8", transfer = COLORS, mode = "slice" } })
    end, "'plane'")
  end)
end)

describe("a volume", function()
  it("gives back its voxels, and a transfer its points", function()
    local data = F.array("u8", { 5, 0, 5, 9, 0, 0, 7, 5, 5, 5, 5, 200 })
    local volume = F.volume { size = { 3, 2, 2 }, type = "u8", data = data, slope = 2, intercept = -1 }
    assert.same({ "u8", data:bytes(), 2, -1 }, { volume:type(), volume:bytes(), volume:scale() })
    assert.same({ 17, 13, 399 }, { volume:get(0, 1, 0), volume:get(0, 0, 1), volume:get(2, 1, 1) })
    assert.same({ -1, 9, 13, 17, 399 }, volume:labels())
    assert.same({ { 1, 2, 3, 4, 5 } }, F.transfer({ { 1, 2, 3, 4, 5 } }):points())
  end)

  it("samples bytes as it does any other type, whatever its size", function()
    for _, size in ipairs { { 16, 16, 16 }, { 37, 17, 20 }, { 17, 19, 21 } } do
      local function value(i, j, k)
        return (i * i * 7 + j * 31 + k * k * 13 + i * k) % 256
      end
      local bytes, floats = volumes.make(size, value, { type = "u8" }), volumes.make(size, value)
      assert.equal(F.array("u8", F.array("f32", floats:bytes())):bytes(), bytes:bytes())
      for _, mode in ipairs { "composite", "max", "iso" } do
        local function picture(volume)
          local transfer = F.transfer { { 0, 1, 0, 0, 0 }, { 255, 0, 1, 1, 0.1 } }
          local draw = { volume = volume, transfer = transfer, mode = mode, level = 215.3, lit = true }
          return F.array("f32", render(8, { camera = parallel({ 8, 8, 10 }, { 1, 2, 3 }, 14), draw }):bytes())
            :to_table()
        end
        assert.is_close(picture(floats), picture(bytes), 5e-3)
      end
    end
  end)

  it("takes its data in pieces of any length, and counts them", function()
    local function from(pieces)
      return F.volume {
        size = { 3, 2, 1 },
        type = "u8",
        data = function()
          return table.remove(pieces, 1)
        end,
      }
    end
    assert.equal("\1\2\3\4\5\6", from({ "\1", { 2, 3, 4 }, F.array("f32", { 5, 6 }) }):bytes())
    for count, pieces in pairs { [2] = { "ab" }, [7] = { "abcd", "efg" } } do
      assert.error_matches(function()
        from(pieces)
      end, "6 values expected for size 3 x 2 x 1, got " .. count)
    end
  end)

  it("gives missing voxels the value that is asked for", function()
    local options =
      { size = { 4, 1, 1 }, type = "f32", data = { 0 / 0, -2, 7, -3.4028234e38 }, slope = 2, nan = 1 }
    local volume = F.volume(options)
    assert.same({ 1, 1, 2 }, { volume:get(0, 0, 0), volume:get(3, 0, 0), volume:nan_count() })
    assert.same({ 0, 5 }, { F.volume({ size = { 3, 1, 1 }, type = "f32", data = { 0, 5, 2e37 } }):range() })
  end)
end)
