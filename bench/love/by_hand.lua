-- The peer: F.shaders.phong's lighting as a LÖVE programmer would write it, with all that is fixed prepared once.
local F = require "frustum"

local graphics = love.graphics

local SOURCE = [[
varying vec3 place, normal;
#ifdef VERTEX
attribute vec3 VertexNormal;
uniform mat4 camera;
#ifdef INSTANCED
attribute vec4 column1, column2, column3, column4;
#define model mat4(column1, column2, column3, column4)
#else
uniform mat4 model;
#endif
vec4 position(mat4 unused, vec4 vertex) {
  vec4 world = model * vertex;
  place = world.xyz;
  normal = mat3(model) * VertexNormal;
  return camera * world;
}
#else
uniform vec3 eye, light;
uniform vec4 color;
vec4 effect(vec4 unused, Image map, vec2 uv, vec2 pixel) {
#ifdef TEXTURED
  vec4 surface = color * Texel(map, uv);
#else
  vec4 surface = color;
#endif
  vec3 unit = normalize(normal);
  float facing = dot(unit, light), direct = max(facing, 0.0);
  float highlight = pow(max(dot(unit, normalize(normalize(eye - place) + light)), 0.0), 32.0) * direct;
  return vec4(surface.rgb * (0.2 * (0.7 + 0.3 * facing) + 0.8 * direct) + 0.2 * highlight, surface.a);
}
#endif
]]

local function buffer(format, array)
  return graphics.newMesh(format, love.data.newByteData(array:bytes()), "triangles", "static")
end

local function upload(draw)
  local mesh = buffer({ { "VertexPosition", "float", 3 } }, draw.mesh:positions())
  mesh:attachAttribute("VertexNormal", buffer({ { "VertexNormal", "float", 3 } }, draw.mesh:normals()))
  mesh:setVertexMap(draw.mesh:indices():to_table())
  if draw.uniforms.map then
    local image = draw.uniforms.map:image()
    local width, height = image:size()
    local texture =
      graphics.newImage(love.image.newImageData(width, height, "rgba8", image:bytes()), { mipmaps = true })
    texture:setWrap("repeat")
    mesh:setTexture(texture)
    mesh:attachAttribute("VertexTexCoord", buffer({ { "VertexTexCoord", "float", 2 } }, draw.mesh:uvs()))
  end
  if draw.instances then
    local format = {}
    for k = 1, 4 do
      format[k] = { "column" .. k, "float", 4 }
    end
    local columns = buffer(format, draw.instances)
    for k = 1, 4 do
      mesh:attachAttribute("column" .. k, columns, "perinstance")
    end
  end
  return mesh
end

-- Gives a function that draws the pass, and its canvas. The draws differ only in their `model` and `color`.
return function(pass, width, height, samples)
  local first = pass[1]
  local defines = (first.instances and "#define INSTANCED\n" or "")
    .. (first.uniforms.map and "#define TEXTURED\n" or "")
  local shader, mesh = graphics.newShader("#pragma language glsl3\n" .. defines .. SOURCE), upload(first)
  local canvases, models = { graphics.newCanvas(width, height, { msaa = samples }), depth = true }, {}
  for i, draw in ipairs(pass) do
    models[i] = (draw.model or F.mat4()):to_table "rows"
  end
  local camera = (F.scaling { 1, -1, 1 } * pass.camera:matrix()):to_table "rows"
  local x, y, z = pass.camera:eye():unpack()
  local eye, light = { x, y, z }, { F.vec3(0.4, 0.75, 0.55):normalize():unpack() }
  local function render()
    graphics.push("all")
    graphics.setCanvas(canvases)
    graphics.clear(love.math.linearToGamma(pass.clear))
    graphics.setShader(shader)
    graphics.setDepthMode("less", true)
    graphics.setMeshCullMode("back")
    graphics.setBlendMode(first.blend and "alpha" or "replace")
    shader:send("camera", "row", camera)
    shader:send("eye", eye)
    shader:send("light", light)
    for i, draw in ipairs(pass) do
      shader:send("color", draw.uniforms.color)
      if draw.instances then
        graphics.drawInstanced(mesh, #draw.instances / 16)
      else
        shader:send("model", "row", models[i])
        graphics.draw(mesh)
      end
    end
    graphics.pop()
  end
  return render, canvases[1]
end
