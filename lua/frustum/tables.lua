-- Helpers for tables and lists. None makes garbage when its tables are reused from frame to frame.
local tables = {}

tables.unpack = rawget(table, "unpack") or rawget(_G, "unpack") -- the second is LuaJIT's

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

---The table under a key of a tree of tables, which it makes if need be.
---@param tree table
---@param key any not nil
---@return table
function tables.branch(tree, key)
  local branch = tree[key]
  if not branch then
    branch = {}
    tree[key] = branch
  end
  return branch
end

---How many matrices a draw's `instances` holds.
---@param instances frustum.bulk
---@return integer
function tables.matrix_count(instances)
  return math.floor(#instances / (type(instances) == "string" and 64 or 16))
end

return tables
