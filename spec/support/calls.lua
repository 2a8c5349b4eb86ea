-- A sound example of every kind of call, for the specs that starve, interrupt or garble them. Each makes a
-- function and fresh arguments for it, so that whatever an object does on first use is done again.
local process = require "spec.support.process"

-- Gives the { name, maker } of every list in spec/calls, or of those that CALLS names. The files that the calls
-- read and write are in `folder`.
return function(folder)
  local calls = {}
  for area in (os.getenv "CALLS" or process.shell "ls spec/calls"):gsub("%.lua", ""):gmatch "[%w_]+" do
    for _, call in ipairs(area == "fixtures" and {} or require("spec.calls." .. area)(folder)) do
      calls[#calls + 1] = call
    end
  end
  return calls
end
