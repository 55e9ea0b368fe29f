import { arnIn, type Place, partitionOf } from '../aws/arn';
import { isRecord, NotModelled } from '../aws/wire';
import type { SynthesizedStack } from './template';

export interface Identity {
  readonly arn: string;
  readonly name: string;
  /** What `Ref` gives. */
  readonly ref: string;
}

interface Naming {
  /** The property that sets the name. */
  readonly by: string;
  readonly service: string;
  readonly prefix: string;
}

const NAMING: Readonly<Record<string, Naming>> = {
  'AWS::CloudWatch::Alarm': { by: 'AlarmName', service: 'cloudwatch', prefix: 'alarm:' },
  'AWS::DynamoDB::Table': { by: 'TableName', service: 'dynamodb', prefix: 'table/' },
  'AWS::Events::EventBus': { by: 'Name', service: 'events', prefix: 'event-bus/' },
  'AWS::Events::Rule': { by: 'Name', service: 'events', prefix: 'rule/' },
  'AWS::IAM::OIDCProvider': { by: 'Url', service: 'iam', prefix: 'oidc-provider/' },
  'AWS::IAM::Role': { by: 'RoleName', service: 'iam', prefix: 'role/' },
  'AWS::Lambda::Function': { by: 'FunctionName', service: 'lambda', prefix: 'function:' },
  'AWS::Logs::LogGroup': { by: 'LogGroupName', service: 'logs', prefix: 'log-group:' },
  'AWS::SQS::Queue': { by: 'QueueName', service: 'sqs', prefix: '' },
  'AWS::StepFunctions::StateMachine': { by: 'StateMachineName', service: 'states', prefix: 'stateMachine:' },
};

/** Evaluates one stack's intrinsic functions, as CloudFormation would in the given account and region. */
export class Resolver {
  private readonly pseudoParameters: Readonly<Record<string, string>>;

  constructor(
    private readonly stack: SynthesizedStack,
    private readonly place: Place,
  ) {
    this.pseudoParameters = {
      'AWS::AccountId': place.account,
      'AWS::Region': place.region,
      'AWS::Partition': partitionOf(place.region),
      'AWS::StackName': stack.name,
      'AWS::URLSuffix': 'amazonaws.com',
    };
  }

  resolve(value: unknown): unknown {
    if (typeof value === 'string' && value.includes('{{resolve:')) throw new NotModelled('dynamic references');
    if (Array.isArray(value)) return value.map((element) => this.resolve(element));
    if (!isRecord(value)) return value;
    const entries = Object.entries(value).map(([name, part]) => [name, this.resolve(part)] as const);
    const [name = '', argument] = entries[0] ?? [];
    return name === 'Ref' || name.startsWith('Fn::') ? this.evaluate(name, argument) : Object.fromEntries(entries);
  }

  identify(logicalId: string): Identity {
    const { Type = '', Properties = {} } = this.stack.template.Resources[logicalId] ?? {};
    const naming = NAMING[Type];
    if (!naming) throw new NotModelled(`a reference to ${logicalId}`);
    const { account, region } = this.place;
    const name = String(this.resolve(Properties[naming.by]) ?? `${this.stack.name}-${logicalId}-${region}`);
    const bus = Type === 'AWS::Events::Rule' ? String(this.resolve(Properties.EventBusName) ?? 'default') : 'default';
    const path = bus === 'default' ? name.replace('https://', '') : `${bus.split('/').pop()}/${name}`;
    const arn = arnIn(this.place, naming.service, naming.prefix + path);
    if (naming.service === 'sqs') return { arn, name, ref: `https://sqs.${region}.amazonaws.com/${account}/${name}` };
    const referredToByArn = naming.service === 'states' || Type === 'AWS::IAM::OIDCProvider';
    return { arn, name, ref: referredToByArn ? arn : path.replace('/', '|') };
  }

  private evaluate(name: string, argument: unknown): unknown {
    if (name === 'Ref') return this.reference(String(argument));
    if (name === 'Fn::Sub' && typeof argument === 'string') {
      return argument.replace(/\$\{([^}]+)\}/g, (_, path: string) => this.reference(path));
    }
    const [first, second] = Array.isArray(argument) ? argument : [];
    if (name === 'Fn::GetAtt') return this.reference(`${first}.${second}`);
    if (name === 'Fn::Join') return second.join(first);
    if (name === 'Fn::Split') return second.split(first);
    if (name === 'Fn::Select') return second[first];
    throw new NotModelled(name);
  }

  /** `LogicalId`, `LogicalId.Attribute` or a pseudo parameter. */
  private reference(path: string): string {
    const pseudo = this.pseudoParameters[path];
    if (pseudo) return pseudo;
    const [logicalId = '', attribute] = path.split('.');
    const { arn, name, ref } = this.identify(logicalId);
    if (attribute === undefined || attribute === 'QueueUrl') return ref;
    if (attribute === 'Arn') return arn;
    if (attribute === 'Name' || attribute === 'QueueName') return name;
    throw new NotModelled(`the attribute ${path}`);
  }
}
