-- Small scenes and picture comparisons for the specs of the pipelines.
local F = require "frustum"
local merge = require("spec.support.geometry").merge

local stage = { WIDTH = 96, HEIGHT = 64, SKY = { 0.1, 0.2, 0.4, 1 } }
stage.BOX = F.shapes.box()

function stage.target(options)
  options = options or {}
  options.width, options.height = options.width or stage.WIDTH, options.height or stage.HEIGHT
  return F.target(options)
end

function stage.camera(eye, look_at, conventions)
  local options =
    merge({ fov_y = 1, aspect = stage.WIDTH / stage.HEIGHT, near = 0.1, far = 100 }, conventions)
  return F.perspective(options) * (options.left_handed and F.look_at_lh or F.look_at)(eye, look_at)
end

function stage.box(position, size, color)
  return { mesh = stage.BOX, model = F.translation(position) * F.scaling(size), uniforms = { color = color } }
end

-- Copies of draws, with a matrix applied and other options set.
function stage.moved(draws, matrix, options)
  local moved = {}
  for i, draw in ipairs(draws) do
    moved[i] = merge(draw, { model = matrix * draw.model }, options)
  end
  return moved
end

function stage.scene(items)
  local scene = F.scene()
  for _, item in ipairs(items) do
    scene:add(item)
  end
  return scene
end

-- Renders a pass, with a scene or without.
function stage.picture(pass, scene, target)
  target = target or stage.target()
  pass.clear = pass.clear or stage.SKY
  if scene then
    scene:render(target, pass)
  else
    target:render(pass)
  end
  return target:image()
end

-- The number of pixels at which two pictures differ by more than two levels.
function stage.differences(a, b)
  local left, right, count = a:bytes(), b:bytes(), 0
  for i = 1, #left, 4 do
    local worst = 0
    for k = i, i + 3 do
      worst = math.max(worst, math.abs(left:byte(k) - right:byte(k)))
    end
    count = count + (worst > 2 and 1 or 0)
  end
  return count
end

-- The number of pixels whose linear color passes a test.
function stage.count(image, test)
  local count, width, height = 0, image:size()
  for y = 0, height - 1 do
    for x = 0, width - 1 do
      count = count + (test(image:get(x, y)) and 1 or 0)
    end
  end
  return count
end

function stage.is_red(r, g, b)
  return r > 2 * g and r > 2 * b
end

function stage.is_green(r, g, b)
  return g > 2 * r and g > 2 * b
end

function stage.color_at(image, camera, point)
  local x, y = camera:project(point, image:size())
  return { image:get(math.floor(x), math.floor(y)) }
end

return stage
