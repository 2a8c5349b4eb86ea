-- Writes models of many small parts, as CAD assemblies and game levels are exported.
local F = require "frustum"

local many_parts = {}

local function write(path, pieces)
  local file = assert(io.open(path, "wb"))
  file:write(table.concat(pieces))
  file:close()
  return path
end

local function place_of(i)
  return i % 70 * 2.5, math.floor(i / 70) * 2.5, math.sin(i)
end

-- Each box has its own node, mesh, accessors and buffer views, and one of 20 materials.
function many_parts.gltf(stem, count)
  local box = F.shapes.box()
  local indices = box:indices():to_table()
  for i, index in ipairs(indices) do
    indices[i] = index - 1
  end
  local lists = { nodes = {}, meshes = {}, accessors = {}, bufferViews = {}, materials = {} }
  local data, size, roots = {}, 0, {}
  local function add(kind, format, ...)
    table.insert(lists[kind], format:format(...))
    return #lists[kind] - 1
  end
  local function accessor(values, code, shape, elements, more)
    data[#data + 1] = values:bytes()
    local view = add(
      "bufferViews",
      '{"buffer":0,"byteLength":%d,"byteOffset":%d,"target":%d}',
      #data[#data],
      size,
      code == 5126 and 34962 or 34963
    )
    size = size + #data[#data]
    return add(
      "accessors",
      '{"bufferView":%d,"componentType":%d,"count":%d,%s"type":"%s"}',
      view,
      code,
      elements,
      more or "",
      shape
    )
  end
  for i = 1, 20 do
    add(
      "materials",
      '{"pbrMetallicRoughness":{"baseColorFactor":[%.2f,0.5,0.5,1],"metallicFactor":0}}',
      i / 20
    )
  end
  for i = 1, count do
    local vertices, half = box:vertex_count(), (1 + i / count) / 2
    local bounds = ('"max":[@,@,@],"min":[-@,-@,-@],'):gsub(
      "@",
      ("%.17g"):format(F.array("f32", { half })[1])
    )
    local mesh = add(
      "meshes",
      '{"name":"Box.%d","primitives":[{"attributes":{"POSITION":%d,"NORMAL":%d,"TEXCOORD_0":%d},'
        .. '"indices":%d,"material":%d}]}',
      i,
      accessor(
        F.array("f32", F.scaling(2 * half):transform_points(box:positions())),
        5126,
        "VEC3",
        vertices,
        bounds
      ),
      accessor(box:normals(), 5126, "VEC3", vertices),
      accessor(box:uvs(), 5126, "VEC2", vertices),
      accessor(F.array("u16", indices), 5123, "SCALAR", #indices),
      i % 20
    )
    roots[i] =
      add("nodes", '{"mesh":%d,"name":"Box.%d","translation":[%.17g,%.17g,%.17g]}', mesh, i, place_of(i))
  end
  write(stem .. ".bin", data)
  local json =
    { ('{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[%s]}],'):format(table.concat(roots, ",")) }
  for _, kind in ipairs { "nodes", "materials", "meshes", "accessors", "bufferViews" } do
    json[#json + 1] = ('"%s":[%s],'):format(kind, table.concat(lists[kind], ","))
  end
  json[#json + 1] = ('"buffers":[{"byteLength":%d,"uri":"%s.bin"}]}'):format(size, stem:match "[^/]*$")
  return write(stem .. ".gltf", json)
end

-- Each square has its own object and material.
function many_parts.obj(stem, count)
  local obj, mtl = { ("mtllib %s.mtl\n"):format(stem:match "[^/]*$") }, {}
  for i = 1, count do
    local x, y, z = place_of(i)
    obj[#obj + 1] = ("o Plane.%d\n"):format(i)
    for k = 0, 3 do
      obj[#obj + 1] = ("v %f %f %f\n"):format(x + k % 2, y + math.floor(k / 2), z)
    end
    obj[#obj + 1] = ("usemtl Paint.%d\nf %d %d %d %d\n"):format(i, 4 * i - 3, 4 * i - 2, 4 * i, 4 * i - 1)
    mtl[i] = ("newmtl Paint.%d\nNs 250.000000\nKa 1.000000 1.000000 1.000000\nKd %f 0.500000 0.500000\n"):format(
      i,
      i / count
    ) .. "Ks 0.500000 0.500000 0.500000\nKe 0.000000 0.000000 0.000000\nNi 1.450000\nd 1.000000\nillum 2\n\n"
  end
  write(stem .. ".mtl", mtl)
  return write(stem .. ".obj", obj)
end

return many_parts
