/* A mesh's or a hull's triangles, for the page. A shape never changes, so another thread can copy a large one out
 * while the ticks go on.
 */
#include "lua/module.h"
#include "view.h"

#include <stdlib.h>

enum { MAX_TRIANGLES = 4000000 }; /* a larger mesh is shown as its box */

/* Nine floats a triangle follow it, measured from the centre so that they are exact far from the origin too. */
typedef VIEW_RECORD {
    uint32_t triangle_count;
    uint64_t hash;
    double centre[3], size[3];
}
shape_record;

typedef struct shape_job {
    uv_work_t work;
    gait_shape *shape;
    view_socket *socket;
    view_message message;
} shape_job;

static void write_shape(uv_work_t *work) {
    shape_job *job = work->data;
    const gait_shape_info *info = gait_shape_describe(job->shape);
    gait_vec low = info->bounds.min, high = info->bounds.max;
    gait_vec centre = {(low.x + high.x) / 2, (low.y + high.y) / 2, (low.z + high.z) / 2};
    size_t count = info->triangle_count;
    gait_vec *corners = count > 0 && count <= MAX_TRIANGLES ? malloc(3 * count * sizeof *corners) : NULL;
    shape_record record = {corners ? (uint32_t)count : 0,
                           info->hash,
                           {centre.x, centre.y, centre.z},
                           {high.x - low.x, high.y - low.y, high.z - low.z}};
    job->message = view_message_start(VIEW_SHAPE);
    view_message_put(&job->message, &record, sizeof record);
    if (!corners) return;
    gait_shape_triangles(job->shape, corners);
    for (const gait_vec *corner = corners; corner < corners + 3 * count; corner++) {
        float point[3] = {(float)(corner->x - centre.x), (float)(corner->y - centre.y), (float)(corner->z - centre.z)};
        view_message_put(&job->message, point, sizeof point);
    }
    free(corners);
}

static void send_written(uv_work_t *work, int status) {
    (void)status;
    shape_job *job = work->data;
    view_socket_send(job->socket, &job->message);
    view_socket_end_work(job->socket);
    gait_shape_release(job->shape);
    free(job);
}

static int send_shape(lua_State *L) {
    view_socket *socket = view_socket_check(L, 1);
    gait_world *world = gait_lua_check_world(L, 2);
    gait_collider_info info;
    if (gait_collider_get(world, gait_lua_check_collider(L, 3), &info) != GAIT_OK) return 0;
    shape_job *job = malloc(sizeof *job);
    if (!job) return luaL_error(L, "not enough memory");
    *job = (shape_job){.work.data = job, .shape = gait_shape_retain(info.shape), .socket = socket};
    view_socket_begin_work(socket);
    uv_queue_work(uv_default_loop(), &job->work, write_shape, send_written);
    return 0;
}

void open_view_shape(lua_State *L) {
    lua_pushcfunction(L, send_shape);
    lua_setfield(L, -2, "view_send_shape");
}
