import { fileURLToPath } from 'node:url';
import { describe, expect, it } from '@jest/globals';
import { Stack, type App } from 'aws-cdk-lib';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { AwsSolutionsChecks } from 'cdk-nag';
import {
  addManagementTemplate,
  addMemberTemplate,
  addStacks,
  addStackSetTemplate,
} from '../../cdk/stacks.js';
import { readConfigFile } from '../../src/config/file.js';
import { HOME, quickApp } from './synthesize.js';

// cdk-nag reads a deprecated property of the bus policy.
process.env.JSII_DEPRECATED = 'quiet';

const read = (name: string) => readConfigFile(fileURLToPath(new URL(name, import.meta.url)));
const config = await read('every-feature.yaml');
const organization = await read('organization.yaml');

function findings(app: App) {
  return new AwsSolutionsChecks(app)
    .validateScope(app)
    .violations.flatMap(({ ruleName, violatingResources }) =>
      violatingResources.map(({ constructPath }) => `${ruleName} at ${constructPath}`),
    );
}

describe('cdk-nag', () => {
  it.each([
    ['the main stack and its spokes', addStacks, config],
    ['the template for StackSets', addStackSetTemplate, config],
    ["an organization's stacks", addStacks, organization],
    ["the members' template", addMemberTemplate, organization],
    ["the management account's template", addManagementTemplate, organization],
  ])('finds nothing in %s', (_, add, given) => {
    const app = quickApp();
    add(app, given, HOME);
    expect(findings(app)).toEqual([]);
  });

  it("still checks a user's own resources in the same stack", () => {
    const app = quickApp();
    addStacks(app, config, HOME);
    new Bucket(app.node.findChild('Latebind') as Stack, 'Own');
    expect(findings(app)).toContain('AwsSolutions-S1 at Latebind/Own/Resource');
  });
});
