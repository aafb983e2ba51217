import type { GcpKind } from '../kind.js';
import { gkeLoadBalancer } from './gke-load-balancer.js';

export const gkeIngress: GcpKind = gkeLoadBalancer('gke-ingress', ['kubernetes.io/ingress-name']);
