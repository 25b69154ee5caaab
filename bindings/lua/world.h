/* The Lua side of a world, and the handles of its pawns and colliders.
 *
 * Reading an argument can run a metamethod, and making a Lua object can run a finalizer. Either may change the world,
 * or be the world's own finalizer. So every function reads its arguments first, then asks for world_core, and copies
 * what it needs from the core's memory before it pushes anything.
 */
#ifndef GAIT_LUA_WORLD_H
#define GAIT_LUA_WORLD_H

#include "class.h"

enum { LOOKAHEAD = 8 }; /* pawns */

typedef struct bind_world {
    const bind_class *class;
    gait_world *core; /* NULL once it is collected */
    gait_nav *nav;    /* NULL until paths are first needed */
    bool plans_in_background;
    uint64_t draw_tick, draws; /* how many random places that tick has had */
    uint64_t steps;
    uint64_t identity_edits;                     /* the core's count when the handles were last matched */
    lua_Integer displacements;                   /* the last key in WORLD_DISPLACED */
    uint64_t handle_moves;                       /* counts the calls of handle_move */
    unsigned newest_list;                        /* counts the lists that WORLD_LISTS has taken in */
    struct bind_handle *newest_pawns[LOOKAHEAD]; /* by id, wrapped round; each is NULL or in WORLD_LIVING */
    size_t living_count;                         /* of WORLD_LIVING */
    bool has_parting;
    bool has_assigned_options; /* to a collider, which may therefore have other options in a snapshot */
    bool dispatching;
    size_t listeners[GAIT_EVENT_TYPE_COUNT]; /* that are not cancelled */
} bind_world;

/* A world's user values. The tables of handles are keyed by kind, id and generation. */
enum {
    WORLD_LIVING = 1,
    WORLD_REMOVED,   /* weak: each stays for as long as something can still name it */
    WORLD_PARTING,   /* removed since the last tick, so the next may report their exits */
    WORLD_DISPLACED, /* weak, and keyed by a count: those whose id a restore gave to something else */
    WORLD_ROSTER,    /* a copy of WORLD_LIVING that checkpoints share, or nil once that has changed */
    WORLD_LISTENERS, /* a list of subscriptions for each type of event */
    WORLD_DEPARTED,  /* the host's table for those that are removed, or nil */
    WORLD_BUFFER,    /* for the calls on a list of pawns, or nil */
    WORLD_LISTS,     /* the last few lists that those calls were given, or nil */
    WORLD_ON_ERROR,
    WORLD_ON_DECLARE,
    WORLD_USER_VALUES = WORLD_ON_DECLARE
};

typedef struct bind_handle {
    const bind_class *class;
    bind_world *world; /* HANDLE_WORLD keeps it alive */
    uint32_t id, generation;
    const char *successor; /* the handle LOOKAHEAD ids on. It may be gone, so it is only for prefetching */
    uint64_t steps_before; /* the world's count when it was made */

    /* For handle_match.c. */
    uint64_t shape_hash;
    uint64_t kind_hash, placed_hash; /* of an unnamed collider: its shape and options, and those with its first pose */
    lua_Integer displaced_key;
    bool may_follow; /* it was living until a restore took its pawn or collider away */
} bind_handle;

/* A bit that no generation of the core has. A handle with it names nothing. */
#define DISPLACED 0x80000000U

enum { HANDLE_WORLD = 1, HANDLE_NAME, HANDLE_DATA, HANDLE_USER_VALUES = HANDLE_DATA };

extern const bind_class bind_world_class, bind_pawn_class, bind_collider_class, bind_checkpoint_class,
    bind_subscription_class;

static inline bind_world *world_self(lua_State *L) { return class_check(L, 1, &bind_world_class); }

static inline gait_world *world_core(lua_State *L, const bind_world *world) {
    if (!world->core) bind_raise(L, "the world has been collected");
    return world->core;
}

/* Raises the world's error unless `status` is GAIT_OK. */
void world_check_status(lua_State *L, const bind_world *world, gait_status status);

/* The functions of world.c, and those that other files add to a world, a pawn and the modules. */
int bind_new_world(lua_State *L);
int bind_collider_key(lua_State *L);
int bind_spawn(lua_State *L);
int bind_load_level(lua_State *L);
int bind_pawn_state(lua_State *L);
int bind_set_pawn_state(lua_State *L);
int bind_collider_state(lua_State *L);
int bind_set_collider_state(lua_State *L);
int bind_removed_handle(lua_State *L);
int bind_rebind(lua_State *L);
extern const luaL_Reg bind_event_methods[], bind_shape_methods[], bind_query_methods[], bind_snapshot_methods[],
    bind_world_tuning_methods[], bind_pawn_tuning_methods[], bind_world_action_methods[], bind_pawn_action_methods[];
extern const luaL_Reg bind_batch_methods[];
extern const bind_property bind_handle_properties[], bind_route_properties[];
extern const luaL_Reg bind_handle_metamethods[];

/* Paths. A world's planner is told before each tick, and after each restore. */
void paths_before_tick(lua_State *L, bind_world *world);
void paths_after_restore(lua_State *L, bind_world *world);
void paths_put_link(lua_State *L, const bind_world *world, const gait_event *event);
extern const luaL_Reg bind_path_methods[], bind_route_methods[], bind_path_host_functions[];

/* Reads the goal and the options of `walk_to` or `go_to`. */
gait_goal pawn_arg_goal(lua_State *L, const struct bind_handle *self);

/* Each ends with NULL. */
void bind_event_names(const char *names[GAIT_EVENT_TYPE_COUNT + 1]);
void bind_mode_names(const char *names[GAIT_MODE_COUNT + 1]);

/* Sets the fields of a hit in the table on top of the stack. */
void bind_put_hit(lua_State *L, int world, const gait_hit *hit);

/* Pushes a table, or nil if nothing was hit. */
void bind_push_hit(lua_State *L, int world, const gait_hit *hit);

static inline gait_pawn handle_pawn(const bind_handle *handle) { return (gait_pawn){handle->id, handle->generation}; }

static inline gait_collider handle_collider(const bind_handle *handle) {
    return (gait_collider){handle->id, handle->generation};
}

/* A script goes through a crowd in order of id, and would spend most of that time waiting for each handle's memory. */
static inline void handle_prefetch_successor(const bind_handle *handle) {
    enum { LUA_HEADER = 72 }; /* bytes back from a handle to where Lua keeps its metatable */
    const char *first = handle->successor - LUA_HEADER, *last = handle->successor + offsetof(bind_handle, successor);
    __builtin_prefetch(first);
    __builtin_prefetch(first + (last - first) / 2); /* A whole cache line can lie between them. */
    __builtin_prefetch(last);
}

static inline const bind_handle *pawn_self(lua_State *L) {
    const bind_handle *self = class_check(L, 1, &bind_pawn_class);
    handle_prefetch_successor(self);
    return self;
}

/* The two arguments that every call on a pawn starts with. The rest must have been read already. */
#define PAWN(self) world_core(L, (self)->world), handle_pawn(self)

/* A pawn's or a collider's, or NULL. */
bind_handle *handle_test(lua_State *L, int index);

/* Raises an error if it was removed, or is not of `world`. */
void handle_check_living(lua_State *L, int index, const bind_world *world);

/* Raises why a call on the handle at index 1 failed. */
_Noreturn void handle_raise(lua_State *L);

/* Ends a method that has no results. */
static inline int handle_finish(lua_State *L, gait_status status) {
    if (status != GAIT_OK) handle_raise(L);
    return 0;
}

/* Pushes the handle's world, and returns its index. */
int handle_push_world(lua_State *L, int index);

/* Pushes the option `data`, or nil, and returns its index. */
int handle_push_data_option(lua_State *L, int options);

/* Finishes the handle on top of the stack, whose pawn or collider has just been made. */
void handle_welcome(lua_State *L, int data);

/* The method `remove`. */
int handle_remove(lua_State *L);

/* Whether the core has its id and generation. */
bool handle_exists(const bind_handle *handle);

/* Whether some handle has this id and generation. */
bool handle_is_known(lua_State *L, int world, const bind_class *class, uint32_t id, uint32_t generation);

/* Pushes a handle that is in none of the world's tables. */
bind_handle *handle_push_new(lua_State *L, int world, const bind_class *class, uint32_t id, uint32_t generation);

/* These act on the handle on top of the stack: one lets go of it, and the other gives it another id and generation. */
void handle_retire(lua_State *L, int world);
void handle_move(lua_State *L, int world, uint32_t id, uint32_t generation);

/* Returns the name of what the handle stands for, or NULL. For an unnamed collider it sets the handle's hashes. */
const char *handle_identify(bind_handle *handle);

/* Whether what has this id and generation could be the pawn or collider of the handle at `index`. */
bool handle_fits(lua_State *L, int index, uint32_t id, uint32_t generation);

/* After a restore, moves each handle that no longer fits its id. */
void handles_match(lua_State *L, int world);

/* Called before each tick. Pushes a value that keeps the handles which its exits may name. */
void handles_begin_tick(lua_State *L, int world);

/* Pushes a value that keeps every handle which a checkpoint taken now may name, and takes it back at a roll back. */
void handles_push_keeper(lua_State *L, int world);
void handles_return_keeper(lua_State *L, int world, int keeper);

#endif
