require "frustum.busted"
local F = require "frustum"
local geometry = require "spec.support.geometry"

describe("rays", function()
  local MIN, MAX = { 0, 0, 0 }, { 1, 1, 1 }

  it("enter and leave a box", function()
    assert.same({ 1, 1.5 }, { F.ray_box({ 0.5, 0.5, 3 }, { 0, 0, -2 }, MIN, MAX) })
    assert.same({ 0, 0.5 }, { F.ray_box({ 0.5, 0.5, 0.5 }, { 1, 0, 0 }, MIN, MAX) })
    assert.same({ 1, 1 }, { F.ray_box({ -1, 1, 0.5 }, { 1, -1, 0 }, MIN, MAX) })
    assert.is_nil(F.ray_box({ 0.5, 0.5, 3 }, { 0, 0, 1 }, MIN, MAX))
    assert.is_nil(F.ray_box({ 0.5, 0.5, 3 }, { 0, 0, -1 }, { 0 / 0, 0, 0 }, MAX))
  end)

  it("run along a box's face", function()
    for _, zero in ipairs { 0.0, -1 / math.huge } do
      assert.same({ 1, 2 }, { F.ray_box({ 0, 0.5, -1 }, { zero, 0, 1 }, MIN, MAX) })
      assert.same({ 1, 2 }, { F.ray_box({ 1, 1, -1 }, { zero, zero, 1 }, MIN, MAX) })
      assert.is_nil(F.ray_box({ -1e-300, 0.5, -1 }, { zero, 0, 1 }, MIN, MAX))
    end
  end)

  it("meet a sphere, however small and far", function()
    assert.same({ 3, 7 }, { F.ray_sphere({ 3, 0, 0 }, { 0, 0, 2 }, { 0, 0, 10 }, 5) })
    assert.same({ 0, 5 }, { F.ray_sphere({ 0, 0, 10 }, { 0, 1, 0 }, { 0, 0, 10 }, 5) })
    assert.is_nil(F.ray_sphere({ 0, 0, 0 }, { 0, 0, -1 }, { 0, 0, 10 }, 5))
    assert.is_close(1e9 - 0.004, F.ray_sphere({ 0.003, 0, 0 }, { 0, 0, 1 }, { 0, 0, 1e9 }, 0.005), 1e-6)
    assert.is_nil(F.ray_sphere({ 0.006, 0, 0 }, { 0, 0, 1 }, { 0, 0, 1e9 }, 0.005))
  end)

  it("meet a plane from either side", function()
    local floor = F.plane(0, 1, 0, -1)
    assert.equal(2, F.ray_plane({ 0, 5, 0 }, { 1, -2, 0 }, floor))
    assert.equal(1, F.ray_plane({ 0, 0, 0 }, { 0, 1, 0 }, floor))
    assert.is_nil(F.ray_plane({ 0, 5, 0 }, { 0, 1, 0 }, floor))
    assert.is_nil(F.ray_plane({ 0, 0, 0 }, { 1, 0, 0 }, floor))
  end)

  it("meet a triangle at the point that they were aimed at", function()
    local random = geometry.random(1)
    for _ = 1, 200 do
      local a, b, c, origin = random.point(5), random.point(5), random.point(5), random.point(9)
      local u, v = random.between(-0.3, 1), random.between(-0.3, 1)
      local direction = (a * u + b * v + c * (1 - u - v) - origin) / 4
      local expected = math.min(u, v, 1 - u - v) > 0 and { 4, u, v, 1 - u - v } or {}
      assert.is_close(expected, { F.ray_triangle(origin, direction, a, b, c) }, 1e-9)
      assert.is_nil(F.ray_triangle(origin, -direction, a, b, c))
    end
  end)

  it("never slip through the shared edges and vertex of a fan", function()
    local random = geometry.random(2)
    for _ = 1, 100 do
      local place, rim = random.affine(100), {}
      for i = 1, 5 do
        rim[i] = place:transform_point { math.cos(1.25 * i), math.sin(1.25 * i), 0 }
      end
      local hub, origin =
        place:transform_point { 0, 0, 0 }, place:transform_point(random.point(1) + { 0, 0, 9 })
      for _, target in ipairs { hub, hub:lerp(rim[1], 0.3), hub:lerp(rim[3], 0.7) } do
        local t
        for i = 1, 5 do
          t = t or F.ray_triangle(origin, target - origin, hub, rim[i], rim[i % 5 + 1])
        end
        assert.is_close(1, t, 1e-9)
      end
    end
  end)

  it("need a direction", function()
    geometry.refuses("'direction' (non-zero", F.ray_box, MIN, { 0, 0, 0 }, MIN, MAX)
  end)
end)

describe("barycentric", function()
  it("weighs the corners, in either winding", function()
    assert.same({ 0.25, 0.25, 0.5 }, { F.barycentric({ 0, 0 }, { 4, 0 }, { 0, 4 }, { 1, 2 }) })
    assert.same({ 0.25, 0.5, 0.25 }, { F.barycentric({ 0, 0 }, { 0, 4 }, { 4, 0 }, { 1, 2 }) })
    assert.same({ -1, 1, 1 }, { F.barycentric({ 0, 0 }, { 4, 0 }, { 0, 4 }, { 4, 4 }) })
    geometry.failed("no area", F.barycentric({ 0, 0 }, { 1, 1 }, { 2, 2 }, { 0.1, 0.7 }))
  end)
end)
