-- Fails each allocation in turn. Lua collects and asks again, so it takes two refusals to fail one.
local digest = require "spec.support.digest"
local files = require "spec.support.files"
local host = require "host"
local hosted = require "spec.support.hosted"

local ONE, ALL_THE_REST = 2, 2 ^ 30

-- Tracing a shader or drawing a scene takes thousands of allocations. Once a call has had its share of the time,
-- the rest of them are sampled at doubling intervals.
local SECONDS_FOR_A_CALL = tonumber(os.getenv "ALLOCATION_SECONDS" or "0.3")
local TRIES_EVERY_ONE = os.getenv "EVERY_ALLOCATION"

local points = 0

-- Calls `try` with 1, 2, 3... until it says that there was no such allocation.
local function for_each_allocation(try)
  local n, start = 1, os.clock()
  while try(n) do
    local step = os.clock() - start < SECONDS_FOR_A_CALL and 1 + math.floor(n / 100) or n
    n, points = n + (TRIES_EVERY_ONE and 1 or step), points + 1
  end
end

local function assert_memory_error(message, n)
  assert(tostring(message):find("not enough memory"), ("allocation %d gave: %s"):format(n, message))
end

describe("a failed allocation", function()
  local folder = files.folder()
  local calls = require "spec.support.calls"(folder)
  local open_files = hosted.count "fd"
  teardown(function()
    folder:remove()
    print(("\n%d allocation points failed"):format(points))
  end)

  for _, call in ipairs(calls) do
    it("in " .. call[1] .. " is an error, after which the same call works", function()
      local sound = { call[2]() }
      local expected = digest(sound, sound[1](table.unpack(sound, 2)))
      for_each_allocation(function(n)
        local was_reached
        for _, refusals in ipairs { ONE, ALL_THE_REST } do
          local arguments = { call[2]() }
          local results = table.pack(host.starve(n, refusals, table.unpack(arguments)))
          was_reached = results[1]
          if not results[2] then
            assert_memory_error(results[3], n)
            results = table.pack(was_reached, pcall(table.unpack(arguments)))
          end
          assert(
            expected == digest(arguments, table.unpack(results, 3, results.n)),
            ("allocation %d: %s"):format(n, results[3])
          )
        end
        return was_reached
      end)
      assert.equal(open_files, hosted.count "fd")
    end)
  end

  -- These happen once in a state.
  for name, first_use in pairs {
    ["loading the module"] = function()
      return "return tostring(require 'frustum'.vec3(1, 2, 3)), require 'frustum.codec'.scan_number '2'"
    end,
    ["loading the shaders"] = function()
      require "frustum"
      return "return require 'frustum'.target { width = 1, height = 1 }:render({ clear = { 1, 0, 0 } }):image():bytes()"
    end,
    ["the first pass and the first blur"] = function()
      local F = require "frustum"
      F.pass = { camera = F.perspective { fov_y = 1, aspect = 1, near = 0.1, far = 9 }, clear = true }
      for i = 1, 999 do
        F.pass[i] = { mesh = i == 1 and F.shapes.box() or F.pass[1].mesh }
      end
      F.drawn = F.target { width = 2, height = 2 }
      return "local F = require 'frustum' return F.drawn:render(F.pass):image():blur(1):bytes()"
    end,
  } do
    it("in " .. name .. " is an error, and leaves the state sound", function()
      local function starve(prepare, n, refusals)
        local use = load(load(prepare)())
        local was_reached, ok, message = require("host").starve(n, refusals, use)
        assert(ok or message:find("not enough memory"), message)
        return (was_reached and "+" or "-") .. use()
      end
      local expected = hosted.run(starve, string.dump(first_use), 1, 0):sub(2)
      for_each_allocation(function(n)
        local result = hosted.run(starve, string.dump(first_use), n, n % 2 == 0 and ONE or ALL_THE_REST)
        assert.equal(expected, result:sub(2))
        return result:sub(1, 1) == "+"
      end)
    end)
  end
end)
