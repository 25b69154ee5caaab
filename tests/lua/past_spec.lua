local gait = require "gait"

describe("as_seen_by", function()
  local world, runner, was
  before_each(function()
    world = gait.world()
    world:add_box { center = { 0, 0, -50 }, size = { 9000, 9000, 100 } }
    world:keep_past(0.5)
    runner = world:spawn {}
    runner:move(1, 0)
    world:step(40)
    was = runner.position
    world:step(20)
  end)

  local function shot(player)
    local hit = world:raycast { from = { was.x, -500, 90 }, to = { was.x, 500, 90 }, as_seen_by = player }
    return hit and hit.pawn
  end

  it("sees a pawn where it was, in every query", function()
    local player = { view = { from_tick = 39, to_tick = 42, share = 1 / 3 } }
    assert.is_nil(shot(nil))
    assert.equal(runner, shot(player))
    local sweep = { from = { was.x, -500, 90 }, to = { was.x, 500, 90 }, radius = 5, as_seen_by = player }
    assert.equal(runner, world:sweep(sweep).pawn)
    assert.equal(runner, world:overlap({ position = { was.x, 0, 90 }, radius = 5, as_seen_by = player })[1])
  end)

  it("sees the viewer's own pawn, and an empty view, in the present", function()
    assert.is_nil(shot { view = { from_tick = 40, viewer = runner } })
    assert.is_nil(shot { view = {} })
  end)

  it("takes only a player", function()
    assert.error_matches(function() shot(runner) end, "as_seen_by must be a player, not a pawn")
    assert.error_matches(function() shot {} end, "as_seen_by must be a player")
  end)
end)
