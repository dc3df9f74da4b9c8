/* A project's sources as links, without what a build in the source folder has left there. Autoconf
 * refuses a folder that has been configured, and Make would take its objects; autoreconf and the
 * rules that remake `configure` write into the view, and so not into the project. */
#ifndef COVLAP_RUN_BUILD_SOURCE_VIEW_H
#define COVLAP_RUN_BUILD_SOURCE_VIEW_H

#include "run/build/build.h"

/* Makes the view, or brings it up to date. */
bool source_view_update(Build *build, const char *view);

#endif
