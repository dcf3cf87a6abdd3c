import { agentScenes } from './agent-scenes.js'
import { guardScene } from './guard-scene.js'
import { backstage, request } from './requester.js'
import { scenes } from './scenes.js'

const byId = (id) => document.getElementById(id)
const copyOf = (template) => byId(template).content.firstElementChild.cloneNode(true)

async function refresh() {
  for (const [id, amount] of Object.entries(await backstage('figures'))) {
    byId(id).textContent = Number(amount).toLocaleString('en', { maximumFractionDigits: 4 })
  }
}

// One scene at a time: a fault that one stages would spoil another.
function setBusy(busy) {
  for (const button of document.querySelectorAll('button')) button.disabled = busy
}

async function outcomeOf(attempt) {
  try {
    return { outcome: 'MINED', detail: (await attempt).join(' ') }
  } catch ({ code, message, data }) {
    return { outcome: data?.reason ?? (code === 4001 ? 'REJECTED' : 'ERROR'), detail: message }
  }
}

async function play(scene, output) {
  setBusy(true)
  delete output.dataset.outcome
  const say = (text) => output.replaceChildren(text)
  say('Waiting for the wallet…')
  const { outcome, detail } = await outcomeOf(scene.run(say))
  await refresh()
  output.replaceChildren(Object.assign(document.createElement('strong'), { textContent: outcome }), ' ', detail)
  output.dataset.outcome = outcome
  setBusy(false)
}

function draw(scene) {
  const article = copyOf('scene')
  const [title, text, button, output] = article.children
  article.id = scene.id
  title.textContent = scene.title
  text.textContent = scene.text
  button.textContent = scene.button
  button.addEventListener('click', () => play(scene, output))
  return article
}

const [swap, ...crossings] = scenes.map(draw)
swap.querySelector('button').before(copyOf('quote'))
byId('honest').append(swap)
byId('crossings').append(...crossings)
byId('guard').append(draw(guardScene))
byId('agents').append(...agentScenes.map(draw))

const [account] = await request('eth_requestAccounts')
byId('account').textContent = account
await refresh()
setBusy(false)
