std = "min"
max_line_length = 120
include_files = { "**/*.lua", "rockspec/*.rockspec" }
exclude_files = { "build" }
files["spec"] = { std = "max+busted" }
files["bench"] = { std = "max" }
files["lua/frustum/direct.lua"] = { std = "luajit" }
files[".ci"] = { std = "lua54" }
-- Annotation files declare functions that C defines.
files["lua/frustum/types"] = { unused = false, ignore = { "241" } }
files["lua/frustum/love"] = { std = "luajit" }
files["spec/love"] = { globals = { "love" } }
files["bench/love"] = { globals = { "love" } }
files["examples/love"] = { std = "luajit", globals = { "love" } }
