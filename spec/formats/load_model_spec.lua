local F = require "frustum"
local files = require "spec.support.files"
local new_document = require "spec.support.gltf"
local process = require "spec.support.process"
require "frustum.busted"

local TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n"

describe("load_model", function()
  local folder = files.folder_for_block()
  setup(function()
    folder:shell("mkdir -p model/deep model-2")
  end)

  it(
    "asks `read` once for each name, under the folder as it was spelled, down to a lower-case end",
    function()
      local asked = {}
      local archive = {
        ["pak://art/a.obj"] = "mtllib Old\\A.MTL\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl red\nf 1 2 3\n",
        ["pak://art/a.mtl"] = "newmtl red\nKd 1 0 0\n",
      }
      local model = assert(F.load_model("pak://art/a.obj", {
        read = function(path)
          asked[#asked + 1] = path:match("^pak://art/(.*)") or path
          return archive[path]
        end,
      }))
      assert.same({ "a.obj", "Old/A.MTL", "A.MTL", "old/a.mtl", "a.mtl" }, asked)
      assert.same({ 1, 0, 0, 1 }, model[1].uniforms.color)
    end
  )

  it("goes by the name's end, unless it is told the format", function()
    assert.matches("no format was given", folder:refusal("a.dat", TRIANGLE))
    assert.matches("^FBX files are not read; convert it .* `assimp export", folder:refusal("a.FBX", TRIANGLE))
    assert.matches("STEP files are not read; .* FreeCAD", folder:refusal("a.stl", "ISO-10303-21;\nHEADER;"))
    assert.equal(1, #folder:load("a.txt", TRIANGLE, { format = "obj" }))
  end)

  it("tells a missing file from misuse", function()
    assert.same({ nil, "no/such.obj: No such file or directory" }, { F.load_model("no/such.obj") })
    assert.error_matches(function()
      F.load_model("a.obj\0.png")
    end, "bad argument 'path' to 'load_model'")
    assert.error_matches(function()
      F.load_model("a.obj", { smooth = true })
    end, "unknown option")
  end)

  it("keeps the detail of survey coordinates", function()
    local points = { "5000000.01 4000000 10", "5000000.02 4000000 10", "5000000.01 4000000.03 10.5" }
    local header =
      "ply\nformat ascii 1.0\nelement vertex 3\nproperty double x\nproperty double y\nproperty double z\nend_header\n"
    for name, text in pairs {
      ["a.obj"] = "v " .. table.concat(points, "\nv ") .. "\nf 1 2 3",
      ["a.stl"] = "solid\nfacet normal 0 0 1 outer loop vertex "
        .. table.concat(points, " vertex ")
        .. " endloop endfacet endsolid",
      ["a.ply"] = header .. table.concat(points, "\n"),
    } do
      local expected = { 5000000.01, 4000000, 10, 5000000.02, 4000000, 10, 5000000.01, 4000000.03, 10.5 }
      assert.is_close(expected, files.corners(folder:load(name, text)), 1e-7)
    end
    assert.equal(F.mat4(), folder:load("a.obj", "v 100 0 0\nv 101 0 0\nv 100 1 0\nf 1 2 3")[1].model)
  end)

  it("keeps it for a distant part beside one at the origin", function()
    local far = "v 5000000.01 0 0\nv 5000000.02 0 0\nv 5000000.01 1 0\nusemtl b\nf 4 5 6"
    local draws = folder:load("a.obj", TRIANGLE .. far)
    assert.equal(F.mat4(), draws[1].model)
    assert.is_close(
      { 5000000.01, 0, 0, 5000000.02, 0, 0, 5000000.01, 1, 0 },
      files.corners { draws[2] },
      1e-7
    )
  end)

  it("reads the same, and GLSL is written the same, under a decimal-comma locale", function()
    local output, has_locale =
      process.shell("localedef -i de_DE -f UTF-8 " .. process.quote(folder.path .. "/de_DE.UTF-8"))
    assert(has_locale, "this needs the locale sources, which `make setup` installs: " .. output)
    local document = new_document()
    document.json.nodes[1].scale = { 1.5, 1, 1 }
    folder:write("half.mtl", "newmtl a\nKd 0.5 0 0")
    local script = [[
      assert(os.setlocale("de_DE.UTF-8"))
      assert(jit or ("%%.1f"):format(0.5) == "0,5") -- LuaJIT formats numbers itself
      local F = require "frustum"
      local obj, glb = assert(F.load_model(%q)), assert(F.load_model(%q))
      local _, obj_max = F.bounds(obj)
      local _, glb_max = F.bounds(glb)
      local glsl = F.shader({ fragment = function() return F.sl.vec4(3, 1 / 4, -1e300, 1e20) end }):glsl()
      assert(glsl.fragment:find "vec4%%(3%%.0, 0%%.25, %%-uintBitsToFloat%%(0x7F800000u%%), 1e%%+0?20%%)")
      print(obj_max.x == 3 / 2, obj[1].uniforms.color[1] == 1 / 2, glb_max.x == 3 / 2)]]
    local obj = folder:write("a.obj", "mtllib half.mtl\n" .. TRIANGLE:gsub("v 1", "v 1.5"))
    assert.equal(
      "true\ttrue\ttrue\n",
      (process.run(script:format(obj, folder:write("a.glb", document:glb())), { LOCPATH = folder.path }))
    )
  end)

  it("reads no file outside the model's folder tree unless it is allowed to", function()
    local document = new_document()
    folder:write("model-2/red.mtl", "newmtl a\nKd 1 0 0")
    folder:write("model-2/data.bin", document.binary)
    folder:shell(
      "ln -s ../model-2 model/link && ln -s ../../model-2/red.mtl ../../model-2/data.bin model/deep/"
    )
    for _, way in ipairs {
      "../model-2/",
      "..\\model-2\\",
      folder.path .. "/model-2/",
      "link/",
      "deep/",
      "deep/../../model-2/",
    } do
      local obj, gltf =
        "mtllib " .. way .. "red.mtl\n" .. TRIANGLE, document:text(way:gsub("%.", "%%2e") .. "data.bin")
      local draws = folder:load("model/a.obj", obj)
      assert.is_nil(draws[1].uniforms.color)
      assert.matches("needs allow_outside = true", draws.warnings[1])
      assert.matches("needs allow_outside = true", folder:refusal("model/a.gltf", gltf))
      assert.same({ 1, 0, 0, 1 }, folder:load("model/a.obj", obj, { allow_outside = true })[1].uniforms.color)
      assert.equal(1, #folder:load("model/a.gltf", gltf, { allow_outside = true }))
    end
  end)

  it("finds textures from the library's folder, and through links that stay inside", function()
    folder:write("model/deep/lib.mtl", "newmtl a\nmap_Kd ../skin.png")
    folder:write("model/real.png", files.png(0, 0, 0, 255))
    folder:shell("ln -s real.png model/skin.png && ln -s model alias")
    assert.is_userdata(folder:load("alias/a.obj", "mtllib deep/lib.mtl\n" .. TRIANGLE)[1].uniforms.map)
  end)

  it("gives every format animations, cameras and a rest pose, behind a plain list", function()
    local model = folder:load("a.obj", TRIANGLE)
    assert.same({ {}, {}, {} }, { model.animations, model.cameras, model.lights })
    assert.equal(model, model:pose())
    assert.is_nil(next(model, 1))
  end)

  describe("with `read`", function()
    local document, asked = new_document(), {}
    local contents = {
      ["art/a.obj"] = "mtllib ./lib/a.mtl\n" .. TRIANGLE,
      ["art/lib/a.mtl"] = "newmtl a\nmap_Kd ..\\skin.png\nmap_d gone.png",
      ["art/skin.png"] = files.png(1, 2, 3, 255),
      ["art/a.gltf"] = document:text("my%20data.bin"),
      ["art/my data.bin"] = document.binary,
      ["art/out.gltf"] = document:text("lib/../../secret.bin"),
      ["out.gltf"] = document:text("../secret.bin"),
      ["secret.bin"] = document.binary,
    }
    local function read(name)
      asked[name] = (asked[name] or 0) + 1
      return contents[name], not contents[name] and "no such asset" or nil
    end

    it("takes every file from it, once, by its path from the model's", function()
      local model = assert(F.load_model("art/a.obj", { read = read }))
      assert.is_userdata(model[1].uniforms.map)
      assert.same({ 'art/a.obj: texture "gone.png" was left out: no such asset' }, model.warnings)
      assert.equal(1, #F.load_model("art/a.gltf", { read = read }))
      assert.same({ 1, 1, 1 }, { asked["art/lib/a.mtl"], asked["art/skin.png"], asked["art/my data.bin"] })
      assert.same(
        { nil, "README.md: no such asset" },
        { F.load_model("README.md", { read = read, format = "obj" }) }
      )
    end)

    it("asks for nothing outside the model's folder unless it is allowed to", function()
      assert.matches("allow_outside", select(2, F.load_model("art/out.gltf", { read = read })))
      assert.is_nil(asked["secret.bin"])
      assert.truthy(F.load_model("art/out.gltf", { read = read, allow_outside = true }))
      F.load_model("out.gltf", { read = read })
      assert.is_nil(asked["../secret.bin"])
    end)

    it("passes its errors on, and refuses what is not a string", function()
      assert.error_matches(function()
        F.load_model("a.obj", { read = error })
      end, "a.obj")
      assert.error_matches(function()
        F.load_model("a.obj", { read = string.len })
      end, "bad argument 'read' to 'load_model'")
    end)
  end)

  it("does not wait for a pipe", function()
    folder:shell("mkfifo pipe.obj")
    assert.matches("not a regular file", select(2, F.load_model(folder.path .. "/pipe.obj")))
    assert.matches("not a regular file", folder:load("a.obj", "mtllib pipe.obj\n" .. TRIANGLE).warnings[1])
    assert.matches("not a regular file", folder:refusal("a.gltf", new_document():text("pipe.obj")))
  end)
end)
