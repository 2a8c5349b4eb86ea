-- The material libraries of an OBJ file. Whatever is wrong in one is a warning, since the geometry is still good.
local F = require "frustum"
local codec = require "frustum.codec"
local branch = require("frustum.tables").branch

local mtl = {}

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

---@class frustum.formats.MtlMap
---@field picture frustum.formats.Picture
---@field options table<string, string>

---@param source frustum.formats.Source
---@param definition frustum.formats.MtlDefinition
---@param keyword string
---@return frustum.formats.MtlMap?
local function request_map(source, definition, keyword)
  local name, options = split_map(((definition[keyword] or ""):gsub("\\[ \t]*[\r\n]+", " ")))
  return name ~= ""
      and { picture = source:request_picture_file(name, "srgb8", definition.folder), options = options }
    or nil
end

local CHANNELS = { ["r "] = "r", ["g "] = "g", ["b "] = "b", ["m "] = "m", ["l "] = "l" }

---The color map, with the opacity map as its alpha.
---@param source frustum.formats.Source
---@param color? frustum.image
---@param mask frustum.image
---@param channel? string
---@return frustum.image
---@return "opaque"|"cutout"|"blended" coverage
local function with_opacity(source, color, mask, channel)
  -- Blender names the color map again to mean its alpha. A mask of its own is gray, unless it has alpha.
  local may_be_gray = not channel and mask ~= color
  local width, height = (color or mask):size()
  local mask_width, mask_height = mask:size()
  if mask_width ~= width or mask_height ~= height then
    mask = mask:resize(width, height)
  end
  source:count_pixels(width, height)
  local colors, masks = color and color:bytes() or ("\255"):rep(4 * width * height), mask:bytes()
  local texels, coverage = codec.mask_texels(colors, masks, channel or "m")
  if coverage == "opaque" and may_be_gray then
    texels, coverage = codec.mask_texels(colors, masks, "l")
  end
  return F.image { width = width, height = height, data = texels }, coverage
end

---@param source frustum.formats.Source
---@param definition frustum.formats.MtlDefinition
---@param material frustum.formats.Material
---@param textures table<string, any> Those made so far.
local function add_maps(source, definition, material, textures)
  local color = definition.color_map and source:image_of(definition.color_map.picture)
  local mask = definition.opacity_map and source:image_of(definition.opacity_map.picture)
  if not color and not mask then
    return
  end
  local options = (color and definition.color_map or definition.opacity_map).options
  local wrap = options.clamp == "on " and "clamp" or "repeat"
  local channel = mask and CHANNELS[definition.opacity_map.options.imfchan]
  local uniforms = material.uniforms
  local opaque = not mask and uniforms.opaque or false
  local key = table.concat({ wrap, channel or "", tostring(opaque) }, " ")
  textures = branch(branch(branch(textures, color or false), mask or false), key)
  if not textures.map then
    local image = color
    if mask then
      image, textures.coverage = with_opacity(source, color, mask, channel)
    end
    textures.map = F.texture(assert(image), { filter = "anisotropic", wrap = wrap, opaque = opaque })
  end
  uniforms.map = textures.map
  if mask and textures.coverage ~= "opaque" then
    material.blend = material.blend or textures.coverage == "blended"
    uniforms.opaque, uniforms.cutoff = nil, not material.blend and 0.5 or nil
  end
  if color and uniforms.color[1] + uniforms.color[2] + uniforms.color[3] == 0 then
    uniforms.color = { 1, 1, 1, uniforms.color[4] } -- Maya writes black where a map replaces the color
  end
  if options.s or options.o then
    local scale, offset = numbers_in(options.s), numbers_in(options.o)
    local scale_v = scale[2] or 1 -- and v runs upwards in the file
    material.uv_transform = F.compose(
      { offset[1] or 0, 1 - scale_v - (offset[2] or 0), 0 },
      nil,
      { scale[1] or 1, scale_v, 1 }
    )
  end
end

local UNREAD = {}
for keyword in
  ("map_ke map_ks map_ns map_pr map_pm map_bump bump norm disp decal refl map_refl pm"):gmatch("%S+")
do
  UNREAD[#UNREAD + 1] = keyword
end

---@param source frustum.formats.Source
---@param name string
---@param definition frustum.formats.MtlDefinition
---@param textures table<string, any>
---@return frustum.formats.Material
local function make_material(source, name, definition, textures)
  local color = definition.kd or (definition.map_kd and { 1, 1, 1 } or { 0.8, 0.8, 0.8 })
  -- MeshLab writes "Tr 1" for opaque; nothing means invisible by it.
  local alpha = F.clamp(definition.d or (1 - (definition.tr or 0) % 1), 0, 1)
  color[4] = alpha
  local shininess, illumination = definition.ns, definition.illum
  local is_matte = shininess == 0 or illumination == 0 or illumination == 1
  local material = {
    shader = "phong",
    uniforms = {
      color = color,
      opaque = alpha == 1 or nil,
      specular = not is_matte and definition.ks or { 0, 0, 0 },
      shininess = shininess and math.max(shininess, 1),
      emissive = not definition.map_ke and definition.ke or nil,
    },
    blend = alpha < 1,
  }
  for _, keyword in ipairs(UNREAD) do
    if definition[keyword] and (keyword ~= "pm" or definition.pm > 0) then
      source:warn(('"%s" of material "%s" was left out'):format(keyword, name))
    end
  end
  if definition.color_map or definition.opacity_map then
    add_maps(source, definition, material, textures)
  end
  return material
end

---Blender names one library, with any spaces in its name. The format allows several, without.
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
---@param statements string[]
---@return table<string, frustum.formats.MtlDefinition> definitions
---@return boolean is_complete
local function read_libraries(source, statements)
  local definitions, seen, is_complete = {}, {}, true
  for _, statement in ipairs(statements) do
    for _, name in ipairs(library_names(source, (statement:gsub("\\[ \t]*[\r\n]+", " ")))) do
      local text
      local path, problem = source:find(name)
      if path and not seen[path] then
        seen[path] = true
        text, problem = source:read(path)
      end
      if text then
        text, problem = source.text(text)
      end
      local folder = path and path:match("^.*/") or ""
      for material, definition in pairs(codec.scan_mtl(text or "")) do
        definitions[material] = definition
        definition.folder = (definition.map_kd or definition.map_d) and folder
      end
      if problem then
        is_complete = false
        source:warn(('material library "%s" cannot be read: %s'):format(name, problem))
      end
    end
  end
  return definitions, is_complete
end

---Gives each part the material that it names.
---@param source frustum.formats.Source
---@param statements string[] What follows each "mtllib".
---@param parts frustum.formats.Part[]
function mtl.assign(source, statements, parts)
  local definitions, is_complete = read_libraries(source, statements)
  for _, part in ipairs(parts) do
    local definition = definitions[part.material_name or ""]
    if definition and definition.folder then
      definition.color_map = request_map(source, definition, "map_kd")
      definition.opacity_map = request_map(source, definition, "map_d")
      definition.folder = nil
    end
  end
  local materials, textures = {}, {}
  for _, part in ipairs(parts) do
    local name = part.material_name or ""
    if definitions[name] then
      materials[name] = materials[name] or make_material(source, name, definitions[name], textures)
      part.material = materials[name]
    elseif is_complete and #statements > 0 and name ~= "" then
      source:warn(('material "%s" is in no library'):format(name))
    end
  end
end

return mtl
