-- Loading models beside assimp, and the calls of a mesh.
local F = require "frustum"
local many_parts = require "bench.files.many_parts"
local measure = require "bench.measure"

local BUNNY = "/usr/share/glmark2/models/bunny.obj"
local SCRATCH = os.tmpname()

local function triangles_in(path)
  local count = 0
  for _, draw in ipairs(assert(F.load_model(path))) do
    count = count + draw.mesh:triangle_count()
  end
  return count
end

local function loader(path)
  return function()
    triangles_in(path)
  end
end

local function compare_loading(assimp, name, path)
  local function load_with_assimp()
    return assimp.load(path)
  end
  local function check()
    assert(triangles_in(path) == load_with_assimp(), "the triangle counts differ")
  end
  local peers = { assimp = load_with_assimp }
  measure.compare { name = name, ours = loader(path), peers = peers, goal = 2, check = check }
end

-- Writes the bunny ten times over, side by side, as one mesh.
local function write_ten_bunnies(path)
  local mesh, file = assert(F.load_model(BUNNY))[1].mesh, assert(io.open(path, "wb"))
  local p, indices = mesh:positions():to_table(), mesh:indices():to_table()
  for copy = 0, 9 do
    for i = 1, #p, 3 do
      file:write(("v %.6f %.6f %.6f\n"):format(p[i] + 2 * copy - 9, p[i + 1], p[i + 2]))
    end
    local first = copy * mesh:vertex_count()
    for i = 1, #indices, 3 do
      file:write(("f %d %d %d\n"):format(indices[i] + first, indices[i + 1] + first, indices[i + 2] + first))
    end
  end
  file:close()
  return path
end

-- The file `large` holds ten times what `small` does.
local function time_growth(name, small, large)
  local seconds = measure.times({ loader(small), loader(large) }, 0.5)
  local growth = seconds[2] / seconds[1]
  measure.row {
    name = name,
    ours = measure.duration(seconds[2]),
    peer = measure.duration(seconds[1]) .. " (a tenth of it)",
    ratio = growth,
    goal = "at most 15x",
    met = growth <= 15,
  }
end

-- The name, assimp's name and the extension.
local FORMATS = {
  { "OBJ", nil, "obj" },
  { "text STL", "stl", "stl" },
  { "binary STL", "stlb", "stl" },
  { "text PLY", "ply", "ply" },
  { "binary PLY", "plyb", "ply" },
  { "glTF", "gltf2", "gltf" },
  { "GLB", "glb2", "glb" },
}

local function time_loading(assimp)
  local many
  for _, format in ipairs(FORMATS) do
    local function converted(path, name)
      if not format[2] then
        return path
      end
      local to = ("%s/%s.%s"):format(SCRATCH, name, format[3])
      assimp.convert(path, format[2], to)
      return to
    end
    local name, larger = "load the bunny's " .. format[1], "load ten bunnies in one " .. format[1]
    local path = (measure.wanted(name) or measure.wanted(larger)) and converted(BUNNY, "one")
    compare_loading(assimp, name, path)
    if measure.wanted(larger) then
      many = many or write_ten_bunnies(SCRATCH .. "/many.obj")
      local large = converted(many, "ten")
      assert(triangles_in(large) == 10 * triangles_in(path))
      time_growth(larger, path, large)
    end
  end
end

local function time_many_parts(assimp)
  for _, case in ipairs { { "gltf", "a glTF of 5,000 small meshes" }, { "obj", "an OBJ of 5,000 materials" } } do
    local name, write = "load " .. case[2], many_parts[case[1]]
    if measure.wanted(name) then
      local path, small = write(SCRATCH .. "/parts", 5000), write(SCRATCH .. "/few", 500)
      assert(#F.load_model(path) == 5000)
      compare_loading(assimp, name, path)
      time_growth(name .. ", beside 500", small, path)
    end
  end
end

local function time_meshes()
  local mesh = assert(F.load_model(BUNNY))[1].mesh
  local data = { positions = mesh:positions(), indices = mesh:indices() }
  local order = {}
  math.randomseed(1)
  for i = 1, mesh:triangle_count() do
    local other = math.random(i)
    order[i] = order[other]
    order[other] = i
  end
  local shuffled = F.mesh { positions = data.positions, indices = data.indices:gather(order, 3) }
  local origin, direction, moved = F.vec3(0, 0, 3), F.vec3(0, 0, -1), { positions = data.positions }
  local function pick(target)
    direction:set(math.random() * 0.6 - 0.3, math.random() * 0.6 - 0.3, -1)
    return target:raycast(origin, direction)
  end
  for _ = 1, 1000 do
    pick(mesh)
    pick(shuffled)
  end
  for _, case in ipairs {
    {
      "make the bunny's mesh",
      function()
        F.mesh(data)
      end,
    },
    {
      "update its positions",
      function()
        mesh:update(moved)
      end,
    },
    {
      "compute smooth normals",
      function()
        mesh:update { normals = "smooth" }
      end,
    },
    {
      "make it and cast one ray",
      function()
        pick(F.mesh(data))
      end,
    },
    {
      "update it and cast one ray",
      function()
        pick(mesh:update(moved))
      end,
    },
    {
      "cast a ray",
      function()
        pick(mesh)
      end,
    },
    {
      "cast a ray at shuffled triangles",
      function()
        pick(shuffled)
      end,
    },
  } do
    measure.compare { name = case[1], ours = case[2] }
  end
end

if not io.open(BUNNY) then
  return measure.missing("bunny", "install glmark2-data")
end
assert(os.remove(SCRATCH) and measure.succeeds("mkdir " .. SCRATCH))
measure.heading "Files and meshes"
local assimp = measure.peer("assimp", "install libassimp-dev")
local ok, problem = pcall(function()
  if assimp then
    time_loading(assimp)
    time_many_parts(assimp)
  end
  time_meshes()
end)
os.execute("rm -r " .. SCRATCH)
assert(ok, problem)
