require "frustum.busted"
local F = require "frustum"
local garbage_of = require "spec.support.garbage_of"
local geometry = require "spec.support.geometry"
local stage = require "spec.support.stage"

local RED, GREEN = { 1, 0, 0 }, { 0, 1, 0 }
local CAMERA = stage.camera({ 0, 0, 5 }, { 0, 0, 0 })

local function kept(scene, options)
  return (select(2, scene:cull(CAMERA, options)))
end

-- Boxes all around, a wall that hides some, and one surface of each kind.
local function busy_scene()
  local scene = F.scene()
  for i = 1, 300 do
    local position = { 14 * math.sin(i * 1.7), 3 * math.sin(i * 2.3), 14 * math.sin(i * 3.1) - 4 }
    local draw = stage.box(position, 0.7, { i % 3 / 2, i % 5 / 4, i % 7 / 6, 0.6 })
    draw.blend = i % 10 == 0 and "over" or nil
    scene:add(draw, { occluder = true })
  end
  scene:add(stage.box({ -2, 0, 1 }, { 2, 5, 0.2 }, RED), { occluder = true })
  scene:add(F.water { level = -1.5 })
  scene:add(F.mirror { model = F.translation { 0, 1, 0 } * F.rotation({ 0, 1, 0 }, 0.4), width = 2 })
  scene:add(F.portal { model = F.translation { 2, 0, 1 }, exit = F.translation { -2, 1, -3 }, round = true })
  return scene
end

describe("a scene", function()
  it("follows objects as they are added, moved and removed", function()
    local scene, objects = F.scene(), {}
    for i = 1, 200 do
      objects[i] = scene:add(stage.box({ 0, 0, i % 2 == 0 and -i / 4 or 10 }, 1, RED))
    end
    assert.equal(100, kept(scene))
    scene:move(objects[1], F.mat4())
    scene:move(objects[2], F.translation { 50, 0, 0 })
    scene:remove(objects[4])
    scene:remove(objects[5])
    assert.same({ 99, 198, 198 }, { kept(scene), kept(scene, { cull = false }), scene:count() })
    scene:add(stage.box({ 0, 0, 0 }, 1, RED))
    assert.same({ 100, 199 }, { kept(scene), scene:count() })
    assert.is_close({ { -0.5, -0.5, -50.5 }, { 50.5, 0.5, 10.5 } }, { scene:bounds() })
  end)

  it("moves a list of draws as one, and leaves the originals alone", function()
    local draws = { stage.box({ 1, 0, 0 }, 1, RED), { stage.box({ -1, 0, 0 }, 0.5, GREEN) } }
    local scene, model = F.scene(), F.rotation({ 0, 0, 1 }, 1)
    scene:move(scene:add(draws, { model = F.scaling(9) }), model)
    local expected = stage.picture { camera = CAMERA, stage.moved({ draws[1], draws[2][1] }, model) }
    assert.equal(expected:bytes(), stage.picture({ camera = CAMERA }, scene):bytes())
    assert.equal(F.translation { 1, 0, 0 }, draws[1].model)
  end)

  it("never culls by a mesh's bounds when a shader moves its vertices", function()
    local draw = stage.box({ 50, 0, 0 }, 1, RED)
    draw.uniforms = nil
    draw.shader = F.shader {
      vertex = function(v)
        return { position = v.position - F.vec3(50, 0, 0) }
      end,
      fragment = function(v)
        return v.color
      end,
    }
    local scene = stage.scene { draw }
    scene:add(draw, { bounds = { { -51, -1, -1 }, { -49, 1, 1 } } })
    scene:add(draw, { bounds = { { -1, -1, -1 }, { 1, 1, 1 } } })
    assert.equal(2, kept(scene))
  end)

  it("measures a changed mesh again", function()
    local scene, mesh = F.scene(), F.mesh { positions = { 50, 0, 0, 51, 0, 0, 50, 1, 0 } }
    local object = scene:add { mesh = mesh }
    assert.equal(0, kept(scene))
    mesh:update { positions = { 0, 0, 0, 1, 0, 0, 0, 1, 0 } }
    scene:refit(object)
    assert.equal(1, kept(scene))
  end)

  it("blends back to front, over the opaque objects", function()
    local near, far =
      stage.box({ 0, 0, 1 }, 1, { 1, 0, 0, 0.5 }), stage.box({ 0, 0, -1 }, 1, { 0, 1, 0, 0.5 })
    local panes = stage.moved({ near, far }, F.mat4(), { blend = "over", cull = "back" })
    local scene = stage.scene { panes[1], panes[2], stage.box({ 0, 0, -3 }, 1, { 0, 0, 1 }) }
    assert.is_close({ 0.5, 0.25, 0.25, 1 }, { stage.picture({ camera = CAMERA }, scene):get(48, 32) }, 0.01)
  end)

  it("gives the same bytes with culling off, on, and with occlusion", function()
    local scene, target = busy_scene(), stage.target { samples = 4 }
    local pictures, counts = {}, {}
    for i, pass in ipairs { { cull = false }, {}, { occlusion = F.occlusion { width = 96, height = 64 } } } do
      pass.camera, pass.clear, pass.recursion = CAMERA, stage.SKY, 2
      counts[i] = scene:render(target, pass).kept
      pictures[i] = target:image():bytes()
    end
    assert.is_true(counts[1] == 301 and counts[2] < 200 and counts[3] < counts[2])
    assert.is_true(pictures[1] == pictures[2])
    assert.is_true(pictures[1] == pictures[3])
  end)

  it("gives the same bytes when volumes and blended objects overlap", function()
    local random, cell = geometry.random(2), F.volume { size = { 1, 1, 1 }, type = "u8", data = { 0 } }
    for _ = 1, 40 do
      local scene, objects = F.scene(), {}
      for i = 1, 14 do
        local color = { i % 3 / 2, i % 5 / 4, i % 2, 0.6 }
        local draw = stage.box(random.point(8), random.between(1, 9), color)
        draw.blend, draw.depth_write = "over", false
        local cloud = F.transfer { { 0, color[1], color[2], color[3], 1 } }
        objects[i] = scene:add(i % 2 == 0 and draw or { volume = cell, transfer = cloud, model = draw.model })
      end
      scene:remove(objects[1])
      local target = stage.target { width = 24, height = 16 }
      local all = stage.picture({ camera = CAMERA, cull = false }, scene, target):bytes()
      assert.is_true(all == stage.picture({ camera = CAMERA }, scene, target):bytes())
    end
  end)

  for name, options in pairs {
    ["wide points"] = { mesh = F.mesh { positions = { 0, 0, 0 }, primitive = "points" }, point_size = 15 },
    ["wide wireframes"] = { wireframe = true, line_width = 9 },
    ["draws with no depth test"] = { depth_test = false },
    ["biased draws"] = { depth_bias = -0.1 },
  } do
    it("drops no pixel of " .. name .. ", which show beyond their boxes", function()
      local scene = busy_scene()
      for i = 1, 60 do
        local box = stage.box({ 6 * math.sin(i * 1.3), 3 * math.sin(i * 2.9), -i / 20 }, 0.1, GREEN)
        scene:add(stage.moved({ box }, F.mat4(), options))
      end
      local occlusion = F.occlusion { width = 96, height = 64 }
      local all = stage.picture({ camera = CAMERA, cull = false, recursion = 1 }, scene)
      local culled = stage.picture({ camera = CAMERA, occlusion = occlusion, recursion = 1 }, scene)
      assert.is_true(all:bytes() == culled:bytes())
    end)
  end

  it("gives the pass's uniforms and clip planes to the occluders", function()
    local wall = stage.box({ 0, 0, 2 }, { 9, 9, 0.1 }, RED)
    wall.uniforms, wall.shader =
      nil, F.shader {
        uniforms = { paint = "vec3" },
        fragment = function(_, u)
          return u.paint
        end,
      }
    local scene = stage.scene { stage.box({ 0, 0, 0 }, 1, GREEN) }
    scene:add(wall, { occluder = true })
    local pass =
      { camera = CAMERA, occlusion = F.occlusion { width = 96, height = 64 }, uniforms = { paint = RED } }
    assert.equal(1, scene:render(stage.target(), pass).kept)
    pass.clip_planes = { F.plane(0, 0, -1, 1) }
    assert.same({ 0, 1, 0, 1 }, { stage.picture(pass, scene):get(48, 32) })
  end)

  it("keeps its bounds exact as objects come, move and go", function()
    math.randomseed(3)
    local scene, objects = F.scene(), {}
    for _ = 1, 400 do
      local i, model = math.random(12), F.translation { math.random(-9, 9), math.random(0, 1), math.random() }
      if not objects[i] then
        objects[i] = scene:add { mesh = stage.BOX, model = model }
      elseif math.random(4) == 1 then
        objects[i] = scene:remove(objects[i])
      else
        scene:move(objects[i], model)
      end
      local all = scene:cull(CAMERA, { cull = false })
      assert.is_close(#all > 0 and { F.bounds(all) } or {}, { scene:bounds() })
    end
  end)

  it("does as little work after its first object moves as after its last", function()
    local scene, objects, shadow = F.scene(), {}, F.shadow { light = { 0, 1, 0 }, size = 16 }
    for i = 1, 4096 do
      objects[i] = scene:add { mesh = stage.BOX, model = F.translation { 2 * i, 0, 0 } }
    end
    if jit then
      jit.off() -- compiled code calls no hook
      jit.flush()
      finally(jit.on)
    end
    local function steps_after_moving(object)
      local steps = 0
      debug.sethook(function()
        steps = steps + 1
      end, "", 100)
      scene:move(object, object.model)
      shadow:render(scene, { bounds = { { 0, -1, -1 }, { 9, 1, 1 } } })
      debug.sethook()
      return steps
    end
    local all, first, last =
      steps_after_moving(objects[1]), steps_after_moving(objects[1]), steps_after_moving(objects[4096])
    assert.near(first, last, first / 10)
    assert.is_true(first < all / 5)
  end)

  it("looks only as deep as 1,024 views allow, and says so", function()
    local scene, target = F.scene(), stage.target { width = 4, height = 4 }
    for _ = 1, 2 do
      scene:add(F.portal { exit = F.translation { 0, 0, 1 } * F.rotation({ 0, 1, 0 }, math.pi), width = 90 })
    end
    local counts = scene:render(target, { camera = CAMERA, recursion = 32 })
    assert.same({ 2 ^ 10 - 1, 9 }, { counts.views, counts.recursion })
    assert.is_nil(scene:render(target, { camera = CAMERA, recursion = 3 }).recursion)
  end)

  it("draws in the order of adding, whatever was removed", function()
    local scene, objects = F.scene(), {}
    for i = 1, 300 do
      objects[i] = scene:add(stage.box({ 0, 0, 1 }, 1, RED))
      objects[i - 1] = i % 3 > 0 and objects[i - 1] and scene:remove(objects[i - 1]) or objects[i - 1]
      scene:remove(scene:add(stage.box({ 0, 0, 1 }, 1, RED)))
    end
    scene:add(stage.moved({ stage.box({ 0, 0, 2 }, 1, { 0, 0, 1, 0.5 }) }, F.mat4(), { blend = "over" }))
    scene:add(stage.moved({ stage.box({ 0, 0, -1 }, 1, GREEN) }, F.mat4(), { depth_test = false }))
    assert.same({ 0, 1, 0, 1 }, { stage.picture({ camera = CAMERA }, scene):get(48, 32) })
  end)

  it("sorts the faces of one translucent mesh, and adds glows after all that is opaque", function()
    local positions = { -1, -1, 1, 1, -1, 1, 0, 1, 1, -1, -1, 0, 1, -1, 0, 0, 1, 0 }
    local colors = { 1, 0, 0, 0.5, 1, 0, 0, 0.5, 1, 0, 0, 0.5, 0, 1, 0, 0.5, 0, 1, 0, 0.5, 0, 1, 0, 0.5 }
    local scene = stage.scene {
      stage.moved({ stage.box({ 0, 0, 2 }, 1, { 0, 0, 0.25 }) }, F.mat4(), { blend = "add", cull = "back" }),
      { mesh = F.mesh { positions = positions, colors = colors }, blend = "over" },
      stage.box({ 0, 0, -3 }, 1, { 0, 0, 1 }),
    }
    assert.is_close({ 0.5, 0.25, 0.5, 1 }, { stage.picture({ camera = CAMERA }, scene):get(48, 32) }, 0.01)
  end)

  it(
    "lists blended objects last and from back to front, in a list that only the next cull overwrites",
    function()
      local scene = F.scene()
      for i, z in ipairs { 1, -1, 0 } do
        scene:add {
          mesh = stage.BOX,
          model = F.translation { 0, 0, z },
          id = i,
          blend = z ~= 0 and "over" or nil,
        }
      end
      scene:add(stage.box({ 0, 0, 50 }, 1, RED))
      local list = scene:cull(CAMERA)
      F.shadow({ light = { 1, 1, 1 }, size = 16 }):render(scene)
      F.top_down(stage.target(), scene, { camera = CAMERA })
      scene:render(stage.target(), { camera = CAMERA, cull = false })
      scene:cull(CAMERA, { cull = false }, {})
      local draws = F.check_draws(list)
      assert.same({ 3, 3, 2, 1 }, { #draws, draws[1].id, draws[2].id, draws[3].id })
    end
  )

  it("follows a model's pose, also inside a list", function()
    local keys = F.array("f32", { 0, 1, 50, 0, 0, 0, -1, 0, -1, -1, 0, 1, -1, 0, 0, 1, 0 }):bytes()
    local files = {
      ["keys.bin"] = keys,
      ["moving.gltf"] = [[{
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "translation": [50, 0, 0] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 2 } }] }],
        "animations": [{ "samplers": [{ "input": 0, "output": 1 }],
          "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }] }],
        "buffers": [{ "uri": "keys.bin", "byteLength": 68 }], "bufferViews": [{ "buffer": 0, "byteLength": 68 }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR" },
          { "bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3" },
          { "bufferView": 0, "byteOffset": 32, "componentType": 5126, "count": 3, "type": "VEC3" }]
      }]],
    }
    local function read(name)
      return files[name]
    end
    local model, lift = assert(F.load_model("moving.gltf", { read = read })), F.translation { 0, 1, 0 }
    for _, draws in ipairs { model, { {}, { model } } } do
      local scene = F.scene()
      local object = scene:add(draws, { model = lift })
      model:pose(1, 1)
      assert.equal(1, scene:render(stage.target(), { camera = CAMERA }).kept)
      model:pose(1, 0.5)
      assert.is_close({ F.vec3(24, -0.5, 0), F.vec3(26, 1.5, 0) }, { scene:bounds() })
      model:pose(1, 1)
      assert.equal(1, (select(2, scene:cull(CAMERA))))
      scene:remove(object)
      model:pose()
      assert.is_nil(scene:bounds())
    end
  end)

  it("draws a backdrop with no depth test behind its surfaces", function()
    local scene = stage.scene { F.mirror { width = 4, height = 4 }, stage.box({ 0, 0, 20 }, 8, GREEN) }
    local sky = stage.moved({ stage.box({ 0, 0, 0 }, 80) }, F.mat4(), { depth_test = false })
    scene:add(sky, { backdrop = true })
    local image = stage.picture({ camera = stage.camera({ 0, 0, 5 }, { 0, 0, 0 }) }, scene)
    assert.is_true(stage.is_green(image:get(48, 32)))
    assert.is_close({ 1, 1, 1, 1 }, { image:get(0, 0) })
  end)

  it("follows a change of blending when it is refitted", function()
    local scene = F.scene()
    local object = scene:add(stage.box({ 0, 0, 0 }, 1, { 1, 0, 0, 0.5 }))
    object.draws[1].blend, object.draws[1].cull = "over", "back"
    scene:refit(object)
    assert.is_close({ 0.55, 0.1, 0.2, 1 }, { stage.picture({ camera = CAMERA }, scene):get(48, 32) }, 0.01)
    object.draws[1].blnd = "over"
    local _, message = pcall(function()
      scene:refit(object)
    end)
    assert.matches("scene_spec.lua:%d+: bad argument 'draw' to 'refit'", message)
  end)

  it("takes every viewport, scissor and clip plane that a target takes", function()
    local scene, box = busy_scene(), stage.box({ 0, 0, 0 }, 1, GREEN)
    local planes = {}
    for i = 1, 8 do
      planes[i] = { 1, 0, 0, i / 10 }
    end
    for _, pass in ipairs {
      { scissor = { 5, 5, 0, 0 } },
      { scissor = F.vec4(500, 0, 9, 9) },
      { viewport = F.vec4(3, 4, 50, 40) },
      { viewport = { -10000, -10000, 20000, 20000 } },
      { viewport = { 200, 0, 10, 10 } },
      { clip_planes = planes },
    } do
      pass.camera, pass.recursion = CAMERA, 1
      stage.picture(pass, scene)
      pass.recursion = nil
      local actual = stage.picture(pass, stage.scene { box })
      pass[1] = box
      assert.equal(stage.picture(pass):bytes(), actual:bytes())
    end
  end)

  for name, place in pairs { ["in view"] = { 0, 2, 0 }, ["seen only in the second mirror"] = { 3, 0, 7 } } do
    it("changes nothing when it refuses an object " .. name, function()
      local scene, target = F.scene(), stage.target()
      scene:add(F.mirror { model = F.translation { -1, 0, 0 } })
      scene:add(F.mirror { model = F.translation { 1, 0, 0 } })
      local draw = stage.box(place, 0.3, RED)
      draw.name = "lamp"
      scene:add(draw)
      local before = stage.picture({ camera = CAMERA, clear = GREEN }, nil, target):bytes()
      draw.uniforms.color = "red"
      local _, message = pcall(function()
        scene:render(target, { camera = CAMERA, clear = true })
      end)
      assert.matches("^[^:]*scene_spec.lua:%d+: bad argument 'color' to 'render'.*\"lamp\"", message)
      assert.is_true(before == target:image():bytes())
    end)
  end

  it("draws a tile of a vast picture as the whole would be, in memory for the tile", function()
    local scene, tile = busy_scene(), stage.target { width = 32, height = 32 }
    local whole = stage.picture({ camera = CAMERA, recursion = 2 }, scene)
    stage.picture({ camera = CAMERA, recursion = 2, viewport = { -40, -20, 96, 64 } }, scene, tile)
    local part = F.image { width = 32, height = 32 }
    for i = 0, 32 * 32 - 1 do
      part:set(i % 32, math.floor(i / 32), whole:get(40 + i % 32, 20 + math.floor(i / 32)))
    end
    assert.is_true(stage.differences(part, tile:image()) <= 10)

    collectgarbage()
    local before = collectgarbage("count")
    local pass = { camera = CAMERA, recursion = 1, viewport = { -8192, -6000, 16384, 16384 } }
    assert.equal(2, scene:render(tile, pass).views)
    assert.is_true(collectgarbage("count") - before < 20 * 1024)
  end)

  it("draws into any object with a target's methods, and makes its side targets through it", function()
    local made, Wrapped = 0, {}
    local function wrap(options)
      made = made + 1
      return setmetatable({ real = F.target(options) }, { __index = Wrapped })
    end
    for _, name in ipairs { "render", "size", "options", "image", "depth_image" } do
      Wrapped[name] = function(self, ...)
        return self.real[name](self.real, ...)
      end
    end
    function Wrapped.new_target(_, options)
      return wrap(options)
    end
    local scene, pass = busy_scene(), { camera = CAMERA, recursion = 1 }
    local target = wrap { width = stage.WIDTH, height = stage.HEIGHT }
    assert.is_true(stage.picture(pass, scene):bytes() == stage.picture(pass, scene, target):bytes())
    assert.equal(3, made) -- itself, and the two pictures that water needs at once
    F.shadow({ light = { 1, 1, 1 }, size = 16, target = target }):render(stage.box({ 0, 0, 0 }, 1))
    assert.equal(4, made)
  end)

  it("shows a surface of the user's own", function()
    local window = { mesh = F.shapes.box { depth = 0.001 }, model = F.translation { 0, 0, 2 }, uniforms = {} }
    window.shader = F.shader {
      uniforms = { picture = "texture?", area = "vec4" },
      fragment = function(v, u)
        return F.sl.sample_lod(u.picture, (v.pixel - u.area.xy) / u.area.zw, 0).grba
      end,
    }
    local surface = {}
    function surface.show(self, view)
      if
        view.through ~= self
        and view:sees { { -0.5, -0.5, 2 }, { 0.5, -0.5, 2 }, { 0.5, 0.5, 2 }, { -0.5, 0.5, 2 } }
      then
        local picture = view:look(F.mat4(), F.plane(0, 0, -1, 2), 2)
        window.uniforms.picture, window.uniforms.area = picture:texture("bilinear"), picture.area
        view:draw(window)
      end
    end
    local scene = stage.scene { stage.box({ 2, 0, 0 }, { 4, 9, 0.1 }, RED), surface }
    local image = stage.picture({ camera = CAMERA, viewport = { 10, 0, 96, 64 } }, scene)
    assert.is_close({ 0, 1, 0, 1 }, { image:get(62, 32) })
    assert.is_close({ 0.2, 0.1, 0.4, 1 }, { image:get(54, 32) }, 0.01)
    assert.is_close({ 1, 0, 0, 1 }, { image:get(75, 32) })
    scene:remove(surface)
    assert.equal(1, scene:render(stage.target(), { camera = CAMERA }).views)
  end)

  it("makes no garbage in a repeated frame", function()
    local other = stage.target { width = 40 }
    local scene, target, model = busy_scene(), stage.target(), F.mat4()
    local object, shadow =
      scene:add(stage.box({ 0, 0, 0 }, 1, RED)), F.shadow { light = { 1, 1, 1 }, size = 16 }
    local pass = { camera = CAMERA, clear = stage.SKY, recursion = 2 }
    scene:add { mesh = stage.BOX, instances = F.compose_all { 900, 0, 0, -900, 0, 0 } }
    local function frame()
      scene:move(object, model)
      shadow:render(scene)
      scene:render(target, pass)
      scene:render(other, pass)
    end
    assert.equal(0, garbage_of(frame))
  end)

  it("names what is misused, and changes nothing", function()
    local scene, cyclic = F.scene(), {}
    cyclic[1] = cyclic
    local gone = scene:add { mesh = stage.BOX }
    scene:remove(gone)
    for message, call in pairs {
      ["'object' to 'move' (object in this scene expected"] = { "move", gone, F.mat4() },
      ["'object' to 'remove'"] = { "remove", gone },
      ["'draws' to 'add' (lists nested at most 32 deep"] = { "add", cyclic },
      ["'model' to 'add' (mat4 expected, got 3)"] = { "add", { mesh = stage.BOX, model = 3 } },
      ['got string "ocluder"'] = { "add", { mesh = stage.BOX }, { ocluder = true } },
      ["'instances' to 'add'"] = { "add", { mesh = stage.BOX, instances = 3 } },
      ["'camera' to 'cull' (invertible projection expected, got projection)"] = {
        "cull",
        F.perspective { fov_y = 1, aspect = 1, near = 1, far = 2 } * F.scaling(0),
      },
      ["'camera' to 'render' (invertible projection expected, got mat4)"] = {
        "render",
        stage.target(),
        { camera = F.mat4() },
      },
    } do
      assert.error_matches(function()
        scene[call[1]](scene, call[2], call[3])
      end, message, 1, true)
    end
    assert.equal(0, scene:count())
  end)
end)
