-- Seeded scenes of occluders, and probes whose visibility a much finer picture of the scene decides.
local F = require "frustum"
local drawing = require "spec.support.drawing"
local geometry = require "spec.support.geometry"

local occluders = {}

-- A sheet of cells * cells quads. keep() may leave a triangle out, and flip() may turn it over.
local function sheet(cells, place, keep, flip)
  local triangles = {}
  for i = 0, cells * cells - 1 do
    local u, v = i % cells, math.floor(i / cells)
    local function corner(across, down)
      return place((u + across) / cells, (v + down) / cells)
    end
    for _, far in ipairs { corner(1, 0), corner(0, 1) } do
      local turned = (#triangles % 2 == 1) ~= (flip ~= nil and flip())
      triangles[#triangles + 1] =
        { corner(0, 0), turned and corner(1, 1) or far, turned and far or corner(1, 1) }
    end
  end
  for i = #triangles, 1, -1 do
    if keep and not keep() then
      table.remove(triangles, i)
    end
  end
  return drawing.mesh(triangles)
end
occluders.sheet = sheet

-- Meshes about a unit across: solid, folded, full of holes, wound both ways, tangled, and in loose pieces.
local function meshes(random)
  local function waves(u, v)
    return { u - 0.5, v - 0.5, 0.2 * math.sin(11 * u) * math.cos(7 * v) }
  end
  local function mostly()
    return random.integer(12) > 1
  end
  local points, indices = {}, {}
  for i = 1, 60 do
    points[i], indices[i] = random.between(-0.6, 0.6), random.integer(12)
  end
  return {
    F.shapes.box(),
    F.shapes.plane(),
    F.shapes.sphere { segments = 40 },
    F.shapes.torus { segments = 24 },
    F.shapes.cylinder { top_radius = 0, segments = 9 },
    sheet(24, waves),
    sheet(12, waves, mostly),
    sheet(10, waves, nil, mostly),
    sheet(16, function(u, v)
      return { (0.1 + 0.4 * u) * math.cos(14 * u), v - 0.5, (0.1 + 0.4 * u) * math.sin(14 * u) }
    end),
    F.mesh { positions = points, indices = indices },
    F.mesh { positions = { (table.unpack or unpack)(points, 1, 54) } }, -- luacheck: ignore 113 143
  }
end

local MESHES = meshes(geometry.random(1))

-- A pass with any kind of camera. Some occluders are cut by its planes, and some hold the eye.
function occluders.random_pass(random)
  local camera, kind = random.camera(), random.integer(6)
  if kind == 1 then
    local plane = F.plane(random.point(1), random.ahead(camera, 0.5, 0.5, 1, 4))
    camera = camera:oblique(plane) or camera:oblique(-plane) or camera
  elseif kind == 2 then
    camera = camera * F.reflection(F.plane(random.point(1), random.point(2)))
  elseif kind == 3 then
    camera = camera * F.translation(random.point(1e4))
  end
  local pass = { camera = camera }
  for i = 1, random.integer(6) do
    local center = random.ahead(camera, random.between(0, 1), random.between(0, 1), 0, 12)
    pass[i] = {
      mesh = MESHES[random.integer(#MESHES)],
      model = F.translation(center) * random.affine(0) * F.scaling(2 ^ random.between(1, 5)),
      cull = ({ "back", "front" })[random.integer(5)],
      clip_planes = random.integer(6) == 1 and { F.plane(random.point(1), center) } or nil,
    }
  end
  return pass
end

-- Points that are seen, if only just: in each pixel, one lies a hair before the farthest of its finer pixels.
function occluders.visible_probes(pass, width, height, fineness)
  local fine = F.target { width = width * fineness, height = height * fineness, color = false }
  fine:render(pass)
  local depths, view = F.array("f32", fine:depth_image():bytes()):to_table(), pass.camera:frustum()
  local probes, count = F.spheres(width * height), 0
  local seen = {}
  for pixel = 0, width * height - 1 do
    local farthest, at = -1, 0
    local first = (math.floor(pixel / width) * width * fineness + pixel % width) * fineness
    for row = first, first + (fineness - 1) * width * fineness, width * fineness do
      for k = row, row + fineness - 1 do
        if depths[k + 1] > farthest then
          farthest, at = depths[k + 1], k
        end
      end
    end
    local x, y = at % (width * fineness) + 0.5, math.floor(at / (width * fineness)) + 0.5
    local point = pass.camera:unproject(x, y, farthest - 1e-5, width * fineness, height * fineness)
    if point and view:contains_point(point) then
      count = count + 1
      seen[count] = pixel + 1
      probes:set(pixel + 1, point.x, point.y, point.z, 0)
    end
  end
  return probes, seen
end

-- What a fixed series of scenes keeps of a cloud of boxes, as bytes.
function occluders.answers()
  local random, answers = geometry.random(5), {}
  local occlusion, boxes = F.occlusion { width = 700, height = 300 }, F.boxes(3000)
  for scene = 1, 6 do
    local pass = occluders.random_pass(random)
    for i = 1, 100 do
      local center = random.ahead(pass.camera, random.between(0, 1), random.between(0, 1), 2, 12)
      pass[#pass + 1] = { mesh = MESHES[i % #MESHES + 1], model = F.translation(center) * random.affine(0) }
    end
    if scene == 6 then -- enough triangles for threads to share, most of them out of view
      pass[#pass + 1] =
        { mesh = MESHES[3], instances = F.translation({ 1e7, 0, 0 }):bytes("columns"):rep(1500) }
    end
    for i = 1, #boxes do
      local min = random.ahead(pass.camera, random.between(0, 1), random.between(0, 1), 0, 15)
      boxes:set(i, min.x, min.y, min.z, (min + F.vec3(1, 1, 1) * random.between(0, 0.2)):unpack())
    end
    occlusion:render(pass)
    answers[scene] = table.concat(occlusion:cull(boxes):to_table(), " ")
  end
  return table.concat(answers, "\n")
end

return occluders
