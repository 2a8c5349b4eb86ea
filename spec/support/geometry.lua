-- Seeded random cameras and shapes, and brute-force answers in plain Lua to compare ours with.
local F = require "frustum"

local geometry = {}

-- Every combination of a projection's options.
geometry.CONVENTIONS = {}
for _, depth in ipairs { "minus_one_to_one", "zero_to_one" } do
  for flags = 0, 7 do
    table.insert(
      geometry.CONVENTIONS,
      { depth = depth, reversed = flags % 2 == 1, flip_y = flags % 4 >= 2, left_handed = flags >= 4 }
    )
  end
end

function geometry.merge(...)
  local merged = {}
  for _, options in ipairs { ... } do
    for key, value in pairs(options) do
      merged[key] = value
    end
  end
  return merged
end

-- A right angle of view from 1 to 100, unless the options say otherwise.
function geometry.square_lens(...)
  return F.perspective(geometry.merge({ fov_y = math.pi / 2, aspect = 1, near = 1, far = 100 }, ...))
end

-- Gives the same numbers in every runtime.
function geometry.random(seed)
  local random, state = {}, seed * 7919 + 1
  function random.between(low, high)
    state = (state * 48271.0) % 2147483647
    return low + (high - low) * state / 2147483647
  end
  function random.integer(count)
    return math.floor(random.between(0, count)) + 1
  end
  function random.point(reach)
    return F.vec3(random.between(-reach, reach), random.between(-reach, reach), random.between(-reach, reach))
  end
  function random.rotation()
    return F.quat_from_axis_angle(random.point(1), random.between(-math.pi, math.pi))
  end
  function random.rigid(reach)
    return F.compose(random.point(reach), random.rotation())
  end
  -- Scales unevenly, shears, and mirrors half the time.
  function random.affine(reach)
    local scale = { random.between(0.2, 3), random.between(0.2, 3), random.integer(2) == 1 and -1.5 or 0.5 }
    return F.compose(random.point(reach), random.rotation(), scale) * random.rigid(0)
  end
  -- Gives a kind of lens, "perspective" or "orthographic", and its off-axis options.
  function random.lens()
    local kind = random.integer(3) == 1 and "orthographic" or "perspective"
    local size = kind == "orthographic" and 6 or 1
    return kind,
      geometry.merge(geometry.CONVENTIONS[random.integer(#geometry.CONVENTIONS)], {
        left = size * random.between(-1.5, 0.1),
        right = size * random.between(0.5, 1.5),
        bottom = size * random.between(-1.5, 0.1),
        top = size * random.between(0.5, 1.5),
        near = random.between(0.7, 2),
        far = kind == "perspective" and random.integer(4) == 1 and math.huge or random.between(10, 30),
      })
  end
  function random.camera()
    local kind, options = random.lens()
    return F[kind](options) * random.rigid(3)
  end
  -- A point on the ray through a place in the picture, which is 1 by 1.
  function random.ahead(camera, x, y, nearest, farthest)
    local origin, direction = camera:ray(x, y, 1, 1)
    return origin + direction * random.between(nearest, farthest)
  end
  -- A convex polygon, tilted, in front of a camera.
  function random.portal(camera)
    local center = random.ahead(camera, random.between(0, 1), random.between(0, 1), 0.5, 6)
    local place, points, count =
      F.compose(center, random.rotation(), random.between(0.5, 4)), {}, random.integer(6) + 2
    for i = 1, count do
      local angle = 2 * math.pi * (i + random.between(0, 0.7)) / count
      points[i] = place:transform_point { math.cos(angle), math.sin(angle), 0 }
    end
    return points
  end
  -- Plain, oblique or narrowed.
  function random.frustum()
    local camera, kind = random.camera(), random.integer(3)
    local plane = F.plane(random.point(1), random.ahead(camera, 0.5, 0.5, 1, 6))
    camera = kind == 1 and (camera:oblique(plane) or camera:oblique(-plane)) or camera
    return kind == 2 and camera:frustum():through(random.portal(camera)) or camera:frustum()
  end
  return random
end

-- The planes as plain unit coefficients, in the source space of `model`.
function geometry.planes(view, model)
  local planes, transposed = {}, (model or F.mat4()):transpose()
  for i, plane in ipairs(view:planes()) do
    planes[i] = { F.plane(transposed * F.vec4(plane:unpack())):unpack() }
  end
  return planes
end

function geometry.least_distance(planes, x, y, z)
  local least = math.huge
  for _, p in ipairs(planes) do
    least = math.min(least, p[1] * x + p[2] * y + p[3] * z + p[4])
  end
  return least
end

local function cross(a, b)
  return { a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1] }
end

local function dot(a, b)
  return a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
end

-- Cramer's rule. Adds the point to the list if it is inside all the planes.
local function add_meeting(points, planes, a, b, c)
  local bc, ca, ab, point = cross(b, c), cross(c, a), cross(a, b), {}
  local determinant = dot(a, bc)
  for i = 1, 3 do
    point[i] = -(a[4] * bc[i] + b[4] * ca[i] + c[4] * ab[i]) / determinant
  end
  if
    math.abs(determinant) > 1e-9 and geometry.least_distance(planes, point[1], point[2], point[3]) > -1e-8
  then
    points[#points + 1] = point
  end
end

function geometry.vertices(planes)
  local points = {}
  for i = 1, #planes do
    for j = 1, i - 1 do
      for k = 1, j - 1 do
        add_meeting(points, planes, planes[i], planes[j], planes[k])
      end
    end
  end
  return points
end

-- The region's nearest point is the center itself, its foot on a face or on an edge, or a vertex.
function geometry.distance_to_region(planes, center)
  local from = { center:unpack() }
  if geometry.least_distance(planes, center:unpack()) >= 0 then
    return 0
  end
  local function through_center(normal)
    return { normal[1], normal[2], normal[3], -dot(normal, from) }
  end
  local points, least = geometry.vertices(planes), math.huge
  for i, a in ipairs(planes) do
    local side = cross(a, { 0.3, 0.5, 0.7 })
    add_meeting(points, planes, a, through_center(side), through_center(cross(a, side)))
    for j = 1, i - 1 do
      add_meeting(points, planes, a, planes[j], through_center(cross(a, planes[j])))
    end
  end
  for _, point in ipairs(points) do
    least = math.min(least, center:distance(point))
  end
  return least
end

function geometry.box_meets_region(planes, min, max)
  local all = {
    { 1, 0, 0, -min.x },
    { 0, 1, 0, -min.y },
    { 0, 0, 1, -min.z },
    { -1, 0, 0, max.x },
    { 0, -1, 0, max.y },
    { 0, 0, -1, max.z },
  }
  for _, plane in ipairs(planes) do
    all[#all + 1] = plane
  end
  return #geometry.vertices(all) > 0
end

-- The least, over the planes, of how far an item of 4 or 6 numbers reaches inside.
function geometry.least_reach(planes, a, b, c, d, e, f)
  if not e then
    return geometry.least_distance(planes, a, b, c) + d
  end
  local least, max = math.huge, math.max
  for _, p in ipairs(planes) do
    least =
      math.min(least, max(p[1] * a, p[1] * d) + max(p[2] * b, p[2] * e) + max(p[3] * c, p[3] * f) + p[4])
  end
  return least
end

-- An array's numbers as a list, in ascending order.
function geometry.sorted(array)
  local list = array:to_table()
  table.sort(list)
  return list
end

-- Asserts that calling `func` with the other arguments raises an error whose message holds `text`.
function geometry.refuses(text, func, ...)
  local ok, message = pcall(func, ...)
  assert(not ok, "expected an error with: " .. text)
  assert(message:find(text, 1, true), ("expected an error with: %s\ngot: %s"):format(text, message))
end

-- Asserts that the results were nil and a message that holds `text`.
function geometry.failed(text, result, message)
  assert(result == nil, "expected nil, got " .. tostring(result))
  assert(message:find(text, 1, true), message)
end

return geometry
