window.addEventListener('ask', () => chrome.runtime.sendMessage('open'))
