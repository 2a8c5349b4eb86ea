-- Errors that point at the user's line, however deep in the tracer they are found.
local options = require "frustum.options"

local errors = {}

local OWN_FOLDER = debug.getinfo(1, "S").source:gsub("errors[.%a]*$", "")

---Where a function is defined, as the prefix of a message.
---@param fn function
---@return string
function errors.definition(fn)
  local info = debug.getinfo(fn, "S")
  return ("%s:%d: "):format(info.short_src, info.linedefined)
end

---The user's function that is being traced.
---@type function?
local running

-- LuaJIT keeps no frame for a function that ends in a call, so the search for the user's line stops here.
local function call_user(fn, ...)
  local first, second = fn(...)
  return first, second
end

---The innermost line outside this folder, as the prefix of a message.
---@return string
function errors.where()
  for level = 2, math.huge do
    local info = debug.getinfo(level, "Slf")
    if not info then
      break
    elseif info.func == call_user and running then
      return errors.definition(running)
    elseif info.currentline > 0 and info.source:sub(1, #OWN_FOLDER) ~= OWN_FOLDER then
      return ("%s:%d: "):format(info.short_src, info.currentline)
    end
  end
  return ""
end

---@param format string
---@param ... any
function errors.raise(format, ...)
  error(errors.where() .. format:format(...), 0)
end

---@param value any
---@return string
function errors.type_name(value)
  local name = options.type_of(value)
  return name == "shader value" and value.type or name
end

---@param name string|integer
---@param fn string
---@param expected string
---@param value any
function errors.bad_argument(name, fn, expected, value)
  local label = type(name) == "number" and "#" .. name or "'" .. name .. "'"
  local got = type(value) == "string" and ('string "%s"'):format(value:sub(1, 40)) or errors.type_name(value)
  local hint = type(value) == "boolean" and "; Lua's == cannot see symbolic values, but sl.eq can" or ""
  errors.raise("bad argument %s to '%s' (%s expected, got %s%s)", label, fn, expected, got, hint)
end

errors.NO_BRANCHES = "a shader runs once, on symbolic values, so Lua cannot branch on them: "
  .. "compare with sl.lt, sl.le, sl.gt, sl.ge or sl.eq, and choose with sl.select"

local last_reworded -- which passes through here again on its way out of a loop

local function reword(message)
  if type(message) ~= "string" or message == last_reworded then
    return message
  end
  local place = message:match("^(.-)attempt to compare number with table")
    or message:match("^(.-)attempt to compare table with number")
  if place then
    return place .. errors.NO_BRANCHES
  elseif message:find("'for' %a+ .*number") or message:find("'for' initial value", 1, true) then
    return message
      .. ": Lua's loops run while the shader is made, so their bounds must be plain numbers; see sl.loop"
  elseif message:find("expected, got shader value", 1, true) then
    return message .. ": only operators and the functions of F.sl take symbolic values"
  end
  return message
end

---Calls a user's function, and rewords what Lua itself says about symbolic values.
---@param fn function
---@param ... any
---@return boolean ok
---@return any result or error
---@return any second result
function errors.try(fn, ...)
  local outer = running
  running = fn
  local ok, result, second = pcall(call_user, fn, ...)
  running = outer
  if not ok then
    last_reworded = reword(result)
    return false, last_reworded
  end
  return true, result, second
end

return errors
