-- Every model of Debian's assimp-testmodels in our formats, against the `assimp` command. `make conformance` runs it.
require "frustum.busted"
local F = require "frustum"
local files = require "spec.support.files"
local process = require "spec.support.process"

local ROOT = "/usr/share/assimp/models/"

-- Faulty or unsupported files that assimp reads in part or as noise, and what we say instead.
local REFUSALS = {
  ["PLY/pond.0.ply"] = "too short", -- its binary data has had line ends converted
  ["glTF2/IndexOutOfRange/IndexOutOfRange.gltf"] = "out of range",
  ["glTF2/TestNoRootNode/SceneWithoutNodes.gltf"] = "no geometry",
}

local UNIT_BOX = { 12, F.vec3(-0.5, -0.5, -0.5), F.vec3(0.5, 0.5, 0.5) }

-- Files that assimp refuses or reads wrongly: the triangles and any bounds, from the files' own text.
local CORRECTIONS = {
  ["OBJ/box_UTF16BE.obj"] = UNIT_BOX,
  ["glTF2/wrongTypes/badString.gltf"] = UNIT_BOX, -- the wrong type is in a field that we do not read
  ["glTF2/wrongTypes/badNumber.gltf"] = UNIT_BOX, -- and here in a normal map, which we leave out
  ["glTF2/BoxWithInfinites-glTF-Binary/BoxWithInfinites.glb"] = { 12 },
  ["glTF2/issue_3269/texcoord_crash.gltf"] = { 10 },
  ["glTF2/simple_skin/simple_skin.gltf"] = { 8, F.vec3(-0.5, 0, 0), F.vec3(0.5, 2, 0) }, -- it ignores the skin
  -- It turns the wheels after moving them, which sinks one axle. They stand on the ground.
  ["glTF/CesiumMilkTruck/CesiumMilkTruck.gltf"] = {
    3624,
    F.vec3(-2.43091, 0.00145, -1.396),
    F.vec3(2.438, 2.58437, 1.396),
  },
}

local function read_point(text)
  local x, y, z = text:match("^(%S+) (%S+) (%S+)")
  return F.vec3(tonumber(x), tonumber(y), tonumber(z))
end

-- The triangles and bounds of a model as assimp places it; nothing if it refuses the file. `assimp info` counts an
-- instanced mesh once and bounds it loosely, so they come from an export, which only a point cloud cannot have.
local function measure_with_assimp(folder, path)
  local export = process.quote(folder.path .. "/model.ply")
  if not select(2, process.shell(("assimp export %s %s -tri -ptv"):format(process.quote(path), export))) then
    local info = process.shell(("assimp info %s -r"):format(process.quote(path)))
    local min, max = info:match("Faces: +0\n.*Minimum point +%((.-)%).*Maximum point +%((.-)%)")
    return min and { 0, read_point(min), read_point(max) }
  end
  local header, body = folder:read("model.ply"):match("^(.-)end_header\n(.*)$")
  local vertices, triangles, min, max = tonumber(header:match("element vertex (%d+)")), 0, nil, nil
  for line in body:gmatch("[^\n]+") do
    if vertices > 0 then
      local point = read_point(line)
      vertices, min, max = vertices - 1, point:min(min or point), point:max(max or point)
    elseif line:find("^3 ") then
      triangles = triangles + 1
    end
  end
  return { triangles, min, max }
end

describe("beside assimp", function()
  local folder = files.folder()
  teardown(function()
    folder:remove()
  end)

  local listing, found = process.shell(
    ("cd %s && find * -type f | grep -v ^invalid/ | grep -iE '[.](obj|stl|ply|gltf|glb)$'"):format(ROOT)
  )
  assert(found and select(2, process.shell("assimp version")), "install assimp-utils and assimp-testmodels")

  for name in listing:gmatch("[^\n]+") do
    it(name, function()
      local draws, problem = F.load_model(ROOT .. name)
      local expected = not REFUSALS[name] and (CORRECTIONS[name] or measure_with_assimp(folder, ROOT .. name))
      if not expected then
        assert.is_nil(draws)
        return assert.matches(REFUSALS[name] or name, problem, 1, true)
      end
      local count = 0
      for _, draw in ipairs(assert(draws, problem)) do
        count = count + draw.mesh:triangle_count()
      end
      assert.equal(expected[1], count)
      local min, max = expected[2], expected[3]
      if min then
        assert.is_close({ min, max }, { F.bounds(draws) }, 1e-5 * min:distance(max))
      end
    end)
  end
end)
