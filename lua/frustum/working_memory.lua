-- Holds the blocks of csrc/bind/blocks.c, and lets go of a large one that no pass has needed for two
-- collections. This is Lua because a finalizer in C could outlive its library when the state closes.
local blocks = setmetatable({ false, false }, { __mode = "v" })
local recent, small = { false, false }, { false, false }
local older = { false, false } -- luacheck: ignore 241 (it only keeps them alive)
local newproxy = rawget(_G, "newproxy") -- on LuaJIT, only userdata have finalizers

---Runs at the end of each collection, as the finalizer of an object that it has made for that purpose.
local function age()
  for kind = 1, #recent do
    older[kind], recent[kind] = recent[kind] or false, false
  end
  if newproxy then
    getmetatable(newproxy(true)).__gc = age
  else
    setmetatable({}, { __gc = age })
  end
end

age()
return { blocks, recent, small }
