import { interpret, type DeclarationContext, type Meaning } from './engine/interpret.js';
import type { Declaration } from './model/declarations.js';
import type { Kind } from './model/kind.js';
import { isVerdict, type Verdict } from './model/status.js';

/** For checks that do not know the carrier yet: a fault counts only if it is one on every kind. */
export function interpretOnAny(
  declaration: Declaration,
  context: Omit<DeclarationContext, 'carrier'>,
  carriers: readonly (Kind | undefined)[],
): Meaning | Verdict {
  const results = carriers.map((carrier) => interpret(declaration, { ...context, carrier }));
  return (
    results.find((result) => !isVerdict(result)) ??
    results.find((result) => isVerdict(result) && result.reason !== 'WrongCarrier') ??
    interpret(declaration, { ...context, carrier: carriers[0] })
  );
}
