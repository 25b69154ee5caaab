-- For `gait serve`: a crowd is sent through a door in one tick, before any tile is built. Then the door closes on them
-- all, and they have to go round. It prints a row for each, and stops the server.
local clock = require "gait.server.clock"
local hooks = require "gait.server.hooks"
local loop = require "gait.server.loop"
local native = require "gait.native"
local server = require "gait.server"
local world = server.world

world:add_box { min = { -8000, -4000, -100 }, max = { 8000, 4000, 0 } }
world:add_box { min = { -25, -4000, 0 }, max = { 25, -200, 500 } }
world:add_box { min = { -25, 200, 0 }, max = { 25, 3600, 500 } }
local door = world:add_box { min = { -25, -200, 500 }, max = { 25, 200, 1000 } }
local pawns = {}
for i = 0, tonumber(server.args[1]) - 1 do
  pawns[#pawns + 1] = world:spawn { position = { -7900 + i // 40 * 100, -2500 + i % 40 * 100, 0 } }
end

local processor_began, began, longest_processor, longest = 0.0, 0.0, 0.0, 0.0
hooks.add("before_tick", function() processor_began, began = native.processor_time(), native.now() end)
hooks.add("after_tick", function()
  longest_processor = math.max(longest_processor, native.processor_time() - processor_began)
  longest = math.max(longest, native.now() - began)
end)

local function measure(name, act, has_route)
  local overruns, first_tick = clock.overruns, world.tick
  longest_processor, longest = 0.0, 0.0
  act()
  for _, pawn in ipairs(pawns) do
    while not has_route(assert(pawn.route, "a pawn gave up")) do
      server.wait(0)
    end
  end
  local ticks = world.tick - first_tick
  server.wait(0.5)
  local late = clock.overruns - overruns
  print(("row|%s|%d|%.1f|%.1f|%d"):format(name, ticks, 1000 * longest_processor, 1000 * longest, late))
end

local function send_all()
  for _, pawn in ipairs(pawns) do
    pawn:go_to { -pawn.position.x, pawn.position.y, 0 }
  end
end

local function goes_round(route)
  for _, corner in ipairs(route) do
    if corner.y > 3600 then return true end
  end
  return false
end

server.task(function()
  local _ <close> = setmetatable({}, { __close = loop.stop })
  server.wait(0.5)
  measure("all `go_to` in one tick", send_all, function(route) return #route > 0 end)
  measure("the door closes", function() door:teleport { position = { 0, 0, 250 } } end, goes_round)
end)
