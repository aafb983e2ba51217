import { expect, test } from '@jest/globals';
import { systemClock } from '../../src/engine/contracts/ports.js';
import { Ledger } from '../../src/engine/ledger/ledger.js';
import { MemoryTable } from '../../src/engine/ledger/memory-table.js';
import type { Claim } from '../../src/engine/ledger/records.js';
import { collect } from '../../src/util/collect.js';

test('a holder that ended during a comparison is read together with its successor', async () => {
  const scope = new Ledger(new MemoryTable(), systemClock).scope('zone');
  const claim = (link: string, declarer: string, ended?: number) =>
    ({ link, declarer, ended }) as Claim;
  await scope.putClaim(claim('moved', 'old'), 1);
  await scope.putClaim(claim('same', 'other'), 1);
  const links = await collect(scope.all());

  await scope.putClaim(claim('moved', 'new'), 1);
  await scope.putClaim(claim('moved', 'old', 5), 2);
  expect(await scope.readAgain(links)).toEqual([
    { id: 'moved', claims: [claim('moved', 'new'), claim('moved', 'old', 5)] },
    { id: 'same', claims: [claim('same', 'other')] },
  ]);
});
