local F = require "frustum"
local both = require "spec.love.both"
local sl = F.sl

local agree, lambert = both.agree, F.shaders.lambert
local BOX, SPHERE = F.shapes.box(), F.shapes.sphere { radius = 0.6, segments = 12 }
local FLOOR = F.shapes.plane { width = 3, depth = 3 }
local EDGES = { outliers = 0.01, tolerance = 4 }

local sides = F.shader {
  fragment = function(v)
    return sl.vec3(v.front, 0.5 + 0.4 * v.normal_sign, 0.5 + 0.5 * sl.normalize(v.normal).y)
  end,
}

local function without_normals(mesh)
  return F.mesh { positions = mesh:positions(), indices = mesh:indices() }
end

local function matrices(list)
  local array = F.array("f32", 16 * #list)
  for i, matrix in ipairs(list) do
    array:write(16 * i - 15, matrix, "columns")
  end
  return array
end

local function small(x, y, z, scale)
  return F.translation { x, y, z } * F.scaling(scale or { 0.4, 0.5, 0.3 })
end

describe("a mesh on the GPU", function()
  for _, name in ipairs { "unlit", "phong", "normals", "lambert_cutout", "pbr" } do
    it("looks the same in the material " .. name, function()
      local map = F.texture(both.image("srgb8", true), { filter = "bilinear" })
      local model = F.rotation({ 1, 2, 3 }, 1) * F.scaling { 1, 1.3, 0.7 }
      agree(
        { { mesh = SPHERE, shader = F.shaders[name], model = model, uniforms = { map = map } } },
        nil,
        EDGES
      )
    end)
  end

  it("looks the same in each kind of target", function()
    for _, color in ipairs { "srgb8", "rgba8", "rgba32f" } do
      for _, samples in ipairs { 1, 4 } do
        local limits = { tolerance = color == "rgba8" and 5 or 2.5 }
        agree(
          { clear = true, { mesh = BOX, shader = lambert } },
          { color = color, samples = samples },
          limits
        )
      end
    end
  end)

  it("is shaded at each sample if the target asks for that", function()
    local stripes = F.shader {
      fragment = function(v)
        return sl.vec3(sl.step(0.5, sl.fract(v.uv.x * 13.1)), sl.fract(v.pixel * 0.9))
      end,
    }
    agree(
      { camera = both.PARALLEL, { mesh = BOX, shader = stripes } },
      { samples = 4, shading = "sample" },
      EDGES
    )
  end)

  it("is shaded at each sample in perspective, also at a grazing angle", function()
    local bands = F.shader {
      fragment = function(v)
        return sl.vec3(sl.fract(sl.floor(v.position.z) / 2))
      end,
    }
    local camera = both.LENS * F.look_at({ 0, 0.5, 0 }, { 0, 0.4, -1 })
    agree(
      { camera = camera, { mesh = F.shapes.plane { width = 30, depth = 30 }, shader = bands } },
      { samples = 4, shading = "sample" }
    )
  end)

  it("gets the same picture from a camera in any convention", function()
    local view = F.look_at({ 1, 1, 2 }, { 0, 0, 0 })
    for _, lens in ipairs {
      F.perspective { fov_y = 1, aspect = 1, near = 1, far = math.huge, depth = "zero_to_one", flip_y = true },
      F.perspective { fov_y = 1, aspect = 1, near = 1, far = 2.5, reversed = true },
      F.orthographic { left = -1, right = 1, bottom = 1, top = -1, near = 0, far = 5 },
      F.perspective { fov_y = 1, aspect = 1, near = 1, far = 9, left_handed = true } * F.scaling { 1, 1, -1 },
      F.perspective { fov_y = 1, aspect = 1, near = 1, far = 9 } * F.scaling { -1, 1, 1 },
    } do
      agree {
        camera = lens * view,
        { mesh = BOX, shader = sides, cull = "back" },
        { mesh = FLOOR, shader = sides },
      }
    end
  end)

  it("is culled by its side, also when mirrored", function()
    agree {
      { mesh = BOX, shader = sides, cull = "front", model = small(-0.6, 0, 0) },
      { mesh = BOX, shader = sides, cull = "back", model = small(0, 0, 0, { -0.4, 0.4, 0.4 }) },
      { mesh = BOX, shader = sides, cull = "front", model = small(0.6, 0, 0, { 0.4, -0.4, 0.4 }) },
    }
  end)

  it("has flat normals if it has none, also where its vertices move", function()
    local bent = F.shader {
      vertex = function(v)
        return { position = v.position * (1 + v.position.y) + v.normal * 0.01 }
      end,
      fragment = function(v)
        return sl.normalize(v.normal) * 0.5 + 0.5
      end,
    }
    agree { { mesh = without_normals(SPHERE), shader = lambert } }
    agree { { mesh = without_normals(SPHERE), shader = bent } }
  end)

  it("gives shaders its colors and named attributes, or their defaults", function()
    local positions, colors = { -1, -1, 0, 1, -1, 0, 0, 1, 0 }, { 1, 0, 0, 1, 0, 0, 1, 1, 0, 1, 0, 1 }
    local shader = F.shader {
      attributes = { cold = { 0.1, 0.3 }, tangent = "vec4" },
      vertex = function(v)
        return { glow = v.heat__ * 0.5 }
      end,
      fragment = function(v)
        return (v.color.rgb + sl.vec3(v.cold, 0) + v.glow + v.tangent.xyz * v.tangent.w) * 0.3
      end,
    }
    local tangent = { size = 4, data = { 1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, -1 } }
    for _, heat in ipairs {
      { size = 1, data = { 0, 1, 2 } },
      { size = 3, data = { 1, 0, 0, 0, 1, 0, 0, 0, 1 } },
    } do
      local mesh =
        F.mesh { positions = positions, colors = colors, attributes = { heat__ = heat, tangent = tangent } }
      agree { { mesh = mesh, shader = shader, model = F.scaling { -1, 0.8, 1 } } }
    end
  end)

  it("is drawn for each instance, mirrored or not, in whatever form they come", function()
    local plain = matrices { small(-0.6, 0, 0), small(0, 0, 0), small(0.6, 0, 0) }
    local mixed = matrices { small(-0.6, 0, 0), small(0, 0, 0, { -0.4, 0.4, 0.4 }) }
    for _, instances in ipairs { plain, plain:to_table(), mixed:bytes(), F.array("f64", mixed) } do
      for _, model in ipairs { F.rotation({ 0, 1, 0 }, 0.3), F.scaling { 1, 1, -1 } } do
        local draw = { mesh = BOX, shader = sides, cull = "back", instances = instances, model = model }
        agree { draw, { mesh = BOX, instances = {} } }
      end
    end
  end)

  it("looks the same a million units from the origin", function()
    local far = F.vec3(1e6, -2e6, 3e6)
    local camera, shift = both.CAMERA * F.translation(-far), F.translation(far)
    agree {
      camera = camera,
      clip_planes = { F.plane({ 0, -1, 0 }, far + F.vec3(0, 0.3, 0)) },
      { mesh = SPHERE, shader = F.shaders.phong, model = shift },
      { mesh = BOX, shader = F.shaders.phong, instances = matrices { shift * F.translation { -1, 0, 0 } } },
    }
  end)
end)

-- Sixty translucent triangles in one mesh and as many instances, each in no order.
local function stacks()
  local positions, colors, shifts = F.array("f32", 60 * 9), F.array("f32", 60 * 12), {}
  for i = 0, 59 do
    local z = (i * 37 % 60) / 40 - 0.8
    positions:write(9 * i + 1, { -0.3, -0.3, z, 0.3, -0.3, z, 0, 0.3, z })
    for corner = 0, 2 do
      colors:write(12 * i + 4 * corner + 1, { i % 2, i % 3 / 2, i % 5 / 4, 0.3 })
    end
    shifts[i + 1] = small(-0.9, 0, z, 0.3) * F.rotation({ 1, 0, 0 }, math.pi / 2)
  end
  local by_depth = F.shader {
    fragment = function(v)
      return sl.vec4(sl.sin(v.position.z * 40) * 0.5 + 0.5, 0.5, 0, 0.4)
    end,
  }
  return {
    { mesh = F.mesh { positions = positions, colors = colors }, blend = "sorted" },
    { mesh = F.shapes.plane(), instances = matrices(shifts), shader = by_depth, blend = "sorted" },
  }
end

for _, samples in ipairs { 1, 4 } do
  local options = { samples = samples }

  describe("a mesh on the GPU, at " .. samples .. "x,", function()
    it("is cut by clip planes and oblique cameras", function()
      local draw = { mesh = BOX, shader = sides, clip_planes = { { 0, -2, 0.3, 0.5 } } }
      agree(
        { clip_planes = { F.plane(1, 0.2, 0, 0.2) }, draw, { mesh = FLOOR, shader = lambert } },
        options,
        EDGES
      )
      local camera = both.CAMERA:oblique(F.plane(0, -0.3, -1, 0.2))
      agree({ camera = camera, draw, { mesh = FLOOR, model = F.scaling(30) } }, options, EDGES)
    end)

    it("has wide lines, points and wireframes", function()
      local positions = { -1, 0, 0, 1, 0.4, 0, 0, -0.5, 0, 1.2, 0.8, 4 }
      agree({
        { mesh = F.mesh { positions = positions, primitive = "lines" }, line_width = 3, shader = lambert },
        { mesh = F.mesh { positions = positions, primitive = "points" }, point_size = 5 },
      }, options, EDGES)
      for _, cull in ipairs { "none", "back" } do
        local draw =
          { mesh = without_normals(BOX), wireframe = true, cull = cull, line_width = 2, shader = sides }
        draw.depth_test = false -- as shared edges would tie
        agree({ draw }, options, EDGES)
      end
    end)

    it("takes each depth option", function()
      local function patch(x, draw)
        draw.mesh, draw.model, draw.uniforms = FLOOR, small(x, 0, 0, 0.12), { color = { 1, x + 0.8, 0 } }
        return draw
      end
      local last = small(0.8, 0, 0, 0.3)
      agree({
        { mesh = FLOOR, shader = lambert },
        patch(-0.8, { depth_bias = -1e-4 }),
        patch(-0.4, { depth_bias = 1e-4 }),
        patch(0, { slope_bias = -0.1 }),
        patch(0.4, { depth_test = false }),
        patch(0.8, { depth_bias = -1, depth_write = false }),
        { mesh = SPHERE, model = last, uniforms = { color = { 0, 0, 1 } } },
        { mesh = SPHERE, model = last, uniforms = { color = { 0, 1, 0 } }, depth_test = "less_equal" },
      }, options)
    end)

    it("blends in linear light over any background", function()
      local function veil(x, blend, color)
        local model, uniforms = small(x, 0, x, 0.8), { color = color }
        return {
          mesh = BOX,
          cull = "back",
          model = model,
          blend = blend,
          depth_write = false,
          uniforms = uniforms,
        }
      end
      for _, clear in ipairs { true, both.SKY, { 1, 0.5, 0, 0.3 } } do
        agree({
          clear = clear,
          veil(-0.3, "over", { 1, 0, 0, 0.5 }),
          veil(0, "add", { 0, 0.7, 0.2, 0.4 }),
          veil(0.2, "add", { 0.5, 0.1, 0.2, 0.1 }),
          veil(0.4, "over", { 0, 0, 1, 0.25 }),
        }, options, { outliers = samples > 1 and 0.06 or nil }) -- "add" goes by whole pixels
      end
    end)

    it("tints what is behind colored glass, over any background", function()
      local function glass(x, color)
        local uniforms = { color = color, transmission = 1 }
        local model = small(x, 0, x, 0.8)
        return {
          mesh = SPHERE,
          cull = "back",
          model = model,
          shader = F.shaders.pbr,
          blend = "sorted",
          uniforms = uniforms,
        }
      end
      for _, clear in ipairs { true, both.SKY, { 1, 0.5, 0, 0.3 } } do
        local pass = { clear = clear, glass(0.3, { 1, 0.6, 0.1 }), glass(-0.3, { 0.3, 0.9, 1, 0.7 }) }
        agree(pass, options, { outliers = samples > 1 and 0.06 or 0.01 }) -- as "add" does, it goes by whole pixels
      end
    end)

    it("is sorted by draws, instances and triangles", function()
      local function pane(z, color)
        local model = small(0.8, 0, z, { 0.5, 0.5, 0.01 })
        return { mesh = BOX, cull = "back", model = model, blend = "sorted", uniforms = { color = color } }
      end
      local solid = { mesh = BOX, model = small(0.6, 0.1, 0, 0.2) }
      local pass =
        { clear = both.SKY, pane(0.3, { 1, 0, 0, 0.5 }), stacks(), pane(-0.3, { 0, 1, 0, 0.5 }), solid }
      for _, z in ipairs { -2.5, 2.5 } do
        pass.camera = both.LENS * F.look_at({ 0.3, 0.3, z }, { 0, 0, 0 })
        agree(pass, options, EDGES)
      end
    end)
  end)
end
