--- `gait bots`: joins many players that wander about, to put a server under load.
local connect = require("gait.client").connect
local files = require "gait.server.files"
local native = require "gait.native"

local FRAME = 1 / 30 -- seconds; a client sends no more often than this
local SLICES = 8 -- of a frame, each with its share of the bots, so that their packets do not all come at once
local MOST_JOINING = 32
local REPORT_EVERY = 5 -- seconds
local TIME_TO_LEAVE = 5 -- seconds

---@class gait.Bot
---@field client gait.Client
---@field next_turn number
---@field has_joined boolean?
---@field has_ended boolean?

---@param bot gait.Bot
---@param now number
local function wander(bot, now)
  if now < bot.next_turn then return end
  bot.next_turn = now + 0.5 + 2 * math.random()
  bot.client.yaw = 360 * math.random()
  bot.client:move(1, 0)
  if math.random() < 0.2 then bot.client:jump() end
end

---@param bots gait.Bot[]
---@param seconds number since the start
local function report(bots, seconds)
  local playing, sum = 0, { rtt = 0, corrections = 0, bytes_in = 0, bytes_out = 0 }
  for _, bot in ipairs(bots) do
    if bot.client.state == "playing" then
      playing = playing + 1
      local stats = bot.client.stats
      for name, total in pairs(sum) do sum[name] = total + stats[name] end
    end
  end
  local each = math.max(playing, 1)
  native.write_output(("%.0f s: %d playing, rtt %.0f ms, %d corrections, each %.1f kB/s down and %.1f up\n"):format(
    seconds, playing, 1000 * sum.rtt / each, sum.corrections, sum.bytes_in / each / seconds / 1000,
    sum.bytes_out / each / seconds / 1000))
end

--- One ticket to a line.
local function read_tickets(path, count)
  if not path then return {} end
  local text, why = files.read_text(path)
  if not text then return nil, why end
  local tickets = {}
  for ticket in text:gmatch "%S+" do tickets[#tickets + 1] = ticket end
  if #tickets < count then return nil, ("%s has %d tickets, for %d bots"):format(path, #tickets, count) end
  return tickets
end

---@param bots gait.Bot[]
local function leave(bots, status)
  local deadline = native.now() + TIME_TO_LEAVE
  for _, bot in ipairs(bots) do
    -- Each close waits for the server, which would take minutes if that has stopped answering.
    if native.now() > deadline then os.exit(status) end
    bot.client:close()
  end
end

local function run(given, address)
  local count = given.count or 1
  local tickets, why = read_tickets(given.tickets, count)
  if not tickets then return nil, why end
  native.allow_descriptors(count + 64)
  local ready, cause = native.prepare_loop()
  if not ready then return nil, cause end
  native.trap_signals()

  local bots, joining, ended, slice = {}, 0, 0, 0
  local start = native.now()
  local next_report, finish = start + REPORT_EVERY, start + (given.seconds or math.huge)
  native.run(function()
    local now = native.now()
    if now >= finish or native.interrupted() or ended == count then return nil end
    while #bots < count and joining < MOST_JOINING do
      local client, fault = connect(address, { name = (given.name or "bot") .. #bots + 1,
        ticket = tickets[#bots + 1], predict = given.predict or false, wait = false })
      if not client then
        why = fault
        return nil
      end
      bots[#bots + 1], joining = { client = client, next_turn = 0 }, joining + 1
    end

    slice = slice % SLICES + 1
    for i = slice, #bots, SLICES do
      local bot = bots[i]
      if not bot.has_ended then
        wander(bot, now)
        local open, message = bot.client:update(0)
        if not bot.has_joined and bot.client.state ~= "connecting" then bot.has_joined, joining = true, joining - 1 end
        if not open then bot.has_ended, ended, why = true, ended + 1, why or message end
      end
    end
    if now >= next_report then
      report(bots, now - start)
      next_report = now + REPORT_EVERY
    end
    return now + FRAME / SLICES
  end)

  if ended < #bots then report(bots, native.now() - start) end
  leave(bots, why and 1 or 0)
  if ended > 0 then return nil, ("%d of %d bots were disconnected; the first: %s"):format(ended, count, why) end
  return not why and 0 or nil, why
end

---@type gait.Subcommand
return {
  summary = "join many players to a server, for a load test",
  operands = "HOST:PORT",
  options = {
    { name = "count", value = "N", range = { 1, 10000 }, whole = true, help = "how many (1)" },
    { name = "seconds", value = "N", range = { 0.1, 1e7 }, help = "leave after so long, and not only at Ctrl-C" },
    { name = "name", value = "PREFIX", help = "their names, which a number follows (bot)" },
    { name = "tickets", value = "FILE", help = "one ticket for each bot, a line each" },
    { name = "predict", help = "predict as a real client does, which costs much more" },
  },
  run = run,
}
