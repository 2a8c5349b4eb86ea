-- Six shaders written in Lua, each on a sphere. Writes out/shaders.png.
local F = require "frustum"
local lighting = require "frustum.lighting"
local sl = F.sl

local LIGHT = F.vec3(-0.5, 0.7, 0.6):normalize()

-- Lights a color on any normal.
local function shade(v, color, normal, gloss)
  local halfway = sl.normalize(sl.normalize(v.eye - v.position) + LIGHT)
  local highlight = sl.max(sl.dot(normal, halfway), 0) ^ 60
  return color * (0.12 + sl.max(sl.dot(normal, LIGHT), 0)) + gloss * highlight
end

-- 0 where the surface faces the eye, and 1 at its outline.
local function grazing(v)
  return 1 - sl.abs(sl.dot(sl.normalize(v.normal), sl.normalize(v.eye - v.position)))
end

local toon = F.shader {
  uniforms = { color = F.srgb "#f08a3c", bands = 3 },
  fragment = function(v, u)
    local level = sl.ceil(sl.max(sl.dot(sl.normalize(v.normal), LIGHT), 0) * u.bands) / u.bands
    return sl.select(sl.gt(grazing(v), 0.7), 0, u.color.rgb * (0.15 + 0.85 * level * level))
  end,
}

-- The loop runs while the shader is made, and leaves four octaves in its expression.
local marble = F.shader {
  fragment = function(v)
    local p = v.position * 5
    for octave = 1, 4 do
      p = p + sl.sin(p.yzx * 1.9 ^ octave + octave) * 0.6 ^ octave
    end
    local vein = sl.abs(sl.sin(p.x + p.y)) ^ 0.4
    return shade(v, sl.mix(F.srgb("#0c3b36"), F.srgb("#e9f0e4"), vein ^ 3).rgb, sl.normalize(v.normal), 0.5)
  end,
}

-- fwidth keeps the lines equally wide in pixels.
local globe = F.shader {
  fragment = function(v)
    local cell = v.uv * { 24, 12 }
    local pixels = sl.abs(sl.fract(cell + 0.5) - 0.5) / sl.fwidth(cell)
    local line = 1 - sl.saturate(sl.min(pixels.x, pixels.y) - 0.2)
    return sl.vec3(0.005, 0.02, 0.08) + sl.vec3(0.2, 0.7, 1) * (0.6 * line + grazing(v) ^ 3)
  end,
}

-- A vertex function raises the bumps, and the change of position per pixel gives their normals.
local urchin = F.shader {
  uniforms = { height = 0.06 },
  vertex = function(v, u)
    local waves = sl.sin(v.position * 24)
    local bump = waves.x * waves.y * waves.z
    return { position = v.position + v.normal * (u.height * bump), bump = bump }
  end,
  fragment = function(v)
    local normal = sl.normalize(sl.cross(sl.dy(v.position), sl.dx(v.position)))
    return shade(v, sl.mix({ 0.2, 0.01, 0.15 }, { 1, 0.5, 0.3 }, 0.5 + 0.5 * v.bump), normal, 0.3)
  end,
}

-- A mirror of a checkered floor. The mip level follows from the reflected ray, so the distance does not shimmer.
local tiles = F.image { width = 64, height = 64 }
for y = 0, 63 do
  for x = 0, 63 do
    local gray = (x < 32) == (y < 32) and 0.8 or 0.02
    tiles:set(x, y, gray, gray, gray)
  end
end
local chrome = F.shader {
  uniforms = { floor = F.texture(tiles, { filter = "anisotropic" }) },
  fragment = function(v, u)
    local ray = sl.reflect(sl.normalize(v.position - v.eye), sl.normalize(v.normal))
    local sky = sl.mix({ 0.9, 0.8, 0.7 }, { 0.05, 0.2, 0.6 }, sl.sqrt(sl.max(ray.y, 0)))
    return sl.select(sl.lt(ray.y, 0), sl.sample(u.floor, ray.xz / ray.y).rgb, sky)
  end,
}

-- The built-in material, with a spiral cut out of it.
local peel = F.shader {
  uniforms = lighting.uniforms("phong", { light = LIGHT, color = F.srgb "#d8b23a" }),
  fragment = function(v, u)
    sl.discard_if(sl.lt(sl.fract(6 * v.uv.y + v.uv.x), 0.4))
    return lighting.phong(v, u)
  end,
}

local width = tonumber(os.getenv "WIDTH") or 720
local target = F.target { width = width, height = math.ceil(width * 2 / 3), samples = 4 }
local projection = F.perspective { fov_y = 0.25, aspect = 1.5, near = 1, far = 20 }
local pass = { camera = projection * F.look_at({ 0, 0, 9.8 }, { 0, 0, 0 }), clear = F.srgb "#2a2d36" }
local sphere = F.shapes.sphere { segments = 192 }
for i, shader in ipairs { toon, marble, globe, urchin, chrome, peel } do
  local place = F.translation { 1.2 * ((i - 1) % 3 - 1), i <= 3 and 0.58 or -0.58, 0 }
  pass[i] = { mesh = sphere, shader = shader, model = place * F.rotation({ 1, 0, 0.5 }, 0.4) }
end
target:render(pass)
assert(target:image():save "out/shaders.png")
