local F = require "frustum"
require "frustum.busted"
local garbage_of = require "spec.support.garbage_of"
local reference = require "spec.support.filtering"
local refuses = require("spec.support.geometry").refuses

describe("image", function()
  it("starts as transparent black sRGB", function()
    local image = F.image { width = 3, height = 2 }
    assert.same({ 3, 2, "srgb8" }, { (image:size()), select(2, image:size()), image:format() })
    assert.equal(("\0"):rep(24), image:bytes())
  end)

  it("stores linear colors as sRGB or linear bytes, top row first", function()
    for format, bytes in pairs { srgb8 = "\188\0\255\128", rgba8 = "\128\0\255\128" } do
      local image = F.image { width = 1, height = 2, format = format }
      image:set(0, 1, 0.5, 0 / 0, 7, 0.5)
      assert.equal("\0\0\0\0" .. bytes, image:bytes())
    end
  end)

  it("gives every byte back through get and set", function()
    local image = reference.every_byte("srgb8")
    local copy = F.image { width = 256, height = 1 }
    for x = 0, 255 do
      copy:set(x, 0, image:get(x, 0))
      assert.is_close(reference.decode(x / 255), (image:get(x, 0)), 1e-12)
    end
    assert.equal(image:bytes(), copy:bytes())
  end)

  it("holds floats and ids", function()
    local floats = F.image { width = 1, height = 1, format = "rgba32f", data = { -2, 0.25, 1e6, 0 } }
    assert.same({ -2, 0.25, 1e6, 0 }, { floats:get(0, 0) })
    local depth = F.image { width = 2, height = 1, format = "r32f", data = F.array("f64", { 0.5, 3 }) }
    assert.same({ 3, 3, 3, 1 }, { depth:get(1, 0) })
    local ids = F.image { width = 1, height = 1, format = "r32u" }
    ids:set(0, 0, 4294967295)
    assert.equal(4294967295, (ids:get(0, 0)))
  end)

  it("copies", function()
    local image = F.image { width = 1, height = 1, data = "abcd" }
    local copy, out = image:copy(), F.image { width = 1, height = 1 }
    assert.equal(out, image:copy(out))
    image:set(0, 0, 0, 0, 0)
    assert.same({ "abcd", "abcd" }, { copy:bytes(), out:bytes() })
  end)

  it("names what is wrong", function()
    local image, ids = F.image { width = 2, height = 2 }, F.image { width = 2, height = 2, format = "r32u" }
    refuses("'width'", F.image, { width = 16385, height = 1 })
    refuses("'format'", F.image, { width = 1, height = 1, format = "rgb" })
    refuses(
      "4 u8 values for a 1x1 srgb8 image expected, got 3",
      F.image,
      { width = 1, height = 1, data = "abc" }
    )
    refuses("'data'", F.image, { width = 1, height = 1, data = { 0, 0, 0, 256 } })
    refuses("integer from 0 to 1 expected, got 2", image.get, image, 2, 0)
    refuses("'g'", image.set, image, 0, 0, 1)
    refuses("2x2 srgb8 image expected, got 2x2 r32u", image.copy, image, ids)
    refuses("'sigma'", image.blur, image, -1)
    refuses("'sigma'", image.blur, image, 0 / 0)
    refuses("ids cannot be averaged", ids.blur, ids, 1)
    refuses("'height'", image.resize, image, 1, 0)
  end)
end)

describe("srgb", function()
  it("gives linear colors", function()
    assert.is_close({ 1, reference.decode(128 / 255), 0, 1 }, F.srgb "#FF8000")
    assert.is_close({ 0, 1, reference.decode(0.2), 0.4 }, F.srgb "#0f36")
    assert.is_close({ 0, 0, 0, 0.2 }, F.srgb "#00000033")
  end)

  it("refuses other text", function()
    for _, text in ipairs { "", "#", "ff8000", "#ff800", "#gg8000", "#ff8000\0", 7 } do
      refuses("'color'", F.srgb, text)
    end
  end)
end)

local function gaussian(sigma)
  return function(position)
    local weights = {}
    for source = math.floor(position - 6 * sigma), math.ceil(position + 6 * sigma) do
      weights[source] = math.exp(-0.5 * ((source - position) / sigma) ^ 2)
    end
    return weights
  end
end

describe("blur", function()
  for _, sigma in ipairs { 0.3, 1, 3, 3.1, 7, 40, 900 } do
    it("is a Gaussian weighted by alpha, at sigma " .. sigma, function()
      local image = reference.random_image(37, 19, "rgba32f", 1)
      local expected = reference.filtered(image, 37, 19, gaussian(sigma), gaussian(sigma))
      assert.is_close(expected, image:blur(sigma), 2e-4)
      assert.is_close(expected, image:blur(sigma, image), 2e-4)
    end)
  end

  it("leaves an image alone at sigma 0, and a flat one at any sigma", function()
    local image = reference.random_image(5, 4, "srgb8", 2)
    assert.equal(image:bytes(), image:blur(0):bytes())
    local flat = F.image { width = 21, height = 3, data = ("\1\99\254\77"):rep(63) }
    for _, sigma in ipairs { 0.5, 5, 16384 } do
      assert.equal(flat:bytes(), flat:blur(sigma):bytes())
    end
  end)

  it("gives the same bytes on any number of threads", function()
    local image, before = reference.random_image(9, 9, "rgba32f", 3):resize(301, 260), F.threads()
    local function results(threads)
      F.threads(threads)
      return image:blur(2):bytes() .. image:blur(9):bytes() .. image:resize(31, 47):bytes()
    end
    assert.is_true(results(1) == results(3))
    F.threads(before)
  end)

  it("makes no garbage with an out", function()
    local image = F.image { width = 64, height = 64 }
    assert.equal(0, garbage_of(image.blur, image, 5, image))
  end)
end)

describe("resize", function()
  for _, size in ipairs { { 12, 5 }, { 1, 1 }, { 35, 19 }, { 80, 41 }, { 7, 50 }, { 36, 3 } } do
    it(("averages areas or interpolates, to %dx%d"):format(size[1], size[2]), function()
      for _, format in ipairs { "rgba32f", "r32f" } do
        local image = reference.random_image(36, 20, format, 4)
        assert.is_close(reference.resized(image, size[1], size[2]), image:resize(size[1], size[2]), 1e-5)
      end
    end)
  end

  it("averages in linear light, weighted by alpha", function()
    local function mean(bytes)
      return F.image({ width = 2, height = 1, data = bytes }):resize(1, 1):bytes()
    end
    assert.equal("\188\188\188\255", mean("\255\255\255\255\0\0\0\255"))
    assert.equal("\255\0\0\100", mean("\255\0\0\200\0\255\0\0"))
    assert.equal("\9\99\199\0", mean("\9\99\199\0\9\99\199\0"))
  end)

  it("keeps every byte", function()
    for _, format in ipairs { "srgb8", "rgba8" } do
      local image = reference.every_byte(format)
      assert.equal(image:bytes():rep(2), image:resize(256, 2):bytes())
    end
  end)

  it("never averages ids", function()
    local ids = F.image { width = 3, height = 1, format = "r32u", data = { 2, 4000000001, 6 } }
    assert.equal(4000000001, (ids:resize(1, 1):get(0, 0)))
    assert.equal(2, (ids:resize(6, 2):get(1, 1)))
  end)

  it("keeps an infinite distance from spreading", function()
    local image = F.image { width = 4, height = 1, format = "r32f", data = { 1, 3, math.huge, math.huge } }
    assert.equal(2, (image:resize(2, 1):get(0, 0)))
    local tall = F.image { width = 4, height = 4, format = "r32f" }
    for k = 0, 15 do
      tall:set(k % 4, math.floor(k / 4), k < 8 and 2 or math.huge)
    end
    assert.is_true(tall:blur(0.3):get(1, 0) >= 2) -- and so not NaN
  end)
end)
