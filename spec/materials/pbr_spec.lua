-- Expected values come from the glTF 2.0 specification: appendix B, KHR_materials_specular and KHR_lights_punctual.
local F = require "frustum"
require "frustum.busted"
local shading = require "spec.support.shading"

local BLACK, UP, VIEW = { 0, 0, 0 }, F.vec3(0, 0, 1), F.vec3(0, 0, 1)

local function image_of(width, height, color)
  local image = F.image { width = width, height = height, format = "rgba32f" }
  for y = 0, height - 1 do
    for x = 0, width - 1 do
      image:set(x, y, color((x + 0.5) / width, (y + 0.5) / height))
    end
  end
  return image
end

local function texture(...)
  return F.texture(F.image { width = 1, height = 1, format = "rgba32f", data = { ... } }, { opaque = false })
end

-- The color of a quad that faces the eye, with no light but what `uniforms` gives.
local function shown(uniforms, draw)
  draw = draw or {}
  draw.shader, draw.uniforms = draw.shader or F.shaders.pbr, uniforms
  local r, g, b, a =
    shading.render(1, 1, draw, { uniforms = { ambient = BLACK, light_color = BLACK } }):get(0, 0)
  return { r, g, b }, a
end

-- The specification's BRDF, times the cosine.
local function specified(material, normal, light)
  local half, alpha2, color = (light + VIEW):normalize(), material.roughness ^ 4, {}
  local nl, nv, nh = normal:dot(light), normal:dot(VIEW), normal:dot(half)
  local distribution = alpha2 / (math.pi * (nh ^ 2 * (alpha2 - 1) + 1) ^ 2)
  local visibility = 0.5
    / (nv * math.sqrt(alpha2 + (1 - alpha2) * nl ^ 2) + nl * math.sqrt(alpha2 + (1 - alpha2) * nv ^ 2))
  local specular, grazing = distribution * visibility, (1 - VIEW:dot(half)) ^ 5
  for k, base in ipairs(material.color) do
    local fresnel = (material.specular_strength or 1) * (0.04 + 0.96 * grazing)
    local dielectric = (1 - fresnel) * base / math.pi + fresnel * specular
    local metal = specular * (base + (1 - base) * grazing)
    color[k] = math.max(nl, 0) * ((1 - material.metallic) * dielectric + material.metallic * metal)
  end
  return F.vec3():set(color)
end

local function assert_lit(expected, actual)
  assert.is_close({ expected:unpack() }, actual, 1e-4 * (1 + expected:length()))
end

local function facing(normal)
  local x, y, z = normal:unpack()
  return shading.quad():update { normals = { x, y, z, x, y, z, x, y, z, x, y, z } }
end

local function clay(more)
  more.color, more.metallic, more.roughness = { 0.8, 0.4, 0.2 }, 0.25, 0.6
  return more
end

describe("pbr", function()
  it("follows the specification's formulas", function()
    math.randomseed(14)
    local function direction()
      return F.vec3(2 * math.random() - 1, 2 * math.random() - 1, 0.1 + math.random()):normalize()
    end
    for _ = 1, 100 do
      local normal, light = direction(), direction()
      local material = { metallic = math.random(), roughness = 0.1 + 0.9 * math.random(), light = light }
      material.color, material.light_color = { math.random(), math.random(), math.random() }, { 1, 1, 1 }
      material.specular_strength = math.min(2 * math.random(), 1)
      assert_lit(specified(material, normal, light) * math.pi, shown(material, { mesh = facing(normal) }))
    end
  end)

  it("takes metalness from a map's blue, and roughness from its green", function()
    local material = clay { light = UP, light_color = { 1, 1, 1 } }
    local expected = specified(material, UP, UP) * math.pi
    material.metallic, material.roughness, material.metallic_roughness_map =
      0.5, 0.75, texture(9, 0.8, 0.5, 1)
    assert_lit(expected, shown(material))
  end)

  it("adds what it emits, times its map alone", function()
    local uniforms =
      { color = { 1, 0, 0 }, map_emissive = { 8, 4, 2 }, emissive_map = texture(0.5, 0.25, 0, 1) }
    assert.is_close({ 4, 1, 0 }, (shown(uniforms)))
    assert.is_close({ 0, 0.5, 0 }, (shown { color = { 1, 0, 0 }, emissive = { 0, 0.5, 0 } }))
  end)

  it("reads each map by its own uv set and transform", function()
    local ramp = image_of(64, 64, function(u, v)
      return u, v, 0
    end)
    local uv2 = { size = 2, data = { 0.1, 0.2, 0.1, 0.2, 0.1, 0.2, 0.1, 0.2 } }
    local uniforms = { emissive = { 1, 1, 1 }, emissive_map = F.texture(ramp), emissive_map_uv = 2 }
    uniforms.emissive_map_transform = F.translation { 0.5, 0, 0 } * F.scaling(2)
    assert.is_close(
      { 0.7, 0.4, 0 },
      shown(uniforms, { mesh = shading.quad():update { attributes = { uv2 = uv2 } } }),
      1e-3
    )
  end)

  describe("bends the normal by its map, with red along u and green towards the top", function()
    local bent, light = F.vec3(0.36, 0.48, 0.8), F.vec3(0.6, 0.64, 0.48)
    local function check(normal, draw)
      local material =
        clay { light = light, light_color = { 1, 1, 1 }, normal_map = texture(0.68, 0.74, 0.9, 1) }
      assert_lit(specified(material, normal, light) * math.pi, shown(material, draw))
    end
    local function with_tangent(...)
      local data = F.array("f32", { ... }):bytes():rep(4)
      return shading.quad():update { attributes = { tangent = { size = 4, data = data } } }
    end

    it("without tangents", function()
      check(bent, {})
      check(F.vec3(-0.36, 0.48, 0.8), { mesh = shading.quad():update { uvs = { 1, 1, 0, 1, 0, 0, 1, 0 } } })
      check(F.vec3(-0.36, 0.48, 0.8), { model = F.scaling { -1, 1, 1 } })
    end)

    it("along the mesh's tangents", function()
      check(F.vec3(-0.48, 0.36, 0.8), { mesh = with_tangent(0, 1, 0, 1) })
      check(F.vec3(0.36, -0.48, 0.8), { mesh = with_tangent(1, 0, 0, -1) })
      check(F.vec3(-0.36, 0.48, 0.8), { mesh = with_tangent(1, 0, 0, 1), model = F.scaling { -1, 1, 1 } })
    end)

    it("and turns it round on a back face", function()
      check(F.vec3(0.36, -0.48, 0.8), { model = F.rotation({ 0, 1, 0 }, math.pi) })
    end)
  end)

  it("sums point, spot and directional lights", function()
    local way = F.vec3(0, 0.6, 0.8)
    local one = specified(clay {}, UP, way)
    local function lit(...)
      return (shown(clay { lights = F.lights { ... } }))
    end
    local sun, bulb =
      { direction = way * -5, intensity = 3 }, { position = way * 2, intensity = 8, range = 4 }
    assert_lit(one * 3, lit(sun))
    assert_lit(one * (2 * (1 - 0.5 ^ 4)), lit(bulb))
    assert_lit(one * (3 + 2 * (1 - 0.5 ^ 4)), lit(bulb, sun))
    local spot = { position = way, direction = { 0, 0, -1 }, inner = math.acos(0.9), outer = math.acos(0.7) }
    assert_lit(one * 0.25, lit(spot))
    assert_lit(one * 0, lit())
  end)

  it("forgets the lights that are written over", function()
    local sun = { direction = -UP }
    local lights = F.lights { sun, sun }
    assert.equal(lights, F.lights({ sun }, lights))
    assert_lit(specified(clay {}, UP, UP), (shown(clay { lights = lights })))
    assert.error_matches(function()
      F.lights { { color = { 1, 1, 1 } } }
    end, "a position or a direction")
  end)

  it("is seen through as far as it transmits", function()
    assert.near(0.04, select(2, shown { transmission = 1, roughness = 0 }), 1e-4)
    assert.near(1 - 0.96 * 0.25, select(2, shown { transmission = 0.5, color = { 0.5, 0.5, 0.5 } }), 1e-4)
    assert.near(1, select(2, shown { transmission = 1, metallic = 1 }), 1e-4)
  end)

  it("tints what is behind it channel by channel", function()
    local dark =
      { light_color = BLACK, ambient = BLACK, color = { 1, 0.5, 0 }, transmission = 1, roughness = 0 }
    local pane = { mesh = F.shapes.plane(), shader = F.shaders.pbr, uniforms = dark, blend = "sorted" }
    local target = F.target { width = 1, height = 1, color = "rgba32f" }
    target:render { camera = F.fit_camera(pane, { from = { 0, 1, 1e-4 } }), clear = { 0.5, 1, 1, 1 }, pane }
    assert.is_close({ 0.96 * 0.5, 0.96 * 0.5, 0, 1 }, { target:image():get(0, 0) }, 1e-4)
  end)

  it("shows metal under the built-in light, which `ambient` dims", function()
    local gold = { color = { 1, 0.7, 0.3 }, metallic = 1, roughness = 0.2, ambient = { 0.5, 0.5, 0.5 } }
    local sphere = shading.render(
      16,
      16,
      { mesh = F.shapes.sphere { radius = 1 }, shader = F.shaders.pbr, uniforms = gold }
    )
    assert.is_true(sphere:get(8, 3) > 2 * sphere:get(8, 12) and sphere:get(8, 12) > 0.1)
    gold.ambient = BLACK
    assert.is_close(BLACK, (shown(gold)))
  end)

  it("leaves its uniforms harmless to any other shader", function()
    local uniforms = { color = { 1, 0.5, 0 }, metallic = 1, normal_map = texture(0, 0, 1, 1) }
    assert.is_close({ 1, 0.5, 0 }, (shown(uniforms, { shader = F.shaders.unlit })))
  end)
end)

describe("an environment", function()
  -- Radiance that is linear in the direction: 1 plus x, y and z in red, green and blue.
  local linear = F.environment(image_of(64, 32, function(u, v)
    local around, down = (u - 0.5) * 2 * math.pi, v * math.pi
    return 1 + math.cos(around) * math.sin(down), 1 + math.cos(down), 1 + math.sin(around) * math.sin(down)
  end))

  it("of even white hides a white sphere of any material", function()
    local white, sphere =
      F.environment(F.image { width = 1, height = 1, data = "\255\255\255\255" }), F.shapes.sphere()
    for case = 0, 11 do
      local uniforms =
        { environment = white, light_color = BLACK, metallic = case % 3 / 2, roughness = case % 4 / 3 }
      uniforms.specular_strength = 1 - case % 5 / 4
      local draw = { mesh = sphere, model = F.scaling(2), shader = F.shaders.pbr, uniforms = uniforms }
      local image = shading.render(12, 1, draw)
      for x = 0, 11 do
        assert.is_close({ 1, 1, 1, 1 }, { image:get(x, 0) }, 1e-3)
      end
    end
  end)

  it("is reflected by a mirror, and averaged by a matte surface", function()
    for _, normal in ipairs { F.vec3(0.6, 0, 0.8), F.vec3(-0.48, 0.36, 0.8), F.vec3(0, -0.6, 0.8) } do
      local mirrored = normal * (2 * normal.z) - VIEW
      local mirror = { environment = linear, metallic = 1, roughness = 0 }
      assert.is_close(
        { (F.vec3(1, 1, 1) + mirrored):unpack() },
        shown(mirror, { mesh = facing(normal) }),
        0.01
      )
      local matte = { environment = linear, reflectance = BLACK, roughness = 1 }
      local expected = F.vec3(1, 1, 1) + normal * (2 / 3)
      assert.is_close({ expected:unpack() }, shown(matte, { mesh = facing(normal) }), 0.02)
    end
  end)

  it("is not reflected at any angle by a surface with no specular strength", function()
    local matte = { environment = linear, color = BLACK, roughness = 0.1, specular_strength = 0 }
    assert.is_close(BLACK, (shown(matte, { mesh = facing(F.vec3(0.96, 0, 0.28)) })))
  end)

  it("is dimmed by the occlusion map, while direct light is not", function()
    local open, sunlit = shown(clay { environment = linear }), specified(clay {}, UP, UP) * math.pi
    local uniforms = clay { environment = linear, light = UP, light_color = { 1, 1, 1 } }
    uniforms.occlusion_map, uniforms.occlusion_strength = texture(0.2, 1, 1, 1), 0.5
    assert_lit(F.vec3():set(open) * 0.6 + sunlit, (shown(uniforms)))
  end)
end)
