/** An account and a region. */
export interface Place {
  readonly account: string;
  readonly region: string;
}

export function partitionOf(region: string): string {
  if (region.startsWith('cn-')) return 'aws-cn';
  return region.startsWith('us-gov-') ? 'aws-us-gov' : 'aws';
}

export function arnIn({ account, region }: Place, service: string, resource: string): string {
  return `arn:${partitionOf(region)}:${service}:${service === 'iam' ? '' : region}:${account}:${resource}`;
}

/** For the parameters that take a name or an ARN. */
export function nameOrArn(text: string, place: Place, service: string, prefix: string): string {
  return text.startsWith('arn:') ? text : arnIn(place, service, prefix + text);
}

export function placeOf(arn: string): Place {
  const [, , , region = '', account = ''] = arn.split(':');
  return { account, region };
}
