/** What one DescribeStacks call said. Times are epoch milliseconds. */
export interface StackRead {
  readonly status: string;
  /** When the call was made. */
  readonly takenAt: number;
  readonly createdAt: number;
  readonly updatedAt?: number;
  readonly deletedAt?: number;
  readonly lastOperations: readonly { readonly type: string; readonly id?: string }[];
  readonly parentId?: string;
  readonly outputs: Readonly<Record<string, string>>;
  readonly express: boolean;
}
