local F = require "frustum"
require "frustum.busted"
local reference = require "spec.support.filtering"
local refuses = require("spec.support.geometry").refuses
local shading = require "spec.support.shading"

local sl = F.sl

local LOOKUP = F.shader {
  uniforms = { map = "texture", points = "texture" },
  fragment = function(v, u)
    local point = sl.sample(u.points, v.uv)
    return sl.sample_lod(u.map, point.xy, point.z)
  end,
}

-- Each point is { u, v, level }.
local function look_up(texture, points)
  local list = F.image { width = #points, height = 1, format = "rgba32f" }
  for i, point in ipairs(points) do
    list:set(i - 1, 0, point[1], point[2], point[3] or 0)
  end
  local uniforms = { map = texture, points = F.texture(list, { filter = "nearest" }) }
  local image, colors = shading.render(#points, 1, { shader = LOOKUP, uniforms = uniforms }), {}
  for i = 1, #points do
    colors[i] = { image:get(i - 1, 0) }
  end
  return colors
end

local function nearest(position)
  return { [math.floor(position)] = 1 }
end

local function expected_color(levels, point, weights_at, wrap)
  local level = math.max(0, math.min(point[3], #levels - 1))
  local pair = F.image { width = 2, height = 1, format = "rgba32f" }
  for k = 0, 1 do
    local image = levels[math.min(math.floor(level) + k + 1, #levels)]
    local width, height = image:size()
    local columns = reference.wrapped(weights_at(point[1] * width), width, wrap[1])
    pair:set(
      k,
      0,
      reference.mean(image, columns, reference.wrapped(weights_at(point[2] * height), height, wrap[2]))
    )
  end
  return { reference.mean(pair, { [0] = 1 - level % 1, level % 1 }, { [0] = 1 }) }
end

local function mipmaps(image)
  local levels, width, height = { image }, image:size()
  while width > 1 or height > 1 do
    width, height = math.max(math.floor(width / 2), 1), math.max(math.floor(height / 2), 1)
    levels[#levels + 1] = reference.resized(levels[#levels], width, height)
  end
  return levels
end

describe("texture", function()
  local WRAPS =
    { { "repeat", "repeat" }, { "clamp", "mirror" }, { "mirror", "clamp" }, { "clamp", "repeat" } }
  for _, format in ipairs { "srgb8", "rgba8", "rgba32f", "r32f" } do
    for _, filter in ipairs { "nearest", "bilinear", "trilinear" } do
      it(("matches the reference: %s, %s"):format(format, filter), function()
        for case, size in ipairs { { 16, 8 }, { 37, 21 }, { 1, 1 }, { 3, 530 } } do
          local image, points = reference.random_image(size[1], size[2], format, case), {}
          local levels = filter == "trilinear" and mipmaps(image) or { image }
          for i = 1, 70 do
            local u, v = math.random(-4096, 4096) + 0.5, math.random(-4096, 4096) + 0.5
            points[i] = { u / 2048, v / 2048, i > 50 and 0 or (#levels + 1) * math.random() - 1 }
          end
          local colors = look_up(F.texture(image, { filter = filter, wrap = WRAPS[case] }), points)
          for i, point in ipairs(points) do
            local weights_at = filter == "nearest" and nearest or reference.linear
            assert.is_close(expected_color(levels, point, weights_at, WRAPS[case]), colors[i], 4e-4)
          end
        end
      end)
    end
  end

  it("draws every byte back unchanged", function()
    for _, format in ipairs { "srgb8", "rgba8" } do
      local image = reference.every_byte(format)
      for x = 0, 255 do
        local r, g, b = image:get(x, 0)
        image:set(x, 0, r, g, b, 1)
      end
      local target = F.target { width = 256, height = 1, color = format }
      for _, filter in ipairs { "nearest", "trilinear" } do
        local uniforms = { map = F.texture(image, { filter = filter }) }
        target:render { camera = shading.CAMERA, clear = true, { mesh = shading.quad(), uniforms = uniforms } }
        assert.equal(image:bytes(), target:image():bytes())
      end
    end
  end)

  it("lets no color leak out of transparent texels", function()
    local image = F.image { width = 2, height = 1, data = "\255\0\0\255\0\255\0\0" }
    local colors = look_up(F.texture(image), { { 0.5, 0.5 }, { 0.1, 0.5, 1 } })
    assert.is_close({ { 1, 0, 0, 0.5 }, { 1, 0, 0, 0.5 } }, colors)
  end)

  it("chooses the mip level from the change of any uv expression", function()
    local stripes =
      F.texture(F.image { width = 2, height = 1, format = "r32f", data = { 1, 0 } }, { filter = "trilinear" })
    -- At the middle of the white texel, level 0 is 1 and level 1 is 0.5.
    for texels_per_pixel, level in pairs { [0.5] = 0, [1] = 0, [2 ^ 0.3] = 0.3, [2 ^ 0.8] = 0.8, [9] = 1 } do
      for _, axis in ipairs { "x", "y" } do
        local color = shading.color(function(v)
          return sl.sample(stripes, sl.vec2(0.25 + sl.sin(v.uv[axis] - 0.5) * texels_per_pixel / 2, 0))
        end)
        assert.is_close(1 - level / 2, color[1], 0.003)
      end
    end
  end)

  it("takes any coordinate and level", function()
    local flat = F.image { width = 5, height = 3, format = "rgba8", data = ("\51\102\153\255"):rep(15) }
    local points = {}
    for _, odd in ipairs { 0 / 0, math.huge, -math.huge, 3e38, -1e-30, 1, 2 ^ 31 } do
      points[#points + 1], points[#points + 2] = { odd, odd, odd }, { 0.5, odd, 0 }
    end
    for _, filter in ipairs { "nearest", "trilinear" } do
      for _, wrap in ipairs { "repeat", "clamp", "mirror" } do
        for _, color in ipairs(look_up(F.texture(flat, { filter = filter, wrap = wrap }), points)) do
          assert.is_close({ 0.2, 0.4, 0.6, 1 }, color)
        end
      end
    end
  end)

  it("follows its image, and keeps it alive", function()
    local texture = F.texture(F.image { width = 2, height = 2, format = "rgba8" })
    assert.is_close({ { 0, 0, 0, 0 } }, look_up(texture, { { 0, 0, 1 } }))
    collectgarbage()
    texture:image():set(1, 1, 0, 1, 0, 1)
    assert.is_close({ { 0, 1, 0, 0.25 } }, look_up(texture, { { 0, 0, 1 } }))
  end)

  it("follows a target, and clamps", function()
    local target = F.target { width = 4, height = 4, color = "rgba8", ids = true }
    local color, ids = F.texture(target:image()), F.texture(target:id_image())
    for id = 1, 2 do
      local left_half = { mesh = shading.quad(), model = F.translation { -1, 0, 0 }, id = id }
      left_half.uniforms = { color = { id - 1, 1, 0 } }
      target:render { camera = shading.CAMERA, clear = { 0, 0, 0, 1 }, left_half }
      assert.is_close(
        { { id - 1, 1, 0, 1 }, { (id - 1) / 2, 0.5, 0, 1 } },
        look_up(color, { { -0.2, 0 }, { 0, 0, 2 } })
      )
      assert.equal(id, look_up(ids, { { 0.45, 0.5 } })[1][1])
    end
  end)

  it("compares depths, and then filters", function()
    local depths = F.image { width = 2, height = 2, format = "r32f", data = { 0.25, 0.75, 0.5, 0.75 } }
    local function share(filter, uv, depth)
      return shading.color(function()
        return sl.vec3(sl.sample_compare(F.texture(depths, { filter = filter }), uv, depth))
      end)[1]
    end
    assert.same({ 1, 0 }, { share(nil, { 0.4, 0.4 }, 0.25), share(nil, { 0.4, 0.4 }, 0.26) })
    assert.is_close(0.75, share("bilinear", { 0.5, 0.5 }, 0.4))
    assert.is_close(0.25, share("bilinear", { 0.375, 0.6 }, 0.6))
    refuses("r32f texture expected, got srgb8", shading.color, function(v, u)
      return sl.vec3(sl.sample_compare(u.map, v.uv, 0))
    end, { map = F.texture(F.image { width = 1, height = 1 }) })
  end)

  it("cannot be sampled while its target is drawn", function()
    local target = F.target { width = 2, height = 2 }
    for _, image in ipairs { target:image(), target:depth_image() } do
      local draw = { mesh = shading.quad(), uniforms = { map = F.texture(image) } }
      refuses("target that is being drawn", target.render, target, { camera = shading.CAMERA, draw })
    end
  end)

  it("names a bad option", function()
    local image = F.image { width = 1, height = 1, format = "r32u" }
    refuses("'image'", F.texture, {})
    refuses("'filter'", F.texture, image, { filter = "linear" })
    refuses("ids cannot be averaged", F.texture, image, { filter = "bilinear" })
    refuses("'wrap'", F.texture, image, { wrap = { "clamp" } })
    refuses("unknown option", F.texture, image, { mipmaps = true })
  end)
end)

describe("an opaque texture", function()
  it("keeps the colors of transparent pixels", function()
    local image = F.image { width = 2, height = 1, data = { 255, 0, 0, 0, 0, 255, 0, 51 } }
    for filter, expected in pairs { nearest = { 1, 0, 0, 1 }, bilinear = { 0.75, 0.25, 0, 1 } } do
      local texture = F.texture(image, { filter = filter, opaque = true })
      assert.is_close({ expected }, look_up(texture, { { 0.375, 0.5 } }), 1e-4)
    end
  end)
end)
