import { expect, test } from '@jest/globals';
import { MINUTE, Scene, SECOND, ZONE } from '../support/scene.js';

test('changes are written even if reading their zone takes longer than a turn', async () => {
  const scene = await Scene.start({ kinds: ['rds-instance'] });
  const letters = ['a', 'b', 'c', 'd'];
  // A page of other records lies between any two of the names.
  for (const letter of letters) {
    for (let index = 0; index < 301; index++) {
      const name = `${letter}${index}.example.com`;
      scene.aws.route53.putRecord(ZONE, { name, type: 'CNAME', values: ['old.example.net'] });
    }
  }
  scene.wire.latency = ({ operation }) => (operation === 'ListResourceRecordSets' ? 7 * SECOND : 1);
  for (const letter of letters) scene.database(letter, `${letter}.example.com`);
  await scene.runFor(3 * MINUTE);
  expect(await scene.states()).toEqual(Array(4).fill('Ready/InSync'));
});
