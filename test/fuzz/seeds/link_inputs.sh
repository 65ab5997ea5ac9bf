#!/usr/bin/env bash
echo 'int g(void); int common; int f(void) { return g(); }' | clang -x c - -c -fcommon -flto=thin -o f.o
echo 'int puts(const char *); __attribute__((weak)) int g(void) { return puts(""); }' | clang -x c - -c -fPIC -o g.o
llvm-ar rc mixed.a f.o g.o
llvm-ar rcT thin.a g.o
echo 'V1 { global: g; extern "C++" { ns::*; "f()" }; local: *; }; V2 {} V1;' >versions.map
clang -shared -nostartfiles -fuse-ld=lld g.o -Wl,--version-script=versions.map,--undefined-version,-soname,g -o g.so
echo '/* a library */ OUTPUT_FORMAT(elf64-x86-64) GROUP ( g.so -lf AS_NEEDED ( "mixed.a" ) )' >script.so
