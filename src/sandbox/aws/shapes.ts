/** A deep copy without undefined members, as if it had crossed the network. */
export function transmitted<Value>(value: Value): Value {
  return rebuild(
    value,
    (key) => key,
    (date) => date,
  ) as Value;
}

/** An SDK shape as most services log it: `DBInstanceArn` becomes `dBInstanceArn`. */
export function inTrailCasing(value: unknown): unknown {
  return rebuild(
    value,
    (key) => key.charAt(0).toLowerCase() + key.slice(1),
    (date) => date.toISOString(),
  );
}

function rebuild(
  value: unknown,
  rename: (key: string) => string,
  convert: (date: Date) => unknown,
): unknown {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return value.map((item) => rebuild(item, rename, convert));
  if (value instanceof Date) return convert(value);
  const copy: Record<string, unknown> = {};
  for (const [key, member] of Object.entries(value)) {
    if (member !== undefined) copy[rename(key)] = rebuild(member, rename, convert);
  }
  return copy;
}
