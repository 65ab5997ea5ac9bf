#include <gtest/gtest.h>

#include <string>
#include <vector>

extern "C" {
#include "ir/read.h"
#include "passes/inline/decision.h"
#include "passes/inline/inliner.h"
}

namespace
{

struct Heard {
    std::string callee;
    InlineCost cost;
    bool inlined;
};

void listen(void *context, const Remark *remark)
{
    const Bytes name = remark->decision->callee->global.name;
    static_cast<std::vector<Heard> *>(context)->push_back(
        {std::string(name.data, name.size), remark->decision->cost, remark->decision->inlined});
}

TEST(Remarks, AListenerLearnsWhichRuleSetEachThresholdEvenThroughForks)
{
    Error err;
    IrModule *module = ir_read_bytes("test.ll",
                                     BYTES("define void @hinted() inlinehint { ret void }\n"
                                           "define internal void @only() { ret void }\n"
                                           "define void @kept() noinline { ret void }\n"
                                           "define void @main() {\n"
                                           "  call void @hinted() call void @only() call void @kept() ret void }"),
                                     IrReadOptions{}, &err);
    ASSERT_NE(module, nullptr) << err.message;
    std::vector<Heard> heard;
    const RemarkOptions nothing_shown = {};
    const RemarkListener listener = {listen, &heard};
    Remarks *remarks = nullptr;
    ASSERT_TRUE(remarks_open(&nothing_shown, nullptr, &listener, &remarks, &err));

    Remarks *outer = remarks_fork(remarks);
    PassContext context = {nullptr, remarks_fork(outer)};
    const InlinerOptions options = inliner_default_options();
    const SummaryOptions summary = summary_default_options();
    EXPECT_TRUE(inliner_run(module, &options, &summary, &context, &err));
    remarks_join(outer, context.remarks);
    EXPECT_TRUE(heard.empty());
    remarks_join(remarks, outer);
    EXPECT_TRUE(remarks_close(remarks, true, &err));
    ir_module_destroy(module);

    ASSERT_EQ(heard.size(), 3U);
    EXPECT_EQ(heard[0].callee, "hinted");
    EXPECT_STREQ(threshold_rule_flag(heard[0].cost.rule), "inlinehint-threshold");
    EXPECT_EQ(heard[0].cost.base_threshold, 325);
    EXPECT_EQ(heard[0].cost.threshold, 487);
    EXPECT_EQ(heard[1].cost.last_call_bonus, 15000);
    EXPECT_TRUE(heard[1].inlined);
    EXPECT_STREQ(heard[2].cost.reason, "noinline function attribute");
    EXPECT_FALSE(heard[2].inlined);
}

} // namespace
