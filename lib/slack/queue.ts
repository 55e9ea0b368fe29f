import { ChangeMessageVisibilityCommand, SendMessageCommand, type SQSClient } from '@aws-sdk/client-sqs';

/** The queue of events that wait for Slack, and its dead-letter queue. */
export class SlackQueue {
  constructor(
    private readonly client: SQSClient,
    private readonly queueUrl: string,
    private readonly parkingQueueUrl: string,
  ) {}

  /** Sending the event again instead would trip Lambda's loop detection. */
  async defer(receiptHandle: string, seconds: number): Promise<void> {
    await this.client.send(
      new ChangeMessageVisibilityCommand({
        QueueUrl: this.queueUrl,
        ReceiptHandle: receiptHandle,
        VisibilityTimeout: seconds,
      }),
    );
  }

  /** The body is left as it is, so that the event can be replayed. */
  async park(body: string, reason: string): Promise<void> {
    await this.client.send(
      new SendMessageCommand({
        QueueUrl: this.parkingQueueUrl,
        MessageBody: body,
        MessageAttributes: { reason: { DataType: 'String', StringValue: reason } },
      }),
    );
  }
}
