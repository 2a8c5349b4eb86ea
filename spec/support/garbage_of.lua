-- The bytes that a call of `action` allocates, once an earlier call has made what it keeps.
return function(action, ...)
  -- Compiling a trace allocates, at a moment that differs from run to run, and a trace can hide garbage.
  local is_compiling = jit and jit.status()
  if is_compiling then
    jit.off()
    jit.flush()
  end
  collectgarbage "stop"
  local ok, problem, before
  for _ = 1, 2 do
    before = collectgarbage "count"
    ok, problem = pcall(action, ...)
    if not ok then
      break
    end
  end
  local bytes = (collectgarbage "count" - before) * 1024
  collectgarbage "restart"
  if is_compiling then
    jit.on()
  end
  assert(ok, problem)
  return bytes
end
