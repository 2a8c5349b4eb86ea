-- Three panes that cross, so that no order of drawing is right: with "over", sorted, and inside two clouds that mix.
local F = require "frustum"

local SIZE = math.max(8, math.floor((tonumber(os.getenv "WIDTH") or 960) / 3))

local pane = F.mesh { positions = { -1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0 }, indices = { 1, 2, 3, 1, 3, 4 } }

local function panes(blend)
  local draws = {}
  for i, axis in ipairs { { 0, 0, 1 }, { 0, 1, 0 }, { 1, 0, 0 } } do
    local color = { 0.05, 0.1, 0.05, 0.7 }
    color[i] = 0.9
    local model = F.rotation(axis, math.pi / 2)
    draws[i] =
      { mesh = pane, model = model, uniforms = { color = color }, blend = blend, depth_write = false }
  end
  return draws
end

local distances = {}
for i = 0, 32 ^ 3 - 1 do
  distances[i + 1] = F.vec3(i % 32 - 15.5, math.floor(i / 32) % 32 - 15.5, math.floor(i / 1024) - 15.5)
    :length()
end
local ball = F.volume { size = { 32, 32, 32 }, type = "f32", data = distances }

local function cloud(center, r, g, b)
  local transfer = F.transfer { { 12, r, g, b, 0.05 }, { 15, r, g, b, 0 } }
  local model = F.translation(center) * F.scaling(1 / 16) * F.translation { -16, -16, -16 }
  return { volume = ball, transfer = transfer, model = model }
end

local camera = F.perspective { fov_y = 0.6, aspect = 1, near = 1, far = 20 }
  * F.look_at({ 3.4, 2.6, 4.6 }, { 0, 0, 0 })
local target = F.target { width = 3 * SIZE, height = SIZE, samples = 4 }
target:render { clear = { 0.01, 0.01, 0.015, 1 } }
for i, draws in ipairs {
  panes "over",
  panes "sorted",
  { panes "sorted", cloud({ -0.45, 0.3, 0.5 }, 1, 0.8, 0.1), cloud({ 0.6, 0.2, -0.1 }, 0.6, 0.9, 1) },
} do
  target:render { camera = camera, viewport = { (i - 1) * SIZE, 0, SIZE, SIZE }, draws }
end
assert(target:image():save "out/transparency.png")
print "out/transparency.png"
