#include "codec/picture.h"

#include <string.h>

typedef struct {
    size_t offset;
    const char *magic, *name, *tool;
} OtherPictureFormat;

static const OtherPictureFormat OTHER_FORMATS[] = {
    {0, "GIF8", "GIF", "ImageMagick"},
    {0, "BM", "BMP", "ImageMagick"},
    {0, "II*", "TIFF", "ImageMagick"},
    {0, "MM", "TIFF", "ImageMagick"},
    {4, "ftypavif", "AVIF", "avifdec"},
    {4, "ftyphei", "HEIF", "heif-convert"},
    {0, "8BPS", "Photoshop", "ImageMagick"},
    {0, "DDS ", "DDS", "ImageMagick"},
    {1, "KTX ", "KTX", "KTX-Software's ktx extract"},
    {0, "v/1\x01", "OpenEXR", "oiiotool"},
    {0, "#?R", "Radiance HDR", "oiiotool"},
    {128, "DICM", "DICOM", "dcmj2pnm"},
};

static bool has_magic(Bytes file, size_t offset, const char *magic) {
    return file.size >= offset + strlen(magic) && memcmp(file.data + offset, magic, strlen(magic)) == 0;
}

bool open_picture(Decoding *decoding) {
    if (has_magic(decoding->file, 0, "\x89PNG"))
        return open_png(decoding);
    bool is_jpeg = has_magic(decoding->file, 0, "\xFF\xD8");
    if (is_jpeg || (has_magic(decoding->file, 0, "RIFF") && has_magic(decoding->file, 8, "WEBP"))) {
        if (!format_is_bytes(decoding->format))
            return fail(&decoding->report,
                        "only a PNG has more than 8 bits: load it as \"srgb8\" or \"rgba8\"");
        return is_jpeg ? open_jpeg(decoding) : open_webp(decoding);
    }
    for (const OtherPictureFormat *other = OTHER_FORMATS; other < OTHER_FORMATS + COUNT_OF(OTHER_FORMATS);
         other++) {
        if (has_magic(decoding->file, other->offset, other->magic))
            return fail(&decoding->report, "not a PNG or JPEG file, but %s: convert it with %s", other->name,
                        other->tool);
    }
    return fail(&decoding->report, "not a PNG or JPEG file");
}

bool check_picture_size(Decoding *decoding, uint64_t most_pixels) {
    uint32_t width = decoding->width, height = decoding->height;
    if (width > MAX_IMAGE_SIZE || height > MAX_IMAGE_SIZE)
        return fail(&decoding->report, "%u x %u pixels is over the limit of %d a side", width, height,
                    MAX_IMAGE_SIZE);
    if ((uint64_t)width * height > most_pixels)
        return fail(&decoding->report, "the file is too short for %u x %u pixels", width, height);
    return true;
}

bool is_opaque(const uint8_t *pixels, size_t count) {
    enum { BATCH = 64 }; // a constant count, which compilers turn into vectors
    uint32_t all = UINT32_MAX, word = 0;
    size_t i = 0;
    for (; i + BATCH <= count && all >> 24 == 255; i += BATCH) {
        for (size_t k = 0; k < BATCH; k++) {
            memcpy(&word, pixels + 4 * (i + k), sizeof word);
            all &= word;
        }
    }
    for (; i < count && all >> 24 == 255; i++)
        all &= (uint32_t)pixels[4 * i + 3] << 24;
    return all >> 24 == 255;
}
