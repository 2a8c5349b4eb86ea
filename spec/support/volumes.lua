-- Volumes from formulas, and a reference marcher in doubles that takes tiny steps and skips nothing.
local F = require "frustum"

local volumes = {}

--- A volume whose voxel (i, j, k) is `value(i, j, k)`.
function volumes.make(size, value, options)
  local data = {}
  for k = 0, size[3] - 1 do
    for j = 0, size[2] - 1 do
      for i = 0, size[1] - 1 do
        data[#data + 1] = value(i, j, k)
      end
    end
  end
  options = options or {}
  return F.volume { size = size, type = options.type or "f32", spacing = options.spacing, data = data }
end

--- One voxel with these sides.
function volumes.block(x, y, z)
  return F.volume { size = { 1, 1, 1 }, type = "u8", data = { 1 }, spacing = { x, y, z } }
end

--- Each voxel holds its distance from the center of a cube of that side.
function volumes.distances(side)
  local middle = (side - 1) / 2
  return volumes.make({ side, side, side }, function(i, j, k)
    return math.sqrt((i - middle) ^ 2 + (j - middle) ^ 2 + (k - middle) ^ 2)
  end)
end

--- The same extinction at every value, in white unless a color is given.
function volumes.fog(extinction, r, g, b)
  return F.transfer { { 0, r or 1, g or 1, b or 1, extinction } }
end

--- A parallel camera that looks along `direction` at `center`, and sees `radius` to each side.
function volumes.parallel(center, direction, radius)
  center, direction =
    F.vec3(center[1], center[2], center[3]), F.vec3(direction[1], direction[2], direction[3])
  local lens =
    F.orthographic { left = -radius, right = radius, bottom = -radius, top = radius, near = 0, far = 200 }
  return lens * F.look_at(center - direction:normalize() * 100, center)
end

--- Renders the pass, over transparent black unless it says otherwise, and gives the image and the target.
function volumes.render(size, pass, options)
  options = options or {}
  options.width, options.height, options.color = size, size, options.color or "rgba32f"
  if pass.clear == nil then
    pass.clear = true
  end
  local target = F.target(options)
  target:render(pass)
  return target:image(), target
end

--- Premultiplied.
function volumes.pixel(image, x, y)
  local r, g, b, a = image:get(x, y)
  return { r * a, g * a, b * a, a }
end

--- Calls `visit(value, step, place)` at the middles of `count` equal steps along the ray of a pixel, until it
--- returns true. `place()` gives the point in the world.
function volumes.follow(draw, camera, x, y, size, count, visit)
  local model = draw.model or F.mat4()
  local origin, direction = camera:ray(x + 0.5, y + 0.5, size, size)
  origin = model:inverse():transform_point(origin)
  direction = model:inverse():transform_direction(direction):normalize()
  local corner, extent = draw.volume:bounds()
  local enter, exit = F.ray_box(origin, direction, corner, extent)
  local ox, oy, oz = origin:unpack()
  local dx, dy, dz = direction:unpack()
  local ex, ey, ez = extent:unpack()
  local t
  local function place()
    return model:transform_point(origin + direction * t)
  end
  for i = 1, enter and exit > enter and count or 0 do
    local step = (exit - enter) / count
    t = enter + (i - 0.5) * step
    if visit(draw.volume:sample((ox + t * dx) / ex, (oy + t * dy) / ey, (oz + t * dz) / ez), step, place) then
      return
    end
  end
end

--- The premultiplied color of a composite or max draw along the ray of a pixel.
function volumes.reference(draw, camera, x, y, size, count)
  local color, highest = { 0, 0, 0, 0 }, nil
  volumes.follow(draw, camera, x, y, size, count, function(value, step)
    local r, g, b, extinction = draw.transfer:sample(value)
    local weight = (1 - color[4]) * (1 - math.exp(-extinction * step))
    color[1], color[2], color[3] = color[1] + weight * r, color[2] + weight * g, color[3] + weight * b
    color[4], highest = color[4] + weight, math.max(highest or value, value)
  end)
  if draw.mode == "max" and highest then
    color = { draw.transfer:sample(highest) }
    color[4] = 1
  end
  return color
end

return volumes
