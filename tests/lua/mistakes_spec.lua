local gait = require "gait"
local support = require "support"

local NAN, AT, BIG = 0 / 0, { 0, 0, 0 }, { 1, 1, 1 }
local CORNERS = { AT, { 1, 0, 0 }, { 0, 1, 0 } }

-- Each is what the error must say, and what is done to a world, its pawn "hero" and its floor.
local mistakes = {
  { "did you mean 'tick_rate'", function() gait.world { tickrate = 60 } end },
  { "tick_rate", function() gait.world { tick_rate = 0 } end },
  { "threads must be a whole number", function() gait.world { threads = 1.5 } end },
  { "must be a table, not a number", function() gait.world(60) end },
  { "ticks must be a whole number", function(w) w:step(-1) end },
  { "called with ':'", function(w) w.step() end },
  { "did you mean 'spawn'", function(w) w:spwan() end },
  { "world.tick is read only", function(w) w.tick = 5 end },
  { "gravity must be a number, not NaN", function(w) w.gravity = NAN end },
  { "did you mean 'land'", function(w) w:on("lnad", print) end },
  { "the handler is missing", function(w) w:on "land" end },
  { "an id or a name", function(w) w:pawn {} end },
  { "did you mean 'position'", function(w) w:spawn { postion = AT } end },
  { "needs its name", function(w) w:spawn { 0, 0, 0 } end },
  { "hero", function(w) w:spawn { name = "hero", layer = "new" } end },
  { "name must not be empty", function(w) w:spawn { name = "" } end },
  { "zero byte", function(w) w:spawn { name = "a\0b" } end },
  { "at most 255 bytes", function(w) w:spawn { name = ("n"):rep(256) } end },
  { "did you mean 'default'", function(w) w:spawn { profile = "defualt" } end },
  { "position.z is missing", function(w) w:spawn { position = { 1, 2 } } end },
  { "three numbers", function(w) w:spawn { position = { 1, 5, 2, 5, 0 } } end },
  { "position.x must be a number, not a string", function(w) w:spawn { position = { "1", 2, 3 } } end },
  { "position", function(w) w:spawn { position = { 1e300, 0, 0 } } end },
  { "ignores must be a list", function(w) w:spawn { ignores = { ghost = true } } end },
  { "ignores[2] must be a string", function(w) w:spawn { ignores = { "a", 2 } } end },
  { "data must be a table", function(w) w:spawn { data = 1 } end },
  { "either min and max, or center and size", function(w) w:add_box { min = AT, size = BIG } end },
  { "max is missing", function(w) w:add_box { min = AT } end },
  { "min.x must not be more than max.x", function(w) w:add_box { min = BIG, max = AT } end },
  { "floor", function(w) w:add_box { min = AT, max = BIG, name = "floor" } end },
  { "did you mean 'water'", function(w) w:add_box { min = AT, max = BIG, volume = "watr" } end },
  { "trigger must be true or false", function(w) w:add_box { min = AT, max = BIG, trigger = 1 } end },
  { "takes no factor", function(w) w:add_box { min = AT, max = BIG, surface = { steering = 2 } } end },
  { "radius", function(w) w:add_sphere { center = AT, radius = -1 } end },
  { "points[2].y must be a finite number", function(w) w:add_hull { points = { AT, { 0, NAN, 0 } } } end },
  { "triangles[1][1] must be", function(w) w:add_mesh { vertices = CORNERS, triangles = { { 0, 1, 2 } } } end },
  { "three indices", function(w) w:add_mesh { vertices = CORNERS, triangles = { 1, 2, 3 } } end },
  { "heights[2] has 1", function(w) w:add_heightfield { spacing = 1, heights = { { 0, 0 }, { 0 } } } end },
  { "no up axis 'x'", function(w) w:load_level("a.obj", { up = "x" }) end },
  { "radius is missing", function(w) w:sweep { from = AT, to = BIG } end },
  { "another world", function(w) w:raycast { from = AT, to = BIG, ignore = gait.world():spawn() } end },
  { "did you mean 'max_speed'", function(w) w:tune("new", { jump_speed = 1, max_sped = 1 }) end },
  { "max_slope", function(w) w:tune("default", { jump_speed = 1, max_slope = 200 }) end },
  { "quoted", function(w) w:tune("default", { max_speed = "700" }) end },
  { 'did you mean "planar"', function(w) w:tune("default", { steering = "planer" }) end },
  { "true or false", function(w) w:tune("default", { collide_pawns = 0 }) end },
  { "name comes first", function(w) w:tune { max_speed = 1 } end },
  { "nobody", function(w) w:tune("new", { extends = "nobody" }) end },
  { "a string or a checkpoint", function(w) w:restore(5) end },
  { "forward must be a number, not a string", function(_, p) p:move("1", 0) end },
  { "right must be a number, not NaN", function(_, p) p:move(1, NAN) end },
  { "expected a pawn, not a collider", function(_, p, c) p.move(c, 1, 0) end },
  { "yaw", function(_, p) p.yaw = math.huge end },
  { "up", function(_, p) p.up = AT end },
  { "did you mean 'flying'", function(_, p) p.mode = "fliyng" end },
  { "pawn.position is read only; use pawn:teleport", function(_, p) p.position = AT end },
  { "keep your own in pawn.data", function(_, p) p.ammunition = 5 end },
  { "did you mean 'velocity'", function(_, p) return p.velocty end },
  { "position must be a vector", function(_, p) p:teleport(1, 2, 3) end },
  { "a position or a pawn", function(_, p, c) p:walk_to(c) end },
  { "did you mean 'slide'", function(_, p) p:move_by(BIG, { slid = false }) end },
  { "factor on max_speed", function(_, p) p:modify("a", { max_speed = -1 }) end },
  { "seconds", function(_, p) p:modify("a", { max_speed = 2 }, -1) end },
  { "did you mean 'height'", function(_, p) p:untune "hieght" end },
  { "collider.yaw is read only; use collider:move_to", function(_, _, c) c.yaw = 5 end },
  { "velocity", function(_, _, c) c.velocity = { 1e300, 0, 0 } end },
  { "seconds", function(_, _, c) c:move_to { position = BIG, seconds = -1 } end },
}

describe("a caller's mistake", function()
  for _, mistake in ipairs(mistakes) do
    local line = debug.getinfo(mistake[2], "S").linedefined
    it(("on line %d is named, is blamed on its line, and changes nothing"):format(line), function()
      local world, floor = support.flat_world()
      local hero = world:spawn { name = "hero" }
      local before = world:hash()
      support.raises(mistake[1], mistake[2], world, hero, floor)
      support.raises(("mistakes_spec.lua:%d:"):format(line), mistake[2], world, hero, floor)
      assert.equal(before, world:hash())
    end)
  end
end)

describe("a layer in a query", function()
  local function reports(names)
    local folder <close> = support.folder()
    local script = support.write(folder.path .. "/query.lua", ([[
      local world = require("gait").world()
      world:add_box { min = { -9, -9, -9 }, max = { 9, 9, 0 }, layer = "team1" }
      for _ = 1, 3 do
        for name in (%q):gmatch "%%S+" do
          assert(not world:raycast { from = { 0, 0, 9 }, to = { 0, 0, -9 }, layers = { name } })
        end
      end]]):format(names))
    local ok, output = support.shell(support.lua .. " " .. script)
    assert(ok, output)
    return (output:gsub("gait: [^\n]*query.lua:5: a query names the layer", ""))
  end

  it("that is one slip from a known one is reported once, and sees nothing", function()
    local slips = { statc = "static", pawns = "pawn", dynamci = "dynamic", Pawn = "pawn", teem1 = "team1" }
    for slip, known in pairs(slips) do
      assert.equal((" '%s', which nothing is on; did you mean '%s'?\n"):format(slip, known), reports(slip))
    end
  end)

  it("that is merely empty is not reported", function() assert.equal("", reports "monsters team2 stat") end)
end)
