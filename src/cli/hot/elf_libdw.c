#include "cli/hot/elf_file.h"

#include <elfutils/libdwfl.h>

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
            vec_append(symbols, symbol_new(offset, symbol.st_size, name));
    }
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
