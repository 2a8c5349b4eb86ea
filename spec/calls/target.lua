local F = require "frustum"
local fixtures = require "spec.calls.fixtures"

local target, method, draws, pass = fixtures.target, fixtures.method, fixtures.draws, fixtures.pass
local drawn = fixtures.drawn

return function()
  -- stylua: ignore
  return {
    { "target", function()
      return F.target, { width = 9, height = 5, samples = 2, color = "rgba32f", ids = true,
        shading = "sample", filter = "tent" }
    end },
    { "target:new_target", function() return method(target(), "new_target", { width = 3, height = 2 }) end },
    { "target:distance_image", function() return method(drawn(), "distance_image") end },
    { "target:z_image", function() return method(drawn(), "z_image") end },
    { "target:render with a second camera", function()
      local second = pass(draws())
      second.clear, second.camera = nil, second.camera * F.translation { 0, 0, -1 }
      return method(drawn(), "render", second)
    end },
    { "target:render of sorted draws", function()
      local glass = { mesh = F.mesh { positions = { -1, -1, 0, 1, -1, 0, 0, 1, 0 } }, blend = "sorted", id = 1 }
      return method(target(), "render", pass { glass, draws(), glass })
    end },
    { "target:render", function() return method(target(), "render", pass(draws())) end },
  }
end
