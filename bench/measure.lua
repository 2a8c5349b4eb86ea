-- Times us beside peers and prints the rows of a Markdown table. The environment steers it: CASES is a list of
-- Lua patterns with commas between them, and RUNS fixes the number of timed runs.
local F = require "frustum"

local measure = {}

local FIXED_RUNS = tonumber(os.getenv "RUNS" or "")
local FEWEST_RUNS, MOST_RUNS = 3, 31
local SECONDS_PER_CASE = 1.5
local SHORTEST_RUN = 0.002 -- a faster job is repeated within a run, so that the clock's own cost vanishes

local TABLE_HEAD = "\n### %s\n\n| Case | frustum | Peer | Ratio | Goal |\n|---|--:|--:|--:|---|"
local MISSES = os.getenv "MISSES" -- a file that outlives each suite's process

local pending_heading

local function note_miss(line)
  if MISSES then
    local file = assert(io.open(MISSES, "a"))
    file:write(line, "\n")
    file:close()
  end
end

--- Whether CASES selects this name. Ask before a costly setup; `compare` asks by itself.
function measure.wanted(name)
  local patterns = os.getenv "CASES" or ""
  for pattern in patterns:gmatch "[^,]+" do
    if name:find(pattern) then
      return true
    end
  end
  return patterns == ""
end

--- Starts a table, which is printed only if it gets a row.
function measure.heading(title)
  pending_heading = title
end

--- Prints a row of ready-made text. `met` says whether the goal was reached.
function measure.row(row)
  if pending_heading then
    print(TABLE_HEAD:format(pending_heading))
    pending_heading = nil
  end
  local goal = row.goal and row.goal .. (row.met and "" or ", **missed**") or ""
  local ratio = row.ratio and ("%.2fx"):format(row.ratio) or ""
  local line = ("| %s | %s | %s | %s | %s |"):format(row.name, row.ours or "", row.peer or "", ratio, goal)
  print(line)
  io.stdout:flush()
  if row.goal and not row.met then
    note_miss(line)
  end
end

--- Prints the rows that missed their goals, and those whose peers were missing, in every suite of this run.
function measure.print_misses()
  assert(MISSES, "`make bench` collects the misses")
  local file = assert(io.open(MISSES))
  local rows = file:read "*a"
  file:close()
  io.write(rows == "" and "\nEvery goal was met.\n" or TABLE_HEAD:format "Missed" .. "\n" .. rows)
end

--- Runs a shell command. LuaJIT's `os.execute` gives a number, which is true even for a failure.
function measure.succeeds(command)
  local status = os.execute(command)
  return status == true or status == 0
end

--- Seconds as text, with three digits and a unit.
function measure.duration(seconds)
  local value, unit = seconds * 1e9, "ns"
  for _, larger in ipairs { "µs", "ms" } do
    if value >= 999.5 then
      value, unit = value / 1000, larger
    end
  end
  return (value >= 99.95 and "%.0f %s" or value >= 9.995 and "%.1f %s" or "%.2f %s"):format(value, unit)
end

--- Says that a peer cannot run, and how to get it.
function measure.missing(name, remedy)
  io.stderr:write(("The peer %s is missing: %s.\n"):format(name, remedy))
  note_miss(("| Every goal against %s | | missing | | not measured |"):format(name))
end

--- The module built from bench/peers/NAME.c, or nil after saying how to get it.
function measure.peer(name, remedy)
  if package.searchpath("peers." .. name, package.cpath) then
    return require("peers." .. name)
  end
  measure.missing(name, remedy .. ", then run `make bench-build`")
end

--- Marks a job that returns the seconds it took, such as one that runs in another process.
function measure.self_timed(job)
  return { timer = job }
end

local function timer_of(job)
  if type(job) == "table" then
    job.timer()
    return job.timer
  end
  local calls = 1
  local function timer()
    local start = F.clock()
    for _ = 1, calls do
      job()
    end
    return (F.clock() - start) / calls
  end
  timer() -- warms up
  while timer() * calls < SHORTEST_RUN do
    calls = calls * 4
  end
  return timer
end

function measure.median(values)
  table.sort(values)
  return (values[math.floor((#values + 1) / 2)] + values[math.ceil((#values + 1) / 2)]) / 2
end

function measure.geometric_mean(values)
  local sum = 0
  for _, value in ipairs(values) do
    sum = sum + math.log(value)
  end
  return math.exp(sum / #values)
end

--- Runs a table of jobs in turn, over and over, and gives each one's median seconds under the same key.
function measure.times(jobs, budget)
  local timers, samples = {}, {}
  for key, job in pairs(jobs) do
    timers[key], samples[key] = timer_of(job), {}
  end
  collectgarbage()
  local start = F.clock()
  for run = 1, FIXED_RUNS or MOST_RUNS do
    if not FIXED_RUNS and run > FEWEST_RUNS and F.clock() - start > (budget or SECONDS_PER_CASE) then
      break
    end
    for key, timer in pairs(timers) do
      samples[key][run] = timer()
    end
  end
  local medians = {}
  for key, values in pairs(samples) do
    medians[key] = measure.median(values)
  end
  return medians
end

--- Times a case and prints its row. Returns the fastest peer's time over ours, and our seconds.
---
---     measure.compare { name = "cull 1 M boxes", ours = job, peers = { cglm = job },
---       goal = 10,                -- the least ratio; 0.5 means at most twice the peer's time
---       check = function() end,   -- runs first, and raises if the answers differ
---       count = 1e6, per = "box" }  -- prints the time for one item
function measure.compare(case)
  if not measure.wanted(case.name) then
    return
  end
  if case.check then
    case.check()
  end
  local jobs = { case.ours }
  for name, job in pairs(case.peers or {}) do
    jobs[name] = job
  end
  local seconds, fastest = measure.times(jobs), nil
  for name in pairs(case.peers or {}) do
    if not fastest or seconds[name] < seconds[fastest] then
      fastest = name
    end
  end
  local function text(key)
    return measure.duration(seconds[key] / (case.count or 1)) .. (case.per and "/" .. case.per or "")
  end
  local ratio = fastest and seconds[fastest] / seconds[1]
  local goal = ratio and case.goal
  measure.row {
    name = case.name,
    ours = text(1),
    peer = fastest and ("%s (%s)"):format(text(fastest), fastest),
    ratio = ratio,
    goal = goal and ("%gx"):format(goal),
    met = goal and ratio >= goal,
  }
  return ratio, seconds[1]
end

--- The bytes of Lua garbage that a call of `job` makes, once it is warm.
function measure.garbage(job)
  collectgarbage()
  collectgarbage "stop"
  job()
  local before = collectgarbage "count"
  job()
  local bytes = (collectgarbage "count" - before) * 1024
  collectgarbage "restart"
  return bytes
end

--- Prints the row of a job that should make no garbage, given the bytes that it made.
function measure.garbage_row(name, bytes)
  measure.row { name = name, ours = ("%.0f B"):format(bytes), goal = "0 B", met = bytes == 0 }
end

return measure
