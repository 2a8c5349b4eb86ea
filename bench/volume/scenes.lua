-- The volumes, transfer functions and view that every renderer gets.
local F = require "frustum"
local codec = require "frustum.codec"

local scenes = { WIDTH = 1024, DEGREES = 30 }

local TEMPLATES = "/usr/share/mricron/templates/"

-- For values that reach 255, with extinction per millimeter.
local TRANSFERS = {
  translucent = {
    { 0, 0, 0, 0, 0 },
    { 20, 0.3, 0.1, 0.05, 0 },
    { 80, 0.8, 0.45, 0.3, 0.012 },
    { 130, 1, 0.9, 0.7, 0.03 },
    { 255, 1, 1, 1, 0.06 },
  },
  dense = {
    { 0, 0, 0, 0, 0 },
    { 40, 0.5, 0.2, 0.1, 0 },
    { 80, 0.9, 0.6, 0.45, 0.6 },
    { 255, 1, 1, 1, 1 },
  },
  ["256 points"] = {},
}
for value = 0, 255 do
  local x = value / 255
  TRANSFERS["256 points"][value + 1] =
    { value, x ^ 0.5, x, math.sin(3 * x) ^ 2, 0.1 * math.max(x - 0.08, 0) ^ 1.5 }
end

local function scan(name)
  local volume = assert(F.load_volume(TEMPLATES .. name)).volume
  return {
    size = { volume:size() },
    type = "u8",
    data = volume:bytes(),
    spacing = { volume:spacing():unpack() },
  }
end

-- The head again, as 16-bit values with noise in their low bits. Slices and rows repeat, to make it quickly.
local function enlarged(side)
  local head = scan "ch2.nii.gz"
  local nx, ny, nz = table.unpack(head.size)
  local format, slices, numbers = "<" .. ("I2"):rep(side), {}, {}
  local function repeats(i, count)
    return math.floor((i + 1) * side / count) - math.floor(i * side / count)
  end
  math.randomseed(1)
  for z = 0, nz - 1 do
    local rows = {}
    for y = 0, ny - 1 do
      local first = (z * ny + y) * nx
      local row = { head.data:byte(first + 1, first + nx) }
      for x = 0, side - 1 do
        numbers[x + 1] = row[math.floor(x * nx / side) + 1] * 16 + math.random(0, 15)
      end
      local packed = format:pack(table.unpack(numbers))
      rows[y + 1] = packed:rep(repeats(y, ny))
    end
    slices[z + 1] = table.concat(rows):rep(repeats(z, nz))
  end
  return {
    size = { side, side, side },
    type = "u16",
    data = table.concat(slices),
    spacing = { 0.4, 0.4, 0.4 },
  }
end

local made = {}

--- The options of `F.volume` for "ch2", "ch2better" or "512^3".
function scenes.voxels(name)
  if made.name ~= name then
    made = { name = name, voxels = name == "512^3" and enlarged(512) or scan(name .. ".nii.gz") }
  end
  return made.voxels
end

--- The points of a transfer, and the highest value that the voxels can have.
function scenes.points(name, voxels)
  local scale, points = voxels.type == "u16" and 16 or 1, {}
  for i, point in ipairs(TRANSFERS[name]) do
    points[i] = { point[1] * scale, table.unpack(point, 2) }
  end
  return points, 256 * scale - 1
end

--- The eye, the unit direction of view and the camera, from in front and to one side, with the head filling the frame.
function scenes.view(volume)
  local _, extent = volume:bounds()
  local center, forward = extent * 0.5, F.vec3(-0.5, -0.8, -0.3):normalize()
  local eye = center - forward * (1.4 * extent:length())
  local lens = F.perspective { fov_y = math.rad(scenes.DEGREES), aspect = 1, near = 1, far = 5000 }
  return eye, forward, lens * F.look_at(eye, center, { 0, 0, 1 })
end

function scenes.available()
  return codec.read_file(TEMPLATES .. "ch2.nii.gz", 2 ^ 30) ~= nil
end

return scenes
