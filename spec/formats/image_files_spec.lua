local F = require "frustum"
local codec = require "frustum.codec"
local files = require "spec.support.files"
local pictures = require "spec.support.pictures"
local process = require "spec.support.process"
require "frustum.busted"

describe("image files", function()
  local folder = files.folder_for_block()

  local function levels_of(contents)
    return { assert(F.load_image(folder:write("picture", contents))):bytes():byte(1, -1) }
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

  it("are written only as PNG", function()
    local image = F.image { width = 1, height = 1 }
    assert.error_matches(function()
      image:save(folder.path .. "/a.JPG")
    end, "name for a PNG file expected")
    assert.error_matches(function()
      image:encode("jpeg")
    end, "bad argument 'format' to 'encode'")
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
