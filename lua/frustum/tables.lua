-- For tables that are reused from frame to frame.
local tables = {}

---Drops the items of a list after the first `count`.
---@param list table
---@param count integer
function tables.truncate(list, count)
  for i = #list, count + 1, -1 do
    list[i] = nil
  end
end

---Copies a table's own fields into another.
---@param into table
---@param source table
---@return table into
function tables.fill(into, source)
  for key, value in next, source do
    into[key] = value
  end
  return into
end

---Makes a table's own fields the same as another's.
---@param into table
---@param source table
---@return table into
function tables.replace(into, source)
  for key in next, into do
    into[key] = rawget(source, key)
  end
  return tables.fill(into, source)
end

return tables
