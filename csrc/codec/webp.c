#include "codec/webp.h"

#ifdef WITHOUT_WEBP
bool decode_webp(Memory *memory, Bytes file, Picture *picture) {
    (void)file, (void)picture;
    return fail_without(memory, "libwebp");
}
#else
#include <webp/decode.h>

bool decode_webp(Memory *memory, Bytes file, Picture *picture) {
    const uint8_t *data = (const uint8_t *)file.data;
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(data, file.size, &features) != VP8_STATUS_OK)
        return fail(memory, "the WebP header is damaged or cut short");
    if (features.has_animation)
        return fail(memory, "it is an animated WebP, and only still ones are read");
    picture->width = (uint32_t)features.width;
    picture->height = (uint32_t)features.height;
    // A lossless picture of one color takes a few bytes, whatever its size.
    if (!check_picture_size(memory, picture, UINT64_MAX))
        return false;
    size_t row_size = (size_t)picture->width * 4;
    uint8_t *pixels = allocate_array(memory, picture->height, row_size);
    picture->pixels = (Bytes){(char *)pixels, picture->height * row_size};
    return WebPDecodeRGBAInto(data, file.size, pixels, picture->pixels.size, (int)row_size) ||
           fail(memory, "the WebP data is damaged or cut short");
}
#endif
