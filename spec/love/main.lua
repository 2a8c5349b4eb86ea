-- Runs busted inside LÖVE, with the arguments after this folder's name. `.ci/run love` does it for the files here.
function love.errorhandler(problem)
  io.stderr:write(problem and debug.traceback(problem) .. "\n" or "") -- busted raises nil if a spec has failed
  os.exit(1)
end

function love.load(arguments)
  rawset(_G, "arg", arguments)
  require "busted.runner" { standalone = false }
  love.event.quit()
end
