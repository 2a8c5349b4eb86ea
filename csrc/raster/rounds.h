// Rasterizes a draw list in rounds: geometry fills the arena, then the tiles drain it. So memory is bounded
// however large the list. Where a round ends never shows, since a sample's value depends only on the
// primitives that cover it.
#pragma once

#include "raster/canvas.h"

#define MAX_CHUNKS 1024 // in a round

typedef struct {
    GeometryScratch geometry;
    ProgramScratch programs;
    Canvas canvas;
    Layers *layers;
} Worker;

// Memory for rasterizing. Nothing in it lasts from one list to the next.
typedef struct {
    Arena arena;
    Chunk *chunks;
    Worker *workers;
    int worker_count;
} Workspace;

// Takes from `layout` all that the draws of the list need, sorted or not, with up to `threads` threads.
void workspace_lay_out(Workspace *workspace, Layout *layout, const DrawList *list, bool has_layers,
                       int threads);

// Is called by the thread that has just closed the tile.
typedef void TileListener(void *context, const Tile *tile);

// `clear` may be NULL. The list may have fewer draws than the workspace was made for.
void rasterize(const DrawList *list, const Clear *clear, Workspace *workspace, TileListener *listener,
               void *context);

// Lays a canvas's layers, if it has any, over its open tile within its window.
typedef struct {
    void (*run)(void *context, Canvas *canvas, int worker);
    void *context;
    Rect pixels; // where it has work to do even without layers, or NO_RECT
} Compositing;

// For a sorted list. A tile needs all its records at once, so a list that does not fit the arena is drawn for
// one part of the picture after another.
void rasterize_sorted(const DrawList *list, const Clear *clear, const Compositing *compositing,
                      Workspace *workspace, TileListener *listener, void *context);
