-- Makes a picture of any model or scan, or the frames of a turntable.
local F = require "frustum"
local sl = F.sl

local USAGE = [[
usage: thumbnail.lua [FILE] [--out PICTURE] [--size PIXELS] [--turntable FRAMES] [--up y|z]

FILE is a model (.obj, .stl, .ply, .gltf, .glb) or a scan (.nii, .nii.gz, .hdr, .nrrd, .nhdr).
By default it is the Stanford bunny.
PICTURE is thumbnail.png by default, and out/thumbnail.png with no FILE. A turntable's frames are numbered from -001.
Up is z for STL files and scans, and y for the rest.
]]
local BUNNY = "/usr/share/glmark2/models/bunny.obj"
local CREASE = math.rad(29) -- in a file without normals, edges that bend further stay sharp
local LIGHT = { -0.35, 0.9, 0.4 }
local FLAT = F.orthographic { left = -1, right = 1, bottom = -1, top = 1, near = -1, far = 1 }

local function fail(message)
  io.stderr:write(message, "\n")
  os.exit(1)
end

local function read_arguments()
  local given = { out = "", size = os.getenv("WIDTH") or "512", turntable = "1", up = "" }
  local i = 1
  while arg[i] do
    local option = arg[i]:match("^%-%-(.*)")
    if option == "help" then
      io.write(USAGE)
      os.exit(0)
    elseif not option and not given.file then
      given.file, i = arg[i], i + 1
    elseif option ~= "file" and given[option] and arg[i + 1] then
      given[option], i = arg[i + 1], i + 2
    else
      fail("cannot use the argument " .. arg[i] .. "\n" .. USAGE)
    end
  end
  for _, option in ipairs { "size", "turntable" } do
    local number = tonumber(given[option]:match("^%d+$") or 0)
    given[option] = number >= 1 and number <= 8192 and number or fail("--" .. option .. " takes 1 to 8192")
  end
  return given.up:find("^[yz]?$") and given or fail("--up takes y or z")
end

local given = read_arguments()
local ending = (given.file or BUNNY):lower():gsub("%.gz$", ""):match("%.(%w+)$")
local is_scan = ({ nii = true, hdr = true, img = true, nrrd = true, nhdr = true })[ending]

local function load_subject()
  local subject, problem
  if is_scan then
    subject, problem = F.load_volume(given.file)
  else
    subject, problem = F.load_model(given.file or BUNNY, { normals = "smooth", crease = CREASE })
  end
  if not subject and given.file then
    fail(problem)
  elseif not subject then
    local ring = F.shapes.torus { segments = 96 }
    return { { mesh = ring, model = F.rotation({ 1, 0, 0 }, 1.2), shader = F.shaders.phong, uniforms = {} } }
  end
  for _, warning in ipairs(subject.warnings or {}) do
    io.stderr:write(warning, "\n")
  end
  return is_scan and { subject } or subject
end

local draws = load_subject()
for _, draw in ipairs(draws) do
  local mesh, uniforms = draw.mesh, draw.uniforms
  if not mesh then
    draw.lit = true
  elseif not (uniforms.color or uniforms.map or mesh:has("colors")) then
    uniforms.color = F.srgb("#e0b48c")
  end
  if mesh and mesh:primitive() == "points" then
    draw.point_size = math.max(1, given.size / math.max(50, math.sqrt(mesh:vertex_count())))
  end
end

local is_z_up = given.up == "z" or given.up == "" and (is_scan or ending == "stl")
local upright = F.rotation({ 1, 0, 0 }, is_z_up and -math.pi / 2 or 0)
  * F.rotation({ 0, 0, 1 }, is_scan and is_z_up and math.pi or 0) -- a patient faces +y
local scene = F.scene()
local subject = scene:add(draws, { model = upright })
local min, max = F.bounds(subject.draws)
if not min then
  fail(given.file .. ": there is nothing to show")
end

-- A scan is mostly air. Two small pictures, from the front and from the side, tell which part of its box shows.
local function visible_part()
  local side, size, seen = 64, max - min, { F.box(), F.box() }
  local probe = F.target { width = side, height = side }
  local into_cube = F.scaling(2 / size) * F.translation(-(min + max) / 2)
  for i, shares in ipairs(seen) do
    scene:render(
      probe,
      { camera = FLAT * F.rotation({ 0, 1, 0 }, (i - 1) * math.pi / 2) * into_cube, clear = true }
    )
    for x = 0, side - 1 do
      for y = 0, side - 1 do
        if select(4, probe:image():get(x, side - 1 - y)) > 0.05 then
          shares:merge({ x / side, y / side, 0 }, shares):merge({ (x + 1) / side, (y + 1) / side, 0 }, shares)
        end
      end
    end
  end
  local front, right = seen[1], seen[2]
  if front:is_empty() or right:is_empty() then
    return min, max
  end
  return min + size * F.vec3(front.min.x, front.min.y, right.min.x),
    min + size * F.vec3(front.max.x, front.max.y, right.max.x)
end
if is_scan then
  min, max = visible_part()
end
local across = min == max and 1 or min:distance(max)

-- On the stage the subject is one unit across and stands on y = 0, whatever the file's units. It is the stage
-- that moves, so that the file's own lights stay where they belong.
local function stage_to_world(frame)
  return F.translation { (min.x + max.x) / 2, min.y, (min.z + max.z) / 2 }
    * F.scaling(across)
    * F.rotation({ 0, 1, 0 }, -2 * math.pi * (frame - 1) / given.turntable)
end

-- One camera for all frames, fitted to poses from all the way round.
local outline = is_scan
  and { { mesh = F.shapes.box(), model = F.translation((min + max) / 2) * F.scaling(max - min) } }
local poses = {}
for frame = 1, given.turntable, math.ceil(given.turntable / 24) do
  local to_stage = stage_to_world(frame):inverse()
  for _, draw in ipairs(outline or subject.draws) do
    poses[#poses + 1] = { mesh = draw.mesh, instances = draw.instances, model = to_stage * draw.model }
  end
end
local is_flat = max.y - min.y < across / 20 -- such as a map, which is best seen from above
local from = { 0.45, is_flat and 1.3 or 0.35, 1 }
local camera, problem = F.fit_camera(poses, { margin = is_scan and 0.02 or 0.09, from = from })
if not camera then
  fail(problem)
end

local shadow = F.shadow { light = LIGHT, size = 320, softness = 4 }
if ending ~= "gltf" and ending ~= "glb" then -- their material has a studio of its own
  shadow.uniforms.light_color, shadow.uniforms.ambient = { 0.85, 0.8, 0.72 }, { 0.3, 0.33, 0.4 }
end

-- A backdrop with no horizon: the floor shows only as the shadow that falls on it.
local floor = {
  mesh = F.shapes.plane { width = 2, depth = 2 },
  shader = shadow:material {
    fragment = function(v, _, lit)
      return sl.vec4(0, 0, 0, (1 - lit) * 0.55 * sl.smoothstep(0.5, 0.1, sl.length(v.uv - 0.5)))
    end,
  },
  blend = "over",
  depth_test = false,
}
local backdrop = {
  mesh = F.mesh { positions = { -1, -1, 0, 3, -1, 0, -1, 3, 0 } },
  shader = F.shader {
    fragment = function(v)
      local outward = sl.smoothstep(0, 0.8, sl.distance(v.screen_uv, { 0.5, 0.55 }))
      return sl.mix(F.srgb("#737d8c"), F.srgb("#2b303a"), outward)
    end,
  },
  depth_test = false,
}

local target = F.target { width = given.size, height = given.size, samples = is_scan and 1 or 8 }
for frame = 1, given.turntable do
  floor.model = stage_to_world(frame)
  local turned = camera * floor.model:inverse()
  shadow.uniforms.light = floor.model:transform_direction(LIGHT):normalize()
  shadow:render(scene, { bounds = { min, max } })
  target:render { camera = FLAT, clear = true, backdrop }
  target:render { camera = turned, uniforms = shadow.uniforms, floor }
  scene:render(target, { camera = turned, uniforms = shadow.uniforms })
  local path = given.out ~= "" and given.out or (given.file and "" or "out/") .. "thumbnail.png"
  if given.turntable > 1 then
    local stem, extension = path:match("^(.*)(%.%w+)$")
    path = ("%s-%03d%s"):format(stem or path, frame, extension or ".png")
    local done = math.floor(30 * frame / given.turntable)
    io.stderr:write(("\r[%-30s] %d/%d"):format(("#"):rep(done), frame, given.turntable))
  end
  local saved, reason = target:image():save(path)
  if not saved then
    fail(reason)
  elseif frame == given.turntable then
    io.stderr:write(frame > 1 and "\n" or "")
    print(path)
  end
end
