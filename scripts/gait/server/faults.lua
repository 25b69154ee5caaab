--- What has gone wrong since the script was last loaded, for `status`: the errors, and what was cancelled.
--- The log holds the same, but it scrolls away and leaves repeats out.
local strings = require "gait.server.strings"

--- The counts are of the whole life of the process, and are read only.
local faults = {
  error_count = 0, -- all that were logged, or held back as repeats
  script_error_count = 0, -- those that a script raised, or for which it was stopped
}

local MAX_ERRORS, MAX_CANCELLED = 10, 100
local MAX_MESSAGE = 1024

---@class gait.NotedFault
---@field message string the latest
---@field count integer
---@field kind string? of what was cancelled
---@field place string? where that was defined

---@type { key: string, fault: gait.NotedFault }[], { key: string, fault: gait.NotedFault }[]
local errors, cancelled = {}, {}

--- Counts the fault under its key and moves it to the end of the list, from whose start the oldest are dropped.
local function note(list, limit, key, fault)
  fault.message, fault.count = strings.shorten(fault.message, MAX_MESSAGE), 1
  for i = #list, 1, -1 do
    if list[i].key == key then
      fault.count = table.remove(list, i).fault.count + 1
      break
    end
  end
  list[#list + 1] = { key = key, fault = fault }
  if #list > limit then table.remove(list, 1) end
end

---@param source string errors from one source are counted together
---@param message string
function faults.note_error(source, message)
  faults.error_count = faults.error_count + 1
  note(errors, MAX_ERRORS, source, { message = message })
end

---@param site gait.Site
---@param message string
function faults.note_cancelled(site, message)
  note(cancelled, MAX_CANCELLED, site.kind .. site.place, { kind = site.kind, place = site.place, message = message })
end

local function without_keys(list)
  local plain = {}
  for i, entry in ipairs(list) do
    plain[i] = entry.fault
  end
  return plain
end

--- The latest come last.
---@return gait.NotedFault[] errors
---@return gait.NotedFault[] cancelled
function faults.list()
  return without_keys(errors), without_keys(cancelled)
end

--- Starts the lists anew, for a new version of the script.
---@return fun() undo for when that version fails to load
function faults.reset()
  local old_errors, old_cancelled = errors, cancelled
  errors, cancelled = {}, {}
  return function()
    errors, cancelled = old_errors, old_cancelled
  end
end

return faults
