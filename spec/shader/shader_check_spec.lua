-- The check in C, given programs that the compiler would never write.
local F = require "frustum"
require "frustum.busted"
local backend = require "frustum.shader.backend"
local shading = require "spec.support.shading"

local OP, SLOT, TWO = {}, backend.slots, backend.sources.count
for code, op in ipairs(backend.ops) do
  OP[op.name .. "_" .. op.signature] = code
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

-- By default: red, green and blue are the depth plus a constant 2, and alpha is the white of an absent texture.
local function words_of(parts)
  local setup = { 1, parts.setup or { OP.keep_ku, 0, TWO }, 0 }
  local inputs = parts.inputs or { 1, SLOT.depth, 0, 0 }
  local code = parts.code or { OP.add_oru, 0, 0, 0, OP.sample_ooootrrr, 1, 2, 3, 4, 0, 0, 0, 0 }
  local outputs = parts.outputs or { 4, 0, 0, 1, 0, 2, 0, 3, 4 }
  local variant = { 1, inputs, code, 0, outputs, parts.position or 0, 0 }
  return flatten({ setup, variant, variant, variant, variant, parts.extra }, {})
end

local function load(words, uniform)
  local map = { name = "map", type = "texture", first = 0, is_optional = true }
  local sources = F.array("f64", TWO + 1)
  sources[TWO + 1] = 2
  return backend.load(words, sources, { map, uniform })
end

describe("the program check", function()
  it("passes a sound program", function()
    local image = shading.render(1, 1, { shader = load(words_of {}) })
    assert.is_close({ 2.5, 2.5, 2.5, 1 }, { image:get(0, 0) })
  end)

  for _, case in ipairs {
    { "an unknown op", code = { #backend.ops + 1 } },
    { "a row out of range", code = { OP.abs_or, backend.MAX_ROWS, 0 } },
    { "a row out of range", code = { OP.abs_or, 0, -1 } },
    { "read before it is written", code = { OP.abs_or, 5, 5 } },
    { "read before it is written", outputs = { 4, 0, 0, 1, 0, 2, 0, 3, 9 } },
    { "a value out of range", code = { OP.copy_ou, 4, 1 } },
    { "a value out of range", setup = { OP.keep_ku, 0, TWO + 1 } },
    { "a value out of range", setup = { OP.keep_ku, 1, TWO } },
    { "never kept", setup = {} },
    { "kept outside the setup", code = { OP.keep_kr, 0, 0 } },
    { "a texture out of range", code = { OP.compare_otrrr, 4, 1, 0, 0, 0 } },
    { "a texture in the setup", setup = { OP.copy_ou, 0, 0, OP.compare_otrrr, 0, 0, 0, 0, 0 } },
    { "an input out of range", inputs = { 1, SLOT.count, 0, 0 } },
    { "an input out of range", position = { 1, 1, SLOT.depth, 0, 0 } },
    { "an input given twice", inputs = { 2, SLOT.depth, 0, 0, SLOT.front, 0, 0 } },
    { "a derivative that does not exist", inputs = { 1, SLOT.front, 1, 0 } },
    { "a derivative on its own", inputs = { 1, SLOT.depth, 1, 0 } },
    { "a varying never given", inputs = { 1, SLOT.varying, 0, 0 } },
    { "an output out of range", outputs = { 1, 5, 0 } },
    { "a missing output", outputs = { 1, 0, 0 } },
    { "a missing output", position = { 1, 1, 0, 0, 0, 0, 1, 0, 0 } },
    { "words left over", extra = 0 },
  } do
    it("refuses " .. case[1], function()
      shading.refuses(case[1], load, words_of(case))
    end)
  end

  it("refuses a uniform outside the sources or the textures", function()
    shading.refuses("'first'", load, words_of {}, { name = "a", type = "vec2", first = TWO })
    shading.refuses("'first'", load, words_of {}, { name = "a", type = "texture", first = 5 })
  end)

  it("refuses every program that is cut short", function()
    local words = words_of {}
    while table.remove(words) do
      shading.refuses("stops short", load, words)
    end
  end)

  it("refuses a changed program, or runs it safely", function()
    math.randomseed(1)
    local map, passed =
      F.texture(F.image { width = 3, height = 5, format = "r32f" }, { filter = "trilinear" }), 0
    for _ = 1, 2000 do
      local words = words_of {}
      words[math.random(40)] = math.random(-1, math.random(300))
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
