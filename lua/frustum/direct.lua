-- On LuaJIT, keeps fields, elements and the common methods inside compiled traces. Each gets a Lua wrapper that
-- tries the FFI functions of csrc/bind/direct.c, and falls back on the ordinary binding, which raises any error.
--
-- Values go to the FFI as they are, never through ffi.cast, which would make garbage outside a trace. The wrappers
-- are written out as source because LuaJIT treats an upvalue as a constant only in a function with one closure.
---@diagnostic disable: deprecated
local bit = require "bit"
local core = require "frustum.core"
local ffi = require "ffi"
local jit = require "jit"

jit.off(true, true) -- this file runs once, so compiling it would only slow down loading

local Direct = ffi.typeof "double (*)(void *, void *, void *, void *, double, double, double, double)"

-- No binding takes more arguments than these.
local PARAMETERS = "p1, p2, p3, p4, p5, p6, p7, p8, p9"
local SLOTS = { a = 1, b = 2, c = 3, d = 4, x = 5, y = 6, z = 7, w = 8 }
local RESULTS = { number = "r", truth = "r == 1", overlap = "r > 0, r == 2", nothing = "" }
local POSITIONS = { x = 1, y = 2, z = 3, w = 4 }

-- For each type that is a row of doubles, their names and a value.
local COMPONENTS = {
  vec2 = { "xy", core.vec2() },
  vec3 = { "xyz", core.vec3() },
  vec4 = { "xyzw", core.vec4() },
  quat = { "xyzw", core.quat() },
  plane = { "abcd", core.plane(0, 1, 0, 0) },
}

-- Room for a copy of such a value: its tag, then its doubles.
local doubles = ffi.new "double[5]"
local words = ffi.cast("int32_t *", doubles)

---A function in the making.
---@class frustum.direct.Wrapper
---@field lines string[]
---@field constants any[] which its lines call k1, k2 and so on

---@param wrapper frustum.direct.Wrapper
---@param value any
---@return string name
local function constant(wrapper, value)
  local constants = wrapper.constants
  if not constants[value] then
    constants[#constants + 1] = value
    constants[value] = "k" .. #constants
  end
  return constants[value]
end

---@param wrapper frustum.direct.Wrapper
---@param name string
---@param metatable table
---@return string condition
local function has_type(wrapper, name, metatable)
  return ('type(%s) == "userdata" and getmetatable(%s) == %s'):format(
    name,
    name,
    constant(wrapper, metatable)
  )
end

---Adds the lines that try a row, and return if it does not decline.
---@param wrapper frustum.direct.Wrapper
---@param row table
---@param names string[] of the parameters that are the row's arguments
---@param guard string a further condition
local function add_attempt(wrapper, row, names, guard)
  local tests, passed = { guard }, { "nil", "nil", "nil", "nil", "0", "0", "0", "0" }
  for i = 1, #row.arguments do
    local name, slot = names[i], SLOTS[row.arguments:sub(i, i)]
    if not slot then
      tests[i + 1] = name .. ' == "columns"'
    elseif slot <= 4 then
      passed[slot], tests[i + 1] = name, has_type(wrapper, name, row.metatables[slot])
    else
      passed[slot], tests[i + 1] = name, ('type(%s) == "number"'):format(name)
    end
  end
  wrapper.lines[#wrapper.lines + 1] = ("if %s then local r = %s(%s) if r == r then return %s end end"):format(
    table.concat(tests, " and "),
    constant(wrapper, row.call),
    table.concat(passed, ", "),
    RESULTS[row.result] or passed[SLOTS[row.result]]
  )
end

-- The compiler turns a short copy into plain loads, which are faster even than an FFI call. Nothing past the tag is
-- read until that has matched. LuaJIT keeps other values in the bits of a NaN, so only a finite number may be loaded.
local READ = [[
  if (key == "$name" or key == $position) and $has_type then
    $copy($doubles, self, 8)
    if $words[0] == $low and $words[1] == $high then
      $copy($doubles, self, 8 * ($position + 1))
      if $band($words[2 * $position + 1], 0x7ff00000) ~= 0x7ff00000 then return $doubles[$position] end
    end
  end]]

---@param wrapper frustum.direct.Wrapper
---@param names string
---@param sample userdata
local function add_reads(wrapper, names, sample)
  ffi.copy(doubles, sample, 8)
  local parts =
    { has_type = has_type(wrapper, "self", getmetatable(sample)), low = words[0], high = words[1] }
  for name, value in pairs { copy = ffi.copy, band = bit.band, doubles = doubles, words = words } do
    parts[name] = constant(wrapper, value)
  end
  for position = 1, #names do
    parts.name, parts.position = names:sub(position, position), position
    wrapper.lines[position] = READ:gsub("%$([%a_]+)", parts)
  end
end

---@param wrapper frustum.direct.Wrapper
---@param parameters string
---@param fallback function
---@return function
local function finish(wrapper, parameters, fallback)
  local last, names = constant(wrapper, fallback), {}
  for i = 1, #wrapper.constants do
    names[i] = "k" .. i
  end
  local source = ("local type, getmetatable, %s = ... return function(%s) %s return %s(%s) end"):format(
    table.concat(names, ", "),
    parameters,
    table.concat(wrapper.lines, " "),
    last,
    parameters
  )
  return assert(loadstring(source, "=frustum.direct"))(type, getmetatable, unpack(wrapper.constants))
end

local function new_wrapper()
  return { lines = {}, constants = {} }
end

local NAMES = { "p1", "p2", "p3", "p4", "p5", "p6" }

---@param rows table[]
---@param fallback function
---@return function
local function wrap_call(rows, fallback)
  local wrapper = new_wrapper()
  for _, row in ipairs(rows) do
    add_attempt(wrapper, row, NAMES, NAMES[#row.arguments + 1] .. " == nil")
  end
  return finish(wrapper, PARAMETERS, fallback)
end

---Wraps __index or __newindex, from the rows that get or set a field or an element.
---@param metatable table
---@param event string
---@param rows table[]
local function wrap_access(metatable, event, rows)
  local wrapper = new_wrapper()
  if event == "__index" and COMPONENTS[metatable.__name] then
    add_reads(wrapper, unpack(COMPONENTS[metatable.__name]))
  end
  for _, row in ipairs(rows) do
    if row.field == "element" then
      add_attempt(wrapper, row, { "self", "key", "value" }, "true")
    else
      local guard = ("(key == %q or key == %d)"):format(row.field, POSITIONS[row.field])
      add_attempt(wrapper, row, { "self", "value" }, guard)
    end
  end
  if event == "__index" then
    local lookup = "local method = %s(%s, key) if method then return method end"
    table.insert(
      wrapper.lines,
      lookup:format(constant(wrapper, rawget), constant(wrapper, metatable.methods))
    )
  end
  metatable[event] =
    finish(wrapper, event == "__index" and "self, key" or "self, key, value", metatable[event])
end

---The rows, by their owner's metatable or else `core`, and then by the name or the metamethod that they serve.
---@return table<table, table<string, table[]>>
local function read_rows()
  local owners = {}
  for index = 1, math.huge do
    local name, form, address, owner, a, b, c, d = core._direct_row(index)
    if not name then
      return owners
    end
    local row = { call = ffi.cast(Direct, address), metatables = { a, b, c, d } }
    row.arguments, row.result = form:match "(%w+)_(%w+)"
    local verb, field = name:match "^([gs]et)_(%a+)$"
    if field == "length" then
      name = "__len"
    elseif field == "element" or POSITIONS[field] then
      name, row.field = verb == "get" and "__index" or "__newindex", field
    end
    local served = owners[owner or core] or {}
    owners[owner or core], served[name] = served, served[name] or {}
    table.insert(served[name], row)
  end
  return owners
end

---@param metatable table
---@param served table<string, table[]>
local function wrap_type(metatable, served)
  local methods = metatable.methods
  if type(metatable.__index) == "function" then -- which must not be left to find the methods
    wrap_access(metatable, "__index", served.__index or {})
  end
  for name, rows in pairs(served) do
    if name == "__newindex" then
      wrap_access(metatable, name, rows)
    elseif name == "__len" then
      local wrapper = new_wrapper()
      add_attempt(wrapper, rows[1], NAMES, "true")
      metatable.__len = finish(wrapper, "p1", metatable.__len)
    elseif name ~= "__index" then
      methods[name] = wrap_call(rows, methods[name])
    end
  end
  if COMPONENTS[metatable.__name] then
    local wrapper, components = new_wrapper(), COMPONENTS[metatable.__name][1]:gsub(".", ", v.%0"):sub(3)
    wrapper.lines[1] = ("if %s then return %s end"):format(has_type(wrapper, "v", metatable), components)
    methods.unpack = finish(wrapper, "v", methods.unpack)
  end
end

-- The metatables outlive the module, so loading it again finds them wrapped already.
for owner, served in pairs(read_rows()) do
  if owner == core then
    for name, rows in pairs(served) do
      core[name] = wrap_call(rows, core[name])
    end
  elseif not owner.is_direct then
    wrap_type(owner, served)
    owner.is_direct = true
  end
end
