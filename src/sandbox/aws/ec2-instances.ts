import type { EC2, Instance, InstanceStateName } from '@aws-sdk/client-ec2';
import type { AwsCloud } from './cloud.js';
import type { Act, Handle } from './drivers.js';
import {
  DEFAULT_VPC,
  EC2_SERVICE,
  ec2Names,
  ec2Page,
  ec2TagAudits,
  tagSpecification,
} from './ec2-common.js';
import { awsError } from './errors.js';
import { MINUTE, type Audit, type Simulated, type Stage } from './fleet-model.js';
import { Fleet } from './fleet.js';
import { tagList } from './tagging.js';

const BOOT_MS = 15_000;
const HALT_MS = 30_000;
const STATES: Partial<Record<Stage, InstanceStateName>> = {
  creating: 'pending',
  starting: 'pending',
  available: 'running',
  stopping: 'stopping',
  stopped: 'stopped',
  deleting: 'shutting-down',
  deleted: 'terminated',
};

export interface MachineOptions {
  /** It gets an automatic public address whenever it runs without an Elastic IP. Default: true. */
  readonly public: boolean;
  readonly dualStack: boolean;
  readonly vpc: string;
}

export interface Machine {
  readonly public: boolean;
  readonly vpc: string;
  readonly privateIp: string;
  readonly publicIp?: string;
  readonly ipv6?: string;
  /** The allocation ID, if `publicIp` is an Elastic IP. */
  readonly elasticIp?: string;
  readonly startedAt?: number;
}

export interface Ec2InstancesFake {
  /** `delete` terminates. */
  readonly instances: Fleet<Machine, MachineOptions>;
  readonly elasticIps: Fleet<{ readonly publicIp: string }>;
  stop(instance: Handle, act?: Act): void;
  start(instance: Handle, act?: Act): void;
  /** Takes the address from any instance that has it. */
  associate(elasticIp: Handle, instance: Handle, act?: Act): void;
  disassociate(elasticIp: Handle, act?: Act): void;
}

export function ec2InstancesFake(cloud: AwsCloud): Ec2InstancesFake {
  let issued = 0;
  // 198.18.0.0/15 is reserved for tests.
  const newPublicIp = (): string => address(198, 18, ++issued);
  const automaticIp = (machine: Machine): string | undefined =>
    machine.public ? newPublicIp() : undefined;

  const instances: Ec2InstancesFake['instances'] = new Fleet<Machine, MachineOptions>(cloud, {
    kind: 'ec2-instance',
    service: 'ec2',
    createMs: BOOT_MS,
    deleteMs: HALT_MS,
    lingerMs: 60 * MINUTE,
    details: ({ public: isPublic = true, dualStack, vpc = DEFAULT_VPC }) => ({
      vpc,
      public: isPublic,
      privateIp: address(10, 0, ++issued),
      ipv6: dualStack ? `2001:db8::${issued.toString(16)}` : undefined,
      publicIp: isPublic ? newPublicIp() : undefined,
    }),
    identify: (naming, { privateIp }) => ({
      ...ec2Names(cloud, 'instance', 'i', naming),
      endpoint: privateIp,
    }),
    audits: {
      ...ec2TagAudits,
      create: (made) => ['RunInstances', tagSpecification('instance', made), instancesSet(made)],
      delete: (machine) => stateAudit('TerminateInstances', machine),
    },
    changed(machine, before, act) {
      if (before?.stage === machine.stage) return;
      const detail = { 'instance-id': machine.ref.id, state: STATES[machine.stage] };
      instances.announce(machine, 'EC2 Instance State-change Notification', detail, act);
    },
  });

  const elasticIps = new Fleet<{ readonly publicIp: string }>(cloud, {
    kind: 'ec2-elastic-ip',
    service: 'ec2',
    createMs: 0,
    deleteMs: 0,
    details: () => ({ publicIp: newPublicIp() }),
    identify: (naming, { publicIp }) => ({
      ...ec2Names(cloud, 'elastic-ip', 'eipalloc', naming),
      endpoint: publicIp,
    }),
    audits: {
      ...ec2TagAudits,
      create: (made) => [
        'AllocateAddress',
        { domain: 'vpc', ...tagSpecification('elastic-ip', made) },
        { allocationId: made.ref.id, publicIp: made.publicIp },
      ],
      delete: ({ ref }) => ['ReleaseAddress', { allocationId: ref.id }, { _return: true }],
    },
    changed(elasticIp) {
      if (elasticIp.stage === 'deleted') detach(elasticIp);
    },
  });

  function detach({ ref }: Handle): void {
    const holder = instances.all().find(({ elasticIp }) => elasticIp === ref.id);
    if (!holder) return;
    const running = ['creating', 'starting', 'available'].includes(holder.stage);
    const publicIp = running ? automaticIp(holder) : undefined;
    instances.put({ ...holder, elasticIp: undefined, publicIp });
  }

  function inStage(handle: Handle, ...stages: Stage[]): Simulated<Machine> {
    const machine = instances.current(handle);
    if (stages.includes(machine.stage)) return machine;
    throw awsError('IncorrectInstanceState', `${handle.ref.id} is ${STATES[machine.stage]}.`);
  }

  cloud.serve<EC2>({
    ...EC2_SERVICE,
    operations: {
      DescribeInstances({ InstanceIds: ids, ...paging }, call) {
        const { items, next } = ec2Page(instances, call, ids, 'InvalidInstanceID.NotFound', paging);
        const Reservations = items.map((machine) => ({ Instances: [describe(machine)] }));
        return { Reservations, NextToken: next };
      },
      DescribeAddresses({ AllocationIds: ids }, call) {
        const { items } = ec2Page(elasticIps, call, ids, 'InvalidAllocationID.NotFound');
        const Addresses = items.map(({ ref, publicIp, tags }) => ({
          AllocationId: ref.id,
          PublicIp: publicIp,
          Tags: tagList(tags),
        }));
        return { Addresses };
      },
    },
  });

  return {
    instances,
    elasticIps,
    stop(handle, act = {}) {
      const machine = inStage(handle, 'available');
      instances.audit(machine, stateAudit('StopInstances', machine), act);
      instances.pass({ ...machine, stage: 'stopping' }, 'stopped', HALT_MS, act, (stopped) =>
        stopped.elasticIp ? stopped : { ...stopped, publicIp: undefined },
      );
    },
    start(handle, act = {}) {
      const machine = inStage(handle, 'stopped');
      const publicIp = machine.publicIp ?? automaticIp(machine);
      const starting = { ...machine, publicIp, startedAt: cloud.world.clock.now() };
      instances.audit(machine, stateAudit('StartInstances', machine), act);
      instances.pass({ ...starting, stage: 'starting' }, 'available', BOOT_MS, act);
    },
    associate(handle, instance, act = {}) {
      const { ref, publicIp, serial } = elasticIps.current(handle);
      const machine = inStage(instance, 'available', 'stopped');
      detach(handle);
      instances.put({ ...machine, elasticIp: ref.id, publicIp });
      const request = { allocationId: ref.id, instanceId: machine.ref.id };
      const response = { associationId: `eipassoc-${serial}` };
      elasticIps.audit(handle, ['AssociateAddress', request, response], act);
    },
    disassociate(handle, act = {}) {
      const request = { associationId: `eipassoc-${elasticIps.current(handle).serial}` };
      detach(handle);
      elasticIps.audit(handle, ['DisassociateAddress', request, { _return: true }], act);
    },
  };
}

function address(first: number, second: number, count: number): string {
  return [first, second + (count >> 16), (count >> 8) & 255, count & 255].join('.');
}

function instancesSet({ ref }: Handle): object {
  return { instancesSet: { items: [{ instanceId: ref.id }] } };
}

function stateAudit(eventName: string, machine: Handle): Audit {
  return [eventName, instancesSet(machine), instancesSet(machine)];
}

/** An address that is being taken back still shows. A terminated instance has none. */
function describe(machine: Simulated<Machine>): Instance {
  const basics = {
    InstanceId: machine.ref.id,
    State: { Name: STATES[machine.stage] },
    LaunchTime: new Date(machine.startedAt ?? machine.createdAt),
    Tags: tagList(machine.tags),
  };
  if (machine.stage === 'deleted') return { ...basics, NetworkInterfaces: [] };
  const PublicIp = machine.stage === 'creating' ? undefined : machine.publicIp;
  const IpOwnerId = machine.elasticIp ? machine.ref.account : 'amazon';
  return {
    ...basics,
    VpcId: machine.vpc,
    PrivateIpAddress: machine.privateIp,
    PublicIpAddress: PublicIp,
    Ipv6Address: machine.ipv6,
    NetworkInterfaces: [
      {
        Attachment: { DeviceIndex: 0, AttachTime: new Date(machine.createdAt) },
        Association: PublicIp ? { PublicIp, IpOwnerId } : undefined,
      },
    ],
  };
}
