--- Reading what users save.
local host = require "gait.host"
local served = require "gait.server.served"
local strings = require "gait.server.strings"

local files = {}

local MAX_BYTES = 64 << 20
local BLOCK = 64 << 10

---@param path string
---@return string? bytes
---@return string? why
function files.read(path)
  local file <close>, why = io.open(path, "rb")
  if not file then return nil, why end
  local blocks = {}
  while #blocks * BLOCK <= MAX_BYTES do
    local block, failure = file:read(BLOCK)
    if failure then return nil, ("%s: %s"):format(path, failure) end
    if not block then return table.concat(blocks) end
    blocks[#blocks + 1] = block
  end
  return nil, ("%s: larger than %d MB"):format(path, MAX_BYTES >> 20)
end

--- As UTF-8 with no byte order mark, whatever the editor wrote.
---@param path string
---@return string? text
---@return string? why
function files.read_text(path)
  local bytes, why = files.read(path)
  if not bytes then return nil, why end
  local text, fault = host.decode(bytes)
  if not text then return nil, ("%s: %s"):format(path, fault) end
  return text
end

--- Compiles a script. Bytecode is refused, since damaged bytecode can crash Lua.
---@param path string
---@return function? chunk
---@return string? why
function files.load(path)
  local text, why = files.read_text(path)
  if not text then return nil, why end
  if text:find "^\27" then return nil, path .. ": is compiled Lua; give its source" end
  local chunk, fault = load(text:find "^#" and "--" .. text or text, "@" .. path, "t")
  return chunk, strings.explain_syntax(fault)
end

--- With its closing slash, or "" for the working directory.
---@param path string
---@return string
function files.folder(path)
  return path:match "^.*/" or ""
end

---@param path string
---@return boolean
function files.exists(path)
  local file <close> = io.open(path, "rb")
  return file ~= nil
end

--- A relative path means the file beside the main script, or failing that the one in the working directory.
---@param path string
---@return string
function files.locate(path)
  if path:find "^/" then return path end
  local beside = files.folder(served.script) .. path
  return (files.exists(beside) or not files.exists(path)) and beside or path
end

return files
