import { formFor } from '../engine/contracts/catalog.js';
import {
  interpret,
  type DeclarationContext,
  type ParsedDeclaration,
} from '../engine/declarations/interpret.js';
import type { Declaration } from '../model/declarations.js';
import type { Kind } from '../model/kind.js';
import { isStatusReason, statusReason, type StatusReason } from '../model/status.js';
import { catalog } from '../registry/registry.js';

/** Parses a declaration whose carrier may be of several kinds. It is valid if one of them fits. */
export function interpretOnAny(
  declaration: Declaration,
  context: Omit<DeclarationContext, 'carrier'>,
  carriers: readonly (Kind | undefined)[],
): ParsedDeclaration | StatusReason {
  const on = (carrier: Kind | undefined): ParsedDeclaration | StatusReason => {
    const parsed = interpret(declaration, { ...context, carrier });
    return isStatusReason(parsed) || !carrier ? parsed : (misfit(parsed, carrier) ?? parsed);
  };
  const results = carriers.map(on);
  return (
    results.find((result) => !isStatusReason(result)) ??
    results.find((result) => isStatusReason(result) && result.reason !== 'WrongCarrier') ??
    on(carriers[0])
  );
}

/**
 * Returns a reason if the carrier is its own source, and its kind lacks the value that is needed.
 */
function misfit(
  { keyword, spec, selection, use }: ParsedDeclaration,
  kind: Kind,
): StatusReason | undefined {
  if (selection) return undefined;
  const unfit = formFor(catalog, keyword).form.offline?.whyUnfit?.(spec, kind, use);
  if (unfit || !use || kind.attributes.includes(use)) return unfit;
  const message = `use=${use} does not fit the kind ${kind.name}. Use one of: ${kind.attributes.join(', ')}.`;
  return statusReason('InvalidOption', message);
}
