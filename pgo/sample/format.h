/* The constants of LLVM's binary sample formats, and the section table of the extensible one. */
#pragma once

#include "support/array.h"
#include "support/error.h"

/* "SPROF42" and a byte for the format, stored as a ULEB128 like the version after it. */
#define SAMPLE_MAGIC_STEM UINT64_C(0x5350524f46343200)
#define SAMPLE_MAGIC_COMPACT (SAMPLE_MAGIC_STEM | 0x02)
#define SAMPLE_MAGIC_EXTENSIBLE (SAMPLE_MAGIC_STEM | 0x04)
#define SAMPLE_MAGIC_BINARY (SAMPLE_MAGIC_STEM | 0xff)

enum { SAMPLE_FORMAT_VERSION = 103, SAMPLE_LARGEST_LINE_OFFSET = 0xffff };

typedef enum {
    SAMPLE_SECTION_SUMMARY = 1,
    SAMPLE_SECTION_NAMES = 2,
    SAMPLE_SECTION_SYMBOLS = 3,
    SAMPLE_SECTION_OFFSETS = 4,
    SAMPLE_SECTION_METADATA = 5,
    SAMPLE_SECTION_CONTEXTS = 6,
    SAMPLE_SECTION_FUNCTIONS = 32,
} SampleSectionType;

/* Flags of any section. */
enum { SECTION_COMPRESSED = 1, SECTION_FLAT = 2 };

/* Flags of one type of section. */
enum {
    SUMMARY_SECTION_PARTIAL = 1,
    SUMMARY_SECTION_CONTEXTS = 2,
    SUMMARY_SECTION_FLOW_SENSITIVE = 4,
    SUMMARY_SECTION_PREINLINED = 16,
    SUMMARY_SECTION_VTABLES = 32,
};
enum { NAMES_SECTION_MD5 = 1, NAMES_SECTION_FIXED_WIDTH = 2, NAMES_SECTION_UNIQUE_SUFFIXES = 4 };
enum { OFFSETS_SECTION_ORDERED = 1 };
enum { METADATA_SECTION_CHECKSUMS = 1, METADATA_SECTION_ATTRIBUTES = 2 };

typedef struct {
    uint64_t type;
    uint32_t common_flags, own_flags;
    uint64_t offset, size;
} SampleSection;

enum { SAMPLE_SECTION_ENTRY_SIZE = 32 };

typedef ARRAY(SampleSection) SampleSections;

/* The table of an extensible profile, in the order in which sections are read. Each lies within `contents`. */
bool sample_read_sections(Bytes contents, Arena *arena, SampleSections *sections, Error *err);

/* LLVM's name for a type of section. */
const char *sample_section_name(uint64_t type);
