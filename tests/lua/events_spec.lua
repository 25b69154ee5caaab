local gait = require "gait"
local host = require "gait.host"
local support = require "support"
local listen, pluck, raises, run = support.listen, support.pluck, support.raises, support.run

describe("events", function()
  local world, floor, a, b
  before_each(function()
    world, floor = support.flat_world()
    a, b = support.stand(world), support.stand(world, { 0, 500, 0 })
  end)

  local function jump_both()
    b:jump()
    a:jump()
    world:step()
  end

  it("tell of a jump, its modes and its landing", function()
    local heard = listen(world, "jump", "fall", "land")
    local modes = listen(world, "mode")
    a:jump()
    run(world, 1.2)
    assert.same({ "jump", "land" }, pluck(heard, "type"))
    assert.near(930, heard[2].speed, 40)
    assert.equal(floor, heard[2].collider)
    assert.same({ { "walking", "falling" }, { "falling", "walking" } }, { pluck(modes, "from"), pluck(modes, "to") })
  end)

  it("tell once of a wall, with the speed into it", function()
    local wall = world:add_box { min = { 400, -100, 0 }, max = { 500, 100, 300 } }
    local hits = listen(world, "hit")
    a:move(1, 0)
    run(world, 2)
    assert.same({ 1, a, wall, wall }, { #hits, hits[1].subject, hits[1].collider, a.wall.collider })
    assert.near(584, hits[1].speed, 0.01)
    support.near_vec({ -1, 0, 0 }, hits[1].normal)
    assert.is_nil(b.wall)
  end)

  it("tell once of each crossing of kill_z", function()
    world.kill_z = -500
    local heard = listen(world, "fall", "out_of_world")
    b:remove()
    floor:remove()
    run(world, 2)
    assert.is_nil(a.floor)
    a:teleport { 0, 0, 0 }
    run(world, 2)
    assert.same({ "fall", "out_of_world", "out_of_world" }, pluck(heard, "type"))
  end)

  it("come in order of pawn id, and then of subscription", function()
    local calls = {}
    for n = 1, 2 do
      world:on("jump", function(pawn) table.insert(calls, pawn.id * 10 + n) end)
    end
    jump_both()
    assert.same({ 11, 12, 21, 22 }, calls)
  end)

  it("stop at once for a handler that is cancelled, and start with the next for one that is added", function()
    local calls, first, second = {}, nil, nil
    first = world:on("jump", function()
      first:cancel()
      second:cancel()
      second:cancel()
      world:on("jump", function(pawn) table.insert(calls, "added " .. pawn.id) end)
    end)
    second = world:on("jump", function() table.insert(calls, "cancelled") end)
    world:on("jump", function(pawn) table.insert(calls, "kept " .. pawn.id) end)
    jump_both()
    assert.same({ "kept 1", "kept 2", "added 2" }, calls)
  end)

  it("end for a pawn that a handler removes", function()
    world:on("jump", function() b:remove() end)
    local heard = listen(world, "jump", "mode")
    jump_both()
    assert.same({ a, a }, pluck(heard, "subject"))
  end)

  it("all arrive though a handler fails, whose error `step` then raises", function()
    local fault = {}
    world:on("jump", function(pawn) error(pawn == a and fault or "later") end)
    local heard = listen(world, "jump")
    local tick = world.tick
    a:jump()
    b:jump()
    assert.equal(fault, select(2, pcall(world.step, world, 5)))
    assert.same({ 2, tick + 1 }, { #heard, world.tick })
    world:step()
  end)

  it("go to the host with their traceback when they fail", function()
    local reports = {}
    host.on_error(world, function(message, event) table.insert(reports, event .. " " .. message) end)
    world:on("jump", function() error "oops" end)
    jump_both()
    assert.equal(2, #reports)
    assert.matches("^jump .*events_spec.lua:%d+: oops\nstack traceback", reports[1])
  end)

  for message, handler in pairs {
    ["cannot step"] = function(pawn) pawn.world:step() end,
    ["cannot restore"] = function(pawn) pawn.world:restore(pawn.world:snapshot()) end,
    ["attempt to yield"] = function() coroutine.yield() end,
  } do
    it("leave the world in use after the error '" .. message .. "'", function()
      world:on("jump", handler)
      raises(message, coroutine.wrap(jump_both))
      assert.is_true(run(world, 2, function() return a.mode == "walking" end))
    end)
  end

  it("may step another world", function()
    local other = gait.world()
    world:on("jump", function() other:step(3) end)
    jump_both()
    assert.equal(6, other.tick)
  end)

  it("let a debug hook end a long step", function()
    local steps = coroutine.create(function() world:step(1e9) end)
    debug.sethook(steps, function() if world.tick > 1000 then error "stopped" end end, "", 1)
    assert.matches("stopped", select(2, coroutine.resume(steps)))
  end)
end)
