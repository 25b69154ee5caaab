--- Small helpers for text. Their patterns take linear time, since a pattern cannot be interrupted.
local host = require "gait.host"

local strings = {}

local MAX_QUOTED = 80

---@param text string
---@return string
function strings.trim(text)
  local first = text:find "%S"
  return first and text:match("^.*%S", first) or ""
end

---@param text string
---@param limit integer bytes
---@return string
function strings.shorten(text, limit)
  return #text <= limit and text or ("%s... (%d bytes)"):format(text:sub(1, limit), #text)
end

--- A user's word, for a message.
---@param value any
---@return string
function strings.quote(value)
  if type(value) == "table" then return "a table" end
  return "'" .. strings.shorten(tostring(value), MAX_QUOTED) .. "'"
end

--- "no KIND 'name'; did you mean 'nearest'?"
---@param kind string
---@param name any
---@param known string[]
---@return string
function strings.unknown(kind, name, known)
  local nearest = type(name) == "string" and #name <= MAX_QUOTED and not name:find "%c" and host.nearest(name, known)
  return ("no %s %s%s"):format(kind, strings.quote(name), nearest and ("; did you mean '%s'?"):format(nearest) or "")
end

--- Those that are strings.
---@param map table
---@return string[]
function strings.sorted_keys(map)
  local keys = {}
  for key in next, map do
    if type(key) == "string" then keys[#keys + 1] = key end
  end
  table.sort(keys)
  return keys
end

--- A tuning value, with the fewest digits that read back the same.
---@param value number|string|boolean
---@return string
function strings.value(value)
  if type(value) ~= "number" then return tostring(value) end
  local text = ""
  for digits = 15, 17 do
    text = ("%." .. digits .. "g"):format(value):gsub(",", ".")
    if tonumber(text) == value then break end
  end
  return text
end

--- Whether `text` can stand as a key without brackets in Lua.
---@param text any
---@return boolean
function strings.is_identifier(text)
  return type(text) == "string" and text:find "^[A-Za-z_][A-Za-z0-9_]*$" ~= nil and load("local " .. text) ~= nil
end

--- The arguments as `print` joins them.
---@return string
function strings.join(...)
  local parts = table.pack(...)
  for i = 1, parts.n do
    parts[i] = tostring(parts[i])
  end
  return table.concat(parts, "\t")
end

--- Drops the place that Lua puts before an error, where that is in the program's own files.
---@param message string
---@return string
function strings.without_own_place(message)
  return (message:gsub("^gait%.[%w_.]+:%d+: ", ""))
end

--- Lua names a character that it cannot read by its first byte, and on the screen it looks like a space or a quote.
---@param message string? from `load`
---@return string?
function strings.explain_syntax(message)
  if not message or not message:sub(-8):find "^'<\\[12]%d%d>'$" then return message end
  return message .. "; only strings and comments may hold this character. Is it a no-break space or a curly quote?"
end

--- Lays rows out in columns.
---@param rows string[][]
---@return string
function strings.columns(rows)
  local widths, lines = {}, {}
  local function width(cell)
    return utf8.len(cell) or #cell
  end
  for _, row in ipairs(rows) do
    for i = 1, #row - 1 do
      widths[i] = math.max(widths[i] or 0, width(row[i]))
    end
  end
  for n, row in ipairs(rows) do
    local cells = {}
    for i, cell in ipairs(row) do
      cells[i] = i < #row and cell .. (" "):rep(widths[i] - width(cell)) or cell
    end
    lines[n] = table.concat(cells, "  "):match "^.*%S" or ""
  end
  return table.concat(lines, "\n")
end

return strings
