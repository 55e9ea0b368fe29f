import { isRecord, NotModelled } from '../aws/wire';

export interface State {
  readonly Type: string;
  readonly Resource?: string;
  readonly [field: string]: unknown;
}

export interface Definition {
  readonly StartAt: string;
  readonly States: Readonly<Record<string, State>>;
}

export interface TaskInput {
  readonly parameters: unknown;
}

const COMMON = ['Type', 'Comment', 'QueryLanguage', 'InputPath', 'OutputPath', 'Next', 'End'];
const FIELDS: Readonly<Record<string, readonly string[]>> = {
  Task: [
    'Resource',
    'Parameters',
    'ResultSelector',
    'ResultPath',
    'Retry',
    'Catch',
    'TimeoutSeconds',
    'TimeoutSecondsPath',
  ],
  Choice: ['Choices', 'Default'],
  Pass: ['Parameters', 'Result', 'ResultPath'],
  Wait: ['Seconds', 'SecondsPath'],
  Succeed: [],
  Fail: ['Error', 'Cause', 'ErrorPath', 'CausePath'],
};
const ONE_YEAR_SECONDS = 365 * 86_400;

/**
 * Refuses what aws-local-stepfunctions would get wrong without saying so, and returns a definition on which its
 * defaults agree with AWS's.
 */
export function runnableDefinition(text: string): Definition {
  const definition: Definition = JSON.parse(text, (name, value) => {
    refuseUnmodelled(name, value);
    // The library would take this default for the name of a field.
    return name === 'ResultPath' && value === '$' ? undefined : value;
  });
  refuseFields(definition, ['StartAt', 'States', 'Comment', 'QueryLanguage', 'TimeoutSeconds'], 'a state machine');
  for (const [, next = ''] of JSON.stringify(definition).matchAll(/"(?:StartAt|Next|Default)":"([^"]*)"/g)) {
    if (!definition.States[next]) throw new Error(`The state machine has no state named ${next}.`);
  }
  for (const state of Object.values(definition.States)) {
    const fields = FIELDS[state.Type];
    if (!fields) throw new NotModelled(`${state.Type} states`);
    refuseFields(state, [...COMMON, ...fields], `a ${state.Type} state`);
    if (state.Type === 'Task') Object.assign(state, taskFields(state));
  }
  return definition;
}

/**
 * The library looks for a task's timeout in its parameters, where AWS looks in the state's input, and its default is a
 * minute. So every task gets a `TaskInput`, which carries the timeout beside the real parameters.
 */
function taskFields({ Parameters, TimeoutSeconds = ONE_YEAR_SECONDS, TimeoutSecondsPath }: State): object {
  return {
    Parameters: {
      ...(Parameters ? { parameters: Parameters } : { 'parameters.$': '$' }),
      ...(TimeoutSecondsPath ? { 'timeout.$': TimeoutSecondsPath } : { timeout: TimeoutSeconds }),
    },
    TimeoutSeconds: undefined,
    TimeoutSecondsPath: '$.timeout',
  };
}

function refuseFields(part: object, known: readonly string[], where: string): void {
  const field = Object.keys(part).find((name) => !known.includes(name));
  if (field) throw new NotModelled(`${field} in ${where}`);
}

function refuseUnmodelled(name: string, value: unknown): void {
  if (name === 'QueryLanguage' && value !== 'JSONPath') throw new NotModelled(`${value} states`);
  if (/^Is[A-Z]/.test(name) && value === false) throw new NotModelled(`"${name}": false; put Not around true`);
  if (name === 'Assign' && isRecord(value)) throw new NotModelled('variables in a state machine');
  if (typeof value === 'string' && /\$\$(?!\.Task\.Token|\.Execution\.(Id|Name|Input|StartTime))/.test(value)) {
    throw new NotModelled(`the context path ${value}`);
  }
}
