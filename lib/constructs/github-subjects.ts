/** `OWNER/REPO`, both or neither with `@ID`, then optionally `:` and the rest of the subject. */
const REPOSITORY = /^(?<owner>[\w-]+)(?<ownerId>@\d+)?\/(?<name>[\w.-]+|\*)(?<nameId>@\d+)?(?::(?<rest>.+))?$/;

/**
 * The `sub` claims that GitHub may send for a repository, as IAM StringLike patterns; undefined if it is malformed.
 * Repositories created since July 2026, or opted in, put numeric ids after both names; older ones do not.
 */
export function githubSubjects(repository: string): string[] | undefined {
  const parts = REPOSITORY.exec(repository)?.groups;
  if (!parts) return undefined;
  const { owner, ownerId, name, nameId, rest = '*' } = parts;
  if (ownerId && nameId) return [`repo:${owner}${ownerId}/${name}${nameId}:${rest}`];
  if (ownerId || nameId) return undefined;
  return [`repo:${owner}/${name}:${rest}`, `repo:${owner}@*/${name}@*:${rest}`];
}
