--- Every call into a script goes through here. It runs within the budget, is timed, and its error goes to the log.
local faults = require "gait.server.faults"
local log = require "gait.server.log"
local native = require "gait.native"
local served = require "gait.server.served"
local strings = require "gait.server.strings"

--- On whose behalf code runs. Handlers, timers and tasks keep the origin of the code that made them.
---@class gait.Origin
---@field script boolean whether it belongs to the script's version, and not to the console
---@field print (fun(text: string): boolean)? takes what is printed, or leaves it to standard output

--- A function's place in the source, and the time spent in it since the last load.
---@class gait.Site
---@field kind string
---@field place string
---@field calls integer
---@field seconds number
---@field worst number

---@class gait.Callee
---@field origin gait.Origin
---@field site gait.Site

local calls = {}

local MAX_SITES = 10000
local EMPTY_FRAMES = { ["[C]: in ?"] = true, ["[C]: in function 'error'"] = true, ["(...tail calls...)"] = true }

---@type gait.Origin
calls.SCRIPT = { script = true }

--- While no script runs, what is done is the console's doing.
---@type gait.Origin
calls.origin = { script = false }

local now = native.now
local sites, site_count = {}, 0

local PATIENCE = 10 -- times its processor time that a tick may take by the clock, if its calls sleep

--- `look_at` is when the tick's time can be up at the earliest, and the deadlines are by the processor and the clock.
local look_at, processor_deadline, deadline = math.huge, math.huge, math.huge

--- Whether the tick in hand has used up its time, so that it should call nothing more. Each call has a budget of its
--- own, but a script can make any number of them.
calls.overtime = false

--- Says by when the tick's calls must be done on an idle machine, or with math.huge that no tick is running.
---@param time number
function calls.limit_tick(time)
  look_at, calls.overtime = time, false
  if time == math.huge then return end
  local allowance = time - now()
  processor_deadline, deadline = native.processor_time() + allowance, time + (PATIENCE - 1) * allowance
end

--- As with a budget, a busy machine is not the scripts' fault, and neither is one slow call into C. So no call counts
--- as more than the budget that it had.
local function check_tick(time, last_call)
  local excess = math.max(0, last_call - served.budget)
  processor_deadline, deadline = processor_deadline + excess, deadline + excess
  local left = math.min(processor_deadline - native.processor_time(), deadline - time)
  look_at = time + left
  if left <= 0 then calls.overtime = true end
end

---@param kind string
---@param fn function
---@return gait.Site
function calls.site(kind, fn)
  local info = debug.getinfo(fn, "S")
  local place = info.what == "C" and "[C]" or info.short_src .. ":" .. info.linedefined
  local key = kind .. " " .. place
  local site = sites[key] or { kind = kind, place = place, calls = 0, seconds = 0, worst = 0 }
  if not sites[key] and site_count < MAX_SITES then sites[key], site_count = site, site_count + 1 end
  return site
end

--- Starts the accounts anew.
---@return fun() undo
function calls.reset_sites()
  local old, old_count = sites, site_count
  local restore_faults = faults.reset()
  sites, site_count = {}, 0
  return function()
    restore_faults()
    sites, site_count = old, old_count
  end
end

---@param count integer
---@return gait.Site[]
function calls.costliest(count)
  local list = {}
  for _, site in pairs(sites) do
    if site.calls > 0 then list[#list + 1] = site end
  end
  table.sort(list, function(a, b) return a.seconds > b.seconds end)
  return table.move(list, 1, math.min(count, #list), 1, {})
end

local function finish(site, outer, began, ...)
  local ended = now()
  local seconds = ended - began
  if ended > look_at or (seconds > served.budget and look_at < math.huge) then check_tick(ended, seconds) end
  site.calls, site.seconds = site.calls + 1, site.seconds + seconds
  if seconds > site.worst then site.worst = seconds end
  calls.origin = outer
  return ...
end

--- `enter` is native.call, with a function as the next argument, or native.resume, with a coroutine.
---@param callee gait.Callee
---@param budget number
---@param enter function
---@return gait.Fault? fault
---@return any ... the results
function calls.run(callee, budget, enter, ...)
  local outer, began = calls.origin, now()
  calls.origin = callee.origin
  return finish(callee.site, outer, began, enter(budget, ...))
end

--- One line that starts with the script's file and line.
---@param fault gait.Fault
---@param site gait.Site
---@return string
function calls.describe(fault, site)
  local message = strings.without_own_place(fault.message)
  if fault.exceeded == "memory" then
    message = ("not enough memory: scripts may use %d MB"):format(select(2, native.memory()) >> 20)
  end
  if message:sub(1, 200):find "^[^\n]-:%d+:" then return message end
  return (fault.place and fault.place ~= "" and fault.place or site.place .. ": ") .. message
end

--- The frames that are the script's.
---@param fault gait.Fault
---@return string?
function calls.traceback(fault)
  local lines = {}
  for line in (fault.traceback or ""):gmatch "\n\t([^\n]*)" do
    if line:find "^%[C%]: in function 'gait%.native%." then break end
    if not (line:find "^gait%.[%w_.]+:%d+:" or EMPTY_FRAMES[line]) then lines[#lines + 1] = "  " .. line end
  end
  return lines[1] and "stack traceback:\n" .. table.concat(lines, "\n") or nil
end

---@param fault gait.Fault
---@param site gait.Site
---@param consequence string?
function calls.report(fault, site, consequence)
  served.failed, faults.script_error_count = true, faults.script_error_count + 1
  local message = calls.describe(fault, site)
  if fault.exceeded and (consequence or site.kind == "task") then faults.note_cancelled(site, message) end
  if consequence then message = message .. "; " .. consequence end
  log.repeating(site.place .. (fault.place or "") .. (consequence or ""), "error", message, calls.traceback(fault))
end

--- Logs Lua's warnings, and the errors of luv's threads. Neither arises where the log can be written.
function calls.report_notices()
  for text, is_error in native.take_notice do
    if is_error then
      local message, traceback = text:match "^(.-)\nstack traceback:(.*)$"
      local fault = { message = message or text, traceback = traceback }
      calls.report(fault, { kind = "luv thread", place = "a luv thread", calls = 0, seconds = 0, worst = 0 })
    else
      -- A warning has no place, so those that differ only in their numbers count as repeats.
      log.repeating("warning " .. text:sub(1, 60):gsub("%d+", ""), "warn", text)
    end
  end
end

--- Calls a handler or a timer. One that used up the time or the memory would do so again, so it is cancelled.
---@param activity gait.Activity
function calls.invoke(activity, ...)
  local fault = calls.run(activity, served.budget, native.call, activity.fn, ...)
  if not fault then return end
  calls.report(fault, activity.site, fault.exceeded and ("this %s is cancelled"):format(activity.site.kind))
  if fault.exceeded then activity:cancel() end
end

--- Scripts' `print`.
function calls.print(...)
  local text, take = strings.join(...), calls.origin.print
  if not (take and take(text)) then native.write_output(text .. "\n") end
end

local function pass_on(ok, ...)
  if ok then return ... end
  calls.raise((...))
end

--- Calls one of the module's functions for a script, so that an error names the script's line and not this one.
---@param fn function
---@return any ...
function calls.forward(fn, ...)
  return pass_on(pcall(fn, ...))
end

--- Raises an error at the innermost line of a script.
---@param message any
function calls.raise(message)
  if type(message) ~= "string" or message == "not enough memory" then error(message, 0) end
  local place = calls.place()
  error(message:sub(1, #place) == place and message or place .. strings.without_own_place(message), 0)
end

--- "file:line: " for the innermost line of a script, or "".
---@return string
function calls.place()
  for level = 2, 20 do
    local frame = debug.getinfo(level, "Sl")
    if not frame then break end
    if frame.currentline > 0 and not frame.source:find "^=gait%." then
      return ("%s:%d: "):format(frame.short_src, frame.currentline)
    end
  end
  return ""
end

return calls
