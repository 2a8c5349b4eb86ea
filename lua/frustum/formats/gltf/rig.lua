-- The nodes of a glTF scene and their matrices, in the rest pose and at any moment of an animation.
local F = require "frustum"
local accessor = require "frustum.formats.gltf.accessor"
local animation = require "frustum.formats.gltf.animation"

local MAX_DEPTH = 1000
local MAX_VISITS = 2 ^ 20

local NONE, ZERO, ONE, UNTURNED = {}, { 0, 0, 0 }, { 1, 1, 1 }, { 0, 0, 0, 1 }
local IDENTITY = F.mat4()

---What an animation can change of a node.
---@class frustum.formats.NodeState
---@field translation? number[]
---@field rotation? number[]
---@field scale? number[]
---@field weights number[]
---@field is_moving? boolean
---@field is_morphing? boolean
---@field rest? frustum.formats.NodeState

---@class frustum.formats.Rig
---@field animations frustum.animation[]
---@field nodes table[] Each use of a node in the scene, parents first.
---@field worlds frustum.mat4[] Their matrices, which a pose changes in place.
---@field hidden table<integer, boolean> By the same index.
---@field moving table<frustum.mat4, true> The matrices that an animation can change.
---@field private gltf frustum.formats.Gltf
---@field private channels frustum.formats.Channel[][] By animation.
---@field private states table<table, frustum.formats.NodeState> Of the animated nodes.
---@field private followers function[]
---@field private visits table<table, number|false> The nodes and draws from a node down; false while it is open.
---@field private heights table<table, integer>
---@field private joints? table<table, frustum.mat4>
---@field private parents? table<table, table>
local Rig = {}
Rig.__index = Rig

---@param node table
---@return table<string, integer>?
function Rig.instancing_of(node)
  return node.extensions and (node.extensions.EXT_mesh_gpu_instancing or NONE).attributes
end

---@param gltf frustum.formats.Gltf
---@param node table
---@return integer
function Rig.instance_count(gltf, node)
  local attributes = Rig.instancing_of(node)
  local first = attributes and (attributes.TRANSLATION or attributes.ROTATION or attributes.SCALE)
  return first and accessor.describe(gltf, first) or 1
end

---@param gltf frustum.formats.Gltf
---@param node table
---@return number
local function draw_count(gltf, node)
  local count = node.mesh and #node.mesh.primitives + (node.mesh.primitives[1] and 0 or 1) or 0
  for i = 1, #(node.meshes or NONE) do
    count = count + math.max(#node.meshes[i].primitives, 1)
  end
  return node.extensions and count * Rig.instance_count(gltf, node) or count
end

---Counts the nodes and draws from these down, before any is made: shared children multiply.
---@private
---@param nodes table[]
---@param depth integer
---@return number visits
---@return integer height
function Rig:measure(nodes, depth)
  local gltf, total, height = self.gltf, 0, 0
  for _, node in ipairs(nodes) do
    local visits, own_height = self.visits[node], self.heights[node] or 1
    if visits == false then
      gltf:refuse(node, "it is its own ancestor, in a cycle of nodes")
    elseif not visits and not node.children then
      visits = 1 + draw_count(gltf, node)
    elseif not visits and depth <= MAX_DEPTH then
      self.visits[node] = false
      local below, height_below = self:measure(node.children, depth + 1)
      visits, own_height = 1 + draw_count(gltf, node) + below, height_below + 1
      self.visits[node], self.heights[node] = visits, own_height
    end
    if depth + own_height - 1 > MAX_DEPTH then
      gltf:refuse(node, "nodes are nested over the limit of 1000 deep")
    end
    total, height = total + visits, own_height > height and own_height or height
    if total > MAX_VISITS then
      gltf:refuse(node, "the scene is over the limit of 2^20 nodes and draws")
    end
  end
  return total, height
end

---@param translation? number[]
---@param rotation? number[] It counts as no turn if it is too short or too long to normalize.
---@param scale? number[]
---@param out? frustum.mat4
---@return frustum.mat4
function Rig.compose(translation, rotation, scale, out)
  if rotation then
    local x, y, z, w = rotation[1], rotation[2], rotation[3], rotation[4]
    local square = x * x + y * y + z * z + w * w
    rotation = square > 1e-200 and square < 1e200 and rotation or nil
  end
  return F.compose(translation or ZERO, rotation, scale, out)
end

---@param gltf frustum.formats.Gltf
---@param node table
---@return frustum.mat4
local function local_matrix(gltf, node)
  local m = node.matrix
  if m then
    local drift = math.abs(m[4]) + math.abs(m[8]) + math.abs(m[12]) + math.abs(m[16] - 1)
    gltf:check(drift < 1e-4, node, "its matrix is not affine")
    m[4], m[8], m[12], m[16] = 0, 0, 0, 1
    return F.mat4(m, "columns")
  end
  return Rig.compose(node.translation, node.rotation, node.scale)
end

---Gives a node the translation, rotation and scale of its matrix instead, unless that shears.
---@param gltf frustum.formats.Gltf
---@param node table
---@return boolean
local function split_matrix(gltf, node)
  local translation, rotation, scale = local_matrix(gltf, node):decompose()
  if translation and scale then
    ---@cast rotation frustum.quat
    node.matrix, node.translation = nil, { translation:unpack() }
    node.rotation, node.scale = { rotation:unpack() }, { scale:unpack() }
  end
  return not node.matrix
end

---Runs a function now, and after those before it in each pose.
---@param update function
function Rig:follow(update)
  update()
  if #self.animations > 0 then
    self.followers[#self.followers + 1] = update
  end
end

---@private
---@param node table
---@param parent frustum.mat4
---@return frustum.mat4 world
function Rig:place(node, parent)
  local world, state = local_matrix(self.gltf, node), self.states[node]
  if state and state.is_moving then
    self.moving[world] = true
    self:follow(function()
      parent:mul(Rig.compose(state.translation, state.rotation, state.scale, world), world)
    end)
  elseif self.moving[parent] then
    local own = world:copy()
    self.moving[world] = true
    self:follow(function()
      parent:mul(own, world)
    end)
  elseif not rawequal(parent, IDENTITY) then
    parent:mul(world, world)
  end
  if not (math.abs(world:determinant()) < math.huge and world:get(4, 4) == 1) then
    self.gltf:refuse(node, "its transform is not finite")
  end
  return world
end

---@private
---@param nodes table[]
---@param parent frustum.mat4
---@param is_hidden? boolean
function Rig:visit(nodes, parent, is_hidden)
  for _, node in ipairs(nodes) do
    local world, index = self:place(node, parent), #self.nodes + 1
    local hides = is_hidden
      or node.extensions and (node.extensions.KHR_node_visibility or NONE).visible == false
    self.nodes[index], self.worlds[index], self.hidden[index] = node, world, hides
    if node.children then
      self:visit(node.children, world, hides)
    end
  end
end

---The matrix of a joint, even one that lies outside the scene.
---@param node table
---@param depth? integer
---@return frustum.mat4
function Rig:world_of(node, depth)
  if not self.joints then
    self.joints, self.parents = {}, {}
    for i = #self.nodes, 1, -1 do
      self.joints[self.nodes[i]] = self.worlds[i]
    end
    for _, parent in pairs(self.gltf.json.nodes) do
      for _, child in ipairs(parent.children or NONE) do
        self.parents[child] = parent
      end
    end
  end
  if not self.joints[node] then
    local parent = self.parents[node]
    self.gltf:check((depth or 1) <= MAX_DEPTH, node, "nodes are nested over the limit of 1000 deep")
    self.joints[node] = self:place(node, parent and self:world_of(parent, (depth or 1) + 1) or IDENTITY)
  end
  return self.joints[node]
end

---@param node table
---@return frustum.formats.NodeState
local function rest_state(node)
  local weights = node.weights or node.mesh and node.mesh.weights or NONE
  return {
    translation = node.translation or ZERO,
    rotation = node.rotation or UNTURNED,
    scale = node.scale or ONE,
    weights = weights,
  }
end

---A node's morph weights, which a pose replaces if they are animated.
---@param node table
---@return frustum.formats.NodeState
function Rig:state_of(node)
  return self.states[node] or rest_state(node)
end

---@private
---@param item table
function Rig:add_animation(item)
  local all, duration = animation.read(self.gltf, item)
  local channels = {}
  for _, channel in ipairs(all) do
    local node, is_morph = channel.node, channel.path == "weights"
    local has_parts = not node.matrix or split_matrix(self.gltf, node)
    if not has_parts and not is_morph then
      self.gltf:warn(item, "a channel was left out: its node's matrix is no translation, rotation and scale")
    else
      local state = self:state_of(node)
      state.rest, state[is_morph and "is_morphing" or "is_moving"] = state.rest or rest_state(node), true
      self.states[node], channels[#channels + 1] = state, channel
    end
  end
  table.insert(self.channels, channels)
  table.insert(self.animations, { name = item.name, duration = duration })
end

---@param gltf frustum.formats.Gltf
---@param roots table[]
---@return frustum.formats.Rig
function Rig.new(gltf, roots)
  local rig = setmetatable({
    gltf = gltf,
    animations = {},
    channels = {},
    states = {},
    followers = {},
    nodes = {},
    worlds = {},
    hidden = {},
    moving = {},
    visits = {},
    heights = {},
  }, Rig)
  rig:measure(roots, 1)
  for _, item in ipairs(gltf.json.animations or NONE) do
    rig:add_animation(item)
  end
  rig:visit(roots, IDENTITY)
  return rig
end

---The function that poses the model. It keeps nothing of the file alive but the keys.
---@return fun(animation: integer?, seconds: number)
function Rig:poser()
  local by_animation, followers, states = self.channels, self.followers, {}
  for _, channels in ipairs(by_animation) do
    for _, channel in ipairs(channels) do
      channel.state, channel.node = self.states[channel.node], nil
    end
  end
  for _, state in pairs(self.states) do
    states[#states + 1] = state
  end
  return function(index, seconds)
    for i = 1, #states do
      local state, rest = states[i], states[i].rest
      state.translation, state.rotation, state.scale = rest.translation, rest.rotation, rest.scale
      state.weights = rest.weights
    end
    local channels = by_animation[index] or NONE
    for i = 1, #channels do
      channels[i].state[channels[i].path] = animation.sample(channels[i], seconds)
    end
    for i = 1, #followers do
      followers[i]()
    end
  end
end

return Rig
