-- F.top_down: a map of a scene that shows what a camera's cull keeps.
local F = require "frustum"
local kinds = require "frustum.pipelines.kinds"
local options = require "frustum.options"

local CULL_OPTIONS = { "cull", "occlusion", "uniforms", "clip_planes" }
local BACKGROUND = F.srgb("#161a21")
local CULLED = { color = F.srgb("#525b6b"), light = { 0.3, 1, 0.4 }, ambient = { 0.3, 0.3, 0.3 } }
local OUTLINE, FILL = { color = F.srgb("#ffd166") }, { color = F.srgb("#ffd166") * F.vec4(1, 1, 1, 0.04) }

-- Corners 1 to 4 go round the near plane, and 5 to 8 round the far plane.
local EDGES = { 1, 2, 2, 3, 3, 4, 4, 1, 5, 6, 6, 7, 7, 8, 8, 5, 1, 5, 2, 6, 3, 7, 4, 8 }
-- stylua: ignore
local FACES = {
  1, 2, 3, 1, 3, 4,  5, 8, 7, 5, 7, 6,  1, 5, 6, 1, 6, 2,
  2, 6, 7, 2, 7, 3,  3, 7, 8, 3, 8, 4,  4, 8, 5, 4, 5, 1,
}

---The scene's draws, with a gray stand-in for each that the camera's cull drops.
---@param scene frustum.scene
---@param given frustum.top_down_options
---@param map frustum.projection
---@return table[]
local function marked_draws(scene, given, map)
  local is_kept, draws, culling = {}, {}, {}
  for _, key in ipairs(CULL_OPTIONS) do
    culling[key] = given[key]
  end
  for _, list in ipairs((scene:cull(given.camera, culling, {}))) do
    is_kept[list] = true
  end
  for _, list in ipairs((scene:cull(map, nil, {}))) do
    for _, draw in ipairs(list) do
      if is_kept[list] then
        draws[#draws + 1] = draw
      elseif draw.mesh then
        local model, instances, shader = draw.model, draw.instances, F.shaders.lambert
        draws[#draws + 1] =
          { mesh = draw.mesh, model = model, instances = instances, shader = shader, uniforms = CULLED }
      end
    end
  end
  return draws
end

---The corners of a camera's frustum, as pixels of the map.
---@param camera frustum.projection
---@param longest number where to stop short of a far plane
---@param map frustum.projection
---@param width number
---@param height number
---@return number[]
local function corner_pixels(camera, longest, map, width, height)
  local far, positions = camera:frustum():plane("far"), {}
  for corner = 1, 8 do
    local point, direction = camera:ray(corner % 4 < 2 and 0 or 1, (corner - 1) % 4 < 2 and 0 or 1, 1, 1)
    if corner > 4 then
      point = point + direction * math.min(far and F.ray_plane(point, direction, far) or longest, longest)
    end
    positions[3 * corner - 2], positions[3 * corner - 1] = map:project(point, width, height)
    positions[3 * corner] = 0
  end
  return positions
end

---@class frustum.top_down_options: frustum.cull_options
---@field camera frustum.projection The camera whose frustum and cull to show.
---@field viewport? integer[] The part of the target to draw in.
---@field clear? number[]|boolean Dark gray by default.
---@field bounds? frustum.box_like What to show: by default the scene and the eye.
---@field from? frustum.vec3_like Which way is above: +y by default.

local OPTIONS = kinds.with_pass_options({ "viewport", "clear", "uniforms", "clip_planes" }, {
  camera = options.required(kinds.camera),
  cull = options.boolean,
  occlusion = kinds.occlusion,
  bounds = kinds.bounds,
  from = options.direction,
})

---Draws a scene from above, with a camera's frustum outlined and the objects that it culls in gray.
---Gives the map's own camera, for drawing more on it.
---@param target frustum.target
---@param scene frustum.scene
---@param given frustum.top_down_options
---@return frustum.projection
return function(target, scene, given)
  options.check_value("top_down", "target", target, kinds.target)
  options.check_value("top_down", "scene", scene, kinds.scene)
  given = options.check("top_down", given, OPTIONS)
  options.forward("top_down", kinds.check_pass_options, given)
  local area = given.viewport or { 0, 0, target:size() }
  local _, _, width, height = options.unpack(area)

  local start = given.camera:ray(0.5, 0.5, 1, 1)
  local min, max = scene:bounds()
  min, max = start:min(min or start), start:max(max or start)
  local fit =
    { aspect = width / height, orthographic = true, from = given.from or { 0, 1, 0 }, margin = 0.02 }
  fit.up = not given.from and { 0, 0, -1 } or nil
  local map = assert(F.fit_camera(given.bounds or { min, max }, fit))
  local clear = given.clear == nil and BACKGROUND or given.clear or nil
  local draws = options.forward("top_down", marked_draws, scene, given, map)
  options.forward("top_down", target.render, target, {
    camera = map,
    viewport = area,
    scissor = area,
    clear = clear,
    uniforms = given.uniforms,
    clip_planes = given.clip_planes,
    draws,
  })

  -- The faces that turn one way cover the frustum's outline exactly once.
  local corners = corner_pixels(given.camera, 4 * min:distance(max) + 1, map, width, height)
  local faces = F.mesh { positions = corners, indices = FACES }
  local edges = F.mesh { positions = corners, indices = EDGES, primitive = "lines" }
  target:render {
    camera = F.orthographic { left = 0, right = width, bottom = height, top = 0, near = -1, far = 1 },
    viewport = area,
    { mesh = faces, uniforms = FILL, blend = "over", cull = "back", depth_test = false },
    { mesh = edges, uniforms = OUTLINE, line_width = math.max(1, height / 400), depth_test = false },
  }
  return map
end
