--- Commands about the server and the connection.
local Session = require "gait.server.console.session"
local arguments = require "gait.server.console.arguments"
local calls = require "gait.server.calls"
local clock = require "gait.server.clock"
local commands = require "gait.server.commands"
local complete = require "gait.server.console.complete"
local faults = require "gait.server.faults"
local gait = require "gait"
local log = require "gait.server.log"
local loop = require "gait.server.loop"
local native = require "gait.native"
local pretty = require "gait.server.console.pretty"
local reload = require "gait.server.reload"
local scope = require "gait.server.console.scope"
local served = require "gait.server.served"
local strings = require "gait.server.strings"
local syntax = require "gait.server.console.syntax"
local tick = require "gait.server.tick"
local tuning = require "gait.server.tuning"
local watches = require "gait.server.console.watches"

local MAX_WRONG_TOKENS = 5
local COSTLIEST = 5

function arguments.types.command(value)
  return commands.find(value, false) or arguments.reject(strings.unknown("command", value, commands.names()))
end

function arguments.types.topic(value)
  local known = { "all", "log", table.unpack(gait.events) }
  for _, topic in ipairs(known) do
    if value == topic then return topic end
  end
  local names = arguments.pawn_names()
  return arguments.find_pawn(value)
    or arguments.reject(strings.unknown("pawn or event", value, table.move(known, 1, #known, #names + 1, names)))
end

commands.define {
  name = "help", usage = "[COMMAND]", params = { "command:command?" },
  help = "list the commands, or tell more of one",
  run = function(_, one)
    local list = {}
    for i, command in ipairs(one and { one } or commands.list()) do
      local usage = arguments.usage(command)
      list[i] = { name = command.name, usage = usage, help = command.help, details = command.details }
    end
    return list
  end,
  show = function(list)
    if not list[2] then return table.concat({ list[1].usage, list[1].help, list[1].details }, "\n") end
    local rows = {}
    for i, entry in ipairs(list) do
      rows[i] = { entry.usage, entry.help }
    end
    local in_scope = scope.peek "world" and ", with gait, server and world in scope" or "" -- a replay has no `world`
    return ("%s\nAny other line is Lua%s."):format(strings.columns(rows), in_scope)
  end,
}

local function status()
  local world, handlers = served.world, {}
  for i, site in ipairs(calls.costliest(COSTLIEST)) do
    handlers[i] = {
      kind = site.kind, place = site.place, calls = site.calls,
      total_ms = site.seconds * 1e3, worst_ms = site.worst * 1e3,
    }
  end
  local used, limit = native.memory()
  local errors, cancelled = faults.list()
  return {
    version = gait.version, script = served.script, reloads = reload.count, clients = Session.count,
    tick = world.tick, time = world.time, tick_rate = world.tick_rate,
    paused = clock.paused, timescale = clock.timescale,
    tick_ms = tick.durations:summary(), late_ms = clock.lateness:summary(),
    overruns = clock.overruns, skipped = clock.skipped, pawns = world.pawn_count, colliders = world.collider_count,
    lua_memory = used, lua_memory_limit = limit, handlers = handlers,
    error_count = faults.error_count, errors = errors, cancelled = cancelled,
  }
end

local function show_status(now)
  local function spread(times)
    return ("median %.3f ms, p99 %.3f ms, worst %.3f ms"):format(times.median, times.p99, times.worst)
  end
  local pace = now.paused and "paused" or "running"
  if now.timescale ~= 1 then pace = ("%s, timescale %g"):format(pace, now.timescale) end
  local rows = {
    { "tick", ("%d (%s s at %g Hz, %s)"):format(now.tick, pretty.number(now.time), now.tick_rate, pace) },
    { "tick time", spread(now.tick_ms) },
    { "late by", spread(now.late_ms) },
    { "overruns", ("%d, and %d ticks skipped"):format(now.overruns, now.skipped) },
    { "pawns", tostring(now.pawns) },
    { "colliders", tostring(now.colliders) },
    { "clients", tostring(now.clients) },
    { "Lua memory", ("%.1f MB of %d"):format(now.lua_memory / (1 << 20), now.lua_memory_limit >> 20) },
    { "script", ("%s, reloaded %d times"):format(native.printable(now.script), now.reloads) },
  }
  for i, handler in ipairs(now.handlers) do
    local cost = ("%.1f ms in %d calls, worst %.2f ms"):format(handler.total_ms, handler.calls, handler.worst_ms)
    rows[#rows + 1] = { i == 1 and "costliest" or "", ("%s at %s: %s"):format(handler.kind, handler.place, cost) }
  end
  local function describe(fault)
    return native.printable(fault.message) .. (fault.count > 1 and (" (%d times)"):format(fault.count) or "")
  end
  for i, fault in ipairs(now.cancelled) do
    local what = ("%s at %s: "):format(fault.kind, native.printable(fault.place))
    rows[#rows + 1] = { i == 1 and "cancelled" or "", what .. describe(fault) }
  end
  rows[#rows + 1] = { "errors", ("%d since the start"):format(now.error_count) }
  for _, fault in ipairs(now.errors) do
    rows[#rows + 1] = { "", describe(fault) }
  end
  return strings.columns(rows)
end

commands.define {
  name = "status", run = status, show = show_status,
  help = "tick times, overruns, pawns, memory, costly or cancelled handlers, and errors",
  details = "Times are of the last 3,600 ticks. Handlers and errors are listed from the last reload.",
}

commands.define {
  name = "reload",
  help = "read the tuning file and run the script again, as a save does",
  run = function()
    local changes, why = tuning.refresh()
    local ok, fault = reload.again()
    return changes and ok or arguments.fail(why or fault)
  end,
}

commands.define {
  name = "watch", usage = "PAWN|EVENT|all|log", params = { "topic:topic" },
  help = "push a pawn or the world each tick, or events, or the log",
  details = "Pushed lines start with `* `. A pawn's events come with it.",
  run = function(session, topic)
    watches.add(session, topic)
    return true
  end,
}

commands.define {
  name = "unwatch", usage = "[PAWN|EVENT|all|log]", params = { "topic:topic?" },
  help = "end one watch, or every one",
  run = function(session, topic)
    if topic then watches.remove(session, topic) else watches.remove_all(session) end
    return true
  end,
}

commands.define {
  name = "eval", usage = "CODE", params = { "code:text" },
  help = "run Lua, even if it starts like a command or like JSON",
  run = function(session, code)
    local chunk, why = syntax.compile(code, scope.environment)
    local results = session:run_task("console line", chunk or arguments.fail(why), false)
    return session.typed and pretty.as_array(results) or results
  end,
  show = pretty.results,
}

commands.define {
  name = "auth", usage = "TOKEN", params = { "token:text" },
  help = "give the token, where the server has one",
  run = function(session, guess)
    if session.token and not native.is_secret(guess, session.token) then
      session.wrong_tokens = session.wrong_tokens + 1
      session.leaving = session.wrong_tokens >= MAX_WRONG_TOKENS
      log.repeating("token", "warn", "a client gave a wrong token")
      arguments.fail "wrong token"
    end
    session.admitted = true
    return true
  end,
}

commands.define {
  name = "quit",
  help = "close this connection",
  run = function(session)
    session.leaving = true
    return true
  end,
}

commands.define {
  name = "shutdown",
  help = "stop the server",
  run = function(session)
    session.leaving = true
    loop.stop()
    return true
  end,
}

commands.define {
  name = "complete", usage = "LINE", params = { "line:word" }, typed_only = true,
  help = "what could come next on a line of the text console",
  run = function(_, line) return complete(line) end,
}
