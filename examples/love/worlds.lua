-- What the viewer can show. A world is a scene, the options of its pass, and its size. Nothing here knows of LÖVE.
local F = require "frustum"

local worlds = {}

local SCANS = { nii = true, hdr = true, img = true, nrrd = true, nhdr = true }

-- The scene of another example, such as "examples/lake.lua".
function worlds.example(path)
  local script = setfenv(assert(loadfile(path)), setmetatable({ arg = {} }, { __index = _G }))
  local scene, pass = script(F)
  pass.uniforms = pass.uniforms or {}
  return { name = path:match("(%w+)%.lua$"), scene = scene, pass = pass, size = 10, far = 1000 }
end

-- A model or a scan, or nil and a message.
function worlds.file(path)
  local is_scan = SCANS[path:lower():gsub("%.gz$", ""):match("%.(%w+)$")]
  local subject, problem
  if is_scan then
    subject, problem = F.load_volume(path)
  else
    subject, problem = F.load_model(path, { normals = "smooth", crease = math.rad(40) })
  end
  if not subject then
    return nil, problem
  end
  local scene = F.scene()
  if is_scan then -- a scan has z up, and its patient faces +y
    subject.lit = true
    scene:add(
      { subject },
      { model = F.rotation({ 1, 0, 0 }, -math.pi / 2) * F.rotation({ 0, 0, 1 }, math.pi) }
    )
  end
  for _, draw in ipairs(is_scan and {} or subject) do -- one object each, so that there is something to cull
    scene:add(draw)
  end
  local min, max = scene:bounds()
  if not min then
    return nil, path .. ": there is nothing to show"
  end
  local size = math.max(min:distance(max), 1e-6)
  local pass = {
    camera = assert(F.fit_camera(scene, { fov_y = math.rad(50) })),
    clear = F.srgb "#3a404c",
    uniforms = {},
  }
  return { name = path:match("[^/\\]*$"), scene = scene, pass = pass, size = size, far = 20 * size }
end

return worlds
