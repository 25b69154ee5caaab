local support = require "support"

describe("at a large scale", function()
  it("a crowd gives the same bits on any number of threads", function()
    local function hash_on(threads)
      local world = support.flat_world { threads = threads }
      for i = 1, 17000 do
        local position = i <= 100 and { -500, -500, 0 } or { i % 130 * 69, i // 130 * 69 - 4000, 0 }
        local pawn = world:spawn { position = position, yaw = i * 137.5 }
        pawn:move(1, 0)
        if i % 5000 == 0 then pawn:tune { radius = 60 } end
        if i % 7 == 0 then pawn:tune { collide_pawns = false } end
      end
      world:step(4)
      return world:hash()
    end
    local expected = hash_on(1)
    assert.equal(expected, hash_on(2))
    assert.equal(expected, hash_on(5))
  end)

  it("a pawn enters and leaves each of many nested triggers once, in the order of its way", function()
    local world, count = support.flat_world(), 300
    for i = 1, count do
      local half = 1 + i * 7 % count
      world:add_box { center = { 0, 0, 0 }, size = { 2 * half, 900, 900 }, trigger = true, data = { half = half } }
    end
    local pawn = support.stand(world, { -500, 0, 0 })
    local enters, exits = support.listen(world, "enter"), support.listen(world, "exit")
    pawn:move(1, 0)
    support.run(world, 3)
    assert.same({ count, count }, { #enters, #exits })
    for n, event in ipairs(enters) do assert.equal(count + 1 - n, event.collider.data.half) end
  end)

  it("a pawn in most of the triggers has the same events as one in few of them", function()
    local function events_with(far_away)
      local world, triggers, log = support.flat_world(), {}, {}
      for i = 1, 90 do
        local size, center = 300 + i * 37 % 900, { i * 53 % 200, i * 29 % 200, 0 }
        if i % 3 == 0 then
          triggers[i] = world:add_box { center = center, size = { size, 1400 - size, 600 }, yaw = i, trigger = true }
        elseif i % 3 == 1 then
          triggers[i] = world:add_sphere { center = center, radius = size / 2, trigger = true }
        else
          local points = { { -size, -size, -50 }, { size, -size, -50 }, { 0, size, -50 }, { 0, 0, size } }
          triggers[i] = world:add_hull { points = points, position = center, yaw = i * 11, trigger = true }
        end
      end
      for i = 1, far_away do world:add_box { center = { i * 20, 0, 9000 }, size = { 9, 9, 9 }, trigger = true } end
      local pawn = support.stand(world, { 0, 0, 0 })
      for _, name in ipairs { "enter", "exit" } do
        world:on(name, function(_, event) log[#log + 1] = ("%d %s %d"):format(world.tick, name, event.collider.id) end)
      end
      pawn:move(1, 0)
      for turn = 1, 90 do
        local trigger = triggers[turn]
        pawn.yaw = turn * 50
        if turn % 5 == 0 then trigger:remove() end
        if turn % 5 == 1 then trigger.enabled = false end
        if turn % 5 == 2 then trigger:teleport { position = { 500, 0, 0 } } end
        if turn % 5 == 3 then trigger:move_to { position = { -900, 0, 0 }, seconds = 1 } end
        world:step(15)
      end
      return log
    end
    local events = events_with(0)
    assert.is_true(#events > 300)
    assert.same(events_with(3000), events)
  end)
end)
