-- Gives a function that makes some bytes stand for every file, so that a fuzzer opens none.
local codec = require "frustum.codec"

local input
function codec.read_file()
  return input
end
function codec.resolve_path(path)
  return path
end

return function(bytes)
  input = bytes
end
