local F = require "frustum"
local fixtures = require "spec.calls.fixtures"

return function()
  -- stylua: ignore
  return {
    { "shader:glsl", function() return fixtures.method(F.shaders.unlit, "glsl", { maps = { "map" } }) end },
  }
end
