-- Our pictures against those of Mesa's llvmpipe. `make conformance` builds the peer and runs this file.
local cases = require "bench.raster.cases"
local drawing = require "spec.support.drawing"
local gl = require "peers.llvmpipe"
local llvmpipe = require "bench.raster.llvmpipe"
local materials = require "bench.raster.materials"
local parts = require "bench.raster.parts"

local function render_both(frame)
  local recording = assert(llvmpipe.record(frame))
  cases.render(frame)
  recording:render()
  return recording
end

describe("beside llvmpipe", function()
  -- llvmpipe clips at the picture's border and snaps the new corners, so these triangles stay inside it. With a
  -- power of two for the size, both sides' transforms are exact.
  local SIZE = 512
  local inner = { width = SIZE - 256, height = SIZE - 256 }

  for _, samples in ipairs { 1, 4 } do
    it(("random triangles cover the same samples at %dx"):format(samples), function()
      local options = { width = SIZE, height = SIZE, samples = samples, color = "rgba32f" }
      for seed = 1, 12 do
        math.randomseed(seed)
        local triangles =
          drawing.random_triangles(inner, seed % 2 == 0 and 300 or 20000, seed % 2 == 0 and 120 or 3)
        for _, triangle in ipairs(triangles) do
          for _, corner in ipairs(triangle) do
            corner[1], corner[2] = corner[1] + 128, corner[2] + 128
          end
        end
        -- Each triangle has a color of its own, so one sample gained or lost changes its pixel.
        local draw = { mesh = parts.mesh(drawing.mesh_data(triangles)), shader = materials.colored }
        local pass = { camera = drawing.pixel_camera(options), clear = drawing.BLACK, draw }
        local target = parts.target(options)
        local theirs = render_both({ { target = target, pass = pass } }):read "color"
        assert.equal(0, gl.count_differing(target:image():bytes(), theirs, "rgba32f", 0.05), "seed " .. seed)
      end
    end)
  end

  for _, scene in ipairs { "bunny", "crowd", "city", "wall" } do
    it(("under 0.1%% of the lit %s differs by more than 8 levels"):format(scene), function()
      local share = render_both(cases[scene .. " lit"].build()):difference()
      assert.is_true(share < 0.001, ("%.3f%% differ"):format(100 * share))
    end)
  end
end)
