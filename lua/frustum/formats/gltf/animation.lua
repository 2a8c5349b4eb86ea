-- Reads glTF animations, and samples their channels as the specification's Appendix C says.
local F = require "frustum"
local accessor = require "frustum.formats.gltf.accessor"

local animation = {}

local SCALAR, VEC3 = accessor.shape("SCALAR", 1), accessor.VEC3
local SHAPES = {
  translation = VEC3,
  scale = VEC3,
  rotation = accessor.UNIT_VEC4,
  weights = accessor.shape("SCALAR", 1, 0, true),
}
local VALUES_PER_KEY = { STEP = 1, LINEAR = 1, CUBICSPLINE = 3 }

---@class frustum.formats.Channel
---@field node any Until the rig has given it a `state`.
---@field state? frustum.formats.NodeState
---@field path "translation"|"rotation"|"scale"|"weights"
---@field interpolation "STEP"|"LINEAR"|"CUBICSPLINE"
---@field timeline frustum.formats.Timeline
---@field keys frustum.array
---@field width integer
---@field value number[] The last that was sampled.

---Times that channels share, and where the last search ended.
---@class frustum.formats.Timeline
---@field times frustum.array
---@field seconds? number
---@field key integer The last one at or before `seconds`, or the first.
---@field share number Of the way to the next, which is 0 outside the keys.
---@field span number To the next.

---@param gltf frustum.formats.Gltf
---@param item integer
---@param shape frustum.formats.Shape
---@return frustum.array
local function read_keys(gltf, item, shape)
  return F.array("f32", accessor.finite_floats(gltf, item, shape))
end

---@param gltf frustum.formats.Gltf
---@param item integer
---@return frustum.formats.Timeline
local function read_timeline(gltf, item)
  local times = read_keys(gltf, item, SCALAR)
  gltf:check(#times > 0, item, "it has no keys")
  return { times = times, key = 1, share = 0, span = 0 }
end

---@param _ frustum.formats.Gltf
---@param mesh table
---@return integer
local function target_count(_, mesh)
  local count = 0
  for _, primitive in ipairs(mesh.primitives) do
    count = math.max(count, #(primitive.targets or ""))
  end
  return count
end

---@param gltf frustum.formats.Gltf
---@param item table The animation.
---@param channel table
---@return frustum.formats.Channel
local function read_channel(gltf, item, channel)
  local node, path = channel.target.node, channel.target.path
  local sampler =
    gltf:check((item.samplers or {})[(channel.sampler or -1) + 1], item, "it has no such sampler")
  local interpolation = sampler.interpolation or "LINEAR"
  gltf:check(VALUES_PER_KEY[interpolation], item, "its interpolation is unknown")
  local shape, timeline = SHAPES[path], gltf:once("timeline", sampler.input, read_timeline)
  local keys = gltf:once("keys of " .. path, sampler.output, read_keys, shape)
  local width = path == "weights" and (node.mesh and gltf:once("targets", node.mesh, target_count) or 0)
    or shape.width
  gltf:check(
    width > 0 and #keys == #timeline.times * width * VALUES_PER_KEY[interpolation],
    sampler.output,
    "its count does not fit that of the times"
  )
  gltf:spend(item, width)
  local value = {}
  for k = 1, width do
    value[k] = 0
  end
  return {
    node = node,
    path = path,
    interpolation = interpolation,
    timeline = timeline,
    keys = keys,
    width = width,
    value = value,
  }
end

---A channel that is wrong is a warning, since the rest pose is still good.
---@param gltf frustum.formats.Gltf
---@param item table
---@return frustum.formats.Channel[] channels
---@return number duration
function animation.read(gltf, item)
  local channels, duration = {}, 0
  for _, each in ipairs(item.channels or {}) do
    local channel, problem = nil, "it does not move a node"
    if each.target.node and SHAPES[each.target.path] then
      channel, problem = gltf.source.attempt(read_channel, gltf, item, each)
    end
    if channel then
      local times = channel.timeline.times
      channels[#channels + 1], duration = channel, math.max(duration, times[#times])
    elseif each.target.node or each.target.path == "pointer" then
      gltf:warn(item, "a channel was left out: " .. problem)
    end
  end
  return channels, duration
end

---@param timeline frustum.formats.Timeline
---@param seconds number
local function seek(timeline, seconds)
  local times = timeline.times
  local low, high = 1, #times
  local first, last = times[low], times[high]
  timeline.seconds = seconds
  if seconds <= first or seconds >= last then
    timeline.key, timeline.share = seconds <= first and low or high, 0
    return
  end
  while high - low > 1 do
    local middle = math.floor((low + high) / 2)
    local time = times[middle]
    if time <= seconds then
      low, first = middle, time
    else
      high, last = middle, time
    end
  end
  timeline.key, timeline.span, timeline.share = low, last - first, (seconds - first) / (last - first)
end

-- Below this angle, slerp is lerp to within rounding.
local NEARLY_ONE = 1 - 1e-10

---@param keys frustum.array
---@param at integer
---@param share number
---@param value number[]
local function slerp(keys, at, share, value)
  local ax, ay, az, aw = keys[at + 1], keys[at + 2], keys[at + 3], keys[at + 4]
  local bx, by, bz, bw = keys[at + 5], keys[at + 6], keys[at + 7], keys[at + 8]
  local dot = ax * bx + ay * by + az * bz + aw * bw
  local cosine, a, b = math.abs(dot), 1 - share, share
  if cosine < NEARLY_ONE then
    local angle = math.acos(cosine)
    a, b = math.sin(a * angle), math.sin(b * angle) -- their common divisor goes when the result is normalized
  end
  b = dot < 0 and -b or b
  value[1], value[2], value[3], value[4] = a * ax + b * bx, a * ay + b * by, a * az + b * bz, a * aw + b * bw
end

---Each key holds a tangent in, a value and a tangent out.
---@param channel frustum.formats.Channel
local function sample_spline(channel)
  local keys, width, value, timeline = channel.keys, channel.width, channel.value, channel.timeline
  local at, t = (3 * timeline.key - 2) * width, timeline.share
  local arrived = t * t * (3 - 2 * t)
  local leaving, arriving = timeline.span * t * (1 - t) * (1 - t), timeline.span * t * t * (t - 1)
  for k = at + 1, at + width do
    value[k - at] = t == 0 and keys[k]
      or (1 - arrived) * keys[k]
        + leaving * keys[k + width]
        + arriving * keys[k + 2 * width]
        + arrived * keys[k + 3 * width]
  end
end

---The channel's value, which holds before its first key and after its last. A rotation is not yet normalized.
---@param channel frustum.formats.Channel
---@param seconds number
---@return number[]
function animation.sample(channel, seconds)
  local keys, width, value, timeline = channel.keys, channel.width, channel.value, channel.timeline
  if timeline.seconds ~= seconds then
    seek(timeline, seconds)
  end
  local at, share = (timeline.key - 1) * width, timeline.share
  if channel.interpolation == "CUBICSPLINE" then
    sample_spline(channel)
  elseif share == 0 or channel.interpolation == "STEP" then
    for k = 1, width do
      value[k] = keys[at + k]
    end
  elseif channel.path == "rotation" then
    slerp(keys, at, share, value)
  else
    for k = 1, width do
      value[k] = (1 - share) * keys[at + k] + share * keys[at + width + k]
    end
  end
  return value
end

return animation
