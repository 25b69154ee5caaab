std = "lua54"
max_line_length = 120
self = false

files["tests"] = { std = "+busted" }
files["scripts/examples/love"] = { std = "luajit", globals = { "love" } }
files["*.rockspec"] = { std = "+rockspec" }
files[".luacheckrc"] = { std = "+luacheckrc" }
