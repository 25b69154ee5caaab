-- The Lua half of the console's fuzzer. It returns a function that gives lines to a new session and checks the replies.
-- Lua is compiled but never run, and the commands that touch files or end the process do nothing.
local native = require "gait.native"
assert(require("gait.server.process").prepare { script = "main.lua" })
local Session = require "gait.server.console.session"
local commands = require "gait.server.commands"
local loop = require "gait.server.loop"
local world = require("gait.server").world

local MAX_TURNS = 200 -- which ends a long `step`

commands.load_built_in()
for _, name in ipairs { "reload", "save", "record", "shutdown", "feel", "whatif", "rewind" } do
  local command = commands.built_in(name) or {}
  command.run, command.show = function() return true end, nil
end
function Session.run_task() return table.pack(1, nil, "two\nlines") end
function native.write_error(text) assert(not text:find "^%S+ %S+ error internal", text) end
function loop.out_of_time() return true end

local jobs = {}
function loop.defer(job) table.insert(jobs, job) end

local function check_line(line)
  assert(utf8.len(line) and not line:find "[\0-\8\10-\31\127]", line)
  if line:find "^[[{]" then
    assert(native.json_decode(line), line)
  else
    assert(line == "ok" or line:find "^error: " or line:find "^[ *] ", line)
  end
end

-- A command refuses with a table. A plain message from Lua itself would be a slip of the server's.
local attempt = Session.attempt
function Session:attempt(fn, ...)
  return attempt(self, function(...)
    local ok, result = pcall(fn, ...)
    if ok then return result end
    if type(result) == "string" and (result:find "^[%w_.]+:%d+: attempt to" or result:find "^[%w_.]+:%d+: bad ") then
      self.transport.slip = result
    end
    error(result, 0)
  end, ...)
end

world:add_box { min = { -1e4, -1e4, -100 }, max = { 1e4, 1e4, 0 } }
world:tune("scout", {})
world:spawn { name = "hero" }
local beginning = world:checkpoint()

return function(lines)
  local transport, sent = { gone = false }, {}
  function transport.read_line() return table.remove(lines, 1), "end" end
  function transport:send(text) sent[#sent + 1] = text end
  function transport:unsent() return 0 end
  function transport:finish() end
  function transport:closed() return self.gone end

  Session.open(transport, lines[1] and lines[1]:find "^auth" and "token" or nil)
  for turn = 1, MAX_TURNS do
    transport.gone = turn == MAX_TURNS
    if jobs[1] then table.remove(jobs, 1)() end
  end
  assert(not transport.slip, transport.slip)
  local output = table.concat(sent)
  assert(output == "" or output:sub(-1) == "\n")
  for line in output:gmatch "([^\n]*)\n" do
    check_line(line)
  end
  assert(world:restore(beginning))
end
