--- `server.region`, and the transfers that follow from where pawns are, or from `drain`.
local calls = require "gait.server.calls"
local gait = require "gait"
local hooks = require "gait.server.hooks"
local native = require "gait.native"
local presence = require "gait.server.zones.presence"
local served = require "gait.server.served"
local strings = require "gait.server.strings"
local transfers = require "gait.server.zones.transfers"

local borders = {
  drain_failure = nil, ---@type string? why the last pawn that was to be drained stayed
}

local MARGIN = 50 -- cm that a pawn must be outside its zone's region before it crosses
local RETRY = 0.5 -- seconds between two tries for one pawn
local MAX_UNDER_WAY = 256

---@class gait.Region
---@field min number[]
---@field max number[]
---@field margin number

local own = presence.own

---@type table<gait.Pawn, number>
local retry_at = setmetatable({}, { __mode = "k" })

local under_way = 0

--- Raises an error in the script unless `value` is a vector of finite numbers.
---@param value any
---@param what string
---@return gait.Vec
function borders.check_vector(value, what)
  local ok, vector = pcall(gait.vec, value)
  if type(value) ~= "table" or not ok or vector.x * 0 + vector.y * 0 + vector.z * 0 ~= 0 then
    calls.raise(what .. " must be a vector of three finite numbers")
  end
  return vector
end

--- `server.region`
---@param def gait.RegionOptions?
function borders.set_region(def)
  local region
  if def ~= nil then
    if type(def) ~= "table" then calls.raise "server.region takes a table with min and max" end
    for key in pairs(def) do
      if key ~= "min" and key ~= "max" and key ~= "margin" then
        calls.raise(strings.unknown("option", key, { "margin", "max", "min" }))
      end
    end
    local min, max = borders.check_vector(def.min, "min"), borders.check_vector(def.max, "max")
    if min.x >= max.x or min.y >= max.y or min.z >= max.z then calls.raise "min must be below max on every axis" end
    region = { min = { min.x, min.y, min.z }, max = { max.x, max.y, max.z }, margin = def.margin or MARGIN }
    if type(region.margin) ~= "number" or not (region.margin > 0 and region.margin < math.huge) then
      calls.raise "margin must be a number above 0"
    end
  end
  own.region = region
end

--- Call it before the script's top level runs, which must set the region each time.
---@return fun(ok: boolean) finish
function borders.begin_load()
  local before = own.region
  own.region = nil
  return function(ok)
    if not ok then own.region = before end
    presence.announce()
  end
end

--- Where regions overlap, one that is up comes first, and then the first by name.
local function zone_at(at, names)
  local found
  for _, name in ipairs(names) do
    local status = presence.others[name]
    local min, max = status.region and status.region.min, status.region and status.region.max
    if min and max and at.x >= min[1] and at.x <= max[1] and at.y >= min[2] and at.y <= max[2] and at.z >= min[3]
      and at.z <= max[3] and not status.draining then
      if presence.is_up(status) then return name end
      found = found or name
    end
  end
  return found
end

local function send(pawn, zone)
  under_way = under_way + 1
  transfers.begin(pawn, zone, nil, function(ok, why)
    under_way = under_way - 1
    if not ok then retry_at[pawn] = native.now() + RETRY end
    if not ok and zone == own.draining and not pawn.removed then borders.drain_failure = why end
  end)
end

--- Begins the transfers that are due.
function borders.check()
  local region, pawns = own.region, nil
  if own.draining then
    pawns = served.world:pawns()
  elseif region and next(presence.others) then
    local min, max, margin = region.min, region.max, region.margin
    pawns = native.pawns_outside(served.world, min[1] - margin, min[2] - margin, min[3] - margin,
      max[1] + margin, max[2] + margin, max[3] + margin)
  end
  if not (pawns and pawns[1]) then return end
  local now, names = native.now(), strings.sorted_keys(presence.others)
  for _, pawn in ipairs(pawns) do
    if under_way >= MAX_UNDER_WAY then return end
    if not transfers.under_way[pawn] and now >= (retry_at[pawn] or 0) then
      local zone = own.draining or zone_at(pawn.position, names)
      if zone then send(pawn, zone) end
    end
  end
end

function borders.attach()
  hooks.add("after_tick", borders.check)
end

return borders
