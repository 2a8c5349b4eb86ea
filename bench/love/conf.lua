function love.conf(settings)
  settings.window.width, settings.window.height = 64, 64
  settings.modules.audio, settings.modules.sound, settings.modules.joystick = false, false, false
  settings.gammacorrect = true -- which gives the peer linear light at no cost
end
