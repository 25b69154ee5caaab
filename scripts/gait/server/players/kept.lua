--- What a saved game keeps of players: their `data` by name, and the tickets that have been used.
local kept = {
  is_saved = false, -- whether there is a saved game; without one, `data` ends with its player

  ---@type table<string, table>
  data = {},

  --- When each expires, by a part of its signature.
  ---@type table<string, number>
  used_tickets = {},
}

local MIN_SWEEP = 1000
local used_count, sweep_at = 0, MIN_SWEEP

local function forget_expired()
  local now = os.time()
  used_count = 0
  for id, expiry in pairs(kept.used_tickets) do
    if expiry <= now then kept.used_tickets[id] = nil else used_count = used_count + 1 end
  end
  sweep_at = 2 * used_count + MIN_SWEEP
end

---@param id string
---@param expiry number
function kept.use_ticket(id, expiry)
  kept.used_tickets[id], used_count = expiry, used_count + 1
  if used_count >= sweep_at then forget_expired() end
end

--- The part of a saved game, or nil for a game that has had no players.
---@return table?
function kept.capture()
  forget_expired()
  if next(kept.data) == nil and used_count == 0 then return nil end
  return { data = kept.data, used_tickets = kept.used_tickets }
end

local function is_map_of(map, value_type)
  if type(map) ~= "table" then return false end
  for key, value in next, map do
    if type(key) ~= "string" or type(value) ~= value_type then return false end
  end
  return true
end

---@param saved any what `capture` returned
---@return boolean ok
function kept.restore(saved)
  saved = saved or { data = {}, used_tickets = {} }
  if not (is_map_of(saved, "table") and is_map_of(saved.data, "table") and is_map_of(saved.used_tickets, "number")) then
    return false
  end
  kept.data, kept.used_tickets = saved.data, saved.used_tickets
  return true
end

return kept
