---@meta

---@class frustum
local F = {}

F.load_image = require "frustum.formats.load_image"
F.load_model = require "frustum.formats.load_model"
