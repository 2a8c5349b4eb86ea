local F = require "frustum"
local fixtures = require "spec.calls.fixtures"

local image = fixtures.image

local function fragment(v, u)
  return F.sl.sample(u.map, v.uv) * u.gain
end

local function vertex(v, u)
  return { position = v.position * u.gain }
end

local function march(v, u)
  return F.sl.loop(3, { v.position }, function(_, point)
    return { point * 0.5 }, F.sl.sample(u.scan, point)
  end)
end

local CAMERA = F.orthographic { left = -1, right = 1, bottom = -1, top = 1, near = -1, far = 1 }

return function()
  -- stylua: ignore
  return {
    { "texture", function() return F.texture, image(), { filter = "bilinear", wrap = { "mirror", "clamp" } } end },
    { "texture:options", function() local map = F.texture(image()) return map.options, map end },
    { "a shader's first draw", function()
      local target = F.target { width = 4, height = 4 }
      local scan = F.volume { size = { 2, 1, 1 }, type = "u8", data = "ab" }
      local shader = F.shader { uniforms = { scan = "volume?" }, fragment = march }
      return target.render, target,
        { camera = CAMERA, { mesh = F.shapes.box(), shader = shader, uniforms = { scan = scan } } }
    end },
    { "shader", function()
      return F.shader, { uniforms = { map = F.texture(image()), gain = 2 }, fragment = fragment,
        vertex = vertex }
    end },
  }
end
