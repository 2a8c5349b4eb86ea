local F = require "frustum"
local both = require "spec.love.both"
local garbage_of = require "spec.support.garbage_of"
local gpu = require "frustum.love"
local refuses = require("spec.support.geometry").refuses

local graphics, CAMERA, SKY = love.graphics, both.CAMERA, both.SKY
local BOX, FLOOR = F.shapes.box(), F.shapes.plane { width = 3, depth = 3 }
local BALL, MODEL = both.ball()
local FOG = F.transfer { { 40, 0, 0.5, 1, 0 }, { 200, 1, 0, 0, 1 } }
local DEPTHS = { difference = both.number_difference, tolerance = 2e-4, outliers = 0.01 }

-- A pass with some of everything.
local function busy_pass()
  local instances =
    F.array("f32", 32):write(1, F.translation { -1, 0, 0 }, "columns"):write(17, F.scaling(0.3), "columns")
  local glass = { color = { 1, 1, 0, 0.5 }, map = F.texture(both.image("srgb8", true)) }
  return {
    camera = CAMERA,
    clear = SKY,
    clip_planes = { F.plane(0, -1, 0, 0.45) },
    {
      mesh = FLOOR,
      shader = F.shaders.phong,
      id = 70000,
      uniforms = { map = F.texture(both.image "srgb8") },
    },
    { mesh = BOX, shader = F.shaders.lambert, instances = instances, id = 7, cull = "back" },
    { volume = BALL, model = F.translation { 0.8, 0.2, 0 } * MODEL, mode = "iso", level = 120.5, id = 3 },
    { volume = BALL, model = MODEL, transfer = FOG },
    {
      mesh = F.shapes.sphere(),
      blend = "sorted",
      cull = "back",
      model = F.translation { 0, 0.3, -0.8 },
      uniforms = glass,
    },
  }
end

-- Counts the calls to LÖVE that put something new on the GPU.
local function count_creations(fn)
  local count, originals = 0, {}
  for _, name in ipairs { "newMesh", "newImage", "newVolumeImage", "newCanvas", "newShader" } do
    originals[name] = graphics[name]
    graphics[name] = function(...)
      count = count + 1
      return originals[name](...)
    end
  end
  fn()
  for name, original in pairs(originals) do
    graphics[name] = original
  end
  return count
end

describe("a GPU target", function()
  for _, samples in ipairs { 1, 4 } do
    it("has the CPU's depths and ids, at " .. samples .. "x", function()
      local cpu, target = both.agree(
        busy_pass(),
        { samples = samples, ids = true },
        { tolerance = 5, outliers = 0.03 }
      )
      DEPTHS.outliers = samples == 1 and 0.005 or 0.08 -- an isosurface has its first sample's depth
      both.assert_alike(cpu:depth_image(), target:depth_image(), DEPTHS)
      both.assert_alike(
        cpu:id_image(),
        target:id_image(),
        { difference = DEPTHS.difference, tolerance = 0, outliers = 0.01 }
      )
      assert.are.equal(70000, target:id(32, 46))
      assert.are.equal(cpu:id(12, 20), target:id(12, 20))
      assert.is_near(cpu:depth(32, 46), target:depth(32, 46), 1e-4)
    end)
  end

  it("finds its depth also when that is first asked for after several samples were drawn", function()
    local cpu, target = both.agree(
      { { mesh = FLOOR, shader = F.shaders.lambert }, { mesh = BOX } },
      { samples = 4 }
    )
    both.assert_alike(
      cpu:depth_image(),
      target:depth_image(),
      { difference = DEPTHS.difference, tolerance = 2e-4, outliers = 0.05 }
    )
    assert.are.equal(1, target:depth(0, 0))
  end)

  it("can hold depth alone", function()
    local cpu, target = both.targets { color = false }
    for _, each in ipairs { cpu, target } do
      each:render(busy_pass())
    end
    both.assert_alike(
      cpu:depth_image(),
      target:depth_image(),
      { difference = DEPTHS.difference, tolerance = 2e-4, outliers = 0.005 }
    )
    refuses("target with colors expected", target.image, target)
  end)

  it("draws over earlier passes, within the viewport and the scissor", function()
    both.agree(function(target)
      local veil = { mesh = BOX, blend = "over", uniforms = { color = { 1, 0, 0, 0.5 } } }
      target:render {
        camera = CAMERA,
        clear = { 0, 0.3, 0, 0.5 },
        { mesh = FLOOR, shader = F.shaders.normals },
      }
      target:render { camera = CAMERA, viewport = { -10, 4, 50, 30 }, clear_depth = true, veil }
      target:render { camera = CAMERA, scissor = { 30, 10, 20, 100 }, clear = SKY, { mesh = BOX } }
      target:render { camera = CAMERA, scissor = { 0, 0, 0, 0 }, clear = true, veil }
      target:render { scissor = { 0, 0, 5, 5 }, clear = { 1, 1, 0 } }
    end)
  end)

  it("shows its picture, and each later one, when LÖVE draws its canvas", function()
    local cpu, target = both.targets { samples = 4 }
    local canvas, screen = target:canvas(), graphics.newCanvas(both.WIDTH, both.HEIGHT)
    local pass = { camera = CAMERA, clear = SKY, { mesh = BOX, shader = F.shaders.phong } }
    cpu:render(pass)
    target:render(pass)
    screen:renderTo(function()
      graphics.draw(canvas)
    end)
    local data = screen:newImageData():getString()
    both.assert_alike(cpu:image(), F.image { width = both.WIDTH, height = both.HEIGHT, data = data })
  end)

  it("uploads once, and again what has changed", function()
    local image, shifts = both.image "srgb8", F.array("f32", F.mat4():to_table "columns")
    local mesh = F.mesh { positions = { -1, -1, 0, 1, -1, 0, 0, 1, 0, 1, 1, 0 }, indices = { 1, 2, 3 } }
    local draw =
      { mesh = mesh, instances = shifts, shader = F.shaders.lambert, uniforms = { map = F.texture(image) } }
    local pass = { camera = CAMERA, clear = SKY, draw }
    local cpu, target = both.agree(pass)
    assert.are.equal(
      0,
      count_creations(function()
        target:render(pass)
      end)
    )
    for _, change in ipairs {
      { mesh.update, mesh, { positions = { -1, 0, 0, 1, -1, 0, 0, 1, 0, 1, 1, 0 } } },
      { mesh.update, mesh, { indices = { 2, 4, 3 } } },
      { mesh.update, mesh, { colors = { 1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 1, 1, 1, 1 } } },
      { image.set, image, 0, 0, 4, 0, 0 },
      { image.set, image, 0, 0, 0, 4, 0, 0.5 },
      { shifts.write, shifts, 13, -0.5 },
    } do
      local before = target:image():bytes()
      change[1](unpack(change, 2))
      cpu:render(pass)
      target:render(pass)
      both.assert_alike(cpu:image(), target:image())
      assert.is_true(before ~= target:image():bytes())
    end
  end)

  it("makes no garbage in a repeated frame, also where a mesh changes", function()
    local pass, target = busy_pass(), gpu.target { width = 8, height = 8, samples = 4, ids = true }
    local scene, given = F.scene(), { camera = CAMERA, clear = SKY }
    scene:add { mesh = BOX, blend = "add" }
    scene:add(F.mirror { model = F.translation { 0, 0, -1 } })
    scene:add(F.water { level = -0.3 })
    local moving, changes = F.shapes.box(), { positions = BOX:positions() }
    scene:add { mesh = moving, shader = F.shaders.pbr } -- which asks for tangents that the mesh lacks
    local function frames(count)
      for _ = 1, count do
        moving:update(changes)
        target:render(pass)
        scene:render(target, given)
        target:canvas()
      end
    end
    assert.are.equal(0, garbage_of(frames, 5))
  end)

  it("lets go of what it has drawn", function()
    local kept, target = setmetatable({}, { __mode = "v" }), gpu.target { width = 8, height = 8 }
    local function draw()
      local mesh, image = F.shapes.box(), both.image "srgb8"
      kept[1], kept[2], kept[3] =
        mesh, image, F.shader {
          uniforms = { map = F.texture(image) },
          fragment = function(v, u)
            return F.sl.sample(u.map, v.uv)
          end,
        }
      target:render { camera = CAMERA, { mesh = mesh, shader = kept[3] } }
    end
    draw()
    jit.flush()
    for _ = 1, 6 do
      collectgarbage()
    end
    assert.is_nil(next(kept))
  end)

  it("neither changes LÖVE's state nor heeds it", function()
    local function state()
      local all =
        { { graphics.getCanvas() }, graphics.getShader(), graphics.getStackDepth(), graphics.isWireframe() }
      for _, name in ipairs {
        "BlendMode",
        "Color",
        "ColorMask",
        "DepthMode",
        "FrontFaceWinding",
        "MeshCullMode",
        "Scissor",
      } do
        all[name] = { graphics["get" .. name]() }
      end
      return { all, { graphics.transformPoint(1, 1) }, graphics._shaderCodeToGLSL }
    end
    finally(graphics.reset)
    graphics.setCanvas(graphics.newCanvas(4, 4))
    graphics.setShader(graphics.newShader "vec4 effect(vec4 c, Image i, vec2 uv, vec2 p) { return c; }")
    graphics.setBlendMode("subtract")
    graphics.setColor(1, 0, 0, 0.2)
    graphics.setColorMask(true, false, true, false)
    graphics.setFrontFaceWinding("cw")
    graphics.setMeshCullMode("front")
    graphics.setScissor(1, 1, 2, 2)
    graphics.setWireframe(true)
    graphics.setDefaultFilter("nearest")
    graphics.scale(3)
    local before = state()
    local _, target = both.agree(busy_pass(), { samples = 4 }, { tolerance = 5, outliers = 0.03 })
    target:canvas()
    refuses(
      "cannot sample",
      target.render,
      target,
      { camera = CAMERA, { mesh = BOX, uniforms = { map = F.texture(target:image()) } } }
    )
    assert.are.same(before, state())
  end)

  it("refuses a bad pass as a CPU target does, and keeps its picture", function()
    local cpu, target = both.agree { { mesh = BOX } }
    local pass =
      { camera = CAMERA, clear = true, { mesh = BOX }, { mesh = BOX, name = "door", cull = "left" } }
    local problem = select(
      2,
      pcall(function()
        cpu:render(pass)
      end)
    )
    refuses(problem:match("%(.*"), target.render, target, pass)
    for i = 1, 7 do
      pass[i] = { volume = BALL, transfer = FOG }
    end
    refuses("the GPU target cannot mix more than 6 volumes that overlap, got 7", target.render, target, pass)
    both.assert_alike(cpu:image(), target:image())
  end)

  it("raises a mistake at the caller's line, and names the method", function()
    local target = gpu.target { width = 4, height = 4, color = false }
    for message, call in pairs {
      ["'mesh' to 'render'"] = { "render", target, { camera = CAMERA, { mesh = 1 } } },
      ["'self' to 'size'"] = { "size", {} },
      ["'self' to 'image'"] = { "image", target },
      ["'self' to 'id'"] = { "id", target, 0, 0 },
      ["'y' to 'depth'"] = { "depth", target, 0, 4 },
    } do
      local _, problem = pcall(function()
        target[call[1]](call[2], call[3], call[4])
      end)
      assert(problem:find("target%.lua:%d+: bad argument " .. message), problem)
    end
  end)

  it("runs as many turns of loops as llvmpipe can, and refuses more", function()
    local function counting(outer, inner)
      local function add_one(_, count)
        return { count + 1 }
      end
      local shader = F.shader {
        fragment = function(v)
          local count = F.sl.loop(outer, { v.uv.x }, function(_, before)
            return { (F.sl.loop(inner, { before }, add_one)) }
          end)
          return F.sl.vec3(count - outer * inner)
        end,
      }
      return { camera = CAMERA, { mesh = BOX, shader = shader } }
    end
    local _, target = both.agree(counting(250, 250), nil, { tolerance = 8, outliers = 0.01 })
    refuses("cannot run loops of 160801 turns in all", target.render, target, counting(400, 400))
  end)

  it("says what it cannot do", function()
    refuses("bad argument 'samples' to 'target'", gpu.target, { width = 1, height = 1, samples = 3 })
    refuses('cannot resolve with the filter "tent"', gpu.target, { width = 1, height = 1, filter = "tent" })
    refuses(
      "cannot take 8 samples a pixel: this GPU offers 4",
      gpu.target,
      { width = 1, height = 1, samples = 8 }
    )
    local cpu, target = both.targets()
    assert.are.same(cpu:options(), target:options())
    refuses("cannot give a distance_image", target.distance_image, target)
    refuses("ids = true", target.id, target, 0, 0)
    refuses("bad argument 'x' to 'depth'", target.depth, target, 64, 0)
    target:release()
    refuses("has not been released", target.render, target, {})
  end)
end)
