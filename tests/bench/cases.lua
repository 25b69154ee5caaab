-- The hard cases of docs/performance.md. Usage: lua5.4 cases.lua heap|triggers COUNT

local gait = require "gait"

local function flat_world()
  local world = gait.world()
  world:add_box { min = { -1e5, -1e5, -100 }, max = { 1e5, 1e5, 0 } }
  return world
end

local function seconds_of(world, ticks)
  local started = os.clock()
  world:step(ticks)
  return os.clock() - started
end

local function any_overlap(world, pawns)
  local xs, ys = world:positions(pawns)
  local least = (2 * pawns[1].radius - 0.1) ^ 2
  for i = 1, #pawns do
    for k = 1, i - 1 do
      if (xs[i] - xs[k]) ^ 2 + (ys[i] - ys[k]) ^ 2 < least then return true end
    end
  end
  return false
end

local cases = {}

-- The usual tick is that of as many pawns that walk through each other's ways, with 10 m² for each.
function cases.heap(count)
  local usual, side = flat_world(), math.ceil(math.sqrt(count))
  for i = 1, count do
    usual:spawn { position = { i % side * 316, i // side * 316, 0 }, yaw = i * 137.5 }:move(1, 0)
  end
  usual:step(30)
  local usual_seconds = seconds_of(usual, 120) / 120

  local world, pawns, total, worst = flat_world(), {}, 0, 0
  for i = 1, count do pawns[i] = world:spawn {} end
  repeat
    for _ = 1, 6 do
      local seconds = seconds_of(world, 1)
      total, worst = total + seconds, math.max(worst, seconds)
    end
  until not any_overlap(world, pawns) or world.time >= 30
  print(("usual_ms=%f mean_ms=%f worst_ms=%f seconds=%f"):format(
    usual_seconds * 1e3, total / world.tick * 1e3, worst * 1e3, world.time))
end

-- A pawn walks in circles inside them all.
function cases.triggers(count)
  local world, ticks = flat_world(), 1000000 // count
  for i = 1, count do
    local side = 2000 + i * 7919 % count
    world:add_box { center = { 0, 0, 0 }, size = { side, side, side }, trigger = true }
  end
  local pawn, seconds = world:spawn {}, 0
  pawn:move(1, 0)
  world:step(2)
  for tick = 1, ticks // 10 do
    pawn.yaw = tick * 90
    seconds = seconds + seconds_of(world, 10)
  end
  print(("ns=%f"):format(seconds / ticks / count * 1e9))
end

assert(cases[arg[1]], "there is no such case")(assert(math.tointeger(tonumber(arg[2])), "the count is missing"))
