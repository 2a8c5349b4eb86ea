-- The textbook ray marcher three times: in plain Lua, as a shader, and as `render` draws a volume.
-- Writes out/volume_by_hand.png.
local F = require "frustum"
local sl = F.sl

local SIZE, STEP = math.floor((tonumber(os.getenv "WIDTH") or 600) / 3), 0.25

local data = {} -- the distance from a ring that wobbles
for i = 0, 32 ^ 3 - 1 do
  local x, y, z = i % 32 - 15.5, math.floor(i / 32) % 32 - 15.5, math.floor(i / 1024) - 15.5
  data[i + 1] = math.sqrt((math.sqrt(x * x + z * z) - 10) ^ 2 + (y - 0.04 * x * z) ^ 2)
end
local volume = F.volume { size = { 32, 32, 32 }, type = "f32", data = data }
local transfer = F.transfer { { 1, 1, 0.9, 0.4, 1.5 }, { 2.5, 1, 0.2, 0.05, 0.15 }, { 5, 0.1, 0.2, 1, 0 } }
local camera = F.perspective { fov_y = 0.6, aspect = 1, near = 1, far = 200 }
  * F.look_at({ 40, 50, 55 }, { 16, 16, 16 })
local corner, extent = volume:bounds()

-- The light that reaches the eye through a pixel, over black.
local function march(x, y)
  local origin, direction = camera:ray(x + 0.5, y + 0.5, SIZE, SIZE)
  local t, exit = F.ray_box(origin, direction, corner, extent)
  local red, green, blue, through = 0, 0, 0, 1
  while t and t < exit and through > 0.001 do
    local length = math.min(STEP, exit - t) -- the last step is a part of one
    local p = origin + direction * (t + length / 2)
    local r, g, b, extinction = transfer:sample(volume:sample(p.x / extent.x, p.y / extent.y, p.z / extent.z))
    local absorbed = through * (1 - math.exp(-extinction * length))
    red, green, blue = red + absorbed * r, green + absorbed * g, blue + absorbed * b
    t, through = t + STEP, through - absorbed
  end
  return red, green, blue
end

-- The same for all pixels at once. It runs on the far faces of the volume's box, where the rays leave it.
local marcher = F.shader {
  uniforms = { scan = "volume", colors = "texture", top = "number", extent = "vec3" },
  fragment = function(v, u)
    local direction = sl.normalize(v.position - v.eye)
    local to_planes = sl.min(-v.eye / direction, (u.extent - v.eye) / direction)
    local enter, exit = sl.max(to_planes.x, to_planes.y, to_planes.z, 0), sl.distance(v.position, v.eye)
    return sl.loop(256, { sl.vec3(0), 1 }, function(i, light, through)
      local t = enter + i * STEP
      local length = sl.min(STEP, exit - t)
      local value = sl.sample(u.scan, (v.eye + direction * (t + length / 2)) / u.extent)
      local medium = sl.sample_lod(u.colors, { value / u.top, 0 }, 0)
      local absorbed = through * (1 - sl.exp(-medium.a * length))
      return { light + absorbed * medium.rgb, through - absorbed },
        sl.either(sl.ge(t, exit), sl.lt(through, 0.001))
    end)
  end,
}

-- The transfer as a texture, for values from 0 to TOP, with the extinction in place of alpha.
local TOP, colors = 6, F.image { width = 256, height = 1, format = "rgba32f" }
for x = 0, 255 do
  colors:set(x, 0, transfer:sample((x + 0.5) / 256 * TOP))
end

local draws = {
  {
    mesh = F.shapes.box(),
    model = F.translation(extent / 2) * F.scaling(extent),
    cull = "front",
    shader = marcher,
    uniforms = { scan = volume, colors = F.texture(colors, { wrap = "clamp" }), top = TOP, extent = extent },
  },
  { volume = volume, transfer = transfer },
}
local target = F.target { width = 3 * SIZE, height = SIZE, color = "rgba32f" }
target:render { clear = { 0, 0, 0, 1 } }
for panel, draw in ipairs(draws) do
  target:render { camera = camera, viewport = { panel * SIZE, 0, SIZE, SIZE }, draw }
end

local image, worst = target:image(), 0
for y = 0, SIZE - 1 do
  for x = 0, SIZE - 1 do
    local r, g, b = march(x, y)
    image:set(x, y, r, g, b, 1)
    for panel = 1, #draws do
      local r2, g2, b2 = image:get(panel * SIZE + x, y)
      worst = math.max(worst, math.abs(r - r2), math.abs(g - g2), math.abs(b - b2))
    end
  end
end
print(("the three differ by at most %.4f"):format(worst))
assert(worst < 0.005)
assert(image:save "out/volume_by_hand.png")
