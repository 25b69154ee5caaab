# libgait
