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
    { "a swizzle", function() return getmetatable(F.vec4()).__index, F.vec4(1, 2, 3, 4), "zyx" end },
    { "vec3:rotate", function() return method(F.vec3(1, 2, 3), "rotate", 1, F.vec3(0, 1, 0)) end },
    { "vec3:clamp", function() return method(F.vec3(1, 2, 3), "clamp", 0, F.vec3(1, 1, 1), F.vec3()) end },
    { "quat_from_direction", function() return F.quat_from_direction, { 1, 2, 3 }, { 0, 0, 1 } end },
    { "mat4:translate", function() return method(matrix(), "translate", 1, 2, 3) end },
    { "mat4:set", function() return method(matrix(), "set", 1, 2, 3) end },
    { "segment_sphere", function() return F.segment_sphere, { 0, 0, 1 }, { 0, 0, -1 }, { 0, 0, 0 }, 0.5 end },
    { "closest_points", function()
      return F.closest_points_on_segments, { 0, 0, 1 }, { 0, 0, -1 }, { -1, 1, 0 }, { 1, 1, 0 }
    end },
    { "box", function() return F.box, { { 0, 0, 0 }, { 1, 1, 1 } } end },
    { "box_of", function() return F.box_of, polygon() end },
    { "box_of numbers", function() return F.box_of, numbers() end },
    { "box:merge", function() return method(F.box_of(array()), "merge", { 1, 2, 3 }) end },
    { "box:corners", function() return method(F.box_of(array()), "corners") end },
    { "box:overlaps", function() return method(F.box_of(array()), "overlaps", F.box_of(polygon()), matrix()) end },
    { "array:read", function() return method(F.array("f32", 20), "read", 2, matrix(), "columns") end },
    { "array:select", function() return method(array(), "select", numbers(), 0, 2) end },
    { "add_scaled", function() return method(array(), "add_scaled", { 1, 2, 3 }, 0.5) end },
    { "compose_all", function() return F.compose_all, array(), F.quat(), numbers() end },
    { "mul_all", function() return F.mul_all, camera(), F.compose_all(array()) end },
    { "flatten", function() return F.flatten, F.compose_all(array()), { 0, 1, 1, 3 } end },
    { "skin", function()
      return F.skin, array(), { 1, 2, 4, 1 }, { 0.5, 0.25, 0.25, 0 }, F.compose_all(array())
    end },
    { "skin_normals", function() return F.skin_normals, numbers(), { 1, 1, 1, 1 }, { 1, 0, 0, 0 }, matrix() end },
    { "skin_tangents", function() return F.skin_tangents, array(), { 1, 1, 1, 1 }, { 1, 0, 0, 0 }, matrix() end },
    { "pinhole", function()
      return F.pinhole, { fx = 5, fy = 5, cx = 3, cy = 2, width = 8, height = 6, near = 1, far = 9 }
    end },
    { "slice", function() return method(camera(), "slice", 2, 7) end },
    { "cascades", function()
      return F.cascades, { camera = camera(), light = { 1, 2, 3 }, count = 2, size = 64, casters = F.box_of(array()) }
    end },
    { "frustum", function() return F.frustum, view():planes() end },
    { "union", function() return method(view(), "union", view():transform(matrix())) end },
    { "set:clear", function() return method(boxes(), "clear", 2) end },
    { "set:bounds", function() return method(boxes(), "bounds") end },
    { "set:update by matrices", function()
      return method(boxes(), "update", F.box_of(array()), F.compose_all(array():bytes():rep(10)))
    end },
    { "overlapping_sphere", function() return method(F.bvh(boxes()), "overlapping_sphere", { 0, 0, 0 }, 2) end },
    { "overlapping_box", function() return method(boxes(), "overlapping_box", F.box_of(array())) end },
    { "raycast_all", function()
      return method(F.bvh(boxes()), "raycast_all", { 0, 0, 5 }, { 0, 0, -1 }, 0, 99, nil, F.array("f64", 40))
    end },
    { "a long raycast_all", function()
      local many = F.spheres(F.array("f32", { 0, 0, 0, 1 }):bytes():rep(1100))
      return method(many, "raycast_all", { 0, 0, 5 }, { 0, 0, -1 })
    end },
    { "cull candidates", function() return method(view(), "cull", boxes(), { 3, 1, 2 }) end },
    { "sort", function() return method(camera(), "sort", boxes(), { 3, 2, 1 }) end },
    { "screen_sizes", function() return method(camera(), "screen_sizes", boxes(), nil, 99) end },
    { "cull", function() return method(view(), "cull", F.bvh(boxes())) end },
  }
end
