-- What a glTF file asks of its reader: a version, and extensions.
local codec = require "frustum.codec"

local extensions = {}

---@param words string
---@return table<string, true>
local function set_of(words)
  local set = {}
  for word in words:gmatch("%S+") do
    set[word] = true
  end
  return set
end

local SUPPORTED = set_of [[
  EXT_mesh_gpu_instancing EXT_meshopt_compression EXT_texture_webp KHR_binary_glTF KHR_draco_mesh_compression
  KHR_lights_punctual KHR_materials_emissive_strength KHR_materials_ior KHR_materials_pbrSpecularGlossiness
  KHR_materials_specular KHR_materials_transmission KHR_materials_unlit KHR_mesh_quantization
  KHR_meshopt_compression KHR_node_visibility KHR_texture_transform
]]

-- These leave the default picture as it is.
local UNSEEN = set_of [[
  EXT_instance_features EXT_mesh_features EXT_mesh_manifold EXT_structural_metadata KHR_materials_variants
  KHR_node_hoverability KHR_node_selectability KHR_xmp KHR_xmp_json_ld MSFT_lod
]]

-- Unless they are required, these only offer another form of a texture that is there as PNG or JPEG.
local ALTERNATIVES = set_of "EXT_texture_avif KHR_texture_basisu MSFT_texture_dds"

local LIBRARIES = {
  KHR_draco_mesh_compression = "libdraco",
  EXT_meshopt_compression = "libmeshoptimizer",
  KHR_meshopt_compression = "libmeshoptimizer",
  EXT_texture_webp = "libwebp",
}

---Refuses a version that cannot be read.
---@param source frustum.formats.Source
---@param asset { version?: string|number, minVersion?: string|number }
---@return integer major
function extensions.check_version(source, asset)
  local major = tonumber(tostring(asset.version or 2):match("^%d+") or "")
  source:check(major == 1 or major == 2, ("glTF version %s is not supported"):format(tostring(asset.version)))
  local least_major, least_minor = tostring(asset.minVersion):match("^(%d+)%D?(%d*)")
  source:check(
    not least_major or tonumber(least_major) + math.min(tonumber(least_minor) or 0, 1) / 2 <= 2,
    ("its minVersion is %s, and only glTF 2.0 is supported"):format(tostring(asset.minVersion))
  )
  return major == 1 and 1 or 2
end

---Warns if an extension is left out, unless that was done because it is required.
---@param source frustum.formats.Source
---@param required table<string, true>
---@param name string
function extensions.check_use(source, required, name)
  if not (required[name] or SUPPORTED[name] or UNSEEN[name] or ALTERNATIVES[name]) then
    source:warn(("the extension %s is not supported, and was left out"):format(name))
  end
end

---Warns of each extension that is left out, and refuses the file if it requires a library that is missing.
---@param source frustum.formats.Source
---@param json table
---@return table<string, true> required
---@return string? unread A required one that is left out.
function extensions.check(source, json)
  local required, unread = {}, nil
  for _, name in ipairs(json.extensionsRequired or {}) do
    required[name] = true
    if LIBRARIES[name] and not codec.has_library(LIBRARIES[name]) then
      source:refuse(
        ("%s needs the library %s, and frustum was built without it"):format(name, LIBRARIES[name])
      )
    elseif not SUPPORTED[name] and not UNSEEN[name] then
      unread = unread or name
      source:warn(("the required extension %s is not supported, and was left out"):format(name))
    end
  end
  for _, name in ipairs(json.extensionsUsed or {}) do
    extensions.check_use(source, required, name)
  end
  return required, unread
end

return extensions
