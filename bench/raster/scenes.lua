-- The scenes. Each takes the picture's aspect and gives a pass, lit unless it says otherwise, for `render` as it is.
local F = require "frustum"
local materials = require "bench.raster.materials"
local parts = require "bench.raster.parts"

local scenes = {}

local UP = F.vec3(0, 1, 0)
local SKY = { 0.2, 0.4, 0.6, 1 }

local function pass_of(camera, draws)
  for _, draw in ipairs(draws) do
    draw.shader, draw.cull = draw.shader or materials.lit, draw.cull or "back"
    draw.uniforms = draw.uniforms or { color = { 0.8, 0.7, 0.6, 1 } }
  end
  draws.camera, draws.clear = camera, SKY
  return draws
end

local function front_camera(aspect)
  return parts.camera({ 0, 0, 2.6 }, { 0, 0, 0 }, aspect, 0.5, 20)
end

--- `mesh` replaces the usual one.
function scenes.bunny(aspect, mesh)
  return pass_of(
    front_camera(aspect),
    { { mesh = mesh or parts.bunny(), model = F.translation { 0, 0.16, 0 } } }
  )
end

--- Bunnies in rows, all in view.
function scenes.crowd(aspect, columns, rows)
  columns, rows = columns or 8, rows or 8
  local random, models = parts.random(1), {}
  for row = 1, rows do
    for column = 1, columns do
      local place = F.translation { 2.2 * (column - (columns + 1) / 2), 0, 2.2 * (row - (rows + 1) / 2) }
      models[#models + 1] = place * F.rotation(UP, random(0, 2 * math.pi))
    end
  end
  local size = math.max(columns, rows)
  local camera = parts.camera(
    { 0, 1.45 * size, 1.8 * size },
    { 0, 0, 0.22 * size },
    aspect,
    size / 4,
    8 * size
  )
  return pass_of(camera, { { mesh = parts.bunny(), instances = parts.pack(models) } })
end

--- The model matrices of 10,000 cubes. Their rows cross the view, so the order favours neither front nor back.
function scenes.buildings()
  local random, models = parts.random(2), {}
  for row = 0, 99 do
    for column = 0, 99 do
      local half = F.vec3(random(0.8, 1.5), random(0.8, 4), random(0.8, 1.5))
      models[#models + 1] = F.translation { 4 * column, half.y, 4 * row } * F.scaling(half)
    end
  end
  return models
end

local function city_camera(aspect)
  return parts.camera({ -2, 12, 398 }, { 40, 0, 355 }, aspect, 1, 700)
end

function scenes.city(aspect)
  return pass_of(city_camera(aspect), { { mesh = parts.cube(), instances = parts.pack(scenes.buildings()) } })
end

function scenes.city_of_draws(aspect)
  local draws = {}
  for i, model in ipairs(scenes.buildings()) do
    draws[i] = { mesh = parts.cube(), model = model }
  end
  return pass_of(city_camera(aspect), draws)
end

-- Turned a little, so that the texture is seen in perspective and between mip levels.
function scenes.wall(aspect)
  local model = F.rotation(UP, 0.25) * F.scaling(3.2)
  return pass_of(front_camera(aspect), { { mesh = parts.quad(8), model = model } })
end

local function layers(aspect, count, dress)
  local quad, draws = parts.quad(4), {}
  for i = 1, count do
    local model = F.translation { 0, 0, (i - count) / count } * F.rotation({ 0, 0, 1 }, i) * F.scaling(4)
    draws[i] = { mesh = quad, model = model, uniforms = { color = { i / count, 0.5, 1 - i / count, 1 } } }
    dress(draws[i])
  end
  return pass_of(front_camera(aspect), draws)
end

function scenes.overdraw(aspect)
  return layers(aspect, 16, function() end)
end

function scenes.blended_layers(aspect)
  return layers(aspect, 8, function(draw)
    draw.shader, draw.blend, draw.depth_write = materials.decal, "over", false
    draw.uniforms.color[4], draw.uniforms.map = 0.3, parts.plaid()
  end)
end

function scenes.foliage(aspect)
  local random, models = parts.random(3), {}
  for i = 1, 2000 do
    local place = F.translation { random(-4, 4), random(-2, 2), random(-4, 0) }
    models[i] = place
      * F.rotation({ random(-1, 1), random(-1, 1), random(0.5, 1) }, random(0, 3))
      * F.scaling(0.2)
  end
  local draw =
    { mesh = parts.quad(1), instances = parts.pack(models), shader = materials.cut_out, cull = "none" }
  draw.uniforms = { color = { 1, 1, 1, 1 }, map = parts.leaves() }
  return pass_of(front_camera(aspect), { draw })
end

-- Primitives of one color each, in random order, whose corners lie within `reach(corner)` of a random point.
local function scattered(aspect, primitive, count, reach)
  local random, positions, colors = parts.random(4), {}, {}
  for _ = 1, count do
    local x, y, z, shade = random(-2.4, 2.4), random(-1.4, 1.4), random(-1, 0), random(0, 1)
    for _, r in ipairs(reach) do
      parts.append(positions, x + random(-r, r), y + random(-r, r), z + random(-r, r) / 4)
      parts.append(colors, shade, 1 + z, 1 - shade, 1)
    end
  end
  local mesh = parts.mesh { positions = positions, colors = colors, primitive = primitive }
  local draw =
    { mesh = mesh, shader = materials.colored, cull = "none", uniforms = { color = { 1, 1, 1, 1 } } }
  return pass_of(front_camera(aspect), { draw })
end

function scenes.points(aspect)
  local pass = scattered(aspect, "points", 200000, { 0 })
  pass[1].point_size = 2
  return pass
end

function scenes.lines(aspect)
  return scattered(aspect, "lines", 50000, { 0.1, 0.1 })
end

function scenes.soup(aspect)
  return scattered(aspect, "triangles", 200000, { 0.03, 0.03, 0.03 })
end

function scenes.slivers(aspect)
  return scattered(aspect, "triangles", 10000, { 0.01, 0.01, 2 })
end

function scenes.particles(aspect)
  local random, models = parts.random(5), {}
  for i = 1, 200000 do
    models[i] = F.translation { random(-2.4, 2.4), random(-1.4, 1.4), random(-1, 0) } * F.scaling(0.004)
  end
  return pass_of(front_camera(aspect), { { mesh = parts.quad(1), instances = parts.pack(models) } })
end

--- Cubes side by side, one draw each.
function scenes.cubes(aspect, columns, rows)
  local draws = {}
  for i = 0, columns * rows - 1 do
    local x, y = (i % columns + 0.5) / columns, (math.floor(i / columns) + 0.5) / rows
    local model = F.translation { 4 * x - 2, 2.2 * y - 1.1, 0 }
      * F.rotation({ 1, 2, 3 }, i)
      * F.scaling(0.9 / rows)
    draws[i + 1] = { mesh = parts.cube(), model = model }
  end
  return pass_of(front_camera(aspect), draws)
end

--- The bunny as an STL file has it: three vertices of its own for each triangle, with the face's normal.
function scenes.unshared_bunny(aspect)
  local source, positions, normals = parts.facts[parts.bunny()], {}, {}
  local function corner(i)
    local at = 3 * source.indices[i]
    return F.vec3(source.positions[at + 1], source.positions[at + 2], source.positions[at + 3])
  end
  for i = 1, #source.indices, 3 do
    local a, b, c = corner(i), corner(i + 1), corner(i + 2)
    local normal = (b - a):cross(c - a):normalize()
    for _, point in ipairs { a, b, c } do
      parts.append(positions, point:unpack())
      parts.append(normals, normal:unpack())
    end
  end
  return scenes.bunny(aspect, parts.mesh { positions = positions, normals = normals })
end

return scenes
