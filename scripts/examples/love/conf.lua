function love.conf(settings)
  settings.window.title = "gait"
  settings.modules.audio, settings.modules.sound = false, false
  for _, word in ipairs(arg) do
    if word == "--bot" then settings.modules.window, settings.modules.graphics = false, false end
  end
end
