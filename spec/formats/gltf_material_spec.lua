local F = require "frustum"
local files = require "spec.support.files"
local new_document = require "spec.support.gltf"
require "frustum.busted"

local BLACK = { baseColorFactor = { 0, 0, 0, 1 } }

describe("a glTF material", function()
  local folder = files.folder_for_block()
  local document, json, primitive
  before_each(function()
    document = new_document()
    json, primitive = document.json, document.primitive
    json.textures, json.images = {}, {}
    primitive.attributes.TEXCOORD_0 = document:numbers("f32", "VEC2", 0, 0, 1, 0, 0, 1)
  end)

  -- A use of a new texture, with one row of pixels.
  local function texture(...)
    json.images[#json.images + 1] = { bufferView = document:view(files.png(...)) }
    json.textures[#json.textures + 1] = { source = #json.images - 1 }
    return { index = #json.textures - 1 }
  end

  local function load(material)
    json.materials, primitive.material = { material }, material and 0
    return folder:load("a.glb", document:glb())
  end

  local function seen(model, x)
    return files.pixel(model, x or 0.25, 0.25)
  end

  -- What pbr shows for the same triangle with these uniforms.
  local function expected(uniforms)
    local mesh = F.mesh { positions = { 0, 0, 0, 1, 0, 0, 0, 1, 0 }, uvs = { 0, 0, 1, 0, 0, 1 } }
    return seen { mesh = mesh, shader = F.shaders.pbr, uniforms = uniforms }
  end

  -- The light that a material adds to the same one without emission.
  local function emitted(material, x)
    local with = seen(load(material), x)
    material.emissiveFactor = nil
    local without = seen(load(material), x)
    return { with[1] - without[1], with[2] - without[2], with[3] - without[3], with[4] }
  end

  it("is by default a rough white metal with one side, whatever the vertices' alpha", function()
    primitive.attributes.COLOR_0 = document:numbers("f32", "VEC4", 1, 1, 1, 0, 1, 1, 1, 0, 1, 1, 1, 0)
    local model = load(nil)
    assert.is_close(expected { metallic = 1, roughness = 1 }, seen(model))
    assert.equal("back", model[1].cull)
  end)

  it("takes metal, roughness, occlusion and normals from their maps as linear", function()
    local packed, tilted = texture(128, 102, 51, 0), texture(191, 128, 238, 255)
    local model = load {
      pbrMetallicRoughness = { metallicRoughnessTexture = packed, roughnessFactor = 0.5 },
      occlusionTexture = { index = packed.index, strength = 0.5 },
      normalTexture = { index = tilted.index, scale = 2 },
    }
    local function data(...)
      return F.texture(F.image { width = 1, height = 1, format = "rgba8", data = string.char(...) })
    end
    local uniforms = { metallic = 0.2, roughness = 0.2, occlusion_strength = 0.5, normal_scale = 2 }
    uniforms.occlusion_map, uniforms.normal_map = data(128, 0, 0, 255), data(191, 128, 238, 255)
    assert.is_close(expected(uniforms), seen(model), 1e-3)
    assert.equal(model[1].uniforms.occlusion_map, model[1].uniforms.metallic_roughness_map)
  end)

  it("maps specular-glossiness, ior and specular onto the reflectance", function()
    local glossy = {
      diffuseFactor = { 0, 0, 0, 1 },
      glossinessFactor = 0.5,
      specularGlossinessTexture = texture(255, 255, 0, 204),
    }
    assert.is_close(
      expected { color = { 0, 0, 0 }, reflectance = { 1, 1, 0 }, roughness = 0.6 },
      seen(load { extensions = { KHR_materials_pbrSpecularGlossiness = glossy } }),
      1e-2
    )
    local tinted =
      { specularFactor = 0.5, specularColorFactor = { 1, 2, 9 }, specularTexture = texture(0, 0, 0, 102) }
    local model = load {
      pbrMetallicRoughness = { metallicFactor = 0 },
      extensions = { KHR_materials_ior = { ior = 3 }, KHR_materials_specular = tinted },
    }
    local uniforms = { roughness = 1, reflectance = { 0.25, 0.5, 1 }, specular_strength = 0.2 }
    assert.is_close(expected(uniforms), seen(model), 1e-3)
    assert.same({}, model.warnings)
  end)

  it("adds its emission, times its map and strength, whatever the vertex colors", function()
    primitive.attributes.COLOR_0 = document:numbers("f32", "VEC3", 1, 0, 0, 1, 0, 0, 1, 0, 0)
    local material = {
      emissiveFactor = { 1, 0.5, 0 },
      emissiveTexture = texture(64, 64, 64, 0),
      extensions = { KHR_materials_emissive_strength = { emissiveStrength = 8 } },
    }
    local gray = F.srgb("#404040").x
    assert.is_close({ 8 * gray, 4 * gray, 0, 1 }, emitted(material), 2e-3)
  end)

  it("emits only where its mask leaves it", function()
    json.samplers = { { magFilter = 9728 } }
    local pbr = { baseColorFactor = { 0, 0, 0, 1 }, baseColorTexture = texture(0, 0, 0, 255, 0, 0, 0, 0) }
    json.textures[1].sampler = 0
    local function material()
      return { pbrMetallicRoughness = pbr, alphaMode = "MASK", emissiveFactor = { 0, 1, 0 } }
    end
    assert.is_close(
      { { 0, 1, 0, 1 }, { 0, 0, 0, 0 } },
      { emitted(material(), 0.25), emitted(material(), 0.7) },
      1e-3
    )
  end)

  it("shows points without normals as their color plus their emission", function()
    primitive.mode = 0
    local model = load {
      pbrMetallicRoughness = { baseColorFactor = { 0.5, 0, 0, 1 } },
      emissiveFactor = { 0.25, 1, 1 },
      emissiveTexture = texture(255, 255, 0, 255),
    }
    assert.is_close({ 0.75, 1, 0, 1 }, files.pixel(model, 0, 0), 1e-3)
  end)

  it("gives each map its own uv set and transform", function()
    json.samplers = { { magFilter = 9728, minFilter = 9728 } }
    local base, glow = texture(0, 0, 0, 255), texture(255, 0, 0, 255, 0, 255, 0, 255)
    json.textures[2].sampler = 0
    base.extensions = { KHR_texture_transform = { offset = { 0.4, 0 }, scale = { 1, 3 }, rotation = 1 } }
    local function glow_with(transform)
      glow.extensions = { KHR_texture_transform = transform }
      return emitted {
        pbrMetallicRoughness = { baseColorTexture = base },
        emissiveTexture = glow,
        emissiveFactor = { 1, 1, 1 },
      }
    end
    primitive.attributes.TEXCOORD_1 = document:numbers("f32", "VEC2", 0.7, 0, 0.7, 0, 0.7, 0)
    local red, green = { 1, 0, 0, 1 }, { 0, 1, 0, 1 }
    assert.is_close({ red, green }, { glow_with(nil), glow_with { scale = { 3, 1 } } }, 1e-3)
    assert.is_close(
      { green, red },
      { glow_with { texCoord = 1 }, glow_with { texCoord = 1, offset = { 0.5, 0 } } },
      1e-3
    )
  end)

  it("magnifies and minifies as its sampler says", function()
    local material =
      { pbrMetallicRoughness = { baseColorTexture = texture(0, 0, 0, 255, 255, 255, 255, 255) } }
    material.extensions, json.textures[1].sampler = { KHR_materials_unlit = {} }, 0
    json.samplers = { { magFilter = 9728, minFilter = 9987 } }
    assert.is_close({ 0, 0, 0, 1 }, seen(load(material), 0.45))
    primitive.attributes.TEXCOORD_0 = document:numbers("f32", "VEC2", 0, 0, 1001, 0, 0, 1001)
    assert.is_close({ 0.5, 0.5, 0.5, 1 }, seen(load(material)), 0.01)
  end)

  it("lets what is behind glass through", function()
    local glass = load {
      pbrMetallicRoughness = { metallicFactor = 0, roughnessFactor = 0 },
      extensions = { KHR_materials_transmission = { transmissionFactor = 1 } },
    }
    local card = { mesh = glass[1].mesh, model = F.translation { 0, 0, -0.5 }, shader = F.shaders.unlit }
    card.uniforms = { color = { 1, 0, 0 } }
    assert.is_close({ 1, 0, 0, 1 }, seen { glass, card }, 0.15)
  end)

  it("cuts glass by its mask, and tints with what is left", function()
    local function through(alpha)
      local glass = load {
        alphaMode = "MASK",
        pbrMetallicRoughness = {
          metallicFactor = 0,
          roughnessFactor = 0,
          baseColorFactor = { 1, 0, 0, alpha },
        },
        extensions = { KHR_materials_transmission = { transmissionFactor = 1 } },
      }
      return seen { glass, { mesh = glass[1].mesh, model = F.translation { 0, 0, -0.5 } } }
    end
    assert.is_close({ 1, 1, 1, 1 }, through(0.4), 0.01)
    assert.is_close({ 1, 0, 0, 1 }, through(0.6), 0.15)
  end)

  it("sorts the faces of a translucent mesh by depth", function()
    local near_then_far = files.pack("f32", 0, 0, 0.5, 1, 0, 0.5, 0, 1, 0.5) .. document.binary:sub(1, 36)
    local colors = files.pack("f32", 1, 0, 0, 0.5):rep(3) .. files.pack("f32", 0, 0, 1, 1):rep(3)
    primitive.attributes = {
      POSITION = document:accessor("f32", "VEC3", 6, { bufferView = document:view(near_then_far) }),
      COLOR_0 = document:accessor("f32", "VEC4", 6, { bufferView = document:view(colors) }),
    }
    assert.is_close(
      { 0.5, 0, 0.5, 1 },
      seen(load { alphaMode = "BLEND", extensions = { KHR_materials_unlit = {} } }),
      1e-3
    )
  end)

  it("takes another shader even if it is a mask", function()
    local model = load { alphaMode = "MASK", emissiveFactor = { 0, 1, 0 } }
    local own = F.shader {
      uniforms = { color = { 0, 0, 0, 0 } },
      fragment = function(_, u)
        return u.color
      end,
    }
    for _, shader in ipairs { F.shaders.phong, F.shaders.unlit, own } do
      model[1].shader = shader
      assert.equal(1, seen(model)[4])
    end
  end)

  it("keeps working, without glowing all over, when the shader is swapped", function()
    local dark = texture(0, 0, 0, 255)
    local model = load {
      pbrMetallicRoughness = BLACK,
      normalTexture = dark,
      emissiveTexture = dark,
      emissiveFactor = { 1, 1, 1 },
    }
    local own = F.shader {
      uniforms = { color = { 1, 1, 1, 1 }, opaque = false, specular = { 0, 0, 0 }, shininess = 1 },
      fragment = function(_, u)
        return u.color
      end,
    }
    for _, shader in ipairs { F.shaders.phong, own } do
      model[1].shader = shader
      assert.is_close({ 0, 0, 0, 1 }, seen(model))
    end
  end)
end)
