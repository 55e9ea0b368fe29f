import { smallCloud, TABLE } from './small-cloud';

const Key = { pk: { S: 'a' } };

function withTable() {
  const small = smallCloud({ Table: TABLE });
  const table = (action: string, input: object) => small.call('dynamodb', action, { TableName: 'things', ...input });
  return { ...small, table, usage: small.cloud.recorder.usage };
}

test("a handler's reads lag by a second unless they ask for consistency, on indexes too", async () => {
  const { table, advance } = withTable();
  const tagged = async (tag: string) => {
    const query = { IndexName: 'byTag', KeyConditionExpression: 'tag = :tag' };
    return (await table('Query', { ...query, ExpressionAttributeValues: { ':tag': { S: tag } } })).Count;
  };
  await table('PutItem', { Item: { ...Key, tag: { S: 'old' } } });
  expect((await table('GetItem', { Key })).Item).toBeUndefined();
  expect((await table('GetItem', { Key, ConsistentRead: true })).Item).toBeDefined();
  await advance(1000);
  await table('PutItem', { Item: { ...Key, tag: { S: 'passing' } } });
  await table('PutItem', { Item: { ...Key, tag: { S: 'new' } } });
  expect([await tagged('old'), await tagged('new')]).toEqual([1, 0]);
  await advance(1000);
  expect([await tagged('old'), await tagged('passing'), await tagged('new')]).toEqual([0, 0, 1]);
});

test('the 400 KB limit counts bytes, not characters', async () => {
  const put = await withTable().table('PutItem', { Item: { ...Key, text: { S: 'é'.repeat(205 * 1024) } } });
  expect(put.error).toBe('ValidationException');
});

test('units are billed by size, for index entries and for failed conditions', async () => {
  const { table, usage } = withTable();
  await table('PutItem', { Item: { ...Key, tag: { S: 'x' }, text: { S: 'x'.repeat(5000) } } });
  expect(usage.writeUnits).toBe(5 + 1);
  await table('GetItem', { Key, ConsistentRead: true });
  expect(usage.readUnits).toBe(2);
  await table('PutItem', { Item: Key, ConditionExpression: 'attribute_not_exists(pk)' });
  expect(usage.writeUnits).toBe(6 + 5);
  await table('DeleteItem', { Key });
  expect(usage.writeUnits).toBe(11 + 5 + 1);
});
