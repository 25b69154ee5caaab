-- What it costs a script to steer 10,000 pawns, beside a C method that does nothing. Each figure includes its loop.

local gait = require "gait"
local make_empty = require "empty_method"

local PAWNS, ROUNDS = 10000, 100

local world = gait.world {}
world:add_box { min = { -1e4, -1e4, -100 }, max = { 2e4, 2e4, 0 } }
local pawns, empties = {}, {}
for i = 1, PAWNS do
  pawns[i] = world:spawn { position = { i % 100 * 150, i // 100 * 150, 1 } }
  empties[i] = make_empty()
end

-- Values change from round to round, so that no call can be skipped as a repeat.
local loops = {
  { "empty", function(round) for i = 1, PAWNS do empties[i]:nothing(round / ROUNDS, 0) end end },
  { "move", function(round) for i = 1, PAWNS do pawns[i]:move(round / ROUNDS, 0) end end },
  { "yaw", function(round) for i = 1, PAWNS do pawns[i].yaw = (round + i) % 360 end end },
  { "xyz", function() for i = 1, PAWNS do pawns[i]:xyz() end end },
}

local seconds, garbage = {}, 0
for round = 1, ROUNDS do
  world:step()
  collectgarbage "stop"
  for _, loop in ipairs(loops) do
    local name, run = table.unpack(loop)
    seconds[name] = seconds[name] or {}
    local kilobytes, started = collectgarbage "count", os.clock()
    run(round)
    local taken = os.clock() - started
    if round > 1 then garbage = garbage + (collectgarbage "count" - kilobytes) * 1024 end
    seconds[name][round] = taken
  end
  collectgarbage "restart"
end

for _, loop in ipairs(loops) do
  local name = loop[1]
  table.sort(seconds[name])
  io.write(("%s_ns=%.1f "):format(name, seconds[name][ROUNDS // 2] * 1e9 / PAWNS))
end
print(("garbage_bytes=%.0f"):format(garbage))
