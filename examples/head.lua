-- An MRI scan of a head, lit and cut open, beside its isosurface and its maximum projection.
local F = require "frustum"

local WIDTH = tonumber(os.getenv "WIDTH") or 1200
local SCAN = "/usr/share/mricron/templates/ch2.nii.gz" -- from the package mricron-data

-- Stands in where the scan is not installed: scalp, skull, folded gray matter, white matter and ventricles.
local function phantom()
  local SIDE, data = 80, {}
  local function rise(x, at)
    return 1 / (1 + math.exp((x - at) * 70))
  end
  for i = 0, SIDE ^ 3 - 1 do
    local x, y, z = i % SIDE, math.floor(i / SIDE) % SIDE, math.floor(i / SIDE ^ 2)
    x, y, z = (2 * x + 1) / SIDE - 1, (2 * y + 1) / SIDE - 1, (2 * z + 1) / SIDE - 1
    local r = math.sqrt(x * x + y * y + z * z)
    local folds = math.sin(17 * x) * math.cos(17 * y)
      + math.sin(17 * y) * math.cos(17 * z)
      + math.sin(17 * z) * math.cos(17 * x)
    local ventricle = math.sqrt((3 * math.abs(x) - 0.45) ^ 2 + (0.8 * y) ^ 2 + (2 * z) ^ 2)
    local brain = 55 * rise(r, 0.74) + 35 * rise(r, 0.58 + 0.08 * folds) - 85 * rise(ventricle, 0.3)
    data[i + 1] = 130 * rise(r, 0.93) - 105 * rise(r, 0.84) + brain
  end
  local volume =
    F.volume { size = { SIDE, SIDE, SIDE }, type = "f32", data = data, spacing = { 2, 2.5, 2.2 } }
  return { volume = volume, model = F.mat4() }
end

local scan = F.load_volume(SCAN) or phantom()
local low, high = F.bounds { scan }
local center, size = (low + high) / 2, (high - low):length()

local function draw(options)
  options.volume, options.model = scan.volume, scan.model
  return options
end

local tissue = F.transfer {
  { 38, 0.75, 0.42, 0.28, 0 },
  { 48, 0.75, 0.42, 0.28, 3 },
  { 70, 0.4, 0.1, 0.08, 3 },
  { 92, 0.7, 0.3, 0.25, 3 },
  { 112, 1, 0.88, 0.75, 3 },
  { 200, 1, 0.8, 0.4, 3 },
}
local steel = F.transfer { { 0, 0.3, 0.42, 0.6, 1 } }
local glow = F.transfer {
  { 30, 0, 0, 0, 0 },
  { 30, 0.01, 0.012, 0.02, 0 },
  { 110, 0.02, 0.1, 0.3, 1 },
  { 230, 0.9, 1, 1, 1 },
}

-- Planes keep a convex part, so a head without one corner is three draws.
local corner = center + F.vec3(-0.012, -0.05, 0.02) * size
local right, front, above =
  F.plane({ 1, 0, 0 }, corner), F.plane({ 0, 1, 0 }, corner), F.plane({ 0, 0, 1 }, corner)
local cut_open = {}
for i, planes in ipairs { { -above }, { above, -right }, { above, right, -front } } do
  cut_open[i] = draw { transfer = tissue, lit = true, clip_planes = planes }
end

local SMALL = math.floor(WIDTH / 3)
local target = F.target { width = 3 * SMALL, height = 2 * SMALL, samples = 4 }
local function panel(viewport, side, draws)
  local eye, aim = center + side:normalize() * 1.6 * size, center - F.vec3(0, 0, 0.06 * size)
  local lens = F.perspective { fov_y = 0.48, aspect = 1, near = size / 2, far = 3 * size }
  local camera = lens * F.look_at(eye, aim, { 0, 0, 1 })
  target:render {
    camera = camera,
    viewport = viewport,
    scissor = viewport,
    clear = { 0.01, 0.012, 0.02, 1 },
    draws,
  }
end

local start = F.clock()
panel({ 0, 0, 2 * SMALL, 2 * SMALL }, F.vec3(0.65, 0.8, 0.42), cut_open)
panel(
  { 2 * SMALL, 0, SMALL, SMALL },
  F.vec3(-0.6, 0.8, 0),
  draw { mode = "iso", level = 45, transfer = steel, lit = true }
)
panel({ 2 * SMALL, SMALL, SMALL, SMALL }, F.vec3(-1, 0, 0), draw { mode = "max", transfer = glow })
print(("%s in three views: %.0f ms"):format(tostring(scan.volume), 1000 * (F.clock() - start)))
assert(target:image():save "out/head.png")
