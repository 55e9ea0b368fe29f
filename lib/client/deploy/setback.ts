import { VerdictError } from '../errors';

/** A failure to prepare or start that trying again may well cure. If trying again is not possible, it is the error. */
export class Setback extends VerdictError {
  constructor(
    /** `busy`: another operation got in first. `passing`: throttling, or a decision made on a stale read. */
    readonly kind: 'busy' | 'passing',
    message: string,
    cause?: unknown,
  ) {
    super('failed', message, { cause });
  }
}

const BUSY =
  /is in \w+_IN_PROGRESS state and can ?not be updated|cannot be deleted while in status \w+_IN_PROGRESS|ChangeSet \[[^\]]*\] does not exist/;
const PASSING =
  /Rate exceeded|already exists and cannot be created again|Stack (with id \S+|\[[^\]]*\]) does not exist|ChangeSetNotFound/;

/** Tools relay CloudFormation's refusals only as text, which they may wrap. */
export function setbackKind(text: string): Setback['kind'] | undefined {
  const said = text.replace(/\s+/g, ' ');
  if (BUSY.test(said)) return 'busy';
  return PASSING.test(said) ? 'passing' : undefined;
}

/** The error for a preparing tool that failed, saying `output`. */
export function preparingFailed(message: string, output: string, cause?: unknown): VerdictError {
  const kind = setbackKind(output);
  return kind ? new Setback(kind, message, cause) : new VerdictError('failed', message, { cause });
}
