local F = require "frustum"
local fixtures = require "spec.calls.fixtures"

return function()
  -- stylua: ignore
  return {
    { "environment", function() return F.environment, fixtures.image() end },
    { "lights", function()
      return F.lights, { { direction = { 0, -1, 0 }, color = { 1, 1, 0.5 } },
        { position = { 0, 2, 0 }, direction = { 0, -1, 1 }, intensity = 3, range = 9, inner = 0.1, outer = 0.5 } }
    end },
    { "a draw of pbr", function()
      local uniforms = { metallic = 0.5, normal_map = F.texture(fixtures.image()), transmission = 0.2,
        environment = F.texture(fixtures.image()), lights = F.lights { { position = { 0, 1, 1 } } } }
      return fixtures.method(fixtures.target(), "render",
        { camera = fixtures.camera(), { mesh = fixtures.mesh(), shader = F.shaders.pbr, uniforms = uniforms } })
    end },
  }
end
