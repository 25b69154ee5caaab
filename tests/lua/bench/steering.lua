#!/usr/bin/env lua5.4
-- What a script pays to steer a crowd in every tick, as a multiple of a C method that does nothing.
-- Usage: tests/lua/bench/steering.lua [PAWNS [ROUNDS]], after a build in build/ or in $GAIT_BUILD.
local build = os.getenv "GAIT_BUILD" or arg[0]:gsub("[^/]*$", "../../../build", 1)
package.cpath = ("%s/lib/lua/5.4/?.so;%s/tests/lua/?.so"):format(build, build)
local gait = require "gait"
local new_empty = require "empty"

local COUNT, ROUNDS = tonumber(arg[1] or 10000), tonumber(arg[2] or 300)
local SIDE, SPACING = math.ceil(math.sqrt(COUNT)), 300

local world = gait.world()
world:add_box { min = { -1e6, -1e6, -100 }, max = { 1e6, 1e6, 0 } }
local pawns, empties, one = {}, {}, {}
for i = 1, COUNT do pawns[i] = world:spawn { position = { i % SIDE * SPACING, i // SIDE * SPACING, 0 } } end
for i = 1, COUNT do empties[i] = new_empty() end
for i = 1, COUNT do one[i] = empties[1] end

local amounts, xs, ys, zs = {}, {}, {}, {}
local moves, turns = { forward = amounts, right = 0.5 }, { yaw = amounts }

-- The first is the yardstick. It calls one object throughout, and so misses no cache where the others do.
-- Each is given values that are new in every round, so that no call can return early.
local cases = {
  { "one:nothing(a, b)", function(a) for i = 1, COUNT do one[i]:nothing(a, 0.5) end end },
  { "each:nothing(a, b)", function(a) for i = 1, COUNT do empties[i]:nothing(a, 0.5) end end },
  { "pawn:move(a, b)", function(a) for i = 1, COUNT do pawns[i]:move(a, 0.5) end end },
  { "pawn.yaw = a", function(a) for i = 1, COUNT do pawns[i].yaw = a * 360 end end },
  { "a = pawn.yaw", function() for i = 1, COUNT do local _ = pawns[i].yaw end end },
  { "x, y, z = pawn:xyz()", function() for i = 1, COUNT do local _, _, _ = pawns[i]:xyz() end end },
  { "pawn:xyz() into lists", function() for i = 1, COUNT do xs[i], ys[i], zs[i] = pawns[i]:xyz() end end },
  { "world:set_inputs, move", function() world:set_inputs(pawns, moves) end },
  { "world:set_inputs, yaw", function() world:set_inputs(pawns, turns) end },
  { "world:positions", function() world:positions(pawns, xs, ys, zs) end },
}

local function median(list)
  table.sort(list)
  return list[(#list + 1) // 2]
end

for i = 1, COUNT do amounts[i] = 0 end
collectgarbage "stop"
for _, case in ipairs(cases) do
  case.seconds, case.garbage = {}, 0
  case[2](0)
end
for round = 1, ROUNDS do
  for i = 1, COUNT do amounts[i] = -round / ROUNDS end
  for _, case in ipairs(cases) do
    world:step() -- as in a game, a tick has gone through the caches since the last calls
    local memory, began = collectgarbage "count", os.clock()
    case[2](round / ROUNDS)
    local seconds, garbage = os.clock() - began, collectgarbage "count" - memory
    case.seconds[round], case.garbage = seconds, case.garbage + garbage * 1024
  end
end

print(("%d pawns, median of %d rounds"):format(COUNT, ROUNDS))
print(("%-22s %8s %8s %14s"):format("", "ns", "x empty", "garbage bytes"))
for _, case in ipairs(cases) do
  local seconds = median(case.seconds)
  local ratio = seconds / median(cases[1].seconds)
  print(("%-22s %8.1f %8.2f %14d"):format(case[1], seconds / COUNT * 1e9, ratio, case.garbage))
end
