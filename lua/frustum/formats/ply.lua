-- PLY, as text or in either byte order. This reads the header, and tells the codec where each property goes.
local F = require "frustum"
local codec = require "frustum.codec"
local geometry = require "frustum.formats.geometry"
local model = require "frustum.formats.model"

local MAX_HEADER_SIZE = 2 ^ 20

local ENCODINGS = { ascii = "text", binary_little_endian = "little", binary_big_endian = "big" }

-- stylua: ignore
local TYPES = {
  char = "i8", uchar = "u8", short = "i16", ushort = "u16", int = "i32", uint = "u32",
  int8 = "i8", uint8 = "u8", int16 = "i16", uint16 = "u16", int32 = "i32", uint32 = "u32",
  float = "f32", double = "f64", float32 = "f32", float64 = "f64",
}

local WIDTHS =
  { positions = 3, normals = 3, uvs = 2, colors = 4, edges = 2, pages = 1, indices = 0, corner_uvs = 0 }

-- The column and the slot of each property that is read.
local PLACES = {}
for _, row in ipairs {
  { "positions", "x y z" },
  { "normals", "nx ny nz", "normal_x normal_y normal_z" },
  { "uvs", "s t", "u v", "texture_u texture_v", "texture_s texture_t" },
  { "colors", "red green blue alpha", "r g b a", "diffuse_red diffuse_green diffuse_blue diffuse_alpha" },
  { "indices", "vertex_indices", "vertex_index", "vertex_indexes" },
  { "corner_uvs", "texcoord" },
  { "pages", "texnumber" },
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
  face = { indices = 1, corner_uvs = 1, colors = 3, pages = 1 },
  tristrips = { indices = 1 },
  edge = { edges = 2 },
}

---The fields are in the list part, as the codec takes them.
---@class frustum.formats.PlyElement: frustum.formats.Records
---@field name string

---@class frustum.formats.PlyHeader
---@field [integer] frustum.formats.PlyElement
---@field encoding? string
---@field textures string[]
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
    table.insert(header.textures, line:match("^%s*%S+%s+%S+%s*(.*)"):match("^.*%S") or "")
  end
  return nil
end

---@param source frustum.formats.Source
---@param bytes string
---@return frustum.formats.PlyHeader
local function read_header(source, bytes)
  source:check(bytes:find("^%s*[Pp][Ll][Yy]%s"), 'line 1: "ply" expected')
  local start, header, at, number = bytes:sub(1, MAX_HEADER_SIZE), { vertex_count = 0, textures = {} }, 1, 0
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

---For each corner of the faces, or for each triangle that they are cut into, its face.
---@param sizes string
---@param less 0|2
---@return integer[]
local function owners_of(sizes, less)
  local owners, count = {}, 0
  for face, size in ipairs(F.array("u32", sizes):to_table()) do
    for i = count + 1, count + size - less do
      owners[i], count = face, i
    end
  end
  return owners
end

local V_DOWNWARDS = F.translation { 0, 1, 0 } * F.scaling { 1, -1, 1 }

---Gives each corner a vertex of its own if colors or uvs belong to faces, and cuts the faces into triangles.
---@param source frustum.formats.Source
---@param part frustum.formats.Part Without its positions.
---@param positions string Float64.
---@param face table<string, frustum.formats.Column>
---@return frustum.formats.Part
---@return string positions
local function add_faces(source, part, positions, face)
  ---@type string, table?, table|false
  local corners, uvs, colors = face.indices.values, face.corner_uvs, not part.colors and face.colors
  if uvs and #uvs.values ~= 2 * #corners then
    source:warn("the uvs were left out, as some corners have none")
    uvs = nil
  end
  if uvs or colors then
    part, positions = geometry.select_vertices(part, corners), geometry.gather(positions, corners, 6)
    part.uvs = uvs and geometry.transform_uvs(uvs.values, V_DOWNWARDS) or part.uvs
    part.colors = colors and geometry.gather(colors.values, owners_of(face.indices.sizes, 0), 4)
      or part.colors
    corners = codec.count_up(#corners / 4)
  end
  part.indices = source:check(codec.triangulate(positions, corners, face.indices.sizes))
  return part, positions
end

---@param source frustum.formats.Source
---@param elements table<string, table<string, frustum.formats.Column>>
---@return frustum.formats.Part
local function make_part(source, elements)
  local vertex = elements.vertex
  local positions = vertex.positions.values
  local part = {
    normals = vertex.normals and vertex.normals.values,
    uvs = vertex.uvs and vertex.uvs.values,
    colors = vertex.colors and vertex.colors.values,
  }
  if elements.face then
    part, positions = add_faces(source, part, positions, elements.face)
  elseif elements.tristrips and elements.tristrips.indices then
    local strips = elements.tristrips.indices
    part.indices = geometry.unroll("triangle strip", strips.values, strips.sizes)
  elseif elements.edge and elements.edge.edges then
    part.primitive, part.indices = "lines", elements.edge.edges.values
  else
    part.primitive = "points"
  end
  local placed = codec.place_positions(positions, part.indices or "")
  part.positions, part.origin = placed.positions, placed.origin
  return part
end

---A part for each of the textures that the faces name by their number.
---@param part frustum.formats.Part
---@param face table<string, frustum.formats.Column>
---@param count integer Of textures.
---@return table<integer, frustum.formats.Part> parts By texture, from 1; the last is for faces with none.
local function split_by_texture(part, face, count)
  local pages, triangles = F.array("f32", face.pages.values):to_table(), {}
  for triangle, owner in ipairs(owners_of(face.indices.sizes, 2)) do
    local page = pages[owner] + 1
    page = page >= 1 and page <= count and math.floor(page) or count + 1
    local list = triangles[page] or {}
    triangles[page], list[#list + 1] = list, triangle
  end
  local parts, indices, whole = {}, F.array("u32", part.indices), geometry.as_arrays(part)
  for page, list in pairs(triangles) do
    local welded, vertices = codec.weld_corners(indices:gather(list, 3):bytes())
    parts[page] = geometry.select_vertices(whole, vertices)
    parts[page].indices = welded
  end
  return parts
end

---@param source frustum.formats.Source
---@param part frustum.formats.Part
---@param face? table<string, frustum.formats.Column>
---@param names string[]
---@return frustum.formats.Part[]
local function add_textures(source, part, face, names)
  local by_page = face and face.pages and #names > 1 and split_by_texture(part, face, #names) or { part }
  local pictures, parts = {}, {}
  for page, name in ipairs(names) do
    pictures[page] = by_page[page] and source:request_picture_file(name, "srgb8")
  end
  for page = 1, #names + 1 do
    local image = pictures[page] and source:image_of(pictures[page])
    if image then
      local map = F.texture(image, { filter = "anisotropic", opaque = true })
      by_page[page].material = { shader = "phong", uniforms = { map = map, opaque = true } }
    end
    parts[#parts + 1] = by_page[page]
  end
  return parts
end

---@param source frustum.formats.Source
---@param bytes string
---@return table[]
return function(source, bytes)
  bytes = source:check(source.text(bytes))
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
  for _, field in ipairs(header[1]) do
    if field.name == "f_dc_0" then
      source:warn("the shapes and colors of its Gaussian splats were left out")
    end
  end
  source:check(elements.vertex.positions, "the vertices have no x, y and z")
  source:check(not elements.face or elements.face.indices, "the faces have no vertex_indices")
  local part, is_translucent = make_part(source, elements), false
  if part.colors then
    part.colors, is_translucent = codec.linearize_colors(part.colors)
  end
  if #header.textures > 0 and not part.uvs then
    source:warn("the texture was left out, as the file has no uvs")
  end
  local parts = part.uvs and add_textures(source, part, elements.face, header.textures) or { part }
  return model.draws(source, parts, is_translucent)
end
