local F = require "frustum"
local both = require "spec.love.both"
local random_shader = require "spec.support.random_shaders"
local sl = F.sl

local graphics = love.graphics
local SEEDS = tonumber(os.getenv("SEEDS")) or 24
local FLOATS = { color = "rgba32f" }
local NUMBERS = { difference = both.number_difference, tolerance = 0.01, outliers = 0.01 }
local MESH, MODEL = F.shapes.box(), F.rotation({ 1, 1, 0 }, 0.3) * F.scaling { 1.3, 1, 1.1 }

describe("a shader on the GPU", function()
  for seed = 1, SEEDS do
    it("gives the CPU's numbers, for the random shader " .. seed, function()
      both.agree({ { mesh = MESH, model = MODEL, shader = random_shader(seed) } }, FLOATS, NUMBERS)
    end)
  end

  it("gives the CPU's slopes, also through a loop", function()
    local slopes = F.shader {
      fragment = function(v)
        local wave = sl.loop(3, { v.uv.x }, function(_, x)
          return { sl.sin(x * 2 + v.position.y) }
        end)
        return sl.vec4(sl.dx(wave), sl.dy(sl.fract(v.uv.y * 3)), sl.dy(v.pixel.y + v.depth), 1)
      end,
    }
    both.agree({ camera = both.PARALLEL, { mesh = MESH, shader = slopes } }, FLOATS, NUMBERS)
  end)

  it("is defined where GLSL's own functions are not", function()
    local edges = F.shader {
      uniforms = { exponent = 0 },
      fragment = function(v, u)
        local zero = sl.floor(v.uv.x * 0.5)
        return sl.vec4(zero ^ u.exponent, sl.atan(zero, zero), sl.normalize(sl.vec3(zero)).x, v.uv.y)
      end,
    }
    both.agree({ { mesh = MESH, shader = edges } }, FLOATS, NUMBERS)
  end)
end)

-- LÖVE as any other engine: it compiles the two sources as they are.
local function compile(glsl)
  local complete = graphics._shaderCodeToGLSL
  graphics._shaderCodeToGLSL = function()
    return glsl.vertex, glsl.fragment
  end
  local ok, shader = pcall(graphics.newShader, "-", "-")
  graphics._shaderCodeToGLSL = complete
  assert(ok, shader)
  return shader
end

local AT_LOCATION = { [0] = "VertexPosition", "VertexTexCoord", "VertexColor" }

local function upload(glsl)
  local mesh = graphics.newMesh(MESH:vertex_count(), "triangles")
  for _, attribute in ipairs(glsl.attributes) do
    local name, bytes = AT_LOCATION[attribute.location], MESH[attribute.source .. "s"](MESH):bytes()
    local format = { { name, "float", tonumber(attribute.type:sub(4)) } }
    mesh:attachAttribute(name, graphics.newMesh(format, love.data.newByteData(bytes)))
  end
  mesh:setVertexMap(MESH:indices():to_table())
  return mesh
end

-- For a reversed projection.
local function projection_matrices(camera)
  local to_texture = F.mat4({ 0.5, 0, 0, 0.5, 0, -0.5, 0, 0.5, 0, 0, -0.5, 0.5, 0, 0, 0, 1 }, "rows")
    * camera:matrix()
  return camera:matrix():to_table "rows", to_texture:to_table "rows", to_texture:inverse():to_table "rows"
end

local function send(shader, uniform, value)
  local textures = require "frustum.love.textures"
  if uniform.type == "sampler2D" or uniform.type == "sampler3D" then
    graphics.push("all")
    local copy = uniform.type == "sampler2D" and textures.of(value) or textures.of_volume(value)
    graphics.pop()
    shader:send(uniform.name, copy.texture)
  elseif uniform.count then
    shader:send(uniform.name, "row", projection_matrices(value))
  elseif uniform.type == "mat4" then
    shader:send(uniform.name, "row", value:to_table "rows")
  else
    shader:send(uniform.name, value)
  end
end

-- OpenGL's rows run upwards, where those of a canvas are read downwards.
local function draw_glsl(glsl)
  local shader, n = compile(glsl), MODEL:inverse():transpose():to_table "rows"
  local normal_matrix, squares = { n[1], n[2], n[3], n[5], n[6], n[7], n[9], n[10], n[11] }, 0
  for _, element in ipairs(normal_matrix) do
    squares = squares + element ^ 2
  end
  for i, element in ipairs(normal_matrix) do
    normal_matrix[i] = element * math.sqrt(3 / squares)
  end
  local pass = { camera = both.CAMERA:matrix(), model = MODEL, normal_matrix = normal_matrix, front_sign = 1 }
  pass.eye, pass.target_size = { both.CAMERA:eye():unpack() }, { both.WIDTH, both.HEIGHT }
  for _, uniform in ipairs(glsl.uniforms) do
    if shader:hasUniform(uniform.name) then
      send(shader, uniform, uniform.default or pass[uniform.name])
    end
  end
  local canvas = graphics.newCanvas(both.WIDTH, both.HEIGHT, { format = "rgba32f" })
  graphics.push("all")
  graphics.setCanvas { canvas, depth = true }
  graphics.clear(0, 0, 0, 0)
  graphics.setShader(shader)
  graphics.setDepthMode("less", true)
  graphics.setFrontFaceWinding("cw")
  graphics.setBlendMode("replace", "premultiplied")
  graphics.draw(upload(glsl))
  graphics.pop()
  local bytes, rows, length = canvas:newImageData():getString(), {}, 16 * both.WIDTH
  for y = 1, both.HEIGHT do
    rows[both.HEIGHT + 1 - y] = bytes:sub((y - 1) * length + 1, y * length)
  end
  return F.image { width = both.WIDTH, height = both.HEIGHT, format = "rgba32f", data = table.concat(rows) }
end

describe("the source from shader:glsl()", function()
  for seed = 1001, 1000 + SEEDS / 2 do
    it("gives the CPU's numbers in plain OpenGL, for the random shader " .. seed, function()
      local shader, target = random_shader(seed), both.targets(FLOATS)
      target:render { camera = both.CAMERA, clear = true, { mesh = MESH, model = MODEL, shader = shader } }
      both.assert_alike(target:image(), draw_glsl(shader:glsl()), NUMBERS)
    end)
  end

  it("compiles for every built-in material", function()
    for _, name in ipairs { "unlit", "lambert", "phong", "normals", "phong_cutout", "pbr", "pbr_cutout" } do
      assert.is_true(compile(F.shaders[name]:glsl()):hasUniform("u_color"))
    end
    assert.is_true(compile(F.shadow({ light = { 0, 1, 0 }, size = 16 }).shader:glsl()):hasUniform("u_color"))
  end)
end)
