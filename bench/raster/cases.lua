-- What is timed. A case builds a frame: a list of { target =, pass = }, whose last target holds the picture.
local F = require "frustum"
local materials = require "bench.raster.materials"
local parts = require "bench.raster.parts"
local scenes = require "bench.raster.scenes"

--- A list of { name, group, build, threads, allowed, goal }, also indexed by name. `allowed` is the share of pixels
--- that may differ from llvmpipe's by more than 8 levels.
local cases = {}

local USUALLY_ALLOWED = 0.001
-- With several samples, OpenGL shades a partly covered pixel at its center, even if that is outside the triangle.
local MULTISAMPLE_ALLOWED = 0.005

local group

local function add(name, build, case)
  case = case or {}
  case.name, case.group, case.build, case.allowed = name, group, build, case.allowed or USUALLY_ALLOWED
  cases[#cases + 1], cases[name] = case, case
end

-- Returns a builder: the scene on a target with these options, after `change(draw, index)` on each draw.
local function frame_of(scene, options, change)
  return function()
    local settings = { width = 1920, height = 1080, color = "rgba8" }
    for key, value in pairs(options or {}) do
      settings[key] = value
    end
    local pass = scene(settings.width / settings.height)
    for index, draw in ipairs(change and pass or {}) do
      change(draw, index)
    end
    return { { target = parts.target(settings), pass = pass } }
  end
end

local function set(key, value)
  return function(draw)
    draw[key] = value
  end
end

local function textured(draw)
  draw.shader, draw.uniforms.map = materials.textured, parts.plaid()
end

local function unshaded(draw)
  draw.shader, draw.uniforms = nil, nil
end

local function add_textured(name, scene, options, threads)
  add(
    name,
    frame_of(scene, options, textured),
    { allowed = options.samples and MULTISAMPLE_ALLOWED, threads = threads }
  )
end

local MAIN_SCENES = { "bunny", "crowd", "city", "wall" }

group = "cells"
for _, name in ipairs(MAIN_SCENES) do
  add(name .. " depth", frame_of(scenes[name], { color = false }, unshaded))
  add(name .. " lit", frame_of(scenes[name]))
  add_textured(name .. " textured", scenes[name], {})
  add_textured(name .. " textured 4x", scenes[name], { samples = 4 })
end

group = "arithmetic"
add("six octaves of noise", frame_of(scenes.wall, {}, set("shader", materials.noise)))
add("sphere tracer, 48 steps", frame_of(scenes.wall, {}, set("shader", materials.sphere_tracer)))
add(
  "GGX, 4 maps and 4 lights",
  frame_of(scenes.wall, {}, function(draw)
    draw.shader = materials.ggx
    for k, name in ipairs(materials.MAPS) do
      draw.uniforms[name] = parts.waves(k)
    end
  end)
)

group = "workloads"
add("city as 10000 draws", frame_of(scenes.city_of_draws))
add("blended layers", frame_of(scenes.blended_layers))
-- OpenGL leaves the mip level loose, and that moves the leaves' outlines.
add("alpha-tested foliage", frame_of(scenes.foliage), { allowed = 0.005 })
-- Only with several samples are OpenGL's lines rectangles like ours; with one, they agree from a distance.
add("lines", frame_of(scenes.lines), { shrink = 16, allowed = 0.05 })
add("lines 4x", frame_of(scenes.lines, { samples = 4 }), { allowed = MULTISAMPLE_ALLOWED })
add("points", frame_of(scenes.points))
add_textured("sRGB bunny", scenes.bunny, { color = "srgb8" })
add_textured("sRGB wall", scenes.wall, { color = "srgb8" })
add_textured("sRGB city 4x", scenes.city, { color = "srgb8", samples = 4 })
add(
  "thumbnail 128x128 4x",
  frame_of(scenes.bunny, { width = 128, height = 128, samples = 4 }),
  { allowed = 0.02 }
)
add_textured("4K bunny", scenes.bunny, { width = 3840, height = 2160 })
add_textured("4K city", scenes.city, { width = 3840, height = 2160 })
for _, name in ipairs(MAIN_SCENES) do
  add_textured("one thread: " .. name, scenes[name], {}, 1)
end

group = "features"
add(
  "wireframe 4x",
  frame_of(scenes.bunny, { samples = 4 }, set("wireframe", true)),
  { allowed = MULTISAMPLE_ALLOWED }
)
add(
  "clip planes",
  frame_of(scenes.bunny, {}, set("clip_planes", { F.plane(1, -1, 0, 0.8), F.plane(0, 1, 0, 0.7) }))
)
add("2x MSAA", frame_of(scenes.bunny, { samples = 2 }))
add("8x MSAA", frame_of(scenes.bunny, { samples = 8 }), { allowed = MULTISAMPLE_ALLOWED })
add("shading per sample 4x", frame_of(scenes.bunny, { samples = 4, shading = "sample" }))
add("vertex function", frame_of(scenes.bunny, {}, set("shader", materials.rippled)))
add("float target", frame_of(scenes.city, { color = "rgba32f" }))
add("ids", frame_of(scenes.city, { ids = true }, set("id", 1)))
add("render to texture", function()
  local first = frame_of(scenes.bunny, { width = 1024, height = 1024 })()[1]
  local second = frame_of(function(aspect)
    return scenes.cubes(aspect, 3, 2)
  end, {}, textured)()[1]
  local map = parts.texture_of(first.target)
  for _, draw in ipairs(second.pass) do
    draw.uniforms.map = map
  end
  return { first, second }
end)

group = "untuned"
add("long thin triangles", frame_of(scenes.slivers))
add("soup in random order", frame_of(scenes.soup))
add("200000 instanced quads", frame_of(scenes.particles))
add("overdraw back to front", frame_of(scenes.overdraw))
add(
  "a hundred shaders",
  frame_of(function(aspect)
    return scenes.cubes(aspect, 10, 10)
  end, {}, function(draw, index)
    draw.shader = materials.lit_with(4.5 + index)
  end)
)
add("a thousand passes", function()
  local whole, frame = frame_of(function(aspect)
    return scenes.cubes(aspect, 40, 25)
  end)()[1], {}
  for i, draw in ipairs(whole.pass) do
    local pass = { draw, camera = whole.pass.camera, clear = i == 1 and whole.pass.clear or nil }
    frame[i] = { target = whole.target, pass = pass }
  end
  return frame
end, { goal = 2 })
add("mesh updated every frame", function()
  local frame = frame_of(scenes.bunny)()
  frame.mesh, frame.update = parts.bunny(), { positions = parts.bunny():positions():bytes() }
  return frame
end)
add("unshared vertices", frame_of(scenes.unshared_bunny))

group = "scale"
add(
  "ten crowds",
  frame_of(function(aspect)
    return scenes.crowd(aspect, 32, 20)
  end)
)

--- Draws a frame with frustum.
function cases.render(frame)
  if frame.update then
    frame.mesh:update(frame.update)
  end
  for i = 1, #frame do
    frame[i].target:render(frame[i].pass)
  end
  -- Colors are resolved by now. Depth stays in the target's own layout until it is read, as the peer's does.
  local target = frame[#frame].target
  return parts.facts[target].color and target:image() or target:depth_image()
end

return cases
