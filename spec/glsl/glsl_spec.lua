-- That the source compiles and gives the CPU's pictures is checked in spec/love.
local F = require "frustum"
local random_shader = require "spec.support.random_shaders"
local sl = F.sl

local function glsl(fragment, uniforms)
  return F.shader({ fragment = fragment, uniforms = uniforms }):glsl()
end

local function assert_has(text, part)
  assert(text:find(part, 1, true), ("expected %q in\n%s"):format(part, text))
end

local function by_name(variables)
  local found = {}
  for _, variable in ipairs(variables) do
    assert.is_nil(found[variable.name])
    found[variable.name] = variable
  end
  return found
end

describe("shader:glsl()", function()
  it("gives two whole sources, in vectors as they were written", function()
    local result = glsl(function(v, u)
      return sl.vec4(u.tint * sl.saturate(sl.dot(v.normal, u.light)) - sl.fract(v.color.bgr), 1)
    end, { tint = { 1, 0, 0 }, light = "vec3" })
    assert.are.equal(1, result.vertex:find("#version 330 core\n", 1, true))
    assert.are.equal(1, result.fragment:find("#version 330 core\n", 1, true))
    assert_has(result.vertex, "v_normal = normal_matrix * a_normal;")
    assert_has(result.vertex, "gl_Position = camera * world;")
    assert_has(result.fragment, "clamp(dot(v_normal, u_light), 0.0, 1.0) * u_tint - fract(v_color.zyx)")
  end)

  it("lists the attributes and uniforms that the sources read, and no others", function()
    local map = F.texture(F.image { width = 1, height = 1 })
    local shader = F.shader {
      uniforms = { gain = 2, sun = "projection", scan = "volume", idle = 1 },
      attributes = { heat = { 0.5, 1 } },
      fragment = function(v, u)
        return sl.sample(map, v.heat + sl.project(u.sun, v.position)) * u.gain * sl.sample(u.scan, v.eye)
      end,
    }
    local result = shader:glsl()
    assert.are.same({
      { name = "a_position", type = "vec3", source = "position", location = 0 },
      { name = "a_heat", type = "vec2", source = "heat", location = 1, default = { 0.5, 1 } },
    }, result.attributes)
    assert.are.same({
      camera = { name = "camera", type = "mat4" },
      model = { name = "model", type = "mat4" },
      eye = { name = "eye", type = "vec4" },
      u_gain = { name = "u_gain", type = "float", source = "gain", default = 2 },
      u_sun = { name = "u_sun", type = "mat4", source = "sun", count = 3 },
      u_scan = { name = "u_scan", type = "sampler3D", source = "scan" },
      u_captured = { name = "u_captured", type = "sampler2D", default = map },
    }, by_name(result.uniforms))
  end)

  it("leaves out the optional maps that will not be bound, and all that only they need", function()
    local bare, mapped = F.shaders.phong:glsl { maps = {} }, F.shaders.phong:glsl { maps = { "map" } }
    assert.is_nil(bare.fragment:find("sampler2D"))
    assert.is_nil(bare.vertex:find("a_uv"))
    assert_has(mapped.fragment, "texture(u_map, v_uv)")
    assert.is_nil(mapped.fragment:find("shadow"))
    assert.error_matches(function()
      F.shaders.phong:glsl { maps = { "color" } }
    end, "bad argument 'maps' to 'glsl'")
  end)

  it("writes a loop as a loop, with what does not change in it outside", function()
    local function source(turns)
      return glsl(function(v)
        local t = sl.loop(turns, { 0 }, function(i, t)
          return { t + i * sl.sin(v.uv.x) }, sl.gt(t, 5)
        end)
        return sl.vec3(t)
      end).fragment
    end
    assert.matches(
      "sin%(v_uv.x%).*for %(int i%d+ = 0; i%d+ < 48; i%d+%+%+%) {\n +if %(5.0 < state%d+%) break;",
      source(48)
    )
    assert.are.equal(#source(10), #source(99))
  end)

  it("keeps the order of operations", function()
    local source = glsl(function(v)
      local a, b, c = v.position:unpack()
      return sl.vec3(a - (b - c), a / (b * c), -(a + b) * -2)
    end).fragment
    assert_has(source:gsub("v_position%.", ""), "x - (y - z)")
    assert_has(source:gsub("v_position%.", ""), "x / (y * z)")
    assert_has(source:gsub("v_position%.", ""), "-(x + y) * -2.0")
  end)

  it("lets only the letters and digits of a name into the source", function()
    local hostile =
      { "a b", "a_b", "a__b", "x;}\n#error", "gl_Position", "%s%1", "", "\195\169", ("long"):rep(500) }
    local uniforms = {}
    for _, name in ipairs(hostile) do
      uniforms[name] = 1
    end
    local result = F.shader({
      uniforms = uniforms,
      vertex = function(v)
        return { ["*/ evil"] = v.uv.x }
      end,
      fragment = function(v, u)
        local sum = v["*/ evil"]
        for _, name in ipairs(hostile) do
          sum = sum + u[name]
        end
        return sl.vec3(sum)
      end,
    }):glsl()
    local sources = {}
    for name, uniform in pairs(by_name(result.uniforms)) do
      assert(name:find("^%a[%w_]*$") and not name:find("__") and #name < 50, name)
      sources[#sources + 1] = uniform.source
    end
    table.sort(sources)
    table.sort(hostile)
    assert.are.same(hostile, sources)
    assert.is_nil((result.vertex .. result.fragment):gsub("#version", ""):find("[#%%\128-\255]"))
    assert_has(result.fragment, "in float v_evil;")
  end)

  it("writes every number as a float", function()
    local source = glsl(function()
      return sl.vec4(3, 0.25, -1e300, 1e20)
    end).fragment
    assert.matches("vec4%(3%.0, 0%.25, %-uintBitsToFloat%(0x7F800000u%), 1e%+0?20%)", source)
  end)

  it("gives the same text each time, and leaves the shader as it was", function()
    local shader = random_shader(3)
    local first = shader:glsl()
    assert.are.equal(first.fragment, shader:glsl().fragment)
    assert.are.equal(first.vertex, random_shader(3):glsl().vertex)
  end)

  it("takes a long chain of operations", function()
    local source = glsl(function(v)
      local x = v.uv.x
      for _ = 1, 1500 do
        x = x * v.uv.y + 1
      end
      return sl.vec3(x)
    end).fragment
    assert.are.equal(1500, select(2, source:gsub("%+ 1%.0", "")))
  end)

  it("refuses what is not a shader", function()
    assert.error_matches(function()
      F.shaders.unlit.glsl(F.vec3())
    end, "shader expected, got vec3")
  end)
end)
