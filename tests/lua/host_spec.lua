local gait = require "gait"
local host = require "gait.host"
local support = require "support"

describe("a host", function()
  it("replaces methods of one world only", function()
    local world, other = gait.world(), gait.world()
    local spawn = world.spawn
    host.override(world, { spawn = function(self) return spawn(self, { name = "mine" }) end })
    host.override(world, { hash = function() return "hash" end })
    assert.same({ "mine", "hash", 0 }, { world:spawn().name, world:hash(), world.tick })
    assert.is_nil(other:spawn().name)
  end)

  it("can answer a declaration with the collider that it already has", function()
    local world, known, last_add = gait.world(), {}, nil
    host.on_declare(world, function(key, _, add)
      last_add = add
      known[key] = known[key] or add()
      return known[key]
    end)
    local function ball(options)
      options.center, options.radius = options.center or { 0, 0, 0 }, options.radius or 1
      return world:add_sphere(options)
    end
    local first = ball { surface = { max_speed = 2, jump_speed = 3 } }
    assert.equal(first, ball { surface = { jump_speed = 3, max_speed = 2 } })
    for n, options in ipairs { {}, { radius = 2 }, { center = { 0, 0, 1 } }, { name = "a" }, { layer = "a" },
      { trigger = true }, { volume = "water" }, { can_step_up = false }, { surface_velocity = { 1, 0, 0 } } } do
      assert.equal(n + 1, ball(options).id)
    end
    support.raises("while it is being declared", last_add)
  end)

  it("tunes many profiles, all or none", function()
    local world = gait.world()
    host.tune(world, { a = { extends = "b", radius = 20 }, b = { max_speed = 5, height = 100 } })
    assert.same({ extends = "b", own = { radius = 20 } }, host.profile(world, "a"))
    support.raises("radius", host.tune, world, { a = { max_speed = 6 }, b = { radius = 0 } })
    assert.equal(5, world:tuning("a").max_speed)
    host.tune(world, { a = { extends = gait.inherit }, b = { max_speed = gait.inherit } })
    assert.same({ "default", { height = 100 } }, { host.profile(world, "a").extends, host.profile(world, "b").own })
  end)

  it("learns where each value stands in a tuning file", function()
    local text = [[
      local fast = 2
      return {
        scout = { max_speed = 400 * fast, -- quick
          ["radius"] = math.max(1,5) } }]]
    local profiles, places = host.parse_tuning(text, "t.lua")
    assert.same({ scout = { max_speed = 800, radius = 5 } }, profiles)
    local found = {}
    for i, place in ipairs(places) do
      found[i] = { place.profile, place.name or false, place.line, text:sub(place.first, place.last):sub(1, 13) }
    end
    assert.equal("profiles", places.form)
    assert.same({
      { "scout", false, 3, "{ max_speed =" },
      { "scout", "max_speed", 3, "400 * fast" },
      { "scout", "radius", 4, "math.max(1,5)" },
    }, found)
  end)

  it("finds the nearest name", function()
    assert.equal("spawn", host.nearest("spwan", { "status", "spawn" }))
    assert.is_nil(host.nearest("teleport", { "status", "spawn" }))
  end)
end)
