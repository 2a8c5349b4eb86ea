-- The elementary functions on floats, in terms of the ops of csrc/shade/ops.h. Each reduces its argument to a
-- short range, takes a minimax polynomial there, and is good to about a millionth.

---Each takes `op`, which adds an instruction and gives its result, and then its operands.
---@type table<string, fun(op: frustum.shader.emitter, ...: frustum.shader.operand): frustum.shader.operand, table?>
local expand = {}

local PI, INFINITY, NAN = math.pi, math.huge, 0 / 0
local LEAST_NORMAL = 2 ^ -126
local SIGN_BIT = -1 / INFINITY -- minus zero

-- A float this large has no fraction. So adding it to a number rounds that, and leaves it in the sum's lowest bits.
local ROUNDER = 1.5 * 2 ^ 23

-- The coefficients start with the constant term.
local function polynomial(op, x, coefficients)
  local sum = coefficients[#coefficients]
  for k = #coefficients - 1, 1, -1 do
    sum = op("mul_add", sum, x, coefficients[k])
  end
  return sum
end

-- `min` and `max` give their second operand if either is NaN.
local function clamp_keeping_nan(op, x, low, high)
  return op("min", high, op("max", low, x))
end

function expand.abs(op, x)
  return op("and_not", SIGN_BIT, x)
end

-- stylua: ignore start
local POWER_OF_TWO = { 1, 0.693146977, 0.240222417, 0.0555073382, 0.00967153826, 0.00132647973 }
local LOG2_OVER_EXCESS = { 1.44269631, -0.721367712, 0.480648516, -0.359183784, 0.295102394, -0.270988804, 0.176170218 }
local SINE_OVER_ANGLE = { 1, -0.166666605, 0.00833308806, -0.000198111041, 2.60891149e-06 } -- in the angle's square
local ANGLE_OVER_SLOPE = { -- in the slope's square
  1, -0.333324626, 0.199755969, -0.140502925, 0.0999517941, -0.0606052086, 0.0250317628, -0.00490870045,
}
-- stylua: ignore end

local EXPONENT_BIAS = 127

-- Results below the least normal number are 0, as denormals are slow on many processors.
function expand.exp2(op, x)
  x = clamp_keeping_nan(op, x, -EXPONENT_BIAS, EXPONENT_BIAS + 1)
  local biased = op("add", x, ROUNDER + EXPONENT_BIAS)
  local rest = op("sub", x, op("sub", biased, ROUNDER + EXPONENT_BIAS))
  return op("mul", polynomial(op, rest, POWER_OF_TWO), op("to_exponent", biased))
end

-- Denormals count as 0. The exponent that is taken out leaves a mantissa from sqrt(1/2) to sqrt(2).
local function log2_of_size(op, x)
  local exponent = op("from_exponent", op("sub_bits", x, math.sqrt(0.5)))
  local excess = op("sub", op("sub_bits", x, op("to_exponent", exponent)), 1)
  local log = op("mul_add", excess, polynomial(op, excess, LOG2_OVER_EXCESS), op("from_integer", exponent))
  return op("if_lt", x, LEAST_NORMAL, -INFINITY, op("if_lt", x, INFINITY, log, x))
end

function expand.log2(op, x)
  return op("if_lt", x, 0, NAN, log2_of_size(op, x))
end

---x to the power y, for an x that is not negative.
function expand.pow_of_size(op, x, y)
  local power = expand.exp2(op, op("mul", y, log2_of_size(op, x)))
  return type(y) == "number" and power or op("if_eq", y, 0, 1, power)
end

---x to a constant whole power of at least 2, by squaring.
function expand.whole_power(op, x, exponent)
  local base = op("if_lt", expand.abs(op, x), LEAST_NORMAL ^ (1 / exponent), 0, x) -- keeps clear of denormals
  local function power(n)
    if n == 1 then
      return base
    end
    local root = power(math.floor(n / 2))
    local square = op("mul", root, root)
    return n % 2 == 1 and op("mul", square, base) or square
  end
  return power(exponent)
end

-- The first part has few bits, so its multiples are exact, and sines stay good for angles up to 10,000.
local PARTS_OF_PI = { 3.140625, 9.6893310546875e-4, -1.2795156755e-6 }

-- The sine of x less `count` times pi, with its sign changed where `half_turns` is odd.
local function reduced_sine(op, x, count, half_turns)
  for _, part in ipairs(PARTS_OF_PI) do
    x = op("mul_from", count, part, x)
  end
  local sine = op("mul", x, polynomial(op, op("mul", x, x), SINE_OVER_ANGLE))
  return op("xor", clamp_keeping_nan(op, sine, -1, 1), op("to_sign", half_turns))
end

function expand.sin(op, x)
  local half_turns = op("mul_add", x, 1 / PI, ROUNDER)
  return reduced_sine(op, x, op("sub", half_turns, ROUNDER), half_turns)
end

function expand.cos(op, x)
  local half_turns = op("add", op("mul_add", x, 1 / PI, 0.5), ROUNDER)
  return reduced_sine(op, x, op("sub", op("sub", half_turns, ROUNDER), 0.5), half_turns)
end

function expand.atan(op, y, x)
  local width, height = expand.abs(op, x), expand.abs(op, y)
  local lesser, greater = op("if_lt", width, height, width, height), op("if_lt", width, height, height, width)
  local slope = op("div", lesser, op("max", LEAST_NORMAL, greater))
  local angle = op("mul", slope, polynomial(op, op("mul", slope, slope), ANGLE_OVER_SLOPE))
  angle = op("if_lt", width, height, op("sub", PI / 2, angle), angle)
  angle = op("if_lt", x, 0, op("sub", PI, angle), angle)
  local sign_of_y = op("xor", y, height)
  return op("xor", angle, sign_of_y)
end

function expand.dot(op, ax, ay, az, bx, by, bz)
  return op("mul_add", az, bz, op("mul_add", ay, by, op("mul", ax, bx)))
end

-- The squares of lengths that need no special care.
local LEAST_SQUARE, MOST_SQUARE = 2 ^ -100, 2 ^ 100

---1 over a vector's length, and a number that is not 0 where the vector is too long or too short for that to be right.
function expand.inverse_length(op, x, y, z)
  local square = expand.dot(op, x, y, z, x, y, z)
  local bounded = op("max", square, LEAST_SQUARE)
  return op("div", 1, op("sqrt", bounded)), op("sub", op("min", bounded, MOST_SQUARE), square)
end

---The same for any vector, by first scaling it with a power of two. It is finite for the zero vector.
function expand.any_inverse_length(op, x, y, z)
  local square = expand.dot(op, x, y, z, x, y, z)
  local scale = op("if_lt", square, LEAST_SQUARE, 2 ^ 90, op("if_le", square, MOST_SQUARE, 1, 2 ^ -90))
  local inverse = expand.inverse_length(op, op("mul", x, scale), op("mul", y, scale), op("mul", z, scale))
  return op("min", op("mul", inverse, scale), 2 ^ 127)
end

return expand
