--- Runs the script, and runs it again when it is saved: all or nothing.
local activities = require "gait.server.activities"
local borders = require "gait.server.zones.borders"
local calls = require "gait.server.calls"
local declared = require "gait.server.declared"
local handlers = require "gait.server.handlers"
local hooks = require "gait.server.hooks"
local log = require "gait.server.log"
local loop = require "gait.server.loop"
local native = require "gait.native"
local origins = require "gait.server.origins"
local served = require "gait.server.served"
local settings = require "gait.server.settings"
local sources = require "gait.server.sources"
local spawners = require "gait.server.spawners"
local startup = require "gait.server.startup"
local tuning = require "gait.server.tuning"

local reload = { count = 0 }

--- Runs `change`, and takes the world back if it returns false.
---@param change fun(): boolean
---@return boolean
function reload.attempt(change)
  local checkpoint <close> = served.world:checkpoint()
  hooks.run "before_load"
  local ok = change()
  served.is_undoing = not ok
  if not ok then served.world:restore(checkpoint) end
  served.is_undoing = false
  hooks.run("after_load", ok)
  return ok
end

--- Each has a `begin_load`, which returns the function that keeps or undoes what the new version did to it.
local PARTS = { spawners, settings, tuning, declared, activities, startup, borders }

local function run_top_level(chunk)
  local site = { place = served.script, calls = 0, seconds = 0, worst = 0 }
  local fault
  reload.attempt(function()
    local restore_sites, finishes = calls.reset_sites(), {}
    for i, part in ipairs(PARTS) do
      finishes[i] = part.begin_load()
    end
    fault = calls.run({ origin = origins.TOP_LEVEL, site = site }, served.load_budget, native.call, chunk)
    for _, finish in ipairs(finishes) do
      finish(not fault)
    end
    if fault then restore_sites() end
    return not fault
  end)
  if fault then return nil, calls.describe(fault, site), calls.traceback(fault) end
  return true
end

---@param on_loaded fun()? what else belongs to the load, before the old version's leftovers are cleared away
---@return true? ok
---@return string? why
---@return string? traceback
function reload.load(on_loaded)
  local finish_sources = sources.begin_load()
  local chunk, why = sources.load(served.script)
  local ok, traceback
  if chunk then ok, why, traceback = run_top_level(chunk) end
  finish_sources(ok == true)
  if not ok then return nil, why, traceback end
  if on_loaded then on_loaded() end
  declared.end_load()
  settings.end_load()
  return true
end

---@param cause string? the file that was saved
---@return true? ok
---@return string? why
function reload.again(cause)
  local began = native.now()
  local ok, why, traceback = reload.load(function()
    reload.count = reload.count + 1
    local reason = cause and cause ~= served.script and (", since %s changed"):format(cause) or ""
    log.info(("reloaded %s in %.0f ms%s"):format(served.script, (native.now() - began) * 1000, reason))
    hooks.run("reloaded", served.script)
    handlers.emit "reload"
  end)
  if ok then return true end
  local message = why .. "; the reload failed, and the old version runs on"
  hooks.run("reloaded", served.script, message, traceback)
  log.write("error", message, traceback)
  return nil, why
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
