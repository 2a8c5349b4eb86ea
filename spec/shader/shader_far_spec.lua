-- A scene must look the same wherever in the world it stands.
local F = require "frustum"
require "frustum.busted"

local sl = F.sl
local SIZE = 24

local LENSES = {
  perspective = F.perspective { fov_y = 0.8, aspect = 1, near = 0.1, far = 50 },
  orthographic = F.orthographic { left = -2, right = 2, bottom = -2, top = 2, near = 0.1, far = 50 },
}
local SUN = F.orthographic { left = -3, right = 3, bottom = -3, top = 3, near = 1, far = 20 }
local SLOPE = F.mesh { positions = { -9, 0.3, 9, 9, -0.4, 9, 0, 0.2, -9 } }
local UNIFORMS =
  { lamp = "vec3", to_local = "mat4", sun = "projection", camera = "projection", plane = "vec4" }

local function picture(shader, lens, place, mesh)
  local camera = lens * F.look_at(place + { 1, 4, 2 }, place)
  local target = F.target { width = SIZE, height = SIZE, color = "rgba32f" }
  target:render {
    camera = camera,
    clear = true,
    uniforms = {
      lamp = place + { 1, 2, 1 },
      to_local = F.rotation({ 1, 2, 3 }, 1) * F.translation(-place),
      sun = SUN * F.look_at(place + { 3, 8, 1 }, place),
      camera = camera,
      plane = F.plane({ 1, 2, 2 }, place),
    },
    { mesh = mesh or SLOPE, model = F.translation(place), shader = shader, point_size = SIZE },
  }
  return F.array("f32", target:image():bytes()):to_table()
end

local function assert_same_far_away(shader, mesh)
  for _, lens in pairs(LENSES) do
    local expected = picture(shader, lens, F.vec3(0, 0, 0), mesh)
    for _, x in ipairs { 1234.5, 1e6, 1e8 } do
      assert.is_close(expected, picture(shader, lens, F.vec3(x, 0.3 * x, -0.7 * x), mesh), 2e-3)
    end
  end
end

describe("far from the origin", function()
  -- stylua: ignore
  for name, fragment in pairs {
    ["the way to the eye"] = function(v) return sl.normalize(v.eye - v.position) end,
    ["the way from the eye"] = function(v) return v.position - v.eye end,
    ["the way to a lamp"] = function(v, u) return sl.vec4(u.lamp - v.position, sl.distance(v.position, u.lamp)) end,
    ["a point midway"] = function(v, u) return (v.position + v.eye) / 2 - u.lamp end,
    ["a matrix's product"] = function(v, u) return u.to_local * sl.vec4(v.position, 1) end,
    ["a plane's distance"] = function(v, u) return sl.vec3(sl.dot(u.plane, sl.vec4(v.position, 1))) end,
    ["a shadow lookup"] = function(v, u) return sl.vec3(sl.project(u.sun, v.position + v.normal * 0.03)) end,
    ["an unprojected point"] = function(v, u) return sl.unproject(u.camera, v.screen_uv, v.depth) - u.lamp end,
    ["a position's slope"] = function(v) return sl.dx(v.position) end,
  } do
    it(name .. " is the same", function()
      assert_same_far_away(F.shader { uniforms = UNIFORMS, fragment = fragment })
    end)
  end

  it("lit surfaces and points are the same", function()
    assert_same_far_away(F.shaders.phong)
    assert_same_far_away(F.shaders.phong, F.mesh { positions = { 0, 0, 0 }, primitive = "points" })
  end)

  it("v.position and v.eye are still in world space", function()
    local place = F.vec3(1e6, -2e6, 3e6)
    for name, expected in pairs { position = place, eye = place + { 1, 4, 2 } } do
      local shader = F.shader {
        fragment = function(v)
          return v[name]
        end,
      }
      local values = picture(shader, LENSES.perspective, place)
      local middle = 4 * (SIZE + 1) * SIZE / 2
      assert.is_true(
        (expected - { values[middle + 1], values[middle + 2], values[middle + 3] }):length() < 0.6
      )
    end
  end)
end)
