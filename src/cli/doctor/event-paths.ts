import { pathChecks } from '../../deploy/event-path/index.js';
import { isHome, namedAccounts, placeName } from '../../deploy/spokes.js';
import { CLOUD_CONCURRENCY, concurrently } from '../../util/concurrently.js';
import { attempt, resultOf, type Examined, type Finding } from './finding.js';

export function checkEventPaths({ aws, settings, isChosen }: Examined): Promise<Finding[]> {
  return concurrently(
    pathChecks(aws, namedAccounts(settings).filter(isChosen)),
    (check) => {
      const rules = isHome(settings.home, check.place) ? 'rules' : 'spokes';
      return attempt(check.step === 'trail' ? 'trail' : rules, placeName(check.place), () =>
        check.run().then(resultOf),
      );
    },
    CLOUD_CONCURRENCY,
  );
}
