import type {
  GeoLocation,
  ResourceRecordSet,
  ResourceRecordSetRegion,
} from '@aws-sdk/client-route-53';
import type { Routing } from '../../../links/dns/records.js';

// Routing policies, between Route 53's fields and latebind's.

type Fields = Partial<ResourceRecordSet>;

export function routingOf(raw: ResourceRecordSet): Routing | undefined {
  const { SetIdentifier: id, Weight: weight, Failover, Region: region, GeoLocation } = raw;
  if (id === undefined) return undefined;
  const failover = Failover && (Failover === 'PRIMARY' ? 'primary' : 'secondary');
  return { id, weight, failover, region, geo: GeoLocation && geoOf(GeoLocation) };
}

export function policyFields(routing: Routing | undefined): Fields {
  if (!routing) return {};
  const { id: SetIdentifier, weight: Weight, failover, region, geo } = routing;
  if (failover)
    return { SetIdentifier, Failover: failover === 'primary' ? 'PRIMARY' : 'SECONDARY' };
  if (region) return { SetIdentifier, Region: region as ResourceRecordSetRegion };
  return geo ? { SetIdentifier, GeoLocation: locationOf(geo) } : { SetIdentifier, Weight };
}

export function withoutPolicy(raw: Fields = {}): Fields {
  const isPolicy =
    /^(SetIdentifier|Weight|Failover|Region|Geo\w+|MultiValueAnswer|CidrRoutingConfig)$/;
  return Object.fromEntries(Object.entries(raw).filter(([field]) => !isPolicy.test(field)));
}

function geoOf({ ContinentCode, CountryCode, SubdivisionCode }: GeoLocation): string {
  if (ContinentCode) return `continent:${ContinentCode}`;
  return CountryCode === '*' ? 'default' : [CountryCode, SubdivisionCode].filter(Boolean).join('-');
}

function locationOf(geo: string): GeoLocation {
  if (geo === 'default') return { CountryCode: '*' };
  if (geo.startsWith('continent:')) return { ContinentCode: geo.slice(-2) };
  const [CountryCode, SubdivisionCode] = geo.split('-');
  return SubdivisionCode ? { CountryCode, SubdivisionCode } : { CountryCode };
}
