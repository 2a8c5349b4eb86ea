-- Time and memory at ten times the usual size. The suites for the rasterizer and for files grow their own scenes.
local F = require "frustum"
local measure = require "bench.measure"

local unpack = table.unpack or unpack -- luacheck: read globals unpack
local MOST_TIME, MOST_MEMORY = 15, 11 -- which allow for the cache and a logarithm

local camera = F.perspective { fov_y = 1, aspect = 1, near = 0.1, far = 400 }
  * F.look_at({ 0, 9, 120 }, { 0, 0, 0 })
local view, box, path = camera:frustum(), F.shapes.box(), os.tmpname()

local function place()
  return math.random() * 200 - 100, math.random() * 200 - 100, math.random() * 200 - 100
end

local function spheres(count)
  local set = F.spheres(count)
  for i = 1, count do
    set:set(i, { place() }, 0.5)
  end
  return set
end

local function draws(count)
  local list = {}
  for i = 1, count do
    list[i] = { mesh = box, model = F.translation { place() }, uniforms = { color = { 1, i / count, 0 } } }
  end
  return list
end

local function side(count, dimensions)
  return math.floor(count ^ (1 / dimensions) + 0.5)
end

local function ground(triangles)
  return F.shapes.plane { width = 200, depth = 200, segments = side(triangles / 2, 2) }
end

local function noise(bytes)
  local block = F.array("u8", 65537)
  for i = 1, #block do
    block[i] = 128 + math.floor(100 * math.sin(i / 50)) + math.random(9)
  end
  return block:bytes():rep(math.ceil(bytes / #block)):sub(1, bytes)
end

local function image(pixels)
  local n = side(pixels, 2)
  return F.image { width = n, height = n, data = noise(4 * n * n) }
end

local function write(text)
  local file = assert(io.open(path, "wb"))
  file:write(text)
  file:close()
end

-- Each is a name, a usual count, and a function from a count to a function and its arguments.
-- stylua: ignore
local CASES = {
  { "transform %d points", 2e5, function(n) return F.mat4().transform_points, F.scaling(2), F.array("f32", 3 * n) end },
  { "cull %d spheres", 1e5, function(n) return view.cull, view, spheres(n) end },
  { "build a bvh of %d", 1e5, function(n) return F.bvh, spheres(n) end },
  { "cull a bvh of %d", 1e5, function(n) return view.cull, view, F.bvh(spheres(n)) end },
  { "compose %d matrices", 1e5, function(n)
    return F.compose_all, F.array("f32", 3 * n), F.quat(), 2, F.array("f32", 16 * n)
  end },
  { "sort %d spheres", 1e5, function(n) return camera.sort, camera, spheres(n) end },
  { "query a bvh of %d", 1e5, function(n)
    local bvh = F.bvh(spheres(n))
    return bvh.overlapping_sphere, bvh, { 0, 0, 0 }, 20
  end },
  { "smooth a mesh of %d triangles", 1e5, function(n)
    local mesh = ground(n)
    return F.mesh, { positions = mesh:positions(), indices = mesh:indices(), normals = "smooth" }
  end },
  { "make a mesh of %d triangles and cast 1,000 rays", 1e5, function(n)
    local mesh = ground(n)
    return function(options)
      local fresh = F.mesh(options)
      for _ = 1, 1000 do fresh:raycast({ place() }, { 0.1, -1, 0.2 }) end
    end, { positions = mesh:positions(), indices = mesh:indices() }
  end },
  { "occlude with %d boxes", 1e3, function(n)
    local occlusion = F.occlusion { width = 320, height = 320 }
    return occlusion.render, occlusion, { camera = camera, draws(n) }
  end },
  { "test %d spheres for occlusion", 1e5, function(n)
    local occlusion = F.occlusion({ width = 320, height = 320 }):render { camera = camera, draws(1000) }
    return occlusion.cull, occlusion, spheres(n)
  end },
  { "a pass of %d draws", 1e4, function(n)
    local target = F.target { width = 512, height = 512 }
    return target.render, target, { camera = camera, clear = true, draws(n) }
  end },
  { "make and fill a 4x target of %d pixels", 2e6, function(n)
    return function(pass)
      F.target({ width = side(n, 2), height = side(n, 2), samples = 4 }):render(pass)
    end, { camera = camera, clear = true, { mesh = box, model = F.scaling(99), shader = F.shaders.phong } }
  end },
  { "blur %d pixels", 2e6, function(n) local picture = image(n) return picture.blur, picture, 3 end },
  { "resize %d pixels", 2e6, function(n) local picture = image(n) return picture.resize, picture, 200, 200 end },
  { "save and load %d pixels", 5e5, function(n)
    return function(picture) assert(picture:save(path) and F.load_image(path)) end, image(n)
  end },
  { "make a shader of %d operations", 500, function(n)
    return F.shader, { fragment = function(v)
      local color = v.color
      for i = 1, n / 8 do color = F.sl.sin(color * i) end
      return color
    end }
  end },
  { "load and march %d voxels", 4e6, function(n)
    local length, target = side(n, 3), F.target { width = 256, height = 256 }
    write(noise(length * length * length))
    return function(options)
      local draw = assert(F.load_volume(path, options))
      target:render { camera = F.fit_camera(draw), clear = true, draw }
    end, { size = { length, length, length }, type = "u8" }
  end },
  { "load an OBJ of %d materials", 500, function(n)
    local lines = {}
    for i = 1, n do lines[i] = ("v %d 0 0\nv 0 1 0\nv 0 0 1\nusemtl m%d\nf -3 -2 -1\n"):format(i, i) end
    write(table.concat(lines))
    return function(options) assert(#assert(F.load_model(path, options)) > 0) end, { format = "obj" }
  end },
  { "fill, draw and empty a scene of %d", 3e3, function(n)
    return function(list, target)
      local scene, objects = F.scene(), {}
      for i, draw in ipairs(list) do objects[i] = scene:add(draw) end
      scene:render(target, { camera = camera, clear = true })
      for _, object in ipairs(objects) do scene:remove(object) end
    end, draws(n), F.target { width = 512, height = 512 }
  end },
}

-- All that a call allocates, whether it keeps it or not.
local function time_and_bytes(call, ...)
  local arguments = { ... }
  local function job()
    call(unpack(arguments))
  end
  return measure.times({ job }, 0.2)[1], measure.garbage(job)
end

measure.heading "At ten times the size"
for _, case in ipairs(CASES) do
  local count = math.floor(case[2])
  local name = case[1]:format(10 * count)
  if measure.wanted(name) then
    math.randomseed(1)
    local usual, usual_bytes = time_and_bytes(case[3](count))
    local large, bytes = time_and_bytes(case[3](10 * count))
    measure.row {
      name = name,
      ours = ("%s, %.1f MiB"):format(measure.duration(large), bytes / 2 ^ 20),
      peer = ("a tenth: %s, %.1f MiB"):format(measure.duration(usual), usual_bytes / 2 ^ 20),
      ratio = large / usual,
      goal = ("at most %dx, and %dx the memory"):format(MOST_TIME, MOST_MEMORY),
      met = large <= MOST_TIME * usual and bytes <= MOST_MEMORY * math.max(usual_bytes, 4096),
    }
  end
end
os.remove(path)
