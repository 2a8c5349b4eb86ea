-- Seeded random shaders that use every kind of op, and stay within a few units of 0.
local F = require "frustum"
local sl = F.sl

-- Park and Miller's generator, which gives the same numbers in every Lua.
local function generator(seed)
  local state = seed * 7919 % 2147483647
  return function(count)
    state = state * 48271 % 2147483647
    return state % count + 1
  end
end

local function positive(x)
  return sl.abs(x) + 0.25
end

-- Each takes three vec3s and the uniforms. Those that jump do so in few places.
-- stylua: ignore
local OPS = {
  function(a, b) return a + b end,
  function(a, b) return a - b.zxy end,
  function(a, b) return a * b.x end,
  function(a, b) return a / positive(b) end,
  function(a, b, c) return sl.mix(a, b, sl.saturate(c)) end,
  function(a, b, c) return sl.clamp(-a, b.y - 1, c + 1) end,
  function(a, b) return sl.vec3(sl.min(a.xy, b.zx), sl.max(a.z, b.y)) end,
  function(a, b) return sl.sin(a * 3) + sl.cos(b) end,
  function(a) return sl.exp(-a * a) + sl.log(positive(a)) end,
  function(a, b) return sl.pow(positive(a), sl.sin(b)) end,
  function(a, _, _, u) return (a * 0.7) ^ u.odd end,
  function(a) return sl.sqrt(positive(a)) - sl.inversesqrt(positive(a.y)) end,
  function(a, b) return sl.atan(a, positive(b)) + sl.asin(sl.sin(a.z) * 0.9) end,
  function(a, b) return sl.atan(positive(a), b) end,
  function(a, b) return sl.cross(a, b) + sl.dot(a, b) end,
  function(a, b) return sl.reflect(a, sl.normalize(positive(b))) end,
  function(a, b) return sl.vec3(sl.length(a.xy), sl.distance(a, b), sl.length(sl.vec4(b, 1))) end,
  function(a, b) return sl.smoothstep(-1, positive(b), a) end,
  function(a) return sl.fract(a * 0.7 + 0.123) + sl.floor(a.x + 0.377) end,
  function(a, b, c) return sl.select(sl.lt(a, 0.137), b, c) end,
  function(a, b, c) return sl.select(sl.either(sl.ge(a.x, 0.311), sl.eq(sl.sign(a.y + 0.213), 1)), b, -c) end,
  function(a, b) return sl.step(0.173, a) * b end,
  function(a, _, _, u) return u.matrix:transform_point(a) + u.matrix:inverse():transform_direction(a) end,
  function(a, _, _, u) return sl.vec3(sl.project(u.camera, sl.sin(a))) end,
  function(a, _, _, u) return sl.unproject(u.camera, sl.sin(a.xy), 0.3) end,
  function(a, b, _, u) return sl.sample_lod(u.map, a.xy, b.x).rgb end,
  function(a, _, _, u) return sl.vec3(sl.sample(u.scan, a * 0.3 + 0.5), sl.size(u.map) / 8) end,
  function(a, b)
    local point, count = sl.loop(5, { a, 0 }, function(i, point, count)
      return { sl.sin(point.yzx + b) + i * 0.1, count + 0.2 }, sl.gt(point.x, 0.871)
    end)
    return point + count
  end,
  function(a, b)
    return (sl.loop(3, { a }, function(i, outer)
      local x, y = sl.loop(2, { outer.x, b.y }, function(k, x, y)
        return { y, sl.cos(x + k * i) }
      end)
      return { sl.vec3(x, y, outer.y) }
    end))
  end,
}

local function mixed(pick, pool, u, count)
  for _ = 1, count do
    local result = OPS[pick(#OPS)](pool[#pool + 1 - pick(3)], pool[pick(#pool)], pool[pick(#pool)], u)
    pool[#pool + 1] = pick(2) == 1 and sl.clamp(result, -2, 2) or sl.sin(result)
  end
  return pool[#pool] + pool[#pool - 1].zxy + pool[#pool - 2].yzx
end

local function new_map()
  local data = {}
  for i = 0, 8 * 8 * 4 - 1 do
    data[i + 1] = i % 4 == 3 and 1 or 0.5 + 0.3 * math.sin(i * 0.77)
  end
  return F.texture(F.image { width = 8, height = 8, format = "rgba32f", data = data })
end

return function(seed)
  return F.shader {
    uniforms = {
      odd = 3,
      tint = { 0.3, -0.6, 0.8 },
      matrix = F.translation { 0.1, 0.2, 0.3 } * F.rotation({ 1, 2, 3 }, 1),
      camera = F.perspective { fov_y = 1, aspect = 1, near = 1, far = 9, reversed = true }
        * F.translation { 0, 0, -3 },
      map = new_map(),
      scan = F.volume { size = { 2, 2, 2 }, type = "f32", data = { 0, 1, 0.5, 0.2, 0.9, 0.1, 0.3, 0.7 } },
    },
    vertex = function(v, u)
      local pick = generator(2 * seed)
      local value = mixed(pick, { u.tint * 1, v.normal, v.position, sl.vec3(v.uv, 0.4) }, u, 4)
      return { position = v.position + value * 0.02, value = value }
    end,
    fragment = function(v, u)
      local pick = generator(2 * seed + 1)
      local pool = { u.tint * 1, u.tint.zxy * u.odd, v.eye * 0.3, v.normal * v.normal_sign, v.position }
      pool[6], pool[7] = sl.vec3(v.screen_uv, v.depth), v.value * 0.3
      local color = mixed(pick, pool, u, 12)
      sl.discard_if(sl.gt(v.uv.x + v.uv.y, 1.611))
      return sl.vec4(color, color.x * 0.1 + 0.5)
    end,
  }
end
