require "frustum.busted"
local F = require "frustum"
local drawing = require "spec.support.drawing"
local garbage_of = require "spec.support.garbage_of"

local sl = F.sl
local assert_pixels, reader, sheet = drawing.assert_pixels, drawing.reader, drawing.sheet
local BLACK, WHITE, RED, GREEN = drawing.BLACK, drawing.WHITE, drawing.RED, drawing.GREEN

local function options(more)
  return drawing.merge({ width = 5, height = 3 }, more)
end

local CAMERA = drawing.pixel_camera(options())

local function first_bytes(target)
  return { target:image():bytes():byte(1, 4) }
end

describe("a target", function()
  it("starts transparent and far, in sRGB", function()
    local target = F.target(options { ids = true })
    assert.same({ 5, 3 }, { target:size() })
    assert.same({ 0, 0, 0, 0 }, first_bytes(target))
    assert.same({ 1, 0 }, { target:depth(4, 2), target:id(4, 2) })
    target:render { camera = CAMERA, sheet(0.5, { 0.5, 0.2, 0, 1 }) }
    assert.same({ 188, 124, 0, 255 }, first_bytes(target))
  end)

  it("stores each format, and clamps only bytes", function()
    for _, samples in ipairs { 1, 4 } do
      for _, pass in ipairs { { clear = { 0.2, 3, 0, 0.6 } }, { sheet(0.5, { 0.2, 3, 0, 0.6 }) } } do
        local function stored(color)
          return drawing.render(options { color = color, samples = samples }, pass)
        end
        assert.same({ 124, 255, 0, 153 }, first_bytes(stored "srgb8"))
        assert.same({ 51, 255, 0, 153 }, first_bytes(stored "rgba8"))
        assert.is_close({ 0.2, 3, 0, 0.6 }, { stored("rgba32f"):image():get(0, 0) })
      end
    end
  end)

  it("blends in linear light", function()
    local veil = sheet(0.5, { 1, 1, 1, 0.5 }, { blend = "over" })
    assert.is_close(
      { 187.5, 187.5, 187.5, 255 },
      first_bytes(drawing.render(options { color = "srgb8" }, { clear = BLACK, veil })),
      0.5
    )
  end)

  it("keeps ids without colors", function()
    local target = drawing.render(options { color = false }, { sheet(0.25, nil, { id = 9 }) })
    assert.is_close({ 0.25, 9 }, { target:depth(1, 1), target:id(1, 1) })
  end)

  for _, when in ipairs { "before", "after" } do
    it(("measures each distance with its own camera, if asked %s the passes"):format(when), function()
      local target = F.target { width = 2, height = 1 }
      local early = when == "before" and target:distance_image()
      local wall = F.mesh { positions = { -9, -9, -3, 9, -9, -3, 0, 9, -3 } }
      local lens = F.perspective { fov_y = 1, aspect = 1, near = 1, far = 9 }
      local flat = F.orthographic { left = -1, right = 1, bottom = -1, top = 1, near = 1, far = 5 }
      target:render { camera = lens, viewport = { 0, 0, 1, 1 }, { mesh = wall } }
      target:render { camera = flat, viewport = { 1, 0, 1, 1 }, { mesh = wall } }
      target:render { camera = flat, { mesh = wall, depth_test = false } }
      target:render {}
      local distances = early or target:distance_image()
      assert.is_close({ 3, 2 }, { distances:get(0, 0), (distances:get(1, 0)) }, 1e-5)
    end)
  end

  for _, samples in ipairs { 1, 4 } do
    it(("gives live views with %d samples, which outlive it"):format(samples), function()
      local target = drawing.render(options { samples = samples }, { sheet(0.5, RED, { id = 1 }) })
      local views = { target:image(), target:depth_image(), target:id_image(), target:distance_image() }
      local copy = views[1]:copy()
      target:render { camera = CAMERA, sheet(0.25, GREEN, { id = 2 }) }
      target = nil -- luacheck: ignore 311
      collectgarbage()
      assert.is_close(GREEN, { views[1]:get(4, 2) })
      assert.is_close({ 0.25, 2, 0.25 }, { views[2]:get(4, 2), views[3]:get(4, 2), (views[4]:get(4, 2)) })
      assert.is_close(RED, { copy:get(4, 2) })
    end)

    it(("draws over what Lua wrote to its image, with %d samples"):format(samples), function()
      local target = drawing.render(options { samples = samples }, { clear = BLACK })
      target:image():set(1, 1, 1, 0, 0, 1)
      target:render { camera = CAMERA, sheet(0.5, { 0, 1, 0, 0.5 }, { blend = "over" }) }
      assert.is_close({ 0.5, 0.5, 0, 1 }, { target:image():get(1, 1) })
    end)
  end

  it("keeps its views current, however seldom they are read", function()
    local size = { width = 130, height = 1 }
    local target = drawing.render(size, { sheet(0.875) })
    local depths, camera = target:depth_image(), drawing.pixel_camera(size)
    local map = F.texture(depths)
    for x = 0, 2 do
      target:render { camera = camera, drawing.rectangle(60 * x, 0, 60 * x + 10, 1, 0.25 * (x + 1)) }
      if x == 0 then
        assert.equal(0.25, (depths:get(0, 0)))
      end
    end
    assert.is_close({ 0.5, 0.75, 0.875 }, { depths:get(65, 0), depths:get(129, 0), (depths:get(100, 0)) })
    target:render { camera = camera, sheet(0.125) }
    target:render { camera = camera, sheet(0.0625) }
    assert.is_close(
      0.0625,
      (drawing.render(size, { sheet(0.5, nil, { uniforms = { map = map } }) }):image():get(0, 0))
    )
  end)

  it("clears again whatever has changed since the same clear", function()
    local target = drawing.render(options {}, { clear = RED })
    local changes = {
      function()
        target:image():set(1, 1, 0, 1, 0, 1)
      end,
      function()
        target:render { camera = CAMERA, sheet(0.5, GREEN) }
      end,
      function()
        target:render { clear = GREEN, scissor = { 1, 1, 1, 1 } }
      end,
      function()
        target:render { clear = GREEN }
      end,
    }
    for _, change in ipairs(changes) do
      change()
      assert.is_close(GREEN, { target:image():get(1, 1) })
      assert.is_close(RED, { target:render({ clear = RED }):image():get(1, 1) })
    end
  end)

  it("serves as a texture, which follows it", function()
    local size = { width = 16, height = 16 }
    local source, camera = drawing.render(size, { clear = RED }), drawing.pixel_camera(size)
    local shrunk = F.shader {
      uniforms = { map = "texture" },
      fragment = function(v, u)
        return sl.sample(u.map, v.screen_uv)
      end,
    }
    local pass = { sheet(0.5, nil, { shader = shrunk, uniforms = { map = F.texture(source:image()) } }) }
    assert.is_close(RED, { drawing.render({ width = 1, height = 1 }, pass):image():get(0, 0) }, 0.01)
    source:render { camera = camera, drawing.rectangle(0, 0, 16, 4, 0.5, GREEN) }
    assert.is_close(
      { 0.75, 0.25, 0, 1 },
      { drawing.render({ width = 1, height = 1 }, pass):image():get(0, 0) },
      0.01
    )
    assert.is_close(source:image(), drawing.render(size, pass):image(), 0.01)
  end)

  it("makes no garbage for a repeated pass", function()
    local target = F.target { width = 200, height = 150, samples = 4, ids = true }
    local pass = {
      camera = CAMERA,
      clear = BLACK,
      uniforms = { light = { 0, 0, 1 } },
      { sheet(0.5, RED, { shader = F.shaders.phong, clip_planes = { F.plane(1, 0, 0, -1) } }) },
      sheet(0.25, { 0, 1, 0, 0.5 }, { blend = "over", instances = F.mat4():to_table "columns" }),
    }
    local function frame()
      target:render(pass):image()
    end
    assert.equal(0, garbage_of(frame))
  end)
end)

describe("anti-aliasing", function()
  local left_half = drawing.rectangle(-1, -1, 0.5, 9, 0.25, WHITE, { id = 2 })

  for _, samples in ipairs { 2, 4, 8 } do
    it(("leaves no dark edge with %d samples"):format(samples), function()
      local size = options { samples = samples, color = "srgb8" }
      assert.is_close(
        { 187.5, 187.5, 187.5, 255 },
        first_bytes(drawing.render(size, { clear = BLACK, left_half })),
        0.5
      )
      assert.is_close({ 255, 255, 255, 127.5 }, first_bytes(drawing.render(size, { left_half })), 0.5)
    end)

    it(("never averages ids or depth with %d samples"):format(samples), function()
      local target =
        drawing.render(options { samples = samples }, { left_half, sheet(0.75, RED, { id = 4 }) })
      assert.is_close(({ [2] = 0.25, [4] = 0.75 })[target:id(0, 0)], target:depth(0, 0))
    end)

    it(("never extrapolates beyond a sliver with %d samples"):format(samples), function()
      math.randomseed(7)
      local size, slivers = { width = 64, height = 64, samples = samples }, {}
      for i = 0, 63 do
        local y = i + drawing.uniform(0, 0.7)
        slivers[i + 1] =
          { { 0, y, color = BLACK }, { 64, y + 0.2, color = BLACK }, { drawing.uniform(0, 64), y + 0.3 } }
      end
      local target = drawing.render(size, { { mesh = drawing.mesh(slivers) } })
      local alpha = reader(target, 4)
      assert_pixels(size, function(x, y)
        return alpha(x, y) > 0 and 0.5 or nil
      end, reader(target, 1), 0.5 + 1e-6)
    end)

    it(("shades once a pixel, or each of %d samples if asked"):format(samples), function()
      local stripe = F.shader {
        fragment = function(v)
          return sl.vec4(sl.lt(v.position.x, 2.51), 0, 0, 1)
        end,
      }
      local pass = { sheet(0.5, nil, { shader = stripe }) }
      assert.is_close(1, (drawing.render(options { samples = samples }, pass):image():get(2, 0)))
      assert.is_close(
        0.5,
        (drawing.render(options { samples = samples, shading = "sample" }, pass):image():get(2, 0))
      )
    end)
  end

  for _, filter in ipairs { "tent", "gaussian" } do
    it(("spreads an edge evenly with the %s filter, and keeps flat colors"):format(filter), function()
      local size = { width = 128, height = 5, samples = 8, filter = filter }
      local red = reader(drawing.render(size, { clear = BLACK, drawing.rectangle(0, 0, 64, 5) }), 1)
      assert.is_close({ 1, 1, 0, 0 }, { red(0, 0), red(60, 4), red(67, 2), red(127, 4) }, 1e-5)
      assert.is_true(red(63, 2) > 0.6 and red(63, 2) < 0.95)
      assert.is_close(1, red(63, 2) + red(64, 2), 0.02)
      local over_nothing = drawing.render(size, { drawing.rectangle(0, 0, 64, 5) })
      assert.is_close({ 1, 1, 1, red(64, 2) }, { over_nothing:image():get(64, 2) }, 1e-5)
    end)
  end
end)

describe("misuse", function()
  local mesh = sheet(0.5).mesh

  local function assert_names(name, call, ...)
    local ok, message = pcall(call, ...)
    assert.is_false(ok, name)
    assert.matches(name, message, 1, true)
  end

  it("of F.target names the option", function()
    for name, value in pairs {
      width = 0,
      height = 1e9,
      samples = 3,
      color = "rgb",
      ids = 1,
      shading = "flat",
      filter = 2,
      sample = 4,
    } do
      assert_names(name, F.target, options { [name] = value })
    end
  end)

  it("of a reader names the cause", function()
    local target = F.target(options { color = false })
    assert_names("'x'", target.depth, target, 5, 0)
    assert_names("'y'", target.depth, target, 0, -1)
    assert_names("ids", target.id, target, 0, 0)
    assert_names("ids", target.id_image, target)
    assert_names("color", target.image, target)
  end)

  describe("of render", function()
    local target

    local function assert_refused(name, pass)
      assert_names(
        name,
        target.render,
        target,
        drawing.merge({ camera = CAMERA, clear = GREEN, sheet(0.1, GREEN) }, pass)
      )
      assert.is_close({ RED, 0.5, 3 }, { { target:image():get(2, 1) }, target:depth(2, 1), target:id(2, 1) })
    end

    before_each(function()
      target = drawing.render(options(), { sheet(0.5, RED, { id = 3 }) })
    end)

    it("names a bad option of the pass, and leaves the target untouched", function()
      local bad = {
        camera = F.mat4(),
        clear = "red",
        clear_depth = 1,
        viewport = { 0, 0, 5 },
        scissor = { 0, 0, -1, 1 },
        uniforms = 1,
        clera = true,
      }
      for name, value in pairs(bad) do
        assert_refused(name, { [name] = value })
      end
      assert_names("camera", target.render, target, { { mesh = mesh } })
    end)

    it("names a bad option of a later draw, and leaves the target untouched", function()
      local bad = {
        mesh = {},
        model = 1,
        instances = { 1, 2, 3 },
        shader = print,
        uniforms = 1,
        cull = "both",
        blend = true,
        depth_test = "greater",
        depth_write = 0,
        depth_bias = 0 / 0,
        slope_bias = "1",
        clip_planes = { 1 },
        id = -1,
        wireframe = 1,
        line_width = 0,
        point_size = -1,
        color = RED,
      }
      for name, value in pairs(bad) do
        assert_refused(name, { [2] = drawing.merge({ mesh = mesh }, { [name] = value }) })
      end
      assert_refused("mesh", { [2] = { model = F.mat4() } })
      assert_refused("colr", { [2] = { mesh = mesh, uniforms = { colr = RED } } })
      assert_refused("color", { [2] = { mesh = mesh, uniforms = { color = "red" } } })
    end)

    it("refuses a list with a gap, or that holds itself", function()
      local loop = {}
      loop[1] = loop
      assert_refused("nest", { [2] = loop })
      assert_refused("gap", { [3] = { mesh = mesh } })
    end)

    it("refuses to sample the target that is being drawn", function()
      for _, image in ipairs { target:image(), target:depth_image() } do
        assert_refused("target", { [2] = { mesh = mesh, uniforms = { map = F.texture(image) } } })
      end
    end)
  end)
end)
