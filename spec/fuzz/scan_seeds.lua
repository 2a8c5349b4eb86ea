-- The first inputs of the libFuzzer target `scans`.
local files = require "spec.support.files"
local scans = require "spec.support.scans"

local folder = files.folder()
local header, data = scans.analyze { [124] = { "f32", 9, 1 }, [140] = { "i32", 5, 1 } }
local floats = { 0 / 0, -3, 0, 0, 5, 5, 5, 0, 0, -1000, 40, 1e30 }
local seeds = {
  scans.nifti({ [68] = { "i16", 1002 }, [252] = { "i16", 1, 0 } }, "u8"),
  scans.nifti(
    { [112] = { "f32", 2, 1 }, [254] = { "i16", 1 }, [280] = { "f32", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 } },
    "f32",
    nil,
    floats
  ),
  scans.gzip(folder, scans.nifti({ [40] = { "i16", 4, 3, 2, 1, 2 } }, "i32", files.pack_big_endian)),
  scans.nifti2 { [344] = { "i32", 1, 0 } },
  header .. data .. "\4\0\0\0mat\0" .. files.pack("f64", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1),
  scans.nrrd {
    spacings = "1 2 nan",
    ["axis mins"] = "0 1 2",
    ["axis maxs"] = "3 4 5",
    centers = "cell node ???",
  } .. data,
  scans.nrrd { encoding = "gzip", ["line skip"] = 0, ["byte skip"] = 0 } .. scans.gzip(folder, data),
  scans.nrrd { encoding = "text", type = "float" } .. "1 2 3 4 5 6 7 8 9 nan -inf 1e9",
  scans.nrrd { ["data file"] = "input.raw", ["byte skip"] = -1 },
  scans.nrrd {
    dimension = 4,
    sizes = "2 3 2 1",
    kinds = "list domain domain domain",
    space = "LPS",
    ["space directions"] = "none (1,0,0) (0,1,0) (0,0,1)",
    ["space origin"] = "(1,2,3)",
  } .. data,
}
folder:remove()

-- The target picks the name and the frame by the length.
for i = 1, #seeds do
  for padding = 1, 5 do
    seeds[#seeds + 1] = seeds[i] .. (" "):rep(padding)
  end
end
return seeds
