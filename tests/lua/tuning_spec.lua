local gait = require "gait"
local support = require "support"

local function utf16(text, order)
  local units = {}
  for _, point in utf8.codes(text) do
    if point < 0x10000 then
      table.insert(units, string.pack(order .. "I2", point))
    else
      table.insert(units, string.pack(order .. "I2I2", 0xD7C0 + (point >> 10), 0xDC00 + (point & 0x3FF)))
    end
  end
  return table.concat(units)
end

-- Loads `text` as a file into a new world. Returns the world, and the message from the file's name on.
local function load_text(text, world)
  local path = support.write(os.tmpname(), text)
  world = world or gait.world()
  local before = world:hash()
  local ok, message = world:load_tuning(path)
  os.remove(path)
  if ok then return world end
  assert.same({ before, path }, { world:hash(), message:sub(1, #path) })
  return world, message:sub(#path + 1)
end

describe("tuning", function()
  it("is described by gait.parameters", function()
    local speed, steering = gait.parameters.max_speed, gait.parameters.steering
    assert.same({ 584, 0, "cm/s", "number" }, { speed.default, speed.min, speed.unit, speed.type })
    assert.same({ "axial", { "axial", "planar", "quake" } }, { steering.default, steering.choices })
    for name, value in pairs(gait.world():tuning()) do assert.equal(gait.parameters[name].default, value) end
  end)

  it("reaches a pawn through its profile, override, modifiers and floor", function()
    local world = gait.world()
    world:add_box { name = "mud", min = { -99, -99, -9 }, max = { 99, 99, 0 }, surface = { max_speed = 0.5 } }
    world:tune("scout", { max_speed = 800, steering = "planar" })
    world:tune("ninja", { extends = "scout", collide_pawns = false })
    world:tune("default", { jump_speed = 100 })
    assert.same({ "default", "scout", "ninja" }, world:profiles())
    local pawn = support.stand(world, nil, { profile = "ninja" })
    local values = pawn:tuning()
    assert.same({ 400, "planar" }, { values.max_speed, values.steering })
    assert.same({ false, 100 }, { values.collide_pawns, values.jump_speed })

    pawn:tune { max_speed = 1000 }
    pawn:modify("sprint", { max_speed = 3 }, 2)
    assert.same({
      { kind = "default", value = 584 },
      { kind = "profile", name = "scout", value = 800 },
      { kind = "override", value = 1000 },
      { kind = "modifier", name = "sprint", factor = 3, seconds = 2, value = 3000 },
      { kind = "surface", name = "mud", factor = 0.5, value = 1500 },
    }, pawn:explain "max_speed")
    pawn:untune "max_speed"
    pawn:unmodify "sprint"
    world:tune("scout", { max_speed = gait.inherit })
    assert.equal(292, pawn:tuning().max_speed)
  end)
end)

describe("a tuning file", function()
  for _, text in ipairs {
    "return { default = { gravity_scale = 1.5 } }",
    "return { gravity_scale = 1.5, }",
    "{ gravity_scale = 1.5 }",
    "gravity_scale = 1.5",
    "tuning = { default = { gravity_scale = 1.5 } }\nreturn tuning",
    "default = { gravity_scale = 15e-1; }",
    "max_jumps = 3; gravity_scale = max_jumps / 2",
    "local a, b = 1,5\ngravity_scale = a + b / 10",
    "local sum = 0\nfor i = 1,5 do sum = sum + i end\ngravity_scale = sum / 10",
    "local list = { 1,5 }\ngravity_scale = math.min(3,4) / list[1] / 2",
    "local function half(x) return x / 2 end\nreturn { gravity_scale = half(3) }",
    "local t = { default = {} }\nt.default.gravity_scale = 1.5\nreturn t",
    "-- gravity_scale = 1,5 é\n--[==[ ]] x = 1,5 ]==] local s = 'x = 1,5' gravity_scale = 1.5",
  } do
    it("may be written as " .. text:gsub("\n", " "), function()
      local world, message = load_text(text)
      assert.same({ 1.5 }, { world:tuning().gravity_scale, message })
    end)
  end

  local SAMPLE = '-- à 🏃\nreturn {\n  ["é🏃"] = { extends = "scout" },\n  scout = { max_speed = 800.5 },\n}\n'
  for name, save in pairs {
    ["CRLF"] = function(text) return (text:gsub("\n", "\r\n")) end,
    ["CR"] = function(text) return (text:gsub("\n", "\r")) end,
    ["a byte order mark"] = function(text) return "\u{FEFF}" .. text end,
    ["tabs, trailing spaces and no last newline"] = function(text)
      return (text:gsub(" ", "\t"):gsub("\n", " \n"):sub(1, -2))
    end,
    ["UTF-16LE"] = function(text) return utf16("\u{FEFF}" .. text:gsub("\n", "\r\n"), "<") end,
    ["UTF-16BE"] = function(text) return utf16("\u{FEFF}" .. text, ">") end,
    ["UTF-16 with no mark"] = function(text) return utf16(text, "<") end,
  } do
    it("may be saved with " .. name, function()
      assert.equal(800.5, load_text(save(SAMPLE)):tuning("é🏃").max_speed)
      assert.matches("^:4: ", select(2, load_text(save((SAMPLE:gsub("max_speed", "max_sped"))))))
    end)
  end

  it("changes nothing if it is empty, and is reported if it is missing", function()
    for _, text in ipairs { "", "\u{FEFF}", "-- nothing yet\n", "return {}" } do
      local world, message = load_text(text)
      assert.same({ gait.world():hash() }, { world:hash(), message })
    end
    assert.same({ nil, "/no/such.lua: No such file or directory" }, { gait.world():load_tuning "/no/such.lua" })
    assert.same({ nil, "/: Is a directory" }, { gait.world():load_tuning "/" })
  end)

  it("may extend a profile of the world, but not into a ring", function()
    local world = gait.world()
    world:tune("a", { max_speed = 5 })
    assert.equal(5, load_text("b = { extends = 'a' }", world):tuning("b").max_speed)
    assert.matches("^:2: .*ring", select(2, load_text("\na = { extends = 'b' }", world)))
  end)

  for _, case in ipairs {
    { "max_speed = 1\ngravity_scale = 1,5", ":2: a decimal comma" },
    { "return {\n gravity_scale = 1,5 }", ":2: a decimal comma" },
    { "return { a = {\n\n gravity_scale = -2 * 1,5, radius = 3 } }", ":3: a decimal comma" },
    { "local g = 1,5\ngravity_scale = g", ":1: a decimal comma" },
    { "gravity_scale = (1,5)", ":1: a decimal comma" },
    { "gravity_scale = math.sqrt(2,25)", ":1: math.sqrt has too many arguments, or a decimal comma" },
    { "max_speed = 1,\nradius = 2", ":1: a comma after a value" },
    { "return {\n max_speed = '700' }", ":2: max_speed must be a number, not the quoted string" },
    { "\nMax_Speed = 700", ":2: no parameter 'Max_Speed' (names are in lower case); did you mean 'max_speed'?" },
    { "return { Default = {} }", ":1: 'Default' is in the wrong case" },
    { "return {\n a = { radius = 5 },\n b = { radius = 0 },\n c = { radius = -1 } }", ":3: radius" },
    { "return {\n default = { radius = 0 },\n b = { radius = 5 } }", ":2: radius" },
    { "return {\n radius = 0,\n b = { radius = 5 } }", ":2: radius" },
    { "local t = { a = {} }\nt.a.radius = 0\nreturn t", ":2: radius" },
    { "max_speed = 0/0", ":1: max_speed must be a number, not NaN" },
    { "max_speed = { 5 }", ":1: max_speed must be a number, not a table" },
    { "max_jumps = 1.5", ":1: max_jumps" },
    { "\nsteering = planar", ":2: unknown name 'planar'" },
    { "steering = “planar”", ":1: a character that is not ASCII" },
    { "return {\n a = { extends = 'b' },\n b = { extends = 'a' } }", ":2: 'a' extends 'b', and so itself" },
    { "return { a = {},\n default = { extends = 'a' } }", ":2: 'default' cannot extend" },
    { "return { scout = {},\n b = { extends = 'scuot' } }", ":2: no profile 'scuot' to extend; did you mean 'scout'?" },
    { "a = { extend = 'default' }", ":1: no parameter 'extend'; did you mean 'extends'?" },
    { "return { a = {},\n a = {} }", ":2: 'a' is set twice, first on line 1" },
    { "return {\n a = { 5 } }", ":2: a value with no name" },
    { "local t = { max_speed = 5 }", ":1: the file sets nothing" },
    { "height = 9\nreturn { a = { height = height } }", ":1: 'height' is set outside the table" },
    { "collide_pawns = True", ":1: 'True' is in the wrong case" },
    { "# slow\nmax_speed = 5", ":1: unexpected symbol near '#'; a comment starts with --" },
    { "{ radius = 5\n height = 9 }", ":2: '}' expected (to close '{' at line 1) near 'height'; is a comma" },
    { "return 5", ":1: a tuning file returns one table" },
    { "return {\n a = {", ":2: unexpected symbol" },
    { "\nos.exit(1)", ":2: unknown name 'os'" },
    { "max_speed = math.random()", ":1: a tuning file has no math.random" },
    { "max_speed = ('x'):rep(9)", ":1: attempt to index a string" },
    { "\nwhile true do end", ":2: the file runs for too long" },
    { "local s = 'x'\nwhile true do s = s .. s end", ":2: the file takes too much memory" },
    { "local function f() return 1 + f() end f()", ":1: " },
    { "x = " .. ("{"):rep(5000), ":1: brackets are nested" },
    { string.dump(function() end), ":1: " },
    { "\xFF\xFE\0\0a\0\0\xFF", ": the file is UTF-32LE that is damaged" },
    { "\xFF\xFEa\0b", ": the file is UTF-16LE that is cut short" },
    { (" "):rep(5 << 20), ": a tuning file is at most 4 MB" },
  } do
    it("is refused whole with " .. case[2], function()
      local _, message = load_text(case[1])
      assert.equal(case[2], (message or "accepted"):sub(1, #case[2]))
    end)
  end

  it("reads the same under a locale with a decimal comma", function()
    local folder <close> = support.folder()
    local good = support.write(folder.path .. "/mon réglage.LUA", "gravity_scale = 1.5")
    local bad = support.write(folder.path .. "/bad.lua", "gravity_scale = 1,5")
    local script = support.write(folder.path .. "/main.lua", [[
      assert(os.setlocale("de_DE", "numeric") and tostring(0.5) == "0,5")
      local gait = require "gait"
      local world = gait.world()
      assert(world:load_tuning(arg[1]) and not world:load_tuning(arg[2]))
      io.write(tostring(gait.vec(world:tuning().gravity_scale, 0, 0)))
    ]])
    local command = "localedef -i de_DE -f ISO-8859-1 %s/de_DE && LOCPATH=%s %s %s %s %s"
    command = command:format(folder.path, folder.path, support.lua, script, support.quote(good), bad)
    assert.same({ true, "(1.5, 0, 0)" }, { support.shell(command) })
  end)
end)
