import { ChooseLedger } from '../../components/devices/ledger/choosing.tsx'
import { mount } from '../../components/mount.tsx'

mount(<ChooseLedger />)
