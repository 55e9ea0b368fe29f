import { arn, event, FAILED_TO_UPDATE, nested, of, read, row, time, Waiter, withToken } from './evidence';

const USER = { reason: 'User Initiated' };
const update = [event(0, 'UPDATE'), event(59, 'CLEANUP'), event(60, 'UPDATE_COMPLETE')];
const updateRows = [row(0.2, 'UPDATE'), row(59.2, 'CLEANUP'), row(60.2, 'UPDATE_COMPLETE')];
const after = (world: any, seconds = 200) => new Waiter(world).run(60, seconds);

describe('deciding', () => {
  test('a token decides after five seconds without a read, and outputs follow', () => {
    const waiter = new Waiter({ events: withToken('run', update) }).run(60, 64.9);
    expect(waiter.summary).not.toContain('update succeeded');
    expect(waiter.lookAt(65).outcomes).toMatchObject([
      { verdict: 'succeeded', basis: 'events', outputsState: 'pending' },
    ]);

    waiter.world.read = read('UPDATE_COMPLETE', 0, { express: true });
    expect(waiter.lookAt(100).outcomes).toMatchObject([
      { outputs: { Url: 'read' }, warnings: [{ code: 'unconfirmed' }, { code: 'express-mode' }] },
    ]);
    expect(waiter.plan.dueAt).toBeUndefined();
  });

  test('outputs that never come are given up, with no second warning', () => {
    const waiter = after({ events: withToken('run', update) }, 7200);
    expect(waiter.outcomes).toMatchObject([
      { verdict: 'succeeded', outputsState: 'unavailable', warnings: [{ code: 'unconfirmed' }] },
    ]);
    expect(waiter.calls.length).toBeLessThan(20);
    expect(waiter.plan.dueAt).toBeUndefined();
  });

  test('a read that is ahead lends neither status nor outputs', () => {
    const [outcome] = new Waiter({ events: withToken('run', update), read: read('UPDATE_COMPLETE', 300) }).lookAt(
      60,
    ).outcomes;
    expect(outcome).toMatchObject({ verdict: 'succeeded', outputsState: 'unavailable' });
    expect(outcome.outputs).toBeUndefined();
  });

  test('a failed deploy has no outputs', () => {
    const events = [
      event(0, 'UPDATE'),
      event(30, 'UPDATE_ROLLBACK', { reason: 'Alarm' }),
      event(60, 'UPDATE_ROLLBACK_COMPLETE'),
    ];
    const [outcome] = after({ events, read: read('UPDATE_ROLLBACK_COMPLETE', 0) }).outcomes;
    expect([outcome.verdict, outcome.reason, outcome.outputs]).toEqual(['failed', 'Alarm', undefined]);
  });

  test.each([
    ['no token and no read', { events: update }],
    ['a read that contradicts the token', { events: withToken('run', update), read: read('UPDATE_FAILED', 30) }],
    [
      'a failed resource inside a token-less success',
      { events: [...update, event(20, 'UPDATE_FAILED', of('Queue', 'No'))], read: read('UPDATE_COMPLETE', 0) },
    ],
    [
      'a delete whose start is missing',
      { events: withToken('run', [event(50, 'DELETE_COMPLETE', of('Queue')), event(60, 'DELETE_COMPLETE')]) },
    ],
    ['a success that may be a refused delete', { events: withToken('run', [event(60, 'UPDATE_COMPLETE')]) }],
    [
      'a delete that resources were built for',
      {
        events: withToken('run', [
          event(5, 'CREATE_FAILED', of('Queue')),
          event(9, 'DELETE'),
          event(60, 'DELETE_COMPLETE'),
        ]),
      },
    ],
    [
      'a rollback that may be a cancel',
      {
        events: withToken('run', [
          event(9, 'UPDATE_COMPLETE', of('Queue')),
          event(9, 'UPDATE_ROLLBACK', USER),
          event(60, 'UPDATE_ROLLBACK_COMPLETE'),
        ]),
      },
    ],
    [
      'a gap',
      {
        events: [event(0, 'CREATE'), event(9, 'DELETE'), event(60, 'DELETE_COMPLETE')],
        read: read('DELETE_COMPLETE', 9),
      },
    ],
  ])('with no history, %s makes one unknown outcome after a minute', (_name, world) => {
    const waiter = after(world, 115);
    expect(waiter.outcomes.filter(({ verdict }) => verdict !== 'in_progress')).toEqual([]);
    expect(waiter.run(116, 200).outcomes).toMatchObject([
      { verdict: 'unknown', status: world.events.find(({ at }) => at === time(60)).status },
    ]);
  });

  test("a failed update's end and its retry's start, both late, are two operations", () => {
    const history = [
      row(0.2, 'UPDATE'),
      row(20, 'UPDATE_FAILED', { reason: 'No' }),
      row(30, 'UPDATE'),
      ...updateRows.slice(1),
    ];
    expect(after({ events: update, read: read('UPDATE_COMPLETE', 30), history }).summary).toEqual([
      'update failed',
      'update succeeded',
    ]);
  });

  test('what looks like a requested rollback is checked against the history', () => {
    const events = withToken('run', [event(30, 'UPDATE_ROLLBACK', USER), event(60, 'UPDATE_ROLLBACK_COMPLETE')]);
    const history = withToken('run', [
      row(0, 'UPDATE'),
      row(30, 'UPDATE_ROLLBACK', USER),
      row(60, 'UPDATE_ROLLBACK_COMPLETE'),
    ]);
    expect(after({ events, history, read: read('UPDATE_ROLLBACK_COMPLETE', 30) }).summary).toEqual(['update failed']);
  });

  test('a gap that heals within the grace period costs no history', () => {
    const events = withToken('run', [event(0, 'UPDATE', { receivedAt: time(61) }), ...update.slice(1)]);
    expect(after({ events, history: updateRows, read: read('UPDATE_COMPLETE', 0) }).calls).toEqual(['read']);
  });

  test('resource events alone are enough for an outcome', () => {
    const events = [event(10, 'UPDATE_COMPLETE', of('Queue'))];
    expect(after({ events, history: updateRows, read: read('UPDATE_COMPLETE', 0) }).summary).toEqual([
      'update succeeded',
    ]);
  });

  test('the id and the final verdict outlast any later evidence', () => {
    const waiter = after({ events: withToken('run', update.slice(1)) }, 70);
    const [{ id }] = waiter.outcomes;
    waiter.world.history = withToken('run', [row(0.2, 'UPDATE'), row(59.2, 'CLEANUP'), row(60.2, 'UPDATE_FAILED')]);
    waiter.world.events.push(event(500, 'DELETE_COMPLETE', { token: 'other' }));
    expect(waiter.run(500, 600).outcomes.find((outcome) => outcome.id === id).verdict).toBe('succeeded');
  });

  test('silence is broken ever more rarely, and ends in unknown only after seven days', () => {
    const waiter = new Waiter({ events: withToken('run', [event(0, 'UPDATE')]), read: read('UPDATE', 0) });
    const readAt: number[] = [];
    waiter.run(0, 6.9 * 86_400, (seconds) => waiter.calls.splice(0).length > 0 && readAt.push(seconds / 60));
    expect(readAt.slice(0, 5)).toEqual([5, 15, 35, 65, 95]);
    expect(waiter.summary).toEqual(['update in_progress']);
    expect(waiter.run(6.9 * 86_400, 8 * 86_400).summary).toEqual(['update unknown']);
    expect([waiter.plan.dueAt, waiter.plan.abandoned]).toEqual([undefined, false]);
  });

  test('a silence that ends in another status sends for the history', () => {
    const waiter = new Waiter({
      events: withToken('run', update.slice(0, 1)),
      read: read('UPDATE_COMPLETE', 0),
      history: withToken('run', updateRows),
    });
    expect(waiter.run(0, 300).summary).toEqual(['update succeeded']);
  });

  test('a history that lags behind stray resource events is read again', () => {
    const waiter = after({
      events: [event(10, 'UPDATE_COMPLETE', of('Queue'))],
      history: [],
      read: read('UPDATE_COMPLETE', 0),
    });
    waiter.world.history = updateRows;
    expect(waiter.lookAt(900).summary).toEqual(['update succeeded']);
  });

  test('two records that the history shows to be one operation become one', () => {
    const waiter = new Waiter({ events: [event(0, 'UPDATE'), event(60, 'UPDATE'), event(60, 'UPDATE_COMPLETE')] })
      .lookAt(5)
      .lookAt(60);
    expect(waiter.outcomes).toHaveLength(2);
    waiter.world.history = [row(0.2, 'UPDATE'), row(60.1, 'UPDATE'), row(60.2, 'UPDATE_COMPLETE')];
    expect(waiter.lookAt(100).summary).toEqual(['update succeeded']);
  });

  test('an ending that this version does not know is not a success', () => {
    const events = withToken('run', [event(0, 'UPDATE'), event(60, 'UPDATE_MOSTLY_COMPLETE')]);
    expect(after({ events, read: read('UPDATE_MOSTLY_COMPLETE', 0) }).summary).toEqual(['update unknown']);
  });

  test.each([undefined, 'run'])(
    'a delete already shown is doubted once a create turns up before it (token: %s)',
    (token) => {
      const events = [
        event(0, 'CREATE', { receivedAt: time(30) }),
        event(9, 'DELETE', { token }),
        event(60, 'DELETE_COMPLETE', { token }),
      ];
      const waiter = new Waiter({ events, read: read('DELETE_COMPLETE', 9) }).lookAt(20);
      expect(waiter.run(60, 200).summary).toEqual(['delete unknown']);
    },
  );

  test('a verdict takes no details from evidence that disagrees with it', () => {
    const waiter = after({ events: withToken('run', update.slice(1)) }, 70);
    const history = withToken('run', [...updateRows.slice(0, 2), row(61, 'UPDATE_FAILED')]);
    Object.assign(waiter.world, { history, read: read('UPDATE_FAILED', 0) });
    // A stray event makes it read the history.
    waiter.world.events.push(event(95, 'DELETE_COMPLETE', of('Other')));
    const [outcome] = waiter.run(110, 300).outcomes;
    expect([outcome.verdict, outcome.outputs]).toEqual(['succeeded', undefined]);
  });

  test('a read that is ahead does not decide without a token', () => {
    expect(after({ events: update, read: read('UPDATE_COMPLETE', 300) }).summary).toEqual(['update unknown']);
  });

  test('a busy nested stack is not silence', () => {
    const events = withToken('run', [event(0, 'UPDATE'), event(1, 'UPDATE', nested('Child', arn('child')))]);
    const logs = { [arn('child')]: [event(280, 'UPDATE', { ...of('Queue'), stackId: arn('child') })] };
    expect(new Waiter({ events, logs }).run(1, 570).calls).toEqual([]);
  });

  test('events that a week of trying cannot explain are reported', () => {
    const { plan } = after({ events: [event(10, 'UPDATE_COMPLETE', of('Queue'))] }, 8 * 86_400);
    expect(plan).toMatchObject({ abandoned: true, dueAt: undefined });
  });
});

describe('causes', () => {
  const failing = (...resources: any[]) => [
    event(0, 'UPDATE'),
    ...resources,
    event(30, 'UPDATE_ROLLBACK', { reason: FAILED_TO_UPDATE }),
    event(60, 'UPDATE_ROLLBACK_COMPLETE'),
  ];
  const rolledBack = read('UPDATE_ROLLBACK_COMPLETE', 0);
  const asRows = (events: any[]) => events.map(({ receivedAt: _receivedAt, ...rest }) => rest);
  const ids = (causes: any[]) => causes.map(({ path, logicalId }) => [...path, logicalId].join('/'));

  test('are the real failures up to the second in which the rollback began, earliest first', () => {
    const events = failing(
      event(20, 'UPDATE_FAILED', of('Queue', 'Too large')),
      event(25, 'UPDATE_FAILED', of('Bystander', 'Resource update cancelled')),
      event(30, 'CREATE_FAILED', of('Alarm', 'The job was cancelled by its owner')),
      event(31, 'UPDATE_FAILED', of('Later', 'While rolling back')),
    );
    const waiter = after({ events, read: rolledBack });
    expect([ids(waiter.outcomes[0].causes), waiter.outcomes[0].cancelled, waiter.calls]).toEqual([
      ['Queue', 'Alarm'],
      1,
      ['read'],
    ]);
  });

  test('that are listed but missing are sought in the history, without holding up the verdict', () => {
    const waiter = after({ events: failing(), read: rolledBack }, 70);
    expect(waiter.outcomes).toMatchObject([
      { verdict: 'failed', causes: [], warnings: [{ code: 'diagnosis-incomplete' }] },
    ]);

    waiter.world.history = asRows(failing(event(20, 'UPDATE_FAILED', of('Queue', 'Too large'))));
    expect(waiter.lookAt(200).outcomes).toMatchObject([{ causes: [{ logicalId: 'Queue' }], warnings: [] }]);
  });

  test('are still sought when the history stops within the last second', () => {
    const events = withToken('run', [event(60, 'CREATE'), event(60, 'CREATE_FAILED', { reason: FAILED_TO_UPDATE })]);
    const { outcomes } = after({
      events,
      read: read('CREATE_FAILED', 60),
      history: withToken('run', [row(60.1, 'CREATE')]),
    });
    expect(outcomes[0].warnings).toMatchObject([{ code: 'diagnosis-incomplete' }]);
  });

  test("are not guessed while the rollback's start is missing", () => {
    const events = withToken('run', [
      event(0, 'UPDATE'),
      event(40, 'UPDATE_FAILED', of('Later', 'While rolling back')),
      event(60, 'UPDATE_ROLLBACK_COMPLETE'),
    ]);
    expect(after({ events, read: rolledBack }).outcomes).toMatchObject([{ verdict: 'failed', causes: [] }]);
  });

  test("carry a hook's message", () => {
    const blocked = event(20, 'UPDATE_FAILED', of('Queue', 'The following hook(s) failed: [Org::Guard::Tags]'));
    const hook = event(
      19,
      'UPDATE',
      of('Queue', undefined, { failedHook: { type: 'Org::Guard::Tags', reason: 'Owner is missing' } }),
    );
    const { outcomes } = after({ events: failing(blocked), read: rolledBack, history: asRows(failing(hook, blocked)) });
    expect(outcomes[0].causes[0].reason).toContain('Owner is missing');
  });

  test.each([
    ['has no reason', event(20, 'UPDATE_FAILED', of('Queue'))],
    ['may be from the operation before', event(0, 'UPDATE_FAILED', of('Queue', 'Too large'))],
    ['has another token', event(20, 'UPDATE_FAILED', of('Queue', 'Too large', { token: 'other' }))],
  ])('leave out a failure that %s', (_name, failure) => {
    expect(after({ events: failing(failure), read: rolledBack }).outcomes[0].causes).toEqual([]);
  });

  test('do not include what cleanup deleted at the second try', () => {
    const cleanup = [
      event(59, 'DELETE_FAILED', of('Old', 'Busy')),
      event(59, 'DELETE_FAILED', of('Bucket', 'Not empty')),
      event(59, 'DELETE_COMPLETE', of('Old')),
    ];
    const events = [
      ...update.slice(0, 2),
      ...cleanup,
      event(60, 'UPDATE_COMPLETE', { reason: 'Update successful. One or more resources could not be deleted.' }),
    ];
    const waiter = after({ events, read: read('UPDATE_COMPLETE', 0) });
    expect([waiter.summary, waiter.outcomes[0].causes, ids(waiter.outcomes[0].leftBehind), waiter.calls]).toEqual([
      ['update succeeded'],
      [],
      ['Bucket'],
      ['read'],
    ]);
  });
});

describe('a nested stack', () => {
  const parentId = arn('parent');
  const done = read('UPDATE_COMPLETE', 0, { parentId });
  const idleParent = { [parentId]: [row(-900, 'CREATE'), row(-800, 'CREATE_COMPLETE')] };

  test("has no read or outcome during its parent's operation, and waits for that to end", () => {
    const waiter = after({ parentId, events: update, read: done, spans: [{ from: time(-1) }] });
    expect([waiter.outcomes, waiter.calls, waiter.plan.dueAt > time(200)]).toEqual([[], [], true]);
    waiter.world.spans = [{ from: time(-1), to: time(90) }];
    expect([waiter.lookAt(300).outcomes, waiter.plan.dueAt]).toEqual([[], undefined]);
  });

  test.each([
    ['with a token of its own', { events: withToken('run', update), spans: [{ from: time(-1), token: 'parent' }] }],
    ['while its parent is idle', { events: update, histories: idleParent }],
    [
      "from its parent's last second on",
      { events: update, history: updateRows, spans: [{ from: time(-50), to: time(0) }], histories: idleParent },
    ],
  ])('is a deploy of its own when updated %s', (_name, world) => {
    expect(after({ parentId, read: done, ...world }).summary).toEqual(['update succeeded']);
  });

  test("reports a parent's operation whose events were all lost", () => {
    const waiter = after({
      parentId,
      events: update,
      read: done,
      histories: { [parentId]: [row(-1, 'UPDATE'), row(90, 'UPDATE_COMPLETE')] },
    });
    expect([waiter.outcomes, waiter.plan.parentStart.at]).toEqual([[], time(-1)]);
  });

  test("is not called direct on a parent's history that is behind the parent's events", () => {
    const logs = { [parentId]: [event(50, 'UPDATE_COMPLETE', of('Queue'))] };
    expect(after({ parentId, events: update, read: done, histories: idleParent, logs }).outcomes).toEqual([]);
  });

  test('is withdrawn if it was shown before the read gave away its parent', () => {
    const waiter = new Waiter({ events: update, read: done, spans: [{ from: time(-1) }] });
    expect(waiter.lookAt(1).outcomes).toEqual([]);
    expect(waiter.lookAt(2).summary).toEqual(['update in_progress']);
    expect(waiter.lookAt(60).outcomes).toEqual([]);
  });

  test("that was withdrawn does not lend the parent's start to a later direct update", () => {
    const events = [event(-30, 'UPDATE_COMPLETE', of('Queue'))];
    const waiter = new Waiter({
      events,
      history: [row(-40, 'UPDATE'), row(-30, 'UPDATE_COMPLETE', of('Queue'))],
    }).lookAt(-10);
    expect(waiter.summary).toEqual(['update in_progress']);
    Object.assign(waiter.world, {
      parentId,
      spans: [{ from: time(-41), to: time(-20) }],
      histories: idleParent,
      read: done,
    });
    expect(waiter.lookAt(-5).outcomes).toEqual([]);

    events.push(...update.slice(1));
    waiter.world.history = [row(-40, 'UPDATE'), row(-25, 'UPDATE_COMPLETE'), ...updateRows];
    expect(waiter.run(60, 200).summary).toEqual(['update succeeded']);
  });

  test('with a generated name is not shown until a read says that it is a root', () => {
    const stackId = arn('parent-Child-1A2B3C4D5E6F7');
    const events = update.map((item) => ({ ...item, stackId }));
    expect(after({ stackId, events, history: updateRows }).outcomes).toEqual([]);
    expect(after({ stackId, events, read: read('UPDATE_COMPLETE', 0) }).summary).toEqual(['update succeeded']);
  });

  test('under an excluded root is ignored', () => {
    const waiter = after({ parentId, events: withToken('run', update), read: done, rootIsWatched: false });
    expect([waiter.outcomes, waiter.calls, waiter.plan.dueAt]).toEqual([[], [], undefined]);
  });
});
