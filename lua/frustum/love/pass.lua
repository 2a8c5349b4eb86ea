-- Draws a pass on a surface. All that can be refused comes first, so a pass that is refused changes nothing.
local blending = require "frustum.love.blending"
local host = require "frustum.love.host"
local mesh_draws = require "frustum.love.mesh_draws"
local options = require "frustum.options"
local pictures = require "frustum.love.pictures"
local plan = require "frustum.love.plan"
local view = require "frustum.love.view"
local volume_draws = require "frustum.love.volume_draws"

local graphics, WAYS = host.graphics, blending.WAYS

local function writes_id(draw)
  return draw.id ~= nil or not mesh_draws.blends(draw)
end

-- Whether a mesh or a group of volumes leaves anything on a layer.
local function shows_on(layer, entry)
  if layer.name == "main" then
    return true
  elseif not entry.draw then
    return volume_draws.is_surface(entry[1])
  end
  return mesh_draws.writes_depth(entry.draw) or layer.picture ~= nil and writes_id(entry.draw)
end

local function medium_around(layer, entry)
  return layer.name == "main" and entry.is_layered and plan.medium or nil
end

local function prepare_layer(layer, picture)
  for i = 1, #plan.steps do
    local entry = plan.steps[i]
    if entry.draw and shows_on(layer, entry) then
      local medium = medium_around(layer, entry)
      mesh_draws.prepare_layer(entry, layer, picture, medium and medium.kind.functions)
    elseif shows_on(layer, entry) then
      volume_draws.prepare_layer(entry, layer, picture)
    end
  end
end

local function set_scissor(rect)
  graphics.setScissor(rect[1], rect[2], rect[3], rect[4])
end

local function clear(layer, pass)
  set_scissor(view.scissor)
  if pass.clear and layer.name == "main" then
    local r, g, b, a = 0, 0, 0, 0
    if pass.clear ~= true then
      r, g, b, a = options.unpack(pass.clear)
    end
    pictures.clear(layer.picture, r, g, b, a or 1)
  elseif pass.clear then
    graphics.clear(0, 0, 0, 0, false, 1)
  elseif pass.clear_depth then
    graphics.clear(false, false, 1)
  end
end

-- What the last mesh was drawn with: a blend mode, "tint", or "keep" for the ids as they are. Nil after anything else.
local current

local function switch_to(mode, layer, surface)
  if WAYS[current] then
    blending.finish(WAYS[current], surface, view.drawn)
  end
  if layer.picture and layer.picture.is_id then
    local writes = mode ~= "keep"
    graphics.setColorMask(writes, writes, writes, writes)
  end
  if mode and (current == nil or WAYS[current]) then
    host.draw_on(layer.canvases)
    set_scissor(view.drawn)
    mesh_draws.begin(layer)
  end
  if WAYS[mode] then
    blending.begin(WAYS[mode], surface, view.drawn)
  else
    graphics.setBlendMode(mode == "over" and "alpha" or "replace", "premultiplied")
  end
  current = mode
end

local function mode_of(item, layer)
  local draw = item.draw
  if layer.name == "probe" then
    return writes_id(draw) and "none" or "keep"
  end
  return item.programs.main.way or draw.blend == "sorted" and "over" or draw.blend or "none"
end

local function draw_layer(layer, surface, pass)
  host.draw_on(layer.canvases)
  clear(layer, pass)
  current = nil
  for i = 1, #plan.steps do
    local entry = plan.steps[i]
    if shows_on(layer, entry) then
      local mode = entry.draw and mode_of(entry, layer)
      if mode ~= current then
        switch_to(mode, layer, surface)
      end
      if not mode then
        host.draw_on(layer.canvases)
        volume_draws.draw(entry, layer, surface)
      else
        if medium_around(layer, entry) then
          volume_draws.send(plan.medium, entry.programs.main.shader)
        end
        mesh_draws.draw(entry, layer, pass)
      end
    end
  end
  switch_to(nil, layer, surface)
end

---@param surface frustum.love.surface
---@param pass frustum.pass which has been checked
---@param draws table[] its draws, in one list
---@param buffers table the target's for instances
return function(surface, pass, draws, buffers)
  view.set(pass, surface.width, surface.height)
  plan.make(draws, pass, surface, buffers)
  local is_whole = view.scissor[3] == surface.width and view.scissor[4] == surface.height
  local keeps_colors = not (pass.clear and is_whole)
  local main, picture = surface.main, surface.main and surface:picture_for(plan.blends, keeps_colors)
  if main then
    prepare_layer(main, picture)
  end
  if plan.reads_depth then
    surface:depth_texture(not keeps_colors)
  end
  local probe = surface.probe
  if probe then
    prepare_layer(probe, probe.picture)
  end

  if view.scissor[3] > 0 and view.scissor[4] > 0 then
    surface.version = surface.version + 1
    if probe then
      draw_layer(probe, surface, pass)
    end
    if main then
      surface:use_picture(assert(picture), keeps_colors)
      draw_layer(main, surface, pass)
    end
  end
  plan.clear()
end
