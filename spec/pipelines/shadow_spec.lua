require "frustum.busted"
local F = require "frustum"
local stage = require "spec.support.stage"

local CAMERA = stage.camera({ 0, 9, 0.01 }, { 0, 0, 0 })

-- Shows the share of the light that arrives.
local function picture(shadow, draws, options)
  local shader = shadow:material {
    fragment = function(_, _, lit)
      return F.sl.vec3(lit)
    end,
  }
  local scene = stage.scene(stage.moved(draws, F.mat4(), { shader = shader }))
  shadow:render(scene, options)
  return stage.picture(
    { camera = CAMERA, uniforms = shadow.uniforms },
    scene,
    stage.target { color = "rgba32f" }
  )
end

local FLOOR, SLAB = stage.box({ 0, -0.5, 0 }, { 16, 1, 16 }), stage.box({ 3, 3, 0 }, { 2, 0.01, 2 })

describe("a shadow", function()
  it("falls where the light's rays say, and follows the light", function()
    local shadow = F.shadow { light = { 1, 1, 0 }, size = 512 }
    local image = picture(shadow, { FLOOR, SLAB })
    for x, lit in pairs { [-1.3] = 1, [-0.7] = 0, [0.7] = 0, [1.3] = 1 } do
      assert.is_close(lit, stage.color_at(image, CAMERA, { x, 0, 0 })[1])
    end
    shadow.uniforms.light = { 2, 1, 0 }
    assert.is_close(0, stage.color_at(picture(shadow, { FLOOR, SLAB }), CAMERA, { -3, 0, 0 })[1])
  end)

  it("has an edge that widens with the softness", function()
    local function partly_lit(softness)
      local shadow = F.shadow { light = { 1, 1, 0 }, size = 128, softness = softness }
      return stage.count(picture(shadow, { FLOOR, SLAB }), function(lit)
        return lit > 0.01 and lit < 0.99
      end)
    end
    assert.is_true(partly_lit(1) > 0 and partly_lit(5) > 3 * partly_lit(1))
  end)

  it("never falls on the surface that casts it, at any slant", function()
    for _, light in ipairs { { 0, 1, 0 }, { 1, 1, 1 }, { 5, 1, 2 }, { 30, 1, -7 } } do
      for _, softness in ipairs { 1, 6 } do
        local image = picture(F.shadow { light = light, size = 128, softness = softness }, { FLOOR })
        assert.equal(
          0,
          stage.count(image, function(lit)
            return lit < 0.999
          end)
        )
      end
    end
  end)

  it("comes from casters outside the bounds that it covers", function()
    local bounds = { { -0.5, -0.1, -0.5 }, { 0.5, 0.1, 0.5 } }
    local image = picture(F.shadow { light = { 1, 1, 0 }, size = 64 }, { FLOOR, SLAB }, { bounds = bounds })
    assert.is_close(0, stage.color_at(image, CAMERA, { 0, 0, 0 })[1])
    assert.is_close(1, stage.color_at(image, CAMERA, { 0, 0, 3 })[1])
  end)

  it("takes casters that use its uniforms, and no casters", function()
    local shadow = F.shadow { light = { 1, 1, 0 }, size = 256 }
    local draws = stage.moved(
      { FLOOR, SLAB },
      F.mat4(),
      { shader = shadow.shader, uniforms = shadow.uniforms }
    )
    local function brightness(casters)
      shadow:render(casters)
      return stage.color_at(stage.picture { camera = CAMERA, draws }, CAMERA, { 0, 0, 0 })[1]
    end
    local facing = math.sqrt(0.5)
    local ambient = 0.2 * (0.7 + 0.3 * facing)
    assert.is_close(ambient, brightness(draws), 0.01)
    assert.is_close(ambient + 0.8 * facing, brightness {}, 0.03)
  end)

  it("leaves phong as it is where the light arrives", function()
    local shadow = F.shadow { light = { 1, 2, 0 }, size = 64 }
    shadow:render { FLOOR }
    local function lit_by(shader)
      return stage.picture {
        camera = CAMERA,
        uniforms = shadow.uniforms,
        stage.moved({ FLOOR }, F.mat4(), { shader = shader }),
      }
    end
    assert.equal(0, stage.differences(lit_by(F.shaders.phong), lit_by(shadow.shader)))
  end)
end)
