-- Each side draws a frame into a canvas that is ready to be shown, and then reads one pixel to wait for it.
local F = require "frustum"
local by_hand = require "by_hand"
local gpu = require "frustum.love"
local measure = require "bench.measure"

local WIDTH, HEIGHT = 1280, 720
local GOAL = 0.834 -- at most 1.2 times its time
local BOX = F.shapes.box()

function love.errorhandler(problem)
  io.stderr:write(debug.traceback(problem), "\n")
  os.exit(1)
end

local function new_pass(draws)
  for i, draw in ipairs(draws) do
    draw.shader, draw.cull, draw.uniforms = F.shaders.phong, "back", draw.uniforms or {}
    draw.uniforms.color = { 0.5 + 0.4 * math.sin(i), 0.6, 0.5 + 0.4 * math.cos(i), draw.blend and 0.4 or 1 }
  end
  draws.camera = F.perspective { fov_y = 0.8, aspect = WIDTH / HEIGHT, near = 0.5, far = 50 }
    * F.look_at({ 0.5, 2, 4 }, { 0, 0, 0 })
  draws.clear = { 0.1, 0.2, 0.3, 1 }
  return draws
end

local function scattered(i, count)
  local place = { 3 * math.sin(i * 1.7), 1.3 * math.sin(i * 2.3), 1.5 * math.sin(i * 3.1) }
  return F.translation(place) * F.rotation({ 1, 2, 3 }, i) * F.scaling(4 / math.sqrt(count))
end

local SCENES = {}

SCENES["2,000 draws"] = function()
  local draws = {}
  for i = 1, 2000 do
    draws[i] = { mesh = BOX, model = scattered(i, 2000) }
  end
  return draws
end

SCENES["10,000 instances"] = function()
  local instances = F.array("f32", 16 * 10000)
  for i = 1, 10000 do
    instances:write(16 * i - 15, scattered(i, 10000), "columns")
  end
  return { { mesh = BOX, instances = instances } }
end

SCENES["a textured model"] = function()
  local image = F.image { width = 512, height = 512 }
  for i = 0, 512 * 512 - 1 do
    local x, y = i % 512, math.floor(i / 512)
    image:set(x, y, 0.6 + 0.3 * math.sin(x / 5), 0.6 + 0.3 * math.sin(y / 7), 0.8)
  end
  return {
    {
      mesh = F.shapes.torus { segments = 200 },
      model = F.scaling(5.5),
      uniforms = { map = F.texture(image) },
    },
  }
end

SCENES["blended layers"] = function()
  local draws = {}
  for i = 1, 4 do
    draws[i] = {
      mesh = BOX,
      model = F.translation { 0.2 * i - 0.5, 0, i - 6 } * F.scaling { 6, 4, 0.1 },
      blend = "over",
    }
  end
  return draws
end

local function assert_alike(ours, theirs)
  local a, b, differing = ours:newImageData():getString(), theirs:newImageData():getString(), 0
  for i = 1, #a do
    differing = differing + (math.abs(a:byte(i) - b:byte(i)) > 4 and 1 or 0)
  end
  assert(differing < 0.01 * #a, "the pictures differ")
end

local function compare(name, scene, samples)
  local pass, target = new_pass(scene()), gpu.target { width = WIDTH, height = HEIGHT, samples = samples }
  local render, canvas = by_hand(pass, WIDTH, HEIGHT, samples)
  local function ours()
    target:render(pass)
    target:canvas():newImageData(1, 1, 0, 0, 1, 1):release()
  end
  local function theirs()
    render()
    canvas:newImageData(1, 1, 0, 0, 1, 1):release()
  end
  local function check()
    ours()
    theirs()
    assert_alike(target:canvas(), canvas)
  end
  measure.compare { name = name, ours = ours, peers = { ["by hand"] = theirs }, goal = GOAL, check = check }
  target:release()
end

function love.load()
  measure.heading(
    ("A pass through frustum.love at 720p, on %s"):format(select(4, love.graphics.getRendererInfo()))
  )
  for _, scene in ipairs { "2,000 draws", "10,000 instances", "a textured model", "blended layers" } do
    for _, samples in ipairs { 1, 4 } do
      local name = ("%s, %dx"):format(scene, samples)
      if measure.wanted(name) then
        compare(name, SCENES[scene], samples)
      end
    end
  end
  love.event.quit()
end
