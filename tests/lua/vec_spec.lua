local gait = require "gait"
local support = require "support"
local vec, raises = gait.vec, support.raises

describe("a vec", function()
  it("is made from numbers, from either kind of table, or from nothing", function()
    for _, v in ipairs { vec(1, 2, 3), vec { 1, 2, 3 }, vec { x = 1, y = 2, z = 3 }, vec(vec(1, 2, 3)) } do
      assert.same({ 1, 2, 3 }, { v.x, v.y, v.z })
      assert.same({ 1, 2, 3 }, { v[1], v[2], v[3], v[4] })
      assert.same({ 1, 2, 3 }, { v:unpack() })
      assert.equal("vec", gait.type(v))
    end
    assert.equal(vec(0, 0, 0), vec())
    assert.is_nil(gait.type { 1, 2, 3 })
  end)

  it("has operators, which take plain tables too", function()
    local a = vec(1, 2, 3)
    assert.equal(vec(5, 7, 9), a + vec(4, 5, 6))
    assert.equal(vec(3, 3, 3), { 4, 5, 6 } - a)
    assert.equal(vec(2, 4, 6), a * 2)
    assert.equal(vec(2, 4, 6), 2 * a)
    assert.equal(vec(0.5, 1, 1.5), a / 2)
    assert.equal(vec(-1, -2, -3), -a)
    assert.is_false(a == vec(1, 2, 4))
    assert.is_false(a == {})
    assert.equal("(1, -2.5, 0)", tostring(vec(1, -2.5, -0.0)))
    assert.equal("at (1, 2, 3)", "at " .. a)
  end)

  it("has the usual methods", function()
    assert.equal(13, vec(3, 4, 12):length())
    assert.equal(169, vec(3, 4, 12):length_squared())
    assert.equal(5, vec(1, 1, 1):distance { 4, 5, 1 })
    assert.equal(32, vec(1, 2, 3):dot { 4, 5, 6 })
    assert.equal(vec(-3, 6, -3), vec(1, 2, 3):cross { 4, 5, 6 })
    assert.equal(vec(0.6, 0.8, 0), vec(3, 4, 0):normalized())
    assert.equal(vec(), vec():normalized())
    assert.equal(vec(1, 2, 4), vec():lerp({ 4, 8, 16 }, 0.25))
    assert.equal(vec(1, 2, 0), vec(1, 2, 3):flat())
    assert.equal(vec(0, 2, 3), vec(1, 2, 3):flat { -5, 0, 0 })
    assert.near(135, vec(-2, 2, 7):yaw(), 1e-12)
  end)

  it("can be changed by name or by number", function()
    local v = vec(1, 2, 3)
    v.z, v[1] = 30, 10
    assert.equal(vec(10, 2, 30), v)
  end)

  it("names mistakes", function()
    raises("z is missing", vec, 1, 2)
    raises("y must be a number, not a string", vec, 1, "2", 3)
    raises("did you mean 'length'", function() return vec().lenght end)
    raises("only x, y and z", function() vec().w = 1 end)
    raises(":dot or :cross", function() return vec() * vec() end)
    raises("must be a vector", function() return vec() + 1 end)
  end)
end)
