-- Drops the instructions whose results nothing reads, and gives each of the other results a row. A row is reused
-- as soon as its value is dead, to keep the rows few and in the cache.
local backend = require "frustum.shader.backend"
local errors = require "frustum.shader.errors"

local function without_dead(listing, outputs)
  local is_read, reversed, kept = {}, {}, {}
  for _, output in pairs(outputs) do
    is_read[output] = true
  end
  for at = #listing, 1, -1 do
    local entry = listing[at]
    local is_live = entry.is_needed or not entry.results[1]
    for _, result in ipairs(entry.results) do
      is_live = is_live or is_read[result]
    end
    for k = 1, is_live and #entry or 0 do
      if type(entry[k]) == "table" then
        is_read[entry[k]] = true
      end
    end
    reversed[#reversed + 1] = is_live and entry or nil
  end
  for at = 1, #reversed do
    kept[at] = reversed[#reversed + 1 - at]
  end
  return kept
end

-- Gives the entry after which each value is dead. One that a loop takes from outside lives to that loop's end.
local function find_deaths(listing)
  local deaths, depths, open, loops = {}, {}, {}, {}
  local function touch(value, entry)
    local loop = loops[(depths[value] or 0) + 1]
    if loop then
      loop[#loop + 1] = value
    end
    deaths[value] = entry
  end
  for _, entry in ipairs(listing) do
    if entry.step == "loop" or entry.step == "when" then
      open[#open + 1], loops[#loops + 1] = entry.step, entry.step == "loop" and {} or nil
    elseif entry.step == "end" and table.remove(open) == "loop" then
      entry.ends_for = table.remove(loops)
      for _, value in ipairs(entry.ends_for) do
        deaths[value] = entry
      end
    end
    for _, operand in ipairs(entry) do
      if type(operand) == "table" then
        touch(operand, entry)
      end
    end
    for _, result in ipairs(entry.results) do
      depths[result] = depths[result] or #loops
      touch(result, entry)
    end
  end
  return deaths
end

---@param listing frustum.shader.entry[]
---@param inputs table[] live from the start
---@param outputs table<any, table> live to the end
---@return frustum.shader.entry[] listing
---@return table<table, integer> rows by value
---@return table<table, frustum.shader.entry> deaths the last entry that needs each value
return function(listing, inputs, outputs)
  listing = without_dead(listing, outputs)
  local deaths = find_deaths(listing)
  for _, output in pairs(outputs) do
    deaths[output] = nil
  end

  local rows, free, row_count, is_released = {}, {}, 0, {}
  local function take(values)
    for _, value in ipairs(values) do
      rows[value] = rows[value] or table.remove(free) or row_count
      row_count = math.max(row_count, rows[value] + 1)
    end
  end
  local function release(values, entry)
    for _, value in ipairs(values) do
      if deaths[value] == entry and rows[value] and not is_released[value] then
        free[#free + 1], is_released[value] = rows[value], true
      end
    end
  end
  take(inputs)
  for _, entry in ipairs(listing) do
    release(entry.ends_for or entry, entry)
    take(entry.results)
    release(entry.results, entry)
  end
  if row_count > backend.MAX_ROWS then
    errors.raise(
      "a shader holds at most %d numbers at once, but this one needs %d",
      backend.MAX_ROWS,
      row_count
    )
  end
  return listing, rows, deaths
end
