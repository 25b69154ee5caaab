#include "soak/trial.h"

#include <stdlib.h>
#include <string.h>

#define VERB_NAME(verb, name, numbers) name,
#define VERB_NUMBERS(verb, name, numbers) numbers,
static const char *const VERB_NAMES[] = {VERBS(VERB_NAME) NULL};
static const int VERB_SIZES[] = {VERBS(VERB_NUMBERS)};
static const char *const KINDS[] = {"box", "capsule", "hull", "mesh", NULL};
static const char *const ROLES[] = {"plain",    "unsteppable", "one_way", "prop",   "ice",
                                    "conveyor", "trigger",     "water",   "ladder", NULL};
static const char *const TWINS[] = {"none", "restored", "seamed", "seamed_clutter", NULL};

void *resized(void *items, size_t count, size_t size) {
    items = realloc(items, (count + 1) * size);
    if (!items) abort();
    return items;
}

/* Room goes up by powers of two. */
static size_t room_for(size_t count) { return (size_t)2 << (63 - __builtin_clzll(count | 1)); }

void solid_append(Solid *solid, const Vec *points, size_t count) {
    solid->points = resized(solid->points, room_for(solid->count + count), sizeof *points);
    for (size_t i = 0; i < count; i++) solid->points[solid->count++] = points[i];
}

void append_box(Solid *mesh, gait_pose pose, Vec size) {
    Vec corners[36];
    Frame frame = frame_of_pose(pose);
    box_corners(size, corners);
    for (int i = 0; i < 36; i++) corners[i] = point_out_of(&frame, corners[i]);
    solid_append(mesh, corners, 36);
}

void append_quad(Solid *mesh, Vec a, Vec b, Vec c, Vec d) { solid_append(mesh, (Vec[]){a, b, c, a, c, d}, 6); }

void trial_act(Trial *trial, Action action) {
    trial->actions = resized(trial->actions, room_for(trial->action_count), sizeof action);
    size_t at = trial->action_count++;
    for (; at > 0 && trial->actions[at - 1].tick > action.tick; at--) trial->actions[at] = trial->actions[at - 1];
    trial->actions[at] = action;
}

void trial_copy(Trial *copy, const Trial *trial) {
    *copy = *trial;
    copy->actions = NULL;
    copy->action_count = 0;
    for (size_t i = 0; i < trial->action_count; i++) trial_act(copy, trial->actions[i]);
    for (int i = 0; i < trial->solid_count; i++) {
        copy->solids[i].points = NULL;
        copy->solids[i].count = 0;
        solid_append(&copy->solids[i], trial->solids[i].points, trial->solids[i].count);
    }
}

void trial_free(Trial *trial) {
    for (int i = 0; i < trial->solid_count; i++) free(trial->solids[i].points);
    free(trial->actions);
}

/* In the fewest digits that give the same bits. */
static void write_numbers(FILE *file, const double *numbers, int count) {
    for (int i = 0; i < count; i++) {
        char text[32];
        for (int digits = 15; digits <= 17; digits++) {
            snprintf(text, sizeof text, "%.*g", digits, numbers[i]);
            if (strtod(text, NULL) == numbers[i]) break;
        }
        fprintf(file, " %s", text);
    }
}

static void write_vec(FILE *file, Vec v) { write_numbers(file, (double[]){v.x, v.y, v.z}, 3); }

void action_write(FILE *file, const Action *action) {
    fprintf(file, "at %d %s %d", action->tick, VERB_NAMES[action->verb], action->target);
    bool named = action->verb == TUNE;
    if (named) fprintf(file, " %s", gait_parameter_describe((gait_parameter)action->value[0])->name);
    write_numbers(file, action->value + named, VERB_SIZES[action->verb] - named);
    fputc('\n', file);
}

static void write_solid(FILE *file, const Solid *solid) {
    fprintf(file, "solid %s %s %d", KINDS[solid->kind], ROLES[solid->role], solid->sealed);
    write_vec(file, solid->pose.position);
    write_numbers(file, (double[]){solid->pose.yaw, solid->pose.pitch, solid->pose.roll, solid->radius}, 4);
    for (size_t i = 0; i < solid->count; i++) {
        if (i % 3 == 0) fputs("\npoints", file);
        write_vec(file, solid->points[i]);
    }
    fputc('\n', file);
}

void trial_write(FILE *file, const Trial *trial) {
    fprintf(file, "trial %s %d", TWINS[trial->twin], trial->ticks);
    write_numbers(file, (double[]){trial->rate, trial->ground_slope, trial->range}, 3);
    write_vec(file, trial->centre);
    fputc('\n', file);
    for (int i = 0; i < trial->solid_count; i++) write_solid(file, &trial->solids[i]);
    for (size_t i = 0; i < trial->action_count; i++) action_write(file, &trial->actions[i]);
}

/* The words of a line. After a mistake, all that is read from it is 0. */
typedef struct Words {
    char *rest;
    bool wrong;
} Words;

static const char *next_word(Words *words) {
    const char *word = strtok_r(words->rest, " \t\r\n", &words->rest);
    return word ? word : "";
}

static bool at_end(const Words *words) { return !words->rest || !words->rest[strspn(words->rest, " \t\r\n")]; }

static double next_number(Words *words) {
    const char *word = next_word(words);
    char *end;
    double number = strtod(word, &end);
    words->wrong |= end == word || *end || !(fabs(number) <= GAIT_MAX_COORDINATE);
    return words->wrong ? 0 : number;
}

static Vec next_vec(Words *words) {
    double x = next_number(words);
    double y = next_number(words);
    return (Vec){x, y, next_number(words)};
}

static int next_choice(Words *words, const char *const *choices) {
    const char *word = next_word(words);
    for (int i = 0; choices[i]; i++)
        if (strcmp(word, choices[i]) == 0) return i;
    words->wrong = true;
    return 0;
}

static void read_head(Words *words, Trial *trial) {
    trial->twin = (Twin)next_choice(words, TWINS);
    trial->ticks = (int)next_number(words);
    trial->rate = next_number(words);
    trial->ground_slope = next_number(words);
    trial->range = next_number(words);
    trial->centre = next_vec(words);
}

static void read_solid(Words *words, Trial *trial) {
    words->wrong |= trial->solid_count == MAX_SOLIDS;
    if (words->wrong) return;
    Solid *solid = &trial->solids[trial->solid_count++];
    solid->kind = (gait_shape_kind)next_choice(words, KINDS);
    solid->role = (Role)next_choice(words, ROLES);
    solid->sealed = next_number(words) != 0;
    Vec position = next_vec(words), angles = next_vec(words);
    solid->pose = (gait_pose){position, angles.x, angles.y, angles.z};
    solid->radius = next_number(words);
}

static void read_points(Words *words, Trial *trial) {
    words->wrong |= trial->solid_count == 0;
    while (!words->wrong && !at_end(words))
        solid_append(&trial->solids[trial->solid_count - 1], (Vec[]){next_vec(words)}, 1);
}

static void read_action(Words *words, Trial *trial) {
    Action action = {(int)next_number(words)};
    action.verb = (Verb)next_choice(words, VERB_NAMES);
    action.target = (int)next_number(words);
    gait_parameter parameter = 0;
    if (action.verb == TUNE) words->wrong |= gait_parameter_find(next_word(words), &parameter, NULL) != GAIT_OK;
    action.value[0] = parameter;
    for (int i = action.verb == TUNE; i < VERB_SIZES[action.verb]; i++) action.value[i] = next_number(words);
    words->wrong |= action.target < 0 || action.target >= (action.verb < ADD ? MAX_PAWNS : trial->solid_count);
    trial_act(trial, action);
}

static bool read_line(char *line, Trial *trial) {
    static const char *const STARTS[] = {"trial", "solid", "points", "at", NULL};
    static void (*const READERS[])(Words *, Trial *) = {read_head, read_solid, read_points, read_action};
    Words words = {line};
    if (line[0] == '#' || at_end(&words)) return true;
    READERS[next_choice(&words, STARTS)](&words, trial);
    return !words.wrong && at_end(&words);
}

bool trial_parse(FILE *file, const char *name, Trial *trial) {
    *trial = (Trial){0};
    char line[1024];
    bool good = true;
    int number = 0;
    for (; good && fgets(line, sizeof line, file); number++) good = read_line(line, trial);
    good &= trial->ticks > 0 && trial->rate >= GAIT_MIN_TICK_RATE && trial->rate <= GAIT_MAX_TICK_RATE;
    if (!good) fprintf(stderr, "%s:%d: not a trial\n", name, number);
    return good;
}

bool trial_read(const char *path, Trial *trial) {
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        return false;
    }
    bool good = trial_parse(file, path, trial);
    fclose(file);
    return good;
}
