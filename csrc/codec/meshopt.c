#include "codec/meshopt.h"

#ifdef WITHOUT_MESHOPT
bool decode_meshopt(Memory *memory, const MeshoptView *view, Buffer *out) {
    (void)view, (void)out;
    return fail_without(memory, "libmeshoptimizer");
}
#else
#include <meshoptimizer.h>

#define UNKNOWN_VERSION (-1)

// The library asserts these.
static bool is_valid(const MeshoptView *view) {
    size_t stride = view->stride;
    if (view->mode != MESHOPT_ATTRIBUTES)
        return (stride == 2 || stride == 4) && view->filter == MESHOPT_UNFILTERED &&
               (view->mode == MESHOPT_INDICES || view->count % 3 == 0);
    if (view->filter == MESHOPT_OCTAHEDRAL || view->filter == MESHOPT_QUATERNION)
        return stride == 8 || (stride == 4 && view->filter == MESHOPT_OCTAHEDRAL);
    return stride > 0 && stride <= 256 && stride % 4 == 0;
}

bool decode_meshopt(Memory *memory, const MeshoptView *view, Buffer *out) {
    if (!is_valid(view))
        return fail(memory, "its count, stride, mode and filter do not go together");
    void *to = buffer_add(memory, out, view->count * view->stride);
    int status = (view->mode == MESHOPT_ATTRIBUTES  ? meshopt_decodeVertexBuffer
                  : view->mode == MESHOPT_TRIANGLES ? meshopt_decodeIndexBuffer
                                                    : meshopt_decodeIndexSequence)(
        to, view->count, view->stride, (const unsigned char *)view->data.data, view->data.size);
    if (status == UNKNOWN_VERSION)
        return fail(memory, "its data is damaged, or needs a newer libmeshoptimizer than %d.%d",
                    MESHOPTIMIZER_VERSION / 1000, MESHOPTIMIZER_VERSION % 1000 / 10);
    if (status != 0)
        return fail(memory, "its meshopt data is damaged");
    if (view->filter == MESHOPT_OCTAHEDRAL)
        meshopt_decodeFilterOct(to, view->count, view->stride);
    else if (view->filter == MESHOPT_QUATERNION)
        meshopt_decodeFilterQuat(to, view->count, view->stride);
    else if (view->filter == MESHOPT_EXPONENTIAL)
        meshopt_decodeFilterExp(to, view->count, view->stride);
    return true;
}
#endif
