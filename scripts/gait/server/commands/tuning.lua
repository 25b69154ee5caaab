--- Commands that read, change and save the tuning.
local arguments = require "gait.server.console.arguments"
local commands = require "gait.server.commands"
local gait = require "gait"
local host = require "gait.host"
local native = require "gait.native"
local pretty = require "gait.server.console.pretty"
local served = require "gait.server.served"
local strings = require "gait.server.strings"
local tuning = require "gait.server.tuning"

local function show_changes(changes)
  local lines = {}
  for i, change in ipairs(changes) do
    lines[i] = native.printable(tuning.describe(change))
  end
  return lines[1] and table.concat(lines, "\n")
end

function arguments.types.setting_or_profile(value, name)
  for _, profile in ipairs(served.world:profiles()) do
    if value == profile and not rawget(gait.parameters, value) then return profile end
  end
  return arguments.types.setting(value, name)
end

commands.define {
  name = "get", usage = "[PROFILE.]NAME", params = { "name:setting_or_profile?" },
  help = "a parameter's value",
  details = "With only a profile's name, or with nothing, it lists them all.",
  run = function(_, setting)
    if type(setting) ~= "table" then return served.world:tuning(setting or "default") end
    return served.world:tuning(setting.profile)[setting.name]
  end,
  show = function(value)
    if type(value) ~= "table" then return strings.value(value) end
    local rows = {}
    for name, parameter in pairs(gait.parameters) do
      rows[#rows + 1] = { name, strings.value(value[name]) .. " " .. parameter.unit, index = parameter.index }
    end
    table.sort(rows, function(a, b) return a.index < b.index end)
    return strings.columns(rows)
  end,
}

commands.define {
  name = "set", usage = "[PROFILE.]NAME VALUE", params = { "name:setting", "value:any" },
  help = "change a parameter, from the next tick",
  details = "It stands until that parameter changes in the tuning file. `save` writes it there.",
  run = function(_, setting, word)
    local changes = { [setting.profile] = { [setting.name] = arguments.value_of(setting.name, word) } }
    tuning.undoable(function()
      local ok, why = pcall(host.tune, served.world, changes)
      if not ok then arguments.reject(tostring(why)) end
    end)
    return served.world:tuning(setting.profile)[setting.name]
  end,
}

local function show_source(source)
  local what = source.name and source.kind .. " " .. pretty.word(source.name) or source.kind
  if source.kind == "modifier" or source.kind == "surface" then what = ("%s, x %g"):format(what, source.factor) end
  if source.kind == "modifier" and source.seconds and source.seconds < math.huge then
    what = ("%s, %s s left"):format(what, pretty.number(source.seconds))
  end
  return { what, type(source.value) == "number" and ("%.10g"):format(source.value) or tostring(source.value) }
end

commands.define {
  name = "explain", usage = "PAWN NAME", params = { "pawn:pawn", "name:parameter" },
  help = "where a pawn's value comes from, layer by layer",
  run = function(_, pawn, name)
    return { value = pawn:tuning()[name], layers = pawn:explain(name) }
  end,
  show = function(result)
    local rows = {}
    for i, source in ipairs(result.layers) do
      rows[i] = show_source(source)
    end
    rows[#rows + 1] = show_source { kind = "in force", value = result.value }
    return strings.columns(rows)
  end,
}

commands.define {
  name = "diff", run = tuning.diff, show = show_changes,
  help = "the live values that differ from the tuning file's",
}

commands.define {
  name = "undo", show = show_changes,
  help = "take back the last change of tuning",
  details = "A change is a `set`, a `world:tune` at the console, or an edit of the tuning file. No file is written.",
  run = function()
    return tuning.undo() or arguments.fail "there is nothing to undo"
  end,
}

commands.define {
  name = "save", show = show_changes,
  help = "write the live values into the tuning file",
  details = "Comments and layout are kept. It refuses if the file holds an edit that has not been applied.",
  run = function()
    local changes, why = tuning.save()
    return changes or arguments.fail(why)
  end,
}
