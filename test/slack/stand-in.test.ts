import { SlackStandIn, webhookSecret } from '../../local/slack';

let now: number;
let slack: SlackStandIn;
beforeEach(() => {
  now = 0;
  slack = new SlackStandIn({ now: () => now });
});

const hook = (payload: object, channel = '#deploys') =>
  slack.handle({ method: 'POST', path: webhookSecret('', { channel }), headers: {}, body: JSON.stringify(payload) });
const api = (method: string, fields: Record<string, string>) => {
  const headers = { authorization: 'Bearer xoxb-local-secret' };
  const body = String(new URLSearchParams(fields));
  return JSON.parse(slack.handle({ method: 'POST', path: `/api/${method}`, headers, body }).body);
};
const text = (length: number, type = 'mrkdwn') => ({ type, text: 'x'.repeat(length) });
const times = <T>(count: number, item: T): T[] => Array(count).fill(item);

test.each<[string, number, (size: number) => object[]]>([
  ['characters in a header', 150, (size) => [{ type: 'header', text: text(size, 'plain_text') }]],
  ['characters in a section', 3000, (size) => [{ type: 'section', text: text(size) }]],
  ['characters in a field', 2000, (size) => [{ type: 'section', fields: [text(size)] }]],
  ['fields', 10, (size) => [{ type: 'section', fields: times(size, text(1)) }]],
  ['context elements', 10, (size) => [{ type: 'context', elements: times(size, text(1)) }]],
  ['blocks', 50, (size) => times(size, { type: 'divider' })],
  ['full sections', 4, (size) => times(size, { type: 'section', text: text(3000) })],
])('allows no more %s than %i', (_, limit, blocks) => {
  expect(hook({ blocks: blocks(limit + 1) }).status).toBe(400);
  expect(hook({ blocks: blocks(limit) }).status).toBe(200);
});

test('refuses empty text', () => {
  expect(hook({}).body).toBe('no_text');
  expect(hook({ blocks: [{ type: 'section', text: text(0) }] }).body).toBe('invalid_blocks');
});

test('allows a message a second in each channel', () => {
  hook({ text: 'first' });
  now = 999;
  expect(hook({ text: 'too soon' })).toMatchObject({ status: 429, headers: { 'retry-after': '1' } });
  expect(hook({ text: 'elsewhere' }, '#payments').status).toBe(200);
  now = 1000;
  expect(hook({ text: 'second' }).status).toBe(200);
});

test('allows fifty edits a minute, by channel id only', () => {
  const { channel, ts } = api('chat.postMessage', { channel: '#deploys', text: 'first' });
  const edit = () => api('chat.update', { channel, ts, text: 'edited' }).error;

  expect(api('chat.update', { channel: '#deploys', ts, text: 'edited' }).error).toBe('channel_not_found');
  expect(times(51, undefined).map(edit)).toEqual([...times(50, undefined), 'ratelimited']);
  now = 60_000;
  expect(edit()).toBeUndefined();
});
