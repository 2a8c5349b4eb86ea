---@meta
-- Checking passes and draws without drawing them.

---@class frustum
local F = {}

---Raises what `target:render` would for a pass, and lists its draws. For a target written in Lua.
---@param pass frustum.pass
---@param out? table[]
---@return table[] draws the pass's own tables, in order and without nesting
function F.check_pass(pass, out) end

---The same for a draw or a list of draws. Uniforms may be missing, as a pass can still give them.
---@param draws frustum.draw|frustum.volume_draw|frustum.draw_list
---@param out? table[]
---@return table[] draws
function F.check_draws(draws, out) end
