--- Decides who is let in: by name on loopback, by a ticket, or by the ticket to resume that each client is given.
local json = require "gait.server.console.json"
local kept = require "gait.server.players.kept"
local log = require "gait.server.log"
local native = require "gait.native"
local roster = require "gait.server.players.roster"
local tickets = require "gait.server.players.tickets"

local login = { refusals = 0 }

local RESUME_PREFIX = "resume."
local AWAY = 1 -- seconds of silence after which a name without a ticket may take up its player
local TICKET_ID_BYTES = 16

--- Signs the tickets to resume, which are therefore good in this process only.
local resume_key = native.random_bytes(32)

---@class gait.LoginRules
---@field key string? of tickets
---@field server_names table<string, true>
---@field max_players integer
---@field grace number seconds

--- It has a name, a ticket or neither. Over UDP the signature is not sent, and the client proves that it has it.
---@class gait.LoginRequest
---@field name any
---@field unsigned string? the ticket up to its last dot
---@field signature string?
---@field is_json boolean?

---@return gait.LoginRequest?
local function read_request(form, text)
  if form == "name" then return { name = text ~= "" and text or nil } end
  if form == "ticket" then return { unsigned = text } end
  local message = json.decode(text)
  if not json.is_object(message) then return nil end
  ---@cast message table
  local format, ticket = message.format or "json", message.ticket ~= json.null and message.ticket or nil
  if (format ~= "json" and format ~= "binary") or (ticket and type(ticket) ~= "string") then return nil end
  local request = { name = message.name ~= json.null and message.name ~= "" and message.name or nil }
  request.is_json = format == "json"
  if ticket then
    local dot = #ticket - (ticket:reverse():find(".", 1, true) or #ticket) + 1
    request.unsigned, request.signature = ticket:sub(1, dot - 1), ticket:match("^%S*", dot + 1)
  end
  return request
end

--- Returns the signature if the client holds it.
local function verify(request, key)
  local signature = native.hmac_sha256(key, request.unsigned)
  if request.signature then return native.is_secret(request.signature, native.to_base64url(signature)) and signature end
  return native.check_proof(signature) and signature
end

local function is_full(rules)
  if roster.count < rules.max_players then return false end
  local staying = 0
  for _, record in pairs(roster.by_id) do
    if not record.seat:get "is_ending" then staying = staying + 1 end
  end
  return staying >= rules.max_players
end

--- The ticket with which a client takes this player up.
---@param record gait.PlayerRecord
---@return string
function login.ticket_to_resume(record)
  record.resume_id = record.resume_id or RESUME_PREFIX .. native.to_base64url(native.random_bytes(TICKET_ID_BYTES))
  roster.by_resume_id[record.resume_id] = record
  return tickets.sign(resume_key, record.resume_id)
end

--- Each of the next three returns nothing, or the reason and the detail of a refusal.

local function resume(request, rules)
  if not verify(request, resume_key) then return "timeout", "the server has been restarted" end
  local record = roster.by_resume_id[request.unsigned]
  if not record or record.seat:get "is_ending" then return "timeout", "the player has left, or has logged in again" end
  if record.is_json ~= (request.is_json == true) then return "protocol", "a client must resume in the same format" end
  record.seat:take_login(login.ticket_to_resume(record), rules.grace, record.is_json, false)
  if record.is_arriving and record.is_json then roster.on_ready(record) end
end

local function admit(request, rules, name, claims)
  local record, predecessor = roster.by_name[name], nil ---@type gait.PlayerRecord?, gait.PlayerRecord?
  if record and record.seat:get "is_ending" then record, predecessor = nil, record end
  -- Without tickets a name proves nothing, and two windows may well use the same one.
  if record and not claims and record.seat:get "connected" and record.seat:get "silence" < AWAY then record = nil end
  local is_taken_over = record ~= nil
  if record then
    roster.by_resume_id[record.resume_id or ""] = nil
  elseif is_full(rules) then
    return "full", ("the server has its %d players"):format(rules.max_players)
  else
    record = roster.add(name)
    record.predecessor = predecessor
  end
  record.is_json, record.resume_id = request.is_json == true, nil
  rawset(record.player, "claims", claims or {})
  record.seat:take_login(login.ticket_to_resume(record), rules.grace, record.is_json, is_taken_over)
  if record.is_json then roster.on_ready(record) end
end

local function answer(request, rules)
  if not request then return "protocol", 'the first message is JSON, such as {"name":"ann"} or {"ticket":"..."}' end
  if not request.unsigned then
    if rules.key then return "ticket", "this server needs a ticket" end
    local fault = request.name and tickets.check_name(request.name)
    if fault then return "name", fault end
    return admit(request, rules, request.name, nil)
  end
  if request.unsigned:sub(1, #RESUME_PREFIX) == RESUME_PREFIX then return resume(request, rules) end
  if not rules.key then return "ticket", "this server has no --ticket-key, and takes names" end

  local signature = verify(request, rules.key)
  if not signature then return "ticket", "the ticket is not signed with this server's key" end
  local claims, why = tickets.read(request.unsigned, rules.server_names)
  if not claims then return "ticket", why end
  local id = signature:sub(1, TICKET_ID_BYTES)
  if kept.used_tickets[id] then return "ticket", "the ticket has been used" end
  local reason, detail = admit(request, rules, claims.sub, claims)
  if not reason then kept.use_ticket(id, claims.exp) end
  return reason, detail
end

--- Answers every login that is waiting. It runs no script.
---@param rules gait.LoginRules
function login.answer_all(rules)
  for form, text in native.peek_login do
    local reason, detail = answer(read_request(form, text), rules)
    if reason then
      native.refuse_login(reason, detail)
      login.refusals = login.refusals + 1
      log.repeating("login " .. reason, "warn", "a player is refused: " .. detail)
    end
  end
end

return login
