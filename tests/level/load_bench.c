/* Loads rolling terrain as OBJ and as GLB, at each size given in millions of triangles (1 and 10 by default).
 * Each load has a process of its own, so that the peak memory is its own. The file is in the page cache, and
 * times are the processor's. */
#include "level/reader.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void terrain_point(uint32_t side, uint32_t index, float point[3]) {
    uint32_t column = index % (side + 1), row = index / (side + 1);
    point[0] = 0.37f * (float)column;
    point[2] = 0.37f * (float)row;
    point[1] = 3 * sinf(point[0] / 11) * cosf(point[2] / 7);
}

static void terrain_cell(uint32_t side, uint32_t cell, uint32_t corners[6]) {
    uint32_t first = cell + cell / side, offsets[] = {0, side + 1, 1, 1, side + 1, side + 2};
    for (int i = 0; i < 6; i++) corners[i] = first + offsets[i];
}

static void write_obj(FILE *file, uint32_t side) {
    float p[3];
    uint32_t c[6];
    for (uint32_t i = 0; i < (side + 1) * (side + 1); i++) {
        terrain_point(side, i, p);
        fprintf(file, "v %f %f %f\n", p[0], p[1], p[2]);
    }
    for (uint32_t i = 0; i < side * side; i++) {
        terrain_cell(side, i, c);
        fprintf(file, "f %u %u %u\nf %u %u %u\n", c[0] + 1, c[1] + 1, c[2] + 1, c[3] + 1, c[4] + 1, c[5] + 1);
    }
}

static void write_glb(FILE *file, uint32_t side) {
    uint32_t points = (side + 1) * (side + 1), indices = 6 * side * side, bytes = 12 * points + 4 * indices;
    char json[1000] = {0};
    snprintf(json, sizeof json,
             "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0}],"
             "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"indices\":1}]}],\"accessors\":["
             "{\"bufferView\":0,\"componentType\":5126,\"type\":\"VEC3\",\"count\":%u},"
             "{\"bufferView\":0,\"byteOffset\":%u,\"componentType\":5125,\"type\":\"SCALAR\",\"count\":%u}],"
             "\"bufferViews\":[{\"buffer\":0,\"byteLength\":%u}],\"buffers\":[{\"byteLength\":%u}]}",
             points, 12 * points, indices, bytes, bytes);
    fwrite((uint32_t[]){0x46546c67, 2, 28 + sizeof json + bytes, sizeof json, 0x4e4f534a}, 4, 5, file);
    fwrite(json, 1, sizeof json, file);
    fwrite((uint32_t[]){bytes, 0x004e4942}, 4, 2, file);
    float point[3];
    uint32_t corners[6];
    for (uint32_t i = 0; i < points; i++) {
        terrain_point(side, i, point);
        fwrite(point, sizeof point, 1, file);
    }
    for (uint32_t i = 0; i < side * side; i++) {
        terrain_cell(side, i, corners);
        fwrite(corners, sizeof corners, 1, file);
    }
}

static bool measure(const char *format, void (*write_level)(FILE *, uint32_t), double millions) {
    FILE *file = tmpfile();
    if (!file) return false;
    write_level(file, (uint32_t)ceil(sqrt(millions * 5e5)));
    size_t size = (size_t)ftell(file);
    rewind(file);

    gait_error error;
    gait_level_def def = gait_level_defaults();
    LevelReader reader = level_reader_make(format, &def, &error);
    double began = now();
    bool sound = level_read(&reader, file, size);
    double reading = now() - began;
    gait_level *level = sound ? level_assemble(&reader) : NULL;
    double total = now() - began, triangles = (double)reader.triangles.count;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (!level) fprintf(stderr, "%s\n", error.message);
    else
        printf("%-6s %10.0f %8.0f %7.2f %6.0f %8.2f %12.0f %16.0f\n", format, triangles, (double)size / 1e6, reading,
               (double)size / 1e6 / reading, total - reading, 1e9 * total / triangles,
               1024 * (double)usage.ru_maxrss / triangles);
    sound = level != NULL;
    gait_level_destroy(level);
    level_reader_free(&reader);
    fclose(file);
    return sound;
}

static bool measure_apart(const char *format, void (*write_level)(FILE *, uint32_t), double millions) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) exit(measure(format, write_level, millions) ? 0 : 1);
    int status = 1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv) {
    char *const *sizes = argc > 1 ? argv + 1 : (char *const[]){"1", "10", NULL};
    puts("format  triangles  file MB  read s   MB/s  build s  ns/triangle  peak B/triangle");
    for (; *sizes; sizes++) {
        double millions = strtod(*sizes, NULL);
        if (!(millions > 0 && millions * 1e6 < GAIT_MAX_TRIANGLES)) {
            fprintf(stderr, "usage: %s [MILLIONS...], each above 0 and under 20\n", argv[0]);
            return 2;
        }
        if (!measure_apart("OBJ", write_obj, millions) || !measure_apart("GLB", write_glb, millions)) return 1;
    }
    return 0;
}
