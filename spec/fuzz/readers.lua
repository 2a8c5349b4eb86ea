-- Makes a libFuzzer target of some file readers. The input stands for every file, so none is opened.
local F = require "frustum"
local codec = require "frustum.codec"

local input
function codec.read_file()
  return input
end
function codec.resolve_path(path)
  return path
end

local target = F.target { width = 8, height = 8 }
local camera = F.perspective { fov_y = 1, aspect = 1, near = 0.1, far = 100 } * F.translation { 0, 0, -3 }

local function draw(draws)
  F.bounds(draws)
  target:render { camera = camera, clear = true, draws }
end

local function read(extension)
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
    input = bytes
    for _, extension in ipairs(extensions) do
      local result, problem = read(extension)
      assert(result or problem:find("^input%." .. extension .. ": ."), "a refusal without its reason")
    end
  end
end
