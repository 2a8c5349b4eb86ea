-- glTF and GLB: makes a draw of each primitive in the default scene, where its node puts it.
local F = require "frustum"
local Gltf = require "frustum.formats.gltf.document"
local Rig = require "frustum.formats.gltf.rig"
local accessor = require "frustum.formats.gltf.accessor"
local deform = require "frustum.formats.gltf.deform"
local geometry = require "frustum.formats.geometry"
local material = require "frustum.formats.gltf.material"
local model = require "frustum.formats.model"
local primitives = require "frustum.formats.gltf.primitive"
local stage = require "frustum.formats.gltf.stage"

local NONE = {}
local VEC3, ROTATION = accessor.VEC3, accessor.UNIT_VEC4

---A file with no scene is a library: then every node counts, or failing those every mesh.
---@param json table
---@return table[]
local function root_nodes(json)
  local scenes = json.scenes or NONE
  local scene = json.scene or scenes[1] or select(2, next(scenes))
  if scene then
    return scene.nodes or NONE
  end
  local is_child, roots = {}, {}
  for _, node in ipairs(json.nodes or NONE) do
    for _, child in ipairs(node.children or NONE) do
      is_child[child] = true
    end
  end
  for _, node in ipairs(json.nodes or NONE) do
    roots[#roots + 1] = not is_child[node] and node or nil
  end
  for i, mesh in ipairs(#roots == 0 and json.meshes or NONE) do
    roots[i] = { mesh = mesh, stands_for = mesh }
  end
  return roots
end

---The matrices of a node's instances, relative to it.
---@param gltf frustum.formats.Gltf
---@param node table
---@return frustum.mat4[]
local function read_instances(gltf, node)
  local attributes, count, matrices = Rig.instancing_of(node) or NONE, Rig.instance_count(gltf, node), {}
  ---@param item? integer
  ---@param shape frustum.formats.Shape
  ---@return fun(index: integer): number[]?
  local function reader(item, shape)
    gltf:check(
      not item or accessor.describe(gltf, item) == count,
      node,
      "its instances' attributes differ in count"
    )
    if not item then
      return function() end
    end
    local values, element = F.array("f32", accessor.finite_floats(gltf, item, shape)), {}
    return function(index)
      for k = 1, shape.width do
        element[k] = values[(index - 1) * shape.width + k]
      end
      return element
    end
  end
  local translation, scale = reader(attributes.TRANSLATION, VEC3), reader(attributes.SCALE, VEC3)
  local rotation = reader(attributes.ROTATION, ROTATION)
  for i = 1, count do
    matrices[i] = Rig.compose(translation(i), rotation(i), scale(i))
  end
  if attributes._COLOR_0 then
    gltf:warn(node, "the colors of its instances were left out")
  end
  return matrices
end

---@param gltf frustum.formats.Gltf
---@param rig frustum.formats.Rig
local function request_pictures(gltf, rig)
  for i, node in ipairs(rig.nodes) do
    for _, mesh in ipairs(not rig.hidden[i] and (node.meshes or { node.mesh }) or NONE) do
      for _, primitive in ipairs(mesh.primitives) do
        if primitive.material then
          gltf:once("pictures", primitive.material, material.request_pictures)
        end
      end
    end
  end
end

---Nodes share the mesh of a primitive, unless they give it a shape of their own.
---@param gltf frustum.formats.Gltf
---@param rig frustum.formats.Rig
---@param node table
---@param mesh table
---@param primitive table
---@param used frustum.formats.GltfMaterial
---@param skin? frustum.formats.Skin
---@return frustum.mesh|false
local function mesh_of(gltf, rig, node, mesh, primitive, used, skin)
  local state = (skin or primitive.targets) and rig:state_of(node)
  local is_shared = not (skin or state and (state.is_morphing or node.weights))
  if is_shared and gltf.meshes[primitive] ~= nil then
    return gltf.meshes[primitive]
  end
  local part = primitives.read(gltf, mesh, primitive, used)
  local made = part
    and (state and deform.mesh(gltf, primitive, part, rig, state, skin) or geometry.mesh(gltf.source, part))
  if is_shared then
    gltf.meshes[primitive] = made or false
  end
  return made or false
end

---@param gltf frustum.formats.Gltf
---@param rig frustum.formats.Rig
---@param node table
---@param world frustum.mat4
---@param primitive table
---@return frustum.formats.Skin?
local function skin_of(gltf, rig, node, world, primitive)
  if primitive.attributes.JOINTS_0 and primitive.attributes.WEIGHTS_0 then
    local is_mirrored = world:determinant() < 0
    return gltf:once(is_mirrored and "mirrored skin" or "skin", node.skin, deform.skin, rig, is_mirrored)
  end
end

---A matrix for one draw, which follows the pose.
---@param rig frustum.formats.Rig
---@param world frustum.mat4
---@param instance? frustum.mat4
---@return frustum.mat4
local function matrix_of(rig, world, instance)
  local matrix = instance and world * instance or world:copy()
  if rig.moving[world] then
    rig:follow(function()
      return instance and world:mul(instance, matrix) or world:copy(matrix)
    end)
  end
  return matrix
end

---@param gltf frustum.formats.Gltf
---@param rig frustum.formats.Rig
---@param node table
---@param world frustum.mat4
---@param mesh table
---@param draws table[]
local function add_draws(gltf, rig, node, world, mesh, draws)
  local name = node.name ~= "" and node.name or mesh.name
  local instances = node.extensions
    and Rig.instancing_of(node)
    and gltf:once("instances", node, read_instances)
  local is_world_free = node.mesh and not (instances or node.skin or rig.animations[1]) -- for the first draw
  for _, primitive in ipairs(mesh.primitives) do
    local skin, used = node.skin and skin_of(gltf, rig, node, world, primitive), material.of(gltf, primitive)
    local made = mesh_of(gltf, rig, node, mesh, primitive, used, skin)
    for i = 1, made and (instances and #instances or 1) or 0 do
      local matrix = is_world_free and world
        or matrix_of(rig, skin and skin.model or world, instances and instances[i])
      draws[#draws + 1], is_world_free = model.draw(made --[[@as frustum.mesh]], used, matrix, name), false
    end
  end
end

---@param source frustum.formats.Source
---@param bytes string
---@return table[]
---@return frustum.formats.Extras
return function(source, bytes)
  local gltf = Gltf.open(source, bytes)
  local json = gltf.json
  if gltf.version == 1 and (next(json.skins or NONE) or next(json.animations or NONE)) then
    source:warn("the skins and animations of glTF 1 were left out")
  end
  local rig, draws, cameras, lights, has_hidden_nodes = Rig.new(gltf, root_nodes(json)), {}, {}, {}, false
  if json.textures then
    request_pictures(gltf, rig)
  end
  for i, node in ipairs(rig.nodes) do
    local world = rig.worlds[i]
    if node.camera then
      cameras[#cameras + 1] = stage.camera(gltf, rig, node.camera, world)
    end
    if rig.hidden[i] then
      has_hidden_nodes = true
    else
      if node.mesh then
        add_draws(gltf, rig, node, world, node.mesh, draws)
      end
      for _, mesh in ipairs(node.meshes or NONE) do
        add_draws(gltf, rig, node, world, mesh, draws)
      end
      if node.extensions and node.extensions.KHR_lights_punctual then
        lights[#lights + 1] = stage.light(gltf, rig, node, world)
      end
    end
  end
  if #lights > 0 then
    stage.shine(gltf, rig, lights, draws)
  end
  return draws,
    {
      animations = rig.animations,
      cameras = cameras,
      lights = lights,
      pose = rig:poser(),
      has_hidden_nodes = has_hidden_nodes,
    }
end
