export { painter, wantsColour } from './colour';
export { type RenderOptions, renderHeadline, renderOutcome } from './outcome';
export { plainText } from './plain-text';
