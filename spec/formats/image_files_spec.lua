local F = require "frustum"
local codec = require "frustum.codec"
local files = require "spec.support.files"
local pictures = require "spec.support.pictures"
local process = require "spec.support.process"
require "frustum.busted"

describe("image files", function()
  local folder = files.folder_for_block()

  local function levels_of(contents)
    return F.array("u8", assert(F.load_image(folder:write("picture", contents))):bytes()):to_table()
  end

  local function assert_refused(problem, contents)
    local image, message = F.load_image(folder:write("picture", contents))
    assert.is_nil(image)
    assert.matches("/picture: .*" .. problem, message)
  end

  local function row_of(format, type, values)
    return F.image {
      width = #values / (format:find("^rgba") and 4 or 1),
      height = 1,
      format = format,
      data = F.array(type, values),
    }
  end

  it("are read from PNG of every color type and depth", function()
    local palette = pictures.chunk("PLTE", "\1\2\3\4\5\6")
    for _, case in ipairs {
      { type = 0, depth = 1, rows = "\0\128", { 255, 255, 255, 255, 0, 0, 0, 255 } },
      { type = 0, depth = 2, rows = "\0\96", { 85, 85, 85, 255, 170, 170, 170, 255 } },
      { type = 0, depth = 4, rows = "\0\30", { 17, 17, 17, 255, 238, 238, 238, 255 } },
      {
        type = 0,
        depth = 8,
        rows = "\0\7\9",
        chunks = pictures.chunk("tRNS", "\0\9"),
        { 7, 7, 7, 255, 9, 9, 9, 0 },
      },
      { type = 0, depth = 16, rows = "\0\128\128\1\255", { 128, 128, 128, 255, 2, 2, 2, 255 } },
      { type = 2, depth = 8, rows = "\1\1\2\3\1\1\1", { 1, 2, 3, 255, 2, 3, 4, 255 } },
      { type = 2, depth = 8, rows = "\0\1\2\3\0\4\5\6", interlaced = true, { 1, 2, 3, 255, 4, 5, 6, 255 } },
      { type = 2, depth = 16, rows = "\0\1\1\2\2\3\3\4\4\5\5\6\6", { 1, 2, 3, 255, 4, 5, 6, 255 } },
      { type = 3, depth = 1, rows = "\0\128", chunks = palette, { 4, 5, 6, 255, 1, 2, 3, 255 } },
      {
        type = 3,
        depth = 8,
        rows = "\0\0\1",
        chunks = palette .. pictures.chunk("tRNS", "\77"),
        { 1, 2, 3, 77, 4, 5, 6, 255 },
      },
      { type = 4, depth = 8, rows = "\0\1\2\3\4", { 1, 1, 1, 2, 3, 3, 3, 4 } },
      { type = 4, depth = 16, rows = "\0\1\1\2\2\3\3\4\4", { 1, 1, 1, 2, 3, 3, 3, 4 } },
      { type = 6, depth = 8, rows = "\0\1\2\3\4\5\6\7\0", { 1, 2, 3, 4, 5, 6, 7, 0 } },
      { type = 6, depth = 16, rows = "\0" .. ("\1\1\2\2\3\3\4\4"):rep(2), { 1, 2, 3, 4, 1, 2, 3, 4 } },
    } do
      assert.same(case[1], levels_of(pictures.png(case)))
    end
  end)

  it("are read from JPEG in gray, YCbCr and CMYK", function()
    for levels, expected in pairs {
      [{ 200 }] = { 200, 200, 200, 255 },
      [{ 100, 128, 178 }] = { 100 + 1.402 * 50, 100 - 0.714 * 50, 100, 255 },
      [{ 255, 100, 0, 51 }] = { 51, 20, 0, 255 },
    } do
      local pixels = levels_of(pictures.jpeg(levels))
      assert.equal(8 * 8 * 4, #pixels)
      assert.is_close(expected, { pixels[253], pixels[254], pixels[255], pixels[256] }, 0.5)
    end
  end)

  it("are sRGB unless the format says otherwise", function()
    local path = folder:write("a.png", files.png(188, 0, 51, 51))
    assert.is_close({ 0.50289, 0, 0.03310, 0.2 }, { F.load_image(path):get(0, 0) }, 1e-5)
    assert.is_close({ 188 / 255, 0, 0.2, 0.2 }, { F.load_image(path, { format = "rgba8" }):get(0, 0) })
  end)

  it("read the same however a PNG's pixels are divided among chunks", function()
    local rows = ("\0" .. ("\1\2\3\5\8"):rep(20)):rep(3)
    local small = pictures.png { type = 0, depth = 8, width = 100, height = 3, rows = rows }
    local large = F.image { width = 200, height = 100, data = ("\1\2\3\5\8"):rep(16000) } -- past one deflate block
    for png, size in pairs { [small] = 1, [large:encode "png"] = 7 } do
      local start, data = png:find("IDAT", 1, true) - 4, ""
      for at in png:gmatch "()....IDAT" do
        data = data .. png:sub(at + 8, at + 7 + 256 * png:byte(at + 2) + png:byte(at + 3))
      end
      local function divided(length)
        local chunks = { png:sub(1, start - 1) }
        for at = 1, length, size do
          chunks[#chunks + 1] = pictures.chunk("IDAT", "")
            .. pictures.chunk("IDAT", data:sub(at, at + size - 1))
        end
        return table.concat(chunks) .. pictures.chunk("IEND", "")
      end
      local expected = png == small and ("\1\1\1\255\2\2\2\255\3\3\3\255\5\5\5\255\8\8\8\255"):rep(60)
        or large:bytes()
      assert.is_true(expected == assert(F.load_image(folder:write("a.png", divided(#data)))):bytes())
      assert_refused("its pixels end too soon", divided(#data / 2))
    end
  end)

  it("are refused if cut short, damaged or too large", function()
    local png = pictures.png { type = 0, depth = 8, rows = "\0\7\9" }
    for _, contents in ipairs { png, pictures.jpeg({ 1, 2, 3 }):sub(1, -3) } do
      for length = 0, #contents - 1 do
        assert_refused("", contents:sub(1, length))
      end
    end
    assert_refused("IDAT", (png:gsub("\7\9", "\7\8")))
    assert_refused("over the limit of 16384", pictures.png { type = 0, depth = 8, rows = "", width = 16385 })
    assert_refused(
      "too short for 16384 x 16384",
      pictures.png { type = 0, depth = 1, rows = "", width = 16384, height = 16384 }
    )
    assert_refused("too short for 16384 x 16384", pictures.jpeg({ 1 }, 16384))
  end)

  it("come back from PNG byte for byte, opaque or not", function()
    math.randomseed(1)
    for _, least_alpha in ipairs { 255, 0 } do
      local levels = {}
      for i = 1, 37 * 23 * 4 do
        levels[i] = math.random(i % 4 == 0 and least_alpha or 0, 255)
      end
      assert.same(
        levels,
        levels_of(F.image({ width = 37, height = 23, data = F.array("u8", levels) }):encode("png"))
      )
    end
  end)

  it("are the same PNG wherever in memory the encoder works", function()
    math.randomseed(2)
    local images, expected, ballast = {}, {}, {}
    for i = 1, 20 do
      local levels = {}
      for k = 1, 5 * 3 * 4 do
        levels[k] = math.random(0, 1)
      end
      images[i] = F.image { width = 5, height = 3, data = F.array("u8", levels) }
      expected[i] = images[i]:encode("png")
    end
    for round = 1, 100 do
      ballast[round] = F.array("u8", 2 ^ 18)
      for i, image in ipairs(images) do
        assert.is_true(expected[i] == image:encode("png"))
      end
    end
    assert.equal(100, #ballast)
  end)

  it("show linear formats in sRGB", function()
    assert.same({ 188, 0, 255, 128 }, levels_of(row_of("rgba8", "u8", { 128, 0, 255, 128 }):encode("png")))
    assert.same({ 137, 0, 255, 51 }, levels_of(row_of("rgba32f", "f32", { 0.25, -1, 9, 0.2 }):encode("png")))
  end)

  it("show depth and distance as gray", function()
    local function grays(values, options)
      local levels = levels_of(row_of("r32f", "f32", values):encode("png", options))
      assert.same({ levels[5], levels[5], 255 }, { levels[6], levels[7], levels[8] })
      return { levels[1], levels[5], levels[9], levels[13] }
    end
    assert.same({ 0, 137, 137, 255 }, grays { 0, 0.25, 0.25, 1 })
    assert.same({ 0, 137, 255, 255 }, grays { 0, 10, 40, math.huge })
    assert.same({ 0, 137, 255, 255 }, grays({ 0.9, 0.91, 0.94, 1 }, { range = "fit" }))
    assert.same({ 255, 137, 0, 0 }, grays({ 0, 3, 4, 5 }, { range = { 4, 0 } }))
  end)

  it("show each id in an opaque color of its own, and 0 in black", function()
    local ids, seen = {}, {}
    for i = 1, 1000 do
      ids[i] = i - 1
    end
    local colors = F.array("u32", row_of("r32u", "u32", ids):viewable():bytes())
    assert.equal(0xFF000000, colors[1])
    for i = 1, #ids do
      assert.is_true(colors[i] >= 0xFF000000 and not seen[colors[i]])
      seen[colors[i]] = true
    end
  end)

  it("are saved through links, keeping permissions and leaving nothing else", function()
    local image = row_of("rgba8", "u8", { 1, 2, 3, 4 })
    folder:shell("mkdir kept && cd kept && echo old > a.png && chmod 640 a.png && ln -s a.png b.png")
    assert.is_true(image:save(folder.path .. "/kept/b.png"))
    assert.equal(image:encode("png"), folder:read("kept/a.png"))
    assert.matches(
      "^%-rw%-r%-%-%-%-%-.*\na.png\nb.png\n$",
      folder:shell("ls -l kept/a.png && test -L kept/b.png && ls -A kept")
    )
  end)

  it("give the reason for a failed save, and leave the old file whole #unsanitized", function()
    assert.same(
      { nil, "no/such.png: No such file or directory" },
      { F.image({ width = 1, height = 1 }):save("no/such.png") }
    )
    folder:shell("mkdir full && echo old > full/a.png")
    local script = ("print(require('frustum').image({ width = 9, height = 9 }):save(%q))"):format(
      folder.path .. "/full/a.png"
    )
    local output = process.shell(
      "trap '' XFSZ; ulimit -f 0; " .. (os.getenv("LUA") or "lua5.4") .. " -e " .. process.quote(script)
    )
    assert.matches("nil\t.*a.png: File too large", output)
    assert.equal("a.png\nold\n", folder:shell("ls -A full && cat full/a.png"))
  end)

  it("are refused a name whose ending cannot be written", function()
    local image = F.image { width = 1, height = 1 }
    for _, ending in ipairs { "pfm", "raw", "mp4", "exr", "png.tmp", "001", "" } do
      assert.error_matches(function()
        image:save(folder.path .. "/refused." .. ending)
      end, "name that ends in .png, .jpg, .jpeg or .npy expected", 1, true)
    end
    assert.not_matches("refused", folder:shell "ls")
    assert.error_matches(function()
      image:encode "gif"
    end, "bad argument 'format' to 'encode'")
    folder:shell "mkdir a.b"
    assert.is_true(image:save(folder.path .. "/a.b/no ending"))
    assert.equal(image:encode "png", folder:read "a.b/no ending")
  end)

  it("are refused an option that their format lacks", function()
    local image = F.image { width = 1, height = 1, format = "r32f" }
    for _, case in ipairs {
      { "png", { scale = 1000 } },
      { "png", { bits = 12 } },
      { "png", { bits = 16, range = "fit" } },
      { "jpeg", { bits = 16 } },
      { "npy", { scale = 2 } },
    } do
      assert.error_matches(function()
        image:encode(case[1], case[2])
      end, "bad argument '%a+' to 'encode'")
    end
  end)

  it("name a format that is not read, and a converter", function()
    assert_refused("GIF: convert it with ImageMagick", "GIF89a")
    assert_refused("KTX: convert it", "\171KTX 20\187")
    assert_refused("ASCII conversion", (files.png(1, 2, 3, 4):gsub("\r\n", "\n", 1)))
  end)

  it("hold the numbers themselves as .npy", function()
    for _, case in ipairs {
      { "r32f", "f32", "<f4", "(1, 4)", { 0.1, -2, math.huge, 1e30 } },
      { "r32u", "u32", "<u4", "(1, 4)", { 0, 1, 2 ^ 24 + 1, 2 ^ 32 - 1 } },
      { "rgba32f", "f32", "<f4", "(1, 1, 4)", { 0.1, -2, 3, 0.5 } },
      { "srgb8", "u8", "|u1", "(1, 1, 4)", { 1, 2, 3, 4 } },
    } do
      local data = F.array(case[2], case[5])
      local width = case[4] == "(1, 4)" and 4 or 1
      assert(
        F.image({ width = width, height = 1, format = case[1], data = data }):save(folder.path .. "/a.NPY")
      )
      local header = ("{'descr': '%s', 'fortran_order': False, 'shape': %s, }"):format(case[3], case[4])
      assert.equal(
        "\147NUMPY\1\0\118\0" .. header .. (" "):rep(117 - #header) .. "\n" .. data:bytes(),
        folder:read "a.NPY"
      )
    end
  end)

  local function numbers_of(contents, options)
    local image = assert(F.load_image(folder:write("picture", contents), options))
    return F.array(image:format() == "r32u" and "u32" or "f32", image:bytes()):to_table()
  end

  it("keep 16 bits when they are read", function()
    local gray = pictures.png { type = 0, depth = 16, rows = "\0\18\52\255\254" }
    assert.same({ 0x1234, 0xFFFE }, numbers_of(gray, { format = "r32u" }))
    assert.same({ 0x1234, 0xFFFE }, numbers_of(gray, { format = "r32f" }))
    assert.is_close({ 4.66, 65.534 }, numbers_of(gray, { scale = 1000 }), 1e-5)
    local color = pictures.png { type = 2, depth = 16, width = 1, rows = "\0\0\1\128\0\255\255" }
    assert.same({ 1, 32768, 65535, 65535 }, numbers_of(color, { format = "rgba32f", scale = 1 }))
    assert.is_close({ 1 / 65535 / 12.92, 0.214048, 1, 1 }, numbers_of(color, { format = "rgba32f" }), 1e-6)
    assert.matches("it has colors", select(2, F.load_image(folder:write("a", color), { format = "r32f" })))
    local mask =
      pictures.png { type = 3, depth = 4, rows = "\0\16", chunks = pictures.chunk("PLTE", "abcdef") }
    assert.same({ 1, 0 }, numbers_of(mask, { format = "r32u" }))
  end)

  it("hold one channel in 16 bits, scaled and rounded, with 0 for the background", function()
    local depths = row_of("r32f", "f32", { 1.2344, 1.2346, 65.535, math.huge, 0 / 0 })
    local png = depths:encode("png", { bits = 16, scale = 1000 })
    assert.equal("\16\0", png:sub(25, 26))
    assert.not_matches("sRGB", png)
    assert.same({ 1234, 1235, 65535, 0, 0 }, numbers_of(png, { format = "r32u" }))
    png = row_of("r32u", "u32", { 0, 300, 65535 }):encode("png", { bits = 16 })
    assert.same({ 0, 300, 65535 }, numbers_of(png, { format = "r32u" }))
  end)

  it("hold colors in 16 bits", function()
    local png = row_of("rgba32f", "f32", { 0.214048, -1, 7, 0.25 }):encode("png", { bits = 16 })
    assert.same({ 32768, 0, 65535, 16384 }, numbers_of(png, { format = "rgba32f", scale = 1 }))
  end)

  it("are not written if a value does not fit in 16 bits", function()
    local path = folder:write("z.png", "old")
    for value, cause in pairs { [65.536] = "over 65535", [-0.001] = "negative" } do
      local saved, problem = row_of("r32f", "f32", { 1, value }):save(path, { bits = 16, scale = 1000 })
      assert.is_nil(saved)
      assert.matches("z.png: pixel (1, 0) times the scale is " .. cause, problem, 1, true)
    end
    assert.equal("old", folder:read "z.png")
  end)

  it("are written as JPEG, over a background", function()
    local image = F.image { width = 9, height = 9, data = ("\200\100\50\255"):rep(81) }
    assert(image:save(folder.path .. "/a.JPG"))
    assert.matches("^\255\216", folder:read "a.JPG")
    local function first_pixel(contents)
      local levels = levels_of(contents)
      return { levels[1], levels[2], levels[3], levels[4] }
    end
    assert.is_close({ 200, 100, 50, 255 }, first_pixel(folder:read "a.JPG"), 2)
    image = row_of("rgba32f", "f32", { 1, 0, 0, 0.5 })
    assert.is_close({ 188, 0, 0, 255 }, first_pixel(image:encode "jpeg"), 2)
    assert.is_close({ 188, 0, 188, 255 }, first_pixel(image:encode("jpeg", { background = { 0, 0, 1 } })), 2)
  end)

  local function noise(width, height)
    local words = F.array("u32", width * height)
    for i = 1, #words do
      words[i] = i * i * 7919 % 16777213 + 0xFF000000
    end
    return F.image { width = width, height = height, data = words:bytes() }
  end

  it("are written as JPEG even if they are noise, and smaller at a lower quality", function()
    local image = noise(101, 83)
    local best = image:encode("jpeg", { quality = 100 })
    assert.is_true(#best > 2 * 101 * 83 and #image:encode("jpeg", { quality = 20 }) < #best / 5)
    assert.is_close(F.array("u8", image:bytes()):to_table(), levels_of(best), 5)
  end)

  it("are the same PNG on any number of threads", function()
    local image, threads = noise(700, 300), F.threads()
    finally(function()
      F.threads(threads)
    end)
    F.threads(1)
    local png = image:encode "png"
    F.threads(3)
    assert.is_true(png == image:encode "png")
    assert.is_true(image:bytes() == F.load_image(folder:write("a.png", png)):bytes())
  end)

  it("are read from progressive JPEG", function()
    local pixels = levels_of(pictures.jpeg({ 200 }, 8, true))
    assert.same({ 200, 200, 200, 255 }, { pixels[253], pixels[254], pixels[255], pixels[256] })
  end)

  it("are decoded several at a time, each with its own problem", function()
    local png = files.png(1, 2, 3, 4)
    local results = codec.decode_pictures(
      { png, "text", png:sub(1, -20), pictures.jpeg { 9 } },
      { "rgba8", "srgb8", "srgb8", "srgb8" }
    )
    assert.same({ "rgba8", "\1\2\3\4" }, { results[1]:format(), results[1]:bytes() })
    assert.equal("not a PNG or JPEG file", results[2])
    assert.matches("cut short", results[3])
    assert.equal(("\9\9\9\255"):rep(64), results[4]:bytes())
  end)

  it("can be gunzipped, member by member and up to a limit", function()
    folder:shell("printf abc | gzip > a.gz && head -c 100000 /dev/zero | gzip >> a.gz")
    local packed = folder:read("a.gz")
    assert.equal("abc" .. ("\0"):rep(100000), codec.gunzip(packed .. "\0\0", 100003))
    assert.equal("abc\0", codec.gunzip(packed, 4, true))
    assert.matches("more than the limit of 100002", select(2, codec.gunzip(packed, 100002)))
    assert.matches("cut short", select(2, codec.gunzip(packed:sub(1, -2), 1e6)))
  end)
end)
