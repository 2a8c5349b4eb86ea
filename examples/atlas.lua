-- An atlas laid over an MRI scan: three slices, and the two volumes mixed in 3D.
local F = require "frustum"

local WIDTH = tonumber(os.getenv "WIDTH") or 1200
local TEMPLATES = "/usr/share/mricron/templates/" -- from the package mricron-data
local CENTER, RADIUS = F.vec3(0, -17, 12), 112 -- of the head, in the millimeters that both files use
local CURSOR = F.vec3(-25, -14, 4) -- where the slices meet

-- Regions of the AAL atlas: the motor and sensory strips, the hippocampus, the cuneus, and the deep gray matter.
local CHOSEN = { 1, 2, 37, 38, 45, 46, 57, 58, 71, 72, 73, 74, 75, 76, 77, 78 }

-- Stands in where the files are not installed.
local function ball(value)
  local data = {}
  for i = 0, 32 ^ 3 - 1 do
    local place = F.vec3(i % 32, math.floor(i / 32) % 32, math.floor(i / 1024)) - F.vec3(15.5, 15.5, 15.5)
    data[i + 1] = value(place, place:length())
  end
  local volume = F.volume { size = { 32, 32, 32 }, type = "f32", data = data, spacing = { 6, 6, 6 } }
  return { volume = volume, model = F.translation(CENTER - F.vec3(96, 96, 96)) }
end

local scan = F.load_volume(TEMPLATES .. "ch2bet.nii.gz")
  or ball(function(_, radius)
    return math.max(0, math.min(30 * (15 - radius), 90 + 20 * math.cos(radius)))
  end)
local atlas = F.load_volume(TEMPLATES .. "aal.nii.gz")
  or ball(function(place, radius)
    return radius < 8 and 71 + math.floor((math.atan(place.y / place.x) / math.pi + 0.5) * 8) or 0
  end)

-- A loaded atlas has a color for each label. These keep the colors of the chosen ones, and clear the rest.
local function chosen_labels(extinction)
  local points = {}
  for _, label in ipairs(CHOSEN) do
    local r, g, b = label % 2, label % 3 / 2, label % 5 / 4
    if atlas.transfer then
      r, g, b = atlas.transfer:sample(label)
    end
    points[#points + 1] = { label - 0.5, r, g, b, 0 }
    points[#points + 1] = { label, r, g, b, extinction }
    points[#points + 1] = { label + 0.5, r, g, b, 0 }
  end
  return F.transfer(points)
end

local function draw(source, options)
  options.volume, options.model = source.volume, source.model
  return options
end

local SMALL = math.floor(WIDTH / 4)
local target = F.target { width = 4 * SMALL, height = 3 * SMALL, samples = 4 }
local function panel(viewport, side, up, draws)
  local lens =
    F.orthographic { left = -RADIUS, right = RADIUS, bottom = -RADIUS, top = RADIUS, near = -200, far = 200 }
  target:render {
    camera = lens * F.look_at(CENTER + side, CENTER, up),
    viewport = viewport,
    scissor = viewport,
    clear = { 0.004, 0.005, 0.008, 1 },
    draws,
  }
end

local start = F.clock()

-- On one plane, a later slice lies over an earlier one.
local grays, solid_labels =
  F.transfer { { 20, 0, 0, 0, 0 }, { 75, 0.16, 0.16, 0.16, 1 }, { 125, 1, 1, 1, 1 } }, chosen_labels(1)
for i, normal in ipairs { F.vec3(0, 0, 1), F.vec3(0, -1, 0), F.vec3(-1, 0, 0) } do
  local plane = F.plane(normal, CURSOR)
  panel({ 3 * SMALL, (i - 1) * SMALL, SMALL, SMALL }, normal, i == 1 and { 0, 1, 0 } or { 0, 0, 1 }, {
    draw(scan, { mode = "slice", plane = plane, transfer = grays }),
    draw(atlas, { mode = "slice", plane = plane, transfer = solid_labels, filter = "nearest" }),
  })
end

-- Where volumes overlap they are one medium, so the regions lie inside the glassy brain.
local glass =
  F.transfer { { 40, 0.5, 0.55, 0.7, 0 }, { 65, 0.5, 0.55, 0.7, 0.05 }, { 95, 0.7, 0.7, 0.75, 0.004 } }
panel({ 0, 0, 3 * SMALL, 3 * SMALL }, F.vec3(-1, 0.45, 0.4), { 0, 0, 1 }, {
  draw(scan, { transfer = glass, lit = true }),
  draw(atlas, { transfer = chosen_labels(0.5), filter = "nearest", lit = true }),
})

print(("an atlas over %s in four views: %.0f ms"):format(tostring(scan.volume), 1000 * (F.clock() - start)))
assert(target:image():save "out/atlas.png")
