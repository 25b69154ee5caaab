---@meta
-- The viewer's part of `gait.native`, in bindings/server/view. A build without the viewer has none of it.
-- luacheck: no unused args

---@class gait.native
local native = {}

---@class gait.ViewSocket : gait.Transport
---@field on_change fun(self, callback: fun())
---@field close_after fun(self, seconds: integer?) nil takes it back
---@field working fun(self): boolean whether a shape is being copied out for it

---@class gait.ViewFeed
---@field sample fun(self, world: gait.World, pawn_id: integer) keeps the pawn's state for the next frame
---@field repeat_frame fun(self) has the next frame sent even if it is the same as the last
---@field send fun(self, world: gait.World, socket: gait.ViewSocket, whole: boolean): boolean, integer whether the
--- frame held anything new and was sent, and how many pawns and colliders were looked at

---@param on_request gait.ViewAnswer returns a status, headers and a body; 101 accepts a WebSocket
---@param on_socket fun(socket: gait.ViewSocket)
---@return boolean ok
function native.view_start(on_request, on_socket) end

--- Takes over a client's socket, and closes it if there is no room.
---@param descriptor integer
---@return boolean ok
function native.view_adopt(descriptor) end

--- The server's side of a page's predicting client.
---@class gait.ViewDriver
---@field receive fun(self: gait.ViewDriver, packet: string)
---@field steer fun(self: gait.ViewDriver, pawn: gait.Pawn?) gives the pawn its command; once before each step
---@field send fun(self: gait.ViewDriver, timescale: number) sends the packets that are due
---@field hang_up fun(self: gait.ViewDriver) tells the client that it has ended
---@field destroy fun(self: gait.ViewDriver) takes the input from its pawn, which changes the world

---@param world gait.World
---@param socket gait.ViewSocket
---@return gait.ViewDriver
function native.view_driver(world, socket) end

---@return gait.ViewFeed
function native.view_feed() end

--- Sends the collider's triangles once another thread has copied them out.
---@param socket gait.ViewSocket
---@param world gait.World
---@param collider gait.Collider
function native.view_send_shape(socket, world, collider) end

--- Each list holds six numbers for each line.
---@param world gait.World
---@return integer[] edges
---@return integer[] links
function native.view_mesh(world) end

---@param world gait.World
---@return integer[] legs
function native.view_routes(world) end

return native
