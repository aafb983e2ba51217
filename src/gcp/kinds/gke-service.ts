import type { GcpKind } from '../kind.js';
import { gkeLoadBalancer } from './gke-load-balancer.js';

export const gkeService: GcpKind = gkeLoadBalancer('gke-service', [
  'kubernetes.io/service-name',
  'networking.gke.io/service-name',
]);
