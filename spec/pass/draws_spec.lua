-- One definition of a draw: all that takes draws takes and refuses the same, and says where the mistake is.
require "frustum.busted"
local F = require "frustum"
local stage = require "spec.support.stage"

local BOX, CAMERA = stage.BOX, stage.camera({ 0, 0, 5 }, { 0, 0, 0 })
local CELL = F.volume { size = { 1, 1, 1 }, type = "u8", data = { 0 } }
local FOG = F.transfer { { 0, 1, 1, 1, 1 } }
local OCCLUSION = F.occlusion { width = 8, height = 8 }
local SHADOW = F.shadow { light = { 0, 1, 0 }, size = 16 }

-- Each takes the items of a list. None is a tail call, so that errors can point here.
-- stylua: ignore
local READERS = {
  render = function(a, b, c) stage.target():render { camera = CAMERA, a, b, c } end,
  check_pass = function(a, b, c) F.check_pass { camera = CAMERA, a, b, c } end,
  check_draws = function(a, b, c) F.check_draws { a, b, c } end,
  bounds = function(a, b, c) F.bounds { a, b, c } end,
  fit_camera = function(a, b, c) F.fit_camera { a, b, c } end,
  ["occlusion:render"] = function(a, b, c) OCCLUSION:render { camera = CAMERA, clear = true, a, b, c } end,
  ["scene:add"] = function(a, b, c) F.scene():add { a, b, c } end,
  ["shadow:render"] = function(a, b, c) SHADOW:render { a, b, c } end,
}

local MISTAKES = {
  ['got string "modle"'] = { mesh = BOX, modle = F.mat4() },
  ['got string "colour"'] = { mesh = BOX, uniforms = { colour = { 1, 0, 0 } } },
  ["'color'"] = { mesh = BOX, uniforms = { color = "red" } },
  ["'uniforms'"] = { mesh = BOX, uniforms = 3 },
  ["'mesh'"] = { model = F.mat4() },
  ["'blend'"] = { mesh = BOX, blend = "multiply" },
  ["'instances'"] = { mesh = BOX, instances = { 1, 2, 3 } },
  ["'line_width'"] = { mesh = BOX, line_width = -1 },
  ["got both"] = { mesh = BOX, { mesh = BOX } },
  ["'transfer'"] = { volume = CELL },
  ['got string "mesh"'] = { volume = CELL, transfer = FOG, mesh = BOX },
}

for name, read in pairs(READERS) do
  describe(name, function()
    it("gives a mistake's line, place and name", function()
      for expected, draw in pairs(MISTAKES) do
        draw.name = "door %s"
        local _, message = pcall(read, { mesh = BOX }, { {}, { mesh = BOX }, draw })
        assert.matches("^[^:]*draws_spec.lua:%d+: bad argument '[%w_]+' to '[%w_]+' ", message)
        assert.matches(expected, message, 1, true)
        assert.matches(' in draw 3 "door %%s" of list 2$', message)
      end
    end)

    it("refuses gaps, cycles and names that are no strings", function()
      local cycle, box = {}, { mesh = BOX }
      cycle[1] = cycle
      assert.matches("without gaps", select(2, pcall(read, box, nil, box)))
      assert.matches("or a cycle%)$", select(2, pcall(read, cycle)))
      assert.matches("'name'.* in draw 2$", select(2, pcall(read, box, { mesh = BOX, name = 7 })))
      assert.matches("'name'", select(2, pcall(read, { volume = CELL, transfer = FOG, name = 7 })))
    end)

    it("takes projective models, planes as tables, and names", function()
      local model = F.mat4({ 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 2 }, "rows")
      local mesh = { mesh = BOX, model = model, clip_planes = { { 0, 1, 0, 0 } }, name = "a" }
      assert.same({ true }, { pcall(read, mesh, { volume = CELL, transfer = FOG, name = "b" }) })
    end)
  end)
end

describe("checking draws", function()
  it("lists them in order, in a list that it shortens", function()
    local a, b, out = { mesh = BOX }, { volume = CELL, transfer = FOG }, { 1, 2, 3, 4, 5 }
    assert.equal(out, F.check_pass({ camera = CAMERA, { {}, { b } }, a, b }, out))
    assert.is_true(#out == 3 and out[1] == b and out[2] == a and out[3] == b)
    assert.equal(a, F.check_draws(a)[1])
  end)

  it("misses a required uniform only in a pass", function()
    local draw = { mesh = BOX, name = "wall" }
    draw.shader = F.shader {
      uniforms = { paint = "vec3" },
      fragment = function(_, u)
        return u.paint
      end,
    }
    assert.equal(1, #F.check_draws(draw))
    assert.equal(1, #F.check_pass { camera = CAMERA, uniforms = { paint = { 1, 0, 0 } }, draw })
    assert.error_matches(function()
      F.check_pass { camera = CAMERA, draw }
    end, "'paint'.* in draw 1 \"wall\"")
  end)

  it("bounds a pass, and a projective model by its image", function()
    local model = F.mat4({ 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 1 }, "rows")
    local pass = { clear = true, { mesh = BOX, model = model } }
    assert.is_close({ { -1, -1, -1 }, { 1, 1, 1 / 3 } }, { F.bounds(pass) })
  end)
end)

describe("bounds of draws", function()
  local SQUARE = F.mesh { positions = { 0, 0, 0, 2, 0, 0, 2, 2, 0, 0, 2, 0 }, indices = { 1, 2, 3, 1, 3, 4 } }

  it("are tight under a rotation", function()
    local triangle = F.mesh { positions = { 0, 0, 0, 1, 0, 0, 0, 1, 0 } }
    local half = math.sqrt(0.5)
    assert.is_close(
      { { -half, 0, 0 }, { half, half, 0 } },
      { F.bounds { mesh = triangle, model = F.rotation({ 0, 0, 1 }, math.pi / 4) } }
    )
  end)

  it("span nested lists, mirrors and instances", function()
    local instances = F.translation({ 10, 0, 0 }):bytes("columns")
      .. F.translation({ 0, 0, -4 }):bytes("columns")
    local draws = {
      camera = CAMERA,
      { { { mesh = SQUARE, instances = instances } }, {} },
      { mesh = SQUARE, model = F.scaling { -1, -3, 1 } },
    }
    assert.is_close({ { -2, -6, -4 }, { 12, 2, 0 } }, { F.bounds(draws) })
  end)

  it("include volumes", function()
    local volume = F.volume { size = { 2, 1, 1 }, type = "u8", data = "\0\0", spacing = { 1, 3, 4 } }
    assert.is_close(
      { { 1, 0, 0 }, { 3, 3, 4 } },
      { F.bounds { { volume = volume, transfer = FOG, model = F.translation { 1, 0, 0 } } } }
    )
  end)

  it("are nil for nothing, and refuse a list that holds itself", function()
    assert.is_nil(F.bounds { {}, { mesh = F.mesh { positions = {} } } })
    local list = {}
    list[1] = list
    assert.matches("nested at most", select(2, pcall(F.bounds, list)))
  end)
end)

describe("working memory", function()
  local function heap_after(collections)
    for _ = 1, collections do
      collectgarbage()
    end
    return collectgarbage("count") / 1024
  end

  it("outlasts two collections, and goes back within four though small passes go on", function()
    local target, row, rows = stage.target { width = 4, height = 4 }, {}, {}
    for i = 1, 250 do
      row[i], rows[i] = stage.box({ 0, 0, 9 }, 1), row
    end
    local small, large = { camera = CAMERA, row[1] }, { camera = CAMERA, rows }
    target:render(small)
    local before = heap_after(4)
    target:render(large)
    target:render(large)
    assert.is_true(heap_after(2) > before + 30)
    for _ = 1, 2 do
      target:render(small)
      collectgarbage()
    end
    assert.is_true(heap_after(0) < before + 8)
  end)
end)
