-- The files that are made from the table of parameters. To write them again, in this folder:
--   LUA_CPATH='../../build/lib/lua/5.4/?.so' lua5.4 parameter_pages.lua
local gait = require "gait"

local parameters = {}
for _, parameter in pairs(gait.parameters) do parameters[parameter.index] = parameter end

local function literal(value) return (type(value) == "number" and "%.14g" or "%q"):format(value) end

local function choices(parameter, separator)
  return '"' .. table.concat(parameter.choices, '"' .. separator .. '"') .. '"'
end

local function range(parameter)
  if parameter.type == "boolean" then return "`true`, `false`" end
  if parameter.type == "choice" then return "`" .. choices(parameter, "`, `") .. "`" end
  return literal(parameter.min) .. " to " .. literal(parameter.max) .. (parameter.type == "integer" and ", whole" or "")
end

local function manual()
  local lines = {
    "# Parameters",
    "",
    "<!-- Made from the table in the core by tests/lua/parameter_pages.lua. -->",
    "",
    "Every number that moves a pawn. [Tuning](tuning.md) tells how to set them, and [the movement model](movement.md)",
    "how a tick uses them. In Lua this table is `gait.parameters`.",
    "",
    "| name | default | range | unit | meaning |",
    "| --- | --- | --- | --- | --- |",
  }
  for _, p in ipairs(parameters) do
    table.insert(lines, ("| `%s` | `%s` | %s | %s | %s |"):format(p.name, literal(p.default), range(p), p.unit, p.doc))
  end
  return table.concat(lines, "\n") .. "\n"
end

local function annotations()
  local lines = {
    "---@meta _",
    "-- Made from the table in the core by tests/lua/parameter_pages.lua.",
    "-- luacheck: no max comment line length",
    "",
    "---@alias gait.ParameterName",
  }
  for _, p in ipairs(parameters) do table.insert(lines, ('---| "%s"'):format(p.name)) end
  table.insert(lines, "\n---@class gait.Tuning")
  for _, p in ipairs(parameters) do
    local kind = p.choices and choices(p, "|") or p.type
    local default = literal(p.default) .. (p.unit == "" and "" or " " .. p.unit)
    table.insert(lines, ("---@field %s? %s # %s (default: %s)"):format(p.name, kind, p.doc, default))
  end
  return table.concat(lines, "\n") .. "\n"
end

local pages = { ["docs/parameters.md"] = manual(), ["scripts/gait/annotations/parameters.lua"] = annotations() }
if ... == "parameter_pages" then return pages end

for path, text in pairs(pages) do
  local file <close> = assert(io.open("../../" .. path, "w"))
  assert(file:write(text))
end
