local F = require "frustum"
local fixtures = require "spec.calls.fixtures"

local array, mesh, method = fixtures.array, fixtures.mesh, fixtures.method

return function()
  -- stylua: ignore
  return {
    { "mesh", function()
      return F.mesh, { positions = array(), indices = { 0, 1, 2 }, index_base = 0, normals = "smooth",
        uvs = ("\0"):rep(32), colors = F.array("u8", 16), primitive = "triangles" }
    end },
    { "mesh:update", function()
      return method(mesh(), "update", { positions = array(), indices = { 3, 2, 1, 4, 3, 1 },
        normals = "smooth", uvs = { 0, 0, 1, 0, 1, 1, 0, 1 } })
    end },
    { "a creased mesh", function()
      return F.mesh, { positions = array(), indices = { 1, 2, 3, 1, 4, 3 }, normals = "smooth", crease = 0.5,
        attributes = { heat = { size = 1, data = { 1, 2, 3, 4 } }, flow = { size = 3, data = array() } } }
    end },
    { "mesh:update of attributes", function()
      return method(mesh():update { attributes = { heat = { size = 3, data = array() } } }, "update",
        { attributes = { heat = { data = array() }, tangent = { size = 3, data = array() } } })
    end },
    { "mesh:attribute", function() return method(mesh(), "attribute", "positions", F.array("f32", 12)) end },
    { "mesh:attributes", function() return method(mesh(), "attributes") end },
    { "a draw of an attribute", function()
      local heated = mesh():update { attributes = { heat = { size = 3, data = array() } } }
      local shader = F.shader { attributes = { wind = 0.5 }, fragment = function(v)
        return F.vec3(1, 1, 0) * v.heat * v.wind
      end }
      return method(fixtures.target(), "render", { camera = fixtures.camera(), { mesh = heated, shader = shader } })
    end },
    { "mesh:indices", function() return method(mesh(), "indices") end },
    { "shapes", function() return F.shapes.sphere, { radius = 1, segments = 4 } end },
  }
end
