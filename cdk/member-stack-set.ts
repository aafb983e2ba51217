import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App, CfnStackSet, Stage } from 'aws-cdk-lib';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import { Construct } from 'constructs';
import { callAs, stackSetName } from '../src/deploy/members.js';
import { spokePlaces } from '../src/deploy/spokes.js';
import type { Settings } from '../src/model/config.js';
import { ANY_MEMBER } from '../src/model/member.js';
import { addMemberSpoke } from './member-spoke.js';

const MAX_INLINE_BYTES = 51_200;

/** Keeps a spoke in every account of these OUs, including those that join later. */
export class MemberStackSet extends Construct {
  constructor(scope: Construct, id: string, settings: Settings, units: readonly string[]) {
    super(scope, id);
    const root = units.find((unit) => unit.startsWith('r-'));
    new CfnStackSet(this, 'Resource', {
      stackSetName: stackSetName(settings),
      description: "latebind: the spokes of the organization's members",
      permissionModel: 'SERVICE_MANAGED',
      callAs: callAs(settings),
      capabilities: ['CAPABILITY_NAMED_IAM'],
      autoDeployment: { enabled: true, retainStacksOnAccountRemoval: false },
      // An account can join during a deployment. Its operation then waits instead of failing.
      managedExecution: { Active: true },
      // No account's failure stops the others or rolls the main stack back. `doctor` names it.
      operationPreferences: {
        failureTolerancePercentage: 100,
        maxConcurrentPercentage: 100,
        concurrencyMode: 'SOFT_FAILURE_TOLERANCE',
        regionConcurrencyType: 'PARALLEL',
      },
      stackInstancesGroup: [
        {
          deploymentTargets: { organizationalUnitIds: root ? [root] : [...new Set(units)] },
          regions: spokePlaces(settings, [ANY_MEMBER]).map(({ region }) => region),
        },
      ],
      ...this.source(memberTemplate(settings)),
    });
  }

  /** A template that is too long to be inline goes to the main account's bootstrap bucket. */
  private source(templateBody: string): { templateBody: string } | { templateUrl: string } {
    if (Buffer.byteLength(templateBody) <= MAX_INLINE_BYTES) return { templateBody };
    const path = join(Stage.of(this)?.outdir ?? tmpdir(), `members-${this.node.addr}.json`);
    writeFileSync(path, templateBody);
    return { templateUrl: new Asset(this, 'Template', { path }).httpUrl };
  }
}

/** It has an app of its own, so that the user's app gains no stack. */
function memberTemplate(settings: Settings): string {
  const outdir = mkdtempSync(join(tmpdir(), 'latebind-members-'));
  try {
    const postCliContext = { 'aws:cdk:enable-path-metadata': false };
    const app = new App({ outdir, autoSynth: false, postCliContext });
    const { artifactId } = addMemberSpoke(app, settings);
    return JSON.stringify(app.synth().getStackArtifact(artifactId).template);
  } finally {
    rmSync(outdir, { recursive: true, force: true });
  }
}
