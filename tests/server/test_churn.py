"""Memory stays flat while pawns, shapes, snapshots, saves and versions of the script come and go."""

import re
from pathlib import Path

from harness import GAIT, Case
from test_reload import square

GAME = """
    local state = server.state
    state.made = state.made or 0
    math.randomseed(state.made)

    local function terrain(options)
      options.spacing, options.heights = 100, {}
      for y = 1, 12 do
        options.heights[y] = {}
        for x = 1, 12 do options.heights[y][x] = math.random() end
      end
      return world:add_heightfield(options)
    end

    local function live_briefly()
      state.made = state.made + 1
      local name, place = "thing " .. state.made, { state.made % 50 * 200, 0, 100 }
      local things = {
        world:spawn { name = name, position = place, data = { ballast = name:rep(200) } },
        terrain { name = name, data = { ballast = name:rep(200) } },
      }
      things[1]:modify(name, { max_speed = 2 })
      server.wait_for(things[1], "crush", 0.1)
      state.snapshot = world:snapshot()
      for _, thing in ipairs(things) do thing:remove() end
    end

    terrain { name = "ground" }
    world:spawn { position = { -500, 0, 0 } }:tune { max_speed = math.random(900) }
    world:tune("default", { max_speed = math.random(900) })
    server.every(0, function() server.task(live_briefly) end)
    server.after(0, function() terrain {} world:load_level "level.obj" end)

    local function set_up()
      server.every(0.1, function() assert(world:restore(world:snapshot())) end)
    end
    server.on("start", set_up)
    server.on("reload", set_up)
    server.on("start", function()
      local function again() server.after(0, again) end
      again()
    end)
"""


class Churn(Case):
    def test_memory_is_flat(self):
        self.write("level.obj", square(-1))
        client = self.serve(GAME, "--paused", "--no-watch", "--history", "1", "--state", "game.save")

        def after(rounds):
            """The kilobytes that Lua and the process hold, and the size of the save."""
            for number in range(rounds):
                self.script(f"edit = {number}\n" + GAME)
                client.ask("reload")
                client.ask("step 30")
                client.ask("checkpoint" if number % 10 == 9 else "collectgarbage()")
            lua = client.value("collectgarbage() collectgarbage() return collectgarbage 'count'")
            status = Path(f"/proc/{self.server.process.pid}/status").read_text()
            return lua, int(re.search(r"VmRSS:\s*(\d+)", status)[1]), (self.folder / "game.save").stat().st_size / 1024

        before, later = after(50), after(250)
        self.assertEqual(client.value("server.state.made"), 9000)
        self.assertNotRegex(self.server.log, " (error|warn) ")
        # To keep each pawn's `data` alone would add 15 MB.
        self.assertLess(later[0] - before[0], 200, (before, later))
        self.assertLess(later[2] - before[2], 2, (before, later))
        if b"__asan_init" not in Path(GAIT).read_bytes():  # AddressSanitizer holds on to what is freed
            self.assertLess(later[1] - before[1], 4096, (before, later))
