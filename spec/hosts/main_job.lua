-- The main job, for hosts without busted: load a model, cull it, mirror it, draw it and save the picture.
-- Its argument is a folder to write in.
local F = require "frustum"
local folder = ...

local file = assert(io.open(folder .. "/main_job.obj", "wb"))
file:write("v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n")
file:close()
local square = assert(F.load_model(folder .. "/main_job.obj"))[1].mesh

-- The square stands half under water, and its twin behind the eye.
local camera = F.perspective { fov_y = math.pi / 2, aspect = 1, near = 0.5, far = 100 }
  * F.translation { 0, -1, -2 }
local visible = camera:frustum():cull(F.boxes { -1, -1, 0, 1, 1, 0, -1, -1, 5, 1, 1, 5 })
assert(#visible == 1 and visible[1] == 1, "wrong objects kept")

local water = F.plane(0, 1, 0, 0)
local target = F.target { width = 512, height = 512, samples = 4, ids = true }
target:render {
  camera = assert((camera * F.reflection(water)):oblique(water)),
  clear = { 0, 0, 0, 1 },
  { mesh = square, shader = F.shaders.phong, id = 1 },
}

-- A unit is 128 pixels, so the dry half's reflection is x = 128..383, y = 384..511.
assert(target:image():save(folder .. "/main_job.png"))
local picture = assert(F.load_image(folder .. "/main_job.png"))
for y = 0, 511, 7 do
  for x = 0, 511, 7 do
    local inside = x >= 128 and x < 384 and y >= 384
    assert((target:id(x, y) == 1) == inside, "wrong coverage")
    assert((picture:get(x, y) > 0) == inside, "wrong color")
  end
end
print(("The main job ran with %s."):format(F.cpu()))
