import { agentMethods } from './agents.ts'
import { bundleMethods } from './bundles.ts'
import { chainMethods } from './chains.ts'
import { countersignMethods } from './countersign.ts'
import { permissionMethods } from './permissions.ts'
import { readMethods } from './reads.ts'

const common = { ...readMethods, ...bundleMethods, ...countersignMethods }

export const forSites = new Map(Object.entries({ ...common, ...permissionMethods, ...chainMethods }))
export const forAgents = new Map(Object.entries({ ...common, ...agentMethods }))
