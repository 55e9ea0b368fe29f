/** A prop or a context value that cannot work. */
export class InvalidSetting extends Error {
  override readonly name = 'InvalidSetting';

  constructor(setting: string, value: unknown, remedy: string) {
    super(`Invalid ${setting} ${JSON.stringify(value)}: ${remedy}`);
  }
}
