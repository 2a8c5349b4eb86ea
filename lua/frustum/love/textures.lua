-- Textures and volumes on the GPU. A texture gets a canvas of its own, in the form that filtering needs, which is
-- renewed when its image has changed. If that image was read from a GPU target, the canvas follows the target.
local F = require "frustum"
local host = require "frustum.love.host"
local pictures = require "frustum.love.pictures"

local ffi, graphics, love = host.ffi, host.graphics, host.love

local textures = {}

local WRAPS = { ["repeat"] = "repeat", clamp = "clamp", mirror = "mirroredrepeat" }
local UPLOADED_AS = { srgb8 = "rgba8", rgba8 = "rgba8", rgba32f = "rgba32f", r32f = "r32f", r32u = "rgba8" }

---What a shader must do to a lookup: see program.lua.
---@alias frustum.love.texture_kind "straight"|"weighted"|"gray"|"nearest_gray"|"volume"

---A texture or a volume, as a draw binds it.
---@class frustum.love.texture
---@field texture any LÖVE's
---@field kind frustum.love.texture_kind
---@field size integer[] in texels
---@field is_anisotropic? boolean
---@field slope? number of a volume's values
---@field intercept? number

---@class frustum.love.copy: frustum.love.texture, frustum.love.picture
---@field image frustum.image
---@field options table
---@field format? string the canvas's
---@field source? any the surface, or else the image, that it was last copied from
---@field version? integer of that
---@field upload? frustum.love.picture kept once the image has been seen to change
---@field data? any

---Where an image was read from.
---@class frustum.love.origin
---@field surface frustum.love.surface
---@field part "color"|"depth"|"id"
---@field version integer the image's own, then

-- No value refers to its key, which LuaJIT would then never collect.
local copies = setmetatable({}, { __mode = "k" })
local origins = setmetatable({}, { __mode = "k" })

---Notes that an image shows a part of a surface.
---@param image frustum.image
---@param surface frustum.love.surface
---@param part "color"|"depth"|"id"
function textures.follow(image, surface, part)
  origins[image] = { surface = surface, part = part, version = image:version() }
end

local function is_opaque(data)
  local bytes = ffi.cast("uint8_t *", data:getFFIPointer())
  for i = 3, data:getSize() - 1, 4 do
    if bytes[i] ~= 255 then
      return false
    end
  end
  return true
end

---@param copy frustum.love.copy
---@return frustum.love.picture
local function upload(copy)
  local image, format = copy.image, copy.image:format()
  local width, height = image:size()
  local data = copy.data or love.image.newImageData(width, height, UPLOADED_AS[format])
  ffi.copy(data:getPointer(), image:pointer(), data:getSize())
  if copy.upload then
    copy.upload.texture:replacePixels(data)
    return copy.upload
  end
  local picture = { is_encoded = format == "srgb8", is_id = format == "r32u" }
  picture.texture = graphics.newImage(data, { linear = true, dpiscale = 1 })
  if copy.source then
    copy.upload, copy.data = picture, data
  else -- only a first look, as an image that has changed once is likely to go on
    picture.has_no_alpha = not copy.options.opaque and UPLOADED_AS[format] == "rgba8" and is_opaque(data)
  end
  return picture
end

local depth_picture = {}

---@param origin frustum.love.origin
---@return frustum.love.picture
local function picture_of(origin)
  local surface = origin.surface
  if origin.part == "depth" then
    depth_picture.texture = surface:depth_texture()
    return depth_picture
  end
  return (origin.part == "color" and surface.main or surface.probe).picture
end

---@param copy frustum.love.copy
---@param has_alpha boolean
---@return string format
---@return frustum.love.texture_kind
local function choose_form(copy, has_alpha)
  local format, options = copy.image:format(), copy.options
  local is_filtered = options.filter ~= "nearest" or options.mag_filter ~= "nearest"
  if format == "r32f" or format == "r32u" then
    return "r32f", is_filtered and "gray" or "nearest_gray"
  elseif is_filtered and has_alpha and not options.opaque then
    return format == "rgba32f" and format or "rgba16", "weighted"
  end
  return format == "srgb8" and "srgba8" or format, "straight"
end

---@param copy frustum.love.copy
---@param format string
local function new_canvas(copy, format)
  local options, width, height = copy.options, copy.image:size()
  local has_levels = options.filter == "trilinear" or options.filter == "anisotropic"
  has_levels = has_levels and width * height > 1
  local canvas = host.canvas(width, height, { format = format, mipmaps = has_levels and "auto" or "none" })
  local shrinking = options.filter == "nearest" and "nearest" or "linear"
  canvas:setFilter(shrinking, options.mag_filter, 1)
  if has_levels then
    canvas:setMipmapFilter("linear", 0)
  end
  canvas:setWrap(WRAPS[options.wrap[1]], WRAPS[options.wrap[2]])
  copy.texture, copy.format = canvas, format
end

---@param copy frustum.love.copy
---@param origin? frustum.love.origin
local function renew(copy, origin)
  local from = origin and picture_of(origin) or upload(copy)
  local format, kind = choose_form(copy, not from.has_no_alpha)
  if format ~= copy.format then
    new_canvas(copy, format)
  end
  copy.kind, copy.is_weighted, copy.is_opaque = kind, kind == "weighted", copy.options.opaque
  pictures.copy(from, copy)
  if not origin and from ~= copy.upload then
    from.texture:release()
  end
end

---A texture on the GPU, up to date. This may change the canvas that is drawn on.
---@param texture frustum.texture
---@param drawn frustum.love.surface
---@return frustum.love.texture? nil if it shows the surface that is being drawn
function textures.of(texture, drawn)
  local copy = copies[texture]
  if not copy then
    copy = { image = texture:image(), options = texture:options() }
    copy.size, copy.is_anisotropic = { copy.image:size() }, copy.options.filter == "anisotropic"
    copies[texture] = copy
  end
  local origin, version = origins[copy.image], copy.image:version()
  origin = origin and origin.version == version and not origin.surface.is_released and origin or nil
  local source = origin and origin.surface or copy.image
  if rawequal(source, drawn) then
    return nil
  end
  version = origin and origin.surface.version or version
  if copy.source ~= source or copy.version ~= version then
    renew(copy, origin)
    copy.source, copy.version = source, version
  end
  return copy
end

-- Half floats hold every byte exactly, in half the memory.
local HALF_OF_BYTE = ffi.new("uint16_t[256]")
for byte = 1, 255 do
  local exponent = math.floor(math.log(byte + 0.5, 2))
  HALF_OF_BYTE[byte] = (exponent + 14) * 1024 + byte * 2 ^ (10 - exponent)
end

local function voxel_slices(volume)
  local bytes, is_bytes, slices = volume:bytes(), volume:type() == "u8", {}
  local width, height, depth = volume:size()
  local count, voxels = width * height, ffi.cast("const uint8_t *", bytes)
  local layout = { from = volume:type(), count = count }
  for z = 0, depth - 1 do
    local slice = love.image.newImageData(width, height, is_bytes and "r16f" or "r32f")
    if is_bytes then
      local halves = ffi.cast("uint16_t *", slice:getFFIPointer())
      for i = 0, count - 1 do
        halves[i] = HALF_OF_BYTE[voxels[z * count + i]]
      end
    else
      layout.offset = z * #bytes / depth
      local floats = F.array("f32", bytes, layout)
      ffi.copy(slice:getPointer(), floats:pointer(), 4 * #floats)
    end
    slices[z + 1] = slice
  end
  return slices
end

---A volume's stored numbers on the GPU.
---@param volume frustum.volume
---@return frustum.love.texture
function textures.of_volume(volume)
  if not copies[volume] then
    local most = graphics.getSystemLimits().volumetexturesize
    if math.max(volume:size()) > most then
      host.refuse("hold a volume of %d voxels a side: this GPU's limit is %d", math.max(volume:size()), most)
    end
    local slices = voxel_slices(volume)
    local texture = graphics.newVolumeImage(slices, { linear = true })
    for _, slice in ipairs(slices) do
      slice:release()
    end
    texture:setFilter("linear", "linear", 1)
    local slope, intercept = volume:scale()
    copies[volume] = { texture = texture, kind = "volume", slope = slope, intercept = intercept }
    copies[volume].size = { volume:size() }
  end
  return copies[volume]
end

local FARTHEST_VALUE, MOST_EXTINCTION = 1.5e38, 1e15

---A transfer's points, with one more far beyond each end. Their values are in the first row, and their channels in
---the second.
---@param transfer frustum.transfer
---@return { texture: any, absorbs: boolean }
function textures.of_transfer(transfer)
  if not copies[transfer] then
    local points, absorbs = transfer:points(), false
    local data = love.image.newImageData(#points + 2, 2, "rgba32f")
    for x = 0, #points + 1 do
      local point = points[math.min(math.max(x, 1), #points)]
      data:setPixel(x, 0, x == 0 and -FARTHEST_VALUE or x > #points and FARTHEST_VALUE or point[1], 0, 0, 0)
      data:setPixel(x, 1, point[2], point[3], point[4], math.min(point[5], MOST_EXTINCTION))
      absorbs = absorbs or point[5] > 0
    end
    copies[transfer] = { texture = graphics.newImage(data, { linear = true }), absorbs = absorbs }
  end
  return copies[transfer]
end

return textures
