#include "cli/report_profile.h"

#include "analyze/profile/tables.h"
#include "cli/steps/profile.h"
#include "emit/pages/profile.h"

bool report_add_profile(Run *run, const ProfileJoin *join, Site *site) {
    if (!join->profile)
        return true;
    CallView view;
    if (profile_view_build(run, join, &view) != STATUS_DONE)
        return false;
    profile_pages_add(site, &view, name_str(run->root),
                      option_real(run->arguments, OPT_HIGH_RATE, WELL_TESTED_PERCENT));
    call_view_free(&view);
    return true;
}
