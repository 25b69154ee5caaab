--- Edits values in a tuning file's text, and leaves its comments, layout, line ends and encoding as they are.
local gait = require "gait"
local host = require "gait.host"
local served = require "gait.server.served"
local strings = require "gait.server.strings"

local tuning_text = {}

local function key_text(name)
  return strings.is_identifier(name) and name or ("[%q]"):format(name)
end

local function value_text(value)
  if type(value) == "string" then return ("%q"):format(value) end
  if type(value) ~= "table" then return strings.value(value) end
  local fields = {}
  for _, name in ipairs(strings.sorted_keys(value)) do
    table.insert(fields, name == "extends" and 1 or #fields + 1, name .. " = " .. value_text(value[name]))
  end
  return fields[1] and "{ " .. table.concat(fields, ", ") .. " }" or "{}"
end

local function splice(text, first, last, new)
  return text:sub(1, first - 1) .. new .. text:sub(last + 1)
end

local function newline_of(text)
  return text:match "\r\n?" or "\n"
end

local function line_start(text, position)
  return text:sub(1, position - 1):match "^.*[\r\n]()" or 1
end

local function line_end(text, position)
  return text:find("[\r\n]", position) or #text + 1
end

--- Adds `field` after the one at `place`: on a line of its own if that one ends its line.
local function add_after(text, place, field)
  local stop = line_end(text, place.last + 1)
  local separator, rest = text:sub(place.last + 1, stop - 1):match "^[ \t]*([,;]?)[ \t]*(.*)"
  if rest ~= "" and (not rest:find "^%-%-" or rest:find "^%-%-%[=*%[") then
    return splice(text, place.last + 1, place.last, ", " .. field)
  end
  local indent = text:match("^[ \t]*", line_start(text, place.first))
  text = splice(text, stop, stop - 1, newline_of(text) .. indent .. field .. separator)
  return separator == "" and splice(text, place.last + 1, place.last, ",") or text
end

--- Adds `field` to a table with nothing in it, whose brace is at `first`.
local function add_to_empty(text, first, field)
  return splice(text, first + 1, first, " " .. field .. (text:find("^%s*}", first + 1) and " " or ","))
end

local function add_line(text, line)
  return text .. ((text == "" or text:find "[\r\n]$") and "" or newline_of(text)) .. line .. newline_of(text)
end

local function last_place(places, wanted)
  for i = #places, 1, -1 do
    if wanted(places[i]) then return places[i] end
  end
end

local function table_of(places, profile)
  return last_place(places, function(place) return place.profile == profile and not place.name end)
end

--- Removes the field whose value is at `place`, and its line if nothing else is on that.
local function remove_field(text, place)
  local start, stop = line_start(text, place.first), line_end(text, place.last + 1)
  local before = text:sub(start, place.first - 1):match("^(.-)%f[%w_]" .. place.name .. "[ \t]*=[ \t]*$")
  if not before or before:find "%.%s*$" or before:find "local%s+$" then
    return splice(text, place.first, place.last, "nil")
  end
  local separator, after = text:sub(place.last + 1, stop - 1):match "^[ \t]*([,;]?)[ \t]*(.*)"
  if not (before .. after):find "%S" and (separator ~= "" or not text:find("^%s*[,;]", stop)) then
    return splice(text, start, text:match("^\r?\n?()", stop) - 1, "")
  end
  if separator == "" and not after:find "^}" then return splice(text, place.first, place.last, "nil") end
  if separator == "" then before = before:gsub("[,;]([ \t]*)$", "%1") end
  return splice(text, start, stop - 1, before .. after)
end

local function set_value(text, places, profile, name, value)
  local place = last_place(places, function(place) return place.profile == profile and place.name == name end)
  if value == gait.inherit then return place and remove_field(text, place) or text end
  if place then return splice(text, place.first, place.last, value_text(value)) end
  local field = name .. " = " .. value_text(value)
  local whole = table_of(places, profile)
  if not whole then return add_line(text, field) end
  place = last_place(places, function(other) return other.profile == profile and other.name end)
  return place and add_after(text, place, field) or add_to_empty(text, whole.first, field)
end

--- Turns a flat table into the profile "default" of a table of profiles.
local function nest(text, whole)
  local newline = newline_of(text)
  local inner = text:sub(whole.first, whole.last):gsub("\n([^\r\n])", "\n  %1")
  return splice(text, whole.first, whole.last, ("{%s  default = %s,%s}"):format(newline, inner, newline))
end

--- In `local base = { ... } return { scout = base }`, the places in `base` are the profile's.
local function follow_locals(text, places, profiles)
  for _, use in ipairs(places) do
    local variable = profiles[use.name] and text:sub(use.first, use.last)
    for _, place in ipairs(variable and places or {}) do
      if place.profile == variable and not profiles[place.name] then place.profile = use.name end
    end
    if variable then use.profile, use.name = use.name, nil end
  end
end

--- One edit, or nil when none is left. Positions shift with each, so the text is read anew in between.
local function next_edit(text, places, changes)
  local profile = strings.sorted_keys(changes)[1]
  if not profile then return nil end
  local values = changes[profile]
  local removes = select(2, next(values)) == gait.inherit
  if not removes and not table_of(places, profile) and (profile ~= "default" or places.form == "profiles") then
    local last = last_place(places, function(place) return not place.name end)
    if places.form == "flat" and last then return nest(text, last) end
    changes[profile] = nil
    local field = key_text(profile) .. " = " .. value_text(values)
    if places.form == "profiles" and last then return add_after(text, last, field) end
    return add_line(text, (field:gsub("^%[", "_ENV[")))
  end
  local name = strings.sorted_keys(values)[1]
  if not name then
    changes[profile] = nil
    return text
  end
  text = set_value(text, places, profile, name, values[name])
  values[name] = nil
  return text
end

--- The caller checks that the result means what it should.
---@param bytes string the file
---@param path string
---@param changes gait.Profiles used up by the call
---@return string? bytes nil if an edit broke the file
function tuning_text.edit(bytes, path, changes)
  if next(changes) == nil then return bytes end
  local text = assert(host.decode(bytes))
  local max_edits = 10000
  for _ = 1, max_edits do
    local profiles, places = host.parse_tuning(text, path, served.world)
    if not profiles then return nil end
    follow_locals(text, places, profiles)
    local edited = next_edit(text, places, changes)
    if not edited then return host.encode_like(bytes, text) end
    text = edited
  end
end

return tuning_text
