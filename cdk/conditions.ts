import { CfnResource, Fn, type CfnCondition, type ICfnConditionExpression } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { chunks } from '../src/util/concurrently.js';

const MAX_OPERANDS = 10;

export function isOneOf(value: string, values: readonly string[]): ICfnConditionExpression {
  return anyOf(values.map((one) => Fn.conditionEquals(value, one)));
}

/** Nests `Fn::Or`, which takes two to ten operands. The CDK's own nesting can leave just one. */
export function anyOf(conditions: readonly ICfnConditionExpression[]): ICfnConditionExpression {
  if (conditions.length <= MAX_OPERANDS) return Fn.conditionOr(...conditions);
  return anyOf(chunks(conditions, MAX_OPERANDS).map(anyOf));
}

/** Puts the condition on every resource among these parts. */
export function createOnlyIf(parts: Construct, condition: CfnCondition): void {
  for (const child of parts.node.findAll()) {
    if (CfnResource.isCfnResource(child)) child.cfnOptions.condition = condition;
  }
}
