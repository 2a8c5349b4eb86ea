// Undoes PNG's filters. Most depend on the pixel to the left, so a vector holds one pixel, a byte to a lane.
#include "codec/png.h"

typedef uint8_t PixelBytes __attribute__((vector_size(8), aligned(1)));
typedef int16_t PixelLanes __attribute__((vector_size(16)));

INLINE PixelLanes load_pixel(const uint8_t *from) {
    uint64_t bytes = 0;
    memcpy(&bytes, from, sizeof bytes);
    RowBytes low = (RowBytes)(uint64_t __attribute__((vector_size(16)))){bytes, 0};
    return (PixelLanes)__builtin_shufflevector(low, (RowBytes){0}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21,
                                               6, 22, 7, 23);
}

// Whichever of the three is nearest to left + above - corner. Seen as a function of `left`, it is `left`
// itself outside an interval, and one of the others on each side of a point within. All of those bounds come
// from the row above, which keeps the chain from one pixel to the next short.
INLINE PixelLanes paeth(PixelLanes left, PixelLanes above, PixelLanes corner) {
    PixelLanes rise = above - corner, falls = rise < 0;
    PixelLanes far = corner - rise - rise, swap = (far ^ above) & falls;
    PixelLanes low = far ^ swap, high = above ^ swap;
    PixelLanes middle = (corner + corner - rise + ~falls) >> 1; // ties go to `above`
    PixelLanes upper = above ^ ((above ^ corner) & falls);
    PixelLanes inside = (left > low) & (left < high);
    PixelLanes other = upper ^ ((above ^ corner) & ~(left > middle));
    return (other & inside) | (left & ~inside);
}

INLINE void unfilter_pixels(PngFilter filter, size_t pixel_size, const uint8_t *filtered,
                            const uint8_t *above, uint8_t *row, size_t size) {
    PixelLanes left = {0}, corner = {0};
    for (size_t i = 0; i < size; i += pixel_size) {
        PixelLanes up = load_pixel(above + i);
        PixelLanes guess = filter == PNG_SUB       ? left
                           : filter == PNG_AVERAGE ? (left + up) >> 1
                                                   : paeth(left, up, corner);
        // Adding as bytes wraps around, and leaves the high halves 0.
        left = (PixelLanes)((RowBytes)guess + (RowBytes)load_pixel(filtered + i));
        corner = up;
        *(PixelBytes *)(row + i) = __builtin_convertvector(left, PixelBytes);
    }
}

void png_unfilter(PngFilter filter, size_t pixel_size, const uint8_t *filtered, const uint8_t *above,
                  uint8_t *row, size_t size) {
    if (filter == PNG_NONE) {
        memcpy(row, filtered, size);
    } else if (filter == PNG_UP) {
        for (size_t i = 0; i < size; i += sizeof(RowBytes))
            *(RowBytes *)(row + i) = *(const RowBytes *)(filtered + i) + *(const RowBytes *)(above + i);
    } else if (filter == PNG_SUB) {
        unfilter_pixels(PNG_SUB, pixel_size, filtered, above, row, size);
    } else if (filter == PNG_AVERAGE) {
        unfilter_pixels(PNG_AVERAGE, pixel_size, filtered, above, row, size);
    } else {
        unfilter_pixels(PNG_PAETH, pixel_size, filtered, above, row, size);
    }
}
