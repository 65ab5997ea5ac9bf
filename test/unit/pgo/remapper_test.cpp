#include <gtest/gtest.h>

extern "C" {
#include "pgo/remap/mangling.h"
#include "pgo/remap/remapper.h"
}

namespace
{

bool equivalent(const char *rules, const std::string &in_profile, const std::string &symbol)
{
    Error err;
    NameRemapper *remapper = remapper_parse(bytes_of(rules), "rules", &err);
    EXPECT_NE(remapper, nullptr) << err.message;
    Bytes found;
    remapper_add(remapper, bytes_of(in_profile.c_str()));
    bool result = remapper_find(remapper, bytes_of(symbol.c_str()), &found);
    remapper_free(remapper);
    return result && found.data == in_profile.c_str();
}

std::string error_of(const char *rules)
{
    Error err = {};
    remapper_free(remapper_parse(bytes_of(rules), "rules", &err));
    return err.message;
}

TEST(Remapper, ReplacesNamesTypesAndEncodings)
{
    EXPECT_TRUE(equivalent("name 3foo 3bar", "_ZN3foo1fEv", "_ZN3bar1fEv"));
    EXPECT_TRUE(equivalent("type i l", "_Z1fPKi", "_Z1fPKl"));
    EXPECT_TRUE(equivalent("encoding 1fv 1gi", "_ZZ1fvE1x", "_ZZ1giE1x"));
    EXPECT_TRUE(equivalent("encoding 6memcpy 7memmove", "memcpy", "memmove"));
    EXPECT_FALSE(equivalent("name 3foo 3bar", "_ZN3foo1fEv", "_ZN3bar1fEi"));
    EXPECT_FALSE(equivalent("type i l", "_Z1fPKi", "_Z1fPl"));
}

TEST(Remapper, FollowsSubstitutionsThatARuleShifts)
{
    EXPECT_TRUE(equivalent("name 1a N1b1cE", "_Z1fN1a1XES0_", "_Z1fN1b1c1XES1_"));
    EXPECT_FALSE(equivalent("name 1a N1b1cE", "_Z1fN1a1XES0_", "_Z1fN1b1c1XES0_"));
    EXPECT_TRUE(equivalent("name St NSt3__1E", "_Z1fSt6vectorIiES0_", "_Z1fNSt3__16vectorIiEES1_"));
    EXPECT_TRUE(equivalent("name 1a N1b1cE", "_Z1fIN1a1XEEDTplcvT_Li1Efp_ES2_", "_Z1fIN1b1c1XEEDTplcvT_Li1Efp_ES3_"));
}

TEST(Remapper, KeepsQualifiersAndSuffixesApart)
{
    EXPECT_TRUE(equivalent("name N1A1fE N1B1gE", "_ZNK1A1fEv", "_ZNK1B1gEv"));
    EXPECT_FALSE(equivalent("name N1A1fE N1B1gE", "_ZNK1A1fEv", "_ZN1B1gEv"));
    EXPECT_FALSE(equivalent("", "_Z1fv.part.1", "_Z1fv.part.2"));
    EXPECT_FALSE(equivalent("", "_ZZ1fvE1x_0", "_ZZ1fvE1x_1"));
}

TEST(Remapper, ChainsRules)
{
    EXPECT_TRUE(equivalent("name 1a 1b\r\n  # comment\r\n\r\nname 1b 1c\r\n", "_ZN1a1fEv", "_ZN1c1fEv"));
}

TEST(Remapper, NamesTheLineOfABadRule)
{
    EXPECT_EQ(error_of("\nname 1a"), "rules:2: expected 'kind mangling mangling', found 'name 1a'");
    EXPECT_EQ(error_of("noun 1a 1b"), "rules:1: expected 'name', 'type' or 'encoding', found 'noun'");
    EXPECT_EQ(error_of("type i 9x"), "rules:1: '9x' is not a mangled type");
    EXPECT_EQ(error_of("type P1a P1b\nname 1a 1b"),
              "rules:2: earlier rules use both '1a' and '1b'; move this rule above them");
}

TEST(Remapper, GivesUpOnEndlessNesting)
{
    std::string deep = "_Z1f" + std::string(1000000, 'P') + "i";
    EXPECT_FALSE(equivalent("", deep, deep));
}

} // namespace

TEST(Mangling, FindsTheBaseName)
{
    auto base = [](const char *symbol) { return mangling_base_name_key(bytes_of(symbol)); };
    ASSERT_NE(base("_Z3getv"), 0U);
    EXPECT_EQ(base("_ZNK3Box3getB5cxx11IN2ns4ItemEEEvNS1_3KeyE"), base("_Z3getv"));
    EXPECT_EQ(base("_ZZ4mainEN5Local3getEv"), base("_Z3getv"));
    EXPECT_NE(base("_ZN3get3putEv"), base("_Z3getv"));
    EXPECT_EQ(base("_ZN3BoxI4ItemEC1Ev"), base("_ZN2ns3BoxC2Ei"));
    EXPECT_NE(base("_ZN3BoxC1Ev"), base("_ZN3BagC1Ev"));
    EXPECT_NE(base("_ZN3BoxC1Ev"), base("_ZN3BoxD1Ev"));
    for (const char *symbol : {"get", "_Z3getv.cold", "_ZThn8_N3Box3getEv", "_Z9get"})
        EXPECT_EQ(base(symbol), 0U) << symbol;
}
