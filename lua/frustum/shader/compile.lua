-- Turns traced functions into the words that C checks and runs. csrc/shade/code.h gives their format.
local Graph = require "frustum.shader.graph"
local allocate_rows = require "frustum.shader.rows"
local backend = require "frustum.shader.backend"
local errors = require "frustum.shader.errors"
local instructions = require "frustum.shader.instructions"
local optimize = require "frustum.shader.optimize"
local survey = require "frustum.shader.survey"

local SLOT, OP, STEP, OPERAND = backend.slots, backend.ops, backend.steps, backend.operands
local END, FOR_THE_LOADER, NO_PROGRAM, A_PROGRAM = 0, 0, 0, 1

-- Instructions in one arithmetic step. A processor works on several vectors at once only if the loop over them is
-- short, but each cut costs a store and a load for every value that crosses it.
local MAX_STEP_LENGTH = 32

local function append(words, more)
  for _, word in ipairs(more) do
    words[#words + 1] = word
  end
  return words
end

local function check_count(count)
  if count > backend.MAX_UNIFORM_VALUES then
    errors.raise("a shader's uniforms and constants hold at most %d numbers", backend.MAX_UNIFORM_VALUES)
  end
end

-- Gives a list, and a function that finds the place of a node or a number in it, from 0, or adds it.
local function new_pool()
  local list, places = {}, {}
  return list,
    function(item)
      local key = item
      if item ~= item or item == 0 then
        key = item == 0 and tostring(1 / item) or "nan" -- no table takes NaN as a key, or tells the zeros apart
      end
      if not places[key] then
        check_count(#list + 1)
        places[key], list[#list + 1] = #list, item
      end
      return places[key]
    end
end

-- Gives the function that turns an operand of an entry into its word.
local function operand_writer(rows, deaths, place_of_uniform, place_of_constant)
  return function(operand, entry)
    if type(operand) == "number" then
      return place_of_constant(operand) * OPERAND.count + OPERAND.constant
    elseif rows[operand] then
      return rows[operand] * OPERAND.count + (deaths[operand] == entry and OPERAND.last_use or OPERAND.row)
    end
    return place_of_uniform(operand) * OPERAND.count + OPERAND.uniform
  end
end

local function write_instruction(words, entry, rows, word_of)
  words[#words + 1] = OP[entry.op]
  words[#words + 1] = entry.op == "keep" and entry.detail or rows[entry.results[1]]
  if entry.op == "size" then
    append(words, { entry.detail, entry.axis })
  end
  for _, operand in ipairs(entry) do
    words[#words + 1] = word_of(operand, entry)
  end
end

local function write_step(words, entry, rows, word_of)
  if entry.step == "end" then
    words[#words + 1] = END
    return
  end
  append(words, { STEP[entry.step], FOR_THE_LOADER })
  for _, result in ipairs(entry.results) do
    words[#words + 1] = rows[result]
  end
  words[#words + 1] = entry.detail
  for _, operand in ipairs(entry) do
    words[#words + 1] = entry.step == "when" and word_of(operand, entry) or rows[operand]
  end
end

local function write_steps(words, listing, rows, word_of)
  local length = 0 -- of the arithmetic step that is open
  for at, entry in ipairs(listing) do
    if entry.step then
      write_step(words, entry, rows, word_of)
    else
      if length == 0 then
        append(words, { STEP.arithmetic, FOR_THE_LOADER, FOR_THE_LOADER })
      end
      write_instruction(words, entry, rows, word_of)
      length = length + 1
      if length == MAX_STEP_LENGTH or not (listing[at + 1] and listing[at + 1].op) then
        words[#words + 1], length = END, 0
      end
    end
  end
  words[#words + 1] = END
end

-- Each entry counts twice, which allows for the steps that hold the instructions.
local function check_work(listing)
  local work, turns = 0, { 1 }
  for _, entry in ipairs(listing) do
    work = work + 2 * turns[#turns]
    if entry.step == "loop" or entry.step == "when" then
      turns[#turns + 1] = turns[#turns] * (entry.detail or 1) * 1.0
    elseif entry.step == "end" then
      turns[#turns] = nil
    end
  end
  if work > backend.MAX_WORK then
    local problem =
      "with all the turns of its loops, a shader's function takes at most %d operations, got %.0f"
    errors.raise(problem, backend.MAX_WORK / 2, work / 2)
  end
end

-- The rasterizer gives both slopes or neither, and only with the value. Also gives the set of their slots.
local function whole_inputs(inputs)
  local wanted, reads, whole = {}, {}, {}
  for _, input in ipairs(inputs) do
    wanted[input.detail] = input
    reads[math.floor(input.detail / 3)] = true
  end
  for key = 0, 3 * SLOT.count - 1 do
    local first = key - key % 3
    if wanted[key] or wanted[first + 1] or wanted[first + 2] then
      whole[#whole + 1] = wanted[key] or { detail = key }
    end
  end
  return whole, reads
end

-- Also gives the set of slots that the program reads.
local function program_words(roots, shared)
  if not next(roots) then
    return { NO_PROGRAM }, {}
  end
  local listing, outputs, read_inputs = instructions.on_rows(roots, shared.graph)
  local inputs, reads = whole_inputs(read_inputs)
  local live, rows, deaths = allocate_rows(listing, inputs, outputs)
  check_work(live)

  local words, slots = { A_PROGRAM, #inputs }, {}
  for _, input in ipairs(inputs) do
    append(words, { math.floor(input.detail / 3), input.detail % 3, rows[input] })
  end
  write_steps(words, live, rows, operand_writer(rows, deaths, shared.keep, shared.place_of_constant))
  for slot = 0, SLOT.pixel - 1 do
    append(slots, outputs[slot] and { slot, rows[outputs[slot]] } or {})
  end
  words[#words + 1] = #slots / 2
  return append(words, slots), reads
end

local function place_of_source(source)
  return source.detail
end

local function setup_words(kept, graph)
  local listing, rows, deaths = allocate_rows(instructions.of_setup(kept, graph), {}, {})
  local constants, place_of_constant = new_pool()
  local words, word_of = { #kept }, operand_writer(rows, deaths, place_of_source, place_of_constant)
  for _, entry in ipairs(listing) do
    write_instruction(words, entry, rows, word_of)
  end
  words[#words + 1] = END
  return words, constants
end

---Compiles one variant of a shader.
---@param fragment table<integer, frustum.shader.node>
---@param vertex table<integer, frustum.shader.node>
---@param uniforms frustum.shader.uniforms
---@param absent_maps table<integer, boolean> by number
---@param absent_inputs table<integer, number> the value of each slot that the mesh lacks
---@return integer[] words
---@return number[] constants
---@return number[] setup_constants
return function(fragment, vertex, uniforms, absent_maps, absent_inputs)
  local kept, keep = new_pool()
  local constants, place_of_constant = new_pool()
  local setting =
    { uniforms = uniforms, steady = {}, absent_maps = absent_maps, is_fragment = true, known_inputs = {} }
  local shared = { graph = Graph.new(setting.steady), keep = keep, place_of_constant = place_of_constant }
  for slot, default in pairs(absent_inputs) do
    setting.known_inputs[slot] = not vertex[slot] and default or nil
  end
  local programs, reads = program_words(survey.without_idle_outputs(optimize(fragment, setting)), shared)

  setting.is_fragment, setting.known_inputs = false, absent_inputs
  for _, wanted in ipairs { { [SLOT.position] = true }, reads } do
    append(programs, (program_words(optimize(survey.changed_outputs(vertex, wanted), setting), shared)))
  end
  local words, setup_constants = setup_words(kept, shared.graph)
  check_count(#uniforms.sources + #setup_constants)
  return append(words, programs), constants, setup_constants
end
