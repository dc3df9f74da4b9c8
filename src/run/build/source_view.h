/* Puts a project's files in its build folder, to be configured and built in place there. Many
 * projects and their tests work no other way, and nothing that they write reaches the project.
 * C and C++ sources are links, so that reports name them by their own paths. The rest are copies.
 * What the user's own build has left among the sources stays out. */
#ifndef COVLAP_RUN_BUILD_SOURCE_VIEW_H
#define COVLAP_RUN_BUILD_SOURCE_VIEW_H

#include "run/build/build.h"

/* Makes the view, or brings it up to date. */
bool source_view_update(Build *build);

#endif
