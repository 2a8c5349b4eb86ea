-- The rules that a JSON schema is made of, in the form that bind/codec/json.c reads: a kind, the words for what
-- is expected, the rules for what lies inside, and then whatever else the kind needs. A null in an object is
-- absent.
local rules = {}

---@alias frustum.formats.Rule table

local CHOICE, REFERENCE, EITHER, LIST, MAP, COLLECTION, OBJECT = 5, 6, 7, 8, 9, 10, 11

rules.number = { 1, "finite number" }
rules.size = { 2, "integer from 0 to 2^32 - 1" }
rules.string = { 3, "string" }
rules.boolean = { 4, "boolean" }

---One of the table's keys, which is replaced by its value.
---@param values table
---@return frustum.formats.Rule
function rules.translated(values)
  local keys = {}
  for key in pairs(values) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return { CHOICE, "one of " .. table.concat(keys, ", "), values }
end

---@param ... string|integer
---@return frustum.formats.Rule
function rules.one_of(...)
  local values = {}
  for _, value in ipairs { ... } do
    values[value] = value
  end
  return rules.translated(values)
end

---An index or a key, which is replaced by that item of a collection.
---@param collection string
---@return frustum.formats.Rule
function rules.reference(collection)
  return { REFERENCE, "index of one of the " .. collection, false, collection }
end

---A rule for each of JSON's types. A value of any other is skipped.
---@param by_type { number?: table, string?: table, array?: table, object?: table }
---@return frustum.formats.Rule
function rules.either(by_type)
  by_type[1] = EITHER
  return by_type
end

---@param each frustum.formats.Rule
---@param length? integer
---@return frustum.formats.Rule
function rules.list(each, length)
  return { LIST, length and "array of " .. length or "array", each, length }
end

---An object with any keys.
---@param each frustum.formats.Rule
---@return frustum.formats.Rule
function rules.map(each)
  return { MAP, "object", each }
end

---Other keys are skipped.
---@param fields table<string, frustum.formats.Rule>
---@param ... string The keys that are required.
---@return frustum.formats.Rule
function rules.object(fields, ...)
  return { OBJECT, "object", fields, ... }
end

---An array or an object of objects that references can name.
---@param name string
---@param each frustum.formats.Rule
---@return frustum.formats.Rule
function rules.collection(name, each)
  return { COLLECTION, "array", each, name }
end

return rules
