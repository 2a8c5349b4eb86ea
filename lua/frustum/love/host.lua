-- LÖVE as the other files use it: its state, shaders, buffers, and draws that fill a canvas.
local love = rawget(_G, "love") ---@type any
if not (love and love.graphics) then
  error("frustum.love runs only in LÖVE, with love.graphics", 0)
end

local ffi = require "ffi"
local graphics = love.graphics

ffi.cdef "int memcmp(const void *, const void *, size_t);"

---@class frustum.love.host
---@field love any
---@field graphics any
---@field ffi any
local host = { love = love, graphics = graphics, ffi = ffi }

---Raises the error for something that a CPU target can do, and this one cannot.
---@param format string
---@param ... any
function host.refuse(format, ...)
  error("the GPU target cannot " .. format:format(...), 0)
end

---Raises unless this LÖVE and its driver can run the target.
function host.check()
  if love.getVersion() ~= 11 or not love.data.newByteData(1).getFFIPointer then
    host.refuse("run in LÖVE %d.%d: it needs a version from 11.3 to 11.x", love.getVersion())
  elseif not graphics.isCreated() then
    host.refuse("be made before LÖVE has a window")
  elseif graphics.getRendererInfo() ~= "OpenGL" or not graphics.getSupported().glsl3 then
    host.refuse("run on %s %s: it needs OpenGL 3.3", graphics.getRendererInfo())
  end
end

local LLVMPIPE_TURNS = 65535

---Raises if the driver would end a shader's loops early, which it does without a word.
---@param turns number the most that they take in all
function host.check_turns(turns)
  if turns > LLVMPIPE_TURNS and select(4, graphics.getRendererInfo()):find("llvmpipe") then
    host.refuse("run loops of %.0f turns in all: llvmpipe ends them after %d", turns, LLVMPIPE_TURNS)
  end
end

---Chooses the canvas to draw on, with no scissor: LÖVE resolves the last one's samples now, within the scissor.
---@param canvas? any or a table for `setCanvas`
function host.draw_on(canvas)
  graphics.setScissor()
  graphics.setCanvas(canvas)
end

local function reset_and_call(fn, ...)
  graphics.setStencilTest()
  graphics.setWireframe(false)
  graphics.setColorMask()
  return fn(...)
end

---Calls a function that draws, and leaves LÖVE's state as it was, also after an error. That error then points at
---the caller's caller.
---@param fn function
---@param ... any
---@return any result
function host.isolated(fn, ...)
  graphics.push("all")
  local ok, result = pcall(reset_and_call, fn, ...)
  host.draw_on()
  graphics.pop()
  if not ok then
    error(result, 3)
  end
  return result
end

---Memory that both LÖVE and the FFI can reach. The pointer is good for as long as the data is kept.
---@param type string of an element
---@param count integer
---@return any data
---@return any pointer
function host.buffer(type, count)
  local data = love.data.newByteData(math.max(count, 1) * ffi.sizeof(type))
  return data, ffi.cast(type .. " *", data:getFFIPointer())
end

---Sets one vec4 in a buffer of floats.
---@param floats any
---@param place integer in vec4s, from 0
---@param x number
---@param y number
---@param z number
---@param w number
function host.put(floats, place, x, y, z, w)
  floats[4 * place], floats[4 * place + 1], floats[4 * place + 2], floats[4 * place + 3] = x, y, z, w
end

---A canvas whose size is in pixels, whatever the display's scale and the default filter.
---@param width integer
---@param height integer
---@param settings table as for `newCanvas`
---@return any
function host.canvas(width, height, settings)
  local most = graphics.getSystemLimits().texturesize
  if math.max(width, height) > most then
    host.refuse("hold %d by %d pixels: this GPU's limit is %d a side", width, height, most)
  end
  settings.dpiscale = 1
  local canvas = graphics.newCanvas(width, height, settings)
  if (settings.msaa or 1) ~= math.max(canvas:getMSAA(), 1) then
    host.refuse("take %d samples a pixel: this GPU offers %d", settings.msaa, math.max(canvas:getMSAA(), 1))
  end
  return canvas
end

-- LÖVE 11 has no name for GLSL 4.00, which is the first to reach single samples. Its own function that completes
-- the source is wrapped for the length of this call.
local function new_shader_400(pixel, vertex)
  local complete = graphics._shaderCodeToGLSL
  graphics._shaderCodeToGLSL = function(...)
    local whole_vertex, whole_pixel = complete(...)
    return whole_vertex:gsub("^#version 330", "#version 400"),
      (whole_pixel:gsub("^#version 330", "#version 400"))
  end
  local ok, result = pcall(graphics.newShader, pixel, vertex)
  graphics._shaderCodeToGLSL = complete
  return ok, result
end

local LANGUAGE = "#pragma language glsl3\n"
local AS_IT_IS = "vec4 position(mat4 unused, vec4 corner) { return corner; }"

---@param pixel string
---@param vertex? string by default, that of `host.fill`
---@return any shader
function host.shader(pixel, vertex)
  local reaches_samples = pixel:find("gl_Sample") or pixel:find("\nsample in ")
  pixel, vertex = LANGUAGE .. pixel, LANGUAGE .. (vertex or AS_IT_IS)
  local ok, result
  if reaches_samples then
    ok, result = new_shader_400(pixel, vertex)
  else
    ok, result = pcall(graphics.newShader, pixel, vertex)
  end
  if not ok then
    host.refuse("compile a shader%s:\n%s", reaches_samples and ", which here needs OpenGL 4.0" or "", result)
  end
  return result
end

---Sets a uniform, unless the driver has found it to be unused.
---@param shader any
---@param name string
---@param value any
function host.send(shader, name, value)
  if shader:hasUniform(name) then
    shader:send(name, value)
  end
end

local everything

---Runs the current shader on every pixel within the scissor.
function host.fill()
  everything = everything or graphics.newMesh({ { -1, -1 }, { 3, -1 }, { -1, 3 } }, "triangles", "static")
  graphics.setMeshCullMode("none")
  graphics.draw(everything)
end

---Makes a canvas the one that is drawn on, with no scissor, depth test or blending.
---@param canvas any or a table for `setCanvas`
function host.overwrite(canvas)
  host.draw_on(canvas)
  graphics.setDepthMode()
  graphics.setBlendMode("replace", "premultiplied")
end

return host
