--- Commands that look at pawns and drive them.
local arguments = require "gait.server.console.arguments"
local commands = require "gait.server.commands"
local pretty = require "gait.server.console.pretty"
local served = require "gait.server.served"
local strings = require "gait.server.strings"

local function summary(pawn)
  return {
    id = pawn.id, name = pawn.name, position = pawn.position, velocity = pawn.velocity, yaw = pawn.yaw,
    mode = pawn.mode, profile = pawn.profile,
  }
end

local function contact(hit)
  return hit and { point = hit.point, normal = hit.normal, collider = hit.collider, pawn = hit.pawn }
end

commands.define {
  name = "list",
  help = "list the pawns",
  run = function(session)
    local list = {}
    for _, pawn in ipairs(served.world:pawns()) do
      if not pawn.removed then list[#list + 1] = summary(pawn) end
      session:breathe()
    end
    return list
  end,
  show = function(list, session)
    local lines = {}
    for i, pawn in ipairs(list) do
      local label = pretty.label(pawn)
      lines[i] = ("%s%s %-8s at %s"):format(label, (" "):rep(20 - #label), pawn.mode, pretty.vec(pawn.position))
      session:breathe()
    end
    return lines[1] and table.concat(lines, "\n")
  end,
}

commands.define {
  name = "show", usage = "PAWN", params = { "pawn:pawn" },
  help = "all about a pawn, given by name or id",
  run = function(_, pawn)
    local state = summary(pawn)
    state.input, state.up, state.layer, state.crouched = pawn.input, pawn.up, pawn.layer, pawn.crouched
    state.radius, state.height = pawn.radius, pawn.height
    state.floor, state.wall = contact(pawn.floor), contact(pawn.wall)
    return state
  end,
  show = function(state)
    local function touched(hit)
      return hit and ("%s, normal %s"):format(pretty.label(hit.collider or hit.pawn), pretty.vec(hit.normal)) or "none"
    end
    return pretty.label(state) .. "\n" .. strings.columns {
      { "position", pretty.vec(state.position) },
      { "velocity", ("%s (%s cm/s)"):format(pretty.vec(state.velocity), pretty.number(state.velocity:length())) },
      { "yaw", pretty.number(state.yaw) },
      { "mode", state.mode .. (state.crouched and ", crouched" or "") },
      { "input", pretty.vec(state.input) },
      { "floor", touched(state.floor) },
      { "wall", touched(state.wall) },
      { "profile", pretty.word(state.profile) },
      { "layer", pretty.word(state.layer) },
    }
  end,
}

commands.define {
  name = "spawn", usage = "[NAME] [X Y Z]", params = { "name:word?", "position:vector?" },
  help = "add a pawn, by default at the origin",
  run = function(_, name, position)
    local pawn, why = served.world:spawn { name = name, position = position or { 0, 0, 0 } }
    if pawn then return summary(pawn) end
    ---@cast why string
    -- A zone's name has no space in it, and any other reason has.
    arguments.fail(why:find " " and why or ("the zone %s has a pawn of that name"):format(why))
  end,
  show = pretty.label,
}

--- A command whose only result is that it was done.
local function action(name, usage, params, help, act)
  commands.define {
    name = name, usage = usage, params = { "pawn:pawn", table.unpack(params) }, help = help,
    run = function(_, ...)
      act(...)
      return true
    end,
  }
end

action("remove", "PAWN", {}, "remove a pawn", function(pawn)
  pawn:remove()
end)

action("move", "PAWN FORWARD RIGHT [UP]", { "forward:number", "right:number", "up:number?" },
  "hold a pawn's input, each amount in -1..1", function(pawn, forward, right, up)
    pawn:move(forward, right, up or 0)
  end)

action("go", "PAWN X Y Z", { "position:vector" }, "send a pawn to a point, along a path", function(pawn, position)
  pawn:go_to(position)
end)

action("chase", "PAWN OTHER", { "other:pawn" }, "send a pawn to another, along a path", function(pawn, other)
  pawn:go_to(other)
end)

action("jump", "PAWN", {}, "make a pawn jump", function(pawn)
  pawn:jump()
end)

action("act", "PAWN ACTION", { "action:word" }, "press and hold a pawn's action", function(pawn, name)
  pawn:act(name)
end)

action("release", "PAWN ACTION", { "action:word" }, "let go of a pawn's action", function(pawn, name)
  pawn:act(name, false)
end)

action("face", "PAWN YAW", { "yaw:number" }, "turn a pawn, in degrees from X toward Y", function(pawn, yaw)
  pawn.yaw = yaw
end)

action("teleport", "PAWN X Y Z", { "position:vector" }, "put a pawn's feet at a point", function(pawn, position)
  pawn:teleport(position)
end)
