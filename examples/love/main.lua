-- A viewer: one scene, drawn on the GPU or on the CPU by the same call.
--
--     love examples/love [lake | hall | FILE]
local F = require "frustum"
local Flight = require "flight"
local ffi = require "ffi"
local gpu = require "frustum.love"
local worlds = require "worlds"

local graphics, keyboard = love.graphics, love.keyboard

local HELP = [[
W A S D Q E: fly    drag: look    wheel: speed    1: lake    2: hall    drop a model or a scan to open it
G: GPU or CPU    M: anti-aliasing    F: freeze the frustum, and see its culling from above]]

local world, flight, frozen, problem
local on_gpu, samples, time = true, 4, 0
local target, pixels, picture -- the last two carry a CPU target's image to the window

local function open(name)
  local opened
  if name == "lake" or name == "hall" then
    opened, problem = worlds.example(love.filesystem.getSource() .. "/../" .. name .. ".lua"), nil
  else
    opened, problem = worlds.file(name)
  end
  if opened then
    world, flight, frozen = opened, Flight.new(opened), nil
  end
end

local function renew_target()
  local width, height = graphics.getPixelDimensions()
  if target and target.release then
    target:release()
  end
  target = (on_gpu and gpu.target or F.target) { width = width, height = height, samples = samples }
  pixels = not on_gpu and love.image.newImageData(width, height) or nil
  picture = on_gpu and target:canvas() or graphics.newImage(pixels)
end

function love.load(arguments)
  open(arguments[1] or "lake")
  assert(world, problem)
  renew_target()
end

love.resize = renew_target

function love.filedropped(file)
  open(file:getFilename())
end

function love.keypressed(key)
  if key == "1" or key == "2" then
    open(key == "1" and "lake" or "hall")
  elseif key == "g" then
    on_gpu = not on_gpu
    renew_target()
  elseif key == "m" then
    samples = samples == 1 and 4 or 1
    renew_target()
  elseif key == "f" then
    frozen = not frozen and { camera = flight.camera:copy(), uniforms = world.pass.uniforms, viewport = {} }
      or nil
  elseif key == "escape" then
    love.event.quit()
  end
end

function love.mousemoved(_, _, right, down)
  if love.mouse.isDown(1, 2) then
    flight:turn(right * 0.004, down * -0.004)
  end
end

function love.wheelmoved(_, clicks)
  flight.speed = flight.speed * 1.25 ^ clicks
end

local function axis(less, more)
  return (keyboard.isScancodeDown(more) and 1 or 0) - (keyboard.isScancodeDown(less) and 1 or 0)
end

function love.update(seconds)
  time = time + seconds
  flight:move(axis("a", "d") * seconds, axis("q", "e") * seconds, axis("s", "w") * seconds)
end

local function render()
  local pass, width, height = world.pass, target:size()
  pass.camera, pass.uniforms.time = flight:look(width / height), time
  local counts = world.scene:render(target, pass)
  local kept, views = counts.kept, counts.views
  if frozen then
    local side, area = math.ceil(math.min(width, height) * 0.6), frozen.viewport
    area[1], area[2], area[3], area[4] = width - side, height - side, side, side
    F.top_down(target, world.scene, frozen)
  end
  if pixels then
    ffi.copy(pixels:getPointer(), target:image():pointer(), pixels:getSize())
    picture:replacePixels(pixels)
  end
  return kept, views
end

function love.draw()
  local start = F.clock()
  local kept, views = render()
  local milliseconds = 1000 * (F.clock() - start)
  graphics.draw(picture, 0, 0, 0, 1 / graphics.getDPIScale())

  local status = ("%s on the %s at %dx: %.1f ms a frame, %.1f of them in render. %d of %d objects, %d views"):format(
    world.name,
    on_gpu and "GPU" or "CPU",
    samples,
    1000 * love.timer.getAverageDelta(),
    milliseconds,
    kept,
    world.scene:count(),
    views
  )
  graphics.setColor(0, 0, 0, 0.6)
  graphics.rectangle("fill", 0, 0, graphics.getWidth(), problem and 68 or 54)
  graphics.setColor(1, 1, 1)
  local text = (status .. "\n" .. HELP .. "\n" .. (problem or "")):gsub("[\128-\255]", "?") -- a name may be no UTF-8
  graphics.print(text, 8, 6)
end
