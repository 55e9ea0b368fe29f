import type { EventPattern } from 'aws-cdk-lib/aws-events';
import { CLOUDFORMATION_EVENTS } from '../names';

/** Names are not filtered here: filters apply to root stacks, and only ingest can tell a root from a nested stack. */
export const STATUS_CHANGES: EventPattern = {
  source: [CLOUDFORMATION_EVENTS.source],
  detailType: [CLOUDFORMATION_EVENTS.stack, CLOUDFORMATION_EVENTS.resource],
};
