--- A tuning's feel as text: its figures, with a plot of the jump beside them.
local pretty = require "gait.server.console.pretty"
local strings = require "gait.server.strings"

local report = {}

local PLOT_WIDTH, PLOT_HEIGHT = 36, 11

--- An optional figure is of a move that may be off, and is printed only if it has a value.
---@type { key: string, label: string, unit: string, optional: boolean? }[]
report.FIGURES = {
  { key = "jump_height", label = "jump height", unit = "cm" },
  { key = "tap_height", label = "tap height", unit = "cm" },
  { key = "time_to_apex", label = "time to apex", unit = "s" },
  { key = "air_time", label = "air time", unit = "s" },
  { key = "jump_distance", label = "jump distance", unit = "cm" },
  { key = "widest_gap", label = "widest gap", unit = "cm" },
  { key = "highest_ledge", label = "highest ledge", unit = "cm" },
  { key = "top_speed", label = "top speed", unit = "cm/s" },
  { key = "time_to_top_speed", label = "time to top speed", unit = "s" },
  { key = "run_up", label = "run-up", unit = "cm" },
  { key = "turn_time", label = "time to turn back", unit = "s" },
  { key = "stop_time", label = "time to stop", unit = "s" },
  { key = "stop_distance", label = "stopping distance", unit = "cm" },
  { key = "wall_jump_height", label = "wall jump height", unit = "cm", optional = true },
  { key = "wall_jump_distance", label = "wall jump length", unit = "cm", optional = true },
  { key = "wall_climb", label = "gain on one wall", unit = "cm", optional = true },
  { key = "strafe_speed", label = "strafe jump speed", unit = "cm/s", optional = true },
}

local function height_at(arc, share)
  local at = 1 + share * (#arc - 1)
  local before = math.min(math.floor(at), #arc - 1)
  return arc[before][2] + (at - before) * (arc[before + 1][2] - arc[before][2])
end

--- Height over time. No lines for a jump that does not rise and come down.
local function plot(result)
  if not result.air_time or result.air_time == 0 then return {} end
  local rows, label = PLOT_HEIGHT, ("%.0f cm"):format(result.jump_height)
  local lines, indent = {}, (" "):rep(#label)
  for row = 1, rows do
    local cells = {}
    for column = 1, PLOT_WIDTH do
      local share = height_at(result.arc, (column - 1) / (PLOT_WIDTH - 1)) / result.jump_height
      cells[column] = rows - math.floor(share * (rows - 1) + 0.5) == row and "*" or " "
    end
    lines[row] = (row == 1 and label or indent) .. " |" .. table.concat(cells)
  end
  local length = ("%.2f s, %.0f cm"):format(result.air_time, result.jump_distance)
  lines[rows + 1] = indent .. " +" .. ("-"):rep(PLOT_WIDTH)
  lines[rows + 2] = indent .. (" "):rep(PLOT_WIDTH + 2 - #length) .. length
  return lines
end

local function describe(name, result)
  local rows, curve, heading = {}, plot(result), { pretty.word(name) }
  for _, figure in ipairs(report.FIGURES) do
    local value = result[figure.key]
    local text = value and (figure.unit == "s" and "%7.2f %s" or "%7.1f %s"):format(value, figure.unit) or "  never"
    if value or not figure.optional then rows[#rows + 1] = { "  " .. figure.label, text, curve[#rows + 1] or "" } end
  end
  if result.set then
    heading[1] = heading[1] .. ", with"
    for _, parameter in ipairs(strings.sorted_keys(result.set)) do
      heading[#heading + 1] = ("  %s = %s"):format(parameter, strings.value(result.set[parameter]))
    end
    heading[#heading + 1] = "gives"
  end
  return table.concat(heading, "\n") .. "\n" .. strings.columns(rows)
end

--- The default profile comes first.
---@param results table<string, gait.FeelResult>
---@return string
function report.text(results)
  local parts = { results.default and describe("default", results.default) }
  for _, name in ipairs(strings.sorted_keys(results)) do
    if name ~= "default" then parts[#parts + 1] = describe(name, results[name]) end
  end
  return table.concat(parts, "\n\n")
end

return report
