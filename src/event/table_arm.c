/* The level-2 events count instructions as well as data, despite the D in their names. Whether a
 * level-3 cache exists is the chip maker's choice, so no preset names one. Events that end in
 * SPEC include work on mispredicted paths. */
#include "event/table.h"

static const struct hotline_definition common[] = {
    {"PAPI_L1_DCM", "L1D_CACHE_REFILL"},
    {"PAPI_L1_ICM", "L1I_CACHE_REFILL"},
    {"PAPI_L1_TCM", "L1D_CACHE_REFILL + L1I_CACHE_REFILL"},
    {"PAPI_L1_ICA", "L1I_CACHE_ACCESS"},
    {"PAPI_L1_ICR", "L1I_CACHE_ACCESS"},
    {"PAPI_L1_ICH", "L1I_CACHE_ACCESS - L1I_CACHE_REFILL"},
    {"PAPI_L2_TCM", "L2D_CACHE_REFILL"},
    {0},
};

static const struct hotline_definition cortex[] = {
    {"PAPI_L1_DCA", "L1D_CACHE_ACCESS"},
    {"PAPI_L1_DCH", "L1D_CACHE_ACCESS - L1D_CACHE_REFILL"},
    {"PAPI_L2_TCA", "L2D_CACHE_ACCESS"},
    {"PAPI_TLB_DM", "L1D_TLB_REFILL"},
    {"PAPI_TLB_IM", "L1I_TLB_REFILL"},
    {"PAPI_TLB_TL", "L1D_TLB_REFILL + L1I_TLB_REFILL"},
    {"PAPI_HW_INT", "EXCEPTION_IRQ + EXCEPTION_FIQ"},
    {0},
};

static const struct hotline_definition a53[] = {
    {"PAPI_LD_INS", "LD_RETIRED"},
    {"PAPI_SR_INS", "ST_RETIRED"},
    {"PAPI_LST_INS", "LD_RETIRED + ST_RETIRED"},
    {0},
};

static const struct hotline_definition a57[] = {
    {"PAPI_TOT_IIS", "INST_SPEC_EXEC"},
    {"PAPI_LD_INS", "INST_SPEC_EXEC_LOAD"},
    {"PAPI_SR_INS", "INST_SPEC_EXEC_STORE"},
    {"PAPI_LST_INS", "INST_SPEC_EXEC_LOAD_STORE"},
    {"PAPI_INT_INS", "INST_SPEC_EXEC_INTEGER_INST"},
    {"PAPI_VEC_INS", "INST_SPEC_EXEC_SIMD"},
    {"PAPI_L1_DCR", "L1D_READ_ACCESS"},
    {"PAPI_L1_DCW", "L1D_WRITE_ACCESS"},
    {"PAPI_L1_LDM", "L1D_READ_REFILL"},
    {"PAPI_L1_STM", "L1D_WRITE_REFILL"},
    {"PAPI_L2_TCR", "L2D_READ_ACCESS"},
    {"PAPI_L2_TCW", "L2D_WRITE_ACCESS"},
    {"PAPI_L2_STM", "L2D_WRITE_REFILL"},
    {0},
};

static const struct hotline_definition neoverse[] = {
    {"PAPI_TOT_IIS", "INST_SPEC"},
    {"PAPI_LD_INS", "LD_SPEC"},
    {"PAPI_SR_INS", "ST_SPEC"},
    {"PAPI_LST_INS", "LD_SPEC + ST_SPEC"},
    {"PAPI_INT_INS", "DP_SPEC"},
    {"PAPI_CSR_SUC", "STREX_PASS_SPEC"},
    {"PAPI_CSR_FAL", "STREX_FAIL_SPEC"},
    {"PAPI_CSR_TOT", "STREX_SPEC"},
    {"PAPI_L1_DCA", "L1D_CACHE"},
    {"PAPI_L1_DCH", "L1D_CACHE - L1D_CACHE_REFILL"},
    {"PAPI_L1_DCR", "L1D_CACHE_RD"},
    {"PAPI_L1_DCW", "L1D_CACHE_WR"},
    {"PAPI_L1_LDM", "L1D_CACHE_REFILL_RD"},
    {"PAPI_L1_STM", "L1D_CACHE_REFILL_WR"},
    {"PAPI_L2_TCA", "L2D_CACHE_RD + L2D_CACHE_WR"},
    {"PAPI_L2_TCR", "L2D_CACHE_RD"},
    {"PAPI_L2_TCW", "L2D_CACHE_WR"},
    {"PAPI_L2_STM", "L2D_CACHE_REFILL_WR"},
    {"PAPI_TLB_DM", "DTLB_WALK"},
    {"PAPI_TLB_IM", "ITLB_WALK"},
    {"PAPI_TLB_TL", "DTLB_WALK + ITLB_WALK"},
    {"PAPI_BR_INS", "BR_RETIRED"},
    {"PAPI_BR_MSP", "BR_MIS_PRED_RETIRED"},
    {"PAPI_RES_STL", "STALL_BACKEND"},
    {"PAPI_HW_INT", "EXC_IRQ + EXC_FIQ"},
    {0},
};

static const struct hotline_definition n1[] = {
    {"PAPI_VEC_INS", "ASE_SPEC"},
    {"PAPI_STL_ICY", "STALL_FRONTEND + STALL_BACKEND"},
    {0},
};

/* FP_SCALE_OPS_SPEC counts for each 128 bits of the vector length. */
static const struct hotline_definition sve_128[] = {
    {"PAPI_VEC_INS", "ASE_INST_SPEC + SVE_INST_SPEC"},
    {"PAPI_FP_OPS", "FP_FIXED_OPS_SPEC + FP_SCALE_OPS_SPEC"},
    {"PAPI_STL_ICY", "STALL"},
    {"PAPI_MEM_SCY", "STALL_BACKEND_MEM"},
    {0},
};

static const struct hotline_definition sve_256[] = {
    {"PAPI_VEC_INS", "ASE_INST_SPEC + SVE_INST_SPEC"},
    {"PAPI_FP_OPS", "FP_FIXED_OPS_SPEC + 2*FP_SCALE_OPS_SPEC"},
    {"PAPI_STL_ICY", "STALL"},
    {"PAPI_MEM_SCY", "STALL_BACKEND_MEM"},
    {0},
};

/* The architecture's common events. The kernel lists in sysfs those that a core implements. */
static const struct hotline_definition armv8[] = {
    {"PAPI_TOT_IIS", "inst_spec"},
    {"PAPI_LD_INS", "ld_retired"},
    {"PAPI_SR_INS", "st_retired"},
    {"PAPI_LST_INS", "ld_retired + st_retired"},
    {"PAPI_L1_DCA", "l1d_cache"},
    {"PAPI_L1_DCM", "l1d_cache_refill"},
    {"PAPI_L1_DCH", "l1d_cache - l1d_cache_refill"},
    {"PAPI_L1_ICA", "l1i_cache"},
    {"PAPI_L1_ICR", "l1i_cache"},
    {"PAPI_L1_ICM", "l1i_cache_refill"},
    {"PAPI_L1_TCM", "l1d_cache_refill + l1i_cache_refill"},
    {"PAPI_L2_TCA", "l2d_cache"},
    {"PAPI_L2_TCM", "l2d_cache_refill"},
    {"PAPI_TLB_DM", "dtlb_walk"},
    {"PAPI_TLB_IM", "itlb_walk"},
    {"PAPI_TLB_TL", "dtlb_walk + itlb_walk"},
    {"PAPI_BR_INS", "br_retired"},
    {"PAPI_BR_MSP", "br_mis_pred_retired"},
    {"PAPI_RES_STL", "stall_backend"},
    {"PAPI_MEM_SCY", "stall_backend_mem"},
    {0},
};

/* No counter is precise: that takes the Statistical Profiling Extension. On these two Cortex
 * cores the second level is the last. */
static const struct hotline_cache_definition a53_caches[HOTLINE_CACHE_LEVELS] = {
    {.misses = "L1D_CACHE_REFILL", .accesses = "L1D_CACHE_ACCESS"},
    {.misses = "L2D_CACHE_REFILL", .accesses = "L2D_CACHE_ACCESS"},
    {.misses = "L2D_CACHE_REFILL", .accesses = "L2D_CACHE_ACCESS"},
};

static const struct hotline_cache_definition a57_caches[HOTLINE_CACHE_LEVELS] = {
    {.misses = "L1D_READ_REFILL", .accesses = "L1D_READ_ACCESS", .loads_only = true},
    {.misses = "L2D_READ_REFILL", .accesses = "L2D_READ_ACCESS"},
    {.misses = "L2D_READ_REFILL", .accesses = "L2D_READ_ACCESS"},
};

static const struct hotline_cache_definition neoverse_caches[HOTLINE_CACHE_LEVELS] = {
    {.misses = "L1D_CACHE_REFILL_RD", .accesses = "L1D_CACHE_RD", .loads_only = true},
    {.misses = "L2D_CACHE_REFILL_RD", .accesses = "L2D_CACHE_RD"},
    {.misses = "LL_CACHE_MISS_RD", .accesses = "LL_CACHE_RD"},
};

static const struct hotline_cache_definition armv8_caches[HOTLINE_CACHE_LEVELS] = {
    {.misses = "l1d_cache_refill", .accesses = "l1d_cache"},
    {.misses = "l2d_cache_refill", .accesses = "l2d_cache"},
    {.misses = "ll_cache_miss_rd", .accesses = "ll_cache_rd"},
};

const struct hotline_processor hotline_arm_processors[] = {
    {"Arm Cortex-A53", "arm_ac53::", {a53, cortex, common}, a53_caches},
    {"Arm Cortex-A57", "arm_ac57::", {a57, cortex, common}, a57_caches},
    {"Arm Neoverse N1", "arm_n1::", {n1, neoverse, common}, neoverse_caches},
    {"Arm Neoverse N2", "arm_n2::", {sve_128, neoverse, common}, neoverse_caches},
    {"Arm Neoverse V1", "arm_v1::", {sve_256, neoverse, common}, neoverse_caches},
    {"Arm Neoverse V2", "arm_v2::", {sve_128, neoverse, common}, neoverse_caches},
    {0},
};

const struct hotline_processor hotline_armv8_processor = {
    "this Arm processor", "", {armv8}, armv8_caches};
