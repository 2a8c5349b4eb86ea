-- PLY, as text or in either byte order. This reads the header, and tells the codec where each property goes.
local F = require "frustum"
local codec = require "frustum.codec"
local draws = require "frustum.formats.draws"

local MAX_HEADER_SIZE = 2 ^ 20

local ENCODINGS = { ascii = "text", binary_little_endian = "little", binary_big_endian = "big" }

-- stylua: ignore
local TYPES = {
  char = "i8", uchar = "u8", short = "i16", ushort = "u16", int = "i32", uint = "u32",
  int8 = "i8", uint8 = "u8", int16 = "i16", uint16 = "u16", int32 = "i32", uint32 = "u32",
  float = "f32", double = "f64", float32 = "f32", float64 = "f64",
}

local WIDTHS = { positions = 3, normals = 3, uvs = 2, colors = 4, edges = 2, indices = 0, corner_uvs = 0 }

-- The column and the slot of each property that is read.
local PLACES = {}
for _, row in ipairs {
  { "positions", "x y z" },
  { "normals", "nx ny nz", "normal_x normal_y normal_z" },
  { "uvs", "s t", "u v", "texture_u texture_v", "texture_s texture_t" },
  { "colors", "red green blue alpha", "r g b a", "diffuse_red diffuse_green diffuse_blue diffuse_alpha" },
  { "indices", "vertex_indices", "vertex_index", "vertex_indexes" },
  { "corner_uvs", "texcoord" },
} do
  for i = 2, #row do
    local slot = 0
    for name in row[i]:gmatch("%S+") do
      PLACES[name], slot = { column = row[1], slot = slot }, slot + 1
    end
  end
end
PLACES.vertex1, PLACES.vertex2 = { column = "edges", slot = 0 }, { column = "edges", slot = 1 }

-- The columns that each element may have, and how many properties each needs.
local WANTED = {
  vertex = { positions = 2, normals = 3, uvs = 2, colors = 3 },
  face = { indices = 1, corner_uvs = 1, colors = 3 },
  tristrips = { indices = 1 },
  edge = { edges = 2 },
}

---The fields are in the list part, as the codec takes them.
---@class frustum.formats.PlyElement: frustum.formats.Records
---@field name string

---@class frustum.formats.PlyHeader
---@field [integer] frustum.formats.PlyElement
---@field encoding? string
---@field texture? string
---@field vertex_count integer
---@field size integer

---@param header frustum.formats.PlyHeader
---@param line string
---@return string? problem
local function read_header_line(header, line)
  local words = {}
  for word in line:lower():gmatch("%S+") do
    words[#words + 1] = word
  end
  local element = header[#header]
  if words[1] == "format" then
    header.encoding = ENCODINGS[words[2]]
    return not header.encoding and "ascii, binary_little_endian or binary_big_endian expected" or nil
  elseif words[1] == "element" then
    local count = tonumber((words[3] or ""):match("^%d+$") or "")
    if not count or count >= 2 ^ 32 then
      return "a name and a count below 2^32 expected"
    end
    header[#header + 1] = { name = words[2], count = count }
    header.vertex_count = words[2] == "vertex" and count or header.vertex_count
  elseif words[1] == "property" then
    local is_list = words[2] == "list"
    local field = {
      name = words[#words],
      type = TYPES[words[is_list and 4 or 2]],
      length_type = is_list and TYPES[words[3]] or nil,
    }
    if not element or not field.type or is_list and not field.length_type then
      return element and "a known type and a name expected" or "a property must follow an element"
    end
    element[#element + 1] = field
  elseif words[1] == "comment" and words[2] == "texturefile" then
    header.texture = header.texture or line:match("^%s*%S+%s+%S+%s+(%S.*)"):match("^.*%S")
  end
  return nil
end

---@param source frustum.formats.Source
---@param bytes string
---@return frustum.formats.PlyHeader
local function read_header(source, bytes)
  source:check(bytes:find("^%s*[Pp][Ll][Yy]%s"), 'line 1: "ply" expected')
  local start, header, at, number = bytes:sub(1, MAX_HEADER_SIZE), { vertex_count = 0 }, 1, 0
  local first_ending
  while at <= #start do
    local line, ending, after = start:match("^([^\r\n]*)(\r?\n?)()", at)
    at, number, first_ending = after, number + 1, first_ending or ending
    if line:lower():find("^%s*end_header%s*$") then
      source:check(header.encoding, ("line %d: the header names no format"):format(number))
      -- Where lines end with a bare CR, an LF after the last one is data.
      header.size = at - 1 - (first_ending == "\r" and ending == "\r\n" and 1 or 0)
      return header
    end
    local problem = read_header_line(header, line)
    source:check(not problem, problem and ("line %d: %s"):format(number, problem))
  end
  source:refuse(
    ("line %d: %s"):format(
      number,
      #start < #bytes and "the header is over the limit of 1 MiB" or '"end_header" expected'
    )
  )
  return header
end

local COLOR_SCALES = { u16 = 1 / 65535 }

---Points each property of interest at a column.
---@param element frustum.formats.PlyElement
---@param vertex_count integer
---@return frustum.formats.Column[] list
---@return table<string, frustum.formats.Column> by_name
local function assign_columns(element, vertex_count)
  local found = {}
  for _, field in ipairs(element) do
    local place = PLACES[field.name]
    if place and (WIDTHS[place.column] == 0) == (field.length_type ~= nil) then
      found[place.column] = found[place.column] or {}
      found[place.column][place.slot + 1] = found[place.column][place.slot + 1] or field
    end
  end
  local list, by_name = {}, {}
  for name, needed in pairs(WANTED[element.name] or {}) do
    local fields = found[name] or {}
    if fields[1] and fields[math.min(2, needed)] and fields[needed] then
      local is_index = name == "indices" or name == "edges"
      by_name[name] = {
        type = is_index and "u32" or name == "positions" and "f64" or "f32",
        width = WIDTHS[name],
        fill = name == "colors" and 1 or 0,
        count = vertex_count,
        lowest = element.name == "tristrips" and -1 or 0,
      }
      list[#list + 1] = by_name[name]
      for slot, field in pairs(fields) do
        field.column, field.slot = #list, slot - 1
        if name == "colors" and not field.type:find("^f") then
          field.scale = COLOR_SCALES[field.type] or (1 / 255)
        elseif name == "uvs" and slot == 2 then
          field.scale, field.bias = -1, 1
        end
      end
    end
  end
  return list, by_name
end

---Gives each corner a vertex of its own, for the colors and uvs that belong to faces.
---@param part frustum.formats.Part
---@param face table<string, frustum.formats.Column>
local function split_corners(part, face)
  for name, width in pairs(WIDTHS) do
    part[name] = width > 0
        and part[name]
        and F.array(name == "positions" and "f64" or "f32", part[name]):gather(face.indices.values, width)
      or nil
  end
  local corners, owners = {}, {}
  for index, size in ipairs(F.array("u32", face.indices.sizes):to_table()) do
    for corner = #corners + 1, #corners + size do
      corners[corner], owners[corner] = corner, index
    end
  end
  part.indices = F.array("u32", corners):bytes()
  if face.colors then
    part.colors = F.array("f32", codec.linearize_colors(face.colors.values)):gather(owners, 4)
  end
  if face.corner_uvs then
    part.uvs = draws.transform_uvs(face.corner_uvs.values, { 1, 0, 0, 0, -1, 1 })
  end
end

---@param source frustum.formats.Source
---@param elements table<string, table<string, frustum.formats.Column>>
---@return frustum.formats.Part
local function make_part(source, elements)
  local vertex, face = elements.vertex, elements.face or {}
  local part = {
    primitive = "triangles",
    positions = F.array("f64", vertex.positions.values),
    normals = vertex.normals and vertex.normals.values,
    uvs = vertex.uvs and vertex.uvs.values,
    colors = vertex.colors and codec.linearize_colors(vertex.colors.values),
  }
  if face.indices then
    part.indices = face.indices.values
    if face.corner_uvs and #face.corner_uvs.values ~= 2 * #part.indices then
      source:warn("the uvs were left out, as some corners have none")
      face.corner_uvs = nil
    end
    if vertex.colors then
      face.colors = nil
    end
    local positions = vertex.positions.values
    if face.colors or face.corner_uvs then
      split_corners(part, face)
      positions = part.positions:bytes()
    end
    part.indices = source:check(codec.triangulate(positions, part.indices, face.indices.sizes))
  elseif elements.tristrips and elements.tristrips.indices then
    local strips = elements.tristrips.indices
    part.indices = draws.unroll("triangle strip", strips.values, strips.sizes)
  elseif elements.edge and elements.edge.edges then
    part.primitive, part.indices = "lines", elements.edge.edges.values
  else
    part.primitive = "points"
  end
  return part
end

---@param source frustum.formats.Source
---@param bytes string
---@return table[]
return function(source, bytes)
  bytes = source.text(bytes)
  local header = read_header(source, bytes)
  local elements, offset = {}, header.size
  for _, element in ipairs(header) do
    source:check(not elements[element.name], ('the header has two "%s" elements'):format(element.name))
    local columns, by_name = assign_columns(element, header.vertex_count)
    element.encoding = header.encoding
    local after, problem = codec.read_records(bytes, offset, element, columns)
    offset = source:check(after, problem and ('%s, in element "%s"'):format(problem, element.name))
    elements[element.name] = element.count > 0 and by_name or nil
  end
  if not elements.vertex then
    return {}
  end
  source:check(elements.vertex.positions, "the vertices have no x, y and z")
  source:check(not elements.face or elements.face.indices, "the faces have no vertex_indices")
  local part = make_part(source, elements)
  local image = part.uvs and header.texture and source:load_image(header.texture)
  return draws.from_parts(
    source,
    { part },
    { image and { uniforms = { map = F.texture(image, { opaque = true }), opaque = true } } or nil }
  )
end
