-- How each op is spelled in GLSL, and the functions that stand in where GLSL's own leave a case undefined.
local TYPES = require("frustum.glsl.names").TYPES

local spelling = {}

local CHOICE, SUM, PRODUCT, SIGN, ATOM = 1, 2, 3, 4, 5
spelling.SIGN, spelling.ATOM = SIGN, ATOM

---@class frustum.glsl.term
---@field text string
---@field size integer
---@field binding integer how tightly it holds together
---@field truth? string the same as a bool, for a comparison

---A term's text, in parentheses unless it holds together at least so tightly.
---@param term frustum.glsl.term
---@param binding integer
---@return string
function spelling.bound(term, binding)
  return term.binding >= binding and term.text or "(" .. term.text .. ")"
end

local bound = spelling.bound

---A term's text, repeated to the size if it is a number.
---@param term frustum.glsl.term
---@param size integer
---@return string
function spelling.widened(term, size)
  return term.size == size and term.text or ("%s(%s)"):format(TYPES[size], term.text)
end

local widened = spelling.widened

---Given the result's size and the operands, each gives a text, its binding unless it is a call, and its truth.
---@type table<string, fun(size: integer, ...: frustum.glsl.term): string, integer?, string?>
local OPS = {}
spelling.OPS = OPS

for op, infix in pairs {
  add = { " + ", SUM },
  sub = { " - ", SUM },
  mul = { " * ", PRODUCT },
  div = { " / ", PRODUCT },
} do
  local sign, binding = infix[1], infix[2]
  OPS[op] = function(_, a, b)
    return bound(a, binding) .. sign .. bound(b, binding + 1), binding
  end
end

function OPS.negate(_, x)
  return "-" .. bound(x, ATOM), SIGN
end

for _, name in ipairs { "abs", "floor", "fract", "sqrt", "exp2", "log2", "sin", "cos" } do
  OPS[name] = function(_, x)
    return ("%s(%s)"):format(name, x.text)
  end
end

for _, name in ipairs { "min", "max" } do
  OPS[name] = function(size, a, b)
    return ("%s(%s, %s)"):format(name, widened(a, size), b.text)
  end
end

function OPS.clamp(size, x, low, high)
  local bounds = math.max(low.size, high.size)
  return ("clamp(%s, %s, %s)"):format(widened(x, size), widened(low, bounds), widened(high, bounds))
end

for op, name in pairs { pow = "power", atan = "angle" } do
  OPS[op] = function(size, a, b)
    return ("%s(%s, %s)"):format(name, widened(a, size), widened(b, size))
  end
end

for op, words in pairs {
  lt = { " < ", "lessThan" },
  le = { " <= ", "lessThanEqual" },
  eq = { " == ", "equal" },
} do
  OPS[op] = function(size, a, b)
    local truth = size == 1 and bound(a, SUM) .. words[1] .. bound(b, SUM)
      or ("%s(%s, %s)"):format(words[2], widened(a, size), widened(b, size))
    return ("%s(%s)"):format(TYPES[size], truth), ATOM, truth
  end
end

---A term as a bool, or a vector of them.
---@param term frustum.glsl.term
---@return string
function spelling.truth(term)
  return term.truth
    or term.size == 1 and bound(term, SUM) .. " != 0.0"
    or ("bvec%d(%s)"):format(term.size, term.text)
end

---Whether a fragment function's mask of samples to drop holds the first, as a bool.
---@param mask frustum.glsl.term
---@return string
function spelling.drops_first_sample(mask)
  return ("(int(%s) & 1) != 0"):format(mask.text)
end

function OPS.select(size, condition, a, b)
  local truth, yes, no = spelling.truth(condition), widened(a, size), widened(b, size)
  if condition.size > 1 then
    return ("mix(%s, %s, %s)"):format(no, yes, truth)
  end
  return ("%s ? %s : %s"):format(truth, a.binding == CHOICE and "(" .. yes .. ")" or yes, no), CHOICE
end

function OPS.dot(_, a, b)
  return ("dot(%s, %s)"):format(widened(a, 3), widened(b, 3))
end

function OPS.normalize(_, x)
  return ("unit(%s)"):format(widened(x, 3))
end

---The ops that read a texture, as patterns for its name and the operands.
---@type table<string, string>
spelling.LOOKUPS = {
  sample = "texture(%s, %s)",
  sample_level = "textureLod(%s, %s, %s)",
  sample_slopes = "textureGrad(%s, %s, %s, %s)",
  compare = "compare(%s, %s, %s)",
  sample_volume = "textureLod(%s, %s, 0.0).r",
  size_x = "float(textureSize(%s, 0).x)",
  size_y = "float(textureSize(%s, 0).y)",
  size_z = "float(textureSize(%s, 0).z)",
}

local HELPERS = {
  unit = [[
// normalize, but the zero vector stays zero.
vec3 unit(vec3 v) {
  return v * inversesqrt(max(dot(v, v), 1.2e-38));
}
]],
  power = [[
// pow, also for an exponent of 0 and for whole powers of a negative number.
float power(float x, float y) {
  return y == 0.0 ? 1.0 : pow(abs(x), y) * (x < 0.0 && fract(0.5 * y) != 0.0 ? -1.0 : 1.0);
}
]],
  angle = [[
// atan, also where x is 0.
float angle(float y, float x) {
  return x == 0.0 ? sign(y) * 1.57079633 : atan(y, x);
}
]],
  compare = [[
// The filtered share of the four nearest texels that are at least `depth`.
float compare(sampler2D map, vec2 uv, float depth) {
  vec2 size = vec2(textureSize(map, 0)), place = uv * size - 0.5, share = fract(place);
  vec4 at = (floor(place).xyxy + vec4(0.5, 0.5, 1.5, 1.5)) / size.xyxy;
  vec4 passes = step(depth, vec4(textureLod(map, at.xy, 0.0).r, textureLod(map, at.zy, 0.0).r,
                                 textureLod(map, at.xw, 0.0).r, textureLod(map, at.zw, 0.0).r));
  vec2 rows = mix(passes.xz, passes.yw, share.x);
  return mix(rows.x, rows.y, share.y);
}
]],
}

local function for_vectors(name, size)
  local calls = {}
  for k = 1, size do
    calls[k] = ("%s(a.%s, b.%s)"):format(name, ("xyzw"):sub(k, k), ("xyzw"):sub(k, k))
  end
  local text = "T %s(T a, T b) {\n  return T(%s);\n}\n"
  return text:gsub("T", TYPES[size]):format(name, table.concat(calls, ", "))
end

local HELPER_OF = { normalize = "unit", pow = "power", atan = "angle", compare = "compare" }

---Adds the functions that an op's spelling calls to a list, unless they are there.
---@param helpers table the list, which is also the set of its texts
---@param op string
---@param size integer
function spelling.add_helpers(helpers, op, size)
  local name = HELPER_OF[op]
  local is_vector = size > 1 and (op == "pow" or op == "atan")
  for _, text in ipairs { HELPERS[name], is_vector and for_vectors(name, size) or nil } do
    if not helpers[text] then
      helpers[text], helpers[#helpers + 1] = true, text
    end
  end
end

return spelling
