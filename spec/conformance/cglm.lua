-- Our matrices, planes and culls against cglm's. `make conformance` builds the peer and runs this file.
require "frustum.busted"
local F = require "frustum"
local cglm = require "peers.cglm"
local geometry = require "spec.support.geometry"

local function floats(values)
  return F.array("f32", values):bytes()
end

-- `ours` is a list of matrices, projections or planes, and `theirs` the same as packed floats.
local function assert_agree(ours, theirs, tolerance)
  local expected = F.array("f32", theirs):to_table()
  local size = #expected / #ours
  local found = F.array("f64", #expected)
  for i, value in ipairs(ours) do
    found:write((i - 1) * size + 1, value, "columns")
  end
  for i, number in ipairs(expected) do
    assert.is_close(number, found[i], (tolerance or 1e-4) * math.max(1, math.abs(number)), "number " .. i)
  end
end

local function in_cglm_conventions(make, options)
  return {
    make(options),
    make(geometry.merge(options, { depth = "zero_to_one" })),
    make(geometry.merge(options, { depth = "zero_to_one", left_handed = true })),
  }
end

describe("beside cglm", function()
  local random = geometry.random(1)
  local between = random.between

  local function field_of_view()
    return {
      fov_y = between(0.3, 2.5),
      aspect = between(0.5, 2),
      near = between(0.5, 2),
      far = between(10, 50),
    }
  end

  it("projections agree", function()
    for _ = 1, 100 do
      local o = field_of_view()
      assert_agree(
        in_cglm_conventions(F.perspective, o),
        cglm.perspective(floats { o.fov_y, o.aspect, o.near, o.far })
      )

      local l, r, b, t = between(-3, 1), between(2, 3), between(-3, 1), between(2, 3)
      local sides = { left = l, right = r, bottom = b, top = t, near = o.near, far = o.far }
      local packed = floats { l, r, b, t, o.near, o.far }
      assert_agree({ F.perspective(sides) }, cglm.off_axis(packed))
      assert_agree(in_cglm_conventions(F.orthographic, sides), cglm.orthographic(packed))
    end
  end)

  it("views agree", function()
    for _ = 1, 100 do
      local eye, target, up = random.point(5), random.point(5), random.point(5)
      assert_agree(
        { F.look_at(eye, target, up), F.look_at_lh(eye, target, up) },
        cglm.look_at(floats { eye.x, eye.y, eye.z, target.x, target.y, target.z, up:unpack() })
      )
    end
  end)

  it("model matrices and their inverses agree", function()
    for _ = 1, 100 do
      local offset, axis, angle = random.point(5), random.point(5), between(-4, 4)
      local scale = F.vec3(between(0.5, 2), between(-2, -0.5), between(0.5, 2))
      local model = F.compose(offset, F.quat_from_axis_angle(axis, angle), scale)
      assert_agree(
        { model, model:inverse() },
        cglm.model(floats { offset.x, offset.y, offset.z, axis.x, axis.y, axis.z, angle, scale:unpack() })
      )
    end
  end)

  it("planes agree", function()
    for _ = 1, 100 do
      local camera = F.perspective(field_of_view()) * random.rigid(5)
      assert_agree(camera:frustum():planes(), cglm.planes(camera:matrix():bytes "columns"), 1e-3)
    end
  end)

  it("culls keep the same boxes, but for any that all but touch a plane", function()
    local count = 2000
    local data, listed = F.array("f32", 6 * count), F.array("u32", count)
    for i = 1, count do
      local min = random.point(30)
      data:write(6 * i - 5, min):write(6 * i - 2, min + random.point(2) + { 2, 2, 2 })
    end
    local boxes = F.boxes(data)
    for _ = 1, 20 do
      local camera, differs = F.perspective(field_of_view()) * random.rigid(5), {}
      for i = 1, cglm.cull_boxes(camera:matrix():bytes "columns", data:pointer(), count, listed:pointer()) do
        differs[listed[i]] = true
      end
      assert.is_not_nil(next(differs))
      for _, index in ipairs(camera:frustum():cull(boxes):to_table()) do
        differs[index] = not differs[index] or nil
      end
      for index in pairs(differs) do
        assert.is_close(0, geometry.least_reach(geometry.planes(camera:frustum()), boxes:get(index)), 1e-3)
      end
    end
  end)
end)
