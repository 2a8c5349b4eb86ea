local F = require "frustum"
local files = require "spec.support.files"
local scans = require "spec.support.scans"
require "frustum.busted"

local CODES, VALUES = scans.CODES, scans.VALUES
local nifti, voxels, last_voxel = scans.nifti, scans.voxels, scans.position

describe("load_volume", function()
  local folder = files.folder_for_block()

  local function load(contents, options)
    return assert(F.load_volume(folder:write("scan.nii", contents), options))
  end

  local function gzip(contents)
    return scans.gzip(folder, contents)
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
    assert.same({ 2, 1 }, { load(bytes).frames, load(nifti()).frames })
    refuses("frame 3", bytes, { frame = 3 })
    refuses("truncated", bytes:sub(1, -3))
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
    refuses("its header has 540 bytes", nifti { [0] = { "i32", 540 } })
    refuses("text mode", (scans.nifti2():gsub("\r\n", "\n", 1)))
    refuses("over the limit", scans.nifti2 { [16] = { "i64", 3, 2 ^ 40, 1, 1 } })
    refuses("CIFTI", scans.nifti2 { [504] = { "i32", 3001 } })
    local packed = gzip(nifti())
    refuses("wrong checksum", packed:sub(1, -9) .. "abcd" .. packed:sub(-4))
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

  it("reads NIfTI-2, with its orientation in doubles", function()
    for _, pack in ipairs { files.pack, files.pack_big_endian } do
      local fields = { [176] = { "f64", 2, 1 }, [344] = { "i32", 0, 1 } }
      fields[400] = { "f64", -2, 0, 0, 1e9 + 0.25, 0, 0, 0.5, -7, 0, 3, 1, 5 }
      local draw = load(gzip(scans.nifti2(fields, pack)))
      assert.same({ 1, 221 }, { draw.volume:range() })
      assert.is_close({ 1e9 - 3.75, -6.5, 9 }, last_voxel(draw), 1e-6)
    end
    assert.same(VALUES, voxels(load(scans.nifti2())))
  end)

  it("opens a pair by either file, in either case and gzipped or not", function()
    local bytes = nifti { [108] = { "f32", 0 }, [344] = "ni1" }
    local header, data = bytes:sub(1, 348), bytes:sub(353)
    for _, pair in ipairs {
      { "a.hdr", header, "a.img", data },
      { "B.HDR", header, "B.IMG", data },
      { "c.1.hdr", header, "c.1.img.gz", gzip(data) },
      { "d.hdr.gz", gzip(header), "d.img.gz", gzip(data) },
    } do
      for _, path in ipairs { folder:write(pair[1], pair[2]), folder:write(pair[3], pair[4]) } do
        assert.same(VALUES, voxels(assert(F.load_volume(path))))
      end
    end
    assert.matches("no .hdr file lies beside it", select(2, F.load_volume(folder:write("e.img", data))))
    assert.matches("its voxels, in f.img: No such", select(2, F.load_volume(folder:write("f.hdr", header))))
    folder:write("f.img", "\31\139\8" .. data:sub(4))
    assert.equal(8, assert(F.load_volume(folder.path .. "/f.hdr")).volume:get(1, 0, 0) % 256)
  end)

  it("reads Analyze with x flipped, around its origin or else its middle", function()
    local function load_pair(fields, pack)
      local header, data = scans.analyze(fields, pack)
      folder:write("old.hdr", header)
      return assert(F.load_volume(folder:write("old.img", data)))
    end
    assert.same(VALUES, voxels(load_pair({}, files.pack_big_endian)))
    assert.is_close({ -2, 1.5, 0.25 }, last_voxel(load_pair()))
    assert.is_close({ -4, 0, 0.5 }, last_voxel(load_pair { [253] = { "i16", 1, 2, 1 } }))
    assert.same({ 0, 55 }, { load_pair({ [112] = { "f32", 0.5 } }).volume:range() })
    local matrix = files.pack("f64", 2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 4, 0, 10, 20, 30, 1)
    folder:write("old.mat.gz", gzip(files.pack("i32", 0, 4, 4, 0, 2) .. "M\0" .. matrix))
    assert.is_close({ -16, 26, 38 }, last_voxel(load_pair()))
    folder:write("old.mat", files.pack("i32", 0, 4, 4, 0, 4) .. "mat\0" .. matrix)
    assert.is_close({ 16, 26, 38 }, last_voxel(load_pair()))
  end)

  it("reads a large scan piece by piece", function()
    local data = F.array("u16", 70 * 90 * 50)
    for i = 1, #data, 997 do
      data[i] = i % 65536
    end
    local dim = { [40] = { "i16", 3, 70, 90, 50 } }
    local swapped = F.array("u16", data:bytes(), { big_endian = true }):bytes()
    for pack, bytes in pairs { [files.pack] = data:bytes(), [files.pack_big_endian] = swapped } do
      local contents = nifti(dim, "u16", pack):sub(1, 352) .. bytes
      assert.is_true(data:bytes() == load(contents .. "more").volume:bytes())
      assert.is_true(
        data:bytes() == load(gzip(contents:sub(1, 999)) .. gzip(contents:sub(1000))).volume:bytes()
      )
    end
  end)

  it("names a format that it does not read, and a converter", function()
    refuses(
      "DICOM, which is not read: convert it to NIfTI with dcm2niix",
      ("\0"):rep(128) .. "DICM" .. ("\0"):rep(400)
    )
    refuses("NRRD inside a gzip file", gzip(scans.nrrd()))
    refuses("DICOM", nifti { [128] = "DICM" })
    refuses("MetaImage", "ObjectType = Image\n")
    assert.matches("DICOM.*dcm2niix", select(2, F.load_volume(folder:write("old.dcm", "\8\0\5\0"))))
    assert.matches("DICOM.*dcm2niix", select(2, F.load_volume(folder.path)))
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
