--- The latest durations of something that happens in every tick.
---@class gait.Durations
---@field private ring number[]
---@field private slot integer of the latest
local Durations = {}
Durations.__index = Durations

local WINDOW = 3600

---@return gait.Durations
function Durations.new()
  return setmetatable({ ring = {}, slot = 0 }, Durations)
end

---@param seconds number
function Durations:add(seconds)
  local slot = self.slot % WINDOW + 1
  self.ring[slot], self.slot = seconds, slot
end

--- Quickselect: a whole sort would take long enough to make a tick late.
local function nth_smallest(list, n)
  local low, high = 1, #list
  while low < high do
    local pivot, i, j = list[n], low, high
    while i <= j do
      while list[i] < pivot do i = i + 1 end
      while list[j] > pivot do j = j - 1 end
      if i <= j then list[i], list[j], i, j = list[j], list[i], i + 1, j - 1 end
    end
    if j < n then low = i end
    if n < i then high = j end
  end
  return list[n]
end

--- In milliseconds, to the microsecond.
---@return { median: number, p99: number, worst: number }
function Durations:summary()
  local list = table.move(self.ring, 1, #self.ring, 1, {})
  local function percentile(share)
    return math.ceil((nth_smallest(list, math.ceil(share * #list)) or 0) * 1e6) / 1e3
  end
  return { median = percentile(0.5), p99 = percentile(0.99), worst = percentile(1) }
end

return Durations
