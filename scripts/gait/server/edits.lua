--- Follows a line of a script through later edits, so that a reload can tell moved code from deleted code.
local calls = require "gait.server.calls"
local sources = require "gait.server.sources"
local strings = require "gait.server.strings"

local edits = {}

local MAX_FRAMES = 20

---@class gait.Line
---@field file gait.SourceText as it was then
---@field number integer

--- The innermost line of a script that is running.
---@return gait.Line?
function edits.current_line()
  for level = 2, MAX_FRAMES do
    local frame = debug.getinfo(level, "Sl")
    if not frame then return nil end
    local file = sources.text_of(frame.source, calls.origin.is_first_version)
    if file then return { file = file, number = frame.currentline } end
  end
end

--- The line on which a script defines a function.
---@param fn function
---@return gait.Line?
function edits.line_of(fn)
  local info = debug.getinfo(fn, "S")
  local file = sources.text_of(info.source, calls.origin.is_first_version)
  return file and { file = file, number = info.linedefined }
end

--- A file's lines of code. Blank lines and comments are left out, so to comment a line out is to delete it.
---@class gait.Code
---@field texts string[] without indentation
---@field numbers integer[] the line number of each
---@field index_of table<integer, integer> by line number
---@field unique table<string, integer|false> the index of each text that occurs only once

---@type table<gait.SourceText, gait.Code>
local parsed = setmetatable({}, { __mode = "k" })

---@param file gait.SourceText
---@return gait.Code
local function code_of(file)
  if parsed[file] then return parsed[file] end
  local code, number, comment_end = { texts = {}, numbers = {}, index_of = {}, unique = {} }, 0, nil
  for line in file.text:gsub("\r\n?", "\n"):gmatch "[^\n]*" do
    local text = strings.trim(line)
    local level = not comment_end and text:match "^%-%-%[(=*)%["
    if level then comment_end = "]" .. level .. "]" end
    if comment_end then
      local _, last = text:find(comment_end, 1, true)
      text = last and strings.trim(text:sub(last + 1)) or ""
      if last then comment_end = nil end
    end
    number = number + 1
    if text ~= "" and not text:find "^%-%-" then
      local index = #code.texts + 1
      code.texts[index], code.numbers[index], code.index_of[number] = text, number, index
      code.unique[text] = code.unique[text] == nil and index
    end
  end
  parsed[file] = code
  return code
end

--- The range of new lines that stands for one old line: one line if it is unchanged, and none if it was deleted.
--- As in a patience diff, the lines that occur once in both versions are the landmarks.
local function follow(old, new, index)
  local function landmark(from, to, at)
    return from.unique[from.texts[at]] and to.unique[from.texts[at]]
  end
  local same = landmark(old, new, index)
  if same then return same, same end

  local old_first, old_last = index, index
  while old_first > 1 and not landmark(old, new, old_first - 1) do
    old_first = old_first - 1
  end
  while old_last < #old.texts and not landmark(old, new, old_last + 1) do
    old_last = old_last + 1
  end
  local first = old_first > 1 and landmark(old, new, old_first - 1) + 1 or 1
  local last = first - 1
  while last < #new.texts and not landmark(new, old, last + 1) do
    last = last + 1
  end

  -- Between two landmarks, the lines that agree at either end are unchanged too.
  while first <= last and old.texts[old_first] == new.texts[first] do
    if old_first == index then return first, first end
    old_first, first = old_first + 1, first + 1
  end
  while first <= last and old.texts[old_last] == new.texts[last] do
    if old_last == index then return last, last end
    old_last, last = old_last - 1, last - 1
  end
  if last - first ~= old_last - old_first then return first, last end
  return first + index - old_first, first + index - old_first -- as many lines as before, so each was edited in place
end

--- Whether `later` is the line `earlier`, moved or edited.
---@param earlier gait.Line?
---@param later gait.Line?
---@return boolean
function edits.is_same(earlier, later)
  if not (earlier and later) then return earlier == later end
  if earlier.file == later.file then return earlier.number == later.number end
  if earlier.file.path ~= later.file.path then return false end
  local old, new = code_of(earlier.file), code_of(later.file)
  local from, to = old.index_of[earlier.number], new.index_of[later.number]
  if not (from and to) then return false end
  local first, last = follow(old, new, from)
  return first <= to and to <= last
end

--- Whether a line is gone from the running version. An edited line is still there if it still matches `pattern`.
---@param line gait.Line?
---@param pattern string
---@return boolean
function edits.is_deleted(line, pattern)
  local file = line and sources.text_of("@" .. line.file.path)
  if not (line and file) or file == line.file then return false end
  local old, new = code_of(line.file), code_of(file)
  local index = old.index_of[line.number]
  if not index then return false end
  local first, last = follow(old, new, index)
  for at = first, last do
    if new.texts[at] == old.texts[index] or new.texts[at]:find(pattern) then return false end
  end
  return true
end

return edits
