#include "apps/particles/particles.h"
static const char *const variants[] = {"default", NULL};
static void plan(Plan *p, const Settings *s, const Format *f, const System *y, bool w,
                 const DeviceInfo *d)
{
    (void)p, (void)s, (void)f, (void)y, (void)w, (void)d;
}
const App nbody_app = {"nbody", "", variants, NULL, plan};
const App md_app = {"md", "", variants, NULL, plan};
