---@meta
-- Light for F.shaders.pbr.

---@class frustum
local F = {}

F.environment = require "frustum.pbr.environment"
F.lights = require "frustum.pbr.lights"
