import { Options } from '../../components/home/options.tsx'
import { mount } from '../../components/mount.tsx'
import '../../components/home/pages.css'
import '../../components/vault/onboarding.css'

mount(<Options />)
