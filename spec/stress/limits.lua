-- What is past a limit is refused at once. Each case runs in a process that has little memory and time.
local F = require "frustum"
local process = require "spec.support.process"

local PRELUDE = [[
  local F = require "frustum"
  local camera = F.perspective { fov_y = 1, aspect = 1, near = 0.1, far = 9 }
  local mesh, target = F.shapes.box(), F.target { width = 4, height = 4 }
  local function many(count, item) local list = {} for i = 1, count do list[i] = item end return list end
  local function nested(depth, count, item) for _ = 1, depth do item = many(count, item) end return item end
  local function render(draws) return target:render { camera = camera, draws } end
  local function volume() return F.volume { size = { 1, 1, 1 }, type = "u8", data = "a" } end
  local cycle = {} cycle[1], cycle[2] = cycle, cycle
]]

-- stylua: ignore
local CASES = {
  { "to 1073741824", [[F.array("f64", 2 ^ 30 + 1)]] },
  { "at most 1073741824 elements", [[F.array("u8", 2 ^ 16):gather(many(2 ^ 15, 1), 2 ^ 16)]] },
  { "to 134217728", [[F.boxes(2 ^ 27 + 1)]] },
  { "3 to 64 points", [[camera:frustum():through(many(65, F.vec3()))]] },
  { "at most 256 numbers a vertex", [[F.clip_polygon(many(3, many(257, 1)), camera)]] },
  { "to 16384", [[F.image { width = 16385, height = 16384 }]] },
  { "to 16384", [[target:image():resize(16384, 16385)]] },
  { "to 16384", [[target:image():blur(1e9)]] },
  { "to 16384", [[F.target { width = 16384, height = 16385 }]] },
  { "to 16384", [[F.occlusion { width = 16385, height = 16384 }]] },
  { "to 16384", [[F.shadow { light = { 0, 1, 0 }, size = 16385 }]] },
  { "at most 536870912 in all", [[F.target { width = 16384, height = 16384, samples = 4 }]] },
  { "at most 1073741824 voxels", [[F.volume { size = { 1024, 1024, 1025 }, type = "u8", data = "" }]] },
  { "1 to 4096 points", [[F.transfer(many(4097, { 0, 0, 0, 0, 0 }))]] },
  { "to 2048", [[F.shapes.plane { segments = 1e6 }]] },
  { "at most 8 planes", [[render { mesh = mesh, clip_planes = many(9, F.plane(1, 0, 0, 0)) }]] },
  { "at most 1024 expected", [[render { mesh = mesh, line_width = 1025 }]] },
  { "to 16777216", [[target:render { scissor = { 0, 0, 2 ^ 24 + 1, 1 } }]] },
  { "at most 1024 volumes", [[render(many(1025, { volume = volume(), mode = "iso", level = 1 }))]] },
  { "at most 32 deep", [[render(nested(32, 1, { mesh = mesh }))]] },
  { "at most 32 deep", [[render(cycle)]] },
  { "at most 32 deep", [[F.bounds(cycle)]] },
  { "at most 4194304 draws", [[render(nested(30, 9, { mesh = mesh }))]] },
  { "at most 4194304 draws", [[F.occlusion({ width = 4, height = 4 }):render { camera = camera, nested(30, 9, {}) }]] },
  { "at most 4194304 draws", [[F.bounds(nested(30, 9, {}))]] },
  { "at most 4194304", [[F.scene():add(nested(30, 9, { mesh = mesh }))]] },
  { "at most 32 deep", [[F.scene():add(cycle)]] },
  { "to 32", [[F.scene():render(target, { camera = camera, recursion = 33 })]] },
  { "at most 100000", [[F.shader { fragment = function(v) local x = v.depth while true do x = F.sl.sin(x) end end }]] },
  { "overflow", [[F.shader { fragment = function() local function again() return 1 + again() end again() end }]] },
  { "overflow", [[local v = F.vec3() v = v * setmetatable({}, { __mul = getmetatable(v).__mul })]] },
  { "overflow", [[local _ = F.mat4() * setmetatable({}, { __mul = function(a, b) return a * b end })]] },
  { "not enough memory", [[F.target { width = 16384, height = 16384 }]] },
}

describe("with 256 MiB and 20 seconds #unsanitized", function()
  for _, case in ipairs(CASES) do
    it(case[2] .. " is refused", function()
      local source = ("%s print(select(2, pcall(function() %s end))) render { mesh = mesh }"):format(
        PRELUDE,
        case[2]
      )
      local output, ok = process.run(source, { FRUSTUM_THREADS = 1 }, "ulimit -v 262144; ulimit -t 20;")
      assert.is_true(ok, output)
      assert.matches(case[1], output, 1, true)
    end)
  end
end)

describe("dropped objects", function()
  for name, make in pairs {
    targets = function()
      return F.target { width = 1024, height = 1024 }
    end,
    arrays = function()
      return F.array("f32", 2 ^ 21)
    end,
  } do
    it("take bounded memory, though the collector has much else to mark: " .. name, function()
      local live, peak = {}, 0
      for i = 1, 1e5 do
        live[i] = { i }
      end
      collectgarbage()
      local start = collectgarbage "count"
      for _ = 1, 60 do
        make()
        peak = math.max(peak, collectgarbage "count")
      end
      assert.is_true(
        peak < 4 * start + 2 ^ 16,
        ("%d KiB after %d"):format(math.floor(peak), math.floor(start))
      )
      assert.equal(1e5, #live)
    end)
  end
end)
