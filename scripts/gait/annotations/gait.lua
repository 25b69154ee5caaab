---@meta gait
-- The module `gait`, described for lua-language-server. The module itself is C, and this file is never run.
-- luacheck: no unused

---A collision world and the movement of capsules in it. Units are cm, seconds and degrees. X is forward, Y is right
---and Z is up.
---@class gait
---@field version string
---@field parameters table<gait.ParameterName, gait.Parameter> What can be tuned.
---@field events gait.EventName[]
---@field modes gait.Mode[]
---@field inherit lightuserdata As a value for `tune`: forget this one, and inherit again.
local gait = {}

---@alias gait.Vector gait.Vec|{ x: number, y: number, z: number }|number[]
---@alias gait.Mode "walking"|"falling"|"flying"|"swimming"|"climbing"|"custom"
---@alias gait.EventName "jump"|"fall"|"land"|"hit"|"enter"|"exit"|"crush"|"out_of_world"|"arrive"|"mode"|"link"
---| "wall_jump"
---| "mantle"
---| "action"
---| "action_end"
---@alias gait.Reason "no_path"|"start_off_mesh"|"goal_off_mesh"|"too_far"|"blocked"|"crowded"|"goal_removed"
---@alias gait.Value number|boolean|string

---@class gait.WorldOptions
---@field tick_rate? number Ticks a second, 1 to 1000; 60 by default.
---@field threads? integer 1 by default. Any number gives the same bits.
---@field gravity? number 980 cm/s² by default.
---@field kill_z? number A pawn that sinks below it raises `out_of_world`.

---Makes an empty world.
---@param options? gait.WorldOptions
---@return gait.World
function gait.world(options) end

---Makes a vector, or a copy of one.
---@param x number
---@param y number
---@param z number
---@return gait.Vec
---@overload fun(vector?: gait.Vector): gait.Vec
function gait.vec(x, y, z) end

---Tells which of gait's types a value is of.
---@param value any
---@return "world"|"pawn"|"collider"|"vec"|"checkpoint"|"subscription"|nil
function gait.type(value) end

---@class gait.Parameter
---@field name gait.ParameterName
---@field index integer Its place in the list of parameters.
---@field type "number"|"integer"|"boolean"|"choice"
---@field default gait.Value
---@field min? number
---@field max? number
---@field usual_max? number Where a slider should end.
---@field choices? string[]
---@field unit string
---@field doc string

---A copy: changing it changes nothing in a world.
---@class gait.Vec
---@field x number
---@field y number
---@field z number
---@operator add(gait.Vector): gait.Vec
---@operator sub(gait.Vector): gait.Vec
---@operator mul(number): gait.Vec
---@operator div(number): gait.Vec
---@operator unm: gait.Vec
---@operator concat(any): string
local Vec = {}

---@return number
function Vec:length() end

---@return number
function Vec:length_squared() end

---@param other gait.Vector
---@return number
function Vec:distance(other) end

---@param other gait.Vector
---@return number
function Vec:dot(other) end

---@param other gait.Vector
---@return gait.Vec
function Vec:cross(other) end

---Of length 1; zero stays zero.
---@return gait.Vec
function Vec:normalized() end

---The point `fraction` of the way to `other`.
---@param other gait.Vector
---@param fraction number
---@return gait.Vec
function Vec:lerp(other, fraction) end

---Without its part along `normal`, which is +Z by default.
---@param normal? gait.Vector
---@return gait.Vec
function Vec:flat(normal) end

---The yaw at which an upright pawn faces this way, from -180 to 180.
---@return number
function Vec:yaw() end

---@return number x
---@return number y
---@return number z
function Vec:unpack() end

---@class gait.Bounds
---@field min gait.Vec
---@field max gait.Vec

---@class gait.Hit
---@field fraction number Of the way.
---@field distance number
---@field position gait.Vec Where the ray's end, or the capsule's feet, came to.
---@field point gait.Vec On what was hit.
---@field normal gait.Vec From the point toward what hit it.
---@field face_normal gait.Vec Of the face that holds the point.
---@field started_inside boolean
---@field collider? gait.Collider
---@field pawn? gait.Pawn

---`land` and `hit` have the fields of a hit too.
---@class gait.Event: gait.Hit
---@field type gait.EventName
---@field speed number For `land` and `hit`: into the surface.
---@field collider gait.Collider For `enter`, `exit` and `crush`.
---@field reached boolean For `arrive`: false if the pawn gave up.
---@field reason? gait.Reason For `arrive`: why it gave up.
---@field link string For `link`: its name.
---@field destination gait.Vec For `link`: its other end.
---@field action string For `action` and `action_end`: its name.
---@field from gait.Mode For `mode`.
---@field to gait.Mode For `mode`.

---Its vectors are forward, right and up.
---@class gait.Action
---@field modify? table<gait.ParameterName, number> Factors on the pawn's values while it runs.
---@field velocity? gait.Vector What the pawn has while it runs, whatever its input and gravity.
---@field launch? gait.Vector What the pawn is given as it starts.
---@field seconds? number How long it lasts. Without this, it lasts while it is held.
---@field cooldown? number The least seconds from one start to the next.

---@class gait.DeclaredAction: gait.Action
---@field name string

---@class gait.ActionStatus
---@field held boolean
---@field running boolean
---@field denied boolean
---@field seconds_left number
---@field cooldown_left number

---The corners of a path.
---@class gait.Path
---@field [integer] gait.Vec
---@field actions ("walk"|"drop"|"jump"|"ladder"|"link")[] How each corner is reached.

---@class gait.Walker
---@field profile? string Whose size and abilities count; "default" by default.
---@field pawn? gait.Pawn In place of a profile.

---@class gait.PathOptions: gait.Walker
---@field from gait.Vector
---@field to gait.Vector

---@class gait.NearestOptions: gait.Walker
---@field within? number

---@class gait.RandomOptions: gait.Walker
---@field near? gait.Vector
---@field within? number From `near`.
---@field reachable_from? gait.Vector
---@field seed? integer

---@class gait.Subscription
local Subscription = {}

---Ends the handler at once. A second call does nothing.
function Subscription:cancel() end

---@class gait.Checkpoint
---@field tick integer
---@field size integer In bytes.
local Checkpoint = {}

---Frees it now, instead of when it is collected.
function Checkpoint:release() end

---@class gait.World
---@field tick integer Ticks taken.
---@field time number Simulated seconds.
---@field dt number Seconds in a tick.
---@field tick_rate number
---@field gravity number Assignable.
---@field kill_z number Assignable.
---@field pawn_count integer
---@field collider_count integer
local World = {}

---Takes ticks, and runs the handlers after each.
---@param ticks? integer 1 by default.
function World:step(ticks) end

---Calls `handler` after each tick in which the event happens, in order of pawn id.
---@param event gait.EventName
---@param handler fun(pawn: gait.Pawn, event: gait.Event)
---@return gait.Subscription
function World:on(event, handler) end

---@class gait.ColliderOptions
---@field name? string
---@field layer? string "static" by default.
---@field can_step_up? boolean If false, it blocks but is never a floor.
---@field trigger? boolean Blocks nothing, and raises `enter` and `exit`.
---@field volume? "water"|"ladder" A trigger in which pawns swim or climb.
---@field surface? table<gait.ParameterName, number> Factors on a pawn that stands on it.
---@field surface_velocity? gait.Vector A conveyor's.
---@field launch? gait.Vector A jump pad's: the velocity of a pawn that enters it or stands on it.
---@field one_way? boolean It is only a floor, for a pawn that is above it.
---@field mass? number In kg. It makes a box a prop, which falls, stacks and is pushed.
---@field enabled? boolean If false, no pawn and no query meets it.
---@field data? table

---@class gait.Turn
---@field yaw? number
---@field pitch? number
---@field roll? number

---@class gait.Pose: gait.Turn
---@field position? gait.Vector

---@class gait.BoxOptions: gait.ColliderOptions, gait.Turn
---@field min? gait.Vector
---@field max? gait.Vector
---@field center? gait.Vector
---@field size? gait.Vector

---Adds a box, by `min` and `max` or by `center` and `size`.
---@param options gait.BoxOptions
---@return gait.Collider
function World:add_box(options) end

---@class gait.SphereOptions: gait.ColliderOptions
---@field center gait.Vector
---@field radius number

---@param options gait.SphereOptions
---@return gait.Collider
function World:add_sphere(options) end

---@class gait.CapsuleOptions: gait.ColliderOptions
---@field from gait.Vector The centre of one end.
---@field to gait.Vector The centre of the other.
---@field radius number

---@param options gait.CapsuleOptions
---@return gait.Collider
function World:add_capsule(options) end

---@class gait.HullOptions: gait.ColliderOptions, gait.Pose
---@field points gait.Vector[] At least four, not in one plane.

---Adds the convex hull of some points.
---@param options gait.HullOptions
---@return gait.Collider
function World:add_hull(options) end

---@class gait.MeshOptions: gait.ColliderOptions, gait.Pose
---@field vertices gait.Vector[]
---@field triangles integer[][] Each `{ i, j, k }`, counted from 1.

---Adds triangles, which block from both sides.
---@param options gait.MeshOptions
---@return gait.Collider
function World:add_mesh(options) end

---@class gait.HeightfieldOptions: gait.ColliderOptions
---@field origin? gait.Vector The place of the first sample, at height 0.
---@field spacing number|number[] Between samples, or `{ along_x, along_y }`.
---@field heights number[][] Rows along Y of heights along X.

---@param options gait.HeightfieldOptions
---@return gait.Collider
function World:add_heightfield(options) end

---@class gait.PartOptions: gait.ColliderOptions
---@field hull? boolean Take the node's convex hull, as a trigger does by default.

---@class gait.LevelOptions: gait.ColliderOptions
---@field scale? number cm to the file's unit; 100 by default.
---@field up? "y"|"z" The file's axis that is up; "y" by default.
---@field skip? string|string[] Nodes to leave out, by name; `*` is any text.
---@field separate? string|table<integer|string, string|gait.PartOptions> Nodes that become colliders of their own.

---@class gait.Node
---@field name string
---@field position gait.Vec
---@field yaw number
---@field bounds gait.Bounds
---@field collider? gait.Collider If it is separate.

---Adds an OBJ, glTF or GLB file. Returns `nil, message` if the file is missing or broken.
---@param path string
---@param options? gait.LevelOptions
---@return gait.Collider? level
---@return table<integer|string, gait.Node>|string nodes In the file's order, and by name.
---@return string[] files The paths that were read.
function World:load_level(path, options) end

---@class gait.SpawnOptions
---@field position? gait.Vector Of its feet.
---@field yaw? number
---@field name? string A name in use is an error.
---@field profile? string "default" by default.
---@field layer? string "pawn" by default.
---@field ignores? string[] The layers that it passes through.
---@field data? table

---In a zone, a name that another zone owns gives `nil` and that zone.
---@param options? gait.SpawnOptions
---@return gait.Pawn
---@return string? owner
function World:spawn(options) end

---@param id_or_name integer|string
---@return gait.Pawn?
function World:pawn(id_or_name) end

---In order of id.
---@return gait.Pawn[]
function World:pawns() end

---Each field is a list with an entry for every pawn, or one value for all.
---@class gait.Inputs
---@field forward? number|number[]
---@field right? number|number[]
---@field up? number|number[]
---@field steer_x? number|number[]
---@field steer_y? number|number[]
---@field steer_z? number|number[]
---@field yaw? number|number[]
---@field jump? boolean|boolean[]
---@field stop_jump? boolean|boolean[]
---@field crouch? boolean|boolean[]

---Does what `move` or `steer`, `yaw`, `jump`, `stop_jump` and `crouch` do, for all the pawns or, on an error, for none.
---@param pawns gait.Pawn[]
---@param inputs gait.Inputs
function World:set_inputs(pawns, inputs) end

---Fills the lists that are given, and makes the others.
---@param pawns gait.Pawn[]
---@param xs? number[]
---@param ys? number[]
---@param zs? number[]
---@return number[] xs
---@return number[] ys
---@return number[] zs
function World:positions(pawns, xs, ys, zs) end

---@param id_or_name integer|string
---@return gait.Collider?
function World:collider(id_or_name) end

---In order of id.
---@return gait.Collider[]
function World:colliders() end

---The layers that have been named so far.
---@return string[]
function World:layers() end

---What a player had on its screen. An empty table is the present.
---@class gait.View
---@field from_tick? integer Other pawns were drawn between their places at this tick and `to_tick`.
---@field to_tick? integer
---@field share? number How far between them, from 0 to 1.
---@field collider_tick? number When colliders were drawn; by default when pawns were.
---@field viewer? gait.Pawn Its own pawn, which is seen where it is now.

---Remembers poses for so long, for `as_seen_by`. It is 0 at first, which costs nothing.
---@param seconds number At most 10.
function World:keep_past(seconds) end

---@class gait.QueryOptions
---@field as_seen_by? { view: gait.View } A player: see pawns and colliders where it saw them.
---@field layers? string[] See all on these, triggers too. Without it a query sees solids and pawns.
---@field ignore? gait.Pawn|gait.Collider|(gait.Pawn|gait.Collider)[]

---@class gait.RayOptions: gait.QueryOptions
---@field from gait.Vector
---@field to gait.Vector

---The first thing on a line.
---@param options gait.RayOptions
---@return gait.Hit?
function World:raycast(options) end

---@class gait.SweepOptions: gait.RayOptions
---@field radius number
---@field height? number `2 * radius` by default.

---The first thing in the way of an upright capsule, whose feet go from `from` to `to`.
---@param options gait.SweepOptions
---@return gait.Hit?
function World:sweep(options) end

---@class gait.OverlapOptions: gait.QueryOptions
---@field position gait.Vector Of the capsule's feet.
---@field radius number
---@field height? number `2 * radius` by default.

---All that an upright capsule overlaps, in order of id.
---@param options gait.OverlapOptions
---@return gait.Pawn[] pawns
---@return gait.Collider[] colliders
function World:overlap(options) end

---In a task under `gait serve`, it waits for any tiles that have to be built.
---@param options gait.PathOptions
---@return gait.Path? corners
---@return gait.Reason? why
function World:path(options) end

---@param position gait.Vector
---@param options? gait.NearestOptions
---@return gait.Vec?
function World:nearest_walkable(position, options) end

---@param options? gait.RandomOptions
---@return gait.Vec?
function World:random_walkable(options) end

---A way that the script takes pawns along, on the event `link`. `nil` removes it.
---@param name string
---@param link? { from: gait.Vector, to: gait.Vector, cost?: number, both_ways?: boolean }
function World:set_link(name, link) end

---A box in which each centimetre of a path counts as `cost`. `nil` removes it.
---@param name string
---@param area? { min: gait.Vector, max: gait.Vector, cost: number }
function World:set_area(name, area) end

---@class gait.ProfileValues: gait.Tuning
---@field extends? string

---Sets values of a profile, all or none. Makes the profile if it is missing.
---@param profile string
---@param values gait.ProfileValues|table<string, gait.Value|lightuserdata>
function World:tune(profile, values) end

---Declares an action, or replaces the one of that name.
---@param name string
---@param action? gait.Action
function World:action(name, action) end

---In the order in which they were first declared.
---@return gait.DeclaredAction[]
function World:actions() end

---A profile's values, inherited ones too.
---@param profile? string "default" by default.
---@return gait.Tuning|table<string, gait.Value>
function World:tuning(profile) end

---Applies a tuning file, all or nothing.
---@param path string
---@return true? ok
---@return string? message With the file and line.
function World:load_tuning(path) end

---Their names, in order of creation.
---@return string[]
function World:profiles() end

---Sixteen hex digits, equal for worlds that will behave alike.
---@return string
function World:hash() end

---The whole state as bytes, for a file or another process. It keeps no shape or handle alive.
---@return string
function World:snapshot() end

---The whole state, for use in this process. It keeps shapes and handles until it is released.
---@return gait.Checkpoint
function World:checkpoint() end

---Goes back to a snapshot or a checkpoint. One that is damaged or does not fit changes nothing.
---@param snapshot string|gait.Checkpoint
---@return true? ok
---@return string? message
function World:restore(snapshot) end

---These stay readable after a removal.
---@class gait.Handle
---@field id integer
---@field name? string
---@field world gait.World
---@field removed boolean
---@field data table The script's own. Assignable.

---A capsule that the tick moves.
---@class gait.Pawn: gait.Handle
---@field position gait.Vec Of its feet.
---@field velocity gait.Vec|gait.Vector In the world's frame, with the blocked part taken out. Assignable.
---@field forward gait.Vec
---@field right gait.Vec
---@field input gait.Vec The amounts of `move`.
---@field floor? gait.Hit What it stands on.
---@field wall? gait.Hit What it pressed on in the last tick.
---@field route gait.Path? The corners ahead, while a `go_to` is in force.
---@field crouched boolean
---@field jumps_left integer Assignable, until the next floor. Wall jumps do not count.
---@field radius number Of the capsule as it is now.
---@field height number Of the capsule as it is now.
---@field yaw number About `up`. Assignable.
---@field up gait.Vec Assignable: turns the pawn by the shortest arc about its centre.
---@field mode gait.Mode Assignable.
---@field profile string Assignable.
---@field layer string Assignable.
---@field ignores string[] The layers that it passes through. Assignable.
local Pawn = {}

---Sets the input, which is held until it is changed. Each amount is clamped to -1..1.
---@param forward number
---@param right number
---@param up? number For flying, swimming and climbing.
function Pawn:move(forward, right, up) end

---Jumps in the next tick, if it can.
function Pawn:jump() end

---Multiplies the rise of a jump by `jump_cut`.
function Pawn:stop_jump() end

---Takes the place of `move`, with a direction in the world that stays as the pawn turns.
---@param direction gait.Vector Its length, up to 1, is the amount.
function Pawn:steer(direction) end

---Drops through the one-way floor that it stands on.
function Pawn:drop() end

---Presses an action and holds it, or lets it go. Each call is a fresh press.
---@param name string
---@param on? boolean True by default.
function Pawn:act(name, on) end

---Keeps the pawn from an action, and ends it if it is running.
---@param name string
---@param denied? boolean True by default.
function Pawn:deny(name, denied) end

---@param name string
---@return gait.ActionStatus
function Pawn:action(name) end

---Crouches, or stands up once there is room.
---@param on boolean
function Pawn:crouch(on) end

---The position, with no garbage.
---@return number x
---@return number y
---@return number z
function Pawn:xyz() end

---Puts the pawn there and stops it. It keeps its input and yaw.
---@param position gait.Vector
---@param options? { keep_velocity?: boolean }
function Pawn:teleport(position, options) end

---Replaces the whole velocity, and starts a fall unless it is a level shove.
---@param velocity gait.Vector
function Pawn:launch(velocity) end

---Faces the goal and walks straight to it, until `arrive`, or a `move`, `teleport` or other `walk_to`.
---@param goal gait.Vector|gait.Pawn
---@param options? { within?: number }
function Pawn:walk_to(goal, options) end

---Goes to the goal along a path, until `arrive`, or a `move`, `teleport`, `walk_to` or other `go_to`.
---@param goal gait.Vector|gait.Pawn
---@param options? { within?: number }
function Pawn:go_to(goal, options) end

---Lets a pawn that waits at a script's link walk on to the link's end.
function Pawn:finish_link() end

---Moves now, and returns the first hit. With `slide = false` it stops there, and with `sweep = false` it minds nothing.
---@param delta gait.Vector
---@param options? { sweep?: boolean, slide?: boolean }
---@return gait.Hit?
function Pawn:move_by(delta, options) end

---Overrides values of its profile for this pawn, all or none.
---@param values gait.Tuning|table<string, gait.Value|lightuserdata>
function Pawn:tune(values) end

---Drops an override.
---@param name gait.ParameterName
function Pawn:untune(name) end

---The values in force.
---@return gait.Tuning|table<string, gait.Value>
function Pawn:tuning() end

---Multiplies values by factors, in place of any modifier of this name.
---@param name string
---@param factors table<gait.ParameterName, number>
---@param seconds? number For good by default.
function Pawn:modify(name, factors, seconds) end

---@param name string
function Pawn:unmodify(name) end

---@class gait.Source
---@field kind "default"|"profile"|"override"|"modifier"|"surface"|"limit"
---@field name? string Of the profile, modifier or collider.
---@field factor? number
---@field seconds? number That a modifier has left.
---@field value gait.Value After this layer.

---Where a value in force comes from, lowest layer first.
---@param name gait.ParameterName
---@return gait.Source[]
function Pawn:explain(name) end

function Pawn:remove() end

---A shape placed in a world. Any collider can move.
---@class gait.Collider: gait.Handle
---@field enabled boolean Assignable.
---@field layer string Assignable.
---@field shape "box"|"sphere"|"capsule"|"hull"|"mesh"
---@field trigger boolean Assignable.
---@field one_way boolean Assignable.
---@field mass number? Of a prop. Assignable.
---@field launch? gait.Vec|gait.Vector Assignable.
---@field surface? table<gait.ParameterName, number> A copy. Assign a whole table, or nil.
---@field surface_velocity gait.Vec|gait.Vector Assignable.
---@field volume? "water"|"ladder"
---@field bounds gait.Bounds
---@field area number In cm².
---@field triangle_count integer
---@field position gait.Vec The pivot.
---@field yaw number
---@field pitch number
---@field roll number
---@field moving boolean In the next tick.
---@field velocity gait.Vec|gait.Vector Assignable.
---@field spin gait.Vec|gait.Vector Degrees/s about the world's X, Y and Z. Assignable.
local Collider = {}

---@class gait.MoveOptions: gait.Pose
---@field seconds? number One tick by default.

---Moves there, carrying and pushing pawns. Ends any `velocity` and `spin`. A field left out keeps its value.
---@param options gait.MoveOptions
function Collider:move_to(options) end

---Gets there at once, carrying nobody.
---@param pose gait.Pose
function Collider:teleport(pose) end

function Collider:remove() end

return gait
