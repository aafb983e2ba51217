import { Token, type CustomResource } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { interpretReference } from '../../src/engine/declarations/interpret.js';
import { pascalCase, RESOURCE_TYPES } from '../../src/handlers/cloudformation/contract.js';
import type { Kind } from '../../src/model/kind.js';
import { isStatusReason } from '../../src/model/status.js';
import {
  asText,
  DeclarationError,
  kindsOf,
  PARSE_CONTEXT,
  withoutTokens,
  wordsOf,
} from './declaration.js';
import type { Attribute, Selector, WaitingOptions } from './options.js';
import { addCustomResource } from './provider.js';

export interface LatebindReferenceProps extends WaitingOptions {
  /** An ARN, a Google name, `<kind>/<name>`, or a selector. */
  readonly reference: string | Selector;
  /** Change this to have the attributes read again. Otherwise they stay as they were first read. */
  readonly revision?: string;
}

/**
 * Waits for a resource that any tool may create, and returns its attributes.
 *
 * @example
 * new LatebindReference(stack, 'Cache', { reference: { where: { app: 'shop' } } }).endpoint;
 */
export class LatebindReference extends Construct {
  private readonly resource: CustomResource;
  private readonly kinds: readonly Kind[];

  constructor(scope: Construct, id: string, props: LatebindReferenceProps) {
    super(scope, id);
    const { reference, revision, timeout } = props;
    const [text, known] = this.textsOf(reference);
    const selection = known === undefined ? undefined : interpretReference(known, PARSE_CONTEXT);
    if (isStatusReason(selection)) throw new DeclarationError(this, selection.message);
    this.kinds = kindsOf(selection);
    this.resource = addCustomResource(this, 'Default', props, {
      resourceType: RESOURCE_TYPES.reference,
      serviceTimeout: timeout,
      properties: { Reference: text, Revision: revision },
    });
  }

  /** Throws if none of the kinds that the reference could match has this attribute. */
  attribute(name: Attribute): string {
    if (this.kinds.some(({ attributes }) => attributes.includes(name))) {
      return this.resource.getAttString(pascalCase(name));
    }
    const offered = new Set(this.kinds.flatMap(({ attributes }) => attributes));
    throw new DeclarationError(this, `It has no ${name}. Use one of: ${[...offered].join(', ')}.`);
  }

  /** The kind of the resource that was found. */
  get kind(): string {
    return this.resource.getAttString('Kind');
  }

  get id(): string {
    return this.attribute('id');
  }

  get name(): string {
    return this.attribute('name');
  }

  get arn(): string {
    return this.attribute('arn');
  }

  get selfLink(): string {
    return this.attribute('self-link');
  }

  get project(): string {
    return this.attribute('project');
  }

  get location(): string {
    return this.attribute('location');
  }

  get email(): string {
    return this.attribute('email');
  }

  get endpoint(): string {
    return this.attribute('endpoint');
  }

  get reader(): string {
    return this.attribute('reader');
  }

  get port(): number {
    return Token.asNumber(Token.asAny(this.attribute('port')));
  }

  get privateIp(): string {
    return this.attribute('private-ip');
  }

  get publicIp(): string {
    return this.attribute('public-ip');
  }

  get ipv6(): string {
    return this.attribute('ipv6');
  }

  get brokers(): string {
    return this.attribute('brokers');
  }

  get brokersIam(): string {
    return this.attribute('brokers-iam');
  }

  get brokersScram(): string {
    return this.attribute('brokers-scram');
  }

  get brokersTls(): string {
    return this.attribute('brokers-tls');
  }

  /** The reference as text, and the part of it that can be validated at synthesis. */
  private textsOf(reference: string | Selector): [string, string | undefined] {
    if (typeof reference === 'string') {
      return [reference, Token.isUnresolved(reference) ? undefined : reference];
    }
    const words = wordsOf([], reference);
    return [asText(this, words), asText(this, withoutTokens(words))];
  }
}
