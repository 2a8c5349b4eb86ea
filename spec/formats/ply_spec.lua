local F = require "frustum"
local files = require "spec.support.files"
require "frustum.busted"

local XYZ = "property float x\nproperty float y\nproperty float z\n"
local FACES = "element face 1\nproperty list uchar int vertex_indices\n"
local TRIANGLE = { 0, 0, 0, 1.5, 0, 0, 0, -2, 0.25 }
local VERTICES = "0 0 0\n1.5 0 0\n0 -2 0.25\n"

local function ply(format, elements, data)
  return ("ply\nformat %s 1.0\ncomment end_header is below\n%send_header\n"):format(format, elements) .. data
end

local function text(elements, data)
  return ply("ascii", "element vertex 3\n" .. XYZ .. elements, VERTICES .. data)
end

local function binary(format, pack)
  local elements = "element camera 1\nproperty list ushort double junk\nelement vertex 3\nproperty short flag\n"
    .. "property double z\nproperty float32 x\nproperty float y\n"
    .. FACES
    .. "property uchar kind\n"
  local data = pack("u16", 2) .. pack("f64", 7, 7)
  for i = 1, 9, 3 do
    data = data
      .. pack("i16", -1)
      .. pack("f64", TRIANGLE[i + 2])
      .. pack("f32", TRIANGLE[i], TRIANGLE[i + 1])
  end
  return ply(format, elements, data .. "\3" .. pack("i32", 0, 1, 2) .. "\9")
end

describe("PLY", function()
  local folder = files.folder_for_block()

  for name, contents in pairs {
    ["text"] = text(FACES, "3 0 1 2\n"),
    ["text with CRLF, blank lines and a byte order mark"] = "\239\187\191"
      .. text(FACES, "\n 3\t0 1 2 "):gsub("\n", "\r\n"),
    ["extra elements and lists"] = text(
      FACES .. "element note 2\nproperty list uchar float words\n",
      "3 0 1 2\n0\n2 1 1\n"
    ),
    ["little-endian data with extras"] = binary("binary_little_endian", files.pack),
    ["big-endian data with extras"] = binary("binary_big_endian", files.pack_big_endian),
    ["no faces, as points"] = text("", ""),
    ["an empty list of faces, as points"] = text(FACES:gsub("1", "0"), ""),
  } do
    it("reads " .. name, function()
      assert.same(TRIANGLE, files.corners(folder:load("a.ply", contents)))
    end)
  end

  it("keeps a first data byte of 0x0A after any line end", function()
    local header = ply("binary_little_endian", "element vertex 1\n" .. XYZ:gsub("float", "uchar"), "")
    for _, ending in ipairs { "\n", "\r\n", "\r" } do
      assert.same(
        { 10, 13, 32 },
        files.corners(folder:load("a.ply", header:gsub("\n", ending) .. "\10\13\32"))
      )
    end
  end)

  it("reads normals, uvs and sRGB colors", function()
    local properties = "property float nx\nproperty float ny\nproperty float nz\nproperty float s\nproperty float t\n"
      .. "property uchar red\nproperty uchar green\nproperty uchar blue\n"
    local mesh = folder:load(
      "a.ply",
      ply("ascii", "element vertex 1\n" .. XYZ .. properties, "1 2 3 0 1 0 0.5 0.25 255 128 1")
    )[1].mesh
    assert.is_close({ { 0, 1, 0 }, { 0.5, 0.75 } }, { mesh:normals(), mesh:uvs() })
    assert.is_close({ F.srgb("#ff8001"):unpack() }, mesh:colors())
  end)

  it("reads the colors, uvs and texture of faces", function()
    folder:write("skin 1.png", files.png(1, 2, 3, 255))
    local properties =
      "property list uchar float texcoord\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
    local draws = folder:load(
      "a.ply",
      text("comment TextureFile skin 1.png\n" .. FACES .. properties, "3 2 1 0 6 0 0 1 0 1 1 0 255 0")
    )
    assert.same({ 0, -2, 0.25, 1.5, 0, 0, 0, 0, 0 }, files.corners(draws))
    assert.same({ 0, 1, 1, 1, 1, 0 }, files.corners(draws, "uvs"))
    assert.same({ 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1 }, files.corners(draws, "colors"))
    assert.is_userdata(draws[1].uniforms.map)
  end)

  it("gives each face the texture that its texnumber names", function()
    folder:write("red.png", files.png(255, 0, 0, 255))
    folder:write("blue.png", files.png(0, 0, 255, 255))
    local header = "comment TextureFile red.png\ncomment TextureFile blue.png\nelement vertex 5\n"
      .. XYZ
      .. FACES:gsub("1", "2")
      .. "property list uchar float texcoord\nproperty int texnumber\n"
    local faces = "4 1 3 4 2 8 0 0 1 0 1 1 0 1 1\n3 0 1 2 6 0 0 1 0 0 1 0\n"
    local draws = folder:load("a.ply", ply("ascii", header, "-1 0 0\n0 0 0\n0 1 0\n1 0 0\n1 1 0\n" .. faces))
    for _, draw in ipairs(draws) do
      draw.shader = F.shaders.unlit
    end
    assert.same(
      { { 1, 0, 0, 1 }, { 0, 0, 1, 1 } },
      { files.pixel(draws, -0.2, 0.2), files.pixel(draws, 0.9, 0.9) }
    )
  end)

  it("takes an alpha that is 0 everywhere as opaque, and blends any other", function()
    local function over_blue(alpha)
      local colors = "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n"
      local vertices = ("0 0 0@1 0 0@0 1 0@"):gsub("@", " 255 0 0 " .. alpha .. "\n")
      local draw = folder:load(
        "a.ply",
        ply("ascii", "element vertex 3\n" .. XYZ .. colors .. FACES, vertices .. "3 0 1 2")
      )[1]
      draw.shader = F.shaders.unlit
      local blue = { mesh = F.shapes.box(), model = F.translation { 0, 0, -1.2 }, shader = F.shaders.unlit }
      blue.uniforms = { color = { 0, 0, 1 } }
      return files.pixel({ draw, blue }, 0.2, 0.2)
    end
    assert.is_close({ { 1, 0, 0, 1 }, { 0.2, 0, 0.8, 1 } }, { over_blue(0), over_blue(51) }, 1e-3)
  end)

  it("reads concave polygons, strips and edges", function()
    local function load(elements, data)
      return folder:load(
        "a.ply",
        ply("ascii", "element vertex 4\n" .. XYZ .. elements, "0 0 0\n2 1 0\n4 0 0\n2 4 0\n" .. data)
      )
    end
    assert.same({ 6, 6 }, { files.area(load(FACES, "4 0 1 2 3")) })
    local strips = load("element tristrips 1\nproperty list int int vertex_indices\n", "8 0 1 3 2 -1 0 1 3")
    assert.same({ 1, 2, 4, 2, 3, 4, 1, 2, 4 }, strips[1].mesh:indices():to_table())
    assert.same(
      { 2, 1, 0, 2, 4, 0 },
      files.corners(load("element edge 1\nproperty int vertex1\nproperty int vertex2\n", "1 3"))
    )
  end)

  it("gives the place of a fault", function()
    for contents, problem in pairs {
      [text(FACES, "3 0 1 3\n")] = 'line 14: index 3 is out of range for 3 vertices, in element "face"',
      [text(FACES, "3 0 1 -1\n")] = "line 14: index -1 is out of range",
      [text(FACES, "3 0 1")] = "line 14: number expected, got the end of the file",
      [text(FACES, "3 0 1 2 1")] = 'line 14: the end of the line expected, got "1"',
      [text(FACES, "4000000000 0 1 2")] = "a list has a bad length",
      [ply("binary_big_endian", "element vertex 4000000000\n" .. XYZ, "")] = "offset 149: the file is too short",
      [ply("ascii", "element vertex -1\n", "")] = "line 4: a name and a count",
      [ply("ascii", "element vertex 1\nproperty half x\n", "1")] = "line 5: a known type",
      [ply("ascii", "element vertex 1\nproperty int w\n", "1")] = "the vertices have no x, y and z",
      ["ply\nformat ascii 1.0\n"] = 'line 2: "end_header" expected',
      ["ply\n" .. ("x"):rep(2 ^ 20)] = "over the limit of 1 MiB",
    } do
      assert.matches(problem, folder:refusal("a.ply", contents), 1, true)
    end
  end)

  it("refuses binary data that is cut short anywhere", function()
    local contents = binary("binary_little_endian", files.pack)
    for length = #contents - 86, #contents - 1 do
      assert.matches("^offset %d+: ", folder:refusal("a.ply", contents:sub(1, length)))
    end
  end)
end)
