-- A hall of mirrors with a polished floor, and a portal to a desert far away. Each shows in the others.
local F = require "frustum"
local lighting = require "frustum.lighting"
local shapes, sl = F.shapes, F.sl

local WIDTH = tonumber(os.getenv("WIDTH")) or 1600
local HEIGHT = math.ceil(WIDTH * 9 / 16)
local UP = F.vec3(0, 1, 0)
local UPRIGHT = F.rotation({ 1, 0, 0 }, math.pi / 2)
local LAMPS = { F.vec3(0, 3, 2.4), F.vec3(0, 3, 0), F.vec3(0, 3, -2.4) }
local PORTAL, STATUE = F.vec3(0, 1.6, -3.9), F.vec3(-0.9, 0, 0.9)

local function rgb(hex)
  local r, g, b = F.srgb(hex):unpack()
  return F.vec3(r, g, b)
end

local function at(x, y, z, turn)
  return F.translation { x, y, z } * F.rotation(UP, turn or 0)
end

-- Indoors, the light comes from the lamps and from the portal.
local function lamplit(surface)
  local function fragment(v, u)
    local normal, to_eye = lighting.normal(v), sl.normalize(v.eye - v.position)
    local albedo, alpha = surface(v.position, u, sl.dot(normal, to_eye))
    local color = albedo * rgb("#585c70")
    local function add_light(position, light)
      local to_light = position - v.position
      local direction = sl.normalize(to_light)
      local arriving = light * sl.max(sl.dot(normal, direction), 0) / (1 + sl.dot(to_light, to_light))
      local highlight = sl.max(sl.dot(normal, sl.normalize(direction + to_eye)), 0) ^ u.shininess
      color = color + arriving * (albedo + u.specular * highlight)
    end
    for _, lamp in ipairs(LAMPS) do
      add_light(lamp, rgb("#ffdcb0") * 4)
    end
    add_light(PORTAL + F.vec3(0, 0, 0.5), rgb("#ffc890") * 3)
    return sl.vec4(color / (1 + color ^ 2) ^ 0.5, alpha or 1)
  end
  return F.shader { uniforms = lighting.uniforms("phong"), fragment = fragment }
end

local function square_wave(x) -- from -1 to 1, and soft within a pixel
  return sl.clamp((sl.abs(sl.fract(x) - 0.5) - 0.25) * 2 / sl.max(sl.fwidth(x), 1e-6), -1, 1)
end

local plain = lamplit(function(_, u)
  return u.color.rgb
end)
local striped = lamplit(function(p)
  return rgb("#1d4c58") * (1 + 0.16 * square_wave((p.x + p.z) * 3) * sl.step(p.y, 3.95))
end)
local checkered = lamplit(function(p, _, facing) -- the mirror under it shows most at a glancing angle
  local side = square_wave(sl.vec2(p.x + p.z, p.x - p.z) * 0.55)
  local shade = 0.3 + 0.7 * sl.smoothstep(0.25, 0.75, sl.distance(p, STATUE))
  return sl.mix(rgb("#14181e"), rgb("#e8e0d4"), side.x * side.y * 0.5 + 0.5) * shade,
    0.85 - 0.6 * (1 - facing) ^ 3
end)
local halo = F.shader {
  fragment = function(v)
    local facing = sl.abs(sl.dot(sl.normalize(v.normal), sl.normalize(v.eye - v.position)))
    return sl.vec4(rgb("#ffc878"), facing ^ 12 * 0.4)
  end,
}

local scene = F.scene()
local MARBLE = { color = F.srgb("#f0e8dc"), specular = { 0.5, 0.5, 0.5 } }
local GOLD = { color = F.srgb("#b07c28"), specular = { 6, 4, 1.5 }, shininess = 24 }
local RED = { color = F.srgb("#d8281c"), specular = { 8, 8, 8 }, shininess = 200 }
local MATTE = { specular = { 0, 0, 0 } }

local function add(mesh, model, uniforms, shader)
  scene:add { mesh = mesh, model = model, uniforms = uniforms, shader = shader or plain }
end

add(shapes.box { width = 5, height = 4.1, depth = 12 }, at(0, 1.95, 2), MATTE, striped)
scene:add(F.mirror { model = at(0, -0.002, 2) * UPRIGHT:inverse(), width = 5, height = 12 })
local floor = shapes.plane { width = 5, depth = 12 }
scene:add {
  mesh = floor,
  model = at(0, 0, 2),
  uniforms = MATTE,
  shader = checkered,
  blend = "over",
  cull = "back",
}

local ball, rod = shapes.sphere { radius = 1, segments = 32 }, shapes.cylinder { radius = 1, segments = 16 }
for _, lamp in ipairs(LAMPS) do
  local place = F.translation(lamp)
  add(ball, place * F.scaling(0.13), { color = F.srgb("#fff8e8") }, F.shaders.unlit)
  add(rod, place * at(0, 0.55, 0) * F.scaling { 0.01, 0.9, 0.01 }, GOLD)
  add(rod, place * at(0, 1, 0) * F.scaling { 0.1, 0.06, 0.1 }, GOLD)
  scene:add { mesh = ball, model = place * F.scaling(0.45), shader = halo, blend = "add", cull = "back" }
end

for side = -1, 1, 2 do
  local wall = at(2.5 * side, 1.95, 0.8, -side * math.pi / 2)
  scene:add(F.mirror { model = wall, width = 8.4, height = 3.4, color = { 0.84, 0.9, 0.9 } })
  for edge = -1, 1, 2 do
    add(shapes.box { width = 0.12, height = 3.4, depth = 0.1 }, wall * at(4.2 * edge, 0, 0), GOLD)
    add(shapes.box { width = 8.6, height = 0.1, depth = 0.14 }, wall * at(0, 1.7 * edge, 0), GOLD)
  end
end

local stand = F.translation(STATUE) * F.rotation(UP, 1.1)
add(shapes.cylinder { radius = 0.33, height = 0.08 }, stand * at(0, 0.04, 0), MARBLE)
add(shapes.cylinder { radius = 0.24, top_radius = 0.18, height = 0.8 }, stand * at(0, 0.4, 0), MARBLE)
add(
  shapes.torus { radius = 0.36, tube_radius = 0.035, segments = 64 },
  stand * at(0, 1.19, 0) * UPRIGHT,
  GOLD
)
add(shapes.sphere { radius = 0.23 }, stand * at(0, 1.19, 0), RED)

-- The portal, and where it leads.
local entrance, desert = F.translation(PORTAL), at(500, 0, 0)
scene:add(
  F.portal { model = entrance, exit = desert * at(0, 3, 0, math.pi), width = 2.8, height = 2.8, round = true }
)
add(shapes.torus { radius = 1.44, tube_radius = 0.07, segments = 96 }, entrance * UPRIGHT, GOLD)

local SUN = F.vec3(0.85, 0.38, 0.1):normalize()
local sunlit = F.shader {
  fragment = function(v)
    local light = rgb("#686888") + rgb("#fff0d0") * sl.max(sl.dot(lighting.normal(v), SUN), 0) * 1.7
    local haze = 1 - sl.exp(sl.distance(v.position, v.eye) * -0.003)
    return sl.mix(sl.min(rgb("#e8a860") * light, 1), rgb("#ffe4c8"), haze)
  end,
}
local sand = shapes.plane { width = 300, depth = 150, segments = 120 }
local points = sand:positions()
for i = 1, #points, 3 do
  points[i + 1] = 1.1 * math.sin(points[i] * 0.33 + 2 * math.sin(points[i + 2] * 0.17)) - 0.5
end
add(
  F.mesh { positions = points, indices = sand:indices(), normals = "smooth" },
  desert * at(0, 0, -70),
  nil,
  sunlit
)
local cone = shapes.cylinder { radius = 1.15, top_radius = 0, segments = 4 }
local pyramid = F.mesh { positions = cone:positions(), indices = cone:indices() } -- no normals: flat faces
for _, place in ipairs { { -28, -110, 18 }, { -9, -125, 11 }, { 95, -105, 20 }, { -118, -80, 20 } } do
  local x, z, size = place[1], place[2], place[3]
  add(pyramid, desert * at(x, size / 2 - 1, z, 0.35 - x / 150) * F.scaling(size), nil, sunlit)
end
local sky = F.shader {
  fragment = function(v)
    return sl.mix(rgb("#1880d8"), rgb("#ffecd0"), sl.exp(sl.abs(sl.normalize(v.position - v.eye).y) * -14))
  end,
}
add(ball, desert * F.scaling(220), nil, sky)

local camera = F.perspective { fov_y = math.rad(50), aspect = WIDTH / HEIGHT, near = 0.1, far = 400 }
  * F.look_at({ 1.7, 1.5, 3.9 }, { -1.9, 1.5, -0.9 })
local pass = { camera = camera, clear = F.srgb("#10242a"), recursion = 6 }
if ... == F then -- the viewer in examples/love asks for the scene
  return scene, pass
end

local target = F.target { width = WIDTH, height = HEIGHT, samples = 4 }
local counts = scene:render(target, pass)
assert(target:image():save("out/hall.png"))
print(("out/hall.png: %d views, %d triangles"):format(counts.views, counts.triangles))
