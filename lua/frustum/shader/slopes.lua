-- The chain rule. There are no 2x2 quads to take differences in, so an expression's change per pixel is
-- worked out from those of the rasterizer's inputs. An op without a rule, such as floor or a lookup, has none.

local LN2 = math.log(2)

---Given the node `y`, its arguments `x` and their slopes `d`, each gives the slope of `y`.
---@type table<string, fun(g: frustum.shader.graph, y: table, x: table, d: table): frustum.shader.node|false>
local SLOPES = {}

local function product_sum(g, a, b, c, d)
  return g:make("add", g:make("mul", a, b), g:make("mul", c, d))
end

-- As a product, so that a slope of 0 folds away.
local function over(g, slope, divisor)
  return g:make("mul", slope, g:make("div", 1, divisor))
end

function SLOPES.add(g, _, _, d)
  return g:make("add", d[1], d[2])
end

SLOPES.anchored = SLOPES.add

function SLOPES.sub(g, _, _, d)
  return g:make("sub", d[1], d[2])
end

function SLOPES.mul(g, _, x, d)
  return product_sum(g, d[1], x[2], d[2], x[1])
end

function SLOPES.div(g, y, x, d)
  return over(g, g:make("sub", d[1], g:make("mul", y, d[2])), x[2])
end

function SLOPES.min(g, _, x, d)
  return g:make("select", g:make("lt", x[1], x[2]), d[1], d[2])
end

function SLOPES.max(g, _, x, d)
  return g:make("select", g:make("lt", x[2], x[1]), d[1], d[2])
end

function SLOPES.select(g, _, x, d)
  return g:make("select", x[1], d[2], d[3])
end

function SLOPES.abs(g, _, x, d)
  return g:make("mul", d[1], g:make("select", g:make("lt", x[1], 0), -1, 1))
end

function SLOPES.sqrt(g, y, _, d)
  return over(g, d[1], g:make("add", y, y))
end

function SLOPES.exp2(g, y, _, d)
  return g:make("mul", d[1], g:make("mul", y, LN2))
end

function SLOPES.log2(g, _, x, d)
  return over(g, d[1], g:make("mul", x[1], LN2))
end

function SLOPES.sin(g, _, x, d)
  return g:make("mul", d[1], g:make("cos", x[1]))
end

function SLOPES.cos(g, _, x, d)
  return g:make("mul", d[1], g:make("mul", g:make("sin", x[1]), -1))
end

function SLOPES.pow(g, y, x, d)
  local by_base = g:make("mul", g:make("pow", x[1], g:make("sub", x[2], 1)), x[2])
  local by_exponent = g:make("mul", y, g:make("mul", g:make("log2", x[1]), LN2))
  return product_sum(g, d[1], by_base, d[2], by_exponent)
end

function SLOPES.atan(g, _, x, d)
  local turn = g:make("sub", g:make("mul", d[1], x[2]), g:make("mul", d[2], x[1]))
  return over(g, turn, product_sum(g, x[1], x[1], x[2], x[2]))
end

function SLOPES.dot(g, _, x, d)
  local first = g:make("dot", d[1], d[2], d[3], x[4], x[5], x[6])
  return g:make("add", first, g:make("dot", x[1], x[2], x[3], d[4], d[5], d[6]))
end

-- The slope of a whole vector is a list, which `part` then indexes.
function SLOPES.normalize(g, y, x, d)
  local unit = { g:shared("part", { y }, 1), g:shared("part", { y }, 2), g:shared("part", { y }, 3) }
  local length = g:make("dot", unit[1], unit[2], unit[3], x[1], x[2], x[3])
  local along = g:make("dot", unit[1], unit[2], unit[3], d[1], d[2], d[3])
  local slopes = {}
  for k = 1, 3 do
    slopes[k] = over(g, g:make("sub", d[k], g:make("mul", unit[k], along)), length)
  end
  return slopes
end

-- A loop's slopes are further variables of its own: see optimize.lua.
function SLOPES.part(_, y, x, d)
  return x[1].op ~= "sample" and d[1][y.detail]
end

return SLOPES
