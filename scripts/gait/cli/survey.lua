--- What `gait check` says of a level: its measures, and whether its scale and up axis are plausible.
local native = require "gait.native"
local strings = require "gait.server.strings"

local survey = {}

local METRE, KILOMETRE = 100, 100000
local PROMISED_RANGE = 20 * KILOMETRE
local SLOPE_TOLERANCE = 1e-6 -- so that a ramp at exactly max_slope is walkable, however its corners were rounded
local UNITS = "100 for metres, 2.54 for inches or Quake's units, 1 for centimetres"

--- In the world's units and axes.
---@class gait.Survey
---@field triangles integer
---@field nodes integer that have a name
---@field min gait.Vec
---@field max gait.Vec
---@field flat gait.Vec by axis, the share of the area that would be walkable if it were up
---@field net gait.Vec by axis, the share that faces one way less the share that faces the other
---@field detail number a tenth of the triangles have an edge that is shorter

---@class gait.SurveyOptions
---@field scale number
---@field up "y"|"z"
---@field max_slope number

local function metres(length)
  return (length >= 100 * METRE and "%.0f" or length >= METRE and "%.1f" or "%.2g"):format(length / METRE)
end

local function percent(share)
  return ("%.0f%%"):format(100 * share)
end

--- Open ground may well be wide and coarse. Anything with walls has steps or trim that is smaller than a pawn.
---@param level gait.Survey
---@param options gait.SurveyOptions
---@return string?
local function doubt_scale(level, options)
  local across = math.max((level.max - level.min):unpack())
  local open_ground = math.max(level.flat:unpack()) > 0.8
  local wide = across >= (open_ground and 2 * KILOMETRE or 300 * METRE)
  local verdict
  if across < 3 * METRE or (across < 50 * METRE and level.detail < 0.002 * METRE) then
    verdict = ("small: the level is %s m across"):format(metres(across))
  elseif wide and level.detail >= 0.9 * METRE then
    verdict = ("large: the level is %s m across, with little under %s m"):format(metres(across), metres(level.detail))
  end
  return verdict and ("scale %s looks too %s. Use %s"):format(strings.value(options.scale), verdict, UNITS)
end

--- A level that lies on its side is tall and thin, with more walls than floors. So is a tower, but the floors of that
--- mostly face one way. The other choice of `up` swaps the world's Y and Z.
---@param level gait.Survey
---@param options gait.SurveyOptions
---@return string?
local function doubt_up(level, options)
  local size = level.max - level.min
  local has_storeys = math.abs(level.net.z) > math.abs(level.net.y) + 0.02
  if size.z > 1.5 * size.y and level.flat.y > level.flat.z and not has_storeys then
    return ('the up axis looks wrong: with up = "%s" the level is %s m high and %s walkable'):format(
      options.up == "y" and "z" or "y", metres(size.y), percent(level.flat.y))
  end
end

---@param level gait.Survey
---@return string?
local function doubt_range(level)
  local farthest = math.max(-math.min(level.min:unpack()), level.max:unpack())
  if farthest <= PROMISED_RANGE then return nil end
  return ("the level reaches %.0f km from the origin, and movement is precise within %d km; is the scale right?")
    :format(farthest / KILOMETRE, PROMISED_RANGE // KILOMETRE)
end

---@param path string
---@param options gait.SurveyOptions
---@return string? summary
---@return string[]|string warnings or why it is refused
function survey.describe(path, options)
  local least_cosine = math.cos(math.rad(options.max_slope)) - SLOPE_TOLERANCE
  local level, why = native.survey_level(path, options.scale, options.up, least_cosine)
  if not level then return nil, why --[[@as string]] end
  local warnings = {}
  for _, doubt in ipairs { doubt_scale, doubt_up, doubt_range } do
    warnings[#warnings + 1] = doubt(level, options)
  end
  local size = level.max - level.min
  return ("%d triangles, %s x %s x %s m, %s walkable, %d named node%s"):format(level.triangles, metres(size.x),
    metres(size.y), metres(size.z), percent(level.flat.z), level.nodes, level.nodes == 1 and "" or "s"), warnings
end

return survey
