#include "image/image.h"

#include <math.h>
#include <string.h>

void image_lay_out(Image *image, Layout *layout, int width, int height, ImageFormat format) {
    image->width = width;
    image->height = height;
    image->format = format;
    image->pixels = layout_take(layout, (size_t)width * (size_t)height, 4 * (size_t)format_words(format));
}

double srgb_to_linear(double encoded) {
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

double linear_to_srgb(double linear) {
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

static uint32_t round_within(double value, double highest) {
    return value > 0 ? (uint32_t)llrint(MIN(value, highest)) : 0;
}

void color_encode(ImageFormat format, const double rgba[4], uint32_t *words) {
    if (format_is_bytes(format)) {
        *words = 0;
        for (int k = 0; k < 4; k++) {
            double value = format == FORMAT_SRGB8 && k < 3 ? linear_to_srgb(rgba[k]) : rgba[k];
            *words |= round_within(value * 255, 255) << (8 * k);
        }
    } else if (format == FORMAT_R32U) {
        *words = round_within(rgba[0], UINT32_MAX);
    } else {
        for (int k = 0; k < format_words(format); k++)
            memcpy(&words[k], &(float){(float)rgba[k]}, sizeof(float));
    }
}

void color_decode(ImageFormat format, const uint32_t *words, double rgba[4]) {
    for (int k = 0; k < 4; k++) {
        if (format_is_bytes(format)) {
            double value = (*words >> (8 * k) & 255) / 255.0;
            rgba[k] = format == FORMAT_SRGB8 && k < 3 ? srgb_to_linear(value) : value;
        } else if (format == FORMAT_RGBA32F) {
            rgba[k] = float_at(&words[k]);
        } else {
            rgba[k] = k == 3 ? 1 : gray_decode(format, words);
        }
    }
}
