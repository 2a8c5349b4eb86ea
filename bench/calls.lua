-- Times single calls beside an empty C method.
local F = require "frustum"
local measure = require "bench.measure"

local CALLS = 1000

local empty = measure.peer("empty", "install Lua's headers")

local camera = F.perspective { fov_y = 1, aspect = 1.5, near = 0.1, far = 100 }
  * F.look_at({ 1, 2, 9 }, { 0, 0, 0 })
local values = {
  F = F,
  empty = empty,
  a = F.compose({ 1, 2, 3 }, F.quat_from_euler(1, 2, 3), 2),
  b = F.rotation({ 1, 1, 0 }, 1),
  q = F.quat_from_euler(3, 2, 1),
  out = F.mat4(),
  c = F.vec3(1, 0, -2),
  d = F.vec3(2, 1, -1),
  v = F.vec3(),
  camera = camera,
  moved = camera:copy(),
  view = camera:frustum(),
  boxes = F.boxes(100),
  models = F.array("f32", 16),
}

-- A loop around the call itself, on local variables.
local function loop(call)
  local names, fields = {}, {}
  for name in pairs(values) do
    names[#names + 1], fields[#fields + 1] = name, "values." .. name
  end
  local source = "local values = ... return function() local %s = %s for _ = 1, %d do %s end end"
  return assert(load(source:format(table.concat(names, ", "), table.concat(fields, ", "), CALLS, call)))(
    values
  )
end

local function compare(call, goal)
  local ours = loop(call)
  measure.compare {
    name = "`" .. call .. "`",
    ours = ours,
    peers = { ["empty method"] = empty and loop((call:gsub("^[^(]+", "empty:call"))) },
    goal = goal,
    count = CALLS,
    check = function()
      assert(measure.garbage(ours) == 0, call .. " makes garbage")
    end,
  }
end

measure.heading "Single calls, none of which makes garbage"
compare("a:mul(b, out)", 0.5)
compare("a:inverse(out)", 0.5)
compare("view:intersects_sphere(c, 1.5)", 0.5)
compare "view:intersects_box(c, d)"
compare "view:intersects_box(c, d, a)"
compare "a:transform_point(c, v)"
compare "c:add(d, v)"
compare "c:reflect(d, v)"
compare "a:translate(c, out)"
compare "F.compose(c, q, 2, out)"
compare "camera:mul(a, moved)"
compare "camera:frustum(view)"
compare "boxes:set(7, c, d, a)"
compare 'models:write(1, a, "columns")'
