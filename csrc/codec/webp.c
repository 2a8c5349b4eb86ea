// WebP pictures, lossy or lossless.
#include "codec/picture.h"

#ifdef WITHOUT_WEBP
bool open_webp(Decoding *decoding) {
    return fail_without(&decoding->report, "libwebp");
}
#else
#include <webp/decode.h>

static bool decode_webp(Decoding *decoding, void *scratch) {
    (void)scratch;
    const Image *image = decoding->image;
    return WebPDecodeRGBAInto((const uint8_t *)decoding->file.data, decoding->file.size,
                              (uint8_t *)image->pixels, image_bytes(image), 4 * image->width) ||
           fail(&decoding->report, "the WebP data is damaged or cut short");
}

bool open_webp(Decoding *decoding) {
    WebPBitstreamFeatures features;
    if (WebPGetFeatures((const uint8_t *)decoding->file.data, decoding->file.size, &features) !=
        VP8_STATUS_OK)
        return fail(&decoding->report, "the WebP header is damaged or cut short");
    if (features.has_animation)
        return fail(&decoding->report, "it is an animated WebP, and only still ones are read");
    decoding->width = (uint32_t)features.width;
    decoding->height = (uint32_t)features.height;
    decoding->decode = decode_webp;
    // A lossless picture of one color takes a few bytes, whatever its size.
    return check_picture_size(decoding, UINT64_MAX);
}
#endif
