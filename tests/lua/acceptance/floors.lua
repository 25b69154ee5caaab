-- Jump pads and one-way floors.
-- Usage: lua5.4 floors.lua [part of a scenario's name], with `gait` on Lua's paths.

package.path = (arg[0]:match("(.*/)") or "./") .. "?.lua;" .. package.path
local course = require "course"
local scenario = course.scenario

local JUMP, GRAVITY, GAP = 930, 1960, 0.5
local APEX = JUMP ^ 2 / (2 * GRAVITY)

scenario("pads: a pad launches with no script", function(s)
  s:floor()
  s:box({ 300, -100, 0 }, { 400, 100, 10 }, { trigger = true, launch = { 0, 0, 1400 } })
  s:stand({ 0, 0, 0 }):move(1, 0)
  local top = 0
  s:run(2.5, function() top = math.max(top, s.z) end)
  s:near("height", top, 1400 ^ 2 / (2 * GRAVITY), 3)
end)

scenario("one way: jumps up through a floor, stands on it, and drops", function(s)
  s:floor()
  s:box({ -300, -300, 140 }, { 300, 300, 150 }, { one_way = true })
  s:stand({ -600, 0, 0 }):move(1, 0)
  s:run(1, function() s:near("z", s.z, 0, GAP) end)
  s.pawn:move(0, 0)
  s:run(0.5)
  s:expect(math.abs(s.x) < 200, "its edge was in the way")
  s.pawn:jump()
  s:run(1.5)
  s:near("z on it", s.z, 150, GAP)
  s:expect_at_rest(0.3)
  s.pawn:drop()
  s:run(1)
  s:near("z after the drop", s.z, 0, GAP)
end)

local function jump_height(s)
  local top = 0
  s.pawn:jump()
  s:run(4, function()
    top = math.max(top, s.z)
    return s.mode == "walking"
  end)
  return top
end

scenario("one way: a jump that is too low falls back, and a fast fall is caught", function(s)
  s:floor()
  s:box({ -300, -300, APEX + 40 }, { 300, 300, APEX + 42 }, { one_way = true })
  s:stand { 0, 0, 0 }
  s:near("height", jump_height(s), APEX, 3)
  s:near("z", s.z, 0, GAP)
  s.pawn:teleport(s:to_world { 0, 0, 2000 })
  s.pawn:launch { 0, 0, -5000 }
  s:run(1)
  s:near("z", s.z, APEX + 42, GAP)
end)

course.main(arg[1])
