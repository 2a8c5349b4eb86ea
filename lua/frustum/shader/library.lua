-- F.sl: the functions of the shader language. Their names and meanings follow GLSL.
local backend = require "frustum.shader.backend"
local errors = require "frustum.shader.errors"
local matrix = require "frustum.shader.matrix"
local node = require "frustum.shader.node"
local trace = require "frustum.shader.trace"
local value = require "frustum.shader.value"
local unpack = require("frustum.tables").unpack

local check, new = value.check, value.new

---@type table<string, function>
local sl = {}

-- Gives `body` its arguments as symbols of one size.
local function define(name, count, body)
  sl[name] = function(...)
    local arguments = value.check_alike(name, count, ...)
    for i = 1, count do
      arguments[i] = new(arguments[i])
    end
    return body(unpack(arguments))
  end
end

local function parts(op, arguments, count)
  local whole, nodes = node.new(op, arguments), {}
  for k = 1, count do
    nodes[k] = node.new("part", { whole }, k)
  end
  return new(nodes)
end

-- Constructors

for size = 2, 4 do
  local name = "vec" .. size
  sl[name] = function(...)
    local nodes = {}
    for i = 1, select("#", ...) do
      for _, part in ipairs(check(select(i, ...), i, name)) do
        nodes[#nodes + 1] = part
      end
    end
    if #nodes > size and select("#", ...) == 1 then
      return new({ unpack(nodes, 1, size) })
    elseif #nodes ~= size and #nodes ~= 1 then
      errors.raise("bad arguments to '%s' (1 or %d components expected, got %d)", name, size, #nodes)
    end
    for k = 2, size do
      nodes[k] = nodes[k] or nodes[1]
    end
    return new(nodes)
  end
end

-- Component by component

for name, count in pairs({ abs = 1, floor = 1, sqrt = 1, exp2 = 1, log2 = 1, sin = 1, cos = 1, pow = 2 }) do
  sl[name] = value.componentwise(name, count)
end

for _, name in ipairs({ "min", "max" }) do
  local of_two = value.componentwise(name, 2)
  sl[name] = function(a, b, ...)
    return select("#", ...) == 0 and of_two(a, b) or sl[name](of_two(a, b), ...)
  end
end

local less, at_most = value.componentwise("lt", 2), value.componentwise("le", 2)
local equal, atan = value.componentwise("eq", 2), value.componentwise("atan", 2)
sl.select = value.componentwise("select", 3)

function sl.atan(y, x)
  return atan(y, x or 1)
end

-- stylua: ignore start
define("ceil", 1, function(x) return -sl.floor(-x) end)
define("round", 1, function(x) return sl.floor(x + 0.5) end)
define("trunc", 1, function(x) return sl.sign(x) * sl.floor(sl.abs(x)) end)
define("fract", 1, function(x) return x - sl.floor(x) end)
define("mod", 2, function(x, y) return x % y end)
define("sign", 1, function(x) return less(0, x) - less(x, 0) end)
define("clamp", 3, function(x, low, high) return sl.min(sl.max(x, low), high) end)
define("saturate", 1, function(x) return sl.clamp(x, 0, 1) end)
define("mix", 3, function(a, b, t) return a * (1 - t) + b * t end)
define("step", 2, at_most)
define("exp", 1, function(x) return sl.exp2(x * (1 / math.log(2))) end)
define("log", 1, function(x) return sl.log2(x) * math.log(2) end)
define("inversesqrt", 1, function(x) return 1 / sl.sqrt(x) end)
define("radians", 1, function(x) return x * (math.pi / 180) end)
define("degrees", 1, function(x) return x * (180 / math.pi) end)
define("tan", 1, function(x) return sl.sin(x) / sl.cos(x) end)
define("asin", 1, function(x) return atan(x, sl.sqrt((1 - x) * (1 + x))) end)
define("acos", 1, function(x) return atan(sl.sqrt((1 - x) * (1 + x)), x) end)

define("lt", 2, function(a, b) return trace.condition(less(a, b)) end)
define("le", 2, function(a, b) return trace.condition(at_most(a, b)) end)
define("gt", 2, function(a, b) return trace.condition(less(b, a)) end)
define("ge", 2, function(a, b) return trace.condition(at_most(b, a)) end)
define("eq", 2, function(a, b) return trace.condition(equal(a, b)) end)
define("ne", 2, function(a, b) return trace.condition(1 - equal(a, b)) end)
define("both", 2, function(a, b) return trace.condition(sl.select(a, 1 - equal(b, 0), 0)) end)
define("either", 2, function(a, b) return trace.condition(sl.select(a, 1, 1 - equal(b, 0))) end)
define("negate", 1, function(a) return trace.condition(equal(a, 0)) end)
-- stylua: ignore end

define("smoothstep", 3, function(low, high, x)
  local t = sl.saturate((x - low) / (high - low))
  return t * t * (3 - 2 * t)
end)

for name, combine in pairs({ all = sl.both, any = sl.either }) do
  define(name, 1, function(conditions)
    local result = new({ conditions.nodes[1] })
    for k = 2, #conditions.nodes do
      result = combine(result, new({ conditions.nodes[k] }))
    end
    return result
  end)
end

-- Geometry

local function check_pair(name, a, b)
  local first = new(check(a, 1, name))
  return first, new(check(b, 2, name, first.type))
end

function sl.dot(a, b)
  a, b = check_pair("dot", a, b)
  return new({ matrix.dot(a.nodes, b.nodes) })
end

function sl.cross(a, b)
  a, b = new(check(a, 1, "cross", "vec3")), new(check(b, 2, "cross", "vec3"))
  return a.yzx * b.zxy - a.zxy * b.yzx
end

define("length", 1, function(x)
  return sl.sqrt(sl.dot(x, x))
end)

function sl.distance(a, b)
  a, b = check_pair("distance", a, b)
  return sl.length(a - b)
end

define("normalize", 1, function(x)
  return x.type == "vec3" and parts("normalize", x.nodes, 3) or x / sl.max(sl.length(x), 2 ^ -63)
end)

function sl.reflect(incident, normal)
  incident, normal = check_pair("reflect", incident, normal)
  return incident - normal * (2 * sl.dot(normal, incident))
end

function sl.refract(incident, normal, ratio)
  incident, normal = check_pair("refract", incident, normal)
  ratio = new(check(ratio, 3, "refract", "number"))
  local cosine = sl.dot(normal, incident)
  local square = 1 - ratio * ratio * (1 - cosine * cosine)
  return sl.select(less(square, 0), 0, incident * ratio - normal * (ratio * cosine + sl.sqrt(square)))
end

local function transform_point(m, point)
  local result = new(matrix.transform(m, sl.vec4(point, 1).nodes))
  return result.xyz / result.w
end

function sl.project(camera, point)
  local _, to_texture = matrix.of_projection(check(camera, 1, "project", "projection"))
  local projected = transform_point(to_texture, new(check(point, 2, "project", "vec3")))
  return projected.xy, projected.z
end

function sl.unproject(camera, uv, depth)
  local _, _, from_texture = matrix.of_projection(check(camera, 1, "unproject", "projection"))
  uv, depth = new(check(uv, 2, "unproject", "vec2")), new(check(depth, 3, "unproject", "number"))
  local point, origin, w = sl.vec4(uv, depth, 1), trace.origin(), new(matrix.row(from_texture, 4))
  local near = {}
  for k, part in ipairs({ origin:unpack() }) do
    near[k] = sl.dot(point, new(matrix.row(from_texture, k)) - w * part)
  end
  return trace.anchored(near / sl.dot(point, w), origin)
end

sl.loop = require "frustum.shader.loop"

-- Fragments

for name, axis in pairs({ dx = 1, dy = 2 }) do
  sl[name] = function(x)
    trace.fragment_stage(name)
    local nodes = {}
    for k, part in ipairs(check(x, 1, name)) do
      nodes[k] = node.new("slope", { part }, axis)
    end
    return new(nodes)
  end
end

define("fwidth", 1, function(x)
  return sl.abs(sl.dx(x)) + sl.abs(sl.dy(x))
end)

local function stage_outside_loops(name, argument)
  local stage = trace.fragment_stage(name)
  if stage.loop then
    errors.raise("sl.%s does not work in the body of sl.loop: carry the %s out in the state", name, argument)
  end
  return stage
end

local function discard(name, conditions)
  table.insert(stage_outside_loops(name, "condition").discards, conditions)
end

function sl.discard_if(condition)
  discard("discard_if", check(condition, 1, "discard_if", "number"))
end

-- Gives straight RGBA whose alpha stands for the channel that passes least, and the tint: what passes beyond that.
-- A highlight raises the alpha, since a straight color may not pass 1.
-- A shadow map has only that alpha, so there it stands for the mean of the channels, and no light is added.
local function as_tinted(color, share, is_caster)
  local is_clear, coverage = sl.gt(sl.max(share.r, share.g, share.b), 0), sl.saturate(color.a)
  share = sl.select(is_caster, sl.vec3((share.r + share.g + share.b) / 3), share)
  local brightest = sl.select(is_caster, 0, sl.max(color.r, color.g, color.b))
  local solid = sl.clamp(sl.max(1 - sl.min(share.r, share.g, share.b), brightest), 1e-4, 1)
  return sl.select(is_clear, sl.vec4(color.rgb / solid, coverage * solid), color),
    sl.select(is_clear, (share - (1 - solid)) * coverage, 0)
end

function sl.transmit(share)
  local stage = stage_outside_loops("transmit", "share")
  share = sl.saturate(sl.vec3(new(value.nodes(share, "number") or check(share, 1, "transmit", "vec3"))))
  function stage.tinted(color, is_caster)
    return as_tinted(color, share, is_caster)
  end
end

-- Textures and volumes

local function check_lookup(name, map, uv)
  return check(map, 1, name, "texture")[1], unpack(check(uv, 2, name, "vec2"))
end

function sl.sample(map, uv)
  local volume = value.nodes(map, "volume")
  if volume then
    return new({ node.new("sample_volume", { volume[1], unpack(check(uv, 2, "sample", "vec3")) }) })
  end
  local texture, u, v = check_lookup("sample", map, uv)
  local slopes = { texture }
  for axis = 1, 2 do
    slopes[2 * axis], slopes[2 * axis + 1] = node.new("slope", { u }, axis), node.new("slope", { v }, axis)
  end
  return parts("sample", { texture, u, v, node.new("level", slopes) }, 4)
end

function sl.sample_lod(map, uv, level)
  local texture, u, v = check_lookup("sample_lod", map, uv)
  return parts("sample", { texture, u, v, check(level, 3, "sample_lod", "number")[1] }, 4)
end

function sl.sample_compare(map, uv, depth)
  local texture, u, v = check_lookup("sample_compare", map, uv)
  return new({ node.new("compare", { texture, u, v, check(depth, 3, "sample_compare", "number")[1] }) })
end

local function size_of(name, map)
  local symbol, nodes = value.lift(map), {}
  if not (symbol and value.IS_MAP[symbol.type]) then
    errors.bad_argument(1, name, "texture or volume", map)
  end
  ---@cast symbol frustum.shader.symbol
  for axis = 1, symbol.type == "volume" and 3 or 2 do
    nodes[axis] = node.new("size", { symbol.nodes[1] }, axis)
  end
  return new(nodes)
end

function sl.size(map)
  return size_of("size", map)
end

function sl.is_given(map)
  return trace.condition(less(0, size_of("is_given", map).x))
end

-- Four places in a pixel, no two in one row or column of a 4x4 grid.
local CUTOUT_PLACES = { { 0, 0 }, { 0.5, 0.5 }, { 0.25, 0.75 }, { 0.75, 0.25 } }

-- Shifts them from pixel to pixel, evenly and with no period: the inverse powers of the plastic number.
local CUTOUT_SHIFT = { 0.7548776662, 0.5698402910 }

-- A filtered alpha is the same for thin solid bars as for an even veil, so no test of it keeps the bars. Where
-- a pixel spans texels of several alphas, each of four samples tests a place of its own in the full image.
function sl.cutout(map, uv, alpha, cutoff)
  trace.fragment_stage("cutout")
  check_lookup("cutout", map, uv)
  alpha, cutoff = new(check(alpha, 3, "cutout", "number")), new(check(cutoff, 4, "cutout", "number"))
  local filtered, dx, dy = sl.sample(map, uv).a, sl.dx(uv), sl.dy(uv)
  local across, down = dx * sl.size(map), dy * sl.size(map)
  local reach = sl.saturate((sl.max(sl.dot(across, across), sl.dot(down, down)) - 1.01) / 3)
  local is_mixed = less(0, sl.min(reach, filtered, 0.999 - filtered))

  local pixel, alphas = trace.pixel(), {}
  local shift = sl.vec2(sl.dot(pixel, CUTOUT_SHIFT), sl.dot(pixel.yx, CUTOUT_SHIFT))
  for k, place in ipairs(CUTOUT_PLACES) do
    local offset = (sl.fract(shift + place) - 0.5) * reach
    alphas[k] = sl.sample_lod(map, uv + dx * offset.x + dy * offset.y, 0).a
  end
  discard("cutout", less(sl.select(is_mixed, alphas, filtered) * alpha, cutoff).nodes)
end

-- The methods that plain vectors and matrices have

local methods =
  { dot = sl.dot, cross = sl.cross, length = sl.length, normalize = sl.normalize, lerp = sl.mix }

function methods.transform_point(m, point)
  m = check(m, "self", "transform_point", "mat4")
  return transform_point(m, new(check(point, 1, "transform_point", "vec3")))
end

function methods.transform_direction(m, direction)
  m = new(check(m, "self", "transform_direction", "mat4"), "mat4")
  return (m * sl.vec4(new(check(direction, 1, "transform_direction", "vec3")), 0)).xyz
end

function methods.transform_normal(m, normal)
  m = new(matrix.transpose(matrix.inverse(check(m, "self", "transform_normal", "mat4"))), "mat4")
  return sl.normalize(m:transform_direction(new(check(normal, 1, "transform_normal", "vec3"))))
end

for _, name in ipairs({ "transpose", "inverse" }) do
  methods[name] = function(m)
    return new(matrix[name](check(m, "self", name, "mat4")), "mat4")
  end
end

function methods.unpack(vector)
  local numbers = {}
  for k, part in ipairs(check(vector, "self", "unpack")) do
    numbers[k] = new({ part })
  end
  return unpack(numbers)
end

-- `return sl.vec4(...)` would drop the user's frame, and so the line that an error points at. A call to a C
-- function keeps it.
local function with_frames(functions, into)
  for name, fn in pairs(functions) do
    into[name] = backend.call_from_c(fn)
  end
  return into
end

with_frames(methods, value.methods)
return with_frames(sl, {}) --[[@as frustum.sl]]
