-- A model file while it loads: the files that it names, its warnings, and the way out if it is bad.
local codec = require "frustum.codec"

local MAX_FILE_SIZE = 2 ^ 32
local MAX_TEXTURE_PIXELS = 2 ^ 30
local MAX_TAIL = 256 -- bytes at the end of a name
local MAX_WARNINGS = 100

---@class frustum.formats.Source
---@field path string
---@field folder string Empty, or ending in a slash.
---@field options frustum.load_model_options
---@field warnings string[]
---@field size integer Bytes read so far.
---@field hint? string The likely cause of any refusal.
---@field mesh_options table Used again for each mesh.
---@field private root? string The folder, resolved.
---@field private pixels integer
---@field private warned table<string, true>
---@field private fetched table<string, string> What the option `read` has given, by path.
---@field private missing table<string, string> Why it gave nothing.
---@field private pictures table<string, frustum.formats.Picture> By format and path.
---@field private waiting frustum.formats.Picture[]
local Source = {}
Source.__index = Source

local Refusal = {}

---@param options frustum.load_model_options
---@param path string
---@return string?, string? problem
local function fetch(options, path)
  if not options.read then
    return codec.read_file(path, MAX_FILE_SIZE)
  end
  local bytes, problem = options.read(path)
  if bytes and type(bytes) ~= "string" then
    error(
      ("bad argument 'read' to 'load_model' (it must give a string or nil, got %s)"):format(type(bytes)),
      0
    )
  end
  return bytes or nil, not bytes and (type(problem) == "string" and problem or "`read` gave nothing") or nil
end

---@param ok boolean
---@param ... any
---@return any ...
local function catch_refusal(ok, ...)
  if ok then
    return ...
  elseif getmetatable((...)) == Refusal then
    return nil, (...).problem
  end
  error((...), 0)
end

---Calls a function, and gives nil and the problem if it refuses the file.
---@param step function
---@param ... any
---@return any, any
function Source.attempt(step, ...)
  return catch_refusal(pcall(step, ...))
end

---Runs `read`, and gives nil and a message if it refuses the file.
---@generic T
---@param path string
---@param options frustum.load_model_options
---@param read fun(source: frustum.formats.Source, bytes: string): T
---@return T?, string? problem
function Source.load(path, options, read)
  local bytes, problem = fetch(options, path)
  if not bytes then
    return nil, path .. ": " .. problem
  end
  local source = setmetatable({
    path = path,
    folder = path:match(package.config:sub(1, 1) == "/" and "^.*/" or "^.*[/\\]") or "",
    options = options,
    warnings = {},
    size = #bytes,
    pixels = 0,
    mesh_options = {},
    warned = {},
    fetched = {},
    missing = {},
    pictures = {},
    waiting = {},
  }, Source)
  local result
  result, problem = Source.attempt(read, source, bytes)
  if problem then
    return nil, path .. ": " .. problem .. (source.hint and " (" .. source.hint .. ")" or "")
  end
  return result
end

---Does not return.
---@param problem string
function Source.refuse(_, problem)
  error(setmetatable({ problem = problem }, Refusal))
end

---Like `assert`, for the results of a codec.
---@generic T
---@param value T?
---@param problem? string
---@return T
function Source:check(value, problem)
  if not value then
    self:refuse(tostring(problem))
  end
  return value
end

---@param problem string
function Source:warn(problem)
  if self.warned[problem] then
    return
  elseif #self.warnings == MAX_WARNINGS then
    self.warnings[MAX_WARNINGS] = self.path .. ": more was left out, over the limit of 100 warnings"
  else
    self.warned[problem] = true
    self.warnings[#self.warnings + 1] = self.path .. ": " .. problem
  end
end

---Resolves "." and ".." by the text alone.
---@param path string
---@return string
local function simplify(path)
  local steps = {}
  for step in path:gmatch("[^/\\]+") do
    if step == ".." and #steps > 0 and steps[#steps] ~= ".." then
      steps[#steps] = nil
    elseif step ~= "." then
      steps[#steps + 1] = step
    end
  end
  return (path:find("^/") and "/" or "") .. table.concat(steps, "/")
end

---@param path string
---@param root string
---@return string? rest What follows the root, if the path lies inside it.
local function path_within(path, root)
  if root == "" and (path:find("^/") or path:find("^%a:")) then
    return nil
  end
  root = root:gsub("[^/]$", "%0/")
  local rest = path:sub(#root + 1)
  return path:sub(1, #root) == root and not (rest .. "/"):find("^%.%./") and rest or nil
end

---@private
---@param path string
---@return string?, string? problem
function Source:resolve(path)
  local resolve = self.options.read and simplify or codec.resolve_path
  local resolved, problem = resolve(path)
  if not resolved then
    return nil, problem
  end
  self.root = self.root or resolve(self.folder .. ".")
  local within = self.root and path_within(resolved, self.root)
  if not within and not self.options.allow_outside then
    return nil, "it is outside the file's folder, which needs allow_outside = true"
  elseif not self.options.read then
    return resolved
  end
  resolved = within and self.folder .. within or resolved -- the folder as the caller spells it
  if not (self.fetched[resolved] or self.missing[resolved]) then -- nothing else tells whether it exists
    self.fetched[resolved], self.missing[resolved] = fetch(self.options, resolved)
  end
  return self.fetched[resolved] and resolved, self.missing[resolved]
end

---The real path of a file that the model names. Exporters on Windows write folders from the author's machine,
---and any case, so the end of the name and its lower case are tried too.
---@param name string
---@param folder? string What the name is relative to, if not the model's folder.
---@return string?, string? problem
function Source:find(name, folder)
  folder, name = folder or self.folder, name:gsub("\\", "/")
  if name:find("\0", 1, true) then
    return nil, "its name holds a zero byte"
  end
  local path, problem = self:resolve((name:find("^/") or name:find("^%a:/")) and name or folder .. name)
  for _, spelling in ipairs { name, "/" .. name:lower() } do
    local tail = spelling:sub(-MAX_TAIL):match("/(.*)")
    while tail and not path do
      path, tail = self:resolve(folder .. tail), tail:match("/(.*)")
    end
  end
  return path, not path and problem or nil
end

---@param path string From `find`.
---@return string?, string? problem
function Source:read(path)
  ---@type string?, string?
  local bytes, problem = self.fetched[path], nil
  if not bytes then
    bytes, problem = fetch(self.options, path)
  end
  self.size = self.size + #(bytes or "")
  return bytes, problem
end

---@param width integer
---@param height integer
function Source:count_pixels(width, height)
  self.pixels = self.pixels + width * height
  self:check(self.pixels <= MAX_TEXTURE_PIXELS, "its textures are over the limit of 2^30 pixels")
end

---A picture that is asked for before it is needed, so that all can be decoded at once.
---@class frustum.formats.Picture
---@field name string
---@field format "srgb8"|"rgba8"
---@field bytes? string Until it is decoded.
---@field image? frustum.image
---@field problem? string

---@param name string
---@param format "srgb8"|"rgba8"
---@param bytes? string
---@param problem? string Why there are none.
---@return frustum.formats.Picture
function Source:request_picture(name, format, bytes, problem)
  local picture = { name = name, format = format, problem = problem }
  if bytes then
    local width, height = codec.picture_size(bytes)
    if width then
      self:count_pixels(width, height --[[@as integer]])
      picture.bytes, self.waiting[#self.waiting + 1] = bytes, picture
    else
      picture.problem = tostring(height)
    end
  end
  return picture
end

---The same for a file, which is decoded once however often it is named.
---@param name string
---@param format "srgb8"|"rgba8"
---@param folder? string
---@return frustum.formats.Picture
function Source:request_picture_file(name, format, folder)
  local path, problem = self:find(name, folder)
  if not path then
    return self:request_picture(name, format, nil, problem)
  end
  local key = format .. path
  self.pictures[key] = self.pictures[key] or self:request_picture(name, format, self:read(path))
  return self.pictures[key]
end

---Gives nil, with a warning, if the picture cannot be had.
---@param picture frustum.formats.Picture
---@return frustum.image?
function Source:image_of(picture)
  if picture.bytes then
    local files, formats = {}, {}
    for i, each in ipairs(self.waiting) do
      files[i], formats[i] = each.bytes, each.format
    end
    for i, result in ipairs(codec.decode_pictures(files, formats)) do
      local each = self.waiting[i]
      each.bytes, each[type(result) == "string" and "problem" or "image"] = nil, result
    end
    self.waiting = {}
  end
  if not picture.image then
    self:warn(('texture "%s" was left out: %s'):format(picture.name, picture.problem))
  end
  return picture.image
end

---Text without its byte order mark. UTF-16, as Windows saves "Unicode", becomes UTF-8.
---@param bytes string
---@return string?, string? problem
function Source.text(bytes)
  local mark = bytes:sub(1, 2)
  if mark == "\255\254" or mark == "\254\255" then
    return codec.utf8_from_utf16(bytes)
  end
  return bytes:sub(1, 3) == "\239\187\191" and bytes:sub(4) or bytes
end

return Source
