import { backstage, prepare, submit } from './requester.js'

export const guardScene = {
  id: 'cheating-shop',
  title: 'A contract cheats after approval',
  text: 'The demo turns the guard on. Approve an honest purchase: before it is mined, the shop makes itself take ten times the price.',
  button: 'Buy for 100 USDC',
  async run(say) {
    say('Turning the guard on…')
    const call = await backstage('openShop')
    try {
      say('The guard is on. Now approve the purchase.')
      return await submit(await prepare([call]), () => backstage('cheat'))
    } catch (error) {
      if (error.data?.reason === 'REVERTED') error.message = await backstage('latestCause')
      throw error
    } finally {
      await backstage('closeShop')
    }
  },
}
