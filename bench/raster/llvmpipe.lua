-- Translates a frame of frustum passes into OpenGL calls, with all data in buffers beforehand and no state set twice.
local F = require "frustum"
local gl = require "peers.llvmpipe"
local materials = require "bench.raster.materials"
local facts = require("bench.raster.parts").facts

local llvmpipe = {}

local unpack = table.unpack or unpack -- luacheck: ignore 113

local FLIP_Y = F.scaling { 1, -1, 1 }
local CORNERS = { points = 1, lines = 2, triangles = 3 }
local DEPTH_TOLERANCE, COLOR_TOLERANCE = 1e-4, 8

-- The linker drops whichever outputs the fragment shader does not read.
local VERTEX = [[
layout(location = 0) in vec3 a_position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 a_color;
#if INSTANCED
layout(location = 4) in mat4 model;
#else
uniform mat4 model;
#endif
uniform mat4 camera;
uniform vec4 planes[8], id;
out vec3 v_position, v_normal;
out vec2 v_uv;
out vec4 v_color;
flat out uint v_id;
void main() {
  vec3 position = a_position;
  %s
  vec4 world = model * vec4(position, 1.0);
  gl_Position = camera * world;
  v_position = world.xyz;
  v_normal = mat3(model) * normal; // right for the scenes' models, which stretch only along normals
  v_uv = uv;
  v_color = a_color;
  v_id = uint(id.x) + uint(gl_InstanceID);
  %s
}
]]

local FRAGMENT = [[
uniform vec4 color, light, eye;
uniform sampler2D map;
in vec3 v_position, v_normal;
in vec2 v_uv;
in vec4 v_color;
layout(location = 0) out vec4 result;
#if IDS
flat in uint v_id;
layout(location = 1) out uint result_id;
#endif
%s
void main() {
  %s
#if IDS
  result_id = v_id;
#endif
}
]]

local function bytes_of(type, data)
  return F.array(type, data):bytes()
end

local function vec4_bytes(x, y, z, w)
  return bytes_of("f32", { x, y or 0, z or 0, w or 0 })
end

local function mip_levels(width, height)
  return math.floor(math.log(math.max(width, height) + 0.5, 2)) + 1
end

-- Remembers what `make` gave for each key.
local function cache(make)
  return setmetatable({}, {
    __index = function(made, key)
      made[key] = make(key)
      return rawget(made, key)
    end,
  })
end

local function new_target(options, is_sampled)
  local width, height, samples = options.width, options.height, options.samples or 1
  local function texture(format, count, levels)
    return format and gl.texture(format, width, height, count, levels or 1) or 0
  end
  local target = { depth = texture("depth", samples), ids = texture(options.ids and "ids", samples) }
  if target.depth == 0 then
    return nil
  end
  target.color = texture(options.color, 1, is_sampled and mip_levels(width, height))
  local drawn = samples > 1 and texture(options.color, samples) or target.color
  target.framebuffer = gl.framebuffer(drawn, target.depth, target.ids)
  target.resolved = samples > 1 and gl.framebuffer(target.color, 0, 0)
  return target
end

local function new_texture(image)
  local width, height = image:size()
  return gl.texture("rgba8", width, height, 1, mip_levels(width, height), image:bytes())
end

local function new_mesh(mesh)
  local data, buffers = facts[mesh], {}
  for i, name in ipairs { "positions", "normals", "uvs", "colors", "indices" } do
    buffers[i] = data[name] and gl.buffer(bytes_of(name == "indices" and "u32" or "f32", data[name])) or 0
  end
  buffers.array = cache(function(instances)
    return gl.vertex_array(
      buffers[1],
      buffers[2],
      buffers[3],
      buffers[4],
      buffers[5],
      instances and gl.buffer(instances) or 0
    )
  end)
  return buffers
end

local function program_source(draw, options)
  local glsl, clipping = materials.glsl[draw.shader] or {}, {}
  for i = 1, #(draw.clip_planes or {}) do
    clipping[i] = ("gl_ClipDistance[%d] = dot(planes[%d], world);"):format(i - 1, i - 1)
  end
  local header = ("#version 450\n#define INSTANCED %d\n#define IDS %d\n"):format(
    draw.instances and 1 or 0,
    options.ids and 1 or 0
  )
  local declarations = materials.BLINN_PHONG .. (glsl.declarations or "")
  local fragment = options.color and FRAGMENT:format(declarations, glsl.fragment) or "void main() {}"
  return header .. VERTEX:format(glsl.vertex or "", table.concat(clipping)) .. "\0" .. header .. fragment
end

local function uniform_values(draw, pass)
  local eye = facts[pass.camera] and facts[pass.camera].eye
  local values = {
    camera = (FLIP_Y * pass.camera:matrix()):bytes "columns",
    model = (draw.model or F.mat4()):bytes "columns",
    eye = eye and vec4_bytes(unpack(eye)),
    light = vec4_bytes(materials.LIGHT:unpack()),
    color = vec4_bytes(unpack(draw.uniforms and draw.uniforms.color or { 1, 1, 1, 1 })),
    id = vec4_bytes(draw.id or 0),
  }
  for i, plane in ipairs(draw.clip_planes or {}) do
    values[("planes[%d]"):format(i - 1)] = vec4_bytes(plane:unpack())
  end
  return values
end

-- The calls of one frame, and the OpenGL objects that they use.
local Recording = {}
Recording.__index = Recording

function Recording:call(...)
  self[#self + 1] = { n = select("#", ...), ... }
end

-- Records a call unless the last one for this slot had the same arguments.
function Recording:set(slot, call, ...)
  local words = {}
  for i = 1, select("#", ...) do
    words[i] = tostring((select(i, ...)))
  end
  local key = table.concat(words, " ")
  if self.current[slot] ~= key then
    self.current[slot] = key
    self:call(call, ...)
  end
end

function Recording:draw(draw, pass, options)
  local program = self.programs[program_source(draw, options)]
  self:set("program", gl.use, program)
  for name, bytes in pairs(uniform_values(draw, pass)) do
    local location = gl.location(program, name)
    if location then
      self:set(program .. name, gl.uniform, location, bytes)
    end
  end
  for k, name in ipairs(materials.MAPS) do
    local map = facts[draw.uniforms and draw.uniforms[name] or false]
    if map then
      local texture = map.target and self.targets[map.target].color or self.textures[map.image]
      self:set("texture " .. k, gl.bind_texture, texture, map.target ~= nil, k - 1)
    end
  end
  self:set(
    "state",
    gl.state,
    draw.cull == "back",
    draw.blend == "over",
    draw.depth_test ~= false,
    draw.depth_write ~= false,
    draw.wireframe,
    options.shading == "sample",
    #(draw.clip_planes or {}),
    draw.point_size or draw.line_width or 1
  )
  local data = facts[draw.mesh]
  self:call(
    gl.draw,
    self.meshes[draw.mesh].array[draw.instances or false],
    CORNERS[data.primitive or "triangles"],
    data.indices and #data.indices or #data.positions / 3,
    draw.instances and #draw.instances / 64 or 1,
    data.indices
  )
end

function Recording:pass(target, pass)
  local options, made = facts[target], self.targets[target]
  local clear = pass.clear and vec4_bytes(unpack(pass.clear))
  self:set("target", gl.begin, made.framebuffer, options.width, options.height, clear, options.ids)
  if clear then
    self.current.state = nil
  end
  for _, draw in ipairs(pass) do
    self:draw(draw, pass, options)
  end
  if made.resolved then
    self:call(gl.resolve, made.framebuffer, made.resolved, options.width, options.height)
  end
end

--- Draws the frame and waits for it.
function Recording:render()
  for i = 1, #self do
    local call = self[i]
    call[1](unpack(call, 2, call.n))
  end
  gl.finish()
end

--- The last target's "color", "depth" or "ids", as bytes, and their format.
function Recording:read(layer)
  local options = facts[self.target]
  local format = layer == "color" and options.color or layer
  return gl.read(self.targets[self.target][layer], format, options.width * options.height), format
end

--- The share of pixels in which our last picture and llvmpipe's differ. `shrink` compares them at a smaller size.
function Recording:difference(shrink)
  local target, options = self.target, facts[self.target]
  local pixels = options.width * options.height
  if not options.color then
    return gl.count_differing(target:depth_image():bytes(), self:read "depth", "depth", DEPTH_TOLERANCE)
      / pixels
  end
  local ours, theirs = target:image(), self:image()
  if shrink then
    local width, height = math.floor(options.width / shrink), math.floor(options.height / shrink)
    ours, theirs, pixels = ours:resize(width, height), theirs:resize(width, height), width * height
  end
  local count = gl.count_differing(ours:bytes(), theirs:bytes(), options.color, COLOR_TOLERANCE)
  if options.ids then
    count = math.max(count, gl.count_differing(target:id_image():bytes(), self:read "ids", "ids", 0))
  end
  return count / pixels
end

function Recording:image()
  local options = facts[self.target]
  local data = self:read(options.color and "color" or "depth")
  return F.image {
    width = options.width,
    height = options.height,
    format = options.color or "r32f",
    data = data,
  }
end

--- Mesa's version, or nil if llvmpipe does not start.
llvmpipe.version = gl.open

--- Prepares a frame, and ends the one before. Gives nil if this llvmpipe lacks the sample count.
function llvmpipe.record(frame)
  assert(gl.open(), "llvmpipe does not start")
  local self = setmetatable({ current = {}, target = frame[#frame].target }, Recording)
  self.meshes, self.textures = cache(new_mesh), cache(new_texture)
  self.targets = cache(function(target)
    return new_target(facts[target], target ~= self.target)
  end)
  self.programs = cache(function(source)
    local cut = source:find("\0", 1, true)
    return gl.program(source:sub(1, cut - 1), source:sub(cut + 1))
  end)
  if not self.targets[self.target] then
    return nil
  end
  if frame.update then
    self:call(gl.buffer, frame.update.positions, self.meshes[frame.mesh][1])
  end
  for _, step in ipairs(frame) do
    self:pass(step.target, step.pass)
  end
  return self
end

return llvmpipe
