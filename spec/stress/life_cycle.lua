-- States, threads and processes come and go. Only the states made here load the module.
local host = require "host"
local hosted = require "spec.support.hosted"

local unpack = table.unpack or unpack

-- Gives bytes that every parallel part has worked on.
local function frame(threads)
  local F = require "frustum"
  F.threads(threads)
  return require "spec.support.threaded_frame"()
end

-- A joined thread stays in /proc for a moment.
local function assert_threads(expected)
  for _ = 1, 1000 do
    if hosted.count "task" == expected then
      return
    end
    host.sleep_milliseconds(10)
  end
  assert.equal(expected, hosted.count "task")
end

describe("the module", function()
  local expected, threads
  setup(function()
    expected = hosted.run(frame, 1)
    host.run("", "") -- a sanitizer starts a thread of its own along with the first
    host.sleep_milliseconds(100)
    threads = hosted.count "task"
  end)

  after_each(function()
    host.allow_threads()
    assert_threads(threads)
  end)

  it("serves states on several threads at once, which open and close as others render", function()
    local chunks = {}
    for i = 1, 6 do
      chunks[i] = hosted.chunk(function(chunk, rounds)
        local results = {}
        for round = 1, rounds do
          results[round] = require("host").run(chunk)
        end
        return table.concat(results)
      end, hosted.chunk(frame, i), 3)
    end
    for _, result in ipairs { host.run(unpack(chunks)) } do
      assert.is_true(expected:rep(3) == result)
    end
  end)

  it("lasts a thousand rounds of open, render and close", function()
    local chunk = hosted.chunk(function()
      local F = require "frustum"
      F.threads(3)
      local camera = F.orthographic { left = 0, right = 1, bottom = 0, top = 1, near = -1, far = 1 }
      local mesh = F.mesh { positions = { 0, 0, 0, 2, 0, 0, 0, 2, 0 } }
      local target = F.target({ width = 300, height = 300 }):render { camera = camera, { mesh = mesh } }
      return target:depth(299, 0) .. " " .. require("spec.support.hosted").count "task"
    end)
    for _ = 1, tonumber(os.getenv "ROUNDS") or 1000 do
      local depth, running = host.run(chunk):match "(.*) (.*)"
      assert(tonumber(depth) == 0.5 and tonumber(running) > threads)
    end
  end)

  it("makes do with the threads that it can get", function()
    for allowed = 0, 2 do
      host.allow_threads(allowed)
      assert.is_true(expected == hosted.run(frame, 8))
    end
  end)

  it(
    "renders in a forked child and on in its parent, even if another thread was rendering #unsanitized",
    function()
      local forking = hosted.chunk(function()
        require("frustum").threads(3)
        local render = require "spec.support.threaded_frame"
        local before = render()
        for _ = 1, 3 do
          assert(require("host").fork(function()
            assert(render() == before)
          end))
        end
        assert(require("host").fork(function() end))
        return render()
      end)
      assert.is_true(expected == host.run(forking))
      local busy = hosted.chunk(function()
        for _ = 1, 20 do
          require "spec.support.threaded_frame"()
        end
      end)
      assert.is_true(expected == host.run(forking, busy))
    end
  )

  it("uses no processor time while idle", function()
    local seconds = hosted.run(function(dumped)
      local sleep = require("host").sleep_milliseconds
      load(dumped)(8)
      sleep(100)
      local start = os.clock()
      sleep(400)
      return os.clock() - start
    end, string.dump(frame))
    assert.is_true(tonumber(seconds) < 0.02, seconds)
  end)

  for name, is_loaded in pairs { ["works in"] = 1, ["can be first loaded by"] = 0 } do
    it(name .. " a finalizer that is older than it, as the state closes", function()
      local path = os.tmpname()
      finally(function()
        os.remove(path)
      end)
      local chunk = hosted.chunk(function(dumped, saved, loads)
        local function finalize()
          local file = io.open(saved, "wb")
          file:write(load(dumped)(4))
          file:close()
        end
        local proxy = rawget(_G, "newproxy") and _G.newproxy(true) or setmetatable({}, { __gc = true })
        getmetatable(proxy).__gc, package.loaded.kept = finalize, proxy
        return loads == 1 and load(dumped)(4)
      end, string.dump(frame), path, is_loaded)
      -- Nothing can join the threads of a module that is loaded so late, so they stay in another process.
      assert(host.fork(function()
        host.run(chunk)
        host.sleep_milliseconds(10)
      end))
      local file = assert(io.open(path, "rb"))
      assert.is_true(expected == file:read "*a")
      file:close()
    end)
  end
end)
