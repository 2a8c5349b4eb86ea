// A pass that has been checked, and so cannot fail.
#pragma once

#include "pass/media.h"

typedef struct {
    Target *target;
    View view;
    bool clears;
    Clear clear;
    const Draw *draws;
    size_t draw_count;
    VolumeDraw *volumes;

    size_t sorted_end; // the draws from here on lie over the sorted ones and the volumes
    bool has_layers;   // some draws are sorted
    bool sorts_tints;  // and some of those have a tint
    DepthChange depth;
    Media media;
    Workspace workspace;
} Pass;

// For a pass whose fields are set up to its volumes.
void pass_plan(Pass *pass);

// Takes the working memory of a planned pass from `layout`.
void pass_lay_out(Pass *pass, Layout *layout, int threads);

void pass_run(Pass *pass);
