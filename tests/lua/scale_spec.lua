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
end)
