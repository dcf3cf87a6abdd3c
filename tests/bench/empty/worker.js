chrome.runtime.onMessage.addListener(() => {
  chrome.windows.create({ url: 'window.html', type: 'popup', focused: true, width: 400, height: 668 })
})
