-- Writes NIfTI, Analyze and NRRD files straight from their specifications.
local F = require "frustum"
local files = require "spec.support.files"

local scans = { VALUES = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 110 } }

local unpack = table.unpack or unpack

scans.CODES =
  { u8 = 2, i16 = 4, i32 = 8, f32 = 16, f64 = 64, i8 = 256, u16 = 512, u32 = 768, i64 = 1024, u64 = 1280 }

local function fill(header, pack, ...)
  for _, list in ipairs { ... } do
    for offset, field in pairs(list) do
      local bytes = type(field) == "string" and field or pack(unpack(field))
      header = header:sub(1, offset) .. bytes .. header:sub(offset + #bytes + 1)
    end
  end
  return header
end

-- A 3 x 2 x 2 file. `fields` maps an offset in the header to bytes or to { type, number, ... }.
function scans.nifti(fields, type, pack, values)
  type, pack = type or "i16", pack or files.pack
  local usual = {
    [0] = { "i32", 348 },
    [40] = { "i16", 3, 3, 2, 2, 1, 1, 1, 1 },
    [70] = { "i16", scans.CODES[type], tonumber(type:sub(2)) },
    [76] = { "f32", 1, 2, 3, 0.5 },
    [108] = { "f32", 352 },
    [344] = "n+1",
  }
  return fill(("\0"):rep(352), pack, usual, fields or {}) .. pack(type, unpack(values or scans.VALUES))
end

-- The same in NIfTI-2.
function scans.nifti2(fields, pack)
  pack = pack or files.pack
  local usual = {
    [0] = { "i32", 540 },
    [4] = "n+2\0\r\n\26\n",
    [12] = { "i16", 4, 16 },
    [16] = { "i64", 3, 3, 2, 2, 1, 1, 1, 1 },
    [104] = { "f64", 1, 2, 3, 0.5 },
    [168] = { "i64", 544 },
  }
  return fill(("\0"):rep(544), pack, usual, fields or {}) .. pack("i16", unpack(scans.VALUES))
end

-- The same as Analyze's header and voxels.
function scans.analyze(fields, pack)
  fields = fields or {}
  fields[108], fields[344] = { "f32", 0 }, "\0\0\0\0"
  local bytes = scans.nifti(fields, "i16", pack)
  return bytes:sub(1, 348), bytes:sub(353)
end

-- The header of the same in NRRD, with fields changed, added, or left out by `false`.
function scans.nrrd(fields)
  local all = { type = "short", dimension = 3, sizes = "3 2 2", encoding = "raw", endian = "little" }
  local lines = {}
  for name, text in pairs(fields or {}) do
    all[name] = text
  end
  for name, text in pairs(all) do
    lines[#lines + 1] = text and name .. ": " .. text .. "\n" or nil
  end
  table.sort(lines)
  return "NRRD0004\n# a comment: of any kind\nkey:=value: too\n" .. table.concat(lines) .. "\n"
end

-- A NIfTI file of side^3 voxels of value(x, y, z), with x, y and z from -1 to 1.
function scans.cube(side, type, value, fields)
  local data = F.array(type, side ^ 3)
  for i = 0, #data - 1 do
    local x, y, z = i % side, math.floor(i / side) % side, math.floor(i / side ^ 2)
    data[i + 1] = value((2 * x + 1) / side - 1, (2 * y + 1) / side - 1, (2 * z + 1) / side - 1)
  end
  fields = fields or {}
  fields[40], fields[76] = { "i16", 3, side, side, side }, { "f32", 1, 1, 1, 1 }
  return scans.nifti(fields, type, nil, { 0 }):sub(1, 352) .. data:bytes()
end

-- The values of a 3 x 2 x 2 draw.
function scans.voxels(draw)
  local list = {}
  for i = 0, 11 do
    list[i + 1] = draw.volume:get(i % 3, math.floor(i / 3) % 2, math.floor(i / 6))
  end
  return list
end

-- Where the center of a voxel is drawn; by default, of the last in a 3 x 2 x 2 draw.
function scans.position(draw, x, y, z)
  return draw.model:transform_point(
    F.vec3((x or 2) + 0.5, (y or 1) + 0.5, (z or 1) + 0.5) * draw.volume:spacing()
  )
end

function scans.gzip(folder, contents)
  folder:write("plain", contents)
  folder:shell "gzip -f plain"
  return folder:read "plain.gz"
end

return scans
