/* This is the soak's command line. It runs trials, prints each fault, and tallies what was judged and excused. */
#include "soak/generate.h"
#include "soak/run.h"

#include <getopt.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#ifdef WITH_LEVELS
#include <gait/level.h>
#endif

static const char USAGE[] =
    "Runs random pawns in random worlds before an independent judge, and tallies the promises that are broken.\n\n"
    "usage: soak [options] [CASE...]\n"
    "  --ticks N        pawn-ticks to run, such as 1e8 (1e6)\n"
    "  --from N         the first trial's seed (0)\n"
    "  --trial N        run just this one\n"
    "  --level FILE     play in this level instead; may be given several times\n"
    "  --levels[=DIR]   play every third trial in an OBJ of this folder, or of $GAIT_TEST_FILES/levels\n"
    "  --without LIST   leave out some of: tunings,sizes,speeds,edits,movers,crowds,modes,ups,props,pushers,moves\n"
    "  --having LIST    skip the trials that lack any of these\n"
    "  --worlds LIST    skip those in other than these: clutter,soup,stairs,terrain,maze,room,design,level\n"
    "  --pawns N        pawns in each trial, up to 200 (24)\n"
    "  --coverage       also fail if a property is judged too seldom or excused too often\n"
    "  --show N         faulty trials to print for each property (all)\n"
    "  --trace PAWN     print every tick of this pawn\n"
    "  --shrink NAME    cut the one trial or case down to what breaks this property, and print it as a case\n"
    "  CASE             a file that --shrink wrote\n";

#define PROPERTY_NAME(property, name, fewest, promise) name,
#define PROPERTY_FEWEST(property, name, fewest, promise) fewest,
#define PROPERTY_PROMISE(property, name, fewest, promise) promise,
static const char *const NAMES[] = {PROPERTIES(PROPERTY_NAME)}, *const PROMISES[] = {PROPERTIES(PROPERTY_PROMISE)};
static const double FEWEST_CHECKS[] = {PROPERTIES(PROPERTY_FEWEST)};

#define EXEMPTION_ROW(exemption, name, property, most) {name, property, most},
static const struct {
    const char *name;
    Property property;
    double most_percent;
} EXEMPTION_ROWS[] = {EXEMPTIONS(EXEMPTION_ROW)};

#define FEATURE_NAME(feature, name) name,
static const char *const FEATURE_NAMES[] = {FEATURES(FEATURE_NAME)}, *const WORLD_NAMES[] = {WORLDS(FEATURE_NAME)};

enum { MAX_LEVELS = 32, MAX_SKIPPED = 100000, SKIPPED = 77 };

typedef struct Level {
    char *path;
    Solid solid;
    Geometry geometry;
} Level;

typedef struct Soak {
    double ticks;
    uint64_t seed;
    const char *without;
    unsigned having, worlds; /* a bit for each feature, and for each kind of world */
    int pawns;
    bool coverage;
    long show;
    int shrink; /* a property, or -1 */
    RunOptions options;
    Level levels[MAX_LEVELS];
    size_t level_count;
    unsigned level_share; /* one trial in this many */
    Verdict total;
    long skipped; /* trials in a row */
    long trials, failed_trials[PROPERTY_COUNT];
} Soak;

static _Noreturn void give_up(const char *message, const char *detail) {
    fprintf(stderr, "soak: %s%s\n", message, detail);
    exit(2);
}

static void add_level(Soak *soak, const char *path) {
#ifdef WITH_LEVELS
    gait_error error;
    gait_level *file = gait_level_load(path, NULL, &error);
    if (!file) give_up(error.message, "");
    if (soak->level_count == MAX_LEVELS) give_up("too many levels at ", path);
    size_t count = 3 * gait_shape_describe(file->parts[0].shape)->triangle_count;
    Level *level = &soak->levels[soak->level_count++];
    *level = (Level){strdup(path), {GAIT_MESH, .points = resized(NULL, count, sizeof(Vec)), .count = count}};
    gait_shape_triangles(file->parts[0].shape, level->solid.points);
    gait_level_destroy(file);
    geometry_make(&level->geometry, &level->solid);
#else
    (void)soak;
    give_up("built without the level readers, so it cannot read ", path);
#endif
}

static void add_outside_levels(Soak *soak, const char *named) {
    const char *folder = named ? named : getenv("GAIT_TEST_FILES");
    if (!folder || !*folder) {
        puts("skipped: GAIT_TEST_FILES names no folder of levels");
        exit(SKIPPED);
    }
    char pattern[4096];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s%s/*.obj", folder, named ? "" : "/levels");
    if (glob(pattern, 0, NULL, &found) != 0) give_up("nothing matches ", pattern);
    for (size_t i = 0; i < found.gl_pathc; i++) add_level(soak, found.gl_pathv[i]);
    globfree(&found);
    soak->level_share = 3;
}

static double number_from(const char *text, double most) {
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !(number >= 0 && number <= most)) give_up("not a number in range: ", text);
    return number;
}

static int index_of(const char *name, size_t length, const char *const *names, int count) {
    for (int i = 0; i < count; i++)
        if (strlen(names[i]) == length && strncmp(names[i], name, length) == 0) return i;
    give_up("no such feature, world or property: ", name);
}

/* A bit for each name in a list with commas. */
static unsigned bits_of(const char *list, const char *const *names, int count) {
    unsigned bits = 0;
    for (const char *name = list; *name; name += *name == ',') {
        size_t length = strcspn(name, ",");
        bits |= 1U << index_of(name, length, names, count);
        name += length;
    }
    return bits;
}

static void read_options(Soak *soak, int argc, char **argv) {
    static const struct option OPTIONS[] = {
        {"ticks", 1, NULL, 'n'},    {"from", 1, NULL, 'f'},   {"trial", 1, NULL, 't'},
        {"level", 1, NULL, 'l'},    {"levels", 2, NULL, 'L'}, {"without", 1, NULL, 'w'},
        {"show", 1, NULL, 's'},     {"trace", 1, NULL, 'p'},  {"shrink", 1, NULL, 'c'},
        {"having", 1, NULL, 'H'},   {"worlds", 1, NULL, 'W'}, {"pawns", 1, NULL, 'P'},
        {"coverage", 0, NULL, 'C'}, {"help", 0, NULL, 'h'},   {0}};
    for (int option; (option = getopt_long(argc, argv, "", OPTIONS, NULL)) != -1;) switch (option) {
        case 'n': soak->ticks = number_from(optarg, 1e15); break;
        case 't': soak->ticks = 1; /* fall through */
        case 'f': soak->seed = (uint64_t)number_from(optarg, 1e12); break;
        case 'l': add_level(soak, optarg); break;
        case 'L': add_outside_levels(soak, optarg); break;
        case 'w': soak->without = optarg; break;
        case 'H': soak->having = bits_of(optarg, FEATURE_NAMES, FEATURE_COUNT); break;
        case 'W': soak->worlds = bits_of(optarg, WORLD_NAMES, WORLD_COUNT); break;
        case 'P': soak->pawns = (int)number_from(optarg, MAX_PAWNS); break;
        case 'C': soak->coverage = true; break;
        case 's': soak->show = (long)number_from(optarg, 1e9); break;
        case 'p': soak->options = (RunOptions){.trace = stdout, .pawn = (int)number_from(optarg, MAX_PAWNS - 1)}; break;
        case 'c': soak->shrink = index_of(optarg, strlen(optarg), NAMES, PROPERTY_COUNT); break;
        default: fputs(USAGE, option == 'h' ? stdout : stderr); exit(option == 'h' ? 0 : 2);
        }
}

static void print_shrunk(const Soak *soak, Trial *trial, const Level *level) {
    if (level) solid_append(&trial->solids[0], level->solid.points, level->solid.count);
    Fault fault = trial_shrink(trial, (Property)soak->shrink);
    if (!fault.count) give_up("this trial does not break ", NAMES[soak->shrink]);
    if (level) printf("# Holds triangles of %s, so it is under that file's licence.\n", level->path);
    printf("# %s: pawn %d at tick %d: %s\n", NAMES[soak->shrink], fault.pawn, fault.tick, fault.message);
    trial_write(stdout, trial);
}

/* `again` is the arguments that run it alone. */
static void play(Soak *soak, Trial *trial, const Level *level, const char *kind, const char *again) {
    if (soak->shrink >= 0) {
        print_shrunk(soak, trial, level);
        exit(0);
    }
    soak->options.first_geometry = level ? &level->geometry : NULL;
    Verdict verdict = trial_run(trial, &soak->options);
    soak->trials++;
    soak->total.pawn_ticks += verdict.pawn_ticks;
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        const Fault *fault = &verdict.faults[i];
        soak->total.judged[i] += verdict.judged[i];
        soak->total.faults[i].count += fault->count;
        if (fault->count && soak->failed_trials[i]++ < soak->show)
            printf("%s: %s (%s, %g Hz, tick %d): %s --trace %d\n", NAMES[i], fault->message, kind, trial->rate,
                   fault->tick, again, fault->pawn);
    }
    for (int i = 0; i < EXEMPTION_COUNT; i++) soak->total.excused[i] += verdict.excused[i];
    fflush(stdout);
    trial_free(trial);
}

static void play_seed(Soak *soak, uint64_t seed) {
    bool in_level = soak->level_count && seed % soak->level_share == 0;
    const Level *level = in_level ? &soak->levels[seed / soak->level_share % soak->level_count] : NULL;
    char again[4400], pawns[32] = "";
    if (soak->pawns != USUAL_PAWNS) snprintf(pawns, sizeof pawns, " --pawns %d", soak->pawns);
    snprintf(again, sizeof again, "--trial %" PRIu64 "%s%s%s%s%s", seed, pawns, level ? " --level " : "",
             level ? level->path : "", *soak->without ? " --without " : "", soak->without);
    Trial trial;
    Setting setting = generate_trial(&trial, seed, ~bits_of(soak->without, FEATURE_NAMES, FEATURE_COUNT),
                                     level ? &level->geometry : NULL, soak->pawns);
    bool wanted = soak->worlds >> setting.world & 1 && !(soak->having & ~setting.features);
    soak->skipped = wanted ? 0 : soak->skipped + 1;
    if (wanted) play(soak, &trial, level, WORLD_NAMES[setting.world], again);
    else trial_free(&trial);
}

/* Returns whether the property was judged as often, and excused as seldom, as properties.h asks. */
static bool print_property(const Soak *soak, Property property) {
    const Verdict *total = &soak->total;
    bool covered = (double)total->judged[property] >= FEWEST_CHECKS[property] * (double)total->pawn_ticks / 1e6;
    printf("%-13s %12ld %9ld %9ld  %s\n", NAMES[property], total->judged[property], total->faults[property].count,
           soak->failed_trials[property], PROMISES[property]);
    if (soak->coverage && !covered)
        printf("    JUDGED TOO SELDOM: under %g in a million pawn-ticks\n", FEWEST_CHECKS[property]);
    long cases = total->judged[property];
    for (int i = 0; i < EXEMPTION_COUNT; i++)
        if (EXEMPTION_ROWS[i].property == property) cases += total->excused[i];
    for (int i = 0; i < EXEMPTION_COUNT; i++) {
        if (EXEMPTION_ROWS[i].property != property || total->excused[i] == 0) continue;
        double percent = 100 * (double)total->excused[i] / (double)cases, most = EXEMPTION_ROWS[i].most_percent;
        printf("    excused   %12ld  %s: %.2f%% of at most %g%%%s\n", total->excused[i], EXEMPTION_ROWS[i].name,
               percent, most, soak->coverage && percent > most ? ", TOO OFTEN" : "");
        covered &= percent <= most;
    }
    return covered;
}

static bool print_tally(const Soak *soak) {
    bool broken = false, covered = true;
    printf("\n%-13s %12s %9s %9s\n", "property", "judged", "faults", "in trials");
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        covered &= print_property(soak, (Property)i) || !soak->coverage;
        broken |= soak->failed_trials[i] > 0;
    }
    printf("%ld pawn-ticks in %ld trials: %s", soak->total.pawn_ticks, soak->trials, broken ? "FAULTS" : "clean");
    for (int i = 0; i < PROPERTY_COUNT; i++)
        if (soak->failed_trials[i]) printf(" %s=%ld", NAMES[i], soak->failed_trials[i]);
    puts(covered ? "" : ", but TOO LITTLE WAS JUDGED");
    return !broken && covered;
}

int main(int argc, char **argv) {
    static Soak soak = {.ticks = 1e6,
                        .without = "",
                        .worlds = ~0U,
                        .pawns = USUAL_PAWNS,
                        .show = LONG_MAX,
                        .shrink = -1,
                        .level_share = 1};
    read_options(&soak, argc, argv);
    if (soak.pawns == 0) give_up("a trial needs a pawn", "");
    for (int i = optind; i < argc; i++) {
        Trial trial;
        if (!trial_read(argv[i], &trial)) exit(2);
        play(&soak, &trial, NULL, "case", argv[i]);
    }
    while (optind == argc && (double)soak.total.pawn_ticks < soak.ticks) {
        if (soak.skipped == MAX_SKIPPED) give_up("no trial has all that was asked for", "");
        play_seed(&soak, soak.seed++);
    }
    return !print_tally(&soak);
}
