local Source = require "frustum.formats.source"
local model = require "frustum.formats.model"
local options = require "frustum.options"

local READERS = { obj = "obj", stl = "stl", ply = "ply", gltf = "gltf", glb = "gltf" }

local KINDS = {
  format = options.choice("obj", "stl", "ply", "gltf", "glb"),
  normals = options.choice("smooth", "flat"),
  crease = options.number(0, math.pi),
  aspect = options.positive,
  allow_outside = options.boolean,
  read = options.of_type("function"),
}

local ASSIMP = "`assimp export FILE model.glb`"

-- Well-known formats that are not read: their endings, name, what converts them, and how their files start.
local FOREIGN = {
  { "fbx", "FBX", ASSIMP, "^Kaydara FBX", "^; FBX" },
  { "dae", "COLLADA", ASSIMP },
  { "3ds", "3D Studio", ASSIMP },
  { "3mf", "3MF", ASSIMP },
  { "amf", "AMF", ASSIMP },
  { "off", "OFF", ASSIMP },
  { "x3d", "X3D", ASSIMP },
  { "x", "DirectX", ASSIMP },
  { "lwo", "LightWave", ASSIMP },
  { "md2 md3", "Quake", ASSIMP },
  { "ifc", "IFC", ASSIMP },
  { "dxf", "DXF", ASSIMP },
  { "blend", "Blender", "Blender's File > Export", "^BLENDER" },
  { "usd usda usdc usdz", "USD", "Blender", "^PXR%-USDC", "^#usda" },
  { "abc", "Alembic", "Blender" },
  { "wrl vrml", "VRML", "MeshLab", "^#VRML" },
  { "step stp", "STEP", "FreeCAD", "^ISO%-10303%-21" },
  { "iges igs", "IGES", "FreeCAD" },
  { "3dm", "Rhino", "Rhino's export" },
  { "skp", "SketchUp", "SketchUp's export" },
  { "max", "3ds Max", "3ds Max's export" },
  { "ma mb", "Maya", "Maya's export" },
  { "c4d", "Cinema 4D", "Cinema 4D's export" },
  { "vtk vtp vtu", "VTK", "ParaView" },
  { "las laz e57 pcd xyz", "point cloud", "CloudCompare" },
  { "drc", "bare Draco", "`draco_decoder -i FILE -o model.ply`", "^DRACO" },
}

---@param ending string
---@param start string
---@return string?
local function name_foreign_format(ending, start)
  for _, format in ipairs(FOREIGN) do
    local matches = (" " .. format[1] .. " "):find(" " .. ending .. " ", 1, true)
    for i = 4, #format do
      matches = matches or start:find(format[i])
    end
    if matches then
      return ("%s files are not read; convert it to glTF, OBJ, PLY or STL with %s"):format(
        format[2],
        format[3]
      )
    end
  end
end

---@class frustum.load_model_options
---@field normals? "smooth"|"flat" "smooth" computes normals where the file has none; "flat" ignores the file's.
---@field crease? number With "smooth", edges that bend by more radians stay sharp.
---@field aspect? number Width over height, for a glTF camera that leaves it to the viewer. Default 1.
---@field format? "obj"|"stl"|"ply"|"gltf"|"glb" Default: the end of the file's name.
---@field allow_outside? boolean Lets the file name others outside its own folder tree.
---@field read? fun(name: string): string?, any Replaces the file system: gives a file's bytes, or nil and why not.

---Reads an OBJ, STL, PLY, glTF or GLB file as a list of draws with materials, ready for `render`.
---@param path string
---@param given? frustum.load_model_options
---@return frustum.model?
---@return string? problem
return function(path, given)
  options.check_value("load_model", "path", path, options.path)
  local settings = options.check("load_model", given, KINDS)
  if settings.crease and settings.normals ~= "smooth" then
    options.fail("load_model", "normals", '"smooth", to go with a crease,', settings.normals)
  end
  local ending = settings.format or path:lower():match("%.(%w+)$") or ""
  if not READERS[ending] then
    local unknown = "the name does not end in .obj, .stl, .ply, .gltf or .glb, and no format was given"
    return nil, path .. ": " .. (name_foreign_format(ending, "") or unknown)
  end
  local read = require("frustum.formats." .. READERS[ending])
  return Source.load(path, settings, function(source, bytes)
    source:check(#bytes > 0, "the file is empty")
    source.hint = name_foreign_format("", bytes:sub(1, 16))
    local draws, extras = read(source, bytes)
    source:check(#draws > 0 or extras and extras.has_hidden_nodes, "the file holds no geometry")
    return model.new(source, draws, extras or {})
  end)
end
