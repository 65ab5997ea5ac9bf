#include <gtest/gtest.h>

#include <cstdio>
#include <fstream>
#include <string>
#include <unistd.h>

extern "C" {
#include "ir/read.h"
#include "report/diff/diff.h"
#include "report/stale/stale.h"
}

namespace
{

class SurveyTest : public testing::Test
{
  protected:
    void SetUp() override
    {
        std::ofstream(module) << "source_filename = \"new/a.c\"\n"
                                 "define internal void @f(i1 %c) {\n br i1 %c, label %a, label %b\n"
                                 "a:\n ret void\nb:\n ret void\n}\n";
        std::ofstream(before) << ":ir\nold/a.c;f\n784007058953177093\n2\n90\n10\n";
        std::ofstream(after) << ":ir\nnew/a.c;f\n784007058953177093\n2\n10\n90\n";
    }

    void TearDown() override
    {
        for (const std::string &path : {module, before, after})
            std::remove(path.c_str());
    }

    std::string stem = testing::TempDir() + "pgokit-survey-" + std::to_string(getpid());
    std::string module = stem + ".ll", before = stem + ".before", after = stem + ".after";
    const char *module_path = module.c_str();
    StringArray paths = {&module_path, 1, 1};
    SurveyOptions options = survey_default_options();
    Error err = {};
};

TEST_F(SurveyTest, AnAppliedFunctionYieldsItsEdgeCounts)
{
    options.profile.path = after.c_str();
    Survey *survey = survey_open(&options, &paths, nullptr, &err);
    ASSERT_NE(survey, nullptr) << err.message;
    const InstrCounts *counts = nullptr;
    IrModule *ir = ir_read_file(module_path, {}, &err);
    ASSERT_NE(ir, nullptr) << err.message;
    ASSERT_TRUE(
        survey_counts(survey, survey->functions.items[0], ir->functions.items[0], &survey->arena, &counts, &err));
    EXPECT_EQ(counts->entry, 100U);
    EXPECT_EQ(counts->of_cfg_edge[1], 90U);
    ir_module_destroy(ir);
    survey_close(survey);
}

TEST_F(SurveyTest, AMovedFunctionIsLost)
{
    options.profile.path = before.c_str();
    options.tries_carrying = true;
    Survey *survey = survey_open(&options, &paths, nullptr, &err);
    ASSERT_NE(survey, nullptr) << err.message;
    EXPECT_EQ(stale_tally(survey).by_fate[FATE_MOVED].weight, 100U);
    EXPECT_EQ(survey->carrying.carried, 1);
    Buffer text = {};
    JsonWriter json = {&text};
    stale_json(survey, &paths, &json);
    EXPECT_TRUE(bytes_contains(buffer_view(&text), BYTES("\"matches_nothing\":true")));
    buffer_free(&text);
    survey_close(survey);
}

TEST_F(SurveyTest, ADiffSeesThroughTheMove)
{
    options.profile.path = before.c_str();
    ProfileDiff *diff = diff_open(&options, after.c_str(), &paths, nullptr, &err);
    ASSERT_NE(diff, nullptr) << err.message;
    EXPECT_EQ(diff->overlap, 100);
    EXPECT_EQ(diff->changes[CHANGE_APPEARED].count, 0U);
    diff_close(diff);
}

TEST_F(SurveyTest, AFailureFreesEverything)
{
    options.profile.path = module.c_str();
    EXPECT_EQ(survey_open(&options, &paths, nullptr, &err), nullptr);
}

} // namespace
