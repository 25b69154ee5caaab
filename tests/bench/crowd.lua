-- The crowd workload of docs/performance.md, through the Lua module.
-- Usage: lua5.4 crowd.lua LEVEL.obj SPAWNS.txt [--pawns N] [--ticks N] [--threads N] [--collide | --game] [--far]
--   [--trace FILE]

local gait = require "gait"

local options = { pawns = 1000, ticks = 600, threads = 1 }
local at = 3
while arg[at] do
  local name = assert(arg[at]:match("^%-%-(%a+)$"), "not an option")
  if name == "collide" or name == "game" or name == "far" then
    options[name], at = true, at + 1
  else
    options[name], at = math.tointeger(tonumber(arg[at + 1])) or arg[at + 1], at + 2
  end
end

local lowest = assert(gait.world {}:load_level(arg[1])).bounds.min.z
local world = gait.world { tick_rate = 60, threads = options.threads, kill_z = lowest - 500 }
local started = os.clock()
assert(world:load_level(arg[1]))
local load_seconds = os.clock() - started
world:tune("default", { collide_pawns = options.collide or options.game or false })

local pawns, states, yaws, homes, put_back = {}, {}, {}, {}, {}
for line in io.lines(arg[2]) do
  if #pawns == options.pawns then break end
  local x, y, z = line:match("(%S+) (%S+) (%S+)")
  local home = { tonumber(x), tonumber(y), tonumber(z) }
  local pawn = world:spawn { position = home }
  pawn:move(1, 0)
  table.insert(pawns, pawn)
  states[#pawns], homes[pawn] = #pawns, home
end

world:on("out_of_world", function(pawn)
  pawn:teleport(homes[pawn])
  put_back[pawn] = world.tick
end)

if options.game then
  for n = 19, math.min(#pawns, 950), 19 do
    local x, y, z = table.unpack(homes[pawns[n]])
    world:add_box { center = { x, y, z + 100 }, size = { 300, 300, 200 }, trigger = true }
  end
  for n = 47, math.min(#pawns, 940), 47 do
    local x, y, z = table.unpack(homes[pawns[n]])
    world:add_box { center = { x, y, z - 10 }, size = { 300, 300, 20 } }.spin = { 0, 0, 30 }
  end
end

if options.far then
  local size = { 300, 300, 200 }
  world:add_box { center = { -1e6, 0, 0 }, size = size, trigger = true }
  world:add_box { center = { -1e6, 1000, 0 }, size = size, volume = "water" }
  world:add_box { center = { -1e6, 2000, 0 }, size = size }.velocity = { 0, 100, 0 }
end

local function draw(n)
  states[n] = (states[n] * 1664525 + 1013904223) & 0xffffffff
  return states[n] >> 16
end

local trace = options.trace and assert(io.open(options.trace, "wb"))
started = os.clock()
for t = 0, options.ticks - 1 do
  for n = t == 0 and 1 or -t % 60 + 1, #pawns, t == 0 and 1 or 60 do
    local pawn = pawns[n]
    yaws[n] = draw(n) % 360
    pawn.yaw = yaws[n]
    if draw(n) % 8 == 0 then pawn:jump() end
  end
  for n = 1, options.game and #pawns or 0 do
    local yaw = yaws[n] + (n % 2 == 0 and 0.7 or -0.7)
    yaws[n], pawns[n].yaw = yaw, yaw
  end
  world:step()
  for _, pawn in ipairs(trace and pawns or {}) do
    local x, y, z = pawn:xyz()
    local flags = (pawn.mode == "walking" and 1 or 0) + (put_back[pawn] == world.tick and 2 or 0)
    trace:write(string.pack("<dddd", x, y, z, flags))
  end
end
local seconds = os.clock() - started
if trace then assert(trace:close()) end

print(("load_ms=%.1f ns_per_pawn_tick=%.1f"):format(load_seconds * 1e3, seconds * 1e9 / (#pawns * options.ticks)))
