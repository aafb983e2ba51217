import { Token, type CustomResource } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { carrierOf } from '../../src/engine/declarations/entry.js';
import { RESOURCE_TYPES } from '../../src/handlers/cloudformation/contract.js';
import type { Kind } from '../../src/model/kind.js';
import { isStatusReason } from '../../src/model/status.js';
import {
  asMap,
  DeclarationError,
  faultIn,
  keyOf,
  kindsOf,
  PARSE_CONTEXT,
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
  TargetsOptions,
  VpcName,
  WaitingOptions,
  ZoneName,
} from './options.js';
import { addCustomResource } from './provider.js';
import { forZonesOf, guardOf } from './teardown.js';

/** One declaration: either its names alone, or its names and options. */
type Declared<Name, Options> = OneOrMore<Name> | (Options & { readonly names: OneOrMore<Name> });

export interface LatebindLinkProps extends WaitingOptions {
  /** Acts as if this resource had the tag. Give its ARN, or `<kind>/<name>`. */
  readonly on?: string;
  /** Names that point at `on`, or at what `from` or `where` gives. */
  readonly dns?: Declared<string, DnsOptions>;
  /** The validation records of the certificate or mail identity in `on`. `{}` is enough. */
  readonly validate?: GrantOptions;
  /** The delegation of the hosted zone in `on`. `{}` is enough. */
  readonly delegate?: GrantOptions;
  /** The private zones to associate the VPC in `on` with. */
  readonly zones?: Declared<ZoneName, DeclarationOptions>;
  /** The VPCs to associate with the private zone in `on`. To select them, give `names: []`. */
  readonly vpcs?: Declared<VpcName, DeclarationOptions>;
  /** A subscription of the log group in `on`. */
  readonly logs?: LogsOptions;
  /** SSM parameters that hold a value of `on`, or of what `from` or `where` gives. */
  readonly parameter?: Declared<string, ParameterOptions>;
  /** The targets of the IP target group in `on`. */
  readonly targets?: TargetsOptions;
}

/**
 * Declares links for a resource that this stack cannot tag. Deleting the construct deletes the
 * links, and waits until they are gone.
 *
 * @example
 * new LatebindLink(stack, 'Api', { dns: { names: 'api.example.com', where: { app: 'api' } } });
 */
export class LatebindLink extends Construct {
  private readonly resource: CustomResource;

  constructor(scope: Construct, id: string, props: LatebindLinkProps) {
    super(scope, id);
    const { on, latebind, timeout, ...declarations } = props;
    const carriers = this.carriersFor(on);
    const properties: Record<string, unknown> = {};
    for (const [keyword, declared] of Object.entries(declarations) as [Keyword, unknown][]) {
      if (declared === undefined) continue;
      const { names = [], ...options } = spelledOut(declared);
      const words = wordsOf(names, options);
      const fault = faultIn(this, keyword, options.slot, words, 'stack', carriers);
      if (fault) throw new DeclarationError(this, `${keyword}: ${fault.message}`);
      properties[keyOf(keyword, options.slot)] = asMap(words);
    }
    if (Object.keys(properties).length === 0) {
      const message =
        'It declares nothing. Add one of: dns, validate, delegate, zones, vpcs, logs, parameter, targets.';
      throw new DeclarationError(this, message);
    }
    this.resource = addCustomResource(this, 'Default', props, {
      resourceType: RESOURCE_TYPES.link,
      serviceTimeout: timeout,
      properties: { on, ...properties },
    });
    if (props.dns === undefined) return;

    // A zone in this stack must outlast the records that this construct declares in it.
    const { names = [], ...options } = spelledOut(props.dns);
    forZonesOf(this, wordsOf(names, options).names, options, (zone) =>
      this.resource.node.addDependency(zone.cfnOptions.condition ? guardOf(zone, props) : zone),
    );
  }

  /** The ID of its first link at deployment. Empty if the ID was not known yet. */
  get linkId(): string {
    return this.resource.getAttString('Id');
  }

  /** Its state when it was deployed: `Ready` only if all its links were. */
  get state(): string {
    return this.resource.getAttString('State');
  }

  /** The message that goes with `state`. */
  get message(): string {
    return this.resource.getAttString('Message');
  }

  private carriersFor(on: string | undefined): readonly (Kind | undefined)[] {
    if (on === undefined) return [undefined];
    const selection = Token.isUnresolved(on) ? undefined : carrierOf({ on }, PARSE_CONTEXT);
    if (isStatusReason(selection)) throw new DeclarationError(this, `on: ${selection.message}`);
    return kindsOf(selection);
  }
}

function spelledOut(declared: unknown): DnsOptions & { names?: OneOrMore<ZoneName | VpcName> } {
  const isNames =
    typeof declared === 'string' || Array.isArray(declared) || Construct.isConstruct(declared);
  return isNames ? { names: declared as OneOrMore<ZoneName> } : (declared as DnsOptions);
}
