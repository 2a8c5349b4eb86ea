local F = require "frustum"

describe("threads", function()
  it("reports the count that was set", function()
    local before = F.threads()
    assert.equal(3, F.threads(3))
    assert.equal(3, F.threads())
    F.threads(before)
  end)

  it("names a bad count", function()
    assert.error_matches(function()
      F.threads(0)
    end, "bad argument 'count' to 'threads' (integer from 1 to 256 expected, got 0)", 1, true)
  end)
end)
