local F = require "frustum"
local both = require "spec.love.both"
local gltf_samples = require "spec.support.gltf_samples"

local EDGES = { tolerance = 6, outliers = 0.03 }

local function new_scene(shader)
  local scene = F.scene()
  scene:add {
    mesh = F.shapes.plane { width = 6, depth = 6 },
    model = F.translation { 0, -0.6, 0 },
    shader = shader,
  }
  scene:add {
    mesh = F.shapes.box(),
    model = F.scaling(0.6),
    shader = shader,
    uniforms = { color = { 1, 0.3, 0.1 } },
  }
  local glass = { color = { 0.2, 1, 0.2, 0.5 } }
  scene:add {
    mesh = F.shapes.sphere(),
    model = F.translation { -0.9, -0.1, 0 },
    blend = "sorted",
    shader = shader,
    uniforms = glass,
  }
  return scene
end

for _, samples in ipairs { 1, 4 } do
  describe("a scene on the GPU, at " .. samples .. "x,", function()
    local function agree(scene, camera)
      both.agree(function(target)
        scene:render(target, { camera = camera or both.CAMERA, clear = both.SKY })
      end, { samples = samples }, EDGES)
    end

    it("shows mirrors and portals in each other", function()
      local scene = new_scene(F.shaders.lambert)
      scene:add(
        F.mirror { model = F.translation { 0, 0.2, -1 }, width = 3, height = 1.5, color = { 0.8, 0.9, 1 } }
      )
      local from, to = F.translation { 1, 0.1, 0 }, F.translation { 0, 0.2, 1.5 }
      scene:add(F.portal { model = from, exit = to, round = true })
      agree(scene)
    end)

    it("shows water from above and from below", function()
      local scene = new_scene(F.shaders.lambert)
      scene:add(F.water { level = -0.1, size = 40, clarity = 1.5, ripple = 0.01 })
      agree(scene)
      agree(scene, both.LENS * F.look_at({ 1, -0.4, 2 }, { 0, 0, 0 }))
    end)

    for _, place in ipairs { "the GPU", "the CPU" } do
      it("has shadows, with cascades, whose map is drawn on " .. place, function()
        both.agree(function(target)
          local shadow =
            F.shadow { light = { 0.5, 1, 0.2 }, size = 256, target = place == "the GPU" and target or nil }
          local scene = new_scene(shadow.shader)
          shadow:render(scene, { camera = both.CAMERA })
          scene:render(target, { camera = both.CAMERA, clear = both.SKY, uniforms = shadow.uniforms })
        end, { samples = samples }, EDGES)
      end)
    end
  end)
end

describe("a shadow map on the GPU", function()
  it("has pages for scattered glass that is half sunk in the ground", function()
    local draws = { { mesh = F.shapes.plane { width = 400, depth = 400 }, shader = F.shaders.lambert } }
    for i = 0, 24 do
      draws[i + 2] = {
        mesh = F.shapes.sphere(),
        model = F.translation { (i % 5 - 2) * 90, 0.2, (math.floor(i / 5) - 2) * 90 },
        shader = F.shaders.pbr,
        uniforms = { color = { 1, 0.8, 0 }, metallic = 0, transmission = 1 },
        blend = "sorted",
      }
    end
    both.agree(function(target)
      local shadow = F.shadow { light = { 1, 1, 0.2 }, size = 256, target = target }
      shadow:render(draws)
      assert.is_truthy(shadow.uniforms.shadow_directory)
      target:render { camera = both.CAMERA, clear = both.SKY, uniforms = shadow.uniforms, draws[1] }
    end, nil, EDGES)
  end)
end)

describe("the GPU", function()
  it("follows the poses of a loaded glTF, and of its shadow", function()
    local function read()
      return gltf_samples.rigged():glb()
    end
    local model = assert(F.load_model("rigged.glb", { read = read }))
    local ground = new_scene(F.shaders.pbr)
    local pictures = {}
    for i, seconds in ipairs { 0, 1.5 } do
      model:pose("bend", seconds)
      local _, target = both.agree(function(target)
        local shadow = F.shadow { light = { 0.2, 1, 1 }, size = 256, target = target }
        shadow:render(model)
        ground:render(target, { camera = both.CAMERA, clear = both.SKY, uniforms = shadow.uniforms })
        target:render { camera = both.CAMERA, uniforms = shadow.uniforms, model }
      end, nil, { tolerance = 6, outliers = 0.01 })
      pictures[i] = target:image():bytes()
    end
    assert.is_true(pictures[1] ~= pictures[2])
  end)

  it("has the shadows of small things that are scattered widely", function()
    local scene, box = F.scene(), F.shapes.box()
    scene:add { mesh = F.shapes.plane { width = 1000, depth = 1000 }, shader = F.shaders.lambert }
    for i = 0, 48 do
      local model = F.translation { i % 7 * 150 - 450, 0.25, math.floor(i / 7) * 150 - 450 } * F.scaling(0.5)
      scene:add { mesh = box, model = model, shader = F.shaders.lambert }
    end
    both.agree(function(target)
      local shadow = F.shadow { light = { -0.5, 1, -0.4 }, size = 512, target = target }
      shadow:render(scene)
      scene:render(target, { camera = both.CAMERA, clear = both.SKY, uniforms = shadow.uniforms })
    end, nil, { tolerance = 6, outliers = 0.01 })
  end)
end)
