import { Annotations, CfnResource, TagManager } from 'aws-cdk-lib';
import type { CfnHostedZone } from 'aws-cdk-lib/aws-route53';
import type { IConstruct } from 'constructs';
import type { AwsKind } from '../../src/aws/kind.js';
import { whyTagIsRefused } from '../../src/config/tag-refusal.js';
import type { Words } from '../../src/model/words.js';
import { awsKinds } from '../../src/registry/registry.js';
import {
  asText,
  DeclarationError,
  faultIn,
  keyOf,
  knownPartOf,
  wordsOf,
  type Keyword,
} from './declaration.js';
import type {
  DeclarationOptions,
  DnsOptions,
  GrantOptions,
  LogsOptions,
  OneOrMore,
  ParameterOptions,
  ProviderOptions,
  TargetsOptions,
  VpcName,
  ZoneName,
} from './options.js';
import { forZonesOf, guardOf } from './teardown.js';

export interface LatebindTagsProps extends ProviderOptions {
  /**
   * How `dns` makes sure that a hosted zone in the same stack is empty before it is deleted.
   * `guard` adds a custom resource that waits for the records to be deleted, and needs latebind in
   * this account and region. `depends-on` only has the tagged resource deleted first.
   * @default 'guard'
   */
  readonly teardown?: 'guard' | 'depends-on' | 'none';
}

const ADVICE = {
  characters: { '*': 'Write `wildcard: true` instead of "*.".' },
  otherwise: 'Declare it with a LatebindLink instead.',
};
/** Higher than the priority of `Tags.of(…)` and of a resource's own props. */
const TAG_PRIORITY = 300;

/**
 * Declares links by tagging one resource. Unlike `Tags.of`, it does not tag the construct's
 * children, which would compete for the same name. An invalid declaration throws at once.
 *
 * @example
 * LatebindTags.of(database).dns('db.example.com', { ttl: 30 });
 */
export class LatebindTags {
  private readonly resource: CfnResource;
  private readonly kind: AwsKind;
  private readonly tags: TagManager;

  /** Takes an L1 resource, or a construct whose default child is one. */
  static of(construct: IConstruct, props: LatebindTagsProps = {}): LatebindTags {
    return new LatebindTags(construct, props);
  }

  private constructor(
    construct: IConstruct,
    private readonly props: LatebindTagsProps,
  ) {
    let own: IConstruct | undefined = construct;
    while (own && !CfnResource.isCfnResource(own)) own = own.node.defaultChild;
    if (!own) {
      const message =
        'This construct has no resource of its own to tag. Pass the specific resource. For an imported one, use a LatebindLink with `on`.';
      throw new DeclarationError(construct, message);
    }
    const type = own.cfnResourceType;
    // An Auto Scaling group passes its tags to the instances that it launches.
    const tagged = type === 'AWS::AutoScaling::AutoScalingGroup' ? 'AWS::EC2::Instance' : type;
    const kind = awsKinds.find(({ cloudFormation }) => cloudFormation.includes(tagged));
    if (!kind) {
      const message = `latebind does not read ${type}, so a tag would do nothing here.`;
      throw new DeclarationError(construct, message);
    }
    const tags = TagManager.of(own);
    if (!tags) {
      const message = `The CDK cannot tag this ${type}. Use its Cfn class, or a LatebindLink with \`on\`.`;
      throw new DeclarationError(construct, message);
    }
    // A Cfn class has a field for each of CloudFormation's properties.
    const property = (name = ''): unknown =>
      Reflect.get(
        own,
        name.replace(/^./, (first) => first.toLowerCase()),
      );
    const { ignoresTags } = kind.describeOffline?.(property, type) ?? {};
    if (ignoresTags) Annotations.of(construct).addWarningV2('latebind:ignored-tag', ignoresTags);
    [this.resource, this.kind, this.tags] = [own, kind, tags];
  }

  /** Names that point at this resource. */
  dns(names: OneOrMore<string>, options: DnsOptions = {}): this {
    const words = this.declare('dns', names, options);
    if (this.props.teardown !== 'none') {
      forZonesOf(this.resource, words.names, options, (zone) => this.deleteBefore(zone));
    }
    return this;
  }

  /** On a certificate or a mail identity: the records that validate it. */
  validate(options: GrantOptions = {}): this {
    this.declare('validate', 'true', options);
    return this;
  }

  /** On a public hosted zone: its NS set in the parent zone. */
  delegate(options: GrantOptions = {}): this {
    this.declare('delegate', 'true', options);
    return this;
  }

  /** On a VPC: the private zones to associate it with. */
  zones(zones: OneOrMore<ZoneName>, options: DeclarationOptions = {}): this {
    this.declare('zones', zones, options);
    return this;
  }

  /** On a private zone: the VPCs to associate with it. To select them, pass `[]` and `where`. */
  vpcs(vpcs: OneOrMore<VpcName>, options: DeclarationOptions = {}): this {
    this.declare('vpcs', vpcs, options);
    return this;
  }

  /** On a log group: a subscription to the destination that `from` or `where` gives. */
  logs(options: LogsOptions): this {
    this.declare('logs', [], options);
    return this;
  }

  /** SSM parameters that hold a value of this resource. */
  parameter(names: OneOrMore<string>, options: ParameterOptions = {}): this {
    this.declare('parameter', names, options);
    return this;
  }

  /** On an IP target group: the private addresses of what `from` or `where` gives. */
  targets(options: TargetsOptions): this {
    this.declare('targets', [], options);
    return this;
  }

  private declare(
    keyword: Keyword,
    names: OneOrMore<ZoneName | VpcName>,
    options: DeclarationOptions,
  ): Words {
    const { resource, kind } = this;
    const words = wordsOf(names, options);
    const spelled = `latebind:${keyOf(keyword, options.slot)}`;
    const key =
      kind.refusedInTags && ':'.match(kind.refusedInTags) ? spelled.replaceAll(':', '-') : spelled;
    const value = asText(resource, words);
    const fault =
      faultIn(resource, keyword, options.slot, words, 'tag', [kind])?.message ??
      this.whyNotStored(key, knownPartOf(value));
    if (fault) throw new DeclarationError(resource, `${key}: ${fault}`);
    this.tags.setTag(key, value, TAG_PRIORITY);
    return words;
  }

  private whyNotStored(key: string, text: string): string | undefined {
    if (Object.hasOwn(this.tags.tagValues(), key)) {
      return 'This resource has that tag already. Give one of the two a `slot`.';
    }
    return whyTagIsRefused(key, text, this.kind, this.resource.cfnResourceType, ADVICE);
  }

  private deleteBefore(zone: CfnHostedZone): void {
    const { resource, props } = this;
    // A private zone depends on its VPCs, so CloudFormation deletes it before them.
    const isVpc = resource.cfnResourceType === 'AWS::EC2::VPC';
    if (zone === resource || (isVpc && zone.vpcs !== undefined)) {
      const message = `This resource cannot be deleted before ${zone.node.path}, so its record would keep that zone from being deleted. Declare the name with a LatebindLink, or set \`teardown: 'none'\`.`;
      Annotations.of(resource).addError(message);
    } else if (props.teardown === 'depends-on') {
      resource.addResourceDependency(zone);
    } else {
      resource.node.addDependency(guardOf(zone, props));
    }
  }
}
