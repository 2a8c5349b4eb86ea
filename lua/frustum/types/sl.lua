---@meta
-- The shader language.

---Functions on symbolic values. Most work on each component, and take a number in place of a vector. A truth
---value is 1 or 0.
---@class frustum.sl
local sl = {}

---Joins numbers and vectors into two components, repeats one number, or cuts a longer vector short.
---@param ... frustum.operand
---@return frustum.symbol
function sl.vec2(...) end

---Joins numbers and vectors into three components, repeats one number, or cuts a vec4 short.
---@param ... frustum.operand
---@return frustum.symbol
function sl.vec3(...) end

---Joins numbers and vectors into four components, or repeats one number.
---@param ... frustum.operand
---@return frustum.symbol
function sl.vec4(...) end

---The absolute value.
---@param x frustum.operand
---@return frustum.symbol
function sl.abs(x) end

----1, 0 or 1.
---@param x frustum.operand
---@return frustum.symbol
function sl.sign(x) end

---Rounds down.
---@param x frustum.operand
---@return frustum.symbol
function sl.floor(x) end

---Rounds up.
---@param x frustum.operand
---@return frustum.symbol
function sl.ceil(x) end

---Rounds to nearest, and halves up.
---@param x frustum.operand
---@return frustum.symbol
function sl.round(x) end

---Rounds towards 0.
---@param x frustum.operand
---@return frustum.symbol
function sl.trunc(x) end

---`1 / sqrt(x)`.
---@param x frustum.operand
---@return frustum.symbol
function sl.inversesqrt(x) end

---From degrees to radians.
---@param x frustum.operand
---@return frustum.symbol
function sl.radians(x) end

---From radians to degrees.
---@param x frustum.operand
---@return frustum.symbol
function sl.degrees(x) end

---`x - floor(x)`.
---@param x frustum.operand
---@return frustum.symbol
function sl.fract(x) end

---`x % y`, which has the sign of `y`.
---@param x frustum.operand
---@param y frustum.operand
---@return frustum.symbol
function sl.mod(x, y) end

---The least.
---@param a frustum.operand
---@param b frustum.operand
---@param ... frustum.operand
---@return frustum.symbol
function sl.min(a, b, ...) end

---The greatest.
---@param a frustum.operand
---@param b frustum.operand
---@param ... frustum.operand
---@return frustum.symbol
function sl.max(a, b, ...) end

---`min(max(x, low), high)`; NaN becomes `low`.
---@param x frustum.operand
---@param low frustum.operand
---@param high frustum.operand
---@return frustum.symbol
function sl.clamp(x, low, high) end

---`clamp(x, 0, 1)`.
---@param x frustum.operand
---@return frustum.symbol
function sl.saturate(x) end

---`a * (1 - t) + b * t`.
---@param a frustum.operand
---@param b frustum.operand
---@param t frustum.operand
---@return frustum.symbol
function sl.mix(a, b, t) end

---0 below the edge, and 1 from it on.
---@param edge frustum.operand
---@param x frustum.operand
---@return frustum.symbol
function sl.step(edge, x) end

---A smooth rise from 0 at `low` to 1 at `high`.
---@param low frustum.operand
---@param high frustum.operand
---@param x frustum.operand
---@return frustum.symbol
function sl.smoothstep(low, high, x) end

---The square root.
---@param x frustum.operand
---@return frustum.symbol
function sl.sqrt(x) end

---`x ^ y`.
---@param x frustum.operand
---@param y frustum.operand
---@return frustum.symbol
function sl.pow(x, y) end

---e to the power.
---@param x frustum.operand
---@return frustum.symbol
function sl.exp(x) end

---2 to the power.
---@param x frustum.operand
---@return frustum.symbol
function sl.exp2(x) end

---The natural logarithm.
---@param x frustum.operand
---@return frustum.symbol
function sl.log(x) end

---The logarithm to base 2.
---@param x frustum.operand
---@return frustum.symbol
function sl.log2(x) end

---The sine.
---@param x frustum.operand
---@return frustum.symbol
function sl.sin(x) end

---The cosine.
---@param x frustum.operand
---@return frustum.symbol
function sl.cos(x) end

---The tangent.
---@param x frustum.operand
---@return frustum.symbol
function sl.tan(x) end

---The arc sine.
---@param x frustum.operand
---@return frustum.symbol
function sl.asin(x) end

---The arc cosine.
---@param x frustum.operand
---@return frustum.symbol
function sl.acos(x) end

---The angle of the point (x, y), from -pi to pi; `x` is 1 by default.
---@param y frustum.operand
---@param x? frustum.operand
---@return frustum.symbol
function sl.atan(y, x) end

---The dot product.
---@param a frustum.operand
---@param b frustum.operand
---@return frustum.symbol
function sl.dot(a, b) end

---The cross product of two vec3s.
---@param a frustum.operand
---@param b frustum.operand
---@return frustum.symbol
function sl.cross(a, b) end

---The length.
---@param x frustum.operand
---@return frustum.symbol
function sl.length(x) end

---The length of `a - b`.
---@param a frustum.operand
---@param b frustum.operand
---@return frustum.symbol
function sl.distance(a, b) end

---The vector at unit length; zero stays zero.
---@param x frustum.operand
---@return frustum.symbol
function sl.normalize(x) end

---The direction mirrored about a unit normal.
---@param incident frustum.operand
---@param normal frustum.operand
---@return frustum.symbol
function sl.reflect(incident, normal) end

---The unit direction bent by a ratio of refractive indices, or zero if it is totally reflected.
---@param incident frustum.operand
---@param normal frustum.operand
---@param ratio frustum.operand
---@return frustum.symbol
function sl.refract(incident, normal, ratio) end

---Whether `a < b`.
---@param a frustum.operand
---@param b frustum.operand
---@return frustum.symbol
function sl.lt(a, b) end

---Whether `a <= b`.
---@param a frustum.operand
---@param b frustum.operand
---@return frustum.symbol
function sl.le(a, b) end

---Whether `a > b`.
---@param a frustum.operand
---@param b frustum.operand
---@return frustum.symbol
function sl.gt(a, b) end

---Whether `a >= b`.
---@param a frustum.operand
---@param b frustum.operand
---@return frustum.symbol
function sl.ge(a, b) end

---Whether `a == b`.
---@param a frustum.operand
---@param b frustum.operand
---@return frustum.symbol
function sl.eq(a, b) end

---Whether `a ~= b`.
---@param a frustum.operand
---@param b frustum.operand
---@return frustum.symbol
function sl.ne(a, b) end

---Logical and.
---@param a frustum.operand
---@param b frustum.operand
---@return frustum.symbol
function sl.both(a, b) end

---Logical or.
---@param a frustum.operand
---@param b frustum.operand
---@return frustum.symbol
function sl.either(a, b) end

---Logical not.
---@param a frustum.operand
---@return frustum.symbol
function sl.negate(a) end

---Whether every component is true.
---@param conditions frustum.operand
---@return frustum.symbol
function sl.all(conditions) end

---Whether some component is true.
---@param conditions frustum.operand
---@return frustum.symbol
function sl.any(conditions) end

---`a` where the condition is not 0, and `b` elsewhere.
---@param condition frustum.operand
---@param a frustum.operand
---@param b frustum.operand
---@return frustum.symbol
function sl.select(condition, a, b) end

---Drops the fragment where the condition is not 0.
---@param condition frustum.operand
function sl.discard_if(condition) end

---Lets a share of the red, green and blue from behind pass through a blended surface, as colored glass does.
---@param share frustum.operand a vec3 or a number, from 0 to 1
function sl.transmit(share) end

---Drops the samples where the texture's alpha, times `alpha`, is below `cutoff`. Thin parts keep their share of
---the picture however small they are drawn.
---@param map frustum.symbol|frustum.texture
---@param uv frustum.operand
---@param alpha frustum.operand
---@param cutoff frustum.operand
function sl.cutout(map, uv, alpha, cutoff) end

---Repeats `body`, and gives the last state. The body takes the turn, from 0, and the state's values. It returns a
---list of the next ones and, if it can stop early, whether to stop before taking them.
---@param turns integer the most that it takes
---@param state frustum.operand[] the first values
---@param body fun(i: frustum.symbol, ...: frustum.symbol): frustum.operand[], frustum.operand?
---@return frustum.symbol ...
function sl.loop(turns, state, body) end

---A texture's width and height, or a volume's three sides; 0 for one that is left out.
---@param map frustum.symbol|frustum.texture|frustum.volume
---@return frustum.symbol
function sl.size(map) end

---1 if the draw has this optional texture or volume, else 0.
---@param map frustum.symbol
---@return frustum.symbol
function sl.is_given(map) end

---The change per pixel to the right.
---@param x frustum.operand
---@return frustum.symbol
function sl.dx(x) end

---The change per pixel downwards.
---@param x frustum.operand
---@return frustum.symbol
function sl.dy(x) end

---`abs(dx(x)) + abs(dy(x))`.
---@param x frustum.operand
---@return frustum.symbol
function sl.fwidth(x) end

---A texture's linear RGBA, at the mip level that follows from how fast `uv` changes. For a volume, `uv` is a vec3,
---and the result is the number that `volume:sample` gives.
---@param map frustum.symbol|frustum.texture|frustum.volume
---@param uv frustum.operand
---@return frustum.symbol
function sl.sample(map, uv) end

---A texture's linear RGBA at a mip level, where 0 is the image itself.
---@param map frustum.symbol|frustum.texture
---@param uv frustum.operand
---@param level frustum.operand
---@return frustum.symbol
function sl.sample_lod(map, uv, level) end

---1 where `depth` is at most that of an "r32f" texture, else 0; a bilinear texture filters those results.
---@param map frustum.symbol|frustum.texture
---@param uv frustum.operand
---@param depth frustum.operand
---@return frustum.symbol
function sl.sample_compare(map, uv, depth) end

---Where a point is in a target rendered with that camera.
---@param camera frustum.symbol|frustum.projection
---@param point frustum.operand
---@return frustum.symbol uv
---@return frustum.symbol depth
function sl.project(camera, point) end

---The point that `project` takes to that uv and depth.
---@param camera frustum.symbol|frustum.projection
---@param uv frustum.operand
---@param depth frustum.operand
---@return frustum.symbol
function sl.unproject(camera, uv, depth) end
