-- Makes meshes from parts, the form that every model format's geometry is read into.
local F = require "frustum"
local codec = require "frustum.codec"

local geometry = {}

local MAX_MESH_COUNT = 2 ^ 28

---One mesh's numbers, packed as float32, or as uint32 that count from 1 and are in range.
---@class frustum.formats.Part
---@field primitive? "triangles"|"lines"|"points" Default "triangles".
---@field positions any Or an array, in a model's only part.
---@field indices? string
---@field normals? string
---@field uvs? string
---@field colors? string
---@field tangents? string
---@field second_uvs? string
---@field sources? string For each vertex, the one in the file that it came from.
---@field origin? number[] What the positions are relative to.
---@field smoothing? integer Parts with the same get smooth normals, across their borders too.
---@field name? string
---@field material? frustum.formats.Material
---@field material_name? string
---@field is_doubled? boolean Each face has a twin that faces the other way.

local WIDTHS = { positions = 3, normals = 3, uvs = 2, colors = 4, tangents = 4, second_uvs = 2, sources = 1 }
local CORNERS = { triangles = 3, lines = 2, points = 1 }

---@param words any A string or an array.
---@param indices string|integer[]
---@param width integer
---@return string
function geometry.gather(words, indices, width)
  return (type(words) == "string" and F.array("u32", words) or words):gather(indices, width):bytes()
end

---A copy of the part from which `select_vertices` can take many selections, each in time for its own size.
---@param part frustum.formats.Part
---@return frustum.formats.Part
function geometry.as_arrays(part)
  local copy = {}
  for key, value in pairs(part) do
    copy[key] = WIDTHS[key] and F.array("u32", value) or value
  end
  return copy
end

---A copy of the part with these of its vertices, in this order. The indices are left to the caller.
---@param part frustum.formats.Part
---@param vertices string|integer[]
---@return frustum.formats.Part
function geometry.select_vertices(part, vertices)
  local copy = {}
  for key, value in pairs(part) do
    copy[key] = WIDTHS[key] and geometry.gather(value, vertices, WIDTHS[key]) or value
  end
  return copy
end

---@param uvs string
---@param m frustum.mat4 Acts on the point u, v, 0.
---@param is_difference? boolean
---@return string
function geometry.transform_uvs(uvs, m, is_difference)
  local w = is_difference and 0 or 1
  return codec.transform_uvs(
    uvs,
    m:get(1, 1),
    m:get(1, 2),
    w * m:get(1, 4),
    m:get(2, 1),
    m:get(2, 2),
    w * m:get(2, 4)
  )
end

-- The places of the corners of the primitive that ends at `i`, in a run that starts at `first`.
local RUNS = {
  ["line strip"] = function(i)
    return i - 1, i
  end,
  ["triangle fan"] = function(i, first)
    return i - 1, i, first
  end,
  ["triangle strip"] = function(i, first)
    local odd = (i - first) % 2
    return i - 2, i - 1 + odd, i - odd
  end,
}

---Turns strips, fans and loops into separate primitives. An index of 0 starts a new run.
---@param kind "line strip"|"line loop"|"triangle strip"|"triangle fan"
---@param indices string
---@param sizes? string The lengths of the runs, if there are several.
---@return string
function geometry.unroll(kind, indices, sizes)
  if kind == "line loop" then
    return geometry.unroll("line strip", #indices > 4 and indices .. indices:sub(1, 4) or "")
  end
  local from, to, count, last = F.array("u32", indices):to_table(), {}, 0, 0
  local corners_of, corners = RUNS[kind], kind == "line strip" and 2 or 3
  for _, size in ipairs(sizes and F.array("u32", sizes):to_table() or { #from }) do
    local first = last + 1
    last = last + size
    for i = first, last do
      if from[i] == 0 then
        first = i + 1
      elseif i - first + 1 >= corners then
        local a, b, c = corners_of(i, first)
        to[count + 1], to[count + 2], to[count + 3], count = from[a], from[b], from[c], count + corners
      end
    end
  end
  return F.array("u32", to):bytes()
end

---A file may hold zeros for all its normals, or for some.
---@param part frustum.formats.Part
local function mend_normals(part)
  local zeros = codec.find_zero_normals(part.normals)
  if #zeros / 4 == #part.normals / 12 then
    part.normals = nil
  elseif #zeros > 0 and (part.primitive or "triangles") == "triangles" then
    local computed = F.mesh({ positions = part.positions, indices = part.indices, normals = "smooth" })
      :normals()
    local changes = assert(computed):gather(zeros, 3):bytes()
    part.normals = codec.replace_elements(part.normals, zeros, changes, 12)
  end
end

---Checks the part's size, and settles whether it keeps its normals, gets smooth ones or is flat.
---@param source frustum.formats.Source
---@param part frustum.formats.Part
function geometry.prepare(source, part)
  local corners, choice = CORNERS[part.primitive or "triangles"], source.options.normals
  if #part.positions / 12 > MAX_MESH_COUNT or #(part.indices or "") / 4 / corners > MAX_MESH_COUNT then
    source:refuse("a mesh is over the limit of 2^28 vertices or primitives")
  end
  if corners == 3 and choice == "flat" then
    part.normals, part.smoothing = nil, nil
  elseif part.normals then
    mend_normals(part)
  end
  if not part.normals then
    part.tangents = nil
    part.smoothing = part.smoothing or corners == 3 and choice == "smooth" and 0 or nil
  end
end

---Gives the parts the smooth normals that they would have as one mesh.
---@param parts frustum.formats.Part[]
---@param crease? number
function geometry.smooth(parts, crease)
  local positions, indices, count = {}, {}, 0
  for i, part in ipairs(parts) do
    part.indices = part.indices or codec.count_up(#part.positions / 12)
    positions[i], indices[i] = part.positions, codec.offset_indices(part.indices, count)
    count = count + #part.positions / 12
  end
  local whole = F.mesh {
    positions = table.concat(positions),
    indices = table.concat(indices),
    normals = "smooth",
    crease = crease,
  }
  local normals, corners, at = assert(whole:normals()), whole:indices():bytes(), 0
  for _, part in ipairs(parts) do
    local welded, vertices, normal_of =
      codec.weld_corners(part.indices, corners:sub(at + 1, at + #part.indices))
    for key, value in pairs(geometry.select_vertices(part, vertices)) do
      part[key] = value
    end
    part.indices, part.normals, part.smoothing = welded, normals:gather(normal_of, 3):bytes(), nil
    at = at + #welded
  end
end

---@param source frustum.formats.Source
---@param part frustum.formats.Part Prepared.
---@return frustum.mesh
function geometry.mesh(source, part)
  local options = source.mesh_options
  options.positions, options.indices, options.primitive = part.positions, part.indices, part.primitive
  options.normals, options.uvs, options.colors =
    part.smoothing and "smooth" or part.normals, part.uvs, part.colors
  options.crease = part.smoothing and source.options.crease or nil
  options.attributes = (part.tangents or part.second_uvs)
    and {
      tangent = part.tangents and { size = 4, data = part.tangents },
      uv2 = part.second_uvs and { size = 2, data = part.second_uvs },
    }
  return F.mesh(options)
end

return geometry
