import { arnIn, type Place } from './arn';
import { type AwsCall, jsonService, type Service } from './call';
import { AwsError } from './wire';

/** Secrets Manager ends a secret's ARN with six random characters, and policies have to allow for them. */
const SUFFIX = '-a1B2c3';

/** The same secrets, by name, in every account and region. */
export function secretsManagerService(secrets: ReadonlyMap<string, string>): Service {
  const nameIn = ({ input }: AwsCall<{ SecretId: string }>): string => {
    const name = String(input.SecretId).replace(/^arn:.*?:secret:/, '');
    return name.endsWith(SUFFIX) ? name.slice(0, -SUFFIX.length) : name;
  };
  const arnOf = (place: Place, name: string): string => arnIn(place, 'secretsmanager', `secret:${name}${SUFFIX}`);
  return jsonService<{ GetSecretValue: { SecretId: string } }>({
    GetSecretValue: {
      accepts: ['SecretId'],
      needs: (call) => [{ resource: arnOf(call, nameIn(call)) }],
      run(call) {
        const name = nameIn(call);
        if (!secrets.has(name)) {
          throw new AwsError('ResourceNotFoundException', "Secrets Manager can't find the specified secret.");
        }
        return { ARN: arnOf(call, name), Name: name, SecretString: secrets.get(name) };
      },
    },
  });
}
