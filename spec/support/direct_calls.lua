-- Makes a call for every row of csrc/bind/direct.c, with seeded arguments. Only LuaJIT has use for it.
local F = require "frustum"
local core = require "frustum.core"
local geometry = require "spec.support.geometry"

local direct_calls = {}

-- stylua: ignore
local MAKERS = {
  vec2 = function(random) return F.vec2(random.point(3)) end,
  vec3 = function(random, is_second) return random.point(3) + F.vec3(6, 6, 6) * (is_second and 1 or 0) end,
  vec4 = function(random) return F.vec4(random.point(3), 1.5) end,
  quat = function(random) return random.rotation() * 2 end,
  mat4 = function(random) return random.affine(3) end,
  plane = function(random) return F.plane(random.point(1), random.point(1)) end,
  box = function(random) return F.box_of { random.point(5), random.point(5) } end,
  projection = function(random) return random.camera() end,
  frustum = function(random) return random.frustum() end,
  spheres = function() return F.spheres(4) end,
  boxes = function() return F.boxes(4) end,
  array = function(random, _, is_odd)
    local types = { "f32", "f64", "u32", "i8" }
    return F.array(is_odd and types[random.integer(4)] or "f32", 20):write(1, { 5, 6, 7, 8 })
  end,
}

local ODD_NUMBERS = { 0, -1, 0.5, 4, 5, 20, 21, 300, 2 ^ 32, 2 ^ 63, math.huge, 0 / 0 }
local ODD_VALUES = { vec3 = F.vec3(), quat = F.quat(0, 0, 0, 0), box = F.box(), mat4 = F.mat4():set(4, 4, 0) }

local function source_of(row, names)
  local verb, field = row.name:match "^([gs]et)_(%a+)$"
  if field == "length" then
    return "local r = #a"
  elseif field == "element" then
    return verb == "get" and "local r = a[x]" or "local r a[x] = y"
  elseif field and #field == 1 then
    return ("local r a.%s = x"):format(field)
  elseif row.owner then
    return ("local r, s = a:%s(%s)"):format(row.name, table.concat(names, ", ", 2))
  end
  return ("local r, s = F.%s(%s)"):format(row.name, table.concat(names, ", "))
end

-- Calls `visit` with a name, a function of a count and then the arguments, which makes the call that often, and a
-- function that makes the arguments from a `random`. If `is_odd`, some of them are likely to be refused.
function direct_calls.each(visit)
  local index = 1
  while core._direct_row(index) do
    local name, form, _, owner, a, b, c, d = core._direct_row(index)
    local names, metatables = {}, { a = a, b = b, c = c, d = d }
    for letter in form:match("^%w+"):gmatch "." do
      names[#names + 1] = letter
    end
    local call = source_of({ name = name, owner = owner }, names)
    local source =
      "local F = ... return function(n, %s) for i = 1, n do %s if i == n then return r, s end end end"
    local loop = assert(loadstring(source:format(table.concat(names, ", "), "local s " .. call)))(F)
    visit(("%d %s %s"):format(index, a.__name, call), loop, function(random, is_odd)
      local arguments = {}
      for i, letter in ipairs(names) do
        local kind, is_spoilt =
          metatables[letter] and metatables[letter].__name, is_odd and random.integer(4) == 1
        if kind then
          arguments[i] = is_spoilt and ODD_VALUES[kind] and ODD_VALUES[kind]:copy()
            or MAKERS[kind](random, letter == "c", is_odd)
        else
          arguments[i] = letter == "L" and "columns"
            or is_spoilt and ODD_NUMBERS[random.integer(#ODD_NUMBERS)]
            or random.integer(3)
        end
      end
      return unpack(arguments)
    end)
    index = index + 1
  end
end

local function show(value)
  local kind = type(value) == "userdata" and getmetatable(value).__name
  if kind == "array" then
    return table.concat(value:to_table(), " ")
  elseif kind == "spheres" or kind == "boxes" then
    return show(value:bounds() and F.box(value:bounds()))
  end
  return tostring(value)
end

-- Prints what each call returns or raises, and what it leaves in its arguments.
function direct_calls.print_all()
  local random = geometry.random(1)
  direct_calls.each(function(name, loop, make_arguments)
    for round = 1, 12 do
      local arguments = { make_arguments(random, round > 2) }
      local ok, first, second = pcall(loop, 1, unpack(arguments))
      local line = { name, tostring(ok), ok and show(first) or first:match "%b()$" or first, show(second) }
      for _, argument in ipairs(arguments) do
        line[#line + 1] = show(argument)
      end
      print(table.concat(line, " | "))
    end
  end)
end

return direct_calls
