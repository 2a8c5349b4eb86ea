local F = require "frustum"
local files = require "spec.support.files"
local garbage_of = require "spec.support.garbage_of"
local new_document = require "spec.support.gltf"
local samples = require "spec.support.gltf_samples"
require "frustum.busted"

local TRIANGLE = { 0, 0, 0, 1, 0, 0, 0, 1, 0 }
local HALF = math.sqrt(0.5)

describe("a glTF model's pose", function()
  local folder = files.folder_for_block()
  local document, json, primitive

  local function start(from)
    document = from
    json, primitive = document.json, document.primitive
  end
  before_each(function()
    start(new_document())
  end)

  local function load(options)
    return folder:load("a.glb", document:glb(), options)
  end

  local function corner(model, index)
    local all = files.corners(model)
    return { all[3 * index - 2], all[3 * index - 1], all[3 * index] }
  end

  describe("with morph targets", function()
    before_each(function()
      primitive.targets = {
        { POSITION = document:numbers("f32", "VEC3", 0, 2, 0, 0, 2, 0, 0, 2, 0) },
        { POSITION = document:numbers("f32", "VEC3", 0, 0, 4, 0, 0, 0, 0, 0, 0) },
      }
    end)

    it("has the weights of its mesh, unless its node has others", function()
      assert.same(TRIANGLE, files.corners(load()))
      json.meshes[1].weights = { 0.5, 0 }
      json.nodes, json.scenes[1].nodes =
        { { mesh = 0 }, { mesh = 0, weights = { 1, -1 } }, { mesh = 0 } }, { 0, 1, 2 }
      local model = load()
      assert.same({ { 0, 1, 0 }, { 0, 2, -4 } }, { corner(model, 1), corner(model, 4) })
      assert.equal(model[1].mesh, model[3].mesh)
    end)

    it("morphs normals, colors and uvs too", function()
      local attributes, target = primitive.attributes, primitive.targets[1]
      local function thrice(shape, ...)
        return document:accessor(
          "f32",
          shape,
          3,
          { bufferView = document:view(files.pack("f32", ...):rep(3)) }
        )
      end
      attributes.NORMAL, target.NORMAL = thrice("VEC3", 0, 0, 1), thrice("VEC3", 1, 0, -1)
      attributes.COLOR_0, target.COLOR_0 = thrice("VEC3", 1, 0, 0), thrice("VEC3", -1, 1, 0)
      attributes.TEXCOORD_0, target.TEXCOORD_0 = thrice("VEC2", 0, 0), thrice("VEC2", 1, 2)
      json.meshes[1].weights = { 1, 0 }
      local mesh = load()[1].mesh
      assert.same({ 1, 0, 0 }, mesh:normals():gather({ 3 }, 3):to_table())
      assert.same({ 0, 1, 0, 1 }, mesh:colors():gather({ 3 }, 4):to_table())
      assert.same({ 1, 2 }, mesh:uvs():gather({ 3 }, 2):to_table())
    end)

    it("animates the weights of one node alone", function()
      json.nodes, json.scenes[1].nodes = { { mesh = 0 }, { mesh = 0 } }, { 0, 1 }
      samples.animate(document, 0, "weights", "LINEAR", { 0, 1 }, { 0, 1, 1, 0 })
      local model = load():pose(1, 0.25)
      assert.same({ { 0, 0.5, 3 }, { 0, 0, 0 } }, { corner(model, 1), corner(model, 4) })
    end)
  end)

  describe("with a skin", function()
    before_each(function()
      start(samples.rigged())
    end)

    it("follows its joints, and not its own node", function()
      json.nodes[1].scale, json.nodes[1].rotation = { 0.01, 0.01, 0.01 }, { HALF, 0, 0, HALF }
      assert.is_close(TRIANGLE, files.corners(load()))
      json.nodes[2].translation = { 5000000.01, 0, 0 }
      assert.is_close({ 5000001.01, 0, 0 }, corner(load(), 2), 1e-6)
    end)

    it("morphs first, turns normals and tangents, and moves its bounds", function()
      json.materials, primitive.material = { { normalTexture = { index = 0 } } }, 0
      json.textures, json.images =
        { { source = 0 } }, { { bufferView = document:view(files.png(128, 128, 255, 255)) } }
      primitive.attributes.TEXCOORD_0 = document:numbers("f32", "VEC2", 0, 0, 1, 0, 0, 1)
      primitive.attributes.TANGENT = document:numbers("f32", "VEC4", 0, 1, 0, -1, 0, 1, 0, -1, 0, 1, 0, -1)
      local model = load():pose("bend", 2)
      assert.is_close({ 0, 0, 0, 1, 0, 0, -1, 1, 0 }, files.corners(model))
      assert.is_close({ 1, 0, 0, 1, 0, 0, 0, 1, 0 }, model[1].mesh:normals())
      assert.is_close({ 0, 1, 0, -1, 0, 1, 0, -1, -1, 0, 0, -1 }, (model[1].mesh:attribute "tangent"))
      assert.is_close({ F.vec3(-1, 0, 0), F.vec3(1, 1, 0) }, { F.bounds(model) })
      assert.is_close(TRIANGLE, files.corners(model:pose()))
    end)

    it("adds up more than four joints, in shares that need not make 1", function()
      local attributes = primitive.attributes
      json.skins[1].inverseBindMatrices = nil
      attributes.JOINTS_1 = document:numbers("u16", "VEC4", 9, 9, 9, 1, 0, 0, 0, 0, 0, 0, 0, 0)
      attributes.WEIGHTS_1 = document:numbers("u8", "VEC4", 0, 0, 0, 85, 0, 0, 0, 0, 0, 0, 0, 0)
      assert.is_close({ 0, 0.25, 0, 1, 0, 0, 0, 2, 0 }, files.corners(load()))
      attributes.WEIGHTS_1 = attributes.WEIGHTS_0
      assert.matches(
        "vertex 0 has a joint that is not among the skin's 2",
        folder:refusal("a.glb", document:glb())
      )
    end)

    it("finds joints outside the scene, and leaves a primitive without weights to its node", function()
      json.scenes[1].nodes, json.nodes[2].translation, json.nodes[1].translation =
        { 0 }, { 0, 0, 3 }, { 7, 0, 0 }
      json.meshes[1].primitives[2] = { attributes = { POSITION = 0 } }
      local model = load()
      assert.is_close({ { 0, 1, 3 }, { 7, 0, 0 } }, { corner(model, 3), corner(model, 4) })
    end)

    it("shows its front under a mirroring armature", function()
      json.nodes[4], json.scenes[1].nodes = { scale = { -1, 1, 1 }, children = { 0, 1 } }, { 3 }
      assert.equal(1, files.pixel(load(), -0.25, 0.25)[4])
    end)

    it("gives computed normals to the pose", function()
      primitive.attributes.NORMAL = nil
      json.animations = { {} }
      samples.animate(document, 1, "rotation", "STEP", { 0 }, { HALF, 0, 0, HALF })
      local down = { 0, -1, 0, 0, -1, 0, 0, -1, 0 }
      assert.is_close(down, load({ normals = "smooth" }):pose(1, 0)[1].mesh:normals())
      primitive.targets = nil
      assert.is_close(down, load({ normals = "smooth", crease = 0.5 }):pose(1, 0)[1].mesh:normals())
    end)

    it("makes no garbage", function()
      json.nodes[3].mesh, json.nodes[3].camera, json.nodes[3].extensions =
        0, 0, { KHR_lights_punctual = { light = 0 } }
      json.cameras = { { type = "perspective", perspective = { yfov = 1, znear = 1 } } }
      json.extensions = { KHR_lights_punctual = { lights = { { type = "spot" } } } }
      samples.animate(
        document,
        1,
        "scale",
        "CUBICSPLINE",
        { 0, 1 },
        F.array("f32", 18):add_scaled(1):to_table()
      )
      local model = load()
      local function play()
        for frame = 1, 200 do
          model:pose(frame % 3 > 0 and "bend" or nil, frame / 100)
        end
      end
      assert.equal(0, garbage_of(play))
    end)
  end)

  it("takes hundreds of sparse morph targets, as a face has", function()
    local count, times, weights = 30000, { 0 }, {}
    primitive.attributes.POSITION = document:accessor(
      "f32",
      "VEC3",
      count,
      { bufferView = document:view(files.pack("f32", 1):rep(3 * count)) }
    )
    local sparse = {
      count = 4,
      indices = { bufferView = document:view("\0\1\2\3"), componentType = 5121 },
      values = { bufferView = document:view(files.pack("f32", 1):rep(12)) },
    }
    primitive.targets = {}
    for i = 1, 300 do
      primitive.targets[i] = { POSITION = document:accessor("f32", "VEC3", count, { sparse = sparse }) }
      weights[i] = i % 2
    end
    samples.animate(document, 0, "weights", "STEP", times, weights)
    assert.is_close({ 151, 151, 151 }, select(2, F.bounds(load():pose(1, 0))))
  end)

  it("lists its animations, and refuses to pose another", function()
    json.animations = { { name = "walk" } }
    samples.animate(document, 0, "translation", "STEP", { 1, 2.5 }, { 1, 0, 0, 2, 0, 0 })
    json.animations[2] = {}
    samples.animate(document, 0, "scale", "STEP", { 0.5 }, { 3, 3, 3 })
    local model = load()
    assert.same({ { name = "walk", duration = 2.5 }, { duration = 0.5 } }, model.animations)
    assert.same({ { 3, 0, 0 }, { 3, 0, 0 } }, { corner(model:pose("walk", 9), 2), corner(model:pose(2), 2) })
    assert.equal(2, model.pose_count)
    for _, wrong in ipairs { 0, 3, "run", true } do
      assert.error_matches(function()
        model:pose(wrong, 0)
      end, "bad argument 'animation' to 'pose'")
    end
    assert.error_matches(function()
      model:pose(1, 0 / 0)
    end, "bad argument 'seconds'")
  end)

  it("steps, and interpolates lines and splines, holding the first and last keys", function()
    local function x_at(interpolation, values, ...)
      json.animations = nil
      local keys = {}
      for i, value in ipairs(values) do
        keys[3 * i - 2], keys[3 * i - 1], keys[3 * i] = value, 0, 0
      end
      samples.animate(document, 0, "translation", interpolation, { 1, 3, 4 }, keys)
      local model, found = load(), {}
      for i, seconds in ipairs { ... } do
        found[i] = corner(model:pose(1, seconds), 1)[1]
      end
      return found
    end
    assert.same({ 1, 1, 5, 5, 2, 2 }, x_at("STEP", { 1, 5, 2 }, -1, 2.9, 3, 3.5, 4, 9))
    assert.same({ 1, 2, 5, 3.5, 2 }, x_at(nil, { 1, 5, 2 }, 0, 1.5, 3, 3.5, 9))
    -- A spline through t^3, with its slopes, is t^3.
    local cube = { 99, 1, 3, 27, 27, 27, 48, 64, 99 }
    assert.is_close({ 1, 1.5 ^ 3, 8, 27, 3.25 ^ 3, 64 }, x_at("CUBICSPLINE", cube, 0, 1.5, 2, 3, 3.25, 9))
  end)

  it("turns at a steady speed the short way, and takes children and instances along", function()
    local attributes = { TRANSLATION = document:numbers("f32", "VEC3", 1, 0, 0) }
    local child = {
      mesh = 0,
      translation = { 1, 0, 0 },
      extensions = { EXT_mesh_gpu_instancing = { attributes = attributes } },
    }
    json.nodes = { { children = { 1 }, translation = { 0, 0, 7 } }, child }
    samples.animate(document, 0, "rotation", "LINEAR", { 0, 3 }, { 0, 0, 0, 1, 0, 0, -HALF, -HALF })
    local model = load()
    local matrix = model[1].model
    assert.is_close({ math.sqrt(3), 1, 7 }, corner(model:pose(1, 1), 1))
    assert.is_true(rawequal(matrix, model[1].model))
  end)

  it("moves a node that has a matrix, unless that shears", function()
    json.nodes[1].matrix = { 0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 0, 0, 5, 1 }
    samples.animate(document, 0, "translation", "STEP", { 0 }, { 1, 0, 0 })
    local model = load()
    assert.is_close({ 0, 0, 5, 0, 2, 5, -2, 0, 5 }, files.corners(model))
    assert.is_close({ 1, 0, 0, 1, 2, 0, -1, 0, 0 }, files.corners(model:pose(1, 0)))
    json.nodes[1].matrix[1] = 1
    assert.matches("a channel was left out: its node's matrix", load().warnings[1])
  end)

  it("leaves out a channel that is wrong, with a warning", function()
    samples.animate(document, 0, "translation", "LINEAR", { 0, 1 }, { 1, 0, 0 })
    samples.animate(document, 0, "scale", "LINEAR", { 0 }, { 0 / 0, 1, 1 })
    table.insert(json.animations[1].channels, { sampler = 0, target = { path = "pointer" } })
    local model = load():pose(1, 1)
    assert.same({ TRIANGLE, 3 }, { files.corners(model), #model.warnings })
    assert.matches(
      "animations[0]: a channel was left out: accessors[2]: its count",
      model.warnings[1],
      1,
      true
    )
  end)

  it("gives cameras that ignore their node's scale, and follow it", function()
    json.cameras = {
      { type = "perspective", perspective = { yfov = 0.5, znear = 0.1 } },
      { type = "orthographic", orthographic = { xmag = 2, ymag = 1, znear = 0, zfar = 9 } },
      { type = "perspective", perspective = { yfov = 0, znear = 0.1 } },
    }
    json.nodes[2] =
      { camera = 0, translation = { 5, 0, 0 }, rotation = { 0, HALF, 0, HALF }, scale = { 2, 3, 4 } }
    json.nodes[3], json.nodes[4], json.scenes[1].nodes = { camera = 1 }, { camera = 2 }, { 0, 1, 2, 3 }
    samples.animate(document, 1, "translation", "STEP", { 0 }, { 8, 0, 0 })
    local model = load { aspect = 2 }
    local lens = F.perspective { fov_y = 0.5, aspect = 2, near = 0.1, far = math.huge }
    assert.is_close(lens * F.look_at({ 5, 0, 0 }, { 0, 0, 0 }), model.cameras[1])
    assert.is_close(
      F.orthographic { left = -2, right = 2, bottom = -1, top = 1, near = 0, far = 9 },
      model.cameras[2]
    )
    assert.is_close(lens * F.look_at({ 8, 0, 0 }, { 0, 0, 0 }), model:pose(1).cameras[1])
    assert.same({ 2, 1 }, { #model.cameras, #model.warnings })
  end)

  it("shines its lights, dimmed together if they would burn the picture out", function()
    local function light_node(index, z)
      return { translation = { 0.5, 0.5, z }, extensions = { KHR_lights_punctual = { light = index } } }
    end
    json.materials, primitive.material = { { pbrMetallicRoughness = { metallicFactor = 0 } } }, 0
    local unlit = files.pixel(load(), 0.45, 0.45)
    json.nodes[2], json.nodes[3], json.scenes[1].nodes = light_node(0, 2), light_node(1, 0), { 0, 1, 2 }
    local red = { type = "spot", color = { 1, 0, 0 }, intensity = 4000, spot = { outerConeAngle = 0.5 } }
    json.extensions = { KHR_lights_punctual = { lights = { red, { type = "directional", intensity = 10 } } } }
    local model = load()
    assert.is_close({ 4 * math.pi, math.pi / 100 }, { model.lights[1].intensity, model.lights[2].intensity })
    assert.is_close(
      { F.vec3(0.5, 0.5, 2), F.vec3(0, 0, -1) },
      { model.lights[1].position, model.lights[1].direction }
    )
    local lit = files.pixel(model, 0.45, 0.45)
    assert.is_close({ 1, 0 }, { lit[1] - unlit[1], lit[2] - unlit[2] }, 0.05)
  end)
end)
