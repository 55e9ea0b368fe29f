import { nameOrArn } from '../aws/arn';
import { type AwsCall, OUTSIDE, type Service } from '../aws/call';
import { AwsError, jsonResponse } from '../aws/wire';
import type { RigClock } from '../clock/rig-clock';
import type { Item } from './dynalite';
import type { Table } from './table';

export function dynamoDbService(tables: ReadonlyMap<string, Table>, clock: RigClock): Service {
  return {
    needs(call) {
      if (call.action === 'ListTables') return [{ resource: '*' }];
      const arn = tableArnOf(call);
      const resource = call.input.IndexName ? `${arn}/index/${call.input.IndexName}` : arn;
      return [{ resource, context: { 'dynamodb:leadingkeys': leadingKeys(call, tables.get(arn)) } }];
    },

    async perform(call) {
      const visible = [...tables.values()].filter(({ arn }) => arn.includes(`:${call.region}:${call.account}:`));
      if (call.action === 'ListTables')
        return jsonResponse({ TableNames: visible.map(({ schema }) => schema.TableName) });
      const table = visible.find(({ arn }) => arn === tableArnOf(call));
      if (!table) throw new AwsError('ResourceNotFoundException', 'Requested resource not found');
      if (call.action === 'DescribeTable') {
        const state = { TableArn: table.arn, TableStatus: 'ACTIVE', ItemCount: table.items.size };
        return jsonResponse({ Table: { ...table.schema, ...state } });
      }
      if (call.action === 'DescribeTimeToLive') {
        const { AttributeName, Enabled } = table.schema.TimeToLiveSpecification ?? {};
        return jsonResponse({
          TimeToLiveDescription: { AttributeName, TimeToLiveStatus: Enabled ? 'ENABLED' : 'DISABLED' },
        });
      }
      const input = call.input.TableName ? { ...call.input, TableName: table.schema.TableName } : call.input;
      return jsonResponse(await clock.hold(table.run(call.action, input, call.caller !== OUTSIDE)));
    },
  };
}

function tableArnOf(call: AwsCall): string {
  const name = call.input.TableName ?? Object.keys(call.input.RequestItems ?? {})[0];
  return nameOrArn(String(name), call, 'dynamodb', 'table/');
}

/** The partition keys that a call touches. Where the rig cannot tell, a value that only `*` allows. */
function leadingKeys({ input }: AwsCall, table: Table | undefined): string[] {
  const name = table?.schema.KeySchema[0]?.AttributeName ?? '';
  const batch: { Keys?: Item[] } | undefined = Object.values(input.RequestItems ?? {})[0];
  const keys = batch?.Keys ?? [(input.Key ?? input.Item) as Item | undefined];
  const placeholder = /(?<![<>])=\s*(:\w+)/.exec(String(input.KeyConditionExpression))?.[1] ?? '';
  const queried = (input.ExpressionAttributeValues as Item | undefined)?.[placeholder];
  return keys.map((key) => String((key?.[name] ?? queried)?.S ?? ''));
}
