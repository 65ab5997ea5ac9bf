#include "object/elf_file.h"

#include "support/compress.h"
#include "support/run_files.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

bool elf_file_is_elf(Bytes contents)
{
    return bytes_starts_with(contents, BYTES(ELFMAG));
}

const char *object_foreign_format(Bytes contents)
{
    static const struct {
        Bytes magic;
        const char *name;
    } formats[] = {
        {BYTES_INIT("\xcf\xfa\xed\xfe"), "Mach-O"}, {BYTES_INIT("\xce\xfa\xed\xfe"), "Mach-O"},
        {BYTES_INIT("\xca\xfe\xba\xbe"), "Mach-O"}, {BYTES_INIT("MZ"), "PE"},
        {BYTES_INIT("\x64\x86"), "COFF"},           {BYTES_INIT("\x64\xaa"), "COFF"},
        {BYTES_INIT("\x4c\x01"), "COFF"},           {BYTES_INIT("\0asm"), "WebAssembly"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (bytes_starts_with(contents, formats[i].magic))
            return formats[i].name;
    return NULL;
}

bool elf_file_fail(Error *err)
{
    return error_set(err, "damaged ELF file: %s", elf_errmsg(-1));
}

static void choose_version(void)
{
    elf_version(EV_CURRENT);
}

static void start_libelf(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_version);
}

static bool read_headers(ElfFile *file, Error *err)
{
    if (!file->handle)
        return elf_file_fail(err);
    if (elf_kind(file->handle) != ELF_K_ELF) {
        size_t size = 0;
        const char *data = elf_rawfile(file->handle, &size);
        const char *format = object_foreign_format(bytes_make(data, data ? size : 0));
        return format ? error_set(err, "this is a %s file, and only ELF is read", format)
                      : error_set(err, "not an ELF file");
    }
    size_t names;
    if (!gelf_getehdr(file->handle, &file->header) || elf_getshdrnum(file->handle, &file->section_count) != 0)
        return elf_file_fail(err);
    /* libelf shows a file that ends before its section headers as one without sections. */
    if (file->header.e_shoff && !file->section_count)
        return error_set(err, "damaged ELF file: it ends before its section headers");
    if (elf_getshdrstrndx(file->handle, &names) != 0)
        return elf_file_fail(err);
    file->sections = ARENA_ZEROED(&file->arena, ElfSection, file->section_count);
    for (size_t i = 1; i < file->section_count; i++) {
        ElfSection *section = &file->sections[i];
        section->handle = elf_getscn(file->handle, i);
        if (!gelf_getshdr(section->handle, &section->header))
            return elf_file_fail(err);
        const char *name = names ? elf_strptr(file->handle, names, section->header.sh_name) : "";
        if (!name)
            return elf_file_fail(err);
        section->name = bytes_of(name);
    }
    return true;
}

static bool adopt(ElfFile *file, Elf *handle, Error *err)
{
    *file = (ElfFile){.handle = handle};
    if (read_headers(file, err))
        return true;
    elf_file_close(file);
    return false;
}

bool elf_file_open(ElfFile *file, Bytes contents, Error *err)
{
    start_libelf();
    return adopt(file, elf_memory((char *)(contents.data ? contents.data : ""), contents.size), err);
}

bool elf_file_open_path(ElfFile *file, const char *path, Error *err)
{
    start_libelf();
    *file = (ElfFile){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return error_set(err, "%s", strerror(errno));
    struct stat status;
    bool ok = fstat(fd, &status) == 0 && S_ISREG(status.st_mode)
                  ? run_files_add_input(path, &status, true, err) &&
                        adopt(file, elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL), err)
                  : error_set(err, "not a regular file");
    if (ok)
        elf_cntl(file->handle, ELF_C_FDREAD);
    close(fd);
    return ok;
}

void elf_file_close(ElfFile *file)
{
    elf_end(file->handle);
    arena_free(&file->arena);
    *file = (ElfFile){0};
}

const ElfSection *elf_file_section_named(const ElfFile *file, Bytes name)
{
    for (size_t i = 1; i < file->section_count; i++)
        if (bytes_equal(file->sections[i].name, name))
            return &file->sections[i];
    return NULL;
}

const ElfSection *elf_file_section_of_type(const ElfFile *file, uint32_t type)
{
    for (size_t i = 1; i < file->section_count; i++)
        if (file->sections[i].header.sh_type == type)
            return &file->sections[i];
    return NULL;
}

Elf_Data *elf_file_entries(const ElfSection *section, Error *err)
{
    Elf_Data *data = elf_getdata(section->handle, NULL);
    if (!data)
        elf_file_fail(err);
    return data;
}

/* Not elf_compress, which writes to the section's header and so to memory that may be read-only. */
static bool unpack(ElfFile *file, const GElf_Chdr *header, Bytes *contents, Error *err)
{
    if (header->ch_type != ELFCOMPRESS_ZLIB)
        return error_set(err, "it is not compressed with zlib; run objcopy --decompress-debug-sections");
    Bytes stream = bytes_after(*contents, gelf_fsize(file->handle, ELF_T_CHDR, 1, EV_CURRENT));
    Buffer unpacked = {0};
    bool ok = zlib_unpack(stream, header->ch_size, &unpacked, err);
    *contents = arena_bytes(&file->arena, buffer_view(&unpacked));
    buffer_free(&unpacked);
    return ok;
}

bool elf_file_contents(ElfFile *file, const ElfSection *section, Bytes *out, Error *err)
{
    *out = (Bytes){0};
    GElf_Shdr now; /* libdw may have unpacked the section since the file was opened */
    if (!gelf_getshdr(section->handle, &now))
        return elf_file_fail(err);
    if (now.sh_type == SHT_NOBITS || now.sh_size == 0)
        return true;
    const Elf_Data *data = elf_rawdata(section->handle, NULL);
    GElf_Chdr header;
    if (!data || ((now.sh_flags & SHF_COMPRESSED) && !gelf_getchdr(section->handle, &header)))
        return elf_file_fail(err);
    *out = bytes_make(data->d_buf, data->d_size);
    return !(now.sh_flags & SHF_COMPRESSED) || unpack(file, &header, out, err) ||
           error_prefix(err, "section %.*s", BYTES_ARG(section->name));
}

Bytes elf_file_build_id(const ElfFile *file)
{
    for (size_t i = 1; i < file->section_count; i++) {
        Elf_Data *data =
            file->sections[i].header.sh_type == SHT_NOTE ? elf_getdata(file->sections[i].handle, NULL) : NULL;
        GElf_Nhdr note;
        size_t owner, id;
        for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &owner, &id));) {
            const char *notes = data->d_buf;
            if (note.n_type == NT_GNU_BUILD_ID && bytes_equal(bytes_make(notes + owner, note.n_namesz), BYTES("GNU\0")))
                return bytes_make(notes + id, note.n_descsz);
        }
    }
    return (Bytes){0};
}

Bytes elf_file_soname(const ElfFile *file)
{
    const ElfSection *section = elf_file_section_of_type(file, SHT_DYNAMIC);
    Elf_Data *data = section ? elf_getdata(section->handle, NULL) : NULL;
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_SONAME ? elf_strptr(file->handle, section->header.sh_link, entry.d_un.d_val) : NULL;
        if (name)
            return bytes_of(name);
    }
    return (Bytes){0};
}
