-- The everyday functions of plain numbers. They are in Lua, where a call costs less and LuaJIT inlines it.
local options = require "frustum.options"

local type = type

---@class frustum
local F = {}

---The first argument that is no number, as `options.fail` takes it.
---@param names string
---@param ... any
---@return string name, string expected, any value
local function first_other(names, ...)
  local position = 0
  for name in names:gmatch "%S+" do
    position = position + 1
    local value = select(position, ...)
    if type(value) ~= "number" then
      return name, "number", value
    end
  end
  return names, "number", nil
end

---The value, kept within bounds.
---@param value number
---@param low number
---@param high number
---@return number
function F.clamp(value, low, high)
  if type(value) ~= "number" or type(low) ~= "number" or type(high) ~= "number" then
    options.fail("clamp", first_other("value low high", value, low, high))
  end
  return value < low and low or value > high and high or value
end

---The number on the straight line that is exactly `a` at 0 and `b` at 1.
---@param a number
---@param b number
---@param t number
---@return number
function F.lerp(a, b, t)
  if type(a) ~= "number" or type(b) ~= "number" or type(t) ~= "number" then
    options.fail("lerp", first_other("a b t", a, b, t))
  end
  return a * (1 - t) + b * t
end

---The number that lies in the second range as the value does in the first. It is not clamped.
---@param value number
---@param from_low number
---@param from_high number
---@param to_low number
---@param to_high number
---@return number
function F.remap(value, from_low, from_high, to_low, to_high)
  if
    type(value) ~= "number"
    or type(from_low) ~= "number"
    or type(from_high) ~= "number"
    or type(to_low) ~= "number"
    or type(to_high) ~= "number"
  then
    options.fail(
      "remap",
      first_other("value from_low from_high to_low to_high", value, from_low, from_high, to_low, to_high)
    )
  end
  return F.lerp(to_low, to_high, (value - from_low) / (from_high - from_low))
end

---GLSL's smooth step: 0 up to `low`, and 1 from `high` on.
---@param low number
---@param high number
---@param value number
---@return number
function F.smoothstep(low, high, value)
  if type(low) ~= "number" or type(high) ~= "number" or type(value) ~= "number" then
    options.fail("smoothstep", first_other("low high value", low, high, value))
  end
  local t = value == high and 1 or F.clamp((value - low) / (high - low), 0, 1)
  return t * t * (3 - 2 * t)
end

---The value, moved by whole periods to lie from `low` up to, but not including, `high`. Use it for angles.
---@param value number
---@param low number
---@param high number
---@return number
function F.wrap(value, low, high)
  if type(value) ~= "number" or type(low) ~= "number" or type(high) ~= "number" then
    options.fail("wrap", first_other("value low high", value, low, high))
  elseif high <= low then
    options.fail("wrap", "high", "number greater than low", high)
  end
  local wrapped = low + (value - low) % (high - low)
  return wrapped >= high and low or wrapped
end

return F
