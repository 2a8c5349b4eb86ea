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
    { "mesh:indices", function() return method(mesh(), "indices") end },
    { "shapes", function() return F.shapes.sphere, { radius = 1, segments = 4 } end },
  }
end
