-- What the specs share. They run in this folder.
local assert = require "luassert"
local gait = require "gait"

local support = { root = "../../" }

-- A world with a floor whose top is at z = 0.
function support.flat_world(options)
  local world = gait.world(options)
  local floor = world:add_box { name = "floor", min = { -9000, -9000, -100 }, max = { 9000, 9000, 0 } }
  return world, floor
end

-- Steps for `seconds`, or until `done` returns true, which is then the result.
function support.run(world, seconds, done)
  for _ = 1, math.ceil(seconds * world.tick_rate - 1e-9) do
    world:step()
    if done and done() then return true end
  end
  return false
end

-- Spawns a pawn and lets it come to stand.
function support.stand(world, position, options)
  options = options or {}
  options.position = position or { 0, 0, 0 }
  local pawn = world:spawn(options)
  support.run(world, 0.3)
  assert.equal("walking", pawn.mode)
  return pawn
end

-- A list that fills with the events named, each with its `tick`, and its pawn as `subject`.
function support.listen(world, ...)
  local heard = {}
  for _, name in ipairs { ... } do
    world:on(name, function(pawn, event)
      table.insert(heard, setmetatable({ subject = pawn, tick = world.tick }, { __index = event }))
    end)
  end
  return heard
end

function support.pluck(list, field)
  local values = {}
  for i, item in ipairs(list) do values[i] = item[field] end
  return values
end

function support.near_vec(expected, actual, tolerance)
  if gait.vec(expected):distance(actual) <= (tolerance or 1e-6) then return end
  error(("expected %s, not %s"):format(gait.vec(expected), actual), 2)
end

-- Asserts that `action` raises an error that holds `text`.
function support.raises(text, action, ...)
  local ok, message = pcall(action, ...)
  if ok then error(("expected the error '%s', and there was none"):format(text), 2) end
  if not tostring(message):find(text, 1, true) then error(("expected '%s' in: %s"):format(text, message), 2) end
end

function support.collect()
  for _ = 1, 3 do collectgarbage() end
end

function support.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

function support.write(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
  return path
end

function support.quote(word) return "'" .. word:gsub("'", [['\'']]) .. "'" end

-- Runs a shell command, and returns whether it succeeded, and all that it printed.
function support.shell(command)
  local pipe = assert(io.popen("unset LD_PRELOAD; exec 2>&1; " .. command))
  local output = pipe:read "a"
  return pipe:close() == true, output
end

-- A command that runs this same interpreter, sanitizer and all.
support.lua = ("env LD_PRELOAD=%s lua5.4"):format(support.quote(os.getenv "LD_PRELOAD" or ""))

-- A new folder, `.path`, which goes when the value is closed.
function support.folder()
  local made, path = support.shell "mktemp -d"
  assert(made, path)
  path = path:gsub("\n$", "")
  return setmetatable({ path = path }, { __close = function() support.shell("rm -r " .. support.quote(path)) end })
end

-- Runs a page's Lua blocks in order, as one program, in a folder that holds `files`. A block that starts with a file's
-- name is that file. What follows each `-->` is what must be printed.
function support.run_examples(path, files)
  local folder <close> = support.folder()
  for name, text in pairs(files or {}) do support.write(folder.path .. "/" .. name, text) end
  local program, expected = {}, {}
  for block in support.read(support.root .. path):gmatch "\n```lua\n(.-\n)```" do
    local file = block:match "^%-%- ([%w_]+%.lua)\n"
    if file then support.write(folder.path .. "/" .. file, block) else table.insert(program, block) end
    for line in block:gmatch "%-%-> ([^\n]*)" do table.insert(expected, line .. "\n") end
  end
  support.write(folder.path .. "/page.lua", table.concat(program))
  local ok, output = support.shell(("cd %s && %s page.lua"):format(folder.path, support.lua))
  assert.is_true(#expected > 0)
  assert.same({ true, table.concat(expected) }, { ok, (output:gsub("\t", " ")) })
end

return support
