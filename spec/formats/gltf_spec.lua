local F = require "frustum"
local files = require "spec.support.files"
local new_document = require "spec.support.gltf"
require "frustum.busted"

local TRIANGLE = { 0, 0, 0, 1, 0, 0, 0, 1, 0 }

describe("glTF", function()
  local folder = files.folder_for_block()
  local document, json, primitive
  before_each(function()
    document = new_document()
    json, primitive = document.json, document.primitive
  end)

  local function load()
    return folder:load("a.glb", document:glb())
  end

  local function assert_refused(problem)
    assert.matches(problem, folder:refusal("a.glb", document:glb()), 1, true)
  end

  it("does without a wrong map, morph target, skin, camera or channel, and says so", function()
    json.materials, primitive.material =
      { { normalTexture = { index = 3 }, occlusionTexture = { index = { { 1 } } }, doubleSided = true } }, 0
    primitive.targets = { { NORMAL = -1, POSITION = 0, extra = { name = "smile" }, TANGENT = 9 } }
    json.nodes[1] = { mesh = 0, skin = -1, camera = 0, weights = { 1 } }
    json.animations = { { channels = { { sampler = 0, target = { node = 1, path = "scale" } } } } }
    local model = load()
    assert.same({ 0, 0, 0, 2, 0, 0, 0, 2, 0 }, files.corners(model))
    assert.is_nil(model[1].cull)
    local left_out = {}
    for i, warning in ipairs(model.warnings) do
      left_out[i] = warning:match("a%.glb: (.-): .* expected, so that part was left out$")
    end
    table.sort(left_out)
    assert.same({
      "animations[0].channels[0].target.node",
      "materials[0].normalTexture.index",
      "materials[0].occlusionTexture.index",
      "meshes[0].primitives[0].targets[0].NORMAL",
      "meshes[0].primitives[0].targets[0].TANGENT",
      "meshes[0].primitives[0].targets[0].extra",
      "nodes[0].camera",
      "nodes[0].skin",
    }, left_out)
    primitive.indices = 9
    assert_refused("meshes[0].primitives[0].indices: index of one of the accessors expected")
  end)

  it("counts compressed bytes toward its limit only so far, however often they are used", function()
    local Gltf = require "frustum.formats.gltf.document"
    local read = function()
      return document:glb()
    end
    local _, problem = require("frustum.formats.source").load(
      "a.glb",
      { read = read },
      function(source, bytes)
        local gltf = Gltf.open(source, bytes)
        for _ = 1, 100 do
          gltf:credit(64 * #bytes, #bytes)
        end
        gltf:spend(1, 2 ^ 24 + 16 * 65 * #bytes + 1)
      end
    )
    assert.matches("over the limit of 2^24 numbers", problem, 1, true)
  end)

  it("says when there are more warnings than it keeps", function()
    json.extensionsUsed = {}
    for i = 1, 101 do
      json.extensionsUsed[i] = "EXT_" .. i
    end
    local warnings = load().warnings
    assert.equal(100, #warnings)
    assert.matches("over the limit of 100 warnings", warnings[100])
  end)

  it("finds a GLB's binary chunk after padding that the JSON's length leaves out", function()
    local glb = document:glb()
    local length = F.array("u32", glb:sub(13, 16))[1]
    local padded = glb:sub(1, 20 + length) .. "  " .. glb:sub(21 + length)
    assert.same(TRIANGLE, files.corners(folder:load("a.glb", padded)))
  end)

  it("finds its buffer in a GLB, a data URI or a percent-encoded file", function()
    local base64 = folder:shell("base64 < " .. folder:write("data", document.binary)):gsub("%s", "")
    folder:write("my 100% é.bin", document.binary)
    assert.same(TRIANGLE, files.corners(load()))
    for _, uri in ipairs {
      "data:application/octet-stream;base64," .. base64,
      "my%20100%25%20%C3%a9.bin",
      "my 100% é.bin",
    } do
      assert.same(TRIANGLE, files.corners(folder:load("a.gltf", "\239\187\191" .. document:text(uri))))
    end
    assert.matches(
      'buffers[0]: "gone.bin" cannot be read',
      folder:refusal("a.gltf", document:text("gone.bin")),
      1,
      true
    )
    assert.matches("is not base64", folder:refusal("a.gltf", document:text("data:;base64,A*AA")), 1, true)
  end)

  it("reads interleaved, padded and normalized attributes", function()
    local function vertex(x, y, u, red)
      return "pad!"
        .. files.pack("i16", x, y, -32768, 7)
        .. files.pack("u16", u, 0)
        .. string.char(red, 0, 255)
    end
    local view = document:view(
      vertex(0, 0, 0, 255) .. "?" .. vertex(32767, 0, 65535, 51) .. "?" .. vertex(0, 32767, 13107, 0),
      20
    )
    primitive.attributes = {
      POSITION = document:accessor(
        "i16",
        "VEC3",
        3,
        { bufferView = view, byteOffset = 4, normalized = true }
      ),
      TEXCOORD_0 = document:accessor(
        "u16",
        "VEC2",
        3,
        { bufferView = view, byteOffset = 12, normalized = true }
      ),
      COLOR_0 = document:accessor("u8", "VEC3", 3, { bufferView = view, byteOffset = 16, normalized = true }),
    }
    local draws = load()
    assert.is_close({ 0, 0, -1, 1, 0, -1, 0, 1, -1 }, files.corners(draws))
    assert.is_close({ 0, 0, 1, 0, 0.2, 0 }, files.corners(draws, "uvs"))
    assert.is_close({ 1, 0, 1, 1, 0.2, 0, 1, 1, 0, 0, 1, 1 }, files.corners(draws, "colors"))
  end)

  it("applies sparse accessors, over data or over zeros", function()
    local positions = json.accessors[1]
    positions.sparse = {
      count = 1,
      indices = { bufferView = document:view("\2"), componentType = 5121 },
      values = { bufferView = document:view(files.pack("f32", 9, 4, 5, 6)), byteOffset = 4 },
    }
    assert.same({ 0, 0, 0, 1, 0, 0, 4, 5, 6 }, files.corners(load()))
    positions.bufferView = nil
    assert.same({ 0, 0, 0, 0, 0, 0, 4, 5, 6 }, files.corners(load()))
    positions.count, primitive.mode = 2, 0
    assert_refused("accessors[0]: a sparse index is out of range")
  end)

  it("unrolls strips, fans and loops", function()
    primitive.attributes.POSITION = document:numbers("f32", "VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0)
    for mode, expected in pairs {
      [0] = { 1, 2, 3, 4 },
      { 1, 2, 3, 4 },
      { 1, 2, 2, 3, 3, 4, 4, 1 },
      { 1, 2, 2, 3, 3, 4 },
      { 1, 2, 3 },
      { 1, 2, 3, 2, 4, 3 },
      { 2, 3, 1, 3, 4, 1 },
    } do
      for _, indices in ipairs { false, document:numbers("u8", "SCALAR", 0, 1, 2, 3) } do
        primitive.mode, primitive.indices = mode, indices or nil
        assert.same(expected, load()[1].mesh:indices():to_table())
      end
    end
  end)

  it("nests node transforms, mirrors included, and shares the mesh", function()
    local half = math.sqrt(0.5)
    json.nodes = {
      {
        children = { 1, 2 },
        translation = { 5000000.01, 0, 0 },
        rotation = { 0, 0, half, half },
        scale = { 2, 1, 1 },
      },
      { mesh = 0, scale = { -1, 1, 1 } },
      { mesh = 0, matrix = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 3, 1 } },
      { mesh = 0 },
    }
    local draws, x = load(), 5000000.01
    assert.is_close({ x, 0, 0, x, -2, 0, x - 1, 0, 0, x, 0, 3, x, 2, 3, x - 1, 0, 3 }, files.corners(draws))
    assert.equal(draws[1].mesh, draws[2].mesh)
  end)

  it("places instances", function()
    local attributes = { TRANSLATION = document:numbers("f32", "VEC3", 0, 0, 1, 0, 0, 2) }
    json.nodes[1].extensions = { EXT_mesh_gpu_instancing = { attributes = attributes } }
    assert.same({ 0, 0, 1, 1, 0, 1, 0, 1, 1, 0, 0, 2, 1, 0, 2, 0, 1, 2 }, files.corners(load()))
  end)

  it("keeps only its own vertices of a shared set", function()
    primitive.attributes.POSITION = document:accessor("f32", "VEC3", 5000, {})
    primitive.indices = document:numbers("u16", "SCALAR", 4999, 7, 8)
    assert.equal(3, load()[1].mesh:vertex_count())
  end)

  it("maps alpha modes and sidedness", function()
    primitive.material = 0
    local function draw_with(material)
      json.materials = { material }
      local draw = load()[1]
      return { draw.shader, draw.uniforms.opaque or false, draw.uniforms.cutoff, draw.blend, draw.cull }
    end
    assert.same({ F.shaders.pbr, true, nil, nil, "back" }, draw_with { name = "plain" })
    assert.same(
      { F.shaders.pbr_cutout, false, 0.25 },
      draw_with { alphaMode = "MASK", alphaCutoff = 0.25, doubleSided = true }
    )
    assert.same(
      { F.shaders.unlit, false, nil, "sorted", "back" },
      draw_with { alphaMode = "BLEND", extensions = { KHR_materials_unlit = {} } }
    )
  end)

  it("reads the base color, its texture and that texture's own uvs", function()
    local transform = { offset = { 0.5, 0 }, rotation = math.pi / 2, scale = { 2, 3 } }
    local use = { index = 0, texCoord = 1, extensions = { KHR_texture_transform = transform } }
    json.materials =
      { { pbrMetallicRoughness = { baseColorFactor = { 0.5, 1, 0, 1 }, baseColorTexture = use } } }
    json.textures, json.images = { { source = 0 } }, { { bufferView = document:view(files.png(1, 2, 3, 4)) } }
    primitive.material, primitive.attributes.TEXCOORD_1 = 0, document:numbers("f32", "VEC2", 0, 0, 1, 0, 0, 1)
    local draws = load()
    assert.same({ 0.5, 1, 0, 1 }, draws[1].uniforms.color)
    assert.is_userdata(draws[1].uniforms.map)
    assert.is_close({ 0.5, 0, 0.5, -2, 3.5, 0 }, files.corners(draws, "uvs"))
    json.images = { { uri = "gone.png" } }
    assert.matches('texture "gone.png" was left out', load().warnings[1], 1, true)
  end)

  it("draws the front of a mirrored node, and not its back", function()
    json.materials, primitive.material = { { extensions = { KHR_materials_unlit = {} } } }, 0
    local function shows(scale, x)
      json.nodes[1].scale = scale
      return files.pixel(load(), x, 0.25)[4] == 1
    end
    assert.same(
      { true, true, false },
      { shows({ 1, 1, 1 }, 0.25), shows({ -1, 1, 1 }, -0.25), shows({ -1, 1, -1 }, -0.25) }
    )
  end)

  it("draws a texture upright, with its alpha as the mode says", function()
    local image = F.image { width = 1, height = 2, data = "\255\0\0\255\0\255\0\51" }
    json.images, json.samplers =
      { { bufferView = document:view(image:encode("png")) } }, { { magFilter = 9728 } }
    json.textures, primitive.material = { { source = 0, sampler = 0 } }, 0
    primitive.attributes.TEXCOORD_0 = document:numbers("f32", "VEC2", 0, 1, 1, 1, 0, 0)
    for mode, lower in pairs { OPAQUE = { 0, 1, 0, 1 }, MASK = { 0, 0, 0, 0 }, BLEND = { 0, 1, 0, 0.2 } } do
      local pbr = { baseColorTexture = { index = 0 } }
      json.materials =
        { { alphaMode = mode, pbrMetallicRoughness = pbr, extensions = { KHR_materials_unlit = {} } } }
      assert.is_close(
        { { 1, 0, 0, 1 }, lower },
        { files.pixel(load(), 0.1, 0.75), files.pixel(load(), 0.1, 0.25) },
        1e-3
      )
    end
  end)

  it("reads version 1", function()
    folder:write("old.bin", document.binary)
    local draws = folder:load(
      "a.gltf",
      [[{ "asset": { "version": "1.0" }, "scene": "s", "scenes": { "s": { "nodes": ["n"] } },
      "nodes": { "n": { "meshes": ["m"] } }, "materials": { "red": { "values": { "diffuse": [1, 0, 0, 1] } } },
      "meshes": { "m": { "primitives": [{ "attributes": { "POSITION": "a" }, "material": "red" }] } },
      "accessors": { "a": { "bufferView": "v", "byteStride": 12, "componentType": 5126, "count": 3, "type": "VEC3" } },
      "bufferViews": { "v": { "buffer": "b", "byteLength": 36 } }, "buffers": { "b": { "uri": "old.bin" } } }]]
    )
    assert.same({ TRIANGLE, { 1, 0, 0, 1 } }, { files.corners(draws), draws[1].uniforms.color })
  end)

  it("warns of each extension that would change the picture, required or not", function()
    json.extensionsRequired = { "KHR_mesh_quantization", "KHR_materials_sheen" }
    json.extensionsUsed = { "KHR_materials_sheen", "VENDOR_fog", "KHR_xmp_json_ld", "KHR_texture_basisu" }
    json.materials, primitive.material =
      { { extensions = { KHR_materials_sheen = {}, KHR_materials_volume = {} } } }, 0
    local warnings = load().warnings
    assert.equal(3, #warnings)
    assert.matches("the extension KHR_materials_volume is not supported", warnings[3])
    assert.matches("the required extension KHR_materials_sheen is not supported", warnings[1])
    assert.matches("the extension VENDOR_fog is not supported", warnings[2])
  end)

  it("refuses geometry that only an unknown extension holds, by its name", function()
    json.extensionsRequired, json.accessors[1].bufferView = { "VENDOR_squeeze" }, nil
    assert_refused("accessors[0]: it has no data (the required extension VENDOR_squeeze is not supported)")
  end)

  it("reads a later minor version, unless minVersion forbids it", function()
    json.asset = { version = "2.3", minVersion = "2.0" }
    assert.equal(1, #load())
    json.asset.minVersion = "2.1"
    assert_refused("its minVersion is 2.1")
    json.asset = { version = "3.0" }
    assert_refused("glTF version 3.0 is not supported")
  end)

  it("gives the path of a value that is wrong, or names nothing", function()
    for problem, spoil in pairs {
      ["meshes[0].primitives[0].attributes.NORMAL: index of one of the accessors expected"] = function()
        primitive.attributes.NORMAL = 1
      end,
      ["nodes[0].scale: array of 3 expected"] = function()
        json.nodes[1].scale = { 1, 2 }
      end,
      ["nodes[0].scale[2]: finite number expected"] = function()
        json.nodes[1].scale = { 1, 2, "3" }
      end,
      ["accessors[0].count: it is missing"] = function()
        json.accessors[1].count = nil
      end,
      ["nodes[0]: object expected"] = function()
        json.nodes[1] = { 0 }
      end,
    } do
      document = new_document()
      json, primitive = document.json, document.primitive
      spoil()
      assert_refused(problem)
    end
  end)

  it("skips what it does not read, however deep, and takes null for absent", function()
    local extras = '{"extras":' .. ("["):rep(300000) .. ("]"):rep(300000) .. ',"samplers":null,'
    folder:write("a.bin", document.binary)
    assert.same(TRIANGLE, files.corners(folder:load("a.gltf", extras .. document:text("a.bin"):sub(2))))
  end)

  it("names a draw after its node or else its mesh, in UTF-8 or UTF-16", function()
    json.nodes, json.scenes[1].nodes = { { mesh = 0, name = "@" }, { mesh = 0 } }, { 0, 1 }
    json.meshes[1].name = "mesh"
    folder:write("a.bin", document.binary)
    local text = document:text("a.bin")
    for _, file in ipairs {
      (text:gsub("@", "\\ud83d\\ude00")),
      "\254\255" .. text:gsub(".", "\0%0"):gsub(".@", "\216\61\222\0"),
    } do
      local draws = folder:load("a.gltf", file)
      assert.same({ "\240\159\152\128", "mesh" }, { draws[1].name, draws[2].name })
    end
    assert.matches("not valid UTF%-16", folder:refusal("a.gltf", "\254\255\216\61\0{"))
  end)

  it("leaves out what KHR_node_visibility hides, with all below it", function()
    local function node(visible, children)
      return { mesh = 0, children = children, extensions = { KHR_node_visibility = { visible = visible } } }
    end
    json.nodes = { node(true, { 1 }), node(false, { 2 }), node(true) }
    assert.equal(1, #load())
    json.scenes[1].nodes = { 1 }
    assert.equal(0, #load())
  end)

  it("refuses indices, accessors and views that are out of range", function()
    primitive.indices = document:numbers("u16", "SCALAR", 0, 1, 3)
    assert_refused("index 3 is out of range for 3 vertices")
    json.accessors[1].count = 4e9
    assert_refused("accessors[0]: 4000000000 elements from offset 0 do not fit in bufferViews[0]")
    json.bufferViews[1].byteLength = 4e9
    assert_refused("bufferViews[0]: it ends at offset 4000000000, but its buffer has 44 bytes")
    json.accessors[1].bufferView, json.accessors[1].count = nil, 1e8
    assert_refused("over the limit of 2^24 numbers")
  end)

  it("refuses nodes that loop, nest too deeply or multiply", function()
    json.nodes = { { children = { 1 } }, { children = { 0 } } }
    assert_refused("nodes[0]: it is its own ancestor")
    for i = 1, 1001 do
      json.nodes[i] = { children = { i } }
    end
    json.nodes[1002] = { mesh = 0 }
    assert_refused("over the limit of 1000 deep")
    json.nodes = { [61] = { mesh = 0 } }
    for i = 1, 60 do
      json.nodes[i] = { children = { i, i } }
    end
    assert_refused("over the limit of 2^20 nodes and draws")
  end)

  it("refuses bad JSON and a GLB that is cut short", function()
    assert.matches("^line 2: bad JSON: ", folder:refusal("a.gltf", '{\n"nodes": [{'))
    assert.matches("bad JSON", folder:refusal("a.gltf", ("["):rep(300000)))
    local glb = document:glb()
    for _, length in ipairs { 4, 19, 30, #glb - 1 } do
      assert.matches("^offset %d+: the file is cut short", folder:refusal("a.glb", glb:sub(1, length)))
    end
  end)

  it("loads or refuses, but never raises, whatever any one value is", function()
    json.materials = {
      {
        pbrMetallicRoughness = { baseColorFactor = { 1, 1, 1, 1 }, baseColorTexture = { index = 0 } },
        alphaCutoff = 1,
      },
    }
    json.textures, json.samplers, json.images =
      { { source = 0, sampler = 0 } }, { { wrapS = 1 } }, { { uri = "x" } }
    json.nodes[1].rotation, json.extensionsRequired = { 0, 0, 0, 1 }, { "KHR_materials_unlit" }
    primitive.material, primitive.mode, primitive.indices = 0, 5, document:numbers("u8", "SCALAR", 0, 1, 2)
    local function spoil(parent)
      for key, value in pairs(parent) do
        for _, wrong in ipairs { -1, 0, 1e300, "x", false, {}, { 0 }, { { x = 1 } } } do
          parent[key] = wrong
          local draws, problem = F.load_model(folder:write("a.glb", document:glb()))
          assert.truthy(draws or problem)
        end
        parent[key] = value
        if type(value) == "table" then
          spoil(value)
        end
      end
    end
    spoil(json)
  end)
end)
