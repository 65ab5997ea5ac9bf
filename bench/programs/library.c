/* Does one job through libpgokit, for the suite "library". */
#include <inttypes.h>
#include <pgokit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* open PROFILE */
static bool print_thresholds(PgokitContext *context, const PgokitProfile *profile)
{
    PgokitThresholds found;
    return pgokit_profile_thresholds(context, profile, PGOKIT_HOT_CUTOFF, PGOKIT_COLD_CUTOFF, &found) &&
           printf("%" PRIu64 " %" PRIu64 "\n", found.hot, found.cold) > 0;
}

/* find PROFILE [NAME] */
static bool print_records(PgokitContext *context, const PgokitProfile *profile, const char *name)
{
    PgokitRecords found;
    if (!pgokit_profile_find(context, profile, name, &found))
        return false;
    for (size_t i = 0; i < found.count; i++)
        printf("%s %" PRIx64 " %zu\n", found.items[i].name, found.items[i].hash, found.items[i].counter_count);
    return found.count > 0;
}

/* annotate PROFILE MODULE OUTPUT */
static bool annotate(PgokitContext *context, const PgokitProfile *profile, const char *from, const char *to)
{
    FILE *in = fopen(from, "rb"), *out = fopen(to, "wb");
    size_t size = in && out && fseek(in, 0, SEEK_END) == 0 ? (size_t)ftell(in) : 0;
    const void *module = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(in), 0) : MAP_FAILED;
    const char *text = module == MAP_FAILED ? NULL : pgokit_annotate(context, profile, module, size, &size);
    return text && fwrite(text, 1, size, out) == size;
}

/* merge OUTPUT PROFILE... */
static bool merge(PgokitContext *context, const char *to, const char *const *paths, int count)
{
    PgokitProfile *sum = pgokit_profile_merge(context, paths, NULL, (size_t)count);
    return sum && pgokit_profile_save(context, sum, PGOKIT_INDEXED, to);
}

static bool run(PgokitContext *context, int count, const char *const *words)
{
    if (strcmp(words[0], "merge") == 0)
        return merge(context, words[1], words + 2, count - 2);
    const PgokitProfile *profile = pgokit_profile_open(context, words[1]);
    if (!profile)
        return false;
    if (strcmp(words[0], "annotate") == 0)
        return count == 4 && annotate(context, profile, words[2], words[3]);
    return strcmp(words[0], "find") == 0 ? print_records(context, profile, words[2]) : print_thresholds(context, profile);
}

int main(int argc, char **argv)
{
    PgokitContext *context = pgokit_context_create();
    if (argc > 2 && run(context, argc - 1, (const char *const *)argv + 1))
        return 0;
    fprintf(stderr, "failed: %s\n", pgokit_error(context));
    return 1;
}
