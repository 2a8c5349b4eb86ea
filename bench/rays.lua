-- Rays at a mesh, beside Embree's rtcIntersect1 in robust mode. Both sides have one thread.
local F = require "frustum"
local level = require "bench.raster.level"
local measure = require "bench.measure"
local parts = require "bench.raster.parts"

local RAYS = 100000
local CAST_GOAL, BUILD_GOAL = 1, 2

local embree = measure.peer("embree", "install libembree-dev")
local threads = F.threads()

-- From anywhere in the mesh's box, in any direction.
local function incoherent_rays(mesh)
  local random, numbers, min, max = parts.random(1), {}, mesh:bounds()
  for _ = 1, RAYS do
    parts.append(numbers, random(min.x, max.x), random(min.y, max.y), random(min.z, max.z))
    parts.append(numbers, random(-1, 1), random(-1, 1), random(-1, 1))
  end
  return F.array("f32", numbers)
end

local function compare(name, source)
  local positions, indices = source:positions():bytes(), source:indices():to_table()
  for i, index in ipairs(indices) do
    indices[i] = index - 1
  end
  local data = { positions = positions, indices = F.array("u32", indices):bytes(), index_base = 0 }
  local rays, mesh = incoherent_rays(source), nil
  local enough_for_a_tree = rays:bytes():sub(1, 24 * 16)
  local function build()
    mesh = F.mesh(data)
    mesh:raycast_many(enough_for_a_tree)
  end
  local function peer_build()
    embree.build(data.positions, data.indices)
  end
  local t, triangles, peer_t = F.array("f32", RAYS), F.array("u32", RAYS), F.array("f32", RAYS)
  local function cast()
    mesh:raycast_many(rays, t, triangles)
  end
  local function peer_cast()
    embree.cast(RAYS, rays:pointer(), peer_t:pointer(), triangles:pointer())
  end
  -- Embree works in floats, so a ray that grazes an edge may go the other way.
  local function check()
    local differences = 0
    cast()
    peer_build()
    peer_cast()
    for i = 1, RAYS do
      differences = differences + ((t[i] == peer_t[i] or math.abs(t[i] - peer_t[i]) < 1e-3) and 0 or 1)
    end
    assert(differences <= RAYS * 1e-4, name .. ": the hits differ from Embree's")
  end

  name = ("%s, %d triangles"):format(name, #indices / 3)
  F.threads(1)
  build()
  local peers = embree and { Embree = peer_build }
  measure.compare { name = "build " .. name, ours = build, peers = peers, goal = BUILD_GOAL }
  measure.compare {
    name = "cast at " .. name,
    ours = cast,
    peers = embree and { Embree = peer_cast },
    check = embree and check,
    goal = CAST_GOAL,
    count = RAYS,
    per = "ray",
  }
  F.threads(threads)
  measure.compare {
    name = ("cast at %s, %d threads"):format(name, threads),
    ours = cast,
    count = RAYS,
    per = "ray",
  }
end

measure.heading "Incoherent rays at a mesh, one thread"
compare("the level", level.mesh())
if io.open(parts.BUNNY) then
  compare("the bunny", parts.bunny())
else
  measure.missing("scene of the bunny", "install glmark2-data")
end
