local F = require "frustum"
require "frustum.busted"
local refuses = require("spec.support.geometry").refuses
local shading = require "spec.support.shading"

local sl, color = F.sl, shading.color

local function rendered(draw, pass)
  return { shading.render(1, 1, draw, pass):get(0, 0) }
end

local function perspective_camera(options)
  options = options or {}
  options.fov_y, options.aspect, options.near, options.far = 0.5, 1, 1, 9
  return F.perspective(options) * F.look_at({ 0, 0, 3 }, { 0, 0, 0 })
end

describe("a fragment function", function()
  it("gets its inputs", function()
    local function input(pick, camera)
      local draw = { shader = F.shader { fragment = pick } }
      return { shading.render(4, 2, draw, { camera = camera }):get(3, 0) }
    end
    -- stylua: ignore start
    assert.is_close({ 0.75, 0.5, 0, 0.5 }, input(function(v) return sl.vec4(v.position, v.depth) end))
    assert.is_close({ 3.5, 0.5, 0.875, 0.25 }, input(function(v) return sl.vec4(v.pixel, v.screen_uv) end))
    assert.is_close({ 0.25, 0.875, 1, 1 }, input(function(v) return sl.vec4(v.uv.yx, v.front, v.color.a) end))
    assert.is_close({ 0, 0, 3, 1 }, input(function(v) return v.eye end, perspective_camera()))
    assert.is_close({ 0, 0, 1, 1 }, input(function(v) return v.eye - v.position end))
    assert.is_close({ 0.75, 0.5, 1, 1 }, input(function(v) return v.eye end))
    -- stylua: ignore end
  end)

  it("mixes swizzles, numbers, tables and the module's values", function()
    local outside = sl.vec2(1, 2)
    local result = color(function(v)
      local point = F.translation { 1, 2, 3 } * sl.vec4(v.position, 1)
      return F.vec4(1, 1, 1, 2) * point.bgra + { 0, 0, 0, 1 } - outside.xxyy + 1 / sl.vec4(2)
    end)
    assert.is_close({ 2.5, 1.5, -0.5, 1.5 }, result)
  end)

  it("takes vectors apart and together as GLSL and Lua do", function()
    local result = color(function(v)
      local s, t = sl.vec2(v.color * { 1, 2, 3, 4 }).ts:unpack()
      return { x = s, y = t, z = sl.dot({ s, 3 }, v.uv), w = sl.lt(s, 3) * sl.lt(t, 3) + 1 }
    end)
    assert.same({ 2, 1, 2.5, 2 }, result)
  end)

  it("has GLSL's small conversions", function()
    local result = color(function(v)
      return { sl.trunc(v.uv.x - 3), sl.inversesqrt(v.uv.x * 8), sl.radians(v.uv.x), sl.degrees(v.uv.x) }
    end)
    assert.is_close({ -2, 0.5, math.rad(0.5), math.deg(0.5) }, result, 1e-5)
  end)

  it("drops fragments where any discard holds", function()
    local image = shading.picture(3, 1, function(v)
      sl.discard_if(sl.lt(v.pixel.x, 1))
      sl.discard_if(sl.gt(v.pixel.x, 2))
      return { 1, 1, 1 }
    end)
    assert.same({ 0, 1, 0 }, { image:get(0, 0), image:get(1, 0), (image:get(2, 0)) })
  end)

  it("can be long", function()
    local result = color(function(v, u)
      local sum = sl.vec3(0)
      for i = 1, 1000 do
        sum = sum + sl.vec3(v.uv, u.step) * (u.step * i)
      end
      return sum / 500500
    end, { step = 2 })
    assert.is_close({ 1, 1, 4, 1 }, result)
  end)
end)

describe("uniforms", function()
  local shader = F.shader {
    uniforms = { a = 1, b = "number", on = false, tint = F.vec4(0, 0, 0, 0.5) },
    fragment = function(_, u)
      return sl.vec4(u.a, u.b, u.on, 0) + u.tint
    end,
  }

  it("come from the draw, then the pass, then the default", function()
    assert.same({ 1, 2, 0, 0.5 }, rendered { shader = shader, uniforms = { b = 2 } })
    local pass = { uniforms = { a = 5, b = 6, on = true, undeclared = "ignored" } }
    assert.same({ 5, 2, 1, 0.5 }, rendered({ shader = shader, uniforms = { b = 2 } }, pass))
  end)

  it("take RGB for RGBA, and the reverse if it is opaque", function()
    assert.same(
      { 2, 2, 3, 1 },
      rendered { shader = shader, uniforms = { b = 0, tint = { x = 1, y = 2, z = 3 } } }
    )
    local glowing =
      { shader = F.shaders.lambert, uniforms = { color = { 0, 0, 0 }, emissive = F.srgb "#0f0" } }
    assert.same({ 0, 1, 0, 1 }, rendered(glowing))
    glowing.uniforms.emissive = F.srgb "#0f08"
    refuses("vec3 expected, got vec4", rendered, glowing)
  end)

  it("are checked at each draw", function()
    refuses("'b' to 'render' (number expected in 'uniforms', got nil)", rendered, { shader = shader })
    refuses(
      "'b' to 'render' (number expected, got table)",
      rendered,
      { shader = shader, uniforms = { b = {} } }
    )
    refuses(
      '"a", "b", "on", "tint" expected, got string "c"',
      rendered,
      { shader = shader, uniforms = { c = 1 } }
    )
    refuses(
      "texture expected, got image",
      rendered,
      { uniforms = { map = F.image { width = 1, height = 1 } } }
    )
  end)

  it("hold matrices", function()
    local a, b = F.rotation({ 1, 2, 3 }, 1), F.translation { 1, 2, 3 } * F.scaling { 2, 3, 4 }
    local result = color(function(v, u)
      return (u.a * u.b):transform_point(v.position + 1) + u.b:transform_direction { 1, 0, 0 }
    end, { a = a, b = b })
    local expected = (a * b):transform_point { 1, 1, 1 }
    assert.is_close({ expected.x + 2, expected.y, expected.z, 1 }, result, 1e-5)
  end)

  it("transpose matrices, and turn normals by them", function()
    local m = F.rotation({ 1, 2, 3 }, 1) * F.scaling { -2, 3, 4 }
    local result = color(function(v, u)
      return u.m:transpose():transform_normal(v.normal + 1)
    end, { m = m })
    local expected = m:transpose():transform_normal { 1, 1, 3 }
    assert.is_close({ expected.x, expected.y, expected.z, 1 }, result, 1e-5)
  end)

  it("invert matrices", function()
    local m = F.mat4({ 2, 1, 0, 3, -1, 4, 2, 1, 0, 5, 3, -2, 1, 1, 7, 2 }, "rows")
    local result = color(function(v, u)
      return u.m:inverse() * (v.color * { 1, 2, 3, 4 })
    end, { m = m })
    assert.is_close({ (m:inverse() * F.vec4(1, 2, 3, 4)):unpack() }, result, 1e-5)
  end)

  it("multiply a projection by a matrix", function()
    local camera, m = perspective_camera(), F.rotation({ 1, 2, 3 }, 1) * F.translation { 0.1, 0.2, 0.3 }
    local point, uniforms = F.vec3(0.3, -0.2, 0.5), { camera = camera, m = m }
    local x, y, depth = (camera * m):project(point, 1, 1)
    -- stylua: ignore start
    local projected = color(function(_, u) return sl.vec3(sl.project(u.camera * u.m, point)) end, uniforms)
    local unprojected = color(function(_, u) return sl.unproject(u.camera * u.m, { x, y }, depth) end, uniforms)
    local clip = color(function(_, u) return u.camera * u.m * sl.vec4(point, 1) end, uniforms)
    -- stylua: ignore end
    assert.is_close({ x, y, depth, 1 }, projected)
    assert.is_close({ 0.3, -0.2, 0.5, 1 }, unprojected)
    assert.is_close(camera * m * F.vec4(0.3, -0.2, 0.5, 1), clip)
  end)

  it("hold projections, in any convention", function()
    local point = F.vec3(0.3, -0.2, 0.5)
    for _, options in ipairs { {}, { depth = "zero_to_one", reversed = true, flip_y = true } } do
      local camera = perspective_camera(options)
      local uniforms, x, y, depth = { camera = camera, point = point }, camera:project(point, 1, 1)
      -- stylua: ignore start
      local projected = color(function(_, u) return sl.vec3(sl.project(u.camera, u.point)) end, uniforms)
      local unprojected = color(function() return sl.unproject(camera, { x, y }, depth) end)
      local clip = color(function(_, u) return u.camera * sl.vec4(u.point, 1) end, uniforms)
      -- stylua: ignore end
      assert.is_close({ x, y, depth, 1 }, projected)
      assert.is_close({ 0.3, -0.2, 0.5, 1 }, unprojected, 1e-5)
      assert.is_close(camera * F.vec4(0.3, -0.2, 0.5, 1), clip)
    end
  end)

  it("may lack some optional textures and have others", function()
    local two_maps = F.shader {
      uniforms = { first = "texture?", second = "texture?" },
      fragment = function(v, u)
        return sl.sample(u.first, v.uv) + 2 * sl.sample(u.second, v.uv)
      end,
    }
    local black = F.texture(F.image { width = 1, height = 1 })
    assert.same({ 3, 3, 3, 3 }, rendered { shader = two_maps })
    assert.same({ 2, 2, 2, 2 }, rendered { shader = two_maps, uniforms = { first = black } })
  end)
end)

describe("a vertex function", function()
  it("moves vertices in model space, and hands on varyings", function()
    local heights = F.texture(F.image { width = 1, height = 1, format = "r32f", data = { 0.125 } })
    local shader = F.shader {
      vertex = function(v)
        local lifted = v.position + v.normal * sl.sample(heights, v.uv).r
        return { position = lifted, before = v.position.xy, seven = 7 }
      end,
      fragment = function(v)
        return sl.vec4(v.position.z, v.before, v.seven)
      end,
    }
    local image = shading.render(2, 2, { shader = shader, model = F.scaling(2) })
    assert.is_close({ 0.5, 0.25, 0.25, 7 }, { image:get(1, 0) })
    assert.is_true(shader:moves_vertices())
  end)

  it("replaces attributes", function()
    local shader = F.shader {
      vertex = function(v)
        return { position = v.position, normal = v.normal.zyx, uv = v.uv * 4, color = v.color.rgb * 0.5 }
      end,
      fragment = function(v)
        return sl.vec4(sl.normalize(v.normal).y, v.uv.x, v.color.ra)
      end,
    }
    assert.is_close(
      { 1, 2, 0.5, 1 },
      rendered { shader = shader, model = F.rotation({ 0, 0, 1 }, math.pi / 2) }
    )
    assert.is_false(shader:moves_vertices())
  end)
end)

describe("a mistake in a shader", function()
  local function plain()
    return { 0, 0, 0 }
  end

  -- Each function is on one line, which the message must name.
  -- stylua: ignore
  local MISTAKES = {
    { "'+' (vec2 or number expected, got vec3)", function(v) return v.uv + v.normal end },
    { "'vec4' (1 or 4 components expected, got 3)", function(v) return sl.vec4(v.uv, 1) end },
    { "#2 to 'dot' (vec3 expected, got vec2)", function(v) return sl.dot(v.normal, v.uv) end },
    { "#3 to 'mix' (number or vector expected, got nil)", function(v) return sl.mix(v.uv, 1) end },
    { "#1 to 'sample' (texture expected, got vec2)", function(v) return sl.sample(v.uv, v.uv) end },
    { "#2 to '*' (vec4 expected, got vec3)", function(v) return F.mat4() * v.normal end },
    { "vec2 has no field 'z'", function(v) return v.uv.z end },
    { "vec4 has no field 'xg'", function(v) return v.color.xg end },
    { "cannot be changed", function(v) v.color.a = 1 end },
    { "no input 'normals'", function(v) return v.normals end },
    { "no input '1'", function(v) return v[1] end },
    { "no uniform 'light'", function(_, u) return u.light end },
    { "vec3 or vec4 expected, got vec2", function(v) return v.uv end },
    { "vec3 or vec4 expected, got nil", function() end },
    { "sl.select", function(v) return v.depth < 0.5 and v.color or v.normal end },
    { "sl.lt", function(v) return v.depth >= v.uv.x and v.color or v.normal end },
    { "sl.eq", function(v) return v.depth == v.uv.x and v.color or v.normal end },
    { "never used", function(v) return sl.lt(v.depth, 0.5) and v.color or v.normal end },
    { "never used", function(v) return sl.both(sl.lt(v.depth, 1), 1) and v.color or v.normal end },
    { "never used", function(v) return v.front and v.color or v.normal end },
    { "never used", function(v) return sl.lt(v.depth, 1) * (1 - v.front) and v.color or v.normal end },
    { "never used", function(v, u) return u.is_on and v.color or v.normal end },
    { "but sl.eq can", function(v) return sl.select(v.depth == 1, v.color, 0) end },
    { "plain numbers", function(v) for _ = 1, v.depth do sl.discard_if(1) end end },
    { "functions of F.sl", function(v) return F.vec3(0, 1, 0):dot(v.normal) * v.color end },
    { "functions of F.sl", function(v) return F.vec4(v.depth, 0, 0, 1) * v.color end },
    { "number expected", function(v) return sl.vec3(math.sin(v.depth) + 1) end },
    { "only in a fragment function", function(v) sl.discard_if(v.uv.x) end, "vertex" },
    { "no input 'eye'", function(v) return { position = v.eye } end, "vertex" },
    { "'position' from 'vertex' (vec3 expected, got vec2)", function(v) return { position = v.uv } end, "vertex" },
    { "table of named values expected, got vec3", function(v) return v.position end, "vertex" },
    { "cannot be named 'depth'", function() return { depth = 1 } end, "vertex" },
  }
  for _, mistake in ipairs(MISTAKES) do
    it("is reported at its line: " .. mistake[1], function()
      local definition = { fragment = plain, uniforms = { is_on = false } }
      definition[mistake[3] or "fragment"] = mistake[2]
      refuses(mistake[1], F.shader, definition)
      refuses(
        ("shader_spec.lua:%d:"):format(debug.getinfo(mistake[2], "S").linedefined),
        F.shader,
        definition
      )
    end)
  end

  it("names a bad option or default", function()
    refuses("'fragment'", F.shader, {})
    refuses("unknown option", F.shader, { fragment = plain, pixel = plain })
    refuses("'uniforms.map'", F.shader, { fragment = plain, uniforms = { map = "sampler" } })
    refuses("'uniforms.a'", F.shader, { fragment = plain, uniforms = { a = { 1, 2, 3, 4, 5 } } })
    refuses("'uniforms'", F.shader, { fragment = plain, uniforms = { "color" } })
  end)

  it("refuses a value from another shader", function()
    local leaked
    local function fragment(v)
      leaked = leaked or v.normal
      return leaked
    end
    F.shader { fragment = fragment }
    refuses("another shader", F.shader, { fragment = fragment })
  end)

  it("states each limit", function()
    local function many(count, item)
      local map = {}
      for i = 1, count do
        map["n" .. i] = item
      end
      return map
    end
    refuses("at most 256 uniforms", F.shader, { fragment = plain, uniforms = many(257, 1) })
    refuses("at most 32 textures", F.shader, { fragment = plain, uniforms = many(33, "texture") })
    refuses("at most 4096 numbers", F.shader, { fragment = plain, uniforms = many(90, "projection") })
    refuses("at most 48 numbers", F.shader, {
      fragment = plain,
      vertex = function()
        return many(49, 1)
      end,
    })
    refuses("at most 100000", color, function(v)
      local x = v.color
      for _ = 1, 25000 do
        x = x * x
      end
      return x
    end)
    refuses("at most 256 numbers at once", color, function(v)
      local terms, sum = {}, 0
      for i = 1, 300 do
        terms[i] = sl.sin(v.depth + i)
      end
      for i = 1, 300 do
        sum = sum + terms[i] * terms[301 - i]
      end
      return sl.vec3(sum)
    end)
  end)
end)
