-- The instances of a draw, as a buffer of matrices on the GPU. An array cannot tell that it has changed, so each
-- buffer keeps the numbers that it was made from, and is uploaded again only if they differ.
local host = require "frustum.love.host"
local sort = require "frustum.love.sort"
local view = require "frustum.love.view"
local matrix_count = require("frustum.tables").matrix_count

local ffi, graphics = host.ffi, host.graphics

local STRIDE = 17 -- a matrix, and its place in the draw's list
local FORMAT = {
  { "instance_x", "float", 4 },
  { "instance_y", "float", 4 },
  { "instance_z", "float", 4 },
  { "instance_w", "float", 4 },
  { "instance_number", "float", 1 },
}

---@class frustum.love.instances
---@field count integer
---@field mirrored integer how many of them are
---@field package capacity integer
---@field package given any the draw's numbers
---@field package placing number[] the rest of what the buffer depends on
---@field package buffer any
---@field package data any
---@field package floats any
local Instances = {}
Instances.__index = Instances

---@return frustum.love.instances
function Instances.new()
  return setmetatable({ count = 0, capacity = 0, placing = {} }, Instances)
end

---Copies the numbers, and tells whether they differ from the last.
---@package
---@param given any
---@return boolean
function Instances:take(given)
  local count = matrix_count(given)
  local differs = count ~= self.count
  if count > self.capacity then
    local capacity = math.max(count, 2 * self.capacity)
    self.data, self.floats = host.buffer("float", STRIDE * capacity)
    self.given, self.buffer =
      ffi.new("float[?]", 16 * capacity), graphics.newMesh(FORMAT, capacity, "points", "dynamic")
    self.capacity = capacity
  end
  self.count = count
  local kept = self.given
  local bytes = type(given) == "string" and given
    or type(given) == "userdata" and given:type() == "f32" and given:pointer()
  if not bytes then
    for i = 0, 16 * count - 1 do
      local before = kept[i]
      kept[i] = given[i + 1]
      differs = differs or kept[i] ~= before
    end
  elseif differs or ffi.C.memcmp(kept, bytes, 64 * count) ~= 0 then
    ffi.copy(kept, bytes, 64 * count)
    return true
  end
  return differs
end

---@package
---@param m number[] by columns
---@param order any
function Instances:place(m, order)
  local given, out, mirrored = self.given, self.floats, 0
  for i = 0, self.count - 1 do
    local number, at = order and order[i] or i, STRIDE * i
    for column = 0, 12, 4 do
      local from, to = 16 * number + column, at + column
      local x, y, z, w = given[from], given[from + 1], given[from + 2], given[from + 3]
      out[to] = m[1] * x + m[5] * y + m[9] * z + m[13] * w
      out[to + 1] = m[2] * x + m[6] * y + m[10] * z + m[14] * w
      out[to + 2] = m[3] * x + m[7] * y + m[11] * z + m[15] * w
      out[to + 3] = m[4] * x + m[8] * y + m[12] * z + m[16] * w
    end
    out[at + 16] = number
    local determinant = out[at] * (out[at + 5] * out[at + 10] - out[at + 6] * out[at + 9])
      + out[at + 1] * (out[at + 6] * out[at + 8] - out[at + 4] * out[at + 10])
      + out[at + 2] * (out[at + 4] * out[at + 9] - out[at + 5] * out[at + 8])
    mirrored = mirrored + (determinant < 0 and 1 or 0)
  end
  self.mirrored = mirrored
end

---The order from far to near, of the instances' centers.
---@package
---@param m number[]
---@param center number[]
---@return any
function Instances:far_to_near(m, center)
  local given, distances, ahead = self.given, sort.begin(self.count), view.ahead
  local x = ahead[1] * m[1] + ahead[2] * m[2] + ahead[3] * m[3]
  local y = ahead[1] * m[5] + ahead[2] * m[6] + ahead[3] * m[7]
  local z = ahead[1] * m[9] + ahead[2] * m[10] + ahead[3] * m[11]
  for i = 0, self.count - 1 do
    local distance = 0
    for column = 0, 3 do
      local at = 16 * i + 4 * column
      distance = distance
        + (center[column + 1] or 1) * (x * given[at] + y * given[at + 1] + z * given[at + 2])
    end
    distances[i] = distance
  end
  return sort.finish(self.count)
end

---Brings the buffer up to date.
---@param given frustum.bulk
---@param model number[] the draw's matrix by columns, to the view's origin
---@param center? number[] of the mesh, if the instances are to be sorted
function Instances:update(given, model, center)
  local differs, placing = self:take(given), self.placing
  for k = 1, 22 do
    local value = model[k] or center and (center[k - 19] or view.ahead[k - 16]) or 0
    differs, placing[k] = differs or placing[k] ~= value, value
  end
  if differs then
    self:place(model, center and self:far_to_near(model, center))
    self.buffer:setVertices(self.data, 1, self.count)
  end
end

---Copies the matrix of the instance that is drawn in the middle.
---@param out number[]
function Instances:middle(out)
  for k = 1, 16 do
    out[k] = self.floats[STRIDE * math.floor(self.count / 2) + k - 1]
  end
end

---Makes a mesh's next draws take these instances.
---@param layout frustum.love.layout
function Instances:attach(layout)
  if layout.instances ~= self.buffer then
    for _, attribute in ipairs(FORMAT) do
      layout.drawable:attachAttribute(attribute[1], self.buffer, "perinstance")
    end
    layout.instances = self.buffer
  end
end

return Instances
