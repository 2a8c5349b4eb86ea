-- Drives examples/love through its callbacks, and looks at what it draws.
local F = require "frustum"
local both = require "spec.love.both"

local WIDTH = tonumber(os.getenv("WIDTH")) or 320
local HEIGHT = WIDTH * 9 / 16

-- Gives the viewer's own table `love`, which gets its callbacks, and the keys that are down and the text it printed.
local function start(...)
  local function like(module, changes)
    return setmetatable(changes, { __index = module })
  end
  local state = { down = {} }
  -- stylua: ignore
  local viewer = like(love, {
    filesystem = like(love.filesystem, { getSource = function() return "examples/love" end }),
    keyboard = { isScancodeDown = function(key) return state.down[key] end },
    mouse = { isDown = function() return true end },
    graphics = like(love.graphics, {
      getPixelDimensions = function() return WIDTH, HEIGHT end,
      rectangle = function() end,
      print = function(text) state.text = text end,
    }),
  })
  package.path = "examples/love/?.lua;" .. package.path
  setfenv(assert(loadfile "examples/love/main.lua"), like(_G, { love = viewer }))()
  viewer.load { ... }
  return viewer, state
end

local function screenshot(viewer, name)
  local canvas = love.graphics.newCanvas(WIDTH, HEIGHT)
  canvas:renderTo(viewer.draw)
  local image = F.image { width = WIDTH, height = HEIGHT, data = canvas:newImageData():getString() }
  assert(image:save("out/viewer-" .. name .. ".png"))
  return image
end

local function assert_same_on_both(viewer, state, name)
  local on_gpu = screenshot(viewer, name)
  assert.matches(" on the GPU at 4x: [%d.]+ ms a frame", state.text)
  viewer.keypressed("g")
  both.assert_alike(screenshot(viewer, name .. "-cpu"), on_gpu, { tolerance = 8, outliers = 0.04 })
  assert.matches(" on the CPU", state.text)
  viewer.keypressed("g")
  return on_gpu:bytes()
end

local function drop(viewer, path)
  viewer.filedropped {
    getFilename = function()
      return path
    end,
  }
end

describe("the viewer", function()
  it("flies through the hall and the lake, and shows a frozen frustum from above", function()
    local viewer, state = start("hall")
    local first = assert_same_on_both(viewer, state, "hall")
    state.down.w = true
    viewer.update(0.3)
    viewer.mousemoved(0, 0, 60, 10)
    assert.is_true(first ~= assert_same_on_both(viewer, state, "flown"))
    viewer.keypressed("1")
    local lake = screenshot(viewer, "lake"):bytes()
    viewer.keypressed("f")
    assert.is_true(lake ~= assert_same_on_both(viewer, state, "frozen"))
  end)

  it("opens a dropped model or scan, and says why it cannot", function()
    local viewer, state = start("/usr/share/glmark2/models/bunny.obj")
    assert_same_on_both(viewer, state, "model")
    drop(viewer, "/usr/share/mricron/templates/ch2bet.nii.gz")
    assert_same_on_both(viewer, state, "scan")
    drop(viewer, "README.md")
    screenshot(viewer, "refused")
    assert.matches("^ch2bet.nii.gz on the GPU.*README.md", state.text)
  end)
end)
