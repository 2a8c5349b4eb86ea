-- A field of models in a pool at sunset: culled, reflected through an oblique near plane, lit and shadowed.
--
--     make demo MODEL=path/to/model.obj
local F = require "frustum"
local lighting = require "frustum.lighting"
local sl = F.sl

local WIDTH = tonumber(os.getenv("WIDTH")) or 1600
local HEIGHT = math.ceil(WIDTH * 9 / 16)
local BUNNY = "/usr/share/glmark2/models/bunny.obj"
local SUN = F.vec3(-0.9, 0.36, -0.12):normalize()

local function rgb(hex)
  local r, g, b = F.srgb(hex):unpack()
  return F.vec3(r, g, b)
end

local function fail(message)
  io.stderr:write(message, "\n")
  os.exit(1)
end

-- The model, about one unit in size, standing on y = 0.
local function load_statue(path)
  local draws, problem = F.load_model(path or BUNNY)
  if not draws and path then
    fail(problem)
  end
  draws = draws
    or {
      { mesh = F.shapes.torus { segments = 96 }, model = F.rotation({ 1, 0, 0 }, math.pi / 2) },
      { mesh = F.shapes.sphere { radius = 0.17 }, model = F.mat4() },
    }
  for _, draw in ipairs(draws) do
    if draw.mesh:triangle_count() > 2000 and not draw.mesh:has("normals") then -- so many are meant as a curve
      draw.mesh:update { normals = "smooth" }
    end
  end
  local min, max = F.bounds(draws)
  if not min then
    fail(path .. ": there is nothing to show")
  end
  local size = max - min
  local scale = F.scaling(1 / math.max(size.y, 0.8 * math.sqrt(size.x ^ 2 + size.z ^ 2), 1e-30))
  return draws, scale * F.translation { -min.x - size.x / 2, -min.y, -min.z - size.z / 2 }
end

-- Shaders are Lua functions, so the sky can also light the statues and haze the distance.
local function sky(direction)
  local height, sunward = sl.max(direction.y, 0), sl.max(sl.dot(direction, SUN), 0)
  local low = sl.mix(rgb("#f0a79a"), rgb("#ffc880"), sunward)
  local high = sl.mix(rgb("#8796c8"), rgb("#27509b"), sl.smoothstep(0.1, 0.6, height))
  return sl.mix(high, low, sl.exp(height * -8)) + rgb("#ffb060") * (sunward ^ 3 * 0.7)
end

local function waves(x, seed) -- rough and never repeating, from -1 to 1
  local sum = 0
  for octave = 0, 4 do
    sum = sum + sl.sin(x * 2.13 ^ octave + seed * (octave + 1) + sum) * 0.5 ^ (octave + 1)
  end
  return sum
end

local sky_and_hills = F.shader {
  fragment = function(v)
    local direction = sl.normalize(v.position - v.eye)
    local color, bearing = sky(direction), sl.atan(direction.x, -direction.z)
    for range = 1, 3 do
      local crest = 0.1 - 0.027 * range + waves(bearing * (4 + range), range * 2.6) * (0.05 - 0.01 * range)
      local inside = sl.saturate((crest - direction.y) / sl.fwidth(direction.y))
      local mist = sl.exp(sl.max(direction.y, 0) * -40) * 0.5
      color = sl.mix(color, rgb("#3a3f70"), inside * (0.5 - mist * 0.6))
    end
    return color
  end,
}

local shadow = F.shadow { light = SUN, size = math.min(4096, 2 * WIDTH + 16) }
shadow.uniforms.light_color = F.vec3(2.1, 1.4, 0.75)

local function shade(v, u, sunlit, albedo)
  local normal, ray = lighting.normal(v), sl.normalize(v.position - v.eye)
  local direct = sl.max(sl.dot(normal, SUN), 0) * sunlit
  local fill = sl.max(sl.dot(normal, F.vec3(0.2, 0.5, 0.84)), 0) * rgb("#907c84")
  local ambient = sl.mix(rgb("#28404c"), rgb("#8090b8"), normal.y * 0.5 + 0.5) + fill
  local bounced = sl.reflect(ray, normal)
  local gloss = sky(bounced)
    * sl.smoothstep(-0.3, 0.1, bounced.y)
    * (0.05 + (1 + sl.dot(ray, normal)) ^ 4 * 0.7)
  local glint = sl.max(sl.dot(bounced, SUN), 0) ^ u.shininess * sunlit
  local color = albedo * (ambient + u.light_color * direct) + (gloss + u.light_color * glint) * u.specular
  local haze = (1 - sl.exp(sl.distance(v.position, v.eye) * -0.012)) * sl.step(0, v.position.y)
  return sl.mix(color / (1 + color ^ 4) ^ 0.25, rgb("#c8a0a8"), haze)
end

local glazed = shadow:material {
  fragment = function(v, u, sunlit)
    return shade(v, u, sunlit, lighting.unlit(v, u).rgb)
  end,
}

local tiled = shadow:material {
  fragment = function(v, u, sunlit)
    local p = v.position.xz * 2.5
    local edge = sl.abs(sl.fract(p) - 0.5)
    local tile = 0.75 + 0.25 * sl.sin(sl.dot(sl.floor(p), F.vec2(12.9, 78.2)))
    local grout = sl.smoothstep(0.45, 0.48, sl.max(edge.x, edge.y))
    return shade(v, u, sunlit, sl.mix(rgb("#58b8b8") * tile, rgb("#206070"), grout))
  end,
}

local scene = F.scene()
local statue, to_unit = load_statue(arg[1] ~= "" and arg[1] or nil)
local plinth, stone = F.shapes.cylinder { radius = 0.56 }, { color = F.srgb("#6c6870") }
local GLAZES = { "#f4efe6", "#e04830", "#f0a830", "#f4efe6", "#20988c", "#3c68c8", "#f4efe6" }

for row = 0, 6 do
  for column = -4, 4 do
    local place = F.translation { (column + row % 2 / 2) * 4.2 + math.sin(row * 2) * 0.6, 0.06, row * -3.6 }
    local turn = F.rotation({ 0, 1, 0 }, 0.25 + math.sin(row * 7 + column * 3) * 0.5)
    local color = F.srgb(GLAZES[(row * 3 + column) % #GLAZES + 1])
    local parts = {}
    for i, draw in ipairs(statue) do
      local own = draw.uniforms or {}
      local glaze =
        { color = own.map and own.color or color, map = own.map, specular = { 1, 1, 1 }, shininess = 60 }
      parts[i] = { mesh = draw.mesh, model = draw.model, shader = glazed, uniforms = glaze }
    end
    scene:add(parts, { model = place * turn * F.scaling(1.2) * to_unit })
    scene:add { mesh = plinth, model = place * F.translation { 0, -0.5, 0 }, shader = glazed, uniforms = stone }
  end
end

-- The plinths and the floor are under water: they show through the surface, and never in its reflection.
scene:add {
  mesh = F.shapes.plane { width = 60, depth = 60 },
  model = F.translation { 0, -0.8, 0 },
  shader = tiled,
}
scene:add({ mesh = F.shapes.sphere { radius = 400 }, shader = sky_and_hills }, { backdrop = true })
scene:add(F.water {
  color = F.srgb("#0d4a5c"),
  clarity = 2.2,
  reflectance = 0.12,
  ripple = 0.02,
  wavelength = 0.9,
  glitter = 1,
})

local camera = F.perspective { fov_y = math.rad(36), aspect = WIDTH / HEIGHT, near = 0.1, far = 1000 }
  * F.look_at({ -0.4, 1.35, 5.3 }, { -0.75, 0.3, 0 })
local pass = { camera = camera, clear = true, uniforms = shadow.uniforms }

local start = F.clock()
shadow:render(scene, { bounds = { { -11, -1, -16 }, { 9, 1.5, 3 } } })
if ... == F then -- the viewer in examples/love asks for the scene
  return scene, pass
end

local target = F.target { width = WIDTH, height = HEIGHT, samples = 4 }
local counts = scene:render(target, pass)
local milliseconds = (F.clock() - start) * 1000

assert(target:image():save("out/lake.png"))
print(("out/lake.png: %d x %d, 4x MSAA"):format(WIDTH, HEIGHT))
print(("%d of %d objects kept"):format(counts.kept, scene:count()))
print(("%d triangles in %d views, %.0f ms with shadows"):format(counts.triangles, counts.views, milliseconds))
