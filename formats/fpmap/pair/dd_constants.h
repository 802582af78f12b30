/* Written by formats/generate/constants.c. To change it, run `make constants`. */

/* ln2 / 64 and pi / 2, in three words each. */
#define DD_EXP_STEP_1 (0x1.62e42fefa39efp-7)
#define DD_EXP_STEP_2 (0x1.abc9e3b39803fp-62)
#define DD_EXP_STEP_3 (0x1.7b57a079a1934p-117)
#define DD_HALF_PI_1 (0x1.921fb54442d18p+0)
#define DD_HALF_PI_2 (0x1.1a62633145c07p-54)
#define DD_HALF_PI_3 (-0x1.f1976b7ed8fbcp-110)

#define DD_FIRST_LOG_STEP 46
#define DD_EXP_TERMS 11
#define DD_EXP_WIDE_TERMS 6
#define DD_TRIG_TERMS 14
#define DD_TRIG_WIDE_TERMS 9
#define DD_ARC_TERMS 7
#define DD_ARC_WIDE_TERMS 3

/* 1 / n! */
FPMAP_INLINE const dd_t *dd_inverse_factorial(void)
{
    static const dd_t table[28] = {
        {0x1p+0, 0x0p+0},
        {0x1p+0, 0x0p+0},
        {0x1p-1, 0x0p+0},
        {0x1.5555555555555p-3, 0x1.5555555555555p-57},
        {0x1.5555555555555p-5, 0x1.5555555555555p-59},
        {0x1.1111111111111p-7, 0x1.1111111111111p-63},
        {0x1.6c16c16c16c17p-10, -0x1.f49f49f49f49fp-65},
        {0x1.a01a01a01a01ap-13, 0x1.a01a01a01a01ap-73},
        {0x1.a01a01a01a01ap-16, 0x1.a01a01a01a01ap-76},
        {0x1.71de3a556c734p-19, -0x1.c154f8ddc6cp-73},
        {0x1.27e4fb7789f5cp-22, 0x1.cbbc05b4fa99ap-76},
        {0x1.ae64567f544e4p-26, -0x1.c062e06d1f209p-80},
        {0x1.1eed8eff8d898p-29, -0x1.2aec959e14c06p-83},
        {0x1.6124613a86d09p-33, 0x1.f28e0cc748ebep-87},
        {0x1.93974a8c07c9dp-37, 0x1.05d6f8a2efd1fp-92},
        {0x1.ae7f3e733b81fp-41, 0x1.1d8656b0ee8cbp-97},
        {0x1.ae7f3e733b81fp-45, 0x1.1d8656b0ee8cbp-101},
        {0x1.952c77030ad4ap-49, 0x1.ac981465ddc6cp-103},
        {0x1.6827863b97d97p-53, 0x1.eec01221a8b0bp-107},
        {0x1.2f49b46814157p-57, 0x1.2650f61dbdcb4p-112},
        {0x1.e542ba4020225p-62, 0x1.ea72b4afe3c2fp-120},
        {0x1.71b8ef6dcf572p-66, -0x1.d043ae40c4647p-120},
        {0x1.0ce396db7f853p-70, -0x1.aebcdbd20331cp-124},
        {0x1.761b41316381ap-75, -0x1.3423c7d91404fp-130},
        {0x1.f2cf01972f578p-80, -0x1.9ada5fcc1ab14p-135},
        {0x1.3f3ccdd165fa9p-84, -0x1.58ddadf344487p-139},
        {0x1.88e85fc6a4e5ap-89, -0x1.71c37ebd1654p-143},
        {0x1.d1ab1c2dccea3p-94, 0x1.054d0c78aea14p-149},
    };
    return table;
}

/* 1 / (2n + 1) */
FPMAP_INLINE const dd_t *dd_inverse_odd(void)
{
    static const dd_t table[8] = {
        {0x1p+0, 0x0p+0},
        {0x1.5555555555555p-2, 0x1.5555555555555p-56},
        {0x1.999999999999ap-3, -0x1.999999999999ap-57},
        {0x1.2492492492492p-3, 0x1.2492492492492p-57},
        {0x1.c71c71c71c71cp-4, 0x1.c71c71c71c71cp-58},
        {0x1.745d1745d1746p-4, -0x1.745d1745d1746p-59},
        {0x1.3b13b13b13b14p-4, -0x1.3b13b13b13b14p-58},
        {0x1.1111111111111p-4, 0x1.1111111111111p-60},
    };
    return table;
}

/* 2^(n / 64) */
FPMAP_INLINE const dd_t *dd_exp2_fraction(void)
{
    static const dd_t table[64] = {
        {0x1p+0, 0x0p+0},
        {0x1.02c9a3e778061p+0, -0x1.19083535b085dp-56},
        {0x1.059b0d3158574p+0, 0x1.d73e2a475b465p-55},
        {0x1.0874518759bc8p+0, 0x1.186be4bb284ffp-57},
        {0x1.0b5586cf9890fp+0, 0x1.8a62e4adc610bp-54},
        {0x1.0e3ec32d3d1a2p+0, 0x1.03a1727c57b53p-59},
        {0x1.11301d0125b51p+0, -0x1.6c51039449b3ap-54},
        {0x1.1429aaea92dep+0, -0x1.32fbf9af1369ep-54},
        {0x1.172b83c7d517bp+0, -0x1.19041b9d78a76p-55},
        {0x1.1a35beb6fcb75p+0, 0x1.e5b4c7b4968e4p-55},
        {0x1.1d4873168b9aap+0, 0x1.e016e00a2643cp-54},
        {0x1.2063b88628cd6p+0, 0x1.dc775814a8495p-55},
        {0x1.2387a6e756238p+0, 0x1.9b07eb6c70573p-54},
        {0x1.26b4565e27cddp+0, 0x1.2bd339940e9d9p-55},
        {0x1.29e9df51fdee1p+0, 0x1.612e8afad1255p-55},
        {0x1.2d285a6e4030bp+0, 0x1.0024754db41d5p-54},
        {0x1.306fe0a31b715p+0, 0x1.6f46ad23182e4p-55},
        {0x1.33c08b26416ffp+0, 0x1.32721843659a6p-54},
        {0x1.371a7373aa9cbp+0, -0x1.63aeabf42eae2p-54},
        {0x1.3a7db34e59ff7p+0, -0x1.5e436d661f5e3p-56},
        {0x1.3dea64c123422p+0, 0x1.ada0911f09ebcp-55},
        {0x1.4160a21f72e2ap+0, -0x1.ef3691c309278p-58},
        {0x1.44e086061892dp+0, 0x1.89b7a04ef80dp-59},
        {0x1.486a2b5c13cdp+0, 0x1.3c1a3b69062fp-56},
        {0x1.4bfdad5362a27p+0, 0x1.d4397afec42e2p-56},
        {0x1.4f9b2769d2ca7p+0, -0x1.4b309d25957e3p-54},
        {0x1.5342b569d4f82p+0, -0x1.07abe1db13cadp-55},
        {0x1.56f4736b527dap+0, 0x1.9bb2c011d93adp-54},
        {0x1.5ab07dd485429p+0, 0x1.6324c054647adp-54},
        {0x1.5e76f15ad2148p+0, 0x1.ba6f93080e65ep-54},
        {0x1.6247eb03a5585p+0, -0x1.383c17e40b497p-54},
        {0x1.6623882552225p+0, -0x1.bb60987591c34p-54},
        {0x1.6a09e667f3bcdp+0, -0x1.bdd3413b26456p-54},
        {0x1.6dfb23c651a2fp+0, -0x1.bbe3a683c88abp-57},
        {0x1.71f75e8ec5f74p+0, -0x1.16e4786887a99p-55},
        {0x1.75feb564267c9p+0, -0x1.0245957316dd3p-54},
        {0x1.7a11473eb0187p+0, -0x1.41577ee04992fp-55},
        {0x1.7e2f336cf4e62p+0, 0x1.05d02ba15797ep-56},
        {0x1.82589994cce13p+0, -0x1.d4c1dd41532d8p-54},
        {0x1.868d99b4492edp+0, -0x1.fc6f89bd4f6bap-54},
        {0x1.8ace5422aa0dbp+0, 0x1.6e9f156864b27p-54},
        {0x1.8f1ae99157736p+0, 0x1.5cc13a2e3976cp-55},
        {0x1.93737b0cdc5e5p+0, -0x1.75fc781b57ebcp-57},
        {0x1.97d829fde4e5p+0, -0x1.d185b7c1b85d1p-54},
        {0x1.9c49182a3f09p+0, 0x1.c7c46b071f2bep-56},
        {0x1.a0c667b5de565p+0, -0x1.359495d1cd533p-54},
        {0x1.a5503b23e255dp+0, -0x1.d2f6edb8d41e1p-54},
        {0x1.a9e6b5579fdbfp+0, 0x1.0fac90ef7fd31p-54},
        {0x1.ae89f995ad3adp+0, 0x1.7a1cd345dcc81p-54},
        {0x1.b33a2b84f15fbp+0, -0x1.2805e3084d708p-57},
        {0x1.b7f76f2fb5e47p+0, -0x1.5584f7e54ac3bp-56},
        {0x1.bcc1e904bc1d2p+0, 0x1.23dd07a2d9e84p-55},
        {0x1.c199bdd85529cp+0, 0x1.11065895048ddp-55},
        {0x1.c67f12e57d14bp+0, 0x1.2884dff483cadp-54},
        {0x1.cb720dcef9069p+0, 0x1.503cbd1e949dbp-56},
        {0x1.d072d4a07897cp+0, -0x1.cbc3743797a9cp-54},
        {0x1.d5818dcfba487p+0, 0x1.2ed02d75b3707p-55},
        {0x1.da9e603db3285p+0, 0x1.c2300696db532p-54},
        {0x1.dfc97337b9b5fp+0, -0x1.1a5cd4f184b5cp-54},
        {0x1.e502ee78b3ff6p+0, 0x1.39e8980a9cc8fp-55},
        {0x1.ea4afa2a490dap+0, -0x1.e9c23179c2893p-54},
        {0x1.efa1bee615a27p+0, 0x1.dc7f486a4b6bp-54},
        {0x1.f50765b6e454p+0, 0x1.9d3e12dd8a18bp-54},
        {0x1.fa7c1819e90d8p+0, 0x1.74853f3a5931ep-55},
    };
    return table;
}

/* log((FIRST_LOG_STEP + n) / 64) */
FPMAP_INLINE const dd_t *dd_log_fraction(void)
{
    static const dd_t table[47] = {
        {-0x1.522ae0738a3d8p-2, 0x1.8f7e9b38a6979p-57},
        {-0x1.3c25277333184p-2, 0x1.2ad27e50a8ec6p-56},
        {-0x1.269621134db92p-2, -0x1.e0efadd9db02bp-56},
        {-0x1.1178e8227e47cp-2, 0x1.0e63a5f01c691p-57},
        {-0x1.f991c6cb3b379p-3, -0x1.f665066f980a2p-57},
        {-0x1.d1037f2655e7bp-3, -0x1.60629242471a2p-57},
        {-0x1.a93ed3c8ad9e3p-3, -0x1.bcafa9de97203p-57},
        {-0x1.823c16551a3c2p-3, 0x1.1232ce70be781p-57},
        {-0x1.5bf406b543db2p-3, 0x1.1f5b44c0df7e7p-61},
        {-0x1.365fcb0159016p-3, -0x1.7d411a5b944adp-58},
        {-0x1.1178e8227e47cp-3, 0x1.0e63a5f01c691p-58},
        {-0x1.da727638446a2p-4, -0x1.401fa71733019p-58},
        {-0x1.9335e5d594989p-4, 0x1.478a85704ccb7p-58},
        {-0x1.4d3115d207eacp-4, -0x1.769f42c7842ccp-58},
        {-0x1.08598b59e3a07p-4, 0x1.dd7009902bf32p-58},
        {-0x1.894aa149fb343p-5, -0x1.a8be97660a23dp-60},
        {-0x1.0415d89e74444p-5, -0x1.c05cf1d753622p-59},
        {-0x1.0205658935847p-6, -0x1.27c8e8416e71fp-60},
        {0x0p+0, 0x0p+0},
        {0x1.fc0a8b0fc03e4p-7, -0x1.83092c59642a1p-62},
        {0x1.f829b0e7833p-6, 0x1.33e3f04f1ef23p-60},
        {0x1.77458f632dcfcp-5, 0x1.18d3ca87b9296p-59},
        {0x1.f0a30c01162a6p-5, 0x1.85f325c5bbacdp-59},
        {0x1.341d7961bd1d1p-4, -0x1.b599f227becbbp-58},
        {0x1.6f0d28ae56b4cp-4, -0x1.906d99184b992p-58},
        {0x1.a926d3a4ad563p-4, 0x1.942f48aa70ea9p-58},
        {0x1.e27076e2af2e6p-4, -0x1.61578001e0162p-60},
        {0x1.0d77e7cd08e59p-3, 0x1.9a5dc5e9030acp-57},
        {0x1.29552f81ff523p-3, 0x1.301771c407dbfp-57},
        {0x1.44d2b6ccb7d1ep-3, 0x1.9f4f6543e1f88p-57},
        {0x1.5ff3070a793d4p-3, -0x1.bc60efafc6f6ep-58},
        {0x1.7ab890210d909p-3, 0x1.be36b2d6a0608p-59},
        {0x1.9525a9cf456b4p-3, 0x1.d904c1d4e2e26p-57},
        {0x1.af3c94e80bff3p-3, -0x1.398cff3641985p-58},
        {0x1.c8ff7c79a9a22p-3, -0x1.4f689f8434012p-57},
        {0x1.e27076e2af2e6p-3, -0x1.61578001e0162p-59},
        {0x1.fb9186d5e3e2bp-3, -0x1.caaae64f21acbp-57},
        {0x1.0a324e27390e3p-2, 0x1.7dcfde8061c03p-56},
        {0x1.1675cababa60ep-2, 0x1.ce63eab883717p-61},
        {0x1.22941fbcf7966p-2, -0x1.76f5eb09628afp-56},
        {0x1.2e8e2bae11d31p-2, -0x1.8f4cdb95ebdf9p-56},
        {0x1.3a64c556945eap-2, -0x1.c68651945f97cp-57},
        {0x1.4618bc21c5ec2p-2, 0x1.f42decdeccf1dp-56},
        {0x1.51aad872df82dp-2, 0x1.3927ac19f55e3p-59},
        {0x1.5d1bdbf5809cap-2, 0x1.4236383dc7fe1p-56},
        {0x1.686c81e9b14afp-2, -0x1.ddea0f7f58e3dp-57},
        {0x1.739d7f6bbd007p-2, -0x1.8c76ceb014b04p-56},
    };
    return table;
}

/* atan(n / 64) */
FPMAP_INLINE const dd_t *dd_atan_fraction(void)
{
    static const dd_t table[65] = {
        {0x0p+0, 0x0p+0},
        {0x1.fff555bbb729bp-7, -0x1.220c39d4dff5p-61},
        {0x1.ffd55bba97625p-6, -0x1.5ec431444912cp-60},
        {0x1.7fb818430da2ap-5, -0x1.86ef8f794f105p-63},
        {0x1.ff55bb72cfdeap-5, -0x1.c934d86d23f1dp-60},
        {0x1.3f59f0e7c559dp-4, 0x1.ac4ce285df847p-58},
        {0x1.7ee182602f10fp-4, -0x1.cfb654c0c3d98p-58},
        {0x1.be39ebe6f07c3p-4, 0x1.f7b8f29a05987p-58},
        {0x1.fd5ba9aac2f6ep-4, -0x1.cd37686760c17p-59},
        {0x1.1e1fafb043727p-3, -0x1.b485914dacf8cp-59},
        {0x1.3d6eee8c6626cp-3, 0x1.61a3b0ce9281bp-57},
        {0x1.5c9811e3ec26ap-3, -0x1.054ab2c010f3dp-58},
        {0x1.7b97b4bce5b02p-3, 0x1.347b0b4f881cap-58},
        {0x1.9a6a8e96c8626p-3, 0x1.cf601e7b4348ep-59},
        {0x1.b90d7529260a2p-3, 0x1.17b10d2e0e5abp-61},
        {0x1.d77d5df205736p-3, 0x1.c648d1534597ep-57},
        {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
        {0x1.09dc597d86362p-2, 0x1.62e47390cb865p-56},
        {0x1.18bf5a30bf178p-2, 0x1.30ca4748b1bf9p-57},
        {0x1.278372057ef46p-2, -0x1.077cdd36dfc81p-56},
        {0x1.362773707ebccp-2, -0x1.963a544b672d8p-57},
        {0x1.44aa436c2af0ap-2, -0x1.5d5e43c55b3bap-56},
        {0x1.530ad9951cd4ap-2, -0x1.2566480884082p-57},
        {0x1.614840309cfe2p-2, -0x1.a725715711fp-56},
        {0x1.6f61941e4def1p-2, -0x1.c63aae6f6e918p-56},
        {0x1.7d5604b63b3f7p-2, 0x1.69c885c2b249ap-56},
        {0x1.8b24d394a1b25p-2, 0x1.b6d0ba3748fa8p-56},
        {0x1.98cd5454d6b18p-2, 0x1.9e6c988fd0a77p-56},
        {0x1.a64eec3cc23fdp-2, -0x1.24dec1b50b7ffp-56},
        {0x1.b3a911da65c6cp-2, 0x1.ae187b1ca504p-56},
        {0x1.c0db4c94ec9fp-2, -0x1.cc1ce70934c34p-56},
        {0x1.cde53432c1351p-2, -0x1.a2cfa4418f1adp-56},
        {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
        {0x1.e77eb7f175a34p-2, 0x1.0e53dc1bf3435p-56},
        {0x1.f40dd0b541418p-2, -0x1.a3992dc382a23p-57},
        {0x1.0039c73c1a40cp-1, -0x1.b32c949c9d593p-55},
        {0x1.0657e94db30dp-1, -0x1.d5b495f6349e6p-56},
        {0x1.0c6145b5b43dap-1, 0x1.974fa13b5404fp-58},
        {0x1.1255d9bfbd2a9p-1, -0x1.2bdaee1c0ee35p-58},
        {0x1.1835a88be7c13p-1, 0x1.c621cec00c301p-55},
        {0x1.1e00babdefeb4p-1, -0x1.928df287a668fp-58},
        {0x1.23b71e2cc9e6ap-1, 0x1.c421c9f38224ep-57},
        {0x1.2958e59308e31p-1, -0x1.09e73b0c6c087p-56},
        {0x1.2ee628406cbcap-1, 0x1.c5d5e9ff0cf8dp-55},
        {0x1.345f01cce37bbp-1, 0x1.1021137c71102p-55},
        {0x1.39c391cd4171ap-1, -0x1.2304331d8bf46p-55},
        {0x1.3f13fb89e96f4p-1, 0x1.ecf8b492644fp-56},
        {0x1.445065b795b56p-1, -0x1.f76d0163f79c8p-56},
        {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
        {0x1.4e8de5bb6ec04p-1, 0x1.4a33dbeb3796cp-55},
        {0x1.538f57b89061fp-1, -0x1.1bb74abda520cp-55},
        {0x1.587d81f732fbbp-1, -0x1.5e5c9d8c5a95p-56},
        {0x1.5d58987169b18p-1, 0x1.0028e4bc5e7cap-57},
        {0x1.6220d115d7b8ep-1, -0x1.2b785350ee8c1p-57},
        {0x1.66d663923e087p-1, -0x1.6ea6febe8bbbap-56},
        {0x1.6b798920b3d99p-1, -0x1.a80386188c50ep-55},
        {0x1.700a7c5784634p-1, -0x1.8c34d25aadef6p-56},
        {0x1.748978fba8e0fp-1, 0x1.7b2a6165884a1p-59},
        {0x1.78f6bbd5d315ep-1, 0x1.406a08980374p-55},
        {0x1.7d528289fa093p-1, 0x1.560821e2f3aa9p-55},
        {0x1.819d0b7158a4dp-1, -0x1.bf76229d3b917p-56},
        {0x1.85d69576cc2c5p-1, 0x1.6b66e7fc8b8c3p-57},
        {0x1.89ff5ff57f1f8p-1, -0x1.55b9a5e177a1bp-55},
        {0x1.8e17aa99cc05ep-1, -0x1.ec182ab042f61p-56},
        {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55},
    };
    return table;
}
