/* A listing is refused with a sentence, or gives rows that can be stored. */
#include "fuzz.h"

#include "cli/metrics/library.h"
#include "cli/metrics/listing.h"

static void fuzz(char *text)
{
    struct perf_listing listing = {0};
    struct library library = {0};
    struct reason why;

    if (perf_listing_parse(&listing, text, &why) < 0 ||
        library_add(&library, &listing.rows, true, &why) < 0 || library_check(&library, &why) < 0)
        assert_one_printable_line(why.text);

    AUTO_FREE char *stored = perf_table_print("any", &listing.rows);
    size_t tabs = 0, lines = 0;
    for (const char *at = stored; *at; at++) {
        assert(*at == '\t' || *at == '\n' || (*at >= ' ' && *at <= '~'));
        tabs += *at == '\t';
        lines += *at == '\n';
    }
    assert(lines == listing.rows.count + 3 && tabs == 1 + 5 * listing.events + 7 * listing.metrics);
    library_clear(&library);
    perf_listing_clear(&listing);
}
