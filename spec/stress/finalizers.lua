-- Whatever allocates may run a finalizer, and so any Lua code, in the middle of a call.
local F = require "frustum"
local digest = require "spec.support.digest"
local files = require "spec.support.files"
local type_of = require("frustum.options").type_of

-- The calls in C allocate less often than this.
local MOST_INTERRUPTIONS = 12

-- Empties the tables, and changes the objects, among some arguments. Adds those objects to `objects`.
local function spoil(value, objects)
  local name = type_of(value)
  if name == "table" and not getmetatable(value) then
    for key, item in pairs(value) do
      value[key] = nil
      spoil(item, objects)
    end
  elseif name == "array" then
    value:update {}
  elseif name == "mesh" then
    local zeros = ("\0"):rep(4 * value:vertex_count())
    objects[#objects + 1] = value:update { normals = zeros:rep(3), colors = zeros:rep(4) }
  elseif name == "target" then
    objects[#objects + 1] = value:distance_image() and value
  end
end

-- Makes a call, during which the collector runs at every chance, and calls `interrupt` at the nth.
local function call_interrupted(n, interrupt, ...)
  local count, is_over = 0, false
  local trigger = {}
  function trigger.__gc()
    count = count + (is_over and 0 or 1)
    if count == n and not is_over then
      interrupt()
    end
    if not is_over then
      setmetatable({}, trigger)
    end
  end
  collectgarbage("incremental", 1, 1000, 40)
  collectgarbage()
  setmetatable({}, trigger)
  local results = { pcall(...) }
  is_over = true
  collectgarbage("incremental", 200, 100, 13)
  return count >= n, results
end

describe("a finalizer", function()
  local folder = files.folder()
  teardown(function()
    folder:remove()
  end)

  local calls_in_c = {} -- those in Lua cannot corrupt memory
  for _, call in ipairs(require "spec.support.calls"(folder)) do
    calls_in_c[#calls_in_c + 1] = debug.getinfo((call[2]()), "S").what == "C" and call or nil
  end

  for _, call in ipairs(calls_in_c) do
    it("may repeat " .. call[1] .. " during it, and then spoil its arguments", function()
      for n = 1, MOST_INTERRUPTIONS do
        local arguments, objects = { call[2]() }, {}
        local was_reached, results = call_interrupted(n, function()
          objects[1] = { pcall(table.unpack(arguments)) }
          for i = 2, #arguments do
            spoil(arguments[i], objects)
          end
        end, table.unpack(arguments))
        collectgarbage()
        assert.equal(digest(arguments, objects, results), digest(arguments, objects, results))
        if not was_reached then
          assert(results[1], results[2])
          break
        end
      end
    end)
  end

  it("keeps what it gives a mesh that is being given something else", function()
    local colors = F.array("f32", { 1, 2, 3, 4 })
    for n = 1, MOST_INTERRUPTIONS do
      local mesh = F.mesh { positions = { 0, 0, 0 }, primitive = "points" }
      local was_reached = call_interrupted(n, function()
        mesh:update { colors = colors }
      end, mesh.update, mesh, { uvs = { 0, 0 } })
      collectgarbage()
      assert.equal(was_reached and colors:bytes(), mesh:has "colors" and mesh:colors():bytes())
    end
  end)
end)
