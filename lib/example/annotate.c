/* annotate MODULE PROFILE...: merges the profiles, names the hot functions and prints the annotated module. */
#include <inttypes.h>
#include <pgokit.h>
#include <stdio.h>
#include <stdlib.h>

static void print_warning(void *stream, const char *message)
{
    fprintf(stream, "warning: %s\n", message);
}

static bool name_hot_functions(PgokitContext *context, const PgokitProfile *profile)
{
    PgokitThresholds thresholds;
    PgokitRecords records;
    if (!pgokit_profile_thresholds(context, profile, PGOKIT_HOT_CUTOFF, PGOKIT_COLD_CUTOFF, &thresholds) ||
        !pgokit_profile_find(context, profile, NULL, &records))
        return false;
    for (size_t i = 0; i < records.count; i++) {
        const PgokitRecord *record = &records.items[i];
        uint64_t largest = 0;
        for (size_t c = 0; c < record->counter_count; c++)
            largest = record->counters[c] > largest ? record->counters[c] : largest;
        if (largest >= thresholds.hot)
            fprintf(stderr, "hot: %s (%" PRIu64 ")\n", record->name, largest);
    }
    return true;
}

/* NULL on failure. */
static char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *contents = length >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)length + 1) : NULL;
    *size = contents ? fread(contents, 1, (size_t)length, file) : 0;
    fclose(file);
    return contents;
}

int main(int argc, char **argv)
{
    size_t size;
    char *module = argc > 2 ? read_file(argv[1], &size) : NULL;
    if (!module) {
        fputs("usage: annotate MODULE PROFILE..., where MODULE is a readable file\n", stderr);
        return 1;
    }
    PgokitContext *context = pgokit_context_create();
    pgokit_set_warning_handler(context, print_warning, stderr);
    PgokitProfile *profile = pgokit_profile_merge(context, (const char *const *)argv + 2, NULL, (size_t)argc - 2);
    char *text = NULL;
    if (profile && name_hot_functions(context, profile))
        text = pgokit_annotate(context, profile, module, size, NULL);
    if (!text)
        fprintf(stderr, "error: %s\n", pgokit_error(context));
    int status = text && fputs(text, stdout) >= 0 ? 0 : 1;
    free(text);
    free(module);
    pgokit_profile_close(profile);
    pgokit_context_destroy(context);
    return status;
}
