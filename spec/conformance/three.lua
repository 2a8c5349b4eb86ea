-- Poses against those of three.js in Node, also after gltfpack has quantized and compressed each file.
-- `npm install --prefix build three gltfpack` supplies both. MODELS names more files, with spaces between them.
require "frustum.busted"
local F = require "frustum"
local files = require "spec.support.files"
local new_document = require "spec.support.gltf"
local process = require "spec.support.process"
local samples = require "spec.support.gltf_samples"

local unpack = table.unpack or unpack
local MODULES = os.getenv "NODE_MODULES" or "build/node_modules"
local ROOT = "/usr/share/assimp/models/glTF2/"

local function random_list(count, low, high)
  local list = {}
  for i = 1, count do
    list[i] = low + (high - low) * math.random()
  end
  return list
end

-- Groups of four that add up to 1, or have length 1.
local function random_units(count, power)
  local list = random_list(4 * count, power == 1 and 0 or -1, 1)
  for i = 1, #list, 4 do
    local size = (list[i] ^ power + list[i + 1] ^ power + list[i + 2] ^ power + list[i + 3] ^ power)
      ^ (1 / power)
    for k = i, i + 3 do
      list[k] = list[k] / size
    end
  end
  return list
end

local function random_values(path, count)
  return path == "rotation" and random_units(count, 2)
    or random_list((path == "weights" and 2 or 3) * count, path == "scale" and 0.5 or -1, 1.5)
end

-- A tree of six joints, which bends one mesh and carries another, with an animation for each interpolation.
local function random_rig(seed)
  math.randomseed(seed)
  local document = new_document()
  local json, primitive, joints, binds = document.json, document.primitive, {}, {}
  local function vectors()
    return document:numbers("f32", "VEC3", unpack(random_list(36, -1, 1)))
  end
  for i = 1, 48 do
    joints[i] = (i + seed * math.floor((i - 1) / 4)) % 6
  end
  primitive.attributes = {
    POSITION = vectors(),
    JOINTS_0 = document:numbers("u8", "VEC4", unpack(joints)),
    WEIGHTS_0 = document:numbers("f32", "VEC4", unpack(random_units(12, 1))),
  }
  primitive.targets = { { POSITION = vectors() }, { POSITION = vectors() } }
  json.meshes[1].weights, json.meshes[2] =
    { 0.3, -0.2 }, { primitives = { { attributes = { POSITION = 0 } } } }
  for i = 1, 7 do
    json.nodes[i] = {}
    for _, path in ipairs { "translation", "rotation", "scale" } do
      json.nodes[i][path] = random_values(path, 1)
    end
    local parent = i > 2 and json.nodes[math.random(2, i - 1)] or {}
    parent.children = parent.children or {}
    table.insert(parent.children, i - 1)
    for k, value in ipairs(F.compose(random_list(3, -1, 1), random_units(1, 2)):to_table "columns") do
      binds[16 * (i - 1) + k] = value
    end
  end
  json.nodes[1].mesh, json.nodes[1].skin, json.nodes[7].mesh, json.scenes[1].nodes = 0, 0, 1, { 0, 1 }
  json.skins = {
    { joints = { 1, 2, 3, 4, 5, 6 }, inverseBindMatrices = document:numbers("f32", "MAT4", unpack(binds)) },
  }
  json.animations = {}
  for i, interpolation in ipairs { "STEP", "LINEAR", "CUBICSPLINE" } do
    json.animations[i] = {}
    for node = 0, 6 do
      for _, path in ipairs(node == 0 and { "weights" } or { "translation", "rotation", "scale" }) do
        local times = { math.random() / 4, 0.3 + math.random(), 1.5 + math.random() }
        samples.animate(document, node, path, interpolation, times, random_values(path, i == 3 and 9 or 3))
      end
    end
  end
  return document:glb()
end

local function run(format, ...)
  local words = {}
  for i, word in ipairs { ... } do
    words[i] = process.quote(word)
  end
  local output, ok = process.shell(format:format(unpack(words)))
  return assert(ok and output, output)
end

local function assert_same_poses(path)
  local model, moments = assert(F.load_model(path)), { { 0, 0 } }
  for index, animation in ipairs(model.animations) do
    for _, share in ipairs { 0, 0.17, 0.43, 0.81, 1.5 } do
      moments[#moments + 1] = { index, share * animation.duration }
    end
  end
  -- That file's quaternions are rounded to three digits, and three.js does not normalize them.
  local tolerance = path:find "simple_skin" and 1e-3 or 1e-4
  local command = "node spec/conformance/three_poses.mjs %s %s"
  for _, moment in ipairs(moments) do
    command = command .. (" %d %.17g"):format(moment[1], moment[2])
  end
  local next_line = run(command .. " 2>&-", MODULES, path):gmatch "[^\n]+"
  for _, moment in ipairs(moments) do
    local expected = {}
    for word in next_line():gmatch "%S+" do
      expected[#expected + 1] = tonumber(word)
    end
    local min, max = F.bounds(model:pose(moment[1] > 0 and moment[1] or nil, moment[2]))
    assert.is_close(expected, files.corners(model), tolerance * min:distance(max))
  end
end

describe("beside three.js", function()
  local folder = files.folder()
  teardown(function()
    folder:remove()
  end)

  local paths = {
    ROOT .. "simple_skin/simple_skin.gltf",
    ROOT .. "glTF-Sample-Models/AnimatedMorphCube-glTF/AnimatedMorphCube.gltf",
  }
  for seed = 1, 3 do
    paths[#paths + 1] = folder:write(("random rig %d.glb"):format(seed), random_rig(seed))
  end
  for path in (os.getenv "MODELS" or ""):gmatch "%S+" do
    paths[#paths + 1] = path
  end

  for _, path in ipairs(paths) do
    it(path:match "[^/]*$", function()
      assert_same_poses(path)
    end)

    it(path:match "[^/]*$" .. " through gltfpack", function()
      local packed = folder.path .. "/packed.glb"
      run("node %s -cc -i %s -o %s", MODULES .. "/gltfpack/cli.js", path, packed)
      assert_same_poses(packed)
    end)
  end
end)
