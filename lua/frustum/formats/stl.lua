-- STL, binary or text. Its normals are often wrong and say nothing that the winding does not, so none is read.
local F = require "frustum"
local codec = require "frustum.codec"
local model = require "frustum.formats.model"

local HEADER_SIZE, TRIANGLE_SIZE, NORMAL_SIZE = 84, 50, 12

---Magics says in the header that it stores colors; VisCAM and SolidView set the top bit of each triangle.
---@param bytes string
---@return boolean
local function has_colors(bytes)
  return bytes:sub(1, HEADER_SIZE):find("COLOR=") ~= nil or bytes:byte(HEADER_SIZE + TRIANGLE_SIZE) >= 128
end

---@param source frustum.formats.Source
---@param bytes string
---@return frustum.formats.Part[]
local function read_parts(source, bytes)
  local count = #bytes >= HEADER_SIZE and F.array("u32", bytes:sub(HEADER_SIZE - 3, HEADER_SIZE))[1]
  local size = count and HEADER_SIZE + count * TRIANGLE_SIZE
  -- Binary files may begin with "solid" too, but soon hold a zero byte.
  local text = size ~= #bytes and source.text(bytes) or ""
  if
    text:find("^%s*[Ss][Oo][Ll][Ii][Dd]") and not text:sub(1, HEADER_SIZE + TRIANGLE_SIZE):find("\0", 1, true)
  then
    return source:check(codec.scan_stl(text))
  end

  source:check(count, ("offset %d: the file is too short for an STL header"):format(#bytes))
  source:check(
    size <= #bytes,
    ("offset 80: %.0f triangles need %.0f bytes, but the file has %d"):format(count, size, #bytes)
  )
  source:check(
    count > 0 or #bytes < size + TRIANGLE_SIZE,
    "offset 80: the count of triangles is 0, yet data follows"
  )
  if count == 0 then
    return {}
  elseif has_colors(bytes) then
    source:warn("the colors of its triangles were left out")
  end
  local layout = { offset = HEADER_SIZE + NORMAL_SIZE, stride = TRIANGLE_SIZE, components = 9, count = count }
  return { { positions = F.array("f32", bytes, layout) } }
end

---@param source frustum.formats.Source
---@param bytes string
---@return table[]
return function(source, bytes)
  return model.draws(source, read_parts(source, bytes))
end
