-- Makes a libFuzzer target of some file readers.
local F = require "frustum"
local serve = require "spec.fuzz.serve"

local target = F.target { width = 8, height = 8 }
local camera = F.perspective { fov_y = 1, aspect = 1, near = 0.1, far = 100 } * F.translation { 0, 0, -3 }

local function draw(draws)
  F.bounds(draws)
  target:render { camera = camera, clear = true, draws }
end

local function read(extension, input)
  local path = "input." .. extension
  if extension == "png" then
    return F.load_image(path)
  end
  local options = { allow_outside = true, normals = #input % 2 == 1 and "smooth" or nil }
  options.crease = #input % 4 == 1 and 0.5 or nil
  local draws, problem = F.load_model(path, options)
  if draws then
    draw(draws)
    if draws.animations[1] then
      draw(draws:pose(1, #input % 5 / 2))
    end
  end
  return draws, problem
end

return function(extensions)
  return function(bytes)
    serve(bytes)
    for _, extension in ipairs(extensions) do
      local result, problem = read(extension, bytes)
      assert(result or problem:find("^input%." .. extension .. ": ."), "a refusal without its reason")
    end
  end
end
