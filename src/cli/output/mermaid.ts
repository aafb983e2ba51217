import { needsPerson, type Reason, type State, type StatusRow } from '../../model/status.js';

/** What `graph --json` prints. An edge is one claim, from its source to its link. */
export interface Graph {
  readonly nodes: readonly { readonly id: string; readonly role: Role; readonly label: string }[];
  readonly edges: readonly {
    readonly from: string;
    readonly to: string;
    readonly state: State;
    readonly reason: Reason;
    /** The `each` entry that the claim comes from, if any. */
    readonly each?: string;
  }[];
}

/** `declarer` stands in for an unknown source, and `unresolved` for a link that has no ID yet. */
type Role = 'source' | 'declarer' | 'link' | 'unresolved';

const SHAPES: Record<Role, readonly [string, string]> = {
  source: ['([', '])'],
  declarer: ['[/', '/]'],
  link: ['[', ']'],
  unresolved: ['{{', '}}'],
};

const COLOURS = { ready: '#2e7d32', waiting: '#b58900', troubled: '#c62828' } as const;

// The characters to escape. Even in quotes, Mermaid interprets HTML, Markdown, icons, links and
// styles.
const SIGNIFICANT =
  /[^A-Za-z0-9 ./:=,-]|f(?=a[a-z]?:fa-)|s(?=tyle)|c(?=lassDef)|(?<=www)\.|:(?=\/\/)/gu;

export function graphOf(rows: readonly (StatusRow & { readonly each?: string })[]): Graph {
  const nodes = new Map<string, Graph['nodes'][number]>();
  const node = (role: Role, label: string, key = label): string => {
    const found = nodes.get(`${role} ${key}`) ?? { id: `n${nodes.size + 1}`, role, label };
    nodes.set(`${role} ${key}`, found);
    return found.id;
  };
  const edges = rows.map(({ id, source, declaredBy, state, reason, each }, index) => ({
    from: source === null ? node('declarer', declaredBy) : node('source', source),
    to: id === null ? node('unresolved', 'no link yet', String(index)) : node('link', id),
    state,
    reason,
    each,
  }));
  return { nodes: [...nodes.values()], edges };
}

export function mermaidLines({ nodes, edges }: Graph): string[] {
  const tone = (edge: Graph['edges'][number]): string =>
    edge.state === 'Ready' ? 'ready' : needsPerson(edge) ? 'troubled' : 'waiting';
  const body = [
    ...nodes.map(({ id, role, label }) => id + SHAPES[role].join(`"${asText(label)}"`)),
    ...edges.map(({ from, to, state, reason, each }) => {
      const [arrow, text] = state === 'Ready' ? ['-->', state] : ['-.->', `${state}: ${reason}`];
      return `${from} ${arrow}|${each ? `"${text}, by ${asText(each)}"` : text}| ${to}`;
    }),
    ...Object.entries(COLOURS).flatMap(([name, colour]) => {
      const indexes = edges.flatMap((edge, index) => (tone(edge) === name ? index : []));
      return indexes.length > 0 ? `linkStyle ${indexes.join(',')} stroke:${colour}` : [];
    }),
  ];
  return ['flowchart LR', ...body.map((line) => `  ${line}`)];
}

function asText(label: string): string {
  return label.replace(SIGNIFICANT, (character) => `#${character.codePointAt(0)};`);
}
