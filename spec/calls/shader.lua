local F = require "frustum"
local fixtures = require "spec.calls.fixtures"

local image = fixtures.image

local function fragment(v, u)
  return F.sl.sample(u.map, v.uv) * u.gain
end

local function vertex(v, u)
  return { position = v.position * u.gain }
end

return function()
  -- stylua: ignore
  return {
    { "texture", function() return F.texture, image(), { filter = "bilinear", wrap = { "mirror", "clamp" } } end },
    { "texture:options", function() local map = F.texture(image()) return map.options, map end },
    { "shader", function()
      return F.shader, { uniforms = { map = F.texture(image()), gain = 2 }, fragment = fragment,
        vertex = vertex }
    end },
  }
end
