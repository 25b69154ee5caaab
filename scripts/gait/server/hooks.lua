--- Lets parts of the program follow each other without knowing each other. Scripts have `server.on` instead.
local hooks = {}

---@alias gait.Hook
---| "world" # the world is made, and nothing has been done to it yet
---| "before_load" # the script is about to run, for the first time or again
---| "after_load" # it has run, and the argument tells whether its changes stand
---| "started" # after the scripts' own `start` handlers
---| "source_saved" # with the path of the script, or of a module or level of its
---| "reloaded" # with the path of the script or of a level; if it was refused, also with the error and its traceback
---| "before_tick"
---| "event" # with its name, pawn and table, after its handlers; only while it has users
---| "before_step" # the `tick` handlers are done
---| "after_tick" # the step, its events and its timers are done
---| "awaited" # a task has gone on after work outside the simulation
---| "tuning" # a profile has changed, or the tuning file has
---| "pace" # paused, resumed, or given another timescale
---| "before_rewind" # the world is about to be taken to another tick of its history
---| "restored" # it has been, and no script has been told yet
---| "rewind" # the world has been taken to another tick of its history
---| "log" # with the gait.LogEntry
---| "player_left" # with its gait.PlayerRecord, after the `leave` handlers
---| "stopping" # before the scripts' own `stop` handlers
---| "stop" # after the scripts' own `stop` handlers

---@type table<gait.Hook, function[]>
local lists = {}

---@param name gait.Hook
---@param fn function
function hooks.add(name, fn)
  lists[name] = lists[name] or {}
  table.insert(lists[name], fn)
end

---@param name gait.Hook
function hooks.run(name, ...)
  local list = lists[name]
  for i = 1, list and #list or 0 do
    list[i](...)
  end
end

return hooks
