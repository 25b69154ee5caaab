--- `gait new`: writes a small project, and the files that give an editor completion and help.
local files = require "gait.server.files"
local native = require "gait.native"

local SHARED = native.root .. "/../../gait/"
local PRESETS = { "platformer", "shooter", "adventure", "top-down" }
local ANNOTATIONS = { "client.lua", "gait.lua", "parameters.lua", "server.lua" }

local KEPT_SETTINGS = 'Kept .luarc.json. Its "workspace.library" must list ".gait/annotations".\n'
local NEXT_STEPS = [[
Wrote a project. Serve it with

  cd %s
  gait serve main.lua --tuning tuning.lua

and talk to it from another terminal with `gait console`.
]]

local function make_folders(path)
  for slash in path:gmatch "[^/]()/" do
    local made, why = native.make_folder(path:sub(1, slash - 1))
    if not made then return nil, ("%s: %s"):format(path:sub(1, slash - 1), why) end
  end
  return true
end

local function write(path, text)
  local file, why = io.open(path, "wb")
  if not file then return nil, why end
  local written, cause = file:write(text)
  local closed, late_cause = file:close()
  if written and closed then return true end
  os.remove(path)
  return nil, ("%s: %s"):format(path, cause or late_cause)
end

local function copy(source, path, ending)
  local text, why = files.read(SHARED .. source)
  if not text then return nil, why end
  local made, cause = make_folders(path)
  if not made then return nil, cause end
  return write(path, text .. (ending or ""))
end

local function quote_for_shell(word)
  if word:find "^%-" then word = "./" .. word end
  return word:find "^[%w_./%-\128-\255]+$" and word or "'" .. word:gsub("'", [['\'']]) .. "'"
end

--- Each is a source, the name that it gets, and any text to add at its end.
local function scripts_of(preset)
  if not preset then return { { "template/main.lua", "main.lua" }, { "template/tuning.lua", "tuning.lua" } } end
  local folder = "template/presets/" .. preset
  return {
    { "template/main.lua", "main.lua", '\nrequire "actions"\n' },
    { folder .. "/tuning.lua", "tuning.lua" },
    { folder .. "/actions.lua", "actions.lua" },
  }
end

local function run(given, folder)
  if folder == "" then return nil, "the folder's name is empty" end
  if given.editor and given.preset then return nil, "--editor writes no scripts, so it takes no --preset" end
  local prefix, copies = folder:find "/$" and folder or folder .. "/", {}
  for _, name in ipairs(ANNOTATIONS) do
    table.insert(copies, { "annotations/" .. name, ".gait/annotations/" .. name })
  end
  local has_settings = files.exists(prefix .. ".luarc.json")
  if not has_settings then table.insert(copies, { "template/luarc.json", ".luarc.json" }) end
  for _, script in ipairs(given.editor and {} or scripts_of(given.preset)) do
    if files.exists(prefix .. script[2]) then
      return nil, prefix .. script[2] .. " exists, so nothing was written; --editor adds only the editor's files"
    end
    table.insert(copies, script)
  end

  for _, pair in ipairs(copies) do
    local copied, why = copy(pair[1], prefix .. pair[2], pair[3])
    if not copied then return nil, why end
  end
  if has_settings then native.write_output(KEPT_SETTINGS) end
  native.write_output(given.editor and "Wrote the editor's files.\n" or NEXT_STEPS:format(quote_for_shell(folder)))
  return 0
end

---@type gait.Subcommand
return {
  summary = "write a small project, with completion and help for an editor",
  operands = "DIR",
  options = {
    { name = "preset", value = "NAME", choices = PRESETS, help = "tune it as one of " .. table.concat(PRESETS, ", ") },
    { name = "editor", help = "write only the editor's files, or bring them up to date" },
  },
  run = run,
}
