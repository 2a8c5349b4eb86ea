-- What each shader was made from, for the back ends that translate it. A value must not refer to its shader, as
-- LuaJIT would then never collect either.

---@class frustum.shader.traced
---@field fragment table<integer, frustum.shader.node> by the slot of each output
---@field vertex table<integer, frustum.shader.node>
---@field uniforms frustum.shader.uniforms
---@field varyings table<string, { slot: integer, type: string }>
---@field attributes frustum.shader.attributes

---@type table<frustum.shader, frustum.shader.traced>
local traced = setmetatable({}, { __mode = "k" })

return traced
