-- The material libraries of an OBJ file. Whatever is wrong in one is a warning, since the geometry is still good.
local F = require "frustum"
local codec = require "frustum.codec"

local mtl = {}

---@param text string
---@return string
local function trim(text)
  return text:match("^.*[^%s]", text:find("[^%s]") or #text + 1) or ""
end

---@param line string
---@return string keyword In lower case.
---@return string rest Without any comment. A "#" inside a word, or before a digit, is part of a name.
function mtl.split_statement(line)
  local keyword, rest = line:match("^%s*(%S*)(.*)$")
  local comment = (rest .. " "):find("%s#%D", rest:find("%S") or 1)
  return keyword:lower(), trim(comment and rest:sub(1, comment) or rest)
end

---@param text? string
---@return number[] numbers The finite ones that `text` starts with.
local function numbers_in(text)
  local numbers = {}
  for word in (text or ""):gmatch("[^%s#]+") do
    local number = codec.scan_number(word)
    if not number or number - number ~= 0 then
      break
    end
    numbers[#numbers + 1] = number
  end
  return numbers
end

---@param text? string
---@return number[]?
local function read_color(text)
  local rgb = numbers_in(text)
  return rgb[1] and { rgb[1], rgb[2] or rgb[1], rgb[3] or rgb[1] }
end

-- How many words follow each option of a map. Those with 3 take from one to three numbers.
local OPTION_WORDS = { o = 3, s = 3, t = 3, mm = 2 }
for option in ("blendu blendv bm boost cc clamp colorspace imfchan texres type"):gmatch("%S+") do
  OPTION_WORDS[option] = 1
end

---@param text string
---@return string name
---@return table<string, string> options
local function split_map(text)
  local options, at = {}, 1
  while true do
    local option, after = text:match("^%-(%a+)%s+()", at)
    if not OPTION_WORDS[option] then
      return (text:sub(at):gsub('^"(.*)"$', "%1")), options
    end
    options[option], at = "", after
    for _ = 1, OPTION_WORDS[option] do
      local word, next_word = text:match("^(%S+)%s+()", at)
      if word and (OPTION_WORDS[option] == 1 or codec.scan_number(word)) then
        options[option], at = options[option] .. word .. " ", next_word
      end
    end
  end
end

---The color map, with the opacity map as its alpha.
---@param source frustum.formats.Source
---@param color? frustum.image
---@param mask frustum.image
---@return frustum.image
local function with_opacity(source, color, mask)
  local width, height = (color or mask):size()
  local mask_width, mask_height = mask:size()
  if mask_width ~= width or mask_height ~= height then
    mask = mask:resize(width, height)
  end
  source:count_pixels(mask)
  local pixels = codec.apply_mask(color and color:bytes() or ("\255"):rep(4 * width * height), mask:bytes())
  return F.image { width = width, height = height, data = pixels }
end

---Whether alpha is mostly near 0 or 1, as in foliage. Cutting that out needs no sorting, unlike blending it.
---@param image frustum.image
---@return boolean
local function is_stencil(image)
  local width, height = image:size()
  local samples, soft = 1000, 0
  for i = 1, samples do
    local _, _, _, alpha =
      image:get(math.floor(i * 0.618034 % 1 * width), math.floor((i - 0.5) / samples * height))
    soft = soft + (math.abs(alpha - 0.5) < 0.4 and 1 or 0)
  end
  return soft < samples / 5
end

---@param source frustum.formats.Source
---@param statements table<string, string>
---@param material frustum.formats.Material
---@param textures table<string, any> Those made so far.
local function add_maps(source, statements, material, textures)
  local color_name, options = split_map(statements.map_kd or "")
  local mask_name, mask_options = split_map(statements.map_d or "")
  local color = color_name ~= "" and source:load_image(color_name, statements[1]) or nil
  local mask = mask_name ~= "" and source:load_image(mask_name, statements[1]) or nil
  if not color and not mask then
    return
  end
  options = color and options or mask_options
  local wrap = options.clamp == "on " and "clamp" or "repeat"
  local opaque = not mask and material.uniforms.opaque or false
  local key = ("%p %p %s %s"):format(color or wrap, mask or wrap, wrap, tostring(opaque))
  if not textures[key] then
    local image = assert(mask and with_opacity(source, color, mask) or color)
    textures[key] =
      { map = F.texture(image, { wrap = wrap, opaque = opaque }), is_stencil = mask and is_stencil(image) }
  end
  local uniforms = material.uniforms
  uniforms.map = textures[key].map
  if mask then
    material.blend = material.blend or not textures[key].is_stencil
    uniforms.opaque, uniforms.cutoff = nil, not material.blend and 0.5 or nil
  end
  if color and uniforms.color[1] + uniforms.color[2] + uniforms.color[3] == 0 then
    uniforms.color = { 1, 1, 1, uniforms.color[4] } -- Maya writes black where a map replaces the color
  end
  if options.s or options.o then
    local scale, offset = numbers_in(options.s), numbers_in(options.o)
    local scale_v = scale[2] or 1 -- and v runs upwards in the file
    material.uv_transform = { scale[1] or 1, 0, offset[1] or 0, 0, scale_v, 1 - scale_v - (offset[2] or 0) }
  end
end

---@param source frustum.formats.Source
---@param statements table<string, string> By keyword; the first item is the library's folder.
---@param textures table<string, any>
---@return frustum.formats.Material
local function make_material(source, statements, textures)
  local color = read_color(statements.kd) or (statements.map_kd and { 1, 1, 1 } or { 0.8, 0.8, 0.8 })
  -- Some exporters write "Tr 1" for opaque; none means invisible by it.
  local transparency = numbers_in(statements.tr)[1] or 0
  color[4] = math.max(0, math.min(1, numbers_in(statements.d)[1] or (1 - transparency % 1)))
  local shininess, illumination = numbers_in(statements.ns)[1], numbers_in(statements.illum)[1]
  local is_matte = shininess == 0 or illumination == 0 or illumination == 1
  local material = {
    uniforms = { color = color, opaque = color[4] == 1 or nil },
    lighting = {
      specular = not is_matte and read_color(statements.ks) or { 0, 0, 0 },
      shininess = shininess and math.max(shininess, 1),
      emissive = not statements.map_ke and read_color(statements.ke) or nil,
    },
    blend = color[4] < 1,
  }
  add_maps(source, statements, material, textures)
  return material
end

---@param text string
---@param folder string
---@param definitions table<string, table>
local function read_library(text, folder, definitions)
  local current
  for line in text:gsub("\\[ \t]*\r?\n", " "):gmatch("[^\r\n]+") do
    local keyword, rest = mtl.split_statement(line)
    if keyword == "newmtl" then
      current = { folder }
      definitions[rest] = current
    elseif current then
      current[keyword] = rest
    end
  end
end

---A statement names one file with spaces in its name, or several without.
---@param source frustum.formats.Source
---@param statement string
---@return string[]
local function library_names(source, statement)
  local whole, names = statement:gsub('^"([^"]*)"$', "%1"), {}
  if source:find(whole) or not whole:lower():find("%.mtl%s") then
    return { whole }
  end
  for name in whole:gmatch("%S+") do
    names[#names + 1] = name
  end
  return names
end

---@param source frustum.formats.Source
---@param statements string[] What follows each "mtllib".
---@return fun(name: string): frustum.formats.Material? find_material
function mtl.load(source, statements)
  local definitions, seen, is_complete = {}, {}, #statements > 0
  for _, statement in ipairs(statements) do
    for _, name in ipairs(library_names(source, statement)) do
      local path, problem = source:find(name)
      -- A model and its library are often renamed together.
      path = path or source:find((source.path:sub(#source.folder + 1):gsub("%.?%w*$", ".mtl", 1)))
      if path and not seen[path] then
        seen[path] = true
        local text, unreadable = source:read(path)
        problem = problem or unreadable
        read_library(source.text(text or ""), path:match("^.*/"), definitions)
      end
      if problem then
        is_complete = false
        source:warn(('material library "%s" cannot be read: %s'):format(name, problem))
      end
    end
  end

  local materials, textures = {}, {}
  return function(name)
    if definitions[name] then
      materials[name] = materials[name] or make_material(source, definitions[name], textures)
    elseif is_complete and name ~= "" then
      source:warn(('material "%s" is in no library'):format(name))
    end
    return materials[name]
  end
end

return mtl
