-- Runs a shader's functions on symbolic values, and gives the expression for each of their outputs.
local backend = require "frustum.shader.backend"
local errors = require "frustum.shader.errors"
local node = require "frustum.shader.node"
local value = require "frustum.shader.value"

local trace = {}

local SLOT = backend.slots
local ATTRIBUTES = { position = "vec3", normal = "vec3", uv = "vec2", color = "vec4" }
local FRAGMENT_ONLY =
  { eye = true, pixel = true, screen_uv = true, depth = true, front = true, normal_sign = true }
local MESH_KEYS = { positions = true, normals = true, uvs = true, colors = true } -- no attribute can be named so

---What one function has done besides returning.
---@class frustum.shader.stage
---@field is_fragment boolean
---@field conditions { nodes: frustum.shader.node[], where: string }[]
---@field discards frustum.shader.node[][] each has a condition for all samples, or one for each of four
---@field tinted? fun(color: any, is_caster: any): any, any gives the color and the tint, after sl.transmit
---@field reads { name: string, nodes: frustum.shader.node[], where: string }[] the first of each uniform
---@field loop? frustum.shader.loop whose body is running

---@type frustum.shader.stage?
local running

---The function that is running.
---@param fn string the function that needs one
---@return frustum.shader.stage
function trace.stage(fn)
  return running or errors.raise("sl.%s works only in a shader's function", fn) --[[@as frustum.shader.stage]]
end

---The fragment function that is running.
---@param fn string the function that needs one
---@return frustum.shader.stage
function trace.fragment_stage(fn)
  if not (running and running.is_fragment) then
    errors.raise("sl.%s works only in a fragment function", fn)
  end
  return running --[[@as frustum.shader.stage]]
end

---Notes a truth value. Lua takes any symbol for true, so one that no expression uses was branched on.
---@param symbol frustum.shader.symbol
---@return any symbol
function trace.condition(symbol)
  for _, part in ipairs(symbol.nodes) do
    part.is_truth = true
  end
  if running then
    table.insert(running.conditions, { nodes = symbol.nodes, where = errors.where() })
  end
  return symbol
end

---A table's keys, which must be strings, in an order that is the same on every run.
---@param map table
---@param refuse fun(key: any)
---@return string[]
function trace.sorted_names(map, refuse)
  local names = {}
  for name in pairs(map) do
    if type(name) ~= "string" then
      refuse(name)
    end
    names[#names + 1] = name
  end
  table.sort(names)
  return names
end

local function leaves(owner, op, first, type)
  local nodes = {}
  for i = 1, value.SIZES[type] or 1 do
    nodes[i] = node.new(op, {}, first + i - 1)
    nodes[i].owner = owner
  end
  return value.new(nodes, type)
end

-- The names that could be read are those of `fields`. `find` gives a name's symbol, which may be a new one.
local function strict(fields, kind, find)
  return setmetatable({}, {
    __index = function(_, name)
      local symbol = find(name)
      if not symbol then
        local names = table.concat(trace.sorted_names(fields, error), ", ")
        errors.raise(
          "there is no %s '%s' (there are: %s)",
          kind,
          tostring(name),
          names ~= "" and names or "none"
        )
      end
      return symbol.nodes[1].is_truth and trace.condition(symbol) or symbol
    end,
  })
end

local function mesh_inputs(owner)
  local inputs = {}
  for name, type in pairs(ATTRIBUTES) do
    inputs[name] = leaves(owner, "input", SLOT[name], type)
  end
  return inputs
end

---The point that the rasterizer measures positions from: see anchors.lua.
---@return any symbol
function trace.origin()
  return leaves(nil, "source", backend.sources.origin, "vec3")
end

---`v.pixel`.
---@return any symbol
function trace.pixel()
  return leaves(nil, "input", SLOT.pixel, "vec2")
end

---A point in world space, given the way to it from `trace.origin()`, and that.
trace.anchored = value.componentwise("anchored", 2)

local function fragment_inputs(owner, varyings)
  local inputs, eye = mesh_inputs(owner), leaves(owner, "source", backend.sources.eye, "vec4")
  inputs.position = trace.anchored(inputs.position, trace.origin())
  inputs.eye = eye.xyz + inputs.position * (1 - eye.w) -- a parallel projection's is one unit from each point
  inputs.pixel = trace.pixel()
  inputs.screen_uv = inputs.pixel * (1 / leaves(owner, "source", backend.sources.size, "vec2"))
  inputs.depth = leaves(owner, "input", SLOT.depth, "number")
  inputs.front = leaves(owner, "input", SLOT.front, "number")
  local front_sign = leaves(owner, "source", backend.sources.front_sign, "number")
  inputs.normal_sign = value.componentwise("select", 3)(inputs.front, front_sign, -front_sign)
  inputs.front.nodes[1].is_truth = true -- only now, so that the line above is not taken for the shader's use of it
  for name, varying in pairs(varyings) do
    inputs[name] = leaves(owner, "input", varying.slot, varying.type)
  end
  return inputs
end

-- Gives a function from a name to the symbol for that attribute of the mesh. `free` tells where they end.
local function named_inputs(owner, find, free)
  return function(name)
    local attribute = not (FRAGMENT_ONLY[name] or MESH_KEYS[name]) and find(name)
    if attribute then
      free.last = math.min(free.last, attribute.slot)
      return leaves(owner, "input", attribute.slot, value.VECTOR_TYPES[attribute.size])
    end
  end
end

-- Each function has symbols of its own for the uniforms, so that what it does with them can be told apart.
local function uniforms_table(declared, stage)
  local by_name, symbols = {}, {}
  for _, uniform in ipairs(declared) do
    by_name[uniform.name] = uniform
  end
  return strict(by_name, "uniform", function(name)
    local uniform = by_name[name]
    if uniform and not symbols[name] then
      local symbol =
        leaves(declared, value.IS_MAP[uniform.type] and "texture" or "source", uniform.first, uniform.type)
      symbol.nodes[1].is_truth = type(uniform.default) == "boolean"
      symbols[name] = symbol
      table.insert(stage.reads, { name = name, nodes = symbol.nodes, where = errors.where() })
    end
    return symbols[name]
  end)
end

local function run(fn, is_fragment, inputs, declared, named)
  local outer, stage = running, { is_fragment = is_fragment, conditions = {}, discards = {}, reads = {} }
  local v = strict(inputs, "input", function(name)
    local symbol = inputs[name] or named(name)
    if symbol then
      inputs[name] = symbol
    end
    return symbol
  end)
  local u = uniforms_table(declared, stage)
  running = stage
  local ok, result = node.record(fn, v, u)
  running = outer
  if not ok then
    error(result, 0)
  end
  return result, stage
end

local function has_any(nodes, flag)
  for _, n in ipairs(nodes) do
    if n[flag] then
      return true
    end
  end
  return false
end

-- Lua cannot tell the tracer of `if symbol` or `symbol == 1`. They show only in a value that goes unused.
local function check_no_branches(stage, outputs)
  for _, output in pairs(outputs) do
    node.use(output)
  end
  for _, condition in ipairs(stage.conditions) do
    if not has_any(condition.nodes, "is_used") then
      error(condition.where .. "this truth value is never used; " .. errors.NO_BRANCHES, 0)
    end
  end
end

local function check_uniforms_are_used(stage)
  for _, read in ipairs(stage.reads) do
    if not has_any(read.nodes, "is_operand") then
      local problem = "the uniform '%s' is read but never used: read it only where it is needed. "
        .. "If that is in `if u.%s == 1`, %s (sl.is_given tells whether an optional map is there)"
      error(read.where .. problem:format(read.name, read.name, errors.NO_BRANCHES), 0)
    end
  end
end

local function refuse_result(fn, format, ...)
  error(errors.definition(fn) .. format:format(...), 0)
end

local function color_nodes(color)
  local rgb = value.nodes(color, "vec3")
  return rgb and { rgb[1], rgb[2], rgb[3], node.constant(1) } or value.nodes(color, "vec4")
end

local function vertex_output(fn, name, result)
  local nodes = name == "color" and color_nodes(result) or value.nodes(result, ATTRIBUTES[name])
  if FRAGMENT_ONLY[name] then
    refuse_result(fn, "a varying cannot be named '%s', as v.%s is built in", name, name)
  elseif not nodes then
    local expected = ATTRIBUTES[name] or "number or vector"
    refuse_result(
      fn,
      "bad '%s' from 'vertex' (%s expected, got %s)",
      name,
      expected,
      errors.type_name(result)
    )
  end
  return nodes --[[@as table]]
end

local function trace_vertex(fn, declared, named)
  local results, stage = run(fn, false, mesh_inputs(declared), declared, named)
  local function refuse()
    refuse_result(
      fn,
      "bad result from 'vertex' (table of named values expected, got %s)",
      errors.type_name(results)
    )
  end
  if errors.type_name(results) ~= "table" then
    refuse()
  end
  local outputs, varyings, next_slot = {}, {}, SLOT.varying
  for _, name in ipairs(trace.sorted_names(results, refuse)) do
    local nodes = vertex_output(fn, name, results[name])
    local slot = ATTRIBUTES[name] and SLOT[name] or next_slot
    if not ATTRIBUTES[name] then
      varyings[name], next_slot = { slot = slot, type = value.new(nodes).type }, slot + #nodes
    end
    for k, part in ipairs(nodes) do
      outputs[slot + k - 1] = part
    end
  end
  check_no_branches(stage, outputs)
  return outputs, varyings, next_slot, stage
end

-- The output has a bit for each of four samples: see OUTPUT_DISCARD in csrc/shade/program.h.
local function discard_mask(discards)
  local by_sample, mask = {}, nil
  for _, conditions in ipairs(discards) do
    for k = 1, #conditions > 1 and #conditions or 0 do
      local bit = node.constant(2 ^ (k - 1))
      by_sample[k] = node.new("select", { conditions[k], bit, by_sample[k] or node.constant(0) })
    end
  end
  for _, bit in ipairs(by_sample) do
    mask = mask and node.new("add", { mask, bit }) or bit
  end
  for _, conditions in ipairs(discards) do
    if #conditions == 1 then
      mask = node.new("select", { conditions[1], node.constant(15), mask or node.constant(0) })
    end
  end
  return mask
end

local function trace_fragment(fn, declared, varyings, named)
  local color, stage = run(fn, true, fragment_inputs(declared, varyings), declared, named)
  local rgba = color_nodes(color)
    or refuse_result(
      fn,
      "bad result from 'fragment' (vec3 or vec4 expected, got %s)",
      errors.type_name(color)
    )
  local outputs = {}
  if stage.tinted then
    local is_caster = leaves(declared, "source", declared:imply("is_shadow_caster"), "number")
    local tinted, tint = stage.tinted(value.new(rgba), is_caster)
    rgba = tinted.nodes
    for k, part in ipairs(tint.nodes) do
      outputs[SLOT.tint + k - 1] = part
    end
  end
  for k, part in ipairs(rgba) do
    outputs[k - 1] = part
  end
  outputs[SLOT.discard] = discard_mask(stage.discards)
  check_no_branches(stage, outputs)
  check_uniforms_are_used(stage)
  return outputs
end

---Each result maps the slots of the function's outputs to nodes.
---@param fragment function
---@param vertex function?
---@param declared frustum.shader.uniforms
---@param find_attribute frustum.shader.attribute_finder
---@return table<integer, frustum.shader.node> fragment
---@return table<integer, frustum.shader.node> vertex
---@return table<string, { slot: integer, type: string }> varyings
function trace.functions(fragment, vertex, declared, find_attribute)
  local vertex_outputs, varyings, free = {}, {}, { first = SLOT.varying, last = SLOT.pixel }
  local named = named_inputs(declared, find_attribute, free)
  local vertex_stage = { reads = {} }
  if vertex then
    vertex_outputs, varyings, free.first, vertex_stage = trace_vertex(vertex, declared, named)
  end
  local fragment_outputs = trace_fragment(fragment, declared, varyings, named)
  check_uniforms_are_used(vertex_stage) -- only now, as it may have handed one on
  if free.first > free.last then
    local most = SLOT.pixel - SLOT.varying
    local problem = "varyings and named attributes hold at most %d numbers, got %d"
    refuse_result(vertex, problem, most, most + free.first - free.last)
  end
  return fragment_outputs, vertex_outputs, varyings
end

return trace
