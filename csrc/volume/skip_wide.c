#include "volume/skip_wide.h"

#include "volume/march_wide.h"

// Each jump waits for the one before, so the vectors take turns.
void WIDE(approach)(const VolumeView *view, Rays rays[], int count) {
    if (view->style.mode == VOLUME_MAX || view->style.mode == VOLUME_SLICE)
        return;
    wfloat t[MAX_APPROACHING];
    int moving[MAX_APPROACHING];
    for (int i = 0; i < count; i++) {
        t[i] = rays[i].enter;
        moving[i] = i;
    }
    for (int left = count; left > 0;) {
        int kept = 0;
        for (int k = 0; k < left; k++) {
            int i = moving[k];
            moving[kept] = i;
            kept += jump(view, &rays[i], rays[i].exit, mask_from_bits(ALL_LANES), &t[i]);
        }
        left = kept;
    }
    for (int i = 0; i < count; i++)
        rays[i].enter = landing(rays[i].enter, t[i], rays[i].exit);
}

wfloat WIDE(skip_clear)(const VolumeView *view, const Rays *rays, wfloat start, wfloat end) {
    return skip_empty_space(view, rays, start, end, mask_from_bits(ALL_LANES));
}
