#include "cli/hot/elf_file.h"

#include <elfutils/libdwfl.h>

/* Of the procedure linkage table, on x86-64 and Arm64. */
enum {
    STUB_BYTES = 16,
#ifdef __aarch64__
    STUBS_HEAD_BYTES = 32,
#else
    STUBS_HEAD_BYTES = 16,
#endif
};

bool elf_is_supported(void)
{
    return true;
}

static bool offset_of(Elf *elf, GElf_Addr address, uint64_t *offset)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) {
            *offset = address - segment.p_vaddr + segment.p_offset;
            return true;
        }
    }
    return false;
}

/* A symbol table has a library's versions in its names. */
static void add_function(struct vec *symbols, uint64_t offset, uint64_t size, const char *name)
{
    struct symbol *symbol = symbol_new(offset, size, name);

    symbol->name[strcspn(symbol->name, "@")] = '\0';
    vec_append(symbols, symbol);
}

static Elf_Scn *find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;

    for (Elf_Scn *section = NULL;
         elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section));) {
        const char *own = gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;

        if (own && strcmp(own, name) == 0)
            return section;
    }
    return NULL;
}

/* The stubs through which it calls libraries have no symbols. They end their section, in the order of their
 * slots. */
static void add_stubs(Elf *elf, struct vec *symbols)
{
    GElf_Shdr stubs;
    GElf_Shdr slots;
    GElf_Shdr table = {0};
    Elf_Data *relocations = elf_getdata(find_section(elf, ".rela.plt", &slots), NULL);
    Elf_Data *imports = elf_getdata(find_section(elf, ".dynsym", &table), NULL);
    GElf_Addr first = UINT64_MAX;
    GElf_Rela slot;
    GElf_Sym import;
    uint64_t count = 0;

    const bool is_own_section = find_section(elf, ".plt.sec", &stubs);
    if (!relocations || !imports || (!is_own_section && !find_section(elf, ".plt", &stubs)))
        return;
    for (; gelf_getrela(relocations, (int)count, &slot); count++)
        first = MIN(first, slot.r_offset);
    if (stubs.sh_size - count * STUB_BYTES != (is_own_section ? 0 : STUBS_HEAD_BYTES))
        return;
    for (int i = 0; gelf_getrela(relocations, i, &slot); i++) {
        const uint64_t place = (slot.r_offset - first) / sizeof(uint64_t);
        const char *name = gelf_getsym(imports, (int)GELF_R_SYM(slot.r_info), &import)
                               ? elf_strptr(elf, table.sh_link, import.st_name)
                               : NULL;
        AUTO_FREE char *label = alloc_format("%s@plt", name ? name : "");

        if (place < count)
            vec_append(symbols, symbol_new(stubs.sh_offset + stubs.sh_size - (count - place) * STUB_BYTES,
                                           STUB_BYTES, label));
    }
}

static void add_functions(Dwfl_Module *module, struct vec *symbols)
{
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(module, &bias);
    const int count = elf ? dwfl_module_getsymtab(module) : 0;

    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        uint64_t offset;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, &section, NULL, NULL);

        if (name && section != SHN_UNDEF && symbol.st_size > 0 &&
            (GELF_ST_TYPE(symbol.st_info) == STT_FUNC || GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC) &&
            offset_of(elf, address - bias, &offset))
            add_function(symbols, offset, symbol.st_size, name);
    }
    if (elf)
        add_stubs(elf, symbols);
}

void elf_read_functions(int fd, const char *path, struct vec *symbols)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    Dwfl *dwfl = alloc_checked(dwfl_begin(&callbacks));

    /* libdw would tell a server on the network what runs here, and wait for it. */
    unsetenv("DEBUGINFOD_URLS");

    const int own = dup(fd);
    Dwfl_Module *module = own < 0 ? NULL : dwfl_report_elf(dwfl, path, path, own, 0, true);
    dwfl_report_end(dwfl, NULL, NULL);
    if (module)
        add_functions(module, symbols);
    else if (own >= 0)
        close(own);
    dwfl_end(dwfl);
}
