import type { AwsAccess } from '../../aws/access.js';
import { organizations } from '../../aws/organization.js';
import { GLOBAL } from '../../model/resource.js';
import { collect } from '../../util/collect.js';
import { errorText } from '../../util/error-text.js';
import { CommandError } from '../output/exit.js';
import { printable } from '../output/printable.js';

export interface OrganizationOptions {
  /** The organization's ID, or true to read it. */
  readonly organization?: string | true;
  readonly ou?: readonly string[];
  readonly exclude?: readonly string[];
}

/** What the caller's credentials show of the organization. */
interface Seen {
  id?: string;
  management?: string;
  root?: string;
  /** The OUs directly below the root. */
  units: { readonly id: string; readonly name: string }[];
  error?: string;
}

export interface StarterOrganization {
  readonly id: string;
  /** If it was not asked for, its lines are comments. */
  readonly active: boolean;
  readonly lines: readonly string[];
  readonly units: readonly string[];
}

/** The `organization` of a first config. Undefined if it is neither asked for nor can be listed. */
export async function starterOrganization(
  aws: AwsAccess,
  { organization, ou, exclude }: OrganizationOptions,
): Promise<StarterOrganization | undefined> {
  const active = [organization, ou, exclude].some(Boolean);
  const seen = await readOrganization(aws);
  const id = typeof organization === 'string' ? organization : seen.id;
  const units = ou ?? (seen.root ? [seen.root] : undefined);
  if (!id || !units) {
    if (!active) return undefined;
    throw new CommandError(
      `The organization cannot be read (${seen.error}). Give its IDs, as in --organization o-a1b2c3d4e5 --ou ou-ab12-11111111, or use a profile of the management account or of a delegated administrator.`,
    );
  }
  if (seen.id && seen.id !== id)
    throw new CommandError(`This account is in ${seen.id}, not in ${id}.`);

  const { management } = seen;
  const quoted = (ids: readonly string[]): string => ids.map((one) => `'${one}'`).join(', ');
  const lines = [
    'organization:',
    `  id: ${id}`,
    '  # Watched, with all that is below them. A root means every account.',
    ...seen.units.map((unit) => printable(`  #   ${unit.id}  ${unit.name}`)),
    `  units: [${units.join(', ')}]`,
    ...(exclude ? [`  exclude: [${quoted(exclude)}]`] : []),
    ...(management && management !== aws.settings.home.account
      ? [`  management: ${quoted([management])}`]
      : []),
    ...(management
      ? []
      : ['  # If this is not the management account, name that one under `management`.']),
  ];
  return { id, active, units, lines: active ? lines : lines.map((line) => `# ${line}`) };
}

/** Any member may describe the organization, but only some may list it. */
async function readOrganization(aws: AwsAccess): Promise<Seen> {
  const place = { account: aws.settings.home.account, region: GLOBAL };
  const seen: Seen = { units: [] };
  try {
    const { Organization } = await organizations.call(aws, place, 'DescribeOrganization', {});
    seen.id = Organization?.Id;
    seen.management = Organization?.MasterAccountId;
    const roots = await collect(organizations.pages(aws, place, 'ListRoots', {}));
    seen.root = roots.flatMap(({ Roots = [] }) => Roots)[0]?.Id;
    const input = { ParentId: seen.root };
    for await (const page of organizations.pages(
      aws,
      place,
      'ListOrganizationalUnitsForParent',
      input,
    )) {
      for (const { Id = '', Name = '' } of page.OrganizationalUnits ?? [])
        seen.units.push({ id: Id, name: Name });
    }
  } catch (error) {
    seen.error = errorText(error);
  }
  return seen;
}
