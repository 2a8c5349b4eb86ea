local F = require "frustum"
local fixtures = require "spec.calls.fixtures"

local array, image, method, drawn = fixtures.array, fixtures.image, fixtures.method, fixtures.drawn

return function(folder)
  folder:write("b.png", image():encode("png"))
  folder:write("a.jpg", require("spec.support.pictures").jpeg { 9, 99, 199 })
  -- stylua: ignore
  return {
    { "image", function() return F.image, { width = 2, height = 6, format = "r32f", data = array() } end },
    { "image:set", function() return method(image(), "set", 1, 1, 0.1, 0.2, 0.3, 0.4) end },
    { "image:blur", function() return method(image(), "blur", 1.5) end },
    { "image:resize", function() return method(image(), "resize", 7, 1) end },
    { "image:encode", function() return method(drawn():depth_image(), "encode", "png", { range = { 0, 1 } }) end },
    { "image:encode as JPEG", function()
      return method(image(), "encode", "jpeg", { quality = 50, background = { 1, 1, 1 } })
    end },
    { "image:encode in 16 bits", function()
      return method(drawn():depth_image(), "encode", "png", { bits = 16, scale = 9 })
    end },
    { "image:encode as npy", function() return method(image(), "encode", "npy") end },
    { "image:version", function() return method(image(), "version") end },
    { "load_image as floats", function()
      return F.load_image, folder.path .. "/b.png", { format = "rgba32f", scale = 2 }
    end },
    { "image:save", function() return method(image(), "save", folder.path .. "/saved.png") end },
    { "load_image of PNG", function() return F.load_image, folder.path .. "/b.png", { format = "rgba8" } end },
    { "load_image of JPEG", function() return F.load_image, folder.path .. "/a.jpg" end },
  }
end
