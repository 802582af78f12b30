#ifndef APPS_LU_LU_H
#define APPS_LU_LU_H

#include "apps/app.h"

extern const App lu_app;

#endif
