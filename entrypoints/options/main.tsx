import { mount } from '../../components/mount.tsx'
import { Options } from '../../components/settings/options.tsx'
import '../../components/settings/page.css'
import '../../components/settings/sections.css'
import '../../components/vault/onboarding.css'

mount(<Options />)
