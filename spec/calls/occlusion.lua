local F = require "frustum"
local fixtures = require "spec.calls.fixtures"

local camera, boxes, mesh, occlusion = fixtures.camera, fixtures.boxes, fixtures.mesh, fixtures.occlusion
local method, draws = fixtures.method, fixtures.draws

return function()
  -- stylua: ignore
  return {
    { "occlusion", function() return F.occlusion, { width = 9, height = 7 } end },
    { "occlusion:render", function() return method(occlusion(), "render", { camera = camera(), draws() }) end },
    { "occlusion:cull", function()
      return method(occlusion():render { camera = camera(), draws() }, "cull", boxes(), { 1, 2 })
    end },
    { "mesh:raycast", function() return method(mesh(), "raycast", { 0.2, 0, 1 }, { 0, 0, -1 }) end },
    { "mesh:raycast_many", function() return method(mesh(), "raycast_many", { 0.2, 0, 1, 0, 0, -1 }) end },
  }
end
