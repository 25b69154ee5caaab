--- Percentiles of the latest durations, to within 2%, at a cost that does not depend on how many there are.
---@class gait.Histogram
---@field private counts integer[] by bucket
---@field private ring integer[] the bucket of each duration
---@field private added integer
local Histogram = {}
Histogram.__index = Histogram

local WINDOW = 3600
local SHORTEST = 1e-6
local GROWTH = 1.02
local BUCKETS = 1000 -- up to several minutes
local PER_LOG = 1 / math.log(GROWTH)

---@return gait.Histogram
function Histogram.new()
  local counts = {}
  for bucket = 1, BUCKETS do
    counts[bucket] = 0
  end
  return setmetatable({ counts = counts, ring = {}, added = 0 }, Histogram)
end

---@param seconds number
function Histogram:add(seconds)
  local bucket = seconds <= SHORTEST and 1 or math.min(BUCKETS, math.ceil(math.log(seconds / SHORTEST) * PER_LOG))
  local counts, slot = self.counts, self.added % WINDOW + 1
  local oldest = self.ring[slot]
  if oldest then counts[oldest] = counts[oldest] - 1 end
  counts[bucket], self.ring[slot], self.added = counts[bucket] + 1, bucket, self.added + 1
end

--- In milliseconds.
---@return { median: number, p99: number, worst: number }
function Histogram:summary()
  local counts, total = self.counts, #self.ring
  local bucket, seen = 0, 0
  local function reach(share)
    while seen < share * total do
      bucket = bucket + 1
      seen = seen + counts[bucket]
    end
    return total > 0 and math.ceil(SHORTEST * GROWTH ^ bucket * 1e6) / 1e3 or 0
  end
  return { median = reach(0.5), p99 = reach(0.99), worst = reach(1) }
end

return Histogram
