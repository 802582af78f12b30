#ifndef APPS_CG_CG_H
#define APPS_CG_CG_H

#include "apps/app.h"

extern const App cg_app;

#endif
