function love.conf(settings)
  settings.window.title = "frustum"
  settings.window.width, settings.window.height, settings.window.resizable = 960, 540, true
  settings.modules.audio, settings.modules.sound = false, false
end
