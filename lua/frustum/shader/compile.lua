-- Turns traced functions into the words that C checks and runs. csrc/shade/code.h gives their format.
local RANK = require("frustum.shader.graph").RANK
local backend = require "frustum.shader.backend"
local errors = require "frustum.shader.errors"
local instructions = require "frustum.shader.instructions"
local optimize = require "frustum.shader.optimize"

local SLOT = backend.slots
local END_OF_CODE, NO_PROGRAM, A_PROGRAM = 0, 0, 1

local function append(words, more)
  for _, word in ipairs(more) do
    words[#words + 1] = word
  end
  return words
end

local function write_code(words, listing, rows, place_of_uniform)
  for _, instruction in ipairs(listing) do
    words[#words + 1] = instruction.code
    for _, output in ipairs(instruction.outputs) do
      words[#words + 1] = rows[output]
    end
    for i, letter in ipairs(instruction.letters) do
      local operand = instruction.operands[i]
      words[#words + 1] = letter == "r" and rows[operand]
        or letter == "u" and place_of_uniform(operand)
        or operand.detail
    end
  end
  words[#words + 1] = END_OF_CODE
end

local function is_steady(n)
  return n.rank ~= nil and n.rank < RANK.VARYING
end

local function is_source(n)
  return n.rank ~= nil and n.rank <= RANK.SOURCE
end

-- Also gives the set of slots that the program reads.
local function program_words(roots, keep)
  if not next(roots) then
    return { NO_PROGRAM }, {}
  end
  local listing, inputs = instructions.choose(roots, is_steady)
  local slots, outputs = {}, {}
  for slot = 0, SLOT.pixel - 1 do
    if roots[slot] then
      slots[#slots + 1] = slot
      outputs[roots[slot]] = outputs[roots[slot]] or instructions.in_row(listing, roots[slot])
    end
  end

  -- The rasterizer gives both slopes or neither, and only with the value.
  local wanted, reads = {}, {}
  for _, input in ipairs(inputs) do
    wanted[input.detail] = input
    reads[math.floor(input.detail / 3)] = true
  end
  inputs = {}
  for key = 0, 3 * SLOT.count - 1 do
    local first = key - key % 3
    if wanted[key] or wanted[first + 1] or wanted[first + 2] then
      inputs[#inputs + 1] = wanted[key] or { detail = key }
    end
  end

  local rows = instructions.allocate(listing, inputs, outputs)
  local words = { A_PROGRAM, #inputs }
  for _, input in ipairs(inputs) do
    append(words, { math.floor(input.detail / 3), input.detail % 3, rows[input] })
  end
  write_code(words, listing, rows, keep)
  words[#words + 1] = #slots
  for _, slot in ipairs(slots) do
    append(words, { slot, rows[outputs[roots[slot]]] })
  end
  return words, reads
end

local function setup_words(kept, place_of, uniforms)
  local function keep(listing, n)
    if place_of[n] then
      instructions.add(listing, "keep", {}, { { detail = place_of[n] }, n })
    end
  end
  local listing = instructions.choose(kept, is_source, keep)
  for _, n in ipairs(kept) do
    if is_source(n) then
      keep(listing, n)
    end
  end
  local words = { #kept }
  write_code(words, listing, instructions.allocate(listing, {}, {}), function(n)
    return n.op == "constant" and uniforms:constant(n) or n.detail
  end)
  return words
end

-- The vertex outputs that are wanted and differ from the mesh's own. Positions and normals are transformed
-- next, so each comes whole or not at all.
local function changed_outputs(outputs, wanted)
  local chosen = {}
  for slot, output in pairs(outputs) do
    local first, count = slot, 1
    if slot < SLOT.uv then
      first, count = slot - slot % 3, 3
    end
    local is_wanted, is_changed = false, false
    for other = first, first + count - 1 do
      is_wanted = is_wanted or wanted[other]
      is_changed = is_changed or outputs[other].op ~= "input" or outputs[other].detail ~= other
    end
    chosen[slot] = is_wanted and is_changed and output or nil
  end
  return chosen
end

local function variant_words(fragment, vertex, setting, keep)
  local is_mesh_white = setting.is_white
  setting.is_fragment, setting.is_white = true, is_mesh_white and not vertex[SLOT.color]
  local roots = optimize(fragment, setting)
  local discard = roots[SLOT.discard]
  if discard and discard.op == "constant" and discard.detail == 0 then
    roots[SLOT.discard] = nil
  end
  local words, reads = program_words(roots, keep)

  setting.is_fragment, setting.is_white = false, is_mesh_white
  for _, wanted in ipairs({ { [SLOT.position] = true }, reads }) do
    append(words, (program_words(optimize(changed_outputs(vertex, wanted), setting), keep)))
  end
  return words, reads
end

local function reads_color(reads)
  return reads[SLOT.color] or reads[SLOT.color + 1] or reads[SLOT.color + 2] or reads[SLOT.color + 3]
end

---@param fragment table<integer, frustum.shader.node>
---@param vertex table<integer, frustum.shader.node>
---@param uniforms frustum.shader.uniforms gains the constants and captured objects
---@return integer[]
return function(fragment, vertex, uniforms)
  local steady, kept, place_of = {}, {}, {}
  local function keep(n)
    if not place_of[n] then
      place_of[n], kept[#kept + 1] = #kept, n
    end
    return place_of[n]
  end
  local function variant(lacks_textures, is_white)
    local setting =
      { uniforms = uniforms, steady = steady, lacks_textures = lacks_textures, is_white = is_white }
    return variant_words(fragment, vertex, setting, keep)
  end

  -- A variant that cannot differ from an earlier one is not compiled again.
  local has_optional = false
  for _, is_optional in pairs(uniforms.optional_textures) do
    has_optional = has_optional or is_optional
  end
  local full, reads = variant(false, false)
  local has_color = reads_color(reads) or next(vertex)
  local bare = has_optional and variant(true, false) or full
  local white = has_color and variant(false, true) or full
  local bare_white = not has_color and bare or not has_optional and white or variant(true, true)

  if #kept > backend.MAX_UNIFORM_VALUES then
    errors.raise("a shader's uniforms and constants hold at most %d numbers", backend.MAX_UNIFORM_VALUES)
  end
  return append(append(append(append(setup_words(kept, place_of, uniforms), full), bare), white), bare_white)
end
