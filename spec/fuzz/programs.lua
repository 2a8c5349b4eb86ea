-- libFuzzer target: the check of a shader program, given as 16-bit words. What passes is run.
local F = require "frustum"
local backend = require "frustum.shader.backend"

local function texture(format, filter)
  return F.texture(F.image { width = 5, height = 3, format = format }, { filter = filter })
end

local sources, uniforms = {}, {}
for i = 1, 200 do
  sources[i] = ({ 0, 1, -2.5, 1e-40, 1e30, math.huge, 0 / 0 })[i % 7 + 1]
end
for i, default in ipairs { false, texture("r32f", "trilinear"), texture("srgb8"), texture("r32u") } do
  uniforms[i] = { type = "texture", first = i - 1, default = default or nil, is_optional = not default }
end

uniforms[5] =
  { type = "volume", first = 4, default = F.volume { size = { 2, 1, 3 }, type = "u8", data = "abcdef" } }

local positions = { -1, -1, -2, 1, -1, -2, 0, 9, 1 }
local pass = {
  camera = F.perspective { fov_y = 1, aspect = 1, near = 0.1, far = 100 },
  clear = true,
  { mesh = F.mesh { positions = positions, uvs = { 0, 0, 9, 0, 0, 9 }, colors = ("\1"):rep(48) } },
  { mesh = F.mesh { positions = positions }, blend = "over", wireframe = true },
}
local target = F.target { width = 6, height = 5, samples = 2 }

return function(bytes)
  local words = F.array("i32", bytes, { from = "i16" })
  local shader = backend.new(function()
    return words, sources, sources
  end, {}, sources, uniforms)
  pass[1].shader, pass[2].shader = shader, shader
  local ok, result = pcall(target.render, target, pass)
  assert(ok or result:find("valid program expected") or result:find("r32f texture expected"), result)
end
