/* The apps suite: real applications, each in every format. */
#ifndef APPS_APPS_H
#define APPS_APPS_H

#include "apps/app.h"
#include "study/suite.h"

extern const Suite apps_suite;

/* Ends with NULL. */
extern const App *const apps[];

/* Adds one application's tasks in the formats that the settings select. */
void apps_plan_one(Plan *plan, const App *app, const Settings *settings, const System *system,
                   bool sweeps, const DeviceInfo *device);

#endif
