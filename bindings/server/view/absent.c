/* Stands in for the viewer in a build without libwebsockets. `--view` finds no `native.view_start`, and says why. */
#include "native.h"

void open_view(lua_State *L) { (void)L; }
void view_close(void) {}
