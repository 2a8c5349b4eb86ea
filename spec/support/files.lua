-- Writes files for specs to load, in a folder of their own.
local F = require "frustum"
local process = require "spec.support.process"

local files = {}

local Folder = {}
Folder.__index = Folder

function files.folder()
  local path = os.tmpname()
  os.remove(path)
  assert(select(2, process.shell("mkdir " .. process.quote(path))))
  return setmetatable({ path = path }, Folder)
end

-- A folder that exists while the enclosing `describe` runs.
function files.folder_for_block()
  local busted, folder = require "busted", setmetatable({}, Folder)
  busted.setup(function()
    folder.path = files.folder().path
  end)
  busted.teardown(function()
    folder:remove()
  end)
  return folder
end

function Folder:shell(command)
  local output, ok = process.shell("cd " .. process.quote(self.path) .. " && " .. command)
  assert(ok, output)
  return output
end

function Folder:remove()
  process.shell("rm -rf " .. process.quote(self.path))
end

function Folder:write(name, contents)
  local file = assert(io.open(self.path .. "/" .. name, "wb"))
  file:write(contents)
  file:close()
  return self.path .. "/" .. name
end

function Folder:read(name)
  local file = assert(io.open(self.path .. "/" .. name, "rb"))
  local contents = file:read("*a")
  file:close()
  return contents
end

function Folder:load(name, contents, options)
  return assert(F.load_model(self:write(name, contents), options))
end

-- The reason why a model is refused, after the path that must start it.
function Folder:refusal(name, contents, options)
  local path = self:write(name, contents)
  local draws, problem = F.load_model(path, options)
  assert(draws == nil, "the file was loaded")
  assert(problem:sub(1, #path + 2) == path .. ": ", problem)
  return problem:sub(#path + 3)
end

function files.pack(type, ...)
  return F.array(type, { ... }):bytes()
end

function files.pack_big_endian(type, ...)
  return F.array(type, files.pack(type, ...), { big_endian = true }):bytes()
end

-- A PNG file of one row, from bytes r, g, b, a.
function files.png(...)
  return F.image({ width = select("#", ...) / 4, height = 1, data = string.char(...) }):encode("png")
end

-- An attribute at each corner of each draw in turn, as a flat list. Positions are where the draws put them.
function files.corners(draws, attribute)
  local list = {}
  for _, draw in ipairs(draws) do
    local mesh = draw.mesh
    local values = mesh[attribute or "positions"](mesh)
    values = F.array("f64", values):gather(mesh:indices(), #values / mesh:vertex_count())
    for _, value in ipairs((attribute and values or draw.model:transform_points(values)):to_table()) do
      list[#list + 1] = value
    end
  end
  return list
end

-- The summed area of the triangles, and the same counting only what faces +z, less what faces away.
function files.area(draws)
  local p, total, facing = files.corners(draws), 0, 0
  for i = 1, #p, 9 do
    local a = F.vec3(p[i], p[i + 1], p[i + 2])
    local normal = (F.vec3(p[i + 3], p[i + 4], p[i + 5]) - a):cross(F.vec3(p[i + 6], p[i + 7], p[i + 8]) - a)
    total, facing = total + normal:length() / 2, facing + normal.z / 2
  end
  return total, facing
end

-- The color that the draws have at a point of the plane z = 0, seen from +z.
function files.pixel(draws, x, y)
  local camera = F.orthographic {
    left = x - 0.01,
    right = x + 0.01,
    bottom = y - 0.01,
    top = y + 0.01,
    near = -1,
    far = 1,
  }
  local target = F.target { width = 1, height = 1, color = "rgba32f" }
  target:render { camera = camera, clear = true, draws }
  return { target:image():get(0, 0) }
end

return files
