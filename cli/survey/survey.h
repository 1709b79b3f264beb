// The profiles of all the assets that a command line names, in files, folders or packs.
#pragma once

#include "core/asset_options.h"
#include "survey/patterns.h"

#include <berth/content.h>

typedef struct surveyed {
    char *shown;            // as the user would type it
    char *path;             // for berth
    berth_profile *profile; // NULL if that failed
    berth_content *content; // where a command has read it; survey_free closes it
    char *error;
    char *log;  // the classification's lines, for a file that was named itself
    bool named; // rather than found in a folder or pack
    bool is_image;
    size_t outer;  // the bytes of `shown` that lead to the folder or pack that it was found in
    bool excluded; // by --exclude, and so is not listed
    bool belongs;  // to another asset, and so is not listed
} surveyed;

static inline bool is_complete(const surveyed *asset) {
    return asset->profile && asset->profile->accuracy != BERTH_ACCURACY_INCOMPLETE;
}

// A model or picture in a folder that is of no kind that a folder stands for.
typedef struct other_file {
    char *path;
    const char *cause;
} other_file;

typedef struct survey {
    const arguments *arguments;
    const berth_profile_desc *desc;
    berth_files *files;
    ARRAY(surveyed) assets;        // in the order named, and within a folder by path
    ARRAY(char *) places;          // the real paths of what was named
    ARRAY(char *) folders;         // and packs, that were named, as their assets' `shown` starts
    ARRAY(other_file) passed_over; // by path
    patterns excluded;
} survey;

// Wording an asset's `log` is a tenth of the work of profiling a small one.
typedef enum survey_logs {
    WITHOUT_LOGS,
    WITH_LOGS
} survey_logs;

// False after reporting wrong usage, such as an output that is one of the files. `desc` must
// outlive the survey.
bool survey_run(survey *survey, const arguments *arguments, const char *const *paths,
                size_t path_count, const berth_profile_desc *desc, survey_logs logs);
void survey_free(survey *survey);

// Reports an asset's error or warnings. STATUS_UNREADABLE if it failed or is incomplete.
exit_status survey_report(const survey *survey, const surveyed *asset);

// Warns of the files that were passed over, and of patterns that excluded nothing.
void survey_report_left_out(const survey *survey);

// Whether a file, by berth's path for it, lies under what was named.
bool survey_covers(const survey *survey, const char *path);
