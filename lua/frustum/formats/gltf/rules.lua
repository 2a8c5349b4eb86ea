-- The rules that a JSON schema is made of, in the form that bind/codec/schema.c reads. A null in an object is
-- absent.
local fill = require("frustum.tables").fill

local rules = {}

---The list holds the rules for what lies inside.
---@alias frustum.formats.Rule table

rules.number = { kind = "number", expected = "finite number" }
rules.size = { kind = "size", expected = "integer from 0 to 2^32 - 2" }
rules.string = { kind = "string", expected = "string" }
rules.boolean = { kind = "boolean", expected = "boolean" }

---@param ... string|integer
---@return frustum.formats.Rule
function rules.one_of(...)
  local rule = { kind = "choice", expected = "one of " .. table.concat({ ... }, ", ") }
  for i, value in ipairs { ... } do
    rule[i] = type(value) == "string" and { kind = "string", key = value }
      or { kind = "size", length = value }
  end
  return rule
end

---The first of the rules that suits the value's type. If none does, the value is skipped.
---@param ... frustum.formats.Rule
---@return frustum.formats.Rule
function rules.lenient(...)
  return { kind = "either", ... }
end

---@param rule frustum.formats.Rule
---@param key string
---@param value any
---@return frustum.formats.Rule
local function with(rule, key, value)
  local copy = fill({}, rule)
  copy[key] = value
  return copy
end

---For a field of an object or a map that the document can do without. If anything in its value is wrong, the
---field is absent and the problem is reported. It may not hold a collection, or lie in a record.
---@param rule frustum.formats.Rule
---@return frustum.formats.Rule
function rules.dispensable(rule)
  return with(rule, "dispensable", 1)
end

---@param each frustum.formats.Rule
---@param length? integer
---@return frustum.formats.Rule
function rules.list(each, length)
  return { kind = "list", expected = length and "array of " .. length or "array", length = length, each }
end

---An object with any keys.
---@param each frustum.formats.Rule
---@return frustum.formats.Rule
function rules.map(each)
  return { kind = "map", expected = "object", each }
end

---Other keys are skipped.
---@param fields table<string, frustum.formats.Rule>
---@param ... string The keys that are required.
---@return frustum.formats.Rule
function rules.object(fields, ...)
  local keys, is_required = {}, {}
  for key in pairs(fields) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  for _, key in ipairs { ... } do
    is_required[key] = true
  end
  local rule = { kind = "object", expected = "object", required = 0 }
  for i, key in ipairs(keys) do
    rule[i] = with(fields[key], "key", key)
    rule.required = rule.required + (is_required[key] and 2 ^ (i - 1) or 0)
  end
  return rule
end

local numbers, count = {}, 0

---@param name string
---@return integer
local function number_of(name)
  if not numbers[name] then
    numbers[name], count = count, count + 1
  end
  return numbers[name]
end

---An index or a key of a collection. It is replaced by that item or, if the item is a record, by its number.
---@param collection string
---@return frustum.formats.Rule
function rules.reference(collection)
  return {
    kind = "reference",
    expected = "index of one of the " .. collection,
    collection = number_of(collection),
  }
end

---An array or an object of objects, which references can name.
---
---With `slots`, the items are records, counted from 1, and make no tables for the collector to walk. The fields
---named in `slots` are packed into the collection's `records`, for `codec.record`: a boolean as 0 or 1, and a
---word as its place among the choices. An item has a table only if it has other fields. `numbers` maps the
---keys of an object to the records' numbers.
---@param name string
---@param each frustum.formats.Rule
---@param slots? string[]
---@return frustum.formats.Rule
function rules.collection(name, each, slots)
  for slot, key in ipairs(slots or {}) do
    for _, field in ipairs(each) do
      field.slot = field.key == key and slot or field.slot
    end
  end
  return {
    kind = "collection",
    expected = "array",
    collection = number_of(name),
    length = slots and #slots,
    each,
  }
end

return rules
