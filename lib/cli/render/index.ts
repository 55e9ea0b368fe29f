export { painter, wantsColour } from './colour';
export { type RenderOptions, renderOutcome } from './outcome';
export { plainText } from './plain-text';
