export { mentionsIn, messageAsText, type SlackMessage } from './message';
export { botSecret, type SlackRequest, type SlackResponse, SlackStandIn, webhookSecret } from './stand-in';
