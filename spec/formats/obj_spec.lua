local F = require "frustum"
local files = require "spec.support.files"
require "frustum.busted"

local VERTICES = "v 0 0 0\nv 1.5 0 0\nv 0 -2 0.25\n"
local CLEAN = VERTICES .. "f 1 2 3\n"
local TRIANGLE = { 0, 0, 0, 1.5, 0, 0, 0, -2, 0.25 }
local RED_AND_CLEAR = files.png(255, 0, 0, 255, 0, 0, 255, 0)

describe("OBJ", function()
  local folder = files.folder_for_block()

  for name, text in pairs {
    ["nothing odd"] = CLEAN,
    ["a byte order mark"] = "\239\187\191" .. CLEAN,
    ["UTF-16"] = "\255\254" .. CLEAN:gsub(".", "%0\0"),
    ["CRLF"] = CLEAN:gsub("\n", "\r\n"),
    ["bare CR"] = CLEAN:gsub("\n", "\r"),
    ["tabs, indentation and blank lines"] = CLEAN:gsub(" ", " \t"):gsub("\n", " \n\n \t"),
    ["comments after data"] = "# top\n" .. CLEAN:gsub("\n", " # 1 2 3\n"):gsub("3 # 1", "3#1"),
    ["continued lines"] = "v 0 0 \\\n0\nv 1.5\\ \r\n 0 0\nv 0 -2 0.25\nf \\\n1 2\\\n3",
    ["no last line end"] = CLEAN:sub(1, -2),
    ["negative indices"] = "v 9 9 9\n" .. VERTICES .. "f -3 -2 -1\nv 8 8 8\n",
    ["empty slots"] = VERTICES .. "f 1// 2// 3//\n",
    ["faces before vertices"] = "f 1 2 3\n" .. VERTICES,
    ["weights and other spellings"] = "v 0. -0 .0 1\nv +15E-1 0e9 0 0.5\n"
      .. "v 0 -0.000000000000000000000002e+24 0.250000000000000000000001 1\nf 1 2 3",
    ["decimal commas"] = CLEAN:gsub("%.", ","),
    ["other statements"] = "o thing\ng a b\nvp 1\ns off\n" .. CLEAN .. "\26",
  } do
    it("reads a file with " .. name, function()
      local draws = folder:load("Model.OBJ", text)
      assert.same(TRIANGLE, files.corners(draws))
      assert.same({ {}, false }, { draws.warnings, draws[1].mesh:has("normals") })
    end)
  end

  it("rounds numbers as C does", function()
    math.randomseed(5)
    local words, lines = {}, {}
    for i = 1, 900 do
      local format = ("%%.%d%s"):format(math.random(0, 20), i % 2 == 0 and "f" or "e")
      words[i] = format:format((math.random() - 0.5) * 10 ^ math.random(-12, 12))
      lines[i] = (i % 3 == 1 and "\nv " or " ") .. words[i]
      words[i] = tonumber(words[i])
    end
    assert.same(
      F.array("f32", words):to_table(),
      folder:load("a.obj", table.concat(lines))[1].mesh:positions():to_table()
    )
  end)

  it("pairs each corner with its own uv and normal, with v downwards", function()
    local draws = folder:load(
      "a.obj",
      VERTICES .. "vt 0.25 0\nvt 1 0.75 0\nvn 0 0 1\nvn 1 0 0\nf 1/1/1 2/2/1 3/1/1\nf 1/2/2 2/2/1 3/1/1"
    )
    assert.same({ 0.25, 1, 1, 0.25, 0.25, 1, 1, 0.25, 1, 0.25, 0.25, 1 }, files.corners(draws, "uvs"))
    assert.same({ 0, 0, 1, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 1 }, files.corners(draws, "normals"))
    assert.equal(4, draws[1].mesh:vertex_count())
  end)

  it("cuts concave polygons, from any corner and in either direction", function()
    local dart = "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 4 0\n"
    for face, facing in pairs {
      ["1 2 3 4"] = 6,
      ["2 3 4 1"] = 6,
      ["3 4 1 2"] = 6,
      ["3 2 1 4"] = -6,
      ["1 1 2 3 4 4"] = 6,
    } do
      assert.is_close({ 6, facing }, { files.area(folder:load("a.obj", dart .. "f " .. face)) })
    end
    local frame =
      "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\nf 1 2 3 4 1 5 6 7 8 5"
    assert.is_close({ 8, 8 }, { files.area(folder:load("a.obj", frame)) })
  end)

  it("keeps the area of random stars and combs in any plane", function()
    math.randomseed(7)
    for round = 1, 30 do
      local count, points, lines, face, area = math.random(5, 60), {}, {}, "f", 0
      for i = 1, count do
        local angle, radius = 2 * math.pi * i / count, math.random(1, 9)
        points[i] = round % 2 == 0 and { radius * math.cos(angle), radius * math.sin(angle), 0 }
          or i <= 2 and { i == 1 and -count or -3, 0, 0 }
          or { -i, radius, 0 }
      end
      local turn = F.rotation({ math.random(), math.random(), 1 }, round % 3 * 2)
      for i, point in ipairs(points) do
        local after = points[i % count + 1]
        area = area + (point[1] * after[2] - point[2] * after[1]) / 2
        lines[i], face =
          ("v %.17g %.17g %.17g\n"):format(turn:transform_point(point):unpack()), face .. " " .. i
      end
      assert.is_close(area, (files.area(folder:load("a.obj", table.concat(lines) .. face))), 1e-3)
    end
  end)

  it("reads sRGB vertex colors that run to 1 or to 255", function()
    local gray = F.srgb("#333333").x
    for _, text in ipairs {
      "v 0 0 0 1 0.2 0\nv 1 0 0\nv 0 1 0 0 0 1\n",
      "v 0 0 0 255 51 0\nv 1 0 0\nv 0 1 0 0 0 1e3\n",
    } do
      local colors = files.corners(folder:load("a.obj", text .. "f 1 2 3"), "colors")
      assert.is_close({ 1, gray, 0, 1, 1, 1, 1, 1, 0, 0, 1, 1 }, colors)
    end
  end)

  it("reads polylines, points and bare vertices", function()
    local draws = folder:load("a.obj", VERTICES .. "l 1 2 3\np 3\n")
    assert.same({ "lines", "points" }, { draws[1].mesh:primitive(), draws[2].mesh:primitive() })
    assert.same({ 0, 0, 0, 1.5, 0, 0, 1.5, 0, 0, 0, -2, 0.25, 0, -2, 0.25 }, files.corners(draws))
    assert.same(TRIANGLE, files.corners(folder:load("a.obj", VERTICES)))
  end)

  it("smooths where the file or the caller asks, and replaces zero normals", function()
    local flat = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
    local up = { 0, 0, 1, 0, 0, 1, 0, 0, 1 }
    assert.is_close(up, files.corners(folder:load("a.obj", flat .. "s 1\nf 1 2 3"), "normals"))
    assert.is_close(
      up,
      files.corners(folder:load("a.obj", flat .. "f 1 2 3", { normals = "smooth" }), "normals")
    )
    assert.is_close(
      up,
      files.corners(folder:load("a.obj", flat .. "vn 0 0 0\nvn 0 0 1\nf 1//1 2//2 3//1"), "normals")
    )
    assert.is_nil(folder:load("a.obj", flat .. "vn 0 0 0\nf 1//1 2//1 3//1")[1].mesh:normals())
    assert.is_nil(folder:load("a.obj", flat .. "s 1\nf 1 2 3", { normals = "flat" })[1].mesh:normals())
  end)

  it("makes a draw of each group or object, which carries its name", function()
    local draws = folder:load(
      "a.obj",
      VERTICES .. "f 1 2 3\no left door # note\nf 1 2 3\ng knob\nf 1 2 3\ng\nf 1 2 3\no @\ng default\nf 1 2 3"
    )
    local found = {}
    for i, draw in ipairs(draws) do
      found[i] = { draw.name, draw.mesh:triangle_count() }
    end
    assert.same({ { nil, 1 }, { "left door", 2 }, { "knob", 1 }, { "@", 1 } }, found)
  end)

  it("smooths across groups, and keeps a crease", function()
    local roof = "v 0 0 0\nv 0 1 0\nv -1 0 -1\nv 1 0 -1\ng a\nf 1 2 3\ng b\nf 2 1 4\n"
    local function ridge_normal(text, options)
      return folder:load("a.obj", text, options)[2].mesh:normals():gather({ 1 }, 3)
    end
    assert.is_close({ 0, 0, 1 }, ridge_normal("s 1\n" .. roof))
    assert.is_close({ 0, 0, 1 }, ridge_normal(roof, { normals = "smooth", crease = math.rad(100) }))
    local sharp, options =
      { math.sqrt(0.5), 0, math.sqrt(0.5) }, { normals = "smooth", crease = math.rad(80) }
    assert.is_close(sharp, ridge_normal(roof, options))
    local normals = files.corners(folder:load("a.obj", (roof:gsub("g .\n", "")), options), "normals")
    assert.is_close(sharp, { normals[10], normals[11], normals[12] })
  end)

  it("gives the line of a fault", function()
    for text, problem in pairs {
      [VERTICES .. "f 1 2 4"] = 'line 4: vertex index in the range 1 to 3 expected, got "4"',
      [VERTICES .. "\r\n\rf 0 1 2"] = 'line 6: vertex index in the range 1 to 3 expected, got "0"',
      [VERTICES .. "f -4 1 2"] = 'line 4: vertex index in the range 1 to 3 expected, got "-4"',
      [VERTICES .. "f 1 2 4294967297"] = 'line 4: vertex index in the range 1 to 3 expected, got "4294967297"',
      [VERTICES .. "f 1//2 2 3"] = 'line 4: normal index in the range 1 to 0 expected, got "2"',
      [VERTICES .. "f 1 2"] = "line 4: another vertex index expected, got the end of the file",
      [CLEAN .. "v 1 2\n"] = "line 5: number expected, got the end of the line",
      ["v 1 2 %s\n" .. CLEAN] = 'line 1: number expected, got "%s"',
      ["v 1,2,3\n"] = 'line 1: number expected, got "1,2,3"',
      ["<html>\n"] = "the file holds no geometry",
      [""] = "the file is empty",
    } do
      assert.equal(problem, folder:refusal("a.obj", text))
    end
  end)

  describe("materials", function()
    local function load_with(library, statements)
      folder:write("my lib.mtl", library)
      return folder:load(
        "a.obj",
        "mtllib my lib.mtl\n" .. VERTICES .. "vt 0 0\n" .. (statements or "usemtl a\nf 1/1 2/1 3/1")
      )
    end

    it("make one draw each, with the translucent last", function()
      local draws = load_with(
        "\239\187\191newmtl Glass #2\r\n\tKd 0 0.5 1 # blue\r\n\td 0.25\r\n"
          .. "newmtl red paint \nKd 1 0 0\nKs 0.5\nNs 9\nTr 1\nKe 0 1 0",
        "usemtl Glass #2\nf 1 2 3\nusemtl red paint # shiny\nf 1 2 3\nusemtl Glass #2\nf 3 2 1"
      )
      assert.same({
        color = { 1, 0, 0, 1 },
        specular = { 0.5, 0.5, 0.5 },
        shininess = 9,
        emissive = { 0, 1, 0 },
        opaque = true,
      }, draws[1].uniforms)
      assert.same(
        { { 0, 0.5, 1, 0.25 }, "sorted", 2 },
        { draws[2].uniforms.color, draws[2].blend, draws[2].mesh:triangle_count() }
      )
      assert.same({}, draws.warnings)
    end)

    it("find textures behind spaces, backslashes, options and the author's folders", function()
      folder:shell("mkdir -p 'my maps'")
      folder:write("my maps/a b.png", RED_AND_CLEAR)
      folder:write("near.png", RED_AND_CLEAR)
      for _, map in ipairs {
        "my maps\\a b.png",
        "-bm 1 -s 1 1 -clamp on .\\my maps/a b.png",
        "C:\\Work\\near.png",
        "C:\\Work\\my maps\\a b.png",
        '"near.png"',
      } do
        local draws = load_with("newmtl a\nmap_Kd " .. map)
        assert.same({}, draws.warnings)
        assert.is_userdata(draws[1].uniforms.map)
      end
      assert.same(
        { 0.5, 0.75, 0.5, 0.75, 0.5, 0.75 },
        files.corners(load_with("newmtl a\nmap_Kd -o 0.5 0.25 -s 2 2 near.png"), "uvs")
      )
    end)

    it("cut out a hard opacity map and blend a soft one", function()
      folder:write("hard.png", RED_AND_CLEAR)
      folder:write("soft.png", files.png(128, 128, 128, 255))
      assert.equal(F.shaders.phong_cutout, load_with("newmtl a\nmap_Kd hard.png\nmap_d hard.png")[1].shader)
      assert.equal("sorted", load_with("newmtl a\nmap_Kd hard.png\nmap_d soft.png")[1].blend)
    end)

    it("take the channel of an opacity map that -imfchan names, and the color map's own alpha", function()
      folder:write("red.png", files.png(255, 0, 0, 255))
      local function alpha_with(statement)
        local draws = load_with("newmtl a\nmap_Kd red.png\n" .. statement, "usemtl a\nv 0 1 0\nf 1/1 2/1 4/1")
        return files.pixel(draws, 0.1, 0.1)[4], draws[1].blend
      end
      assert.same({ 1 }, { alpha_with "map_d red.png" })
      assert.same({ 1 }, { alpha_with "map_d -imfchan r red.png" })
      assert.same({ 0 }, { alpha_with "map_d -imfchan g red.png" })
      assert.is_close(0.2126, (alpha_with "map_d -imfchan l red.png"), 0.01)
    end)

    it("show the side of a doubled face that looks at the eye, and both sides of the others", function()
      folder:write("sides.mtl", "newmtl front\nKd 1 0 0\nnewmtl back\nKd 0 0 1")
      local square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
      local draws = folder:load(
        "a.obj",
        "mtllib sides.mtl\n"
          .. square
          .. square
          .. "v 2 0 0\nusemtl front\nf 1 2 3 4\nf 2 3 9\nusemtl back\nf 7 6 5 8"
      )
      local function is_red(x)
        local pixel = files.pixel(draws, x, 0.25)
        return pixel[4] == 1 and pixel[1] > pixel[3]
      end
      assert.same({ true, true }, { is_red(0.5), is_red(1.25) })
      for _, draw in ipairs(draws) do
        draw.model = F.rotation({ 0, 1, 0 }, math.pi)
      end
      assert.same({ false, true, 1 }, { is_red(-0.5), is_red(-1.25), files.pixel(draws, -0.5, 0.25)[4] })
    end)

    it("draw a texture upright, through its opacity map", function()
      folder:write(
        "skin.png",
        F.image({ width = 1, height = 2, data = "\255\0\0\255\0\255\0\255" }):encode("png")
      )
      folder:write(
        "holes.png",
        F.image({ width = 1, height = 2, data = "\255\255\255\255\0\0\0\255" }):encode("png")
      )
      folder:write("my lib.mtl", "newmtl a\nmap_Kd skin.png\nmap_d holes.png")
      local draws = folder:load(
        "a.obj",
        "mtllib my lib.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 0 1\nf 1/1 2/1 3/2"
      )
      local upper = files.pixel(draws, 0.1, 0.75)
      assert.is_true(upper[1] > 0.3 and upper[2] < 0.01 and upper[4] == 1)
      assert.same({ 0, 0, 0, 0 }, files.pixel(draws, 0.1, 0.25))
    end)

    it("say what is missing, and the geometry still loads", function()
      local draws = folder:load("b.obj", "mtllib gone.mtl\nusemtl a\n" .. CLEAN)
      assert.same(TRIANGLE, files.corners(draws))
      assert.matches('b.obj: material library "gone.mtl" cannot be read', draws.warnings[1], 1, true)
      assert.matches(
        'texture "gone.png" was left out',
        load_with("newmtl a\nmap_Kd gone.png").warnings[1],
        1,
        true
      )
      assert.matches("not a PNG or JPEG file", load_with("newmtl a\nmap_Kd a.obj").warnings[1], 1, true)
      assert.matches(
        '"map_bump" of material "a" was left out',
        load_with("newmtl a\nmap_Bump x.png").warnings[1]
      )
      assert.matches('material "a" is in no library', load_with("newmtl b").warnings[1], 1, true)
    end)

    it("warn of unread maps in the same order on every run", function()
      local named = {}
      local library = "newmtl a\nPm 1\nrefl x\ndecal x\ndisp x\nnorm x\nbump x\nmap_Ks x"
      for i, warning in ipairs(load_with(library).warnings) do
        named[i] = warning:match('"(.-)"')
      end
      assert.same({ "map_ks", "bump", "norm", "disp", "decal", "refl", "pm" }, named)
    end)
  end)
end)
