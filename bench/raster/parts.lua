-- What the scenes are made of. Whatever llvmpipe needs to know, and an object does not tell, is kept in `facts`.
local F = require "frustum"

local parts = {}

parts.BUNNY = "/usr/share/glmark2/models/bunny.obj"

local facts = setmetatable({}, { __mode = "k" })
parts.facts = facts

local function once(make)
  local value
  return function()
    value = value or make()
    return value
  end
end

--- Park and Miller's generator, which gives the same numbers in every Lua: random(low, high).
function parts.random(seed)
  local state = seed * 48271 % 2147483647
  return function(low, high)
    state = state * 48271 % 2147483647
    return low + (high - low) * state / 2147483647
  end
end

function parts.append(list, ...)
  for i = 1, select("#", ...) do
    list[#list + 1] = select(i, ...)
  end
end

--- Indices count from 0, as OpenGL's do.
function parts.mesh(data)
  data.index_base = 0
  local mesh = F.mesh(data)
  facts[mesh] = data
  return mesh
end

function parts.target(options)
  local target = F.target(options)
  facts[target] = options
  return target
end

function parts.camera(eye, center, aspect, near, far)
  local lens = F.perspective { fov_y = math.rad(50), aspect = aspect, near = near, far = far }
  local camera = lens * F.look_at(eye, center)
  facts[camera] = { eye = eye }
  return camera
end

function parts.texture_of(target)
  local texture = F.texture(target:image())
  facts[texture] = { target = target }
  return texture
end

--- Column-major matrices in one string, for `instances`.
function parts.pack(models)
  local bytes = {}
  for i, model in ipairs(models) do
    bytes[i] = model:bytes "columns"
  end
  return table.concat(bytes)
end

local function painted(size, paint)
  local image = F.image { width = size, height = size, format = "rgba8" }
  for y = 0, size - 1 do
    for x = 0, size - 1 do
      image:set(x, y, paint((x + 0.5) / size, (y + 0.5) / size))
    end
  end
  local texture = F.texture(image, { filter = "trilinear", wrap = "repeat" })
  facts[texture] = { image = image }
  return texture
end

-- Smooth, since OpenGL leaves the choice of mip level loose and the pictures have to agree.
parts.plaid = once(function()
  return painted(512, function(u, v)
    local across, down = math.sin(8 * math.pi * u), math.sin(8 * math.pi * v)
    return 0.7 + 0.3 * across, 0.7 + 0.3 * across * down, 0.7 + 0.3 * down, 1
  end)
end)

--- A new texture of smooth waves, from 0.3 to 0.9.
function parts.waves(count)
  return painted(512, function(u, v)
    local across, down = math.sin(2 * count * math.pi * u), math.cos(2 * count * math.pi * v)
    return 0.6 + 0.3 * across, 0.6 + 0.3 * down, 0.6 + 0.3 * across * down, 1
  end)
end

parts.leaves = once(function()
  return painted(512, function(u, v)
    local radius = math.sqrt((u - 0.5) ^ 2 + (v - 0.5) ^ 2)
    local outline = 0.36 + 0.1 * math.sin(10 * math.pi * u) * math.sin(10 * math.pi * v)
    return 0.2 + 0.4 * u, 0.9 - radius, 0.2, math.max(0, math.min(1, 0.5 + 8 * (outline - radius)))
  end)
end)

--- The Stanford bunny, about 2 units high around the origin, with uvs projected from the front.
parts.bunny = once(function()
  local source = assert(F.load_model(parts.BUNNY, { normals = "smooth" }))[1].mesh
  local positions, indices, uvs = source:positions():to_table(), source:indices():to_table(), {}
  for i = 1, #positions, 3 do
    parts.append(uvs, positions[i] + 0.3 * positions[i + 2], positions[i + 1])
  end
  for i = 1, #indices do
    indices[i] = indices[i] - 1
  end
  return parts.mesh {
    positions = positions,
    normals = source:normals():to_table(),
    uvs = uvs,
    indices = indices,
  }
end)

local function add_face(data, center, right, up, repeats)
  local first, normal = #data.positions / 3, right:cross(up):normalize()
  for _, corner in ipairs { { -1, -1 }, { 1, -1 }, { 1, 1 }, { -1, 1 } } do
    parts.append(data.positions, (center + right * corner[1] + up * corner[2]):unpack())
    parts.append(data.normals, normal:unpack())
    parts.append(data.uvs, repeats * (1 + corner[1]) / 2, repeats * (1 - corner[2]) / 2)
  end
  parts.append(data.indices, first, first + 1, first + 2, first, first + 2, first + 3)
end

local X, Y, Z = F.vec3(1, 0, 0), F.vec3(0, 1, 0), F.vec3(0, 0, 1)

--- From -1 to 1 in x and y, facing +z, with the texture `repeats` times across it.
function parts.quad(repeats)
  local data = { positions = {}, normals = {}, uvs = {}, indices = {} }
  add_face(data, Z * 0, X, Y, repeats)
  return parts.mesh(data)
end

--- From -1 to 1.
parts.cube = once(function()
  local data = { positions = {}, normals = {}, uvs = {}, indices = {} }
  for _, axes in ipairs { { X, Y }, { Y, X }, { Y, Z }, { Z, Y }, { Z, X }, { X, Z } } do
    add_face(data, axes[1]:cross(axes[2]), axes[1], axes[2], 1)
  end
  return parts.mesh(data)
end)

return parts
