local F = require "frustum"
local garbage_of = require "spec.support.garbage_of"
local geometry = require "spec.support.geometry"
local process = require "spec.support.process"

local HUGE, NAN = math.huge, 0 / 0
local refuses = geometry.refuses

local function square()
  return F.mesh { positions = { 0, 0, 0, 2, 0, 0, 2, 2, 0, 0, 2, 0 }, indices = { 1, 2, 3, 1, 3, 4 } }
end

local function append(list, ...)
  for _, point in ipairs { ... } do
    list[#list + 1], list[#list + 2], list[#list + 3] = point:unpack()
  end
end

local function triangles_of(mesh)
  local numbers, corners = mesh:positions():gather(mesh:indices(), 3):to_table(), {}
  for i = 1, #numbers, 3 do
    corners[#corners + 1] = F.vec3(numbers[i], numbers[i + 1], numbers[i + 2])
  end
  return corners
end

local function assert_agrees_with_every_triangle(mesh, rays)
  local corners, hits = triangles_of(mesh), 0
  local distances, triangles = mesh:raycast_many(rays)
  for ray = 1, #rays / 6 do
    local origin = F.vec3(rays[6 * ray - 5], rays[6 * ray - 4], rays[6 * ray - 3])
    local direction, nearest, triangle = F.vec3(rays[6 * ray - 2], rays[6 * ray - 1], rays[6 * ray]), HUGE, 0
    for i = 1, #corners, 3 do
      local t = F.ray_triangle(origin, direction, corners[i], corners[i + 1], corners[i + 2])
      if t and t < nearest then
        nearest, triangle = t, (i + 2) / 3
      end
    end
    assert.same({ F.array("f32", { nearest })[1], triangle }, { distances[ray], triangles[ray] })
    local t, index = mesh:raycast(origin, direction)
    assert.same({ nearest, triangle }, { t or HUGE, index or 0 })
    hits = hits + math.min(triangle, 1)
  end
  assert.is_true(hits > #rays / 30, hits)
end

describe("mesh:raycast_many", function()
  it("gives t and the triangle of each ray, from any bulk data", function()
    local rays = { 1.5, 0.5, 3, 0, 0, -2, 0.5, 1.5, -3, 0, 0, 1, 1, 1, 3, 0, 0, 1, 1, 1, 1, 0, 0, -1 }
    for _, given in ipairs { rays, F.array("f32", rays), F.array("f64", rays), F.array("f32", rays):bytes() } do
      local t, triangles = square():raycast_many(given)
      assert.same({ { 1.5, 3, HUGE, 1 }, { 1, 2, 0, 1 } }, { t:to_table(), triangles:to_table() })
    end
    assert.equal(0, #square():raycast_many {})
  end)

  it("misses with a ray that is no ray, and at a mesh without triangles", function()
    local t, triangles = square():raycast_many { 1, 1, 0, 0, 0, 0, NAN, 1, 1, 0, 0, -1, 1, 1, 1, 0, 0, -HUGE }
    assert.same({ { HUGE, HUGE, HUGE }, { 0, 0, 0 } }, { t:to_table(), triangles:to_table() })
    t, triangles = F.mesh({ positions = { 0, 0, 0 }, primitive = "points" })
      :raycast_many { 0, 0, 1, 0, 0, -1 }
    assert.same({ HUGE, 0 }, { t[1], triangles[1] })
  end)

  it("agrees with testing every triangle, at any scale, as the mesh changes", function()
    local random = geometry.random(1)
    for _, place in ipairs { { 1, 0 }, { 1e-20, 0 }, { 1e20, 0 }, { 1, 1e5 } } do
      local scale, center = place[1], F.vec3(place[2], -place[2], 0)
      local function soup()
        local positions = {}
        for _ = 1, 300 do
          local at, size = center + random.point(scale), scale * 2 ^ random.between(-5, 0)
          append(positions, at, at + random.point(size), at + random.point(size))
        end
        positions[5], positions[50] = NAN, HUGE
        return positions
      end
      local mesh, rays = F.mesh { positions = soup() }, {}
      for i = 1, 40 do
        local along_axis = i % 4 == 0 and F.vec3(0, -1, 0)
        append(
          rays,
          center + random.point(scale),
          (along_axis or random.point(1)) * 10 ^ random.between(-3, 3)
        )
      end
      assert_agrees_with_every_triangle(mesh, rays)
      assert_agrees_with_every_triangle(mesh:update { positions = soup() }, rays)
    end
  end)

  it("takes the lowest of equal triangles, and copes with sizes that double", function()
    local same, growing, rays = {}, {}, {}
    for i = 1, 200 do
      local size = 2 ^ (i - 100)
      append(same, F.vec3(0, 0, 0), F.vec3(4, 0, 0), F.vec3(0, 4, 0))
      append(growing, F.vec3(0, 0, -size), F.vec3(size, 0, -size), F.vec3(0, size, -size))
    end
    for i = 1, 20 do
      append(rays, F.vec3(2 ^ (1 - 4 * i), 1e-30, 1), F.vec3(0, 0, -1))
    end
    assert_agrees_with_every_triangle(F.mesh { positions = same }, rays)
    assert_agrees_with_every_triangle(F.mesh { positions = growing }, rays)
  end)

  it("lets no ray out of a closed surface, even through its vertices and edges", function()
    local mesh, rays = F.shapes.sphere { segments = 24 }, {}
    local model = F.compose({ 70, 0.3, -9 }, F.quat_from_axis_angle({ 1, 2, 3 }, 1), { 1, 2, 3 })
    local corners = triangles_of(mesh:update { positions = model:transform_points(mesh:positions()) })
    local origin = F.vec3(70.01, 0.32, -9.03)
    for i = 2, #corners do
      append(rays, origin, corners[i] - origin, origin, corners[i]:lerp(corners[i - 1], 0.25) - origin)
    end
    for _, given in ipairs { rays, F.array("f32", rays) } do
      assert.is_nil(
        select(2, mesh:raycast_many(given)):bytes():gsub("....", { ["\0\0\0\0"] = "miss" }):find "miss"
      )
    end
  end)

  it("gives the same answers for any thread count and instruction set", function()
    local script = [[
      local F, rays, sum = require "frustum", {}, 0
      for i = 1, 12000 do rays[i] = i * i % 1009 / 1009 - 0.5 end
      for _, array in ipairs { F.shapes.torus { segments = 150 }:raycast_many(rays) } do
        for i, value in ipairs(array:to_table()) do sum = sum + i * math.min(value, 1e5) end
      end
      io.write(("%.17g"):format(sum))]]
    local expected = process.run('require "frustum".threads(1)' .. script)
    assert.is_true(tonumber(expected) > 0)
    for _, set in ipairs { "sse2", "avx2", "avx512" } do
      local output = process.run('require "frustum".threads(3)' .. script, { FRUSTUM_CPU = set })
      assert.is_true(output == expected or output:find "bad FRUSTUM_CPU" ~= nil, set)
    end
  end)

  it("fills `out` arrays without garbage, even the rays' own", function()
    local mesh, rays = square(), F.array("f32", { 1.5, 0.5, 3, 0, 0, -2, 0.5, 1.5, -3, 0, 0, 1 })
    local t, triangles = F.array("f32", 9), F.array("u32", 9)
    assert.equal(triangles, select(2, mesh:raycast_many(rays, t, triangles)))
    assert.equal(0, garbage_of(mesh.raycast_many, mesh, rays, t, triangles))
    assert.same({ 1.5, 3 }, t:to_table())
    assert.same({ 1.5, 3 }, mesh:raycast_many(rays, rays):to_table())
  end)

  it("refuses misuse, and changes nothing", function()
    local mesh, t = square(), F.array("f32", { 7, 7 })
    refuses("'rays'", mesh.raycast_many, mesh, { 1, 2, 3, 4 }, t)
    refuses("'rays'", mesh.raycast_many, mesh, { 1, 2, 3, 4, 5, {} }, t)
    refuses("room for 3", mesh.raycast_many, mesh, F.array("f32", 18), t)
    refuses("u32 array expected", mesh.raycast_many, mesh, F.array("f32", 6), t, t)
    assert.same({ 7, 7 }, t:to_table())
  end)
end)
