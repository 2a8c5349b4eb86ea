-- A surface of your own: a pane of frosted glass. It looks at what is behind it, and draws that picture bent and
-- blurred. Mirrors, portals and water are written in the same way, and each shows in the others.
local F = require "frustum"
local sl = F.sl

local WIDTH = tonumber(os.getenv("WIDTH")) or 1200
local HEIGHT = math.ceil(WIDTH * 9 / 16)
local IDENTITY = F.mat4()

local frosted = F.shader {
  uniforms = { picture = "texture?", area = { 0, 0, 1, 1 }, drawn = { 0, 0, 1, 1 } },
  fragment = function(v, u)
    local ribs = sl.vec2(sl.sin(v.uv.x * 110) * 0.006, 0)
    local uv = (v.pixel - u.area.xy) / u.area.zw + ribs
    return sl.sample_lod(u.picture, sl.clamp(uv, u.drawn.xy, u.drawn.zw), 0).rgb * F.vec3(0.75, 0.9, 0.88)
      + 0.03
  end,
}

local Pane = {}
Pane.__index = Pane

-- A unit square in the xz plane of its model.
local function new_pane(model)
  local self =
    { draw = { mesh = F.shapes.plane(), model = model, shader = frosted, uniforms = {} }, corners = {} }
  for i, corner in ipairs { { -0.5, 0, -0.5 }, { 0.5, 0, -0.5 }, { 0.5, 0, 0.5 }, { -0.5, 0, 0.5 } } do
    self.corners[i] = model:transform_point(corner)
  end
  self.plane = F.plane(0, 1, 0, 0):transform(model)
  return setmetatable(self, Pane)
end

-- The scene calls this for each view: its camera's own, and those through other surfaces.
function Pane:show(view)
  if view.through == self or not view:sees(self.corners, view.width / 100) then
    return
  end
  local is_in_front = view.camera:eye():dot { self.plane:unpack() } > 0
  local beyond = is_in_front and -self.plane or self.plane
  local picture = view:look(IDENTITY, beyond, math.max(view.width / 400, 1)) -- a small picture is a blurred one
  local uniforms = self.draw.uniforms
  uniforms.picture = picture and picture:texture("bilinear") -- there is none at the deepest level
  uniforms.area, uniforms.drawn = picture and picture.area, picture and picture.uv_range
  view:draw(self.draw)
end

local scene, shadow = F.scene(), F.shadow { light = { -1, 2, 1.2 }, size = math.min(2048, 2 * WIDTH) }

local function add(mesh, position, color, blend)
  local uniforms = { color = color }
  scene:add {
    mesh = mesh,
    model = F.translation(position),
    shader = shadow.shader,
    uniforms = uniforms,
    blend = blend,
  }
end

add(F.shapes.plane { width = 1000, depth = 1000 }, { 0, 0, 0 }, F.srgb("#d8d0c0"))
add(F.shapes.sphere(), { -0.9, 0.5, -1 }, F.srgb("#e04830"))
add(F.shapes.cylinder { radius = 0.3, height = 1.6 }, { 0.4, 0.8, -1.2 }, F.srgb("#3c68c8"))
add(F.shapes.box(), { 1.9, 0.501, 0.2 }, { 1, 0.6, 0.1, 0.35 }, "sorted")
scene:add(
  new_pane(F.translation { 0.1, 0.8, 0 } * F.rotation({ 1, 0, 0 }, math.pi / 2) * F.scaling { 2, 1, 1.4 })
)
scene:add(F.mirror {
  model = F.translation { -2.2, 0.9, -1.6 } * F.rotation({ 0, 1, 0 }, 0.9),
  width = 2.4,
  height = 1.8,
  color = { 0.7, 0.8, 0.9 },
})

local camera = F.perspective { fov_y = 0.6, aspect = WIDTH / HEIGHT, near = 0.1, far = 600 }
  * F.look_at({ 0.6, 1.9, 5.5 }, { 0, 0.6, 0 })
local target = F.target { width = WIDTH, height = HEIGHT, samples = 4 }
shadow:render(scene)
scene:render(target, { camera = camera, clear = F.srgb("#a8c8e8"), uniforms = shadow.uniforms })
assert(target:image():save("out/frosted_glass.png"))
print("out/frosted_glass.png")
