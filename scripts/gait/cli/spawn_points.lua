--- What `gait check` says of spawn points: which of them cannot reach each other.
local gait = require "gait"

local spawn_points = {}

local MAX_POINTS = 256 -- that are looked at
local MAX_WARNINGS = 8

---@class gait.SpawnPoint
---@field name string
---@field position gait.Vec
---@field pawn gait.Pawn? whose abilities count, in place of the default profile's

--- Points that reach each other form a group, and only the first of each group is compared with those that follow.
---@param world gait.World
---@param points gait.SpawnPoint[]
---@return string[] warnings
local function compare(world, points)
  local warnings, firsts = {}, {}
  local function reaches(from, to)
    return world:path { from = from.position, to = to.position, pawn = from.pawn } ~= nil
  end
  local function place(point)
    if not reaches(point, point) then
      return not point.pawn and ("%s has nowhere to stand"):format(point.name) or nil
    end
    local warning
    for _, first in ipairs(firsts) do
      local there, back = reaches(first, point), reaches(point, first)
      if there and back then return nil end
      warning = warning
        or not there and not back and ("%s and %s cannot reach each other"):format(first.name, point.name)
        or ("%s cannot reach %s"):format(there and point.name or first.name, there and first.name or point.name)
    end
    firsts[#firsts + 1] = point
    return warning
  end
  for i = 1, #points > 1 and math.min(#points, MAX_POINTS) or 0 do
    warnings[#warnings + 1] = place(points[i])
    if #warnings == MAX_WARNINGS then break end
  end
  return warnings
end

--- A level's spawn points are its nodes with "spawn" in their names. Their own faces and those of doors are left out.
---@param world gait.World that has no colliders yet
---@param path string
---@param options gait.SurveyOptions
---@return string[] warnings
function spawn_points.of_level(world, path, options)
  local skip = { "*spawn*", "*Spawn*", "*SPAWN*", "door*", "Door*", "DOOR*" }
  local _, nodes = world:load_level(path, { scale = options.scale, up = options.up, skip = skip })
  local points = {}
  for _, node in ipairs(type(nodes) == "table" and nodes or {}) do
    if node.name:lower():find "spawn" then points[#points + 1] = { name = node.name, position = node.position } end
  end
  return compare(world, points)
end

--- A script's spawn points are where its top level has put the pawns that walk upright.
---@param world gait.World
---@return string[] warnings
function spawn_points.of_script(world)
  local points = {}
  for _, pawn in ipairs(world:pawns()) do
    if pawn.mode ~= "flying" and pawn.mode ~= "custom" and pawn.up == gait.vec(0, 0, 1) then
      points[#points + 1] = { name = pawn.name or ("pawn " .. pawn.id), position = pawn.position, pawn = pawn }
    end
  end
  return compare(world, points)
end

return spawn_points
