#include "cli/steps/pages.h"

#include "base/number.h"
#include "emit/pages/standard.h"

SiteOptions pages_options(const Run *run, const char *output, const Dataset *dataset) {
    const Arguments *arguments = run->arguments;
    /* A limit that is given alone takes the other one along, if it has to. */
    double high = option_real(arguments, OPT_HIGH_RATE, DEFAULT_HIGH_RATE);
    double medium = option_real(arguments, OPT_MEDIUM_RATE, LESSER(high, DEFAULT_MEDIUM_RATE));
    return (SiteOptions){
        .pages = &standard_pages,
        .output = output,
        .title = option_text(arguments, OPT_TITLE, NULL),
        .templates = option_text(arguments, OPT_TEMPLATES, NULL),
        .source_url = option_text(arguments, OPT_SOURCE_URL, NULL),
        .dataset = dataset,
        .sources = run->sources,
        .root = name_str(run->root),
        .date = run->date,
        .workers = run->workers,
        .notices = run->notices,
        .medium = medium,
        .high = GREATER(high, medium),
        .fold_instances = option_given(arguments, OPT_FOLD_INSTANCES),
        .no_source = option_given(arguments, OPT_NO_SOURCE),
        .single_file = option_given(arguments, OPT_SINGLE_FILE),
        .strict = option_given(arguments, OPT_STRICT),
    };
}

const Dataset *pages_latest_coverage(const Dataset *datasets, size_t count) {
    for (size_t i = count; i-- > 0;)
        if (datasets[i].coverage.files.count > 0)
            return &datasets[i];
    return NULL;
}
