// A closer fit to a shape than its footprint: planes around its picture, in pixels and reversed depth.
#pragma once

#include "target/view.h"

#define MAX_HULL_PLANES 18 // all the faces and edges of a box

// All of the shape has x * column + y * row + z * depth + w >= 0, and z is never positive.
typedef struct {
    float x, y, z, w;
} HullPlane;

typedef struct {
    int count;
    HullPlane planes[MAX_HULL_PLANES];
} Hull;

// In all three, `rows` give pixels and depth, and the shape is wholly before the eye.

// The edges of its silhouette, and its front faces.
void hull_of_box(const Vec4 rows[4], Vec3 min, Vec3 max, Hull *hull);

// The tangents of its silhouette that its footprint lacks.
void hull_of_sphere(const Vec4 rows[4], Vec3 center, double radius, Hull *hull);

typedef struct {
    double low, high;
} Interval;

// The values of `row` over `w`. They are not finite if the sphere reaches the plane of the eye.
Interval sphere_interval(Vec4 row, Vec4 w, Vec3 center, double radius);
