-- Opens a .gltf or .glb file as a checked document, and finds the bytes that the document refers to.
local F = require "frustum"
local codec = require "frustum.codec"
local extensions = require "frustum.formats.gltf.extensions"
local schema = require "frustum.formats.gltf.schema"

-- A small file can claim zeros without end, or use the same bytes again and again.
local FREE_NUMBERS, NUMBERS_PER_BYTE = 2 ^ 24, 16
local MAX_NUMBERS = 2 ^ 30

-- For that limit, compressed data counts as its decoded size, up to so many times its own.
local MAX_COMPRESSION = 64

---@class frustum.formats.Gltf
---@field source frustum.formats.Source
---@field json table
---@field version integer
---@field required table<string, true> Extensions.
---@field unread? string A required extension that is not supported.
---@field private cache table<any, table> What has been made so far, by kind and then by item.
---@field private numbers number How many have been made from accessors.
---@field private names? table<table, string>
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
  if bytes:sub(offset + 5, offset + 8) ~= "BIN\0" then
    return json
  end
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
  local json = source:check(schema.decode(source:check(source.text(text))))
  local version = extensions.check_version(source, json.asset or {})
  local required, unread = extensions.check(source, json)
  source.hint = unread and ("the required extension %s is not supported"):format(unread)
  local own = json.buffers and (json.buffers[1] or json.buffers.binary_glTF or json.buffers.KHR_binary_glTF)
  if start and own and (version == 1 or not own.uri) then
    own.bytes, own.start, own.length = bytes, start, length
  end
  return setmetatable({
    source = source,
    json = json,
    version = version,
    required = required,
    unread = unread,
    files = {},
    cache = {},
    numbers = 0,
  }, Gltf)
end

---How messages name an item, such as "meshes[3]".
---@param item table
---@return string
function Gltf:name(item)
  self.names = self.names or schema.names(self.json)
  return self.names[item] or self.names[item.stands_for]
end

---Refuses the file, naming the item. Does not return.
---@param item table
---@param problem? string
function Gltf:refuse(item, problem)
  self.source:refuse(self:name(item) .. ": " .. problem)
end

---Like `assert`.
---@generic T
---@param value T?
---@param item table
---@param problem? string
---@return T
function Gltf:check(value, item, problem)
  if not value then
    self:refuse(item, problem)
  end
  return value
end

---@param item table
---@param problem string
function Gltf:warn(item, problem)
  self.source:warn(self:name(item) .. ": " .. problem)
end

---Counts numbers that are about to be made from an item against the limit.
---@param item table
---@param count number
function Gltf:spend(item, count)
  self.numbers = self.numbers + count
  if count > MAX_NUMBERS then
    self:refuse(item, "it is over the limit of 2^30 numbers")
  elseif self.numbers > FREE_NUMBERS + NUMBERS_PER_BYTE * self.source.size then
    self.numbers = self.numbers - count
    self:refuse(item, "the meshes are over the limit of 2^24 numbers and 16 more for each byte of the files")
  end
end

---Raises the limit for data that was compressed.
---@param decoded_size number
---@param size number
function Gltf:credit(decoded_size, size)
  self.source.size = self.source.size + math.min(decoded_size, MAX_COMPRESSION * size)
end

---Makes something of an item once, however often the item is used.
---@generic T
---@param kind string
---@param item table
---@param make fun(gltf: frustum.formats.Gltf, item: table, ...): T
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
  return not self.source:find(name) and self.source:find(uri) and uri or name
end

---@private
---@param buffer table
---@return string
function Gltf:read_buffer(buffer)
  local bytes, problem =
    self.inline_data(self:check(buffer.uri, buffer, "it has no uri, and the file has no binary chunk"))
  if bytes or problem then
    return self:check(bytes, buffer, problem)
  end
  local name = self:file_name(buffer.uri)
  local path
  path, problem = self.source:find(name)
  if path and not self.files[path] then
    self.files[path], problem = self.source:read(path)
  end
  return self:check(self.files[path], buffer, problem and ('"%s" cannot be read: %s'):format(name, problem))
end

---Points a view at its decoded bytes. If meshopt is optional and cannot be had, the view has a plain copy.
---@private
---@param view table
function Gltf:decompress(view)
  local name = next(view.extensions)
  local packed = view.extensions[name]
  if packed and (self.required[name] or not view.buffer.uri or codec.has_library("libmeshoptimizer")) then
    self:check(packed.filter ~= "COLOR", view, "meshopt's filter COLOR is not supported")
    packed.stands_for = view
    local size = packed.count * 1.0 * packed.byteStride
    local data = self:view_string(packed)
    self:credit(size, #data)
    self:spend(view, size / 4)
    local bytes, problem =
      codec.decode_meshopt(data, packed.count, packed.byteStride, packed.mode, packed.filter)
    self:check(bytes, view, problem)
    view.buffer, view.byteOffset = { bytes = bytes, start = 0, length = #bytes }, 0
  end
  view.extensions = nil
end

---A string that holds the view, and its offset there.
---@param view table
---@return string bytes
---@return integer offset
function Gltf:view_bytes(view)
  if view.extensions then
    self:decompress(view)
  end
  local buffer, offset = view.buffer, view.byteOffset or 0
  if not buffer.bytes then
    buffer.bytes = self:read_buffer(buffer)
    buffer.start, buffer.length = 0, #buffer.bytes
  end
  if offset + view.byteLength > buffer.length then
    self:refuse(
      view,
      ("it ends at offset %.0f, but its buffer has %d bytes"):format(offset + view.byteLength, buffer.length)
    )
  end
  return buffer.bytes, buffer.start + offset
end

---@param view table
---@return string
function Gltf:view_string(view)
  local bytes, offset = self:view_bytes(view)
  self:spend(view, view.byteLength)
  return bytes:sub(offset + 1, offset + view.byteLength)
end

return Gltf
