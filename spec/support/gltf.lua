-- Builds glTF documents for specs to change and then load.
local dkjson = require "dkjson"
local files = require "spec.support.files"

local Document = {}
Document.__index = Document

local COMPONENT_TYPES = { i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126 }

-- Adds a buffer view, and gives its index.
function Document:view(bytes, stride)
  local views = self.json.bufferViews
  views[#views + 1] = { buffer = 0, byteOffset = #self.binary, byteLength = #bytes, byteStride = stride }
  self.binary = self.binary .. bytes .. ("\0"):rep(-#bytes % 4)
  return #views - 1
end

-- Adds an accessor with these fields, and gives its index.
function Document:accessor(number_type, shape, count, fields)
  fields.componentType, fields.type, fields.count = COMPONENT_TYPES[number_type], shape, count
  table.insert(self.json.accessors, fields)
  return #self.json.accessors - 1
end

-- The same for packed numbers in a view of their own.
function Document:numbers(number_type, shape, ...)
  local count = select("#", ...) / (shape == "MAT4" and 16 or tonumber(shape:sub(4)) or 1)
  return self:accessor(number_type, shape, count, { bufferView = self:view(files.pack(number_type, ...)) })
end

function Document:text(uri)
  self.json.buffers = { { byteLength = #self.binary, uri = uri }, self.second_buffer }
  return dkjson.encode(self.json)
end

function Document:glb()
  local text = self:text()
  text = text .. (" "):rep(-#text % 4)
  local chunks = files.pack("u32", #text)
    .. "JSON"
    .. text
    .. files.pack("u32", #self.binary)
    .. "BIN\0"
    .. self.binary
  return "glTF" .. files.pack("u32", 2, 12 + #chunks) .. chunks
end

-- One node with one triangle: (0, 0, 0), (1, 0, 0), (0, 1, 0).
return function()
  local primitive = { attributes = { POSITION = 0 } }
  local json = {
    asset = { version = "2.0" },
    scene = 0,
    scenes = { { nodes = { 0 } } },
    nodes = { { mesh = 0 } },
    meshes = { { primitives = { primitive } } },
    accessors = {},
    bufferViews = {},
  }
  local document = setmetatable({ json = json, primitive = primitive, binary = "" }, Document)
  document:numbers("f32", "VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0)
  return document
end
