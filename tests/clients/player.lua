-- What the tests' and the benchmark's players have in common. They run in a stock lua5.4, against course.lua.
local gait = require "gait"

local player = {}

local LAP = { { 1750, 0 }, { 1750, 900 }, { 0, 900 }, { 0, 0 } }
local PATIENCE = tonumber(os.getenv "GAIT_TEST_PATIENCE" or 60)

function player.wait(client, condition, each_frame)
  local deadline = os.time() + PATIENCE
  while not condition() do
    assert(os.time() < deadline, "gave up waiting")
    if each_frame then each_frame() end
    assert(client:update(1 / 60))
  end
end

function player.run(client, ticks, each_frame)
  local last = client.tick + ticks
  player.wait(client, function() return client.tick >= last end, each_frame)
end

--- Returns whether the machine stalled it meanwhile, so that it skipped ticks and their events.
function player.run_and_tell_of_stall(client, ticks)
  local tick, has_stalled = client.tick, false
  local function look() tick, has_stalled = client.tick, has_stalled or client.tick > tick + 3 end
  player.run(client, ticks, look)
  look()
  return has_stalled
end

--- Returns once it has a pawn, and its clock has had time to settle.
function player.join(name, options)
  options = options or {}
  options.name = name
  local client = assert(require("gait.client").connect(os.getenv "ADDRESS", options))
  player.wait(client, function() return client.pawn end)
  player.run(client, 45)
  return client
end

function player.ask(client, name, value)
  local answers = {}
  client:on(name, function(answer) answers[1] = { answer } end)
  assert(client:send(name, value))
  player.wait(client, function() return answers[1] end)
  return answers[1][1]
end

function player.head_for(client, x, y)
  local way = (gait.vec(x, y, 0) - client.pawn.position):flat()
  client.yaw = way:yaw()
  client:move(1, 0)
  return way:length()
end

--- Returns how many corrections the lap took, and the modes that the pawn was in.
function player.lap(client, each_frame)
  local before, modes = client.stats.corrections, {}
  for _, corner in ipairs(LAP) do
    player.wait(client, function()
      modes[client.pawn.mode] = true
      return player.head_for(client, corner[1], corner[2]) < 60
    end, each_frame)
  end
  return client.stats.corrections - before, modes
end

--- Stops, and checks that the prediction has the server's very bits.
function player.assert_agrees(client)
  client:move(0, 0)
  player.wait(client, function() return client.pawn.velocity:length() == 0 end)
  player.wait(client, function() return player.ask(client, "where").position == client.pawn.position end)
end

--- Fires at the drawn centre of a running pawn. Returns the hits with `as_seen_by`, and those without.
function player.shoot(client, shots)
  client:send("target", 2000)
  local fired, results, as_seen, at_present = 0, 0, 0, 0
  client:on("result", function(result)
    results = results + 1
    as_seen, at_present = as_seen + (result.as_seen and 1 or 0), at_present + (result.at_present and 1 or 0)
  end)
  while fired < shots do
    player.run(client, 4)
    for _, target in ipairs(client:pawns()) do
      if not target.shared.player and target.velocity:length() > 550 and fired < shots then
        local from, centre = client.pawn.position + { 0, 0, 150 }, target.position + { 0, 0, target.height / 2 }
        client:send("fire", { from = from, to = from + (centre - from) * 1.5 })
        fired = fired + 1
      end
    end
  end
  player.wait(client, function() return results == shots end)
  return as_seen, at_present
end

return player
