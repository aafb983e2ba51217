import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { addStacks, addStackSetTemplate } from '../../cdk/stacks.js';
import { configSchema, type ConfigInput } from '../../src/model/config.js';

// The CDK's own lint is slow, and only prints warnings. .ci/check-templates runs cfn-lint instead.
process.env.CDK_VALIDATION = 'false';

export const HOME = { account: '111111111111', region: 'us-east-1' };

export const GCP = {
  projects: ['acme'],
  identityProvider: 'projects/1234/locations/global/workloadIdentityPools/latebind/providers/aws',
  serviceAccount: 'latebind@acme.iam.gserviceaccount.com',
};

/** An app that does not copy the bundles, which only a deployment needs. */
export function quickApp() {
  return new App({ context: { 'aws:cdk:bundling-stacks': [] } });
}

/** Every stack of the package's own app, by name. */
export function synthesize(config: ConfigInput, env: { account?: string; region?: string } = HOME) {
  const app = quickApp();
  addStacks(app, configSchema.parse(config), env);
  const stacks = app.node.children.filter((child) => Stack.isStack(child));
  return Object.fromEntries(stacks.map((stack) => [stack.stackName, Template.fromStack(stack)]));
}

export function mainTemplate(config: ConfigInput, env?: { account?: string; region?: string }) {
  return synthesize(config, env).Latebind!;
}

export function stackSetTemplate(config: ConfigInput) {
  return Template.fromStack(addStackSetTemplate(quickApp(), configSchema.parse(config), HOME));
}

/** The properties of each resource of a type. */
export function propertiesOf(template: Template, type: string) {
  return Object.values(template.findResources(type)).map((resource) => resource.Properties);
}

/** The template that a main stack's StackSet deploys to the members. */
export function memberTemplate(main: Template) {
  const [{ TemplateBody }] = propertiesOf(main, 'AWS::CloudFormation::StackSet');
  return Template.fromString(TemplateBody);
}
