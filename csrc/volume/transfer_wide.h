// A transfer's channels at a vector of values.
#pragma once

#include "base/wide.h"
#include "volume/transfer.h"

// As transfer_sample, from all of the points. Any value is safe, even NaN.
INLINE void transfer_lookup(const Transfer *transfer, wfloat value, wfloat channels[4]) {
    const TransferIndex *index = &transfer->index;
    value = wf_clamp(value, wf(-1e38F), wf(1e38F));
    wfloat bucket = (value - index->low) * index->buckets_per_value;
    wint found =
        wi_gather(index->buckets, wf_truncate(wf_clamp(bucket, wf(0), wf((float)(index->bucket_count - 1)))));
    for (int stride = index->first_stride; stride > 0; stride /= 2)
        found = wi_select(wf_le(wf_gather(index->starts, found + stride), value), found + stride, found);

    enum { STRIDE = sizeof(TransferSegment) / sizeof(float), FROM = 0, INVERSE_WIDTH };
    uint32_t segments[LANES];
    wfloat start[4], change[4], place[4];
    wi_store(segments, found);
    wf_gather4(index->segments->start, segments, STRIDE, start);
    wf_gather4(index->segments->change, segments, STRIDE, change);
    wf_gather4(&index->segments->from, segments, STRIDE, place);
    wfloat along = wf_min((value - place[FROM]) * place[INVERSE_WIDTH], wf(1));
    UNROLL for (int c = 0; c < 4; c++) {
        channels[c] = wf_fma(along, change[c], start[c]);
    }
}
