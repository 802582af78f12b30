/* Written by formats/generate/constants.c. To change it, run `make constants`. */

/* ln2 / 64 in three words, and its inverse. */
#define FF_EXP_STEP_1 (0x1.62e43p-7f)
#define FF_EXP_STEP_2 (-0x1.05c61p-35f)
#define FF_EXP_STEP_3 (-0x1.950d88p-60f)
#define FF_EXP_INVERSE_STEP (0x1.715476p+6f)

#define FF_EXP_TERMS 5
#define FF_EXP_WIDE_TERMS 3

/* 1 / n! */
FPMAP_INLINE ff_t ff_inverse_factorial(int n)
{
    static const ff_t table[6] = {
        {0x1p+0f, 0x0p+0f},
        {0x1p+0f, 0x0p+0f},
        {0x1p-1f, 0x0p+0f},
        {0x1.555556p-3f, -0x1.555556p-28f},
        {0x1.555556p-5f, -0x1.555556p-30f},
        {0x1.111112p-7f, -0x1.dddddep-32f},
    };
    return table[n];
}

/* 2^(n / 64) */
FPMAP_INLINE ff_t ff_exp2_fraction(int n)
{
    static const ff_t table[64] = {
        {0x1p+0f, 0x0p+0f},
        {0x1.02c9a4p+0f, -0x1.887fap-28f},
        {0x1.059b0ep+0f, -0x1.9d4f52p-25f},
        {0x1.087452p+0f, -0x1.e2990ep-26f},
        {0x1.0b5586p+0f, 0x1.9f3122p-25f},
        {0x1.0e3ec4p+0f, -0x1.a585ccp-25f},
        {0x1.11301ep+0f, -0x1.fdb496p-25f},
        {0x1.1429aap+0f, 0x1.d525bcp-25f},
        {0x1.172b84p+0f, -0x1.c15742p-27f},
        {0x1.1a35bep+0f, 0x1.6df96ep-25f},
        {0x1.1d4874p+0f, -0x1.d2e8cap-25f},
        {0x1.2063b8p+0f, 0x1.0c519ap-25f},
        {0x1.2387a6p+0f, 0x1.ceac48p-25f},
        {0x1.26b456p+0f, 0x1.789f38p-26f},
        {0x1.29e9ep+0f, -0x1.5c0424p-25f},
        {0x1.2d285ap+0f, 0x1.b900c2p-26f},
        {0x1.306fep+0f, 0x1.4636e2p-25f},
        {0x1.33c08cp+0f, -0x1.b37d2p-25f},
        {0x1.371a74p+0f, -0x1.18aac6p-25f},
        {0x1.3a7db4p+0f, -0x1.634c02p-25f},
        {0x1.3dea64p+0f, 0x1.824684p-25f},
        {0x1.4160a2p+0f, 0x1.f72e2ap-28f},
        {0x1.44e086p+0f, 0x1.8624b4p-30f},
        {0x1.486a2cp+0f, -0x1.47d866p-25f},
        {0x1.4bfdaep+0f, -0x1.593abcp-25f},
        {0x1.4f9b28p+0f, -0x1.2c5a6cp-25f},
        {0x1.5342b6p+0f, -0x1.2c561p-25f},
        {0x1.56f474p+0f, -0x1.295b04p-25f},
        {0x1.5ab07ep+0f, -0x1.5bd5ecp-27f},
        {0x1.5e76f2p+0f, -0x1.4a5bd6p-25f},
        {0x1.6247ecp+0f, -0x1.f8b55p-25f},
        {0x1.662388p+0f, 0x1.2a9112p-27f},
        {0x1.6a09e6p+0f, 0x1.9fcef4p-26f},
        {0x1.6dfb24p+0f, -0x1.cd72e8p-27f},
        {0x1.71f75ep+0f, 0x1.1d8beep-25f},
        {0x1.75feb6p+0f, -0x1.37b306p-25f},
        {0x1.7a1148p+0f, -0x1.829fdp-25f},
        {0x1.7e2f34p+0f, -0x1.261634p-25f},
        {0x1.82589ap+0f, -0x1.accc7cp-26f},
        {0x1.868d9ap+0f, -0x1.2edb44p-26f},
        {0x1.8ace54p+0f, 0x1.15506ep-27f},
        {0x1.8f1aeap+0f, -0x1.baa232p-26f},
        {0x1.93737cp+0f, -0x1.e64744p-25f},
        {0x1.97d82ap+0f, -0x1.0d8d84p-31f},
        {0x1.9c4918p+0f, 0x1.51f848p-27f},
        {0x1.a0c668p+0f, -0x1.2886a6p-26f},
        {0x1.a5503cp+0f, -0x1.b83b54p-25f},
        {0x1.a9e6b6p+0f, -0x1.50c048p-25f},
        {0x1.ae89fap+0f, -0x1.a94b14p-26f},
        {0x1.b33a2cp+0f, -0x1.ec3a82p-26f},
        {0x1.b7f77p+0f, -0x1.a09438p-25f},
        {0x1.bcc1eap+0f, -0x1.f687c6p-25f},
        {0x1.c199bep+0f, -0x1.3d56b2p-27f},
        {0x1.c67f12p+0f, 0x1.cafa2ap-25f},
        {0x1.cb720ep+0f, -0x1.8837ccp-27f},
        {0x1.d072d4p+0f, 0x1.40f13p-25f},
        {0x1.d5818ep+0f, -0x1.822dbcp-27f},
        {0x1.da9e6p+0f, 0x1.ed9942p-27f},
        {0x1.dfc974p+0f, -0x1.908c94p-25f},
        {0x1.e502eep+0f, 0x1.e2cffep-26f},
        {0x1.ea4afap+0f, 0x1.52486cp-27f},
        {0x1.efa1bep+0f, 0x1.cc2b44p-25f},
        {0x1.f50766p+0f, -0x1.246ebp-26f},
        {0x1.fa7c18p+0f, 0x1.9e90d8p-28f},
    };
    return table[n];
}
