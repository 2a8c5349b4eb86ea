-- The check in C, given programs that the compiler would never write.
local F = require "frustum"
require "frustum.busted"
local backend = require "frustum.shader.backend"
local refuses = require("spec.support.geometry").refuses
local shading = require "spec.support.shading"

local OP, STEP, SLOT, TWO = backend.ops, backend.steps, backend.slots, backend.sources.count

local function operands_of(kind)
  return function(index)
    return index * backend.operands.count + backend.operands[kind]
  end
end
local row, uniform, constant = operands_of "row", operands_of "uniform", operands_of "constant"

local function arithmetic(...)
  return { STEP.arithmetic, 0, 0, { ... }, 0 }
end

-- On the depth, which is never 0.
local function loop(turns, ...)
  return { STEP.loop, 0, turns, 0, { ... }, 0 }
end

local function nested(depth)
  return depth == 0 and {} or { STEP.when, 0, row(0), nested(depth - 1), 0 }
end

local function flatten(list, words)
  for _, item in ipairs(list) do
    if type(item) == "table" then
      flatten(item, words)
    else
      words[#words + 1] = item
    end
  end
  return words
end

-- By default: red, green and blue are the depth plus twice a constant 2, and alpha is the white of an absent texture.
local function words_of(parts)
  local setup = { 1, parts.setup or { OP.keep, 0, uniform(TWO) }, 0 }
  local inputs = parts.inputs or { 1, SLOT.depth, 0, 0 }
  local code = parts.code
    or { loop(2, arithmetic(OP.add, 0, row(0), uniform(0))), { STEP.sample_level, 0, 1, 2, 3, 4, 0, 0, 0, 0 } }
  local outputs = parts.outputs or { 4, 0, 0, 1, 0, 2, 0, 3, 4 }
  return flatten({ setup, 1, inputs, code, 0, outputs, parts.position or 0, 0, parts.extra }, {})
end

local function load(words, other)
  local map = { name = "map", type = "texture", first = 0, is_optional = true }
  local sources = F.array("f64", TWO + 1)
  sources[TWO + 1] = 2
  local shader = backend.new(function()
    return words, { 7 }, {}
  end, {}, sources, { map, other })
  backend.add_bare_variant(shader)
  return shader
end

describe("the program check", function()
  it("passes a sound program", function()
    local image = shading.render(1, 1, { shader = load(words_of {}) })
    assert.is_close({ 4.5, 4.5, 4.5, 1 }, { image:get(0, 0) })
  end)

  for _, case in ipairs {
    { "an unknown step", code = { 99 } },
    { "an unknown op", code = arithmetic(99) },
    { "an unknown op", code = arithmetic(OP.sin, 0, row(0)) },
    { "an unknown op", code = arithmetic(OP.keep, 0, row(0)) },
    { "an op on rows in the setup", setup = { OP.to_sign, 0, uniform(0) } },
    { "a row out of range", code = arithmetic(OP.sqrt, backend.MAX_ROWS, row(0)) },
    { "a row out of range", code = arithmetic(OP.sqrt, 0, row(backend.MAX_ROWS)) },
    { "read before it is written", code = arithmetic(OP.sqrt, 5, row(5)) },
    { "read before it is written", outputs = { 4, 0, 0, 1, 0, 2, 0, 3, 9 } },
    { "a value out of range", code = arithmetic(OP.copy, 4, -1) },
    { "a value out of range", code = arithmetic(OP.copy, 4, uniform(1)) },
    { "a value out of range", code = arithmetic(OP.copy, 4, constant(1)) },
    { "a value out of range", setup = { OP.keep, 0, uniform(TWO + 1) } },
    { "a value out of range", setup = { OP.keep, 1, uniform(TWO) } },
    { "a value out of range", setup = { OP.keep, 0, constant(0) } },
    { "never kept", setup = {} },
    { "a map out of range", code = { STEP.compare, 0, 4, 1, 0, 0, 0 } },
    { "a map out of range", setup = { OP.size, 0, 1, 0 } },
    { "an axis out of range", setup = { OP.size, 0, 0, 2 } },
    { "a map of the wrong type", code = { STEP.sample_volume, 0, 4, 0, 0, 0, 0 } },
    { "a length that is not 0", code = { STEP.arithmetic, 9, 0, 0 } },
    { "an entry that is not 0", code = { STEP.arithmetic, 0, 9, 0 } },
    { "too much work", code = loop(-1) },
    { "too much work", code = loop(10000, loop(10000)) },
    { "too much work", code = loop(backend.MAX_WORK / 2, arithmetic(OP.sqrt, 0, row(0))) },
    { "steps that nest too deep", code = nested(backend.MAX_NESTING + 1) },
    { "an input out of range", inputs = { 1, SLOT.count, 0, 0 } },
    { "an input out of range", position = { 1, 1, SLOT.depth, 0, 0 } },
    { "an input given twice", inputs = { 2, SLOT.depth, 0, 0, SLOT.front, 0, 0 } },
    { "a derivative that does not exist", inputs = { 1, SLOT.front, 1, 0 } },
    { "a derivative on its own", inputs = { 1, SLOT.depth, 1, 0 } },
    { "a varying never given", inputs = { 1, SLOT.varying, 0, 0 } },
    { "an output out of range", outputs = { 1, 8, 0 } },
    { "a missing output", outputs = { 5, 0, 0, 1, 0, 2, 0, 3, 0, 5, 0 } }, -- one channel of a tint
    { "a missing output", outputs = { 1, 0, 0 } },
    { "a missing output", position = { 1, 1, 0, 0, 0, 0, 1, 0, 0 } },
    { "words left over", extra = 0 },
  } do
    it("refuses " .. case[1], function()
      refuses(case[1], load, words_of(case))
    end)
  end

  it("refuses a uniform outside the sources or the textures", function()
    refuses("'first'", load, words_of {}, { name = "a", type = "vec2", first = TWO })
    refuses("'first'", load, words_of {}, { name = "a", type = "texture", first = 5 })
  end)

  it("refuses every program that is cut short", function()
    local words = words_of {}
    while table.remove(words) do
      refuses("stops short", load, words)
    end
  end)

  it("refuses a changed program, or runs it safely", function()
    math.randomseed(1)
    local map, passed =
      F.texture(F.image { width = 3, height = 5, format = "r32f" }, { filter = "trilinear" }), 0
    for _ = 1, 2000 do
      local words = words_of {}
      words[math.random(#words)] = math.random(-1, math.random(300))
      local ok, result = pcall(load, words)
      if ok then
        shading.render(
          20,
          20,
          { shader = result, uniforms = { map = map }, mesh = shading.quad(("\0"):rep(64)) }
        )
        passed = passed + 1
      else
        assert.matches("valid program expected", result)
      end
    end
    assert.is_true(passed > 50)
  end)
end)
