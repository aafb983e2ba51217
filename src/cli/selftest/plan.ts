import { kindNamed } from '../../engine/contracts/catalog.js';
import type { Settings } from '../../model/config.js';
import { isEnabled } from '../../model/kind.js';
import type { Place } from '../../model/resource.js';
import { catalog } from '../../registry/registry.js';
import { CLOUD_CONCURRENCY, concurrently } from '../../util/concurrently.js';
import { errorText } from '../../util/error-text.js';
import { zoneFinder, type ZoneFinder } from '../doctor/zones.js';
import { CommandError } from '../output/exit.js';
import { declareParameter, declareRecord, OWN_PREFIX, type Declaration } from './declaration.js';
import { fileSystem } from './file-system.js';
import { isRunning } from './lease.js';
import { logGroup } from './log-group.js';
import type { Session } from './session.js';
import type { TestedType } from './tested-types.js';
import {
  NAME_PREFIX,
  runOf,
  type Blueprint,
  type TestResource,
  type Throwaway,
} from './throwaway.js';

/** The ways to test a place, quickest first. */
const CANDIDATES = [
  { throwaway: logGroup, type: 'parameter', declare: declareParameter },
  { throwaway: fileSystem, type: 'dns', declare: declareRecord },
  { throwaway: fileSystem, type: 'parameter', declare: declareParameter },
] as const;

/** A resource to create, and the link that it declares. */
export interface Probe {
  readonly name: string;
  readonly throwaway: Throwaway;
  readonly blueprint: Blueprint;
  readonly declaration: Declaration;
}

export interface Leftover extends TestResource {
  readonly throwaway: Throwaway;
}

export interface PlacePlan {
  readonly place: Place;
  /** What to test with, or a message that says why the place cannot be tested. */
  readonly probe: Probe | string;
  /** The resources that dead runs left behind. */
  readonly leftovers: readonly Leftover[];
}

/** Decides what to create and delete in each place. It changes nothing. */
export function planPlaces(
  session: Session,
  places: readonly Place[],
  type: TestedType | undefined,
): Promise<PlacePlan[]> {
  const zonesFor = zoneFinder(session);
  return concurrently(
    places.entries(),
    async ([index, place]) => {
      if (!session.cloud.hasProfile(place.account)) {
        const probe = `There are no credentials for account ${place.account} that can create a resource, and its spoke's role only reads. Add --with-profile and a profile of that account.`;
        return { place, probe, leftovers: [] };
      }
      const name = `${NAME_PREFIX}${session.id}-${index + 1}`;
      const { leftovers, unlisted } = await findLeftovers(session, place);
      const probe = await chooseProbe(session, { place, name, type, zonesFor, unlisted });
      return { place, probe, leftovers };
    },
    CLOUD_CONCURRENCY,
  );
}

/** Searches every kind of test resource, since an earlier run may have had a different config. */
async function findLeftovers(
  session: Session,
  place: Place,
): Promise<{ leftovers: Leftover[]; unlisted: Map<Throwaway, unknown> }> {
  const leftovers: Leftover[] = [];
  const unlisted = new Map<Throwaway, unknown>();
  for (const throwaway of [logGroup, fileSystem]) {
    const found = await throwaway.list(session.aws, place).catch((error: unknown) => {
      unlisted.set(throwaway, error);
      return [];
    });
    for (const resource of found) {
      const run = runOf(resource, session.settings.home);
      if (run && !(await isRunning(session, run))) leftovers.push({ ...resource, throwaway });
    }
  }
  return { leftovers, unlisted };
}

interface Choice {
  readonly place: Place;
  readonly name: string;
  readonly type: TestedType | undefined;
  readonly zonesFor: ZoneFinder;
  /** The error for each kind that the caller could not list in this place. */
  readonly unlisted: ReadonlyMap<Throwaway, unknown>;
}

async function chooseProbe(session: Session, choice: Choice): Promise<Probe | string> {
  const { settings } = session;
  const { place, name, unlisted } = choice;
  const causes = new Set<string>();
  let inaccessible: string | undefined;
  const candidates = CANDIDATES.filter(({ type }) => type === (choice.type ?? type));
  for (const { throwaway, declare } of candidates) {
    try {
      const declaration = await declare(settings, name, place.account, choice.zonesFor);
      if (!watches(settings, throwaway))
        throw new CommandError(`\`kinds\` leaves out ${throwaway.kind}.`);
      if (unlisted.has(throwaway)) throw unlisted.get(throwaway);
      const blueprint = await throwaway.prepare(session, place, name);
      return { name, throwaway, blueprint, declaration };
    } catch (error) {
      if (error instanceof CommandError) causes.add(error.message);
      else inaccessible ??= operatorFault(error);
    }
  }
  if (inaccessible) return inaccessible;
  const needsOnlyConfig = candidates.some(({ throwaway }) => throwaway === logGroup);
  return [...causes, ...(needsOnlyConfig ? [configRemedy(settings)] : [])].join(' ');
}

/** Describes a failure of the command's own call, as opposed to a fault in the deployment. */
export function operatorFault(error: unknown): string {
  const text = errorText(error).replace(/\.?$/, '.');
  const denied = /AccessDenied|Unauthorized/.test(text);
  return denied ? `${text} Use credentials with the policy in docs/selftest.md.` : text;
}

function watches(settings: Settings, { kind }: Throwaway): boolean {
  return isEnabled(kindNamed(catalog, kind), settings);
}

function configRemedy(settings: Settings): string {
  const additions = [
    ...(settings.parameters.length > 0 ? [] : [`\`parameters: [${OWN_PREFIX}]\` to the config`]),
    ...(watches(settings, logGroup) ? [] : [`${logGroup.kind} to \`kinds\``]),
  ];
  return `To test it, add ${additions.join(' and ')}, and deploy.`;
}
