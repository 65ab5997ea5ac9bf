// A fixture for tests that start from a module in text.
#pragma once

#include <gtest/gtest.h>

#include <string>

extern "C" {
#include "ir/read.h"
}

class ModuleTest : public testing::Test
{
  protected:
    IrModule *module = nullptr;
    Arena arena = {};

    void TearDown() override
    {
        ir_module_destroy(module);
        arena_free(&arena);
    }

    // Replaces the module, loads every body and returns the first function.
    IrFunction *load(const std::string &text)
    {
        ir_module_destroy(module);
        Error err = {};
        module = ir_read_bytes("test.ll", bytes_of(text.c_str()), {}, &err);
        EXPECT_TRUE(module && ir_module_each_body(module, nullptr, nullptr, &err)) << err.message;
        return module && module->functions.count ? module->functions.items[0] : nullptr;
    }
};
