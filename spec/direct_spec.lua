-- LuaJIT's way into the common calls. Other runtimes have only the ordinary bindings, which the other specs cover.
if not (jit and jit.status()) then
  return
end

local F = require "frustum"
local direct_calls = require "spec.support.direct_calls"
local garbage_of = require "spec.support.garbage_of"
local geometry = require "spec.support.geometry"
local process = require "spec.support.process"

-- Whether the JIT compiles the job's loop as one loop, which it cannot do across a call to a lua_CFunction.
local function compiles_to_a_loop(job, ...)
  local has_loop = false
  local function watch(event, trace)
    has_loop = has_loop or event == "stop" and require("jit.util").traceinfo(trace).linktype == "loop"
  end
  jit.flush()
  jit.off() -- and on again, which resets the counters that say when a loop is hot
  jit.on()
  jit.attach(watch, "trace")
  job(...)
  jit.attach(watch)
  return has_loop
end

describe("on LuaJIT", function()
  it("every direct call returns, changes and raises what the ordinary binding does", function()
    local program = ' require("spec.support.direct_calls").print_all()'
    local expected, ok = process.run("jit.off()" .. program)
    assert(ok, expected)
    local next_line = process.run(program):gmatch "[^\n]+"
    for line in expected:gmatch "[^\n]+" do
      assert.equal(line, next_line())
    end
    assert.truthy(expected:find "| false |" and expected:find "a:cross")
  end)

  it("every direct call stays in the trace", function()
    local random = geometry.random(2)
    direct_calls.each(function(name, loop, make_arguments)
      assert(compiles_to_a_loop(loop, 400, make_arguments(random)), name)
    end)
    assert.is_false(compiles_to_a_loop(function(v)
      for _ = 1, 400 do
        v:copy()
      end
    end, F.vec3()))
  end)

  it("reading a field stays in the trace, and makes no garbage outside one", function()
    local function read(count, value, key)
      for _ = 1, count do
        if value[key] ~= 1 then
          error "misread"
        end
      end
    end
    for value, keys in pairs {
      [F.vec2(0, 1)] = { "y", 2 },
      [F.vec3(0, 0, 1)] = { "z", 3 },
      [F.vec4(1, 0, 0, 0)] = { "x", 1 },
      [F.quat()] = { "w", 4 },
      [F.plane(0, 1, 0, 0)] = { "b", 2 },
    } do
      for _, key in ipairs(keys) do
        assert.is_true(compiles_to_a_loop(read, 400, value, key))
        assert.equal(0, garbage_of(read, 3, value, key))
      end
    end
  end)

  it("a NaN whose bits spell another type is still a number", function()
    for high = 0xF8, 0xFF do
      local array = F.array("f64", string.char(8, 0, 0, 0, 0, 0, high, 0xFF):rep(16))
      local v, m = array:read(1, F.vec3()), array:read(1, F.mat4(), "columns")
      for _, value in ipairs { array[1], v.x, v:dot(v), m:get(1, 1), (v:unpack()) } do
        assert.is_true(type(value) == "number" and value ~= value)
      end
    end
  end)

  it("numbered fields, unpack and an array's ipairs stay in the trace", function()
    local v, select = F.vec3(1, 2, 3), select
    assert.is_true(compiles_to_a_loop(function(array)
      for _, value in array:ipairs() do
        v[2] = v[2] + value + select(3, v:unpack())
      end
    end, F.array("f32", 400)))
    assert.equal(1202, v.y)
  end)

  it("no direct call makes garbage outside a trace", function()
    local random = geometry.random(3)
    direct_calls.each(function(name, loop, make_arguments)
      assert(garbage_of(loop, 3, make_arguments(random)) == 0, name)
    end)
  end)

  it("a value that has only borrowed a metatable is an error", function()
    local v, array = F.vec3(), F.array("f32", 3)
    for _, real in ipairs { v, array } do
      local metatable, proxy = getmetatable(real), newproxy(true)
      getmetatable(proxy).__metatable = metatable
      for _, fake in ipairs { proxy, setmetatable({}, metatable), array:pointer(), io.stdout, 1, F.mat4() } do
        geometry.refuses("'self'", metatable.__index, fake, 1)
        geometry.refuses("'self'", metatable.__newindex, fake, 1, 0)
        geometry.refuses("'out'", v.add, v, v, fake)
      end
    end
  end)

  it("an error names the call and the caller's line", function()
    local _, message = pcall(function()
      F.vec3():add(F.vec3(), F.vec2())
    end)
    assert.matches("direct_spec.lua:%d+: bad argument 'out' to 'add'", message)
  end)

  it("an array's pointer reaches its elements", function()
    local array = F.array("f32", 3)
    require("ffi").cast("float *", array:pointer())[2] = 7
    assert.equal(7, array[3])
  end)
end)
