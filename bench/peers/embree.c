// Embree's single rays, in its watertight mode, on one thread.
#include <embree3/rtcore.h>
#include <lauxlib.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

static RTCDevice device;
static RTCScene scene;

static void set_buffer(lua_State *L, int index, RTCGeometry geometry, enum RTCBufferType type,
                       enum RTCFormat format) {
    size_t size = 0;
    const char *bytes = luaL_checklstring(L, index, &size);
    memcpy(rtcSetNewGeometryBuffer(geometry, type, 0, format, 12, size / 12), bytes, size);
}

// build(positions, indices) takes packed floats, and indices that count from 0. It replaces the scene.
static int build(lua_State *L) {
    if (scene)
        rtcReleaseScene(scene);
    scene = rtcNewScene(device);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    set_buffer(L, 1, geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3);
    set_buffer(L, 2, geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(scene);
    return 0;
}

// cast(count, rays, t, triangles) takes pointers, and gives what mesh:raycast_many does.
static int cast(lua_State *L) {
    lua_Integer count = luaL_checkinteger(L, 1);
    const float *ray = lua_touserdata(L, 2);
    float *t = lua_touserdata(L, 3);
    uint32_t *triangles = lua_touserdata(L, 4);
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    for (lua_Integer i = 0; i < count; i++, ray += 6) {
        struct RTCRayHit query;
        query.ray =
            (struct RTCRay){ray[0], ray[1], ray[2], 0, ray[3], ray[4], ray[5], 0, INFINITY, ~0u, 0, 0};
        query.hit.geomID = query.hit.primID = RTC_INVALID_GEOMETRY_ID;
        rtcIntersect1(scene, &context, &query);
        t[i] = query.ray.tfar;
        triangles[i] = query.hit.primID + 1;
    }
    return 0;
}

int luaopen_peers_embree(lua_State *L) {
    static const luaL_Reg functions[] = {{"build", build}, {"cast", cast}, {NULL, NULL}};
    device = rtcNewDevice("threads=1");
    if (!device)
        return luaL_error(L, "Embree does not start");
    luaL_newlib(L, functions);
    return 1;
}
