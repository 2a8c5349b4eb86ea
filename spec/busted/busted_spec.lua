require "frustum.busted"
local F = require "frustum"
local process = require "spec.support.process"

local function failure_of(assertion, ...)
  local passed, problem = pcall(function(...)
    assert[assertion](...)
  end, ...)
  assert.is_false(passed)
  return tostring(problem)
end

local function assert_says(text, assertion, ...)
  assert.matches(text, failure_of(assertion, ...), 1, true)
end

describe("assert.is_close", function()
  it("takes an absolute tolerance, 1e-6 by default", function()
    assert.is_close(1, 1 + 9e-7)
    assert.is_not_close(1, 1 + 2e-6)
    assert.is_close(1000, 1000.5, 0.5)
    assert.is_not_close(1000, 1000.5, 0.4)
  end)

  it("finds NaN close to nothing, and an infinity to itself alone", function()
    assert.is_not_close(0 / 0, 0 / 0, 1e308)
    assert.is_not_close({ 0 / 0 }, { 1 })
    assert.is_close(math.huge, math.huge)
    assert.is_not_close(math.huge, -math.huge)
  end)

  it("names each part that differs, is missing or is extra", function()
    assert_says("a[2]: expected 2, got 2.5", "is_close", { a = { 1, 2 } }, { a = { 1, 2.5 } })
    assert_says("[2]: expected 2, got nil", "is_close", { 1, 2 }, { 1 })
    assert_says('b: expected nil, got "%s"', "is_close", {}, { b = "%s" })
    assert_says("and 2 more", "is_close", { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 }, {})
    assert_says("round 7", "is_close", 1, 2, nil, "round 7")
  end)

  it("names the component of each value type", function()
    assert_says("y: expected 2, got 3", "is_close", F.vec2(1, 2), F.vec2(1, 3))
    assert_says("z: expected 3, got 4", "is_close", F.vec3(1, 2, 3), F.vec3(1, 2, 4))
    assert_says("w: expected 4, got 5", "is_close", F.vec4(1, 2, 3, 4), F.vec4(1, 2, 3, 5))
    assert_says("w: expected 1, got -1", "is_close", F.quat(0, 0, 0, 1), F.quat(0, 0, 0, -1))
    assert_says("d: expected 1, got 2", "is_close", F.plane(0, 1, 0, 1), F.plane(0, 1, 0, 2))
    assert_says("get(2, 4): expected 0, got 5", "is_close", F.mat4(), F.translation { 0, 5, 0 })
    assert_says("[2]: expected 2, got 3", "is_close", F.array("u8", { 1, 2 }), F.array("f32", { 1, 3 }))
    assert_says("expected vec4, got quat", "is_close", F.vec4(0, 0, 0, 1), F.quat(0, 0, 0, 1))
  end)

  it("compares projections by their matrices, and frustums by their planes", function()
    local function lens(far)
      return F.perspective { fov_y = math.pi / 2, aspect = 1, near = 1, far = far }
    end
    assert.is_close(lens(3), lens(3))
    assert.is_close(lens(3):frustum(), lens(3):frustum())
    assert_says("get(3, 3): expected -2, got -1.5", "is_close", lens(3), lens(5))
    assert_says("[6].d: expected 3, got 5", "is_close", lens(3):frustum(), lens(5):frustum())
    assert.is_not_close(lens(math.huge):frustum(), lens(3):frustum())
  end)

  it("lets a plain table stand for a value, on either side", function()
    assert.is_close({ 1, 2, 3 }, F.vec3(1, 2, 3))
    assert.is_close(F.vec3(1, 2, 3), { x = 1, y = 2, z = 3 })
    assert.is_close({ 1, 0, 0, 7, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 }, F.translation { 7, 0, 0 })
    assert.is_not_close({ 1, 2 }, F.vec3(1, 2, 3))
    assert.is_not_close({ 1, 2, 3, 4 }, F.vec3(1, 2, 3))
  end)

  it("names the pixel and channel of an image", function()
    local a, b = F.image { width = 3, height = 2 }, F.image { width = 3, height = 2, format = "rgba32f" }
    assert.is_close(a, b)
    b:set(2, 1, 0, 0.5, 0, 0)
    assert_says("pixel(2, 1).g: expected 0, got 0.5", "is_close", a, b)
    assert_says("expected 3x2 pixels, got 2x3", "is_close", a, F.image { width = 2, height = 3 })
  end)

  it("follows cycles once", function()
    local a, b = { 1 }, { 1 }
    a.next, b.next = a, b
    assert.is_close(a, b)
  end)

  it("refuses a bad tolerance and two nils", function()
    assert_says("bad argument 'tolerance'", "is_close", 1, 1, "oops")
    assert_says("bad argument 'expected'", "is_close", nil, nil)
  end)
end)

describe("assert.matches_image", function()
  local base, path

  local function row(...)
    return F.image { width = select("#", ...) / 4, height = 1, format = "srgb8", data = string.char(...) }
  end

  local function exists(suffix)
    return F.load_image(base .. suffix) ~= nil
  end

  before_each(function()
    base = os.tmpname()
    path = base .. ".png"
    assert.matches_image(path, row(90, 90, 90, 255, 9, 9, 9, 0), { update = true })
  end)

  after_each(function()
    for _, suffix in ipairs { "", ".png", ".actual.png", ".diff.png" } do
      os.remove(base .. suffix)
    end
  end)

  it("allows two levels, or the tolerance and outliers given", function()
    assert.matches_image(path, row(92, 90, 88, 255, 9, 9, 9, 0))
    assert.is_not.matches_image(path, row(93, 90, 90, 255, 9, 9, 9, 0))
    assert.is_not.matches_image(path, row(90, 90, 90, 255, 9, 9, 9, 1), { tolerance = 0 })
    assert.matches_image(path, row(99, 90, 90, 255, 9, 9, 9, 0), { tolerance = 9 })
    assert.matches_image(path, row(0, 0, 0, 255, 9, 9, 9, 0), { outliers = 0.5 })
    assert.is_not.matches_image(path, row(0, 0, 0, 255, 9, 9, 9, 0), { outliers = 0.49 })
  end)

  it("ignores the color of transparent pixels", function()
    assert.matches_image(path, row(90, 90, 90, 255, 255, 0, 0, 0), { tolerance = 0 })
  end)

  it("compares every format as it looks when saved", function()
    local linear = F.image { width = 2, height = 1, format = "rgba32f" }
    local gray = ((90 / 255 + 0.055) / 1.055) ^ 2.4
    linear:set(0, 0, gray, gray, gray, 1)
    assert.matches_image(path, linear, { tolerance = 0 })
  end)

  it("writes the actual picture and the differences, and removes them on success", function()
    local changed = row(90, 90, 90, 255, 9, 9, 9, 200)
    assert_says(
      "1 of 2 pixels differ by more than 2 levels, the worst by 200",
      "matches_image",
      path,
      changed
    )
    assert.is_close(changed, F.load_image(base .. ".actual.png"), 0)
    assert.is_close(row(45, 45, 45, 255, 255, 0, 0, 255), F.load_image(base .. ".diff.png"), 0)
    assert.matches_image(path, row(90, 90, 90, 255, 9, 9, 9, 0))
    assert.is_false(exists ".actual.png" or exists ".diff.png")
  end)

  it("fails on another size", function()
    assert_says("it is 1x1 and the golden one is 2x1", "matches_image", path, row(90, 90, 90, 255))
  end)

  it("fails on a missing golden image, and does not make one", function()
    os.remove(path)
    assert_says("missing", "matches_image", path, row(0, 0, 0, 0))
    assert_says("missing", "is_not_matches_image", path, row(0, 0, 0, 0))
    assert.is_false(exists ".png")
  end)

  it("updates when the environment says so", function()
    local source = [[require "frustum.busted"
      require("luassert").matches_image(%q, require("frustum").image { width = 5, height = 1 })]]
    assert.same({ "", true }, { process.run(source:format(path), { FRUSTUM_UPDATE_IMAGES = "1" }) })
    assert.equal(5, (F.load_image(path):size()))
  end)

  it("names a bad argument", function()
    assert_says("bad argument 'path'", "matches_image", row(0, 0, 0, 0), path)
    assert_says("bad argument 'image'", "matches_image", path, {})
    assert_says("unknown option", "matches_image", path, row(0, 0, 0, 0), { tolerence = 1 })
  end)
end)
