#ifndef APPS_PARTICLES_PARTICLES_H
#define APPS_PARTICLES_PARTICLES_H

#include "apps/app.h"

extern const App nbody_app;
extern const App md_app;

#endif
