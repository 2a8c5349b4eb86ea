-- Plots how much of the depth range an oblique projection leaves to the middle of the picture: against the tilt of
-- its plane, and against the far distance.
local F = require "frustum"

local WIDTH = tonumber(os.getenv "WIDTH") or 1200
local PAGE = F.vec2(800, 330) -- in the units that everything below is drawn in, with y up
local PLOT = F.vec2(280, 230)
local INK, GRID = F.srgb "#303030", F.srgb "#dcdcdc"
local COLORS = { F.srgb "#0072b2", F.srgb "#009e73", F.srgb "#e69f00", F.srgb "#cc3311" }

-- The plane crosses the middle ray 5 units ahead. With no tilt, it faces the eye.
local function span(degrees, far)
  local tilt = math.rad(degrees)
  local camera = F.perspective { fov_y = math.rad(60), aspect = 16 / 9, near = 0.1, far = far }
  return camera:oblique(F.plane({ 0, math.sin(tilt), -math.cos(tilt) }, { 0, 0, -5 })):depth_span(0, 0)
end

local pass = {
  camera = F.orthographic { left = 0, right = PAGE.x, bottom = 0, top = PAGE.y, near = -1, far = 1 },
  clear = { 1, 1, 1, 1 },
}

-- Each segment of a line is a stretched square, a little too long so that joints leave no gap.
local SQUARE =
  F.mesh { positions = { -1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0 }, indices = { 1, 2, 3, 1, 3, 4 } }
local function line(a, b, thickness, color)
  local turn = F.quat_between({ 1, 0, 0 }, { b.x - a.x, b.y - a.y, 0 })
  local middle, size = a:lerp(b, 0.5), F.vec3(a:distance(b) + 0.7 * thickness, thickness, 1)
  local model = F.compose({ middle.x, middle.y, 0 }, turn, size / 2)
  pass[#pass + 1] = { mesh = SQUARE, model = model, uniforms = { color = color }, depth_test = false }
end

-- Each stroke of a letter joins points of a grid, given as a digit for x and one for y.
local LETTERS = {}
for letter, strokes in
  ([[
  0=10304145361605011030 1=152620,1030 2=05163645440040 3=05163645443323,334241301001 4=30360242
  5=460604344341301001 6=36160501103041423303 7=064610 8=13040516364544331302011030414233
  9=10304145361605041343 .=2021 A=002640,1232 D=00063645413000 E=46060040,0333 F=460600,0333 G=453616050110304143,4323
  H=0006,4046,0343 I=2026,1030,1636 L=060040 N=00064046 P=00063645443303 R=00063645443303,2340
  S=453616050413334241301001 T=2026,0646
]]):gmatch "(%S)=(%S+)"
do
  LETTERS[letter] = strokes
end

-- `align` is the share of the text that lies left of the place.
local function text(words, place, align, color)
  for i = 1, #words do
    local corner = place + { 8.5 * (i - 1 - align * #words) + 1.5, -4.5 }
    for stroke in (LETTERS[words:sub(i, i)] or ""):gmatch "%d+" do
      local previous
      for x, y in stroke:gmatch "(.)(.)" do
        local point = corner + F.vec2(tonumber(x), tonumber(y)) * 1.5
        if previous then
          line(previous, point, 1.2, color or INK)
        end
        previous = point
      end
    end
  end
end

-- `marks` are spread evenly along the x axis, and `value(share, curve)` is a curve's height that far along it.
local function plot(corner, axis, marks, legend, curves, value)
  for i = 0, 4 do
    local start = corner + PLOT * { 0, i / 4 }
    line(start, start + { PLOT.x, 0 }, 1, GRID)
    text(("%g"):format(i / 4), start - { 6, 0 }, 1)
  end
  for i, mark in ipairs(marks) do
    local start = corner + PLOT * { (i - 1) / (#marks - 1), 0 }
    line(start, start + { 0, PLOT.y }, 1, GRID)
    text(tostring(mark), start - { 0, 14 }, 0.5)
  end
  text("DEPTH SPAN", corner + { 0, PLOT.y + 20 }, 0)
  text(axis, corner + { PLOT.x / 2, -36 }, 0.5)
  text(legend, corner + PLOT + { 12, -5 }, 0)
  for i, curve in ipairs(curves) do
    text(("%g"):format(curve):upper(), corner + PLOT + { 12, -5 - 18 * i }, 0, COLORS[i])
    for step = 0, 99 do
      local from, to = step / 100, (step + 1) / 100
      line(
        corner + PLOT * { from, value(from, curve) },
        corner + PLOT * { to, value(to, curve) },
        2,
        COLORS[i]
      )
    end
  end
end

plot(
  F.vec2(52, 60),
  "TILT IN DEGREES",
  { 0, 15, 30, 45, 60, 75, 90 },
  "FAR",
  { 6, 10, 20, math.huge },
  function(share, far)
    return span(89.999 * share, far)
  end
)
plot(F.vec2(452, 60), "FAR", { 5, 50, 500, 5000 }, "TILT", { 15, 45, 70, 85 }, function(share, tilt)
  return span(tilt, 5 * 1000 ^ share)
end)

local target = F.target { width = WIDTH, height = math.ceil(WIDTH * PAGE.y / PAGE.x), samples = 8 }
target:render(pass)
assert(target:image():save "out/depth_span.png")
