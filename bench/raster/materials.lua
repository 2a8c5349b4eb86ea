-- The benchmark's shaders, each written twice: as a user's Lua function, and in GLSL for llvmpipe.
local F = require "frustum"
local sl = F.sl

local materials = {}

--- The GLSL of each shader: `fragment` sets `result`, `vertex` may move `position`, and `declarations`
--- come before the fragment shader's `main`.
materials.glsl = setmetatable({}, { __mode = "k" })

materials.LIGHT = F.vec3(0.4, 0.8, 0.45):normalize()

local function material(glsl, fragment, vertex)
  local uniforms = { color = F.vec4(1, 1, 1, 1), light = materials.LIGHT }
  uniforms.map = glsl.fragment:find "texture" and "texture" or nil
  for name in (glsl.declarations or ""):gmatch "sampler2D ([%w_]+)" do
    uniforms[name] = "texture"
  end
  local shader = F.shader { uniforms = uniforms, fragment = fragment, vertex = vertex }
  materials.glsl[shader] = glsl
  return shader
end

local function blinn_phong(v, u, base, shininess)
  local normal = sl.normalize(v.normal)
  local halfway = sl.normalize(u.light + sl.normalize(v.eye - v.position))
  local diffuse = 0.15 + 0.85 * sl.max(sl.dot(normal, u.light), 0)
  local specular = 0.4 * sl.pow(sl.max(sl.dot(normal, halfway), 0), shininess)
  return sl.vec4(base.rgb * diffuse + specular, base.a)
end

materials.BLINN_PHONG = [[
vec4 blinn_phong(vec4 base, float shininess) {
  vec3 normal = normalize(v_normal);
  vec3 halfway = normalize(light.xyz + normalize(eye.xyz - v_position));
  float diffuse = 0.15 + 0.85 * max(dot(normal, light.xyz), 0.0);
  float specular = 0.4 * pow(max(dot(normal, halfway), 0.0), shininess);
  return vec4(base.rgb * diffuse + specular, base.a);
}
]]

--- A new lit shader, whose exponent is a constant in its code.
function materials.lit_with(shininess)
  return material({ fragment = ("result = blinn_phong(color, %f);"):format(shininess) }, function(v, u)
    return blinn_phong(v, u, u.color, shininess)
  end)
end

materials.lit = materials.lit_with(32)

materials.textured = material(
  { fragment = "result = blinn_phong(color * texture(map, v_uv), 32.0);" },
  function(v, u)
    return blinn_phong(v, u, u.color * sl.sample(u.map, v.uv), 32)
  end
)

materials.colored = material({ fragment = "result = color * v_color;" }, function(v, u)
  return u.color * v.color
end)

materials.decal = material({ fragment = "result = color * texture(map, v_uv);" }, function(v, u)
  return u.color * sl.sample(u.map, v.uv)
end)

materials.cut_out = material({
  fragment = [[
    vec4 texel = texture(map, v_uv);
    if (texel.a < 0.5) discard;
    result = blinn_phong(vec4(color.rgb * texel.rgb, 1.0), 32.0);]],
}, function(v, u)
  local texel = sl.sample(u.map, v.uv)
  sl.discard_if(sl.lt(texel.a, 0.5))
  return blinn_phong(v, u, sl.vec4(u.color.rgb * texel.rgb, 1), 32)
end)

materials.rippled = material({
  vertex = "position += normal * (0.02 * sin(20.0 * position.y));",
  fragment = "result = blinn_phong(color, 32.0);",
}, function(v, u)
  return blinn_phong(v, u, u.color, 32)
end, function(v)
  return { position = v.position + v.normal * (0.02 * sl.sin(20 * v.position.y)) }
end)

-- Shaders full of arithmetic

-- A hash on whole numbers that floats hold exactly, so that both sides get the same noise.
local function permute(x)
  local y = (x * 34 + 1) * x
  return y - sl.floor(y * (1 / 289)) * 289
end

local function value_noise(p)
  local cell = sl.floor(p)
  local f = p - cell
  f, cell = f * f * (3 - 2 * f), cell - sl.floor(cell * (1 / 256)) * 256
  local left, right = permute(cell.x) + cell.y, permute(cell.x + 1) + cell.y
  local top = sl.mix(permute(left), permute(right), f.x)
  return sl.mix(top, sl.mix(permute(left + 1), permute(right + 1), f.x), f.y) * (1 / 289)
end

materials.noise = material({
  declarations = [[
    float permute(float x) {
      float y = (x * 34.0 + 1.0) * x;
      return y - floor(y * (1.0 / 289.0)) * 289.0;
    }
    float value_noise(vec2 p) {
      vec2 cell = floor(p), f = p - cell;
      f = f * f * (3.0 - 2.0 * f);
      cell -= floor(cell * (1.0 / 256.0)) * 256.0;
      float left = permute(cell.x) + cell.y, right = permute(cell.x + 1.0) + cell.y;
      float top = mix(permute(left), permute(right), f.x);
      return mix(top, mix(permute(left + 1.0), permute(right + 1.0), f.x), f.y) * (1.0 / 289.0);
    }]],
  fragment = [[
    float sum = 0.0, weight = 0.5;
    vec2 p = v_uv;
    for (int octave = 0; octave < 6; octave++) {
      sum += weight * value_noise(p);
      p = p * 1.93 + 0.37;
      weight *= 0.5;
    }
    result = vec4(color.rgb * sum, 1.0);]],
}, function(v, u)
  local sum, p = 0, v.uv
  for octave = 1, 6 do
    sum, p = sum + 0.5 ^ octave * value_noise(p), p * 1.93 + 0.37
  end
  return u.color.rgb * sum
end)

-- A floor, a row of balls and a ring, behind the surface.
local function distance_to_scene(p)
  local balls = sl.length(sl.vec3(sl.fract(p.x * 0.5) * 2 - 1, p.y + 0.4, p.z + 4)) - 0.6
  local ring = sl.length(sl.vec2(sl.length(p.xy) - 1, p.z + 2)) - 0.2
  return sl.min(sl.min(balls, ring), p.y + 1)
end

materials.sphere_tracer = material({
  declarations = [[
    float distance_to_scene(vec3 p) {
      float balls = length(vec3(fract(p.x * 0.5) * 2.0 - 1.0, p.y + 0.4, p.z + 4.0)) - 0.6;
      float ring = length(vec2(length(p.xy) - 1.0, p.z + 2.0)) - 0.2;
      return min(min(balls, ring), p.y + 1.0);
    }]],
  fragment = [[
    vec3 direction = normalize(v_position - eye.xyz);
    float t = 0.0, steps = 0.0;
    for (int i = 0; i < 48; i++) {
      float gap = distance_to_scene(eye.xyz + direction * t);
      if (gap < 0.01 || t > 30.0) break;
      t += gap;
      steps += 1.0;
    }
    result = vec4(color.rgb * vec3(1.0 - steps / 48.0, 3.0 / (3.0 + min(t, 30.0)), 0.5), 1.0);]],
}, function(v, u)
  local direction = sl.normalize(v.position - v.eye)
  local t, steps = sl.loop(48, { 0, 0 }, function(_, t, steps)
    local gap = distance_to_scene(v.eye + direction * t)
    return { t + gap, steps + 1 }, sl.either(sl.lt(gap, 0.01), sl.gt(t, 30))
  end)
  return u.color.rgb * sl.vec3(1 - steps / 48, 3 / (3 + sl.min(t, 30)), 0.5)
end)

local LAMPS = { { -2, 1, 2 }, { 2, 1, 1.5 }, { 0, -1.5, 1 }, { 1, 0, 3 } }

materials.ggx = material({
  declarations = [[
    layout(binding = 1) uniform sampler2D normal_map;
    layout(binding = 2) uniform sampler2D surface_map;
    layout(binding = 3) uniform sampler2D occlusion_map;
    const vec3 LAMPS[4] = vec3[](vec3(-2, 1, 2), vec3(2, 1, 1.5), vec3(0, -1.5, 1), vec3(1, 0, 3));]],
  fragment = [[
    vec3 base = color.rgb * texture(map, v_uv).rgb;
    vec3 n = normalize(normalize(v_normal) + texture(normal_map, v_uv).xyz - 0.5);
    vec4 surface = texture(surface_map, v_uv);
    vec3 view = normalize(eye.xyz - v_position), f0 = mix(vec3(0.04), base, surface.b);
    float a2 = surface.g * surface.g * surface.g * surface.g, nv = max(dot(n, view), 0.001);
    vec3 sum = base * (0.1 * texture(occlusion_map, v_uv).r);
    for (int i = 0; i < 4; i++) {
      vec3 way = LAMPS[i] - v_position, l = normalize(way), h = normalize(l + view);
      float nl = max(dot(n, l), 0.0), nh = max(dot(n, h), 0.0), d = nh * nh * (a2 - 1.0) + 1.0;
      float visibility = 0.5 / (nl * sqrt(nv * nv * (1.0 - a2) + a2) + nv * sqrt(nl * nl * (1.0 - a2) + a2));
      vec3 fresnel = f0 + (1.0 - f0) * pow(1.0 - clamp(dot(view, h), 0.0, 1.0), 5.0);
      vec3 reflected = (1.0 - fresnel) * base * (1.0 - surface.b) + fresnel * (a2 / (d * d) * visibility);
      sum += reflected * (2.0 * nl / dot(way, way));
    }
    result = vec4(sum, 1.0);]],
}, function(v, u)
  local base = u.color.rgb * sl.sample(u.map, v.uv).rgb
  local n = sl.normalize(sl.normalize(v.normal) + sl.sample(u.normal_map, v.uv).xyz - 0.5)
  local surface = sl.sample(u.surface_map, v.uv)
  local view, f0 = sl.normalize(v.eye - v.position), sl.mix(0.04, base, surface.b)
  local a2, nv = surface.g ^ 4, sl.max(sl.dot(n, view), 0.001)
  local sum = base * (0.1 * sl.sample(u.occlusion_map, v.uv).r)
  for _, lamp in ipairs(LAMPS) do
    local way = sl.vec3(lamp) - v.position
    local l = sl.normalize(way)
    local h = sl.normalize(l + view)
    local nl, nh = sl.max(sl.dot(n, l), 0), sl.max(sl.dot(n, h), 0)
    local d = nh * nh * (a2 - 1) + 1
    local visibility = 0.5 / (nl * sl.sqrt(nv * nv * (1 - a2) + a2) + nv * sl.sqrt(nl * nl * (1 - a2) + a2))
    local fresnel = f0 + (1 - f0) * (1 - sl.saturate(sl.dot(view, h))) ^ 5
    local reflected = (1 - fresnel) * base * (1 - surface.b) + fresnel * (a2 / (d * d) * visibility)
    sum = sum + reflected * (2 * nl / sl.dot(way, way))
  end
  return sum
end)

--- The names of the textures that a shader may read, by their units in OpenGL from 0.
materials.MAPS = { "map", "normal_map", "surface_map", "occlusion_map" }

return materials
