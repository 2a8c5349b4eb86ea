-- F.environment. It blurs a picture for each roughness by importance sampling, after Karis, "Real shading in
-- Unreal Engine 4". Each sample reads a mip level as wide as its share of the lobe, so a small sun is not missed.
local F = require "frustum"
local atlas = require "frustum.pbr.atlas"
local options = require "frustum.options"
local sl = F.sl

local GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
local FEWEST_SAMPLES, MOST_SAMPLES = 128, 2048
local WIDEST_SOURCE = 1024

local CAMERA = F.orthographic { left = -1, right = 1, bottom = -1, top = 1, near = -1, far = 1 }
local COVER = F.mesh { positions = { -1, -1, 0, 3, -1, 0, -1, 3, 0 } }

-- Adds one sample to every texel of a region. `way` is its direction, with z along the texel's own.
local ADD_SAMPLE = F.shader {
  uniforms = { source = "texture", region = "vec3", way = "vec3", weight = 1, level = 0 },
  fragment = function(v, u)
    local angles = (v.pixel - 0.5 - u.region.xy) * (2 * math.pi / u.region.z) - sl.vec2(math.pi, 0)
    local sin, cos = sl.sin(angles), sl.cos(angles)
    local outward, east = sl.vec3(cos.x * sin.y, cos.y, sin.x * sin.y), sl.vec3(-sin.x, 0, cos.x)
    local direction = east * u.way.x + sl.cross(outward, east) * u.way.y + outward * u.way.z
    return sl.max(sl.sample_lod(u.source, atlas.uv_of(direction), u.level).rgb, 0) * u.weight
  end,
}

---A lobe maps a share of its samples to the cosine of their greatest angle from its axis, and gives their
---density there, and their weight.
---@alias frustum.pbr.lobe fun(share: number): number, number, number

---@param roughness number
---@return frustum.pbr.lobe
local function specular_lobe(roughness)
  local square = roughness ^ 4
  return function(share)
    local half_cosine_squared = (1 - share) / (1 + (square - 1) * share)
    local cosine = 2 * half_cosine_squared - 1
    return cosine, square / (4 * math.pi * (half_cosine_squared * (square - 1) + 1) ^ 2), math.max(cosine, 0)
  end
end

---@type frustum.pbr.lobe
local function diffuse_lobe(share)
  local cosine = math.sqrt(1 - share)
  return cosine, cosine / math.pi, 1
end

---@param lobe frustum.pbr.lobe
---@param count integer
---@param texel_angle number the solid angle of a texel on the source's equator
---@return table[] draws
local function samples_of(lobe, count, texel_angle)
  local draws, sum = {}, 0
  for k = 1, count do
    local cosine, density, weight = lobe((k - 0.5) / count)
    local sine, turn = math.sqrt(1 - cosine * cosine), k * GOLDEN_ANGLE
    if weight > 0 then
      local way = { sine * math.cos(turn), sine * math.sin(turn), cosine }
      local level = math.log(1 / (count * density * texel_angle)) / math.log(4)
      draws[#draws + 1], sum = { uniforms = { way = way, weight = weight, level = level } }, sum + weight
    end
  end
  for _, draw in ipairs(draws) do
    draw.uniforms.weight = draw.uniforms.weight / sum
  end
  return draws
end

---@param target frustum.target
---@param source frustum.texture
---@param region frustum.pbr.region
---@param draws table[]
local function fill(target, source, region, draws)
  for _, draw in ipairs(draws) do
    draw.mesh, draw.shader, draw.blend, draw.depth_test = COVER, ADD_SAMPLE, "add", false
  end
  target:render {
    camera = CAMERA,
    viewport = { region.x, region.y, region.span + 1, region.span / 2 + 1 },
    uniforms = { source = source, region = { region.x, region.y, region.span } },
    draws,
  }
end

local IMAGE = options.of_type("image")

---Prepares light from all around for the uniform `environment` of `F.shaders.pbr`.
---@param image frustum.image equirectangular: its top row is straight up, along +y, and its middle is along +x
---@return frustum.texture
return function(image)
  options.check_value("environment", "image", image, IMAGE)
  if image:format() == "r32u" then
    options.fail("environment", "image", "image of colors", image:format())
  end
  local width = 2
    ^ math.ceil(math.log(math.min(math.max(image:size(), 64), WIDEST_SOURCE)) / math.log(2) - 1e-9)
  local source = F.texture(image:resize(width, width / 2), { wrap = { "repeat", "clamp" }, opaque = true })
  local texel_angle = (2 * math.pi / width) ^ 2
  local target = F.target { width = atlas.WIDTH, height = atlas.HEIGHT, color = "rgba32f" }
  local sharp = { way = { 0, 0, 1 }, level = math.log(width / atlas.level(0).span) / math.log(2) }
  fill(target, source, atlas.level(0), { { uniforms = sharp } })
  for level = 1, atlas.LAST_LEVEL do
    local count = math.min(FEWEST_SAMPLES * 4 ^ (level - 1), MOST_SAMPLES) --[[@as integer]]
    local lobe = specular_lobe(level / atlas.LAST_LEVEL)
    fill(target, source, atlas.level(level), samples_of(lobe, count, texel_angle))
  end
  fill(target, source, atlas.IRRADIANCE, samples_of(diffuse_lobe, MOST_SAMPLES / 2, texel_angle))
  return F.texture(target:image():copy(), { filter = "bilinear", wrap = "clamp", opaque = true })
end
