local F = require "frustum"

-- Calls `visit` with each triangle's corners and their normals.
local function each_triangle(mesh, visit)
  local positions, normals, indices = mesh:positions(), mesh:normals(), mesh:indices()
  local function vector(values, corner)
    local last = 3 * indices[corner]
    return F.vec3(values[last - 2], values[last - 1], values[last])
  end
  for i = 1, #indices, 3 do
    visit(
      { vector(positions, i), vector(positions, i + 1), vector(positions, i + 2) },
      { vector(normals, i), vector(normals, i + 1), vector(normals, i + 2) }
    )
  end
end

local SOLIDS = {
  { "box", { width = 2, height = 3, depth = 5 }, volume = 30, max = { 1, 1.5, 2.5 } },
  { "sphere", { radius = 2 }, volume = 4 / 3 * math.pi * 8, max = { 2, 2, 2 } },
  { "cylinder", { radius = 2, height = 3 }, volume = math.pi * 4 * 3, max = { 2, 1.5, 2 } },
  { "cylinder", { radius = 2, top_radius = 0, height = 3 }, volume = math.pi * 4, max = { 2, 1.5, 2 } },
  { "torus", { radius = 3, tube_radius = 1 }, volume = 2 * math.pi ^ 2 * 3, max = { 4, 1, 4 } },
}

describe("shapes", function()
  for _, solid in ipairs(SOLIDS) do
    local name = solid[1] .. (solid[2].top_radius and " with a point" or "")

    it("makes a " .. name .. " of the right size and volume", function()
      local mesh, volume = F.shapes[solid[1]](solid[2]), 0
      each_triangle(mesh, function(p)
        volume = volume + p[1]:dot(p[2]:cross(p[3])) / 6
      end)
      assert.near(solid.volume, volume, 0.02 * solid.volume)
      local min, max = mesh:bounds()
      assert.near(0, (max - solid.max):length(), 1e-6)
      assert.near(0, (min + solid.max):length(), 1e-6)
    end)

    it("closes the " .. name .. ", with unit normals that agree with the winding", function()
      local unmatched, worst = {}, 1
      local function key(a, b)
        return ("%.17g "):rep(6):format(a.x + 0, a.y + 0, a.z + 0, b.x + 0, b.y + 0, b.z + 0)
      end
      each_triangle(F.shapes[solid[1]](solid[2]), function(p, normals)
        local face = (p[2] - p[1]):cross(p[3] - p[1]):normalize()
        for i = 1, 3 do
          worst = math.min(worst, face:dot(normals[i]), 2 - normals[i]:length())
          local edge, twin = key(p[i], p[i % 3 + 1]), key(p[i % 3 + 1], p[i])
          if unmatched[twin] then
            unmatched[twin] = nil
          else
            unmatched[edge] = true
          end
        end
      end)
      assert.is_true(worst > 0.98)
      assert.is_nil(next(unmatched))
    end)
  end

  it("fits each solid to the unit cube by default", function()
    for _, name in ipairs { "plane", "box", "sphere", "cylinder", "torus" } do
      local _, max = F.shapes[name]():bounds()
      assert.same({ 0.5, 0.5 }, { max.x, max.z })
    end
  end)

  it("makes a plane that faces up, with uv (0, 0) at its far left", function()
    local mesh, area = F.shapes.plane { width = 4, depth = 2, segments = 3 }, 0
    each_triangle(mesh, function(p)
      area = area + (p[2] - p[1]):cross(p[3] - p[1]).y / 2
    end)
    assert.near(8, area, 1e-5)
    assert.equal(18, mesh:triangle_count())
    assert.same({ -2, -1, 0, 0 }, { mesh:positions()[1], mesh:positions()[3], mesh:uvs()[1], mesh:uvs()[2] })
  end)
end)
