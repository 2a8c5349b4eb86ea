require "frustum.busted"
local F = require "frustum"
local geometry = require "spec.support.geometry"

local refuses = geometry.refuses

describe("array", function()
  it("holds the whole range of each integer type, and nothing else", function()
    local ranges = {
      i8 = { -128, 127 },
      u8 = { 0, 255 },
      i16 = { -32768, 32767 },
      u16 = { 0, 65535 },
      i32 = { -2 ^ 31, 2 ^ 31 - 1 },
      u32 = { 0, 2 ^ 32 - 1 },
      i64 = { 1 - 2 ^ 53, 2 ^ 53 - 1 },
      u64 = { 0, 2 ^ 53 - 1 },
    }
    for type, range in pairs(ranges) do
      local a = F.array(type, range)
      assert.same(range, F.array(type, a:bytes()):to_table())
      assert.same({ type, 2 * tonumber(type:sub(2)) / 8 }, { a:type(), #a:bytes() })
      for _, bad in ipairs { range[1] - 1, range[2] + 1, 0.5, 0 / 0, math.huge } do
        refuses("expected at element 2", a.write, a, 1, { 1, bad })
      end
      assert.same(range, a:to_table())
    end
  end)

  it("is indexed from 1, like a table", function()
    local a = F.array("f32", 3)
    a[2] = 0.1
    assert.same({ 0, 13421773 / 2 ^ 27, 0, 3 }, { a[1], a[2], a[3], #a })
    assert.same({}, { a[0], a[4], a[1.5], a.nothing })
    assert.equal("7", tostring(F.array("u8", { 7 })[1]))
    refuses("integer from 1 to 3 expected, got 4", function()
      a[4] = 1
    end)
    refuses("number expected, got string", function()
      a[1] = "1"
    end)
  end)

  it("packs little-endian, and converts other arrays", function()
    assert.equal("\1\2\0\0\128\63", F.array("u16", { 513 }):bytes() .. F.array("f32", { 1 }):bytes())
    assert.same({ 1, 200 }, F.array("u8", F.array("f64", { 1, 200 })):to_table())
    refuses("4 bytes each expected, got 5 bytes", F.array, "f32", "12345")
    refuses("number expected at element 2, got table", F.array, "f32", { 1, {} })
    refuses("'count'", F.array, "f32", 2 ^ 40)
  end)

  it("reads strided, swapped and normalized records", function()
    local bytes = "x\0\1\255\254..\128\0\127\255"
    local layout = { from = "i16", offset = 1, stride = 6, components = 2, big_endian = true }
    assert.same({ 1, -2, -32768, 32767 }, F.array("i16", bytes, layout):to_table())
    assert.same({ 1, -2 }, F.array("f32", bytes, geometry.merge(layout, { count = 1 })):to_table())
    assert.same(
      { 1 / 32767, -2 / 32767, -1, 1 },
      F.array("f64", bytes, geometry.merge(layout, { normalized = true })):to_table()
    )
    refuses(
      "'count' (integer from 0 to 2 expected, got 3)",
      F.array,
      "f32",
      bytes,
      geometry.merge(layout, { count = 3 })
    )
    refuses("expected at element 2, got -2", F.array, "u32", bytes, layout)
    refuses("'offset'", F.array, "u8", bytes, { offset = 12 })
    refuses("unknown option", F.array, "u8", bytes, { strde = 2 })
    local long = F.array("f32", ("\1\2\3-"):rep(1000), { from = "u8", components = 3, stride = 4 })
    assert.equal(("\1\2\3"):rep(1000), F.array("u8", long):bytes())
  end)

  it("takes whole values at an element", function()
    local a = F.array("f32", 20)
    a:write(1, F.vec2(1, 2)):write(3, { x = 3, y = 4 }):write(5, F.translation { 7, 8, 9 }, "columns")
    assert.same({ 1, 2, 3, 4, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 7, 8, 9, 1 }, a:to_table())
    assert.equal(
      geometry.square_lens():matrix():bytes "rows",
      a:write(5, geometry.square_lens(), "rows"):bytes():sub(17)
    )
    refuses("'layout'", a.write, a, 1, F.mat4())
    refuses("integer from 1 to 5 expected, got 6", a.write, a, 6, F.mat4(), "rows")
  end)

  it("gathers items, into either of its inputs too", function()
    local function source()
      return F.array("u32", { 1, 2, 3, 4, 5, 6 })
    end
    for _, indices in ipairs { { 3, 1 }, { 2, 3 }, { 1, 1, 1 }, {} } do
      local expected = {}
      for i, index in ipairs(indices) do
        expected[2 * i - 1], expected[2 * i] = 2 * index - 1, 2 * index
      end
      local a, list = source(), source():update(indices)
      assert.same(expected, a:gather(indices, 2):to_table())
      assert.same(expected, a:gather(list, 2, list):to_table())
      assert.same(expected, a:gather(indices, 2, a):to_table())
    end
  end)

  it("changes only its length as an out, and nothing on misuse", function()
    local a, out = F.array("f32", { 5, 6, 7 }), F.array("f32", 2)
    local pointer = out:pointer()
    a:gather({ 3 }, 1, out)
    refuses("integer from 1 to 3 expected at element 2, got 4", a.gather, a, { 1, 4 }, 1, out)
    refuses("got 0", a.gather, a, { 0 }, 1, out)
    refuses("room for 3 elements expected, got a capacity of 2", a.gather, a, { 1, 2, 3 }, 1, out)
    refuses("f32 array expected, got u8 array", a.gather, a, { 1 }, 1, F.array("u8", 9))
    assert.same({ { 7 }, 2, pointer }, { out:to_table { 1, 2, 3 }, out:capacity(), out:pointer() })
    assert.same({ 6, 5 }, a:gather({ 2, 1 }, 1, out):to_table())
  end)
end)
