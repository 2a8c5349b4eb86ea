-- Reads what examples/data_set.lua writes with NumPy, and its PNG and JPEG files with VTK.
local files = require "spec.support.files"
local json = require "dkjson"
local process = require "spec.support.process"

describe("a data set", function()
  local folder = files.folder_for_block()
  local found

  setup(function()
    local prefix = process.quote(folder.path .. "/set")
    local lua = os.getenv "LUA" or "lua5.4"
    assert(select(2, process.shell(("WIDTH=320 %s examples/data_set.lua %s"):format(lua, prefix))))
    local output = process.shell("/usr/bin/python3 spec/conformance/data_set.py " .. prefix)
    found = assert(json.decode(output), output)
  end)

  it("has arrays of the right shapes and types", function()
    assert.same({ "(240, 320) float32", "(240, 320, 4) float32", "(240, 320) uint16" }, found.arrays)
  end)

  it("reprojects from each view into each other, to within 0.01 pixel", function()
    assert.equal(6, #found.pairs)
    for _, pair in ipairs(found.pairs) do
      assert.is_true(pair.count > 5000)
      assert.is_true(pair.round_trip < 0.01, pair.round_trip)
      assert.is_true(pair.from_geometry < 0.01, pair.from_geometry)
    end
  end)

  it("has normals that are those of the table's top", function()
    assert.is_true(found.normal_error < 1e-3, found.normal_error)
  end)

  it("has the same depth in millimeters, and masks just where there is depth", function()
    assert.same({ 0, 0 }, { found.wrong_millimeters, found.wrong_masks })
    assert.same({ 0, 1, 2, 3, 4 }, found.ids)
  end)

  it("has a JPEG that is close to its PNG", function()
    assert.is_true(found.jpeg_error < 1, found.jpeg_error)
  end)
end)
