import type { SQSClient } from '@aws-sdk/client-sqs';
import { GetQueueAttributesCommand, SendMessageCommand } from '@aws-sdk/client-sqs';

export class Queues {
  constructor(private readonly client: SQSClient) {}

  /** Keeps the message as it came, so that it can be replayed, with the reason beside it. */
  async park(queueUrl: string, body: string, reason: string): Promise<void> {
    // SQS refuses some characters that a quoted value may hold.
    const StringValue = reason.replace(/[^ -~]/g, '?');
    const MessageAttributes = { reason: { DataType: 'String', StringValue } };
    await this.client.send(new SendMessageCommand({ QueueUrl: queueUrl, MessageBody: body, MessageAttributes }));
  }

  async depth(queueUrl: string): Promise<number> {
    const command = new GetQueueAttributesCommand({
      QueueUrl: queueUrl,
      AttributeNames: ['ApproximateNumberOfMessages'],
    });
    return Number((await this.client.send(command)).Attributes?.ApproximateNumberOfMessages ?? 0);
  }
}
