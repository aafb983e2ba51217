import type { LinkRequest } from '../../engine/ledger/records.js';
import type { LinkState } from '../../engine/ledger/scope.js';
import { requestOnLink } from '../../engine/requests/requests.js';
import { needsPerson, type StatusRow } from '../../model/status.js';
import { quote } from '../../model/suggest.js';
import { groupBy } from '../../util/collect.js';
import { concurrently } from '../../util/concurrently.js';
import type { CommonOptions, Context, Run } from '../command.js';
import { accessTo } from '../connect/access.js';
import { openDeployment, type Deployment } from '../connect/deployment.js';
import { waitWithProgress } from '../connect/poll.js';
import { CommandError, EXIT } from '../output/exit.js';
import { counted } from '../output/plural.js';
import { styled } from '../output/terminal.js';
import { stateText, tally } from '../status/print.js';
import { choose, isDone, type Choice, type HandOver, type Wanted } from './choice.js';
import { FEW, printChoice, type Say } from './print-choice.js';

export interface HandOverOptions extends CommonOptions {
  readonly account?: readonly string[];
  readonly zone?: string;
  readonly yes?: boolean;
  readonly partial?: boolean;
  readonly verbose?: boolean;
  readonly timeout: number;
}

/** A link after apply has dealt with the request. */
interface Outcome {
  readonly action: LinkRequest['action'];
  readonly state: LinkState;
  readonly done: boolean;
}

/** What latebind did, or else. */
const RESULTS = {
  adopt: ['now owns', 'could not adopt'],
  release: ['no longer owns', 'still owns'],
  remove: ['removed', 'could not remove'],
} as const;

/** Builds a command that shows the effect, asks, saves the request, and reports apply's result. */
export function handOverCommand(handOver: HandOver): Run<HandOverOptions, [names: string[]]> {
  return async (context, options, [names]) => {
    const { terminal } = context;
    const { action } = handOver;
    const verbose = options.verbose ?? false;
    const say = options.json ? terminal.notice.bind(terminal) : terminal.line.bind(terminal);
    const wanted = wantedBy(handOver, names, options);
    const deployment = await openDeployment(context, options);
    const choice = await terminal.progress((report) =>
      choose(handOver, wanted, accessTo(deployment), report),
    );
    const { effects, refusals } = choice;
    if (!('names' in wanted) && effects.length + refusals.length + choice.unchanged.length === 0) {
      const whose = [wanted.account?.join(', '), wanted.zone].filter(Boolean).join(' in ');
      if (action === 'adopt') {
        throw new CommandError(
          `No record of ${quote(whose)} is declared and ready. Check the zone's domain or ID. After tagging, run "latebind sync".`,
        );
      }
      say(`latebind owns no link of ${whose}. There is nothing to do.`);
    }
    printChoice(say, handOver, choice, verbose);

    let outcomes: Outcome[] = [];
    try {
      if (refusals.length > 0 && !options.partial) throw allOrNothing(context, handOver, choice);
      for (const { message } of refusals)
        terminal.notice(styled('yellow', 'skipped'), `: ${message}`);
      if (effects.length > 0) {
        const question = `Really ${action} ${counted(effects.length, 'link')}?`;
        if (!options.yes && !(await terminal.confirm(question))) {
          terminal.notice('Nothing was changed.');
          return EXIT.couldNotRun;
        }
        await concurrently(effects, ({ link, instead }) =>
          requestOnLink(deployment, link.record.value, instead ?? action),
        );
        outcomes = await carriedOut(context, deployment, handOver, choice, options.timeout);
      }
    } finally {
      if (options.json) terminal.json(asJson(handOver, choice, outcomes));
    }
    printResults(say, outcomes, verbose);
    const troubled = refusals.length > 0 || outcomes.some(wentWrong);
    return troubled ? EXIT.needsPerson : EXIT.ok;
  };
}

function wantedBy(
  { action }: HandOver,
  names: readonly string[],
  { account, zone }: HandOverOptions,
): Wanted {
  if (zone?.trim() === '') throw new CommandError('--zone is empty.');
  const filtered = (account ?? zone) !== undefined;
  if (filtered !== names.length > 0) return filtered ? { account, zone } : { names };
  const flag = action === 'adopt' || zone ? '--zone' : '--account';
  throw new CommandError(`Give the links' names, or ${flag}${filtered ? ', but not both' : ''}.`);
}

function allOrNothing(
  { terminal }: Context,
  { action }: HandOver,
  { effects, refusals }: Choice,
): CommandError {
  const others = counted(effects.length, 'other link');
  const rest = `Nothing was changed.${effects.length > 0 ? ` To ${action} the ${others}, pass --partial.` : ''}`;
  if (refusals.length === 1) return new CommandError(`${refusals[0]?.message} ${rest}`);
  for (const { message } of refusals) terminal.notice(styled('red', 'refused'), `: ${message}`);
  return new CommandError(`${refusals.length} names were refused. ${rest}`);
}

function asJson({ action }: HandOver, choice: Choice, outcomes: readonly Outcome[]): object {
  const done = new Set(outcomes.filter((one) => one.done).map(({ state }) => state.id));
  return {
    links: choice.effects.map(({ link: { id }, differences, instead, successor }) => ({
      id,
      differences,
      done: done.has(id),
      ...(action === 'remove' && { action: instead ?? action, successor: successor ?? null }),
    })),
    unchanged: choice.unchanged,
    refused: choice.refusals,
  };
}

async function carriedOut(
  { terminal }: Context,
  { ledger, clock }: Deployment,
  handOver: HandOver,
  { effects }: Choice,
  timeout: number,
): Promise<Outcome[]> {
  const read = (): Promise<Outcome[]> =>
    concurrently(effects, async ({ link, instead: action = handOver.action }) => {
      const state = await ledger.scope(link.record.value.scope).read(link.id);
      return { action, state, done: isDone(action, link, state) };
    });
  const outcomes = await waitWithProgress(terminal, clock, timeout, read, (all) =>
    all.some(isPending) ? 'Waiting for the deployment to carry it out' : undefined,
  );
  if (!outcomes.some(isPending)) return outcomes;
  throw new CommandError(
    `The request is saved, but was not carried out within ${timeout} s. It is still pending. Run "latebind doctor".`,
  );
}

/** Apply keeps a request to remove while an obstacle stands, or an earlier write can still arrive. */
function isPending({ action, state, done }: Outcome): boolean {
  const isStuck = holdingRows(state).some((row) => ['Conflict', 'Failed'].includes(row.state));
  return state.request !== undefined && !(action === 'remove' && (isStuck || done));
}

/** Whether the request failed. A released link can become a `Conflict`, which is not a failure. */
function wentWrong({ action, state, done }: Outcome): boolean {
  return !done || (action === 'adopt' && holdingRows(state).some(needsPerson));
}

function printResults(say: Say, outcomes: readonly Outcome[], verbose: boolean): void {
  const inFull = verbose || outcomes.length <= FEW;
  const summarised = inFull ? [] : outcomes.filter((one) => !wentWrong(one));
  for (const [action, fine] of groupBy(summarised, (one) => one.action)) {
    const rows = fine.flatMap(({ state }) => holdingRows(state));
    const claims = action === 'remove' ? '' : ` ${tally(rows)}`;
    say(`latebind ${RESULTS[action][0]} ${counted(fine.length, 'link')}.${claims}`);
  }
  for (const { action, state, done } of outcomes.filter((one) => inFull || wentWrong(one))) {
    say(`latebind ${RESULTS[action][done ? 0 : 1]} ${state.id}.`);
    for (const row of holdingRows(state)) say('  ', stateText(row), `: ${row.message}`);
    if (state.request && !done)
      say('  The request stays saved, and is carried out once it can be.');
  }
}

function holdingRows({ record }: LinkState): StatusRow[] {
  const { rows = [], holders = [] } = record?.value ?? {};
  return rows.filter(({ declarer }) => holders.includes(declarer)).map(({ row }) => row);
}
