-- Each form of anti-aliasing, side by side and enlarged. Thin spokes show what it does for edges, and a checkered
-- floor, which a shader computes, what it does inside a triangle.
local F = require "frustum"
local sl = F.sl

local ZOOM, COLUMNS = 4, 4
local SIZE = math.max(4, math.floor((tonumber(os.getenv "WIDTH") or 1024) / COLUMNS / ZOOM))

local checker = F.shader {
  fragment = function(v)
    local parity = 2 * sl.fract((sl.floor(v.position.x) + sl.floor(v.position.z)) / 2)
    return sl.vec4(sl.mix(sl.vec3(0.02, 0.03, 0.05), sl.vec3(0.8, 0.8, 0.75), parity), 1)
  end,
}

local spokes = {}
for i = 0, 18 do
  local from, to = math.pi * i / 19, math.pi * (i + 0.3) / 19
  local corners = { 0, 0, 0, math.cos(from), math.sin(from), 0, math.cos(to), math.sin(to), 0 }
  for k = 1, 9 do
    spokes[9 * i + k] = corners[k]
  end
end

local pass = {
  camera = F.perspective { fov_y = math.rad(60), aspect = 1, near = 0.1, far = 100 }
    * F.look_at({ 0, 1.5, 0 }, { 0.3, 1, -5 }),
  clear = { 0.03, 0.08, 0.2, 1 },
  { mesh = F.mesh { positions = { -90, 0, -40, 0, 0, 40, 90, 0, -40 } }, shader = checker },
  {
    mesh = F.mesh { positions = spokes },
    model = F.translation { 0.6, 1.6, -10 } * F.scaling(4.1),
    uniforms = { color = { 1, 0.7, 0.2, 1 } },
  },
}

local function render(options, scale)
  options.width, options.height = SIZE * (scale or 1), SIZE * (scale or 1)
  local target = F.target(options)
  target:render(pass)
  return target:image()
end

local forms = {
  { "none", render {} },
  { "2x MSAA", render { samples = 2 } },
  { "4x MSAA", render { samples = 4 } },
  { "8x MSAA", render { samples = 8 } },
  { "none, then blurred", render({}):blur(0.7) },
  { "8x, shading each sample", render { samples = 8, shading = "sample" } },
  { "the same with a Gaussian filter", render { samples = 8, shading = "sample", filter = "gaussian" } },
  { "four times the size, then resized", render({}, 4):resize(SIZE, SIZE) },
}

local PANEL = SIZE * ZOOM
local sheet = F.image { width = COLUMNS * PANEL, height = 2 * PANEL }
for i, form in ipairs(forms) do
  local column, row = (i - 1) % COLUMNS, math.floor((i - 1) / COLUMNS)
  print(("row %d, column %d: %s"):format(row + 1, column + 1, form[1]))
  for y = 1, PANEL - 2 do
    for x = 1, PANEL - 2 do
      sheet:set(column * PANEL + x, row * PANEL + y, form[2]:get(math.floor(x / ZOOM), math.floor(y / ZOOM)))
    end
  end
end
assert(sheet:save "out/antialiasing.png")
