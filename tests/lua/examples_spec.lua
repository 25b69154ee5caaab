-- Runs each script of scripts/examples under `gait run`, beside the file of its name in examples/, which watches it.
local support = require "support"

local SECONDS = {
  arena = 40, chase = 20, crowd = 15, obstacle_course = 30, parkour = 10, patrol = 50, planet = 14,
  reference_model = 12,
}

describe("the example", function()
  local _, listing = support.shell("cd " .. support.root .. "scripts/examples && ls *.lua")
  for name in listing:gmatch "([^\n]+)%.lua" do
    for _, rate in ipairs { 20, 60, 144 } do
      it(("%s shows what it says at %d Hz"):format(name, rate), function()
        local ticks = assert(SECONDS[name], "it has no test") * rate
        local command = 'cd %sscripts/examples && "$GAIT" run ../../tests/lua/examples/%s.lua --tick-rate %d --ticks %d'
        local ok, output = support.shell(command:format(support.root, name, rate, ticks))
        assert(ok and output:find "as promised\n", output)
      end)
    end
  end
end)
