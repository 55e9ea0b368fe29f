import type { Place } from '../aws/arn';
import type { Cloud } from '../cloud';
import { busArn } from '../events/event-bridge';
import { INSTALLERS, type Installation } from './installers';
import { assertModelled } from './modelled';
import { Resolver } from './resolver';
import type { SynthesizedStack } from './template';

/** Creates a stack's resources in the local cloud, and returns its outputs. */
export function deploy(cloud: Cloud, stack: SynthesizedStack, home: Place): Record<string, string> {
  assertModelled(stack.template);
  const place = { account: home.account, region: stack.region ?? home.region };
  const resolver = new Resolver(stack, place);
  cloud.eventBridge.addBus(busArn(place));
  for (const [type, install] of Object.entries(INSTALLERS)) {
    for (const [logicalId, { Type, Properties = {}, Metadata: metadata }] of Object.entries(stack.template.Resources)) {
      if (Type !== type) continue;
      const properties = resolver.resolve(Properties) as Installation['properties'];
      install({ cloud, place, properties, metadata, identity: () => resolver.identify(logicalId) });
    }
  }
  const outputs = Object.entries(stack.template.Outputs ?? {});
  return Object.fromEntries(outputs.map(([name, { Value }]) => [name, String(resolver.resolve(Value))]));
}
