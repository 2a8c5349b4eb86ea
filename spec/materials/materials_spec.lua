local F = require "frustum"
require "frustum.busted"
local shading = require "spec.support.shading"

local function rendered(name, uniforms, draw)
  draw = draw or {}
  draw.shader, draw.uniforms = F.shaders[name], uniforms
  return { shading.render(1, 1, draw):get(0, 0) }
end

local function texture(r, g, b, a)
  return F.texture(F.image { width = 1, height = 1, format = "rgba32f", data = { r, g, b, a } })
end

describe("materials", function()
  it("unlit is the color times the vertex color times the map", function()
    local color, map = { 1, 0.5, 0.5, 0.5 }, texture(0.5, 1, 0.5, 0.5)
    local mesh = shading.quad(F.array("f32", { 0.5, 0.5, 1, 0.5 }):bytes():rep(4))
    assert.is_close({ 1, 1, 1, 1 }, rendered("unlit"))
    assert.is_close({ 0.5, 0.5, 0.25, 0.25 }, rendered("unlit", { color = color, map = map }))
    assert.is_close({ 0.5, 0.25, 0.5, 0.25 }, rendered("unlit", { color = color }, { mesh = mesh }))
    assert.is_close(
      { 0.25, 0.25, 0.25, 0.125 },
      rendered("unlit", { color = color, map = map }, { mesh = mesh })
    )
    assert.is_close({ 0.5, 1, 0.5, 1 }, rendered("unlit", { map = map, opaque = true }))
  end)

  it("take each other's uniforms, but for the commonest", function()
    local masked = { cutoff = 0.5, metallic = 1, shininess = 8, emissive = { 0, 0, 0 } }
    assert.is_close(rendered("phong", { shininess = 8 }), rendered("phong", masked))
    assert.is_close({ 1, 1, 1, 1 }, rendered("unlit", masked))
    assert.error_matches(function()
      rendered("unlit", { light = { 0, 1, 0 } })
    end, "unknown uniform")
  end)

  it("lambert follows the cosine", function()
    local uniforms =
      { light = { 0, 4, 3 }, light_color = { 1, 2, 0 }, ambient = { 0, 0, 0 }, color = { 0.5, 1, 1 } }
    assert.is_close({ 0.3, 1.2, 0, 1 }, rendered("lambert", uniforms))
    uniforms.light = { 0, 4, -3 }
    assert.is_close({ 0, 0, 0, 1 }, rendered("lambert", uniforms))
  end)

  it("phong adds a highlight at the halfway vector, but not in the shade", function()
    local uniforms = { light = { 0, 4, 3 }, light_color = { 1, 1, 1 }, color = { 0, 0, 0 } }
    uniforms.specular, uniforms.shininess = { 1, 0, 0 }, 6
    assert.is_close({ 0.6 * math.cos(math.acos(0.6) / 2) ^ 6, 0, 0, 1 }, rendered("phong", uniforms))
    uniforms.light = { 0, 4, -3 }
    assert.is_close({ 0, 0, 0, 1 }, rendered("phong", uniforms))
  end)

  it("lights both sides of a face alike, with no uniforms", function()
    for _, name in ipairs { "lambert", "phong" } do
      local front = rendered(name)
      assert.is_true(front[1] > 0.4 and front[1] < 1)
      assert.is_close(front, rendered(name, nil, { model = F.rotation({ 0, 1, 0 }, math.pi) }))
      assert.is_close(front, rendered(name, nil, { model = F.scaling { -1, 1, 1 } }))
    end
  end)

  it("lights the side that is seen, however the camera flips or mirrors the picture", function()
    local line = F.mesh { positions = { -2, 0, 0, 2, 0, 0 }, primitive = "lines" }
    local uniforms = { light = { 0, 0, 1 }, light_color = { 1, 1, 1 }, ambient = { 0, 0, 0 } }
    for case = 0, 31 do
      local function has(bit)
        return math.floor(case / bit) % 2 == 1
      end
      local top = has(1) and -0.5 or 0.5
      local lens =
        { left = -0.5, right = 0.5, bottom = -top, top = top, near = 1, far = 9, left_handed = has(2) }
      local camera = (has(4) and F.perspective or F.orthographic)(lens)
        * (has(2) and F.look_at_lh or F.look_at)({ 0, 0, 3 }, { 0, 0, 0 })
        * F.scaling { has(8) and -1 or 1, 1, 1 }
      for _, mesh in ipairs { shading.quad(), line } do
        local model = F.rotation({ 0, 1, 0 }, has(16) and math.pi or 0)
        local draw = { mesh = mesh, model = model, shader = F.shaders.lambert, uniforms = uniforms }
        assert.is_close(1, (shading.render(1, 1, draw, { camera = camera }):get(0, 0)))
      end
    end
  end)

  it("shows normals", function()
    assert.is_close({ 0.5, 0.5, 1, 1 }, rendered("normals"))
  end)

  it("cuts out below the cutoff, and is opaque above it", function()
    for _, name in ipairs { "unlit", "lambert", "phong" } do
      local map = texture(1, 1, 1, 0.4)
      assert.same({ 0, 0, 0, 0 }, rendered(name .. "_cutout", { map = map }))
      assert.is_close(rendered(name), rendered(name .. "_cutout", { map = map, cutoff = 0.3 }))
    end
  end)
end)
