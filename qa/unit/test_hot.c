/* What pcp-papi hot keeps of mappings, maps and stacks, and how it asks the agent for samplers. */
#include "unit.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "cli/hot/print.h"
#include "util/sampler.h"

enum {
    SPACE = 64
};

TEST(a_mapping_replaces_what_it_overlaps_and_the_rest_keeps_its_offsets)
{
    struct objects objects = {0};
    struct process process = {.objects = &objects};
    uint64_t offsets[SPACE] = {0};

    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t start = random_below(SPACE);
        const struct mapping mapping = {.start = start,
                                        .end = start + random_below(MIN(SPACE - start, 12) + 1),
                                        .offset = 1 + random_below(1000)};

        if (round % 50 == 0) {
            process_unmap_all(&process);
            memset(offsets, 0, sizeof(offsets));
        }
        process_map(&process, mapping, 0, 0, "//anon");
        for (uint64_t address = 0; address < SPACE; address++) {
            const struct mapping *found = process_find_mapping(&process, address);

            if (address >= mapping.start && address < mapping.end)
                offsets[address] = mapping_offset_of(&mapping, address);
            assert_int_equal(found ? mapping_offset_of(found, address) : 0, offsets[address]);
        }
    }
    process_unmap_all(&process);
}

/* The file grows by pieces that end anywhere, and has other lines in between. */
TEST(a_map_has_the_latest_whole_line_for_each_address_however_it_is_written)
{
    static const char *const forms[] = {"%x %x n%d x\n", "0x%016x 0x%016x n%d x\r\n", "  %X\t%X  n%d x \n\n"};
    const int fd = memfd_create("map", 0);
    struct perf_map map = {0};
    int names[SPACE] = {0};
    char noise[30];

    for (int round = 1; round <= ROUNDS; round++) {
        const unsigned int start = (unsigned int)random_below(SPACE);
        const unsigned int size = 1 + (unsigned int)random_below(MIN(SPACE - start, 8));
        AUTO_FREE char *line = alloc_format(forms[round % 3], start, size, round);
        const size_t first = random_below(strcspn(line, "\n"));

        random_text(noise, sizeof(noise), round % 2 ? "xyz -\t" : "0123456789abcdef");
        dprintf(fd, "%s\nffffffffffffffff 2 wraps\n1 0 empty\n%.*s", noise, (int)first, line);
        assert_true(perf_map_read(&map, fd, SPACE + 1));
        dprintf(fd, "%s", line + first);
        assert_true(perf_map_read(&map, fd, SPACE + 1));
        for (unsigned int address = start; address < start + size; address++)
            for (int earlier = names[address], i = 0; i < SPACE && earlier; i++)
                names[i] = names[i] == earlier ? 0 : names[i];
        for (unsigned int address = 0; address < SPACE; address++) {
            const struct symbol *symbol = perf_map_find(&map, address);

            names[address] = address - start < size ? round : names[address];
            assert_new_text(names[address] ? alloc_format("n%d x", names[address]) : alloc_text(""),
                            symbol ? symbol->name : "");
        }
    }

    /* It stops within a chunk of the limit. */
    for (int line = 0; line < 100000; line++)
        dprintf(fd, "%x 1 a\n", SPACE + line);
    assert_false(perf_map_read(&map, fd, 1000));
    assert_in_range(map.count, 1000, 10000);
    perf_map_clear(&map);
    close(fd);
}

static void add_short_lived_threads(struct profile *profile, const struct place *const *places, size_t count)
{
    for (int round = 0; round < 10 * ROUNDS; round++) {
        struct owner *owner = profile_new_owner(profile, round + 1, round + 1);
        struct stack stack = {.count = 1 + random_below(2), .is_cut = random_below(2)};

        for (size_t i = 0; i < stack.count; i++)
            stack.places[i] = places[random_below(count)];
        profile_add(profile, owner, &stack, (double)(1 + random_below(1000)));
        profile_end_owner(profile, owner);
    }
}

TEST(folded_lines_add_up_to_the_records_and_any_name_stays_one_frame_in_bounded_memory)
{
    enum {
        NAMES = 5
    };
    const struct place *of_names[NAMES];
    struct places places = {0};
    struct profile profile = {.has_calls = true};
    AUTO_FREE char *folded = NULL;
    uint64_t sum = 0;
    char name[20];
    size_t size;

    for (size_t i = 0; i < NAMES; i++) {
        random_text(name, sizeof(name), i % 2 ? NULL : ";\n 1");
        of_names[i] = places_get(&places, "/a", name, CODE_NATIVE);
    }
    add_short_lived_threads(&profile, of_names, NAMES);
    /* A call and a sum for each stack of one or two of them, cut or not, and the mark of the cut. */
    assert_in_range(profile.size, 1, 2 * 2 * (5 + 25) + 1);

    FILE *out = open_memstream(&folded, &size);
    print_profile_folded(&profile, out);
    fclose(out);
    for (char *rest = folded, *line; *(line = strsep(&rest, "\n"));) {
        size_t frames = 1;

        for (const char *at = line; *at; at++) {
            assert_in_range(*at, ' ', '~');
            frames += *at == ';';
        }
        assert_in_range(frames - (strstr(line, "[stack cut]") != NULL), 2, 3);
        sum += strtoull(strrchr(line, ' '), NULL, 10);
    }
    assert_int_equal(sum, profile.records);
    profile_clear(&profile);
    places_clear(&places);
}

TEST(a_loan_is_read_as_it_was_written_and_any_other_text_is_survived)
{
    char noise[60];

    for (int round = 0; round < ROUNDS; round++) {
        struct sampler_loan loan = {"0a1b2",
                                    random_below(UINT64_MAX),
                                    4026531836,
                                    3,
                                    {random_below(UINT64_MAX), 7, 8192},
                                    round % 3 ? -1 : 1 + (int32_t)random_below(INT32_MAX),
                                    round % 3 == 1 ? "/a%20b" : NULL,
                                    1 + (uint32_t)random_below(SAMPLERS_AT_ONCE),
                                    {8191}};
        AUTO_FREE char *text = sampler_print_loan(&loan);
        AUTO_FREE char *copy = alloc_text(text);

        assert_true(sampler_parse_loan(copy, &loan));
        assert_new_text(sampler_print_loan(&loan), text);
        random_text(noise, sizeof(noise), "  119/-");
        if (sampler_parse_loan(noise, &loan))
            assert_true(loan.cpu_count > 0 && (loan.thread > 0) != (loan.cgroup != NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mapping_replaces_what_it_overlaps_and_the_rest_keeps_its_offsets),
        cmocka_unit_test(a_map_has_the_latest_whole_line_for_each_address_however_it_is_written),
        cmocka_unit_test(folded_lines_add_up_to_the_records_and_any_name_stays_one_frame_in_bounded_memory),
        cmocka_unit_test(a_loan_is_read_as_it_was_written_and_any_other_text_is_survived),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
