-- Spheres in F.shaders.pbr, from smooth on the left to rough on the right: metal, paint, and glass before a stripe.
local F = require "frustum"

local WIDTH = tonumber(os.getenv "WIDTH") or 1200
local COLUMNS = 6
local sphere = F.shapes.sphere { radius = 0.45, segments = 96 }

local ROWS = {
  { color = F.srgb "#ffd27a", metallic = 1 },
  { color = F.srgb "#b3261e", metallic = 0 },
  { color = F.srgb "#d8f4ff", metallic = 0, transmission = 1 },
}

local stripe = F.translation { (COLUMNS + 1) / 2, -#ROWS, -0.6 } * F.scaling { COLUMNS, 0.25, 0.05 }
local draws = { { mesh = F.shapes.box(), model = stripe, shader = F.shaders.pbr } }
for y, row in ipairs(ROWS) do
  for x = 1, COLUMNS do
    local uniforms = { color = row.color, metallic = row.metallic, transmission = row.transmission }
    uniforms.roughness = (x - 1) / (COLUMNS - 1)
    draws[#draws + 1] = {
      mesh = sphere,
      model = F.translation { x, -y, 0 },
      shader = F.shaders.pbr,
      uniforms = uniforms,
      blend = row.transmission and "sorted",
    }
  end
end

local target = F.target { width = WIDTH, height = math.floor(WIDTH / 2), samples = 8 }
local camera = F.fit_camera(draws, { aspect = 2, from = { 0, 0, 1 }, fov_y = 0.2 })
target:render { camera = camera, clear = F.srgb "#2a2f38", draws }
assert(target:image():save "out/materials.png")
print "out/materials.png"
