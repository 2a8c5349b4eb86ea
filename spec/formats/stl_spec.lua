local files = require "spec.support.files"

local TRIANGLE = { 0, 0, 0, 1.5, 0, 0, 0, -2, 0.25 }
local FACET =
  "facet normal 0 0 0\n outer loop\n  vertex 0 0 0\n  vertex 1.5e0 0 0\n  vertex 0 -2 0.25\n endloop\nendfacet\n"
local TEXT = "solid part\n" .. FACET .. "endsolid part\n"

local function binary(header, count, triangles)
  local triangle = files.pack("f32", 0, 0, 0, 0, 0, 0, 1.5, 0, 0, 0, -2, 0.25) .. "\0\0"
  return header .. (" "):rep(80 - #header) .. files.pack("u32", count) .. triangle:rep(triangles)
end

describe("STL", function()
  local folder = files.folder_for_block()

  for name, contents in pairs {
    ["text"] = TEXT,
    ["upper-case text with CRLF and a byte order mark"] = "\239\187\191" .. TEXT:upper():gsub("\n", "\r\n"),
    ["text on one line"] = TEXT:gsub("\n", " "),
    ["text with keywords in its name and unreadable normals"] = TEXT:gsub("part", "vertex facet")
      :gsub("normal 0", "normal -1.#IND"),
    ["binary"] = binary("made by hand", 1, 1),
    ["binary that begins with solid"] = binary("solid part", 1, 1),
    ["the same with padding"] = binary("solid part", 1, 1) .. "\n\0\0",
    ["binary that begins like UTF-16"] = binary("\255\254", 1, 1),
  } do
    it("reads " .. name .. ", leaving the normals to the winding", function()
      local draws = folder:load("a.STL", contents)
      assert.same(TRIANGLE, files.corners(draws))
      assert.is_nil(draws[1].mesh:normals())
    end)
  end

  it("reads several solids", function()
    assert.equal(2, folder:load("a.stl", TEXT .. "solid\nendsolid\n" .. TEXT)[1].mesh:triangle_count())
    local draws = folder:load("a.stl", TEXT .. TEXT:gsub("part", "inlet pipe"))
    assert.same({ "part", "inlet pipe" }, { draws[1].name, draws[2].name })
  end)

  it("warns of colors", function()
    assert.same({}, folder:load("a.stl", binary("", 1, 1):sub(1, -3) .. "  ").warnings)
    assert.matches("colors", folder:load("a.stl", binary("COLOR=", 1, 1)).warnings[1])
    assert.matches("colors", folder:load("a.stl", binary("", 1, 1):sub(1, -3) .. "\31\128").warnings[1])
  end)

  it("gives the place of a fault", function()
    assert.equal(
      "offset 80: 4294967295 triangles need 214748364834 bytes, but the file has 134",
      folder:refusal("a.stl", binary("solid", 2 ^ 32 - 1, 1))
    )
    assert.equal(
      "offset 80: 2 triangles need 184 bytes, but the file has 134",
      folder:refusal("a.stl", binary("solid", 2, 1))
    )
    assert.equal('line 6: number expected, got "two"', folder:refusal("a.stl", (TEXT:gsub("%-2", "two"))))
    assert.equal(
      'line 7: "vertex" expected, got "endfacet"',
      folder:refusal("a.stl", (TEXT:gsub("  vertex 0 0 0\n", "")))
    )
  end)

  it("refuses a file that is cut short anywhere", function()
    for _, contents in ipairs { TEXT:sub(1, -12), binary("solid", 2, 2) } do
      for length = 1, #contents - 1 do
        assert.is_string(folder:refusal("a.stl", contents:sub(1, length)))
      end
    end
  end)
end)
