-- Makes LÖVE's shader for one variant of a mesh's draw: the traced functions, and around them whatever LÖVE has no
-- state for, such as clip planes, depth bias and wide lines. All of a draw's numbers are in one array, `values`.
local Stages = require "frustum.glsl.stages"
local backend = require "frustum.shader.backend"
local blending = require "frustum.love.blending"
local host = require "frustum.love.host"
local names = require "frustum.glsl.names"
local pictures = require "frustum.love.pictures"
local spelling = require "frustum.glsl.spelling"
local uniforms = require "frustum.love.uniforms"

local TYPES, join = names.TYPES, Stages.join

---All that a program's source depends on, besides the shader.
---@class frustum.love.variant
---@field corners integer of a primitive
---@field is_wireframe boolean
---@field has table<string, boolean> the mesh's attributes
---@field kinds table<integer, frustum.love.texture_kind|false> by texture, from 0
---@field anisotropic table<integer, boolean>
---@field known_sources table<integer, number>
---@field known_front? number
---@field is_instanced boolean
---@field is_mixed boolean whether only some instances are mirrored
---@field planes integer
---@field is_biased boolean
---@field picture? frustum.love.picture
---@field samples integer
---@field shades_samples boolean
---@field offset number[] the layer's
---@field is_blended boolean
---@field is_summed boolean see blending.lua
---@field medium? string the source of the function `medium`, for a surface that may be inside volumes

---@class frustum.love.program
---@field shader any
---@field layout string
---@field way? "add"|"tint" of those in blending.lua
---@field inputs frustum.love.input[]
---@field samplers { name: string, number: integer }[]
---@field scales table<integer, integer> by a volume's number, the place of its slope and intercept
---@field uniforms frustum.shader.uniform[] those that `evaluate` reads
---@field evaluate fun(sources: number[], sizes: integer[], out: any)
---@field data any with `values`, the array
---@field values any
local program = {}

---The places in `values`, in vec4s.
program.AT = {
  camera = 0,
  model = 4,
  normal_matrix = 8,
  eye = 11,
  stroke = 12, -- its width over the target's width and height; 1 if front faces are clockwise; the side to cull
  bias = 13, -- of depth and slope
  id = 14, -- its low and high 16 bits, and its step between instances
  planes = 15,
}

-- Fills in each $name with its place in `values`.
local function placed(text)
  return (text:gsub("%$([%a_]+)", program.AT))
end

local HELPERS = [[
vec3 tame(vec3 v) {
  return v / max(max(abs(v.x), abs(v.y)), max(abs(v.z), 1e-37));
}
vec3 face_normal(vec3 a, vec3 b, vec3 c) {
  vec3 normal = cross(tame(b - a), tame(c - a));
  return normal * inversesqrt(dot(normal, normal) + 1e-37);
}
mat3 cofactors(mat3 m) {
  mat3 c = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
  float squares = dot(c[0], c[0]) + dot(c[1], c[1]) + dot(c[2], c[2]);
  return c * (inversesqrt(squares / 3.0 + 1e-37) * (dot(m[0], c[0]) < 0.0 ? -1.0 : 1.0));
}
// Up to 16 trilinear lookups along the longer slope. A driver's own filter may ignore the slopes that it is given:
// llvmpipe's walks every texel between neighboring pixels, which can take minutes.
vec4 anisotropic(sampler2D map, vec2 uv, vec2 dx, vec2 dy) {
  vec2 size = vec2(textureSize(map, 0));
  float across = length(dx * size), down = length(dy * size), longer = max(across, down);
  float ratio = longer / max(min(across, down), 1.0);
  ratio = ratio > 1.0 ? min(ratio, 16.0) : 1.0;
  float count = ceil(ratio - 0.05), level = log2(longer / ratio);
  vec2 span = (across > down ? dx : dy) * (count > 1.0 ? (1.0 - 1.0 / ratio) / (count - 1.0) : 0.0);
  vec4 sum = vec4(0.0);
  for (float i = 0.0; i < count; i++) sum += textureLod(map, uv + span * (i - 0.5 * (count - 1.0)), level);
  return sum / count;
}
vec4 unweigh(vec4 color) {
  return vec4(color.rgb / (color.a == 0.0 ? 1.0 : color.a), color.a);
}]]

local CAMERA =
  placed "mat4 camera = mat4(values[$camera], values[$camera + 1], values[$camera + 2], values[$camera + 3]);"
local PLACED_ONCE = placed [[
mat4 model = mat4(values[$model], values[$model + 1], values[$model + 2], values[$model + 3]);
mat3 normal_matrix = mat3(values[$normal_matrix].xyz, values[$normal_matrix + 1].xyz, values[$normal_matrix + 2].xyz);]]
local PLACED_BY_INSTANCE = [[
mat4 model = mat4(instance_x, instance_y, instance_z, instance_w);
mat3 normal_matrix = cofactors(mat3(model));]]
local INSTANCE_INPUTS = "in vec4 instance_x, instance_y, instance_z, instance_w;\nin float instance_number;"

-- Offsets that are a multiple of w are linear in clip space, so they hold however the line is clipped.
local SPREAD_LINE = placed [[
vec4 other = camera * (model * vec4(second, 1.0));
vec2 along = tame(vec3((other.xy * clip.w - clip.xy * other.w) / values[$stroke].xy, 0.0)).xy;
vec2 spread = vec2(-along.y, along.x) * inversesqrt(dot(along, along) + 1e-37) * side * turn;]]
local SPREAD_POINT = "vec2 spread = vec2(turn, side);"
local SPREAD = placed "clip.xy += spread * values[$stroke].xy * clip.w;"
local MODEL_FACING = "facing = determinant(mat3(model)) < 0.0 ? -1.0 : 1.0;"
local EDGE_FACING = placed [[
vec4 last = camera * (model * vec4(third, 1.0));
facing *= sign(determinant(mat3(clip.xyw, other.xyw, last.xyw))) * turn * values[$stroke].z;]]
local FACE_THE_EYE = placed "v_normal = values[$eye].xyz - world.xyz * values[$eye].w;"

-- llvmpipe corrects a sample's perspective with the w of its pixel's center. Dividing by an interpolated 1 undoes
-- that. The 1 comes from an attribute, as the compiler would not interpolate a constant or a uniform.
local SAMPLE_ONE = "sample_one = own.w;"

local CORNER_PREFIXES = { "own_", "second_", "third_" }

---One program while it is written.
---@class frustum.love.writing
---@field variant frustum.love.variant
---@field stages frustum.glsl.stages
---@field inputs frustum.love.input[]
---@field declared table<string, true> the vertex shader's inputs
local Writing = {}
Writing.__index = Writing

---The text for an attribute at one of the primitive's corners.
---@param field frustum.glsl.field
---@param corner integer
---@return string
function Writing:attribute(field, corner)
  local named = self.stages.named
  if field == named.position and corner == 1 then
    return "own.xyz"
  elseif field == named.normal and not self.variant.has.normal and self.variant.corners == 3 then
    self.needs_faces = true
    local b, c = self:attribute(named.position, 2), self:attribute(named.position, 3)
    return ("face_normal(own.xyz, %s, %s) * turn"):format(b, c)
  elseif field ~= named.position and not self.variant.has[field.name] then
    return names.constant(field.default)
  end
  local name = CORNER_PREFIXES[corner]
    .. field.name:gsub(".", function(letter) -- the same in every shader
      return ("%02x"):format(letter:byte())
    end)
  if not self.declared[name] then
    self.declared[name] = true
    self.inputs[#self.inputs + 1] =
      { name = name, attribute = field.name, corner = corner, size = field.size }
  end
  return name
end

---The function `moved`, which places a vertex, and the statements that call it for the other corners.
---@return table definition
---@return table calls
function Writing:other_corners()
  local code, terms = self.stages:outputs { self.stages.named.position }
  local parameters, calls = {}, {}
  for i, field in ipairs(code.reads) do
    parameters[i] = ("%s a_%s"):format(TYPES[field.size], field.id)
  end
  for corner = 1, self.variant.corners do
    local arguments = {}
    for i, field in ipairs(code.reads) do
      arguments[i] = self:attribute(field, corner)
    end
    local variable = ({ "first", "second", "third" })[corner]
    calls[corner] = ("vec3 %s = moved(%s);"):format(variable, table.concat(arguments, ", "))
  end
  local head = ("vec3 moved(%s) {"):format(table.concat(parameters, ", "))
  return { head, code.lines, ("return %s;"):format(terms[1].text), "}" }, calls
end

local function contains(list, item)
  for _, other in ipairs(list) do
    if other == item then
      return true
    end
  end
  return false
end

---@return boolean
function Writing:tracks_facing()
  return self.variant.corners == 3 and (self.variant.is_wireframe or self.variant.is_mixed)
end

---A shader that writes depth must run for each sample, or they would all get the same.
---@return boolean
function Writing:has_sample_depths()
  return self.variant.is_biased and self.variant.samples > 1
end

---@return boolean
function Writing:draws_ids()
  return self.variant.picture and self.variant.picture.is_id or false
end

---Under MSAA a varying is taken at a covered place, so that it stays within its triangle. Its slopes then come
---from a second copy, which is taken at the pixel's center.
---@param direction "in"|"out"
---@param varyings frustum.glsl.field[]
---@param sloped table<frustum.glsl.field, true>
---@return table
function Writing:declare_varyings(direction, varyings, sloped)
  local variant, lines = self.variant, {}
  local qualifier = variant.shades_samples and "sample " or self:is_centroid() and "centroid " or ""
  for i, field in ipairs(varyings) do
    local type = TYPES[field.size]
    lines[i] = {
      ("%s%s %s v_%s;"):format(qualifier, direction, type, field.id),
      qualifier == "centroid " and sloped[field] and ("%s %s centered_%s;"):format(direction, type, field.id)
        or false,
    }
  end
  return {
    lines,
    variant.shades_samples and ("sample %s float sample_one;"):format(direction),
    variant.planes > 0 and ("%s vec4 clipped_place;"):format(direction),
    self:has_sample_depths() and ("sample %s vec2 depth_and_w;"):format(direction),
    self:tracks_facing() and ("flat %s float facing;"):format(direction),
    self:draws_ids() and ("flat %s uint id;"):format(direction),
  }
end

---@return boolean
function Writing:is_centroid()
  return self.variant.samples > 1 and not self.variant.shades_samples
end

local ID = placed "id = uint(values[$id].x) + (uint(values[$id].y) << 16) + uint(values[$id].z * %s);"

---@param varyings frustum.glsl.field[]
---@param sloped table<frustum.glsl.field, true>
---@return table source
---@return string layout
function Writing:vertex(varyings, sloped)
  local variant, stages = self.variant, self.stages
  local code, locals, copies = stages:vertex(varyings), {}, {}
  host.check_turns(code.turns)
  for i, field in ipairs(code.reads) do
    locals[i] = ("%s a_%s = %s;"):format(TYPES[field.size], field.id, self:attribute(field, 1))
  end
  for i, field in ipairs(varyings) do
    copies[i] = self:is_centroid() and sloped[field] and ("centered_%s = v_%s;"):format(field.id, field.id)
      or false
  end
  local is_stroke = variant.corners < 3 or variant.is_wireframe
  local lacks_normals = contains(varyings, stages.named.normal)
    and not variant.has.normal
    and not stages.traced.vertex[backend.slots.normal]
  local moved, corners, declarations = {}, {}, {}
  if is_stroke or lacks_normals then
    moved, corners = self:other_corners()
  end
  for i, input in ipairs(self.inputs) do
    declarations[i] = ("in %s %s;"):format(TYPES[input.size], input.name)
  end
  local main = {
    is_stroke
        and "float side = (gl_VertexID & 1) == 0 ? -1.0 : 1.0, turn = (gl_VertexID & 2) == 0 ? 1.0 : -1.0;"
      or "float turn = 1.0;",
    CAMERA,
    variant.is_instanced and PLACED_BY_INSTANCE or PLACED_ONCE,
    locals,
    code.lines,
    corners,
    lacks_normals and variant.corners < 3 and FACE_THE_EYE,
    lacks_normals
      and variant.corners == 3
      and "v_normal = normal_matrix * face_normal(first, second, third) * turn;",
    copies,
    self:draws_ids() and ID:format(variant.is_instanced and "instance_number" or "0.0"),
    variant.shades_samples and SAMPLE_ONE,
    "vec4 clip = camera * world;",
    variant.planes > 0 and "clipped_place = world;",
    self:has_sample_depths() and "depth_and_w = vec2(0.5 * (clip.z + clip.w), clip.w);",
    is_stroke and (variant.corners == 1 and SPREAD_POINT or SPREAD_LINE),
    self:tracks_facing() and { MODEL_FACING, variant.is_wireframe and EDGE_FACING },
    is_stroke and SPREAD,
  }
  local source = {
    declarations,
    variant.is_instanced and INSTANCE_INPUTS,
    self:declare_varyings("out", varyings, sloped),
    stages.helpers.vertex,
    moved,
    { "vec4 position(mat4 unused, vec4 own) {", main, "return clip;", "}" },
  }
  return source, is_stroke and "strokes" or self.needs_faces and "faces" or "shared"
end

local CULL = placed "if ((front == 1.0 ? 1.0 : -1.0) == values[$stroke].w) discard;"

local TO_CENTER = "gl_FragDepth = depth = depth - dot(vec2(dFdx(depth), dFdy(depth)), %s);"

local BIAS = placed [[
float steepness = max(abs(dFdx(depth)), abs(dFdy(depth)));
gl_FragDepth = clamp(%s + values[$bias].x + values[$bias].y * steepness, 0.0, 1.0);]]

local function is_clipped(planes, position)
  local tests = {}
  for i = 1, planes do
    tests[i] = ("dot(values[%d], %s) < 0.0"):format(program.AT.planes + i - 1, position)
  end
  return table.concat(tests, " || ")
end

---@param discard? frustum.glsl.term
---@return table
function Writing:dropping(discard)
  local variant = self.variant
  local planes = variant.planes > 0 and variant.planes
  if variant.samples == 1 or not (planes or discard) then
    return {
      planes and ("if (%s) discard;"):format(is_clipped(planes, "clipped_place")),
      discard and ("if (%s) discard;"):format(spelling.drops_first_sample(discard)) or false,
    }
  end
  local lines = { ("int dropped = %s;"):format(discard and ("int(%s) * 17"):format(discard.text) or "0") }
  for sample = 0, planes and variant.samples - 1 or -1 do
    lines[#lines + 1] = ("{ vec4 at = interpolateAtSample(clipped_place, %d); if (%s) dropped |= %d; }"):format(
      sample,
      is_clipped(planes, "at"),
      2 ^ sample
    )
  end
  return { lines, "gl_SampleMask[0] = ~dropped;" }
end

-- Laying this over what the medium has drawn of the whole ray is the same as laying the surface in between.
local BEHIND_MEDIUM = "vec4 before = medium(pixel, 0.0, depth);\ncolor.rgb = %s(1.0 - before.a) * color.rgb;"
local BEFORE_TINT = "color.rgb -= before.rgb * tint / max(color.a, 1e-30);"

---@param code frustum.glsl.code
---@param varyings frustum.glsl.field[]
---@param way? string
---@return table source
function Writing:fragment(code, varyings, way)
  local variant, corrected, slopes = self.variant, {}, {}
  for i, field in ipairs(variant.shades_samples and varyings or {}) do
    corrected[i] = ("%s v_%s = v_%s / sample_one;"):format(TYPES[field.size], field.id, field.id)
  end
  for i, field in ipairs(code.reads) do
    local variable = field.variable or (self:is_centroid() and "centered_" or "v_") .. field.id
    local pattern = "%s dx_%s = dFdx(%s), dy_%s = dFdy(%s);"
    slopes[i] = code.sloped[field]
        and pattern:format(TYPES[field.size], field.id, variable, field.id, variable)
      or false
  end
  local front = variant.corners < 3 and "true"
    or variant.is_wireframe and "facing > 0.0"
    or variant.is_mixed and "gl_FrontFacing == (facing > 0.0)"
    or "gl_FrontFacing"
  local is_offset = variant.offset[1] ~= 0
  local clamps = (way or variant.medium) and variant.picture.is_clamped
  local main = {
    variant.shades_samples and "vec2 pixel = floor(gl_FragCoord.xy) + gl_SamplePosition;"
      or "vec2 pixel = floor(gl_FragCoord.xy) + 0.5;",
    ("float depth = gl_FragCoord.z, front = float(%s);"):format(front),
    corrected,
    slopes,
    code.lines,
    ("vec4 color = %s;"):format(code.color),
    is_offset and TO_CENTER:format(names.constant(variant.offset)),
    variant.is_biased
      and BIAS:format(self:has_sample_depths() and "depth_and_w.x / depth_and_w.y" or "depth"),
    self:draws_ids() and variant.is_blended and "if (!(color.a > 0.0)) discard;",
    self:tracks_facing() and CULL,
    self:dropping(code.discard),
    clamps and "color = clamp(color, 0.0, 1.0);" or false,
    way == "tint" and ("vec3 tint = %s;"):format(code.tint),
    variant.medium and BEHIND_MEDIUM:format(variant.is_summed and "" or "before.rgb + ") or false,
    variant.medium and way == "tint" and BEFORE_TINT or false,
    way and blending.WAYS[way].output or pictures.output(variant.picture),
  }
  return {
    self:declare_varyings("in", varyings, code.sloped),
    self.stages.helpers.fragment,
    variant.medium or false,
    { "void effect() {", main, "}" },
  }
end

local COLOR_OF = { straight = "%s", weighted = "unweigh(%s)", gray = "vec4(%s.rrr, 1.0)" }
COLOR_OF.nearest_gray = COLOR_OF.gray

local ANISOTROPIC =
  { sample = "anisotropic(%s, %s, dFdx(%s), dFdy(%s))", sample_slopes = "anisotropic(%s, %s, %s, %s)" }

local function lookup_text(kind, is_anisotropic, name, scale, op, uv, ...)
  if op == "compare" and kind == "nearest_gray" then
    return ("step(%s, textureLod(%s, %s, 0.0).r)"):format(..., name, uv)
  end
  local pattern = is_anisotropic and ANISOTROPIC[op] or spelling.LOOKUPS[op]
  local text = op == "sample" and pattern:format(name, uv, uv, uv) or pattern:format(name, uv, ...)
  if op == "sample_volume" then
    return ("%s * values[%d].x + values[%d].y"):format(text, scale, scale)
  end
  return op == "compare" and text or COLOR_OF[kind]:format(text)
end

-- Gives the dialect, and the list that it fills with the nodes whose values it puts after `first`.
local function new_dialect(variant, result, first)
  local steady, vectors, places, is_sampled = {}, {}, {}, {}
  local dialect =
    { is_white = not variant.has.color, has_quads = variant.samples == 1 or variant.shades_samples }
  function dialect.find_steady(n)
    if not places[n] then
      places[n], steady[#steady + 1] = #steady, n
    end
    local index = first + math.floor(places[n] / 4)
    vectors[index] = vectors[index] or { text = ("values[%d]"):format(index), size = 4 }
    return vectors[index], places[n] % 4 + 1
  end
  function dialect.look_up(number, op, ...)
    local kind, name = variant.kinds[number], "texture_" .. number
    if not is_sampled[number] then
      is_sampled[number], result.samplers[#result.samplers + 1] = true, { name = name, number = number }
    end
    return lookup_text(kind, variant.anisotropic[number], name, result.scales[number], op, ...)
  end
  return dialect, steady
end

---@param traced frustum.shader.traced
---@param variant frustum.love.variant
---@return frustum.love.program
function program.new(traced, variant)
  local result, first = { samplers = {}, scales = {}, inputs = {} }, program.AT.planes + variant.planes
  local absent_maps = {}
  for number = 0, traced.uniforms.texture_count - 1 do
    absent_maps[number] = not variant.kinds[number] or nil
    if variant.kinds[number] == "volume" then
      result.scales[number], first = first, first + 1
    end
  end
  local dialect, steady = new_dialect(variant, result, first)
  dialect.absent_maps, dialect.known_sources = absent_maps, variant.known_sources
  dialect.known_front = variant.known_front
  local stages = Stages.new(traced, dialect)
  local writing =
    setmetatable({ variant = variant, stages = stages, inputs = result.inputs, declared = {} }, Writing)
  local code = stages:fragment(not variant.picture or variant.picture.is_id and not variant.is_blended)
  host.check_turns(code.turns)
  local varyings = Stages.varyings(code)
  local vertex, layout = writing:vertex(varyings, code.sloped)
  local size = first + math.ceil(#steady / 4)
  local shared = { ("uniform vec4 values[%d];"):format(size), HELPERS }
  for _, sampler in ipairs(result.samplers) do
    local type = variant.kinds[sampler.number] == "volume" and "sampler3D" or "sampler2D"
    shared[#shared + 1] = ("uniform %s %s;"):format(type, sampler.name)
  end
  local is_tinted = code.tint and variant.is_blended and not variant.picture.is_id
  result.way = variant.is_summed and "add" or is_tinted and "tint" or nil
  result.shader =
    host.shader(join { shared, writing:fragment(code, varyings, result.way) }, join { shared, vertex })
  for i = #result.samplers, 1, -1 do
    if not result.shader:hasUniform(result.samplers[i].name) then
      table.remove(result.samplers, i)
    end
  end
  result.layout, result.evaluate = layout, uniforms.evaluator(steady, 4 * first)
  result.uniforms = uniforms.needed(traced.uniforms, steady)
  result.data, result.values = host.buffer("float", 4 * size)
  return result
end

return program
