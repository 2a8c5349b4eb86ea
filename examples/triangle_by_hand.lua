-- Rasterizes two triangles in plain Lua, stage by stage, and checks each pixel's coverage against `render`.
-- The picture shows Lua's result on the left and the library's on the right.
local F = require "frustum"

local SIZE = math.floor((tonumber(os.getenv "WIDTH") or 512) / 2)
local SAMPLES = { { 6, 2 }, { 14, 6 }, { 2, 10 }, { 10, 14 } } -- in sixteenths of a pixel

-- `render` transforms in floats, and Lua in doubles. With round numbers, both snap every corner the same way.
local camera = F.perspective { fov_y = math.pi / 2, aspect = 1, near = 1, far = 10 }
local triangles = {
  { { -1.5, -1.625, -2 }, { 3.25, -2, -4 }, { 0.25, 3.5, -4 }, color = { 1, 0.3, 0.05, 1 } },
  { { -3.5, 2.25, -4 }, { -0.5, -3.5, -4 }, { 1.625, 0.75, -2 }, color = { 0.05, 0.4, 1, 1 } },
}

-- 1. From the world to pixels. Corners snap to 1/256 pixel, which makes the inside test exact.
local to_pixels = F.viewport(SIZE, SIZE) * camera:matrix()

local function to_screen(point)
  local p = to_pixels:transform_point(point)
  return F.vec3(math.floor(p.x * 256 + 0.5) / 256, math.floor(p.y * 256 + 0.5) / 256, p.z)
end

-- 2. The inside test, for corners that run counter-clockwise. A sample on an edge belongs to the triangle only if
-- that is a top or left edge, so two neighbors never both get it.
local function edge(a, b, x, y)
  local area = (b.y - a.y) * (x - a.x) - (b.x - a.x) * (y - a.y)
  local is_top_left = b.y > a.y or (b.y == a.y and b.x < a.x)
  return (area > 0 or (area == 0 and is_top_left)) and area
end

-- 3. Depth is linear across the screen: the corners' depths, weighted by the areas opposite them.
local function depth_at(t, x, y)
  local u, v, w = edge(t.b, t.c, x, y), edge(t.c, t.a, x, y), edge(t.a, t.b, x, y)
  return u and v and w and (u * t.a.z + v * t.b.z + w * t.c.z) / (u + v + w)
end

-- 4. Each sample takes the nearest triangle's color, and a pixel is the mean of its samples.
local function pixel(x, y)
  local sum, covered = F.vec3(0, 0, 0), 0
  for _, sample in ipairs(SAMPLES) do
    local nearest, color = 1, nil
    for _, t in ipairs(triangles) do
      local depth = depth_at(t, x + sample[1] / 16, y + sample[2] / 16)
      if depth and depth < nearest then
        nearest, color = depth, t.color
      end
    end
    if color then
      sum, covered = sum + F.vec3(color[1], color[2], color[3]), covered + 1
    end
  end
  return sum * (1 / math.max(covered, 1)), covered / #SAMPLES
end

local pass = { camera = camera, clear = true }
for i, t in ipairs(triangles) do
  t.a, t.b, t.c = to_screen(t[1]), to_screen(t[2]), to_screen(t[3])
  local positions = F.array("f32", 9)
  for corner = 1, 3 do
    positions:write(3 * corner - 2, F.vec3(t[corner][1], t[corner][2], t[corner][3]))
  end
  pass[i] = { mesh = F.mesh { positions = positions }, uniforms = { color = t.color } }
end
local target = F.target { width = SIZE, height = SIZE, samples = #SAMPLES, color = "rgba32f" }
target:render(pass)

local picture, differing = F.image { width = 2 * SIZE, height = SIZE }, 0
for y = 0, SIZE - 1 do
  for x = 0, SIZE - 1 do
    local color, coverage = pixel(x, y)
    local r, g, b, a = target:image():get(x, y)
    picture:set(x, y, color.x, color.y, color.z, coverage)
    picture:set(SIZE + x, y, r, g, b, a)
    differing = differing + (a == coverage and 0 or 1)
  end
end
assert(picture:save "out/triangle_by_hand.png")
print(("%d of %d pixels differ in coverage"):format(differing, SIZE * SIZE))
assert(differing == 0)
