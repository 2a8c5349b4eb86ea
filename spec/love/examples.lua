-- Runs each example as it is, on CPU targets and then on GPU targets, and compares the pictures that it saves.
local F = require "frustum"
local both = require "spec.love.both"
local gpu = require "frustum.love"

local WIDTH = os.getenv("WIDTH") or "240"
local ARGUMENTS = { thumbnail = { "/usr/share/glmark2/models/bunny.obj" } }
local REFUSALS = { data_set = "the GPU target cannot give a z_image" }

-- The share of pixels that may be off by more than 8 levels, by the number of samples. With several, a triangle that
-- covers part of a pixel is shaded at a place that the driver chooses, and these pictures are mostly such pixels.
local OUTLIERS = { [1] = 0.01, [4] = 0.04 }
local MORE_OUTLIERS = {
  [1] = {
    transparency = 0.07, -- surfaces that cross
  },
  -- The triangles of `shaders` are smaller than pixels, and its patterns as fine. Shading each sample needs no more.
  [4] = { shaders = 0.05, transparency = 0.04 },
}

-- It ends by asserting that every sample is covered as by the CPU's rules, which snap vertices in doubles.
local MAY_FAIL_AFTER_SAVING = { triangle_by_hand = true }

-- With the options that llvmpipe has.
local function module_with(new_target, samples)
  local module = setmetatable({}, { __index = F })
  function module.target(given)
    local options = { samples = (given.samples or 1) > 1 and samples or 1, filter = "box" }
    for name, value in pairs(given) do
      options[name] = options[name] or value
    end
    return new_target(options)
  end
  function module.shadow(given)
    given.target = new_target { width = 1, height = 1 }
    return F.shadow(given)
  end
  return module
end

local function run(name, new_target, samples)
  local module, saved = module_with(new_target, samples), {}
  local environment = setmetatable({ arg = ARGUMENTS[name] or {}, print = function() end }, { __index = _G })
  environment.os = setmetatable({}, { __index = os })
  function environment.os.getenv(variable)
    return variable == "WIDTH" and WIDTH or nil
  end
  function environment.require(path)
    return path == "frustum" and module or require(path)
  end
  local Image = getmetatable(both.image "srgb8").methods
  local save = Image.save
  function Image.save(image)
    saved[#saved + 1] = image:copy()
    return true
  end
  local ok, problem = pcall(setfenv(assert(loadfile("examples/" .. name .. ".lua")), environment))
  Image.save = save
  return (ok or MAY_FAIL_AFTER_SAVING[name] and saved[1]) and saved, problem
end

local function compare(name, samples)
  local expected, actual = assert(run(name, F.target, samples)), assert(run(name, gpu.target, samples))
  assert.is_true(#expected > 0 and #expected == #actual)
  for i = 1, #expected do
    both.assert_alike(
      expected[i],
      actual[i],
      { tolerance = 8, outliers = OUTLIERS[samples] + (MORE_OUTLIERS[samples][name] or 0) }
    )
  end
end

describe("the example", function()
  for path in assert(io.popen("grep -l F.target examples/*.lua")):lines() do
    local name = path:match("([%w_]+)%.lua")
    if REFUSALS[name] then
      it(name .. " is refused by the GPU", function()
        assert.matches(REFUSALS[name], select(2, run(name, gpu.target, 1)), 1, true)
      end)
    else
      for _, samples in ipairs { 1, 4 } do
        it(("%s draws the same on the GPU, at up to %dx"):format(name, samples), function()
          compare(name, samples)
        end)
      end
    end
  end
end)
