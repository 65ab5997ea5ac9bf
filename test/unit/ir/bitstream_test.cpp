#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <string>
#include <vector>

extern "C" {
#include "ir/bitcode/bit_writer.h"
#include "ir/bitcode/outline.h"
#include "ir/read.h"
#include "ir/write.h"
}

namespace
{

using Operands = std::vector<uint64_t>;

/* Builds a file record by record. */
class Stream
{
  public:
    Stream()
    {
        bit_write_start(&writer, &buffer);
    }
    ~Stream()
    {
        buffer_free(&buffer);
    }
    void record(uint32_t code, const Operands &operands = {})
    {
        bit_write_record(&writer, code, operands.data(), operands.size());
    }
    void block(BitcodeBlockId id, const std::function<void()> &contents, const BitCatalog *catalog = nullptr)
    {
        bit_write_enter(&writer, id, catalog);
        contents();
        bit_write_leave(&writer);
    }
    std::string bytes() const
    {
        return {buffer.data, buffer.size};
    }

    Buffer buffer{};
    BitWriter writer{};
};

using Extra = std::function<void(Stream &)>;

void nothing(Stream & /*stream*/)
{
}

/* `define i32 @f(i32)`, which returns its last value. */
struct Sample {
    std::string producer = "LLVM22.1.0";
    Extra types = nothing, module = nothing, body = nothing;

    std::string bytes() const
    {
        Stream s;
        s.block(BLOCK_IDENTIFICATION,
                [&] { s.record(BC_IDENTIFICATION_PRODUCER, Operands(producer.begin(), producer.end())); });
        s.block(BLOCK_MODULE, [&] {
            s.record(BC_MODULE_VERSION, {BITCODE_VERSION});
            s.block(BLOCK_TYPES, [&] {
                s.record(BC_TYPE_INTEGER, {32});
                s.record(BC_TYPE_FUNCTION, {0, 0, 0});
                types(s);
            });
            s.record(BC_MODULE_FUNCTION, {0, 1, 1, 0, 0, 0, 0, 0, 0, 0});
            module(s);
            s.block(BLOCK_FUNCTION, [&] {
                s.record(BC_BODY_BLOCK_COUNT, {1});
                body(s);
                s.record(BC_BODY_RET, {1});
            });
        });
        bit_write_table(&s.writer, BLOCK_STRING_TABLE, BYTES("f"));
        return s.bytes();
    }
};

/* The text, or the error. */
std::string convert(const std::string &file)
{
    Error err{};
    Buffer text{};
    IrModule *module = ir_read_bytes("x.bc", bytes_make(file.data(), file.size()), IrReadOptions{}, &err);
    Output *output = output_to_buffer(&text);
    if (module)
        ir_choose_writer(module, IR_FORMAT_TEXT);
    bool ok = module && ir_write(module, output, &err) && output_finish(output, &err);
    std::string result = ok ? std::string(text.data, text.size) : std::string("error: ") + err.message;
    output_discard(output);
    buffer_free(&text);
    ir_module_destroy(module);
    return result;
}

void expect_part(const Sample &sample, const std::string &part)
{
    std::string result = convert(sample.bytes());
    EXPECT_NE(result.find(part), std::string::npos) << result;
}

Extra one_record(uint32_t code, const Operands &operands)
{
    return [=](Stream &s) { s.record(code, operands); };
}

Extra in_block(BitcodeBlockId id, const Extra &contents)
{
    return [=](Stream &s) { s.block(id, [&] { contents(s); }); };
}

Sample with(Extra Sample::*place, const Extra &extra)
{
    Sample sample;
    sample.*place = extra;
    return sample;
}

} // namespace

TEST(Bitstream, RecordsComeBackAsWritten)
{
    static const BitField packed[] = {{BIT_LITERAL, 1}, {BIT_FIXED, 5}, {BIT_FIXED, 32},
                                      {BIT_VBR, 3},     {BIT_ARRAY, 0}, {BIT_CHAR6, 0}};
    static const BitField too_narrow[] = {{BIT_LITERAL, 3}, {BIT_ARRAY, 0}, {BIT_FIXED, 1}};
    static const BitField with_blob[] = {{BIT_LITERAL, 2}, {BIT_BLOB, 0}};
    std::seed_seq seed{6};
    std::mt19937_64 random(seed);
    std::vector<Operands> records = {{9, UINT32_MAX, UINT64_MAX, 'a', 'Z', '9', '_'}, {}};
    for (size_t i = 0; i < 300; i++) {
        records.emplace_back(random() % 200);
        for (uint64_t &operand : records.back())
            operand = random() >> (random() % 64);
    }
    Stream s;
    BitCatalog catalog{};
    bit_catalog_add(&catalog, packed, COUNT_OF(packed));
    bit_catalog_add(&catalog, with_blob, COUNT_OF(with_blob));
    bit_catalog_add(&catalog, too_narrow, COUNT_OF(too_narrow));
    auto contents = [&] {
        bit_write_define(&s.writer, &catalog);
        s.record(1, records[0]);
        s.record(2);
        Bytes parts[] = {BYTES("by"), BYTES("tes")};
        bit_write_blob(&s.writer, parts, 2);
        /* Every other record is written apart, and joins the stream at whatever bit that has reached. */
        for (uint32_t i = 2; i < records.size(); i++) {
            Buffer bits{};
            BitWriter run;
            bit_write_start_run(&run, &bits, &catalog);
            bit_write_record(i % 2 ? &run : &s.writer, i + 1, records[i].data(), records[i].size());
            bit_write_append_run(&s.writer, &run);
            buffer_free(&bits);
        }
    };
    s.block(BLOCK_SUMMARY, contents, &catalog);

    std::string padded = s.bytes() + std::string(INPUT_PADDING, '\0');
    BitStream stream{};
    stream.bytes = bytes_make(padded.data(), s.buffer.size);
    Arena arena{};
    BitReader r;
    bit_open(&r, &stream, bit_top_level(&stream), &arena);
    EXPECT_EQ(bit_next(&r), BIT_INNER_BLOCK);
    bit_open(&r, &stream, r.inner, &arena);
    for (uint32_t i = 0; i < records.size() && bit_next_record(&r); i++) {
        EXPECT_EQ(r.code, i + 1);
        EXPECT_EQ(Operands(r.operands, r.operands + r.count), records[i]);
        EXPECT_TRUE(bytes_equal(r.blob, i == 1 ? BYTES("bytes") : Bytes{}));
        for (uint32_t absent = r.count; absent < BIT_ZEROED_OPERANDS; absent++)
            EXPECT_EQ(r.operands[absent], 0U);
    }
    EXPECT_EQ(r.code, records.size());
    EXPECT_EQ(bit_next(&r), BIT_DONE);
    EXPECT_EQ(r.fault, nullptr);

    bit_open(&r, &stream, r.block, &arena);
    r.skipped = ~BitCodes{};
    for (uint32_t code = 1; bit_next_record(&r); code++)
        EXPECT_EQ(r.code, code);
    EXPECT_EQ(r.code, records.size());
    EXPECT_EQ(r.fault, nullptr);
    arena_free(&arena);
}

TEST(Bitstream, SignedOperands)
{
    for (int64_t value : {INT64_MIN, INT64_MIN + 1, INT64_C(-1), INT64_C(0), INT64_MAX})
        EXPECT_EQ(static_cast<int64_t>(bit_decode_signed(bit_encode_signed(value))), value);
    EXPECT_EQ(bit_encode_signed(-2), 5U);
}

TEST(Bitcode, TheSampleLoads)
{
    expect_part(with(&Sample::body, one_record(BC_BODY_BINOP, {1, 1, 2, 2})),
                "  %2 = mul nsw i32 %0, %0\n  ret i32 %2\n");
}

TEST(Bitcode, ABitcastBetweenAddressSpacesTakesADetour)
{
    enum { I32 = 0, NEAR = 2, FAR = 3, PTRTOINT = 9, INTTOPTR = 10, BITCAST = 11 };
    Sample sample;
    sample.types = [](Stream &s) {
        s.record(BC_TYPE_OPAQUE_POINTER, {0});
        s.record(BC_TYPE_OPAQUE_POINTER, {1});
    };
    sample.body = [](Stream &s) {
        s.record(BC_BODY_CAST, {1, FAR, INTTOPTR});
        s.record(BC_BODY_CAST, {1, NEAR, BITCAST});
        s.record(BC_BODY_CAST, {1, I32, PTRTOINT});
    };
    expect_part(sample, "  %3 = ptrtoint ptr addrspace(1) %2 to i64\n  %4 = inttoptr i64 %3 to ptr\n"
                        "  %5 = ptrtoint ptr %4 to i32\n");
}

TEST(Bitcode, EveryTruncationIsAnErrorWithAPlace)
{
    std::string file = Sample().bytes();
    for (size_t size = 4; size < file.size(); size++) {
        std::string result = convert(file.substr(0, size));
        EXPECT_EQ(result.find("error: x.bc: "), 0U) << size;
        EXPECT_NE(result.find(", byte "), std::string::npos) << result;
    }
}

TEST(Bitcode, NothingUnknownIsDropped)
{
    Extra unknown = one_record(99, {});
    expect_part(with(&Sample::types, unknown), "type block, byte ");
    expect_part(with(&Sample::module, unknown), "module block, byte ");
    expect_part(with(&Sample::body, unknown), "unknown record 99, in @f");
    for (BitcodeBlockId id :
         {BLOCK_INFO, BLOCK_ATTRIBUTE_LISTS, BLOCK_ATTRIBUTE_GROUPS, BLOCK_CONSTANTS, BLOCK_VALUE_NAMES, BLOCK_METADATA,
          BLOCK_USE_LISTS, BLOCK_BUNDLE_TAGS, BLOCK_METADATA_KINDS, BLOCK_SYNC_SCOPES})
        expect_part(with(&Sample::module, in_block(id, unknown)), "unknown record 99");
    for (BitcodeBlockId id : {BLOCK_CONSTANTS, BLOCK_VALUE_NAMES, BLOCK_METADATA, BLOCK_ATTACHMENTS, BLOCK_USE_LISTS})
        expect_part(with(&Sample::body, in_block(id, unknown)), "unknown record 99");
    expect_part(with(&Sample::module, in_block(BLOCK_LIMIT, nothing)), "unknown block 27");
    expect_part(with(&Sample::module, in_block(BLOCK_ATTRIBUTE_GROUPS, one_record(BC_ATTRIBUTE_GROUP, {1, 0, 0, 200}))),
                "unknown attribute 200");
    expect_part(with(&Sample::module, in_block(BLOCK_METADATA, one_record(BC_MD_NAMESPACE, {0, 0, 0, 1}))),
                "unknown operands");
    expect_part(with(&Sample::body, one_record(BC_BODY_BINOP, {1, 1, 0, 4})), "unknown flags");
    expect_part(with(&Sample::body, one_record(BC_BODY_BINOP, {1, 1, 0, 0, 0})), "unknown operands");
}

TEST(Bitcode, OtherReleasesAreNamed)
{
    Sample sample;
    sample.producer = "LLVM24.0.0git";
    expect_part(sample, "x.bc: IR from LLVM 24, but only LLVM 14 to 23 are supported");
    sample.producer = "LLVM13.0.1";
    expect_part(sample, "x.bc: bitcode from LLVM 13, but only LLVM 14 to 23 are supported");
}

TEST(Bitcode, ReferencesAreChecked)
{
    expect_part(with(&Sample::types, one_record(BC_TYPE_ARRAY, {2, 2})), "undefined type 2");
    expect_part(with(&Sample::types, one_record(BC_TYPE_STRUCT_NAMED, {0, 2})), "contains itself");
    expect_part(with(&Sample::body, one_record(BC_BODY_BR, {1})), "undefined block 1");
    expect_part(with(&Sample::body, one_record(BC_BODY_BINOP, {1, UINT32_MAX, 0})), "never defined");
    expect_part(with(&Sample::body, one_record(BC_BODY_BLOCK_COUNT, {UINT32_MAX})), "cannot have 4294967295 blocks");
    expect_part(with(&Sample::module, in_block(BLOCK_METADATA, one_record(BC_MD_NODE, {5}))), "undefined metadata 4");
    expect_part(with(&Sample::module, in_block(BLOCK_CONSTANTS, one_record(BC_CONST_BINOP, {0, 1, 1}))),
                "contains itself");
}

TEST(Bitcode, SharedPartsCannotBlowUp)
{
    Sample wide = with(&Sample::types, one_record(BC_TYPE_INTEGER, {IR_MAX_INT_WIDTH}));
    wide.module = in_block(BLOCK_CONSTANTS, [](Stream &s) {
        s.record(BC_CONST_SETTYPE, {2});
        s.record(BC_CONST_NULL);
    });
    expect_part(wide, "wider than the limit");
    Sample crowded = with(&Sample::types, one_record(BC_TYPE_FUNCTION, Operands(10000)));
    crowded.module = [](Stream &s) {
        for (int i = 0; i < 100; i++)
            s.record(BC_MODULE_FUNCTION, {0, 0, 2, 0, 1, 0, 0, 0, 0, 0});
    };
    expect_part(crowded, "more parameters than");
    expect_part(with(&Sample::types,
                     [](Stream &s) {
                         s.record(BC_TYPE_STRUCT_ANON, {0, 0, 0});
                         for (uint64_t type = 2; type < 60; type++)
                             s.record(BC_TYPE_STRUCT_ANON, {0, type, type});
                     }),
                "too large");
    expect_part(with(&Sample::module, in_block(BLOCK_CONSTANTS,
                                               [](Stream &s) {
                                                   s.record(BC_CONST_UNDEF);
                                                   for (uint64_t value = 1; value < 60; value++)
                                                       s.record(BC_CONST_BINOP, {0, value, value});
                                               })),
                "too large");
}
