local gait = require "gait"
local host = require "gait.host"
local support = require "support"
local collect, raises = support.collect, support.raises

local ZONE = { min = { -100, -100, 0 }, max = { 100, 100, 100 }, trigger = true, name = "zone" }

-- Holds its values weakly, to see when they are collected.
local function watch(...) return setmetatable({ ... }, { __mode = "v" }) end

describe("a handle", function()
  it("keeps its world alive, and its world keeps its data", function()
    local pawn = gait.world():spawn()
    pawn.world:spawn().data.hp = 5
    collect()
    pawn.world:step()
    assert.equal(5, pawn.world:pawn(2).data.hp)
  end)

  it("is collected with its world, though its data and handlers lead back to it", function()
    local seen = watch()
    do
      local world = gait.world { threads = 2 }
      local pawn = world:spawn()
      pawn.data.world = world
      world:on("land", function() return pawn end)
      seen[1] = world
    end
    collect()
    assert.is_nil(seen[1])
  end)

  it("still tells who it was once removed, and refuses all else", function()
    local world, floor = support.flat_world()
    local pawn = world:spawn { name = "hero" }
    pawn.data.hp = 5
    pawn:remove()
    floor:remove()
    assert.same({ 1, "hero", 5, true, world }, { pawn.id, pawn.name, pawn.data.hp, pawn.removed, pawn.world })
    local kept = { id = true, name = true, data = true, removed = true, world = true }
    for _, handle in ipairs { pawn, floor } do
      for name, kind in pairs(host.members(gait.type(handle))) do
        if kind ~= "method" and not kept[name] then raises("has been removed", function() return handle[name] end) end
      end
      raises("has been removed", handle.remove, handle)
    end
    raises("pawn 'hero' (id 1) has been removed", pawn.move, pawn, 1, 0)
    assert.not_equal(pawn, world:spawn { name = "hero" })
  end)

  for _, removed in ipairs { "pawn", "collider" } do
    it("of a removed " .. removed .. " comes with the next tick's exit, and is then let go", function()
      local world = support.flat_world()
      world:add_box(ZONE).data.mark = "collider"
      support.stand(world, nil, { name = "zone", data = { mark = "pawn" } })
      local exits = {}
      world:on("exit", function(pawn, event)
        exits = { pawn.data.mark, event.collider.data.mark, event.collider.name }
      end)
      local seen = watch(world[removed](world, "zone"))
      seen[1]:remove()
      collect()
      world:step()
      assert.same({ "pawn", "collider", "zone" }, exits)
      collect()
      assert.is_nil(seen[1])
    end)
  end

  it("that never saw a tick or a snapshot is let go at once", function()
    local world = gait.world()
    world:snapshot()
    local seen = watch(world:spawn())
    seen[1]:remove()
    collect()
    assert.is_nil(seen[1])
  end)
end)

for _, save in ipairs { "snapshot", "checkpoint" } do
  -- A snapshot keeps nothing alive, so whoever wants a handle or a shape back has to hold it.
  local held = {}
  local function hold(handle)
    if save == "snapshot" then table.insert(held, handle) end
    return handle
  end

  describe("restoring a " .. save, function()
    it("brings back handles and their data, and ends later ones for good", function()
      local world = support.flat_world()
      local seen = watch(hold(world:spawn { data = { hp = 5 } }), hold(world:add_box(ZONE)))
      local saved = world[save](world)
      seen[1]:remove()
      seen[2]:remove()
      if save == "snapshot" then world:add_box(ZONE) end
      local later = world:spawn { name = "later" }
      world:step(2)
      collect()
      assert.is_true(world:restore(saved))
      assert.is_true(seen[1] ~= nil and rawequal(seen[1], world:pawn(1)) and rawequal(seen[2], world:collider "zone"))
      assert.equal(5, seen[1].data.hp)
      local newest = world:spawn()
      assert.same({ later.id, true, false, "later" }, { newest.id, later.removed, newest.removed, later.name })
      raises("has been removed", later.jump, later)
    end)

    it("lets go of the handles that it ends", function()
      local world = support.flat_world()
      local early = world:spawn()
      local saved = world[save](world)
      early:remove()
      local seen = watch(world:spawn())
      world:restore(saved)
      collect()
      assert.is_nil(seen[1])
    end)

    it("goes forward again too", function()
      local world = gait.world()
      local early = world[save](world)
      hold(world:spawn()).data.hp = 5
      local late = world[save](world)
      world:restore(early)
      world:spawn().data.hp = 6
      world:step(2)
      collect()
      world:restore(late)
      assert.equal(5, world:pawn(1).data.hp)
    end)

    it("keeps the handle for an exit that was still to come", function()
      local world = support.flat_world()
      world:add_box(ZONE)
      hold(support.stand(world, nil, { data = { hp = 5 } })):remove()
      local saved = world[save](world)
      world:step(2)
      collect()
      world:restore(saved)
      local exits = support.listen(world, "exit")
      world:step()
      assert.equal(5, exits[1].subject.data.hp)
    end)

    it("gives the bits of the first run, also in another world of the same shapes", function()
      local world, twin = support.flat_world(), support.flat_world()
      local pawn = support.stand(world)
      pawn:move(1, 0.3)
      pawn:jump()
      local saved = world[save](world)
      world:step(40)
      local hash = world:hash()
      for _, each in ipairs { world, twin } do
        assert(each:restore(saved))
        assert.not_equal(hash, each:hash())
        each:step(40)
        assert.equal(hash, each:hash())
      end
      assert.equal(pawn.position, twin:pawn(1).position)
    end)
  end)
end

describe("a hash", function()
  it("is the same for an input of -0 as of 0", function()
    local a, b = support.flat_world(), support.flat_world()
    a:spawn():move(1, 0.0)
    b:spawn():move(1, -0.0)
    assert.equal(a:hash(), b:hash())
  end)
end)

describe("a snapshot from a world that was built in another order", function()
  local function box(x, name) return { min = { x, 0, 0 }, max = { x + 10, 10, 10 }, name = name } end
  local MAKERS = {
    alice = function(world) return world:spawn { name = "alice", position = { 100, 0, 0 } } end,
    bob = function(world) return world:spawn { name = "bob", position = { 200, 0, 0 } } end,
    carol = function(world) return world:spawn { name = "carol" } end,
    dave = function(world) return world:spawn { name = "dave" } end,
    nobody = function(world) return world:spawn() end,
    door = function(world) return world:add_box(box(300, "door")) end,
    gate = function(world) return world:add_box(box(400, "gate")) end,
    crate = function(world) return world:add_box(box(500)) end,
    ball = function(world) return world:add_sphere { center = { 600, 0, 0 }, radius = 5 } end,
  }

  local function build(order)
    local world, handles = gait.world(), {}
    for key in order:gmatch "%a+" do
      handles[key] = MAKERS[key](world)
      handles[key].data.key = key
    end
    return world, handles
  end

  it("leaves each handle and its data with its name, or with its shape if it has none", function()
    local world, handles = build "alice bob nobody door gate crate ball"
    local own, ids = world:checkpoint(), {}
    for key, handle in pairs(handles) do ids[key] = handle.id end
    local other, theirs = build "nobody bob alice ball crate gate door"
    assert(world:restore(other:snapshot()))
    for key, handle in pairs(handles) do
      assert.same({ theirs[key].id, theirs[key].name, key }, { handle.id, handle.name, handle.data.key })
      assert.equal(theirs[key].position, handle.position)
      assert.is_true(rawequal(handle, world[gait.type(handle)](world, handle.id)))
    end

    assert(world:restore(own))
    for key, handle in pairs(handles) do assert.same({ ids[key], false }, { handle.id, handle.removed }) end
  end)

  it("gives no handle to a stranger, and takes it back in a roll back", function()
    local world, handles = build "alice nobody bob door"
    handles.bob:remove()
    local own = world:checkpoint()
    assert(world:restore(build "carol dave alice gate":snapshot()))
    assert.equal(3, handles.alice.id)
    assert.same({ true, true, true }, { handles.nobody.removed, handles.bob.removed, handles.door.removed })
    assert.same({ {}, {}, {} }, { world:pawn(1).data, world:pawn "carol".data, world:collider "gate".data })
    raises("has been removed", handles.nobody.jump, handles.nobody)

    assert(world:restore(own))
    assert.same({ "alice", "nobody", "door" },
      { world:pawn(1).data.key, world:pawn(2).data.key, world:collider(1).data.key })
    assert.is_true(handles.bob.removed)
  end)

  it("never crosses names, whatever is made, removed and restored in turn", function()
    math.randomseed(1)
    local keys = { "alice", "bob", "carol", "nobody", "door", "gate", "crate", "ball" }
    local function change(world, made)
      local key = keys[math.random(#keys)]
      local old = world:pawn(key) or world:collider(key)
      if old then return old:remove() end
      local handle = MAKERS[key](world)
      handle.data.key, made[handle] = key, handle.name or false
    end
    local world, made, saves = gait.world(), {}, {}
    for _ = 1, 300 do
      local other = math.random(2) == 1 and world or gait.world()
      for _ = 1, math.random(6) do change(other, other == world and made or {}) end
      saves[#saves + 1] = other:checkpoint()
      assert(world:restore(saves[math.random(#saves)]))
      for handle, name in pairs(made) do
        local found = not handle.removed and world[gait.type(handle)](world, handle.id)
        local by_name = found and name and world[gait.type(handle)](world, name)
        if found and (found ~= handle or (name and by_name ~= handle)) then error(tostring(handle) .. " is astray") end
      end
      for _, key in ipairs(keys) do
        local named = world:pawn(key) or world:collider(key)
        if named then assert.same({ key, key }, { named.name, named.data.key or key }) end
      end
    end
  end)

  it("does not bring a removed handle back as an unnamed pawn", function()
    local world, handles = build "alice"
    handles.alice:remove()
    assert(world:restore(build "nobody":snapshot()))
    assert.same({ true, {} }, { handles.alice.removed, world:pawn(1).data })
  end)
end)

describe("a host's removed handle", function()
  it("can become that of a collider of its name, again after a roll back", function()
    local world = gait.world()
    local handle, empty = host.removed_handle(world, "collider", "zone"), world:checkpoint()
    handle.data.hp = 5
    for _ = 1, 2 do
      assert.same({ "zone", true }, { handle.name, handle.removed })
      local added = world:add_box(ZONE)
      host.rebind(handle, added)
      assert.is_true(rawequal(handle, world:collider "zone") and added.removed and handle.data.hp == 5)
      assert(world:restore(empty))
    end
    raises("another name", host.rebind, handle, world:add_sphere { center = { 0, 0, 0 }, radius = 1, name = "ball" })
  end)
end)

describe("a snapshot", function()
  it("does not grow with restores, and its exits still name the right handles", function()
    local world = support.flat_world()
    local lasting, exits, sizes = world:add_box(ZONE), support.listen(world, "exit"), {}
    for round = 1, 200 do
      local zone, leaver = world:add_box { min = ZONE.min, max = ZONE.max, trigger = true }, world:spawn()
      local stayer = world:spawn { position = { 80, 0, 0 } }
      world:step()
      zone:remove()
      if round % 2 == 0 then leaver:remove() end
      local snapshot, first = world:snapshot(), #exits + 1
      sizes[round] = #snapshot
      assert(world:restore(snapshot))
      world:step()
      assert.equal(round % 2 == 0 and 3 or 2, #exits - first + 1)
      for n = first, #exits do
        assert.is_true(exits[n].subject == leaver or exits[n].subject == stayer)
        assert.is_true(exits[n].collider == zone or exits[n].collider == lasting)
      end
      for _, pawn in ipairs(world:pawns()) do pawn:remove() end
      world:step()
    end
    assert.equal(sizes[10], sizes[200])
  end)

  it("keeps no handle alive", function()
    local world = support.flat_world()
    local seen = watch(world:spawn(), world:add_box(ZONE))
    world:snapshot()
    seen[1]:remove()
    seen[2]:remove()
    world:step()
    collect()
    assert.same({}, seen)
  end)

  it("is refused if it is damaged or names a missing shape", function()
    local world, bare = support.flat_world(), gait.world()
    world:add_mesh { vertices = { { 0, 0, 0 }, { 9, 0, 0 }, { 0, 9, 0 } }, triangles = { { 1, 2, 3 } } }
    local snapshot = world:snapshot()
    local cases = { { world, "" }, { world, snapshot:sub(1, -2) }, { world, snapshot:reverse() }, { bare, snapshot } }
    for _, case in ipairs(cases) do
      local hash = case[1]:hash()
      local ok, message = case[1]:restore(case[2])
      assert.same({ nil, "string", hash }, { ok, type(message), case[1]:hash() })
    end
  end)
end)

describe("checkpoints", function()
  it("leave nothing behind over a thousand reloads", function()
    local world = support.flat_world()
    local zone = world:add_box(ZONE)
    local function reload(times)
      for n = 1, times do
        local checkpoint <close> = world:checkpoint()
        local subscription <close> = world:on("land", print)
        zone:remove()
        world:add_box(ZONE).data.payload = ("x"):rep(1000) .. tostring(subscription)
        if n % 3 == 0 then world:restore(checkpoint) end
        if n % 2 == 0 then world:step() end
        zone = world:collider "zone"
      end
      collect()
      return collectgarbage "count"
    end
    local before = reload(100)
    assert.near(before, reload(1000), 16)
  end)

  for _, mode in ipairs { "generational", "incremental" } do
    it("that fall out of a ring are freed by the " .. mode .. " collector", function()
      local mode_before = collectgarbage(mode)
      finally(function() collectgarbage(mode_before) end)
      local world, ring, alive = gait.world(), {}, setmetatable({}, { __mode = "k" })
      for n = 1, 1000 do world:spawn { position = { 100 * n, 0, 0 } } end
      local most = 0
      for n = 1, 400 do
        ring[n % 8 + 1] = world:checkpoint()
        alive[ring[n % 8 + 1]] = true
        local count = 0
        for _ in pairs(alive) do count = count + 1 end
        most = math.max(most, count)
      end
      -- Garbage may reach the size of Lua's own heap, and it is seen here for one more cycle after it is freed.
      local heap_in_checkpoints = math.max(collectgarbage "count", 2048) * 1024 / ring[1].size
      assert.is_true(most <= 8 + 3 * heap_in_checkpoints + 3, most .. " checkpoints were alive at once")
    end)
  end

  it("refuse use once released", function()
    local world = gait.world()
    world:step(3)
    local checkpoint = world:checkpoint()
    assert.equal(3, checkpoint.tick)
    checkpoint:release()
    checkpoint:release()
    raises("released", world.restore, world, checkpoint)
  end)
end)

describe("steering a pawn", function()
  it("makes no garbage", function()
    local world = support.flat_world()
    local pawn = support.stand(world)
    world:on("land", print)
    local function steer()
      for n = 1, 100 do
        pawn:move(1, 0)
        pawn.yaw = pawn.yaw + pawn:xyz() % n
        world:step()
      end
      return collectgarbage "count"
    end
    collectgarbage "stop"
    local before, after = steer(), steer()
    collectgarbage "restart"
    assert.equal(before, after)
  end)
end)
