-- The kinds of argument that several pipelines take.
local F = require "frustum"
local options = require "frustum.options"

local ONE_BOX, ORIGIN = F.boxes(1), F.vec3()

local kinds = {}

for _, name in ipairs { "mat4", "projection", "target", "occlusion", "scene" } do
  kinds[name] = options.of_type(name)
end

kinds.affine = options.kind("affine mat4", function(value)
  return kinds.mat4.accepts(value) and pcall(ONE_BOX.set, ONE_BOX, 1, ORIGIN, ORIGIN, value)
end)

local spare_point, spare_matrix = F.vec3(), F.mat4()
local spare_frustum ---@type frustum.frustum?

kinds.camera = options.kind("invertible projection", function(value)
  spare_frustum = kinds.projection.accepts(value) and value:frustum(spare_frustum) or nil
  return spare_frustum
    and value:ray(0, 0, 1, 1, spare_point, spare_point)
    and value:ray(0.5, 0.5, 1, 1, spare_point, spare_point)
end)

local array = options.of_type("array")

-- The options of a draw that a scene reads. `render` checks the others.
kinds.draw = {
  model = kinds.affine,
  mesh = options.of_type("mesh"),
  volume = options.of_type("volume"),
  shader = options.of_type("shader"),
  instances = options.kind("array, table of numbers or string", function(value)
    return type(value) == "table" or type(value) == "string" or array.accepts(value)
  end),
}

kinds.placement = options.kind("invertible mat4", function(value)
  return kinds.affine.accepts(value) and value:inverse(spare_matrix)
end)

local plane = options.of_type("plane")

---@param most integer
---@return frustum.options.Kind
function kinds.planes(most)
  return options.kind(("list of at most %d planes"):format(most), function(value)
    local is_list = type(value) == "table" and #value <= most
    for i = 1, is_list and #value or 0 do
      is_list = is_list and plane.accepts(value[i])
    end
    return is_list
  end)
end

kinds.id = options.integer(0, 2 ^ 32 - 1)

kinds.clear = options.kind("color or boolean", function(value)
  return type(value) == "boolean" or options.color.accepts(value)
end)

kinds.bounds = options.kind("{ min, max }", function(value)
  if type(value) == "table" and options.vec3.accepts(value[1]) and options.vec3.accepts(value[2]) then
    local x0, y0, z0 = options.unpack(value[1])
    local x1, y1, z1 = options.unpack(value[2])
    return x0 <= x1 and y0 <= y1 and z0 <= z1
  end
end)

local position, size = options.integer(-2 ^ 15, 2 ^ 15).accepts, options.integer(1, 2 ^ 14).accepts

kinds.rectangle = options.kind("{ x, y, width, height } in whole pixels", function(value)
  return type(value) == "table"
    and position(value[1])
    and position(value[2])
    and size(value[3])
    and size(value[4])
end)

return kinds
