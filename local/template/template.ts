export interface Resource {
  readonly Type: string;
  // biome-ignore lint/suspicious/noExplicitAny: each type's installer says what it expects.
  readonly Properties?: Record<string, any>;
  readonly Metadata?: Readonly<Record<string, unknown>>;
}

export interface Template {
  readonly Resources: Record<string, Resource>;
  readonly Outputs?: Readonly<Record<string, { readonly Value: unknown }>>;
}

export interface SynthesizedStack {
  readonly name: string;
  /** Absent when the template suits any region. */
  readonly region?: string;
  readonly template: Template;
}

/** Where a function's code is, in its resource's metadata. */
export const ASSET_PATH = 'aws:asset:path';
