local F = require "frustum"
local files = require "spec.support.files"
local garbage_of = require "spec.support.garbage_of"
local refuses = require("spec.support.geometry").refuses
require "frustum.busted"

local NAN = 0 / 0
local SQUARE = { 0, 0, 0, 2, 0, 0, 2, 2, 0, 0, 2, 0 }
local HALVES = { 1, 2, 3, 1, 3, 4 }

local function square()
  return F.mesh { positions = SQUARE, indices = HALVES }
end

local function random_numbers(count, scale)
  local numbers = {}
  for i = 1, count do
    numbers[i] = (math.random() * 2 - 1) * scale
  end
  return numbers
end

describe("mesh", function()
  it("takes tables, arrays and packed strings alike", function()
    for _, options in ipairs {
      { positions = SQUARE, indices = HALVES },
      { positions = F.array("f64", SQUARE), indices = F.array("u16", HALVES) },
      {
        positions = F.array("f32", SQUARE):bytes(),
        indices = files.pack("u32", 0, 1, 2, 0, 2, 3),
        index_base = 0,
      },
    } do
      local mesh = F.mesh(options)
      assert.same({ SQUARE, HALVES }, { mesh:positions():to_table(), mesh:indices():to_table() })
      assert.same({ 4, 2, "triangles" }, { mesh:vertex_count(), mesh:triangle_count(), mesh:primitive() })
      assert.is_nil(mesh:normals())
    end
  end)

  it("takes the vertices in order without indices", function()
    local lines = F.mesh { positions = SQUARE, primitive = "lines" }
    assert.same({ 1, 2, 3, 4 }, lines:indices():to_table())
    assert.same({ 2, 0 }, { lines:primitive_count(), lines:triangle_count() })
  end)

  it("copies what goes in and what comes out", function()
    local positions = F.array("f32", SQUARE)
    local mesh = F.mesh { positions = positions, indices = HALVES }
    positions[1], mesh:positions()[2] = 9, 9
    assert.same(SQUARE, mesh:positions():to_table())
  end)

  it("names what is wrong", function()
    refuses("'positions'", F.mesh, {})
    refuses("number expected at element 1, got table", F.mesh, { positions = { { 0, 0, 0 } } })
    refuses("a multiple of 9", F.mesh, { positions = SQUARE })
    refuses("a multiple of 3", F.mesh, { positions = SQUARE, indices = { 1, 2 } })
    refuses("index_base = 0", F.mesh, { positions = SQUARE, indices = { 0, 1, 2 } })
    refuses("at element 3, got 1.5", F.mesh, { positions = SQUARE, indices = { 1, 2, 1.5 } })
    refuses("16 numbers expected", F.mesh, { positions = SQUARE, indices = HALVES, colors = SQUARE })
    refuses("unknown option", F.mesh, { positions = SQUARE, indexes = HALVES })
    refuses("needs triangles", F.mesh, { positions = SQUARE, primitive = "points", normals = "smooth" })
  end)

  it("finds a bad index wherever it is", function()
    for place = 1, 39 do
      for _, bad in ipairs { 0, 5, 2 ^ 31 + 1, 2 ^ 32 - 1 } do
        local indices = F.array("u32", files.pack("u32", 4):rep(39))
        indices[place] = bad
        refuses(("at element %d,"):format(place), F.mesh, { positions = SQUARE, indices = indices })
      end
    end
  end)

  it("bounds only the vertices in use that hold no NaN", function()
    local mesh = F.mesh { positions = { 9, 9, 9, 1, 2, 3, -1, 4, 3, 50, NAN, 50 }, indices = { 2, 3, 4 } }
    assert.is_close({ { -1, 2, 3 }, { 1, 4, 3 } }, { mesh:bounds() })
    assert.is_close({ { 0, 3, 3 }, math.sqrt(2) }, { mesh:bounding_sphere() })
    assert.same({ nil, "the mesh is empty" }, { F.mesh({ positions = {} }):bounds() })
  end)

  it("is updated whole or not at all", function()
    local mesh, moved = square(), F.translation({ 0, 0, 5 }):transform_points(SQUARE)
    refuses("'indices'", mesh.update, mesh, { positions = moved, indices = { 1, 2, 3, 1, 3, 5 } })
    refuses("'uvs'", mesh.update, mesh, { positions = moved, uvs = { 0, 0, 0, 0, 0, 0, 0, "x" } })
    refuses("12 numbers expected", mesh.update, mesh, { positions = { 1, 2, 3 } })
    assert.same(
      { SQUARE, HALVES, false },
      { mesh:positions():to_table(), mesh:indices():to_table(), mesh:has("uvs") }
    )
    mesh:update { positions = moved, uvs = { 0, 0, 1, 0, 1, 1, 0, 1 } }
    assert.is_close({ { 0, 0, 5 }, { 2, 2, 5 } }, { mesh:bounds() })
    assert.same({ 0, 0, 1, 0, 1, 1, 0, 1 }, mesh:uvs():to_table())
  end)

  it("weights smooth normals by angle, across vertices that only share a position", function()
    -- Three faces of a cube about the origin, one of them cut in two there.
    local positions = {
      0,
      0,
      0,
      1,
      0,
      0,
      1,
      1,
      0,
      0,
      0,
      0,
      1,
      1,
      0,
      0,
      1,
      0,
      0,
      0,
      0,
      0,
      5,
      0,
      0,
      0,
      1,
      -0.0,
      0,
      0,
      0,
      0,
      1,
      1,
      0,
      0,
    }
    local normals, third = F.mesh({ positions = positions, normals = "smooth" }):normals(), math.sqrt(1 / 3)
    for _, vertex in ipairs { 1, 4, 7, 10 } do
      assert.is_close({ third, third, third }, normals:gather({ vertex }, 3))
    end
    assert.is_close({ 0, 0, 1 }, normals:gather({ 3 }, 3))
  end)

  it("makes no garbage in a frame of updates and rays", function()
    local mesh, changes = square(), { positions = SQUARE, indices = HALVES, normals = "smooth" }
    local origin, direction, min, max, draws =
      F.vec3(1, 1, 1), F.vec3(0, 0, -1), F.vec3(0, 0, 0), F.vec3(0, 0, 0), { { mesh = mesh } }
    assert.equal(
      0,
      garbage_of(function()
        mesh:update(changes):raycast(origin, direction)
        mesh:bounds(min, max)
        F.bounds(draws, min, max)
      end)
    )
  end)
end)

describe("mesh:raycast", function()
  it("gives t, the triangle and the weights, from either side", function()
    assert.is_close({ 1.5, 1, 0.25, 0.5, 0.25 }, { square():raycast({ 1.5, 0.5, 3 }, { 0, 0, -2 }) })
    assert.is_close({ 3, 2, 0.25, 0.25, 0.5 }, { square():raycast({ 0.5, 1.5, -3 }, { 0, 0, 1 }) })
    assert.is_nil(square():raycast({ 1, 1, 3 }, { 0, 0, 1 }))
    assert.is_nil(square():raycast({ 1, 1, 3 }, { 0, 0, -1 }, 3.5))
    assert.is_nil(F.mesh({ positions = SQUARE, primitive = "lines" }):raycast({ 1, 0, 3 }, { 0, 0, -1 }))
  end)

  it("agrees with testing every triangle, before and after updates", function()
    math.randomseed(3)
    local mesh, hits = F.mesh { positions = random_numbers(9 * 300, 1) }, 0
    for round = 1, 3 do
      local p = files.corners { { mesh = mesh, model = F.mat4() } }
      for _ = 1, 30 do -- enough for the later ones to go through the tree
        local origin, direction, nearest, triangle = random_numbers(3, 1), random_numbers(3, 3), nil, nil
        for i = 1, #p, 9 do
          local t = F.ray_triangle(
            origin,
            direction,
            { p[i], p[i + 1], p[i + 2] },
            { p[i + 3], p[i + 4], p[i + 5] },
            { p[i + 6], p[i + 7], p[i + 8] }
          )
          if t and t < (nearest or math.huge) then
            nearest, triangle, hits = t, (i + 8) / 9, hits + 1
          end
        end
        local t, index = mesh:raycast(origin, direction)
        assert.same({ nearest, triangle }, { t, index })
      end
      local positions, indices = random_numbers(9 * 300, 1), {}
      positions[5], positions[50] = NAN, math.huge
      for i = 1, 900 do
        indices[i] = math.random(900)
      end
      mesh:update(round == 1 and { positions = positions } or { indices = indices })
    end
    assert.is_true(hits > 50)
  end)

  it("lets no ray out of a closed surface, even through its vertices and edges", function()
    local mesh = F.shapes.box()
    mesh:update {
      positions = F.compose({ 70, 0.3, -9 }, F.quat_from_axis_angle({ 1, 2, 3 }, 1), { 1, 2, 3 })
        :transform_points(mesh:positions()),
    }
    local p, origin = files.corners { { mesh = mesh, model = F.mat4() } }, F.vec3(70.01, 0.32, -9.03)
    for i = 1, #p - 3, 3 do
      for step = 0, 15 do
        local target = F.vec3(p[i], p[i + 1], p[i + 2]):lerp({ p[i + 3], p[i + 4], p[i + 5] }, step / 16)
        assert.is_number(mesh:raycast(origin, target - origin))
      end
    end
  end)
end)
