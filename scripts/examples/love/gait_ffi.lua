-- The part of gait/client.h and gait/connection.h that this game uses, for LuaJIT's FFI.
local ffi = require "ffi"

ffi.cdef [[
typedef struct gait_connection gait_connection;
typedef struct gait_client gait_client;
typedef struct gait_shape gait_shape;
typedef struct { double x, y, z; } gait_vec;
typedef struct { gait_vec position; double yaw, pitch, roll; } gait_pose;
typedef struct { int32_t status; char message[1024]; } gait_error;

typedef struct {
  gait_vec position, velocity, up;
  double yaw, pitch, radius, height;
  uint32_t id;
  int32_t mode, crouched;
  uint32_t shared_size;
  const char *name;
  const void *shared;
} gait_client_pawn_info;

typedef struct {
  gait_pose pose;
  gait_vec velocity;
  uint64_t shape_hash;
  uint32_t id;
  int32_t trigger, volume, moving;
  const char *name, *layer;
  gait_shape *shape;
} gait_client_collider_info;

typedef struct {
  uint64_t tick, shape_hash;
  double speed;
  gait_vec point, normal;
  int32_t type, pawn_event;
  uint32_t collider_id, pawn_id;
  int32_t from, to;
  uint32_t size, reserved;
  const char *name;
  const void *bytes;
} gait_client_event;

/* Only its first members, which is enough since it is read through a pointer. */
typedef struct { int32_t kind; uint64_t hash; gait_vec min, max; } gait_shape_info;

enum { GAIT_CLIENT_MESSAGE, GAIT_CLIENT_PAWN_EVENT };

gait_connection *gait_connection_open(const char *address, const char *name, const char *ticket, const void *def,
                                      gait_error *error);
void gait_connection_close(gait_connection *connection);
gait_client *gait_connection_client(gait_connection *connection);
int32_t gait_connection_update(gait_connection *connection, double seconds);
const char *gait_connection_reason(const gait_connection *connection);
const char *gait_client_close_text(const gait_client *client);
void gait_client_move(gait_client *client, double forward, double right, double up);
void gait_client_jump(gait_client *client);
void gait_client_stop_jump(gait_client *client);
int32_t gait_client_own_pawn(gait_client *client, gait_client_pawn_info *info);
int32_t gait_client_pawn(gait_client *client, uint32_t index, gait_client_pawn_info *info);
int32_t gait_client_collider(gait_client *client, uint32_t index, gait_client_collider_info *info);
int32_t gait_client_next_event(gait_client *client, gait_client_event *event);
const gait_shape_info *gait_shape_describe(const gait_shape *shape);
]]

return ffi.load(os.getenv "GAIT_CLIENT_LIBRARY" or "gait-client")
