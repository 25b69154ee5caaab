--- `gait replay`: a recording, without its scripts.
local Playback = require "gait.server.replay.playback"
local Source = require "gait.server.replay.source"
local native = require "gait.native"
local options = require "gait.cli.options"

local TERMINAL_PERIOD, LOG_PERIOD = 0.1, 1 -- seconds between two showings of the progress
local CLEAR_LINE = "\r\27[K"

local function say(text, ...)
  native.write_output(native.printable(text:format(...)) .. "\n")
end

--- On a terminal it is one line, which is gone at the end.
---@return fun() show
---@return fun() finish
local function progress_of(source, world)
  local on_terminal = native.error_is_terminal()
  local due = on_terminal and 0 or native.now() + LOG_PERIOD
  local function show()
    if native.now() < due then return end
    due = native.now() + (on_terminal and TERMINAL_PERIOD or LOG_PERIOD)
    local share = source:share_read()
    local line = ("replaying: tick %d%s"):format(world.tick, share and (", %.0f%%"):format(100 * share) or "")
    native.write_error(on_terminal and CLEAR_LINE .. line or line .. "\n")
  end
  return show, function()
    if on_terminal then native.write_error(CLEAR_LINE) end
  end
end

---@class gait.Paths
---@field file file*
---@field wanted table?
---@field has_rows boolean?
---@field fault string?

---@return gait.Paths?
---@return string? why
local function open_paths(given, recording)
  local target = native.real_path(given.csv)
  if target and (target == native.real_path(recording) or target == native.real_path(given.tuning or recording)) then
    return nil, given.csv .. " is a file that the replay reads, so the paths are not written there"
  end
  if native.is_binary_file(given.csv) then
    return nil, given.csv .. " is a recording or another file that is not text, so the paths are not written there"
  end
  local file, why = io.open(given.csv, "wb")
  if not file then return nil, "cannot write " .. why end
  local paths = { file = file, wanted = given.pawn and {} }
  for _, word in ipairs(given.pawn or {}) do
    paths.wanted[word], paths.wanted[math.tointeger(tonumber(word) or 0) or 0] = true, true
  end
  file:write(native.csv_header)
  return paths
end

local function write_rows(paths, world)
  local rows = native.pawns_as_csv(world, paths.wanted)
  paths.has_rows = paths.has_rows or rows ~= ""
  paths.fault = paths.fault or select(2, paths.file:write(rows))
end

local function close_paths(paths, given)
  local fault = select(2, paths.file:close()) or paths.fault
  if fault then return ("cannot write %s: %s"):format(given.csv, fault) end
  if given.pawn and not paths.has_rows then return "the recording has no pawn " .. table.concat(given.pawn, " or ") end
end

local function play(playback, source, given, paths)
  local world, every = playback.world, given.every or 1
  local show_progress, end_progress = progress_of(source, world)
  playback:catch_up()
  repeat
    if paths and playback.ticks % every == 0 then write_rows(paths, world) end
    show_progress()
  until world.tick == given["until"] or (paths and paths.fault) or not playback:tick()
  end_progress()
end

local function describe_difference(difference, given, source)
  if given.tuning then
    return ("with %s, the paths diverge from the recording: the first tick that differs is %d"):format(
      given.tuning, difference.tick)
  end
  if source:caveat() then
    return ("under these rules, the first tick that differs is %d"):format(difference.tick)
  end
  if not difference.same_at then
    return ("the replay diverges: the first tick that differs is %d"):format(difference.tick)
  end
  return ("the replay diverges: the pawns move as recorded, but the hash differs at tick %d, having matched at tick %d")
    :format(difference.tick, difference.same_at)
end

--- Returns whether the replay came out as it should. Under other rules it is no fault to differ.
local function report(playback, source, given)
  local world, fault = playback.world, source.fault or playback.fault
  if playback.difference then say("%s", describe_difference(playback.difference, given, source)) end
  if playback.difference and playback.keyframes > 0 then
    say("the replay was put back on %d keyframe%s", playback.keyframes, playback.keyframes == 1 and "" or "s")
  end
  if fault then
    native.write_error(("gait: %s\n"):format(native.printable(source.path .. ": " .. fault)))
  elseif source.ending == "cut short" then
    say("the recording is cut short: it stops after tick %d, without its end", world.tick)
  end
  local wanted = given["until"]
  if wanted and world.tick ~= wanted then say("the recording does not reach tick %d", wanted) end
  say("ticks=%d hash=%s", playback.ticks, world:hash())
  return not fault and (not playback.difference or (playback.other_rules and not given.tuning))
end

local function view(given, path)
  if given.csv or given["until"] then return nil, "--view takes neither --csv nor --until" end
  local player, why = require("gait.server.replay.player").open(path, given)
  if not player then return nil, why end
  local source = player.source
  if source:caveat() then say("%s", source:caveat()) end
  if player.difference then say("%s", describe_difference(player.difference, given, source)) end
  if source.ending ~= "end" then say("%s", source.fault or "the recording is cut short") end
  return require("gait.server.view.playback").run(player, path, given)
end

local function replay(given, path)
  if not given.csv and (given.pawn or given.every) then return nil, "--pawn and --every go with --csv FILE" end
  if given.view then return view(given, path) end
  local source <close>, why = Source.open(path)
  if not source then return nil, why end
  if source:caveat() then say("%s", source:caveat()) end

  local playback <close>, block = Playback.new(source.info.tick_rate, given.threads), native.journal()
  playback:play_from(function() return source:read(block) end)
  local started, fault = source:start(playback, given.tuning)
  if not started then return nil, fault end
  local paths
  if given.csv then paths, fault = open_paths(given, path) end
  if fault then return nil, fault end

  play(playback, source, given, paths)
  fault = paths and close_paths(paths, given)
  if fault then return nil, fault end
  return report(playback, source, given) and 0 or 1
end

---@type gait.Subcommand
return {
  summary = "replay a recording without its scripts, and check that it comes out the same",
  operands = "FILE",
  options = {
    { name = "until", value = "TICK", range = { 0, 1e15 }, whole = true, help = "stop at this tick of the world" },
    { name = "tuning", value = "FILE", help = "hold this file's values in place of the recorded ones" },
    { name = "csv", value = "FILE", help = "write the pawns' paths, a row for each pawn and tick" },
    { name = "pawn", value = "NAME", repeats = true, help = "only this pawn's path, by name or id; may be repeated" },
    { name = "every", value = "N", range = { 1, 1e15 }, whole = true, help = "only every Nth tick of the paths" },
    { name = "threads", value = "N", range = { 1, 64 }, whole = true, help = "threads that move the pawns (1)" },
    { name = "view", value = "HOST:PORT", help = "show it in a browser instead; port 0 picks one" },
    options.VIEW_HOST,
    { name = "token-file", value = "FILE", help = "holds the token that the browser must give; or set GAIT_TOKEN" },
  },
  run = replay,
}
