local F = require "frustum"
local fixtures = require "spec.calls.fixtures"

local matrix, camera, target, occlusion =
  fixtures.matrix, fixtures.camera, fixtures.target, fixtures.occlusion
local method, draws, scene = fixtures.method, fixtures.draws, fixtures.scene

return function()
  -- stylua: ignore
  return {
    { "bounds", function() return F.bounds, draws() end },
    { "check_draws", function() return F.check_draws, draws(), {} end },
    { "check_pass", function() return F.check_pass, { camera = camera(), clear = true, draws() }, {} end },
    { "fit_camera of points", function() return F.fit_camera, { { 0, 0, 0 }, { 1, -2, 3 }, { 4, 1, 0 } } end },
    { "fit_camera", function()
      return F.fit_camera, draws(), { aspect = 2, fov_y = 1, from = { 0, 1, 1 }, up = { 0, 1, 0 },
        margin = 0.1, orthographic = false }
    end },
    { "scene", function() return F.scene end },
    { "scene:add", function()
      return method(scene(), "add", draws(), { model = matrix(), bounds = { { -3, -3, -3 }, { 3, 3, 3 } },
        occluder = true })
    end },
    { "scene:add of water", function() return method(scene(), "add", F.water { level = -0.5 }) end },
    { "scene:move", function() local s, object = scene() return method(s, "move", object, matrix()) end },
    { "scene:refit", function() local s, object = scene() return method(s, "refit", object) end },
    { "scene:remove", function() local s, object = scene() return method(s, "remove", object) end },
    { "scene:cull", function()
      return method(scene(draws()), "cull", camera(), { occlusion = occlusion(), cull = true })
    end },
    { "mirror", function()
      return F.mirror, { model = matrix(), width = 2, height = 3, color = { 1, 1, 0.5 }, id = 2 }
    end },
    { "mirror:outline", function() return method(F.mirror(), "outline", {}) end },
    { "portal", function() return F.portal, { model = F.mat4(), exit = matrix() } end },
    { "water", function()
      return F.water, { level = -0.5, size = 9, depth = 2, clarity = 3, ripple = 0.1, wavelength = 2,
        glitter = 1, resolution = 0.5 }
    end },
    { "scene:render", function()
      return method(scene(F.mirror { model = F.translation { 0, 0, 1 } }, F.portal { exit = matrix() },
        F.water { level = -0.5 }), "render", target(), { camera = camera(), clear = true, recursion = 2 })
    end },
    { "shadow", function() return F.shadow, { light = { 1, 2, 1 }, size = 16, softness = 1 } end },
    { "shadow:render", function()
      return method(F.shadow { light = { 1, 2, 1 }, size = 16 }, "render", (scene()))
    end },
    { "shadow:render for a camera", function()
      return method(F.shadow { light = { 1, 2, 1 }, size = 16, target = target() }, "render", scene(draws()),
        { camera = camera(), bounds = { { -3, -3, -3 }, { 3, 3, 3 } } })
    end },
    { "top_down", function()
      return F.top_down, target(), scene(), { camera = camera(), from = { 0, 1, 1 }, viewport = { 0, 0, 9, 9 } }
    end },
  }
end
