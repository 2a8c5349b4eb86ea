-- Meshes of simple solids. Each is centered on the origin with y up, fits the unit cube by default, and has
-- normals, uvs and counter-clockwise fronts that face outwards.
local F = require "frustum"
local options = require "frustum.options"

local pi, sin, cos = math.pi, math.sin, math.cos
local LENGTH = options.positive
local SEGMENTS = options.integer(3, 2048)

---Meshes of simple solids, centered on the origin with y up.
---@class frustum.shapes
local shapes = {}

---@alias frustum.shapes.surface fun(u: number, v: number): number, number, number, number, number, number

---Adds a grid of quads. `surface` gives a position and a normal for uv, with u to the right and v downwards
---as seen from the front. Triangles that collapse, as at a pole, are left out.
---@param data table the options for `F.mesh`
---@param columns integer
---@param rows integer
---@param surface frustum.shapes.surface
---@return table data
local function add_grid(data, columns, rows, surface)
  local positions, normals, uvs, indices = data.positions, data.normals, data.uvs, data.indices
  local first = #uvs / 2 + 1
  for row = 0, rows do
    for column = 0, columns do
      local u, v, n = column / columns, row / rows, #positions
      positions[n + 1], positions[n + 2], positions[n + 3], normals[n + 1], normals[n + 2], normals[n + 3] =
        surface(u, v)
      uvs[#uvs + 1] = u
      uvs[#uvs + 1] = v
    end
  end
  local function add_triangle(a, b, apex)
    local p, i, j = positions, 3 * a, 3 * b
    if p[i] ~= p[j] or p[i - 1] ~= p[j - 1] or p[i - 2] ~= p[j - 2] then
      local n = #indices
      indices[n + 1], indices[n + 2], indices[n + 3] = a, b, apex
    end
  end
  for row = 0, rows - 1 do
    for column = 0, columns - 1 do
      local top = first + row * (columns + 1) + column
      local bottom = top + columns + 1
      add_triangle(top + 1, top, bottom)
      add_triangle(bottom, bottom + 1, top + 1)
    end
  end
  return data
end

local function no_data()
  return { positions = {}, normals = {}, uvs = {}, indices = {} }
end

---The sine and cosine of a share of a turn, exact at its ends and middle so that seams and poles close.
---@param share number
---@return number sine, number cosine
local function turn(share)
  return share % 0.5 == 0 and 0 or sin(2 * pi * share), cos(2 * pi * (share % 1))
end

---Adds the surface that a profile sweeps around the y axis, with the seam at the back (-z).
---@param data table
---@param segments integer
---@param rows integer
---@param profile fun(v: number): number, number, number, number radius, y, and the normal's outward and upward parts
---@return table data
local function add_revolved(data, segments, rows, profile)
  return add_grid(data, segments, rows, function(u, v)
    local radius, y, outward, upward = profile(v)
    local sine, cosine = turn(u)
    return -radius * sine, y, -radius * cosine, -outward * sine, upward, -outward * cosine
  end)
end

local PLANE = { width = LENGTH, depth = LENGTH, segments = options.integer(1, 2048) }

---A rectangle at y = 0 that faces up: 1 by 1, in 1 segment a side.
---@param given? { width?: number, depth?: number, segments?: integer }
---@return frustum.mesh
function shapes.plane(given)
  given = options.check("plane", given, PLANE)
  local width, depth, segments = given.width or 1, given.depth or 1, given.segments or 1
  return F.mesh(add_grid(no_data(), segments, segments, function(u, v)
    return (u - 0.5) * width, 0, (v - 0.5) * depth, 0, 1, 0
  end))
end

local BOX = { width = LENGTH, height = LENGTH, depth = LENGTH }

---A box, 1 by 1 by 1, with the whole texture on each face.
---@param given? { width?: number, height?: number, depth?: number }
---@return frustum.mesh
function shapes.box(given)
  given = options.check("box", given, BOX)
  local width, height, depth = given.width or 1, given.height or 1, given.depth or 1
  local data = no_data()
  local function add_face(nx, ny, nz)
    add_grid(data, 1, 1, function(u, v)
      local right, down = u - 0.5, v - 0.5
      local x = nx / 2 + right * (nz + ny * ny)
      local y = ny / 2 - down * (1 - ny * ny)
      local z = nz / 2 - right * nx + down * ny
      return x * width, y * height, z * depth, nx, ny, nz
    end)
  end
  for side = -1, 1, 2 do
    add_face(side, 0, 0)
    add_face(0, side, 0)
    add_face(0, 0, side)
  end
  return F.mesh(data)
end

local SPHERE = { radius = LENGTH, segments = SEGMENTS }

---A sphere of radius 0.5, in 48 segments around and half as many from pole to pole.
---@param given? { radius?: number, segments?: integer }
---@return frustum.mesh
function shapes.sphere(given)
  given = options.check("sphere", given, SPHERE)
  local radius, segments = given.radius or 0.5, given.segments or 48
  return F.mesh(add_revolved(no_data(), segments, math.ceil(segments / 2), function(v)
    local outward, upward = turn(v / 2)
    return radius * outward, radius * upward, outward, upward
  end))
end

local CYLINDER = { radius = LENGTH, top_radius = options.non_negative, height = LENGTH, segments = SEGMENTS }

---A closed cylinder of radius 0.5 and height 1, in 48 segments. A `top_radius` of 0 makes a cone.
---@param given? { radius?: number, top_radius?: number, height?: number, segments?: integer }
---@return frustum.mesh
function shapes.cylinder(given)
  given = options.check("cylinder", given, CYLINDER)
  local bottom, height, segments = given.radius or 0.5, given.height or 1, given.segments or 48
  local top = given.top_radius or bottom
  local slant = math.sqrt(height ^ 2 + (bottom - top) ^ 2)
  local data = no_data()
  add_revolved(data, segments, 1, function(v)
    return top * (1 - v) + bottom * v, height * (0.5 - v), height / slant, (bottom - top) / slant
  end)
  add_revolved(data, segments, 1, function(v)
    return bottom * (1 - v), -height / 2, 0, -1
  end)
  if top > 0 then
    add_revolved(data, segments, 1, function(v)
      return top * v, height / 2, 0, 1
    end)
  end
  return F.mesh(data)
end

local TORUS = { radius = LENGTH, tube_radius = LENGTH, segments = SEGMENTS }

---A ring around the y axis: of radius 0.375, with a tube a third of that, in 48 segments.
---@param given? { radius?: number, tube_radius?: number, segments?: integer }
---@return frustum.mesh
function shapes.torus(given)
  given = options.check("torus", given, TORUS)
  local radius, segments = given.radius or 0.375, given.segments or 48
  local tube = given.tube_radius or radius / 3
  return F.mesh(add_revolved(no_data(), segments, math.max(3, math.ceil(segments / 2)), function(v)
    local outward, upward = turn(v)
    return radius + tube * outward, tube * upward, outward, upward
  end))
end

return shapes
