import type { ConfigInput } from '../../src/model/config.js';
import { Scene, ZONE } from './scene.js';

export const SHOP = '222222222222';
export const LAB = '333333333333';
export const NEWCOMER = '444444444444';

/**
 * An organization that watches `workloads`. Only `production`, below it, may claim names.
 * SHOP is in `production`, and LAB in `staging`.
 */
export async function startOrganization(
  configure: (units: Units) => ConfigInput = () => ({}),
  prepare?: (scene: Scene, units: Units) => void,
) {
  const scene = Scene.undeployed();
  const { organization } = scene.aws;
  const workloads = organization.createUnit({ name: 'workloads' });
  const units: Units = {
    workloads,
    production: organization.createUnit({ name: 'production', parent: workloads }),
    staging: organization.createUnit({ name: 'staging', parent: workloads }),
    outside: organization.createUnit({ name: 'outside' }),
  };
  organization.addAccount({ id: SHOP, unit: units.production });
  organization.addAccount({ id: LAB, unit: units.staging });
  scene.aws.route53.createZone('example.com', { id: ZONE });
  const config: ConfigInput = {
    organization: { id: organization.id, units: [workloads] },
    zones: [{ domain: 'example.com', claimants: [units.production] }],
    ...configure(units),
  };
  prepare?.(scene, units);
  await scene.deploy({ config }).runUntilIdle();
  return { scene, organization, units, config };
}

type Units = Record<'workloads' | 'production' | 'staging' | 'outside', string>;
