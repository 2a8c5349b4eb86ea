// Mesa's llvmpipe through surfaceless EGL: as much of OpenGL 4.5 as bench/raster/llvmpipe.lua needs.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <lauxlib.h>
#include <lua.h>

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ATTRIBUTE_COUNT = 4, MODEL_LOCATION = 4, MAX_CLIP_PLANES = 8 };

typedef enum { SRGB8, RGBA8, RGBA32F, DEPTH, IDS } Format;

static const char *const FORMAT_NAMES[] = {"srgb8", "rgba8", "rgba32f", "depth", "ids", NULL};

static const struct {
    GLenum storage, layout, type;
    size_t bytes;
} FORMATS[] = {
    [SRGB8] = {GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, 4},
    [RGBA8] = {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4},
    [RGBA32F] = {GL_RGBA32F, GL_RGBA, GL_FLOAT, 16},
    [DEPTH] = {GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT, 4},
    [IDS] = {GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, 4},
};

static int integer(lua_State *L, int index) {
    return (int)luaL_checkinteger(L, index);
}

static Format format_at(lua_State *L, int index) {
    return (Format)luaL_checkoption(L, index, NULL, FORMAT_NAMES);
}

static int push_name(lua_State *L, GLuint name) {
    lua_pushinteger(L, name);
    return 1;
}

static void enable(GLenum capability, bool on) {
    (on ? glEnable : glDisable)(capability);
}

// open() --> version | nil. Starts a fresh context, which frees all that the last one held.
static int open_context(lua_State *L) {
    static EGLContext context;
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
    setenv("GALLIUM_DRIVER", "llvmpipe", 1);
    // Two versions of Mesa resize the cache's index under each other, which ends in a bus error.
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return 0;
    if (context) {
        eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(display, context);
    }
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
    context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) ||
        !strstr((const char *)glGetString(GL_RENDERER), "llvmpipe"))
        return 0;
    // Pictures are drawn upside down, so that the top row comes first in memory, as ours does.
    glFrontFace(GL_CW);
    glEnable(GL_FRAMEBUFFER_SRGB);
    glDisable(GL_DITHER);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glMinSampleShading(1);
    glVertexAttrib4f(ATTRIBUTE_COUNT - 1, 1, 1, 1, 1); // white, for a mesh without colors
    lua_pushstring(L, strstr((const char *)glGetString(GL_VERSION), "Mesa"));
    return 1;
}

// texture(format, width, height, samples, levels, bytes) --> name | nil if it lacks that sample count
static int new_texture(lua_State *L) {
    Format format = format_at(L, 1);
    int width = integer(L, 2), height = integer(L, 3), samples = integer(L, 4), levels = integer(L, 5);
    GLuint texture;
    glCreateTextures(samples > 1 ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D, 1, &texture);
    if (samples > 1) {
        GLint given = 0;
        glTextureStorage2DMultisample(texture, samples, FORMATS[format].storage, width, height, GL_TRUE);
        glGetTextureLevelParameteriv(texture, 0, GL_TEXTURE_SAMPLES, &given);
        return glGetError() == GL_NO_ERROR && given == samples ? push_name(L, texture) : 0;
    }
    glTextureStorage2D(texture, levels, FORMATS[format].storage, width, height);
    glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, levels > 1 ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
    if (lua_isstring(L, 6)) {
        glTextureSubImage2D(texture, 0, 0, 0, width, height, FORMATS[format].layout, FORMATS[format].type,
                            lua_tostring(L, 6));
        glGenerateTextureMipmap(texture);
    } else {
        glTextureParameteri(texture, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
        glTextureParameteri(texture, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    }
    return push_name(L, texture);
}

// bind_texture(texture, refresh_mipmaps, unit)
static int bind_texture(lua_State *L) {
    if (lua_toboolean(L, 2))
        glGenerateTextureMipmap(integer(L, 1));
    glBindTextureUnit((GLuint)luaL_optinteger(L, 3, 0), integer(L, 1));
    return 0;
}

// read(texture, format, pixel_count) --> bytes
static int read_texture(lua_State *L) {
    Format format = format_at(L, 2);
    size_t size = FORMATS[format].bytes * (size_t)integer(L, 3);
    void *pixels = lua_newuserdata(L, size);
    glGetTextureImage(integer(L, 1), 0, FORMATS[format].layout, FORMATS[format].type, (GLsizei)size, pixels);
    lua_pushlstring(L, pixels, size);
    return 1;
}

// framebuffer(color, depth, ids) --> name. Each is a texture or 0.
static int new_framebuffer(lua_State *L) {
    GLuint framebuffer, color = integer(L, 1), ids = integer(L, 3);
    glCreateFramebuffers(1, &framebuffer);
    glNamedFramebufferTexture(framebuffer, GL_COLOR_ATTACHMENT0, color, 0);
    glNamedFramebufferTexture(framebuffer, GL_DEPTH_ATTACHMENT, integer(L, 2), 0);
    glNamedFramebufferTexture(framebuffer, GL_COLOR_ATTACHMENT1, ids, 0);
    const GLenum outputs[] = {color ? GL_COLOR_ATTACHMENT0 : GL_NONE, GL_COLOR_ATTACHMENT1};
    glNamedFramebufferDrawBuffers(framebuffer, ids ? 2 : 1, outputs);
    if (glCheckNamedFramebufferStatus(framebuffer, GL_DRAW_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return luaL_error(L, "incomplete framebuffer");
    return push_name(L, framebuffer);
}

// begin(framebuffer, width, height, clear_color_bytes | nil, has_ids)
static int begin_pass(lua_State *L) {
    glBindFramebuffer(GL_FRAMEBUFFER, integer(L, 1));
    glViewport(0, 0, integer(L, 2), integer(L, 3));
    const float *color = (const float *)lua_tostring(L, 4);
    if (color) {
        glDepthMask(GL_TRUE);
        glClearColor(color[0], color[1], color[2], color[3]);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        if (lua_toboolean(L, 5))
            glClearBufferuiv(GL_COLOR, 1, (const GLuint[4]){0});
    }
    return 0;
}

// resolve(from_framebuffer, to_framebuffer, width, height)
static int resolve(lua_State *L) {
    int width = integer(L, 3), height = integer(L, 4);
    glBlitNamedFramebuffer(integer(L, 1), integer(L, 2), 0, 0, width, height, 0, 0, width, height,
                           GL_COLOR_BUFFER_BIT, GL_NEAREST);
    return 0;
}

// program(vertex_source, fragment_source) --> name
static int new_program(lua_State *L) {
    GLuint program = glCreateProgram();
    char log[2000];
    GLint good;
    for (int stage = 0; stage < 2; stage++) {
        GLuint shader = glCreateShader(stage ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 1, (const char *[]){luaL_checkstring(L, stage + 1)}, NULL);
        glCompileShader(shader);
        glGetShaderiv(shader, GL_COMPILE_STATUS, &good);
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        if (!good)
            return luaL_error(L, "%s", log);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &good);
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    return good ? push_name(L, program) : luaL_error(L, "%s", log);
}

static int use_program(lua_State *L) {
    glUseProgram(integer(L, 1));
    return 0;
}

// location(program, name) --> location | nil if the program does not use it
static int find_uniform(lua_State *L) {
    GLint location = glGetUniformLocation(integer(L, 1), luaL_checkstring(L, 2));
    return location < 0 ? 0 : push_name(L, location);
}

// uniform(location, bytes), for a vec4 or a mat4
static int set_uniform(lua_State *L) {
    size_t size;
    const float *values = (const float *)luaL_checklstring(L, 2, &size);
    if (size == 16 * sizeof(float))
        glUniformMatrix4fv(integer(L, 1), 1, GL_FALSE, values);
    else
        glUniform4fv(integer(L, 1), 1, values);
    return 0;
}

// buffer(bytes, name) --> name. Makes one if there is no name.
static int fill_buffer(lua_State *L) {
    size_t size;
    const char *bytes = luaL_checklstring(L, 1, &size);
    GLuint buffer = (GLuint)luaL_optinteger(L, 2, 0);
    if (buffer) {
        glNamedBufferSubData(buffer, 0, (GLsizeiptr)size, bytes);
    } else {
        glCreateBuffers(1, &buffer);
        glNamedBufferData(buffer, (GLsizeiptr)size, bytes, GL_STATIC_DRAW);
    }
    return push_name(L, buffer);
}

// vertex_array(positions, normals, uvs, colors, indices, instances) --> name. Each is a buffer or 0.
static int new_vertex_array(lua_State *L) {
    static const int WIDTHS[ATTRIBUTE_COUNT] = {3, 3, 2, 4};
    GLuint array;
    glCreateVertexArrays(1, &array);
    for (int i = 0; i < ATTRIBUTE_COUNT; i++) {
        if (!integer(L, i + 1))
            continue;
        glVertexArrayVertexBuffer(array, i, integer(L, i + 1), 0, WIDTHS[i] * (int)sizeof(float));
        glVertexArrayAttribFormat(array, i, WIDTHS[i], GL_FLOAT, GL_FALSE, 0);
        glEnableVertexArrayAttrib(array, i);
    }
    glVertexArrayElementBuffer(array, integer(L, 5));
    for (int column = 0; integer(L, 6) && column < 4; column++) {
        int location = MODEL_LOCATION + column;
        glVertexArrayVertexBuffer(array, location, integer(L, 6), 16L * column, 64);
        glVertexArrayBindingDivisor(array, location, 1);
        glEnableVertexArrayAttrib(array, location);
    }
    return push_name(L, array);
}

// state(cull_back, blend_over, depth_test, depth_write, wireframe, per_sample, clip_planes, pixel_size)
static int set_state(lua_State *L) {
    enable(GL_CULL_FACE, lua_toboolean(L, 1));
    enable(GL_BLEND, lua_toboolean(L, 2));
    enable(GL_DEPTH_TEST, lua_toboolean(L, 3));
    glDepthMask((GLboolean)lua_toboolean(L, 4));
    glPolygonMode(GL_FRONT_AND_BACK, lua_toboolean(L, 5) ? GL_LINE : GL_FILL);
    enable(GL_SAMPLE_SHADING, lua_toboolean(L, 6));
    for (int i = 0; i < MAX_CLIP_PLANES; i++)
        enable(GL_CLIP_DISTANCE0 + i, i < integer(L, 7));
    glLineWidth((float)luaL_checknumber(L, 8));
    glPointSize((float)luaL_checknumber(L, 8));
    return 0;
}

// draw(vertex_array, corners_per_primitive, corner_count, instance_count, indexed)
static int draw(lua_State *L) {
    static const GLenum MODES[] = {0, GL_POINTS, GL_LINES, GL_TRIANGLES};
    glBindVertexArray(integer(L, 1));
    if (lua_toboolean(L, 5))
        glDrawElementsInstanced(MODES[integer(L, 2)], integer(L, 3), GL_UNSIGNED_INT, NULL, integer(L, 4));
    else
        glDrawArraysInstanced(MODES[integer(L, 2)], 0, integer(L, 3), integer(L, 4));
    return 0;
}

static int finish(lua_State *L) {
    glFinish();
    GLenum error = glGetError();
    return error == GL_NO_ERROR ? 0 : luaL_error(L, "OpenGL error %d", (int)error);
}

static double channel(const char *pixels, Format format, size_t index) {
    if (format == SRGB8 || format == RGBA8)
        return (uint8_t)pixels[index];
    if (format == IDS)
        return ((const uint32_t *)pixels)[index];
    float value = ((const float *)pixels)[index];
    return format == DEPTH ? value : 255 * value;
}

// count_differing(bytes, bytes, format, tolerance) --> pixels. Colors count in levels of 255.
static int count_differing(lua_State *L) {
    size_t size, other_size, count = 0;
    const char *a = luaL_checklstring(L, 1, &size), *b = luaL_checklstring(L, 2, &other_size);
    luaL_argcheck(L, size == other_size, 2, "the sizes differ");
    Format format = format_at(L, 3);
    double tolerance = luaL_checknumber(L, 4);
    size_t channels = FORMATS[format].layout == GL_RGBA ? 4 : 1;
    for (size_t pixel = 0; pixel < size / FORMATS[format].bytes; pixel++) {
        bool differs = false;
        for (size_t i = pixel * channels; i < (pixel + 1) * channels; i++)
            differs |= !(fabs(channel(a, format, i) - channel(b, format, i)) <= tolerance);
        count += differs;
    }
    lua_pushinteger(L, (lua_Integer)count);
    return 1;
}

int luaopen_peers_llvmpipe(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"open", open_context},
        {"texture", new_texture},
        {"bind_texture", bind_texture},
        {"read", read_texture},
        {"framebuffer", new_framebuffer},
        {"begin", begin_pass},
        {"resolve", resolve},
        {"program", new_program},
        {"use", use_program},
        {"location", find_uniform},
        {"uniform", set_uniform},
        {"buffer", fill_buffer},
        {"vertex_array", new_vertex_array},
        {"state", set_state},
        {"draw", draw},
        {"finish", finish},
        {"count_differing", count_differing},
        {NULL, NULL},
    };
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
