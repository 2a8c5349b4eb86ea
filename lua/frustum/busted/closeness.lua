-- Compares two values number by number, and words the differences.
local options = require "frustum.options"

local DEFAULT_TOLERANCE = 1e-6
local MAX_LISTED = 8

---@class frustum.busted.Comparison
---@field tolerance number
---@field count integer of the differences
---@field lines string[] the first few of them
---@field visited table<table, table<table, true>> pairs of tables, so that cycles end

local AXES = { "x", "y", "z", "w" }
local CHANNELS = { "r", "g", "b", "a" }
local CELLS = {}
for i = 0, 15 do
  CELLS[i + 1] = ("get(%d, %d)"):format(math.floor(i / 4) + 1, i % 4 + 1)
end

---@param names string[]
---@return fun(value: any): table, string[]
local function unpacked(names)
  return function(value)
    return { value:unpack() }, names
  end
end

-- For each type, its parts as a list, and their names if they have any.
---@type table<string, fun(value: any): table, string[]?>
local PARTS = {
  vec2 = unpacked(AXES),
  vec3 = unpacked(AXES),
  vec4 = unpacked(AXES),
  quat = unpacked(AXES),
  plane = unpacked { "a", "b", "c", "d" },
  box = unpacked { "min.x", "min.y", "min.z", "max.x", "max.y", "max.z" },
  mat4 = function(matrix)
    return matrix:to_table("rows"), CELLS
  end,
  projection = function(camera)
    return camera:matrix():to_table("rows"), CELLS
  end,
  frustum = function(view)
    return view:planes()
  end,
  array = function(array)
    return array:to_table()
  end,
}

-- A table is compared as a table, even if it names a class.
---@param value any
---@return string
local function kind_of(value)
  return type(value) == "table" and "table" or options.type_of(value)
end

---@param value any
---@return string
local function show(value)
  if type(value) == "number" then
    local short = ("%.9g"):format(value)
    return tonumber(short) == value and short or ("%.17g"):format(value)
  elseif type(value) == "string" then
    return ("%q"):format(value)
  end
  return (value == nil or type(value) == "boolean") and tostring(value) or kind_of(value)
end

---@param comparison frustum.busted.Comparison
---@param path string
---@param expected string
---@param actual string
local function note(comparison, path, expected, actual)
  comparison.count = comparison.count + 1
  if comparison.count <= MAX_LISTED then
    local place = path == "" and "" or path:gsub("^%.", "") .. ": "
    comparison.lines[comparison.count] = ("  %sexpected %s, got %s"):format(place, expected, actual)
  end
end

-- Infinities are close to themselves alone, and NaN to nothing.
---@param a any
---@param b any
---@param tolerance number
---@return boolean
local function is_near(a, b, tolerance)
  return type(a) == "number" and type(b) == "number" and (a == b or math.abs(a - b) <= tolerance)
end

---@type fun(comparison: frustum.busted.Comparison, path: string, expected: any, actual: any)
local compare

---@param comparison frustum.busted.Comparison
---@param path string
---@param expected table
---@param actual table
---@param names string[]?
local function compare_parts(comparison, path, expected, actual, names)
  local function compare_part(key)
    if not is_near(expected[key], actual[key], comparison.tolerance) then
      local name = names and names[key] or key
      local step = type(name) == "string" and "." .. name or "[" .. show(name) .. "]"
      compare(comparison, path .. step, expected[key], actual[key])
    end
  end
  for key in pairs(expected) do
    compare_part(key)
  end
  for key in pairs(actual) do
    if expected[key] == nil then
      compare_part(key)
    end
  end
end

---@param comparison frustum.busted.Comparison
---@param path string
---@param expected any
---@param actual any
local function compare_images(comparison, path, expected, actual)
  local width, height = expected:size()
  local expected_size, actual_size = ("%dx%d"):format(width, height), ("%dx%d"):format(actual:size())
  if expected_size ~= actual_size then
    return note(comparison, path, expected_size .. " pixels", actual_size)
  end
  for y = 0, height - 1 do
    for x = 0, width - 1 do
      local r, g, b, a = expected:get(x, y)
      local r2, g2, b2, a2 = actual:get(x, y)
      if r ~= r2 or g ~= g2 or b ~= b2 or a ~= a2 then
        local pixel = ("%s.pixel(%d, %d)"):format(path, x, y)
        compare_parts(comparison, pixel, { r, g, b, a }, { r2, g2, b2, a2 }, CHANNELS)
      end
    end
  end
end

-- The parts of a value, or of a plain table that stands for one: {1, 2} and {x = 1, y = 2} alike.
---@param value any
---@param names string[]?
---@return table
local function parts_of(value, names)
  if type(value) ~= "table" then
    return (PARTS[kind_of(value)](value))
  elseif names and value[1] == nil and value[names[1]] ~= nil then
    return { value[names[1]], value[names[2]], value[names[3]], value[names[4]] }
  end
  return value
end

function compare(comparison, path, expected, actual)
  local kind, other = kind_of(expected), kind_of(actual)
  local value = kind == "table" and actual or expected
  local split = PARTS[kind_of(value)]
  if kind == "table" and other == "table" then
    local partners = comparison.visited[expected] or {}
    comparison.visited[expected] = partners
    if not partners[actual] then
      partners[actual] = true
      compare_parts(comparison, path, expected, actual)
    end
  elseif split and (kind == other or kind == "table" or other == "table") then
    local _, names = split(value)
    compare_parts(comparison, path, parts_of(expected, names), parts_of(actual, names), names)
  elseif kind == "image" and other == "image" then
    compare_images(comparison, path, expected, actual)
  elseif expected ~= actual and not is_near(expected, actual, comparison.tolerance) then
    note(comparison, path, show(expected), show(actual))
  end
end

---@param expected any
---@param actual any
---@param tolerance number? absolute, for each number
---@return string? difference nil if the values are close
return function(expected, actual, tolerance)
  tolerance = tolerance == nil and DEFAULT_TOLERANCE or tolerance --[[@as number]]
  options.check_value("is_close", "tolerance", tolerance, options.non_negative)
  -- Otherwise two misspelled fields would pass as equal.
  if expected == nil and actual == nil then
    options.fail("is_close", "expected", "value", nil)
  end
  ---@type frustum.busted.Comparison
  local comparison = { tolerance = tolerance, count = 0, lines = {}, visited = {} }
  compare(comparison, "", expected, actual)
  if comparison.count > MAX_LISTED then
    table.insert(comparison.lines, ("  and %d more"):format(comparison.count - MAX_LISTED))
  end
  if comparison.count > 0 then
    return ("Expected the values to be within %g.\n%s"):format(
      tolerance,
      table.concat(comparison.lines, "\n")
    )
  end
end
