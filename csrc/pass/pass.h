// A pass that has been checked, and so cannot fail.
#pragma once

#include "pass/volumes.h"

typedef struct {
    Target *target;
    View view;
    bool clears;
    Clear clear;
    const Draw *draws;
    size_t draw_count;
    VolumeDraw *volumes;
    DepthChange depth;
    Workspace workspace;
} Pass;

// For a pass whose fields are set up to its volumes.
void pass_plan(Pass *pass);

// Takes the working memory of a planned pass from `layout`.
void pass_lay_out(Pass *pass, Layout *layout, int threads);

void pass_run(Pass *pass);
