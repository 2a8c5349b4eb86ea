-- The ray marcher, in GLSL. It follows the same rules as csrc/volume. Rays are in the world's units, from a point
-- among the volumes, and all numbers are in the array `rays`: those of the view, then a record for each volume.
local marcher = {}

---The places of the view's numbers, in vec4s.
marcher.VIEW = {
  direction = 0, -- of the ray through pixel (x, y): x times the first, plus y times the second, plus the third
  moment = 3, -- the same for its moment, in Plücker's coordinates
  reversed_z = 6,
  w = 7,
  stage = 8, -- see STAGES; then the offset of the place that a pixel stands for
  id = 9,
  records = 10,
}

---Those within a volume's record.
marcher.RECORD = {
  to_voxels = 0, -- three rows, which put the voxels' centers at whole numbers
  size = 3, -- and the step
  spacing = 4, -- and the number of planes
  scale = 5, -- slope, intercept, one over the range, and the level
  surface = 6, -- an isosurface's color, and whether the transfer has any extinction
  slice = 7,
  planes = 8, -- two for the ends of the camera's range, then cuts. Their heights are in voxels
  length = 27,
}

local function placed(text)
  return (text:gsub("%$([%a_]+)", function(name)
    return marcher.VIEW[name] or marcher.RECORD[name]
  end))
end

local RAYS = placed [[
const float FAR = 1e30;
const int MOST_STEPS = 65536;

struct Line { vec3 origin, direction; };

Line line_through(vec2 pixel) {
  vec3 direction = rays[$direction].xyz * pixel.x + rays[$direction + 1].xyz * pixel.y + rays[$direction + 2].xyz;
  vec3 moment = rays[$moment].xyz * pixel.x + rays[$moment + 1].xyz * pixel.y + rays[$moment + 2].xyz;
  return Line(cross(direction, moment) / dot(direction, direction), normalize(direction));
}

float depth_at(Line line, float t) {
  vec4 point = vec4(line.origin + line.direction * t, 1.0);
  return 1.0 - dot(rays[$reversed_z], point) / dot(rays[$w], point);
}

// Narrows a span of t to the kept side of a plane.
void keep_side(Line line, vec4 plane, inout vec2 span) {
  float height = dot(plane, vec4(line.origin, 1.0)), slope = dot(plane.xyz, line.direction);
  if (slope > 0.0) span.x = max(span.x, -height / slope);
  else if (slope < 0.0) span.y = min(span.y, -height / slope);
  else if (height < 0.0) span.y = -FAR;
}

vec2 between_depths(Line line, float near, float far) {
  vec2 span = vec2(-FAR, FAR);
  if (near > 0.0) keep_side(line, (1.0 - near) * rays[$w] - rays[$reversed_z], span);
  if (far < 1.0) keep_side(line, rays[$reversed_z] - (1.0 - far) * rays[$w], span);
  return span;
}

// A line in the voxels of the volume whose record is `at`. It is inside for t in `span`, which is empty if x > y.
struct Ray { vec3 origin, direction, inverse; vec2 span; };

Ray ray_in(int at, Line line, vec2 span) {
  mat3x4 to_voxels = mat3x4(rays[at + $to_voxels], rays[at + $to_voxels + 1], rays[at + $to_voxels + 2]);
  vec3 origin = vec4(line.origin, 1.0) * to_voxels, direction = vec4(line.direction, 0.0) * to_voxels;
  vec3 inverse = mix(1.0 / direction, vec3(1e20), lessThan(abs(direction), vec3(1e-20)));
  vec3 low = (-0.5 - origin - 1e-10) * inverse, high = (rays[at + $size].xyz - 0.5 - origin + 1e-10) * inverse;
  vec3 enters = min(low, high), exits = max(low, high);
  span = vec2(max(max(enters.x, enters.y), max(enters.z, span.x)), min(min(exits.x, exits.y), min(exits.z, span.y)));
  for (int i = 0; i < int(rays[at + $spacing].w); i++) keep_side(line, rays[at + $planes + i], span);
  return Ray(origin, direction, inverse, span.x < span.y ? span : vec2(FAR, -FAR));
}

// Where a ray next crosses, on each axis, the planes that lie `offset` beyond whole numbers.
vec3 first_faces(Ray ray, float offset) {
  vec3 cell = floor(ray.origin + ray.direction * ray.span.x - offset);
  return (cell + step(0.0, ray.inverse) + offset - ray.origin) * ray.inverse;
}

float next_face(Ray ray, inout vec3 faces, float t) {
  faces += step(faces, vec3(t)) * abs(ray.inverse);
  return clamp(min(faces.x, min(faces.y, faces.z)), t, ray.span.y);
}

float linear_value(int at, sampler3D voxels, vec3 point) {
  return textureLod(voxels, (point + 0.5) / rays[at + $size].xyz, 0.0).r * rays[at + $scale].x + rays[at + $scale].y;
}

float nearest_value(int at, sampler3D voxels, vec3 point) {
  ivec3 voxel = ivec3(clamp(floor(point + 0.5), vec3(0.0), rays[at + $size].xyz - 1.0));
  return texelFetch(voxels, voxel, 0).r * rays[at + $scale].x + rays[at + $scale].y;
}

// The values from `low` up to `high`, over which the transfer is linear.
struct Piece { int index; float low, high; vec4 start, end; };

Piece piece_of(sampler2D points, int index) {
  return Piece(index, texelFetch(points, ivec2(index, 0), 0).r, texelFetch(points, ivec2(index + 1, 0), 0).r,
               texelFetch(points, ivec2(index, 1), 0), texelFetch(points, ivec2(index + 1, 1), 0));
}

Piece find_piece(sampler2D points, float value) {
  int low = 0, high = textureSize(points, 0).x - 1;
  while (high - low > 1) {
    int middle = (low + high) / 2;
    if (texelFetch(points, ivec2(middle, 0), 0).r <= value) low = middle;
    else high = middle;
  }
  return piece_of(points, low);
}

vec4 channels(Piece piece, float value) {
  float share = piece.high > piece.low ? (value - piece.low) / (piece.high - piece.low) : 0.0;
  return piece.start + (piece.end - piece.start) * share;
}

// Under a light at the eye. On a ridge the gradient points along it, so ridges count as facing the eye.
float facing_at(int at, sampler3D voxels, Ray ray, Line line, float t) {
  vec3 here = ray.origin + ray.direction * t, last = rays[at + $size].xyz - 1.0, inside = clamp(here, vec3(0.0), last);
  vec3 before, after;
  for (int axis = 0; axis < 3; axis++) {
    vec3 along = vec3(equal(ivec3(axis), ivec3(0, 1, 2))), middle = mix(here, inside, along);
    before[axis] = linear_value(at, voxels, middle - along);
    after[axis] = linear_value(at, voxels, middle + along);
  }
  float value = linear_value(at, voxels, here);
  before = (value - before) * rays[at + $scale].z;
  after = (after - value) * rays[at + $scale].z;
  mat3 rows = mat3(rays[at + $to_voxels].xyz, rays[at + $to_voxels + 1].xyz, rays[at + $to_voxels + 2].xyz);
  rows /= length(rows[0]);
  vec3 normal = rows * ((before + after) / max(min(inside, 1.0) + min(last - inside, 1.0), 1.0));
  vec3 ridge = (abs(before) + abs(after) - abs(before + after)) * vec3(1.0, length(rows[1]), length(rows[2]));
  float facing = dot(normal, line.direction), doubt = dot(ridge, ridge), total = dot(normal, normal) + doubt;
  return total > 0.0 ? sqrt(min((facing * facing + doubt) / total, 1.0)) : 1.0;
}

float light_of(float cosine) {
  return 0.2 + 0.8 * cosine;
}
]]

local COMPOSITING = placed [[
const float LEAST_TRANSMITTANCE = 1.0 / 1024.0, LEAST_LIT = 1.0 / 32.0, CUT_DEPTH = 2.0;

struct Marcher { Ray ray; Piece piece; vec3 faces; float value, units, step, light; };

Marcher begin(int at, sampler3D voxels, sampler2D points, Ray ray) {
  float value = linear_value(at, voxels, ray.origin + ray.direction * ray.span.x);
  float units = length(ray.direction * rays[at + $spacing].xyz);
  vec3 speed = abs(ray.direction);
  float step = max(rays[at + $size].w / units, 1.0 / (32.0 * max(speed.x, max(speed.y, speed.z))));
  return Marcher(ray, find_piece(points, value), first_faces(ray, 0.5), value, units, step, 1.0);
}

float next_stop(inout Marcher m, bool is_nearest, float t) {
  if (t >= m.ray.span.y) return FAR;
  if (t < m.ray.span.x) return m.ray.span.x;
  return is_nearest ? next_face(m.ray, m.faces, t) : min(t + m.step, m.ray.span.y);
}

float opacity(float depth) {
  return depth < 0.01 ? depth * (1.0 - 0.5 * depth) : 1.0 - exp(-depth);
}

// Takes the value to be linear along a step, and lays the transfer's pieces over each other as the ray meets them.
// Each has its color where it absorbs light on average. Gives the color, and the optical depth; `where` is that
// place for the whole step.
vec4 absorb(inout Marcher m, sampler2D points, float value, float distance, out float where) {
  vec4 sum = vec4(0.0);
  float from = m.value, passed = 0.0, depth = 0.0, alpha = 0.0;
  for (int i = 0; i < MOST_STEPS; i++) {
    bool is_last = !(value < m.piece.low || value >= m.piece.high);
    float to = clamp(value, m.piece.low, m.piece.high);
    float share = value == m.value ? float(is_last) : (to - from) / (value - m.value);
    vec4 first = channels(m.piece, value == m.value ? to : from), last = channels(m.piece, to);
    float own = distance * share * 0.5 * (first.a + last.a);
    if (own > 0.0) {
      float mean = own < 0.1 ? 0.5 - own / 12.0 : 1.0 / own - 1.0 / (exp(min(own, 80.0)) - 1.0);
      vec2 ends = vec2(first.a, last.a) / (first.a + last.a);
      float along = clamp(mean / (ends.x + sqrt(mix(ends.x * ends.x, ends.y * ends.y, mean))), 0.0, 1.0);
      float weight = opacity(own) * (1.0 - alpha);
      sum += weight * vec4(mix(first.rgb, last.rgb, along), passed + share * along);
      alpha += weight;
      depth += own;
    }
    if (is_last) break;
    m.piece = piece_of(points, m.piece.index + (value < m.piece.low ? -1 : 1));
    passed += share;
    from = to;
  }
  m.value = value;
  sum /= max(alpha, 1e-30);
  where = sum.a;
  return vec4(sum.rgb, min(depth, 1e20));
}

// Behind a plane that has cut the volume open, what one sees is the cut's flat face.
float with_cuts(int at, Line line, float t, float cosine) {
  for (int i = 2; i < int(rays[at + $spacing].w); i++) {
    vec4 plane = rays[at + $planes + i];
    float height = dot(plane, vec4(line.origin + line.direction * t, 1.0));
    float slope = dot(normalize(plane.xyz), line.direction);
    if (slope > 0.0) cosine = mix(cosine, slope, clamp(2.0 - height * (2.0 / CUT_DEPTH), 0.0, 1.0));
  }
  return cosine;
}

// The color of one volume's step times its optical depth, and that depth.
vec4 take_step(int at, sampler3D voxels, sampler2D points, bool is_nearest, bool is_lit, inout Marcher m, Line line,
               float t, float next, float transmittance) {
  if (t < m.ray.span.x || t >= m.ray.span.y) return vec4(0.0);
  float value, where, before = m.value;
  if (is_nearest) m.value = value = nearest_value(at, voxels, m.ray.origin + m.ray.direction * (0.5 * (t + next)));
  else value = linear_value(at, voxels, m.ray.origin + m.ray.direction * next);
  vec4 taken = absorb(m, points, value, (next - t) * m.units, where);
  if (is_lit && taken.a > 0.0 && transmittance > LEAST_LIT && (!is_nearest || value != before || t == m.ray.span.x)) {
    float place = is_nearest ? t : mix(t, next, where);
    m.light = light_of(with_cuts(at, line, place, facing_at(at, voxels, m.ray, line, place)));
  }
  return vec4(taken.rgb * m.light, 1.0) * taken.a;
}
]]

-- Each line with a # is written for each volume. Their extinctions add, and weigh their colors.
local MEDIUM = [[
vec4 medium(vec2 pixel, float near, float far) {
  Line line = line_through(pixel);
  vec2 span = between_depths(line, near, far);
  float t = FAR, end = -FAR;
  Marcher m# = begin(AT, voxels_#, points_#, ray_in(AT, line, span));
  t = min(t, m#.ray.span.x), end = max(end, m#.ray.span.y);
  vec4 sum = vec4(0.0);
  for (int i = 0; i < MOST_STEPS && t < end && sum.a < 1.0 - LEAST_TRANSMITTANCE; i++) {
    float next = end;
    next = min(next, next_stop(m#, IS_NEAREST, t));
    vec4 mixed = vec4(0.0);
    mixed += take_step(AT, voxels_#, points_#, IS_NEAREST, IS_LIT, m#, line, t, next, 1.0 - sum.a);
    if (mixed.a > 0.0) sum += (1.0 - sum.a) * opacity(mixed.a) * vec4(mixed.rgb / mixed.a, 1.0);
    t = next;
  }
  return sum.a < 1.0 - LEAST_TRANSMITTANCE ? sum : sum / sum.a;
}
]]

-- Between the planes through the voxels' centers, the value along a ray is a cubic.
local CELLS = [[
vec4 cubic_from(int at, sampler3D voxels, Ray ray, float t, float next, float first) {
  vec3 start = ray.origin + ray.direction * t, third = ray.direction * ((next - t) / 3.0);
  float a = linear_value(at, voxels, start + third) - first;
  float b = linear_value(at, voxels, start + 2.0 * third) - first;
  float c = linear_value(at, voxels, start + 3.0 * third) - first;
  return vec4(first, 9.0 * a - 4.5 * b + c, -22.5 * a + 18.0 * b - 4.5 * c, 13.5 * (a - b) + 4.5 * c);
}

float cubic_at(vec4 cubic, float s) {
  return cubic.x + s * (cubic.y + s * (cubic.z + s * cubic.w));
}

// Two places from 0 to 1, in order, among which are those where it turns.
vec2 turns_of(vec4 cubic) {
  vec3 k = cubic.yzw / (abs(cubic.y) + abs(cubic.z) + abs(cubic.w) + 1e-30);
  float root = -k.y - (k.y < 0.0 ? -1.0 : 1.0) * sqrt(max(k.y * k.y - 3.0 * k.z * k.x, 0.0));
  vec2 turns = clamp(vec2(k.z == 0.0 ? 0.0 : root / (3.0 * k.z), root == 0.0 ? 0.0 : k.x / root), 0.0, 1.0);
  return vec2(min(turns.x, turns.y), max(turns.x, turns.y));
}
]]

local MAXIMUM = placed [[
vec4 maximum(int at, sampler3D voxels, sampler2D points, bool is_nearest, Ray ray) {
  if (ray.span.x > ray.span.y) return vec4(0.0);
  vec3 faces = first_faces(ray, is_nearest ? 0.5 : 0.0);
  float t = ray.span.x, value = linear_value(at, voxels, ray.origin + ray.direction * t);
  float highest = is_nearest ? -FAR : value;
  for (int i = 0; i < MOST_STEPS && t < ray.span.y; i++) {
    float next = next_face(ray, faces, t);
    if (is_nearest) {
      value = nearest_value(at, voxels, ray.origin + ray.direction * (0.5 * (t + next)));
      if (next > t) highest = max(highest, value);
    } else {
      vec4 cubic = cubic_from(at, voxels, ray, t, next, value);
      vec2 turns = turns_of(cubic);
      value = cubic_at(cubic, 1.0);
      highest = max(max(highest, value), max(cubic_at(cubic, turns.x), cubic_at(cubic, turns.y)));
    }
    t = next;
  }
  vec4 found = channels(find_piece(points, highest), highest);
  return found == vec4(0.0) && rays[at + $surface].w != 0.0 ? vec4(0.0) : vec4(found.rgb, 1.0);
}

bool has_begun(Ray ray, float t) {
  return ray.span.y <= t || ray.span.x < t - 1e-3 / length(ray.direction);
}

// Each channel is the brightest among the first to end and those that overlap it, or overlap them in turn.
vec4 medium(vec2 pixel, float near, float far) {
  Line line = line_through(pixel);
  vec2 span = between_depths(line, 0.0, far);
  Ray ray# = ray_in(AT, line, span);
  vec4 color# = maximum(AT, voxels_#, points_#, IS_NEAREST, ray#);
  float end = FAR;
  if (color#.a > 0.0) end = min(end, ray#.span.y);
  vec4 brightest = vec4(0.0);
  for (int turn = 0; turn < VOLUME_COUNT; turn++) {
    if (color#.a > 0.0 && has_begun(ray#, end)) brightest = max(brightest, color#), end = max(end, ray#.span.y);
  }
  return brightest;
}
]]

local ISOSURFACE = placed [[
float crossing(Ray ray) {
  float t = ray.span.x, level = rays[AT + $scale].w, value = linear_value(AT, voxels_1, ray.origin + ray.direction * t);
  bool starts_below = value < level;
  vec3 faces = first_faces(ray, IS_NEAREST ? 0.5 : 0.0);
  for (int i = 0; i < MOST_STEPS && t < ray.span.y; i++) {
    float next = next_face(ray, faces, t);
    if (IS_NEAREST) {
      bool is_below = nearest_value(AT, voxels_1, ray.origin + ray.direction * (0.5 * (t + next))) < level;
      if (t == ray.span.x) starts_below = is_below;
      if (next > t && is_below != starts_below) return t;
    } else {
      vec4 cubic = cubic_from(AT, voxels_1, ray, t, next, value);
      vec3 places = vec3(turns_of(cubic), 1.0);
      value = cubic_at(cubic, 1.0);
      vec3 values = vec3(cubic_at(cubic, places.x), cubic_at(cubic, places.y), value);
      bvec3 crossed = notEqual(lessThan(values, vec3(level)), bvec3(starts_below));
      if (any(crossed)) {
        vec2 around = crossed.x ? vec2(0.0, places.x) : crossed.y ? places.xy : places.yz;
        for (int halving = 0; halving < 12; halving++) {
          float middle = 0.5 * (around.x + around.y);
          around = cubic_at(cubic, middle) < level == starts_below ? vec2(middle, around.y) : vec2(around.x, middle);
        }
        return mix(t, next, 0.5 * (around.x + around.y));
      }
    }
    t = next;
  }
  return FAR;
}

float surface(Line line, Ray ray, out vec3 color) {
  float t = crossing(ray);
  color = rays[AT + $surface].rgb;
  if (IS_LIT && t < FAR) color *= light_of(facing_at(AT, voxels_1, ray, line, t));
  return t;
}
]]

local SLICE = placed [[
float surface(Line line, Ray ray, out vec3 color) {
  vec4 plane = rays[AT + $slice];
  float t = -dot(plane, vec4(line.origin, 1.0)) / dot(plane.xyz, line.direction);
  vec3 point = ray.origin + ray.direction * t;
  float value = IS_NEAREST ? nearest_value(AT, voxels_1, point) : linear_value(AT, voxels_1, point);
  vec4 found = channels(find_piece(points_1, value), value);
  float slack = 1e-3 / length(ray.direction);
  color = found.rgb;
  return t >= ray.span.x - slack && t <= ray.span.y + slack && found.a > 0.0 ? t : FAR;
}
]]

local DRAW_SURFACE = placed [[
void effect() {
  Line line = line_through(PIXEL_PLACE + rays[$stage].yz);
  vec4 color = vec4(1.0);
  float t = surface(line, ray_in(AT, line, vec2(-FAR, FAR)), color.rgb);
  if (t == FAR) discard;
  gl_FragDepth = clamp(depth_at(line, t), 0.0, 1.0);
  uint id = uint(rays[$id].x) + (uint(rays[$id].y) << 16);
]]

local DRAW_MEDIUM = [[
uniform sampler2D depths;
void effect() {
  vec4 color = medium(gl_FragCoord.xy, 0.0, texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r);
  if (color.a < 1e-30) discard;
  color.rgb /= color.a;
]]

---Under MSAA only each pixel's first sample has a depth that can be read. The others are taken to lie at that, or
---at the nearest or the farthest of the pixels around. The stretches up to those three depths are drawn one by one,
---and the depth test hands each to the samples that lie beyond its middle.
marcher.STAGES = 3

local DRAW_MEDIUM_IN_STAGES = placed [[
uniform sampler2D depths;
const int samples = SAMPLE_COUNT;
const vec2 SAMPLE_POSITIONS[16] = vec2[](vec2(0), vec2(8), vec2(12), vec2(4), vec2(6, 2), vec2(14, 6), vec2(2, 10),
  vec2(10, 14), vec2(9, 5), vec2(7, 11), vec2(13, 9), vec2(5, 3), vec2(3, 13), vec2(1, 7), vec2(11, 15), vec2(15, 1));
void effect() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  vec4 ends = vec4(0.0, vec3(texelFetch(depths, at, 0).r));
  for (int i = 0; i < 9; i++) {
    float depth = texelFetch(depths, clamp(at + ivec2(i % 3, i / 3) - 1, ivec2(0), textureSize(depths, 0) - 1), 0).r;
    ends.yw = vec2(min(ends.y, depth), max(ends.w, depth));
  }
  int stage = int(rays[$stage].x), mask = 0;
  float near = ends[stage], far = ends[stage + 1], entry = 1.0;
  if (near == far) discard;
  vec3 sum = vec3(0.0);
  for (int i = 0; i < samples; i++) {
    vec2 place = SAMPLE_PLACE;
    Line line = line_through(place);
    float t = FAR;
    t = min(t, ray_in(AT, line, vec2(-FAR, FAR)).span.x); // #
    if (t < FAR) mask |= 1 << i, sum += vec3(place, 1.0), entry = min(entry, depth_at(line, t));
  }
  if (mask == 0) discard;
  vec4 color = medium(sum.xy / sum.z, near, far);
  if (color.a < 1e-30) discard;
  color.rgb /= color.a;
  gl_SampleMask[0] = mask;
  gl_FragDepth = max(stage == 0 ? 0.0 : 0.5 * (near + far), entry);
]]

---How a volume is sampled.
---@class frustum.love.volume_style
---@field is_nearest boolean
---@field is_lit boolean

local function for_volumes(text, styles)
  return (
    text:gsub("[^\n]*\n", function(line)
      local copies = {}
      for i = 1, line:find("#") and #styles or 1 do
        local words = { AT = marcher.VIEW.records + (i - 1) * marcher.RECORD.length, VOLUME_COUNT = #styles }
        words.IS_NEAREST, words.IS_LIT = tostring(styles[i].is_nearest), tostring(styles[i].is_lit)
        copies[i] = line:gsub("#", i):gsub("%f[%w_][%u_]+%f[^%w_]", words)
      end
      return table.concat(copies)
    end)
  )
end

local BY_MODE =
  { composite = COMPOSITING .. MEDIUM, max = CELLS .. MAXIMUM, iso = CELLS .. ISOSURFACE, slice = SLICE }

---The uniforms and functions for some volumes: `medium`, or for an isosurface or a slice, `surface`.
---@param mode string
---@param styles frustum.love.volume_style[] more than one only for a medium
---@return string
function marcher.functions(mode, styles)
  local size = marcher.VIEW.records + #styles * marcher.RECORD.length
  local uniforms = ("uniform vec4 rays[%d];\nuniform sampler3D voxels_#;\nuniform sampler2D points_#;\n"):format(
    size
  )
  return for_volumes(uniforms .. RAYS .. BY_MODE[mode], styles)
end

---The fragment shader's main function, but for the statements that store `color`, and its last brace.
---@param is_surface boolean
---@param styles frustum.love.volume_style[]
---@param layer frustum.love.layer
---@return string
function marcher.main(is_surface, styles, layer)
  local own_place = layer.samples > 1 and "floor(gl_FragCoord.xy) + gl_SamplePosition" or "gl_FragCoord.xy"
  local text = is_surface and DRAW_SURFACE or layer.samples > 1 and DRAW_MEDIUM_IN_STAGES or DRAW_MEDIUM
  return for_volumes(
    text:gsub("[%u_]+", {
      PIXEL_PLACE = own_place,
      SAMPLE_COUNT = layer.samples,
      SAMPLE_PLACE = layer.shades_samples and own_place or "vec2(at) + SAMPLE_POSITIONS[samples + i] / 16.0",
    }),
    styles
  )
end

return marcher
