-- What LuaJIT gains from calls that stay in the trace. On another Lua, it runs itself on $BUILD/luajit.
if not jit then
  local measure = require "bench.measure"
  local build = (os.getenv "BUILD" or "build") .. "/luajit"
  if not package.searchpath("frustum.core", build .. "/?.so") then
    return measure.missing("LuaJIT", "run `make LUA=luajit BUILD=" .. build .. "`")
  end
  return assert(measure.succeeds 'BUILD="${BUILD:-build}/luajit" luajit bench/run.lua luajit')
end

-- The ordinary bindings, before loading the rest of the module wraps them.
local core = require "frustum.core"
local holders, ordinary = { core }, {}
for _, value in ipairs { core.vec3(), core.quat(), core.mat4(), core.array("f32", 1) } do
  table.insert(holders, getmetatable(value))
  table.insert(holders, getmetatable(value).methods)
end

local function snapshot(copies)
  for _, holder in ipairs(holders) do
    copies[holder] = {}
    for key, value in pairs(holder) do
      copies[holder][key] = value
    end
  end
  return copies
end
snapshot(ordinary)

local F = require "frustum"
local ffi = require "ffi"
local measure = require "bench.measure"

local direct, CALLS = snapshot {}, 20000

-- A loop around a statement, which first puts one kind of binding in place.
local function loop(statement, bindings)
  local source =
    "local F, a, b, v, q, m, out, array, dt = ... for i = 1, %d do %s end return a, v, out, array, dt"
  local run = assert(loadstring(source:format(CALLS, statement)))
  local a, b, v, q = F.vec3(1, 2, 3), F.vec3(3, 1, 2), F.vec3(), F.quat_from_euler(1, 2, 3)
  local m, out, array = F.rotation(q), F.mat4(), F.array("f32", CALLS)
  return function()
    for holder, functions in pairs(bindings) do
      for key, value in pairs(functions) do
        holder[key] = value
      end
    end
    return run(core, a, b, v, q, m, out, array, 1 / 60)
  end
end

-- All that a statement may have changed.
local function outcome(a, v, out, array, dt)
  return F.vec3(a.x, array[CALLS], dt), v, out
end

local function compare(statement, goal)
  local ours, theirs = loop(statement, direct), loop(statement, ordinary)
  measure.compare {
    name = "`" .. statement .. "`",
    ours = ours,
    peers = { ["our bindings through Lua's C API"] = theirs },
    goal = goal,
    count = CALLS,
    check = function()
      local expected = { outcome(theirs()) }
      for i, value in ipairs { outcome(ours()) } do
        assert(value:is_close(expected[i]), statement .. ": the bindings disagree")
      end
    end,
  }
end

measure.heading "LuaJIT: single calls"
compare("a.x = a.x + b.x * dt", 10)
compare("dt = dt + b.y", 10)
compare("array[i] = array[i] + dt", 10)
compare("a:add(b, v)", 10)
compare("a:cross(b, v)", 10)
compare("a:lerp(b, dt, v)", 10)
compare("a:normalize(v)", 10)
compare "q:mul(a, v)"
compare "m:mul(m, out)"
compare "m:transform_point(a, v)"
compare "F.compose(a, q, b, out)"
compare "v = a:add(b)"

-- As a LuaJIT programmer would write it, taking the rotations to be of unit length.
local function compose_by_hand(count, translations, rotations, scales, matrices)
  for i = 0, count - 1 do
    local t, q, s, m = translations + 3 * i, rotations + 4 * i, scales + 3 * i, matrices + 16 * i
    local x, y, z, w, sx, sy, sz = q[0], q[1], q[2], q[3], s[0], s[1], s[2]
    local x2, y2, z2 = x + x, y + y, z + z
    local xx, yy, zz, xy, xz, yz, wx, wy, wz =
      x * x2, y * y2, z * z2, x * y2, x * z2, y * z2, w * x2, w * y2, w * z2
    m[0], m[1], m[2], m[3] = (1 - yy - zz) * sx, (xy + wz) * sx, (xz - wy) * sx, 0
    m[4], m[5], m[6], m[7] = (xy - wz) * sy, (1 - xx - zz) * sy, (yz + wx) * sy, 0
    m[8], m[9], m[10], m[11] = (xz + wy) * sz, (yz - wx) * sz, (1 - xx - yy) * sz, 0
    m[12], m[13], m[14], m[15] = t[0], t[1], t[2], 1
  end
end

local COUNT = 5000
local translations, rotations, scales =
  F.array("f32", 3 * COUNT), F.array("f32", 4 * COUNT), F.array("f32", 3 * COUNT)
local ours, theirs = F.array("f32", 16 * COUNT), F.array("f32", 16 * COUNT)
for i = 1, COUNT do
  translations:write(3 * i - 2, { i, math.sin(i), -i })
  rotations:write(4 * i - 3, F.quat_from_euler(i, 2 * i, 3 * i))
  scales:write(3 * i - 2, { 1, 2 + math.cos(i), 3 })
end

local function floats(array)
  return ffi.cast("float *", array:pointer())
end
local t, q, s, m = floats(translations), floats(rotations), floats(scales), floats(theirs)

local case = { name = "`F.compose_all` of 5,000", goal = 3, count = COUNT, per = "object", peers = {} }
function case.ours()
  F.compose_all(translations, rotations, scales, ours)
end
case.peers["a hand-written FFI loop"] = function()
  compose_by_hand(COUNT, t, q, s, m)
end
function case.check()
  case.ours()
  compose_by_hand(COUNT, t, q, s, m)
  for i = 1, #ours do
    assert(math.abs(ours[i] - theirs[i]) < 1e-5, "the matrices differ")
  end
end
F.threads(1)
measure.heading "LuaJIT: bulk calls, on one thread"
measure.compare(case)
