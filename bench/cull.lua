-- Culls scattered boxes and spheres beside C, on one thread, and times what keeps a set up to date and its queries.
local F = require "frustum"
local measure = require "bench.measure"

local cglm = measure.peer("cglm", "install libcglm-dev")
local WORLD = 1000 -- objects lie within this distance of the origin on each axis
local NUMBERS = { boxes = 6, spheres = 4 }
-- cglm has no test of a sphere against a frustum, so that peer is a loop of ours on its planes and its dot product.
local PEER_NAMES = { boxes = "cglm", spheres = "a plain C loop" }
local SIZES = { { 1000, "1000" }, { 100000, "100k" }, { 1000000, "1M" }, { 10000000, "10M" } }

local function scatter(shape, count)
  math.randomseed(count)
  local data, chunk, random = F.array("f32", count * NUMBERS[shape]), {}, math.random
  for first = 0, count - 1, 1000 do
    for i = 0, 999 * NUMBERS[shape], NUMBERS[shape] do
      local size = 0.5 + 4 * random()
      for axis = 1, 3 do
        chunk[i + axis] = (2 * random() - 1) * WORLD
        if shape == "boxes" then
          chunk[i + 3 + axis] = chunk[i + axis] + 2 * size
        else
          chunk[i + 4] = size
        end
      end
    end
    data:write(first * NUMBERS[shape] + 1, chunk)
  end
  return data
end

-- A camera that circles and turns, and sees about a tenth of the world.
local cameras, matrices = {}, {}
for i = 1, 64 do
  local angle = 2 * math.pi * i / 64
  local eye = F.vec3(100 * math.cos(3 * angle), 50 * math.sin(angle), 100 * math.sin(3 * angle))
  local ahead = F.vec3(math.sin(angle), 0.3 * math.sin(5 * angle), math.cos(angle))
  cameras[i] = F.perspective { fov_y = math.rad(60), aspect = 16 / 9, near = 0.5, far = WORLD }
    * F.look_at(eye, eye + ahead)
  matrices[i] = cameras[i]:matrix():bytes "columns"
end

-- cglm works in floats, so it may differ on an object that all but touches a plane.
local function check_agreement(view, set, ours, theirs)
  local votes = {}
  for _, index in ipairs(ours) do
    votes[index] = true
  end
  for _, index in ipairs(theirs) do
    votes[index] = not votes[index] or nil
  end
  for index in pairs(votes) do
    local item, least = { set:get(index) }, math.huge
    for _, plane in ipairs(view:planes()) do
      local normal, corner = plane:normal(), {}
      for axis = 1, 3 do
        corner[axis] = item[#item == 6 and normal[axis] > 0 and axis + 3 or axis]
      end
      least = math.min(least, plane:distance(corner) + (#item == 4 and item[4] or 0))
    end
    assert(math.abs(least) < 5e-4 * WORLD, "the peer and frustum disagree on item " .. index)
  end
  assert(#ours > 0.05 * #set and #ours < 0.15 * #set, "about a tenth should be visible")
end

local function compare_cull(name, goal, shape, data, set, culled)
  local view, visible, listed = cameras[1]:frustum(), F.array("u32", #set), F.array("u32", #set)
  local our_frame, their_frame = 0, 0
  local function ours()
    our_frame = our_frame % #cameras + 1
    return cameras[our_frame]:frustum(view):cull(culled, visible)
  end
  local peer, items, count, list = cglm and cglm["cull_" .. shape], data:pointer(), #set, listed:pointer()
  local function theirs()
    their_frame = their_frame % #cameras + 1
    return peer(matrices[their_frame], items, count, list)
  end
  measure.compare {
    name = name,
    ours = ours,
    peers = { [PEER_NAMES[shape]] = cglm and theirs },
    goal = goal,
    count = #set,
    per = "object",
    check = cglm and function()
      local kept = theirs()
      check_agreement(view, set, ours(), F.array("u32", listed:bytes():sub(1, 4 * kept)))
    end,
  }
end

-- Each case is a name, a goal if it has a peer, and a function of the data and its set.
local function each_case(cases)
  for _, shape in ipairs { "boxes", "spheres" } do
    for _, size in ipairs(SIZES) do
      local data, set
      for _, case in ipairs(cases) do
        local name = case.name:format(size[2] .. " " .. shape)
        if case.takes(size[1], shape) and measure.wanted(name) then
          data = data or scatter(shape, size[1])
          set = set or F[shape](data)
          case.run(name, shape, data, set)
        end
      end
    end
  end
end

local function always()
  return true
end

local function small_and_large_boxes(count, shape)
  return shape == "boxes" and (count == 1000 or count == 1000000)
end

local function upkeep(name, per, make_job)
  return {
    name = name,
    takes = small_and_large_boxes,
    run = function(title, _, data, set)
      measure.compare {
        name = title,
        ours = make_job(data, set),
        count = per == "object" and #set or 1,
        per = per,
      }
    end,
  }
end

F.threads(1)

measure.heading "Culling, on one thread"
each_case {
  {
    name = "cull %s",
    takes = always,
    run = function(name, shape, data, set)
      compare_cull(name, #set == 1000 and 2 or 10, shape, data, set, set)
    end,
  },
  {
    name = "cull a bvh of %s",
    takes = function(count)
      return count == 1000000
    end,
    run = function(name, shape, data, set)
      compare_cull(name, 50, shape, data, set, F.bvh(set))
    end,
  },
}

measure.heading "Upkeep and queries, on one thread"
each_case {
  upkeep("update %s", "object", function(data, set)
    return function()
      set:update(data)
    end
  end),
  upkeep("update %s by their matrices", "object", function(data, set)
    local moved, model = F.boxes(#set), F.rotation({ 1, 2, 3 }, 1)
    local models = F.array("f32", model:bytes("columns"):rep(#set))
    return function()
      moved:update(data, models)
    end
  end),
  upkeep("build a bvh of %s", "object", function(_, set)
    return function()
      F.bvh(set)
    end
  end),
  upkeep("update and refit %s", "object", function(data, set)
    local bvh = F.bvh(set)
    return function()
      set:update(data)
      bvh:refit()
    end
  end),
  upkeep("set one of %s and refit", "call", function(_, set)
    local bvh, index = F.bvh(set), 0
    return function()
      index = (index + 7919) % #set + 1
      set:set(index, set:get(index))
      bvh:refit()
    end
  end),
  upkeep("raycast %s", "ray", function(_, set)
    local bvh, origin, direction, step = F.bvh(set), F.vec3(), F.vec3(), 0
    return function()
      step = step + 1
      cameras[step % 64 + 1]:ray(step % 1920, step % 1080, 1920, 1080, origin, direction)
      bvh:raycast(origin, direction)
    end
  end),
  upkeep("find those near a point in a bvh of %s", "call", function(_, set)
    local bvh, center, found, step = F.bvh(set), F.vec3(), F.array("u32", #set), 0
    return function()
      step = step + 1
      bvh:overlapping_sphere(center:set(step * 37 % WORLD, step * 101 % WORLD, step * 59 % WORLD), 50, found)
    end
  end),
  upkeep("find those near a point in %s", "object", function(_, set)
    local center, found = F.vec3(), F.array("u32", #set)
    return function()
      set:overlapping_sphere(center, 50, found)
    end
  end),
  upkeep("sort %s", "object", function(_, set)
    local sorted, step = F.array("u32", #set), 0
    return function()
      step = step + 1
      cameras[step % 64 + 1]:sort(set, nil, sorted)
    end
  end),
  upkeep("gather the visible matrices of %s", "call", function(_, set)
    local visible = cameras[1]:frustum():cull(set)
    local models, gathered = F.array("f32", 16 * #set), F.array("f32", 16 * #visible)
    return function()
      models:gather(visible, 16, gathered)
    end
  end),
  upkeep("transform both corners of %s", "object", function(data)
    local model, moved = F.rotation({ 1, 2, 3 }, 1), F.array("f32", #data)
    return function()
      model:transform_points(data, moved)
    end
  end),
}
