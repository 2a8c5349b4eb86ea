-- Opens a .gltf or .glb file as a checked document, and finds the bytes that the document refers to.
local F = require "frustum"
local codec = require "frustum.codec"
local extensions = require "frustum.formats.gltf.extensions"
local schema = require "frustum.formats.gltf.schema"

-- A small file can claim zeros without end, or use the same bytes again and again.
local FREE_NUMBERS, NUMBERS_PER_BYTE = 2 ^ 24, 16
local MAX_NUMBERS = 2 ^ 30

-- For that limit, compressed or sparse data counts as its decoded size, up to so many times its own.
local MAX_COMPRESSION = 64

local VIEW_SLOTS = 4

---@alias frustum.formats.Buffer { number: integer, bytes: string, start: integer, length: integer }

---@class frustum.formats.Gltf
---@field source frustum.formats.Source
---@field json table
---@field version integer
---@field required table<string, true> Extensions.
---@field unread? string A required extension that is not supported.
---@field meshes table<table, frustum.mesh|false> By primitive.
---@field part frustum.formats.Part The one being read.
---@field last_buffer? frustum.formats.Buffer
---@field private cache table<any, table> What has been made so far, by kind and then by item.
---@field private numbers number How many have been made from accessors.
---@field private decoded number The bytes that compressed data counts as.
---@field private names? table
---@field private files table<string, string>
local Gltf = {}
Gltf.__index = Gltf

---@param source frustum.formats.Source
---@param bytes string
---@return string json
---@return integer? start Of the binary chunk.
---@return integer? length
local function split_glb(source, bytes)
  ---@param offset integer
  ---@param length integer
  ---@return string
  local function take(offset, length)
    source:check(
      offset + length <= #bytes,
      ("offset %d: the file is cut short at %d bytes"):format(offset, #bytes)
    )
    return bytes:sub(offset + 1, offset + length)
  end
  local header = F.array("u32", take(0, 20))
  local version, total, json_length = header[2], header[3], header[4]
  source:check(version == 1 or version == 2, ("offset 4: GLB version %d is not supported"):format(version))
  source:check(total <= #bytes, ("offset 8: the file is cut short at %d of %d bytes"):format(#bytes, total))
  local json, offset = take(20, json_length), 20 + json_length
  if version == 1 then
    return json, offset, #bytes - offset
  end
  source:check(take(16, 4) == "JSON", "offset 16: a JSON chunk expected")
  -- The JSON's length should count its padding, but may not.
  local kind_at = bytes:sub(offset + 5, offset + 11):find("BIN\0", 1, true)
  if not kind_at then
    return json
  end
  offset = offset + kind_at - 1
  local length = F.array("u32", take(offset, 4))[1]
  take(offset + 8 + length, 0)
  return json, offset + 8, length
end

---@param source frustum.formats.Source
---@param bytes string
---@return frustum.formats.Gltf
function Gltf.open(source, bytes)
  local text, start, length = bytes, nil, nil
  if bytes:find("^glTF") then
    text, start, length = split_glb(source, bytes)
  end
  local json = schema.decode(source, source:check(source.text(text)))
  local version = extensions.check_version(source, json.asset or {})
  local required, unread = extensions.check(source, json)
  source.hint = unread and ("the required extension %s is not supported"):format(unread)
  local buffers = json.buffers or { numbers = {} }
  local own = buffers.numbers.binary_glTF or buffers.numbers.KHR_binary_glTF or 1
  if start and (version == 1 or not buffers[own]) then
    buffers[own] = { bytes = bytes, start = start, length = length }
  end
  return setmetatable({
    source = source,
    json = json,
    version = version,
    required = required,
    unread = unread,
    meshes = {},
    part = {},
    files = {},
    cache = {},
    numbers = 0,
    decoded = 0,
  }, Gltf)
end

---An item of a collection, an accessor's number, or a table that `stands_for` one of these.
---@alias frustum.formats.Item table|integer

---How messages name an item, such as "meshes[3]".
---@param item frustum.formats.Item
---@param kind? string The collection of a number, if it is not "accessors".
---@return string
function Gltf:name(item, kind)
  self.names, kind = self.names or schema.names(self.json), kind or "accessors"
  if type(item) == "number" then
    return self.names[kind][item] or ("%s[%d]"):format(kind, item - 1)
  end
  return self.names[item] or self:name(item.stands_for, item.kind)
end

---Refuses the file, naming the item. Does not return.
---@param item frustum.formats.Item
---@param problem? string
function Gltf:refuse(item, problem)
  self.source:refuse(self:name(item) .. ": " .. problem)
end

---Like `assert`.
---@generic T
---@param value T?
---@param item frustum.formats.Item
---@param problem? string
---@return T
function Gltf:check(value, item, problem)
  if not value then
    self:refuse(item, problem)
  end
  return value
end

---@param item frustum.formats.Item
---@param problem string
function Gltf:warn(item, problem)
  self.source:warn(self:name(item) .. ": " .. problem)
end

---Counts numbers that are about to be made from an item against the limit.
---@param item frustum.formats.Item
---@param count number
function Gltf:spend(item, count)
  self.numbers = self.numbers + count
  if count > MAX_NUMBERS then
    self:refuse(item, "it is over the limit of 2^30 numbers")
  elseif self.numbers > FREE_NUMBERS + NUMBERS_PER_BYTE * (self.source.size + self.decoded) then
    self.numbers = self.numbers - count
    self:refuse(item, "the meshes are over the limit of 2^24 numbers and 16 more for each byte of the files")
  end
end

---Raises the limit for data that was compressed. The same bytes may come here any number of times.
---@param decoded_size number
---@param size number
function Gltf:credit(decoded_size, size)
  local total = self.decoded + math.min(decoded_size, MAX_COMPRESSION * size)
  self.decoded = math.min(total, MAX_COMPRESSION * self.source.size)
end

---Makes something of an item once, however often the item is used.
---@generic T
---@param kind any
---@param item frustum.formats.Item
---@param make fun(gltf: frustum.formats.Gltf, item: any, ...): T
---@param ... any
---@return T
function Gltf:once(kind, item, make, ...)
  local made = self.cache[kind] or {}
  self.cache[kind] = made
  if made[item] == nil then
    made[item] = make(self, item, ...) or false
  end
  return made[item]
end

---@param text string
---@return string
local function unescape(text)
  return (text:gsub("%%(%x%x)", function(digits)
    return string.char(tonumber(digits, 16))
  end))
end

---Gives nil and no problem if the URI names a file.
---@param uri string
---@return string?, string? problem
function Gltf.inline_data(uri)
  local comma = uri:find("^data:") and uri:find(",", 1, true)
  if not comma then
    return nil
  elseif uri:sub(1, comma):find(";base64,$") then
    return codec.decode_base64(uri, comma)
  end
  return unescape(uri:sub(comma + 1))
end

---assimp does not escape a "%" in a name.
---@param uri string
---@return string
function Gltf:file_name(uri)
  local name = unescape(uri)
  return name ~= uri and not self.source:find(name) and self.source:find(uri) and uri or name
end

---@private
---@param number integer
---@return frustum.formats.Buffer
function Gltf:load_buffer(number)
  local buffer, item = self.json.buffers[number], { stands_for = number, kind = "buffers" }
  self:check(buffer, item, "it has no uri, and the file has no binary chunk")
  local bytes, problem = self.inline_data(buffer.uri)
  if not bytes and not problem then
    local name = self:file_name(buffer.uri)
    local path
    path, problem = self.source:find(name)
    if path and not self.files[path] then
      self.files[path], problem = self.source:read(path)
    end
    bytes, problem = self.files[path], problem and ('"%s" cannot be read: %s'):format(name, problem)
  end
  buffer.bytes = self:check(bytes, item, problem)
  buffer.start, buffer.length = 0, #bytes
  return buffer
end

---A string that holds part of a buffer, and its offset there.
---@param view integer
---@param number integer The buffer's.
---@param offset integer
---@param length integer
---@return string bytes
---@return integer offset
function Gltf:range(view, number, offset, length)
  local buffer = self.json.buffers[number]
  if not (buffer and buffer.bytes) then
    buffer = self:load_buffer(number)
  end
  if offset + length > buffer.length then
    local problem = ("it ends at offset %.0f, but its buffer has %d bytes"):format(
      offset + length,
      buffer.length
    )
    self:refuse({ stands_for = view, kind = "bufferViews" }, problem)
  end
  self.last_buffer, buffer.number = buffer, number
  return buffer.bytes, buffer.start + offset
end

---Gives nil if the view is not compressed, or if meshopt cannot be had and the view has a plain copy.
---@param gltf frustum.formats.Gltf
---@param view integer
---@return string?
local function decompress(gltf, view)
  local views = gltf.json.bufferViews
  local name, packed = next(views[view].extensions)
  local plain = gltf.json.buffers[codec.record(views.records, VIEW_SLOTS, view)]
  if not packed or plain and not gltf.required[name] and not codec.has_library("libmeshoptimizer") then
    return nil
  end
  local item, size = { stands_for = view, kind = "bufferViews" }, packed.count * 1.0 * packed.byteStride
  gltf:check(packed.filter ~= "COLOR", item, "meshopt's filter COLOR is not supported")
  local bytes, offset = gltf:range(view, packed.buffer, packed.byteOffset or 0, packed.byteLength)
  gltf:credit(size, packed.byteLength)
  gltf:spend(item, (size + packed.byteLength) / 4)
  bytes = bytes:sub(offset + 1, offset + packed.byteLength)
  local decoded, problem =
    codec.decode_meshopt(bytes, packed.count, packed.byteStride, packed.mode, packed.filter)
  return gltf:check(decoded, item, problem)
end

---A string that holds the view, and where.
---@param view integer
---@return string bytes
---@return integer offset
---@return integer length
---@return integer? stride
function Gltf:view_bytes(view)
  local views = self.json.bufferViews
  local buffer, offset, length, stride = codec.record(views.records, VIEW_SLOTS, view)
  local decoded = views[view] and self:once("meshopt", view, decompress)
  if decoded then
    return decoded, 0, math.min(length, #decoded), stride
  end
  local bytes, start = self:range(view, buffer, offset or 0, length)
  return bytes, start, length, stride
end

---@param view integer
---@return string
function Gltf:view_string(view)
  local bytes, offset, length = self:view_bytes(view)
  self:spend({ stands_for = view, kind = "bufferViews" }, length)
  return bytes:sub(offset + 1, offset + length)
end

return Gltf
