import { mount } from '../../components/mount.tsx'
import { Popup } from '../../components/popup/popup.tsx'
import '../../components/popup/popup.css'
import '../../components/popup/lists.css'
import '../../components/popup/home.css'

mount(<Popup />)
