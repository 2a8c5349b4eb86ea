local codec = require "frustum.codec"
local files = require "spec.support.files"
local samples = require "spec.support.gltf_samples"
require "frustum.busted"

describe("compressed glTF", function()
  local folder = files.folder_for_block()

  -- The model; or nil in a build that lacks the library, where the file must be refused by its name.
  local function load_with(library, document)
    if codec.has_library(library) then
      return folder:load("a.glb", document:glb())
    end
    assert.matches("needs the library " .. library, folder:refusal("a.glb", document:glb()))
  end

  local function with_damage(document, view)
    local place = document.json.bufferViews[view + 1]
    place = place.extensions and place.extensions.EXT_meshopt_compression or place
    place.byteLength = place.byteLength - 9
    return document
  end

  it("reads a Draco mesh", function()
    local model = load_with("libdraco", samples.draco())
    if model then
      assert.same({ 1, 1 }, { files.area(model) })
      local positions, uvs = files.corners(model), files.corners(model, "uvs")
      for i = 0, 5 do
        assert.same({ positions[3 * i + 1], 1 - positions[3 * i + 2] }, { uvs[2 * i + 1], uvs[2 * i + 2] })
      end
    end
  end)

  it("reads Draco points with normalized colors, whatever count the accessors claim", function()
    local document = samples.draco(true)
    document.json.accessors[2].count = 7
    local model = load_with("libdraco", document)
    if model then
      assert.same({ 1, 2, 3, 4, 5, 6 }, files.corners(model))
      assert.is_close({ 1, 0, 0.2, 1, 1, 0, 0.2, 1 }, files.corners(model, "colors"))
    end
  end)

  it("reads meshopt's modes and filters", function()
    for _, mode in ipairs { "TRIANGLES", "INDICES" } do
      local model = load_with("libmeshoptimizer", samples.meshopt(mode))
      if model then
        assert.same({ 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0 }, files.corners(model))
        assert.is_close({ 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, -1, 0 }, model[1].mesh:normals())
      end
    end
  end)

  it("decodes a meshopt view whose fallback lies in the buffer that was just read", function()
    local document = samples.meshopt()
    local attributes = document.primitive.attributes
    local packed = document.json.bufferViews[document.json.accessors[attributes.POSITION + 1].bufferView + 1]
    packed.buffer, packed.byteOffset = 0, #document.binary
    document:view(("\0"):rep(packed.byteLength))
    attributes.NORMAL = attributes.POSITION
    attributes.POSITION = document:numbers("f32", "VEC3", 0, 0, 0, 2, 0, 0, 2, 2, 0, 0, 2, 0)
    local model = load_with("libmeshoptimizer", document)
    if model then
      local normals = files.corners(model, "normals")
      assert.same({ 1, 0, 0 }, { normals[4], normals[5], normals[6] })
    end
  end)

  it("reads a WebP texture, or in a build without WebP the picture that stands in for it", function()
    local document = samples.webp()
    local model = load_with("libwebp", document)
    assert.same(model and { 0, 1, 0, 1 }, model and files.pixel(model, 0.2, 0.2))
    local json = document.json
    json.extensionsRequired, json.textures[1].source = nil, 1
    json.images[2] = { bufferView = document:view(files.png(255, 0, 0, 255)) }
    assert.same(
      model and { 0, 1, 0, 1 } or { 1, 0, 0, 1 },
      files.pixel(folder:load("a.glb", document:glb()), 0.2, 0.2)
    )
  end)

  it("refuses data that is cut short or claims too much, and strides that meshopt cannot have", function()
    local odd = samples.meshopt()
    odd.json.bufferViews[2].extensions.EXT_meshopt_compression.byteStride = 6
    local vast = samples.draco(true)
    vast.binary = vast.binary:gsub("(DRACO......)....", "%1\255\255\255\127")
    for problem, case in pairs {
      ["over the limit of 2^20 vertices"] = { "libdraco", vast },
      ["^bufferViews%[1%]: its Draco data"] = { "libdraco", with_damage(samples.draco(), 1) },
      ["^bufferViews%[1%]: its meshopt data is damaged"] = {
        "libmeshoptimizer",
        with_damage(samples.meshopt(), 1),
      },
      ["do not go together"] = { "libmeshoptimizer", odd },
    } do
      assert.matches(
        codec.has_library(case[1]) and problem or case[1],
        folder:refusal("a.glb", case[2]:glb())
      )
    end
  end)
end)
