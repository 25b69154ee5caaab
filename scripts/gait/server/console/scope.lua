--- The globals of Lua at the console: the scripts' own, and `gait`, `server` and `world`. Reading one that was never
--- set is an error, so that a mistyped command is one.
local commands = require "gait.server.commands"
local served = require "gait.server.served"
local strings = require "gait.server.strings"

local scope = {}

local given = { gait = require "gait", server = require "gait.server", world = served.world }
local assigned = {}

---@return string[]
function scope.names()
  local names = strings.sorted_keys(_G)
  return table.move(strings.sorted_keys(given), 1, 3, #names + 1, names)
end

--- Without an error, and without running any script.
---@param name string
---@return any
function scope.peek(name)
  return given[name] or rawget(_G, name)
end

local function read(_, name)
  local value = scope.peek(name)
  if value ~= nil or assigned[name] then return value end
  local known, names = commands.names(), scope.names()
  error(strings.unknown("command or global", name, table.move(names, 1, #names, #known + 1, known)), 0)
end

local function write(_, name, value)
  if given[name] then error(("'%s' is the same for every client, and cannot be assigned"):format(name), 2) end
  assigned[name] = true
  rawset(_G, name, value)
end

scope.environment = setmetatable({}, { __index = read, __newindex = write })

return scope
