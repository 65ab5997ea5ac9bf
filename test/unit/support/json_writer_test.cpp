#include <gtest/gtest.h>

#include <string>

extern "C" {
#include "support/json_writer.h"
}

namespace
{

std::string nested_example(bool is_indented)
{
    Buffer out = {};
    JsonWriter json = {&out, is_indented};
    JSON_OBJECT (&json, nullptr) {
        JSON_ARRAY (&json, "none") {
        }
        JSON_ARRAY (&json, "some") {
            json_put_signed(&json, nullptr, -1);
            json_put_share(&json, nullptr, 1, 0);
        }
        json_put_bytes(&json, "text", BYTES("\"\\\n\0\xc3\xa9\xc3"));
    }
    std::string text(out.data, out.size);
    buffer_free(&out);
    return text;
}

TEST(JsonWriter, NestsAndEscapes)
{
    const std::string text = "\"\\\"\\\\\\n\\u0000\xc3\xa9\xef\xbf\xbd\"";
    EXPECT_EQ(nested_example(false), "{\"none\":[],\"some\":[-1,null],\"text\":" + text + "}");
    EXPECT_EQ(nested_example(true),
              "{\n  \"none\": [],\n  \"some\": [\n    -1,\n    null\n  ],\n  \"text\": " + text + "\n}");
}

} // namespace
