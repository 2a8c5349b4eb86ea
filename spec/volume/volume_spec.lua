local F = require "frustum"
local refuses = require("spec.support.geometry").refuses
local volumes = require "spec.support.volumes"
require "frustum.busted"

describe("a volume", function()
  it("has a size, a box and a range", function()
    local volume =
      F.volume { size = { 3, 2, 1 }, type = "i16", data = { 1, -7, 3, 4, 500, 6 }, spacing = { 2, 3, 0.5 } }
    assert.same({ 3, 2, 1 }, { volume:size() })
    assert.is_close({ { 0, 0, 0 }, { 6, 6, 0.5 } }, { volume:bounds() })
    assert.is_close({ 2, 3, 0.5 }, volume:spacing())
    assert.same({ -7, 500 }, { volume:range() })
    assert.is_close({ { 1, 0, 0 }, { 7, 6, 0.5 } }, {
      F.bounds {
        { volume = volume, transfer = F.transfer { { 0, 1, 1, 1, 1 } }, model = F.translation { 1, 0, 0 } },
      },
    })
  end)

  for _, type in ipairs { "u8", "u16", "i16", "f32" } do
    it("samples " .. type .. " trilinearly between the cells' centers, and clamps", function()
      for _, size in ipairs { { 37, 3, 4 }, { 1, 5, 2 }, { 2, 1, 1 }, { 256, 2, 2 } } do
        local function field(x, y, z)
          return x * 0.5 + 3 * y * z + 2 * z
        end
        local scale = size[1] > 100 and 0 or 2
        local volume = volumes.make(size, function(i, j, k)
          return field(i * scale, j, k)
        end, { type = type })
        for n = 1, 50 do
          local at, position = { n * 0.37 % 1.4 - 0.2, n * 0.61 % 1.4 - 0.2, n * 0.83 % 1.4 - 0.2 }, {}
          for axis = 1, 3 do
            position[axis] = math.max(0, math.min(at[axis] * size[axis] - 0.5, size[axis] - 1))
          end
          assert.is_close(
            field(position[1] * scale, position[2], position[3]),
            volume:sample(at[1], at[2], at[3])
          )
        end
        assert.same({ 0, field((size[1] - 1) * scale, size[2] - 1, size[3] - 1) }, { volume:range() })
      end
    end)
  end

  it("copies tables, arrays and strings", function()
    local array = F.array("u16", { 1, 513 })
    for _, data in ipairs { { 1, 513 }, "\1\0\1\2", F.array("f32", { 1, 513 }), array } do
      local volume = F.volume { size = { 2, 1, 1 }, type = "u16", data = data }
      assert.equal(257, volume:sample { 0.5, 0, 0 })
    end
    local volume = F.volume { size = { 2, 1, 1 }, type = "u16", data = array }
    array[1] = 9
    assert.equal(1, volume:sample(0, 0, 0))
  end)

  it("skips a header", function()
    local options = { size = { 2, 1, 1 }, type = "u16", data = "\9\9\1\0\2\0", skip = 1 }
    assert.same({ 1, 2 }, { F.volume(options):range() })
    options.skip = 2
    assert.error_matches(function()
      F.volume(options)
    end, "2 values expected for size 2 x 1 x 1, got 1")
  end)

  it("scales its stored numbers", function()
    local volume = F.volume { size = { 2, 1, 1 }, type = "u8", data = { 0, 10 }, slope = -2, intercept = 5 }
    assert.same({ -15, 5 }, { volume:range() })
    assert.equal(-5, volume:sample(0.5, 0, 0))
  end)

  it("takes NaN as its lowest value, and infinities as the ends of its range", function()
    local volume =
      F.volume { size = { 5, 1, 1 }, type = "f32", data = { 0 / 0, 2, 7, math.huge, -math.huge } }
    assert.same({ 2, 7 }, { volume:range() })
    assert.same({ 2, 7, 2 }, { volume:sample(0, 0, 0), volume:sample(0.7, 0, 0), volume:sample(1, 0, 0) })
  end)

  it("takes at most 4 times its data's size, whatever its shape", function()
    for _, size in ipairs { { 64, 64, 64 }, { 256, 512, 1 }, { 1, 300, 300 }, { 1, 1, 65536 }, { 2, 2, 30000 } } do
      local data = ("\0"):rep(size[1] * size[2] * size[3])
      collectgarbage()
      local before = collectgarbage "count"
      local volume = F.volume { size = size, type = "u8", data = data }
      assert.is_true((collectgarbage "count" - before) * 1024 < 4 * #data, tostring(volume))
    end
  end)

  it("names what is wrong with its options", function()
    local function options(changes)
      local all = { size = { 2, 2, 1 }, type = "u8", data = "abcd" }
      for key, value in pairs(changes) do
        all[key] = value
      end
      return all
    end
    refuses("4 values expected for size 2 x 2 x 1, got 3", F.volume, options { data = "abc" })
    refuses("'data'", F.volume, options { data = { 1, 2, 3, 256 } })
    refuses("'size'", F.volume, options { size = { 2, 0, 1 } })
    refuses("at most 1073741824 voxels", F.volume, options { size = { 2048, 2048, 2048 } })
    refuses("'type'", F.volume, options { type = "f64" })
    refuses("'spacing'", F.volume, options { spacing = { 1, 0, 1 } })
    refuses("'slope'", F.volume, options { slope = 1e300 })
    refuses("unknown option", F.volume, options { spaceing = 1 })
  end)
end)

describe("a transfer", function()
  it("is linear between its points, constant beyond them, and may jump", function()
    local transfer =
      F.transfer { { -10, 0, 1, 0, 0 }, { 10, 1, 0, 0, 4 }, { 10, 0, 0, 1, 8 }, { 20, 0, 0, 0, 8 } }
    assert.same({ 0, 1, 0, 0 }, { transfer:sample(-math.huge) })
    assert.same({ 0.75, 0.25, 0, 3 }, { transfer:sample(5) })
    assert.same({ 0, 0, 1, 8 }, { transfer:sample(10) })
    assert.same({ 0, 0, 0, 8 }, { transfer:sample(1e300) })
  end)

  it("names a bad point", function()
    refuses("1 to 4096 points expected, got 0", F.transfer, {})
    refuses("'points[1]'", F.transfer, { 1, 2, 3, 4, 5 })
    refuses("got 4 items", F.transfer, { { 0, 1, 1, 1 } })
    refuses("non-negative extinction", F.transfer, { { 0, 1, 1, 1, -1 } })
    refuses("finite number expected, got nan", F.transfer, { { 0 / 0, 1, 1, 1, 1 } })
    refuses("ascending values", F.transfer, { { 1, 1, 1, 1, 1 }, { 0, 1, 1, 1, 1 } })
  end)
end)
