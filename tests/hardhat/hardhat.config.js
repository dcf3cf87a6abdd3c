export default {
  networks: { node: { type: 'edr-simulated', chainType: 'l1', hardfork: 'amsterdam' } },
  paths: { artifacts: 'node_modules/.artifacts', cache: 'node_modules/.cache' },
}
