-- The rasterizing rules, followed one sample at a time in doubles. It shares no code with the library.
local reference = {}

-- In sixteenths of a pixel, from its top left.
reference.POSITIONS = {
  [1] = { { 8, 8 } },
  [2] = { { 12, 12 }, { 4, 4 } },
  [4] = { { 6, 2 }, { 14, 6 }, { 2, 10 }, { 10, 14 } },
  [8] = { { 9, 5 }, { 7, 11 }, { 13, 9 }, { 5, 3 }, { 3, 13 }, { 1, 7 }, { 11, 15 }, { 15, 1 } },
}

-- To 256ths of a pixel, with ties to even.
local function snap(pixels)
  local nearest = math.floor(pixels * 256 + 0.5)
  local is_tie = nearest - pixels * 256 == 0.5
  return (is_tie and nearest % 2 == 1 and nearest - 1 or nearest) + 0.0
end

-- Positive to the right of a -> b, in a picture whose y runs down.
local function side(a, b, x, y)
  return (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x)
end

-- For a clockwise triangle, a top edge runs right and a left edge runs up.
local function owns(a, b, distance)
  return distance > 0 or distance == 0 and (b.y < a.y or b.y == a.y and b.x > a.x)
end

-- Calls visit(x, y, sample, weight1, weight2, weight3) for each sample inside a triangle of { x, y, ... } corners.
-- The weights are linear in the picture.
function reference.cover(size, triangle, visit)
  local corners = {}
  for i = 1, 3 do
    corners[i] = { x = snap(triangle[i][1]), y = snap(triangle[i][2]) }
  end
  local a, b, c = corners[1], corners[2], corners[3]
  local area = side(a, b, c.x, c.y)
  local swapped = area < 0
  if swapped then
    b, c, area = c, b, -area
  end
  local function range(axis, count)
    local low, high = math.min(a[axis], b[axis], c[axis]), math.max(a[axis], b[axis], c[axis])
    return math.max(0, math.floor(low / 256)), math.min(count - 1, math.floor(high / 256))
  end
  local left, right = range("x", size.width)
  local top, bottom = range("y", size.height)
  for y = top, area > 0 and bottom or -1 do
    for x = left, right do
      for sample, position in ipairs(reference.POSITIONS[size.samples or 1]) do
        local sx, sy = 256 * x + 16 * position[1], 256 * y + 16 * position[2]
        local u, v, w = side(b, c, sx, sy), side(c, a, sx, sy), side(a, b, sx, sy)
        if owns(b, c, u) and owns(c, a, v) and owns(a, b, w) then
          visit(x, y, sample, u / area, (swapped and w or v) / area, (swapped and v or w) / area)
        end
      end
    end
  end
end

-- Returns count(x, y): how many samples of a pixel the triangles cover, all added up.
function reference.count(size, triangles)
  local counts = {}
  for _, triangle in ipairs(triangles) do
    reference.cover(size, triangle, function(x, y)
      counts[y * size.width + x] = (counts[y * size.width + x] or 0) + 1
    end)
  end
  return function(x, y)
    return counts[y * size.width + x] or 0
  end
end

-- Depth-tests triangles of { x, y, depth } corners in order. Returns nearest(x, y, sample) --> index or 0, depth.
function reference.nearest(size, triangles)
  local winners, depths = {}, {}
  local function key(x, y, sample)
    return (y * size.width + x) * 8 + (sample or 1)
  end
  for index, t in ipairs(triangles) do
    reference.cover(size, t, function(x, y, sample, _, v, w)
      local at, depth = key(x, y, sample), t[1][3] + v * (t[2][3] - t[1][3]) + w * (t[3][3] - t[1][3])
      if depth < (depths[at] or 1) then
        winners[at], depths[at] = index, depth
      end
    end)
  end
  return function(x, y, sample)
    return winners[key(x, y, sample)] or 0, depths[key(x, y, sample)] or 1
  end
end

-- Lays triangles that have a `color` over each other in order of depth at each sample, the later in front at a tie.
-- Those marked `opaque` hide what is not nearer. Returns color(x, y) --> premultiplied r, g, b, a, or nothing where
-- two depths differ, but by less than `doubt`.
function reference.sorted(size, triangles, doubt)
  local stacks, samples = {}, size.samples or 1
  for index, t in ipairs(triangles) do
    reference.cover(size, t, function(x, y, sample, _, v, w)
      local at = (y * size.width + x) * 8 + sample
      local depth = t[1][3] + v * (t[2][3] - t[1][3]) + w * (t[3][3] - t[1][3])
      stacks[at] = stacks[at] or {}
      table.insert(
        stacks[at],
        { depth = depth, rank = t.opaque and 2 * #triangles - index or index, t.color }
      )
    end)
  end
  local function is_in_front(a, b)
    return a.depth < b.depth or a.depth == b.depth and a.rank > b.rank
  end
  return function(x, y)
    local sums = { 0, 0, 0, 0 }
    for sample = 1, samples do
      local stack, through = stacks[(y * size.width + x) * 8 + sample] or {}, 1 / samples
      table.sort(stack, is_in_front)
      for i, fragment in ipairs(stack) do
        local color, gap = fragment[1], stack[i + 1] and stack[i + 1].depth - fragment.depth or 0
        if gap > 0 and gap < doubt then
          return
        end
        for c = 1, 4 do
          sums[c] = sums[c] + through * color[4] * (c < 4 and color[c] or 1)
        end
        through = through * (1 - color[4])
      end
    end
    return sums[1], sums[2], sums[3], sums[4]
  end
end

return reference
