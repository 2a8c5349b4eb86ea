-- Meshes on the GPU. A mesh is uploaded in each layout that its draws need, an attribute at a time:
--
-- - "shared" is the mesh as it is.
-- - "faces" has three vertices for each triangle, which know the other two corners: for flat normals.
-- - "strokes" has four for each line, point or edge, which know the other corners too. LÖVE draws no lines, so the
--   vertex shader spreads these into a rectangle.
local F = require "frustum"
local host = require "frustum.love.host"
local sort = require "frustum.love.sort"
local branch = require("frustum.tables").branch

local ffi, graphics = host.ffi, host.graphics

local meshes = {}

local CORNERS = { points = 1, lines = 2, triangles = 3 }
local GETTERS = { position = "positions", normal = "normals", uv = "uvs", color = "colors" }
local RECTANGLE = { 0, 1, 2, 2, 1, 3 }

---What is known of one version of a mesh.
---@class frustum.love.mesh
---@field version integer
---@field corners integer of a primitive
---@field count integer of primitives
---@field has table<string, boolean> for each attribute that has been asked for
---@field center number[]
---@field layouts table<string, table<boolean, frustum.love.layout>> by name, and by whether it is sorted

---An attribute of a vertex shader.
---@class frustum.love.input
---@field name string in the GLSL
---@field attribute string the mesh's
---@field corner integer 1 for the vertex's own, 2 and 3 for its neighbors'
---@field size integer

---@class frustum.love.layout
---@field name string
---@field version? integer of the mesh, when the indices were made
---@field drawable any LÖVE's mesh, which holds the positions and has the other buffers attached
---@field buffers table<string, table> by the input's name: LÖVE's `buffer`, its `version`, and copies on the CPU
---@field sources frustum.array[] for each corner, the mesh's vertex at each of the layout's
---@field indices frustum.array the mesh's own
---@field map any from 0, as LÖVE takes them, in `map_data`
---@field map_data any
---@field span integer entries of the map for each primitive
---@field corners integer of a primitive
---@field is_sorted boolean
---@field sorting? table
---@field instances? any the buffer that is attached

local known = setmetatable({}, { __mode = "k" })
local low, high = F.vec3(), F.vec3()

---@param mesh frustum.mesh
---@return frustum.love.mesh
function meshes.describe(mesh)
  local described, version = known[mesh], mesh:version()
  if not described then
    described =
      { corners = CORNERS[mesh:primitive()], count = mesh:primitive_count(), center = {}, layouts = {} }
    described.has = {}
    known[mesh] = described
  end
  if described.version ~= version then
    local center = described.center
    described.version = version
    for name in pairs(described.has) do
      described.has[name] = mesh:has(GETTERS[name] or name)
    end
    local middle = mesh:bounds(low, high) and low:lerp(high, 0.5, low) or low:set(0, 0, 0)
    center[1], center[2], center[3] = middle:unpack()
  end
  return described
end

---Whether a mesh has an attribute, by the name that shaders know it by.
---@param mesh frustum.mesh
---@param described frustum.love.mesh
---@param name string
---@return boolean
function meshes.has(mesh, described, name)
  if described.has[name] == nil then
    described.has[name] = mesh:has(GETTERS[name] or name)
  end
  return described.has[name]
end

-- Which corner of its primitive a layout's vertex is, and which its neighbors are, from 0.
local function corner_of(layout, vertex, neighbor, corners)
  if layout.name == "faces" then
    return (vertex + neighbor) % 3
  end
  local edge, is_far_end = math.floor(vertex / 4), vertex % 4 >= 2
  return (edge + (is_far_end and neighbor < 2 and 1 - neighbor or neighbor)) % corners
end

local function vertices_per_primitive(layout, corners)
  return layout.name == "faces" and 3 or corners == 3 and 12 or 4
end

local function list_sources(layout, described)
  local corners, indices = described.corners, ffi.cast("uint32_t *", layout.indices:pointer())
  local each = vertices_per_primitive(layout, corners)
  for neighbor = 0, corners - 1 do
    local array = layout.sources[neighbor + 1] or F.array("u32", described.count * each)
    local sources = ffi.cast("uint32_t *", array:pointer())
    for vertex = 0, each - 1 do
      local corner = corner_of(layout, vertex, neighbor, corners)
      for primitive = 0, described.count - 1 do
        sources[primitive * each + vertex] = indices[primitive * corners + corner]
      end
    end
    layout.sources[neighbor + 1] = array
  end
end

local function fill_map(layout, described)
  local map, indices = layout.map, ffi.cast("uint32_t *", layout.indices:pointer())
  for i = 0, described.count * layout.span - 1 do
    map[i] = layout.name == "shared" and indices[i] - 1
      or layout.name == "faces" and i
      or math.floor(i / 6) * 4 + RECTANGLE[i % 6 + 1]
  end
end

-- Tells whether they have changed.
local function renew_indices(layout, mesh, described)
  local before = layout.indices
  layout.indices, layout.spare_indices = mesh:indices(layout.spare_indices), before
  if before and ffi.C.memcmp(before:pointer(), layout.indices:pointer(), 4 * #before) == 0 then
    return false
  elseif not before then
    layout.span = layout.name == "strokes" and vertices_per_primitive(layout, described.corners) * 1.5 or 3
    layout.map_data, layout.map = host.buffer("uint32_t", described.count * layout.span)
  end
  if layout.name ~= "shared" then
    list_sources(layout, described)
  end
  fill_map(layout, described)
  return true
end

-- The copies on the CPU are kept only for a mesh that has been seen to change.
---@param layout frustum.love.layout
---@param mesh frustum.mesh
---@param input frustum.love.input
local function upload(layout, mesh, input)
  local before, getter = layout.buffers[input.name], GETTERS[input.attribute]
  local entry = before or {}
  local values = getter and mesh[getter](mesh, entry.values)
    or assert(mesh:attribute(input.attribute, entry.values))
  local gathered = layout.name ~= "shared"
    and values:gather(layout.sources[input.corner], input.size, entry.gathered)
  local floats = gathered or values
  local data = entry.data or host.buffer("float", #floats)
  ffi.copy(data:getPointer(), floats:pointer(), 4 * #floats)
  if before then
    entry.values, entry.gathered, entry.data = values, gathered or nil, data
    entry.buffer:setVertices(data)
  else
    entry.buffer = graphics.newMesh({ { input.name, "float", input.size } }, data, "triangles", "static")
    data:release()
    layout.drawable = layout.drawable or entry.buffer
    layout.drawable:attachAttribute(input.name, entry.buffer)
  end
  entry.version, layout.buffers[input.name] = layout.version, entry
end

---The input that LÖVE wants of every mesh.
---@type frustum.love.input
meshes.POSITION = { name = "VertexPosition", attribute = "position", corner = 1, size = 3 }

---A mesh in a layout, with its inputs up to date.
---@param mesh frustum.mesh
---@param described frustum.love.mesh
---@param name string of the layout
---@param is_sorted boolean whether the order of its primitives may be changed
---@param inputs frustum.love.input[]
---@return frustum.love.layout
function meshes.layout(mesh, described, name, is_sorted, inputs)
  local layout = branch(branch(described.layouts, name), is_sorted)
  if layout.version ~= described.version then
    if not layout.name or layout.vertex_count ~= mesh:vertex_count() then
      layout = { name = name, buffers = {}, sources = {}, vertex_count = mesh:vertex_count() }
      layout.corners, layout.is_sorted = described.corners, is_sorted
      described.layouts[name][is_sorted] = layout
    end
    layout.version = described.version
    local has_new_indices = renew_indices(layout, mesh, described)
    upload(layout, mesh, meshes.POSITION)
    if has_new_indices then
      layout.drawable:setVertexMap(layout.map_data, "uint32")
    end
  end
  for i = 1, #inputs do
    local entry = layout.buffers[inputs[i].name]
    if not entry or entry.version ~= layout.version then
      upload(layout, mesh, inputs[i])
    end
  end
  return layout
end

local function find_centers(sorting, layout, mesh, described)
  sorting.positions = mesh:positions(sorting.positions)
  local positions, corners = ffi.cast("float *", sorting.positions:pointer()), described.corners
  local indices, centers = ffi.cast("uint32_t *", layout.indices:pointer()), sorting.centers
  ffi.fill(centers, ffi.sizeof(centers))
  for i = 0, described.count * corners - 1 do
    local at, from = 3 * math.floor(i / corners), 3 * (indices[i] - 1)
    centers[at], centers[at + 1] = centers[at] + positions[from], centers[at + 1] + positions[from + 1]
    centers[at + 2] = centers[at + 2] + positions[from + 2]
  end
end

---Orders a layout's primitives from far to near, by their centers.
---@param layout frustum.love.layout
---@param mesh frustum.mesh
---@param x number with y and z, the way in which distance grows, in the mesh's space
---@param y number
---@param z number
function meshes.sort(layout, mesh, x, y, z)
  local described, span = known[mesh], layout.span
  local sorting = layout.sorting
  if not sorting then
    sorting = { centers = ffi.new("double[?]", 3 * described.count) }
    sorting.data, sorting.map = host.buffer("uint32_t", described.count * span)
    layout.sorting = sorting
  end
  if sorting.version ~= layout.version then
    find_centers(sorting, layout, mesh, described)
  elseif sorting.x == x and sorting.y == y and sorting.z == z then
    return
  end
  sorting.version, sorting.x, sorting.y, sorting.z = layout.version, x, y, z
  local centers, distances = sorting.centers, sort.begin(described.count)
  for i = 0, described.count - 1 do
    distances[i] = x * centers[3 * i] + y * centers[3 * i + 1] + z * centers[3 * i + 2]
  end
  local order, map, sorted = sort.finish(described.count), layout.map, sorting.map
  for k = 0, span - 1 do
    for i = 0, described.count - 1 do
      sorted[i * span + k] = map[order[i] * span + k]
    end
  end
  layout.drawable:setVertexMap(sorting.data, "uint32")
end

return meshes
