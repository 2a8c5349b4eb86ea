-- A pass's camera and viewport, in the one form that the shaders here take. Planes and rows are worked out in
-- doubles, from a point near the eye, so that floats can hold what the GPU gets.
local F = require "frustum"
local options = require "frustum.options"

---A plane, or a row of a matrix.
---@alias frustum.love.row number[]

---The pass that is being drawn.
---@class frustum.love.view
---@field x frustum.love.row over `w`, pixels from the target's left
---@field y frustum.love.row over `w`, pixels from its top
---@field z frustum.love.row over `w`, 0 at the near plane and 1 at the far plane
---@field w frustum.love.row
---@field ahead frustum.love.row grows with the distance along the line of sight
---@field is_oblique boolean
---@field far? frustum.love.row the far plane that an oblique camera had before
---@field planes frustum.love.row[] the pass's own, of which `plane_count` are in use
---@field plane_count integer
---@field width integer of the target
---@field height integer
---@field eye number[]
---@field origin number[]
---@field clockwise boolean whether front faces are, in the picture
---@field front_sign number -1 if the projection flips the picture
---@field scissor integer[] x, y, width and height of what may change
---@field drawn integer[] the part of that within the viewport
local view =
  { x = {}, y = {}, z = {}, w = {}, ahead = {}, eye = {}, origin = {}, planes = {}, scissor = {}, drawn = {} }

local NOTHING = {}
local matrix, numbers, conventions, far_row = F.mat4(), {}, {}, {}
local point, direction, eye, far_plane = F.vec3(), F.vec3(), F.vec4(), F.plane(0, 0, 1, 0)
local frustum ---@type frustum.frustum?

---Copies the numbers of a plane or a vector, in whichever way it is given.
---@param value any
---@param row number[]
---@return number[] row
function view.read(value, row)
  row[1], row[2], row[3], row[4] = options.unpack(value)
  return row
end

---A row's value at a point.
---@param row frustum.love.row
---@param x number
---@param y number
---@param z number
---@return number
function view.at(row, x, y, z)
  return row[1] * x + row[2] * y + row[3] * z + row[4]
end

---Of the first three numbers of three rows.
---@param a frustum.love.row
---@param b frustum.love.row
---@param c frustum.love.row
---@return number
function view.determinant(a, b, c)
  return c[1] * (a[2] * b[3] - a[3] * b[2])
    + c[2] * (a[3] * b[1] - a[1] * b[3])
    + c[3] * (a[1] * b[2] - a[2] * b[1])
end

---Sets `out` to the part that two rectangles share.
---@param rect integer[]
---@param other integer[]
---@param out integer[]
function view.overlap(rect, other, out)
  local left, top = math.max(rect[1], other[1]), math.max(rect[2], other[2])
  out[3] = math.max(math.min(rect[1] + rect[3], other[1] + other[3]) - left, 0)
  out[4] = math.max(math.min(rect[2] + rect[4], other[2] + other[4]) - top, 0)
  out[1], out[2] = left, top
end

---The rows of the matrix that takes a camera's points to uv and depth, whatever its conventions.
---@param camera frustum.projection
---@param rows number[] gets 16 numbers
function view.to_texture(camera, rows)
  camera:matrix(matrix):to_table("rows", rows)
  camera:conventions(conventions)
  for k = 1, 4 do
    local x, y, z, w = rows[k], rows[4 + k], rows[8 + k], rows[12 + k]
    z = conventions.depth == "zero_to_one" and z or (z + w) / 2
    rows[k], rows[4 + k] = (w + x) / 2, (conventions.flip_y and w + y or w - y) / 2
    rows[8 + k] = conventions.reversed and w - z or z
  end
end

local function read_rows(camera, viewport)
  view.to_texture(camera, numbers)
  for k = 1, 4 do
    local w = numbers[12 + k]
    view.x[k], view.y[k] =
      numbers[k] * viewport[3] + w * viewport[1], numbers[4 + k] * viewport[4] + w * viewport[2]
    view.z[k], view.w[k] = numbers[8 + k], w
  end
end

-- A round point, so that an ordinary scene keeps the world's own origin, and instances need no new upload.
local function choose_origin(camera)
  local origin, x, y, z, w = view.origin, eye:unpack()
  origin[1], origin[2], origin[3] = 0, 0, 0
  if not camera:ray(0.5, 0.5, 1, 1, point, direction) then
    return
  end
  local reach
  if w == 0 then
    x, y, z = point:unpack()
    reach = camera:unproject(0, 0, 1, 1, 1, direction) and 4 * direction:distance(point) or 1
  else
    reach = 1024 * point:distance(direction:set(x, y, z))
  end
  local step = 2 ^ math.ceil(math.log(reach, 2))
  x, y, z =
    math.floor(x / step + 0.5) * step, math.floor(y / step + 0.5) * step, math.floor(z / step + 0.5) * step
  if math.abs(x + y + z) < math.huge then
    origin[1], origin[2], origin[3] = x, y, z
  end
end

local function read_camera(camera, viewport)
  read_rows(camera, viewport)
  view.read(camera:eye(eye), view.eye)
  choose_origin(camera)
  local x, y, ahead = view.x, view.y, view.ahead
  for k = 1, 4 do
    ahead[k] = view.eye[4] == 0 and -view.eye[k] or view.w[k]
  end
  view.clockwise = (conventions.left_handed or false) ~= camera:is_mirrored()
  view.front_sign = (view.determinant(x, y, ahead) < 0) == view.clockwise and 1 or -1
  view.is_oblique, view.far = camera:is_oblique(), nil
  if view.is_oblique then
    frustum = camera:frustum(frustum)
    view.far = frustum and frustum:plane("far", far_plane) and view.read(far_plane, far_row) or nil
  end
end

local whole, viewport = { 0, 0 }, {}

---Takes up a pass that has been checked.
---@param pass frustum.pass
---@param width integer of the target
---@param height integer
function view.set(pass, width, height)
  view.width, view.height, whole[3], whole[4] = width, height, width, height
  view.overlap(view.read(pass.scissor or whole, view.scissor), whole, view.scissor)
  view.overlap(view.read(pass.viewport or whole, viewport), view.scissor, view.drawn)
  if pass.camera then
    read_camera(pass.camera, viewport)
  end
  view.plane_count = #(pass.clip_planes or NOTHING)
  for i = 1, view.plane_count do
    view.planes[i] = view.read(pass.clip_planes[i], view.planes[i] or {})
  end
end

return view
