local F = require "frustum"
local files = require "spec.support.files"
require "frustum.busted"

local CODES = { u8 = 2, i16 = 4, i32 = 8, f32 = 16, f64 = 64, i8 = 256, u16 = 512, u32 = 768 }
local VALUES = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 110 }

-- A 3 x 2 x 2 file. `fields` maps an offset in the header to { type, number, ... }.
local function nifti(fields, type, pack, values)
  type, pack = type or "i16", pack or files.pack
  local header = ("\0"):rep(344) .. "n+1\0\0\0\0\0"
  local usual = {
    [0] = { "i32", 348 },
    [40] = { "i16", 3, 3, 2, 2, 1, 1, 1, 1 },
    [70] = { "i16", CODES[type], tonumber(type:sub(2)) },
    [76] = { "f32", 1, 2, 3, 0.5 },
    [108] = { "f32", 352 },
  }
  local unpack = table.unpack or unpack
  for _, list in ipairs { usual, fields or {} } do
    for offset, field in pairs(list) do
      local bytes = pack(unpack(field))
      header = header:sub(1, offset) .. bytes .. header:sub(offset + #bytes + 1)
    end
  end
  return header .. pack(type, unpack(values or VALUES))
end

local function voxels(draw)
  local list = {}
  for i = 0, 11 do
    list[i + 1] = draw.volume:sample((i % 3 + 0.5) / 3, math.floor(i / 3) % 2, math.floor(i / 6))
  end
  return list
end

-- Where the center of voxel (2, 1, 1) is drawn.
local function last_voxel(draw)
  return draw.model:transform_point(F.vec3(2.5, 1.5, 1.5) * draw.volume:spacing())
end

describe("load_volume", function()
  local folder = files.folder_for_block()

  local function load(contents, options)
    return assert(F.load_volume(folder:write("scan.nii", contents), options))
  end

  local function gzip(contents)
    folder:write("plain", contents)
    folder:shell "gzip -f plain"
    return folder:read "plain.gz"
  end

  local function refuses(cause, contents, options)
    local path = folder:write("bad.nii", contents)
    local draw, problem = F.load_volume(path, options)
    assert.is_nil(draw)
    assert.equal(path, problem:sub(1, #path))
    assert.matches(cause, problem, 1, true)
  end

  it("reads every type in both byte orders, gzipped or not", function()
    for type in pairs(CODES) do
      for _, pack in ipairs { files.pack, files.pack_big_endian } do
        local draw = load(nifti({}, type, pack))
        assert.is_close(VALUES, voxels(draw))
        assert.is_close({ 2, 3, 0.5 }, draw.volume:spacing())
      end
    end
    assert.is_close(VALUES, voxels(load(gzip(nifti()))))
  end)

  it("applies scl_slope, unless it is 0 or NaN", function()
    assert.same({ -1000, -725 }, { load(nifti { [112] = { "f32", 2.5, -1000 } }).volume:range() })
    for _, slope in ipairs { 0, 0 / 0 } do
      assert.is_close(VALUES, voxels(load(nifti { [112] = { "f32", slope, 7 } })))
    end
  end)

  it("places the voxels' centers by the sform, else the qform, else the spacing", function()
    assert.is_close({ 4, 3, 0.5 }, last_voxel(load(nifti())))
    -- A quarter turn about z, with the slices in reverse.
    local fields =
      { [76] = { "f32", -1 }, [252] = { "i16", 1, 0 }, [256] = { "f32", 0, 0, 0.5 ^ 0.5, 10, 20, 30 } }
    assert.is_close({ 7, 24, 29.5 }, last_voxel(load(nifti(fields))), 1e-5)
    fields[252], fields[280] = { "i16", 1, 2 }, { "f32", -2, 0, 0, 90, 0, 0, 0.5, -7, 0, 3, 1, 5 }
    assert.is_close({ 86, -6.5, 9 }, last_voxel(load(nifti(fields, "u8", files.pack_big_endian))))
  end)

  it("skips extensions, and picks a frame of a series", function()
    local bytes = nifti({ [40] = { "i16", 4, 3, 2, 2, 2 }, [108] = { "f32", 368 } }, "u8")
    bytes = bytes:sub(1, 352) .. ("x"):rep(16) .. ("\9"):rep(12) .. bytes:sub(353)
    assert.same({ 9, 9 }, { load(bytes).volume:range() })
    assert.is_close(VALUES, voxels(load(gzip(bytes), { frame = 2 })))
    refuses("frame 3", bytes, { frame = 3 })
  end)

  it("reads a single slice, and a header with its .img", function()
    assert.same({ 4, 3, 1 }, { load(nifti { [40] = { "i16", 2, 4, 3, 0 } }).volume:size() })
    local bytes = nifti { [108] = { "f32", 0 } }
    folder:write("pair.img", bytes:sub(353))
    assert.is_close(
      VALUES,
      voxels(assert(F.load_volume(folder:write("pair.hdr", bytes:sub(1, 344) .. "ni1\0"))))
    )
  end)

  it("follows no link from a header's folder tree unless it is allowed to", function()
    local bytes = nifti { [108] = { "f32", 0 } }
    folder:write("outside", bytes:sub(353))
    folder:shell("mkdir inner && ln -s ../outside inner/pair.img")
    local path = folder:write("inner/pair.hdr", bytes:sub(1, 344) .. "ni1\0")
    assert.matches("needs allow_outside = true", select(2, F.load_volume(path)))
    assert.is_close(VALUES, voxels(assert(F.load_volume(path, { allow_outside = true }))))
  end)

  it("names what is wrong with a file", function()
    refuses("truncated at offset 0", "")
    refuses("truncated at offset 375", nifti():sub(1, -2))
    refuses("truncated at offset 376", gzip(nifti { [40] = { "i16", 3, 1000, 1000, 1000 } }))
    refuses("cut short", gzip(nifti()):sub(1, -12))
    refuses("over the limit", nifti { [40] = { "i16", 3, 32767, 32767, 32767 } })
    refuses("A raw file needs size and type", ("x"):rep(400))
    refuses("NIfTI-2", nifti { [0] = { "i32", 540 } })
    refuses("magic", nifti { [344] = { "i32", 0 } })
    refuses("dim[0]", nifti { [40] = { "i16", 8 } })
    refuses("dim[2]", nifti { [44] = { "i16", -2 } })
    refuses("pixdim[1]", nifti { [80] = { "f32", 0 / 0 } })
    refuses("datatype 128 (RGB)", nifti { [70] = { "i16", 128 } })
    refuses("vox_offset", nifti { [108] = { "f32", 1e30 } })
    refuses("scl_slope", nifti { [112] = { "f32", 1e37 } })
    refuses("orientation", nifti { [254] = { "i16", 1 } })
    assert.matches("missing.nii", select(2, F.load_volume(folder.path .. "/missing.nii")), 1, true)
  end)

  it("reads raw files", function()
    local bytes = nifti({}, "u16", files.pack_big_endian)
    local options =
      { size = { 3, 2, 2 }, type = "u16", spacing = { 1, 1, 4 }, offset = 352, big_endian = true }
    for _, contents in ipairs { bytes, gzip(bytes) } do
      local draw = load(contents, options)
      assert.is_close(VALUES, voxels(draw))
      assert.is_close({ 2.5, 1.5, 6 }, last_voxel(draw))
    end
    refuses(
      "12 bytes expected for size 3 x 2 x 2 of u8, got 13",
      ("x"):rep(13),
      { size = { 3, 2, 2 }, type = "u8" }
    )
    assert.error_matches(function()
      F.load_volume("any", { size = { 3, 2, 2 } })
    end, "bad argument 'type' to 'load_volume'", 1, true)
  end)

  it("makes a transfer that hides the background and shows the rest", function()
    for _, levels in ipairs { { 0, 1 }, { -1000, 40 }, { 1e-9, 5e-9 }, { 7, 7 } } do
      local values = {}
      for i = 1, 12 do
        values[i] = levels[i % 3 == 0 and 2 or 1]
      end
      local draw = load(nifti({}, "f32", nil, values))
      local low, high = draw.volume:range()
      assert.is_true(select(4, draw.transfer:sample(high)) > 1)
      assert.is_true(low == high or select(4, draw.transfer:sample(low)) == 0)
    end
  end)
end)
