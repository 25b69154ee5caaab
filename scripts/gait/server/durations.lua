--- The durations of something that happens in every tick: the latest ones, and a histogram of all.
---@class gait.Durations
---@field private ring number[]
---@field private slot integer of the latest
---@field counts integer[] of those that are over the bound before and at most the bound of the same index
---@field sum number
local Durations = {
  BOUNDS = { 0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.0167, 0.025, 0.05, 0.1, 0.25, 1.0, math.huge },
}
Durations.__index = Durations

local WINDOW = 3600

---@return gait.Durations
function Durations.new()
  local counts = {}
  for i in ipairs(Durations.BOUNDS) do
    counts[i] = 0
  end
  return setmetatable({ ring = {}, slot = 0, counts = counts, sum = 0.0 }, Durations)
end

---@param seconds number
function Durations:add(seconds)
  local slot = self.slot % WINDOW + 1
  self.ring[slot], self.slot = seconds, slot
  local bucket = 1
  while seconds > Durations.BOUNDS[bucket] do
    bucket = bucket + 1
  end
  self.counts[bucket], self.sum = self.counts[bucket] + 1, self.sum + seconds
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
