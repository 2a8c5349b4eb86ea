-- Each function of the language against plain Lua arithmetic. The error allowed is TOLERANCE times the larger of
-- 1 and the result, for every mix of varying, uniform and constant arguments.
local F = require "frustum"
require "frustum.busted"
local shading = require "spec.support.shading"

local sl = F.sl
local unpack = table.unpack or unpack
local atan2 = math.atan2 or math.atan
local TOLERANCE, COUNT = 4e-6, 67

local function truth(condition)
  return condition and 1 or 0
end

local function clamp(x, low, high)
  return math.min(math.max(x, low), high)
end

local function as_float(x)
  return F.array("f32", { x })[1]
end

local ANY, POSITIVE, UNIT = { -10, 10 }, { 0.001, 10 }, { -1, 1 }
local SMALL_WHOLE = { -1, 1, whole = true }

-- A name, the ranges of the arguments, the reference, and the shader's function unless it is sl[name] or,
-- for an operator, the reference itself.
-- stylua: ignore
local CASES = {
  { "+", { ANY, ANY }, function(a, b) return a + b end },
  { "-", { ANY, ANY }, function(a, b) return -a - b end },
  { "/", { ANY, POSITIVE }, function(a, b) return a / b end },
  { "%", { ANY, { 1, 3 } }, function(a, b) return a % b end },
  { "^", { { -3, 3 }, { -2, 5, whole = true } }, function(a, b) return a ^ b end },
  { "a * b + c", { UNIT, ANY, ANY }, function(a, b, c) return a * b + c end },
  { "c - a * b", { UNIT, ANY, ANY }, function(a, b, c) return c - a * b end },
  { "a * b - c", { UNIT, ANY, ANY }, function(a, b, c) return a * b - c end },
  { "abs", { ANY }, math.abs },
  { "floor", { ANY }, math.floor },
  { "ceil", { ANY }, math.ceil },
  { "round", { ANY }, function(x) return math.floor(x + 0.5) end },
  { "fract", { ANY }, function(x) return x % 1 end },
  { "mod", { ANY, { -3, -1 } }, function(a, b) return a % b end },
  { "sign", { SMALL_WHOLE }, function(x) return x end },
  { "min", { ANY, ANY, ANY }, math.min },
  { "max", { ANY, ANY }, math.max },
  { "clamp", { ANY, { -5, 0 }, { 0, 5 } }, clamp },
  { "saturate", { { -1, 2 } }, function(x) return clamp(x, 0, 1) end },
  { "mix", { ANY, ANY, UNIT }, function(a, b, t) return a + (b - a) * t end },
  { "step", { SMALL_WHOLE, SMALL_WHOLE }, function(edge, x) return truth(x >= edge) end },
  { "smoothstep", { { -2, -1 }, { 1, 2 }, { -3, 3 } }, function(low, high, x)
    local t = clamp((x - low) / (high - low), 0, 1)
    return 3 * t ^ 2 - 2 * t ^ 3
  end },
  { "sqrt", { POSITIVE }, math.sqrt },
  { "pow", { POSITIVE, { -2, 2 } }, function(x, y) return x ^ y end },
  { "pow", { { 0.8, 1 }, { 1, 200, whole = true } }, function(x, y) return x ^ y end },
  { "exp", { { -20, 20 } }, math.exp },
  { "exp2", { { -100, 100 } }, function(x) return 2 ^ x end },
  { "log", { POSITIVE }, math.log },
  { "log2", { { 0, 1e30 } }, function(x) return math.log(x) / math.log(2) end },
  { "sin", { { -10000, 10000 } }, math.sin },
  { "cos", { { -10000, 10000 } }, math.cos },
  { "tan", { { -1.4, 1.4 } }, math.tan },
  { "asin", { UNIT }, math.asin },
  { "acos", { UNIT }, math.acos },
  { "atan", { ANY }, math.atan },
  { "atan", { ANY, ANY }, atan2 },
  { "lt", { SMALL_WHOLE, SMALL_WHOLE }, function(a, b) return truth(a < b) end },
  { "le", { SMALL_WHOLE, SMALL_WHOLE }, function(a, b) return truth(a <= b) end },
  { "gt", { SMALL_WHOLE, SMALL_WHOLE }, function(a, b) return truth(a > b) end },
  { "ge", { SMALL_WHOLE, SMALL_WHOLE }, function(a, b) return truth(a >= b) end },
  { "eq", { SMALL_WHOLE, SMALL_WHOLE }, function(a, b) return truth(a == b) end },
  { "ne", { SMALL_WHOLE, SMALL_WHOLE }, function(a, b) return truth(a ~= b) end },
  { "both", { SMALL_WHOLE, SMALL_WHOLE }, function(a, b) return truth(a ~= 0 and b ~= 0) end },
  { "either", { SMALL_WHOLE, SMALL_WHOLE }, function(a, b) return truth(a ~= 0 or b ~= 0) end },
  { "negate", { SMALL_WHOLE }, function(a) return truth(a == 0) end },
  { "select", { SMALL_WHOLE, ANY, ANY }, function(c, a, b) return c ~= 0 and a or b end },
  { "any", { SMALL_WHOLE, SMALL_WHOLE }, function(a, b) return truth(a ~= 0 or b ~= 0) end,
    function(a, b) return sl.any(sl.vec3(a, 0, b)) end },
  { "all", { SMALL_WHOLE, SMALL_WHOLE }, function(a, b) return truth(a ~= 0 and b ~= 0) end,
    function(a, b) return sl.all(sl.vec3(a, 1, b)) end },
  { "dot", { UNIT, UNIT, UNIT }, function(a, b, c) return a * b + b * c + c * a end,
    function(a, b, c) return sl.dot(sl.vec3(a, b, c), sl.vec3(b, c, a)) end },
  { "dot", { UNIT, UNIT }, function(a, b) return 6 * a * b end,
    function(a, b) return sl.vec4(a):dot(sl.vec4(b)) + sl.dot(sl.vec2(a), sl.vec2(b)) end },
  { "distance", { ANY, ANY, ANY }, function(a, b, c) return math.sqrt((a - 1) ^ 2 + (b - 2) ^ 2 + c ^ 2) end,
    function(a, b, c) return sl.distance(sl.vec3(a, b, c), { 1, 2, 0 }) end },
  { "normalize", { ANY, ANY, ANY }, function(a, b, c) return (a + 2 * b + 3 * c) / math.sqrt(a * a + b * b + c * c) end,
    function(a, b, c) return sl.dot(sl.normalize(sl.vec3(a, b, c)), F.vec3(1, 2, 3)) end },
  { "normalize", { ANY, ANY }, function(a, b) return b / math.sqrt(a * a + b * b) end,
    function(a, b) return sl.normalize(sl.vec2(a, b)).y end },
}

local function random_columns(ranges)
  local columns = {}
  for k, range in ipairs(ranges) do
    columns[k] = {}
    for i = 1, COUNT do
      local fraction = range[1] + (range[2] - range[1]) * math.random()
      columns[k][i] = as_float(range.whole and math.random(range[1], range[2]) or fraction)
    end
  end
  return columns
end

-- Each digit of `mix`, in base 3, makes an argument varying, uniform or constant. The last two take the
-- column's first value.
local function evaluate(fn, columns, mix)
  local uniforms, kinds = {}, {}
  for k, column in ipairs(columns) do
    kinds[k] = math.floor(mix / 3 ^ (k - 1)) % 3
    uniforms["a" .. k] = kinds[k] > 0 and column[1]
      or F.texture(F.image { width = #column, height = 1, format = "r32f", data = column })
  end
  local image = shading.picture(#columns[1], 1, function(v, u)
    local arguments = {}
    for k, kind in ipairs(kinds) do
      arguments[k] = kind == 0 and sl.sample(u["a" .. k], v.uv).r
        or kind == 1 and u["a" .. k]
        or columns[k][1]
    end
    return sl.vec3(fn(unpack(arguments)))
  end, uniforms)
  return image, kinds
end

describe("shader arithmetic", function()
  for number, case in ipairs(CASES) do
    local name, ranges, reference = case[1], case[2], case[3]
    it("matches Lua for " .. name, function()
      math.randomseed(number)
      for mix = 0, 3 ^ #ranges - 1 do
        local columns = random_columns(ranges)
        local image, kinds = evaluate(case[4] or sl[name] or reference, columns, mix)
        for i = 1, COUNT do
          local arguments = {}
          for k, column in ipairs(columns) do
            arguments[k] = column[kinds[k] == 0 and i or 1]
          end
          local expected, got = reference(unpack(arguments)), image:get(i - 1, 0)
          if not (math.abs(got - expected) <= TOLERANCE * math.max(1, math.abs(expected))) then -- luacheck: ignore
            error(
              ("%s(%s), mix %d: %s, not %s"):format(name, table.concat(arguments, ", "), mix, got, expected)
            )
          end
        end
      end
    end)
  end

  local function results(fn, ...)
    local image, list = evaluate(fn, { ... }, 0), {}
    for i = 1, image:size() do
      local result = image:get(i - 1, 0)
      list[i] = result ~= result and "nan" or result
    end
    return list
  end

  it("treats zeros, infinities and NaN as Lua does", function()
    local inf, nan = math.huge, 0 / 0
    local bases, exponents =
      { 0, 0, 0, -2, -2, inf, nan, 1, 2, 0.01 }, { 3, 0, -1, 3, 0.5, 2, 2, 1e30, 200, 99 }
    assert.same({ 0, 1, inf, -8, "nan", inf, "nan", 1, inf, 0 }, results(sl.pow, bases, exponents))
    assert.same({ -inf, "nan", inf, "nan", 0 }, results(sl.log, { 0, -1, inf, nan, 1 }))
    assert.same({ 0, inf, "nan", 1 }, results(sl.exp, { -inf, inf, nan, 0 }))
    assert.same({ "nan", "nan", 0 }, results(sl.sin, { inf, nan, 0 }))
    assert.same({ 0, 1, 0 }, results(sl.saturate, { nan, inf, -inf }))
    assert.same({ 0 }, results(sl.atan, { 0 }, { 0 }))
  end)

  it("normalizes tiny and zero vectors, and keeps an axis exact", function()
    local list = results(function(x)
      return sl.normalize(sl.vec3(x, x * 0, 0)).x
    end, { 0, 1, -2, 1e-15 })
    assert.same({ 0, 1, -1 }, { list[1], list[2], list[3] })
    assert.is_close(1, list[4])
  end)

  it("normalizes a vector of any length", function()
    local list = results(function(x)
      return sl.normalize(sl.vec3(3 * x, 4 * x, 0)).y
    end, { 1e-35, 1e-20, 1, 1e20, 1e37 })
    assert.is_close({ 0.8, 0.8, 0.8, 0.8, 0.8 }, list)
  end)

  it("has cross, reflect and refract", function()
    local function direction(fn)
      return shading.color(function(v, u)
        return fn(u.incident, sl.normalize(v.normal))
      end, { incident = { 0.6, 0, -0.8 } })
    end
    assert.is_close({ 0, -0.6, 0, 1 }, direction(sl.cross))
    assert.is_close({ 0.6, 0, 0.8, 1 }, direction(sl.reflect))
    for ratio, expected in pairs { [0.5] = { 0.3, 0, -math.sqrt(0.91), 1 }, [2] = { 0, 0, 0, 1 } } do
      assert.is_close(
        expected,
        direction(function(incident, normal)
          return sl.refract(incident, normal, ratio)
        end)
      )
    end
  end)
end)

describe("shader derivatives", function()
  -- stylua: ignore
  local FUNCTIONS = {
    function(x, y) return x * y - x / (y + 1) + sl.sqrt(x + y) end,
    function(x, y) return sl.sin(x) * sl.cos(2 * y) + sl.exp(x) - sl.log(y + 1) end,
    function(x, y) return (x + 1) ^ (y + 1) + sl.atan(y + 1, x - 2) + sl.abs(-x) + x ^ 3 end,
    function(x, y) return sl.min(x, 2) + sl.max(y, -1) * sl.select(sl.lt(x, 5), x, y) + sl.fract(x * 0.5) end,
    function(x, y) return sl.dot(sl.normalize(sl.vec3(x, y, x * y + 1)), sl.vec3(y, x, x)) end,
  }
  for number, fn in ipairs(FUNCTIONS) do
    it("match central differences, case " .. number, function()
      local image = shading.picture(64, 48, function(v)
        local f = fn(v.uv.x, v.screen_uv.y)
        return sl.vec4(f, sl.dx(f), sl.dy(f), sl.fwidth(f))
      end)
      for _, pixel in ipairs { { 20, 10 }, { 50, 40 } } do
        local x, y = pixel[1], pixel[2]
        local dx = (image:get(x + 1, y) - image:get(x - 1, y)) / 2
        local dy = (image:get(x, y + 1) - image:get(x, y - 1)) / 2
        assert.is_close({ dx, dy, math.abs(dx) + math.abs(dy) }, { select(2, image:get(x, y)) }, 2e-5)
      end
    end)
  end
end)
