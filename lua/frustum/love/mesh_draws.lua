-- A mesh's draw, in two steps. `prepare` uploads and compiles, which can fail and can change the canvas. `draw`
-- only sends numbers and draws.
local F = require "frustum"
local Instances = require "frustum.love.instances"
local backend = require "frustum.shader.backend"
local host = require "frustum.love.host"
local meshes = require "frustum.love.meshes"
local pictures = require "frustum.love.pictures"
local program = require "frustum.love.program"
local textures = require "frustum.love.textures"
local traced = require "frustum.shader.traced"
local uniforms = require "frustum.love.uniforms"
local view = require "frustum.love.view"
local tables = require "frustum.tables"

local graphics, branch, put, AT = host.graphics, tables.branch, host.put, program.AT

local mesh_draws = {}

local NOTHING, IDENTITY = {}, F.mat4()
local BUILT_IN = { "normal", "uv", "color" }
local DEPTH_MODES = { less = "less", less_equal = "lequal", [false] = "always" }
local SIDE_DRAWN = { back = 1, front = 0 }
local CULLED_SIDE = { none = 0, front = 1, back = -1 }

---A draw of a pass, between the two steps. They are used again by later passes.
---@class frustum.love.item
---@field draw table
---@field distance number of its center, along the line of sight
---@field model number[] by columns, to the view's origin
---@field fixed_bits number of the uniforms that it leaves at their defaults
---@field is_layered boolean whether it has its place by depth
---@field is_mirrored boolean
---@field instances? frustum.love.instances
---@field shading frustum.love.shading
---@field textures table<integer, frustum.love.texture|false>
---@field ahead number[] the way in which distance grows, in the mesh's space
---@field programs table<string, frustum.love.program>
---@field layouts table<string, frustum.love.layout> like `programs`, by the layer's name

---What is known of a shader.
---@class frustum.love.shading
---@field traced frustum.shader.traced
---@field fixable frustum.shader.uniform[]
---@field textures frustum.shader.uniform[] and volumes
---@field attributes string[] that a mesh may lack
---@field variants table a tree that ends in programs

local shadings = setmetatable({}, { __mode = "k" })

---@param shader frustum.shader
---@param mesh frustum.mesh
---@return frustum.love.shading
local function shading_of(shader, mesh)
  shader = traced[shader].attributes[1] and backend.form_for(shader, mesh) or shader
  if not shadings[shader] then
    local shading = { traced = traced[shader], textures = {}, attributes = {}, variants = {} }
    for _, uniform in ipairs(shading.traced.uniforms) do
      if uniform.type == "texture" or uniform.type == "volume" then
        table.insert(shading.textures, uniform)
      end
    end
    for i, name in ipairs(BUILT_IN) do
      shading.attributes[i] = name
    end
    for _, attribute in ipairs(shading.traced.attributes) do
      table.insert(shading.attributes, attribute.name)
    end
    shading.fixable = uniforms.fixable(shading.traced.uniforms)
    shadings[shader] = shading
  end
  return shadings[shader]
end

local function determinant(m)
  return m[1] * (m[6] * m[11] - m[7] * m[10])
    + m[2] * (m[7] * m[9] - m[5] * m[11])
    + m[3] * (m[5] * m[10] - m[6] * m[9])
end

local function is_sorted(draw)
  return draw.blend == "sorted" and draw.depth_test ~= false
end
mesh_draws.is_sorted = is_sorted

local middle = {}

-- Sets the item's matrix, instances and distance. Gives the matrix that stands for all of its instances.
local function locate(item, described, buffers)
  local draw, m, origin, center = item.draw, item.model, view.origin, described.center
  IDENTITY.to_table(draw.model or IDENTITY, "columns", m)
  for column = 0, 12, 4 do
    local w = m[column + 4]
    m[column + 1], m[column + 2] = m[column + 1] - origin[1] * w, m[column + 2] - origin[2] * w
    m[column + 3] = m[column + 3] - origin[3] * w
  end
  item.instances, item.is_mirrored = nil, determinant(m) < 0
  if draw.instances then
    buffers.used = buffers.used + 1
    local instances = buffers[buffers.used] or Instances.new()
    buffers[buffers.used], item.instances = instances, instances
    instances:update(draw.instances, m, is_sorted(draw) and center or nil)
    item.is_mirrored = instances.mirrored == instances.count
    instances:middle(middle)
    m = middle
  end
  local x, y, z = center[1], center[2], center[3]
  item.distance = view.at(
    view.ahead,
    m[1] * x + m[5] * y + m[9] * z + m[13] + origin[1],
    m[2] * x + m[6] * y + m[10] * z + m[14] + origin[2],
    m[3] * x + m[7] * y + m[11] * z + m[15] + origin[3]
  )
  return m
end

local function find_textures(item, pass, surface)
  local declared = item.shading.textures
  for i = 1, #declared do
    local uniform = declared[i]
    local value, found = uniforms.value(uniform, item.draw.uniforms or NOTHING, pass.uniforms or NOTHING), nil
    if value then
      found = uniform.type == "volume" and textures.of_volume(value) or textures.of(value, surface)
      if not found then
        local problem = "cannot sample the target that is being drawn: use image:copy() or a second target"
        error(("bad argument '%s' to 'render' (%s)"):format(uniform.name or "captured value", problem), 0)
      end
    end
    item.textures[uniform.first] = found or false
  end
end

---Readies what a draw needs on every layer.
---@param item frustum.love.item with its `draw`
---@param pass frustum.pass
---@param surface frustum.love.surface
---@param buffers table the target's for instances, of which `used` are taken
---@return boolean whether there is anything to draw
function mesh_draws.prepare(item, pass, surface, buffers)
  local draw = item.draw
  local described = meshes.describe(draw.mesh)
  if described.count == 0 or draw.instances and tables.matrix_count(draw.instances) == 0 then
    return false
  end
  item.shading = shading_of(draw.shader or F.shaders.unlit, draw.mesh)
  local m, ahead = locate(item, described, buffers), view.ahead
  if is_sorted(draw) then
    for k = 1, 3 do
      item.ahead[k] = ahead[1] * m[4 * k - 3] + ahead[2] * m[4 * k - 2] + ahead[3] * m[4 * k - 1]
    end
  end
  item.fixed_bits =
    uniforms.fixed_bits(item.shading.fixable, draw.uniforms or NOTHING, pass.uniforms or NOTHING)
  find_textures(item, pass, surface)
  return true
end

---@param draw table
---@return boolean
function mesh_draws.blends(draw)
  return draw.blend ~= nil and draw.blend ~= "none"
end

---@param draw table
---@return boolean
function mesh_draws.writes_depth(draw)
  return draw.depth_write ~= false and draw.depth_test ~= false and draw.blend ~= "sorted"
end

local variant = { has = {}, kinds = {}, anisotropic = {} }

local function flag(value, weight)
  return value and weight or 0
end

---Finds a draw's program and buffers for one layer.
---@param item frustum.love.item
---@param layer frustum.love.layer
---@param picture? frustum.love.picture what the layer will hold
---@param medium? string
function mesh_draws.prepare_layer(item, layer, picture, medium)
  local draw, shading, instances = item.draw, item.shading, item.instances
  local described, v = meshes.describe(draw.mesh), variant
  v.corners, v.is_wireframe = described.corners, described.corners == 3 and draw.wireframe or false
  v.is_instanced, v.is_mixed =
    instances ~= nil, instances and instances.mirrored % instances.count ~= 0 or false
  v.planes = view.plane_count + #(draw.clip_planes or NOTHING) + flag(view.far, 1)
  v.is_biased = (draw.depth_bias or 0) ~= 0 or (draw.slope_bias or 0) ~= 0
  v.picture, v.samples, v.medium = picture, layer.samples, medium
  v.shades_samples = layer.shades_samples
  v.is_summed = draw.blend == "add" and picture ~= nil and not picture.is_id
  v.offset, v.is_blended = layer.offset, picture ~= nil and mesh_draws.blends(draw)
  local flags = flag(v.is_wireframe, 1) + flag(v.is_instanced, 2) + flag(v.is_mixed, 4) + flag(v.is_biased, 8)
  flags = flags + flag(v.shades_samples, 16) + flag(v.is_summed, 32) + flag(v.is_blended, 64)
  local found = branch(shading.variants, flags + 128 * (v.corners + 4 * (v.samples + 16 * v.planes)))
  found = branch(branch(branch(found, pictures.form(picture)), medium or false), layer.offset)
  for i = 1, #shading.attributes do
    local name = shading.attributes[i]
    v.has[name] = meshes.has(draw.mesh, described, name)
    found = branch(found, v.has[name])
  end
  for number = 0, #shading.textures - 1 do
    local texture = item.textures[number]
    v.kinds[number], v.anisotropic[number] =
      texture and texture.kind, texture and texture.is_anisotropic or false
    found = branch(branch(found, v.kinds[number]), v.anisotropic[number])
  end
  v.known_front = v.corners == 3 and SIDE_DRAWN[draw.cull] or nil
  found = branch(branch(found, v.known_front or false), item.fixed_bits)
  if not found.program then
    v.known_sources = uniforms.fixed_sources(shading.fixable, item.fixed_bits)
    found.program = program.new(shading.traced, v)
  end
  local sorts = is_sorted(draw) and described.count > 1
  item.programs[layer.name] = found.program
  item.layouts[layer.name] =
    meshes.layout(draw.mesh, described, found.program.layout, sorts, found.program.inputs)
  v.picture = nil
end

local camera, sources, sizes, plane = {}, {}, {}, {}
local state = {}

---Forgets the state that `draw` has set, and takes up the view for a layer.
---@param layer frustum.love.layer
function mesh_draws.begin(layer)
  state.shader, state.depth_mode, state.cull, state.winding = nil, nil, nil, nil
  local x, y, z, w, origin = view.x, view.y, view.z, view.w, view.origin
  for k = 1, 4 do
    camera[4 * k - 3] = (x[k] - layer.offset[1] * w[k]) * 2 / view.width - w[k]
    camera[4 * k - 2] = (y[k] - layer.offset[2] * w[k]) * 2 / view.height - w[k]
    camera[4 * k - 1], camera[4 * k] = 2 * z[k] - w[k], w[k]
  end
  for row = 1, 4 do
    camera[12 + row] = camera[12 + row]
      + camera[row] * origin[1]
      + camera[4 + row] * origin[2]
      + camera[8 + row] * origin[3]
  end
end

local function put_matrix(values, place, m)
  put(values, place, m[1], m[2], m[3], m[4])
  put(values, place + 1, m[5], m[6], m[7], m[8])
  put(values, place + 2, m[9], m[10], m[11], m[12])
  put(values, place + 3, m[13], m[14], m[15], m[16])
end

-- Cofactors, which a flattening model has too, scaled like a rotation.
local function put_normal_matrix(values, m, is_mirrored)
  local ax, ay, az = m[6] * m[11] - m[7] * m[10], m[7] * m[9] - m[5] * m[11], m[5] * m[10] - m[6] * m[9]
  local bx, by, bz = m[10] * m[3] - m[11] * m[2], m[11] * m[1] - m[9] * m[3], m[9] * m[2] - m[10] * m[1]
  local cx, cy, cz = m[2] * m[7] - m[3] * m[6], m[3] * m[5] - m[1] * m[7], m[1] * m[6] - m[2] * m[5]
  local squares = ax * ax + ay * ay + az * az + bx * bx + by * by + bz * bz + cx * cx + cy * cy + cz * cz
  local scale = squares > 0 and math.sqrt(3 / squares) * (is_mirrored and -1 or 1) or 0
  put(values, AT.normal_matrix, ax * scale, ay * scale, az * scale, 0)
  put(values, AT.normal_matrix + 1, bx * scale, by * scale, bz * scale, 0)
  put(values, AT.normal_matrix + 2, cx * scale, cy * scale, cz * scale, 0)
end

local function put_plane(values, place, row)
  local origin, length = view.origin, math.sqrt(row[1] ^ 2 + row[2] ^ 2 + row[3] ^ 2)
  local height = view.at(row, origin[1], origin[2], origin[3])
  put(values, place, row[1] / length, row[2] / length, row[3] / length, height / length)
  return place + 1
end

local function put_planes(values, own)
  local place = view.far and put_plane(values, AT.planes, view.far) or AT.planes
  for i = 1, view.plane_count do
    place = put_plane(values, place, view.planes[i])
  end
  for i = 1, #own do
    place = put_plane(values, place, view.read(own[i], plane))
  end
end

local function put_style(values, draw, corners)
  local eye, origin, id = view.eye, view.origin, draw.id or 0
  put(
    values,
    AT.eye,
    eye[1] - origin[1] * eye[4],
    eye[2] - origin[2] * eye[4],
    eye[3] - origin[3] * eye[4],
    eye[4]
  )
  local width = (corners == 1 and draw.point_size or corners > 1 and draw.line_width) or 1
  local turn = view.clockwise and 1 or -1
  put(values, AT.stroke, width / view.width, width / view.height, turn, CULLED_SIDE[draw.cull or "none"])
  put(
    values,
    AT.bias,
    math.min(math.max(draw.depth_bias or 0, -1e9), 1e9),
    math.min(math.max(draw.slope_bias or 0, -1e9), 1e9),
    0,
    0
  )
  put(values, AT.id, id % 65536, math.floor(id / 65536), flag(draw.id, 1), 0)
end

local function send_textures(item, chosen)
  for number = 0, #item.shading.textures - 1 do
    local texture, at = item.textures[number], 3 * number
    local size = texture and texture.size or NOTHING
    sizes[at + 1], sizes[at + 2], sizes[at + 3] = size[1] or 0, size[2] or 0, size[3] or 0
    if chosen.scales[number] then
      put(chosen.values, chosen.scales[number], texture.slope, texture.intercept, 0, 0)
    end
  end
  for i = 1, #chosen.samplers do
    local sampler = chosen.samplers[i]
    chosen.shader:send(sampler.name, item.textures[sampler.number].texture)
  end
end

local function set_state(item, chosen, corners)
  local draw, instances = item.draw, item.instances
  local is_mixed = instances and instances.mirrored % instances.count ~= 0
  local cull = corners == 3 and not draw.wireframe and not is_mixed and draw.cull or "none"
  local winding = view.clockwise ~= item.is_mirrored and "cw" or "ccw"
  local depth_mode, writes =
    DEPTH_MODES[draw.depth_test == nil and "less" or draw.depth_test], mesh_draws.writes_depth(draw)
  if state.shader ~= chosen.shader then
    graphics.setShader(chosen.shader)
  end
  if state.depth_mode ~= depth_mode or state.writes ~= writes then
    graphics.setDepthMode(depth_mode, writes)
  end
  if state.cull ~= cull or state.winding ~= winding then
    graphics.setMeshCullMode(cull)
    graphics.setFrontFaceWinding(winding)
  end
  state.shader, state.depth_mode, state.writes, state.cull, state.winding =
    chosen.shader, depth_mode, writes, cull, winding
end

---Draws on the current canvas, with the current blending.
---@param item frustum.love.item
---@param layer frustum.love.layer
---@param pass frustum.pass
function mesh_draws.draw(item, layer, pass)
  local draw, chosen, layout = item.draw, item.programs[layer.name], item.layouts[layer.name]
  local values, corners = chosen.values, layout.corners
  put_matrix(values, AT.camera, camera)
  put_matrix(values, AT.model, item.model)
  put_normal_matrix(values, item.model, item.is_mirrored)
  put_style(values, draw, corners)
  put_planes(values, draw.clip_planes or NOTHING)
  send_textures(item, chosen)
  local front_sign = corners == 3 and view.front_sign or 1
  uniforms.gather(chosen.uniforms, draw.uniforms or NOTHING, pass.uniforms or NOTHING, front_sign, sources)
  chosen.evaluate(sources, sizes, values)
  chosen.shader:send("values", chosen.data)
  set_state(item, chosen, corners)
  if layout.is_sorted then
    meshes.sort(layout, draw.mesh, item.ahead[1], item.ahead[2], item.ahead[3])
  end
  if item.instances then
    item.instances:attach(layout)
    graphics.drawInstanced(layout.drawable, item.instances.count)
  else
    graphics.draw(layout.drawable)
  end
end

return mesh_draws
