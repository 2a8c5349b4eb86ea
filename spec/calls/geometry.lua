local F = require "frustum"
local fixtures = require "spec.calls.fixtures"

local matrix, camera, view, numbers = fixtures.matrix, fixtures.camera, fixtures.view, fixtures.numbers
local array, polygon, boxes, method = fixtures.array, fixtures.polygon, fixtures.boxes, fixtures.method

return function()
  -- stylua: ignore
  return {
    { "vec3", function() return F.vec3, 1, 2, 3 end },
    { "vector operator", function()
      return getmetatable(F.vec3()).__add, F.vec3(1, 2, 3), { x = 1, y = 0, z = 2 }
    end },
    { "tostring", function() return getmetatable(view()).__tostring, view() end },
    { "slerp", function() return method(F.quat(0, 0, 0, 1), "slerp", F.quat(0, 1, 0, 0), 0.3) end },
    { "mat4", function() return F.mat4, matrix():to_table "rows", "rows" end },
    { "compose", function() return F.compose, { 1, 2, 3 }, F.quat(0, 0, 0, 1), { 1, 2, 1 } end },
    { "decompose", function() return method(matrix(), "decompose") end },
    { "a failure", function() return method(F.scaling(0), "inverse") end },
    { "transform_points", function() return method(matrix(), "transform_points", numbers()) end },
    { "transform_box", function() return method(matrix(), "transform_box", { 0, 0, 0 }, { 1, 1, 1 }) end },
    { "ray_triangle", function()
      return F.ray_triangle, { 0, 0, 1 }, { 0, 0, -1 }, { -1, -1, 0 }, { 1, -1, 0 }, { 0, 1, 0 }
    end },
    { "array", function() return F.array, "f64", numbers() end },
    { "array of records", function()
      return F.array, "f32", ("\1\2\3"):rep(9), { from = "u16", offset = 1, stride = 5, components = 2,
        count = 3, big_endian = true, normalized = true }
    end },
    { "array:write", function() return method(array(), "write", 2, { 1, 2, 3 }) end },
    { "array:to_table", function() return method(array(), "to_table") end },
    { "array:gather", function() local a = array() return method(a, "gather", F.array("u32", { 2, 1 }), 3, a) end },
    { "perspective", function()
      return F.perspective, { left = -1, right = 2, bottom = -1, top = 1, near = 1, far = 9,
        reversed = true, flip_y = true, left_handed = false, depth = "zero_to_one" }
    end },
    { "orthographic", function()
      return F.orthographic, { left = -2, right = 2, bottom = -2, top = 2, near = -5, far = 9 }
    end },
    { "projection", function() return F.projection, camera():matrix(), { depth = "minus_one_to_one" } end },
    { "oblique", function() return method(camera(), "oblique", F.plane(0, -1, 0, 0.5)) end },
    { "ray", function() return method(camera(), "ray", 1, 2, 8, 8) end },
    { "unproject", function() return method(camera(), "unproject", 1, 2, 0.5, 8, 8) end },
    { "crop", function() return method(camera(), "crop", 1, 2, 3, 4, 8, 8) end },
    { "clip_line", function() return F.clip_line, { 0, 0, 0, 1 }, { 3, 0, 0, 1 }, "zero_to_one" end },
    { "clip_polygon", function()
      return F.clip_polygon, { { 0, 0, 0, 1, 7 }, { 3, 0, 0, 1, 8 }, { 0, 3, 0, 1, 9 } }, camera()
    end },
    { "a long polygon", function()
      local long = {}
      for i = 1, 600 do long[i] = { 99, i, i % 2 } end
      return method(view(),
        "clip_polygon", long)
    end },
    { "corners", function() return method(view(), "corners") end },
    { "through", function() return method(view(), "through", polygon()) end },
    { "intersects_box", function()
      return method(view(), "intersects_box", { 0, 0, 0 }, { 9, 1, 1 }, matrix())
    end },
    { "spheres", function() return F.spheres, { 0, 0, 0, 1, 9, 9, 9, 2 } end },
    { "set:set", function() return method(boxes(), "set", 2, { 0, 0, 0 }, { 1, 1, 1 }, matrix()) end },
    { "set:update", function() return method(F.spheres(1), "update", { 1, 2, 3, 4 }) end },
    { "bvh", function() return F.bvh, boxes() end },
    { "bvh:raycast", function() return method(F.bvh(boxes()), "raycast", { 0, 0, 5 }, { 0, 0, -1 }, 0) end },
    { "cull", function() return method(view(), "cull", F.bvh(boxes())) end },
  }
end
