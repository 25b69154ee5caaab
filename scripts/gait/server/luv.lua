--- `require "luv"`, on the server's own loop. Its callbacks are run like any handler.
local calls = require "gait.server.calls"
local native = require "gait.native"
local served = require "gait.server.served"

local luv = {}

--- These would stop, block or close the server's own loop and handles.
local WITHHELD = { "run", "stop", "walk", "loop_close", "loop_configure" }

local function finish(callee, fault, ...)
  if fault then calls.report(fault, callee.site) end
  return ...
end

local function run_callback(fn, ...)
  local callee = { origin = calls.SCRIPT, site = calls.site("luv callback", type(fn) == "function" and fn or print) }
  return finish(callee, calls.run(callee, served.budget, native.call, fn, ...))
end

local function load()
  local path = package.searchpath("luv", package.cpath)
  if not path then calls.raise "luv is not installed; Debian's package is lua-luv" end
  local uv, why = native.load_luv(path --[[@as string]], run_callback)
  if not uv then return calls.raise(why) end
  for _, name in ipairs(WITHHELD) do
    uv[name] = function()
      calls.raise(("luv.%s is not for scripts: the server runs the loop"):format(name))
    end
  end
  -- luv calls the function that follows a piece of work directly, and would exit the process at its error.
  local new_work = uv.new_work
  function uv.new_work(work, after, ...)
    local guarded = type(after) == "function" and function(...) run_callback(after, ...) end
    return calls.forward(new_work, work, guarded or after, ...)
  end
  return uv
end

function luv.offer()
  package.preload.luv = load
end

return luv
