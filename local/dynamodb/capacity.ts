import { type AttributeValue, type Item, indexEntries, type TableSchema } from './dynalite';

export const MAX_ITEM_BYTES = 400 * 1024;

/** As DynamoDB counts: in UTF-8, where dynalite counts characters. */
export function itemBytes(item: Item | undefined): number {
  let bytes = 0;
  for (const [name, value] of Object.entries(item ?? {})) {
    if (value) bytes += Buffer.byteLength(name) + valueBytes(value);
  }
  return bytes;
}

function valueBytes(value: AttributeValue): number {
  if (typeof value.S === 'string') return Buffer.byteLength(value.S);
  if (typeof value.N === 'string') return Math.ceil(value.N.length / 2) + 1;
  if (typeof value.B === 'string') return Buffer.byteLength(value.B, 'base64');
  if (value.M) return 3 + Object.keys(value.M).length + itemBytes(value.M as Item);
  if (Array.isArray(value.L)) return value.L.reduce((sum, element) => sum + 1 + valueBytes(element), 3);
  const set = value.SS ?? value.NS ?? value.BS;
  return Array.isArray(set) ? Buffer.byteLength(set.join('')) : 1;
}

export function writeUnits(...versions: (Item | undefined)[]): number {
  return Math.max(1, ...versions.map((item) => Math.ceil(itemBytes(item) / 1024)));
}

/** Each index entry that a write adds, changes or removes is billed too. */
export function indexWriteUnits(schema: TableSchema, before: Item | undefined, after: Item | undefined): number {
  const old = new Map(indexEntries(schema, before).map(({ index, key, item }) => [`${index} ${key}`, item]));
  let units = 0;
  for (const { index, key, item } of indexEntries(schema, after)) {
    if (JSON.stringify(old.get(`${index} ${key}`)) !== JSON.stringify(item)) units += writeUnits(item);
    old.delete(`${index} ${key}`);
  }
  return [...old.values()].reduce((sum, item) => sum + writeUnits(item), units);
}
