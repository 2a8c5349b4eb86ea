local F = require "frustum"
local fixtures = require "spec.calls.fixtures"
local samples = require "spec.support.gltf_samples"

local image = fixtures.image

local function write_files(folder)
  local png = image():encode("png")
  local document = require "spec.support.gltf"()
  document.json.images, document.json.textures = { { uri = "a.png" } }, { { source = 0 } }
  document.json.materials = { { pbrMetallicRoughness = { baseColorTexture = { index = 0 } } } }
  document.primitive.material = 0
  document.primitive.attributes.TEXCOORD_0 = document:numbers("f32", "VEC2", 0, 0, 1, 0, 0, 1)
  for _, name in ipairs { "rigged", "draco", "meshopt", "webp" } do
    folder:write(name .. ".glb", samples[name]():glb())
  end
  folder:write("a.png", png)
  folder:write("a.glb", document:glb())
  folder:write("a.mtl", "newmtl a\nKd 1 0.5 0\nmap_Kd a.png")
  folder:write(
    "a.obj",
    "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 4 0\nvt 0 1\nf 1/1 2/1 3/1 4/1"
  )
  folder:write(
    "a.stl",
    "solid\nfacet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet endsolid"
  )
  folder:write(
    "a.ply",
    "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\nend_header\n1 2 3"
  )
end

return function(folder)
  write_files(folder)
  -- stylua: ignore
  return {
    { "load_model of OBJ", function() return F.load_model, folder.path .. "/a.obj", { normals = "smooth" } end },
    { "load_model of STL", function() return F.load_model, folder.path .. "/a.stl", { format = "stl" } end },
    { "load_model of PLY", function() return F.load_model, folder.path .. "/a.ply" end },
    { "load_model of GLB", function() return F.load_model, folder.path .. "/a.glb" end },
    { "load_model with a skin", function() return F.load_model, folder.path .. "/rigged.glb" end },
    { "load_model with Draco", function() return F.load_model, folder.path .. "/draco.glb" end },
    { "load_model with meshopt", function() return F.load_model, folder.path .. "/meshopt.glb" end },
    { "load_model with WebP", function() return F.load_model, folder.path .. "/webp.glb" end },
    { "load_model through read", function()
      local utf16 = "\255\254" .. ("v 0 0 0"):gsub(".", "%0\0")
      return F.load_model, "a.obj", { read = function() return utf16 end }
    end },
    { "model:pose", function()
      local model = assert(F.load_model(folder.path .. "/rigged.glb"))
      return model.pose, model, "bend", 0.5
    end },
  }
end
