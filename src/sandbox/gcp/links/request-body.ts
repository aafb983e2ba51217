import { z } from 'zod';
import { ApiError } from '../endpoint.js';

/** Refuses a body that Google would refuse, or that holds more than the fake models. */
export function checked<Body>(schema: z.ZodType<Body>, body: unknown): Body {
  const parsed = schema.safeParse(body);
  if (parsed.success) return parsed.data;
  throw new ApiError(400, 'invalid', z.prettifyError(parsed.error));
}
