-- Puts a model together: its draws, from meshes and materials, and what lies behind its metatable.
local F = require "frustum"
local geometry = require "frustum.formats.geometry"
local lighting = require "frustum.lighting"
local options = require "frustum.options"
local sl = require "frustum.shader.library"
local fill = require("frustum.tables").fill

local model = {}

---@class frustum.formats.Material
---@field uniforms table<string, any>
---@field shader "unlit"|"phong"|"pbr"
---@field is_used? boolean Whether a draw has its `uniforms`. The others get copies.
---@field blend? boolean
---@field cull? "back"
---@field uv_transform? frustum.mat4 Applied to the mesh's uvs, so that any shader finds `map` in its place.

---@type frustum.formats.Material
local PLAIN = { uniforms = {}, shader = "phong", is_used = true }

local glowing

---@return frustum.shader
local function glowing_shader()
  glowing = glowing
    or F.shader {
      uniforms = lighting.uniforms(
        "unlit",
        { emissive = { 0, 0, 0 }, emissive_map = "texture?", cutoff = 0 }
      ),
      fragment = function(v, u)
        local color = lighting.unlit(v, u)
        sl.discard_if(sl.lt(color.a, u.cutoff))
        local alpha = sl.max(color.a, sl.lt(0, u.cutoff))
        return sl.vec4(color.rgb + u.emissive * sl.sample(u.emissive_map, v.uv).rgb, alpha)
      end,
    }
  return glowing
end

local NONE = {}
local CUTOUTS = { unlit = "unlit_cutout", phong = "phong_cutout", pbr = "pbr_cutout" }

---@param uniforms table<string, any>
---@return table<string, any>
local function copy_of(uniforms)
  -- Naming the usual keys makes room for all of them at once.
  local copy = { color = nil, opaque = nil, metallic = nil, roughness = nil, specular = nil, shininess = nil }
  return fill(copy, uniforms)
end

---Points and lines without normals show their color, plus what they emit.
---@param lit table<string, any>
---@return table<string, any> uniforms
---@return frustum.shader
local function without_light(lit)
  local uniforms = { color = lit.color, map = lit.map, opaque = lit.opaque, cutoff = lit.cutoff }
  local emissive = lit.emissive or lit.map_emissive
  if not emissive or emissive[1] + emissive[2] + emissive[3] == 0 then
    return uniforms, lit.cutoff and F.shaders.unlit_cutout or F.shaders.unlit
  end
  uniforms.emissive, uniforms.emissive_map = emissive, lit.emissive_map
  return uniforms, glowing_shader()
end

---@param mesh frustum.mesh
---@param material frustum.formats.Material
---@param matrix frustum.mat4
---@param name? string
---@return table
function model.draw(mesh, material, matrix, name)
  local uniforms = material.uniforms
  local shader
  if mesh:primitive() == "triangles" or mesh:has("normals") then
    shader = F.shaders[uniforms.cutoff and CUTOUTS[material.shader] or material.shader]
    uniforms, material.is_used = material.is_used and copy_of(uniforms) or uniforms, true
  else
    uniforms, shader = without_light(uniforms)
  end
  return {
    mesh = mesh,
    model = matrix,
    shader = shader,
    uniforms = uniforms,
    name = name,
    cull = material.cull,
    blend = material.blend and "sorted" or nil,
  }
end

---Smooths each group of parts as a whole, so that no seam shows where a name or a material changes.
---@param source frustum.formats.Source
---@param parts frustum.formats.Part[]
local function smooth_groups(source, parts)
  local groups = {}
  for _, part in ipairs(parts) do
    if part.smoothing and not part.is_doubled then -- the normals of twins would cancel
      local key = part.smoothing .. " " .. table.concat(part.origin or NONE, " ")
      groups[key] = groups[key] or {}
      table.insert(groups[key], part)
    end
  end
  for _, group in pairs(groups) do
    if #group > 1 then
      geometry.smooth(group, source.options.crease)
    end
  end
end

---A draw for each part.
---@param source frustum.formats.Source
---@param parts frustum.formats.Part[]
---@param has_vertex_alpha? boolean
---@return table[]
function model.draws(source, parts, has_vertex_alpha)
  for _, part in ipairs(parts) do
    geometry.prepare(source, part)
  end
  smooth_groups(source, parts)
  local draws = {}
  for i, part in ipairs(parts) do
    local material = part.material or PLAIN
    if part.uvs and material.uv_transform then
      part.uvs = geometry.transform_uvs(part.uvs, material.uv_transform)
    end
    local matrix = part.origin and F.translation(part.origin) or F.mat4()
    local draw = model.draw(geometry.mesh(source, part), material, matrix, part.name)
    if has_vertex_alpha then
      draw.blend, draw.uniforms.opaque = "sorted", nil
    end
    if part.is_doubled then
      draw.cull = "back"
    end
    draws[i] = draw
  end
  return draws
end

---What a reader gives beside the draws.
---@class frustum.formats.Extras
---@field animations? frustum.animation[]
---@field cameras? frustum.projection[]
---@field lights? table[]
---@field pose? fun(animation: integer?, seconds: number)
---@field has_hidden_nodes? boolean

---One of a model's animations.
---@class frustum.animation
---@field name? string
---@field duration number In seconds.

local MODEL = options.kind("model", function(value)
  local metatable = getmetatable(value)
  return type(metatable) == "table" and metatable.poser
end)

---A list of draws.
---@class frustum.model
---@field [integer] table
---@field warnings string[] What changes the picture and was left out, such as a missing texture, and why.
---@field animations frustum.animation[] Those of a glTF file.
---@field cameras frustum.projection[] Those of a glTF scene, from the model's space.
---@field lights table[] Those of a glTF scene, as `F.lights` takes them. The draws already have them.
---@field pose_count integer How often a pose has changed it, for whatever keeps copies of its draws.
local Model = {}

---Moves the draws, cameras and lights to a moment of an animation, in place and with no garbage.
---@param animation? integer|string Its number or name, or nil for the rest pose.
---@param seconds? number Default 0.
---@return frustum.model self
function Model:pose(animation, seconds)
  options.check_value("pose", "self", self, MODEL)
  local poser = getmetatable(self).poser
  options.check_value("pose", "animation", animation, poser.kind)
  options.check_value("pose", "seconds", seconds == nil and 0 or seconds, options.finite)
  if poser.pose then
    poser.pose(poser.numbers[animation], seconds or 0)
    local fields = getmetatable(self).__index
    fields.pose_count = fields.pose_count + 1
  end
  return self
end

---@param animations frustum.animation[]
---@param pose? fun(animation: integer?, seconds: number)
---@return table
local function new_poser(animations, pose)
  local numbers = {}
  for i = #animations, 1, -1 do
    numbers[i], numbers[animations[i].name or i] = i, i
  end
  local expected = #animations == 0 and "nil, as the model has no animations,"
    or ("nil, or the name or number of one of the model's %d animations,"):format(#animations)
  local kind = options.kind(expected, function(animation)
    return animation == nil or numbers[animation]
  end)
  return { kind = kind, numbers = numbers, pose = pose }
end

---@param source frustum.formats.Source
---@param draws table[]
---@param extras frustum.formats.Extras
---@return frustum.model
function model.new(source, draws, extras)
  local ordered, translucent = {}, {}
  for _, draw in ipairs(draws) do
    local list = draw.blend and translucent or ordered
    list[#list + 1] = draw
  end
  for _, draw in ipairs(translucent) do
    ordered[#ordered + 1] = draw
  end
  local animations = extras.animations or {}
  -- Out of sight of `next`, so that the model stays a plain list of draws.
  return setmetatable(ordered, {
    __index = {
      warnings = source.warnings,
      animations = animations,
      cameras = extras.cameras or {},
      lights = extras.lights or {},
      pose = Model.pose,
      pose_count = 0,
    },
    poser = new_poser(animations, extras.pose),
  })
end

return model
