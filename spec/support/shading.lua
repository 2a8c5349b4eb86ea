-- Runs shaders through target:render, on a quad whose uv is that of the screen.
local F = require "frustum"

local shading = {}

shading.CAMERA = F.orthographic { left = -1, right = 1, bottom = -1, top = 1, near = -1, far = 1 }

-- Faces +z, and fills the camera's view.
function shading.quad(colors)
  return F.mesh {
    positions = { -1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0 },
    normals = { 0, 0, 2, 0, 0, 2, 0, 0, 2, 0, 0, 2 },
    uvs = { 0, 1, 1, 1, 1, 0, 0, 0 },
    colors = colors,
    indices = { 1, 2, 3, 1, 3, 4 },
  }
end

-- Gives an rgba32f image. The draw's mesh is the quad unless it has its own.
function shading.render(width, height, draw, pass)
  local target = F.target { width = width, height = height, color = "rgba32f" }
  pass = pass or {}
  draw.mesh = draw.mesh or shading.quad()
  pass.camera, pass.clear, pass[1] = pass.camera or shading.CAMERA, true, draw
  target:render(pass)
  return target:image()
end

function shading.picture(width, height, fragment, uniforms)
  return shading.render(width, height, { shader = F.shader { fragment = fragment, uniforms = uniforms } })
end

-- The color at the middle of the quad, as a list.
function shading.color(fragment, uniforms)
  return { shading.picture(1, 1, fragment, uniforms):get(0, 0) }
end

return shading
