--- Runs the script, and runs it again when it is saved: all or nothing.
local activities = require "gait.server.activities"
local calls = require "gait.server.calls"
local declared = require "gait.server.declared"
local files = require "gait.server.files"
local handlers = require "gait.server.handlers"
local hooks = require "gait.server.hooks"
local log = require "gait.server.log"
local loop = require "gait.server.loop"
local native = require "gait.native"
local served = require "gait.server.served"
local sources = require "gait.server.sources"
local tuning = require "gait.server.tuning"

local reload = { count = 0 }

--- Runs `change`, and takes the world back if it returns false.
---@param change fun(): boolean
---@return boolean
function reload.attempt(change)
  local checkpoint <close> = served.world:checkpoint()
  hooks.run "before_load"
  local ok = change()
  if not ok then served.world:restore(checkpoint) end
  hooks.run("after_load", ok)
  return ok
end

local function run_top_level(chunk)
  local callee = { origin = calls.SCRIPT, site = { place = served.script, calls = 0, seconds = 0, worst = 0 } }
  local fault
  reload.attempt(function()
    local restore_sites = calls.reset_sites()
    local parts = { sources.begin_load(), tuning.begin_load(), declared.begin_load(), activities.begin_load() }
    fault = calls.run(callee, served.load_budget, native.call, chunk)
    for _, finish in ipairs(parts) do
      finish(not fault)
    end
    if fault then restore_sites() end
    return not fault
  end)
  if fault then return nil, calls.describe(fault, callee.site), calls.traceback(fault) end
  return true
end

---@return true? ok
---@return string? why
---@return string? traceback
function reload.load()
  sources.add(served.script)
  local chunk, why = files.load(served.script)
  if not chunk then return nil, why end
  return run_top_level(chunk)
end

---@param cause string? the file that was saved
---@return true? ok
---@return string? why
function reload.again(cause)
  local began = native.now()
  local ok, why, traceback = reload.load()
  if not ok then
    log.write("error", why .. "; the reload failed, and the old version runs on", traceback)
    return nil, why
  end
  reload.count = reload.count + 1
  local reason = cause and cause ~= served.script and (", since %s changed"):format(cause) or ""
  log.info(("reloaded %s in %.0f ms%s"):format(served.script, (native.now() - began) * 1000, reason))
  handlers.emit "reload"
  return true
end

local pending = false

-- Deferred, so that it comes once, and after any tuning that was saved with it.
hooks.add("source_saved", function(path)
  if pending then return end
  pending = true
  loop.defer(function()
    pending = false
    reload.again(path)
  end)
end)

return reload
