import { mount } from '../../components/mount.tsx'
import { QueueWindow } from '../../components/review/queue-window.tsx'
import { RefusalWindow } from '../../components/review/refusal-window.tsx'
import '../../components/review/frame.css'
import '../../components/review/card.css'
import '../../components/review/flow-box.css'

const requester = new URLSearchParams(location.search).get('refusals')
mount(requester === null ? <QueueWindow /> : <RefusalWindow requester={requester} />)
