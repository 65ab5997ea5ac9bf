# shellcheck shell=bash
printf 'name 3foo N1a1bE\ntype i l\n# comment\nencoding 6memcpy 7memmove\n\0%s\n' _ZN3foo3barIiEEvT_S0_ >rules
printf 'name St NSt3__1E\n\0%s\n' _ZSt12construct_atIiJEEDTgsnwcvPvLi0E_T_pispclsr3stdE7declvalIT0_EEEEPS1_DpOS2_ >expression
printf 'type Ss 1S\n\0%s\n' _ZZN1A1fEvENKUlTyT_E0_clIA3_PFvM1AKiEEEDaS0_ _ZThn8_N1AD1Ev.llvm.1 >locals
