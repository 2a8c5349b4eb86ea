require "frustum.busted"
local F = require "frustum"
local geometry = require "spec.support.geometry"

local LIGHT, SIZE = F.vec3(0.3, 1, 0.4), 512

describe("camera:slice", function()
  it("is the camera that those distances would have made", function()
    local random = geometry.random(1)
    for _ = 1, 60 do
      local kind, options = random.lens()
      local view, near, far = random.affine(5), random.between(0.5, 4), random.between(5, 90)
      local camera = F[kind](options) * view
      assert.same({ options.near, options.far }, { camera:range() })
      for _, side in ipairs(kind == "perspective" and { "left", "right", "bottom", "top" } or {}) do
        options[side] = options[side] * near / options.near
      end
      local expected = F[kind](geometry.merge(options, { near = near, far = far })) * view
      assert.is_close(expected, camera:slice(near, far), 1e-9)
    end
  end)

  it("finds the distances of a wrapped matrix", function()
    local random = geometry.random(2)
    for _ = 1, 60 do
      local kind, options = random.lens()
      local camera = F[kind](options) * (kind == "perspective" and random.rigid(5) or F.mat4())
      local wrapped = F.projection(camera:matrix(), camera:conventions())
      local near, far = wrapped:range()
      assert.near(options.near, near, 1e-9)
      assert.near(1 / options.far, 1 / far, 1e-9)
      assert.is_close(camera:slice(2, 7), wrapped:slice(2, 7), 1e-9)
    end
  end)

  it("refuses distances out of order, or behind a perspective's eye", function()
    local camera = geometry.square_lens()
    geometry.refuses("'far'", camera.slice, camera, 5, 5)
    geometry.refuses("'near'", camera.slice, camera, 0, 5)
    assert.is_nil(camera:slice(5, math.huge):frustum():plane "far")
  end)
end)

describe("F.pinhole", function()
  local INTRINSICS =
    { fx = 525, fy = 500, cx = 300.25, cy = 239.5, width = 640, height = 480, near = 0.1, far = 50 }

  it("projects as OpenCV does, half a pixel on", function()
    local camera = F.pinhole(INTRINSICS)
    local x, y = camera:project({ 0.4, -0.3, 2 }, 640, 480)
    assert.near(525 * 0.4 / 2 + 300.25 + 0.5, x, 1e-10)
    assert.near(500 * -0.3 / 2 + 239.5 + 0.5, y, 1e-10)
    assert.is_nil(camera:project({ 0, 0, -2 }, 640, 480))
    assert.is_false(camera:is_mirrored())
    assert.near(0, select(3, camera:project({ 0, 0, 0.1 }, 640, 480)), 1e-12)
    geometry.refuses("'fx'", F.pinhole, geometry.merge(INTRINSICS, { fx = 0 }))
  end)
end)

describe("F.cascades", function()
  local CASTERS = F.box({ -300, -5, -300 }, { 300, 400, 300 })

  it("covers the view slice by slice, and every caster towards the light", function()
    local random = geometry.random(3)
    for _ = 1, 30 do
      local camera, light, count = random.camera(), random.point(1), random.integer(5)
      local cascades =
        F.cascades { camera = camera, light = light, count = count, size = SIZE, casters = CASTERS }
      local near, far = camera:range()
      assert.equal(count, #cascades)
      for _, cascade in ipairs(cascades) do
        assert.equal(near, cascade.near)
        assert.same(camera:conventions(), cascade.camera:conventions())
        assert.near(
          1,
          light
            :normalize()
            :dot { select(1, cascade.camera:eye():unpack()), cascade.camera:eye().y, cascade.camera:eye().z },
          1e-9
        )
        local view = cascade.camera:frustum()
        for _, corner in ipairs(camera:slice(cascade.near, cascade.far):frustum():corners()) do
          assert.is_true(view:contains_point(corner))
        end
        for _, corner in ipairs(CASTERS:corners()) do
          assert.is_true(view:plane("near"):distance(corner) >= 0)
        end
        near = cascade.far
      end
      assert.is_true(near == far or (far == math.huge and near > 100))
    end
  end)

  it("moves each map by whole texels, and keeps its scale, however the eye moves and turns", function()
    local random, lens, first = geometry.random(4), geometry.square_lens(), {}
    for _ = 1, 40 do
      local cascades =
        F.cascades { camera = lens * random.rigid(200), light = LIGHT, size = SIZE, casters = CASTERS }
      for i, cascade in ipairs(cascades) do
        local x, y = cascade.camera:project({ 1, 2, 3 }, SIZE, SIZE)
        first[i] = first[i] or { x = x, y = y, texel = cascade.texel }
        assert.equal(first[i].texel, cascade.texel)
        assert.near(0.5, (x - first[i].x + 0.5) % 1, 1e-6)
        assert.near(0.5, (y - first[i].y + 0.5) % 1, 1e-6)
      end
    end
    assert.is_true(first[1].texel < first[4].texel / 8)
    -- The last is no wider than the sphere around the far plane's corners needs.
    assert.is_true(first[4].texel * SIZE < 1.04 * 200 * math.sqrt(2))
  end)

  it("ends an endless view past the casters, in the view's own units", function()
    local camera = geometry.square_lens { far = math.huge } * F.scaling(10)
    -- The casters' diagonal is 940, which is 9,400 to this camera.
    assert.equal(16384, F.cascades({ camera = camera, light = LIGHT, casters = CASTERS })[4].far)
  end)

  it(
    "keeps an endless view's maps the same size wherever the eye stands or looks among the casters",
    function()
      local random, lens = geometry.random(7), geometry.square_lens { far = math.huge }
      local world = F.box({ -100, -100, -100 }, { 100, 100, 100 })
      for _ = 1, 20 do
        local eye = random.point(99)
        local camera = lens * F.look_at(eye, eye + random.point(1))
        assert.equal(512, F.cascades({ camera = camera, light = LIGHT, casters = world })[4].far) -- the diagonal is 346
      end
    end
  )

  it("reuses `out`, and says what it lacks", function()
    local given = { camera = geometry.square_lens(), light = { 0, 1, 0 }, far = 50 }
    local out = F.cascades(given)
    local camera = out[1].camera
    given.count = 2
    assert.equal(out, F.cascades(given, out))
    assert.is_true(#out == 2 and rawequal(camera, out[1].camera) and out[2].far == 50)
    geometry.refuses(
      "'far'",
      F.cascades,
      { camera = geometry.square_lens { far = math.huge }, light = LIGHT }
    )
    geometry.refuses("'casters'", F.cascades, geometry.merge(given, { casters = { 1, 2, 3 } }))
    geometry.failed("singular", F.cascades { camera = given.camera * F.scaling(0), light = LIGHT })
  end)
end)
