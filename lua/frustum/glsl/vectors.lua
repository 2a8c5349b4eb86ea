-- A shader's graph has a node for each scalar, and people read vectors. This joins the nodes that are used side
-- by side and have the same op, from the results back to the inputs, as in Larsen and Amarasinghe's SLP.
local form_of = require "frustum.glsl.forms"

---One number or vector of the code: a variable that is there already, or an op with operands.
---@class frustum.glsl.value: frustum.glsl.form
---@field size integer
---@field text? string a variable's name, or an expression once it is written
---@field node? frustum.shader.node the first of those that it stands for

---Where a node is found: a value, and the number of its component.
---@alias frustum.glsl.place { value: frustum.glsl.value, lane: integer }

---@alias frustum.glsl.finder fun(n: frustum.shader.node): frustum.glsl.value?, integer?

local function by_age(a, b)
  return a.id < b.id
end

-- The nodes that need code, each after its operands, and their forms.
local function gather(results, places, find, has_quads)
  local nodes, forms, parts = {}, {}, {}
  local function visit(n)
    if n.op == "constant" or places[n] or forms[n] then
      return
    end
    local value, lane = find(n)
    if value then
      places[n] = { value = value, lane = lane or 1 }
    elseif n.op == "part" then
      parts[n] = true
      visit(n[1])
    else
      nodes[#nodes + 1], forms[n] = n, form_of(n, has_quads)
    end
  end
  local function visit_all(tuples)
    for _, tuple in ipairs(tuples) do
      for _, n in ipairs(tuple) do
        visit(n)
      end
    end
  end
  visit_all(results)
  for _, n in ipairs(nodes) do
    visit_all(forms[n].operands)
  end
  table.sort(nodes, by_age)
  return nodes, forms, parts
end

-- Nodes of one height cannot depend on each other, so neither can the vectors that they are joined in.
local function measure(nodes, forms)
  local heights = {}
  for _, n in ipairs(nodes) do
    heights[n] = 1
    for _, tuple in ipairs(forms[n].operands) do
      for _, operand in ipairs(tuple) do
        heights[n] = math.max(heights[n], 1 + (heights[operand.op == "part" and operand[1] or operand] or 0))
      end
    end
  end
  return heights
end

local function join(members, forms, places)
  local form = forms[members[1]]
  local value = { op = form.op, texture = form.texture, node = members[1], operands = form.operands }
  value.size = form.size or #members
  for lane, n in ipairs(members) do
    places[n] = { value = value, lane = lane }
    for i = 1, lane > 1 and #form.operands or 0 do
      form.operands[i][lane] = forms[n].operands[i][1]
    end
  end
end

---@param results frustum.glsl.tuple[]
---@param find frustum.glsl.finder gives the variable and component that hold a node already, if any do
---@param has_quads boolean
---@return table<frustum.shader.node, frustum.glsl.place> places of all but constants
return function(results, find, has_quads)
  local places = {}
  local nodes, forms, parts = gather(results, places, find, has_quads)
  local heights = measure(nodes, forms)

  local function fits(members, n)
    local first = members[1] or n
    for _, member in ipairs(members) do
      if member == n then
        return false
      end
    end
    return forms[n]
      and not places[n]
      and not forms[n].size
      and forms[n].op == forms[first].op
      and heights[n] == heights[first]
      and n.scope == first.scope
  end

  local function claim(tuples)
    for _, tuple in ipairs(tuples) do
      local at = 1
      while at < #tuple do
        local members = {}
        while tuple[at + #members] and fits(members, tuple[at + #members]) do
          members[#members + 1] = tuple[at + #members]
        end
        if #members > 1 then
          join(members, forms, places)
        end
        at = at + math.max(#members, 1)
      end
    end
  end

  table.sort(nodes, function(a, b)
    return heights[a] > heights[b] or heights[a] == heights[b] and a.id < b.id
  end)
  claim(results)
  for _, n in ipairs(nodes) do
    if not places[n] then
      join({ n }, forms, places)
    end
    claim(places[n].value.operands)
  end
  for part in pairs(parts) do
    places[part] = { value = places[part[1]].value, lane = part.detail }
  end
  return places
end
