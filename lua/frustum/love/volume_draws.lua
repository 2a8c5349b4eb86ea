-- Draws of volumes. A group is one volume, or several composite ones or maxima that are marched together.
local F = require "frustum"
local host = require "frustum.love.host"
local marcher = require "frustum.love.marcher"
local pictures = require "frustum.love.pictures"
local textures = require "frustum.love.textures"
local view = require "frustum.love.view"
local branch = require("frustum.tables").branch

local graphics, put = host.graphics, host.put
local VIEW, RECORD = marcher.VIEW, marcher.RECORD

local volume_draws = {}

---Each volume of a group takes two of the 16 textures that OpenGL promises a shader.
volume_draws.MOST_MIXED = 6

local NOTHING, EVERYWHERE, IDENTITY = {}, { 0, 0, 0, 1 }, F.mat4()
local SAMPLERS = {}
for i = 1, volume_draws.MOST_MIXED do
  SAMPLERS[i] = { voxels = "voxels_" .. i, points = "points_" .. i }
end

---@class frustum.love.group
---@field [integer] table the draws
---@field mode string
---@field distance number of its center, along the line of sight
---@field center number[]
---@field area integer[] the pixels that it may touch
---@field kind table the branch of `kinds` for its styles
---@field shaders table<string, any> by the layer's name
---@field data any with `values`, the array `rays`
---@field values any

local kinds = {}
local low, high, corner, inverse, rows, plane = F.vec3(), F.vec3(), F.vec3(), F.mat4(), {}, {}

---@param draw table
---@return boolean
function volume_draws.is_surface(draw)
  return draw.mode == "iso" or draw.mode == "slice"
end

---Whether a volume's matrix leaves it any space.
---@param draw table
---@return boolean
function volume_draws.is_solid(draw)
  return (draw.model or IDENTITY):inverse(inverse) ~= nil
end

---The box around a volume in the world.
---@param draw table
---@param out_min frustum.vec3
---@param out_max frustum.vec3
function volume_draws.bounds(draw, out_min, out_max)
  draw.volume:bounds(out_min, out_max)
  IDENTITY.transform_box(draw.model or IDENTITY, out_min, out_max, out_min, out_max)
end

---The share of a side by which boxes that touch may overlap.
volume_draws.TOUCHING = 1e-6

local TOUCHING = volume_draws.TOUCHING
local eye, to_box, extent = F.vec4(), F.mat4(), {}
local eye_place, least, most = {}, {}, {}

---Whether a face of a volume's box parts it from a mesh, with the eye on the volume's side.
---@param draw table the volume's
---@param other table the mesh's
---@return boolean
function volume_draws.hides(draw, other)
  if not volume_draws.is_solid(draw) or not other.mesh:bounds(low, high) then
    return true
  end
  inverse:mul(other.model or IDENTITY, to_box):transform_box(low, high, low, high)
  view.read(low, least)
  view.read(high, most)
  view.read(inverse:mul(eye:set(view.eye), eye), eye_place)
  view.read(select(2, draw.volume:bounds(low, high)), extent)
  for axis = 1, 3 do
    local side = extent[axis]
    if most[axis] <= side * TOUCHING and eye_place[axis] >= 0 then
      return true
    elseif least[axis] >= side * (1 - TOUCHING) and eye_place[axis] <= side * eye_place[4] then
      return true
    end
  end
  return false
end

local function find_area(group)
  local left, top, right, bottom = math.huge, math.huge, -math.huge, -math.huge
  for i = 1, #group do
    local width, height, depth = select(2, group[i].volume:bounds(low, high)):unpack()
    for k = 0, 7 do
      corner:set(k % 2 * width, math.floor(k / 2) % 2 * height, math.floor(k / 4) * depth)
      local x, y, z = (group[i].model or IDENTITY):transform_point(corner, corner):unpack()
      local w = view.at(view.w, x, y, z)
      local across, down = view.at(view.x, x, y, z) / w, view.at(view.y, x, y, z) / w
      left, right = w > 0 and math.min(left, across) or 0, w > 0 and math.max(right, across) or math.huge
      top, bottom = w > 0 and math.min(top, down) or 0, w > 0 and math.max(bottom, down) or math.huge
    end
  end
  local area = group.area
  area[1], area[2] =
    math.floor(math.min(math.max(left, 0), view.width)), math.floor(math.min(math.max(top, 0), view.height))
  area[3], area[4] = math.ceil(right) - area[1], math.ceil(bottom) - area[2]
  view.overlap(area, view.drawn, area)
end

local function put_row(group, place, row, scale)
  local center = group.center
  put(
    group.values,
    place,
    row[1] * scale,
    row[2] * scale,
    row[3] * scale,
    view.at(row, center[1], center[2], center[3]) * scale
  )
end

-- The line where two planes meet.
local function put_meeting(group, index, a, b, scale)
  local center = group.center
  local aw, bw = view.at(a, center[1], center[2], center[3]), view.at(b, center[1], center[2], center[3])
  local x, y, z = a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1]
  put(group.values, VIEW.direction + index, x * scale, y * scale, z * scale, 0)
  x, y, z = b[1] * aw - a[1] * bw, b[2] * aw - a[2] * bw, b[3] * aw - a[3] * bw
  put(group.values, VIEW.moment + index, x * scale, y * scale, z * scale, 0)
end

local reversed_z = {}

-- The ray of pixel (px, py) is where the planes x - px * w and y - py * w meet.
local function put_view(group)
  local ahead = view.ahead
  local scale = math.sqrt(ahead[1] ^ 2 + ahead[2] ^ 2 + ahead[3] ^ 2)
    / view.determinant(view.x, view.y, ahead)
  put_meeting(group, 0, view.y, view.w, scale)
  put_meeting(group, 1, view.w, view.x, scale)
  put_meeting(group, 2, view.x, view.y, scale)
  for k = 1, 4 do
    reversed_z[k] = view.w[k] - view.z[k]
  end
  put_row(group, VIEW.reversed_z, reversed_z, 1)
  put_row(group, VIEW.w, view.w, 1)
  local id = group[1].id or 0
  put(group.values, VIEW.id, id % 65536, math.floor(id / 65536), 0, 0)
end

local function put_plane(group, place, row, spacing)
  local squares = 0
  for axis = 1, 3 do -- `rows` is the model
    squares = squares
      + ((row[1] * rows[axis] + row[2] * rows[4 + axis] + row[3] * rows[8 + axis]) * spacing[axis]) ^ 2
  end
  put_row(group, place, row, squares > 0 and 1 / math.sqrt(squares) or 1)
  return place + 1
end

-- Gives their number. An oblique plane alone would also keep some of what is behind the eye.
local function put_planes(group, first, draw, spacing)
  IDENTITY.to_table(draw.model or IDENTITY, "rows", rows)
  local place = put_plane(group, first, view.is_oblique and (view.far or EVERYWHERE) or reversed_z, spacing)
  place = view.is_oblique and put_plane(group, place, view.w, spacing) or place
  place = put_plane(group, place, view.z, spacing)
  for i = 1, view.plane_count do
    place = put_plane(group, place, view.planes[i], spacing)
  end
  for i = 1, #(draw.clip_planes or NOTHING) do
    place = put_plane(group, place, view.read(draw.clip_planes[i], plane), spacing)
  end
  return place - first
end

-- A small grid is seen enlarged, which shows every error, and has few steps to pay for.
local function choose_step(draw, size, spacing)
  local voxel = math.min(spacing[1], spacing[2], spacing[3])
  local step = draw.step or voxel
  return math.min(step, math.max(step, voxel) / (math.max(size[1], size[2], size[3]) <= 32 and 4 or 2))
end

local spacing = {}

local function put_record(group, at, draw)
  local values, voxels = group.values, textures.of_volume(draw.volume)
  view.read(draw.volume:spacing(corner), spacing)
  assert((draw.model or IDENTITY):inverse(inverse)):to_table("rows", rows)
  for axis = 1, 3 do
    plane[1], plane[2], plane[3] = rows[4 * axis - 3], rows[4 * axis - 2], rows[4 * axis - 1]
    plane[4] = rows[4 * axis] - spacing[axis] / 2
    put_row(group, at + RECORD.to_voxels + axis - 1, plane, 1 / spacing[axis])
  end
  local size, lowest, highest = voxels.size, draw.volume:range()
  put(values, at + RECORD.size, size[1], size[2], size[3], choose_step(draw, size, spacing))
  put(
    values,
    at + RECORD.spacing,
    spacing[1],
    spacing[2],
    spacing[3],
    put_planes(group, at + RECORD.planes, draw, spacing)
  )
  put(
    values,
    at + RECORD.scale,
    voxels.slope,
    voxels.intercept,
    1 / math.max(highest - lowest, 1e-30),
    draw.level or 0
  )
  put(values, at + RECORD.surface, 1, 1, 1, 0)
  if draw.transfer then
    local r, g, b = draw.transfer:sample(draw.level or 0)
    put(values, at + RECORD.surface, r, g, b, textures.of_transfer(draw.transfer).absorbs and 1 or 0)
  end
  if draw.mode == "slice" then
    put_plane(group, at + RECORD.slice, view.read(draw.plane, plane), spacing)
  end
end

local function find_kind(group)
  local kind = branch(kinds, group.mode)
  for i = 1, #group do
    kind = branch(branch(kind, group[i].filter == "nearest"), group[i].lit or false)
  end
  if not kind.styles then
    local styles = {}
    for i, draw in ipairs(group) do
      styles[i] = { is_nearest = draw.filter == "nearest", is_lit = draw.lit or false }
    end
    kind.functions, kind.shaders = marcher.functions(group.mode, styles), {}
    kind.styles = styles
  end
  return kind
end

---@return frustum.love.group with no draws yet
function volume_draws.new_group()
  local group = { center = {}, area = {}, shaders = {} }
  group.data, group.values =
    host.buffer("float", 4 * (VIEW.records + volume_draws.MOST_MIXED * RECORD.length))
  return group
end

---Uploads a group's volumes, and works out its numbers.
---@param group frustum.love.group
function volume_draws.prepare(group)
  if #group > volume_draws.MOST_MIXED then
    host.refuse("mix more than %d volumes that overlap, got %d", volume_draws.MOST_MIXED, #group)
  end
  group.mode = group[1].mode or "composite"
  volume_draws.bounds(group[1], low, high)
  local center = view.read(low:lerp(high, 0.5, corner), group.center)
  group.distance, group.kind = view.at(view.ahead, center[1], center[2], center[3]), find_kind(group)
  if group.mode == "max" then -- it is a backdrop at the far end of its box
    local x, y, z = high:sub(low, high):unpack()
    local ahead = view.ahead
    group.distance = group.distance
      + (math.abs(ahead[1]) * x + math.abs(ahead[2]) * y + math.abs(ahead[3]) * z) / 2
  end
  find_area(group)
  put_view(group)
  for i = 1, #group do
    put_record(group, VIEW.records + (i - 1) * RECORD.length, group[i])
  end
end

---Finds a group's shader for one layer.
---@param group frustum.love.group
---@param layer frustum.love.layer
---@param picture? frustum.love.picture what the layer will hold
function volume_draws.prepare_layer(group, layer, picture)
  local kind = group.kind
  local found =
    branch(branch(branch(kind.shaders, pictures.form(picture)), layer.samples), layer.shades_samples)
  found.shader = found.shader
    or host.shader(
      kind.functions
        .. marcher.main(volume_draws.is_surface(group[1]), kind.styles, layer)
        .. pictures.output(picture)
        .. "}\n"
    )
  group.shaders[layer.name] = found.shader
end

---Sends a group to a shader that has its functions.
---@param group frustum.love.group
---@param shader any
function volume_draws.send(group, shader)
  host.send(shader, "rays", group.data)
  for i = 1, #group do
    host.send(shader, SAMPLERS[i].voxels, textures.of_volume(group[i].volume).texture)
    if group[i].transfer then
      host.send(shader, SAMPLERS[i].points, textures.of_transfer(group[i].transfer).texture)
    end
  end
end

local function run(group, layer, stage)
  local shader, area = group.shaders[layer.name], group.area
  put(group.values, VIEW.stage, stage, layer.offset[1], layer.offset[2], 0)
  volume_draws.send(group, shader)
  graphics.setShader(shader)
  graphics.setScissor(area[1], area[2], area[3], area[4])
  host.fill()
end

---Draws a group, and leaves any canvas, scissor and other state.
---@param group frustum.love.group
---@param layer frustum.love.layer the current canvas
---@param surface frustum.love.surface
function volume_draws.draw(group, layer, surface)
  if volume_draws.is_surface(group[1]) then
    graphics.setBlendMode("replace", "premultiplied")
    graphics.setDepthMode(group.mode == "slice" and "lequal" or "less", true)
    return run(group, layer, 0)
  end
  group.shaders.main:send("depths", surface:depth_texture())
  graphics.setBlendMode("alpha", "premultiplied")
  if layer.samples == 1 then
    graphics.setDepthMode()
    host.draw_on(layer.canvases[1]) -- without the depth, which it reads
    return run(group, layer, 0)
  end
  graphics.setDepthMode("less", false)
  for stage = 0, marcher.STAGES - 1 do -- a maximum replaces what is there, and a medium lies over it
    run(group, layer, group.mode == "max" and stage or marcher.STAGES - 1 - stage)
  end
end

return volume_draws
