-- A camera that flies: it turns with the mouse and moves along its own axes.
local F = require "frustum"

local Flight = {}
Flight.__index = Flight

local UP, STEEPEST = F.vec3(0, 1, 0), 1.55

-- Starts where the world's own camera is.
function Flight.new(world)
  local x, y, z = world.pass.camera:eye():unpack()
  local _, ahead = world.pass.camera:ray(0.5, 0.5, 1, 1)
  local self = { eye = F.vec3(x, y, z), ahead = ahead, speed = world.size / 3 }
  self.yaw, self.pitch = math.atan2(ahead.x, -ahead.z), math.asin(ahead.y)
  self.lens = { fov_y = math.rad(50), aspect = 1, near = world.size / 100, far = world.far }
  self.camera, self.view, self.step = F.perspective(self.lens), F.mat4(), F.vec3()
  return setmetatable(self, Flight)
end

function Flight:turn(right, up)
  self.yaw, self.pitch = self.yaw + right, F.clamp(self.pitch + up, -STEEPEST, STEEPEST)
  local level = math.cos(self.pitch)
  self.ahead:set(math.sin(self.yaw) * level, math.sin(self.pitch), -math.cos(self.yaw) * level)
end

-- Each distance is in seconds of flight.
function Flight:move(right, up, forward)
  local step = self.step:set(math.cos(self.yaw) * right, up, math.sin(self.yaw) * right)
  self.eye:add_scaled(step:add_scaled(self.ahead, forward, step), self.speed, self.eye)
end

-- Gives the same projection object each time.
function Flight:look(aspect)
  self.lens.aspect = aspect
  F.look_at(self.eye, self.eye:add(self.ahead, self.step), UP, self.view)
  return F.perspective(self.lens, self.camera):mul(self.view, self.camera)
end

return Flight
