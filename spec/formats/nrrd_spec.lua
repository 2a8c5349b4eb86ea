local F = require "frustum"
local files = require "spec.support.files"
local scans = require "spec.support.scans"
require "frustum.busted"

local unpack = table.unpack or unpack
local VALUES, nrrd = scans.VALUES, scans.nrrd
local DATA = files.pack("i16", unpack(VALUES))

describe("a NRRD file", function()
  local folder = files.folder_for_block()

  local function load(contents, options)
    return assert(F.load_volume(folder:write("scan.nrrd", contents), options))
  end

  local function reads(contents, options)
    assert.same(VALUES, scans.voxels(load(contents, options)))
  end

  local function refuses(cause, contents, options)
    local draw, problem = F.load_volume(folder:write("bad.nrrd", contents), options)
    assert.is_nil(draw)
    assert.matches(cause, problem, 1, true)
  end

  it("may have any type, in either byte order", function()
    for name, type in pairs {
      ["signed char"] = "i8",
      uchar = "u8",
      ["unsigned short int"] = "u16",
      Int = "i32",
      uint32_t = "u32",
      ["long long"] = "i64",
      float = "f32",
      double = "f64",
    } do
      reads(nrrd { type = name } .. files.pack(type, unpack(VALUES)))
      reads(nrrd { type = name, endian = "big" } .. files.pack_big_endian(type, unpack(VALUES)))
    end
    reads(nrrd { type = "uint8", endian = false } .. files.pack("u8", unpack(VALUES)))
  end)

  it("may be raw, gzip or text, and attached or detached", function()
    for encoding, data in pairs {
      raw = DATA,
      gzip = scans.gzip(folder, DATA),
      ascii = table.concat(VALUES, " \n"),
    } do
      reads(nrrd { encoding = encoding } .. data)
      folder:write("the data.bin", data)
      reads(nrrd({ encoding = encoding, ["data file"] = "./the data.bin" }):sub(1, -3))
    end
  end)

  it("may be saved with Windows' line ends, a byte order mark, capitals and spaces", function()
    reads((nrrd():gsub("\n", "\r\n")) .. DATA)
    reads("\239\187\191" .. nrrd():gsub("sizes:", "Sizes:\t "):gsub("raw", "RAW  ") .. DATA)
  end)

  it("skips lines before it decompresses, and bytes after", function()
    reads(nrrd { ["line skip"] = 2, byteskip = 3 } .. "a\nb\ncde" .. DATA)
    reads(nrrd { ["byte skip"] = -1 } .. "any junk" .. DATA)
    reads(
      nrrd { encoding = "gz", lineskip = 1, ["byte skip"] = 3 } .. "a\n" .. scans.gzip(folder, "cde" .. DATA)
    )
  end)

  it("places voxels by its directions and origin, in its own space unless another is asked for", function()
    local contents = nrrd {
      space = "left-posterior-superior",
      ["space directions"] = "(0,2,0) ( -3, 0, 4 ) (0,0,0.5)",
      ["space origin"] = "(10,20,-3e1)",
    } .. DATA
    local draw = load(contents)
    assert.is_close({ 2, 5, 0.5 }, draw.volume:spacing())
    assert.is_close({ 7, 24, -25.5 }, scans.position(draw))
    assert.equal("LPS", draw.space)
    assert.is_close({ -7, -24, -25.5 }, scans.position(load(contents, { space = "RAS" })))
    refuses("names no space", nrrd() .. DATA, { space = "RAS" })
  end)

  it("places voxels by spacings, or by the ends of its axes", function()
    assert.is_close({ 2, 1, 1 }, scans.position(load(nrrd() .. DATA)))
    assert.is_close({ 4, -3, 1 }, scans.position(load(nrrd { spacings = "2 -3 NaN" } .. DATA)))
    local ends = { ["axis mins"] = "10 10 10", ["axis maxs"] = "16 16 16", centers = "cell node ???" }
    assert.is_close({ 15, 16, 14.5 }, scans.position(load(nrrd(ends) .. DATA)))
  end)

  it("may be a single slice", function()
    local draw = load(nrrd { dimension = 2, sizes = "4 3", ["space directions"] = "(2,0) (0,3)" } .. DATA)
    assert.same({ 4, 3, 1 }, { draw.volume:size() })
    assert.is_close({ 6, 6, 0 }, scans.position(draw, 3, 2, 0))
  end)

  it("may be a series, along its last axis or its first", function()
    local last = nrrd { dimension = 4, sizes = "3 2 2 2" } .. ("\0"):rep(#DATA) .. DATA
    reads(last, { frame = 2 })
    assert.equal(2, load(last).frames)
    local interleaved = DATA:gsub("..", "ab%0cd")
    local fields = { dimension = 4, sizes = "3 3 2 2", kinds = "list domain domain domain" }
    reads(nrrd(fields) .. interleaved, { frame = 2 })
    fields.kinds, fields["space directions"], fields.encoding = false, "none (1,0,0) (0,1,0) (0,0,1)", "gzip"
    reads(nrrd(fields) .. scans.gzip(folder, interleaved), { frame = 2 })
  end)

  it("is refused with the cause", function()
    for cause, fields in pairs {
      ['lacks "sizes"'] = { sizes = false },
      ['lacks "endian"'] = { endian = false },
      ['"type: block" is not'] = { type = "block" },
      ["one item for each axis"] = { sizes = "3 4" },
      ["positive integers"] = { sizes = "3 2 0" },
      ["over the limit"] = { sizes = "1e9 1e9 1e9" },
      ['"spacings: 1,5 1 1" is not numbers'] = { spacings = "1,5 1 1" },
      ['no NRRD field: "space orign'] = { ["space orign"] = "(1,2,3)" },
      ["one vector for each axis"] = { ["space directions"] = "(1,0,0) (0,1,0)" },
      ["singular"] = { ["space directions"] = "(1,0,0) (1,0,0) (0,0,1)" },
      ["a side of its voxels"] = { spacings = "0 1 1" },
      ["unu save"] = { encoding = "bzip2" },
      ["should be gzip"] = { encoding = "gzip" },
      ["not a number"] = { encoding = "text" },
      ["a single file"] = { ["data file"] = "slice%03d.raw 1 2 1" },
      ["its voxels, in gone.raw: No such"] = { ["data file"] = "gone.raw" },
      ["single values"] = { kinds = "RGB-color domain domain" },
      ["fewer lines"] = { ["line skip"] = 99 },
    } do
      refuses(cause, nrrd(fields) .. DATA)
    end
    refuses("end in LF or CRLF", nrrd():gsub("\n", "\r") .. DATA)
  end)

  it("is refused wherever it is cut off", function()
    for _, contents in ipairs { nrrd() .. DATA, nrrd { encoding = "gzip" } .. scans.gzip(folder, DATA) } do
      for length = 0, #contents - 1 do
        refuses("bad.nrrd: ", contents:sub(1, length))
      end
    end
  end)

  it("reads no data from outside its folder tree unless it is allowed to", function()
    folder:write("outside.raw", DATA)
    folder:shell "mkdir inner"
    local path = folder:write("inner/a.nhdr", nrrd { ["data file"] = "../outside.raw" })
    assert.matches("needs allow_outside = true", select(2, F.load_volume(path)))
    assert.same(VALUES, scans.voxels(assert(F.load_volume(path, { allow_outside = true }))))
  end)
end)
