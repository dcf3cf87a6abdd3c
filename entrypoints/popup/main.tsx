import { Popup } from '../../components/home/popup.tsx'
import { mount } from '../../components/mount.tsx'
import '../../components/home/pages.css'

mount(<Popup />)
