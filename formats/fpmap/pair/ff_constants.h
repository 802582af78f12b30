/* Written by formats/generate/constants.c. To change it, run `make constants`. */

/* ln2 / 64 and pi / 2, in three words each. */
#define FF_EXP_STEP_1 (0x1.62e43p-7f)
#define FF_EXP_STEP_2 (-0x1.05c61p-35f)
#define FF_EXP_STEP_3 (-0x1.950d88p-60f)
#define FF_HALF_PI_1 (0x1.921fb6p+0f)
#define FF_HALF_PI_2 (-0x1.777a5cp-25f)
#define FF_HALF_PI_3 (-0x1.ee59dap-50f)

#define FF_FIRST_LOG_STEP 46
#define FF_EXP_TERMS 5
#define FF_EXP_WIDE_TERMS 3
#define FF_TRIG_TERMS 8
#define FF_TRIG_WIDE_TERMS 5
#define FF_ARC_TERMS 3
#define FF_ARC_WIDE_TERMS 1

/* 1 / n! */
FPMAP_INLINE const ff_t *ff_inverse_factorial(void)
{
    static const ff_t table[16] = {
        {0x1p+0f, 0x0p+0f},
        {0x1p+0f, 0x0p+0f},
        {0x1p-1f, 0x0p+0f},
        {0x1.555556p-3f, -0x1.555556p-28f},
        {0x1.555556p-5f, -0x1.555556p-30f},
        {0x1.111112p-7f, -0x1.dddddep-32f},
        {0x1.6c16c2p-10f, -0x1.27d27ep-35f},
        {0x1.a01a02p-13f, -0x1.7f97fap-39f},
        {0x1.a01a02p-16f, -0x1.7f97fap-42f},
        {0x1.71de3ap-19f, 0x1.55b1ccp-45f},
        {0x1.27e4fcp-22f, -0x1.10ec14p-47f},
        {0x1.ae6456p-26f, 0x1.fd5138p-52f},
        {0x1.1eed8ep-29f, 0x1.ff1b12p-54f},
        {0x1.612462p-33f, -0x1.8af25ep-58f},
        {0x1.93974ap-37f, 0x1.180f94p-62f},
        {0x1.ae7f3ep-41f, 0x1.ccee08p-67f},
    };
    return table;
}

/* 1 / (2n + 1) */
FPMAP_INLINE const ff_t *ff_inverse_odd(void)
{
    static const ff_t table[4] = {
        {0x1p+0f, 0x0p+0f},
        {0x1.555556p-2f, -0x1.555556p-27f},
        {0x1.99999ap-3f, -0x1.99999ap-29f},
        {0x1.24924ap-3f, -0x1.b6db6ep-28f},
    };
    return table;
}

/* 2^(n / 64) */
FPMAP_INLINE const ff_t *ff_exp2_fraction(void)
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
    return table;
}

/* log((FIRST_LOG_STEP + n) / 64) */
FPMAP_INLINE const ff_t *ff_log_fraction(void)
{
    static const ff_t table[47] = {
        {-0x1.522aep-2f, -0x1.ce28f6p-28f},
        {-0x1.3c2528p-2f, 0x1.1999dp-27f},
        {-0x1.269622p-2f, 0x1.d9648ep-27f},
        {-0x1.1178e8p-2f, -0x1.13f23ep-29f},
        {-0x1.f991c6p-3f, -0x1.96767p-28f},
        {-0x1.d1038p-3f, 0x1.b3543p-28f},
        {-0x1.a93ed4p-3f, 0x1.ba930ep-30f},
        {-0x1.823c16p-3f, -0x1.5468fp-29f},
        {-0x1.5bf406p-3f, -0x1.6a87b6p-28f},
        {-0x1.365fccp-3f, 0x1.fd4dfep-28f},
        {-0x1.1178e8p-3f, -0x1.13f23ep-30f},
        {-0x1.da7276p-4f, -0x1.c22352p-31f},
        {-0x1.9335e6p-4f, 0x1.535b3cp-31f},
        {-0x1.4d3116p-4f, 0x1.6fc0aap-31f},
        {-0x1.08598cp-4f, 0x1.4c38cp-29f},
        {-0x1.894aa2p-5f, 0x1.6c0998p-30f},
        {-0x1.0415d8p-5f, -0x1.3ce888p-30f},
        {-0x1.020566p-6f, 0x1.db29eep-32f},
        {0x0p+0f, 0x0p+0f},
        {0x1.fc0a8cp-7f, -0x1.e07f84p-32f},
        {0x1.f829bp-6f, 0x1.cf066p-31f},
        {0x1.77459p-5f, -0x1.39a46p-30f},
        {0x1.f0a30cp-5f, 0x1.162a66p-37f},
        {0x1.341d7ap-4f, -0x1.3c85c6p-29f},
        {0x1.6f0d28p-4f, 0x1.5cad6ap-29f},
        {0x1.a926d4p-4f, -0x1.6d4aa8p-30f},
        {0x1.e27076p-4f, 0x1.c55e5cp-29f},
        {0x1.0d77e8p-3f, -0x1.97b8d4p-30f},
        {0x1.29553p-3f, -0x1.f802b8p-29f},
        {0x1.44d2b6p-3f, 0x1.996fa4p-28f},
        {0x1.5ff308p-3f, -0x1.eb0d86p-28f},
        {0x1.7ab89p-3f, 0x1.086c84p-30f},
        {0x1.9525aap-3f, -0x1.85d4a6p-30f},
        {0x1.af3c94p-3f, 0x1.d017fep-28f},
        {0x1.c8ff7cp-3f, 0x1.e6a688p-29f},
        {0x1.e27076p-3f, 0x1.c55e5cp-28f},
        {0x1.fb9186p-3f, 0x1.abc7c6p-28f},
        {0x1.0a324ep-2f, 0x1.39c872p-29f},
        {0x1.1675cap-2f, 0x1.7574c2p-27f},
        {0x1.22942p-2f, -0x1.0c21a6p-28f},
        {0x1.2e8e2cp-2f, -0x1.47b8b4p-28f},
        {0x1.3a64c6p-2f, -0x1.52d742p-27f},
        {0x1.4618bcp-2f, 0x1.0e2f62p-29f},
        {0x1.51aad8p-2f, 0x1.cb7e0cp-28f},
        {0x1.5d1bdcp-2f, -0x1.4fec6cp-31f},
        {0x1.686c82p-2f, -0x1.64eb52p-30f},
        {0x1.739d8p-2f, -0x1.2886p-27f},
    };
    return table;
}

/* atan(n / 64) */
FPMAP_INLINE const ff_t *ff_atan_fraction(void)
{
    static const ff_t table[65] = {
        {0x0p+0f, 0x0p+0f},
        {0x1.fff556p-7f, -0x1.11235ap-33f},
        {0x1.ffd55cp-6f, -0x1.15a276p-32f},
        {0x1.7fb818p-5f, 0x1.0c368ap-31f},
        {0x1.ff55bcp-5f, -0x1.1a6042p-30f},
        {0x1.3f59fp-4f, 0x1.cf8ab4p-29f},
        {0x1.7ee182p-4f, 0x1.80bc44p-30f},
        {0x1.be39ecp-4f, -0x1.90f83cp-32f},
        {0x1.fd5baap-4f, -0x1.54f424p-30f},
        {0x1.1e1fbp-3f, -0x1.3ef236p-29f},
        {0x1.3d6eeep-3f, 0x1.18cc4ep-28f},
        {0x1.5c9812p-3f, -0x1.c13d96p-31f},
        {0x1.7b97b4p-3f, 0x1.79cb6p-28f},
        {0x1.9a6a8ep-3f, 0x1.2d90c4p-28f},
        {0x1.b90d76p-3f, -0x1.adb3ecp-28f},
        {0x1.d77d5ep-3f, -0x1.bf5194p-32f},
        {0x1.f5b76p-3f, -0x1.b4dfc8p-29f},
        {0x1.09dc5ap-2f, -0x1.04f394p-27f},
        {0x1.18bf5ap-2f, 0x1.85f8bcp-29f},
        {0x1.278372p-2f, 0x1.5fbd16p-32f},
        {0x1.362774p-2f, -0x1.1f0286p-27f},
        {0x1.44aa44p-2f, -0x1.27aa1ep-27f},
        {0x1.530adap-2f, -0x1.ab8caep-28f},
        {0x1.61484p-2f, 0x1.84e7fp-29f},
        {0x1.6f6194p-2f, 0x1.e4defp-30f},
        {0x1.7d5604p-2f, 0x1.6c767ep-27f},
        {0x1.8b24d4p-2f, -0x1.ad7936p-28f},
        {0x1.98cd54p-2f, 0x1.535ac6p-28f},
        {0x1.a64eecp-2f, 0x1.e611fep-29f},
        {0x1.b3a912p-2f, -0x1.2cd1cap-29f},
        {0x1.c0db4cp-2f, 0x1.29d93ep-27f},
        {0x1.cde534p-2f, 0x1.9609a8p-29f},
        {0x1.dac67p-2f, 0x1.586ed4p-28f},
        {0x1.e77eb8p-2f, -0x1.d14b98p-31f},
        {0x1.f40ddp-2f, 0x1.6a8282p-27f},
        {0x1.0039c8p-1f, -0x1.87cb7ep-26f},
        {0x1.0657eap-1f, -0x1.6499e6p-26f},
        {0x1.0c6146p-1f, -0x1.292f0ap-27f},
        {0x1.1255dap-1f, -0x1.010b56p-27f},
        {0x1.1835a8p-1f, 0x1.17cf82p-26f},
        {0x1.1e00bap-1f, 0x1.7bdfd6p-26f},
        {0x1.23b71ep-1f, 0x1.664f36p-28f},
        {0x1.2958e6p-1f, -0x1.b3dc74p-27f},
        {0x1.2ee628p-1f, 0x1.01b2f2p-27f},
        {0x1.345f02p-1f, -0x1.98e422p-28f},
        {0x1.39c392p-1f, -0x1.95f474p-28f},
        {0x1.3f13fcp-1f, -0x1.d85a42p-27f},
        {0x1.445066p-1f, -0x1.21a92ap-27f},
        {0x1.4978fap-1f, 0x1.934f7p-28f},
        {0x1.4e8de6p-1f, -0x1.1244fep-27f},
        {0x1.538f58p-1f, -0x1.1dbe78p-27f},
        {0x1.587d82p-1f, -0x1.19a08ap-30f},
        {0x1.5d5898p-1f, 0x1.c5a6c6p-27f},
        {0x1.6220d2p-1f, -0x1.d4508ep-26f},
        {0x1.66d664p-1f, -0x1.b707dep-27f},
        {0x1.6b798ap-1f, -0x1.be984cp-26f},
        {0x1.700a7cp-1f, 0x1.5e118cp-27f},
        {0x1.748978p-1f, 0x1.f751c2p-26f},
        {0x1.78f6bcp-1f, -0x1.51675p-28f},
        {0x1.7d5282p-1f, 0x1.13f412p-26f},
        {0x1.819d0cp-1f, -0x1.1d4eb6p-26f},
        {0x1.85d696p-1f, -0x1.1267a8p-26f},
        {0x1.89ff6p-1f, -0x1.501c1p-30f},
        {0x1.8e17aap-1f, 0x1.33980cp-26f},
        {0x1.921fb6p-1f, -0x1.777a5cp-26f},
    };
    return table;
}
