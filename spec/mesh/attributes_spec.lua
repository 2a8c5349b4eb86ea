local F = require "frustum"
local shading = require "spec.support.shading"
local sl = F.sl

local function quad_with(attributes)
  return shading.quad():update { attributes = attributes }
end

local function constant(...)
  local data = {}
  for k = 1, 4 * select("#", ...) do
    data[k] = select((k - 1) % select("#", ...) + 1, ...)
  end
  return { size = select("#", ...), data = data }
end

local function assert_color(expected, draw, x, y)
  local got = { shading.render(4, 4, draw):get(x or 1, y or 1) }
  for k, number in ipairs(expected) do
    assert.near(number, got[k], 1e-5)
  end
end

describe("a named attribute", function()
  it("is interpolated for the fragment function, as uvs are", function()
    local mesh = quad_with { place = { size = 2, data = shading.quad():uvs() } }
    local shader = F.shader {
      fragment = function(v)
        return { v.place.x - v.uv.x, v.place.y - v.uv.y, sl.dx(v.place.x) }
      end,
    }
    assert_color({ 0, 0, 0.25 }, { mesh = mesh, shader = shader }, 2, 1)
  end)

  it("takes its size from each mesh", function()
    local shader = F.shader {
      fragment = function(v)
        return F.vec3(1, 1, 0.5) * v.tint
      end,
    }
    for _ = 1, 2 do
      assert_color({ 0.5, 0.5, 0.25 }, { mesh = quad_with { tint = constant(0.5) }, shader = shader })
      assert_color(
        { 0.1, 0.2, 0.4 },
        { mesh = quad_with { tint = constant(0.1, 0.2, 0.8) }, shader = shader }
      )
    end
    local draw = { mesh = quad_with { tint = constant(1, 1) }, shader = shader }
    assert.matches("attributes_spec.lua:%d+:.*vec2", select(2, pcall(shading.render, 4, 4, draw)))
  end)

  it("reaches the vertex function, which may move the mesh by it", function()
    local shader = F.shader {
      vertex = function(v)
        return { position = v.position + v.offset, twice = 2 * v.heat }
      end,
      fragment = function(v)
        return sl.vec3(v.twice, v.heat, v.offset.x)
      end,
    }
    local draw = { mesh = quad_with { offset = constant(1, 0, 0), heat = constant(0.25) }, shader = shader }
    assert_color({ 0, 0, 0, 0 }, draw, 1, 1)
    assert_color({ 0.5, 0.25, 1, 1 }, draw, 2, 1)
  end)

  it("may be one of sixteen", function()
    local attributes = {}
    for k = 1, 16 do
      attributes["a" .. k] = constant(0, 0, k)
    end
    local shader = F.shader {
      fragment = function(v)
        local sum = 0
        for k = 1, 16 do
          sum = sum + v["a" .. k].z
        end
        return sl.vec3(sum, 0, 0)
      end,
    }
    local mesh = quad_with(attributes)
    assert_color({ 136 }, { mesh = mesh, shader = shader })
    assert.error_matches(function()
      mesh:update { attributes = { more = constant(1) } }
    end, "at most 16")
  end)

  it("needs no declaring when many are read before any is used", function()
    local shader = F.shader {
      fragment = function(v)
        local a, b, c, d, e, f = v.a, v.b, v.c, v.d, v.e, v.f
        return { a.w + b.z, c.y + d.y, e.x + f.x }
      end,
    }
    local four, two = constant(1, 2, 3, 4), constant(5, 6)
    local mesh = quad_with { a = four, b = four, c = two, d = four, e = two, f = constant(7) }
    assert_color({ 7, 8, 12 }, { mesh = mesh, shader = shader })
  end)

  it("must be in the mesh, unless the shader gives a default", function()
    local function fragment(v)
      return v.tint
    end
    assert.error_matches(function()
      shading.render(4, 4, { shader = F.shader { fragment = fragment } })
    end, "attribute 'tint' expected")
    local shader = F.shader { fragment = fragment, attributes = { tint = { 0.5, 0, 1 } } }
    assert_color({ 0.5, 0, 1 }, { shader = shader })
    assert.error_matches(function()
      shading.render(4, 4, { mesh = quad_with { tint = constant(1) }, shader = shader })
    end, "'tint' of size 3 expected, got size 1")
  end)

  it("is turned by the model if it is the tangent", function()
    local shader = F.shader {
      fragment = function(v)
        return sl.vec3(v.tangent.xy, v.tangent.w)
      end,
    }
    local draw = { mesh = quad_with { tangent = constant(1, 0, 0, 1) }, shader = shader }
    draw.model = F.translation { 0, 0, 0.5 } * F.rotation({ 0, 0, 1 }, math.pi / 2)
    assert_color({ 0, 1, 1 }, draw)
    draw.model = F.scaling { -1, 1, 1 }
    assert_color({ -1, 0, -1 }, draw)
  end)

  it("is read back, listed and updated whole or not at all", function()
    local mesh = quad_with { heat = constant(1) }
    local version = mesh:version()
    assert.same({ heat = 1 }, mesh:attributes())
    assert.is_true(mesh:has "heat")
    assert.is_nil(mesh:attribute "cold")
    assert.error_matches(function()
      mesh:update { attributes = { heat = constant(2), cold = { size = 1, data = { 1, 2, 3, "4" } } } }
    end, "cold")
    assert.error_matches(function()
      mesh:update { attributes = { heat = constant(2, 2) } }
    end, "size 1 expected, got 2")
    assert.same({ version, { heat = 1 } }, { mesh:version(), mesh:attributes() })
    assert.same({ 1, 1, 1, 1 }, mesh:attribute("heat"):to_table())
    mesh:update { attributes = { heat = { data = { 5, 6, 7, 8 } } } }
    assert.same({ 5, 6, 7, 8 }, mesh:attribute("heat"):to_table())
    assert.is_true(mesh:version() > version)
  end)

  it("needs a name that a shader can read", function()
    for _, name in ipairs { "uv", "normals", "depth", "2nd", "a b", "a\0", "", 1 } do
      assert.error_matches(function()
        quad_with { [name] = constant(1) }
      end, "name .* expected")
    end
  end)
end)

describe("a crease", function()
  -- A prism of n sides around the y axis, with both caps, whose faces share their vertices.
  local function prism(n, radius)
    local positions, indices, heights = {}, {}, {}
    for k = 0, 2 * n - 1 do
      local angle = 2 * math.pi * (k % n) / n
      heights[k + 1] = k < n and -1 or 1
      for axis, number in ipairs { radius * math.sin(angle), heights[k + 1], radius * math.cos(angle) } do
        positions[3 * k + axis] = number
      end
    end
    local function add(...)
      for _, vertex in ipairs { ... } do
        indices[#indices + 1] = vertex
      end
    end
    for k = 1, n do
      add(k, k % n + 1, n + k, k % n + 1, n + k % n + 1, n + k)
    end
    for k = 2, n - 1 do
      add(1, k + 1, k, n + 1, n + k, n + k + 1)
    end
    local attributes = { height = { size = 1, data = heights } }
    return { positions = positions, indices = indices, normals = "smooth", attributes = attributes }
  end

  local function assert_round_with_flat_caps(mesh, n)
    local positions, normals, indices = mesh:positions(), mesh:normals(), mesh:indices()
    for corner = 1, #indices do
      local at = 3 * indices[corner] - 2
      local place = F.vec3(positions[at], positions[at + 1], positions[at + 2])
      local expected = corner <= 6 * n and F.vec3(place.x, 0, place.z):normalize() or F.vec3(0, place.y, 0)
      assert.near(0, expected:distance { normals[at], normals[at + 1], normals[at + 2] }, 1e-5)
      assert.equal(place.y, mesh:attribute("height")[indices[corner]])
    end
  end

  it("keeps sharper edges sharp and the rest smooth, also when the mesh is updated", function()
    local options = prism(16, 1)
    options.crease = math.rad(30)
    local mesh = F.mesh(options)
    assert.equal(64, mesh:vertex_count())
    assert_round_with_flat_caps(mesh, 16)
    assert_round_with_flat_caps(mesh:update { positions = prism(16, 3).positions, normals = "smooth" }, 16)
  end)

  it("outlasts an update with the indices that the mesh was made of", function()
    local options = prism(24, 1)
    options.crease = math.rad(30)
    assert_round_with_flat_caps(F.mesh(options):update { indices = options.indices, normals = "smooth" }, 24)
  end)

  it("finds the same edges where no vertices are shared", function()
    local shared = F.mesh(prism(16, 1))
    local height = { size = 1, data = shared:attribute("height"):gather(shared:indices(), 1) }
    local positions = shared:positions():gather(shared:indices(), 3)
    local mesh =
      F.mesh { positions = positions, normals = "smooth", crease = 0.5, attributes = { height = height } }
    assert.equal(#shared:indices(), mesh:vertex_count())
    assert_round_with_flat_caps(mesh, 16)
  end)

  it("gives each face of a cube its own corners", function()
    local options = prism(4, 1)
    options.crease = math.rad(89)
    assert.equal(24, F.mesh(options):vertex_count())
    options.crease = math.rad(90)
    assert.equal(8, F.mesh(options):vertex_count())
  end)

  it("is refused in degrees, or without smooth normals", function()
    assert.error_matches(function()
      F.mesh { positions = {}, normals = "smooth", crease = 30 }
    end, "radians")
    assert.error_matches(function()
      F.mesh { positions = {}, crease = 1 }
    end, "smooth")
  end)
end)
