-- One view of a town, three times: with no culling, culled by the frustum, and culled by occlusion too.
-- The pictures are the same. The maps below them show in gray what was never drawn.
local F = require "frustum"
local lighting = require "frustum.lighting"
local sl = F.sl

local WIDTH = tonumber(os.getenv("WIDTH")) or 1600
local GAP = math.ceil(WIDTH / 200)
local SIDE = math.floor((WIDTH - 4 * GAP) / 3)
local VIEW_HEIGHT = math.ceil(SIDE * 2 / 3)
local WALLS = { "#f2d8b0", "#e89870", "#f5ede0", "#e8c060", "#a8c4c0", "#d87860" }

local shadow = F.shadow { light = { -0.55, 0.7, 0.45 }, size = math.min(2048, 2 * WIDTH) }
shadow.uniforms.light_color, shadow.uniforms.ambient = { 0.8, 0.72, 0.58 }, { 0.42, 0.47, 0.6 }
shadow.uniforms.specular = { 0, 0, 0 }

local windowed = shadow:material {
  fragment = function(v, u, sunlit)
    local cell = sl.abs(sl.fract(sl.vec2(v.uv.x * 3, v.position.y / 1.1)) - 0.5)
    local glass = sl.saturate((0.22 - cell) / sl.max(sl.fwidth(cell), 1e-6))
    return lighting.lambert(v, u, sunlit).rgb * sl.mix(1, F.vec3(0.12, 0.17, 0.26), glass.x * glass.y)
  end,
}

local function part(mesh, position, size, color)
  local model = F.translation(position) * F.scaling(size)
  return { mesh = mesh, model = model, shader = shadow.shader, uniforms = { color = F.srgb(color) } }
end

local seed = 7 -- Lua versions differ in math.random, and the town should not
local function random(low, high)
  seed = seed * 16807 % 2147483647
  return low + (high - low) * seed / 2147483647
end

local box, ball, trunk = F.shapes.box(), F.shapes.sphere { segments = 20 }, F.shapes.cylinder { segments = 8 }
local roof = F.mesh {
  positions = { -0.5, 0, 0.5, 0.5, 0, 0.5, 0.5, 0, -0.5, -0.5, 0, -0.5, 0, 1, 0.2, 0, 1, -0.2 },
  indices = { 1, 2, 5, 2, 3, 6, 2, 6, 5, 3, 4, 6, 4, 1, 5, 4, 5, 6 },
}

local scene = F.scene()
for x = -11.5, 11.5 do
  for z = -11.5, 11.5 do
    local place, size = F.translation { x * 4, 0, z * 4 }, random(2.2, 2.9)
    local in_square = math.abs(x) < 2 and z > 3 and z < 9
    if random(0, 1) < (in_square and 0.22 or 0.16) then
      local tree = {
        part(trunk, { 0, 0.5, 0 }, { 0.25, 1, 0.25 }, "#785840"),
        part(ball, { 0, 0.8 + size / 3, 0 }, size / 1.4, "#68a050"),
      }
      scene:add(tree, { model = place })
    elseif not in_square then
      local height, color = math.floor(random(2, 5)) * 1.1 + 0.1, WALLS[math.floor(random(1, #WALLS + 1))]
      local house = {
        part(box, { 0, height / 2, 0 }, { size, height, size }, color),
        part(roof, { 0, height, 0 }, { size + 0.3, 1.1, size + 0.3 }, "#c05c40"),
      }
      house[1].shader = windowed
      scene:add(house, { model = place, occluder = true })
    end
  end
end
local sky = F.shader {
  fragment = function(v)
    return sl.mix(F.srgb("#e4eef4"), F.srgb("#5c9ce0"), sl.saturate(sl.normalize(v.position - v.eye).y * 2.5))
  end,
}
local eye = F.vec3(1, 2.6, 31)
local ground = part(F.shapes.plane(), { 0, 0, 0 }, 200, "#b8b0a0")
scene:add(
  { ground, { mesh = ball, model = F.translation(eye) * F.scaling(140), shader = sky } },
  { backdrop = true }
)
shadow:render(scene)

local camera = F.perspective { fov_y = math.rad(38), aspect = SIDE / VIEW_HEIGHT, near = 0.5, far = 72 }
  * F.look_at(eye, { -1, 2.6, 10 })
local target = F.target { width = WIDTH, height = VIEW_HEIGHT + SIDE + 3 * GAP, samples = 4 }
target:render { camera = camera, clear = F.srgb("#0c0e12") }

for i, method in ipairs {
  { name = "no culling", cull = false },
  { name = "frustum" },
  { name = "frustum and occlusion", occlusion = F.occlusion { width = 480, height = 320 } },
} do
  local left = GAP + (i - 1) * (SIDE + GAP)
  local pass =
    { camera = camera, cull = method.cull, occlusion = method.occlusion, uniforms = shadow.uniforms }
  pass.viewport = { left, GAP, SIDE, VIEW_HEIGHT }
  local counts = scene:render(target, pass)
  print(("%-22s %3d of %d objects"):format(method.name, counts.kept, scene:count()))
  pass.viewport = { left, VIEW_HEIGHT + 2 * GAP, SIDE, SIDE }
  F.top_down(target, scene, pass)
end
assert(target:image():save("out/culling.png"))
