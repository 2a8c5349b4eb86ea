-- The cameras and lights of a glTF scene. Both look down their node's -z, and ignore its scale.
local F = require "frustum"
local MAX_LIGHTS = require("frustum.pbr.illumination").MAX_LIGHTS

local stage = {}

local ORIGIN, FORWARD, UP = F.vec3(0, 0, 0), F.vec3(0, 0, -1), F.vec3(0, 1, 0)
local MAX_NUMBER = 1e30

---@param value? number
---@return boolean
local function is_positive(value)
  return value ~= nil and value > 1 / MAX_NUMBER and value < MAX_NUMBER
end

---@param item table
---@param aspect number
---@return frustum.projection?
local function lens_of(item, aspect)
  local view = item[item.type]
  if item.type == "perspective" and view then
    local near, far = view.znear, view.zfar or math.huge
    aspect = view.aspectRatio or aspect
    if
      is_positive(view.yfov)
      and view.yfov < math.pi
      and is_positive(aspect)
      and is_positive(near)
      and far > near
    then
      return F.perspective { fov_y = view.yfov, aspect = aspect, near = near, far = far }
    end
  elseif item.type == "orthographic" and view then
    local x, y, near, far = view.xmag or 0, view.ymag or 0, view.znear or 0, view.zfar or 0
    if is_positive(math.abs(x)) and is_positive(math.abs(y)) and is_positive(far - near) then
      return F.orthographic { left = -x, right = x, bottom = -y, top = y, near = near, far = far }
    end
  end
end

---@param vector frustum.vec3
---@return boolean
local function has_direction(vector)
  return is_positive(vector:length())
end

---Gives nil, with a warning, if the camera is not valid.
---@param gltf frustum.formats.Gltf
---@param rig frustum.formats.Rig
---@param item table
---@param world frustum.mat4
---@return frustum.projection?
function stage.camera(gltf, rig, item, world)
  local lens = lens_of(item, gltf.source.options.aspect or 1)
  if not lens then
    gltf:warn(item, "it was left out, as its projection is not valid")
    return nil
  end
  local eye, forward, up, view, shift = F.vec3(0, 0, 0), F.vec3(0, 0, 0), F.vec3(0, 0, 0), F.mat4(), F.mat4()
  local camera = lens * view
  rig:follow(function()
    world:transform_point(ORIGIN, eye)
    world:transform_direction(FORWARD, forward)
    world:transform_direction(UP, up)
    if has_direction(forward) and has_direction(up) and eye:length() < MAX_NUMBER then
      F.look_at(ORIGIN, forward, up, view)
      lens:mul(view:mul(F.translation(eye:mul(-1, eye), shift), view), camera)
    end
  end)
  return camera
end

---Gives nil, with a warning, if the node names no light that is known.
---@param gltf frustum.formats.Gltf
---@param rig frustum.formats.Rig
---@param node table
---@param world frustum.mat4
---@return table? light As F.lights takes it.
function stage.light(gltf, rig, node, world)
  local all = ((gltf.json.extensions or {}).KHR_lights_punctual or {}).lights or {}
  local item = all[node.extensions.KHR_lights_punctual.light + 1] or {}
  if item.type ~= "directional" and item.type ~= "point" and item.type ~= "spot" then
    gltf:warn(node, "its light was left out, as it is not a directional, point or spot light")
    return nil
  end
  local color = item.color or { 1, 1, 1 }
  local light = {
    color = { F.clamp(color[1], 0, 1), F.clamp(color[2], 0, 1), F.clamp(color[3], 0, 1) },
    intensity = F.clamp(item.intensity or 1, 0, MAX_NUMBER),
    position = item.type ~= "directional" and ORIGIN:copy() or nil,
    direction = item.type ~= "point" and FORWARD:copy() or nil,
    range = item.type ~= "directional" and is_positive(item.range) and item.range or nil,
  }
  if item.type == "spot" then
    light.outer = F.clamp((item.spot or {}).outerConeAngle or math.pi / 4, 1e-4, math.pi / 2)
    light.inner = F.clamp((item.spot or {}).innerConeAngle or 0, 0, light.outer)
  end
  local moved = F.vec3(0, 0, 0)
  rig:follow(function()
    if light.position and world:transform_point(ORIGIN, moved):length() < MAX_NUMBER then
      light.position:set(moved)
    end
    if light.direction and has_direction(world:transform_direction(FORWARD, moved)) then
      moved:normalize(light.direction)
    end
  end)
  return light
end

---A picture has no exposure to set, and files give real lux and candela. So the lights are dimmed together until
---the brightest makes a white surface at the model's middle just white.
---@param lights table[]
---@param draws table[]
local function expose(lights, draws)
  local min, max = F.bounds(draws)
  local size = min and min:distance(max) or 0
  local brightest = math.pi
  for _, light in ipairs(lights) do
    local distance = 1
    if light.position and is_positive(size) then
      distance = math.max(light.position:distance(min:lerp(max, 0.5)), size / 4) -- it may be at the very middle
    end
    local lux = light.intensity * math.max(light.color[1], light.color[2], light.color[3]) / distance ^ 2
    brightest = math.max(brightest, lux)
  end
  for _, light in ipairs(lights) do
    light.intensity = light.intensity * math.pi / brightest
  end
end

---Shines the lights on the draws that can take them.
---@param gltf frustum.formats.Gltf
---@param rig frustum.formats.Rig
---@param lights table[]
---@param draws table[]
function stage.shine(gltf, rig, lights, draws)
  for i = #lights, MAX_LIGHTS + 1, -1 do
    gltf.source:warn("the lights over the limit of " .. MAX_LIGHTS .. " were left out")
    lights[i] = nil
  end
  expose(lights, draws)
  local packed = F.lights(lights)
  rig:follow(function()
    F.lights(lights, packed)
  end)
  for _, draw in ipairs(draws) do
    if draw.uniforms.roughness then
      draw.uniforms.lights = packed
    end
  end
end

return stage
