-- Meshes that change their shape: morph targets first, and then a skin.
local F = require "frustum"
local accessor = require "frustum.formats.gltf.accessor"
local codec = require "frustum.codec"
local geometry = require "frustum.formats.geometry"
local primitives = require "frustum.formats.gltf.primitive"

local deform = {}

local VEC2, VEC3, VEC4 = accessor.VEC2, accessor.VEC3, accessor.VEC4
local WEIGHTS, MAT4 = accessor.UNIT_VEC4, accessor.shape("MAT4", 16)

-- What can move: its key in a part, how its morph targets are read, and what skins it.
local STREAMS = {
  { key = "positions", semantic = "POSITION", shape = VEC3, skin = "skin" },
  { key = "normals", semantic = "NORMAL", shape = VEC3, skin = "skin_normals" },
  {
    key = "tangents",
    semantic = "TANGENT",
    shape = accessor.shape("VEC3", 4),
    skin = "skin_tangents",
    attribute = "tangent",
  },
  { key = "colors", semantic = "COLOR_0", shape = accessor.shape("VEC3 or VEC4", 4, 0, true) },
  { key = "uvs", set = "uv_set", shape = VEC2 },
  { key = "second_uvs", set = "second_uv_set", shape = VEC2, attribute = "uv2" },
}

-- Beyond this, float32 would lose the detail of a skinned mesh.
local FAR = 4096

---@class frustum.formats.Skin
---@field joint_count integer
---@field matrices frustum.array Into the space of `model`.
---@field model frustum.mat4

---A skin as a node uses it. The node's own transform counts only if it mirrors, which turns the faces over.
---@param gltf frustum.formats.Gltf
---@param item table
---@param rig frustum.formats.Rig
---@param is_mirrored boolean
---@return frustum.formats.Skin
function deform.skin(gltf, item, rig, is_mirrored)
  local count = #(item.joints or {})
  gltf:check(count > 0, item, "it has no joints")
  gltf:spend(item, 16 * count)
  local stored = item.inverseBindMatrices
  gltf:check(
    not stored or accessor.describe(gltf, stored) >= count,
    item,
    "it has fewer inverse bind matrices than joints"
  )
  local numbers, joints, binds = stored and accessor.finite_floats(gltf, stored, MAT4), {}, {}
  for i, node in ipairs(item.joints) do
    joints[i] = rig:world_of(node)
    binds[i] = numbers and F.mat4(F.array("f32", numbers:sub(64 * i - 63, 64 * i)), "columns") or F.mat4()
  end
  local origin = joints[1]:transform_point { 0, 0, 0 }
  gltf:check(origin:length() < math.huge, item, "its first joint is not at a finite place")
  local model =
    F.compose(origin:length() > FAR and origin or { 0, 0, 0 }, nil, { is_mirrored and -1 or 1, 1, 1 })
  local into_model, product, matrices =
    model ~= F.mat4() and model:inverse(), F.mat4(), F.array("f32", 16 * count)
  rig:follow(function()
    for i = 1, count do
      joints[i]:mul(binds[i], product)
      matrices:write(16 * i - 15, into_model and into_model:mul(product, product) or product, "columns")
    end
  end)
  return { joint_count = count, matrices = matrices, model = model }
end

---@param gltf frustum.formats.Gltf
---@param attributes table<string, frustum.formats.Accessor>
---@param sources? string
---@param joint_count integer
---@return frustum.array joints
---@return frustum.array weights
local function read_influences(gltf, attributes, sources, joint_count)
  local count, joints, weights = accessor.describe(gltf, attributes.POSITION), {}, {}
  while attributes["JOINTS_" .. #joints] and attributes["WEIGHTS_" .. #joints] do
    local set = #joints
    joints[set + 1] = primitives.read_attribute(gltf, attributes["JOINTS_" .. set], VEC4, count, sources)
    weights[set + 1] = primitives.read_attribute(gltf, attributes["WEIGHTS_" .. set], WEIGHTS, count, sources)
  end
  local indices, shares = codec.bind_joints(table.concat(joints), table.concat(weights), #joints, joint_count)
  return F.array("u32", gltf:check(indices, attributes.JOINTS_0, shares)), F.array("f32", shares)
end

---@class frustum.formats.Stream
---@field rest frustum.array
---@field out frustum.array
---@field targets integer[] Those that change it.
---@field differences frustum.array[] For each of them.
---@field skin? function
---@field into table Where in the mesh's changes it goes,
---@field key string and under which key.

---@param gltf frustum.formats.Gltf
---@param primitive table
---@param part frustum.formats.Part
---@param kind table One of STREAMS.
---@param matters fun(target: integer): boolean
---@return integer[] targets
---@return frustum.array[] differences
local function read_differences(gltf, primitive, part, kind, matters)
  local used, count = assert(part.material), accessor.describe(gltf, primitive.attributes.POSITION)
  local semantic, targets, differences = kind.semantic or primitives.uv_name(used[kind.set]), {}, {}
  for i, target in ipairs(primitive.targets or {}) do
    if target[semantic] and matters(i) and accessor.has_data(gltf, target[semantic]) then
      local values = primitives.read_attribute(gltf, target[semantic], kind.shape, count, part.sources)
      if kind.key == "uvs" and used.uv_transform then
        values = geometry.transform_uvs(values, used.uv_transform, true)
      end
      targets[#targets + 1], differences[#targets + 1] = i, F.array("f32", values)
    end
  end
  return targets, differences
end

---@param stream frustum.formats.Stream
---@param weights number[]
---@return frustum.array
local function morph(stream, weights)
  local values, targets = stream.rest, stream.targets
  for i = 1, #targets do
    local weight = weights[targets[i]] or 0
    if weight ~= 0 then
      values = values:add_scaled(stream.differences[i], weight, stream.out)
    end
  end
  return values
end

---Makes the mesh of a primitive that is skinned or morphed, and keeps it in the rig's pose.
---@param gltf frustum.formats.Gltf
---@param primitive table
---@param part frustum.formats.Part
---@param rig frustum.formats.Rig
---@param state { weights: number[], is_morphing: boolean? }
---@param skin? frustum.formats.Skin
---@return frustum.mesh
function deform.mesh(gltf, primitive, part, rig, state, skin)
  ---@param target integer
  ---@return boolean
  local function matters(target)
    return state.is_morphing or (state.weights[target] or 0) ~= 0
  end
  gltf:spend(primitive.attributes.POSITION, #(primitive.targets or ""))
  local changes, streams = {}, {}
  if part.smoothing and primitive.targets then
    -- A crease would move as the shape does, and a mesh cannot gain vertices. Flat faces are always right.
    part.smoothing = not gltf.source.options.crease and part.smoothing or nil
    changes.normals = part.smoothing and "smooth"
  elseif part.smoothing then
    part.sources = part.sources or codec.count_up(#part.positions / 12)
    geometry.smooth({ part }, gltf.source.options.crease)
  end
  for _, kind in ipairs(STREAMS) do
    if part[kind.key] then
      local targets, differences = read_differences(gltf, primitive, part, kind, matters)
      if #targets > 0 or skin and kind.skin then
        local rest, into = F.array("f32", part[kind.key]), kind.attribute and {} or changes
        if kind.attribute then
          changes.attributes = changes.attributes or {}
          changes.attributes[kind.attribute] = into
        end
        streams[#streams + 1] = {
          rest = rest,
          out = F.array("f32", #rest),
          targets = targets,
          differences = differences,
          skin = skin and kind.skin and F[kind.skin],
          into = into,
          key = kind.attribute and "data" or kind.key,
        }
      end
    end
  end
  local mesh, joints, weights = geometry.mesh(gltf.source, part), nil, nil
  if skin then
    joints, weights = read_influences(gltf, primitive.attributes, part.sources, skin.joint_count)
  end
  rig:follow(function()
    for i = 1, #streams do
      local stream = streams[i]
      local values = morph(stream, state.weights)
      stream.into[stream.key] = skin
          and stream.skin
          and stream.skin(values, joints, weights, skin.matrices, stream.out)
        or values
    end
    mesh:update(changes)
  end)
  return mesh
end

return deform
