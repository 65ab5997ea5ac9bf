#include "object/elf_write.h"

#include "support/memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* One string table, the first section, has the names of both sections and symbols. */
enum { STRINGS_INDEX = 1 };

typedef struct {
    Elf *handle;
    Buffer strings;
    bool failed;
} Writer;

static uint32_t add_string(Writer *w, Bytes text)
{
    uint32_t offset = (uint32_t)w->strings.size;
    buffer_bytes(&w->strings, text);
    buffer_char(&w->strings, '\0');
    return offset;
}

/* The caller fills the data, which is empty until then. */
static Elf_Data *add_section(Writer *w, const char *name, GElf_Shdr header)
{
    Elf_Scn *section = elf_newscn(w->handle);
    Elf_Data *data = elf_newdata(section);
    if (!data)
        out_of_memory();
    header.sh_name = add_string(w, bytes_of(name));
    data->d_align = MAX(header.sh_addralign, (uint64_t)1);
    w->failed |= !gelf_update_shdr(section, &header);
    return data;
}

static void fill(Elf_Data *data, Bytes contents)
{
    data->d_buf = (void *)contents.data;
    data->d_size = contents.size;
}

static void add_symbols(Writer *w, const ElfSymbolArray *references, Arena *arena)
{
    size_t entry_size = gelf_fsize(w->handle, ELF_T_SYM, 1, EV_CURRENT), size = entry_size * (references->count + 1);
    GElf_Shdr header = {
        .sh_type = SHT_SYMTAB, .sh_link = STRINGS_INDEX, .sh_info = 1, .sh_addralign = 8, .sh_entsize = entry_size};
    Elf_Data *data = add_section(w, ".symtab", header);
    data->d_type = ELF_T_SYM;
    fill(data, bytes_make(arena_zeroed(arena, size), size));
    for (size_t i = 0; i < references->count; i++) {
        GElf_Sym symbol = {.st_name = add_string(w, references->items[i].name),
                           .st_info = GELF_ST_INFO(STB_WEAK, STT_NOTYPE),
                           .st_other = references->items[i].visibility};
        w->failed |= !gelf_update_sym(data, (int)i + 1, &symbol);
    }
}

static bool write_object(Writer *w, ElfFile *model, const ElfSymbolArray *references, Error *err)
{
    GElf_Ehdr header = {.e_type = ET_REL,
                        .e_machine = model->header.e_machine,
                        .e_version = EV_CURRENT,
                        .e_flags = model->header.e_flags,
                        .e_shstrndx = STRINGS_INDEX};
    memcpy(header.e_ident, model->header.e_ident, EI_NIDENT);
    if (!gelf_newehdr(w->handle, gelf_getclass(model->handle)) || !gelf_update_ehdr(w->handle, &header))
        return elf_file_fail(err);
    add_string(w, BYTES(""));
    Elf_Data *strings = add_section(w, ".strtab", (GElf_Shdr){.sh_type = SHT_STRTAB});
    add_symbols(w, references, &model->arena);
    add_section(w, ".note.GNU-stack", (GElf_Shdr){.sh_type = SHT_PROGBITS});
    /* The output has a feature such as branch protection only if every object has it. */
    const ElfSection *features = elf_file_section_named(model, BYTES(".note.gnu.property"));
    Bytes contents;
    if (features && elf_file_contents(model, features, &contents, err))
        fill(add_section(w, features->name.data, features->header), contents);
    fill(strings, buffer_view(&w->strings));
    return (!w->failed && elf_update(w->handle, ELF_C_WRITE) >= 0) || elf_file_fail(err);
}

/* libelf writes only to a descriptor. */
bool elf_write_references(ElfFile *model, const ElfSymbolArray *references, Buffer *out, Error *err)
{
    int fd = memfd_create("object", MFD_CLOEXEC);
    if (fd < 0)
        return error_set(err, "cannot make an object: %s", strerror(errno));
    Writer w = {.handle = elf_begin(fd, ELF_C_WRITE, NULL)};
    bool ok = write_object(&w, model, references, err);
    off_t size = lseek(fd, 0, SEEK_END);
    ok = ok && (pread(fd, buffer_extend(out, (size_t)size), (size_t)size, 0) == size ||
                error_set(err, "cannot make an object: %s", strerror(errno)));
    elf_end(w.handle);
    buffer_free(&w.strings);
    close(fd);
    return ok;
}
