-- Wavefront OBJ. The codec sorts the elements into parts; this gives them their materials.
local codec = require "frustum.codec"
local model = require "frustum.formats.model"
local mtl = require "frustum.formats.mtl"

---@param source frustum.formats.Source
---@param bytes string
---@return table[]
return function(source, bytes)
  local parts = source:check(codec.scan_obj(source:check(source.text(bytes))))
  if parts.warning then
    source:warn(parts.warning)
  end
  if parts.has_curves then
    source:warn("free-form curves and surfaces were left out")
  end
  mtl.assign(source, parts.libraries, parts)
  return model.draws(source, parts, parts.is_translucent)
end
